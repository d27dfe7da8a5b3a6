"""How many terms an expansion at an end of an interval needs, and how far from the end it holds."""

from bisect import bisect_left
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

from analytic_check import limits
from analytic_check.backends.choice import AUTO
from analytic_check.elaborate.zero_test import Simplifier
from analytic_check.errors import NotProved
from analytic_check.kernel import Algebra, Exact, Json
from analytic_check.numbers import to_text
from analytic_check.search.lemma.special_points import precision_for
from analytic_check.theories.lemma import DEFINED, Approach, SignBetween, expanded_signs

_LENGTHS = (2, 4, 8, 14, 22)
_NEARNESS = (-6, -4, -2, -1, 0, 1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 14, 16, 20, 24, 32, 48, 64, 128, 256, 512, 1024, 2048)
_SHORT, _NEAR = 4, 4  # a touch that so few terms show is mild, so a cover can come within 2^-4 of it
_LEAST_START = Fraction(4)


class EndExpansion(NamedTuple):
    approach: Approach
    length: int
    bits: int
    signs: int  # that f has on the way

    def choices(self, lower: bool) -> Json:
        unit, start = to_text(self.approach.unit), to_text(self.approach.start)
        return {"lower": lower, "unit": unit, "start": start, "terms": self.length, "bits": self.bits}


def expansion_at(goal: SignBetween, lower: bool) -> EndExpansion | None:
    """One that settles the goal near that end, either way."""
    end, bits = goal.lo if lower else goal.hi, precision_for(goal.f)

    def approach(exponent: int) -> Approach:
        """From 2^-exponent away from a finite end, or from 2^exponent."""
        start = max(nearness := Fraction(2) ** exponent, _LEAST_START)
        return Approach(end, (start / nearness if end else -nearness / start) * (1 if lower else -1), start)

    def signs(exponent: int, length: int) -> int:
        with suppress(NotProved), AUTO.reals.precision(bits):
            exact = Exact(Algebra(AUTO.reals, limits.SIGN_STEPS // 2, abbreviate=False), Simplifier())
            found = expanded_signs(goal.f, approach(exponent), length, exact)
            return 0 if found == DEFINED and found & ~goal.signs else found
        return 0

    for length in _LENGTHS:
        if found := signs(_NEARNESS[-1], length):
            if end and length <= _SHORT and signs(_NEAR, length):
                return EndExpansion(approach(_NEAR), length, bits, found)
            # Terms beyond the first that counts make the remainder small on a longer way.
            length += 2 * (length > 2)
            place = bisect_left(_NEARNESS, True, 0, len(_NEARNESS) - 1, key=lambda e: bool(signs(e, length)))
            return EndExpansion(approach(_NEARNESS[place]), length, bits, found)
    return None
