from fractions import Fraction

import numpy as np
import pytest
from audit.networks import Graph, verdicts

import analytic_check as ac

ONE = np.array([1])

# A head, what it enforces, and a slightly tighter constraint that other weights break.
HEADS = {
    "softmax": (lambda g, z: g.Softmax(z), ["y >= 0", "y[0] + y[1] <= 1", "sum(y) = 1"], "y[0] + y[1] <= 0.99999"),
    "softmax products": (lambda g, z: g.Softmax(z), "y[0] * y[1] <= 1/4", "y[0] * y[1] <= 0.249"),
    "log softmax": (lambda g, z: g.LogSoftmax(z), "y <= 0", "y <= -1e-6"),
    "sigmoid": (lambda g, z: g.Add(g.Mul(g.Sigmoid(z), 3.0), 2.0), ["y >= 2", "y <= 5"], "y <= 5 - 1e-8"),
    "tanh": (lambda g, z: g.Mul(g.Tanh(z), -2.5), "y^2 <= 6.25", "y >= -2.4999"),
    "unit norm": (lambda g, z: g.Div(z, g.Add(g.ReduceL2(z, ONE), 1e-9)), ["y >= -1", "y <= 1"], "y[1] <= 0.9999"),
    "norm layer": (lambda g, z: g.LpNormalization(z), ["y[0] >= -1", "y[2] <= 1"], "y[1] <= 0.9999"),
    "squares": (lambda g, z: g.ReduceSumSquare(z, ONE), "y >= 0", "y >= 1e-20"),
    "softplus": (lambda g, z: g.Add(g.Softplus(z), 0.25), "y >= 1/4", "y >= 0.2500001"),
    "exp": (lambda g, z: g.Sub(1.0, g.Exp(z)), "y <= 1", "y <= 1 - 1e-30"),
    "relu": (lambda g, z: g.Relu(z), "y >= 0", "y <= 1e6"),
    "clamp": (lambda g, z: g.Clip(z, -0.5, 0.25), ["y >= -1/2", "y <= 1/4"], "y <= 0.2499"),
    "ordered": (lambda g, z: g.CumSum(g.Softplus(z), 1), "y[2] >= y[0]", "y[2] >= y[0] + 1e-9"),
    "gate": (lambda g, z: g.Mul(z, g.Tanh(z)), "y >= 0", "y <= 10"),
}


@pytest.mark.parametrize("name", HEADS)
def test_a_head_enforces_its_range_and_no_more(name, tmp_path):
    head, enforced, tighter = HEADS[name]
    g = Graph(len(name))
    net = g.network(head(g, g.mlp([2, 6, 3])("x")), tmp_path)
    assert verdicts(net, enforced, "0:1/2") == ("yes", "yes")
    assert verdicts(net, tighter, "0:1/2")[0] == "no"


@pytest.mark.parametrize(
    ("through", "activation", "constraint"),
    [
        ("Softplus", "Tanh", ["diff(y, x[0]) >= 0", "diff(y, x[1]) >= 0"]),
        ("Exp", "Sigmoid", "diff(y, x[1]) >= 0"),
        ("Square", "Softplus", "diff(diff(y, x[0]), x[0]) >= 0"),
        ("Abs", "Relu", "f(x[0] + 1/100, x[1])[0] >= y[0]"),
        ("Guarded", "LeakyRelu", "f(x[0] - 1/3, x[1] - 1)[0] <= y[0]"),
    ],
)
def test_positive_weights_make_a_network_monotone_or_convex(through, activation, constraint, tmp_path):
    g = Graph(3)
    written_out = {"Square": lambda w: g.Mul(w, w), "Guarded": lambda w: g.Where(g.Greater(w, 20.0), w, g.Softplus(w))}
    positive = written_out.get(through) or getattr(g, through)
    net = g.network(g.mlp([2, 5, 4, 1], activation, through=positive)("x"), tmp_path)
    assert verdicts(net, constraint) == ("yes", "yes")
    g = Graph(3)
    assert verdicts(g.network(g.mlp([2, 5, 4, 1], activation)("x"), tmp_path), constraint)[0] == "no"


def test_an_input_convex_network_may_have_any_weights_on_its_input(tmp_path):
    g = Graph(2)
    first = g.Softplus(g.mlp([2, 4])("x"))
    second = g.Softplus(g.Add(g.mlp([4, 4], through=g.Exp)(first), g.mlp([2, 4])("x")))
    net = g.network(g.mlp([4, 1], through=g.Exp)(second), tmp_path)
    assert verdicts(net, "diff(y[0], x[0], 2) >= 0") == ("yes", "yes")
    assert verdicts(net, "diff(diff(y[0], x[0]), x[1]) >= 0")[0] == "no"


def test_a_factor_of_the_input_keeps_its_sign_for_all_weights():
    net = ac.Network.from_expressions("sin(pi*x) * softplus(a*tanh(w*x + b))", parameters=["a", "w", "b"])
    assert verdicts(net, "y >= 0", "0:1") == ("yes", "yes")
    assert verdicts(net, "y >= 0", "0:1.0000001")[0] == "no"


@pytest.mark.parametrize(
    ("formula", "box"),
    [
        ("x^2", "-1:1"),
        ("x * tanh(x)", "-1:2"),
        ("1 - cos(x)", "-9:9"),
        ("x^2 - 2*x + 1", "-3:3"),
        ("x^4 - 4*x^2 + 4", "1:2"),
        ("x - tanh(x)", "0:2"),
        ("exp(x) - 1 - x", "-1:2"),
        ("x * log(x) + 1/e", "0.1:1"),
        ("1 - x[0] * x[1]", "-1:1"),
        ("(x[0] - x[1])^2 * (x[0]^2 - 2*x[0]*x[1]) + (x[0] - x[1])^2 * x[1]^2", "-1:1"),
        ("exp(x[0]) + exp(x[1]) - 2 - x[0] - x[1] + x[0] * x[1] / 10", "-1:1"),
        ("sin(x[0]) * (2 + sin(5*x[1] + x[0])) + x[0]^2 * cos(3*x[1]) / 2", "0:1"),
        ("abs(x[0]) + abs(x[1]) - abs(x[0] + x[1])", "-1:1"),
    ],
)
def test_a_bound_that_is_touched_holds_and_one_just_past_it_does_not(formula, box):
    assert verdicts(formula, "y >= 0", box, "mpmath")[1] == "yes"
    assert verdicts(formula, "y >= 1e-25", box)[1] == "no"


def test_a_needle_is_found():
    result = ac.audit("1 - 2 * exp(-1e10 * ((x[0] - 0.3137)^2 + (x[1] + 0.71)^2))", "y >= 0", box="-1:1", timeout=120)
    assert [float(Fraction(x)) for x in result.satisfied.witness["x"]] == pytest.approx([0.3137, -0.71], abs=1e-5)


def test_an_inequality_fails_where_it_is_undefined():
    result = ac.audit("sqrt(x)", "y >= 0", box="-1:1")
    assert (result.satisfied.verdict, result.satisfied.witness["h"]) == ("no", None)


@pytest.mark.parametrize("seed", range(3))
def test_a_margin_survives_the_worst_weights_within_its_radius(seed):
    random, symbolic = np.random.default_rng(seed), ac.mlp([1, 3, 1], "tanh")
    names = list(symbolic.shapes)
    weights = {name: random.normal(size=shape) for name, shape in symbolic.shapes.items()}
    grid = np.linspace(-1, 1, 201)

    def least(w1, b1, w2, b2):
        return (np.tanh(grid[:, None] * w1.ravel() + b1) @ w2.ravel() + b2).min()

    bound = round(least(*weights.values()) - 0.05, 3)
    result = ac.audit(symbolic.with_weights(weights), f"y >= {bound}", box="-1:1", timeout=120)
    margin, radius = (float(Fraction(text)) for text in (result.satisfied.margin, result.satisfied.weight_radius))
    assert 0.01 < margin < 0.051 and radius >= 1e-5
    assert ac.verify(result.certificate, arithmetic="mpmath").valid
    for _ in range(200):
        moved = [weights[name] + radius * random.choice([-1, 1], weights[name].shape) for name in names]
        assert least(*moved) >= bound + margin


def test_a_touched_bound_has_no_margin():
    assert "margin" not in ac.audit("x^2", "y >= 0", box="-1:1").to_json()["satisfied"]


@pytest.mark.parametrize(
    ("constraint", "verdict"), [("y >= -1", "learned"), ("diff(y, x) >= 0", "learned"), ("y <= 0.5", "undecided")]
)
def test_an_inequality_can_be_learned_and_is_never_unlearnable(constraint, verdict):
    net = ac.Network.from_expressions("a * tanh(w*x + b)", parameters=["a", "w", "b"])
    net = net.with_weights({"a": 1, "w": 1, "b": 0})
    result = ac.audit(net, constraint, box="-1:1", data=[[0, 0], ["0.25", "0.2449"]], timeout=120)
    assert (result.interpolant.verdict, result.learnability.verdict) == ("yes", verdict)
    assert ac.verify(result.certificate).valid
