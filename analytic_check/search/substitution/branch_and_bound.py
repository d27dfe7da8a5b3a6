"""Branch and bound on inputs or on units, highest bound first, beside an attack that looks for high points."""

import time
from copy import copy

import numpy as np

from analytic_check import budget, limits
from analytic_check.backends.choice import AUTO
from analytic_check.backends.precise import float_below
from analytic_check.elaborate import workers
from analytic_check.elaborate.branches import (
    continues,
    dealt,
    layers_of,
    regrouped_at_end,
    rejoined,
    singled_out,
    then,
    with_twins,
)
from analytic_check.elaborate.evidence import Proved
from analytic_check.elaborate.slopes import Defaults, batch_size, cuts
from analytic_check.errors import require
from analytic_check.network.calculus import has_corner
from analytic_check.numbers import Box
from analytic_check.search.substitution.attack import Attack
from analytic_check.search.substitution.bounding import Bounding, Inheritance
from analytic_check.search.substitution.tree import Record, branches
from analytic_check.search.substitution.twins import twins_of
from analytic_check.theories import substitution as rules
from analytic_check.theories.substitution import Below, Cells

_FEW_INPUTS = 16
_OPEN_BYTES = 200_000_000  # past this, the newest cells come first
_ATTACK_SHARE = 0.15
_LABELS = 2**26  # that one part of a search may use
_PART_SECONDS = 0.3


def is_wide(box: Box) -> bool:
    """Whether it has too many sides for halving them to help."""
    return sum(side.lo < side.hi for side in box) > _FEW_INPUTS


class BranchAndBound:
    """With `keeps_all` it has an upper bound at all times, and the level may rise. Interrupting it loses nothing."""

    def __init__(self, goal: Below, attack: Attack, keeps_all: bool = False) -> None:
        self.attack, self.layers, self._keeps_all = attack, attack.layers, keeps_all
        self._twins = twins_of(goal.f, attack.starts(8))
        if self._twins:
            (goal,) = with_twins(goal, self._twins).premises
            self.layers = layers_of(goal, AUTO)
        box, self._clip = goal.domain.bounded_box, float_below(goal.level)
        self.fact = rules.begun(goal.f, box, goal.clauses, self._clip, Defaults(self.layers, np.ones(1, bool)), AUTO)
        self._members = np.array([np.isin(np.arange(goal.f.size), clause) for clause in goal.clauses])
        self._on_inputs = not is_wide(box) and self._has_many_units()
        self._size = batch_size(self.layers, goal.clauses)
        self._inherited = dict.fromkeys(range(len(goal.clauses)), Inheritance())
        self._records: list[Record] = []
        self._next_label, self._parts = len(goal.clauses), 0
        self._due = self._entries = self.cells = 0
        self._room = _OPEN_BYTES // (16 * self.layers.columns[-1].stop)  # for open cells
        self._credit = 0.0  # passes that the attack may spend

    def _has_many_units(self) -> bool:
        """So that halving the inputs that matter needs fewer cells than fixing the signs of the units would."""
        layers, (root,), widths = self.layers, self.fact.conclusion.batches, self.attack.hi - self.attack.lo
        if not all(map(has_corner, layers.units[1:])):
            return True
        unstable = ((root.lo[0] < 0) & (root.hi[0] > 0))[layers.columns[0].stop : layers.columns[-1].start].sum()
        with np.errstate(all="ignore"):
            sway = np.abs(layers.linear_part(1, [np.diag(widths)[widths > 0]], layers.factors)).sum(axis=1)
            return bool(2 * unstable > (sway.sum() ** 2 / (sway @ sway)) ** 2)

    @property
    def is_done(self) -> bool:
        return not self.fact.conclusion.batches

    @property
    def is_full(self) -> bool:
        return self._entries > limits.MULTIPLIERS or self.cells > limits.SEARCHED_CELLS

    def top(self) -> float:
        """An upper bound on every clause."""
        return max([self.fact.conclusion.level, *(float(batch.peak.max()) for batch in self.fact.conclusion.batches)])

    def raise_level(self, level: float) -> None:
        if level > self.fact.conclusion.level:
            self.fact = then(self.fact, rules.raised(self.fact.conclusion, level))

    def evidence(self, goal: Below) -> Proved:
        """For a goal whose level is at least `top`."""
        fact, level = self.fact, float_below(goal.level)
        require(self._records and self.top() <= level, "the branches do not reach that level")
        while batches := fact.conclusion.batches:
            none = np.full(len(batches[-1].label), -1)
            fact = then(fact, rules.branched(fact.conclusion, len(batches) - 1, none, 0 * none, none[:0]))
        tree = branches(self._records, len(goal.clauses), level, self._clip)
        if not self._twins:
            return Proved(tree.to_json(), rules.by_no_cells(goal, fact.conclusion).given(fact))
        step = with_twins(goal, self._twins)
        proof = rules.by_no_cells(step.premises[0], fact.conclusion).given(fact)
        return Proved({"twins": self._twins, **tree.to_json()}, step.given(proof))

    def advance(self) -> None:
        executor = workers.current()
        if executor.workers > 1 and len(self._inherited) >= executor.workers * self._size:
            self._by_workers(executor)
        else:
            self._by_itself()

    def _by_itself(self) -> None:
        if self._is_crowded():
            self.fact, self._due = regrouped_at_end(self.fact, self._size), 0
            place = len(self.fact.conclusion.batches) - 1
        else:
            if not self._due:
                self._regroup(self._highest_first(), self._size)
                self._due = -(-len(self.fact.conclusion.batches) // 3)
            place = self._due - 1
        with np.errstate(all="ignore"):
            self._refine(place)

    def _is_crowded(self) -> bool:
        return len(self._inherited) > self._room

    def _highest_first(self) -> np.ndarray:
        labels = np.concatenate([batch.label for batch in self.fact.conclusion.batches]).tolist()
        return np.argsort([-self._inherited[label].estimate for label in labels], kind="stable")

    def _regroup(self, order: np.ndarray, size: int) -> None:
        known = self.fact.conclusion
        if len(known.batches) > 1 or len(order) > size:
            self.fact = then(self.fact, rules.regrouped(known, 0, len(known.batches), order, size))

    def _refine(self, place: int) -> None:
        known, layers = self.fact.conclusion, self.layers
        labels = known.batches[place].label
        inherited = [self._inherited[label] for label in labels.tolist()]
        guide = Bounding(layers, self._members, inherited, known.level, self._on_inputs, self._keeps_all)
        fact = then(self.fact, rules.tightened(known, place, guide, self._clip))
        cells = fact.conclusion.batches[place]
        is_open = cells.peak > known.level
        columns = np.where(is_open, guide.columns(cells) if is_open.any() else 0, -1)
        rows, halves = np.flatnonzero(is_open), self._next_label + 2 * (np.cumsum(is_open) - 1)
        at, new = cuts(layers, cells.lo, cells.hi, columns), halves[rows, None] + [0, 1]
        self.fact = then(fact, rules.branched(fact.conclusion, place, columns, at, new))

        codes = (2 * (columns + 1) + guide.substituted).astype(np.int32)
        counts = np.bincount(guide.entries.rows, minlength=len(labels)).astype(np.int32)
        self._records.append(Record(labels.copy(), cells.peak.copy(), halves, codes, counts, *guide.entries[1:]))
        for label in labels.tolist():
            del self._inherited[label]
        for row, lower, column in zip(rows.tolist(), halves[rows].tolist(), columns[rows].tolist(), strict=True):
            bequest, is_unit = guide.bequests[row], column >= layers.columns[0].stop
            for label, side in ((lower, 1), (lower + 1, -1)):
                self._inherited[label] = bequest._replace(cuts=(*bequest.cuts, (column, side))) if is_unit else bequest
        self._next_label, self._due = self._next_label + new.size, max(self._due - 1, 0)
        self.cells, self._entries = self.cells + len(labels), self._entries + len(guide.entries.rows)
        self._credit += _ATTACK_SHARE * guide.passes
        if len(rows):
            self._attack(Cells(*(part[rows] for part in cells)), guide.corners[rows])

    def _attack(self, cells: Cells, corners: np.ndarray) -> None:
        """Where the bounds of the open cells are reached, and now and then by climbing from there and from anywhere."""
        lo, hi = (ends[:, self.layers.columns[0]] for ends in (cells.lo, cells.hi))
        points, clauses = self.attack.inside(np.vstack([corners, 0.5 * lo + 0.5 * hi])), np.tile(cells.clause, 2)
        heights = self.attack.values(points)[np.arange(len(points)), clauses]
        if self._credit > self.attack.cost:
            self._credit -= self.attack.cost
            best = np.argsort(-heights)[: self.attack.count // 2]
            self.attack.restart(points[best], clauses[best], np.tile(hi - lo, (2, 1))[best], cells.clause)

    def _by_workers(self, executor: workers.Executor) -> None:
        """Each part is a search of its own on some of the highest cells, for a short time."""
        order, hands = self._highest_first(), 2 * executor.workers
        size = min(len(order) // hands, 8 * self._size)
        self._regroup(np.concatenate([dealt(order[: hands * size], hands), order[hands * size :]]), size)
        self._due, parts = 0, [self._part(place) for place in range(hands)]
        outcomes = list(executor.spread(_advanced, parts, lambda part, outcome: continues(part.fact, outcome.fact)))
        given = [batch.label for batch in self.fact.conclusion.batches[:hands]]
        self.fact = rejoined(self.fact, [outcome.fact for outcome in outcomes])
        for labels, outcome in zip(given, outcomes, strict=True):
            for label in labels.tolist():
                del self._inherited[label]
            self._inherited |= outcome._inherited
            self._records += outcome._records
            self.cells, self._entries = self.cells + outcome.cells, self._entries + outcome._entries
        self.attack.values(np.array([outcome.attack.point for outcome in outcomes]))

    def _part(self, place: int) -> "BranchAndBound":
        part, self._parts = copy(self), self._parts + 1
        part.fact, part.attack = singled_out(self.fact, place), self.attack.afresh(self._parts)
        part._inherited = {label: self._inherited[label] for label in part.fact.conclusion.batches[0].label.tolist()}
        part._records, part._next_label, part.cells, part._entries = [], self._parts * _LABELS, 0, 0
        part._room = 0 if self._is_crowded() else self._room // 4
        return part


def _advanced(part: BranchAndBound) -> BranchAndBound:
    end = time.monotonic() + min(_PART_SECONDS, budget.remaining() / 4)
    while not part.is_done and time.monotonic() < end and part.attack.best <= part.fact.conclusion.level:
        part._by_itself()
    return part
