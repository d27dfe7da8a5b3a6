"""The claim `zeros`. Around each zero a derivative keeps its sign, and in between h keeps its own."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from itertools import pairwise
from typing import Any, NamedTuple

from analytic_check.export.coq import intervals
from analytic_check.export.coq.constraints import constant, shown, throughout, within
from analytic_check.export.coq.intervals import between
from analytic_check.export.coq.module import Module, for_all, for_some
from analytic_check.export.coq.proofs import Prover
from analytic_check.export.coq.script import paired
from analytic_check.export.coq.series import ANALYTIC, HOLE, Expansion, Line, System, replaced
from analytic_check.export.coq.terms import (
    NO_ANALYTICITY,
    PI,
    TRUE,
    Skipped,
    Term,
    all_of,
    apply,
    compare,
    implies,
    number,
    raw,
    substitute,
    vector,
)
from analytic_check.kernel import Claim, End, Field, Side, read_side
from analytic_check.numbers import Interval

_HALVINGS, _FARTHEST = 45, 4
_FEW_CELLS = 100  # past which a narrower cell is tried
_SIMPLE = 10_000  # the largest denominator in a guess at an exact zero


class Zero(NamedTuple):
    enclosure: Interval
    multiplicity: int
    cell: Interval


def zeros_theorem(module: Module, claim: Claim) -> None:
    stated, statement = claim.statement, Field(claim.statement, "statement")
    if "zero_when" in stated:
        raise Skipped("sets of weights for which h is zero are not covered")
    if stated["verdict"] == "not_analytic":
        raise Skipped(NO_ANALYTICITY)
    if stated["unresolved"]:
        raise Skipped("zeros with unresolved ranges are not covered")
    line, side = Line(module, claim), read_side(statement["on"])
    variables, inside, is_defined = [*line.symbols, line.t], within(line.t, side), module.defined(line.h)
    module.omits.append(ANALYTIC)
    if not stated["zeros"]:
        holds = compare(line.h, "=" if stated["verdict"] == "zero" else "!=", 0)
        module.theorem(throughout(module, variables, [inside], all_of((is_defined, holds))))
        return
    if line.symbols:
        raise Skipped("a weight has no stored value")
    parts = [throughout(module, variables, [inside], is_defined)] if is_defined is not TRUE else []
    found = sorted((item.enclosure(), item["multiplicity"].integer(1, 10**9)) for item in statement["zeros"].items())
    system = System(line)
    zeros = list(_with_cells(line, system, found, side))
    expansion = system.follow(zeros[0].cell.lo, zeros[-1].cell.hi)
    lemmas = [_alone(line, system, expansion, zero) for zero in zeros]
    module.theorem(*parts, _no_others(line, zeros, lemmas, side))


def _with_cells(line: Line, system: System, found: list[tuple[Interval, int]], side: Side) -> Iterator[Zero]:
    """Wide cells, since h is nearly zero beside a narrow one."""
    # A cell stops at a rational end, and may reach past another.
    first, last = side
    outer = _FARTHEST * (1 + max(abs(enclosure.mid) for enclosure, _ in found))
    middles = [(a.hi + b.lo) / 2 for (a, _), (b, _) in pairwise(found)]
    walls = [first if isinstance(first, Fraction) else -outer, *middles, last if isinstance(last, Fraction) else outer]
    for (enclosure, m), (left, right) in zip(found, pairwise(walls), strict=True):
        slope = compare(system.coefficient(m, line.t), "!=", 0)
        width = Fraction(2) ** math.ceil(math.log2(float(min(right - left, Fraction(10**6))) + 1e-300))
        for reach in (width / 2**k for k in range(2, _HALVINGS)):
            lo, hi = (enclosure.lo // reach - 1) * reach, (enclosure.hi // reach + 2) * reach
            cell = Interval(min(max(lo, left), enclosure.lo), max(min(hi, right), enclosure.hi))
            probe = Prover()
            probe.introduce(between(cell.lo, line.t, cell.hi))
            probe.most_cells = _FEW_CELLS
            if probe.cheaply(slope):
                yield Zero(enclosure, m, cell)
                break
        else:
            raise Skipped("intervals do not show the sign of a derivative around a zero")


def _alone(line: Line, system: System, expansion: Expansion, zero: Zero) -> str:
    """The name of the lemma that this is the one zero in its cell."""
    (lo, hi), m, (a, b) = zero
    module, t, nonzero = line.module, line.t, compare(HOLE, "!=", 0)

    def on_cell(prover: Prover) -> str:
        smooth, *equations = expansion(prover, t, m)
        return paired([smooth, replaced(prover, equations[m], system.coefficient(m, t), nonzero)])

    regular = all_of((raw(f"smooth {line.f} {t.attr}"), substitute(nonzero, {HOLE: line.coefficient(t, m)})))
    cell, _ = module.part([t], [between(a, t, b)], regular, on_cell)
    arguments = raw(f"{line.f} {{0}} {{1}} {{2}} {{3}}", a, b, lo, hi)
    start = module.text(arguments)

    def at(prover: Prover, z: Term, nested: str) -> str:
        _, *equations = expansion(prover, z, m - 1)
        vanish = [replaced(prover, equations[k], system.coefficient(k, z), compare(HOLE, "=", 0)) for k in range(m)]
        proofs = nested, prover.prove(between(lo, z, hi)), paired([*vanish, "Logic.I"])
        return f"(at_exact_point {start} {m} {prover.text(z)} {cell} {' '.join(proofs)})"

    def exists(prover: Prover) -> str:
        nested = paired([prover.prove(compare(a, "<=", lo)), prover.prove(compare(hi, "<=", b))])
        if m == 1 and lo < hi and (crosses := prover.attempt(prover.prove, compare(line.at(lo) * line.at(hi), "<", 0))):
            return f"(by_crossing {start} {cell} {nested} {prover.prove(compare(lo, '<', hi))} {crosses})"
        for z in _guesses(zero.enclosure):
            if proof := prover.attempt(at, prover, z, nested):
                return proof
        raise Skipped("a multiple zero is exported only at a rational number, its square root or its product with pi")

    return module.part([], [], raw(f"sole_zero {start} {m}"), exists)[0]


def _near(end: End) -> Any:
    return end if isinstance(end, float | Fraction) else intervals.value(constant(end), 200)


def _guesses(enclosure: Interval) -> list[Term]:
    x = enclosure.mid
    square, turns = (q.limit_denominator(_SIMPLE) for q in (x * x, x / intervals.value(PI, 200)))
    root = apply("sqrt", square)
    guesses = [number(x.limit_denominator(_SIMPLE)), root if x > 0 else -root, number(turns) * PI]
    return [number(x)] if not enclosure.width else [z for z in guesses if enclosure.holds(intervals.value(z, 200))]


def _no_others(line: Line, zeros: list[Zero], lemmas: list[str], side: Side) -> tuple[str, Term]:
    module, t, inside = line.module, line.t, within(line.t, side)
    names = [module.variable(f"z{i}") for i in range(1, len(zeros) + 1)]
    # The enclosure of a zero at an exact end reaches past the range.
    ranges = [TRUE if all(isinstance(end, float | Fraction) for end in side) else within(z, side) for z in names]
    each = [
        all_of(
            (
                between(zero.enclosure.lo, z, zero.enclosure.hi),
                raw(f"multiplicity {line.f} {{0}} {zero.multiplicity}", z),
            )
        )
        for z, zero in zip(names, zeros, strict=True)
    ]
    listed = raw("In {0} {1}", t, vector(names))
    complete = for_all([t], implies(inside, implies(compare(line.h, "=", 0), listed)))

    def elsewhere(prover: Prover) -> None:
        prover.do(f"destruct ({shown(module, compare(line.h, '!=', 0), prover)} is_zero)")

    def in_range(prover: Prover, i: int) -> str:
        enclosure, _, (a, b) = zeros[i]
        for end in (constant(end) for end in side if not isinstance(end, float) and enclosure.holds(_near(end))):
            proofs = prover.prove(between(a, end, b)), prover.prove(compare(line.at(end), "=", 0))
            return replaced(prover, f"(eq_sym (only{i} _ {' '.join(proofs)}))", end, within(HOLE, side))
        prover.assume(between(enclosure.lo, names[i], enclosure.hi), f"(proj1 found{i})")
        return prover.prove(ranges[i])

    def prove(prover: Prover) -> str:
        for i, (z, lemma) in enumerate(zip(names, lemmas, strict=True)):
            prover.do(f"destruct {lemma} as ({z.attr} & found{i} & only{i})")
        with prover.showing(raw(module.text(complete))) as no_others:
            prover.do(f"intros {t.attr}")
            if inside is not TRUE:
                prover.introduce(inside)
            prover.do("intros is_zero")
            reached, end = (_near(end) for end in side)
            for i, (a, b) in enumerate(zero.cell for zero in zeros):
                if a > reached:
                    with _up_to(prover, t, a):
                        elsewhere(prover)
                with _up_to(prover, t, b, b >= end):
                    prover.do(f"rewrite (only{i} {t.attr} {prover.prove(between(a, t, b))} is_zero); simpl; tauto")
                reached = b
            if reached < end:
                elsewhere(prover)
        proofs = [in_range(prover, i) for i, part in enumerate(ranges) if part is not TRUE]
        prover.do(f"exists {', '.join(z.attr for z in names)}")
        return paired([*(f"found{i}" for i in range(len(zeros))), *proofs, no_others])

    return module.part([], [], for_some(names, all_of((*each, *ranges, complete))), prove)


@contextmanager
def _up_to(prover: Prover, t: Term, end: Fraction, is_last: bool = False) -> Iterator[None]:
    """The block closes the goal for t <= end, and what follows it has end <= t."""
    if is_last:
        yield
        return
    name = prover.fresh()
    prover.do(f"destruct (Rle_or_lt {t.attr} {prover.text(number(end))}) as [{name} | {name}%Rlt_le]")
    prover.lines.append("{")
    with prover.scope():
        prover.assume(compare(t, "<=", end), name)
        yield
    prover.lines.append("}")
    prover.assume(compare(end, "<=", t), name)
