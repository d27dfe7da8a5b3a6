"""Right, wrong and undecided answers on true and false lemmas, beside cvc5's. Needs `pip install cvc5`.

An argument N keeps only the first N lemmas.

cvc5 is asked for a point that meets the hypotheses, where the statement is false or undefined. It has exp and sin, from
which most other functions are written, and no erfc. A logarithm, root or arctangent is a variable with an equation.
"""

import json
import statistics
import sys
from collections import Counter
from importlib.metadata import version

import harness

import analytic_check as ac
from analytic_check.network.graph import rational, walk
from analytic_check.network.problem import Problem
from analytic_check.readers.logic import read_lemma
from analytic_check.theories.lemma import NEGATIVE, POSITIVE, UNDEFINED, ZERO, All, Atom, sequent
from analytic_check.wording.formulas import with_scalars

SECONDS = 4
SOLVER = """
import sys, cvc5
solver = cvc5.Solver(cvc5.TermManager())
parser = cvc5.InputParser(solver)
parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, sys.stdin.read(), "lemma")
while not (command := parser.nextCommand()).isNull():
    print(command.invoke(solver, parser.getSymbolManager()), end="")
"""
FORMS = {
    **{name: f"({name} {{t}})" for name in ("exp", "sin", "cos")},
    "tanh": "(- 1.0 (/ 2.0 (+ 1.0 (exp (* 2.0 {t})))))",
    "sigmoid": "(/ 1.0 (+ 1.0 (exp (- {t}))))",
    "relu": "(ite (> {t} 0.0) {t} 0.0)",
    "step": "(ite (> {t} 0.0) 1.0 0.0)",
}
EQUATIONS = {
    "log": "(=> (> {t} 0.0) (= (exp {y}) {t}))",
    "softplus": "(= (exp {y}) (+ 1.0 (exp {t})))",
    "atan": "(and (< (- real.pi) (* 2.0 {y}) real.pi) (= (sin {y}) (* {t} (cos {y}))))",
}


class Script:
    """A lemma in SMT-LIB."""

    def __init__(self, case):
        names, lemma, hypotheses = read_lemma(case["lemma"], case["assume"])
        goal = sequent(Problem.of_variables(len(names)), lemma, hypotheses)
        self.lines = ["(set-logic ALL)", *(f"(declare-const x{i} Real)" for i in range(len(goal.domain.box)))]
        self.nodes = {}
        failure = f"(assert (and {self.condition(All(goal.assumptions))} (not {self.condition(goal.conclusion)})))"
        self.text = "\n".join([*self.lines, failure, "(check-sat)"])

    def condition(self, condition):
        if not isinstance(condition, Atom):
            start = "and true true" if isinstance(condition, All) else "or false false"
            return f"({start} {' '.join(map(self.condition, condition.parts))})"
        f = with_scalars(walk(condition.f))
        for node in walk(f):
            if node not in self.nodes:
                y = f"y{len(self.nodes)}"
                value, defined = self.node(node, y, *(self.nodes[arg] for arg in node.args))
                self.lines += [f"(define-fun {y} () Real {value})"] * (value != y)
                self.lines.append(f"(define-fun d{y} () Bool {defined})")
                self.nodes[node] = y
        y, relations = self.nodes[f], {NEGATIVE: "<", ZERO: "=", POSITIVE: ">"}
        signs = " ".join(f"({relation} {y} 0.0)" for flag, relation in relations.items() if condition.signs & flag)
        return f"(ite d{y} (or false false {signs}) {'true' if condition.signs & UNDEFINED else 'false'})"

    def node(self, node, y, t=None, *others):
        """Its value, and where it is defined."""
        defined = " ".join(f"d{arg}" for arg in (t, *others) if arg)
        if node.op in ("input", "gather", "pi"):
            return "real.pi" if node.op == "pi" else f"x{node.attr[0] if node.args else 0}", "true"
        if (q := rational(node)) is not None:
            return f"(/ (- {max(q.numerator, 0)}.0 {max(-q.numerator, 0)}.0) {q.denominator}.0)", "true"
        if node.op in ("add", "mul"):
            return f"({'+' if node.op == 'add' else '*'} {t} {others[0]})", f"(and {defined})"
        if node.op == "where":
            return "(ite (> {} 0.0) {} {})".format(t, *others), "(and d{0} (ite (> {0} 0.0) d{1} d{2}))".format(
                t, *others
            )
        if node.op == "power":
            n, d = node.attr.as_integer_ratio()
            if d > 1:
                self.solving(f"r{y}", f"(=> (>= {t} 0.0) (and (>= r{y} 0.0) (= (* {f'r{y} ' * d}) {t})))")
            base = t if d == 1 else f"r{y}"
            value = f"(* 1.0 1.0 {f'{base} ' * abs(n)})"
            needs = f"(>= {t} 0.0) " * (d > 1) + f"(distinct {t} 0.0)" * (n < 0)
            return f"(/ 1.0 {value})" if n < 0 else value, f"(and true {defined} {needs})"
        needs = {"log": f"(> {t} 0.0)", "step": f"(distinct {t} 0.0)"}.get(node.attr, "true")
        if node.attr in EQUATIONS:
            self.solving(y, EQUATIONS[node.attr].format(t=t, y=y))
        return y if node.attr in EQUATIONS else FORMS[node.attr].format(t=t), f"(and {defined} {needs})"

    def solving(self, name, equation):
        self.lines += [f"(declare-const {name} Real)", f"(assert {equation})"]


def graded(case, holds):
    return "undecided" if holds is None else "right" if holds == case["holds"] else "wrong"


def ours(case):
    result, seconds = harness.timed(ac.lemma, case["lemma"], case["assume"], timeout=30)
    return graded(case, result.verdict == "yes" if result.decided else None), seconds


def theirs(case):
    try:
        text = Script(case).text
    except KeyError:  # erfc
        return "undecided", 0
    output, seconds, _ = harness.run([sys.executable, "-c", SOLVER], text, SECONDS)
    assert output is None or output.strip() in ("sat", "unsat", "unknown"), (case, output)
    return graded(case, {"unsat": True, "sat": False}.get((output or "").strip())), seconds


def row(name, results):
    counts, times = Counter(grade for grade, _ in results), [seconds for _, seconds in results]
    grades = (counts[grade] for grade in ("right", "wrong", "undecided"))
    return name, len(results), *grades, f"{statistics.median(times):.2f}", f"{sum(times):.0f}"


if __name__ == "__main__":
    cases = json.loads((harness.DATA / "lemmas.json").read_text())[: int(sys.argv[1]) if sys.argv[1:] else None]
    results = list(map(ours, cases))
    in_time = [(grade, seconds) if seconds <= SECONDS else ("undecided", SECONDS) for grade, seconds in results]
    rows = [
        row("analytic-check", results),
        row(f"analytic-check, {SECONDS} s each", in_time),
        row(f"cvc5 {version('cvc5')}, {SECONDS} s each", list(map(theirs, cases))),
    ]
    harness.table(["tool", "lemmas", "right", "wrong", "undecided", "median seconds", "seconds"], rows)
