import pickle
from fractions import Fraction as F

import numpy as np
import pytest
import sympy as sp
from oracle import DATA, evaluate

from analytic_check.api.network import Network, load, mlp
from analytic_check.api.subjects import problem_of
from analytic_check.errors import InputError

W1, B1, W2, B2 = [[1, 2], [-3, 0.5], [0, 1]], [0.25, 0, -1], [[1, -1, 2], [0.5, 3, -2]], [1, -2]
t = sp.Symbol("t", real=True)


def values(net, point):
    return np.array(evaluate(net.model.output, point), dtype=float)


@pytest.mark.parametrize(
    ("head", "function"),
    [
        (None, lambda z: z),
        ("softmax", lambda z: np.exp(z) / np.exp(z).sum()),
        ("Unit norm", lambda z: z / np.linalg.norm(z)),
        ("mean-subtraction", lambda z: z - z.mean() + 1 / 2),
        ("zero_mean", lambda z: z - z.mean()),
        ("t^2", np.square),
        ("z/sum(z)", lambda z: z / z.sum()),
        ("z - mean(z)", lambda z: z - z.mean()),
        ("softmax(2*z)", lambda z: np.exp(2 * z) / np.exp(2 * z).sum()),
        ("z - z[0] + max(z)", lambda z: z - z[0] + z.max()),
        (lambda z: z * sp.tanh(z), lambda z: z * np.tanh(z)),
    ],
)
def test_an_mlp_computes_what_numpy_does(head, function):
    net = mlp([2, 3, 2], head=head, weights=[W1, W2], biases=[B1, B2])
    expected = function(W2 @ np.tanh(W1 @ np.array([0.5, -1]) + B1) + B2)
    assert values(net, [0.5, -1]) == pytest.approx(expected)
    assert [float(y.subs(zip(net.inputs, [0.5, -1], strict=True))) for y in net.outputs] == pytest.approx(expected)


def test_every_way_to_give_weights_builds_the_same_graph():
    symbolic, flat = mlp([2, 3, 2]), np.concatenate([np.ravel(part) for part in (W1, B1, W2, B2)])
    networks = [
        mlp([2, 3, 2], weights=[W1, W2], biases=[B1, B2]),
        mlp([2, 3, 2], weights=[(np.float32(W1), B1), (sp.Matrix(W2), sp.Matrix(B2))]),
        mlp([2, 3, 2], weights={"W1": W1, "b1": ["1/4", F(0), -1], "W2": W2, "b2": B2}),
        symbolic.with_weights(flat),
        symbolic.with_weights(dict(zip(symbolic.parameters, flat, strict=True))),
        symbolic.with_weights([7] * 17).with_weights({"W1": W1, "b1": B1, "W2": W2, "b2_1": -2, "b2_0": 1}),
    ]
    assert len({net.model.output for net in networks}) == 1


def test_parameters_are_the_weights_without_a_value():
    net = mlp([2, 1, 1])
    assert list(map(str, net.parameters)) == ["W1_0_0", "W1_0_1", "b1_0", "W2_0_0", "b2_0"]
    partly = net.with_weights({"W1_0_0": "log(3)", "b2": sp.pi})
    assert list(map(str, partly.parameters)) == ["W1_0_1", "b1_0", "W2_0_0"]
    assert partly.with_weights([0, 0, 5]).outputs == (5 * sp.tanh(sp.log(3) * net.inputs[0]) + sp.pi,)
    assert list(mlp([1] * 12, bias=False).shapes)[-3:] == ["W9", "W10", "W11"]


def test_one_stored_element_can_be_changed():
    net = mlp([2, 2], weights=[[[1, 2], [3, 4]]]).with_weights({"W1_1_0": "1/4"})
    assert list(values(net, [1, 0])) == [1, 0.25]
    assert net.shapes == {"W1": (2, 2), "b1": (2,)}


def test_symbols_in_a_matrix_tie_weights():
    net = mlp([1, 2], bias=False, weights=[[[t], [-t]]])
    assert net.parameters == (t,)
    assert list(values(net.with_weights([3]), [1])) == [3, -3]


@pytest.mark.parametrize("activation", ["t^2", "x*x", t**2, sp.Lambda(t, t**2), lambda z: z * z, ["t^2"]])
def test_activations_as_formulas(activation):
    assert list(values(mlp([1, 2, 1], activation, weights=[[2, -3], [1, 1]]), [1])) == [13]


def test_spellings_of_activations():
    for a, b in [("SiLU", "swish"), ("gelu-tanh", "gelu_tanh"), (sp.tanh, "tanh"), (1 / (1 + sp.exp(-t)), "sigmoid")]:
        assert mlp([1, 2, 1], a).model == mlp([1, 2, 1], b).model


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: mlp([2]), "widths"),
        (lambda: mlp([2, 0, 1]), "at least 1"),
        (lambda: mlp([2, 1.5]), "whole number"),
        (lambda: mlp([10**5, 10**5]), "limited"),
        (lambda: mlp([1, 1, 1], "tahn"), "Did you mean tanh"),
        (lambda: mlp([1, 1, 1], "softmax"), "head"),
        (lambda: mlp([1, 1, 1], "a*t"), "one variable"),
        (lambda: mlp([1, 1, 1], np.tanh), "sympy"),
        (lambda: mlp([1, 2], head="sum(z)"), "one number for each"),
        (lambda: mlp([1, 2], head=lambda z: z - np.max(z)), "whole layer as text"),
        (lambda: mlp([1, 2], head=lambda z: z - np.sum(z) / 2), "whole layer as text"),
        (lambda: mlp([1, 2], head=lambda z: sp.Symbol("a")), "its argument alone"),
        (lambda: mlp([1, 1, 1], weights=[None, [[sp.Symbol("W1_0_0")]]]), "already names an element of W1"),
        (lambda: mlp([1, 1, 1], weights=[[[sp.Dummy("w")]], [[sp.Dummy("w")]]]), "two symbols"),
        (lambda: Network.from_expressions("sin(x - t)", inputs="t"), "unknown name 'x'"),
        (lambda: Network.from_expressions(t, parameters=[sp.MatrixSymbol("M", 1, 1)[0, 0]]), "is neither"),
        (lambda: mlp([1, 1], head="softmx"), "unknown head"),
        (lambda: mlp([2, 3], weights=[np.ones((2, 3))]), "transpose"),
        (lambda: mlp([2, 2], weights=[[[1, 2], [3]]]), "differ in length"),
        (lambda: mlp([1, 1], weights=[np.array([[np.nan]])]), "W1.*NaN"),
        (lambda: mlp([1, 1, 1], weights=[[[1]]]), "each of the 2 layers"),
        (lambda: mlp([1, 1], bias=False, weights=[([[1]], [1])]), "bias=False"),
        (lambda: mlp([1, 1], bias=[[1]]), "biases="),
        (lambda: mlp([1, 1]).with_weights([1]), "2 weights"),
        (lambda: mlp([1, 1]).with_weights({"W1_0_1": 1}), "no weight named"),
        (lambda: mlp([1, 1]).with_weights({"W1": 1, "W1_0_0": 2}), "both"),
        (lambda: mlp([1, 1]).with_weights({"W1": t}), "constant"),
        (lambda: mlp([1, 1], weights=[[[sp.Symbol("x")]]]), "name of an input"),
        (lambda: problem_of(mlp([1, 2])), "2 outputs"),
        (lambda: Network.from_expressions([]), "one output"),
        (lambda: Network.from_expressions("a*t", inputs="t a", parameters="a"), "twice"),
        (lambda: Network.from_expressions(t, inputs=2), "1 variables"),
    ],
)
def test_bad_arguments_name_the_cause(call, cause):
    with pytest.raises(InputError, match=cause):
        call()


def test_networks_from_text():
    indexed = Network.from_expressions(["b*x[0]", "x[1] - a"], parameters=["a", "b"])
    named = Network.from_expressions(["b*u", "v - a"], inputs=["u", "v"], parameters="a, b")
    assert indexed.model == named.model
    assert list(values(named.with_weights([1, 2]), [5, 7])) == [10, 6]


def test_a_loaded_model_has_stored_weights():
    net = load(DATA / "models" / "iris_nohead.onnx")
    assert (len(net.inputs), net.parameters, problem_of(net.residual("sum(y) = 1")).h.size) == (4, (), 1)


def test_displays_are_short_and_escaped():
    assert repr(mlp([1, 1])) == "<Network with 1 input, 1 output, 2 symbolic weights: y = W1_0_0*x + b1_0>"
    assert repr(mlp([1, 2]).residual("sum(y) = 1")) == "<Residual of sum(y) = 1>"
    assert r"\tanh" in mlp([1, 1, 1])._repr_latex_()
    large = mlp([4, *[256] * 30, 10])
    assert len(repr(large)) < 100 and large._repr_latex_() is None
    odd = sp.Symbol("<script>")
    hostile = Network.from_expressions(odd * t, parameters=[odd])
    assert "<script>" not in hostile._repr_html_() and hostile._repr_latex_() is None


def test_a_network_can_be_sent_to_another_process():
    net = mlp([1, 2, 1])
    views = net.outputs, net.y
    copy = pickle.loads(pickle.dumps(net))
    assert (copy.model, (copy.outputs, copy.y)) == (net.model, views)


def test_symbols_in_a_matrix_appear_in_the_outputs_as_they_were_given():
    a = sp.Symbol("a")
    net = mlp([1, 2], bias=False, weights=[[[a], [-a]]])
    assert (net.parameters, net.outputs[1].diff(a)) == ((a,), -net.inputs[0])


def test_a_series_of_weights_is_read_by_its_labels():
    pd = pytest.importorskip("pandas")
    for weights in (pd.Series({"b1_0": 1, "W1_0_0": 2}), pd.Series([2, 1])):
        assert list(values(mlp([1, 1]).with_weights(weights), [10])) == [21]


@pytest.mark.parametrize(
    ("inputs", "parameters", "constraint", "cause"),
    [
        ("x", "E", "y = E*x", "parameter E"),
        ("x", "pi", "y <= pi", "parameter pi"),
        ("x t", "", "y = sin(x)", r"Write x\[0\]"),
        ("x y", "", "y[0] = -y", r"Write x\[1\]"),
        ("u e", "", "y = e", r"Write x\[1\]"),
    ],
)
def test_the_users_own_names_take_no_other_meaning_in_a_constraint(inputs, parameters, constraint, cause):
    net = Network.from_expressions("+".join(f"{inputs} {parameters}".split()), inputs, parameters)
    with pytest.raises(InputError, match=cause):
        net.problem(constraint)


@pytest.mark.parametrize(
    "constraint", ["y >= x[1]", "sum(y) = sum(x)", "diff(y, x[0], 2) + diff(y, x[1], 2)", "div(y)", "f(-x[:]) = y[:]"]
)
def test_inputs_named_x_and_y_leave_plain_constraints_alone(constraint):
    named, plain = Network.from_expressions(["x", "y"], "x y"), Network.from_expressions(["x[0]", "x[1]"])
    assert named.problem(constraint) == plain.problem(constraint)


@pytest.mark.parametrize("name", ["relu6", "expm1", "log1p"])
def test_the_name_of_an_activation_may_hold_a_digit(name):
    assert mlp([1, 2, 1], name).model.output == mlp([1, 2, 1], f"{name}(t)").model.output
