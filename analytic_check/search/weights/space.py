"""Certifying claims on all interpolants and all runs, from a chart or potentials that the user supplies."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np
from scipy.optimize import linprog

from analytic_check.elaborate.claims import certify
from analytic_check.elaborate.weight_space import reduced
from analytic_check.errors import NotProved, require
from analytic_check.kernel import Claim, Field, Json, point_json
from analytic_check.network.graph import Node
from analytic_check.network.names import element_names
from analytic_check.network.problem import Problem
from analytic_check.search.exact_matrices import fraction
from analytic_check.search.lemma.decide import atom_words
from analytic_check.search.lemma.prover import Search
from analytic_check.search.lemma.quotients import Quotients
from analytic_check.search.lemma.steps import by
from analytic_check.search.lemma.task import briefly
from analytic_check.theories.lemma import All, Entails, atoms_of
from analytic_check.theories.weights import Space


def prove_in_weights(problem: Problem, kind: str, question: Json, choices: Json) -> Claim:
    statement = {**question, "verdict": "yes"}
    names = [name for tensor in question["learned"] for name in element_names(*problem.weights[tensor].attr)]
    search, goals = Search(), reduced(kind, problem, statement, Field(choices, "evidence")).premises

    def proved(goal: Entails) -> Json | None:
        if isinstance(goal.conclusion, All):
            return by(goal, "conjunction", one_part)
        return one_part(goal)

    unproved: list[Entails] = []

    def one_part(goal: Entails) -> Json | None:
        proof = briefly(lambda: search.prove(goal), 0.9)
        unproved.extend([goal] * (proof is None))
        return proof

    proofs = []
    for goal in goals:
        if (proof := proved(goal)) is None:
            raise NotProved(_not_shown([*unproved, goal][0], names, kind))
        proofs.append(proof)
    return certify(problem, kind, statement, {**choices, "lemmas": proofs})


def _not_shown(goal: Entails, weights: Sequence[str], kind: str) -> str:
    others = len(goal.domain.box) - len(weights)
    names = (*weights, *([f"factor{i}" for i in range(others)] if kind == "regular" else ["eta"] * others))
    shown, *assumed = (atom_words(atom, names) for atom in atoms_of(goal.conclusion, *goal.assumptions))
    return f"it was not shown that {shown} " + (f"where {' and '.join(assumed)}" if assumed else "for all weights")


def convex_set(space: Space, margins: Node | None, all_affine: bool) -> Json:
    """The faces that the affine margins give, and a point inside them all."""
    weights, _ = space.variables()
    found = [_face(margin, weights) for margin in (space.at(margins, weights) if margins else ())]
    require(not all_affine or all(found), "the inequalities of a convex set must be affine, with rational coefficients")
    faces, point = [face for face in found if face], [Fraction(0)] * len(weights)
    if faces:
        rows = np.array([[float(value / (max(map(abs, face)) or 1)) for value in face] for face in faces])
        # Maximise the least value of a face, up to 1.
        bounds = [*[(None, None)] * len(weights), (None, 1)]
        best = linprog([0] * len(weights) + [-1], np.c_[-rows[:, :-1], np.ones(len(rows))], rows[:, -1], bounds=bounds)
        require(best.success and best.x[-1] > 0, "no weights were found that meet all the inequalities")
        point = [Fraction(value).limit_denominator(int(1000 / best.x[-1])) for value in best.x[:-1]]
    return {"faces": list(map(point_json, faces)), "point": point_json(point)}


def _face(margin: Node, weights: Sequence[Node]) -> list[Fraction] | None:
    view = Quotients([*weights, margin])
    numerator, denominator = view.of(margin)
    if not denominator.is_constant() or numerator.total_degree() > 1 or set(view.occurring(numerator)) - set(weights):
        return None
    terms = {view.generators[row.index(1)] if any(row) else None: c for row, c in (numerator / denominator).terms()}
    return [fraction(terms[key]) if key in terms else Fraction(0) for key in (*weights, None)]
