"""Evidence by branch and bound with backward substitution. docs/claims/substitution.md has its format."""

import zlib
from copy import copy
from dataclasses import dataclass

import numpy as np

from analytic_check import budget, limits
from analytic_check.backends.choice import FLOAT_BITS, Arithmetic
from analytic_check.backends.precise import float_below
from analytic_check.elaborate.evidence import Context, elaborator
from analytic_check.elaborate.slopes import Defaults, batch_size, cuts
from analytic_check.errors import NotProved, require
from analytic_check.kernel import Fact, Field, Json, binary_json
from analytic_check.theories import substitution as rules
from analytic_check.theories.substitution import Below, Cells, Layers, Multipliers

_RETRIES = 3  # how often a leaf may be halved because another arithmetic's rounding fails it
_BYTES_PER_BYTE = 256  # so that a small certificate cannot demand much work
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
    raw = array.view(np.uint8).reshape(-1, 4).T.tobytes()
    content = zlib.compress(raw, 1)
    if len(raw) > _BYTES_PER_BYTE * len(content):
        packer = zlib.compressobj(strategy=zlib.Z_HUFFMAN_ONLY)
        content = packer.compress(raw) + packer.flush()
    return binary_json(content)


def _unpacked(evidence: Field, kind: str) -> np.ndarray:
    content, unpacker = evidence.binary(), zlib.decompressobj()
    try:
        raw = unpacker.decompress(content, min(_BYTES_PER_BYTE * len(content), 4 * limits.CELLS) + 1)
    except zlib.error:
        raise NotProved(f"{evidence.path} is not compressed") from None
    require(unpacker.eof and not unpacker.unused_data and len(raw) % 4 == 0, f"{evidence.path} is cut short, or too long")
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


@elaborator
def below(goal: Below, evidence: Field, context: Context) -> Fact:
    tree, layers, level = Branches.read(evidence), layers_of(goal, context.arithmetic), float_below(goal.level)
    is_cut, roots, size = tree.codes >= 2, len(goal.clauses), batch_size(layers)
    require(len(tree.codes) == roots + 2 * is_cut.sum(), _MALFORMED)
    halves, starts = roots + 2 * (np.cumsum(is_cut) - 1), np.cumsum(tree.counts) - tree.counts
    box, first = goal.domain.bounded_box, Defaults(layers, np.ones(1, bool))
    fact, seen = rules.begun(goal.f, box, goal.clauses, level, first, context.arithmetic), 0
    while batches := fact.conclusion.batches:
        # The newest cells come first, so that few are open. A label past the tree counts the retries of a leaf.
        count = 1 + (len(batches) > 1 and len(batches[-1].label) + len(batches[-2].label) <= size)
        if count > 1 or len(batches[-1].label) > size:
            order = np.arange(sum(len(batch.label) for batch in batches[-count:]))
            fact = then(fact, rules.regrouped(fact.conclusion, len(batches) - count, count, order, size))
            continue
        place, (retries, nodes) = len(batches) - 1, np.divmod(batches[-1].label, len(tree.codes))
        fact = then(fact, rules.tightened(fact.conclusion, place, _Recorded(layers, tree, starts, nodes), tree.clip))
        lo, hi, _, peak, labels = fact.conclusion.batches[place]
        columns, is_failed = tree.codes[nodes] // 2 - 1, ~is_cut[nodes] & (peak > level)
        require(columns.max() < lo.shape[1] and (halves[nodes] > nodes)[is_cut[nodes]].all(), _MALFORMED)
        require(retries[is_failed].max(initial=0) < _RETRIES, "the claim is not shown on a leaf of the branches")
        columns[is_failed] = (hi - lo)[is_failed, : len(box)].argmax(axis=1)
        below = np.where(is_failed[:, None], labels[:, None] + len(tree.codes), halves[nodes, None] + [0, 1])
        step = rules.branched(fact.conclusion, place, columns, cuts(layers, lo, hi, columns), below[columns >= 0])
        fact, seen = then(fact, step), seen + int((retries == 0).sum())
        budget.progress(f"checked {seen:,} of {len(tree.codes):,} cells")
    require(seen == len(tree.codes), _MALFORMED)
    return rules.by_no_cells(goal, fact.conclusion).given(fact)
