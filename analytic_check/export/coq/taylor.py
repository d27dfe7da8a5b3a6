"""The claim `taylor`: coefficients along a line, as numbers, enclosures or formulas in the weights."""

from fractions import Fraction
from functools import partial

from analytic_check.export.coq.algebra import Algebra
from analytic_check.export.coq.intervals import between
from analytic_check.export.coq.module import Module
from analytic_check.export.coq.proofs import Prover
from analytic_check.export.coq.script import paired
from analytic_check.export.coq.series import ANALYTIC, HOLE, Line, System, replaced
from analytic_check.export.coq.terms import (
    NO_ANALYTICITY,
    ZERO,
    Skipped,
    Term,
    all_of,
    compare,
    defined,
    raw,
    substitute,
)
from analytic_check.kernel import Claim, Field
from analytic_check.theories.taylor import read_formulas


def taylor_theorem(module: Module, claim: Claim) -> None:
    stated, statement = claim.statement, Field(claim.statement, "statement")
    if stated["verdict"] != "analytic":
        raise Skipped(NO_ANALYTICITY)
    if "direction" not in stated or stated.get("removable"):
        raise Skipped("a series in several inputs, or through 0/0, is not covered")
    line, count = Line(module, claim), stated["order"] + 1
    values, assumed = read_formulas(claim.problem, statement, count) if "exact" in stated else ((), ())
    formulas, given = [line.subject.terms(value)[0] for value in values], []
    for formula, is_positive in assumed:
        (term,) = line.subject.terms(formula)
        given.append(all_of((defined(term), compare(term, ">" if is_positive else "!=", 0))))
    enclosures = [item.enclosure() for item in statement["coefficients"].items()] if stated["coefficients"] else []
    enclosed = [compare(HOLE, "=", lo) if lo == hi else between(lo, HOLE, hi) for lo, hi in enclosures]
    equal = [compare(HOLE, "=", formula) for formula in formulas]
    conditions = [all_of((*equal[k : k + 1], *enclosed[k : k + 1])) for k in range(count)]

    system = System(line, partial(_rational_at_origin, line.t, given))
    expansion = system.follow(Fraction(0), Fraction(0), given)
    is_defined = module.defined(substitute(line.h, {line.t: ZERO}), *formulas)

    def prove(prover: Prover) -> str:
        smooth, *equations = expansion(prover, ZERO, count - 1)
        proofs = [replaced(prover, equations[k], system.coefficient(k, ZERO), conditions[k]) for k in range(count)]
        return paired([*[prover.prove(is_defined)] * bool(is_defined.args), smooth, *proofs])

    parts = [substitute(conditions[k], {HOLE: line.coefficient(ZERO, k)}) for k in range(count)]
    module.theorem(module.part(line.symbols, given, all_of((is_defined, raw(f"smooth {line.f} 0"), *parts)), prove))
    module.omits += [ANALYTIC, "its radius of convergence"]


def _rational_at_origin(t: Term, given: list[Term], atom: Term) -> Fraction | None:
    def value(algebra: Algebra) -> Fraction:
        if (found := algebra.reduced(algebra.form(substitute(atom, {t: ZERO})).poly).rational()) is None:
            raise Skipped
        return found

    probe = Prover()
    for condition in given:
        probe.introduce(condition)
    return probe.attempt(probe.in_algebra, value)
