"""What the data say about each equality: do the labels satisfy it, and are there rows enough to force it."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from analytic_check import numbers
from analytic_check.backends.choice import AUTO
from analytic_check.caching import cached_property
from analytic_check.elaborate.evidence import Context
from analytic_check.elaborate.identity import identity
from analytic_check.elaborate.interpolant import approximate_inverse
from analytic_check.errors import InputError, NotProved
from analytic_check.kernel import Field, Json
from analytic_check.network import build
from analytic_check.network.graph import Node
from analytic_check.numbers import Box
from analytic_check.search.algebra.identity import find_identity
from analytic_check.search.fitting.conflicts import is_rounding, largest_residual
from analytic_check.search.fitting.dependencies import at_random
from analytic_check.search.fitting.features import Features, find_features
from analytic_check.search.fitting.relations import holds_on_labels
from analytic_check.search.plain import Plain
from analytic_check.theories.fitting import Fit, hull, relations


@dataclass(frozen=True)
class Equality:
    """One element of h that must be zero."""

    fit: Fit
    box: Box
    element: int
    h: Node
    relation: Node | None

    @cached_property
    def identity(self) -> Json | None:
        """Evidence that the architecture enforces it."""
        values = np.abs(at_random(self.h, self.fit, draws=4, points=8))
        if len(values) and np.median(values) > 1e-9 * (1 + np.abs(self.fit.table(Plain())).max()) ** 2:
            return None
        return find_identity(self.h, self.box, self.fit.tensors)

    @cached_property
    def features(self) -> Features | None:
        if self.relation is None or not self.fit.learned or self.identity:
            return None
        return find_features(self.h, self.fit)

    @cached_property
    def miss(self) -> float | None:
        """How far the labels are from satisfying it: exactly 0 only if they do, and None if they cannot tell."""
        if self.relation is None:
            return None
        return 0.0 if holds_on_labels(self.relation, self.fit) else largest_residual(self.relation, self.fit) or None

    @property
    def is_rounded(self) -> bool:
        return bool(self.miss and is_rounding(self.miss, self.fit))

    @cached_property
    def form(self) -> Json | None:
        """Evidence that it is linear in its features."""
        return self.features.evidence(self.fit, hull(self.box, self.fit.box)) if self.features else None

    def remarks(self, idle: int, fails: bool) -> list[str]:
        """`idle` units are off on the data and on the whole box. If it `fails`, it is shown to be unlearnable."""
        if self.miss and not self.is_rounded:
            return [f"the labels themselves break the constraint, by up to ~{self.miss:.2g}"]
        rounding = (
            [f"the labels satisfy the constraint only up to rounding, within ~{self.miss:.2g}"] if self.miss else []
        )
        if not self.features:
            return rounding
        return [*rounding, _threshold(self.features, len(self.fit.rows), idle, fails and not self.miss)]

    def inexact_bound(self) -> str | None:
        """How the violation on the box is bounded by that on the data, for the stored weights."""
        if not (self.features and self.features.size <= len(self.fit.rows) and self.form):
            return None
        fit = self.fit
        try:
            fit.check_size()
            linear, box = self.features.linear, hull(self.box, fit.box)
            identity(linear.equals(self.h, fit, box), Field(self.form["identity"], "form"), Context(), fit.tensors)
            with AUTO.at(53) as enclosures:
                ones = enclosures.floats(np.ones((len(fit.rows), 1)))
                on_data = enclosures.hull(-ones, ones)
                gain = linear.bound(fit, enclosures, approximate_inverse, fit.stored(enclosures), self.box, on_data)
        except (NotProved, InputError):
            return None
        factor = numbers.to_text(numbers.round_up(Fraction(gain), 2))
        return f"for the stored weights, |h| on the box is at most {factor} times its largest value on the data"


def equalities(fit: Fit, box: Box) -> list[Equality]:
    problem = fit.problem
    pairs = enumerate(zip(problem.relations, relations.of_constraints(problem), strict=True))
    return [
        Equality(fit, box, i, build.element(problem.h, i), relation) for i, (kind, relation) in pairs if kind == "="
    ]


def _threshold(features: Features, rows: int, idle: int, fails: bool) -> str:
    if not features.can_vanish:
        return (
            "h has a term that the last layer cannot cancel, such as a sum of inputs without a skip connection, so no"
            " number of rows is known to force the constraint"
        )
    width = features.size - features.has_constant - features.from_inputs
    skipped = f" plus {features.from_inputs} skipped inputs" * bool(features.from_inputs)
    skipped += f", less {idle} that {'is' if idle == 1 else 'are'} always off," * bool(idle)
    needed = features.size - idle
    if rows < needed:
        side = f"below the threshold of {needed} rows, so the data cannot force the constraint"
        side += "" if fails else " unless the features are dependent on the box"
    else:
        side = f"enough (from {needed}) to force the constraint wherever the features are independent on the data"
        side += ", which at this interpolant they are not" * fails
    return f"last hidden width {width}{skipped} against {rows} row{'s' * (rows != 1)}: {side}"
