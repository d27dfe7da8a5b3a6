"""`ac.lemma`."""

import re
from copy import copy
from fractions import Fraction
from typing import Any

from analytic_check import budget
from analytic_check.api.result import VerdictResult, reading, resolved, time_limit
from analytic_check.errors import OutOfTime
from analytic_check.kernel import Field, Json, read_function
from analytic_check.network.graph import Node
from analytic_check.network.problem import Problem
from analytic_check.readers.logic import read_lemma
from analytic_check.search.answer import Answer
from analytic_check.search.attempts import decided_in_time
from analytic_check.search.lemma.decide import Decision
from analytic_check.theories.lemma import Lemma, value_words

_SECONDS_TO_EXPLAIN = 2


def lemma(statement: Any, assume: Any = (), *, timeout: float | None = 60) -> "LemmaResult":
    """Decide whether a statement is defined and true for all real values of its variables that meet the hypotheses.

    Each formula is text, or a sympy relation or logic. A symbol's assumptions, such as positive=True, are hypotheses.

    >>> lemma("a*sigmoid(w + b) > 0", assume="a > 0").verdict
    'yes'
    """
    with time_limit(timeout):
        try:
            with reading():
                stated = _read(resolved(statement), assume)
                decision = Decision(Problem.of_variables(len(stated.variables)), stated)
        except OutOfTime as stop:
            return LemmaResult(Answer.failed(stop))
        answer = decided_in_time(decision.answer)
        with budget.extended(_SECONDS_TO_EXPLAIN):
            if not answer.claim and (stuck := decision.stuck()):
                answer = answer.remarking(stuck)
            return LemmaResult(answer, decision.warning() if answer.verdict == "yes" else None)


def _read(statement: Any, assume: Any) -> Lemma:
    hypotheses = list(assume) if isinstance(assume, list | tuple) else [] if assume is None else [assume]
    if all(isinstance(formula, str) for formula in (statement, *hypotheses)):
        return Lemma(*read_lemma(statement, hypotheses))
    from analytic_check.readers.sympy_logic import read_sympy_lemma  # sympy is slow to import

    return Lemma(*read_sympy_lemma(statement, hypotheses))


def _exact_text(value: Node) -> str:
    """To sympy, e would be a symbol and 0.1 a float."""

    def exact(match: re.Match[str]) -> str:
        text = str(Fraction(match[1])) + (f"*10^{match[2]}" if match[2] else "")
        is_alone = match.string[: match.start()][-1:] in "(-" and match.string[match.end() :][:1] in ")"
        return text if text.isdecimal() or is_alone else f"({text})"

    return re.sub(r"([0-9.]+)(?:e([+-]?[0-9]+))?", exact, re.sub(r"\be\b", "exp(1)", value_words(value)))


class LemmaResult(VerdictResult):
    def __init__(self, answer: Answer, warning: str | None = None) -> None:
        super().__init__(answer)
        self.reason, self.warning = answer.reason, warning
        self.counterexample: dict[str, str] | None = None
        if answer.claim and (stated := answer.claim.statement)["counterexample"]:
            values = (read_function(Field(value, "value"), 0) for value in stated["counterexample"])
            self.counterexample = dict(zip(stated["variables"], map(_exact_text, values), strict=False))

    def to_json(self) -> Json:
        answer = {"verdict": self.verdict, "counterexample": copy(self.counterexample), "reason": self.reason}
        return {**answer, "warning": self.warning}

    def __str__(self) -> str:
        return f"{self.verdict}: {self.reason}" + (f"\nwarning: {self.warning}" if self.warning else "")
