"""For which weights is h identically zero?"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

from analytic_check import budget
from analytic_check.backends.choice import AUTO
from analytic_check.elaborate.claims import certify
from analytic_check.elaborate.if_zero import shared_nodes
from analytic_check.errors import NotProved, OutOfTime
from analytic_check.kernel import Domain, Json
from analytic_check.network import build
from analytic_check.network.graph import Node
from analytic_check.search.answer import Answer
from analytic_check.search.lemma.steps import Prover, by
from analytic_check.search.lemma.task import briefly
from analytic_check.search.parameters import examples
from analytic_check.search.parameters.cases import Tree
from analytic_check.search.parameters.consequences import consequence
from analytic_check.search.parameters.equations import Case, plainly
from analytic_check.search.parameters.guesses import guesses
from analytic_check.search.parameters.polynomials import STEPS, WeightAlgebra
from analytic_check.search.taylor.formulas import BITS
from analytic_check.theories.lemma import Entails, atoms_of
from analytic_check.theories.parameters import Branch, IfZero, Question, branches_json, condition_of, meaning

_MOST_CASES, _MOST_GUESSED = 6_000, 400
_MAY_BE_MORE = "there may be more weights that make h identically zero"


def decide_parameters(question: Question) -> Answer:
    with AUTO.reals.precision(BITS):
        return _Decision(question).answer()


class _Decision:
    def __init__(self, question: Question) -> None:
        self._question, self._algebra = question, WeightAlgebra(question)
        self._root = Case(self._algebra, self._algebra.weights)
        self._h = tuple(build.element(question.h, i) for i in range(question.h.size))
        self._proofs: dict[Branch, Any] = {}  # that a branch is sufficient

    def answer(self) -> Answer:
        question = self._question
        tree = Tree(self._algebra, self._h, partial(consequence, question), _MOST_CASES)
        why = "the equations in the weights were not solved in every case"
        try:
            with budget.searching(0.4):
                prover = tree.explore(self._root)
            if not tree.stuck:
                with budget.searching(0.75):
                    branches, prover = self._fitted(tree, prover)
                    goal = IfZero(question.h, question.box, question.fits, tuple(map(condition_of, branches)))
                    proof = prover(goal)
                if proof:
                    return self._complete(branches, proof)
        except OutOfTime as stop:
            why = str(stop)
        return self._incomplete(tree.leaves, why)

    def _is_sufficient(self, branch: Branch, question: Question | None = None) -> bool:
        self._algebra.steps_left = STEPS
        if question or branch not in self._proofs:
            asked = question or self._question
            goal = Entails(Domain(asked.box), (), asked.wanted).assuming(condition_of(branch))
            proof = None
            with suppress(NotProved):
                proof = Case.of_branch(self._algebra, branch).prove_all_zero(goal)
            if question:
                return bool(proof)
            self._proofs[branch] = proof
        return bool(self._proofs[branch])

    def _fitted(self, tree: Tree, prover: Prover) -> tuple[list[Branch], Prover]:
        """The branches of the tree, cut with the interpolation equations."""
        if not self._question.rows:
            return tree.branches(self._is_sufficient), prover
        uncut = tree.branches(partial(self._is_sufficient, question=replace(self._question, rows=())))
        fits = tuple(atom.f for atom in self._question.fits)
        cut = Tree(self._algebra, (*self._h, *fits), lambda _: None, _MOST_CASES)
        provers = [cut.explore(Case.of_branch(self._algebra, branch), fits) for branch in uncut]

        def prove(goal: IfZero) -> Any:
            return by(goal, "branches", prover, *provers, branches=branches_json(uncut, shared_nodes(goal)))

        return cut.branches(self._is_sufficient), prove

    def _statement(self, verdict: str, branches: list[Branch], is_complete: bool) -> Json:
        listed = branches_json(branches, self._question.weights)
        return {**self._question.to_json(), "verdict": verdict, "complete": is_complete, "zero_when": listed}

    def _certified(self, statement: Json, branches: list[Branch], *proofs: Any, reason: str = "") -> Answer:
        evidence = {"proofs": [*(self._proofs[branch] for branch in branches), *proofs]}
        return Answer(certify(self._question.problem, "zeros", statement, evidence), reason)

    def _complete(self, branches: list[Branch], proof: Any) -> Answer:
        if branches in ([], [()]):
            return self._certified(self._statement("zero" if branches else "nonzero", branches, True), branches, proof)
        statement = self._statement("depends", branches, True)
        for shown, *proofs in briefly(lambda: list(islice(self._examples(statement, branches), 1)), 0.8) or ():
            return self._certified(shown, branches, proof, *proofs)
        reason = "there is no other branch, but no example was found to show that some weights meet one and some none"
        return self._certified({**statement, "verdict": "undecided"}, branches, proof, reason=reason)

    def _examples(self, statement: Json, branches: list[Branch]) -> Iterator[tuple[Json, Any, Any]]:
        for outside in islice(examples.outside(self._question), 1):
            for inside in examples.inside(self._algebra, branches):
                shown = {**statement, "zero_at": inside, "not_zero_at": outside}
                first, second = meaning(self._question.problem, shown).premises[-2:]
                if (proof := plainly(first)) and (other := plainly(second)):
                    yield shown, proof, other

    def _incomplete(self, leaves: list[Case], why: str) -> Answer:
        fits: tuple[Node, ...] = tuple(atom.f for atom in atoms_of(*self._question.fits))
        tree = Tree(self._algebra, (*self._h, *fits), lambda _: None, _MOST_CASES)
        with suppress(OutOfTime), budget.searching(0.3):
            for most_solved in (-1, 0, 2, 4):
                guessed = Tree(self._algebra, self._h, partial(guesses, self._question.h, most_solved), _MOST_GUESSED)
                guessed.leaves = leaves
                guessed.explore(self._root)
        leaves.sort(key=lambda leaf: len(leaf.solved) + len(leaf.equations))
        with suppress(OutOfTime), budget.searching(0.3):
            for leaf in leaves if fits else ():
                tree.explore(Case.of_branch(self._algebra, leaf.branch()), fits)
        tree.leaves += [] if fits else leaves
        try:
            with budget.searching(0.7):
                branches = tree.branches(self._is_sufficient)
        except (OutOfTime, NotProved):
            branches = [branch for branch, proof in self._proofs.items() if proof]
        if not branches:
            return Answer(None, f"{why}, and no weights that make h identically zero were found")
        statement = self._statement("undecided", branches, False)
        return self._certified(statement, branches, reason=f"{why}, so {_MAY_BE_MORE}")
