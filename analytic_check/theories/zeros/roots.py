"""Zeros that exist: by a change of sign, or at a point with an exact description."""

from collections.abc import Iterable, Sequence
from fractions import Fraction

from analytic_check.errors import NotProved, require
from analytic_check.kernel.facts import Proposition, inference
from analytic_check.kernel.propositions import Analytic, Domain
from analytic_check.network import build
from analytic_check.network.graph import Node, rational, walk
from analytic_check.network.lines import T
from analytic_check.numbers import Interval, brief
from analytic_check.theories.taylor.exact import HasCoefficients
from analytic_check.theories.zeros.cells import Inferred
from analytic_check.theories.zeros.propositions import Cited, Factors, Roots, Row, Signs


@inference
def by_change_of_sign(f: Node, pairs: Iterable[Sequence[Row]]) -> Inferred:
    """The intermediate value theorem."""
    cited, rows = Cited(), []
    for pair in pairs:
        (lo, left), (hi, right) = (cited.read(row, Signs, f) for row in pair)
        if not (lo < hi and left * right < 0):
            raise NotProved(f"no change of sign is shown near {brief((lo + hi) / 2)}")
        rows.append((Interval(lo, hi), ((f, 1),)))
    return Roots(tuple(rows)), cited.premises


def is_rational_point(pinned: Node, constant: Node, near: Interval) -> bool:
    return pinned == T and near == (rational(constant),) * 2


def vanishing_to(f: Node, order: int, pinned: Node, constant: Node, near: Interval) -> HasCoefficients:
    return HasCoefficients(f, pinned, constant, near, tuple((k, Fraction(0)) for k in range(order)))


@inference
def at_exact_point(pinned: Node, constant: Node, near: Interval, orders: Factors, crossing: Row | None) -> Inferred:
    """There is a point at which `pinned` equals the constant, and the first coefficients are 0 at any such point."""
    require(
        pinned.size == constant.size == 1 and T not in walk(constant), "a point needs one function and one constant"
    )
    cited, difference = Cited(), build.sub(pinned, constant)
    premises: list[Proposition] = [vanishing_to(f, k, pinned, constant, near) for f, k in orders]
    if not is_rational_point(pinned, constant, near):
        exists = crossing and cited.read(crossing, Roots) == (near, ((difference, 1),))
        require(exists, "the exact point is not shown to exist")
        premises += [Analytic(difference, Domain((near,))), *cited.premises]
    return Roots(((near, tuple((f, k) for f, k in orders)),)), premises
