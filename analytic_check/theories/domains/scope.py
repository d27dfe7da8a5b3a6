"""The points that a claim is about: those of a box, whose ends may be exact or infinite, that meet the hypotheses."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from analytic_check.errors import require
from analytic_check.kernel.claims import Json
from analytic_check.kernel.constants import Constant, Side, are_rational, read_side, sides_json
from analytic_check.kernel.fields import Field
from analytic_check.kernel.graph_format import formula_json, read_formula
from analytic_check.kernel.propositions import Domain
from analytic_check.network import build
from analytic_check.network.formula import Formula, with_sides
from analytic_check.network.graph import Node, walk
from analytic_check.network.problem import Problem
from analytic_check.numbers import INFINITY, Interval
from analytic_check.theories.lemma.conditions import DEFINED, SIGNS, All, Atom, Condition, Entails, at, where

ORIGIN = Domain.at((Fraction(0),))  # for what is said of constants


def compared(left: build.Operand, relation: str, right: build.Operand) -> Atom:
    return Atom(build.sub(left, right), SIGNS[relation])


def with_functions(condition: Condition, change: Callable[[Node], Node]) -> Condition:
    if isinstance(condition, Atom):
        return Atom(change(condition.f), condition.signs)
    return type(condition)(tuple(with_functions(part, change) for part in condition.parts))


def between(values: Node, sides: Sequence[Side], kinds: Any) -> list[Atom]:
    """That the values keep to the ends of these types."""
    return [
        compared(build.element(values, axis), relation, end)
        for axis, side in enumerate(sides)
        for end, relation in zip(side, (">=", "<="), strict=True)
        if isinstance(end, kinds)
    ]


def at_values(values: Node, domain: Domain, condition: Condition) -> Condition:
    """These values are defined, lie in the domain and meet the condition."""
    require(values.size == len(domain.box) and not domain.hypotheses, "the point does not fit the box")
    defined = (Atom(build.element(values, axis), DEFINED) for axis in range(values.size))
    return All((*defined, *between(values, domain.box, (Fraction, int)), at(condition, values)))


def at_point(point: Sequence[Constant], domain: Domain, condition: Condition) -> Entails:
    """The point lies in the domain and meets the condition."""
    if are_rational(point):
        require(domain.covers(Domain.at(tuple(point))), "the point lies outside the box")
        return Entails(Domain.at(tuple(point)), (), condition)
    values = build.concat(point)
    require(all(node.op != "input" for node in walk(values)), "a point must be constant")
    return Entails(ORIGIN, (), at_values(values, domain, condition))


@dataclass(frozen=True)
class Scope:
    sides: tuple[Side, ...]
    hypotheses: tuple[Formula, ...] = ()

    @property
    def domain(self) -> Domain:
        """The box without its exact ends, which are among the conditions."""
        sides = (
            Interval(-INFINITY if isinstance(lo, Node) else lo, INFINITY if isinstance(hi, Node) else hi)
            for lo, hi in self.sides
        )
        return Domain(tuple(sides))

    def conditions(self, problem: Problem) -> tuple[Condition, ...]:
        assumed = (where(with_sides(formula, problem.written_out)) for formula in self.hypotheses)
        return Entails(self.domain, (), All(())).assuming(*between(problem.x, self.sides, Node), *assumed).assumptions

    def showing(self, problem: Problem, conclusion: Condition) -> Entails:
        return Entails(self.domain, self.conditions(problem), conclusion)

    def at(self, problem: Problem, point: Sequence[Constant], *conditions: Condition) -> Entails:
        return at_point(point, self.domain, All((*self.conditions(problem), *conditions)))

    def to_json(self) -> Json:
        assumed = {"assume": list(map(formula_json, self.hypotheses))} if self.hypotheses else {}
        return {"box": sides_json(self.sides), **assumed}


def read_scope(problem: Problem, statement: Field) -> Scope:
    hypotheses = statement["assume"].items() if "assume" in statement else []
    return Scope(tuple(map(read_side, statement["box"].items(problem.inputs))), tuple(map(read_formula, hypotheses)))
