"""The radius of convergence, from squares of the complex plane."""

import math
from fractions import Fraction

import mpmath as mp
import numpy as np
import pytest
from forging import assert_rejected, edited
from shorthand import f

import analytic_check as ac
from analytic_check.backends.choice import AUTO, NAMES
from analytic_check.errors import NotProved
from analytic_check.theories.taylor import HasRadius, plane, rules

CUBIC = math.sqrt(2 / math.pi) * np.array([0.044715, 0, 1])
POLES = {
    "mish": [math.log(2) / 2 + 0.75j * math.pi],
    "gelu_tanh": [root for j in range(2000) for root in np.roots([*CUBIC, -1j * math.pi * (j + 0.5)])],
}


@pytest.mark.parametrize("name", POLES)
@pytest.mark.parametrize("w, b", [(1, 0), (1, 1), (1, -2), (1, 5), (1, 8), (-3, -20), (1e6, 3), (0.001, 1)])
def test_the_radius_of_an_activation_is_within_two_percent(name, w, b):
    truth = min(abs(pole - b) for pole in POLES[name]) / abs(w)
    assert 0.98 * truth <= ac.taylor(f"{name}({w}*x + {b})", 0, 0).radius <= truth


@pytest.mark.parametrize(
    "h, at, truth",
    [
        ("tan(x)", 0, math.pi / 2),
        ("1/(2 + sin(x))", 0, float(abs(mp.asin(-2)))),
        ("sqrt(1 + x^2)", 2, math.sqrt(5)),
        ("log(2 - cos(x))", 0, math.acosh(2)),
        ("atan(x^3 + x)", 0, min(abs(np.roots([1, 0, 1, 1j])))),
        ("softplus(x^3 + x)", 0, min(abs(np.roots([1, 0, 1, math.pi * 1j])))),
        ("tanh(tanh(x))", 0, math.atan(math.pi / 2)),
        ("1/(2 - atan(x)^2) + gelu(x)", 0, 1),
    ],
)
def test_each_kind_of_singularity_stops_the_radius(h, at, truth):
    assert 0.8 * truth <= ac.taylor(h, at, 0).radius <= truth


@pytest.mark.parametrize("arithmetic", NAMES)
def test_a_radius_past_the_pole_is_rejected(arithmetic):
    certificate = ac.taylor("mish(x)", 0, 0).certificate
    assert certificate["format"] == 2 and ac.verify(certificate, arithmetic).valid
    assert ac.verify(edited(certificate, "claims.0.statement.radius", "2.39"), arithmetic).valid is False


def test_the_squares_must_cover_the_disc():
    certificate = edited(ac.taylor("mish(x)", 0, 0).certificate, "claims.0.evidence.radius_scale", "1")
    assert_rejected(certificate, "radius")
    for radius, scale, split in [(3, 1, ()), (3, -4, ()), (3, 4, ()), (3, 4, plane.HALF_PLANE), (math.inf, 1, ())]:
        with pytest.raises(NotProved):
            rules.by_squares(HasRadius(f("1/(x - 2)"), radius), Fraction(scale), split, AUTO)
    with pytest.raises(NotProved):
        rules.by_squares(HasRadius(f("relu(x - 2)"), Fraction(3)), Fraction(4), plane.HALF_PLANE, AUTO)


def test_what_discs_settle_stays_in_format_1():
    assert ac.taylor("swish(2*x + 1) + tanh(x)", 0, 2).certificate["format"] == 1
