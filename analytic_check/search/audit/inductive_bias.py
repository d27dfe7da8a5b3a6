"""Do the constraints hold for all values of the learned tensors?"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction

import numpy as np

from analytic_check import budget
from analytic_check.elaborate.audit import weights_json
from analytic_check.elaborate.claims import certify
from analytic_check.errors import OutOfTime
from analytic_check.kernel import Json, box_json, point_json
from analytic_check.network import build
from analytic_check.network.graph import Node
from analytic_check.network.problem import Problem
from analytic_check.numbers import Box, Point
from analytic_check.search.answer import Answer
from analytic_check.search.audit.holds import find_holds
from analytic_check.search.audit.weight_ascent import breaking_weights
from analytic_check.search.audit.witness import Witness, easy_witness, hard_witness, suspected_witness
from analytic_check.search.inequalities.inequality import Search
from analytic_check.wording.names import names_words
from analytic_check.wording.numerals import equals, point_words

_RANDOM_SIZE = 5_000  # a larger tensor is scaled and shifted instead, which keeps the certificate small
_QUICK_TRIALS = 2


def decide_inductive_bias(problem: Problem, box: Box, learned: Sequence[str], witness: Witness | None = None) -> Answer:
    """`witness` is a violation by the stored weights, if one is known."""
    question = {"box": box_json(box), "learned": list(learned)}

    def refuted(values: dict[str, Node], found: Witness) -> Answer:
        evidence = witness_json(problem, values, found)
        changed = names_words(list(values)) if len(values) <= 3 else "the learned tensors"
        reason = f"other values of {changed} violate it" if values else "the stored weights already violate it"
        reason += f", at x = {point_words(evidence['x'])}, where h {equals(found.h.to_json())}" if values else ""
        return Answer(certify(problem, "inductive_bias", {**question, "verdict": "no"}, evidence), reason)

    if witness:
        return refuted({}, witness)
    search = Search()
    with suppress(OutOfTime), budget.searching(0.5):
        if answer := proved_for_all_weights(problem, box, learned, search):
            return answer
    for values, found in hunts(problem, box, learned, search.suspects):
        if found:
            return refuted(values, found)
    return Answer(None, "no weights were found that violate it, and no proof for all weights either")


def proved_for_all_weights(problem: Problem, box: Box, learned: Sequence[str], search: Search) -> Answer | None:
    if not (holds := find_holds(problem, box, {problem.weights[name] for name in learned}, search)):
        return None
    statement = {"box": box_json(box), "learned": list(learned), "verdict": "yes"}
    return Answer(
        certify(problem, "inductive_bias", statement, holds), "it holds for all values of the learned tensors"
    )


def witness_json(problem: Problem, values: dict[str, Node], found: Witness) -> Json:
    weights = weights_json(problem, values)
    return {"weights": weights, "x": point_json(found.x), "element": found.element, "bits": found.bits}


def hunts(
    problem: Problem, box: Box, learned: Sequence[str], suspected: list[Point]
) -> Iterator[tuple[dict[str, Node], Witness | None]]:
    """Values for tensors, each with what a hunt found for them. The cheap hunts come first."""
    if problem.has_values:
        yield {}, suspected_witness(problem, suspected)
    trials: list[dict[str, Node]] = []
    for values in other_weights(problem, learned) if learned else [{}]:
        trials.append(values)
        yield values, easy_witness(problem.with_weights(values), box, climb=False)
    for values, point in breaking_weights(problem, box, learned):
        yield values, suspected_witness(problem.with_weights(values), [point])
    for hunt, count in ((easy_witness, 8), (hard_witness, 3)):
        for values in trials[:count]:
            yield values, hunt(problem.with_weights(values), box)


def other_weights(problem: Problem, learned: Sequence[str]) -> Iterator[dict[str, Node]]:
    """Other weights: generic ones, then those that reach clamps, by being zero, huge or of one sign."""
    random, tensors = np.random.default_rng(0), {name: problem.weights[name] for name in learned}

    def generic(tensor: Node, scale: Fraction | int = 1) -> Node:
        if tensor.args and tensor.size > _RANDOM_SIZE:
            return build.mul(scale, build.add(build.mul(Fraction(5, 4), tensor.args[0]), Fraction(1, 64)))
        return build.mul(
            scale, build.const(random.integers(1, 128, tensor.size) * random.choice([-1, 1], tensor.size) / 64)
        )

    def constant(tensor: Node, value: Fraction | int) -> Node:
        base = build.mul(0, tensor.args[0]) if tensor.args else build.const(np.zeros(tensor.size))
        return build.add(base, value)

    start = {name: generic(tensor) for name, tensor in tensors.items() if not tensor.args}
    last_first = list(reversed(tensors))
    yield from ({**start, name: generic(tensors[name])} for name in last_first[:_QUICK_TRIALS])
    yield {name: generic(tensor) for name, tensor in tensors.items()}
    yield start
    for value in (0, 1, -1, Fraction(1, 10**15)):
        yield {name: constant(tensor, value) for name, tensor in tensors.items()}
    for scale in (1, 1, 1, 4, 32, 1024, 1 << 30, Fraction(1, 1 << 50)):
        yield {name: generic(tensor, scale) for name, tensor in tensors.items()}
    for name in last_first[:8]:
        yield from ({**start, name: constant(tensors[name], value)} for value in (0, 1000, -1000))
