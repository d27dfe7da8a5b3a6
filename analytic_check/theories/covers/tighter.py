"""Relaxations that cost more for each cell than the plain one, and need far fewer cells on some networks."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from operator import add

import numpy as np

from analytic_check.backends.arrays import Array
from analytic_check.network.graph import Node, walk
from analytic_check.network.interpreter import run
from analytic_check.network.lines import T
from analytic_check.theories.covers.activations import tabulated, whole_activations
from analytic_check.theories.covers.local_models import LocalModel
from analytic_check.theories.covers.relaxation import Form, Relaxation
from analytic_check.theories.covers.spans import Span


def formed_nodes(roots: Sequence[Node]) -> list[Node]:
    """The walk of the roots, without the values that serve only inside activations."""
    whole, order, needed = whole_activations(*roots), walk(*roots), set(roots)
    for node in reversed(order):
        if node in needed:
            needed.update([whole[node].argument] if node in whole else node.args)
    return [node for node in order if node in needed]


class WholeRelaxation(Relaxation):
    """An activation of several operations gets one local model, and its inner values get no form."""

    def _order(self, roots: Sequence[Node]) -> list[Node]:
        self._activations = whole_activations(*roots)
        return formed_nodes(roots)

    def arguments(self, node: Node) -> tuple[Node, ...]:
        return (self._activations[node].argument,) if node in self._activations else node.args

    def _forward(self, node: Node) -> Form:
        if not (activation := self._activations.get(node)):
            return super()._forward(node)
        e, z = self.e, self._narrowed(activation.argument).span
        span, _ = tabulated(activation.function, z)

        def at(points: Array) -> Array:
            return run(activation.function, e, {T: points})

        def fifth(points: Array, _: Array) -> Array:
            return tabulated(activation.function, self.spans.of(points[0], points[-1]))[1]

        return self._modelled(node, span, self.modeller.curve(activation.argument, z, span, at, fifth))


class QuadraticRelaxation(WholeRelaxation):
    """Every value is a quadratic in u, plus rests, so that quadratic parts cancel in each hidden layer too.

    After the slopes in u, a form has those in 2 u_i^2 - 1 and in u_i u_j for i < j. All of these lie in [-1, 1], so
    whatever takes them for further, independent inputs stays true. No local model is left with a quadratic part.
    """

    def _input(self, lo: Array, hi: Array) -> Form:
        form, n = super()._input(lo, hi), self.inputs
        own = np.eye(n * (n + 3) // 2, n, dtype=bool)[:, None]
        return replace(form, slopes=self.e.select(own, form.slope_norm, self.zero))

    def _modelled(self, node: Node, span: Span, model: LocalModel) -> Form:
        """With a - pivot = slopes . u + off, a product of two is a quadratic, plus terms that hold an `off`."""
        if model.quadratic is None:
            return super()._modelled(node, span, model)
        e, n, k = self.e, self.inputs, model.quadratic
        slopes, reaches, offs = [], [], []
        for term in model.terms:
            form = self.forms[term.argument]
            off = e.magnitude(form.centre - term.pivot) + e.norm(form.slopes[n:], 0)  # type: ignore[index]
            slopes.append(form.slopes[:n])  # type: ignore[index]
            reaches.append(e.norm(slopes[-1], 0))
            offs.append(off if form.remainder is None else off + form.remainder)
        (i, j), a, b, squared = np.triu_indices(n, 1), k * slopes[0], slopes[-1], len(slopes) == 1
        squares = a * b * self.half
        mixed = (a + a)[i] * b[j] if squared else a[i] * b[j] + a[j] * b[i]
        # The square of a number at most `off` in size is within off^2 / 2 of off^2 / 2.
        corner = k * offs[0] * offs[-1] * self.half if squared else k * offs[0] * offs[-1]
        level = model.level - model.offset + squares.sum(0)
        crossing = e.magnitude(k) * (reaches[0] * offs[-1] + reaches[-1] * offs[0])
        error = e.upper(model.quadratic_error + crossing + e.magnitude(corner))
        form = super()._modelled(node, span, LocalModel(model.terms, level + corner if squared else level, error))
        linear = e.floats(np.zeros((n, *squares.shape[1:])))
        added = e.concatenate([part.reshape(1, -1) for part in (linear, squares, mixed)])
        return replace(form, slopes=form.slopes + added.reshape(-1, *squares.shape[1:]))

    def _backward(self, form: Form, index: int, weights: dict[Node, Array]) -> list[tuple[Array, Array]]:
        e, n = self.e, self.inputs
        slopes = form.slopes[..., index].swapaxes(0, 1)  # type: ignore[index]
        errors = [(e.magnitude(weight) * self.models[node].error).sum(-1) for node, weight in weights.items()]
        linear, squares = e.magnitude(slopes[:, :n]), slopes[:, n : 2 * n]
        centre, error = form.centre[:, index] - squares.sum(-1), reduce(add, errors)
        error, diagonal = error + e.norm(slopes[:, 2 * n :], 1) if n > 1 else error, squares + squares
        lo, hi = centre - error - self._peak(linear, -diagonal), centre + error + self._peak(linear, diagonal)
        return [(lo[:, None], hi[:, None])]
