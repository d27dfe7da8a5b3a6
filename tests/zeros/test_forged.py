"""Lies about zeros, each one edit from a valid certificate."""

from fractions import Fraction
from functools import cache

import pytest
from forging import assert_rejected, edited

import analytic_check as ac

S, E = "claims.0.statement.", "claims.0.evidence."
SINE, FLAT, WAVE = ("sin(x)", "1:10"), ("sin(x) - x", "-1:2"), ("1 - cos(x)", "1:7")
SQUARE, PINNED = ("(x - cos(x))^2*(x - 2)", "0:3"), ("1 - cos(x^2 + x)", "1.5:2.5")
HARD = ("x^2 - 4*x + (232 + 164*sqrt(2))^(1/5) + (232 - 164*sqrt(2))^(1/5)", "0:3")
BRANCH, IDENTITY = ("sqrt(x^2) - x", "1:2"), ("tanh(x) - 2*sigmoid(2*x) + 1", "-1:1")
POLE, HOLE, TOUCH, NEAR_POLE = ("tan(x)", "1:2"), ("x/x", "-1:1"), ("1/(1 - sin(x))", "0:3"), ("1/(x - 3)", "0:2")


@cache
def certificate(question):
    return ac.zeros(*question, timeout=None).certificate


def shifted(by):
    return lambda entry: {**entry, "lo": str(Fraction(entry["lo"]) + by), "hi": str(Fraction(entry["hi"]) + by)}


def constant(value):
    return [{"op": "const", "values": [value]}]


LIES = {
    "a dropped zero": (SINE, S + "zeros.1", ..., "entries"),
    "a moved zero": (SINE, S + "zeros.1", shifted(Fraction(1, 10**12)), "no change of sign"),
    "a repeated zero": (SINE, S + "zeros", lambda zeros: [zeros[0], *zeros[:2]], "overlap"),
    "zeros out of order": (SINE, S + "zeros", lambda zeros: zeros[::-1], "not sorted"),
    "a higher multiplicity": (SINE, S + "zeros.0.multiplicity", 3, "multiplicity"),
    "a lower multiplicity": (FLAT, S + "zeros.0.multiplicity", 1, "multiplicity"),
    "a wider range": (SINE, S + "on.1", "13", "do not cover"),
    "a wider range on the left": (SINE, S + "on.0", "-1", ""),
    "a narrower range": (SINE, S + "on.1", "9", "outside the range"),
    "a range of one point": (IDENTITY, S + "on.1", "-1", "single point"),
    "more digits": (SINE, S + "digits", 30, "digits"),
    "another line": (SINE, S + "at.0", "1/2", ""),
    "another direction": (SINE, S + "direction.0", "2", ""),
    "another subject": (SINE, "subject.network.-1.function", "cos", ""),
    "a gap in the cover": (SINE, E + "cells.0.-1", ..., "do not cover"),
    "cells out of order": (SINE, E + "cells.0.0.to", "1", "out of order"),
    "one cell for all": (SINE, E + "cells.0", [{"to": "10", "order": 1, "degree": 8, "bits": 128}], "may vanish"),
    "a cell of unknown count": (SINE, E + "cells.0", [{"to": "10", "order": None}], "not accounted"),
    "a cell with room for more": (
        SINE,
        E + "cells.0",
        [{"to": "10", "order": 4, "degree": 8, "bits": 128}],
        "may vanish",
    ),
    "thinned roots": (SINE, E + "roots.0", ..., "entries"),
    "a witness that is a zero": (FLAT, E + "witness.at", "0", "witness"),
    "a witness elsewhere": (FLAT, E + "witness.at", "5", "witness"),
    "a moved exact zero": (FLAT, S + "zeros.0", shifted(Fraction(1, 10**30)), "outside its enclosure"),
    "a wrong exact point": (WAVE, E + "roots.0.equals", constant("6.283185307179586476925286766559"), "exist"),
    "an exact point that moves": (WAVE, E + "roots.0.equals", [{"op": "input", "size": 1}], "constant"),
    "a wrong pinned value": (PINNED, E + "roots.0.equals", constant("6"), "exist"),
    "a wrong power of a factor": (SQUARE, E + "factors.0.power", 4, "algebra"),
    "a dropped factor": (SQUARE, E + "factors.1", ..., ""),
    "a crossing of the wrong factor": (SQUARE, E + "roots.0.crossing", lambda i: 1 - i, ""),
    "too few zeros in an unresolved range": (HARD, S + "unresolved.0.at_most", 1, "more than 1"),
    "a dropped unresolved range": (HARD, S + "unresolved.0", ..., "not accounted"),
    "a moved unresolved range": (HARD, S + "unresolved.0", shifted(Fraction(1, 2)), "not accounted"),
    "zero for nonzero": (SINE, S + "verdict", "zero", ""),
    "nonzero for zero": (IDENTITY, S + "verdict", "nonzero", ""),
    "undecided as a claim": (IDENTITY, S + "verdict", "undecided", "cannot be"),
    "an identity across its branch point": (BRANCH, S + "on.0", "-1", "analytic"),
    "an identity on the other branch": (BRANCH, S + "on", ["-2", "-1"], ""),
    "a cut that is too high": (IDENTITY, E + "identity.cuts", [1], "algebra"),
    "a pole in a wider range": (NEAR_POLE, S + "on.1", "4", "cover"),
    "no evidence of analyticity": (NEAR_POLE, E + "analytic", {}, "analytic"),
    "a moved singularity": (POLE, S + "singularity", shifted(Fraction(1, 10)), "lie in the box"),
    "a singularity outside the range": (POLE, S + "on.1", "1.5", "outside the range"),
    "no change of sign at a pole": (POLE, E + "between", lambda ends: [ends[0], ends[0]], "change sign"),
    "a part that has no singularity": (POLE, E + "node", 0, "no singularity"),
    "a hole elsewhere": (HOLE, E + "at.0", "1/2", "not shown to lie in the box"),
    "a moved touching point": (TOUCH, E + "line.zero", ["1.5", "1.51"], ""),
    "an unchecked key": (SINE, S + "proved", True, "not part of the format"),
    "an unchecked key in a zero": (SINE, S + "zeros.0.simple", True, "not part of the format"),
    "a NaN in a string": (SINE, S + "zeros.0.lo", "NaN", "not a number"),
    "a NaN": (SINE, S + "zeros.0.lo", float("nan"), "not allowed"),
    "a float": (SINE, S + "on.0", 1.0, "not allowed"),
    "true for 1": (SINE, S + "zeros.0.multiplicity", True, "integer"),
    "a reversed enclosure": (SINE, S + "zeros.0.lo", "4", "reversed"),
    "endless precision": (SINE, E + "cells.0.0.bits", 10**9, "limited"),
    "endless work": (SINE, E + "cells.0", [{"to": "10", "order": 1, "degree": 900, "bits": 65536}], "limited"),
}


@pytest.mark.parametrize("question, path, value, reason", LIES.values(), ids=LIES)
def test_a_lie_is_rejected(question, path, value, reason):
    assert_rejected(edited(certificate(question), path, value), reason)


@pytest.mark.parametrize("question", sorted({lie[0] for lie in LIES.values()}))
@pytest.mark.parametrize("arithmetic", ["auto", "arb", "mpmath"])
def test_the_originals_are_valid(question, arithmetic):
    assert ac.verify(certificate(question), arithmetic).reason is None


def test_a_zero_dropped_with_its_evidence_is_missed():
    assert_rejected(edited(edited(certificate(SINE), S + "zeros.1", ...), E + "roots.1", ...), "not accounted")


@pytest.mark.parametrize("order, reason", [(1, "not accounted"), (4, "exactly zero")])
def test_a_multiplicity_changed_with_its_evidence(order, reason):
    forged = edited(edited(certificate(FLAT), S + "zeros.0.multiplicity", order), E + "roots.0.orders.0", order)
    assert_rejected(forged, reason)


def test_an_identity_near_a_point_outside_the_range_proves_nothing():
    honest = ac.zeros("sqrt(x^2 + 2*x + 1) - x - 1", "0:1").certificate
    elsewhere = ac.zeros("sqrt(x^2 + 2*x + 1) - x - 1", "-3:-2").certificate["claims"][0]["evidence"]["analytic"]
    forged = edited(edited(honest, S + "on", ["-3", "-2"]), E + "analytic", elsewhere)
    assert_rejected(edited(forged, E + "identity", {"cuts": [], "near": ["0.5"], "bits": 128}), "outside the box")


@pytest.mark.parametrize(
    "h, other",
    [
        ("1/x", {"op": "power", "args": [0], "exponent": "1/2"}),
        ("log(x)", {"op": "apply", "args": [0], "function": "relu"}),
    ],
)
def test_a_root_or_a_kink_is_defined_at_zero(h, other):
    assert_rejected(edited(certificate((h, "0:1")), "subject.network.-1", other), "in the domain")
