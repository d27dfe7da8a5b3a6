"""Deriving a lemma from instances of others."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial, reduce
from itertools import islice
from typing import Any

from analytic_check import budget
from analytic_check.elaborate.claims import certify
from analytic_check.elaborate.evidence import Context, Proved
from analytic_check.elaborate.lemma import applied, entailed, function_json
from analytic_check.kernel import Claim, Field, Json, Zero
from analytic_check.network.graph import walk
from analytic_check.network.problem import Problem
from analytic_check.search.answer import Answer
from analytic_check.search.attempts import attempt, retried
from analytic_check.search.lemma.decide import Decision
from analytic_check.search.lemma.farkas import Combiner
from analytic_check.search.lemma.instances import Instance, instances
from analytic_check.search.lemma.like_terms import Forms, total
from analytic_check.search.lemma.prover import prove
from analytic_check.search.lemma.steps import Prover, by
from analytic_check.search.lemma.task import briefly, cases, cut
from analytic_check.theories.lemma import (
    NEGATIVE,
    POSITIVE,
    ZERO,
    All,
    Atom,
    Entails,
    Lemma,
    Some,
    atoms_of,
    sequent_of,
)

_ROUNDS = 4  # of matching, each with the terms that the last one brought in
_INSTANCES = 24  # more in each round
_DEPTH = 2  # of cases, and of hypotheses that need a lemma themselves
_SECONDS_TO_IMPROVE = 10  # on a proof that rests on unproved lemmas
_SHARE = 0.1  # of the time left, for one call of the general prover


def decide_with(lemma: Lemma, proved: Sequence[Lemma], unproved: Sequence[Lemma]) -> Answer:
    """It rests on unproved lemmas only if it is not proved without them, and no counterexample turns up."""

    def derived(others: Sequence[Lemma], thorough: bool, share: float) -> Claim | None:
        return attempt(lambda: Answer(derive(lemma, others, thorough)), share).claim

    decision, everything = Decision(Problem.of_variables(len(lemma.variables)), lemma), [*proved, *unproved]
    # Several hypotheses combine just as instances do.
    if (proved or len(lemma.hypotheses) > 2) and (claim := derived(proved, False, 0.25)):
        return Answer(claim)
    conditional = derived(everything, False, 0.25) if unproved else None
    with budget.within(_SECONDS_TO_IMPROVE if conditional else None):
        answer = attempt(decision.answer, 0.7 if conditional else 0.4 if everything else 1)
        claim = answer.claim or (derived(proved, True, 0.5) if proved else None)
    if claim := claim or conditional or (derived(everything, True, 0.8) if unproved else None):
        return Answer(claim)
    if not (answer := retried(answer, decision.answer)).claim:
        with budget.extended(1):
            remarks = [decision.stuck(), "nor was it derived from the lemmas that it may use" * bool(everything)]
        return reduce(Answer.remarking, filter(None, remarks), answer)
    return answer


def derive(lemma: Lemma, others: Sequence[Lemma], thorough: bool) -> Claim | None:
    """The claim that the lemma follows from those of the others that its proof needs.

    Instances are combined linearly. If `thorough`, the general prover takes what that leaves.
    """
    proof = _Deriver(tuple(map(sequent_of, others)), thorough).prove(sequent_of(lemma), _DEPTH)
    if proof is None:
        return None
    used: dict[int, int] = {}
    evidence = _renumbered(proof, used)
    statement = replace(lemma, given=tuple(others[place] for place in used)).to_json()
    return certify(Problem.of_variables(len(lemma.variables)), "lemma", statement, evidence)


def _renumbered(evidence: Any, used: dict[int, int]) -> Any:
    """With the lemmas counted in the order in which they are used."""
    if isinstance(evidence, list):
        return [_renumbered(item, used) for item in evidence]
    if not isinstance(evidence, dict) or "proofs" not in evidence:
        return evidence
    place = {"lemma": used.setdefault(evidence["lemma"], len(used))} if evidence["by"] == "given" else {}
    return {**evidence, **place, "proofs": _renumbered(evidence["proofs"], used)}


def _general(goal: Entails) -> Json | None:
    return briefly(lambda: prove(goal), _SHARE)


class _Deriver:
    def __init__(self, lemmas: tuple[Entails, ...], thorough: bool) -> None:
        self.lemmas, self.thorough, self.forms = lemmas, thorough, Forms()
        self.combiner = Combiner(self.forms, _general)

    def prove(self, goal: Entails, depth: int) -> Json | None:
        return self.combiner.with_signs(goal, partial(self._by_parts, depth=depth))

    def _by_parts(self, goal: Entails, depth: int) -> Json | None:
        if isinstance(goal.conclusion, All):
            return by(goal, "conjunction", partial(self._by_parts, depth=depth))
        if isinstance(goal.conclusion, Some):
            return by(goal, "disjunction", partial(self.prove, depth=depth), part=len(goal.conclusion.parts) - 1)
        return self.combiner.prove(goal) or self._by_instances(goal, depth)

    def _by_instances(self, goal: Entails, depth: int) -> Json | None:
        chosen: list[Instance] = []
        doubtful: list[Instance] = []
        for _ in range(_ROUNDS if depth else 2):
            about = [goal.conclusion, *goal.assumptions, *(instance.conclusion for instance in chosen)]
            seen, before = {instance.name for instance in chosen + doubtful}, len(chosen)
            found = instances(self.lemmas, about, len(goal.domain.box), self.forms)
            found = [instance for instance in found if instance.name not in seen][:_INSTANCES]
            for instance in found:
                if instance.foreign == found[0].foreign:
                    (chosen if self.combiner.prove(goal.showing(instance.applies)) else doubtful).append(instance)
            if len(chosen) > before and (proof := self._closed(goal, chosen, self.combiner.prove, depth)):
                return proof
        if not depth:
            return None
        harder = [instance for instance in doubtful[:6] if self._shown(goal.showing(instance.applies), depth)]
        if harder and (proof := self._closed(goal, chosen + harder, self.combiner.prove, depth)):
            return proof
        # Perhaps one instance serves where a hypothesis holds, and another where it fails.
        hypotheses = (part for instance in doubtful if instance not in harder for part in instance.applies.parts)
        for atom in islice((part for part in hypotheses if self._divides(goal, part)), 1):
            deeper = partial(self.prove, depth=depth - 1)
            if isinstance(atom, Atom) and (proof := cases(goal, atom, deeper, deeper)):
                return proof
        return self._thoroughly(goal, [*harder, *chosen], depth) if self.thorough and depth == _DEPTH else None

    def _divides(self, goal: Entails, condition: Any) -> bool:
        if not isinstance(condition, Atom):
            return False
        denied = Atom(condition.f, ~condition.signs & (NEGATIVE | ZERO | POSITIVE))
        return not any(self.combiner.prove(goal.showing(part), False) for part in (condition, denied))

    def _shown(self, goal: Entails, depth: int) -> Json | None:
        """That an instance applies."""
        if proof := self.combiner.prove(goal):
            return proof
        return self._by_parts(goal, 0) or (_general(goal) if self.thorough else None) if depth else None

    def _thoroughly(self, goal: Entails, chosen: list[Instance], depth: int) -> Json | None:
        for instance, remainder in islice(self._remainders(goal, chosen), 4):
            if _general(goal.showing(remainder)):
                rest = partial(self._assuming, chosen=[instance], close=self.combiner.prove, depth=depth)
                if proof := cut(goal, remainder, _general, rest):
                    return proof
        return _general(goal) or (self._closed(goal, chosen[:4], _general, depth) if chosen else None)

    def _remainders(self, goal: Entails, chosen: Sequence[Instance]) -> Iterator[tuple[Instance, Atom]]:
        """What is left to show, once an instance has cancelled one of the goal's terms."""
        if not isinstance(wanted := goal.conclusion, Atom):
            return
        f = self.forms.of(wanted.f)
        for instance in chosen:
            parts = instance.conclusion.parts if isinstance(instance.conclusion, All) else (instance.conclusion,)
            for known in (part for part in parts if isinstance(part, Atom)):
                g = self.forms.of(known.f)
                for ratio in dict.fromkeys(f[m] / g[m] for m in sorted(g, reverse=True) if m and m in f):
                    if known.signs == ZERO or ratio * _direction(known) * _direction(wanted) > 0:
                        signs = wanted.signs if known.signs & ZERO else wanted.signs | ZERO
                        yield instance, Atom(self.forms.graph(total((1, f), (-ratio, g))), signs)

    def _closed(self, goal: Entails, chosen: list[Instance], close: Prover, depth: int) -> Json | None:
        """With only the instances that the proof needs."""

        def suffice(some: list[Instance]) -> bool:
            return close(goal.assuming(*(instance.conclusion for instance in some))) is not None

        if (proof := close(goal.assuming(*(instance.conclusion for instance in chosen)))) is None:
            return None
        if isinstance(proof, Proved):
            # Its identities show which ones a linear combination took.
            taken = set(walk(*(step.conclusion.f for step in proof.fact.steps() if isinstance(step.conclusion, Zero))))
            fewer = [one for one in chosen if any(atom.f in taken for atom in atoms_of(one.conclusion))]
            if fewer and (proof := self._assuming(goal, fewer, close, depth)):
                return proof
        return self._assuming(goal, _needed([], chosen, suffice), close, depth)

    def _assuming(self, goal: Entails, chosen: Sequence[Instance], close: Prover, depth: int) -> Json | None:
        if not chosen:
            return close(goal)
        first, *others = chosen
        evidence = {"by": "given", "lemma": first.place, "values": function_json(goal, first.values)}
        context = Context(given=self.lemmas)
        step = applied(goal, Field(evidence, "evidence"), context)
        _, applies, rest = step.premises
        proofs = [self._shown(applies, depth), self._assuming(rest, others, close, depth)]
        if None in proofs:
            return None
        facts = (
            entailed(part, Field(proof, "evidence"), context)
            for part, proof in zip((applies, rest), proofs, strict=True)
        )
        return Proved({**evidence, "proofs": [None, *proofs]}, step.given(*facts))


def _direction(atom: Atom) -> int:
    return bool(atom.signs & POSITIVE) - bool(atom.signs & NEGATIVE)


def _needed(kept: list[Instance], others: list[Instance], suffice: Callable[[list[Instance]], bool]) -> list[Instance]:
    """A part of the others that suffices with those kept, as all of them do. Earlier ones are preferred."""
    if suffice(kept):
        return []
    if len(others) <= 1:
        return others
    early, late = others[: len(others) // 2], others[len(others) // 2 :]
    late = _needed(kept + early, late, suffice)
    return _needed(kept + late, early, suffice) + late
