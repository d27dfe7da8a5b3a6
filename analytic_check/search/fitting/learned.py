"""Evidence that the interpolants around a certified one satisfy the equalities, exactly or nearly."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

import numpy as np

from analytic_check import numbers
from analytic_check.elaborate.interpolant import numerics_at
from analytic_check.errors import NotProved, require
from analytic_check.kernel import Domain, Json
from analytic_check.network.interpreter import run
from analytic_check.numbers import Box
from analytic_check.search.covers.cover import find_cover
from analytic_check.search.fitting.enclosing import PRECISE_BITS
from analytic_check.search.fitting.threshold import Equality
from analytic_check.search.fitting.unlearnable import Samples
from analytic_check.search.plain import Plain
from analytic_check.theories.fitting import DefinedNear, Interpolant, LinearForm, violation_bound

# The precision, and the decimal places of the radius.
_ATTEMPTS = [(53, places) for places in (2, 3, 4, 5, 6, 8, 10, 12)] + [
    (PRECISE_BITS, places) for places in (12, 17, 25)
]
_ROOM = 4  # what holds within so many times the radius holds within the radius in any arithmetic


def find_forcing(point: Interpolant, box: Box, equalities: Sequence[Equality]) -> tuple[Fraction, list[Json]] | None:
    """A radius within which every interpolant satisfies them all, and the evidence."""
    if all(equality.identity or equality.miss == 0 for equality in equalities):
        for bits, places in _ATTEMPTS:
            radius = Fraction(1, 10**places)
            if found := _attempt(point, box, equalities, _ROOM * radius, bits):
                return radius, found[1]
    return None


def find_inexact(point: Interpolant, box: Box, equalities: Sequence[Equality]) -> tuple[Fraction, list[Json]] | None:
    """A bound on the interpolant's own violation, and the evidence."""
    found = _attempt(point, box, equalities, Fraction(0), PRECISE_BITS)
    return found and (numbers.round_up(2 * Fraction(found[0]), 2), found[1])


def _attempt(
    point: Interpolant, box: Box, equalities: Sequence[Equality], radius: Fraction, bits: int
) -> tuple[float, list[Json]] | None:
    try:
        found = [_entry(point, box, equality, radius, bits) for equality in equalities]
        return max((bound for bound, _ in found), default=0.0), [entry for _, entry in found]
    except NotProved:
        return None


def _entry(point: Interpolant, box: Box, equality: Equality, radius: Fraction, bits: int) -> tuple[float, Json]:
    linear, bound = None, 0.0
    entry: Json = {"identity": equality.identity}
    if not equality.identity:
        if not (equality.features and equality.features.can_vanish):
            raise NotProved("h is not linear in the last layer")
        linear = _without_dead_units(equality.features.linear, point, box)
        require(linear.features.size - len(linear.idle) <= len(point.fit.rows), "there are too few rows")
        require(equality.form, "h is not shown to be linear in the features")
        entry = {**(equality.form or {}), "idle": list(linear.idle)}
        bound = violation_bound(point, box, radius, equality.element, linear, numerics_at(bits))
    defined = DefinedNear(point, Domain(box), radius, equality.h, linear)
    if not defined.follows_from_signs:
        entry["cover"] = find_cover(box, defined.passes, most_cells=5000, most_bits=53)
        require(entry["cover"], "h may be undefined on the box")
    return bound, {**entry, "bits": bits}


def _without_dead_units(linear: LinearForm, point: Interpolant, box: Box) -> LinearForm:
    fit = point.fit
    x = np.vstack([Samples(box, fit.problem).floats, fit.table(Plain())[:, : len(box)]])
    values = run(linear.features, Plain(), {fit.problem.x: x, **fit.split(point.weights.centre[None])})
    return replace(linear, idle=tuple(np.flatnonzero(~values.any(axis=0)).tolist()))
