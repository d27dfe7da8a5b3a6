"""Points of a scope that meet a condition, or come nearest to it."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import reduce
from itertools import islice, product

import numpy as np

from analytic_check import budget
from analytic_check.backends.choice import AUTO
from analytic_check.kernel import Constant
from analytic_check.network import build
from analytic_check.network.graph import Node, products, walk
from analytic_check.network.interpreter import run
from analytic_check.numbers import Box, Interval, Point
from analytic_check.search import sampling
from analytic_check.search.plain import sample
from analytic_check.theories.domains import Scope
from analytic_check.theories.lemma import NEGATIVE, POSITIVE, UNDEFINED, ZERO, All, Atom, Condition, atoms_of

_ROUNDS = 24
_KEPT = 12
_NOISE = 1e-9
_BITS = 256
_TURNS = (Fraction(1), Fraction(1, 2), Fraction(-1, 2))


def values_at(f: Node, point: Sequence[Constant]) -> list[Interval | None]:
    with AUTO.at(_BITS) as balls:
        return list(balls.ends(run(f, balls, {build.inputs(len(point)): run(build.concat(point), balls, {})})))


def _functions(condition: Condition) -> list[Node]:
    return list(dict.fromkeys(atom.f for atom in atoms_of(condition)))


def truth_at(condition: Condition, point: Sequence[Constant]) -> bool | None:
    """None if enclosures cannot tell."""
    functions = _functions(condition)
    values = dict(zip(functions, values_at(build.concat(functions), point), strict=True)) if functions else {}

    def truth(part: Condition) -> bool | None:
        if not isinstance(part, Atom):
            found, decisive = set(map(truth, part.parts)), not isinstance(part, All)
            return decisive if decisive in found else None if None in found else not decisive
        if (value := values[part.f]) is None:
            return None
        possible = NEGATIVE * (value.lo < 0) | ZERO * value.holds(Fraction(0)) | POSITIVE * (value.hi > 0)
        return False if not possible & part.signs else None if possible & ~part.signs else True

    return truth(condition)


def margins(condition: Condition, points: np.ndarray) -> np.ndarray:
    """In floats: positive where the condition holds with room to spare, and negative where it fails."""
    functions = _functions(condition)
    values = dict(zip(functions, sample(build.concat(functions), points).T, strict=True)) if functions else {}

    def margin(part: Condition) -> np.ndarray:
        if not isinstance(part, Atom):
            pick, start = (np.minimum, np.inf) if isinstance(part, All) else (np.maximum, -np.inf)
            return reduce(pick, map(margin, part.parts), np.full(len(points), start))
        value = values[part.f]
        sides = (
            side for flag, side in ((NEGATIVE, -value), (ZERO, -abs(value)), (POSITIVE, value)) if part.signs & flag
        )
        room = reduce(np.maximum, sides, np.full(len(points), -np.inf))
        return np.where(np.isnan(value), 0 if part.signs & UNDEFINED else -np.inf, room)

    return margin(condition)


def _projected(points: np.ndarray, equalities: list[Node]) -> np.ndarray:
    """Newton's steps towards the zeros of each function in turn."""
    for f in equalities * 4:
        value, step = sample(f, points), 1e-6
        slope = np.hstack([sample(f, points + step * axis) - value for axis in np.eye(points.shape[1])]) / step
        points = points - np.nan_to_num(value * slope / (slope**2).sum(axis=1, keepdims=True), posinf=0, neginf=0)
    return points


def best_points(assumed: Sequence[Condition], wanted: Condition, box: Box) -> list[Point]:
    """Points that seem to meet the assumptions, with the most room in what is wanted. Short ones come first."""
    size, inside = products(walk(*(atom.f for atom in atoms_of(wanted, *assumed)))), All(tuple(assumed))
    count, (lo, hi) = 512 if size < 20_000 else 48, sampling.float_ends(box)
    equalities = [part.f for part in assumed if isinstance(part, Atom) and part.signs == ZERO]
    random, points = np.random.default_rng(0), sampling.samples(box, count)
    with np.errstate(all="ignore"):
        for turn in range(_ROUNDS):
            budget.tick()
            points = np.clip(_projected(points, equalities), lo, hi)
            shortfall = np.maximum(-margins(inside, points) - _NOISE * bool(equalities), 0)
            best = points[np.lexsort((-margins(wanted, points), shortfall))[:_KEPT]]
            moves = random.normal(size=(count, len(box))) * (random.random((count, len(box))) < 0.7)
            reach = (hi - lo) * 0.5 ** (turn * random.random((count, 1)) + 1)
            points = np.vstack([best, best[np.arange(count) % _KEPT] + reach * moves])
        rounded = np.clip(np.vstack([best.round(digits) for digits in (0, 1, 2, 3, 4, 6, 9)] + [best]), lo, hi)
        rounded = rounded[margins(inside, rounded) >= -1e-14]
        room = np.nan_to_num(margins(wanted, rounded), neginf=-1e300, posinf=1e300)
        # Only a gain in the first six digits outweighs shortness.
        order = np.argsort(-np.sign(room) * np.round(np.log(abs(room) + 1e-300) + 700, 6), kind="stable")
    return list(dict.fromkeys(sampling.exact_point(row, box) for row in rounded[order]))


def special_points(scope: Scope, box: Box) -> Iterator[tuple[Constant, ...]]:
    """Made of 0, 1, -1, the ends and pi, where a strict relation is most likely to fail by an equality."""
    choices = []
    for ends, side in zip(scope.sides, box, strict=True):
        usual = [Fraction(value) for value in (0, 1, -1) if side.holds(Fraction(value))]
        turns = [build.mul(k, build.PI) for k in _TURNS if side.holds(k * Fraction(22, 7))]
        choices.append(dict.fromkeys([*usual, *(end for end in ends if not isinstance(end, float)), *turns]))
    return islice(product(*choices), 60)
