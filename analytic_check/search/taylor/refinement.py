"""Enclosures of Taylor coefficients to a wanted number of digits, with the zeros among them proved."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from fractions import Fraction

from analytic_check import budget, limits
from analytic_check.backends.choice import AUTO
from analytic_check.elaborate.coefficients import exact_coefficients
from analytic_check.elaborate.evidence import Context
from analytic_check.elaborate.taylor import MIRROR_DERIVATIVES, symmetric
from analytic_check.elaborate.zero_test import attempt
from analytic_check.errors import NotProved, OutOfTime, require
from analytic_check.kernel import Fact, Field, Json
from analytic_check.network.graph import Node, products, walk
from analytic_check.numbers import Interval, has_text, to_text
from analytic_check.theories.taylor import ORIGIN, at_origin, is_narrow, rules, series

_ZERO = Fraction(0)
_EXTRA_BITS = 12_000  # how far precision rises for a coefficient that can be neither proved zero nor told from it


class Refinement:
    def __init__(self, h: Node, order: int, digits: int, bits: int) -> None:
        self.h, self.order, self.digits, self.bits = h, order, digits, bits
        self.most_bits = min(limits.BITS // 2, 4 * bits + _EXTRA_BITS)
        self.zeros: set[int] = set()
        self.vanishing: Json | None = None
        self._series: dict[int, Fact | None] = {}  # by precision
        self._exact: dict[int, Fact] = {}  # likewise

    def enclosures(self, bits: int) -> tuple[Interval, ...]:
        """The coefficients, or none at all unless h is shown to be analytic."""
        if bits not in self._series:
            self._series[bits] = attempt(rules.by_series, self.h, self.order, bits, AUTO)
        return fact.conclusion.coefficients if (fact := self._series[bits]) else ()

    def finish(self) -> tuple[tuple[Interval, ...], list[Fact]]:
        """The coefficients to state, and the facts that show them."""
        tried_algebra = False
        while True:
            found = self.enclosures(self.bits)
            doubtful = [k for k, c in enumerate(found) if c.lo != c.hi and c.holds(_ZERO) and k not in self.zeros]
            if doubtful and not tried_algebra:
                tried_algebra = True
                with suppress(OutOfTime), budget.searching(0.5):
                    self._prove_zeros(doubtful)
                continue
            stated = tuple(ORIGIN if k in self.zeros else to_state(c, self.digits) for k, c in enumerate(found))
            narrow = found and all(is_narrow(c, self.digits) for c in stated)
            affordable = series.cost(self.h, self.order, 4 * self.bits) < limits.SERIES_WORK / (20 if narrow else 1)
            if (narrow and not doubtful) or 2 * self.bits > self.most_bits or not affordable:
                break
            self.bits *= 2
        if not found:
            raise NotProved("the point cannot be told from a singularity, or a coefficient is too large to write")
        if not narrow or not all(has_text(end) for c in stated for end in c):
            raise NotProved(f"the coefficients do not reach {self.digits} digits within the limits")
        # A replay has only the last precision, so the algebra must succeed at that.
        facts = [
            self._exact.get(self.bits) or exact_coefficients(f.conclusion, self.bits, AUTO)
            for f in self._exact.values()
        ]
        if self.vanishing:
            facts.append(symmetric(self.h, self.order, Field(self.vanishing, "evidence"), Context()))
        return stated, [*facts, *filter(None, [self._series[self.bits]])]

    def _prove_zeros(self, doubtful: list[int]) -> None:
        """By a symmetry if there is one, since that settles any order at once, and else coefficient by coefficient."""
        sharper = self.enclosures(2 * self.bits)
        doubtful = [k for k in doubtful if not sharper or sharper[k].holds(_ZERO)]
        if doubtful and (self.order > 24 or products(walk(self.h)) > 200):
            self._find_symmetry(set(doubtful) | {k for k, c in enumerate(sharper) if c == ORIGIN})
        rest = [k for k in doubtful if k not in self.zeros]
        count = len(rest)
        # Some may be tiny and not zero, or beyond the algebra. Those of low order are the cheapest.
        while count and not self._all_zero(rest[:count]):
            count //= 2
        self.zeros |= set(rest[:count])
        for k in rest[count : count + 40]:
            if self._all_zero(sorted({k} | (self.zeros & set(rest)))):
                self.zeros.add(k)

    def _all_zero(self, orders: list[int]) -> bool:
        with suppress(NotProved):
            self._exact[self.bits] = exact_coefficients(
                at_origin(self.h, ((k, _ZERO) for k in orders)), self.bits, AUTO
            )
            return True
        return False

    def _find_symmetry(self, possible: set[int]) -> None:
        from analytic_check.search.algebra.identity import find_identity

        for parity in (None, 0, 1):
            orders = [k for k in range(self.order + 1) if parity in (None, k % 2)]
            start = max((k + 1 for k in orders if k not in possible), default=0)
            for radius in (
                (Fraction(1, 1000), Fraction(1, 10**30)) if start <= min(MIRROR_DERIVATIVES, self.order) else ()
            ):
                (mirrored,) = rules.by_symmetry(self.h, self.order, parity, start, radius).premises
                if identity := find_identity(mirrored.f, mirrored.domain.box):
                    self.vanishing = {"parity": parity, "from": start, "radius": to_text(radius), "identity": identity}
                    self.zeros |= {k for k in orders if k >= start}
                    return


def to_state(enclosure: Interval, digits: int) -> Interval:
    """Short, and wide enough for another arithmetic."""
    if not enclosure.width and enclosure.lo.denominator.bit_length() + enclosure.lo.numerator.bit_length() < 64:
        return enclosure
    if enclosure.holds(_ZERO):
        # Another arithmetic's ball around zero may be far wider than ours.
        reach = Fraction(1, 10**digits)
        return Interval(-reach, reach) if max(-enclosure.lo, enclosure.hi) < reach else enclosure
    return enclosure.padded(digits + 2)


def to_digits(
    enclose: Callable[[int], Sequence[Interval | None]], digits: int, bits: int
) -> tuple[list[Interval], int]:
    """The enclosures to state, from a precision that is raised until they have the digits, and that precision."""
    most = min(limits.BITS // 2, 4 * bits + _EXTRA_BITS)
    while True:
        found = enclose(bits)
        stated = [to_state(c, digits) for c in found if c]
        is_last = 2 * bits > most
        is_sharp = is_last or bits > 8 * digits + 500 or not any(c.width and c.holds(_ZERO) for c in stated)
        if (
            is_sharp
            and len(stated) == len(found)
            and all(is_narrow(c, digits) and all(map(has_text, c)) for c in stated)
        ):
            return stated, bits
        require(not is_last, f"the coefficients do not reach {digits} digits within the limits")
        bits *= 2
