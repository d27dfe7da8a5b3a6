"""Pictures of h along a line: its Taylor coefficients, its poles and its zeros."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Circle
from matplotlib.ticker import MaxNLocator
from scipy import ndimage, special

from analytic_check.api.enclosure import ends_of
from analytic_check.errors import require
from analytic_check.kernel import Claim, Field, Json, read_constant
from analytic_check.network.calculus import is_piecewise
from analytic_check.network.graph import Node, walk
from analytic_check.network.interpreter import run
from analytic_check.network.lines import T
from analytic_check.report.canvas import BLUE, FAINT, GREEN, GREY, INK, RED, add_legend, panel
from analytic_check.search.domains.boxes import range_to_draw
from analytic_check.search.plain import Plain, sample
from analytic_check.theories.taylor import read_line

_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def line_of(claim: Claim) -> Node:
    """The function of t that a claim of the kind taylor or zeros is about."""
    statement = Field(claim.statement, "statement")
    return read_line(claim.problem, statement, list(map(read_constant, statement["at"].items())))


def coefficients(claims: Sequence[Claim]) -> Iterator[Figure]:
    """Certified sizes against order, on one scale. Exact zeros have a row of their own below it."""
    are_series = all(claim.statement["coefficients"] is not None and "direction" in claim.statement for claim in claims)
    require(are_series, "each claim needs enclosed coefficients along a line")
    series = [list(map(ends_of, claim.statement["coefficients"])) for claim in claims]
    sizes = [{k: log10(max(-lo, hi)) for k, (lo, hi) in enumerate(ends) if lo or hi} for ends in series]
    every = [0, *(size for found in sizes for size in found.values())]
    ticks = MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]).tick_values(min(every) - 1, max(every) + 1)
    gap = ticks[1] - ticks[0]
    floor = ticks[0] - 0.8 * gap
    for ends, found in zip(series, sizes, strict=True):
        figure, axes = panel(4.2, 3.9)
        axes.axhspan(floor - 0.35 * gap, floor + 0.35 * gap, color=GREEN, alpha=0.1, linewidth=0)
        exact = [k for k in range(len(ends)) if k not in found]
        unsure = [k for k in found if ends[k][0] <= 0 <= ends[k][1]]
        for orders, label, style in (
            (exact, "exactly 0", {"marker": "o", "color": GREEN, "markerfacecolor": "white"}),
            ([k for k in found if k not in unsure], "not 0", {"marker": "o", "color": BLUE}),
            (unsure, "at most this", {"marker": "v", "color": GREY}),
        ):
            if orders:
                axes.plot(orders, [found.get(k, floor) for k in orders], ls="", markersize=5.5, label=label, **style)
        axes.set_yticks([floor, *ticks], ["0", *map(power_of_ten, ticks)])
        axes.set(xlabel="order", ylabel="|coefficient|", ylim=(floor - 0.35 * gap, ticks[-1]))
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
        axes.grid(axis="y", color=FAINT, linewidth=0.5)
        add_legend(figure)
        yield figure


def power_of_ten(exponent: float) -> str:
    return f"10{str(round(exponent)).translate(_SUPERSCRIPTS)}"


def log10(value: Fraction) -> float:
    """Also beyond the range of floats."""
    return math.log10(value.numerator) - math.log10(value.denominator)


class _Complex(Plain):
    def apply(self, name: str, a: np.ndarray) -> np.ndarray:
        if name == "softplus":
            return np.log1p(np.exp(a))
        return special.erfc(a) if name == "erfc" else super().apply(name, a)


def poles(claims: Sequence[Claim]) -> Iterator[Figure]:
    """|h| over the complex plane, with the disc in which the certificate shows h to be analytic."""
    require(all(claim.statement.get("radius") for claim in claims), "each claim needs a finite certified radius")
    radii = [float(Fraction(claim.statement["radius"])) for claim in claims]
    reach = 2 * max(radii)
    side = np.linspace(-reach, reach, 300)
    plane = side + 1j * side[:, None]
    for claim, radius in zip(claims, radii, strict=True):
        h = line_of(claim)
        require(not any(map(is_piecewise, walk(h))), "a function with a kink has no values off the real line")
        values = np.broadcast_to(run(h, _Complex(), {T: plane.reshape(-1, 1)}), (plane.size, 1))
        size = np.nan_to_num(np.abs(values)).reshape(plane.shape)
        figure, axes = panel(4.2, 4.4, aspect="equal", xlabel="Re t", ylabel="Im t")
        shade = np.log10(size + 1e-3)
        axes.imshow(shade, extent=(-reach, reach) * 2, origin="lower", cmap="Blues", vmin=-0.5, vmax=2, alpha=0.85)
        axes.axhline(0, color=GREY, linewidth=0.7)
        axes.add_patch(Circle((0, 0), radius, fill=False, color=INK, linewidth=1.6))
        axes.plot([0, radius], [0, 0], color=INK, linewidth=1.6, label=f"certified radius {radius:g}")
        axes.plot(0, 0, "o", color=INK, markersize=4)
        if (found := plane[_peaks(size)]).size:
            axes.plot(found.real, found.imag, "x", color=RED, markersize=7, markeredgewidth=1.8, label="pole")
            axes.add_patch(Circle((0, 0), np.abs(found).min(), fill=False, color=RED, linewidth=0.9, linestyle="--"))
        add_legend(figure)
        yield figure


def _peaks(size: np.ndarray) -> np.ndarray:
    """By the maximum principle |h| peaks only at a singularity. A peak must stand out, or rounding would make some."""
    peaks = (size == ndimage.maximum_filter(size, 5)) & (size > 1.5 * ndimage.median_filter(size, 5))
    return peaks & np.pad(np.ones(np.subtract(size.shape, 6), dtype=bool), 3)


def zeros(claims: Sequence[Claim]) -> Iterator[Figure]:
    """The graph of h, with the zeros or the singularity that the certificate lists."""
    for claim in claims:
        statement = claim.statement
        start, end = map(float, range_to_draw(claim))
        places = list(map(_middle, statement["zeros"]))
        # Between close zeros h is small, and would look flat beside the rest of its range.
        if len(places) > 1 and not statement["unresolved"] and (margin := (places[-1] - places[0]) / 6):
            start, end = max(start, places[0] - margin), min(end, places[-1] + margin)
        t = np.linspace(start, end, 601)
        values = np.zeros_like(t) if statement["verdict"] == "zero" else sample(line_of(claim), t[:, None])[:, 0]
        figure, axes = panel(xlabel="t", ylabel="h")
        axes.axhline(0, color=FAINT, linewidth=1)
        axes.plot(t, values, color=BLUE)
        axes.margins(y=0.15)
        axes.locator_params(nbins=5)
        flat = ndimage.binary_opening(values == 0, np.ones(5))
        if statement["verdict"] != "nonzero" and flat.any():
            axes.plot(t, np.where(flat, 0, np.nan), color=GREEN, linewidth=5, label="a stretch of zeros")
        if places:
            axes.plot(
                places, np.zeros(len(places)), "o", color=GREEN, markersize=8, label="zero, with its multiplicity"
            )
        for place, zero in zip(places, statement["zeros"], strict=True):
            axes.annotate(
                zero["multiplicity"],
                (place, 0),
                (0, 13),
                ha="center",
                textcoords="offset points",
                color=GREEN,
                weight=700,
            )
        for index, region in enumerate(statement["unresolved"]):
            axes.axvspan(
                *np.clip(np.array(ends_of(region), float), start, end),
                color=FAINT,
                label=None if index else "unresolved",
            )
        if "singularity" in statement:
            axes.axvline(_middle(statement["singularity"]), color=RED, ls="--", linewidth=1.2, label="not analytic")
        add_legend(figure)
        yield figure


def _middle(enclosure: Json) -> float:
    return float(sum(ends_of(enclosure)) / 2)
