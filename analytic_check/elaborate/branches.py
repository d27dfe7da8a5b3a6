"""Evidence by branch and bound with backward substitution. docs/claims/substitution.md has its format."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass

import numpy as np

from analytic_check import budget
from analytic_check.backends.choice import FLOAT_BITS, Arithmetic
from analytic_check.backends.precise import float_below
from analytic_check.elaborate import workers
from analytic_check.elaborate.compression import compressed, decompressed
from analytic_check.elaborate.covers import RETRIES
from analytic_check.elaborate.evidence import Context, elaborator
from analytic_check.elaborate.slopes import Defaults, batch_size, cuts
from analytic_check.errors import NotProved, require
from analytic_check.kernel import Fact, Field, Json
from analytic_check.network.graph import walk
from analytic_check.theories import substitution as rules
from analytic_check.theories.substitution import Below, Cells, Clauses, Confined, Layers, Multipliers

_PARTS_PER_WORKER = 8
_LEAST_PART = 16  # cells
_ARRAYS = {"codes": "<i4", "counts": "<i4", "places": "<i4", "values": "<f4"}


@dataclass(frozen=True)
class Branches:
    """A tree with one root for each clause, level by level, and the multipliers of its nodes."""

    codes: np.ndarray  # twice (1 + the column that is cut, or 0 at a leaf), plus 1 if hidden layers are substituted
    counts: np.ndarray  # of each node's entries in the next two
    places: np.ndarray  # in its weights, slopes under, slopes over and duals, end to end
    values: np.ndarray
    clip: float

    def to_json(self) -> Json:
        arrays = {name: _packed(getattr(self, name).astype(kind)) for name, kind in _ARRAYS.items()}
        return arrays | ({"clip": self.clip.hex()} if self.clip > -np.inf else {})

    @classmethod
    def read(cls, evidence: Field) -> "Branches":
        codes, counts, places, values = (_unpacked(evidence[name], kind) for name, kind in _ARRAYS.items())
        require(len(codes) == len(counts) and min(a.min(initial=0) for a in (codes, counts, places)) == 0, _MALFORMED)
        require(counts.sum(dtype=np.int64) == len(places) == len(values), _MALFORMED)
        try:
            clip = float.fromhex(evidence["clip"].text()) if "clip" in evidence else -np.inf
        except (ValueError, OverflowError):
            raise NotProved(f"{evidence.path}.clip is not a hexadecimal float") from None
        return cls(codes, counts, places, values, clip)


_MALFORMED = "the branches are not a whole tree with its multipliers"


def _packed(array: np.ndarray) -> str:
    """Like bytes of the numbers lie together, so that they compress."""
    return compressed(array.view(np.uint8).reshape(-1, 4).T.tobytes(), 4, level=1)


def _unpacked(evidence: Field, kind: str) -> np.ndarray:
    raw = decompressed(evidence, 4, evidence.path)
    return np.frombuffer(np.frombuffer(raw, np.uint8).reshape(4, -1).T.tobytes(), kind)


def with_entries(
    guide: Defaults, cells: np.ndarray, rows: np.ndarray, places: np.ndarray, values: np.ndarray
) -> Multipliers:
    """For these cells of a batch: the default slopes, with zero weights and duals, except for the entries."""
    size, width = guide.layers.arguments[-1].size, guide.lines.shape[-1]
    require(places.max(initial=0) < size + 3 * width, _MALFORMED)
    flat = np.hstack([np.zeros((len(cells), size)), *guide.lines[:, cells], np.zeros((len(cells), width))])
    flat[rows, places] = values
    return Multipliers(cells, *np.split(flat, [size, size + width, size + 2 * width], axis=1))


class _Recorded(Defaults):
    def __init__(self, layers: Layers, tree: Branches, starts: np.ndarray, nodes: np.ndarray) -> None:
        super().__init__(layers, tree.codes[nodes] % 2 == 1)
        self._tree, self._starts, self._counts = tree, starts[nodes], tree.counts[nodes]

    def multipliers(self, cells: Cells) -> Multipliers | None:
        if not len(chosen := np.flatnonzero(self._counts)):
            return None
        counts = self._counts[chosen]
        rows = np.repeat(np.arange(len(chosen)), counts)
        entries = np.arange(len(rows)) + (self._starts[chosen] - np.cumsum(counts) + counts)[rows]
        return with_entries(self, chosen, rows, self._tree.places[entries], self._tree.values[entries])


def then(known: Fact, step: Fact) -> Fact:
    """A copy forgets the steps, each of which would keep its cells in memory."""
    return copy(step.given(known))


def layers_of(goal: Below, arithmetic: Arithmetic) -> Layers:
    with arithmetic.at(FLOAT_BITS) as enclosures:
        return Layers(goal.f, len(goal.domain.box), enclosures)


def regrouped_at_end(fact: Fact, size: int) -> Fact:
    """With a last batch of the newest cells, as full as may be. Taking that one first keeps few cells open."""
    while True:
        sizes = [len(batch.label) for batch in fact.conclusion.batches]
        count = 1 + (len(sizes) > 1 and sum(sizes[-2:]) <= size)
        if count == 1 and sizes[-1] <= size:
            return fact
        order = np.arange(sum(sizes[-count:]))
        fact = then(fact, rules.regrouped(fact.conclusion, len(sizes) - count, count, order, size))


def dealt(order: np.ndarray, hands: int) -> np.ndarray:
    """Reordered so that equal runs of it are alike."""
    return order[np.argsort(np.arange(len(order)) % hands, kind="stable")]


def singled_out(fact: Fact, place: int) -> Fact:
    return then(fact, rules.singled_out(fact.conclusion, place))


def rejoined(fact: Fact, parts: Sequence[Fact]) -> Fact:
    """Each part takes the place of one of the first batches."""
    for place, part in reversed(list(enumerate(parts))):
        fact = copy(rules.rejoined(fact.conclusion, place, part.conclusion).given(fact, part))
    return fact


def continues(part: Fact, outcome: Fact) -> bool:
    """Whether a worker went on from what it was given. The kernel would refuse anything else, and end the search."""
    asked, known = part.conclusion, outcome.conclusion
    is_same = all(getattr(known, name) == getattr(asked, name) for name in ("f", "box", "clauses", "origin"))
    return type(outcome) is Fact and type(known) is Confined and not outcome.premises and is_same


def with_twins(goal: Below, pairs: Sequence[Sequence[int]]) -> Fact:
    order = walk(goal.f)
    return rules.by_twins(goal, [(order[first], order[second]) for first, second in pairs])


@elaborator
def by_branches(goal: Below, evidence: Field, context: Context) -> Fact:
    if "twins" not in evidence:
        return _replayed(goal, evidence, context)
    last = len(walk(goal.f)) - 1
    step = with_twins(goal, [[end.integer(0, last) for end in pair.items(2)] for pair in evidence["twins"].items()])
    return step.given(_replayed(step.premises[0], evidence, context))


def _replayed(goal: Below, evidence: Field, context: Context) -> Fact:
    tree, layers = Branches.read(evidence), layers_of(goal, context.arithmetic)
    replay, executor = _Replay(tree, layers, goal.clauses), workers.current()
    box, first = goal.domain.bounded_box, Defaults(layers, np.ones(1, bool))
    fact = rules.begun(goal.f, box, goal.clauses, float_below(goal.level), first, context.arithmetic)
    hands = _PARTS_PER_WORKER * executor.workers
    if executor.workers > 1 and len(tree.codes) > hands * replay.size:
        while 0 < (count := sum(len(batch.label) for batch in fact.conclusion.batches)) < _LEAST_PART * hands:
            fact = replay.advanced(fact, 0)
        if count:
            order, size = dealt(np.arange(count), hands), -(-count // hands)
            fact = then(fact, rules.regrouped(fact.conclusion, 0, len(fact.conclusion.batches), order, size))
            parts = [singled_out(fact, place) for place in range(len(fact.conclusion.batches))]
            fact = rejoined(fact, list(executor.spread(replay.finished, parts, _is_finished)))
    fact = replay.finished(fact)
    return rules.by_no_cells(goal, fact.conclusion).given(fact)


def _is_finished(part: Fact, outcome: Fact) -> bool:
    return (
        continues(part, outcome)
        and not outcome.conclusion.batches
        and outcome.conclusion.level == part.conclusion.level
    )


class _Replay:
    """A cell's label is its node. A label past the tree counts the retries of a leaf."""

    def __init__(self, tree: Branches, layers: Layers, clauses: Clauses) -> None:
        self.tree, self.layers, self.size, roots = tree, layers, batch_size(layers, clauses), len(clauses)
        self.is_cut, self._done = tree.codes >= 2, 0
        self.halves, self.starts = roots + 2 * (np.cumsum(self.is_cut) - 1), np.cumsum(tree.counts) - tree.counts
        is_tree = (self.halves > np.arange(len(tree.codes)))[self.is_cut].all()
        require(is_tree and len(tree.codes) == roots + 2 * self.is_cut.sum(), _MALFORMED)
        require(tree.codes.max() // 2 <= layers.columns[-1].stop, _MALFORMED)

    def finished(self, fact: Fact) -> Fact:
        while fact.conclusion.batches:
            fact = regrouped_at_end(fact, self.size)
            fact = self.advanced(fact, len(fact.conclusion.batches) - 1)
            if fact.conclusion.origin is None:
                budget.progress(f"checked {self._done:,} of {len(self.tree.codes):,} cells")
        return fact

    def advanced(self, fact: Fact, place: int) -> Fact:
        tree, layers, level = self.tree, self.layers, fact.conclusion.level
        retries, nodes = np.divmod(fact.conclusion.batches[place].label, len(tree.codes))
        guide = _Recorded(layers, tree, self.starts, nodes)
        fact = then(fact, rules.tightened(fact.conclusion, place, guide, tree.clip))
        lo, hi, _, peak, labels = fact.conclusion.batches[place]
        # A cell that is settled here needs none of its halves.
        columns, is_failed = (
            np.where(peak > level, tree.codes[nodes] // 2 - 1, -1),
            ~self.is_cut[nodes] & (peak > level),
        )
        require(retries[is_failed].max(initial=0) < RETRIES, "the claim is not shown on a leaf of the branches")
        columns[is_failed] = (hi - lo)[is_failed, layers.columns[0]].argmax(axis=1)
        halves = np.where(is_failed[:, None], labels[:, None] + len(tree.codes), self.halves[nodes, None] + [0, 1])
        self._done += int((retries == 0).sum())
        at = cuts(layers, lo, hi, columns)
        return then(fact, rules.branched(fact.conclusion, place, columns, at, halves[columns >= 0]))
