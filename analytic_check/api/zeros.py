"""`ac.zeros`."""

from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from typing import Any, overload

from analytic_check import limits
from analytic_check.api.enclosure import Enclosure, ends_of
from analytic_check.api.lines import read_line, read_problem
from analytic_check.api.parameters import ParametersResult, read_question
from analytic_check.api.result import Result, reading, resolved, time_limit
from analytic_check.api.subjects import residual_of
from analytic_check.api.zero_set import ZeroSetResult, read_sides
from analytic_check.errors import InputError, OutOfTime
from analytic_check.kernel import Json, Side, are_rational, constant_json, sides_json
from analytic_check.numbers import INFINITY, REALS, Interval
from analytic_check.options import option
from analytic_check.readers.constants import read_exact_ranges
from analytic_check.readers.functions import parameter_names
from analytic_check.readers.values import read_count, read_point
from analytic_check.search.answer import Answer
from analytic_check.search.attempts import decided_in_time
from analytic_check.search.domains.boxes import outer_box, range_to_draw
from analytic_check.search.taylor.line import Line
from analytic_check.search.zeros.zeros import decide_zeros
from analytic_check.theories.taylor import line_words
from analytic_check.theories.zeros import unresolved_words
from analytic_check.wording.numerals import box_words


@overload
def zeros(h: Any, on: Any = None, digits: int = 15, *, parameters: Any, **keywords: Any) -> ParametersResult: ...
@overload
def zeros(h: Any, *, box: Any, **keywords: Any) -> "ZeroSetResult | ZerosResult": ...
@overload
def zeros(h: Any, on: Any = None, digits: int = 15, **keywords: Any) -> "ZerosResult": ...
def zeros(  # type: ignore[misc]  # the overloads leave the other keywords to this signature
    h: Any,
    on: Any = None,
    digits: int = 15,
    *,
    box: Any = None,
    at: Any = None,
    direction: Any = None,
    weight_direction: Any = None,
    parameters: Any = (),
    data: Any = None,
    timeout: float | None = 60,
    constraint: Any = None,
    output: Any = None,
    names: Any = None,
    let: Any = None,
    free: Any = None,
    example: Any = None,
) -> Any:
    """Decide whether h(at + t direction) is identically zero for t in the range, and otherwise find its zeros.

    The ends may be exact constants or infinite. Without `on`, the range is the whole line.
    With several inputs and no line, `on` or `box` is a box, on which h is identically zero or its zeros are a null set.
    With `constraint`, h is a network, and it and the keywords after it are as for `audit`.

    With weights that have no value, such as those named in `parameters`, it answers for which of their values h is
    identically zero and, with `data`, the network also fits those rows.

    >>> zeros("tanh(x) - x + x^3/3", on=(-1, 1)).zeros[0].multiplicity
    5
    >>> zeros("a*tanh(w*x) + tanh(x)", parameters="a, w").zero_when
    [[Eq(a, -1), Eq(w, 1)], [Eq(a, 1), Eq(w, -1)]]
    """
    if on is not None and box is not None:
        raise InputError(f"{option('on')} and {option('box')} mean the same; give one")
    digits, on = read_count(digits, "digits", limits.DIGITS), box if on is None else on
    ranges = (REALS,) if on is None else read_exact_ranges(on)
    span, has_line = ranges[0], any(part is not None for part in (at, direction, weight_direction))
    if ranges[1:] and has_line:
        raise InputError("along a line, give one range, for t; for a box, give no point and no direction")
    if span[0] == span[1] and not ranges[1:]:
        raise InputError("the range is a single point: use taylor with order 0 for the value there")
    question = line = sides = None
    with time_limit(timeout):
        try:
            with reading():
                h = residual_of(resolved(h), constraint, example, output, names, let, free, parameters)
                problem = read_problem(h, ranges if ranges[1:] else None if at is None else read_point(at), parameters)
                if not problem.has_values and has_line:
                    raise InputError(
                        "a weight has no value, and then every input counts: give no point and no direction,"
                        " or give values with net.with_weights(...)"
                    )
                if not problem.has_values:
                    question = read_question(problem, on, data)
                elif data is not None:
                    raise InputError("data is used only with symbolic weights: name them as parameters")
                elif has_line or problem.inputs == len(ranges) == 1:
                    line = read_line(problem, at, direction, weight_direction)
                else:
                    sides = read_sides(problem, list(map(tuple, ranges)))
        except OutOfTime as stop:
            if parameter_names(parameters):
                return ParametersResult(Answer.failed(stop))
            if ranges[1:]:
                return ZeroSetResult(Answer.failed(stop), None, ranges)
            return ZerosResult(Answer.failed(stop), None, span, digits)
        if question:
            from analytic_check.search.parameters.decide import decide_parameters

            return ParametersResult(decided_in_time(partial(decide_parameters, question)), h)
        if sides:
            from analytic_check.search.domains.zero_set import decide_zero_set

            return ZeroSetResult(decide_zero_set(problem, sides), problem, sides)
        assert line
        if are_rational(span):
            return ZerosResult(decide_zeros(line, Interval(*span), digits), line, span, digits)
        from analytic_check.search.domains.zeros import decide_zeros_between

        return ZerosResult(decide_zeros_between(line, span, digits), line, span, digits)


@dataclass(frozen=True)
class Zero(Enclosure):
    multiplicity: int


@dataclass(frozen=True)
class Unresolved(Enclosure):
    at_most: int | None


class ZerosResult(Result):
    def __init__(self, answer: Answer, line: Line | None, on: Side, digits: int) -> None:
        """There is no line if the time ran out in reading it."""
        super().__init__([answer.claim])
        self._line, self._ends, self._digits = line, on, digits
        self._on = outer = Interval(*on) if are_rational(on) else outer_box([on])[0]
        if answer.claim and not are_rational(on):
            self._on = range_to_draw(answer.claim)
        self.verdict, self.reason = answer.verdict, answer.reason or None
        whole = {"lo": constant_json(outer.lo), "hi": constant_json(outer.hi), "at_most": None}
        found: Json = answer.claim.statement if answer.claim else {"zeros": [], "unresolved": [whole]}
        self.infinitely_many: bool = found.get("infinitely_many", False)
        self._found = {key: found.get(key) for key in ("zeros", "unresolved", "singularity")}
        self._found |= {"infinitely_many": True} if self.infinitely_many else {}
        self.zeros = [Zero(*ends_of(zero), zero["multiplicity"]) for zero in found["zeros"]]
        self.unresolved = [Unresolved(*ends_of(region), region["at_most"]) for region in found["unresolved"]]
        self.singularity = Enclosure(*ends_of(found["singularity"])) if "singularity" in found else None

    @property
    def decided(self) -> bool:
        return all(self.infinitely_many and region.hi - region.lo == INFINITY for region in self.unresolved)

    def to_json(self) -> Json:
        return {"verdict": self.verdict, **deepcopy(self._found), "reason": self.reason}

    def __str__(self) -> str:
        return "\n".join([self._findings(), *self._about()])

    def _findings(self) -> str:
        if not (line := self._line):
            return f"undecided: {self.reason}"
        on = box_words(sides_json([self._ends]), 40)
        on = f"on {on}" if line.is_plain else f"for {line.variable} in {on} {line_words(line.to_json(), line.problem)}"
        if self.verdict != "nonzero":
            headings = {"zero": "identically zero", "not_analytic": "not analytic as written", "undecided": "undecided"}
            return f"{headings[self.verdict]} {on}: {self.reason}"
        count = f"{len(self.zeros) or 'no'} zero{'s' * (len(self.zeros) != 1)}{' found' * bool(self.unresolved)}"
        if self.infinitely_many:
            count = f"infinitely many zeros, {len(self.zeros)} of them found in {box_words(sides_json([self._on]))}"
        places = [f"{self._line.variable} = {zero.text(self._digits_for(zero))}" for zero in self.zeros]
        width = max(map(len, places), default=0)
        lines = [
            f"  {place:<{width}}  multiplicity {z.multiplicity}" for place, z in zip(places, self.zeros, strict=True)
        ]
        regions = [
            r for r in self._found["unresolved"] or () if not (self.infinitely_many and "inf" in r["lo"] + r["hi"])
        ]
        lines += [f"  unresolved: {unresolved_words(region)}" for region in regions]
        why = [] if self.decided else [f"  why: {self.reason}"]
        return "\n".join([f"analytic and not identically zero {on}, with {count}", *lines, *why])

    def _digits_for(self, zero: Zero) -> int:
        """More than were asked for, where it took more to tell two zeros apart."""
        digits = self._digits
        while zero.lo != zero.hi and (zero.hi - zero.lo) * 10 ** (digits + 3) < abs(zero.lo):
            digits += 1
        return digits
