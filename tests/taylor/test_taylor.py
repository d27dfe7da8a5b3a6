import math
from fractions import Fraction

import mpmath as mp
import numpy as np
import oracle
import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st

import analytic_check as ac
from analytic_check.api.lines import read_line
from analytic_check.search.taylor.radius import radius_by_discs

ACTIVATIONS = ["tanh", "sigmoid", "gelu", "gelu_tanh", "swish", "mish", "softplus", "t^2"]


def random_network(activation, seed, head=None):
    net = ac.mlp([2, 3, 2], activation, head=head)
    return net.with_weights(np.random.default_rng(seed).integers(-16, 17, len(net.parameters)) / 8)


@given(st.sampled_from(ACTIVATIONS), st.integers(0, 1000), st.sampled_from([None, "softmax"]), st.integers(1, 25))
def test_coefficients_enclose_numerical_derivatives(activation, seed, head, digits):
    h = random_network(activation, seed, head).residual("y[0] = 0")
    result = ac.taylor(h, ["1/3", "-0.2"], 3, digits, direction=[1, "1/2"])
    with mp.workdps(70):
        truth = mp.taylor(
            lambda t: oracle.evaluate(h.problem.h, [1 / mp.mpf(3) + t, t / 2 - mp.mpf(1) / 5])[0], 0, 3, chop=False
        )
    for found, value in zip(result.coefficients, map(oracle.exact, truth), strict=True):
        assert found.lo - Fraction(1, 10**50) <= value <= found.hi + Fraction(1, 10**50)


def test_a_line_in_the_weights():
    net = ac.Network.from_expressions("a*tanh(w*x)", parameters=["a", "w"]).with_weights({"a": 2, "w": 0})
    result = ac.taylor(net.residual("y = 0"), 3, 3, weight_direction={"w": 1})
    assert [float(c) for c in result.coefficients] == [0, 6, 0, -18]
    assert result.radius == pytest.approx(math.pi / 6, rel=1e-3)
    assert ac.verify(result, "mpmath").valid


@pytest.mark.parametrize("a", [0, 1, -2, 5])
@pytest.mark.parametrize(
    "name, pole, share",
    [
        ("sigmoid", math.pi * 1j, 0.999),
        ("swish", math.pi * 1j, 0.999),
        ("softplus", math.pi * 1j, 0.999),
        ("tanh", math.pi / 2 * 1j, 0.999),
        ("atan", 1j, 0.999),
        ("mish", math.log(2) / 2 + 0.75j * math.pi, 0.98),
    ],
)
def test_the_radius_is_a_close_lower_bound(name, pole, share, a):
    assert share * abs(pole - a) <= ac.taylor(f"{name}(x)", a, 0).radius <= abs(pole - a)


INNER = {
    **{name: getattr(mp, name) for name in ("exp", "sin", "cos", "tanh", "atan", "erf", "log", "sqrt")},
    "sigmoid": oracle.FUNCTIONS["sigmoid"],
    "softplus": oracle.FUNCTIONS["softplus"],
    "1/": lambda z: 1 / z,
    "x*x*": lambda z: z**3,
    "exp(x)*": lambda z: z * mp.exp(z),
}


@pytest.mark.parametrize("inner", INNER)
@pytest.mark.parametrize("a", ["0.4", "2"])
@pytest.mark.parametrize("height", ["0.05", "0.7", "-3", "-0.2"])
def test_a_disc_stays_clear_of_a_pole_behind_an_inner_function(inner, a, height):
    """|u - u(a)| on the circle must stay below the distance at which 1/(u - u(a) - height) has its pole."""
    h = f"1/({inner}(x) - {mp.nstr(INNER[inner](mp.mpf(a)), 15)} - ({height}))"
    radius = radius_by_discs(read_line(h, a, None, None).h).value
    circle = [mp.mpf(a) + float(radius) * mp.expjpi(mp.mpf(k) / 16) for k in range(17)]
    assert 0 < max(abs(INNER[inner](z) - INNER[inner](mp.mpf(a))) for z in circle) <= abs(float(height)) * (1 + 1e-9)


def test_an_entire_function_has_no_finite_radius():
    result = ac.taylor("gelu(x)*sin(x)/sqrt(2)", 1, 2)
    assert result.entire and result.radius is None


@pytest.mark.parametrize(
    "h, at", [("abs(x)", 0), ("1/x", 0), ("x/x", 0), ("sqrt(x - 1/3)", "1/3"), ("log(x)", -1), ("tan(pi*x)", "1/2")]
)
def test_a_singular_point_is_not_analytic(h, at):
    result = ac.taylor(h, at, 2)
    assert (result.verdict, result.coefficients) == ("not_analytic", [])
    assert ac.verify(result, "mpmath").valid


@pytest.mark.parametrize(
    "h, zero_orders",
    [("tanh(x)", range(0, 301, 2)), ("softplus(x)", range(3, 301, 2)), ("tanh(x) - 2*sigmoid(2*x) + 1", range(301))],
)
def test_symmetry_gives_exact_zeros_at_high_order(h, zero_orders):
    result = ac.taylor(h, 0, 300, 10)
    assert [k for k, c in enumerate(result.coefficients) if c.lo == c.hi == 0] == list(zero_orders)


def test_a_tiny_coefficient_is_told_from_zero():
    (coefficient,) = ac.taylor("softplus(x) - softplus(-x) - x + 1e-200", "0.3", 0, 20).coefficients
    assert Fraction(1, 10**200) in coefficient and coefficient.lo > 0


def test_a_zero_beyond_the_algebra_stays_an_enclosure():
    (coefficient,) = ac.taylor("(232 + 164*sqrt(2))^(1/5) + (232 - 164*sqrt(2))^(1/5) - 4", 0, 0, 20).coefficients
    assert -Fraction(1, 10**20) <= coefficient.lo < 0 < coefficient.hi <= Fraction(1, 10**20)


def test_a_sympy_expression_in_two_variables():
    u, v = sp.symbols("u v")
    result = ac.taylor(u**2 * v, [1, 2], 3, direction=[1, 1])
    assert [c.lo for c in result.coefficients] == [2, 5, 4, 1]


@pytest.mark.parametrize("width, order", [(51, 26), (3, 70)])
def test_wide_layers_and_long_series_agree_with_mpmath(width, order):
    random = np.random.default_rng(0)
    weights = [random.normal(size=shape) / 4 for shape in ((width, 1), (width, width), (1, width))]
    result = ac.taylor(ac.mlp([1, width, width, 1], "tanh", weights=weights), "1/3", order, 10)
    assert result.radius > 0 and ac.verify(result, "mpmath").reason is None
