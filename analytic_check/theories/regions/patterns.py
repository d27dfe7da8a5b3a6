"""Activation patterns: which branch each piecewise element takes, and what h then is."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from analytic_check.caching import cached_property
from analytic_check.errors import require
from analytic_check.kernel.propositions import Domain, Zero
from analytic_check.network import build
from analytic_check.network.calculus import branches, has_corner, is_piecewise
from analytic_check.network.graph import Node, rewrite, walk
from analytic_check.numbers import Box
from analytic_check.theories.covers.relaxation import Relaxation

# For each element of a switch's first argument: 1 for the branch of positive values, -1 for the other, 0 for either.
Pattern = Mapping[Node, np.ndarray]


def switches(h: Node) -> list[Node]:
    return [node for node in walk(h) if is_piecewise(node)]


def with_pattern(h: Node, pattern: Pattern) -> Node:
    """At a point that has the pattern, each element of h that is defined is defined here too, and equal."""

    def chosen(node: Node, args: tuple[Node, ...]) -> Node:
        if node not in pattern:
            return node.with_args(args)
        on, off = branches(node, args)
        signs = pattern[node].astype(np.float64)
        return build.where(build.const(signs * signs), build.where(build.const(signs), on, off), node.with_args(args))

    return rewrite(h, chosen)


def signs_on_cells(relaxed: Relaxation, nodes: Sequence[Node]) -> np.ndarray:
    """The pattern that is shown on each cell, with the switches end to end."""
    parts = [np.zeros((relaxed.cells, 0), np.int8)]
    for node in nodes:
        span = relaxed.forms[node.args[0]].span
        on = span.at_least(0) if has_corner(node) else span.signs() > 0
        parts.append(np.broadcast_to(np.where(span.at_most(0), -1, on), (relaxed.cells, node.args[0].size)))
    return np.hstack(parts).astype(np.int8)


def as_pattern(signs: np.ndarray, nodes: Sequence[Node]) -> Pattern:
    return dict(zip(nodes, np.split(signs, np.cumsum([node.args[0].size for node in nodes])), strict=False))


def zero_under(h: Node, pattern: Pattern, box: Box, elements: Sequence[int]) -> Zero:
    """Implies that each of these elements is 0 wherever the pattern holds in the box and it is defined."""
    require(elements and all(0 <= i < h.size for i in elements), "a pattern names no element of h")
    return Zero(build.gather([with_pattern(h, pattern)], elements), Domain(box))


@dataclass(frozen=True)
class Vanishing:
    """Patterns of h, as int8 with the switches end to end, each with elements that are said to be 0 under it."""

    h: Node
    listed: tuple[tuple[bytes, tuple[int, ...]], ...] = ()

    def extended(self, signs: np.ndarray, elements: Sequence[int]) -> "Vanishing":
        return Vanishing(self.h, (*self.listed, (signs.astype(np.int8).tobytes(), tuple(elements))))

    def premises(self, box: Box) -> list[Zero]:
        """They imply that what is said is true in the box, of each element wherever it is defined."""
        rows = zip(self._signs, self.listed, strict=True)
        return [zero_under(self.h, as_pattern(signs, self.switches), box, elements) for signs, (_, elements) in rows]

    @cached_property
    def switches(self) -> tuple[Node, ...]:
        return tuple(switches(self.h))

    @cached_property
    def _signs(self) -> np.ndarray:
        size, rows = sum(node.args[0].size for node in self.switches), [signs for signs, _ in self.listed]
        require(all(len(row) == size and set(row) <= {0, 1, 255} for row in rows), "the signs are not a pattern of h")
        return np.frombuffer(b"".join(rows), np.int8).reshape(len(rows), size)

    @cached_property
    def _elements(self) -> np.ndarray:
        marks = np.zeros((len(self.listed), self.h.size), bool)
        for row, (_, elements) in zip(marks, self.listed, strict=True):
            row[list(elements)] = True
        return marks

    def under(self, signs: np.ndarray) -> np.ndarray:
        """The elements that vanish under each row of signs."""
        agreements = signs.astype(np.float64) @ self._signs.T.astype(np.float64)
        return (agreements == np.abs(self._signs).sum(axis=1)) @ self._elements

    def on(self, relaxed: Relaxation) -> np.ndarray:
        """The elements that vanish on each cell."""
        if not self.listed:
            return np.zeros((relaxed.cells, self.h.size), bool)
        return self.under(signs_on_cells(relaxed, self.switches))
