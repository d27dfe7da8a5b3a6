"""A proof of a lemma, or a counterexample."""

from dataclasses import replace
from itertools import islice, product

from analytic_check.elaborate.claims import certify
from analytic_check.kernel import Claim
from analytic_check.network import build
from analytic_check.network.problem import Problem
from analytic_check.search.answer import Answer
from analytic_check.search.lemma.prover import prove
from analytic_check.theories.lemma import Lemma, meaning


def decide_lemma(problem: Problem, lemma: Lemma) -> Answer:
    points = islice(product(map(build.const, (0, 1, -1)), repeat=problem.inputs), 27)
    for stated in (lemma, *(replace(lemma, counterexample=point) for point in points)):
        if claim := certified(problem, stated):
            return Answer(claim, claim.describe())
    return Answer(None, "no proof was found, and no counterexample either")


def certified(problem: Problem, lemma: Lemma) -> Claim | None:
    proof = prove(*meaning(problem, lemma.to_json()).premises)
    return certify(problem, "lemma", lemma.to_json(), proof) if proof else None
