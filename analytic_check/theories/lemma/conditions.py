"""Conditions on a point, in two-valued logic. "Undefined" is one more sign that a function can have."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from analytic_check.errors import require
from analytic_check.kernel.facts import Proposition
from analytic_check.kernel.propositions import Domain, Hypothesis
from analytic_check.kernel.signs import ANY as DEFINED
from analytic_check.kernel.signs import NEGATIVE, POSITIVE, ZERO
from analytic_check.kernel.signs import TROUBLE as UNDEFINED
from analytic_check.network import build
from analytic_check.network.formula import Comparison, Formula
from analytic_check.network.graph import Node, rewrite

EVERY_SIGN = DEFINED | UNDEFINED
SIGNS = {
    "<": NEGATIVE,
    "=": ZERO,
    ">": POSITIVE,
    "<=": NEGATIVE | ZERO,
    "!=": NEGATIVE | POSITIVE,
    ">=": ZERO | POSITIVE,
}


@dataclass(frozen=True)
class Atom:
    """The sign of f is among these flags."""

    f: Node
    signs: int

    def __post_init__(self) -> None:
        require(self.f.size == 1 and 0 <= self.signs <= EVERY_SIGN, "an atom is one function with a set of signs")


@dataclass(frozen=True)
class All:
    parts: tuple["Condition", ...]


@dataclass(frozen=True)
class Some:
    parts: tuple["Condition", ...]


Condition = Atom | All | Some


def complement(condition: Condition) -> Condition:
    if isinstance(condition, Atom):
        return Atom(condition.f, EVERY_SIGN ^ condition.signs)
    return (Some if isinstance(condition, All) else All)(tuple(map(complement, condition.parts)))


def joined(kind: type[All | Some], parts: Iterable[Condition]) -> Condition:
    flat = tuple(inner for part in parts for inner in (part.parts if isinstance(part, kind) else (part,)))
    return flat[0] if len(flat) == 1 else kind(flat)


def where(formula: Formula, truth: bool = True) -> Condition:
    """That the formula is true, or that it is false."""
    both, either = (All, Some) if truth else (Some, All)
    if isinstance(formula, Comparison):
        f, signs = formula.residual, SIGNS[formula.relation]
        elements = [build.element(f, i) for i in range(f.size)]
        holds = joined(both, (Atom(element, signs if truth else DEFINED ^ signs) for element in elements))
        return holds if truth or f.size == 1 else All((holds, *(Atom(element, DEFINED) for element in elements)))
    if formula.name == "not":
        return where(formula.parts[0], not truth)
    if formula.name == "=>":
        premise = where(formula.parts[0])
        return joined(either, [complement(premise) if truth else premise, where(formula.parts[1], truth)])
    return joined(both if formula.name == "and" else either, (where(part, truth) for part in formula.parts))


def replaced(f: Node, new: Mapping[Node, Node]) -> Node:
    """With new parts for old ones. What changes is built again, so that constants fold."""
    require(all(old.size == part.size for old, part in new.items()), "a replacement has the wrong size")

    def rebuilt(node: Node, args: tuple[Node, ...]) -> Node:
        if node in new or args == node.args:
            return new.get(node, node)
        if node.op in ("add", "mul"):
            return getattr(build, node.op)(*args)
        if node.op == "power":
            return build.power(args[0], node.attr)
        return build.gather(args, node.attr) if node.op == "gather" else node.with_args(args)

    return rewrite(f, rebuilt, stop=new)


def rewritten(condition: Condition, new: Mapping[Node, Node]) -> Condition:
    if isinstance(condition, Atom):
        return Atom(replaced(condition.f, new), condition.signs)
    return type(condition)(tuple(rewritten(part, new) for part in condition.parts))


def at(condition: Condition, values: Node) -> Condition:
    """With these functions in place of the inputs."""
    return rewritten(condition, {build.inputs(values.size): values})


def atoms_of(*conditions: Condition) -> Iterator[Atom]:
    for condition in conditions:
        yield from (condition,) if isinstance(condition, Atom) else atoms_of(*condition.parts)


@dataclass(frozen=True)
class Entails(Proposition):
    """At each point of the domain that meets all the assumptions, the conclusion holds."""

    domain: Domain
    assumptions: tuple[Condition, ...]
    conclusion: Condition

    def showing(self, conclusion: Condition) -> "Entails":
        return Entails(self.domain, self.assumptions, conclusion)

    def assuming(self, *conditions: Condition) -> "Entails":
        more = joined(All, conditions)
        parts = more.parts if isinstance(more, All) else (more,)
        return Entails(self.domain, tuple(dict.fromkeys((*self.assumptions, *parts))), self.conclusion)

    @property
    def closure(self) -> Domain:
        """A domain that holds all those points, with the assumed signs as its hypotheses."""
        domain = self.domain
        for atom in self.assumptions:
            if isinstance(atom, Atom) and not (atom.signs & NEGATIVE and atom.signs & POSITIVE):
                lo, hi = -math.inf if atom.signs & NEGATIVE else 0, math.inf if atom.signs & POSITIVE else 0
                domain = domain.assuming(Hypothesis(atom.f, 0, lo, hi))
        return domain
