"""Tight ranges of a graph on many cells at once, over any enclosures. docs/float64.md has the derivation.

A point of a cell is its centre plus its radii times some u in [-1, 1]^n. Going forward, every value is affine in u,
plus the rests of the local models before it. Going back from one element finds the weight of each rest in it, so
that they cancel where they can, and collects their quadratic parts into one quadratic in u.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import reduce
from operator import add

import numpy as np

from analytic_check import budget
from analytic_check.backends.arrays import Array, Enclosures
from analytic_check.network import build
from analytic_check.network.graph import Node, walk
from analytic_check.network.interpreter import step
from analytic_check.network.transposes import accumulate, transpose
from analytic_check.theories.covers.local_models import LocalModel, Modeller
from analytic_check.theories.covers.spans import Span, Spans

KnownSigns = Mapping[Node, tuple[np.ndarray, np.ndarray]]  # where a value is >= 0, and where <= 0

_REFINED_ELEMENTS = 24  # a pass back for each element of a larger node costs more than the cells that it saves
_QUADRATIC_INPUTS = 40


@dataclass(frozen=True)
class Form:
    """The value lies in `span`, and is `centre` + `slopes` . u + a sum of rests, at most `remainder` in size.

    `slopes` has the shape (inputs, cells, size), and is None for a constant. `remainder` is None without rests.
    """

    span: Span
    centre: Array
    slopes: Array | None = None
    remainder: Array | None = None
    slope_norm: Array | None = None  # the sum of the slopes' sizes, once the span has been narrowed by it


class Relaxation:
    def __init__(self, roots: Sequence[Node], enclosures: Enclosures, lo: Array, hi: Array, signs: KnownSigns) -> None:
        """For the cells whose ends are the rows of the exact arrays lo and hi, with signs that are already known."""
        self.e, self.spans = enclosures, Spans(enclosures)
        self.modeller = Modeller(self.spans)
        self.zero, self.half, self.quarter = (enclosures.floats(np.full((1, 1), value)) for value in (0.0, 0.5, 0.25))
        self.ends, (self.cells, self.inputs) = (lo, hi), lo.shape
        self.forms: dict[Node, Form] = {}
        self.models: dict[Node, LocalModel] = {}
        self._adjoints: dict[Node, list[dict[Node, Array]]] = {}
        for node in self._order(roots):
            budget.tick()
            self.forms[node] = self._input(lo, hi) if node.op == "input" else self._forward(node)
            if node in signs and self._moves(node):
                form = self.forms[node]
                self.forms[node] = replace(form, span=self.spans.signed(form.span, *signs[node]))

    def _order(self, roots: Sequence[Node]) -> list[Node]:
        return walk(*roots)

    def arguments(self, node: Node) -> tuple[Node, ...]:
        """Those from which the node's form is made."""
        return node.args

    def span(self, root: Node) -> Span:
        """The range of each element on each cell, with exact ends of the shape (cells, size)."""
        form = self._narrowed(root)
        span, e = form.span, self.e
        passes = [self._backward(form, index, adjoints) for index, adjoints in enumerate(self.adjoints(root))]
        for estimates in zip(*passes, strict=True):
            span = span.meet(*(e.concatenate(ends) for ends in zip(*estimates, strict=True)))
        known = np.broadcast_to(span.finite(), (self.cells, root.size))
        nothing = e.floats(np.full(1, np.nan))
        return self.spans.of(e.select(known, span.lo, nothing), e.select(known, span.hi, nothing))

    def adjoints(self, root: Node) -> list[dict[Node, Array]]:
        """For each element of the root, the weight in it of each local model's rest. Empty if no pass back is made."""
        if self.forms[root].remainder is None or root.size > _REFINED_ELEMENTS:
            return []
        if root not in self._adjoints:
            seeds = (self.e.floats(np.repeat(row[None], self.cells, axis=0)) for row in np.eye(root.size))
            self._adjoints[root] = [self._pulled_back({root: seed}) for seed in seeds]
        return self._adjoints[root]

    def _input(self, lo: Array, hi: Array) -> Form:
        centre = self.e.middle((lo + hi) * self.half)
        radii = self.e.larger(hi - centre, centre - lo)
        slopes = self.e.select(np.eye(self.inputs, dtype=bool)[:, None], radii, self.zero)
        return Form(self.spans.of(lo, hi), centre, slopes, None, radii)

    def _narrowed(self, node: Node) -> Form:
        form = self.forms[node]
        if form.slopes is None:
            return replace(form, span=form.span.exact())
        if form.slope_norm is None:
            slope_norm = self.e.norm(form.slopes, 0)
            reach = slope_norm if form.remainder is None else slope_norm + form.remainder
            span = form.span.meet(form.centre - reach, form.centre + reach)
            form = self.forms[node] = replace(form, span=span, slope_norm=slope_norm)
        return form

    def _moves(self, node: Node) -> bool:
        return self.forms[node].slopes is not None

    def _forward(self, node: Node) -> Form:
        e, moving = self.e, [arg for arg in node.args if self._moves(arg)]
        if not moving:
            value = step(e, node, [self.forms[arg].centre for arg in node.args])
            return Form(self.spans.of(value), value)
        if node.op in ("add", "gather", "weight") or (node.op in ("mul", "matmul") and len(moving) == 1):
            forms = [self.forms[arg] for arg in node.args]
            return Form(
                step(self.spans, node, [form.span for form in forms]),
                step(e, node, [form.centre for form in forms]),
                self._linear(node, [form.slopes for form in forms], lambda factor: factor),
                self._linear(node, [form.remainder for form in forms], e.magnitude),
            )
        args = [self._narrowed(arg).span for arg in node.args]
        span = step(self.spans, node, args).exact()
        return self._modelled(node, span, self.modeller.model(node, args, span))

    def _modelled(self, node: Node, span: Span, model: LocalModel) -> Form:
        e, self.models[node] = self.e, model
        centre, slopes, remainder = model.level, [], model.error
        for term in model.terms:
            form = self.forms[term.argument]
            centre = centre + term.slope * (form.centre - term.pivot)
            slopes += [] if form.slopes is None else [term.slope * form.slopes]
            remainder = remainder if form.remainder is None else remainder + e.magnitude(term.slope) * form.remainder
        if not slopes:
            count = len(self.forms[build.inputs(self.inputs)].slopes)  # type: ignore[arg-type]
            slopes = [e.floats(np.zeros((count, self.cells, node.size)))]
        return Form(span, centre, reduce(add, slopes), remainder)

    def _linear(self, node: Node, parts: list[Array | None], treated: Callable[[Array], Array]) -> Array | None:
        """A linear operation without its constant term, on parts with any leading axes. None stands for zero."""
        e, present = self.e, [part for part in parts if part is not None]
        if not present:
            return None
        if node.op == "gather":
            zeros = [e.floats(np.zeros(arg.size)) for arg in node.args]
            return e.gather([z if part is None else part for part, z in zip(parts, zeros, strict=True)], node.attr)
        if node.op in ("add", "weight"):
            total = reduce(add, present)
            return total if total.shape[-1] == node.size else total[..., np.zeros(node.size, dtype=int)]
        (part,) = present
        flat = part.reshape(-1, part.shape[-1])
        args = [flat if self._moves(arg) else treated(self.forms[arg].centre) for arg in node.args]
        return step(e, node, args).reshape(*part.shape[:-1], node.size)

    def _backward(self, form: Form, index: int, weights: dict[Node, Array]) -> list[tuple[Array, Array]]:
        """Pairs of bounds on one element, of the shape (cells, 1): to first order, and to second."""
        e = self.e
        centre, slopes = form.centre[:, index], form.slopes[..., index]  # type: ignore[index]
        error = _total([(e.magnitude(weight) * self.models[node].error).sum(-1) for node, weight in weights.items()])
        reach = e.norm(slopes, 0) + error
        estimates = [(centre - reach, centre + reach)]
        if self.inputs <= _QUADRATIC_INPUTS and any(self.models[node].quadratic is not None for node in weights):
            estimates.append(self._second_order(centre, slopes.swapaxes(0, 1), weights))
        return [(lo[:, None], hi[:, None]) for lo, hi in estimates]

    def _second_order(self, centre: Array, linear: Array, weights: dict[Node, Array]) -> tuple[Array, Array]:
        """With a - pivot = slopes . u + off, a product of two is quadratic in u, plus terms that hold an `off`.

        An `off` is a known shift plus rests. Those meet a factor that is linear in u, which is pulled back in turn.
        """
        e, errors, matrices = self.e, [], []
        crossing: dict[Node, Array] = {}
        for node, weight in weights.items():
            model = self.models[node]
            if model.quadratic is None:
                errors.append((e.magnitude(weight) * model.error).sum(-1))
                continue
            quadratic, squared, offs = weight * model.quadratic, len(model.terms) == 1, []
            for term, other in zip(model.terms, reversed(model.terms), strict=True):
                form = self.forms[term.argument]
                factor = _summed_to(
                    (quadratic + quadratic if squared else quadratic) * self.forms[other.argument].slopes, term.argument
                )
                shift, by_cell = form.centre - term.pivot, factor.swapaxes(0, 1)
                matrices.append(e.dot(by_cell, form.slopes.swapaxes(0, 1).swapaxes(1, 2)))  # type: ignore[union-attr]
                linear = linear + e.dot(by_cell, shift[..., None])[..., 0]
                offs.append(e.magnitude(shift) if form.remainder is None else e.magnitude(shift) + form.remainder)
                if form.remainder is not None:
                    accumulate(crossing, term.argument, factor)
            # The square of a number at most `off` in size is within off^2 / 2 of off^2 / 2.
            corner = quadratic * (offs[0] * offs[-1] * self.half if squared else offs[0] * offs[-1])
            centre = centre + (corner - weight * model.offset).sum(-1) if squared else centre
            errors.append((e.magnitude(weight) * model.quadratic_error + e.magnitude(corner)).sum(-1))
        for node, factor in self._pulled_back(crossing).items():
            errors.append((e.norm(factor, 0) * self.models[node].error).sum(-1))
        # Each product was counted twice, and symmetrising doubles it again.
        twice = _total(matrices)
        matrix = (twice + twice.swapaxes(1, 2)) * self.quarter
        mixed = e.select(np.eye(self.inputs, dtype=bool), self.zero, matrix).reshape(self.cells, -1)
        error = _total(errors) + e.norm(mixed, 1)
        axes = np.arange(self.inputs)
        diagonal, linear = matrix[:, axes, axes], e.magnitude(linear)
        return centre - error - self._peak(linear, -diagonal), centre + error + self._peak(linear, diagonal)

    def _peak(self, linear: Array, diagonal: Array) -> Array:
        """The sum, over the inputs, of the greatest value of linear * u + diagonal * u^2 on [-1, 1]."""
        e, q = self.e, self.e.upper(diagonal)
        vertex = linear * linear * e.power(-q, Fraction(-1)) * self.quarter
        return e.select(e.nonnegative(linear + q + q), linear + q, vertex).sum(-1)

    def _pulled_back(self, pending: dict[Node, Array]) -> dict[Node, Array]:
        """The weight of each local model's rest in the sum of these nodes' elements with these weights."""
        weights = {}
        for node in reversed(self.forms):
            if node in pending:
                budget.tick()
                weight = pending.pop(node)
                if node in self.models:
                    weights[node] = weight
                    for term in self.models[node].terms:
                        if self.forms[term.argument].remainder is not None:
                            accumulate(pending, term.argument, _summed_to(weight * term.slope, term.argument))
                    continue
                for place, arg in enumerate(node.args):
                    if self.forms[arg].remainder is not None:
                        factor = self.forms[node.args[1 - place]].centre if node.op in ("mul", "matmul") else None
                        accumulate(pending, arg, transpose(self.e, node, place, weight, factor))
        return weights


def _total(parts: Sequence[Array]) -> Array:
    return reduce(add, parts)


def _summed_to(weight: Array, argument: Node) -> Array:
    """An argument of size 1 was repeated, so its weight is the sum of its copies' weights."""
    return weight if weight.shape[-1] == argument.size else weight.sum(-1)[..., None]
