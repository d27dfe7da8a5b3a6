"""When the data force a function to vanish everywhere.

Suppose h(x) = z . a(x) for all weights, where z does not depend on x. Let A have the rows a(x_i). If h vanishes at
each x_i then A z = 0, and if A has full column rank then z = 0. For a linear constraint on an affine last layer, the
features a are the last hidden units and 1.
"""

import math
from dataclasses import dataclass

import numpy as np

from analytic_check.backends.arrays import Array, Enclosures
from analytic_check.errors import require
from analytic_check.kernel.propositions import Zero
from analytic_check.network import build
from analytic_check.network.graph import Node, moving_nodes, substitute, walk
from analytic_check.network.interpreter import run
from analytic_check.numbers import Box
from analytic_check.theories.fitting import krawczyk
from analytic_check.theories.fitting.fit import Fit
from analytic_check.theories.fitting.krawczyk import Invert


@dataclass(frozen=True)
class LinearForm:
    """z . a(x). `form` is affine in its input, which stands for the features, and z is its slope."""

    features: Node
    form: Node
    idle: tuple[int, ...] = ()  # features that are 0 throughout, as dead units are, and so need no column of A

    @property
    def value(self) -> Node:
        slot, zeros = build.inputs(self.features.size), build.const(np.zeros(self.features.size))
        return build.sub(substitute(self.form, {slot: self.features}), substitute(self.form, {slot: zeros}))

    def equals(self, h: Node, fit: Fit, box: Box) -> Zero:
        """That h, of one element, is the form on the box for all learned weights, wherever both are defined."""
        inputs = {node.size for node in walk(self.form) if node.op == "input"}
        affine = h.size == self.form.size == 1 and inputs <= {self.features.size} and is_affine(self.form)
        require(affine, "the form is not affine in the features")
        require(all(0 <= index < self.features.size for index in self.idle), "an idle feature does not exist")
        return fit.vanishes(build.sub(h, self.value), box)

    def inverse(
        self, fit: Fit, enclosures: Enclosures, invert: Invert, weights: Array, rows: np.ndarray
    ) -> krawczyk.LeftInverse:
        """For all these weights the form is defined on all the data, and A has full column rank on the given rows."""
        both = fit.on_rows(build.concat([self.features, self.value]), enclosures, weights)
        require(enclosures.finite(both).all(), "the features may be undefined on the data")
        require(self.are_idle(enclosures, both).all(), "an idle feature may not be 0 on the data")
        working = np.setdiff1d(np.arange(self.features.size), self.idle)
        return krawczyk.left_inverse(enclosures, both[rows][:, working], invert, "the matrix of features on the data")

    def are_idle(self, enclosures: Enclosures, features: Array) -> np.ndarray:
        """For each of a batch, whether the idle features are exactly 0."""
        return (np.array(enclosures.bounds(features))[..., list(self.idle)] == 0).all(axis=(0, 2))

    def bound(
        self, fit: Fit, enclosures: Enclosures, invert: Invert, weights: Array, box: Box, on_data: Array
    ) -> float:
        """The inexact form: at least |z . a| on the box, if its values on the data lie in the column `on_data`."""
        inverse = self.inverse(fit, enclosures, invert, weights, np.arange(len(fit.rows)))
        features = run(self.features, enclosures, {fit.problem.x: enclosures.boxes([box]), **fit.split(weights)})
        product = krawczyk.norm(enclosures, features) * krawczyk.solution_bound(enclosures, inverse, on_data)
        require(math.isfinite(product), "the features are not shown to be bounded on the box")
        return math.nextafter(product, math.inf)


def is_affine(form: Node) -> bool:
    moving = moving_nodes(walk(form))
    return all(node.op == "input" or keeps_affine(node, moving) for node in moving)


def keeps_affine(node: Node, moving: set[Node]) -> bool:
    """Whether the operation is affine in those of its arguments that move."""
    return node.op in ("gather", "add") or (node.op in ("mul", "matmul") and not moving.issuperset(node.args))
