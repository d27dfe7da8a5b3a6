"""`Holds` for a piecewise network: by its activation regions, or by the patterns on the cells of a cover."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from analytic_check.backends.arrays import Enclosures
from analytic_check.backends.choice import Arithmetic
from analytic_check.errors import NotProved, require
from analytic_check.kernel.facts import Proposition, rule
from analytic_check.kernel.propositions import Domain
from analytic_check.theories.covers.cells import Cells
from analytic_check.theories.covers.relaxing import relaxations
from analytic_check.theories.covers.rules import CellTest
from analytic_check.theories.regions.classifier import Classifier, Good, within
from analytic_check.theories.regions.patterns import Vanishing
from analytic_check.theories.violation import Holds


@rule(Holds)
def by_partition(goal: Holds, steps: Iterable[object], arithmetic: Arithmetic) -> Iterator[Proposition]:
    """The regions cover the box, and each is good."""
    classifier = Classifier(goal)
    for region, leaf in classifier.partition.leaves(steps):
        if not isinstance(leaf, Good):
            raise NotProved("a region is not shown to be good")
        yield from classifier.premises(region, leaf, arithmetic)


@dataclass(frozen=True)
class HoldsUnlessListed(CellTest):
    """Each element of f that is defined is within eps, or is listed for a pattern that the point has."""

    holds: Holds
    vanishing: Vanishing
    domain: Domain

    def __post_init__(self) -> None:
        require(self.vanishing.h == self.holds.f, "the patterns are of another function")

    def passes(self, enclosures: Enclosures, cells: Cells) -> np.ndarray:
        f, relations, eps = self.holds.f, self.holds.relations, self.holds.eps
        met = [
            within(run.span(f), relations, eps) | self.vanishing.on(run) for run in relaxations([f], enclosures, cells)
        ]
        return np.asarray(np.concatenate(met).all(axis=1))


@rule(Holds)
def by_patterns(goal: Holds, vanishing: Vanishing) -> list[Proposition]:
    """The listed elements are 0 under their patterns, and 0 violates no relation."""
    return [HoldsUnlessListed(goal, vanishing, goal.domain), *vanishing.premises(goal.domain.box)]
