"""Questions that only proof folders ask, read from a claim's table.

Each is stated here and again by its prover, since a prover is not trusted to say what was asked.
"""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

from analytic_check import numbers
from analytic_check.elaborate.certificate import certificate_json, replay
from analytic_check.errors import InputError
from analytic_check.kernel import Claim, Json, box_json, point_json
from analytic_check.network import build
from analytic_check.proof_graph.command_questions import audited
from analytic_check.proof_graph.formulas import Formulas
from analytic_check.proof_graph.model import Question
from analytic_check.proof_graph.subjects import Subject
from analytic_check.proof_graph.tables import Table, as_list, as_texts
from analytic_check.readers.typography import quoted
from analytic_check.readers.values import read_number, read_point
from analytic_check.search.fitting.basin import prove_basin
from analytic_check.search.inequalities.sign import prove_sign
from analytic_check.search.weights import formulas as in_weights
from analytic_check.search.weights.rank import prove_rank
from analytic_check.theories.weights import STEP_SIZE, formula_json


def _question(kind: str, subject: Subject, asked: Json, prover: Callable[[], Claim]) -> Question:
    return Question(kind, subject.problem, {kind: asked}, lambda: certificate_json([prover()]))


def _positive(value: Any) -> Fraction:
    if (number := read_number(value)) <= 0:
        raise InputError("it must be positive")
    return number


def _sign(table: Table, subject: Subject) -> Question:
    subject.require_values()
    box = subject.box(table)
    return _question("sign", subject, {"box": box_json(box)}, lambda: prove_sign(subject.problem, box))


def _identity(table: Table, subject: Subject) -> Question:
    formula = table.read("equals", Formulas(table, subject).read)
    box = subject.box(table)
    parts = subject.problem, box, subject.learned, formula
    asked = {"box": box_json(box), "learned": subject.learned, "formula": formula_json(subject.problem, formula)}
    return _question("identity", subject, asked, lambda: in_weights.prove_identity(*parts))


def _forced(table: Table, subject: Subject) -> Question:
    if set(subject.problem.relations) != {"="}:
        raise table.error("constraint", "only equalities can be shown to be forced")
    fit, box = subject.fit(table), subject.box(table)
    multipliers = table.read("multipliers", Formulas(table, subject).read)
    asked = {"box": box_json(box), **fit.to_json()}
    return _question("forced", subject, asked, lambda: in_weights.prove_forced(fit, box, multipliers))


def _descent(table: Table, subject: Subject) -> Question:
    formulas, rates, after = Formulas(table, subject, {"eta": STEP_SIZE}), table.table("decay"), table.table("after")
    if not after.content:
        raise table.error("", 'give the values after a step, as in after = { a = "a - eta*a" }')
    pairs = []
    for quantity in after.content:
        with after.blaming(quantity):
            pairs.append((formulas.read(quantity), after.read(quantity, formulas.read)))
            if pairs[-1][0].size != pairs[-1][1].size:
                raise InputError("the quantity and its value differ in size")
    decay = {name: rates.read(name, _positive) for name in rates.content}
    quantities, values = map(build.concat, zip(*pairs, strict=True))
    fit = subject.fit_without_repeats(table)
    asked = {
        **fit.to_json(),
        "decay": {name: numbers.to_text(rate) for name, rate in decay.items()},
        "quantities": formula_json(subject.problem, quantities),
        "after": formula_json(subject.problem, values),
    }
    return _question("descent", subject, asked, lambda: in_weights.prove_descent(fit, decay, quantities, values))


def _rank(table: Table, subject: Subject) -> Question:
    subject.require_values()

    def tensors(value: Any) -> list[str]:
        if unknown := [name for name in as_texts(value) if name not in subject.learned]:
            raise InputError(f"{quoted(unknown[0])} is not a learned tensor; those are {', '.join(subject.learned)}")
        return list(dict.fromkeys(as_texts(value)))

    def points(value: Any) -> list[list[str]]:
        found = [point_json(read_point(item)) for item in as_list(value)]
        if {len(point) for point in found} != {subject.problem.inputs}:
            raise InputError(f"a list of points with {subject.problem.inputs} coordinates each is needed")
        return found

    if ("inputs" in table) == ("data" in table):
        raise table.error("", "give either inputs or data")
    if "inputs" in table:
        asked: Json = {"of": "outputs", "inputs": table.read("inputs", points)}
    else:
        asked = {"of": "fit", **subject.fit_without_repeats(table).to_json()}
        if "step" in table:
            asked |= {"of": "step", "step": numbers.to_text(table.read("step", _positive))}
    asked["learned"] = table.read("in", tensors, subject.learned)
    return _question("rank", subject, asked, lambda: prove_rank(subject.problem, asked))


def _basin(table: Table, subject: Subject) -> Question:
    subject.require_values()
    fit, box, step = subject.fit_without_repeats(table), subject.box(table), table.read("step", _positive)

    def search() -> Json:
        found = {claim.kind: claim for claim in replay(audited(subject, box, fit, "learnability"))}
        if "interpolant" not in found or found["interpolant"].statement["verdict"] != "yes":
            raise InputError("no interpolant is certified near the stored weights")
        return certificate_json(prove_basin(found["interpolant"], found["learnability"], step))

    asked = {"interpolant": fit.to_json(), "basin": {"box": box_json(box), "step": numbers.to_text(step)}}
    return Question("basin", subject.problem, asked, search)


QUESTIONS: dict[str, Callable[[Table, Subject], Question]] = {
    "sign": _sign,
    "identity": _identity,
    "forced": _forced,
    "descent": _descent,
    "rank": _rank,
    "basin": _basin,
}
