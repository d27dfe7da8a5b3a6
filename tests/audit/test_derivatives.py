from fractions import Fraction

import pytest
from audit.networks import Graph, forward_stream_function, orthogonal_neurons, stream_function, verdicts

import analytic_check as ac

KINK = "a derivative across a kink"


@pytest.mark.parametrize("widths", [[7], [6, 5]])
@pytest.mark.parametrize("activation", ["Tanh", "Sigmoid", "Sin", "Softplus", "Swish"])
def test_a_stream_function_is_divergence_free_for_all_weights(widths, activation, tmp_path):
    g = Graph(sum(widths))
    net = g.network(stream_function(g, widths, activation), tmp_path)
    assert verdicts(net, "div(y) = 0", arithmetic="mpmath" if len(widths) == 1 else "auto") == ("yes", "yes")
    assert verdicts(net, "diff(y[0], x[0]) = diff(y[1], x[1])") == ("no", "no")


@pytest.mark.parametrize("chain_rule", [stream_function, forward_stream_function])
@pytest.mark.parametrize(("widths", "activation"), [([32, 32], "Tanh"), ([20] * 6, "Tanh"), ([5, 8, 3, 6], "Swish")])
def test_a_large_stream_function_is_decided_without_multiplying_it_out(chain_rule, widths, activation, tmp_path):
    g = Graph(0)
    assert verdicts(g.network(chain_rule(g, widths, activation), tmp_path), "div(y) = 0") == ("yes", "yes")


def test_a_deep_stream_function_with_one_wrong_slope_has_a_witness(tmp_path):
    g = Graph(0)
    assert verdicts(g.network(stream_function(g, [8] * 4, error=2**-45), tmp_path), "div(y) = 0") == ("no", "no")


@pytest.mark.parametrize("activation", ["Tanh", "Gelu", "Softplus"])
def test_stored_weights_are_divergence_free_until_one_is_off(activation, tmp_path):
    g = Graph(1)
    assert verdicts(g.network(orthogonal_neurons(g, 12, activation), tmp_path), "div(y) = 0") == ("no", "yes")
    g = Graph(1)
    result = ac.audit(g.network(orthogonal_neurons(g, 12, activation, 2**-45), tmp_path), "div(y) = 0", box="-1:1")
    assert 0 < abs(Fraction(result.satisfied.witness["h"]["lo"])) < 2**-43
    assert ac.verify(result.certificate, arithmetic="mpmath").valid


LAPLACE = "diff(diff(y, x[0]), x[0]) + diff(diff(y, x[1]), x[1]) = 0"
WAVE = "diff(diff(y, x[1]), x[1]) = 4 * diff(diff(y, x[0]), x[0])"
HEAT = "diff(y, x[1]) = diff(diff(y, x[0]), x[0])"
BURGERS = "diff(y, x[1]) + y * diff(y, x[0]) = diff(diff(y, x[0]), x[0])"


@pytest.mark.parametrize(
    ("formula", "equation", "expected"),
    [
        ("a * exp(w*x[0]) * sin(w*x[1] + b)", LAPLACE, ("yes", "yes")),
        ("a * exp(w*x[0]) * sin(2*x[1] + b)", LAPLACE, ("no", "yes")),
        ("a * exp(w*x[0]) * sin((2 + 1e-30) * x[1] + b)", LAPLACE, ("no", "no")),
        ("a * tanh(w * (x[0] - 2*x[1]) + b) + gelu(b * (x[0] + 2*x[1]))", WAVE, ("yes", "yes")),
        ("a * exp(-w^2 * x[1]) * cos(w*x[0] + b)", HEAT, ("yes", "yes")),
        ("a - 2*w * tanh(w * (x[0] - a*x[1]) + b)", BURGERS, ("yes", "yes")),
    ],
)
def test_a_pde_is_a_constraint_like_any_other(formula, equation, expected):
    net = ac.Network.from_expressions(formula, parameters=["a", "w", "b"]).with_weights(
        {"a": "0.7", "w": 2, "b": "1/3"}
    )
    assert verdicts(net, equation, arithmetic="mpmath") == expected


def test_a_travelling_wave_through_a_deep_network_solves_the_wave_equation(tmp_path):
    g = Graph(2)
    phase = g.Sub(g.column("x", 0), g.Mul(g.column("x", 1), 2.0))
    assert verdicts(g.network(g.mlp([1, 24, 24, 1])(phase), tmp_path), WAVE) == ("yes", "yes")


@pytest.mark.parametrize(
    ("formula", "constraint", "expected"),
    [
        ("relu(x)", "diff(y, x) >= 0", "undecided"),
        ("relu(x) - relu(-x)", "diff(y, x) = 1", "undecided"),
        ("-abs(x - 1/3)", "diff(diff(y, x), x) >= 0", "undecided"),
        ("abs(x)", "diff(y, x) >= 0", "no"),
        ("x - 2*relu(x - 0.3) + 2*relu(x - 0.3000001)", "diff(y, x) >= 0", "no"),
    ],
)
def test_every_answer_names_a_derivative_across_a_kink(formula, constraint, expected):
    result = ac.audit(formula, constraint, box="-1:1")
    assert (result.analytic.verdict, result.satisfied.verdict) == ("no", expected)
    assert all(KINK in answer["reason"] for answer in result.to_json().values())


def test_a_kink_outside_the_box_is_harmless():
    result = ac.audit("relu(x)", "diff(y, x) >= 1", box="1:2")
    assert result.satisfied.verdict == "yes"
    assert KINK not in result.satisfied.reason
