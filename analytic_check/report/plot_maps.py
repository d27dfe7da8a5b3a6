"""h over two inputs, and the regions of a piecewise network."""

from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from analytic_check import budget
from analytic_check.backends.choice import AUTO
from analytic_check.elaborate.covers import read_cover
from analytic_check.elaborate.regions import read_steps
from analytic_check.errors import OutOfTime
from analytic_check.kernel import Domain, Field
from analytic_check.network.problem import Problem
from analytic_check.numbers import Box, Point, brief
from analytic_check.report.plot_samples import Samples, Scale
from analytic_check.search.regions.linear_programs import value_at
from analytic_check.search.regions.partition import is_affordable
from analytic_check.search.volume.cell_volume import CellVolumes
from analytic_check.search.volume.region_volume import RegionSearch
from analytic_check.theories.covers import Cells, enclose, leaves
from analytic_check.theories.regions import Polytope
from analytic_check.theories.violation import Holds, forbidden_signs
from analytic_check.theories.volume import WHOLE
from analytic_check.wording.notation import coordinate_words

_COLOURS = {"good": "#86d3a0", "bad": "#f4a582", "open": "#cbd5e1"}
_ZEROS = "#14532d"
_SECONDS, _MOST_CELLS, _HALVINGS = 15, 12_000, 18


@dataclass(frozen=True)
class Plane:
    """A box of which exactly two sides have any width."""

    box: Box
    problem: Problem

    @cached_property
    def axes(self) -> list[int]:
        return [j for j, side in enumerate(self.box) if side.width]

    @cached_property
    def scales(self) -> list[Scale]:
        return [Scale.for_range(self.box[j]) for j in self.axes]

    def place(self, x: Point) -> tuple[float, float]:
        return self.scales[0](x[self.axes[0]]), self.scales[1](x[self.axes[1]])

    def of_shares(self, shares: np.ndarray) -> np.ndarray:
        """Places in the picture, from shares of the two sides along the last axis."""
        lo, hi = (np.array(self.place(tuple(side[end] for side in self.box))) for end in (0, 1))
        return lo + (hi - lo) * shares

    def frame(self, panel: Axes) -> None:
        (left, bottom), (right, top) = self.of_shares(np.array([[0, 0], [1, 1]]))
        across, up = (
            scale.label(coordinate_words(self.problem, j)) for scale, j in zip(self.scales, self.axes, strict=True)
        )
        panel.set(xlim=(left, right), ylim=(bottom, top), xlabel=across, ylabel=up, box_aspect=1)

    def rectangles(self, cells: Cells) -> np.ndarray:
        index, depth = cells.index[:, None, self.axes].astype(float), cells.depth[:, None, self.axes]
        return self.of_shares(np.ldexp(index + np.array([[0, 0], [1, 0], [1, 1], [0, 1]]), -depth))

    def polygon(self, polytope: Polytope) -> np.ndarray:
        """Its box, clipped by each plane in exact arithmetic."""
        corners = []
        for ends in ((0, 0), (1, 0), (1, 1), (0, 1)):
            chosen = dict(zip(self.axes, ends, strict=True))
            corners.append(tuple(side[chosen.get(j, 0)] for j, side in enumerate(polytope.box)))
        for half_space in polytope.half_spaces:
            heights, kept = [value_at(half_space, corner) for corner in corners], []
            for k, (here, height) in enumerate(zip(corners, heights, strict=True)):
                if height * heights[k - 1] < 0:
                    share = height / (height - heights[k - 1])
                    kept.append(tuple(a + share * (b - a) for a, b in zip(here, corners[k - 1], strict=True)))
                kept += [here] * (height >= 0)
            corners = kept
        return self.of_shares(np.array([[float(corner[j]) for j in self.axes] for corner in corners]).reshape(-1, 2))


def draw_heights(panel: Axes, plane: Plane, samples: Samples, problem: Problem, top: Fraction | None) -> None:
    """One equality's residual with its sign, and otherwise the violation. The colours end at `top`, if given."""
    single = problem.relations == ("=",)
    negative, positive = forbidden_signs(problem.relations)
    values = samples.values
    heights = values[..., 0] if single else np.maximum(-values * negative, values * positive).max(axis=-1).clip(0)
    sizes = np.abs(heights[np.isfinite(heights)])
    reach = (samples.scale(top) if top else np.quantile(sizes, 0.98) if sizes.size else 0) or 1
    x, y = ([scale(tick) for tick in ticks] for scale, ticks in zip(plane.scales, samples.ticks, strict=True))
    colours = {"cmap": "RdBu_r", "vmin": -reach} if single else {"cmap": "Reds", "vmin": 0}
    panel.set_facecolor("#94a3b8")
    mesh = panel.pcolormesh(x, y, heights.T, shading="nearest", vmax=reach, rasterized=True, **colours)
    beyond = "both" if sizes.size and sizes.max() > reach else "neither"
    bar = panel.inset_axes((1.04, 0, 0.05, 1))
    panel.figure.colorbar(mesh, cax=bar, extend=beyond, label=samples.scale.label("h" if single else "violation"))
    plane.frame(panel)


def draw_zero_set(panel: Axes, plane: Plane, samples: Samples) -> list[Patch]:
    """The cells on which enclosures do not keep h from 0, if they are few enough to tell anything."""
    cells = Cells.whole(plane.box)
    with suppress(OutOfTime), budget.within(min(_SECONDS, budget.remaining()) / 3), AUTO.at(53) as e:
        while 0 < len(cells) <= _MOST_CELLS and cells.halvings().max() < _HALVINGS:
            halves = cells.halves(cells.widest_axes())
            cells = halves[enclose([samples.function], e, halves)[0].signs()[:, 0] == 0]
    if not 0 < (share := np.ldexp(1.0, -cells.halvings()).sum()) < 0.15:
        return []
    edge = 0.3 if share > 2e-4 else 4  # so that a single point can be seen
    panel.add_collection(PolyCollection(plane.rectangles(cells), color=_ZEROS, linewidths=edge, rasterized=True))
    return [Patch(color=_ZEROS, label="every zero lies in these cells")]


def draw_sign_changes(panel: Axes, plane: Plane, samples: Samples) -> list[Line2D]:
    """For a continuous function."""
    heights = samples.values[..., 0]
    if not ((heights < 0).any() and (heights > 0).any()):
        return []
    x, y = ([scale(tick) for tick in ticks] for scale, ticks in zip(plane.scales, samples.ticks, strict=True))
    panel.contour(x, y, heights.T, levels=[0], colors=_ZEROS)
    return [Line2D([], [], color=_ZEROS, label="samples of h change sign")]


def draw_regions(panel: Axes, plane: Plane, problem: Problem, eps: Fraction) -> list[Patch]:
    outlines, are_polygons = _polygons(plane, problem, eps), True
    if outlines["open"] and _area(squares := _squares(plane, problem, eps), "open") < _area(outlines, "open"):
        outlines, are_polygons = squares, False
    edge = 0.6 if sum(map(len, outlines.values())) < 300 else 0.2
    for verdict, shapes in outlines.items():
        lines = "#334155" if are_polygons else "face"
        panel.add_collection(PolyCollection(shapes, facecolors=_COLOURS[verdict], edgecolors=lines, linewidths=edge))
    plane.frame(panel)
    panel.set_title("activation regions" if are_polygons else "cells of the box", fontsize=10)
    words = {"good": "holds exactly", "bad": "violated", "open": "not decided"}
    if eps:
        words |= {"good": f"violation at most {brief(eps)}", "bad": f"violation above {brief(eps)}"}
    return [Patch(color=_COLOURS[verdict], label=words[verdict]) for verdict, shapes in outlines.items() if shapes]


def _polygons(plane: Plane, problem: Problem, eps: Fraction) -> dict[str, list[np.ndarray]]:
    outlines: dict[str, list[np.ndarray]] = {verdict: [] for verdict in _COLOURS}
    if not is_affordable(problem):
        return outlines | {"open": list(plane.rectangles(Cells.whole(plane.box)))}
    with budget.within(min(_SECONDS, budget.remaining() / 4)):
        search = RegionSearch(Holds(problem.h, Domain(plane.box), tuple(problem.relations), eps))
        steps = read_steps(Field(search.run()["steps"], "steps"), lambda name, _: name)
    for region, verdict in search.classifier.partition.leaves(steps):
        if _area({verdict: [polygon := plane.polygon(region.polytope)]}, verdict):
            outlines["bad" if verdict == "null" else verdict].append(polygon)
    return outlines


def _squares(plane: Plane, problem: Problem, eps: Fraction) -> dict[str, list[np.ndarray]]:
    survey = CellVolumes(problem, problem.h, plane.box, eps)
    with budget.within(min(_SECONDS, budget.remaining() / 4)):
        survey.narrow(Fraction(1, 1000), _MOST_CELLS)
    outlines: dict[str, list[np.ndarray]] = {verdict: [] for verdict in _COLOURS}
    for bits, cells in leaves(
        Cells.whole(plane.box), read_cover(Field(survey.evidence()["cover"], "cover"), plane.box)
    ):
        with AUTO.at(bits) as enclosures:
            least, most = survey.sublevel().on(enclosures, cells)
        good, bad = least == WHOLE, most == 0
        for verdict, chosen in (("good", good), ("bad", bad), ("open", ~good & ~bad)):
            outlines[verdict] += list(plane.rectangles(cells[chosen]))
    return outlines


def _area(outlines: dict[str, list[np.ndarray]], verdict: str) -> float:
    def twice(corners: np.ndarray) -> float:
        x, y = (corners - corners[:1]).T
        return abs(float(x @ np.roll(y, 1) - y @ np.roll(x, 1)))

    return sum(map(twice, outlines[verdict])) / 2
