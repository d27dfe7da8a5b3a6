"""`ac.vnnlib`."""

import os
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from analytic_check import files
from analytic_check.api.enclosure import Enclosure, ends_of
from analytic_check.api.result import VerdictResult, reading, resolved, time_limit
from analytic_check.api.subjects import network_of
from analytic_check.errors import InputError, OutOfTime
from analytic_check.explain.causes import Cause
from analytic_check.kernel import Json
from analytic_check.network.problem import Problem
from analytic_check.numbers import Point, round_nearest, to_text
from analytic_check.readers.values import described
from analytic_check.readers.vnnlib import read_property
from analytic_check.search.answer import Answer
from analytic_check.search.attempts import attempt
from analytic_check.search.executors import executor_for
from analytic_check.search.vnnlib.decide import Decision

_NO_INPUT = "the property's assertions contradict each other, as when an input's lower bound is above its upper"
_OVER_THE_REALS = "the counterexample holds over the reals, but float32 may undo it, so onnxruntime may not confirm it"


def vnnlib(
    model: Any,
    property: str | os.PathLike[str],
    *,
    result: str | os.PathLike[str] | None = None,
    output: Any = None,
    example: Any = None,
    timeout: float | None = 60,
    jobs: int = 1,
    scheduler: str | None = None,
) -> "VnnlibResult":
    """Decide whether some input meets the assertions of a VNN-LIB file: `sat` with that input, or `unsat`.

    `model`, `output` and `example` are as for `load`. `result` is where to write the competition's result file.
    """
    if not isinstance(property, str | os.PathLike):
        raise InputError(f"a property is the path of a VNN-LIB file, not {described(property)}")
    with time_limit(timeout):
        try:
            with reading():
                read = network_of(resolved(model), example, output).model
                problem = Problem.of_function(read.output, read.inputs)
                if not problem.has_values:
                    raise InputError("some weights have no value: give values with net.with_weights(...)")
                decision = Decision(problem, read_property(property, read.inputs, read.output.size))
        except OutOfTime as stop:
            found = VnnlibResult(Answer.failed(stop))
        else:
            if result is not None:
                files.check_writable(result)
            with executor_for(jobs, scheduler):
                answer = attempt(decision.answer)
            warning = _OVER_THE_REALS if decision.found and not decision.found.survives_float32 else None
            found = VnnlibResult(answer, warning if decision.cases else _NO_INPUT)
    if result is not None:
        files.write_whole(result, found._result_file())
    return found


@dataclass(frozen=True)
class Counterexample:
    x: Point
    y: tuple[Enclosure, ...]


class VnnlibResult(VerdictResult):
    def __init__(self, answer: Answer, warning: str | None = None) -> None:
        super().__init__(answer)
        self.reason, self.warning = answer.reason or None, warning
        self._timed_out, self.counterexample = Cause.TIME_LIMIT in answer.causes, None
        if answer.claim and (found := answer.claim.statement["counterexample"]):
            y = tuple(Enclosure(*ends_of(each)) for each in found["y"])
            self.counterexample = Counterexample(tuple(map(Fraction, found["x"])), y)

    def to_json(self) -> Json:
        found = self._claims[0].statement["counterexample"] if self._claims else None
        shown = found and {"x": found["x"], "y": found["y"]}
        return {"verdict": self.verdict, "counterexample": shown, "reason": self.reason, "warning": self.warning}

    def __str__(self) -> str:
        first = self._claims[0].describe() if self._claims else f"undecided: {self.reason}"
        return "\n".join([first, *[f"warning: {self.warning}"] * bool(self.warning), *self._about()])

    def _result_file(self) -> str:
        if not self.counterexample:
            return f"{self.verdict if self.decided else 'timeout' if self._timed_out else 'unknown'}\n"
        x, y = self.counterexample.x, self.counterexample.y
        values = [f"(X_{i} {_decimal(value)})" for i, value in enumerate(x)]
        values += [f"(Y_{i} {_output(value)})" for i, value in enumerate(y)]
        return "sat\n(" + "\n ".join(values) + ")\n"


def _output(value: Enclosure) -> str:
    try:
        return repr(0.0 if 0 in value else float(value))
    except OverflowError:
        return to_text(round_nearest((value.lo + value.hi) / 2, 9))


def _decimal(value: Fraction) -> str:
    """The format has no fractions."""
    return to_text(round_nearest(value, 30) if "/" in to_text(value) else value)
