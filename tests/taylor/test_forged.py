"""Lies about Taylor series, each one edit from a valid certificate."""

from fractions import Fraction
from functools import cache

import pytest
from forging import assert_rejected, edited

import analytic_check as ac

S, E = "claims.0.statement.", "claims.0.evidence."
TANH, ODD, KINK, WAVE = ("tanh(x)", "1/3", 4), ("tanh(x)", "0", 40), ("abs(x)", "0", 1), ("sin(x)", "1", 2)
EVEN_TAIL, TINY = ("softplus(x)", "0", 40), ("sigmoid(x) + sigmoid(-x) - 1 + 1e-300*x", "1/3", 2)
ZERO = {"lo": "0", "hi": "0"}


@cache
def certificate(question):
    return ac.taylor(*question, timeout=None).certificate


def scaled(factor):
    return lambda entry: {end: str(Fraction(value) * factor) for end, value in entry.items()}


LIES = {
    "a moved coefficient": (TANH, S + "coefficients.2", scaled(1 + Fraction(1, 10**29)), "coefficient 2"),
    "a coefficient called exact": (TANH, S + "coefficients.1", lambda c: {"lo": c["lo"], "hi": c["lo"]}, "coefficient"),
    "a coefficient called zero": (TANH, S + "coefficients.3", ZERO, "coefficient 3"),
    "a tiny coefficient called zero": (TINY, S + "coefficients.1", ZERO, "coefficient"),
    "a dropped coefficient": (TANH, S + "coefficients.-1", ..., "entries"),
    "a higher order": (TANH, S + "order", 5, "entries"),
    "more digits": (TANH, S + "digits", 40, "digits"),
    "another point": (TANH, S + "at.0", "0.3333333333333333", "coefficient"),
    "another subject": (TANH, "subject.network.-1.function", "atan", "coefficient"),
    "a larger radius": (TANH, S + "radius", "1.61", "radius"),
    "a negative radius": (TANH, S + "radius", "-1", "radius"),
    "entire with poles": (TANH, S[:-1], lambda s: {**s, "entire": True, "radius": None}, "entire"),
    "entire with a radius": (WAVE, S + "radius", "5", "entire"),
    "too few bits": (TANH, E + "bits", 8, "coefficient"),
    "the other parity": (ODD, E + "vanishing.parity", 1, "algebra"),
    "both parities": (ODD, E + "vanishing.parity", None, "algebra"),
    "a symmetry from too low an order": (EVEN_TAIL, E + "vanishing.from", 1, "algebra"),
    "a symmetry at one point": (ODD, E + "vanishing.radius", "0", "around the point"),
    "an odd coefficient called zero": (ODD, S + "coefficients.39", ZERO, "coefficient 39"),
    "the first of a tail called zero": (EVEN_TAIL, S + "coefficients.1", ZERO, "coefficient 1"),
    "a singular point called analytic": (
        WAVE,
        "subject.network",
        [{"op": "const", "values": ["0"]}, {"op": "apply", "args": [0], "function": "log"}],
        "analytic",
    ),
    "a kink elsewhere": (KINK, S + "at.0", "1", ""),
    "coefficients at a kink": (KINK, S + "coefficients", [ZERO], "entries"),
    "a direction in a tensor that is not there": (TANH, S + "weight_direction", {"w": ["1"]}, "fits no tensor"),
    "an endless order": (TANH, S + "order", 10**9, "limited"),
}


@pytest.mark.parametrize("question, path, value, reason", LIES.values(), ids=LIES)
def test_a_lie_is_rejected(question, path, value, reason):
    assert_rejected(edited(certificate(question), path, value), reason)


@pytest.mark.parametrize("question", sorted({lie[0] for lie in LIES.values()}))
@pytest.mark.parametrize("arithmetic", ["auto", "arb", "mpmath"])
def test_the_originals_are_valid(question, arithmetic):
    assert ac.verify(certificate(question), arithmetic).reason is None


def test_a_tiny_coefficient_whose_ball_holds_zero_is_not_zero():
    forged = edited(certificate(TINY), S + "coefficients", [ZERO] * 3)
    assert_rejected(edited(forged, E + "bits", 128), "not shown exact")
