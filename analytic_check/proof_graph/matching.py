"""Whether checked claims answer a step's question, and answer it as the step expects."""

import json
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from analytic_check import limits, numbers
from analytic_check.errors import InputError, NotProved, require
from analytic_check.kernel import Claim, Json
from analytic_check.proof_graph.model import Question
from analytic_check.readers.values import read_number, read_range

_FORMULAS = ("exact", "conditions", "zero_when")  # fields that their question reads


def answering(question: Question, expect: Json, claims: Sequence[Claim]) -> tuple[Claim, ...]:
    """The claims that the question asks for. Raises NotProved if they are about, or say, anything else."""
    problem = claims[0].problem
    if (formulas := question.asked.get("lemma")) and claims[0].kind == "lemma":
        stated = claims[0].statement
        if any(stated[key] != value for key, value in formulas.items()):
            raise NotProved("it is about another lemma than the step states")
        if stated["verdict"] == "no" and expect.get("verdict") == "yes":
            raise NotProved(claims[0].describe())
    require(problem.network == question.problem.network, "it is about another network than the step names")
    require(problem == question.problem, "it is about another constraint than the step names")
    require(problem.notation in (None, question.problem.notation), "it uses other names than the step does")
    chosen: list[Claim] = []
    answer: Json = {}
    for kind, asked in question.asked.items():
        found = [claim for claim in claims if claim.kind == kind]
        require(len(found) == 1, f"it must hold one claim of the kind {kind}, and holds {len(found)}")
        stated = found[0].statement
        for key, value in asked.items():
            differs = f"its {key} is {_shown(stated.get(key))}, and the step's is {_shown(value)}"
            require(stated.get(key) == value, f"it answers another question: {differs}")
        chosen += found
        answer |= stated
    _require_match(answer, {key: item for key, item in expect.items() if key not in question.by_value}, "")
    for check in question.by_value.values():
        check(chosen[-1])
    for key, value in question.unless_stated.items():
        weaker = f"its answer has {key} = {_shown(answer.get(key))}, which the step does not say that it expects"
        require(key in expect or answer.get(key, value) == value, weaker)
    return tuple(chosen)


def read_expectation(value: Any) -> Json:
    """A table of expected fields, or just the verdict."""
    expect = {"verdict": value} if isinstance(value, str) else value
    if not isinstance(expect, dict) or not expect:
        raise InputError('give the verdict, such as "yes", or a table of expected fields')
    _check_written({key: item for key, item in expect.items() if key not in _FORMULAS}, 0)
    return expect


def _check_written(expected: Any, depth: int) -> None:
    limits.at_most(depth, 8, "the nesting of an expected answer")
    if isinstance(expected, dict | list):
        for item in expected.values() if isinstance(expected, dict) else expected:
            _check_written(item, depth + 1)
    elif not isinstance(expected, bool):
        _allowed(expected)


def _allowed(expected: Any) -> tuple[Fraction | None, Fraction | None] | None:
    """The ends of `3`, `>= 3`, `<= 3` or `2:4`, and None for a word."""
    if isinstance(expected, str):
        if expected[:1].isalpha():
            return None
        if expected.startswith((">=", "<=")):
            end = read_number(expected[2:])
            return (end, None) if expected[0] == ">" else (None, end)
        if ":" in expected:
            return read_range(expected)
    return read_number(expected), read_number(expected)


def _require_match(actual: Any, expected: Any, path: str) -> None:
    mismatch = f"its answer has {path} = {_shown(actual)}, and the step expects {_shown(expected)}"
    if isinstance(expected, dict):
        require(isinstance(actual, dict), mismatch)
        for key, item in expected.items():
            if key == "within" and "lo" in actual:
                _require_match(actual, item, path)
            else:
                place = f"{path}.{key}".lstrip(".")
                require(key in actual, f"its answer has no {place[:80]}, only {', '.join(actual)}")
                _require_match(actual[key], item, place)
    elif isinstance(expected, list):
        require(isinstance(actual, list) and len(actual) == len(expected), mismatch)
        for index, (value, item) in enumerate(zip(actual, expected, strict=True)):
            _require_match(value, item, f"{path}[{index}]")
    elif isinstance(expected, bool) or (allowed := _allowed(expected)) is None:
        require(type(actual) is type(expected) and actual == expected, mismatch)
    else:
        ends = (actual.get("lo"), actual.get("hi")) if isinstance(actual, dict) else (actual, actual)
        (lo, hi), (least, most) = map(_number, ends), allowed
        require(least is None or (lo is not None and least <= lo), mismatch)
        require(most is None or (hi is not None and hi <= most), mismatch)


def _number(value: Any) -> Fraction | None:
    try:
        return numbers.from_text(str(value))
    except InputError:
        return None


def _shown(value: Any) -> str:
    text = json.dumps(value).replace('"', "")
    return text if len(text) <= 90 else f"{text[:87]}..."
