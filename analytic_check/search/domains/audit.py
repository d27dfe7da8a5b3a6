"""The three questions about a model, on a scope or with logic."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import chain, islice

from analytic_check import budget
from analytic_check.elaborate.audit import weights_json
from analytic_check.elaborate.claims import certify
from analytic_check.errors import NotProved, OutOfTime
from analytic_check.kernel import Constant, Json, box_json, constant_json
from analytic_check.network import build
from analytic_check.network.graph import Node
from analytic_check.network.problem import Model, Problem
from analytic_check.numbers import has_text
from analytic_check.readers.violations import violation_of
from analytic_check.search.analytic.singular import Singularity, regularity
from analytic_check.search.answer import Answer
from analytic_check.search.attempts import attempt, retried
from analytic_check.search.audit.folded_parameters import despite_folding
from analytic_check.search.audit.inductive_bias import other_weights
from analytic_check.search.audit.weight_ascent import breaking_weights
from analytic_check.search.audit.witness import easy_witness, hard_witness
from analytic_check.search.domains import proofs
from analytic_check.search.domains.boxes import window, windows
from analytic_check.search.domains.points import best_points, special_points, truth_at, values_at
from analytic_check.theories.audit import witness_words
from analytic_check.theories.domains import (
    AnalyticOn,
    CanBeFalse,
    Scope,
    SingularIn,
    by_witness,
    constraint_of,
    freed,
    satisfied_meaning,
)
from analytic_check.theories.lemma import All, Condition, atoms_of, complement
from analytic_check.wording.names import names_words
from analytic_check.wording.numerals import point_words

_DOUBTFUL = 6  # points at which enclosures cannot tell, and exact algebra is asked
_QUICK_TRIALS = 6

Place = Sequence[Constant]


def audit_on(problem: Problem, scope: Scope, model: Model) -> dict[str, Answer]:
    search = _Audit(problem, scope, model)
    satisfied = attempt(partial(search.refuted, False), 0.2)
    analytic, bias = attempt(search.analytic, 0.25), attempt(search.bias, 0.4)
    satisfied = satisfied if satisfied.claim else attempt(search.satisfied, 0.9)
    if satisfied.verdict == "no" and not bias.claim:
        bias = attempt(search.bias, 0.5)
    bias, satisfied = retried(bias, search.bias), retried(satisfied, search.satisfied)
    answers = {"analytic": retried(analytic, search.analytic), "inductive_bias": bias, "satisfied": satisfied}
    with suppress(OutOfTime), budget.extended(1):
        if all(answer.verdict != "no" for answer in answers.values()) and proofs.may_be_empty(scope, problem):
            return {
                kind: answer.remarking(proofs.EMPTY) if answer.claim else answer for kind, answer in answers.items()
            }
    return answers


class _Audit:
    def __init__(self, problem: Problem, scope: Scope, model: Model) -> None:
        self.problem, self.scope, self.model, self.question = problem, scope, model, scope.to_json()
        self._witness: Place | None = None
        self._is_enforced = False

    def analytic(self) -> Answer:
        problem, scope = self.problem, self.scope
        conditions = scope.conditions(problem)
        start, goal = proofs.narrowed(AnalyticOn(problem.h, scope.domain, conditions), scope)
        for share in (0.1, 1):
            with suppress(OutOfTime), budget.searching(share):
                if evidence := proofs.analytic_on(goal):
                    claim = certify(problem, "analytic", {**self.question, "verdict": "yes"}, start | evidence)
                    return Answer(claim, "every operation is analytic wherever the domain takes it")
            if share < 1 and (found := proofs.singular_in(SingularIn(problem.h, scope.domain, All(conditions)), scope)):
                statement = {**self.question, "verdict": "no", "singularity": box_json(found[1].place)}
                label = f", in {self.model.labels[found[1].node]}" if found[1].node in self.model.labels else ""
                return Answer(
                    certify(problem, "analytic", statement, found[0]), f"as written, h has {found[1].words}{label}"
                )
        if not problem.has_values:
            return Answer.obstructed("that depends on the weights, and some have no value")
        return Answer(None, "a kink, a denominator or a domain edge could be neither reached nor ruled out")

    def bias(self) -> Answer:
        problem, learned = self.problem, self.model.learned
        if self._witness and (answer := self._broken({}, [self._witness])):
            return answer
        trials = other_weights(problem, learned) if learned else iter([{}])
        with suppress(OutOfTime), budget.searching(0.25):
            if answer := self._first_broken(islice(trials, _QUICK_TRIALS), 0):
                return answer
        with suppress(OutOfTime), budget.searching(0.7):
            if evidence := self._for_all(problem, learned):
                statement, self._is_enforced = {**self.question, "learned": learned, "verdict": "yes"}, True
                claim = certify(problem, "inductive_bias", statement, evidence)
                answer = Answer(claim, "it holds for all values of the learned tensors")
                return despite_folding(answer, problem, window(self.scope.sides), self.model, holds=self._for_all)
        ascended = breaking_weights(violation_of(problem), window(self.scope.sides), learned)
        answer = self._first_broken(chain(trials, (values for values, _ in ascended)), 1)
        return answer or Answer(None, "no weights were found that violate it, and no proof for all weights either")

    def _for_all(self, problem: Problem, names: list[str]) -> Json | None:
        goal = freed(self.scope.showing(problem, constraint_of(problem, is_defined=False)), names)
        return proofs.throughout(goal, self.scope, problem, names)

    def _first_broken(self, trials: Iterable[dict[str, Node]], doubtful: int) -> Answer | None:
        for values in trials:
            changed = self.problem.with_weights(values)
            fails = complement(constraint_of(changed, is_defined=False))
            if answer := self._broken(values, self._suspects(changed, fails, 0, doubtful)):
                return answer
        return None

    def _broken(self, values: dict[str, Node], points: Iterable[Place]) -> Answer | None:
        problem, learned = self.problem, self.model.learned
        for point in points:
            with suppress(NotProved):
                step = by_witness(CanBeFalse(problem, self.scope, tuple(learned)), values, point)
                if not (proof := proofs.briefly(step.premises[0], 0.2)):
                    continue
                weights = weights_json(problem, values)
                x = list(map(constant_json, point))
                statement = {**self.question, "learned": learned, "verdict": "no"}
                claim = certify(problem, "inductive_bias", statement, {"weights": weights, "x": x, "proof": proof})
                changed = names_words(list(values)) if len(values) <= 3 else "the learned tensors"
                reason = f"other values of {changed} violate it, at x = {point_words(x)}"
                return Answer(claim, reason if values else "the stored weights already violate it")
        return None

    def _suspects(self, problem: Problem, fails: Condition, effort: int, most_doubtful: int) -> Iterator[Place]:
        """Points of the scope at which the constraint fails, and then some at which it may."""
        assumed = self.scope.conditions(problem)
        doubtful: list[Place] = []
        for box in islice(windows(self.scope.sides), (1, 2, None)[effort]):
            points: list[Place] = [*islice(special_points(self.scope, box), None if effort else 2)]
            points = [*best_points(assumed, fails, box)[:2], *points]
            for hunt in (easy_witness, hard_witness)[:effort]:
                points += [found.x] if (found := hunt(violation_of(problem), box)) else []
            if effort > 1 and isinstance(singular := regularity(problem.h, box, smooth=False), Singularity):
                doubtful.insert(0, singular.point)
            for point in points:
                if truth := truth_at(All((*assumed, fails)), point):
                    yield point
                doubtful += [point] * (truth is None)
        yield from list(dict.fromkeys(doubtful))[:most_doubtful]

    def satisfied(self) -> Answer:
        problem, learned = self.problem, self.model.learned
        if not (self._is_enforced or problem.has_values):
            return Answer.obstructed("some weights have no value: give values with net.with_weights(...)")
        goal = self.scope.showing(problem, constraint_of(problem))
        for free in (learned, ()) if self._is_enforced and learned else ((),):
            with suppress(OutOfTime), budget.searching(0.4 if free else 0.8):
                if evidence := proofs.throughout(goal, self.scope, problem, free=free):
                    claim = certify(
                        problem, "satisfied", {**self.question, "verdict": "yes", "witness": None}, evidence
                    )
                    reason = "the architecture enforces it" if free else "it holds exactly for the stored weights"
                    return Answer(claim, reason)
        return self.refuted(True)

    def refuted(self, is_thorough: bool) -> Answer:
        problem = self.problem
        fails = complement(constraint_of(problem))
        for point in (
            self._suspects(problem, fails, 1 + is_thorough, _DOUBTFUL if is_thorough else 2)
            if problem.has_values
            else ()
        ):
            for witness in self._descriptions(point, fails):
                statement = {**self.question, "verdict": "no", "witness": witness}
                with suppress(NotProved):
                    if proof := proofs.briefly(satisfied_meaning(problem, statement).premises[0], 0.2):
                        self._witness, claim = point, certify(problem, "satisfied", statement, {"proof": proof})
                        return Answer(claim, f"the constraint fails {witness_words(witness, claim.problem)}")
        return Answer(None, "no violation was found, and no exact proof either")

    def _descriptions(self, point: Place, fails: Condition) -> Iterator[Json]:
        """With the value of an element of h that is to blame."""
        h = self.problem.h
        elements = {build.element(h, index): index for index in range(h.size)}
        blamed = [atom for atom in atoms_of(fails) if atom.f in elements]
        rank = {True: 0, None: 1, False: 2}
        index = elements[min(blamed[:64], key=lambda atom: rank[truth_at(atom, point)]).f] if blamed else 0
        value = values_at(h, point)[index]
        shown: Json = {"x": list(map(constant_json, point))} | ({"element": index} if h.size > 1 else {})
        if value and value.holds(Fraction(0)):
            yield {**shown, "h": {"lo": "0", "hi": "0"}}
        if not value or all(map(has_text, value.padded(12))):
            yield {**shown, "h": value and value.padded(12).to_json()}
