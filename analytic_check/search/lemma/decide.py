"""A proof of a lemma, or a counterexample."""

from dataclasses import replace
from fractions import Fraction
from itertools import islice

import numpy as np

from analytic_check.elaborate.claims import certify
from analytic_check.kernel import Claim, Domain
from analytic_check.network import build
from analytic_check.network.formula import Connective
from analytic_check.network.graph import rational
from analytic_check.network.problem import Problem
from analytic_check.search.answer import Answer
from analytic_check.search.lemma.counterexamples import points_meeting
from analytic_check.search.lemma.prover import Search
from analytic_check.search.lemma.task import briefly
from analytic_check.search.lemma.terms import FALSE, approximately, mirrored
from analytic_check.theories.lemma import (
    DEFINED,
    SIGNS,
    All,
    Atom,
    Entails,
    Lemma,
    at,
    complement,
    meaning,
    sequent,
    value_words,
)

_MOST_CHECKED = 12  # points that look like counterexamples
_SHOWN_LENGTH = 120


class Decision:
    """The search for one lemma, which knows where it was stuck even if its time ran out."""

    def __init__(self, problem: Problem, lemma: Lemma) -> None:
        self.problem, self.lemma, self._search = problem, lemma, Search()
        self._goal = sequent(problem, lemma.lemma, lemma.hypotheses)

    def answer(self) -> Answer:
        claim = (
            briefly(lambda: self.refuted(False), 0.3)
            or briefly(lambda: self._proved(range(1)), 0.6)
            or briefly(lambda: self.refuted(True), 0.3)
            or self._proved(range(1, 4))
        )
        return Answer(claim, claim.describe()) if claim else Answer(None, "no proof was found, and no counterexample")

    def _proved(self, efforts: range) -> Claim | None:
        proof = self._search.prove(self._goal, efforts)
        return certify(self.problem, "lemma", self.lemma.to_json(), proof) if proof else None

    def refuted(self, thorough: bool) -> Claim | None:
        failure = All((*self._goal.assumptions, complement(self._goal.conclusion)))
        hints = [(part.point,) for part in self._search.stuck_alone.values() if part.point and self.problem.inputs == 1]
        found = points_meeting(failure, self.problem.inputs, thorough, hints)
        for point in islice(found, _MOST_CHECKED):
            statement = replace(self.lemma, counterexample=point).to_json()
            if proof := Search().prove(meaning(self.problem, statement).premises[0], range(1)):
                return certify(self.problem, "lemma", statement, proof)
        return None

    def warning(self) -> str | None:
        """For a true lemma: unless a point is shown to meet its hypotheses, it may say nothing."""
        lemma, hypotheses = self.lemma.lemma, self.lemma.hypotheses
        while isinstance(lemma, Connective) and lemma.name == "=>":
            hypotheses, lemma = (*hypotheses, lemma.parts[0]), lemma.parts[1]
        goal = sequent(self.problem, lemma, hypotheses).showing(FALSE)
        if not hypotheses or briefly(lambda: _is_met(goal, False), 0.3):
            return None
        if briefly(lambda: Search().prove(goal, range(1)), 0.4):
            return "no point meets the hypotheses, so the lemma says nothing"
        if briefly(lambda: _is_met(goal, True), 0.5):
            return None
        return "no point that meets the hypotheses was found, so the lemma may say nothing"

    def stuck(self) -> str | None:
        """The part of the goal that was not proved, in words."""
        return briefly(self._stuck, 1)

    def _stuck(self) -> str | None:
        goal, names = self._search.stuck, self.lemma.variables
        if goal is None or not isinstance(goal.conclusion, Atom) or not names:
            return None
        places = [atom_words(atom, names) for atom in goal.assumptions if isinstance(atom, Atom)]
        text = f"it is stuck on showing that {atom_words(goal.conclusion, names)}"
        text += f" where {' and '.join(places)}" if places else f" for all real {', '.join(names)}"
        if (part := self._search.stuck_alone.get(goal)) and (part.lo or part.hi):
            lo, hi = (
                f"{approximately(end):.6g}" if end else text for end, text in ((part.lo, "-inf"), (part.hi, "inf"))
            )
            name = names[part.axis]
            return f"{text}, for {name} {f'near {lo}' if lo == hi else f'between {lo} and {hi}'}"
        samples = self._search.samples_on(goal.domain.box)
        sizes = np.where(samples.meeting(goal.assumptions), abs(samples.values(goal.conclusion.f)), np.inf)
        if np.isfinite(sizes).any() and goal.conclusion.signs != DEFINED:
            point = samples.points[np.nan_to_num(sizes, nan=np.inf).argmin()]
            text += "; of the points tried, it is tightest at " + ", ".join(
                f"{name} = {x:.4g}" for name, x in zip(names, point, strict=True)
            )
        return text


def _is_met(goal: Entails, thorough: bool) -> bool:
    condition = All(goal.assumptions)
    for point in islice(points_meeting(condition, len(goal.domain.box), thorough), _MOST_CHECKED):
        there = All((*(Atom(value, DEFINED) for value in point), at(condition, build.concat(point))))
        if Search().prove(Entails(Domain.at((Fraction(0),)), (), there), range(1)):
            return True
    return False


def atom_words(atom: Atom, names: tuple[str, ...]) -> str:
    f, signs = atom.f, atom.signs & DEFINED
    while f.op == "mul" and rational(f.args[0]) == -1:
        f, signs = f.args[1], mirrored(signs)
    right = build.const(0)
    if f.op == "add" and (value := rational(f.args[1])) is not None:
        f, right = f.args[0], build.const(-value)
    text = value_words(f, names)
    text = text if len(text) <= _SHOWN_LENGTH else text[:_SHOWN_LENGTH] + "..."
    relation = next((relation for relation, flags in SIGNS.items() if flags == signs), None)
    return f"{text} {relation} {value_words(right)}" if relation else f"{text} is {'defined' if signs else 'undefined'}"
