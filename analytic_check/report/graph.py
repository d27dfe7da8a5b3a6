"""A proof's graph as SVG that needs no style sheet, for the site, for notebooks and as a file."""

import math
import textwrap
from typing import NamedTuple

import networkx as nx

from analytic_check import limits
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
    edges = drawn_edges(proof.folder.graph.subgraph(boxes))
    broken = {result.id for result in proof.steps if result.status in ("refuted", "failed", "unsupported")}
    # The path of a fault is what a reader looks for first.
    weights = {(tail, head): 8 if tail in broken else 1 for tail, head in edges}
    layout = lay_out({name: (box.width, box.height) for name, box in boxes.items()}, weights)
    arrows = [
        {
            "tail": tail,
            "head": head,
            "broken": tail in broken,
            "curve": "M{},{} C".format(*curve[0]) + " ".join(f"{x},{y}" for x, y in curve[1:]),
            "point": _arrow_head(curve[-1], layout.tips[tail, head]),
        }
        for (tail, head), curve in layout.curves.items()
    ]
    return render("graph.svg", proof=proof, layout=layout, boxes=boxes, arrows=arrows, linked=linked, line=_LINE)


def drawn_edges(graph: nx.DiGraph) -> list[tuple[str, str]]:
    """The edges that no others imply. Refuses a graph that is too large to draw."""
    what = "the number of steps and arrows in a picture"
    limits.at_most(len(graph), limits.DRAWN_STEPS, what)
    below: dict[str, set[str]] = {}
    edges = []
    # nx.transitive_reduction walks the graph again from every step, which would hold up the refusal.
    for step in reversed(list(nx.topological_sort(graph))):
        implied = set().union(*(below[head] for head in graph[step]))
        edges += [(step, head) for head in graph[step] if head not in implied]
        below[step] = implied.union(graph[step])
    limits.at_most(len(graph) + len(edges), limits.DRAWN_STEPS, what)
    return sorted(edges)  # the order steers the layout


def _box(result: StepResult, main: bool) -> _Box:
    if not main:
        return _Box(result, False, [], 20 + max(_width(result.id, 15), 15 + _width(result.status, 12.5)), 40)
    title = textwrap.wrap(result.step.title, 21, max_lines=3, placeholder=" …")
    widths = [125, _width(result.id, 19), *(_width(line, 13.5) for line in title)]
    return _Box(result, True, title, 20 + max(widths), 54 + _LINE * len(title))


def _width(text: str, size: float) -> int:
    """About as in Helvetica. The fonts are the reader's, so nothing can be measured."""

    def ems(letter: str) -> float:
        if letter in "mwMW@%" or ord(letter) > 0x2000:
            return 1
        return 0.32 if letter in "fijlrt-,.:;' " else 0.72 if letter.isupper() else 0.56

    return math.ceil(size * sum(map(ems, text)))


def _arrow_head(base: Place, tip: Place) -> str:
    angle = math.atan2(tip[1] - base[1], tip[0] - base[0])
    barbs = [(tip[0] - _ARROW * math.cos(a), tip[1] - _ARROW * math.sin(a)) for a in (angle - 0.42, angle + 0.42)]
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in (tip, *barbs))
