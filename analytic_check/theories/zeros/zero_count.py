"""Counting zeros. Cells bound the count from above, roots bound it from below, and the two must meet."""

from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

from analytic_check import limits
from analytic_check.backends.choice import FLOAT_BITS, Arithmetic
from analytic_check.elaborate.evidence import Context
from analytic_check.elaborate.legacy import require_identity, require_regular
from analytic_check.errors import NotProved, require
from analytic_check.kernel.evaluation import signs_on
from analytic_check.kernel.fields import Field
from analytic_check.kernel.graph_format import read_function
from analytic_check.kernel.signs import TROUBLE, ZERO
from analytic_check.network import build
from analytic_check.network.graph import Node, rational, walk
from analytic_check.network.interpreter import run
from analytic_check.network.lines import T
from analytic_check.numbers import Interval, brief
from analytic_check.theories.taylor import series
from analytic_check.theories.zeros.curve import has_exact_coefficients, may_vanish_on, signs_at

Factors = list[tuple[Node, int]]
Zero = tuple[Interval, int]
Unresolved = tuple[Interval, int | None]

# Arithmetics overestimate differently, so a cell that one of them accepted may be halved this often in another.
_HALVINGS = 6
_ARRAY_STEP = 20_000  # what one operation on arrays costs however few the cells, in the units of `series.cost`


@dataclass
class _Cell:
    range: Interval
    at_most: int | None  # zeros of one factor, with multiplicity
    found: int = 0


def require_zeros(
    h: Node, on: Interval, zeros: list[Zero], unresolved: list[Unresolved], evidence: Field, context: Context
) -> None:
    """h is analytic on the range and not identically zero, and its zeros are as listed."""
    regions = sorted(region for region, _ in [*zeros, *unresolved])
    require(all(on.covers(region) for region in regions), "a zero lies outside the range")
    require(all(a.hi < b.lo for a, b in pairwise(regions)), "two entries overlap")
    require(all(a[0] < b[0] for part in (zeros, unresolved) for a, b in pairwise(part)), "entries are not sorted")
    factors = _factors(h, on, evidence, context)
    witness = evidence["witness"]["at"].number()
    require(on.holds(witness), "the witness lies outside the range")
    require(
        all(signs_at(h, [witness], evidence["witness"]["bits"].bits(h), context.arithmetic)),
        "h may be 0 at the witness",
    )
    work = _Work()
    covers = [
        _cells(f, on, cover, work, context.arithmetic)
        for (f, _), cover in zip(factors, evidence["cells"].items(len(factors)), strict=True)
    ]
    starts = [[cell.range.lo for cell in cover] for cover in covers]
    roots = evidence["roots"].items(len(zeros))
    crossings = _Crossings(factors)
    for (enclosure, multiplicity), root in zip(zeros, roots, strict=True):
        orders = (
            crossings.expect(enclosure, root) if "crossing" in root else _exact_root(factors, enclosure, root, context)
        )
        require(multiplicity == sum(k * factors[i][1] for i, k in orders.items()) > 0, "a multiplicity is not shown")
        for i, k in orders.items():
            cell = covers[i][bisect_right(starts[i], enclosure.lo) - 1]
            require(cell.range.covers(enclosure), "a zero is not inside one cell")
            cell.found += k
    crossings.check(context.arithmetic)
    _require_rest_unresolved(factors, covers, unresolved)


def product_of(factors: Factors) -> Node:
    product = build.const(1)
    for f, n in factors:
        product = Node("mul", (product, Node("power", (f,), Fraction(n))))
    return product


def _factors(h: Node, on: Interval, evidence: Field, context: Context) -> Factors:
    """Analytic functions with positive powers, whose product is h times a function without zeros."""
    if "factors" not in evidence:
        require_regular(h, (on,), True, evidence["analytic"], context)
        return [(h, 1)]
    shared = walk(h)
    factors = [
        (read_function(item["function"], 1, shared), item["power"].integer(-limits.POWER, limits.POWER))
        for item in evidence["factors"].items()
    ]
    require(all(f.size == 1 for f, _ in factors), "a factor must be one function")
    difference = build.sub(h, product_of(factors))
    require_regular(difference, (on,), True, evidence["analytic"], context)
    require_identity(difference, (on,), (), evidence["identity"], context, analytic=True)
    return [(f, n) for f, n in factors if n > 0]


def _cells(f: Node, on: Interval, evidence: Field, work: "_Work", arithmetic: Arithmetic) -> list[_Cell]:
    """By Rolle's theorem, where the k-th derivative has no zero, f has at most k."""
    cells, start, model = [], on.lo, (-1, 0)  # a cell with no model of its own has that of the one before
    batches: dict[tuple[int, int, int], list[_Cell]] = defaultdict(list)
    for item in evidence.items():
        end = item["to"].number()
        require(start < end, "the cells are out of order")
        order = None if item["order"].is_null() else item["order"].integer(0, limits.MULTIPLICITY)
        cells.append(_Cell(Interval(start, end), order))
        start = end
        if "degree" in item:
            model = item["degree"].integer(0, 3 * limits.MULTIPLICITY), item["bits"].bits(f)
        if order is not None:
            require(order <= model[0], "a cell's model has too low a degree")
            batches[order, *model].append(cells[-1])
    require(start == on.hi, "the cells do not cover the range")
    work.allow_for(len(cells))
    for (order, degree, bits), batch in batches.items():
        if order or not never_zero(f, on):
            _require_no_zero(f, order, [cell.range for cell in batch], (degree, bits), work, arithmetic)
        if order == 1:
            signs = signs_at(f, [end for cell in batch for end in cell.range], bits, arithmetic)
            for cell, left, right in zip(batch, signs[::2], signs[1::2], strict=True):
                cell.at_most = 0 if left * right > 0 else 1
    return cells


def never_zero(f: Node, on: Interval) -> bool:
    return not signs_on(f, (on,), True)[f][0] & (ZERO | TROUBLE)


class _Work:
    """Allows one series of the largest size, and beyond that only work in proportion to the certificate."""

    def __init__(self) -> None:
        self.spent, self.allowed = 0, limits.SERIES_WORK

    def allow_for(self, cells: int) -> None:
        self.allowed += cells * limits.SERIES_WORK // 1000

    def spend(self, amount: int) -> None:
        self.spent += amount
        limits.at_most(self.spent, self.allowed, "the work for these cells (size x degree x precision)")


def _require_no_zero(
    f: Node, order: int, cells: list[Interval], model: tuple[int, int], work: _Work, arithmetic: Arithmetic
) -> None:
    degree, bits = model
    per_batch = len(walk(f)) * degree**2 * _ARRAY_STEP if bits <= FLOAT_BITS else 0
    for first in range(0, len(cells), 256):
        pending = cells[first : first + 256]
        for halvings in range(_HALVINGS + 1):
            work.spend(len(pending) * series.cost(f, degree, bits) + per_batch)
            if not (failed := may_vanish_on(f, order, pending, degree, bits, arithmetic)):
                break
            require(halvings < _HALVINGS, f"derivative {order} may vanish near {brief(failed[0].mid)}")
            pending = [half for cell in failed for half in cell.halves()]


class _Crossings:
    """Roots shown by a change of sign, gathered so that they are checked in batches."""

    def __init__(self, factors: Factors) -> None:
        self.factors = factors
        self.batches: dict[tuple[int, int], list[Interval]] = defaultdict(list)

    def expect(self, enclosure: Interval, root: Field) -> dict[int, int]:
        index = root["crossing"].integer(0, len(self.factors) - 1)
        self.batches[index, root["bits"].bits(self.factors[index][0])].append(enclosure)
        return {index: 1}

    def check(self, arithmetic: Arithmetic) -> None:
        for (index, bits), enclosures in self.batches.items():
            signs = signs_at(self.factors[index][0], [end for e in enclosures for end in e], bits, arithmetic)
            for enclosure, left, right in zip(enclosures, signs[::2], signs[1::2], strict=True):
                if left * right >= 0:
                    raise NotProved(f"no change of sign is shown near {brief(enclosure.mid)}")


def _exact_root(factors: Factors, enclosure: Interval, root: Field, context: Context) -> dict[int, int]:
    """Orders to which factors vanish at one point of the enclosure: the point where `function` equals `equals`."""
    shared, near = walk(*(f for f, _ in factors)), root["near"].range()
    pinned, constant = read_function(root["function"], 1, shared), read_function(root["equals"], 1, shared)
    require(
        pinned.size == constant.size == 1 and T not in walk(constant), "a point needs one function and one constant"
    )
    bits = root["bits"].bits(pinned, constant)
    require(enclosure.covers(near), "the exact point lies outside its enclosure")
    if not (pinned == T and near == (rational(constant),) * 2):
        difference = build.sub(pinned, constant)
        with context.arithmetic.at(bits, smooth=True) as balls:
            continuous = balls.finite(run(difference, balls, {T: balls.boxes([(near,)])})).all()
        left, right = signs_at(difference, near, bits, context.arithmetic)
        require(continuous and left * right < 0, "the exact point is not shown to exist")
    orders = {
        i: k
        for i, k in enumerate(item.integer(0, limits.MULTIPLICITY) for item in root["orders"].items(len(factors)))
        if k
    }
    for i, k in orders.items():
        zeros = [(j, Fraction(0)) for j in range(k)]
        exact = has_exact_coefficients(factors[i][0], (pinned, constant), near, zeros, bits, context.arithmetic)
        require(exact, f"the coefficients near {brief(near.mid)} are not shown to be exactly zero")
    return orders


def _require_rest_unresolved(factors: Factors, covers: list[list[_Cell]], unresolved: list[Unresolved]) -> None:
    starts, counts = [region.lo for region, _ in unresolved], [0.0] * len(unresolved)
    for (_, power), cover in zip(factors, covers, strict=True):
        for cell in cover:
            if cell.found != cell.at_most:
                i = bisect_right(starts, cell.range.lo) - 1
                listed = not cell.found and i >= 0 and unresolved[i][0].covers(cell.range)
                require(listed, f"the zeros near {brief(cell.range.mid)} are not accounted for")
                counts[i] += float("inf") if cell.at_most is None else cell.at_most * power
    for (region, at_most), count in zip(unresolved, counts, strict=True):
        require(at_most is None or at_most >= count, f"there may be more than {at_most} zeros near {brief(region.mid)}")
