"""`ac.taylor`."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass
from fractions import Fraction
from itertools import zip_longest
from typing import Any

from analytic_check import limits
from analytic_check.api.enclosure import Enclosure, ends_of
from analytic_check.api.lines import read_place
from analytic_check.api.result import VerdictResult, reading, resolved, time_limit
from analytic_check.api.subjects import residual_of
from analytic_check.caching import cached_property
from analytic_check.errors import InputError, OutOfTime
from analytic_check.kernel import Field, Json
from analytic_check.network.graph import Node, walk
from analytic_check.readers.functions import parameter_names
from analytic_check.readers.values import read_count
from analytic_check.readers.vocabulary import CONSTANTS
from analytic_check.search.answer import Answer
from analytic_check.search.taylor.line import Centre
from analytic_check.search.taylor.taylor import decide_taylor
from analytic_check.theories.taylor import (
    Condition,
    HasFormulas,
    condition_text,
    formula_text,
    place_words,
    radius_words,
    read_formulas,
    terms,
    weights_words,
)
from analytic_check.wording.notation import with_input_words

_LONGEST = 100 * limits.COEFFICIENT_LENGTH  # the limit is on an estimate


def taylor(
    h: Any,
    at: Any,
    order: int,
    digits: int = 30,
    *,
    direction: Any = None,
    weight_direction: Any = None,
    exact: bool = False,
    parameters: Any = (),
    removable: bool = False,
    timeout: float | None = 60,
    constraint: Any = None,
    output: Any = None,
    names: Any = None,
    let: Any = None,
    free: Any = None,
    example: Any = None,
) -> "TaylorResult":
    """Enclose the Taylor coefficients in t of h(at + t direction), up to `order`.

    With several inputs and no direction, it gives the terms in all. `weight_direction` moves the weights with t:
    it maps tensor names or single weights to numbers. `exact` adds a formula for each coefficient, as does any weight
    without a value, such as one named in `parameters`. `removable` expands the continuation of h through 0/0.
    With `constraint`, h is a network, and it and the keywords after it are as for `audit`.

    >>> taylor("1/(1 - x/2)", at=0, order=2).coefficients[2].lo
    Fraction(1, 4)
    >>> taylor("a*sin(w*x)", at=0, order=3, parameters="a, w").polynomial
    -a*w**3*x**3/6 + a*w*x
    """
    order, digits = read_count(order, "the order", limits.ORDER, 0), read_count(digits, "digits", limits.DIGITS)
    with time_limit(timeout):
        try:
            with reading():
                h = residual_of(resolved(h), constraint, example, output, names, let, free, parameters)
                place = read_place(h, at, direction, weight_direction, parameters)
        except OutOfTime as stop:
            return TaylorResult(Answer.failed(stop), digits, exact=exact or bool(parameter_names(parameters)))
        in_all = isinstance(place, Centre)
        if removable and in_all:
            raise InputError("0/0 is removed only along a line: give a direction")
        exact = bool(exact or parameter_names(parameters) or not place.problem.has_values)
        answer = decide_taylor(place, order, digits, exact, removable)
        return TaylorResult(answer, digits, exact=exact, in_all=in_all, subject=h)


@dataclass(frozen=True)
class Term:
    """The coefficient of the product of (x[i] - at[i])^powers[i]."""

    powers: tuple[int, ...]
    coefficient: Enclosure | None
    exact: Any


class TaylorResult(VerdictResult):
    def __init__(
        self, answer: Answer, digits: int, *, exact: bool = False, in_all: bool = False, subject: Any = None
    ) -> None:
        super().__init__(answer)
        self._statement, self._digits = answer.claim.statement if answer.claim else {}, digits
        self._is_exact, self._in_all, self._subject = exact, in_all, subject
        self.reason = with_input_words(answer.claim.problem if answer.claim else None, answer.reason) or None
        stated = self._statement.get("coefficients", ())
        self._enclosures = None if stated is None else [Enclosure(*ends_of(c)) for c in stated]
        self.coefficients: Any = None if in_all else self._enclosures  # None also if a weight has no value
        self.entire: bool = self._statement.get("entire", False)
        self.radius = Fraction(radius) if (radius := self._statement.get("radius")) else None
        self._powers: list[tuple[int, ...]] = []
        self._formulas: tuple[Node, ...] = ()
        self._conditions: tuple[Condition, ...] = ()
        if answer.claim and self.verdict == "analytic":
            problem, order = answer.claim.problem, self._statement["order"]
            self._powers = terms.all_powers(problem.inputs, order) if in_all else [(k,) for k in range(order + 1)]
            if isinstance(proved := answer.claim.meaning[0], HasFormulas):
                self._formulas, self._conditions = proved.values, proved.conditions
                if in_all:
                    self._formulas, _ = read_formulas(problem, Field(self._statement, "statement"), len(self._powers))
        self._shows_formulas = exact and bool(self._formulas)
        _refuse_ambiguous_names(self._formulas)

    @cached_property
    def _texts(self) -> list[str]:
        shown = self._formulas if self._shows_formulas else ()
        return [formula_text(formula, _LONGEST) or "(too long to show)" for formula in shown]

    @property
    def exact(self) -> list[Any] | None:
        """Each coefficient in sympy, if formulas were asked for."""
        return list(self._view.formulas) if self._shows_formulas and not self._in_all else None

    @property
    def terms(self) -> list[Term] | None:
        """With several inputs and no direction, these take the place of `coefficients` and `exact`."""
        formulas = self._view.formulas if self._shows_formulas else ()
        rows = zip_longest(self._powers, self._enclosures or (), formulas)
        return [Term(*row) for row in rows] if self._in_all else None

    @property
    def conditions(self) -> list[Any]:
        """The sympy relations that the symbolic weights must meet. With none, the answer holds for all weights."""
        return self._view.conditions(self._conditions) if self._conditions else []

    @property
    def polynomial(self) -> Any:
        """The Taylor polynomial in sympy. A coefficient that is only enclosed is rounded to a Float."""
        if not self._powers:
            raise InputError(f"there is no Taylor polynomial: {self.reason}")
        return self._view.polynomial(self._powers, self._enclosures or (), self._digits)

    @cached_property
    def _view(self) -> Any:
        from analytic_check.api.series_view import SeriesView

        return SeriesView(self._claims[0], self._formulas, self._subject)

    def to_json(self) -> Json:
        stated = deepcopy(self._statement.get("coefficients", []))
        found = {"coefficients": stated} | ({"exact": list(self._texts)} if self._is_exact else {})
        if self._in_all:
            rows = zip_longest(self._powers, stated or (), self._texts)
            found = {"terms": [{"powers": list(p), "coefficient": c} | ({"exact": e} if e else {}) for p, c, e in rows]}
        if self._is_exact:
            found["conditions"] = [condition_text(condition, _LONGEST) for condition in self._conditions]
        radius = {"radius": self._statement.get("radius"), "entire": self.entire}
        return {"verdict": self.verdict, **found, **radius, "reason": self.reason}

    def _heading(self) -> str:
        statement, place = self._statement, place_words(self._statement, self._claims[0].problem)
        if self.verdict != "analytic":
            return f"not analytic as written {place}: {self.reason}"
        words = f"{'the continuation through 0/0 is ' * bool(statement.get('removable'))}analytic {place}"
        words += f" {weights_words(self._conditions)}" * (self._enclosures is None)
        return words if self._in_all else f"{words}, and the radius of convergence is {radius_words(statement)}"

    def __str__(self) -> str:
        if not self._statement:
            return f"undecided: {self.reason}"
        labels = [",".join(map(str, powers)) for powers in self._powers]
        width, rows = max(map(len, labels), default=0), []
        for label, c, text in zip_longest(labels, self._enclosures or (), self._texts):
            value = (
                c.text(self._digits)
                if not text
                else f"{text}  ({c.text(self._digits)})"
                if c and c.lo != c.hi
                else text
            )
            is_signed = text.startswith("-") if text else c.hi < 0
            rows.append(f"  {label:>{width}}  {' ' * (not is_signed)}{value}")
        return "\n".join([self._heading(), *rows, *self._about()])

    def _repr_html_(self) -> Any:
        # Jupyter shows LaTeX only where there is no HTML.
        return None if self._repr_latex_() else super()._repr_html_()

    def _repr_latex_(self) -> str | None:
        if not self._shows_formulas or sum(map(len, self._texts)) > limits.FORMULA_LENGTH:
            return None
        return self._view.latex(self._powers, self._conditions)


def _refuse_ambiguous_names(formulas: Sequence[Node]) -> None:
    nodes = walk(*formulas)
    names = {node.attr[0] for node in nodes if node.op == "weight"}
    if clashes := [name for name, constant in CONSTANTS.items() if name in names and constant in nodes]:
        raise InputError(f"the coefficients hold the number {clashes[0]}, so a weight cannot have that name: rename it")
