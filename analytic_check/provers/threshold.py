"""What the data say about each equality: do the labels satisfy it, and are there rows enough to force it."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from analytic_check import numbers
from analytic_check.arithmetic.choice import AUTO
from analytic_check.errors import NotProved
from analytic_check.kernel import relations
from analytic_check.kernel.claims import Context, Json
from analytic_check.kernel.fields import Field
from analytic_check.kernel.fitting import Fit, hull
from analytic_check.kernel.forcing import require_linear
from analytic_check.network import build
from analytic_check.network.graph import Node
from analytic_check.numbers import Box
from analytic_check.provers.conflicts import is_rounding, largest_residual
from analytic_check.provers.features import Features, find_features
from analytic_check.provers.identity import find_identity
from analytic_check.provers.relations import holds_on_labels


@dataclass(frozen=True)
class Equality:
    """One element of h that must be zero."""

    fit: Fit
    box: Box
    h: Node
    relation: Node | None

    @cached_property
    def features(self) -> Features | None:
        return None if self.relation is None else find_features(self.h, self.fit)

    @cached_property
    def miss(self) -> float | None:
        """How far the labels are from satisfying it: exactly 0 only if they do, and None if they cannot tell."""
        if self.relation is None:
            return None
        return 0.0 if holds_on_labels(self.relation, self.fit) else largest_residual(self.relation, self.fit) or None

    @property
    def is_rounded(self) -> bool:
        return bool(self.miss and is_rounding(self.miss, self.fit))

    @property
    def is_past_threshold(self) -> bool:
        return bool(self.features and self.features.can_vanish and self.features.size <= len(self.fit.rows))

    @cached_property
    def evidence(self) -> Json | None:
        """That it is linear in few enough features, or else that it holds for all weights."""
        if self.features and self.is_past_threshold:
            return self.features.evidence(self.fit, hull(self.box, self.fit.box))
        if self.features and self.features.can_vanish:
            return None
        identity = find_identity(self.h, self.box, self.fit.tensors)
        return None if identity is None else {"identity": identity}

    def remarks(self) -> list[str]:
        if self.miss and not self.is_rounded:
            return [f"the labels themselves break the constraint, by up to {self.miss:.2g}"]
        rounding = (
            [f"the labels satisfy the constraint only up to rounding, within {self.miss:.2g}"] if self.miss else []
        )
        return rounding + ([_threshold(self.features, len(self.fit.rows))] if self.features else [])

    def inexact_bound(self) -> str | None:
        """How the violation on the box is bounded by that on the data, for the stored weights."""
        if not (self.is_past_threshold and self.evidence):
            return None
        fit = self.fit
        try:
            linear = require_linear(self.h, fit, hull(self.box, fit.box), Field(self.evidence, "form"), Context())
            with AUTO.at(53) as enclosures:
                ones = enclosures.floats(np.ones((len(fit.rows), 1)))
                gain = linear.bound(fit, enclosures, fit.stored(enclosures), self.box, enclosures.hull(-ones, ones))
        except NotProved:
            return None
        factor = numbers.to_text(numbers.round_up(Fraction(gain), 2))
        return f"for the stored weights, |h| on the box is at most {factor} times its largest value on the data"


def equalities(fit: Fit, box: Box) -> list[Equality]:
    problem = fit.problem
    pairs = enumerate(zip(problem.relations, relations.of_constraints(problem), strict=True))
    return [Equality(fit, box, build.element(problem.h, i), relation) for i, (kind, relation) in pairs if kind == "="]


def _threshold(features: Features, rows: int) -> str:
    if not features.can_vanish:
        return (
            "h has a term that the last layer cannot cancel, such as a sum of inputs without a skip connection, so no"
            " number of rows is known to force the constraint"
        )
    width = features.size - features.has_constant - features.from_inputs
    skipped = f", with {features.from_inputs} skipped inputs," * bool(features.from_inputs)
    side = "at or past" if rows >= features.size else "below"
    return (
        f"the last hidden width is {width}{skipped} against {rows} row{'s' * (rows != 1)} of data: that is {side} the"
        f" threshold of {features.size} row{'s' * (features.size != 1)}, from which independent features force the constraint"
    )
