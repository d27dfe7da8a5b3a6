"""Evidence by a cover, whose codes are compressed by zlib, and evidence for `Defined` and `Analytic`."""

from functools import partial

import numpy as np

from analytic_check import budget, limits
from analytic_check.backends.choice import Arithmetic
from analytic_check.elaborate import workers
from analytic_check.elaborate.compression import compressed, decompressed
from analytic_check.elaborate.evidence import Context, elaborator
from analytic_check.errors import NotProved, require
from analytic_check.kernel import Analytic, Defined, Fact, Field, Json, Pointwise, evaluation
from analytic_check.numbers import Box, brief
from analytic_check.theories.covers import rules
from analytic_check.theories.covers.cells import PRECISIONS, Cells
from analytic_check.theories.covers.rules import CellTest, OnCells

RETRIES = 3  # how often a cell may be halved because another arithmetic's rounding fails it
_PARTS_PER_WORKER = 32
_LEAST_PART = 512  # codes, in float64; smaller batches are slower for each cell


@elaborator
def regular(goal: Defined | Analytic, evidence: Field, context: Context) -> Fact:
    return covered(goal, evidence["cover"], context) if "cover" in evidence else evaluation.by_signs(goal)


@elaborator
def covered(goal: CellTest | Pointwise, evidence: Field, context: Context) -> Fact:
    step = rules.on_whole_box(goal)
    codes = read_cover(evidence, goal.domain.box)
    executor, (whole,) = workers.current(), step.premises
    least = _LEAST_PART if context.arithmetic.name == "auto" else _LEAST_PART // 32
    size = max(len(codes) // (_PARTS_PER_WORKER * executor.workers), least)
    if executor.workers == 1 or len(codes) < 2 * size:
        return step.given(_passed(whole, codes, context.arithmetic, RETRIES))
    top, parts, covers = _parts(whole.cells, codes, size)
    split = rules.by_parts(whole, top, parts)
    tasks = list(zip(split.premises, covers, strict=True))
    facts = executor.spread(partial(_part_passed, context.arithmetic), tasks, _proves_part)
    return step.given(split.given(*facts))


def _part_passed(arithmetic: Arithmetic, part: tuple[OnCells, np.ndarray]) -> Fact:
    with budget.reporting_to(lambda message: None):
        return _passed(*part, arithmetic, RETRIES)


def _proves_part(part: tuple[OnCells, np.ndarray], fact: Fact) -> bool:
    return type(fact) is Fact and fact.conclusion == part[0] and not fact.premises


def _parts(root: Cells, codes: np.ndarray, size: int) -> tuple[np.ndarray, list[Cells], list[np.ndarray]]:
    """The top of a cover, its leaves in groups that have about `size` codes beneath them, and those groups' covers."""
    is_halved = codes >= len(PRECISIONS)
    lower_halves = 2 * np.cumsum(is_halved, dtype=np.int32) - 1

    def halves(nodes: np.ndarray) -> np.ndarray:
        return (lower_halves[nodes, None] + np.arange(2, dtype=np.int32)).ravel()

    def levels(nodes: np.ndarray) -> list[np.ndarray]:
        found = []
        while len(nodes):
            budget.tick()
            found.append(nodes)
            limits.at_most(len(found) - 1, limits.COVER_DEPTH, "the number of bisections in a row")
            nodes = halves(nodes[is_halved[nodes]])
        return found

    require(len(codes) == lower_halves[-1] + 2, "a cover is not a whole tree")
    nodes, counts = np.zeros(1, np.int32), np.ones(len(codes), np.int32)
    for level in reversed(levels(nodes)):
        counts[level[is_halved[level]]] += counts[halves(level[is_halved[level]])].reshape(-1, 2).sum(axis=1)
    require(counts[0] == len(codes), "a cover is not a whole tree")

    top, ends, end_cells, cells = [], [], [], root
    while len(nodes):
        large = counts[nodes] > size // 4
        top.append(np.where(large, codes[nodes], 0))
        ends.append(nodes[~large])
        end_cells.append(cells[~large])
        nodes, cells = halves(nodes[large]), cells[large].halves(codes[nodes[large]].astype(int) - len(PRECISIONS))
    nodes, cells = np.concatenate(ends), Cells.joined(end_cells)
    groups = np.cumsum(counts[nodes]) // size
    members = [groups == group for group in np.unique(groups)]
    covers = [codes[np.concatenate(levels(nodes[rows]))] for rows in members]
    return np.concatenate(top), [cells[rows] for rows in members], covers


def _passed(goal: OnCells, codes: np.ndarray, arithmetic: Arithmetic, retries: int) -> Fact:
    step, facts = rules.by_cover(goal, codes, arithmetic), []
    for failed in step.premises:
        if not retries:
            place = ", ".join(brief(side.mid) for side in failed.cells[:1].boxes()[0][:12])
            raise NotProved(f"the claim is not shown on the cover's cell around ({place})")
        leaves = np.full(2 * len(failed.cells), PRECISIONS.index(failed.bits))
        halving = np.concatenate([len(PRECISIONS) + failed.cells.widest_axes(), leaves])
        facts.append(_passed(failed, halving, arithmetic, retries - 1))
    return step.given(*facts)


def code_type(box: Box) -> np.dtype:
    return np.min_scalar_type(len(PRECISIONS) + len(box)).newbyteorder("<")


def read_cover(evidence: Field, box: Box) -> np.ndarray:
    kind = code_type(box)
    return np.frombuffer(decompressed(evidence["tree"], kind.itemsize, evidence.path), kind)


def cover_json(codes: np.ndarray, box: Box) -> Json:
    kind = code_type(box)
    return {"tree": compressed(codes.astype(kind).tobytes(), kind.itemsize, level=6)}
