"""Zeros as the search knows them, and the evidence that each exists."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

from analytic_check import budget, limits
from analytic_check.backends.choice import FLOAT_BITS
from analytic_check.elaborate import zero_count
from analytic_check.elaborate.known_signs import KnownSigns
from analytic_check.errors import NotProved
from analytic_check.network import build
from analytic_check.network.graph import Node, rational
from analytic_check.network.lines import T
from analytic_check.numbers import Interval
from analytic_check.search.points import decimal_around
from analytic_check.search.zeros.probe import Probe
from analytic_check.search.zeros.recognise import Pin, pins

RECOGNITION_BITS = 1024
_NEAR_DIGITS = 60


@dataclass(eq=False)
class Root:
    """A zero of some factors. Without a pin it is a change of sign of one factor, in its cell."""

    orders: dict[Node, int]
    cell: Interval
    guess: Fraction
    bits: int
    pin: Pin | None = None
    enclosure: Interval | None = None
    digits: int = 0

    @property
    def is_rational(self) -> bool:
        return self.pin is not None and self.pin[0] == T and rational(self.pin[1]) is not None


def exact_root(
    orders: dict[Node, int], cell: Interval, guess: Fraction, known: KnownSigns, candidates: Sequence[Pin] = ()
) -> Root | None:
    """The root at a point near the guess, if one of its descriptions makes the coefficients exactly zero."""
    for pin in candidates or pins(list(orders), guess, RECOGNITION_BITS):
        root = Root(orders, cell, guess, RECOGNITION_BITS, pin)
        if root.is_rational:
            root.guess = Fraction(rational(pin[1]) or 0)
        near = Interval(root.guess, root.guess) if root.is_rational else decimal_around(guess, _NEAR_DIGITS)
        with suppress(NotProved):
            if cell.covers(near) and zero_count.exact_root(*pin, near, list(orders.items()), root.bits, known):
                return root
    return None


def enclose(roots: Sequence[Root], digits: int, probes: dict[Node, Probe]) -> None:
    """Give each root an enclosure of at least so many digits, strictly inside its cell, or none if that fails."""
    for f, probe in probes.items():
        crossings = [root for root in roots if not root.pin and f in root.orders and root.bits == FLOAT_BITS]
        if crossings:
            _enclose_in_floats(crossings, digits, probe)
    for root in roots:
        wanted = digits
        while (not root.enclosure or root.digits < digits) and wanted <= limits.DIGITS + 500:
            budget.tick()
            _narrow(root, wanted, probes)
            wanted *= 2


def _enclose_in_floats(roots: list[Root], digits: int, probe: Probe) -> None:
    guesses = probe.float_zeros([root.cell for root in roots], [root.guess for root in roots], digits)
    for root, guess in zip(roots, guesses, strict=True):
        root.guess = guess
    roots = [root for root in roots if root.guess and digits <= 12]
    enclosures = [decimal_around(root.guess, digits) for root in roots]
    signs = probe.signs([end for enclosure in enclosures for end in enclosure])
    for root, enclosure, left, right in zip(roots, enclosures, signs[::2], signs[1::2], strict=True):
        if left[0] * right[0] < 0 and _strictly_inside(enclosure, root.cell):
            root.enclosure, root.digits, root.bits = enclosure, digits, max(left[1], right[1])


def _narrow(root: Root, digits: int, probes: dict[Node, Probe]) -> None:
    if root.is_rational:
        root.enclosure, root.digits = Interval(root.guess, root.guess), 10 * limits.DIGITS
        return
    probe = probes[next(iter(root.orders))]
    probe = Probe(build.sub(*root.pin), probe.known) if root.pin else probe
    bracket = decimal_around(root.guess, _NEAR_DIGITS) if root.pin else root.cell
    if bracket.holds(Fraction(0)) and not probe.signs([Fraction(0)])[0][0]:
        enclosure = Interval(-(unit := Fraction(1, 10 ** (digits + 1))), unit)
    else:
        root.guess, bits = probe.precise_zero(bracket, root.guess, int(3.33 * digits) + 16, root.bits)
        root.bits, enclosure = max(root.bits, bits), decimal_around(root.guess, digits)
    left, right = probe.known.signs(probe.f, enclosure, root.bits)
    if left * right < 0 and _strictly_inside(enclosure, root.cell):
        root.enclosure, root.digits = enclosure, digits


def near_of(root: Root) -> Interval:
    """The tiny range in which the kernel looks for a pinned point."""
    assert root.enclosure
    return root.enclosure if root.digits >= _NEAR_DIGITS else decimal_around(root.guess, _NEAR_DIGITS)


def _strictly_inside(inner: Interval, outer: Interval) -> bool:
    return outer.lo < inner.lo and inner.hi < outer.hi
