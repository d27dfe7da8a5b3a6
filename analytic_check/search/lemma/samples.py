"""Signs of functions at many points of a box. They tell the search which steps can succeed, and prove nothing."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import reduce
from operator import or_
from typing import Any

import numpy as np

from analytic_check.backends.choice import AUTO, FLOAT_BITS
from analytic_check.network import build
from analytic_check.network.graph import Node, symbols_in
from analytic_check.network.interpreter import run, trace
from analytic_check.numbers import Box
from analytic_check.search.plain import Plain
from analytic_check.theories.lemma import NEGATIVE, POSITIVE, UNDEFINED, ZERO, All, Atom, Condition, complement

ROUND = 200  # the first points have round coordinates, where a value that may be 0 is taken to be 0
_RANDOM = 1300
_ROUND_VALUES = (0, 1, -1, 2, -2, 0.5, -0.5, 3, 0.25)
_CONFIRMING_BITS = 2048


class Samples:
    def __init__(self, box: Box) -> None:
        random, self._x = np.random.default_rng(0), build.inputs(len(box))
        ends = [[float(end) if abs(end) < 1e300 else 1e300 if end > 0 else -1e300 for end in side] for side in box]
        columns = [_coordinates(lo, hi, random) for lo, hi in ends]
        self.points = np.stack(columns, axis=1)
        self._balls: dict[Node, Any] = {}
        self._floats: dict[Node, Any] = {self._x: self.points}
        self._signs: dict[Node, np.ndarray] = {}

    def values(self, f: Node) -> np.ndarray:
        with np.errstate(all="ignore"):
            self._floats |= trace([f], Plain(), self._floats)
        return np.broadcast_to(self._floats[f], (len(self.points), 1))[:, 0]

    def signs(self, f: Node) -> np.ndarray:
        """One flag for each point, or 0 where rounding hides it."""
        if f not in self._signs:
            flags = np.zeros(len(self.points), int)
            if not symbols_in(f):
                with AUTO.at(FLOAT_BITS) as balls:
                    self._balls |= trace([f], balls, self._balls or {self._x: balls.floats(self.points)})
                    sign, finite = balls.signs(self._balls[f])[:, 0], balls.finite(self._balls[f])[:, 0]
                flags += (sign > 0) * POSITIVE + (sign < 0) * NEGATIVE
                values, doubtful = self.values(f), (flags == 0) & (np.arange(len(flags)) < ROUND)
                flags[doubtful & (abs(values) < 1e-9)] = ZERO
                flags[doubtful & ~finite & ~np.isfinite(values)] = UNDEFINED
            self._signs[f] = flags
        return self._signs[f]

    def meeting(self, conditions: Iterable[Condition]) -> np.ndarray:
        """Which points are seen to meet all of them."""
        return reduce(np.logical_and, map(self._holds, conditions), np.ones(len(self.points), bool))

    def _holds(self, condition: Condition) -> np.ndarray:
        if isinstance(condition, Atom):
            return self.signs(condition.f) & condition.signs > 0
        return self.meeting(condition.parts) if isinstance(condition, All) else self._some(condition.parts)

    def _some(self, parts: Iterable[Condition]) -> np.ndarray:
        return reduce(np.logical_or, map(self._holds, parts), np.zeros(len(self.points), bool))

    def seen(self, f: Node, assumptions: Sequence[Condition]) -> int:
        """The signs that f takes under the assumptions."""
        return reduce(or_, np.unique(self.signs(f)[self.meeting(assumptions)]).tolist(), 0)

    def refute(self, assumptions: Sequence[Condition], conclusion: Condition) -> bool:
        failure = All((*assumptions, complement(conclusion)))
        rows = np.flatnonzero(self._holds(failure))
        if not len(rows) or rows[-1] >= ROUND:
            return bool(len(rows))
        return any(may_hold(failure, build.const(self.points[row]), _CONFIRMING_BITS) for row in rows[:3])


def _coordinates(lo: float, hi: float, random: np.random.Generator) -> np.ndarray:
    ends = [end for end in (lo, hi) if abs(end) < 1e300]
    exact = [end for end in ends if Fraction(end).denominator <= 1024 and abs(end) < 1e6]
    inside = [value for value in (*_ROUND_VALUES, *exact, *exact) if lo <= value <= hi]
    spread = np.exp(random.normal(0, random.choice([0.7, 1.5, 4], _RANDOM)))
    if len(ends) == 2:
        shares = np.where(random.random(_RANDOM) < 0.7, random.random(_RANDOM), 1 / (1 + spread**2))
        others = lo + (hi - lo) * shares
    else:
        others = spread * random.choice([-1, 1], _RANDOM)
        others = np.where(others < lo, lo + spread, np.where(others > hi, hi - spread, others))
    rounded = random.choice(inside or others, ROUND)
    rounded[0] = [*inside, *others[:1]][0]
    return np.clip(np.concatenate([rounded, others]), lo, hi)


def sign_at(f: Node, point: Node, bits: int) -> int:
    """The flag of f at a constant point. A ball that holds 0 counts as 0, and one that is not finite as undefined."""
    with AUTO.at(bits) as balls:
        value = run(f, balls, {build.inputs(point.size): run(point, balls, {})})
        return {1: POSITIVE, -1: NEGATIVE}.get(int(balls.signs(value)[0, 0])) or (
            ZERO if balls.finite(value).all() else UNDEFINED
        )


def may_hold(condition: Condition, point: Node, bits: int) -> bool:
    if isinstance(condition, Atom):
        return bool(sign_at(condition.f, point, bits) & condition.signs)
    return (all if isinstance(condition, All) else any)(may_hold(part, point, bits) for part in condition.parts)
