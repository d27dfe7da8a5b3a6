"""--plot: h with its certified zeros, its bounds and its worst point."""

import io
import math
import os
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from analytic_check import budget, files, host
from analytic_check.api.bound import BoundResult
from analytic_check.api.zero_set import ZeroSetResult
from analytic_check.api.zeros import ZerosResult
from analytic_check.errors import InputError
from analytic_check.network import build
from analytic_check.network.graph import Node
from analytic_check.network.problem import Problem
from analytic_check.numbers import Box, Interval, Point, brief, round_down, round_up, to_text
from analytic_check.report import plot_lines, plot_maps
from analytic_check.report.plot_files import FORMATS, format_of
from analytic_check.report.plot_samples import Samples, sampled
from analytic_check.search.domains.boxes import is_bounded, window
from analytic_check.search.plain import sample
from analytic_check.search.sampling import float_ends
from analytic_check.search.taylor.line import Line
from analytic_check.search.zeros.zeros import decide_zeros
from analytic_check.theories.regions import switches
from analytic_check.theories.violation import forbidden_signs
from analytic_check.wording.formulas import constraints_text, expression_text
from analytic_check.wording.notation import coordinate_words

Destination = str | os.PathLike[str]

_STYLE = {
    "text.parse_math": False,
    "text.usetex": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "analytic-check",
    "axes.spines.top": False,
    "axes.spines.right": False,
}
_WORST = {"marker": "X", "color": "black", "mec": "white", "ms": 11, "ls": "", "clip_on": False, "zorder": 5}
_SECONDS_FOR_ZEROS = 5


def plot_zeros(result: ZerosResult | ZeroSetResult, path: Destination) -> None:
    if isinstance(result, ZeroSetResult):
        _plot_zero_set(result, path)
    else:
        _plot_line(result, path)


def _plot_line(result: ZerosResult, path: Destination) -> None:
    line, on = result._line, result._on
    if not line:
        return  # the time ran out before h was read
    marks = [((zero.lo + zero.hi) / 2,) for zero in result.zeros[:200]]
    breaks = [(result.singularity.lo + result.singularity.hi) / 2] if result.singularity else []
    with _figure(path, 8, 4.8) as figure:
        panel = figure.subplots()
        samples = sampled(_shown(line.h, result.verdict == "zero"), (on,), marks)
        plot_lines.draw_zeros(panel, result, plot_lines.draw_curves(panel, samples, line.variable, breaks))
        if breaks:
            plot_lines.tame_poles(panel, samples)
        along = f"along {_numbers(line.at)} + {line.variable} {_numbers(line.direction)}" * (not line.is_plain)
        _caption(figure, [_subject(line.problem), along, str(result).splitlines()[0]])


def _plot_zero_set(result: ZeroSetResult, path: Destination) -> None:
    if not (problem := result._problem):
        return
    singular = tuple((side.lo + side.hi) / 2 for side in result.singularity or ())
    box = window(result._sides, 4 + math.ceil(max((abs(x) for x in singular), default=0)))
    shown = _slice(problem.h, box, singular or result.x or tuple(side.mid for side in box))
    if sum(side.width > 0 for side in shown) < 2:
        raise InputError("no plot was written: only one side of the box has a length, so look along that line")
    with _figure(path, 7.4, 6.4) as figure:
        panel, plane = figure.subplots(), plot_maps.Plane(shown, problem)
        samples = sampled(_shown(problem.h, result.verdict == "zero"), shown)
        plot_maps.draw_heights(panel, plane, samples, Problem.of_function(problem.h, problem.inputs), None)
        extra: list[Any] = []
        if result.verdict == "zero":
            panel.text(0.5, 0.5, "h = 0 at every point", transform=panel.transAxes, ha="center", va="center")
        else:
            extra += plot_maps.draw_zero_set(panel, plane, samples)
        if result.verdict == "nonzero" and not extra:
            extra += plot_maps.draw_sign_changes(panel, plane, samples)
        if singular:
            panel.plot(*plane.place(singular), label="a singularity", **_WORST)
        part = "" if is_bounded(result._sides) else "a bounded part is shown"
        if shown != box:
            part = (
                f"the slice through {_numbers(tuple(side.mid for side in shown))} in which the other inputs are fixed"
            )
        _caption(figure, [_subject(problem), str(result).splitlines()[0], part], extra)


def plot_bound(result: BoundResult, problem: Problem, box: Box, path: Destination) -> None:
    """With more than two inputs, it shows the slice through the worst point along the two that matter most."""
    found, shown = result.max_violation, _slice(problem.h, box, result.max_violation.x)
    is_plane = sum(side.width > 0 for side in shown) == 2
    has_regions = is_plane and bool(switches(problem.h))
    with _figure(path, *((11.5, 5.8) if has_regions else (7.4, 6.2) if is_plane else (8, 5))) as figure:
        h = _shown(problem.h, found.hi == 0 and set(problem.relations) == {"="})
        samples = sampled(h, shown, [found.x], None if result.singularity else found.lo)
        extra = []
        if is_plane:
            plane, panels = plot_maps.Plane(shown, problem), figure.subplots(1, 1 + has_regions, squeeze=False)[0]
            plot_maps.draw_heights(panels[0], plane, samples, problem, found.hi if found.lo else None)
            if has_regions:
                extra = plot_maps.draw_regions(panels[1], plane, problem, result.eps or Fraction(0))
            elif h.size == 1:
                extra = plot_maps.draw_zero_set(panels[0], plane, samples)
            for panel in panels if found.lo else ():
                panel.plot(*plane.place(found.x), label="worst point" if panel is panels[0] else None, **_WORST)
        else:
            _draw_bounded_curves(figure.subplots(), result, problem, shown, samples)
        fixed = "a slice through the worst point, in which the other inputs are fixed" if shown != box else ""
        _caption(figure, [_subject(problem), _findings(result), fixed], extra)


def _draw_bounded_curves(panel: Any, result: BoundResult, problem: Problem, box: Box, samples: Samples) -> None:
    found, axis = result.max_violation, next((j for j, side in enumerate(box) if side.width), 0)
    zeros = _zeros_along(problem, box, axis)
    breaks = [(zeros.singularity.lo + zeros.singularity.hi) / 2] if zeros and zeros.singularity else []
    across = plot_lines.draw_curves(panel, samples, coordinate_words(problem, axis), breaks)
    negative, positive = forbidden_signs(problem.relations)
    signs = [sign for sign, forbidden in ((1, positive), (-1, negative)) if forbidden.any()]
    levels = (found.hi, "certified bound", plot_lines.TROUBLE), (result.eps, "threshold of the share", "#475569")
    for level, label, colour in levels:
        # A level far above the curve would flatten it.
        if not level or level > 1000 * found.lo or (level is result.eps and level > 3 * found.lo):
            continue
        for sign in signs:
            style = {"color": colour, "ls": "--", "lw": 1, "label": label if sign == signs[0] else None}
            panel.axhline(samples.scale(sign * level), **style)
    if zeros and zeros.verdict != "undecided":
        plot_lines.draw_zeros(panel, zeros, across)
    if result.singularity:
        plot_lines.tame_poles(panel, samples)
    elif found.lo:
        there = np.nan_to_num(samples.values[samples.ticks[0].index(found.x[axis])])
        worst = np.maximum(-there * negative, there * positive).argmax()
        panel.plot(across(found.x[axis]), there[worst], label="worst point", **_WORST)


def _zeros_along(problem: Problem, box: Box, axis: int) -> ZerosResult | None:
    if problem.h.size > 1 or not box[axis].width:
        return None
    at = tuple(Fraction(0) if j == axis else side.lo for j, side in enumerate(box))
    line = Line(problem, at, tuple(Fraction(j == axis) for j in range(len(box))))
    size = max(map(abs, box[axis]))
    digits = 4 + len(str(min(int(size / box[axis].width), 10**100)))
    with budget.within(min(_SECONDS_FOR_ZEROS, budget.remaining() / 3)):
        return ZerosResult(decide_zeros(line, box[axis], digits), line, box[axis], digits)


def _shown(h: Node, is_zero: bool) -> Node:
    return build.const([0] * h.size) if is_zero else h


def _slice(h: Node, box: Box, x: Point) -> Box:
    axes = [j for j, side in enumerate(box) if side.width]
    if len(axes) > 2:
        (lo, hi), (centre, _) = float_ends(box), float_ends(tuple(Interval(v, v) for v in x))

        def variation(axis: int) -> float:
            points = np.repeat(centre[None], 9, axis=0)
            points[:, axis] = np.linspace(lo[axis], hi[axis], len(points))
            return float(np.ptp(np.nan_to_num(sample(h, points), posinf=0, neginf=0), axis=0).max())

        axes = sorted(axes, key=variation, reverse=True)[:2]
    return tuple(side if j in axes else Interval(x[j], x[j]) for j, side in enumerate(box))


def _subject(problem: Problem) -> str:
    if problem == Problem.of_function(problem.network, problem.inputs):
        return f"h = {expression_text(problem.network, 160, notation=problem.notation) or 'a long expression'}"
    return constraints_text(problem, ", ")


def _findings(result: BoundResult) -> str:
    words = f"largest violation {_between(result.max_violation.lo, result.max_violation.hi)}"
    if result.volume and result.eps is not None:
        within = f"at most {brief(result.eps)}" if result.eps else "none"
        words += f"; {within} on a share {_between(result.volume.lo, result.volume.hi).replace('exactly', 'of')}"
    return words


def _between(lo: Fraction, hi: Fraction | None) -> str:
    if lo == hi and len(to_text(lo)) < 12:
        return f"exactly {to_text(lo)}"
    least = brief(lo, 4, round_down)
    return f"at least {least}, with no upper bound shown" if hi is None else f"from {least} to {brief(hi, 4, round_up)}"


def _numbers(point: Point) -> str:
    return f"({', '.join([brief(v, 4) for v in point[:6]] + ['…'] * (len(point) > 6))})"


def _caption(figure: Figure, lines: Sequence[str], extra: Sequence[Any] = ()) -> None:
    width = int(figure.get_figwidth() * 11)
    wrapped = [part for line in lines for part in textwrap.wrap(line, width, max_lines=2, placeholder=" …")]
    figure.suptitle("\n".join(wrapped), fontsize=11)
    if handles := [*figure.axes[0].get_legend_handles_labels()[0], *extra]:
        figure.legend(
            handles=handles, loc="outside lower center", ncols=min(len(handles), 5), frameon=False, fontsize=9
        )


@contextmanager
def _figure(path: Destination, width: float, height: float) -> Iterator[Figure]:
    """Written only if the drawing finishes. A bare Figure needs no display, and leaves pyplot's state alone."""
    kind, content = format_of(path), io.BytesIO()
    with host.SETTINGS, matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure(figsize=(width, height), layout="constrained")
        yield figure
        budget.tick()
        figure.savefig(content, format=kind, dpi=130, metadata=FORMATS[kind])
    files.write_whole(path, content.getvalue())
