"""What each kind of claim means on a scope."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from analytic_check import limits
from analytic_check.errors import require
from analytic_check.kernel.claims import meaning_of
from analytic_check.kernel.constants import Constant, read_constant, read_ends, read_side
from analytic_check.kernel.facts import Proposition, rule
from analytic_check.kernel.fields import Field
from analytic_check.kernel.propositions import Defined, Domain, StrictSign
from analytic_check.network import build
from analytic_check.network.formula import with_sides
from analytic_check.network.graph import Node
from analytic_check.network.lines import T
from analytic_check.network.problem import Problem
from analytic_check.numbers import Interval
from analytic_check.theories.audit.inductive_bias import learned_in
from analytic_check.theories.bounds.claim import check_targets
from analytic_check.theories.bounds.lower import Reaches
from analytic_check.theories.domains import words
from analytic_check.theories.domains.rules import AnalyticOn, SingularIn, Unbounded, excesses, freed, within
from analytic_check.theories.domains.scope import ORIGIN, Scope, between, compared, read_scope
from analytic_check.theories.domains.zeros import Recurring, ZerosBetween
from analytic_check.theories.lemma.conditions import UNDEFINED, ZERO, All, Atom, Condition, complement, where
from analytic_check.theories.taylor.line import is_narrow, read_line

_VERDICTS = ("yes", "no")


def constraint_of(problem: Problem, is_defined: bool = True) -> Condition:
    """That the constraint is true; or without `is_defined`, only that it is not false."""
    if problem.formula is None:
        return within(problem.h, problem.relations, is_defined=is_defined)
    formula = with_sides(problem.formula, problem.written_out)
    return where(formula) if is_defined else complement(where(formula, False))


def _defined_ends(scope: Scope) -> list[Proposition]:
    return [Defined(end, ORIGIN) for side in scope.sides for end in side if isinstance(end, Node)]


def _singular(h: Node, place: Domain, scope: Scope, conditions: Sequence[Condition]) -> SingularIn:
    """In the part of the place that lies in the scope."""
    sides = zip(place.box, scope.domain.box, strict=True)
    return SingularIn(
        h, Domain(tuple(Interval(max(a.lo, b.lo), min(a.hi, b.hi)) for a, b in sides)), All(tuple(conditions))
    )


@meaning_of("analytic", words.analytic, with_logic=True)
def analytic_meaning(problem: Problem, statement: Field) -> list[Proposition]:
    scope = read_scope(problem, statement)
    conditions = scope.conditions(problem)
    if statement["verdict"].text(_VERDICTS) == "yes":
        return [AnalyticOn(problem.h, scope.domain, conditions), *_defined_ends(scope)]
    return [_singular(problem.h, Domain(statement["singularity"].box(problem.inputs)), scope, conditions)]


@dataclass(frozen=True)
class CanBeFalse(Proposition):
    """For some values of the learned tensors, the constraint is false at some point of the scope."""

    problem: Problem
    scope: Scope
    learned: tuple[str, ...]


@rule(CanBeFalse)
def by_witness(goal: CanBeFalse, values: Mapping[str, Node], point: Sequence[Constant]) -> list[Proposition]:
    require(set(values) <= set(goal.learned), "the witness changes a tensor that is not learned")
    changed = goal.problem.with_weights(values)
    defined = (Defined(value, ORIGIN) for value in values.values())
    return [goal.scope.at(changed, point, complement(constraint_of(changed, is_defined=False))), *defined]


@meaning_of("inductive_bias", words.inductive_bias, with_logic=True)
def inductive_bias_meaning(problem: Problem, statement: Field) -> list[Proposition]:
    scope, learned = read_scope(problem, statement), learned_in(problem, statement)
    if statement["verdict"].text(_VERDICTS) == "no":
        return [CanBeFalse(problem, scope, learned)]
    return [freed(scope.showing(problem, constraint_of(problem, is_defined=False)), learned), *_defined_ends(scope)]


@meaning_of("satisfied", words.satisfied, with_logic=True)
def satisfied_meaning(problem: Problem, statement: Field) -> list[Proposition]:
    scope, witness = read_scope(problem, statement), statement["witness"]
    if statement["verdict"].text(_VERDICTS) == "yes":
        require(witness.is_null(), "a constraint that holds has no witness")
        return [scope.showing(problem, constraint_of(problem)), *_defined_ends(scope)]
    point = [read_constant(item) for item in witness["x"].items(problem.inputs)]
    h = build.element(problem.h, witness["element"].integer(0, problem.h.size - 1) if problem.h.size > 1 else 0)
    if witness["h"].is_null():
        value = [Atom(h, UNDEFINED)]
    else:
        lo, hi = witness["h"].enclosure()
        value = [Atom(h, ZERO)] if lo == hi == 0 else [compared(h, ">=", lo), compared(h, "<=", hi)]
    return [scope.at(problem, point, complement(constraint_of(problem)), *value)]


@meaning_of("bound", words.bound)
def bound_meaning(problem: Problem, statement: Field) -> Iterator[Proposition]:
    h, relations, scope, answer = (
        problem.h,
        problem.relations,
        read_scope(problem, statement),
        statement["max_violation"],
    )
    lo, hi = answer["lo"].number(), None if answer["hi"].is_null() else answer["hi"].number()
    require(lo >= 0 and (hi is None or lo <= hi), "the bounds must satisfy 0 <= lo <= hi")
    x, inside = answer["x"].point(problem.inputs if lo else 0), All(scope.conditions(problem))
    if lo:
        yield from (Reaches(h, x, relations, lo), scope.at(problem, x))
    if hi is not None:
        yield scope.showing(problem, within(h, relations, hi))
    singularity = statement["singularity"].text(("undefined", "not_analytic")) if "singularity" in statement else None
    if singularity:
        yield SingularIn(h, scope.domain, inside, singularity == "undefined")
    if "unbounded" in statement:
        require(statement["unbounded"].flag(), "a bounded violation is stated by its upper bound")
        yield Unbounded(excesses(h, relations), scope.domain, inside)
    check_targets(statement, lo, hi, singularity == "undefined" or "unbounded" in statement)
    yield from _defined_ends(scope)


@meaning_of("zeros", words.zeros)
def zeros_meaning(problem: Problem, statement: Field) -> Iterator[Proposition]:
    h, on = read_line(problem, statement), read_side(statement["on"])
    digits = statement["digits"].integer(1, limits.DIGITS)
    verdict = statement["verdict"].text(("zero", "nonzero", "not_analytic"))
    count = None if verdict == "nonzero" else 0
    found = [(item.enclosure(), item["multiplicity"].integer(1, 10**9)) for item in statement["zeros"].items(count)]
    unresolved = [
        (Interval(*read_ends(item["lo"], item["hi"])), _at_most(item["at_most"]))
        for item in statement["unresolved"].items(count)
    ]
    require(all(is_narrow(enclosure, digits) for enclosure, _ in found), f"a zero has fewer than {digits} digits")
    if verdict == "not_analytic":
        yield _singular(h, Domain((statement["singularity"].enclosure(),)), Scope((on,)), between(T, [on], Node))
        return
    yield ZerosBetween(h, on, tuple(found) if verdict == "nonzero" else None, tuple(unresolved))
    if verdict == "nonzero" and "infinitely_many" in statement:
        require(statement["infinitely_many"].flag(), "finitely many zeros are stated by their list")
        yield Recurring(h, on)


@meaning_of("zeros", words.zero_set)
def zero_set_meaning(problem: Problem, statement: Field) -> list[Proposition]:
    """A box is connected. So the zeros of an analytic function that is not zero at one of its points are a null set."""
    h, scope = problem.h, Scope(tuple(map(read_side, statement["box"].items(problem.inputs))))
    require(h.size == 1 and problem.has_values, "h must be one function, with values for its weights")
    verdict, conditions = statement["verdict"].text(("zero", "nonzero", "not_analytic")), scope.conditions(problem)
    if verdict == "not_analytic":
        return [_singular(h, Domain(statement["singularity"].box(problem.inputs)), scope, conditions)]
    analytic = AnalyticOn(h, scope.domain, conditions)
    if verdict == "zero":
        return [analytic, scope.showing(problem, within(h, ("=",))), *_defined_ends(scope)]
    x = statement["x"].point(problem.inputs)
    return [analytic, scope.at(problem, x), StrictSign(h, Domain.at(x), (-1, 1))]


def _at_most(field: Field) -> int | None:
    return None if field.is_null() else field.integer(0, 10**9)
