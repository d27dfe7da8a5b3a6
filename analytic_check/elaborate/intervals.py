"""The steps of a lemma's proof that are about one input."""

from collections.abc import Callable
from fractions import Fraction

from analytic_check import limits
from analytic_check.elaborate.evidence import Context
from analytic_check.elaborate.zero_test import Simplifier
from analytic_check.kernel import Fact, Field, Vanishes, read_function
from analytic_check.network.graph import Node, walk
from analytic_check.theories.lemma import intervals
from analytic_check.theories.lemma.conditions import EVERY_SIGN, Entails
from analytic_check.theories.lemma.intervals import Approach, SignBetween

MOST_TERMS = 40


def by_pieces(goal: Entails, choices: Field, _: Context) -> Fact:
    axis = choices["axis"].integer(0, len(goal.domain.box) - 1)
    reasons = choices["reasons"].integers(0, len(intervals.sufficient_signs(goal, axis)) - 1)
    return intervals.by_pieces(goal, axis, _points(choices), reasons)


def _points(choices: Field) -> list[Node]:
    return [read_function(item, 0) for item in choices["points"].items()]


def _end(field: Field) -> Fraction | None:
    return None if field.is_null() else field.number()


def _node(goal: SignBetween, field: Field) -> Node:
    order = walk(goal.f)
    return order[field.integer(0, len(order) - 1)]


def _expanded(goal: SignBetween, approach: Approach, length: int, choices: Field, context: Context) -> Fact:
    simplifier = Simplifier()
    step = intervals.by_expansion(goal, approach, length, choices["bits"].bits(goal.f), context.arithmetic, simplifier)
    return step.given(
        *(simplifier.facts[p] for p in step.premises if isinstance(p, Vanishes) and p in simplifier.facts)
    )


def _by_expansion(goal: SignBetween, choices: Field, context: Context) -> Fact:
    approach = Approach(
        goal.lo if choices["lower"].flag() else goal.hi, choices["unit"].number(), choices["start"].number()
    )
    return _expanded(goal, approach, choices["terms"].integer(1, MOST_TERMS), choices, context)


def _by_factors(goal: SignBetween, choices: Field, _: Context) -> Fact:
    def factor(item: Field) -> tuple[Node, int, int]:
        power = item["power"].integer(-limits.POWER, limits.POWER)
        return read_function(item["function"], 1, walk(goal.f)), power, item["signs"].integer(0, EVERY_SIGN)

    return intervals.by_factors(goal, [factor(item) for item in choices["factors"].items()])


STEPS: dict[str, Callable[[SignBetween, Field, Context], Fact]] = {
    "splitting": lambda goal, c, _: intervals.by_splitting(goal, _points(c)),
    "intersection": lambda goal, c, _: intervals.by_intersection(
        goal, *(item.integer(0, EVERY_SIGN) for item in c["signs"].items(2))
    ),
    "enclosing": lambda goal, c, _: intervals.by_enclosing(goal, _end(c["lo"]), _end(c["hi"])),
    "monotonicity": lambda goal, c, _: intervals.by_monotonicity(
        goal, c["lower"].flag(), c["signs"].integer(0, EVERY_SIGN)
    ),
    "continuation": lambda goal, c, _: intervals.by_continuation(goal, c["part"].range()),
    "period": lambda goal, c, _: intervals.by_period(goal, read_function(c["period"], 0)),
    "undefined": lambda goal, c, _: intervals.by_undefined_part(goal, _node(goal, c["node"])),
    "factors": _by_factors,
    "expansion": _by_expansion,
    "value": lambda goal, c, context: _expanded(goal, Approach(None, Fraction(1), Fraction(1)), 1, c, context),
}
