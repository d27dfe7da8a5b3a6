"""The claim `vnnlib` in words."""

import hashlib
import json

from analytic_check.network.problem import Problem
from analytic_check.wording import Statement
from analytic_check.wording.numerals import box_words, count, equals, listed, number, point_words


def vnnlib(problem: Problem, statement: Statement) -> str:
    cases, found = statement["cases"], statement["counterexample"]
    whose = "X being the inputs and Y the outputs; the whole property has the digest "
    whose += hashlib.sha256(json.dumps(cases, sort_keys=True).encode()).hexdigest()[:16]
    if found:
        case = cases[found["case"]]
        outputs = listed(list(enumerate(found["y"])), lambda pair: f"Y_{pair[0]} {equals(pair[1])}")
        place = f"X = {point_words(found['x'])}, which is in {box_words(case['box'], 6)}"
        return f"sat: at {place}, {outputs}, and there {_clause(case['clauses'][found['clause']])} ({whose})"
    if not cases:
        return "unsat: the property allows no input, whatever the network"
    return f"unsat: {listed(cases, _case, 4, '; ')} ({whose})"


def _case(case: Statement) -> str:
    clauses = case["clauses"]
    shown = listed(clauses, lambda clause: f"[{_clause(clause)}]", 9)
    choice = f"any of {count(len(clauses), 'clause')}: " * (len(clauses) > 1)
    return f"no X in {box_words(case['box'], 6)} has {choice}{shown}"


def _clause(clause: list[Statement]) -> str:
    return listed(clause, _inequality, 9, " and ") or "nothing more is asked"


def _inequality(inequality: Statement) -> str:
    def term(pair: tuple[str, str]) -> str:
        return {"1": "", "-1": "-"}.get(pair[1], f"{number(pair[1])}*") + pair[0]

    total = listed(list(inequality["sum"].items()), term, 12, " + ").replace("+ -", "- ")
    return f"{total} {inequality['relation']} {number(inequality['bound'])}"
