"""`ac.zeros` with symbolic weights."""

from typing import Any

from analytic_check.api.network import Network, Residual
from analytic_check.api.result import VerdictResult
from analytic_check.errors import InputError
from analytic_check.kernel import Field, Json, are_rational
from analytic_check.network.calculus import is_analytic_everywhere
from analytic_check.network.problem import Problem
from analytic_check.numbers import REALS, Interval
from analytic_check.readers.constants import read_exact_range
from analytic_check.readers.data import read_data
from analytic_check.readers.values import comes_from
from analytic_check.search.answer import Answer
from analytic_check.theories.parameters import Branch, Question, branches_words, heading, read_branches


def read_question(problem: Problem, on: Any, data: Any) -> Question:
    if problem.formula or set(problem.relations) != {"="}:
        raise InputError("to ask for which weights h is identically zero, every constraint must be an equation")
    if on is not None and problem.inputs > 1:
        raise InputError(f"h has {problem.inputs} inputs, and with symbolic weights all of them count: give no range")
    span = REALS if on is None else read_exact_range(on)
    is_plain = are_rational(span) and not any(isinstance(end, float) for end in span)
    # An analytic function is zero on a range exactly if it is zero on the whole line.
    if not (is_plain or tuple(span) == REALS or is_analytic_everywhere(problem.h)):
        raise InputError("with symbolic weights and a kink or a singularity in h, the range needs rational ends")
    if data is not None and problem.notation and problem.notation.free:
        raise InputError("data does not go with a free variable here")
    found = None if data is None else read_data(data, problem.inputs, problem.network.size)
    rows = tuple(x + y for x, y in zip(found.x, found.y, strict=True)) if found else ()
    return Question(problem, Interval(*span) if is_plain else None, rows)


class ParametersResult(VerdictResult):
    def __init__(self, answer: Answer, subject: Any = None) -> None:
        super().__init__(answer)
        self.reason, self._subject = answer.reason or None, subject
        self.complete: bool = bool(answer.claim and answer.claim.statement["complete"])
        self._branches: tuple[Branch, ...] = ()
        if claim := answer.claim:
            statement = Field(claim.statement, "statement")
            self._branches = read_branches(statement["zero_when"], Question.read(claim.problem, statement).weights)

    @property
    def zero_when(self) -> list[list[Any]]:
        """The branches, each a list of sympy equations."""
        import sympy as sp

        from analytic_check.readers.symbolic import variables_of
        from analytic_check.readers.sympy_view import to_sympy

        network = self._subject.network if isinstance(self._subject, Residual) else self._subject
        own = variables_of(network) if comes_from(network, "sympy") else []
        own = list(network.parameters) if isinstance(network, Network) else own
        return [
            [sp.Eq(*(to_sympy(side, (), own)[0] for side in sides), evaluate=False) for sides in branch]
            for branch in self._branches
        ]

    def to_json(self) -> Json:
        branches = branches_words(self._claims[0].problem, self._claims[0].statement) if self._claims else []
        return {"verdict": self.verdict, "zero_when": branches, "complete": self.complete, "reason": self.reason}

    def __str__(self) -> str:
        if not self._claims:
            return f"undecided: {self.reason}"
        listed = [" and ".join(branch) for branch in self.to_json()["zero_when"] if branch]
        lines = [f"  {'or' if i else '  '} {text}" for i, text in enumerate(listed)]
        first = f"{self.verdict}: {heading(self._claims[0].problem, self._claims[0].statement)}"
        return "\n".join([first, *lines, *[f"  why: {self.reason}"] * (not self.decided), *self._about()])
