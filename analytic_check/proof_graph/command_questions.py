"""Questions that `taylor`, `zeros`, `audit` and `bound` answer, read from a claim's table."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import analytic_check as ac
from analytic_check import limits, numbers
from analytic_check.api.lines import read_line, read_place
from analytic_check.api.parameters import read_question
from analytic_check.api.result import Result
from analytic_check.api.zero_set import read_sides
from analytic_check.errors import NotProved
from analytic_check.kernel import Json, box_json, point_json, sides_json, tensor_json
from analytic_check.numbers import REALS, Box
from analytic_check.proof_graph.exact_values import expecting_branches, expecting_conditions, expecting_values
from analytic_check.proof_graph.matching import read_expectation
from analytic_check.proof_graph.model import Question
from analytic_check.proof_graph.subjects import Subject
from analytic_check.proof_graph.tables import Table, as_flag, as_table
from analytic_check.readers.constants import read_exact_point, read_exact_range
from analytic_check.readers.values import read_count, read_number, read_point
from analytic_check.readers.violations import violation_of
from analytic_check.theories.fitting import Fit
from analytic_check.theories.taylor import terms


def _certificate(result: Result, kind: str, reason: str | None) -> Json:
    found = result.certificate
    if not found or all(claim["kind"] != kind for claim in found["claims"]):
        raise NotProved(f"the question stayed undecided: {reason}")
    return found


def _line(table: Table, subject: Subject) -> tuple[dict[str, Any], Json]:
    """The line as the commands take it, and as their statements write it."""
    subject.require_values()
    line = {key: table.read(key, read_point, None) for key in ("at", "direction")}
    steps = table.read("weight_direction", as_table, None)
    found = read_line(subject.problem, line["at"], line["direction"], steps)
    moves = {name: tensor_json(step) for name, step in found.weight_direction.items()}
    stated = {"at": point_json(found.at), "direction": point_json(found.direction), "weight_direction": moves or None}
    return {**line, "weight_direction": steps}, stated


def _digits(table: Table, default: int) -> int:
    return table.read("digits", lambda value: read_count(value, "digits", limits.DIGITS), default)


def _taylor(table: Table, subject: Subject) -> Question:
    problem, steps = subject.problem, table.read("weight_direction", as_table, None)
    at, direction = table.read("at", read_exact_point, None), table.read("direction", read_point, None)
    place = read_place(problem, at, direction, steps)
    order = table.read("order", lambda value: read_count(value, "the order", limits.ORDER, 0))
    asked, removable = {"order": order, "digits": _digits(table, 30)}, table.read("removable", as_flag, False)
    stated = {"direction": None, "weight_direction": None, **place.to_json(), **asked}
    count = len(terms.all_powers(problem.inputs, order)) if stated["direction"] is None else order + 1
    expect = table.read("expect", read_expectation)
    by_value = {"conditions": expecting_conditions(count, expect.get("conditions", []))}
    if "exact" in expect:
        by_value["exact"] = table.read("expect", lambda _: expecting_values(problem, count, expect["exact"]))

    def search() -> Json:
        options: Json = {"direction": direction, "weight_direction": steps, "exact": "exact" in expect}
        result = ac.taylor(problem, place.at, order, asked["digits"], **options, removable=removable, timeout=None)
        return _certificate(result, "taylor", result.reason)

    return Question("taylor", problem, {"taylor": stated}, search, {} if removable else {"removable": False}, by_value)


def _zero_when(table: Table, subject: Subject) -> Question:
    on, rows = table.read("on", read_exact_range, None), list(subject.fit(table).rows) if "data" in table else None
    on, expect = on and tuple(on), table.read("expect", read_expectation)
    with table.blaming():
        asked = {"zeros": read_question(subject.problem, on, rows).to_json()}
    by_value = {}
    if "zero_when" in expect:
        by_value["zero_when"] = table.read("expect", lambda _: expecting_branches(expect["zero_when"]))

    def search() -> Json:
        result = ac.zeros(subject.problem, on, data=rows, timeout=None)
        return _certificate(result, "zeros", result.reason)

    return Question("zeros", subject.problem, asked, search, {"complete": True}, by_value)


def _zero_set(table: Table, subject: Subject) -> Question:
    sides = table.read("box", lambda value: read_sides(subject.problem, value))

    def search() -> Json:
        result = ac.zeros(subject.problem, list(map(tuple, sides)), timeout=None)
        return _certificate(result, "zeros", result.reason)

    return Question("zeros", subject.problem, {"zeros": {"box": sides_json(sides)}}, search, {"verdict": "nonzero"})


def _zeros(table: Table, subject: Subject) -> Question:
    if not subject.problem.has_values:
        return _zero_when(table, subject)
    if "box" in table and subject.problem.inputs > 1:
        return _zero_set(table, subject)
    (line, stated), on, digits = _line(table, subject), table.read("on", read_exact_range, REALS), _digits(table, 15)

    def search() -> Json:
        result = ac.zeros(subject.problem, tuple(on), digits, **line, timeout=None)
        return _certificate(result, "zeros", result.reason)

    # A function that is identically zero, or not analytic, also has an empty list of zeros.
    asked = {"zeros": {**stated, "on": sides_json([on])[0], "digits": digits}}
    return Question("zeros", subject.problem, asked, search, {"verdict": "nonzero", "unresolved": []})


def audited(subject: Subject, box: Box, fit: Fit | None, kind: str, assume: Sequence[str] = ()) -> Json:
    """The audit's certificate, which holds a claim of that kind."""
    constraints = subject.constraints or subject.problem.constraints
    result = ac.audit(subject.network, constraints, box, fit and list(fit.rows), assume=assume or None, timeout=None)
    return _certificate(result, kind, getattr(result, kind).reason)


def _of_model(kind: str, table: Table, subject: Subject) -> Question:
    scope, asked = subject.scope(table)
    if kind == "inductive_bias":
        asked["learned"] = subject.learned
    else:
        subject.require_values()
    # A margin in the weights names the tensors that may move.
    search = partial(audited, subject, fit=None, kind=kind, **scope)
    return Question(kind, subject.problem, {kind: asked}, search, {"learned": subject.learned})


def _interpolant(table: Table, subject: Subject) -> Question:
    subject.require_values()
    fit = subject.fit(table)
    search = partial(audited, subject, fit.box, fit, "interpolant")
    return Question("interpolant", subject.problem, {"interpolant": fit.to_json()}, search)


def _learnability(table: Table, subject: Subject) -> Question:
    subject.require_values()
    fit, box = subject.fit(table), subject.box(table)
    asked = {"interpolant": fit.to_json(), "learnability": {"box": box_json(box), "learned": subject.learned}}
    search = partial(audited, subject, box, fit, "learnability")
    return Question("learnability", subject.problem, asked, search, {"within_pattern": False})


def _of_violation(kind: str, table: Table, subject: Subject) -> Question:
    subject.require_values()
    problem, gap = violation_of(subject.problem), table.read("gap", read_number, "0.01")
    if kind == "volume":
        options: Json = {"box": subject.box(table), "volume": table.read("eps", read_number)}
        asked: Json = {"box": box_json(options["box"]), "eps": numbers.to_text(options["volume"])}
    else:
        options, asked = subject.scope(table)
        options["tol"] = tol = table.read("tol", read_number, None)
        asked["tol"] = None if tol is None else numbers.to_text(tol)

    def search() -> Json:
        result = ac.bound(problem, gap=gap, **options, timeout=None)
        return _certificate(result, kind, result.reason or "the search did not finish")

    return Question(kind, problem, {kind: asked}, search)


WITH_LOGIC = ("analytic", "inductive_bias", "satisfied", "bound")
QUESTIONS: dict[str, Callable[[Table, Subject], Question]] = {
    "taylor": _taylor,
    "zeros": _zeros,
    **{kind: partial(_of_model, kind) for kind in ("analytic", "inductive_bias", "satisfied")},
    "interpolant": _interpolant,
    "learnability": _learnability,
    **{kind: partial(_of_violation, kind) for kind in ("bound", "volume")},
}
