"""`ac.taylor`."""

from copy import deepcopy
from fractions import Fraction
from typing import Any

from analytic_check import limits
from analytic_check.api.enclosure import Enclosure, ends_of
from analytic_check.api.lines import read_line
from analytic_check.api.result import Result, reading, resolved, time_limit
from analytic_check.errors import OutOfTime
from analytic_check.kernel import Json
from analytic_check.readers.values import read_count
from analytic_check.search.answer import Answer
from analytic_check.search.taylor.taylor import decide_taylor
from analytic_check.theories.taylor import is_axis, line_words, radius_words
from analytic_check.wording.numerals import point_words


def taylor(
    h: Any,
    at: Any,
    order: int,
    digits: int = 30,
    *,
    direction: Any = None,
    weight_direction: Any = None,
    timeout: float | None = 60,
) -> "TaylorResult":
    """Enclose the Taylor coefficients in t of h(at + t direction), up to `order`.

    `weight_direction` moves the weights with t. It maps tensor names or single weights to numbers.

    >>> taylor("1/(1 - x/2)", at=0, order=2).coefficients[2].lo
    Fraction(1, 4)
    """
    order, digits = read_count(order, "the order", limits.ORDER, 0), read_count(digits, "digits", limits.DIGITS)
    with time_limit(timeout):
        try:
            with reading():
                line = read_line(resolved(h), at, direction, weight_direction)
        except OutOfTime as stop:
            return TaylorResult(Answer.failed(stop), digits)
        return TaylorResult(decide_taylor(line, order, digits), digits)


class TaylorResult(Result):
    def __init__(self, answer: Answer, digits: int) -> None:
        super().__init__([answer.claim])
        self._statement, self._digits = answer.claim.statement if answer.claim else {}, digits
        self.verdict, self.reason = answer.verdict, answer.reason or None
        self.coefficients = [Enclosure(*ends_of(c)) for c in self._statement.get("coefficients", ())]
        self.entire: bool = self._statement.get("entire", False)
        self.radius = Fraction(radius) if (radius := self._statement.get("radius")) else None

    @property
    def decided(self) -> bool:
        return self.verdict != "undecided"

    def to_json(self) -> Json:
        found = {
            "coefficients": deepcopy(self._statement.get("coefficients", [])),
            "radius": self._statement.get("radius"),
        }
        return {"verdict": self.verdict, **found, "entire": self.entire, "reason": self.reason}

    def __str__(self) -> str:
        if not self._statement:
            return f"undecided: {self.reason}"
        place = f"at x = {point_words(self._statement['at'], 15)}"
        place = place if is_axis(self._statement) else f"at t = 0 {line_words(self._statement)}"
        if self.verdict != "analytic":
            return "\n".join([f"not analytic as written {place}: {self.reason}", *self._about()])
        radius = radius_words(self._statement)
        width = len(str(len(self.coefficients) - 1))
        rows = [f"  {k:>{width}}  {' ' * (c.hi >= 0)}{c.text(self._digits)}" for k, c in enumerate(self.coefficients)]
        return "\n".join([f"analytic {place}, and the radius of convergence is {radius}", *rows, *self._about()])
