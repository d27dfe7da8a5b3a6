"""The common look of the site's pictures."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import matplotlib.style
from matplotlib.figure import Figure

from analytic_check import host

INK, GREY, FAINT = "#1c232b", "#66717e", "#d5dae0"
BLUE, GREEN, RED = "#0c5a8a", "#1a7f46", "#b42318"

_STYLE = {
    "font.size": 11.5,
    "text.color": INK,
    "text.parse_math": False,  # weights have the names that users gave them
    "axes.edgecolor": GREY,
    "axes.labelcolor": INK,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "xtick.color": GREY,
    "ytick.color": GREY,
    "lines.linewidth": 2,
    "legend.frameon": False,
    "legend.fontsize": 10.5,
    "legend.handletextpad": 0.5,
    "legend.columnspacing": 1.2,
    "svg.hashsalt": "site",  # the same bytes on every run
}


class Drawing(NamedTuple):
    figure: Figure | None
    text: str = ""  # Markdown that goes under it


@contextmanager
def house_style() -> Iterator[None]:
    with host.SETTINGS, matplotlib.style.context(["default", _STYLE]):
        yield


def panel(width: float = 5.4, height: float = 3.7, **axes: Any) -> tuple[Figure, Any]:
    figure = Figure(figsize=(width, height), layout="constrained")
    return figure, figure.add_subplot(**axes)


def add_legend(figure: Figure, columns: int = 2) -> None:
    if figure.axes[0].get_legend_handles_labels()[0]:
        figure.legend(loc="outside lower center", ncols=columns)


def svg_of(figure: Figure) -> bytes:
    content = io.BytesIO()
    figure.savefig(content, format="svg", dpi=150, metadata={"Date": None, "Creator": None})
    return content.getvalue()
