"""Evidence for `HasRadius`."""

import math
from fractions import Fraction

from analytic_check import limits
from analytic_check.backends.choice import FLOAT_BITS, Arithmetic
from analytic_check.elaborate.evidence import Context
from analytic_check.errors import require
from analytic_check.kernel import Fact, Field
from analytic_check.network.graph import Node, products, walk
from analytic_check.theories.taylor import HasRadius, plane, rules

MOST_PRODUCTS = 2_000  # in a graph that is evaluated on squares
_AT_ONCE = 16  # squares that are split
_FINEST = 400  # a square this many times its side from 0 is small enough


def has_radius(goal: HasRadius, evidence: Field, context: Context) -> Fact:
    f, radius, arithmetic = goal.f, goal.radius, context.arithmetic
    if radius == math.inf:
        return rules.by_entire_operations(f)
    if "radius_scale" in evidence:
        scale = evidence["radius_scale"].number()
        require(0 < radius <= scale and products(walk(f)) <= MOST_PRODUCTS, "the radius is not shown")
        return rules.by_squares(goal, scale, clear_of_singularities(f, scale, arithmetic, radius)[1], arithmetic)
    fact = rules.by_discs(f, [radius], evidence["radius_bits"].bits(f), arithmetic)
    return rules.by_shrinking(goal, fact.conclusion.radius).given(fact)


def clear_of_singularities(
    f: Node, scale: Fraction, arithmetic: Arithmetic, wanted: Fraction | None = None
) -> tuple[Fraction, set[plane.Square]]:
    """About how far from 0 f is analytic, and the squares to split to show it. The nearest in doubt are split first.

    For a `wanted` radius it works harder, since another arithmetic's balls may be wider than those of the search.
    """
    doubtful, split = list(plane.HALF_PLANE), set[plane.Square]()
    most, finest = (2 * limits.SQUARES, 64 * _FINEST) if wanted else (limits.SQUARES // 2, _FINEST)
    while doubtful and 16 * len(split) < most:
        far = 2 * (_distance(doubtful[0]) + 0.25 ** doubtful[0][0])
        near = (square for square in doubtful[:_AT_ONCE] if _distance(square) < far)
        chosen = [square for square in near if _steps(square) < finest and square[0] < plane.LEVELS]
        if chosen[:1] != doubtful[:1]:
            break
        split.update(chosen)
        new = [part for square in chosen for part in plane.parts(square)]
        new = [square for square in new if not plane.is_beyond(square, (wanted or scale) / scale)]
        with arithmetic.at(FLOAT_BITS) as balls:
            failed = [square for square, ok in zip(new, plane.analytic_on(f, new, scale, balls), strict=True) if not ok]
        doubtful = sorted([*(square for square in doubtful if square not in split), *failed], key=_distance)
    return scale * Fraction(_distance(doubtful[0]) if doubtful else 1), split


def _steps(square: plane.Square) -> float:
    _, i, j = square
    return math.sqrt(max(i, -i - 1) ** 2 + j * j)


def _distance(square: plane.Square) -> float:
    return _steps(square) / 4 ** square[0]
