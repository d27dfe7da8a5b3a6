"""Along a line, h has these Taylor coefficients at t = 0 and at least this radius of convergence, or is singular."""

from fractions import Fraction
from itertools import compress

from analytic_check import limits
from analytic_check.backends import reals
from analytic_check.backends.choice import Arithmetic
from analytic_check.elaborate.evidence import Context
from analytic_check.elaborate.legacy import has_exact_coefficients, require_identity
from analytic_check.errors import require
from analytic_check.kernel.fields import Field
from analytic_check.kernel.memory import remembering
from analytic_check.network import build
from analytic_check.network.calculus import partial
from analytic_check.network.graph import Node, substitute
from analytic_check.network.lines import T
from analytic_check.network.problem import Problem
from analytic_check.numbers import Interval
from analytic_check.theories.analytic.singularity import require_singular
from analytic_check.theories.taylor import discs, series
from analytic_check.theories.taylor.line import is_narrow, read_line

ORIGIN = Interval(Fraction(0), Fraction(0))
MIRROR_DERIVATIVES = 3


def check(problem: Problem, statement: Field, evidence: Field, context: Context) -> None:
    h = read_line(problem, statement)
    order, digits = statement["order"].integer(0, limits.ORDER), statement["digits"].integer(1, limits.DIGITS)
    if statement["verdict"].text(("analytic", "not_analytic")) == "not_analytic":
        statement["coefficients"].items(0)
        require_singular(h, (ORIGIN,), evidence, context)
        return
    stated = [item.enclosure() for item in statement["coefficients"].items(order + 1)]
    require(all(is_narrow(enclosure, digits) for enclosure in stated), f"a coefficient has fewer than {digits} digits")
    bits = evidence["bits"].bits(h)
    balls = enclosures(h, order, bits, context.arithmetic)
    require(balls, "h is not shown to be analytic at the point")
    vanishing = _vanishing_orders(h, order, evidence, context)
    unproved = [k for k in range(order + 1) if not stated[k].covers(ORIGIN if k in vanishing else balls[k])]
    if any(stated[k].width for k in unproved) and (sharper := enclosures(h, order, 2 * bits, context.arithmetic)):
        unproved = [k for k in unproved if not stated[k].covers(sharper[k])]
    for k in unproved:
        require(
            not stated[k].width and balls[k].covers(stated[k]), f"coefficient {k} is not shown to lie in its enclosure"
        )
    exact = [(k, stated[k].lo) for k in unproved]
    require(
        not exact or has_exact_values(h, tuple(exact), bits, context.arithmetic), "a coefficient is not shown exact"
    )
    _require_radius(h, statement, evidence, context)


@remembering(2)
def enclosures(h: Node, order: int, bits: int, arithmetic: Arithmetic) -> list[Interval]:
    """The coefficients at 0, or none at all unless h is shown to be analytic there."""
    series.check_cost(h, order, bits)
    with arithmetic.reals.precision(arithmetic.working_bits(bits)):
        (balls,) = series.expand(h, arithmetic.reals.exact(0), order, arithmetic.reals)
        found = [ends for ball in balls or () if (ends := reals.ends(ball))]
    return found if len(found) == order + 1 else []


@remembering(2)
def has_exact_values(h: Node, values: tuple[tuple[int, Fraction], ...], bits: int, arithmetic: Arithmetic) -> bool:
    return has_exact_coefficients(h, (T, build.const(0)), ORIGIN, values, bits, arithmetic)


def mirrored(h: Node, parity: int | None, derivatives: int) -> Node:
    """A function that vanishes if the coefficients of that parity do, or all for None, from order `derivatives` on."""
    part = h if parity is None else build.add(h, build.mul((-1) ** parity, substitute(h, {T: build.neg(T)})))
    for _ in range(derivatives):
        part = partial(part, 1, 0)
    return part


def _vanishing_orders(h: Node, order: int, evidence: Field, context: Context) -> range:
    if "vanishing" not in evidence:
        return range(0)
    field = evidence["vanishing"]
    parity = None if field["parity"].is_null() else field["parity"].integer(0, 1)
    start, radius = field["from"].integer(0, MIRROR_DERIVATIVES), field["radius"].number()
    require(radius > 0, "the identity must hold around the point")
    require_identity(mirrored(h, parity, start), (Interval(-radius, radius),), (), field["identity"], context)
    return range(start, order + 1) if parity is None else range(start + (start + parity) % 2, order + 1, 2)


def _require_radius(h: Node, statement: Field, evidence: Field, context: Context) -> None:
    if statement["entire"].flag():
        require(statement["radius"].is_null() and discs.is_entire(h), "h is not shown to be entire")
    elif radius := statement["radius"].number():
        bits = evidence["radius_bits"].bits(h)
        known = any(radius <= larger for larger in _radii(h, bits, context.arithmetic))
        require(
            radius > 0 and (known or radii_shown(h, [radius], bits, context.arithmetic)[0]), "the radius is not shown"
        )


@remembering(2)
def _radii(h: Node, bits: int, arithmetic: Arithmetic) -> set[Fraction]:
    return set()


def radii_shown(h: Node, radii: list[Fraction], bits: int, arithmetic: Arithmetic) -> list[bool]:
    with arithmetic.at(bits) as balls:
        shown = discs.analytic_within(h, radii, balls).tolist()
    _radii(h, bits, arithmetic).update(compress(radii, shown))
    return shown
