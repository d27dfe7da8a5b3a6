"""h along one input, with what has been certified about it."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np
from matplotlib.axes import Axes

from analytic_check.api.zeros import ZerosResult
from analytic_check.numbers import Interval
from analytic_check.report.plot_samples import Samples, Scale

CURVES = ("#0369a1", "#7e22ce", "#0f766e", "#a16207", "#be185d", "#475569")
ZERO, DOUBT, TROUBLE = "#15803d", "#f59e0b", "#b91c1c"

_MOST_LABELS = 24


def draw_curves(panel: Axes, samples: Samples, name: str, breaks: Sequence[Fraction] = ()) -> Scale:
    """A curve is not joined across a break. Gives the scale of the horizontal axis."""
    (ticks,) = samples.ticks
    across = Scale.for_range(Interval(ticks[0], ticks[-1]))
    x, values = np.array([across(tick) for tick in ticks]), samples.values
    for place in map(across, breaks):
        at = int(np.searchsorted(x, place))
        x, values = np.insert(x, at, place), np.insert(values, at, np.nan, axis=0)
    panel.axhline(0, color="#94a3b8", linewidth=0.7)
    count = values.shape[1]
    for i, column in enumerate(values.T):
        label = "h" if count == 1 else f"h[{i}]" if i < len(CURVES) else None
        panel.plot(x, column, "-" if len(ticks) > 1 else "o", color=CURVES[i % len(CURVES)], lw=1.6, label=label)
    undefined = np.isnan(samples.values).any(axis=1)
    if (undefined[1:] & undefined[:-1]).any():
        spots, style = [across(tick) for tick in ticks], {"color": "#e2e8f0", "lw": 0, "label": "h is undefined"}
        panel.fill_between(spots, 0, 1, where=undefined, transform=panel.get_xaxis_transform(), **style)
    if len(ticks) > 1:
        panel.set_xlim(across(ticks[0]), across(ticks[-1]))
    panel.set(xlabel=across.label(name), ylabel=samples.scale.label("h"))
    return across


def tame_poles(panel: Axes, samples: Samples) -> None:
    """Leave the spike of a pole out of the picture, so that the rest of the curve can be seen."""
    finite = samples.values[np.isfinite(samples.values)]
    if finite.size:
        lo, hi = np.quantile(finite, [0.04, 0.96])
        lo, hi = min(lo, 0), max(hi, 0)
        if np.ptp(finite) > 4 * (hi - lo) > 0:
            panel.set_ylim(lo - (hi - lo) / 3, hi + (hi - lo) / 3)


def draw_zeros(panel: Axes, result: ZerosResult, across: Scale) -> None:
    places = [across((zero.lo + zero.hi) / 2) for zero in result.zeros]
    if places:
        style = {"color": ZERO, "ms": 6 if len(places) <= 60 else 3, "clip_on": False, "zorder": 4}
        panel.plot(places, np.zeros(len(places)), "o", label="certified zero", **style)
    # Zeros that the picture cannot tell apart share one label.
    clusters: list[tuple[float, list[int]]] = []
    for place, zero in zip(places, result.zeros, strict=True):
        if clusters and place - clusters[-1][0] < np.ptp(panel.get_xlim()) / 300:
            clusters[-1][1].append(zero.multiplicity)
        else:
            clusters.append((place, [zero.multiplicity]))
    for place, counts in [cluster for cluster in clusters if cluster[1] != [1]][:_MOST_LABELS]:
        text = f"multiplicity {counts[0]}" if len(counts) == 1 else f"{len(counts)} zeros"
        offset = {"xytext": (0, 9), "textcoords": "offset points", "ha": "center"}
        panel.annotate(text, (place, 0), color=ZERO, fontsize=9, **offset)
    for i, region in enumerate(region for region in result.unresolved if region.hi - region.lo < np.inf):
        label = None if i else "zeros not resolved"
        panel.axvspan(across(region.lo), across(region.hi), color=DOUBT, alpha=0.35, lw=2, label=label)
    if result.singularity:
        place = across((result.singularity.lo + result.singularity.hi) / 2)
        panel.axvline(place, color=TROUBLE, linestyle=":", linewidth=1.5, label="not analytic here")
