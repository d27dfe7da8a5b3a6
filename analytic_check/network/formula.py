"""Formulas as people write them: comparisons of graphs, joined by `not`, `and`, `or` and `=>`.

A comparison is true where both sides are defined and it holds in every element. It is false where they are defined and
it does not, and neither where a side is undefined. `not A` is true where A is false, and `A => B` wherever A is not
true or B is true.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from analytic_check.errors import InputError
from analytic_check.network import build
from analytic_check.network.graph import Node

COMPARISONS = ("=", "!=", "<", "<=", ">", ">=")
CONNECTIVES = ("not", "and", "or", "=>")  # from the tightest to the loosest


@dataclass(frozen=True)
class Comparison:
    left: Node
    relation: str
    right: Node

    def __post_init__(self) -> None:
        if self.relation not in COMPARISONS:
            raise InputError(f"a relation is one of {', '.join(COMPARISONS)}")
        if self.residual.size > 1 and self.relation == "!=":
            raise InputError("!= between vectors is ambiguous; write `not a = b` if some element differs")

    @property
    def residual(self) -> Node:
        return build.sub(self.left, self.right)


@dataclass(frozen=True)
class Connective:
    name: str
    parts: tuple["Formula", ...]

    def __post_init__(self) -> None:
        if self.name not in CONNECTIVES or len(self.parts) != {"not": 1, "=>": 2}.get(self.name, len(self.parts) or 1):
            raise InputError(f"malformed {self.name[:20]!r} of {len(self.parts)} formulas")


Formula = Comparison | Connective


def comparisons(formula: Formula) -> Iterator[Comparison]:
    if isinstance(formula, Comparison):
        yield formula
    else:
        for part in formula.parts:
            yield from comparisons(part)


def with_sides(formula: Formula, change: Callable[[Node], Node]) -> Formula:
    if isinstance(formula, Comparison):
        return Comparison(change(formula.left), formula.relation, change(formula.right))
    return Connective(formula.name, tuple(with_sides(part, change) for part in formula.parts))
