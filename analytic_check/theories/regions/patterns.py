"""Activation patterns: which branch each piecewise element takes, and what h then is."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from analytic_check.elaborate.evidence import Context
from analytic_check.elaborate.legacy import require_identity
from analytic_check.errors import require
from analytic_check.kernel.fields import Field
from analytic_check.network import build
from analytic_check.network.calculus import branches, has_corner, is_piecewise
from analytic_check.network.graph import Node, rewrite, walk
from analytic_check.numbers import Box
from analytic_check.theories.covers.relaxation import Relaxation

# For each element of a switch's first argument: 1 for the branch of positive values, -1 for the other, 0 for either.
Pattern = Mapping[Node, np.ndarray]
SIGNS = "-?+"


def switches(h: Node) -> list[Node]:
    return [node for node in walk(h) if is_piecewise(node)]


def with_pattern(h: Node, pattern: Pattern) -> Node:
    """At a point that has the pattern and at which h is defined, this is defined and equal to h."""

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


def require_vanishing(h: Node, pattern: Pattern, box: Box, evidence: Field, context: Context) -> np.ndarray:
    """Gives the elements that are shown to be 0 wherever the pattern holds in the box and h is defined."""
    elements = evidence["elements"].integers(0, h.size - 1)
    require(elements, f"{evidence.path} names no element")
    require_identity(build.gather([with_pattern(h, pattern)], elements), box, (), evidence["identity"], context)
    return np.isin(np.arange(h.size), elements)


@dataclass(frozen=True)
class Vanishing:
    """Row k of `elements` marks those of h that are 0 under the pattern in row k of `signs`."""

    switches: list[Node]
    signs: np.ndarray
    elements: np.ndarray

    @classmethod
    def none(cls, h: Node) -> "Vanishing":
        nodes = switches(h)
        return cls(nodes, np.zeros((0, sum(node.args[0].size for node in nodes)), np.int8), np.zeros((0, h.size), bool))

    @classmethod
    def read(cls, h: Node, box: Box, evidence: Field, context: Context) -> "Vanishing":
        known = cls.none(h)
        for item in evidence.items():
            text = item["signs"].text()
            require(len(text) == known.signs.shape[1] and set(text) <= set(SIGNS), f"{item.path} is not a pattern of h")
            signs = np.array([SIGNS.index(sign) - 1 for sign in text], np.int8)
            known = known.extended(signs, require_vanishing(h, as_pattern(signs, known.switches), box, item, context))
        return known

    def extended(self, signs: np.ndarray, elements: np.ndarray) -> "Vanishing":
        return Vanishing(self.switches, np.vstack([self.signs, signs]), np.vstack([self.elements, elements]))

    def under(self, signs: np.ndarray) -> np.ndarray:
        """The elements that vanish under each row of signs."""
        agreements = signs.astype(np.float64) @ self.signs.T.astype(np.float64)
        return (agreements == np.abs(self.signs).sum(axis=1)) @ self.elements

    def on(self, relaxed: Relaxation) -> np.ndarray:
        """The elements that vanish on each cell."""
        if not len(self.signs):
            return np.zeros((relaxed.cells, self.elements.shape[1]), bool)
        return self.under(signs_on_cells(relaxed, self.switches))
