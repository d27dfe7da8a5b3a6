"""Covers under hypotheses: on each cell the conclusion holds, or an assumption fails."""

from dataclasses import dataclass

import numpy as np

from analytic_check.backends.arrays import Enclosures
from analytic_check.kernel.facts import Proposition, rule
from analytic_check.kernel.propositions import Domain
from analytic_check.theories.covers import Cells, Span, enclose
from analytic_check.theories.covers.rules import CellTest
from analytic_check.theories.lemma.conditions import (
    EVERY_SIGN,
    NEGATIVE,
    POSITIVE,
    ZERO,
    All,
    Atom,
    Condition,
    Entails,
    Some,
    atoms_of,
    complement,
)


@dataclass(frozen=True)
class EntailsOnCells(CellTest):
    """The condition holds at each point of the domain."""

    condition: Condition
    domain: Domain

    @classmethod
    def of(cls, goal: Entails) -> "EntailsOnCells":
        return cls(Some((goal.conclusion, *map(complement, goal.assumptions))), goal.domain)

    def passes(self, enclosures: Enclosures, cells: Cells) -> np.ndarray:
        functions = list(dict.fromkeys(atom.f for atom in atoms_of(self.condition)))
        possible = dict(zip(functions, map(_signs, enclose(functions, enclosures, cells)), strict=True))

        def is_certain(condition: Condition) -> np.ndarray:
            if isinstance(condition, Atom):
                return possible[condition.f] & ~condition.signs == 0
            parts = np.array([is_certain(part) for part in condition.parts], bool).reshape(-1, len(cells))
            return np.asarray(parts.all(axis=0) if isinstance(condition, All) else parts.any(axis=0))

        return is_certain(self.condition)


def _signs(span: Span) -> np.ndarray:
    """Those that a function may have on each cell. A span that is not finite rules out none."""
    signed = ~span.at_least(0) * NEGATIVE | (span.signs() == 0) * ZERO | ~span.at_most(0) * POSITIVE
    return np.where(span.finite(), signed, EVERY_SIGN)[:, 0]


@rule(Entails)
def by_cells(goal: Entails) -> list[Proposition]:
    return [EntailsOnCells.of(goal)]
