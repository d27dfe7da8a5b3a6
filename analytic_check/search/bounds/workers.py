"""Workers look ahead and propose bisections. Nothing that they say about a bound is believed, or even sent back."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from analytic_check.backends.float64 import Float64
from analytic_check.kernel import Field, graph_json, read_graph
from analytic_check.network.graph import Node
from analytic_check.search.bounds.estimates import Estimates, can_estimate
from analytic_check.search.bounds.measuring import bounds_and_axes
from analytic_check.search.covers.subdivision import Subdivision
from analytic_check.search.executors import Executor
from analytic_check.theories.bounds import Scale, Violation
from analytic_check.theories.covers import Cells

Proposal = list[np.ndarray]  # level by level, the axis along which to halve each cell, or -1 to leave it

_CELLS_PER_TASK = 128
_QUOTA = 30_000  # cells that one task may look at


@dataclass(frozen=True)
class Task:
    graph: str  # as JSON, since pickling a deep graph overflows the stack
    relations: tuple[str, ...]
    scale: Scale
    cells: Cells
    limit: float


def proposals(
    violation: Violation, cells: Cells, limit: float, executor: Executor
) -> Iterator[tuple[np.ndarray, Proposal]]:
    """Groups of rows of the cells, each with a well-formed proposal."""
    count = max(len(cells) // _CELLS_PER_TASK, min(4 * executor.workers, len(cells) // 16), 1)
    groups = [np.arange(first, len(cells), count) for first in range(count)]
    graph = json.dumps(graph_json(violation.function))
    tasks = [Task(graph, violation.relations, violation.scale, cells[rows], limit) for rows in groups]
    for rows, proposal in zip(groups, executor.map(propose, tasks), strict=True):
        yield rows, proposal if _is_well_formed(proposal, len(rows), len(cells.box)) else []


def propose(task: Task) -> Proposal:
    search = _LookAhead(task)
    with np.errstate(all="ignore"):
        search.run()
    return search.proposal


class _LookAhead(Subdivision):
    """Breadth first, until every estimate is under the limit or the quota is used."""

    def __init__(self, task: Task) -> None:
        super().__init__(task.cells)
        self._violation, self._limit = Violation(_function(task.graph), task.relations, task.scale), task.limit
        self._enclosures = Estimates() if can_estimate(self._violation.function) else Float64(smooth=False)
        self.proposal: Proposal = []

    def measure(self, nodes: np.ndarray, cells: Cells, precision: int) -> tuple[np.ndarray, np.ndarray]:
        return bounds_and_axes(self._violation, self._enclosures, cells)

    def choose(self) -> np.ndarray:
        above = self.priorities[self.open] > self._limit
        self.proposal.append(np.where(above, self.axes[self.open], -1))
        self.open = self.open[above]
        return np.arange(len(self.open) if self.tree.size + 2 * len(self.open) <= _QUOTA else 0)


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
