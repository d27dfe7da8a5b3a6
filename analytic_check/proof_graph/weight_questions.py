"""Questions on all interpolants and on all runs of gradient descent, read from a claim's table."""

import importlib
from collections.abc import Callable
from functools import partial
from typing import Any

from analytic_check.elaborate.certificate import certificate_json
from analytic_check.errors import InputError
from analytic_check.kernel import Json
from analytic_check.network import build
from analytic_check.network.graph import Node
from analytic_check.proof_graph.formulas import Formulas
from analytic_check.proof_graph.model import Question
from analytic_check.proof_graph.subjects import Subject
from analytic_check.proof_graph.tables import Table
from analytic_check.readers.typography import quoted
from analytic_check.readers.values import read_range
from analytic_check.theories.weights import STEP_SIZE, Space, formula_json


def _search() -> Any:
    return importlib.import_module("analytic_check.search.weights.space")  # it needs flint, which a replay may lack


def _question(kind: str, subject: Subject, asked: Json, choices: Callable[[], Json] = dict) -> Question:
    def search() -> Json:
        return certificate_json([_search().prove_in_weights(subject.problem, kind, asked, choices())])

    return Question(kind, subject.problem, {kind: asked}, search)


def _space(table: Table, subject: Subject, formulas: Formulas) -> tuple[Space, Json]:
    margins = table.read("restrict", formulas.margins, None)
    space = Space(subject.fit_without_repeats(table), margins)
    return space, {**space.fit.to_json(), "positive": margins and formula_json(subject.problem, margins)}


def _by_tensor(table: Table, subject: Subject, formulas: Formulas, default: Callable[[Node], Node]) -> Node:
    """A value for each weight. One formula may stand for all those of a tensor."""
    if unknown := [name for name in table.content if name not in subject.learned]:
        raise table.error("", f"{quoted(unknown[0])} is not a learned tensor; those are {', '.join(subject.learned)}")
    parts = []
    for name in subject.learned:
        tensor = subject.problem.weights[name]
        part = table.read(name, formulas.read, default(tensor))
        if part.size not in (1, tensor.size):
            raise table.error(name, f"give one formula, or one for each of its {tensor.size} weights")
        parts.append(build.broadcast(part, tensor.size))
    return build.concat(parts)


def _connected(table: Table, subject: Subject) -> Question:
    formulas = Formulas(table, subject)
    space, asked = _space(table, subject, formulas)
    chart = _by_tensor(table.table("chart"), subject, formulas, lambda tensor: tensor)
    convex = table.read("convex", formulas.margins, None)

    def choices() -> Json:
        found = _search().convex_set(space, convex or space.margins, convex is not None)
        return {"chart": formula_json(subject.problem, chart), **found}

    return _question("connected", subject, asked, choices)


def _regular(table: Table, subject: Subject) -> Question:
    return _question("regular", subject, _space(table, subject, Formulas(table, subject))[1])


def _steps(value: Any) -> list[str]:
    steps = read_range(value)
    if not 0 <= steps.lo < steps.hi:
        raise InputError('give the ends of an open range of positive step sizes, such as "0:2"')
    return steps.to_pair()


def _runs(kind: str, table: Table, subject: Subject) -> Question:
    asked = {**Space(subject.fit_without_repeats(table)).fit.to_json(), "steps": table.read("steps", _steps)}
    if kind == "avoids":
        return _question(kind, subject, asked)
    formulas = Formulas(table, subject, {"eta": STEP_SIZE})
    potentials = _by_tensor(table.table("potential"), subject, formulas, lambda _: build.const(0))
    return _question(kind, subject, asked, lambda: {"potentials": formula_json(subject.problem, potentials)})


QUESTIONS: dict[str, Callable[[Table, Subject], Question]] = {
    "connected": _connected,
    "regular": _regular,
    **{kind: partial(_runs, kind) for kind in ("converges", "avoids")},
}
