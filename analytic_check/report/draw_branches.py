"""The set of weights at which h is identically zero, as equations and in the plane of two weights."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import sympy as sp
from matplotlib.colors import LinearSegmentedColormap, LogNorm
from matplotlib.figure import Figure

from analytic_check.errors import require
from analytic_check.kernel import Claim, Field
from analytic_check.network import build
from analytic_check.network.graph import Node, substitute
from analytic_check.numbers import Interval
from analytic_check.readers.sympy_view import is_small, to_sympy
from analytic_check.report.canvas import GREEN, Drawing, add_legend
from analytic_check.report.draw_formulas import weight_plane, zero_curve
from analytic_check.search.plain import sample
from analytic_check.theories.parameters import Branch, Question, read_branches

_SHADES = LinearSegmentedColormap.from_list("shades", ["white", "#9fb0c3"])
_INPUTS, _FEW_POINTS = 24, 60


def branches(claims: Sequence[Claim], on: Interval | None) -> Iterator[Drawing]:
    for claim in claims:
        statement = Field(claim.statement, "statement")
        question = Question.read(claim.problem, statement)
        found = read_branches(statement["zero_when"], question.weights)
        yield Drawing(_plane(claim, question, found, on) if on else None, _text(claim, found))


def _text(claim: Claim, found: Sequence[Branch]) -> str:
    subject = "$h$ is identically zero" + ", and the network fits the data," * bool(claim.statement["data"])
    if not found or () in found:
        return f"{subject} for {'all' if found else 'no'} weights."
    require(all(is_small(side) for branch in found for sides in branch for side in sides), "an equation is too long")
    rows = [
        r",\ ".join(" = ".join(sp.latex(to_sympy(side, ())[0]) for side in sides) for sides in branch)
        for branch in found
    ]
    how = "exactly" if claim.statement["complete"] else "at least"
    return f"{subject} {how} when " + "; or ".join(f"${row}$" for row in rows) + "."


def _plane(claim: Claim, question: Question, found: Sequence[Branch], on: Interval) -> Figure:
    figure, axes, _ = weight_plane(claim, on)
    as_inputs = {weight: build.element(build.inputs(2), i) for i, weight in enumerate(question.weights)}
    _shade(axes, question, as_inputs, on)
    for branch in found:
        differences = [substitute(build.sub(*sides), as_inputs) for sides in branch]
        if not branch:
            axes.axhspan(float(on.lo), float(on.hi), color=GREEN, alpha=0.5)
        elif branch[1:] or not zero_curve(axes, differences[0], on, color=GREEN, linewidth=2.5):
            points = _solutions(build.concat(differences), on)
            axes.plot(*points.T, "o", color=GREEN, markersize=8 if len(points) < _FEW_POINTS else 2.5, clip_on=False)
    if found:
        axes.plot([], [], "s", color=GREEN, label="h = 0 at every input")
    add_legend(figure)
    return figure


def _grid(on: Interval, count: int) -> np.ndarray:
    side = np.linspace(float(on.lo), float(on.hi), count)
    return np.stack(np.meshgrid(side, side), -1).reshape(-1, 2)


def _shade(axes: Any, question: Question, as_inputs: dict[Node, Node], on: Interval) -> None:
    lo, hi = map(float, question.on or (-2, 2))
    inputs = np.random.default_rng(0).uniform(lo, hi, (_INPUTS, question.problem.inputs))
    values = [substitute(question.h, {question.problem.x: build.const(x)}) for x in inputs]
    sizes = np.abs(sample(substitute(build.concat(values), as_inputs), _grid(on, 121))).max(axis=1)
    if (seen := sizes[np.isfinite(sizes) & (sizes > 1e-12)]).size:
        top, ends = np.quantile(seen, 0.9), (float(on.lo), float(on.hi))
        image = sizes.reshape(121, 121).clip(top / 30)
        axes.imshow(image, _SHADES, LogNorm(top / 30, top), aspect="auto", origin="lower", extent=ends * 2)
        axes.grid(False)


def _solutions(f: Node, on: Interval) -> np.ndarray:
    """Common zeros of its elements, by Gauss-Newton steps from a grid."""
    points, step = _grid(on, 90), float(on.width) * 1e-7
    for _ in range(60):
        values = sample(f, points)
        slopes = np.stack([(sample(f, points + d) - sample(f, points - d)) / (2 * step) for d in step * np.eye(2)], -1)
        is_finite = np.isfinite(slopes).all(axis=(1, 2)) & np.isfinite(values).all(axis=1)
        moves = np.linalg.pinv(slopes[is_finite], 1e-9) @ values[is_finite, :, None]
        points = points[is_finite] - moves[..., 0]
        # Those that have met count once.
        points = points[np.unique(np.round(points / float(on.width) * 400), axis=0, return_index=True)[1]]
    is_inside = ((points >= float(on.lo) - step) & (points <= float(on.hi) + step)).all(axis=1)
    return points[is_inside & (np.abs(sample(f, points)).max(axis=1) < 1e-9)]
