"""Tight ranges of functions on cells."""

from collections.abc import Iterable, Iterator, Sequence

from analytic_check import limits
from analytic_check.backends.arrays import Array, Enclosures
from analytic_check.backends.precise import Precise
from analytic_check.network.graph import Node, moving_nodes, walk
from analytic_check.theories.covers.cells import Cells
from analytic_check.theories.covers.rational_signs import rational_signs
from analytic_check.theories.covers.relaxation import Relaxation
from analytic_check.theories.covers.spans import Span
from analytic_check.theories.covers.tighter import QuadraticRelaxation, WholeRelaxation, formed_nodes

METHODS = {"plain": Relaxation, "whole": WholeRelaxation, "quadratic": QuadraticRelaxation}
_FLOATS_PER_NODE, _BALLS_AT_ONCE = 32_000, 60_000  # about how many numbers one relaxation holds


def values_per_cell(roots: Sequence[Node], n: int, method: str) -> int:
    formed = moving_nodes(walk(*roots))
    formed = formed if method == "plain" else formed.intersection(formed_nodes(roots))
    return sum(node.size for node in formed) * (4 + (n * (n + 3) // 2 if method == "quadratic" else n))


def relaxations(
    roots: Sequence[Node], enclosures: Enclosures, cells: Cells, method: str = "plain"
) -> Iterator[Relaxation]:
    """Of the cells in order, in runs that suit the processor's cache."""
    order, values = walk(*roots), values_per_cell(roots, len(cells.box), method)
    if method == "quadratic":
        limits.at_most(values, limits.PASS_VALUES, "the number of coefficients in a quadratic relaxation")
    precise = isinstance(enclosures, Precise)
    most = _BALLS_AT_ONCE if precise else _FLOATS_PER_NODE * min(max(len(order), 25), 100)
    run = max(1, most // (values + 1))
    for start in range(0, len(cells), run):
        some = cells[start : start + run]
        signs = rational_signs(order, some.boxes()) if precise else {}
        yield METHODS[method](roots, enclosures, *some.ends(enclosures), signs)


def enclose(roots: Sequence[Node], enclosures: Enclosures, cells: Cells) -> list[Span]:
    """A tight range of each root: its ends have the shape (cells, size)."""
    runs = [[relaxed.span(root) for root in roots] for relaxed in relaxations(roots, enclosures, cells)]

    def joined(parts: Iterable[Array]) -> Array:
        return enclosures.concatenate([part.swapaxes(0, 1) for part in parts]).swapaxes(0, 1)

    return [
        Span(enclosures, joined(s.lo for s in spans), joined(s.hi for s in spans)) for spans in zip(*runs, strict=True)
    ]
