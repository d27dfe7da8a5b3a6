"""Branch and bound on inputs and on units. A clause is some elements of f, and its value is the least of them."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import NamedTuple, Protocol

import numpy as np

from analytic_check import limits
from analytic_check.backends.choice import FLOAT_BITS, Arithmetic
from analytic_check.errors import require
from analytic_check.kernel.facts import Proposition, inference, rule
from analytic_check.kernel.propositions import Domain
from analytic_check.network.graph import Node
from analytic_check.network.tensor import Tensor
from analytic_check.numbers import Box
from analytic_check.theories.substitution.clauses import Below, Clauses, require_clauses
from analytic_check.theories.substitution.layers import Layers
from analytic_check.theories.substitution.substitution import Guide, Substitution

WEIGHT_UNIT = 2.0**-24


class Cells(NamedTuple):
    """Each is the points at which all layers' arguments lie from lo to hi, with a bound `peak` on its clause there."""

    lo: np.ndarray
    hi: np.ndarray
    clause: np.ndarray
    peak: np.ndarray
    label: np.ndarray  # for the prover's own use


class Multipliers(NamedTuple):
    """For some cells, the choices that bound a convex combination of the clause's elements."""

    cells: np.ndarray
    weights: np.ndarray  # of the elements of f: multiples of WEIGHT_UNIT, whose sum is 1
    under: np.ndarray  # the slope of a line under each unit, in the columns of the arguments
    over: np.ndarray
    duals: np.ndarray  # the Lagrange multiplier of each unit's range, likewise


class Prover(Guide, Protocol):
    def multipliers(self, cells: Cells) -> Multipliers | None:
        """For the cells as they are after tightening."""


@dataclass(frozen=True, eq=False)
class Confined(Proposition):
    """Each point of the box at which f is defined and a clause exceeds the level is in a cell with that clause.

    With an origin, that is said only of the points and clauses of the cells that have this digest. With none, f is
    also defined on the box.
    """

    f: Node
    box: Box
    clauses: Clauses
    level: float
    batches: tuple[Cells, ...]
    _layers: Layers = field(repr=False)
    _arithmetic: Arithmetic
    origin: bytes | None = None


@inference
def begun(
    f: Node, box: Box, clauses: Clauses, level: float, guide: Guide, arithmetic: Arithmetic
) -> tuple[Confined, tuple[()]]:
    """One cell for each clause, which holds the whole box. Finite polygons and bounds show that f is defined."""
    box, clauses = Domain(tuple(box)).bounded_box, tuple(tuple(map(int, clause)) for clause in clauses)
    require_clauses(f, clauses)
    require(level < np.inf, "the level is not a number")
    with arithmetic.at(FLOAT_BITS) as e:
        layers = Layers(f, len(box), e)
        values = max(len(clauses) * layers.columns[-1].stop, max(map(len, clauses)) * layers.width)
        require(values <= limits.PASS_VALUES, "the clauses are too many or too long for a network of this size")
        lo, hi = (np.full((1, layers.columns[-1].stop), end) for end in (-np.inf, np.inf))
        for end, ends in enumerate((lo, hi)):
            ends[:, : len(box)] = e.bounds(e.const(Tensor([side[end] for side in box])))[end]
        polygons = Substitution(layers, lo, hi, guide).polygons.values()
    is_finite = all(np.isfinite(ends).all() for part in ((lo, hi), *polygons) for ends in part)
    require(is_finite, "the function is not shown to be defined")
    each = np.arange(len(clauses))
    cells = _frozen(lo[0 * each], hi[0 * each], each, np.full(len(each), np.inf), each)
    return Confined(f, box, clauses, float(level), (cells,), layers, arithmetic), ()


@inference
def tightened(known: Confined, place: int, prover: Prover, clip: float) -> tuple[Confined, list[Proposition]]:
    """The cells of a batch get tighter bounds, and lose inputs at which an element of the clause is at most `clip`."""
    require(clip <= known.level, "only points at or under the level may be cut off")
    layers, (lo, hi, clause, peak, label) = known._layers, map(np.copy, known.batches[place])
    root, members = len(layers.units), np.zeros((len(known.clauses), known.f.size), bool)
    for row, places in zip(members, known.clauses, strict=True):
        row[list(places)] = True
    with known._arithmetic.at(FLOAT_BITS) as e:
        require(type(e) is type(layers.e), "the arithmetic has changed")
        bounds, (cells, elements) = Substitution(layers, lo, hi, prover), np.nonzero(members[clause])
        least, adjoints = bounds.least(cells, {root: -1.0 * (elements[:, None] == np.arange(known.f.size))})
        np.minimum.at(peak, cells, np.minimum(-least, bounds.ends(root)[1][cells, elements]))
        if clip > -np.inf:
            slopes = e.floats(adjoints[0]) if layers.growth else adjoints[0]
            _clip(layers, *bounds.ends(0), cells, slopes, -least, clip)
        prover.observe(root, cells, elements, adjoints)
        peak[(lo > hi).any(axis=1)] = -np.inf
        if chosen := prover.multipliers(_frozen(lo, hi, clause, peak, label)):
            chosen = Multipliers(np.array(chosen.cells, np.int64), *(np.array(a, np.float64) for a in chosen[1:]))
            np.minimum.at(peak, chosen.cells, _by_multipliers(bounds, members[clause[chosen.cells]], chosen))
    return _replaced(known, place, 1, [_frozen(lo, hi, clause, peak, label)]), [known]


def _clip(
    layers: Layers, lo: np.ndarray, hi: np.ndarray, cells: np.ndarray, slopes: np.ndarray, most: np.ndarray, clip: float
) -> None:
    """An element is at most `most`, less |slope| times the distance of an input from one end of its range."""
    e = layers.e
    room = e.floats(most[:, None]) - e.floats(np.full((1, 1), clip))
    reach, signs = room * e.power(slopes, Fraction(-1)), e.signs(slopes)
    new_hi = np.where(signs > 0, e.bounds(e.floats(lo[cells]) + reach)[1], np.inf)
    new_lo = np.where(signs < 0, e.bounds(e.floats(hi[cells]) + reach)[0], -np.inf)
    np.minimum.at(hi, cells, new_hi)
    np.maximum.at(lo, cells, new_lo)


def _by_multipliers(bounds: Substitution, members: np.ndarray, chosen: Multipliers) -> np.ndarray:
    """The least element of a clause is at most any convex combination of them, and a dual term is never positive."""
    layers, (cells, weights, under, over, duals) = bounds.layers, chosen
    require(weights.shape == members.shape, "each element needs a weight")
    require(under.shape == over.shape == duals.shape == bounds.lo[cells].shape, "each unit needs its choices")
    is_exact = (weights >= 0) & (weights <= members) & (weights % WEIGHT_UNIT == 0)
    require(is_exact.all() and (weights.sum(axis=1) == 1).all(), "the weights are not a convex combination")
    columns = {k: layers.columns[k] for k in bounds.lines}
    lines = {k: bounds.lines_with(k, cells, under[:, part], over[:, part]) for k, part in columns.items()}
    seeds = {k: duals[:, part] for k, part in columns.items() if duals[:, part].any()}
    return -bounds.least(cells, {**seeds, len(layers.units): -weights}, lines)[0]


@inference
def branched(
    known: Confined, place: int, columns: np.ndarray, at: np.ndarray, labels: np.ndarray
) -> tuple[Confined, list[Proposition]]:
    """Each cell of a batch is cut in two where one argument is `at`. With the column -1, the level takes its peak."""
    cells, columns, at = known.batches[place], np.array(columns, np.int64), np.array(at, np.float64)
    require(columns.shape == at.shape == cells.peak.shape and np.isfinite(at).all(), "each cell needs one cut")
    require((columns < cells.lo.shape[1]).all(), "a cell is cut along no argument")
    rows = np.flatnonzero(columns >= 0)
    lo, hi, clause, peak, _ = (part[np.repeat(rows, 2)] for part in cells)
    lower, upper = ((np.arange(side, len(lo), 2), columns[rows]) for side in (0, 1))
    hi[lower], lo[upper] = np.minimum(hi[lower], at[rows]), np.maximum(lo[upper], at[rows])
    halves = [_frozen(lo, hi, clause, peak, np.array(labels, np.int64).reshape(len(lo)))] if len(lo) else []
    level = float(cells.peak[columns < 0].max(initial=known.level))
    return replace(_replaced(known, place, 1, halves), level=level), [known]


@inference
def regrouped(
    known: Confined, place: int, count: int, order: np.ndarray, size: int
) -> tuple[Confined, list[Proposition]]:
    """The cells of some batches in a row are put in another order, and in batches of another size."""
    order = np.array(order, np.int64)
    joined = [np.concatenate(p) for p in zip(*known.batches[place : place + count], strict=True)]
    require(size > 0 and np.array_equal(np.sort(order), np.arange(len(joined[0]))), "a cell is left out")
    batches = [_frozen(*(part[order[i : i + size]] for part in joined)) for i in range(0, len(order), size)]
    return _replaced(known, place, count, batches), [known]


@inference
def raised(known: Confined, level: float) -> tuple[Confined, list[Proposition]]:
    require(known.level <= level < np.inf, "the level may only rise")
    return replace(known, level=float(level)), [known]


@inference
def singled_out(known: Confined, place: int) -> tuple[Confined, list[Proposition]]:
    """The points of one batch are in that batch. A worker can go on from here."""
    return replace(known, batches=(known.batches[place],), origin=_digest(known.batches[place])), [known]


@inference
def rejoined(known: Confined, place: int, part: Confined) -> tuple[Confined, list[Proposition]]:
    """What is left of a batch that was singled out takes its place."""
    require((part.f, part.box, part.clauses) == (known.f, known.box, known.clauses), "that is another question")
    require(part.origin == _digest(known.batches[place]), "the part began with other cells")
    batches = [_frozen(*batch) for batch in part.batches]
    return replace(_replaced(known, place, 1, batches), level=float(np.maximum(known.level, part.level))), [known, part]


def _digest(cells: Cells) -> bytes:
    return hashlib.sha256(b"".join(part.tobytes() for part in cells)).digest()


@rule(Below)
def by_no_cells(goal: Below, known: Confined) -> list[Proposition]:
    asked = (goal.f, goal.domain.box, goal.clauses, None)
    require((known.f, known.box, known.clauses, known.origin) == asked, "that is another question")
    require(not known.batches and known.level <= goal.level, "the bound is not shown on every cell")
    return [known]


def _replaced(known: Confined, place: int, count: int, batches: Sequence[Cells]) -> Confined:
    require(place >= 0 and count > 0, "there is no such batch")
    return replace(known, batches=(*known.batches[:place], *batches, *known.batches[place + count :]))


def _frozen(*parts: np.ndarray) -> Cells:
    """Arrays on bytes cannot be made writable."""
    return Cells(*(np.frombuffer(part.tobytes(), part.dtype).reshape(part.shape) for part in parts))
