"""A step's expected formulas: Taylor coefficients, which are compared by value, and conditions on the weights."""

from collections.abc import Callable
from typing import Any

from analytic_check.backends.choice import Arithmetic
from analytic_check.elaborate.claims import certify
from analytic_check.errors import InputError, NotProved, require
from analytic_check.kernel import Claim, Field, graph_json
from analytic_check.network import build
from analytic_check.network.graph import symbols_in
from analytic_check.network.names import element_names
from analytic_check.network.problem import Problem
from analytic_check.readers.expressions import read_formula
from analytic_check.theories.parameters import branches_words
from analytic_check.theories.taylor import condition_text, formula_text, read_formulas


def expecting_values(problem: Problem, count: int, expected: Any) -> Callable[[Claim], None]:
    """For a list of all coefficients, or a table of some by their places in that list."""
    if isinstance(expected, list) and len(expected) == count:
        expected = dict(enumerate(expected))
    places = {str(k): k for k in range(count)}
    if not isinstance(expected, dict) or not expected or not set(map(str, expected)) <= set(places):
        raise InputError(f"exact is a list of {count} formulas, or a table of some with keys from 0 to {count - 1}")
    symbols = symbols_in(problem.network)
    names = {name: build.element(w, i) for w in symbols for i, name in enumerate(element_names(*w.attr))}
    wanted = {places[str(k)]: read_formula(str(text), names) for k, text in expected.items()}

    def check(claim: Claim) -> None:
        statement = claim.statement
        require("exact" in statement, "its answer has no exact coefficients")
        values, _ = read_formulas(problem, Field(statement, "statement"), count)
        # The same claim must hold with the step's own formulas, which shows too that they are defined.
        statement |= {"coefficients": None} | ({"radius": None, "entire": False} if "radius" in statement else {})
        statement["exact"] = graph_json(build.concat(wanted.get(k, v) for k, v in enumerate(values)), symbols)
        evidence = {key: claim.evidence[key] for key in ("bits", "named", "extra_terms")}
        try:
            certify(problem, "taylor", statement, evidence, arithmetic=Arithmetic("mpmath"))
        except NotProved:
            found = ", ".join(formula_text(values[k], 80) or "..." for k in list(wanted)[:12])
            raise NotProved(
                f"its answer has exact = [{found}], which is not shown to be what the step expects"
            ) from None

    return check


def expecting_conditions(count: int, expected: Any) -> Callable[[Claim], None]:
    """A condition weakens the answer, so the step must list it, as the command prints it."""

    def check(claim: Claim) -> None:
        has_any = claim.statement.get("conditions")
        conditions = read_formulas(claim.problem, Field(claim.statement, "statement"), count)[1] if has_any else ()
        found = list(map(condition_text, conditions))
        require(found == expected, f"its answer has conditions = {found}, and the step expects {expected}")

    return check


def expecting_branches(expected: Any) -> Callable[[Claim], None]:
    """The equations as the command prints them, with any spacing, and in any order."""
    is_nested = isinstance(expected, list) and all(isinstance(branch, list) for branch in expected)
    if not is_nested or not all(isinstance(equation, str) for branch in expected for equation in branch):
        raise InputError('zero_when is a list of branches, each a list of equations, such as [["w = 1"], ["w = -1"]]')

    def unordered(branches: list[list[str]]) -> set[frozenset[str]]:
        return {frozenset("".join(equation.split()) for equation in branch) for branch in branches}

    def check(claim: Claim) -> None:
        found = branches_words(claim.problem, claim.statement)
        differs = f"its answer has zero_when = {found}, and the step expects {expected}"
        require(unordered(found) == unordered(expected), differs)

    return check
