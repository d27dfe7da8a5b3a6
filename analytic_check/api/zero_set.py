"""`ac.zeros` on a box in several inputs."""

from typing import Any

from analytic_check.api.enclosure import Enclosure
from analytic_check.api.lines import one_residual
from analytic_check.api.result import VerdictResult
from analytic_check.errors import InputError
from analytic_check.kernel import Field, Json, Side, sides_json
from analytic_check.network.problem import Problem
from analytic_check.numbers import Point
from analytic_check.readers.constants import read_exact_box
from analytic_check.search.answer import Answer
from analytic_check.wording.numerals import box_words, point_words


def read_sides(problem: Problem, on: Any) -> tuple[Side, ...]:
    sides = read_exact_box(on, one_residual(problem).inputs)
    if all(lo == hi for lo, hi in sides):
        raise InputError("the box is a single point: use taylor with order 0 for the value there")
    return sides


class ZeroSetResult(VerdictResult):
    def __init__(self, answer: Answer, problem: Problem | None, sides: tuple[Side, ...]) -> None:
        """There is no problem if the time ran out in reading it."""
        super().__init__(answer)
        self._problem, self._sides = problem, sides
        self.reason = answer.reason or None
        found = Field(answer.claim.statement if answer.claim else {}, "statement")
        self.x: Point | None = found["x"].point() if "x" in found else None
        place = found["singularity"].box(len(sides)) if "singularity" in found else None
        self.singularity = place and [Enclosure(*side) for side in place]

    def to_json(self) -> Json:
        found = self._claims[0].statement if self._claims else {}
        return {"verdict": self.verdict, **{key: found.get(key) for key in ("x", "singularity")}, "reason": self.reason}

    def __str__(self) -> str:
        on = f"on {box_words(sides_json(self._sides), 40)}"
        if self.verdict == "nonzero":
            lines = [f"analytic and not identically zero {on}, so its zeros are a null set"]
            lines += [f"  h is not zero at {point_words(self.to_json()['x'])}"]
        else:
            headings = {"zero": "identically zero", "not_analytic": "not analytic as written", "undecided": "undecided"}
            lines = [f"{headings[self.verdict]} {on}: {self.reason}"]
        return "\n".join([*lines, *self._about()])
