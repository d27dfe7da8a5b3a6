"""Workers look ahead and propose bisections. Nothing that they say about a bound is believed, or even sent back."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from analytic_check.backends.float64 import Float64
from analytic_check.kernel import Field, graph_json
from analytic_check.kernel.graph_format import read_graph
from analytic_check.network.graph import Node
from analytic_check.search.bounds.estimates import Estimates, can_estimate
from analytic_check.search.covers.branching import best_axes
from analytic_check.search.covers.tree import Tree
from analytic_check.search.executors import Executor
from analytic_check.theories.bounds.ceiling import Gauge, Violation
from analytic_check.theories.covers.cells import Cells
from analytic_check.theories.covers.relaxing import relaxations

Proposal = list[np.ndarray]  # level by level, the axis along which to halve each cell, or -1 to leave it

_CELLS_PER_TASK = 128
_QUOTA = 30_000  # cells that one task may look at


@dataclass(frozen=True)
class Errand:
    graph: str  # as JSON, since pickling a deep graph overflows the stack
    relations: tuple[str, ...]
    gauge: Gauge
    cells: Cells
    limit: float


def scouted(
    violation: Violation, tree: Tree, nodes: np.ndarray, limit: float, executor: Executor
) -> Iterator[tuple[np.ndarray, Proposal]]:
    """Groups of the nodes, each with a well-formed proposal."""
    count = max(len(nodes) // _CELLS_PER_TASK, min(4 * executor.workers, len(nodes) // 16), 1)
    groups, graph = np.array_split(nodes, count), json.dumps(graph_json(violation.function))
    errands = [Errand(graph, tuple(violation.relations), violation.gauge, tree.cells(part), limit) for part in groups]
    for group, proposal in zip(groups, executor.map(scout, errands), strict=True):
        yield group, proposal if _is_well_formed(proposal, len(group), len(tree.box)) else []


def scout(errand: Errand) -> Proposal:
    violation = Violation(_function(errand.graph), errand.relations, errand.gauge)
    function, cells, proposal, seen = violation.function, errand.cells, [], 0
    enclosures = Estimates() if can_estimate(function) else Float64(smooth=False)
    with np.errstate(all="ignore"):
        while len(cells) and (seen := seen + len(cells)) <= _QUOTA:
            runs: list[np.ndarray] = []
            for relaxed in relaxations([function], enclosures, cells):
                ceilings, start = violation.ceilings(relaxed), sum(map(len, runs))
                axes = best_axes(relaxed, function, cells[start : start + relaxed.cells], ceilings.argmax(axis=1))
                runs.append(np.where(ceilings.max(axis=1) > errand.limit, axes, -1))
            proposal.append(axes := np.concatenate(runs))
            cells = cells[axes >= 0].halves(axes[axes >= 0])
    return proposal


@lru_cache(maxsize=2)
def _function(graph: str) -> Node:
    return read_graph(Field(json.loads(graph), "graph"))


def _is_well_formed(proposal: object, cells: int, inputs: int) -> bool:
    if type(proposal) is not list:
        return False
    seen = 0
    for axes in proposal:
        if type(axes) is not np.ndarray or axes.dtype.kind != "i" or axes.shape != (cells,) or not cells:
            return False
        if (seen := seen + cells) > _QUOTA or axes.max() >= inputs:
            return False
        cells = 2 * int((axes >= 0).sum())
    return True
