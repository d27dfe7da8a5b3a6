import numpy as np
import pytest
from audit.networks import Graph, verdicts

ODD = "f(-x[0], -x[1]) = -y"
TURNED = "f(3/5*x[0] - 4/5*x[1], 4/5*x[0] + 3/5*x[1])"
ROTATION = [f"{TURNED}[0] = 3/5*y[0] - 4/5*y[1]", f"{TURNED}[1] = 4/5*y[0] + 3/5*y[1]"]


@pytest.mark.parametrize("activation", ["Tanh", "Atan"])
@pytest.mark.parametrize("sizes", [[2, 5, 2], [2, 12, 12, 12, 12, 2]])
def test_an_odd_activation_gives_an_odd_network_only_without_biases(activation, sizes, tmp_path):
    for bias, verdict in ((False, "yes"), (True, "no")):
        g = Graph(len(sizes))
        net = g.network(g.mlp(sizes, activation, bias)("x"), tmp_path)
        assert verdicts(net, ODD, arithmetic="mpmath" if len(sizes) == 3 else "auto") == (verdict, verdict)


@pytest.mark.parametrize(("activation", "width"), [("Tanh", 80), ("Softsign", 6)])
def test_oddness_needs_no_multiplying_out(activation, width, tmp_path):
    g = Graph(1)
    net = g.network(g.mlp([2, width, width, width, width, 2], activation, bias=False)("x"), tmp_path)
    assert verdicts(net, ODD) == ("yes", "yes")


@pytest.mark.parametrize(("bias", "verdict"), [(0.0, "yes"), (2.0**-200, "no")])
def test_stored_biases_of_zero_give_oddness_that_is_not_enforced(bias, verdict, tmp_path):
    g = Graph(4)
    hidden = g.Tanh(g.Add(g.MatMul("x", g.weight(2, 4)), g.weight(values=np.array([0, 0, bias, 0]))))
    assert verdicts(g.network(g.MatMul(hidden, g.weight(4, 2)), tmp_path), ODD) == ("no", verdict)


@pytest.mark.parametrize("activation", ["Gelu", "Relu"])
def test_a_symmetrised_network_has_its_own_symmetry_and_no_other(activation, tmp_path):
    g = Graph(5)
    body = g.mlp([2, 8, 8, 1], activation)
    net = g.network(g.Add(body("x"), body(g.Gather("x", np.array([1, 0]), axis=1))), tmp_path)
    assert verdicts(net, "f(x[1], x[0]) = y") == ("yes", "yes")
    assert verdicts(net, ["f(x[1], x[0]) = y", "f(-x[0], x[1]) = y"]) == ("no", "no")


def test_a_radial_field_commutes_with_a_rational_rotation(tmp_path):
    g = Graph(6)
    net = g.network(g.Mul("x", g.mlp([1, 8, 8, 1])(g.ReduceSumSquare("x", np.array([1])))), tmp_path)
    assert verdicts(net, ROTATION) == ("yes", "yes")
    assert verdicts(net, [constraint.replace("3/5", "0.6000000001") for constraint in ROTATION]) == ("no", "no")


def test_a_symmetry_and_an_inequality_are_both_required():
    assert verdicts("x^2 + cos(x)", ["f(-x) = y", "y >= 1"], arithmetic="mpmath") == ("yes", "yes")
    assert verdicts("x^2 + cos(x)", ["f(-x) = y", "y <= 1.5"]) == ("no", "no")
