"""A network's last layer: the tensors in which its outputs are affine, and what each of their weights multiplies."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cache

import numpy as np
from scipy import linalg

from analytic_check.backends.rationals import Rationals
from analytic_check.backends.reverse import jacobian
from analytic_check.errors import NotProved, require
from analytic_check.network import build
from analytic_check.network.graph import Node, dependents, moving_nodes, substitute, walk
from analytic_check.search.exact_matrices import least_norm
from analytic_check.search.fitting.features import affine_leaves
from analytic_check.search.plain import Plain
from analytic_check.theories.fitting import Fit, keeps_affine

_MOST_SLOPES = 2_000_000
_NOT_AFFINE = "the outputs are not affine in a learned last layer"


@dataclass(frozen=True)
class LastLayer:
    """Weight p of the tensors, laid end to end, moves the outputs by `effects[:, p]` times feature `reads[p]`."""

    tensors: tuple[Node, ...]
    leaves: tuple[Node, ...]  # the features after the first, which is 1
    reads: np.ndarray
    effects: np.ndarray

    @property
    def features(self) -> Node:
        return build.concat([1, *self.leaves])

    def direction(self, c: np.ndarray, h: Node) -> dict[str, Node]:
        """The direction along which the outputs move by c h, where h is c . y and terms that hold no weight."""
        groups = [np.flatnonzero(self.reads == feature) for feature in np.unique(self.reads)]
        shares, places = np.zeros(len(self.reads), dtype=object), np.zeros(len(self.reads), dtype=np.int64)
        members = np.zeros((len(groups), max(map(len, groups))), dtype=np.int64)
        slopes = np.zeros(members.shape, dtype=object)

        @cache
        def solved(effects: tuple[tuple[Fraction, ...], ...]) -> np.ndarray:
            found = least_norm(np.array(effects), c[:, None])[:, 0]
            require((np.array(effects) @ found == c).all(), "the last layer cannot move the outputs across it")
            return found

        for place, group in enumerate(groups):
            members[place, : len(group)], slopes[place, : len(group)] = group, c @ self.effects[:, group]
            places[group] = place
            if slopes[place].any():
                shares[group] = solved(tuple(map(tuple, self.effects[:, group])))
        terms = build.mul(build.const(slopes), build.gather(self.tensors, members))
        z = build.matmul(terms, build.const(np.ones(members.shape[1])), (*members.shape, 1))
        z = build.add(z, build.const(self._offsets(h)[np.unique(self.reads)]))
        ends = np.cumsum([tensor.size for tensor in self.tensors])
        parts = zip(self.tensors, np.split(shares, ends), np.split(places, ends), strict=False)
        return {t.attr[0]: build.mul(build.const(share), build.gather([z], place)) for t, share, place in parts}

    def _offsets(self, h: Node) -> np.ndarray:
        """The coefficients of the features in h where the layer's weights are 0."""
        x = {node for node in walk(h) if node.op == "input"}
        zeros = {node: np.full((1, node.size), Fraction(0)) for node in {*x, *self.tensors, *self.leaves}}
        columns = np.arange(self.features.size - 1)
        return np.append(*jacobian(h, Rationals(), zeros, self.leaves, np.arange(1), columns))

    def change(self, coefficients: np.ndarray) -> float | None:
        """The most that a weight moves to add these multiples of the features to the outputs, if that is possible."""
        most = 0.0
        for feature, wanted in enumerate(coefficients):
            effects = self.effects[:, self.reads == feature].astype(float)
            if np.linalg.matrix_rank(effects) < len(wanted) if effects.size else wanted.any():
                return None
            most = max(most, np.abs(linalg.lstsq(effects, wanted)[0]).max()) if effects.size else most
        return most


def find_last_layer(fit: Fit) -> LastLayer:
    network, order = fit.problem.network, walk(fit.problem.network)
    leaves = affine_leaves(order, moving_nodes(order), dependents(order, fit.tensors.__contains__))
    head, body = walk(network, stop=leaves), set(walk(*leaves))
    tensors = tuple(node for node in head if node in fit.tensors and node not in body)
    changing = dependents(head, tensors.__contains__)
    require(tensors and all(node in tensors or keeps_affine(node, changing) for node in changing), _NOT_AFFINE)
    size = sum(tensor.size for tensor in tensors)
    require(size * network.size <= _MOST_SLOPES, "the last layer is too large")
    slot, starts = build.inputs(sum(leaf.size for leaf in leaves)), np.cumsum([0, *(leaf.size for leaf in leaves)])
    pairs = zip(leaves, starts, strict=False)
    outputs = substitute(network, {leaf: build.gather([slot], start + np.arange(leaf.size)) for leaf, start in pairs})

    def slopes(features: np.ndarray, exact: bool) -> np.ndarray:
        given = {slot: features[None], **{tensor: np.zeros((1, tensor.size), dtype=int) for tensor in tensors}}
        given = {node: a.astype(object) * Fraction(1) if exact else a * 1.0 for node, a in given.items()}
        rows, columns = np.arange(network.size), np.arange(size)
        return jacobian(outputs, Rationals() if exact else Plain(), given, tensors, rows, columns)[1]

    # With the features 2, 3, ..., a weight's slope tells which of them it multiplies.
    try:
        effects, marked = slopes(np.ones(slot.size, dtype=int), True), slopes(2 + np.arange(slot.size), False)
    except NotProved:
        raise NotProved("the outputs are scaled by a number that is not rational") from None
    sizes = np.abs(effects.astype(float)).sum(axis=0)
    reads = np.rint(np.abs(marked).sum(axis=0) / np.where(sizes > 0, sizes, 1)).astype(np.int64)
    return LastLayer(tensors, leaves, np.maximum(reads - 1, 0), effects)
