"""Evidence that a function has infinitely many zeros, from the period of its waves."""

import math
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

import numpy as np

from analytic_check.elaborate.domains import recurring_signs
from analytic_check.errors import NotProved
from analytic_check.kernel import Constant, Field, Json, Side, constant_json, sides_json
from analytic_check.network import build
from analytic_check.network.calculus import is_wave
from analytic_check.network.graph import Node, substitute, walk
from analytic_check.network.lines import T
from analytic_check.numbers import INFINITY, Interval
from analytic_check.readers.constants import approximately
from analytic_check.search.domains.proofs import each_proved
from analytic_check.search.plain import sample
from analytic_check.theories.domains import Recurring

_DENOMINATOR = 200
_STEPS = 240  # of one period


def recurring(f: Node, on: Side) -> tuple[Json, Node] | None:
    """With the period."""
    for sign in (sign for sign, end in zip((-1, 1), on, strict=True) if isinstance(end, float)):
        for waves, length in _families(f):
            period = build.mul(sign, length)
            for start in (16, 4096):
                ray = Interval(Fraction(start), INFINITY) if sign > 0 else Interval(-INFINITY, Fraction(-start))
                for above, below in _phases(f, waves, period, sign * start):
                    choices: Json = {"waves": [walk(f).index(wave) for wave in waves], "ray": sides_json([ray])[0]}
                    named = {"period": period, "above": above, "below": below}
                    choices |= {key: constant_json(value) for key, value in named.items()}
                    with suppress(NotProved):
                        if proofs := each_proved(recurring_signs(Recurring(f, on), Field(choices, "choices")).premises):
                            return {**choices, "proofs": proofs}, length
    return None


def _families(f: Node) -> Iterator[tuple[list[Node], Node]]:
    """Waves with an affine argument and a common period, and that period."""
    rates: dict[Node, np.ndarray] = {}
    for wave in filter(is_wave, walk(f)):
        steps = np.diff(sample(wave.args[0], np.array([[0.0], [1], [2], [3]])), axis=0)
        if np.isfinite(steps).all() and np.allclose(steps, steps[0]) and steps[0].all():
            rates[wave] = steps[0]
    tried: list[Node] = []
    for wave, (rate, *_) in rates.items():
        ratios = {other: [_simple(each / rate) for each in row] for other, row in rates.items()}
        family = [other for other, row in ratios.items() if all(row)]
        if wave not in tried and family:
            tried += family
            turns = math.lcm(*(ratio.denominator for other in family for ratio in ratios[other] if ratio))
            yield family, _period(build.element(wave.args[0], 0), float(rate), turns)


def _simple(value: float) -> Fraction | None:
    near = Fraction(value).limit_denominator(_DENOMINATOR)
    return near if abs(near - value) < 1e-10 else None


def _period(angle: Node, rate: float, turns: int) -> Node:
    if simple := _simple(rate):
        return build.mul(2 * turns / abs(simple), build.PI)
    if simple := _simple(rate / math.pi):
        return build.const(2 * turns / abs(simple))
    slope = build.sub(*(substitute(angle, {T: build.const(at)}) for at in (1, 0)))
    return build.div(build.mul(2 * turns * (1 if rate > 0 else -1), build.PI), slope)


def _phases(f: Node, waves: list[Node], period: Node, start: int) -> Iterator[tuple[Constant, Constant]]:
    """Points of one period at which f, with its waves held there, seems to be at least 0, and at most 0."""
    length, both = float(approximately(period)), build.inputs(2)
    x, phase = build.element(both, 0), build.element(both, 1)
    held = substitute(f, {T: x, **{wave: substitute(wave, {T: phase}) for wave in waves}})
    places = [[start * far, length * k / _STEPS] for k in range(_STEPS) for far in (1, 1.37, 2.9, 7.3, 19)]
    values = sample(held, np.array(places)).reshape(_STEPS, -1)
    with np.errstate(all="ignore"):
        shares = values / abs(values).max(axis=0)
    if not (shares := shares[:, np.isfinite(shares).all(axis=0)]).size:
        return
    high, low = int(shares.min(axis=1).argmax()), int(shares.max(axis=1).argmin())
    if shares[high].min() > 1e-6 and shares[low].max() < -1e-6:
        yield Fraction(f"{length * high / _STEPS:.6g}"), Fraction(f"{length * low / _STEPS:.6g}")
    for step in np.flatnonzero(abs(shares).max(axis=1) < 1e-9)[:2]:
        point = build.mul(Fraction(int(step), _STEPS), period) if step else Fraction(0)
        yield point, point
