"""Building a proof step by step, with the kernel's facts in hand."""

from collections.abc import Callable
from typing import Any

from analytic_check.elaborate.evidence import Context, Proved
from analytic_check.elaborate.lemma import applied, proved
from analytic_check.errors import InputError, NotProved
from analytic_check.kernel import Field
from analytic_check.theories.lemma import Atom, Entails, SignBetween
from analytic_check.theories.parameters import IfZero

Prover = Callable[[Any], Any]  # from a goal to its evidence, or None


def by(goal: Entails | SignBetween | IfZero, name: str, *provers: Prover, **choices: Any) -> Proved | None:
    """One step, and then each premise by its prover. The last prover takes all that remain."""
    evidence, context = {"by": name, **choices}, Context()
    try:
        step = applied(goal, Field(evidence, "evidence"), context)
        proofs, facts = [], []
        for place, premise in enumerate(step.premises):
            if (proof := provers[min(place, len(provers) - 1)](premise)) is None:
                return None
            proofs.append(proof)
            facts.append(proved(premise, Field(proof, "evidence"), context))
    except (NotProved, InputError):  # a step may build a graph that is past a limit
        return None
    return Proved({**evidence, "proofs": proofs}, step.given(*facts))


def with_signs(goal: Entails, signs: int, prover: Prover) -> Proved | None:
    """Proves that the sign is among fewer."""
    assert isinstance(goal.conclusion, Atom)
    return prover(goal) if signs == goal.conclusion.signs else by(goal, "intersection", prover, signs=[signs, signs])
