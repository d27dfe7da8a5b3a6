"""Evidence for `HasZeros`."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise

from analytic_check import limits
from analytic_check.backends.choice import FLOAT_BITS
from analytic_check.elaborate.coefficients import exact_coefficients
from analytic_check.elaborate.covers import regular
from analytic_check.elaborate.evidence import Context, elaborator
from analytic_check.elaborate.identity import identity
from analytic_check.elaborate.known_signs import KnownSigns, Model, WithSigns
from analytic_check.errors import NotProved, require
from analytic_check.kernel import Analytic, Domain, Fact, Field, evaluation, read_function
from analytic_check.network import build
from analytic_check.network.graph import Node, walk
from analytic_check.numbers import Interval, brief
from analytic_check.theories.taylor import series
from analytic_check.theories.zeros import cells, counting, roots
from analytic_check.theories.zeros.propositions import AtMost, Factors, HasZeros, Row

# Arithmetics overestimate differently, so a cell that one of them accepted may be halved this often in another.
_HALVINGS = 6
_BATCH = 256
_ARRAY_STEP = 20_000  # what one operation on arrays costs however few the cells, in the units of `series.cost`


@elaborator
def has_zeros(goal: HasZeros, evidence: Field, context: Context) -> Fact:
    listed = goal.zeros, goal.unresolved
    require(all(a[0] <= b[0] for part in listed for a, b in pairwise(part)), "entries are not sorted, or overlap")
    factored = _factored(goal, evidence, context)
    factors, found = factored.conclusion.factors, evidence["cells"].value
    searched = isinstance(found, WithSigns) and found.known.arithmetic == context.arithmetic
    known, work = found.known if searched else KnownSigns(context.arithmetic), _Work()
    (witness,) = known.at(goal.f, [evidence["witness"]["at"].number()], evidence["witness"]["bits"].bits(goal.f))
    covers = [
        _cover(f, goal.on, cover, work, known)
        for (f, _), cover in zip(factors, evidence["cells"].items(len(factors)), strict=True)
    ]
    rows = _roots(goal, [f for f, _ in factors], evidence["roots"], known)
    return known.closed(counting.by_counting(goal, factors, witness, covers, rows).given(factored))


def analytic_and_zero(step: Fact, evidence: Field, context: Context) -> Fact:
    """For a step whose premises say those two things of one function."""
    is_analytic, is_zero = step.premises
    analytic = regular(is_analytic, evidence["analytic"], context)
    return step.given(identity(is_zero, evidence["identity"], context, analytic=True), analytic)


def _factored(goal: HasZeros, evidence: Field, context: Context) -> Fact:
    if "factors" not in evidence:
        step = counting.as_one_factor(goal.f, goal.on)
        return step.given(regular(step.premises[0], evidence["analytic"], context))
    shared = walk(goal.f)
    factors = [
        (read_function(item["function"], 1, shared), item["power"].integer(-limits.POWER, limits.POWER))
        for item in evidence["factors"].items()
    ]
    return analytic_and_zero(counting.by_factors(goal.f, goal.on, factors), evidence, context)


class _Work:
    """Allows one series of the largest size, and beyond that only work in proportion to the certificate."""

    def __init__(self) -> None:
        self.spent, self.allowed = 0, limits.SERIES_WORK

    def allow_for(self, cells: int) -> None:
        self.allowed += cells * limits.SERIES_WORK // 1000

    def spend(self, f: Node, cells: int, degree: int, bits: int) -> None:
        per_batch = len(walk(f)) * degree**2 * _ARRAY_STEP if bits <= FLOAT_BITS else 0
        self.spent += cells * series.cost(f, degree, bits) + per_batch
        limits.at_most(self.spent, self.allowed, "the work for these cells (size x degree x precision)")


def _cover(f: Node, on: Interval, evidence: Field, work: _Work, known: KnownSigns) -> AtMost:
    cover: list[tuple[Interval, int | None, list[Row]]] = []
    start, model = on.lo, (-1, 0)  # a cell with no model of its own has that of the one before
    batches: dict[tuple[int, Model], list[int]] = defaultdict(list)
    for item in evidence.items():
        end = item["to"].number()
        require(start < end, "the cells are out of order")
        order = None if item["order"].is_null() else item["order"].integer(0, limits.MULTIPLICITY)
        if "degree" in item:
            model = item["degree"].integer(0, 3 * limits.MULTIPLICITY), item["bits"].bits(f)
        if order is not None:
            require(order <= model[0], "a cell's model has too low a degree")
            batches[order, model].append(len(cover))
        cover.append((Interval(start, end), order, []))
        start = end
    require(start == on.hi, "the cells do not cover the range, or one lies outside the range")
    work.allow_for(len(cover))
    ends: list[Sequence[Row]] = [()] * len(cover)
    for (order, model), batch in batches.items():
        ranges = [cover[i][0] for i in batch]
        if not order and (whole := known.never_zero(f, on)):
            pieces = [[whole]] * len(batch)
        else:
            parts = (ranges[first : first + _BATCH] for first in range(0, len(batch), _BATCH))
            pieces = [rows for part in parts for rows in _pieces(f, part, order, model, work, known, _HALVINGS)]
        signs = _at_ends(f, ranges, model[1], known) if order == 1 else [()] * len(batch)
        for i, rows, pair in zip(batch, pieces, signs, strict=True):
            cover[i][2].extend(rows)
            ends[i] = pair
    return known.keep(cells.by_rolle(known.keep(cells.by_gluing(f, cover)), ends))


def _pieces(
    f: Node, ranges: list[Interval], order: int, model: Model, work: _Work, known: KnownSigns, halvings: int
) -> list[list[Row]]:
    """For each range, the pieces of it on which the derivative has no zero."""
    work.spend(f, len(ranges), *model)
    rows = known.on(f, ranges, order, model)
    failed = [cell for cell, row in zip(ranges, rows, strict=True) if not row]
    if failed and not halvings:
        raise NotProved(f"derivative {order} may vanish near {brief(failed[0].mid)}")
    halves = [half for cell in failed for half in cell.halves()]
    finer = iter(_pieces(f, halves, order, model, work, known, halvings - 1) if failed else ())
    return [[row] if row else next(finer) + next(finer) for row in rows]


def _at_ends(f: Node, ranges: Sequence[Interval], bits: int, known: KnownSigns) -> Sequence[Sequence[Row]]:
    rows = known.at(f, [end for ends in ranges for end in ends], bits)
    return list(zip(rows[::2], rows[1::2], strict=True))


def _roots(goal: HasZeros, functions: list[Node], evidence: Field, known: KnownSigns) -> list[Row]:
    rows, crossings = {}, defaultdict(list)
    for i, root in enumerate(evidence.items(len(goal.zeros))):
        if "crossing" in root:
            f = functions[root["crossing"].integer(0, len(functions) - 1)]
            crossings[f, root["bits"].bits(f)].append(i)
            continue
        shared, near = walk(*functions), root["near"].range()
        pinned, constant = read_function(root["function"], 1, shared), read_function(root["equals"], 1, shared)
        orders = [item.integer(0, limits.MULTIPLICITY) for item in root["orders"].items(len(functions))]
        vanishing = [(f, k) for f, k in zip(functions, orders, strict=True) if k]
        rows[i] = exact_root(pinned, constant, near, vanishing, root["bits"].bits(pinned, constant), known)
    for (f, bits), batch in crossings.items():
        found = known.keep(roots.by_change_of_sign(f, _at_ends(f, [goal.zeros[i][0] for i in batch], bits, known)))
        rows.update((i, Row(found, place)) for place, i in enumerate(batch))
    return [rows[i] for i in range(len(rows))]


def exact_root(pinned: Node, constant: Node, near: Interval, orders: Factors, bits: int, known: KnownSigns) -> Row:
    """The functions vanish to these orders at a point of `near` where `pinned` equals the constant."""
    crossing, facts = None, []
    if pinned.size == constant.size == 1 and not roots.is_rational_point(pinned, constant, near):
        difference = build.sub(pinned, constant)
        with suppress(NotProved):  # the rule names what is missing
            facts.append(evaluation.by_balls(Analytic(difference, Domain((near,))), bits, known.arithmetic))
            ends = _at_ends(difference, [near], bits, known)
            crossing = Row(known.keep(roots.by_change_of_sign(difference, ends)), 0)
    step = roots.at_exact_point(pinned, constant, near, orders, crossing)
    try:
        facts += [exact_coefficients(goal, bits, known.arithmetic) for goal in step.premises[: len(orders)]]
    except NotProved as why:
        raise NotProved(f"the coefficients near {brief(near.mid)} are not shown to be exactly zero: {why}") from None
    return Row(known.keep(step.given(*facts)), 0)
