"""A proof's graph as SVG that needs no style sheet, for the site, for notebooks and as a file."""

import math
import textwrap
from typing import NamedTuple

import networkx as nx

from analytic_check.proof_graph.results import Proof, StepResult
from analytic_check.report.graph_layout import Place, lay_out
from analytic_check.report.templating import render

_LINE = 16  # between the lines of a title
_ARROW = 8


class _Box(NamedTuple):
    result: StepResult
    main: bool
    title: list[str]  # in lines
    width: float
    height: float


def graph_svg(proof: Proof, *, linked: bool = False) -> str:
    """Each step with its status, and an arrow to each step that rests on it directly.

    An arrow that others imply is left out. With `linked`, each step links to its page in the site.
    """
    boxes = {result.id: _box(result, result.id in proof.folder.main) for result in proof.steps}
    # Sorted, because the order steers the layout, and a reduction's order changes from run to run.
    edges = sorted(nx.transitive_reduction(proof.folder.graph.subgraph(boxes)).edges)
    layout = lay_out({name: (box.width, box.height) for name, box in boxes.items()}, edges)
    arrows = [
        {
            "tail": tail,
            "head": head,
            "broken": proof[tail].status in ("refuted", "failed", "unsupported"),
            "curve": "M{},{} C".format(*curve[0]) + " ".join(f"{x},{y}" for x, y in curve[1:]),
            "point": _arrow_head(curve[-1], layout.tips[tail, head]),
        }
        for (tail, head), curve in layout.curves.items()
    ]
    return render("graph.svg", proof=proof, layout=layout, boxes=boxes, arrows=arrows, linked=linked, line=_LINE)


def _box(result: StepResult, main: bool) -> _Box:
    """The fonts are the reader's, so widths are estimates on the generous side."""
    if not main:
        return _Box(result, False, [], max(104, 16 + 7.9 * len(result.id)), 40)
    title = textwrap.wrap(result.step.title, 21, max_lines=3, placeholder=" …")
    return _Box(result, True, title, max(156, 20 + 9.6 * len(result.id)), 54 + _LINE * len(title))


def _arrow_head(base: Place, tip: Place) -> str:
    angle = math.atan2(tip[1] - base[1], tip[0] - base[0])
    barbs = [(tip[0] - _ARROW * math.cos(a), tip[1] - _ARROW * math.sin(a)) for a in (angle - 0.42, angle + 0.42)]
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in (tip, *barbs))
