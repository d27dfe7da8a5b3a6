"""A proof's graph as SVG that needs no style sheet, for the site, for notebooks and as a file."""

import math
import textwrap
from collections.abc import Collection, Mapping
from typing import NamedTuple

import networkx as nx

from analytic_check import limits
from analytic_check.export.coq.coverage import Share
from analytic_check.proof_graph.results import Proof, StepResult
from analytic_check.proof_graph.story import story_of
from analytic_check.report.graph_layout import Layout, Place, lay_out
from analytic_check.report.markup import plain_title
from analytic_check.report.statuses import ARROWS
from analytic_check.report.templating import render

_LINE = 21  # between the lines of a title
_ARROW = 10


class _Box(NamedTuple):
    result: StepResult
    main: bool
    tag: str  # its part in the story
    title: list[str]  # in lines
    width: float
    height: float


def graph_svg(
    proof: Proof,
    shown: Collection[str] | None = None,
    *,
    linked: bool = False,
    exports: Mapping[str, Share] = {},
) -> str:
    """Each step with its status, an arrow to each step that rests on it, and one to each of its repairs.

    An arrow that others imply is left out. If only some steps are `shown`, they are large and run from left to right.
    With `linked`, each step links to its page in the site. `exports` counts its claims that Coq could check.
    """
    layout, boxes, arrows = arranged(proof, shown)
    return render(
        "graph.svg",
        proof=proof,
        layout=layout,
        boxes=boxes,
        arrows=arrows,
        linked=linked,
        exports=exports,
        line=_LINE,
        width_of=_width,
    )


def main_steps(proof: Proof) -> set[str]:
    """With those of the story. Empty if the folder names none."""
    return {*proof.folder.main, *(part.step.id for part in story_of(proof))} if proof.folder.main else set()


def arranged(proof: Proof, shown: Collection[str] | None) -> tuple[Layout, dict[str, _Box], list[dict[str, str]]]:
    folder, large = proof.folder, shown is not None
    tags = {result.id: "repair" for result in proof.steps if result.step.replaces}
    tags |= {part.step.id: "root fault" for part in story_of(proof) if part.role == "fault"}
    boxes = {
        result.id: _box(result, result.id in folder.main, tags.get(result.id, ""), large)
        for result in proof.steps
        if shown is None or result.id in shown
    }
    graph = nx.DiGraph(folder.graph.subgraph(boxes))
    if large:
        graph.add_edges_from((below, name) for name in boxes for below in folder.rests_on(name) if below in boxes)
    broken = {result.id for result in proof.steps if result.status in ("refuted", "failed", "unsupported")}
    kinds = {(tail, head): "broken" if tail in broken else "rests" for tail, head in drawn_edges(graph)}
    for name in boxes:
        kinds |= {
            (old, name): "repair" for old in folder.steps[name].replaces if old in boxes and (old, name) not in kinds
        }
    weights = {edge: ARROWS[kind].weight for edge, kind in kinds.items()}
    layout = lay_out({name: (box.width, box.height) for name, box in boxes.items()}, weights, across=large)
    arrows = [
        {
            "tail": tail,
            "head": head,
            "kind": kinds[tail, head],
            "curve": "M{},{} C".format(*curve[0]) + " ".join(f"{x},{y}" for x, y in curve[1:]),
            "point": _arrow_head(curve[-1], layout.tips[tail, head]),
        }
        for (tail, head), curve in layout.curves.items()
    ]
    return layout, boxes, arrows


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


def _box(result: StepResult, main: bool, tag: str, large: bool) -> _Box:
    if not large:
        status = f"--- {result.status}" + f" --- {tag}" * bool(tag)
        return _Box(result, main, tag, [], 18 + max(_width(result.id, 18.5 if main else 17), _width(status, 15)), 42)
    title = textwrap.wrap(plain_title(result.step.title), 21, max_lines=3, placeholder=" …")
    widths = [_width(f"--- {result.status} - {result.id}", 15), *(_width(line, 20.5) for line in title)]
    return _Box(result, main, tag, title, 16 + max(widths), 27 + _LINE * (len(title) + bool(tag)))


def _width(text: str, size: float) -> int:
    """About as in Helvetica. The fonts are the reader's, so nothing can be measured, and labels are fitted to this."""

    def ems(letter: str) -> float:
        if letter in "mwMW@%" or ord(letter) > 0x2000:
            return 1
        return 0.32 if letter in "fijlrt-,.:;' " else 0.72 if letter.isupper() else 0.56

    return math.ceil(size * sum(map(ems, text)))


def _arrow_head(base: Place, tip: Place) -> str:
    angle = math.atan2(tip[1] - base[1], tip[0] - base[0])
    barbs = [(tip[0] - _ARROW * math.cos(a), tip[1] - _ARROW * math.sin(a)) for a in (angle - 0.42, angle + 0.42)]
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in (tip, *barbs))
