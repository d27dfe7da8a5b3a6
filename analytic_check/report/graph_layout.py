"""Where the boxes and arrows of a graph go. Graphviz sees only numbers, so no text can steer it."""

import json
import math
import random
from collections.abc import Mapping
from itertools import pairwise, starmap
from typing import NamedTuple

from analytic_check.report.graphviz import dot_json

MARGIN = 8
_TRIES = 40
_POINTS = 72  # in an inch, Graphviz's unit for sizes

Place = tuple[float, float]


class Layout(NamedTuple):
    width: float
    height: float
    corners: dict[str, Place]  # top left
    curves: dict[tuple[str, str], list[Place]]  # a start, and then three points for each cubic piece
    tips: dict[tuple[str, str], Place]


def lay_out(sizes: Mapping[str, Place], edges: Mapping[tuple[str, str], int], across: bool = False) -> Layout:
    """Boxes of these widths and heights, with the edges running down or across. Heavier edges are kept shorter."""
    size = len(sizes) + len(edges)
    # Graphviz's answer depends much on the order of its input, so a small graph tries several.
    tries = max(1, min(_TRIES, size, _TRIES * 100**2 // size**2))
    layouts = (_lay_out_once(sizes, edges, random.Random(seed), across) for seed in range(tries))
    # A picture that is broad, seen along its arrows, is shown small.
    return min(layouts, key=lambda layout: _cost(layout, edges) * (layout.height**4 if across else layout.width**2))


def _cost(layout: Layout, edges: Mapping[tuple[str, str], int]) -> float:
    """Long arrows are hard to follow."""
    lengths = (weight * sum(starmap(math.dist, pairwise(layout.curves[edge]))) for edge, weight in edges.items())
    return sum(lengths)


def _lay_out_once(
    sizes: Mapping[str, Place], edges: Mapping[tuple[str, str], int], chance: random.Random, across: bool
) -> Layout:
    names = chance.sample(list(sizes), len(sizes))
    number = {name: index for index, name in enumerate(names)}
    lines = ['nodesep=0.13; ranksep=0.3; node [shape=box, fixedsize=true, label=""]; edge [arrowsize=0.7]']
    lines += ["rankdir=LR; ranksep=0.35"] * across
    for name in names:
        lines.append(f"{number[name]} [width={sizes[name][0] / _POINTS:f}, height={sizes[name][1] / _POINTS:f}]")
    lines += [f"{number[tail]} -> {number[head]} [weight={weight}]" for (tail, head), weight in edges.items()]
    found = json.loads(dot_json(f"digraph {{ {'; '.join(lines)} }}"))
    width, height = map(float, found["bb"].split(",")[2:])

    def place(text: str) -> Place:
        x, y = map(float, text.split(",")[-2:])
        return round(x + MARGIN, 1), round(height - y + MARGIN, 1)

    layout = Layout(round(width) + 2 * MARGIN, round(height) + 2 * MARGIN, {}, {}, {})
    for name, node in zip(names, found["objects"], strict=True):
        (x, y), (w, h) = place(node["pos"]), sizes[name]
        layout.corners[name] = round(x - w / 2, 1), round(y - h / 2, 1)
    for edge in found.get("edges", ()):
        ends = names[edge["tail"]], names[edge["head"]]
        layout.tips[ends], *layout.curves[ends] = map(place, edge["pos"].split())
    return layout
