"""`ac.lemma`."""

from copy import copy
from typing import Any

from analytic_check.api.result import Result, reading, resolved, time_limit
from analytic_check.errors import OutOfTime
from analytic_check.kernel import Field, Json, read_function
from analytic_check.network.problem import Problem
from analytic_check.readers.logic import read_lemma
from analytic_check.search.answer import Answer
from analytic_check.search.attempts import decided_in_time
from analytic_check.search.lemma.decide import decide_lemma
from analytic_check.theories.lemma import Lemma, value_words


def lemma(statement: Any, assume: Any = (), *, timeout: float | None = 60) -> "LemmaResult":
    """Decide whether a statement is defined and true for all real values of its variables that meet the hypotheses.

    >>> lemma("a*sigmoid(w + b) > 0", assume="a > 0").verdict
    'yes'
    """
    with time_limit(timeout):
        try:
            with reading():
                stated = Lemma(*read_lemma(resolved(statement), [assume] if isinstance(assume, str) else list(assume)))
        except OutOfTime as stop:
            return LemmaResult(Answer.failed(stop))
        problem = Problem.of_variables(len(stated.variables))
        return LemmaResult(decided_in_time(lambda: decide_lemma(problem, stated)))


class LemmaResult(Result):
    def __init__(self, answer: Answer) -> None:
        super().__init__([answer.claim])
        self.verdict, self.reason = answer.verdict, answer.reason
        self.counterexample: dict[str, str] | None = None
        if answer.claim and (stated := answer.claim.statement)["counterexample"]:
            values = (read_function(Field(value, "value"), 0) for value in stated["counterexample"])
            self.counterexample = dict(zip(stated["variables"], map(value_words, values), strict=False))

    @property
    def decided(self) -> bool:
        return self.verdict != "undecided"

    def to_json(self) -> Json:
        return {"verdict": self.verdict, "counterexample": copy(self.counterexample), "reason": self.reason}

    def __str__(self) -> str:
        return f"{self.verdict}: {self.reason}"
