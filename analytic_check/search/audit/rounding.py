"""Would the architecture enforce the constraints if its fixed constants were exact?"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from analytic_check import budget
from analytic_check.elaborate.audit import read_witness
from analytic_check.elaborate.claims import certify
from analytic_check.errors import InputError, NotProved, OutOfTime
from analytic_check.explain.causes import Cause
from analytic_check.kernel import Claim, Field, Json, box_json, graph_json
from analytic_check.network.graph import Node, walk
from analytic_check.network.problem import Model, Problem
from analytic_check.numbers import Box
from analytic_check.options import given
from analytic_check.search.answer import Answer
from analytic_check.search.audit.exact_constants import (
    Guess,
    linear_guesses,
    rounded_constants,
    simple_guesses,
    tensor_names,
)
from analytic_check.search.audit.folded_parameters import despite_folding
from analytic_check.search.audit.holds import find_holds
from analytic_check.search.audit.inductive_bias import hunts, witness_json
from analytic_check.search.audit.near_misses import possible_buffers
from analytic_check.search.audit.witness import easy_witness, first_violation
from analytic_check.search.points import generic_point
from analytic_check.theories.audit import fixed_constants, with_constants
from analytic_check.wording.names import names_words
from analytic_check.wording.numerals import listed, point_words
from analytic_check.wording.subject import where_defined

_LAST = 6  # constants that are tried alone


class Exact(NamedTuple):
    """Values of constants with which the constraints hold, and the evidence."""

    guesses: dict[Node, Guess]
    evidence: Json

    def words(self, problem: Problem, model: Model) -> str:
        names = ((g.words, ", ".join(tensor_names(problem, model, node))) for node, g in self.guesses.items())
        return listed(list(dict.fromkeys(f"{w} in {name}" if name else w for w, name in names)), str, 6, " and ")


def decide_up_to_rounding(problem: Problem, box: Box, model: Model, bias: Answer) -> tuple[Answer, list[str]]:
    """The answer, and the names of the constants that moved. `bias` is the answer on inductive bias."""
    learned = model.learned
    question = {"box": box_json(box), "learned": learned}
    if bias.claim and bias.verdict == "yes":
        claim = certify(problem, "up_to_rounding", {**question, "verdict": "yes", "constants": []}, bias.claim.evidence)
        return Answer(claim, "it is enforced with no constant moved" + where_defined(problem, question)), []
    if bias.claim and (refuted := beyond_rounding(problem, box, learned, bias.claim.evidence)):
        return _refutation(refuted), []
    with suppress(OutOfTime), budget.searching(0.7):
        if exact := exact_constants(problem, box, learned, bias.claim):
            places = {node: place for place, node in enumerate(fixed_constants(problem, learned))}
            moves = [{"place": places[node], "value": graph_json(g.value)} for node, g in exact.guesses.items()]
            statement = {**question, "verdict": "yes", "constants": moves}
            words = exact.words(problem, model)
            verb = "are" if len(exact.guesses) > 1 else "is"
            reason = f"it is enforced once {words} {verb} exact, whatever the learned tensors hold"
            values = {node: guess.value for node, guess in exact.guesses.items()}
            reason += where_defined(with_constants(problem, learned, values), question)
            answer = Answer(certify(problem, "up_to_rounding", statement, exact.evidence), reason)
            names = (
                name for node, g in exact.guesses.items() for name in tensor_names(problem, model, node) or [g.words]
            )
            answer = despite_folding(answer, problem, box, model, values)
            return answer, sorted(set(names)) if answer.claim else []
    for weights, found in hunts(problem, box, learned, []):
        if found and (refuted := beyond_rounding(problem, box, learned, witness_json(problem, weights, found))):
            return _refutation(refuted), []
    return Answer(None, "no exact constants were found that enforce it, and no violation too large for rounding"), []


def _refutation(claim: Claim) -> Answer:
    weights = "other values of the learned tensors" if claim.evidence["weights"] else "the stored weights"
    place = point_words(claim.evidence["x"])
    return Answer(claim, f"{weights} violate it at x = {place}, however each constant moves by 1e-5 of its size")


def beyond_rounding(problem: Problem, box: Box, learned: Sequence[str], witness: Json) -> Claim | None:
    """The claim "no", if this evidence against inductive bias proves it."""
    # A certificate keeps an exponent as it is, so it would miss one that is itself rounded, as in x ** 0.33333334.
    if any(node.op == "power" and node.attr.denominator > 2**10 for node in walk(problem.network)):
        return None
    with suppress(NotProved, InputError):
        statement = {"box": box_json(box), "learned": list(learned), "verdict": "no"}
        return certify(problem, "up_to_rounding", statement, witness)
    return None


def rounding_cause(
    problem: Problem, box: Box, model: Model, against: Claim, is_small: bool
) -> tuple[str, Cause] | None:
    """Words for rounded constants that are all that stands between a "no" and a "yes"."""
    learned, choices = model.learned, [list[str]()]
    if not rounded_constants(problem, learned) or beyond_rounding(problem, box, learned, against.evidence):
        choices = []
    for buffers in choices + possible_buffers(problem, learned) * is_small:
        if exact := exact_constants(problem, box, [name for name in learned if name not in buffers], against):
            words = f"the cause is the rounded constant {exact.words(problem, model)}: with the exact value"
            words += f", and with {names_words(buffers)} never trained," * bool(buffers)
            return f"{words} it is enforced (see {given(up_to_rounding=True, fixed=buffers)})", Cause.ROUNDED_CONSTANT
    return None


def exact_constants(problem: Problem, box: Box, learned: Sequence[str], against: Claim | None) -> Exact | None:
    """As few moves as are found. `against` is a claim of no inductive bias, whose witness screens the guesses."""
    values, points = {}, [generic_point(box, 0)]
    if against:
        others, points[0], _ = read_witness(problem, Field(against.evidence, "evidence"))
        values = {name: value for name, value in others.items() if name in learned}

    def tried(guesses: Mapping[Node, Guess]) -> Exact | None:
        with suppress(OutOfTime, NotProved, InputError), budget.searching(0.5):
            moved = with_constants(problem, learned, {node: guess.value for node, guess in guesses.items()})
            trial = moved.with_weights(values)
            if trial.has_values and (first_violation(trial, points, (256,)) or easy_witness(trial, box, climb=False)):
                return None
            if evidence := find_holds(moved, box, {moved.weights[name] for name in learned}):
                return Exact(dict(guesses), evidence)
        budget.tick()
        return None

    found = next(filter(None, map(tried, _choices(problem, learned))), None)
    with suppress(OutOfTime):
        for node in list(found.guesses) if found else ():
            if found and len(found.guesses) > 1:
                found = tried({other: guess for other, guess in found.guesses.items() if other != node}) or found
    return found


def _choices(problem: Problem, learned: Sequence[str]) -> Iterator[dict[Node, Guess]]:
    constants = rounded_constants(problem, learned)
    simple = simple_guesses(problem, constants)
    last = list(simple.items())[-_LAST:]
    yield from (dict([guess]) for guess in reversed(last))
    yield from [dict(last)] * (len(last) > 1) + [simple] * (len(simple) > _LAST)
    if linear := linear_guesses(problem, constants, simple):
        yield simple | linear
    if simple and (linear := linear_guesses(problem, constants, {})):
        yield linear
