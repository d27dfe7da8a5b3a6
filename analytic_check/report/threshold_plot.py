"""The training experiment as a picture: the largest violation against width, a panel for each method."""

import io
from collections.abc import Sequence

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from analytic_check import budget, host
from analytic_check.report.plot_files import FORMATS
from analytic_check.search.fitting.training import METHODS, PENALISED, Runs, X

CAPTION = "Floating-point evidence, not a proof"

_FLOOR = 1e-16  # a violation of exactly zero has no place on a logarithmic axis
_COLOURS = ("#c2410c", "#7e22ce", "#0369a1", "#15803d")
_MOST_LABELS = 16


def plot(results: Sequence[Runs], kind: str) -> bytes:
    """The content of a file of one of the FORMATS."""
    figure = Figure(figsize=(11, 4), layout="constrained")
    widths, threshold = sorted({runs.width for runs in results}), len(X)
    panels = figure.subplots(1, len(METHODS), sharey=True)
    for panel, method, colour in zip(panels, METHODS, _COLOURS, strict=True):
        mine = sorted((runs for runs in results if runs.method == method), key=lambda runs: runs.width)
        values = np.maximum([runs.violations for runs in mine], _FLOOR)
        places = np.arange(len(mine))[:, None] + np.linspace(-0.25, 0.25, values.shape[1])
        # A point at which the penalty applies acts as one more row.
        points = threshold + len(PENALISED) * (method == "penalty")
        narrow = sum(width < points for width in widths)
        panel.axvspan(-0.5, narrow - 0.5, color="#f1f5f9", zorder=0)
        panel.axvline(narrow - 0.5, color="#475569", linestyle="--", linewidth=0.8)
        panel.scatter(places, values, s=9, color=colour, alpha=0.4, linewidths=0, label="one run")
        panel.plot(np.median(values, axis=1), color=colour, linewidth=1.8, label="median")
        panel.set(
            title=f"penalty at {len(PENALISED)} more points" if method == "penalty" else method,
            yscale="log",
            ylim=(_FLOOR / 5, 100),
            xlim=(-0.5, len(widths) - 0.5),
        )
        stride = -(-len(widths) // _MOST_LABELS)
        panel.set_xticks(range(0, len(widths), stride), map(str, widths[::stride]))
        panel.spines[["top", "right"]].set_visible(False)
    panels[0].set_ylabel("largest |sum(y) − 1| on a grid")
    panels[-1].legend(frameon=False)
    figure.suptitle(f"{CAPTION}: tanh networks trained by gradient descent on {threshold} rows")
    figure.supxlabel(
        "hidden width (shaded: less than the number of points at which training sees the constraint)", size=10
    )
    budget.tick()
    content = io.BytesIO()
    with host.SETTINGS, matplotlib.rc_context({"svg.hashsalt": "threshold"}):
        figure.savefig(content, format=kind, dpi=130, metadata=FORMATS[kind])
    return content.getvalue()
