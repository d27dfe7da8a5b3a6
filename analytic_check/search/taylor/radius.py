"""A lower bound on the radius of convergence."""

import math
from contextlib import suppress
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from analytic_check import budget
from analytic_check.backends.choice import AUTO, FLOAT_BITS
from analytic_check.elaborate.radius import MOST_PRODUCTS, clear_of_singularities
from analytic_check.errors import NotProved, OutOfTime
from analytic_check.kernel import Fact, Json
from analytic_check.network.calculus import is_partial, is_piecewise
from analytic_check.network.graph import Node, dependents, moving_nodes, products, symbols_in, walk
from analytic_check.network.primitives import PRIMITIVES, Entire
from analytic_check.numbers import round_down, to_text
from analytic_check.theories.taylor import HasRadius, rules

_RESCALINGS = 3
_WORTHWHILE = Fraction(101, 100)


class Radius(NamedTuple):
    fact: Fact | None  # of `HasRadius`
    evidence: Json

    @property
    def value(self) -> Any:
        return self.fact.conclusion.radius if self.fact else Fraction(0)

    def to_json(self) -> Json:
        is_entire = self.value == math.inf
        return {"radius": None if is_entire else to_text(self.value), "entire": is_entire}


def find_radius(h: Node) -> Radius:
    with suppress(NotProved):
        return Radius(rules.by_entire_operations(h), {})
    if symbols_in(h):
        return Radius(None, {})
    if _may_be_short(h):
        with suppress(OutOfTime, NotProved), budget.searching(0.5):
            if found := _by_squares(h):
                return found
    return radius_by_discs(h)


def _by_squares(h: Node) -> Radius | None:
    """None if discs do about as well, since their evidence is of format 1."""
    scale = Fraction(16)
    reach, split = clear_of_singularities(h, scale, AUTO)
    for _ in range(_RESCALINGS):
        if scale / 2**28 < reach < scale:
            break
        scale *= 4096 if reach == scale else Fraction(1, 2**24)
        reach, split = clear_of_singularities(h, scale, AUTO)
    radius = round_down(reach * Fraction(999, 1000), 4)
    if not radius or rules.by_discs(h, [radius / _WORTHWHILE], 128, AUTO).conclusion.radius:
        return None
    return Radius(rules.by_squares(HasRadius(h, radius), scale, split, AUTO), {"radius_scale": to_text(scale)})


def _may_be_short(h: Node) -> bool:
    """Discs give the true radius if each operation with a singularity has an affine argument."""
    order = walk(h)
    if products(order) > MOST_PRODUCTS or any(map(is_piecewise, order)):
        return False
    moving = moving_nodes(order)

    def bends(node: Node) -> bool:
        factors = sum(arg in moving for arg in node.args)
        return factors == {"apply": 1, "power": 1, "mul": 2, "matmul": 2}.get(node.op)

    def has_singularities(node: Node) -> bool:
        return is_partial(node) or (node.op == "apply" and not isinstance(PRIMITIVES[node.attr].continuation, Entire))

    curved = dependents(order, bends)
    return any(has_singularities(node) and node.args[0] in curved for node in order)


def radius_by_discs(h: Node) -> Radius:
    size = products(walk(h))
    # In a large network the bound is far short of the truth anyway, so it is not worth many digits.
    attempts = (
        [(FLOAT_BITS, 10, 1.0), (FLOAT_BITS, 100, 1.0), (128, 128, 1.0)]
        if size > 300
        else [(128, 128, 2e-4), (4096, 8192, 2e-4)]
    )
    for bits, span, accuracy in attempts[: None if size < 20_000 else 2]:
        with suppress(OutOfTime), budget.searching(0.5):
            # Narrow down the binary logarithm of the radius.
            low, high, count, found = -1.0 * span, 1.0 * span, 21 if bits == FLOAT_BITS else 5, None
            while high - low > accuracy:
                exponents = np.linspace(low, high, count)[bool(found) : count - bool(found)]
                radii = list(map(_power_of_two, exponents.tolist()))
                fact = rules.by_discs(h, radii, bits, AUTO)
                good = sum(radius <= fact.conclusion.radius for radius in radii)
                if not (good or found):
                    break
                low, found = (exponents[good - 1], fact) if good else (low, found)
                high = exponents[good] if good < len(radii) else high
            if found:
                radius = round_down(found.conclusion.radius * Fraction(99_999, 100_000), 4)
                fact = rules.by_shrinking(HasRadius(h, radius), found.conclusion.radius).given(found)
                return Radius(fact, {"radius_bits": bits})
    return Radius(None, {})


def _power_of_two(exponent: float) -> Fraction:
    """Roughly, and in few bits, so that it is the same with any libm."""
    whole = math.floor(exponent) - 20
    return Fraction(round(2 ** (exponent - whole)) << max(whole, 0), 1 << max(-whole, 0))
