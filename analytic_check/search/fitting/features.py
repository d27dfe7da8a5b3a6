"""Writing a residual as z . a(x), with as few features a as can be found."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from analytic_check.kernel import Json, graph_json
from analytic_check.network import build
from analytic_check.network.graph import Node, dependents, moving_nodes, substitute, walk
from analytic_check.network.interpreter import run
from analytic_check.numbers import Box
from analytic_check.search.algebra.identity import find_identity
from analytic_check.search.fitting.dependencies import at_random, dependencies, random_weights
from analytic_check.search.plain import Plain
from analytic_check.theories.fitting import Fit, LinearForm, is_affine, keeps_affine
from analytic_check.theories.regions import switches

_MOST_FEATURES, _MOST_COMPARED = 5000, 300


@dataclass(frozen=True)
class Features:
    """A guess at the linear form of h."""

    h: Node
    linear: LinearForm  # its form is 0 at 0
    has_constant: bool
    can_vanish: bool  # False if the weights cannot change some coefficient, so that z is never 0
    from_inputs: int  # how many features are affine in the input, as those of a skip connection are

    @property
    def size(self) -> int:
        return self.linear.features.size

    def evidence(self, fit: Fit, box: Box) -> Json | None:
        identity = find_identity(build.sub(self.h, self.linear.value), box, fit.tensors)
        if identity is None:
            return None
        shared = walk(self.h)
        graphs = {"features": graph_json(self.linear.features, shared), "form": graph_json(self.linear.form, shared)}
        return {**graphs, "idle": [], "identity": identity}


def find_features(h: Node, fit: Fit) -> Features | None:
    """None if h, of one element, is not affine in anything with coefficients that the learned weights change."""
    order = walk(h)
    moving = moving_nodes(order)
    # Either what the last dense layer reads, or everything under the affine operations, may be the smaller set.
    cuts = dict.fromkeys(
        affine_leaves(order, moving, stop) for stop in (dependents(order, fit.tensors.__contains__), set())
    )
    found = [_features(h, leaves, fit) for leaves in cuts if 0 < sum(leaf.size for leaf in leaves) <= _MOST_FEATURES]
    return min(filter(None, found), key=lambda features: (not features.can_vanish, features.size), default=None)


def affine_leaves(order: list[Node], moving: set[Node], learned: set[Node]) -> tuple[Node, ...]:
    """The nodes in which the root is affine, looking no deeper than a product with a matrix of `learned`."""
    reached, leaves = {order[-1]}, []
    read_by_layer: set[Node] = set()
    for node in reversed(order):
        if node not in reached or node not in moving:
            continue
        if node in read_by_layer or not keeps_affine(node, moving):
            leaves.append(node)
            continue
        reached.update(node.args)
        if node.op == "matmul" and any(arg in learned and arg not in moving for arg in node.args):
            read_by_layer.update(node.args)
    return tuple(leaves)


def _features(h: Node, leaves: tuple[Node, ...], fit: Fit) -> Features | None:
    terms = build.concat([1, *leaves])
    slot = build.inputs(terms.size)
    form = _form(h, leaves, slot)
    random = np.random.default_rng(0)
    draws = [fit.split(random_weights(fit, random, near_stored=True)) for _ in range(3)]
    slopes = np.array([run(form, Plain(), {slot: np.eye(terms.size), **draw})[:, 0] for draw in draws])
    noise = 1e-12 * max(np.abs(slopes).max(), np.abs(fit.labels(Plain())).max() / 100)
    used = np.flatnonzero(np.abs(slopes).max(axis=0) > noise)
    if not len(used):
        return None

    # Normalised features sum to a constant, so that one of them is redundant.
    basis = np.union1d([0], used)
    redundant = {}
    if len(basis) <= min(2 * len(fit.rows) + 8, _MOST_COMPARED):
        samples = at_random(build.gather([terms], basis), fit, draws=8 + len(basis) // 2, points=16)
        redundant = dependencies(samples) if len(samples) > 2 * len(basis) else {}
        if switches(h):
            # A unit that is off in all the draws, or in all but one, is not off for all weights.
            redundant = {j: shares for j, shares in redundant.items() if len(shares) > 1}
    needed = {0} & {j for shares in redundant.values() for j in shares}
    kept = [j for j, term in enumerate(basis) if j not in redundant and (term in used or j in needed)]
    if not kept:
        return None
    place = {j: i for i, j in enumerate(kept)}
    slot = build.inputs(len(kept))
    combined = [_combination(slot, {place[j]: share for j, share in shares.items()}) for shares in redundant.values()]
    sources = np.full(terms.size, len(kept) + len(combined))
    sources[basis[[*kept, *redundant]]] = np.arange(len(kept) + len(combined))
    form = _form(h, leaves, build.gather([slot, *combined, build.const(0)], sources))

    slopes = np.array([run(form, Plain(), {slot: np.eye(len(kept)), **draw})[:, 0] for draw in draws])
    changes = np.ptp(slopes, axis=0) > noise
    if not changes.any():
        return None
    direct = np.concatenate([[False], *(np.full(leaf.size, _is_affine_in_input(leaf, fit)) for leaf in leaves)])
    linear = LinearForm(build.gather([terms], basis[kept]), form)
    return Features(h, linear, kept[0] == 0, bool(changes.all()), int(direct[basis[kept]].sum()))


def _combination(terms: Node, coefficients: dict[int, Fraction]) -> Node:
    if not coefficients:
        return build.const(0)
    return build.total(build.mul(build.gather([terms], coefficients), build.const(coefficients.values())))


def _form(h: Node, leaves: tuple[Node, ...], terms: Node) -> Node:
    """h with `terms` in place of 1 and the leaves, which makes it linear in them."""
    starts = np.cumsum([1, *(leaf.size for leaf in leaves)])
    places = {
        leaf: build.gather([terms], start + np.arange(leaf.size)) for leaf, start in zip(leaves, starts, strict=False)
    }
    offset = substitute(h, {leaf: build.const(np.zeros(leaf.size)) for leaf in leaves})
    return build.add(substitute(h, places), build.mul(build.sub(build.element(terms, 0), 1), offset))


def _is_affine_in_input(leaf: Node, fit: Fit) -> bool:
    return not set(walk(leaf)) & set(fit.tensors) and is_affine(leaf)
