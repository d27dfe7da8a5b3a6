"""Rows of data that no weights can fit."""

from collections.abc import Iterable, Iterator, Sequence

from analytic_check import budget
from analytic_check.backends.choice import AUTO
from analytic_check.elaborate.claims import certify
from analytic_check.elaborate.interpolant import enforced_on
from analytic_check.kernel import Claim, Json, graph_json
from analytic_check.network.graph import Node
from analytic_check.network.interpreter import run
from analytic_check.numbers import Point
from analytic_check.search.answer import Answer
from analytic_check.search.fitting.combinations import Combination
from analytic_check.search.fitting.relations import Enforced, relation_text
from analytic_check.search.plain import Plain
from analytic_check.theories.fitting import FIGURES, Fit, relations, rows_out_of_range

Conflict = tuple[list[int], Json, str]  # the rows, the evidence, and the cause with {} for the rows
_MOST_NAMED = 8


def refusal(fit: Fit, conflicts: Iterable[Conflict], earlier: Sequence[Claim], names: Sequence[int]) -> Answer | None:
    """The answer "no" for the first conflict that has any rows."""
    for rows, evidence, cause in conflicts:
        if rows:
            statement = {**fit.to_json(), "verdict": "no", **dict.fromkeys(FIGURES)}
            statement["conflicting_rows"] = [row + 1 for row in rows]
            claim = certify(fit.problem, "interpolant", statement, evidence, earlier)
            return Answer(claim, f"no weights fit the data: {cause.replace('{}', rows_text(rows, names), 1)}")
    return None


def rows_text(rows: Sequence[int], names: Sequence[int]) -> str:
    shown = [str(names[row]) for row in rows[:_MOST_NAMED]] + [f"{len(rows) - _MOST_NAMED} more"] * (
        len(rows) > _MOST_NAMED
    )
    return f"row {shown[0]}" if len(rows) == 1 else f"rows {', '.join(shown[:-1])} and {shown[-1]}"


def largest_residual(relation: Node, fit: Fit) -> float:
    """About how far the labels are from satisfying a relation."""
    with AUTO.at(256) as enclosures:
        values = run(relation, enclosures, {relations.row_of(fit.problem): fit.table(enclosures)})
        return float(enclosures.bounds(enclosures.magnitude(values))[1].max())


def is_rounding(residual: float, fit: Fit) -> bool:
    """Whether so small a residual could come from labels that were saved as float32, or to six digits."""
    return bool(residual <= 1e-5 * abs(fit.labels(Plain())).max())


def among_rows(fit: Fit) -> Iterator[Conflict]:
    by_input: dict[Point, list[int]] = {}
    for index, row in enumerate(fit.rows):
        budget.tick()
        by_input.setdefault(row[: fit.problem.inputs], []).append(index)
    for rows in by_input.values():
        if any(fit.rows[row] != fit.rows[rows[0]] for row in rows[1:]):
            yield rows, {"cause": "same_inputs"}, "{} have the same inputs and different outputs"


def across_rows(fit: Fit, combinations: Sequence[Combination]) -> Iterator[Conflict]:
    for known in combinations:
        if known.constant:
            rows = sorted({equation // fit.problem.network.size for equation in known.equations})
            cause = "the architecture fixes the outputs at {}, or ties them together, and the labels disagree"
            yield rows, {"cause": "combination", **known.evidence}, cause


def with_architecture(fit: Fit, enforced: Sequence[Enforced], earlier: Sequence[Claim]) -> Iterator[Conflict]:
    for known in enforced:
        if known.identity is not None:
            rows = [i for i, sign in enumerate(relations.signs_on_data(known.relation, fit, AUTO)) if sign]
            evidence = {"cause": "relation", "relation": graph_json(known.relation), "identity": known.identity}
            miss = largest_residual(known.relation, fit)
            cause = f"the labels of {{}} break {relation_text(known.relation, fit)}, which the architecture enforces"
            yield (
                rows,
                evidence,
                f"{cause}, by up to ~{miss:.2g}{' (perhaps only by rounding)' * is_rounding(miss, fit)}",
            )

    if box := enforced_on(fit.learned, earlier):
        for index in range(len(fit.problem.relations)):
            cause = "the labels of {} break the constraint, which the architecture enforces"
            yield relations.rows_against(fit, index, box, AUTO), {"cause": "constraint", "element": index}, cause

    cause = "the labels of {} have a sign that the outputs never have, such as 0 where an output is always positive"
    yield rows_out_of_range(fit), {"cause": "range"}, cause
