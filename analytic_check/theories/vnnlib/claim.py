"""`sat`: the counterexample meets a clause in its box. `unsat`: no point of a box meets one of its clauses."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from fractions import Fraction

from analytic_check import limits
from analytic_check.errors import NotProved, require
from analytic_check.kernel.claims import meaning_of
from analytic_check.kernel.facts import Proposition, rule
from analytic_check.kernel.fields import Field
from analytic_check.kernel.propositions import Domain, Nonnegative, Pointwise, StrictSign
from analytic_check.network import build
from analytic_check.network.graph import Node
from analytic_check.network.linear_property import Case, Inequality
from analytic_check.network.problem import Problem
from analytic_check.numbers import Interval
from analytic_check.theories.substitution import Below, Clauses
from analytic_check.theories.vnnlib import words

_JUST_UNDER_ZERO = -Fraction(1, 2**200)


@dataclass(frozen=True)
class Unmet(Pointwise):
    """In each clause, some element of f is undefined or negative, or is among the strict ones and is 0."""

    clauses: Clauses
    strict: frozenset[int]


def unmet(network: Node, case: Case) -> Unmet:
    require(all(case.clauses), "every point meets a clause with no inequality")
    f, clauses = case.excesses(network)
    pairs = (
        pair for places, clause in zip(clauses, case.clauses, strict=True) for pair in zip(places, clause, strict=True)
    )
    return Unmet(f, Domain(case.box), clauses, frozenset(place for place, each in pairs if each.is_strict))


@rule(Unmet)
def by_bounds(goal: Unmet, ties: Collection[int]) -> Iterator[Proposition]:
    """These strict elements are never positive, and each clause that has none of them is negative."""
    ties = sorted(ties)
    require(goal.strict.issuperset(ties), "only a strict inequality fails by a tie")
    if ties:
        yield Nonnegative(build.neg(build.gather([goal.f], ties)), goal.domain)
    if rest := tuple(clause for clause in goal.clauses if set(clause).isdisjoint(ties)):
        yield Below(goal.f, goal.domain, rest, _JUST_UNDER_ZERO)


@meaning_of("vnnlib", words.vnnlib)
def meaning(problem: Problem, statement: Field) -> Iterator[Proposition]:
    network, inputs = problem.network, problem.inputs
    require(problem == Problem.of_function(network, inputs), "the subject must be a network with no constraint")
    cases = [_case(field, problem) for field in statement["cases"].items()]
    found = statement["counterexample"]
    if statement["verdict"].text(("sat", "unsat")) == "unsat":
        require(found.is_null(), "unsat has no counterexample")
        yield from (unmet(network, case) for case in cases)
        return
    box, clauses = cases[found["case"].integer(0, len(cases) - 1)]
    clause, at = clauses[found["clause"].integer(0, len(clauses) - 1)], Domain.at(found["x"].point(inputs))
    require(Domain(box).covers(at), "x lies outside the box")
    y = [field.enclosure() for field in found["y"].items(network.size)]
    above, below = (build.const(ends) for ends in zip(*y, strict=True))
    yield StrictSign(build.concat([build.sub(network, above), build.sub(below, network)]), at, (1,))
    for each in clause:
        if _least(each, [*at.box, *y]) <= each.bound:
            excess = Case(box, ((each,),)).excesses(network)[0]
            yield StrictSign(excess, at, (1,)) if each.is_strict else Nonnegative(excess, at)


def _least(inequality: Inequality, ranges: list[Interval]) -> Fraction:
    return sum((factor * ranges[index][factor < 0] for index, factor in inequality.terms), Fraction(0))


def _case(field: Field, problem: Problem) -> Case:
    def inequality(entry: Field) -> Inequality:
        terms = sorted((_place(name, problem), factor.number()) for name, factor in entry["sum"].entries().items())
        require(terms, "an inequality has no variable")
        return Inequality(tuple(terms), entry["bound"].number(), entry["relation"].text((">=", ">")) == ">")

    clauses = tuple(tuple(map(inequality, clause.items())) for clause in field["clauses"].items())
    require(clauses, "a case has no clause")
    distinct = {each for clause in clauses for each in clause}
    variables = {index for each in distinct for index, _ in each.terms}
    limits.at_most(len(distinct) * len(variables), limits.PROPERTY_TERMS, "the number of coefficients in a property")
    return Case(field["box"].box(problem.inputs), clauses)


def _place(name: str, problem: Problem) -> int:
    match = re.fullmatch(r"([XY])_(0|[1-9][0-9]{0,8})", name)
    start, count = (0, problem.inputs) if name.startswith("X") else (problem.inputs, problem.network.size)
    if not match or int(match[2]) >= count:
        raise NotProved(f"the network has no variable {name[:40]!r}")
    return start + int(match[2])
