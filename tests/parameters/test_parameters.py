"""For which weights is h identically zero? The branches are held against the values of h itself."""

import json

import pytest
import sympy as sp

import analytic_check as ac
from analytic_check.cli.main import main


def answer(h, parameters=(), **options):
    result = ac.zeros(h, parameters=parameters, timeout=None, **options)
    assert not result.certificate or (result.certificate["format"] == 2 and ac.verify(result.certificate).valid)
    return result


def branches(result):
    return {", ".join(branch) for branch in result.to_json()["zero_when"]}


@pytest.mark.parametrize(
    ("h", "parameters", "expected"),
    [
        ("a*tanh(w*x) + tanh(x)", "a w", {"a = -1, w = 1", "a = 1, w = -1"}),
        ("sigmoid(w*x + b) + sigmoid(-x) - 1", "w b", {"b = 0, w = 1"}),
        ("a*sigmoid(w*x + b) + c", "a w b c", {"a = 0, c = 0", "c = -a*sigmoid(b), w = 0"}),
        ("sigmoid(w*x + b) - 1/3", "w b", {"b = -log(2), w = 0"}),
        ("a*sigmoid(w*x) + c - tanh(x)", "a w c", {"a = 2, c = -1, w = 2", "a = -2, c = 1, w = -2"}),
        ("cos(w*x)^2 + sin(x)^2 - 1", "w", {"w = 1", "w = -1"}),
        ("sin(x + b) - cos(x)", "b", {"sin(b) = 1, cos(b) = 0"}),
        ("a*sin(x)*cos(x) - sin(w*x)", "a w", {"a = 0, w = 0", "a = 2, w = 2", "a = -2, w = -2"}),
        ("a*gelu(w*x) + gelu(x) + c*x", "a w c", {"a = -1, c = 0, w = 1", "a = -1, c = -1, w = -1"}),
        ("gelu_tanh(w*x) - gelu_tanh(-x) - x", "w", {"w = 1"}),
        ("p*swish(x) + q*swish(-x) + r*x", "p q r", {"q = -p, r = -p"}),
        ("softplus(w*x + b) - softplus(-x) - x", "w b", {"b = 0, w = 1"}),
        ("a*mish(w*x + b) - mish(x)", "a w b", {"a = 1, b = 0, w = 1"}),
        ("a*mish(w*x + b) + c - mish(2*x + 1)", "a w b c", {"a = 1, b = 1, c = 0, w = 2"}),
        ("a*mish(w*x + b) + mish(-x - 1)", "a w b", {"a = -1, b = -1, w = -1"}),
        ("a*gelu(w*x + b) + gelu(x + 1) - x - 1", "a w b", {"a = -1, b = -1, w = -1"}),
        ("a*erf(w*x + b) + erf(x + 1)", "a w b", {"a = -1, b = 1, w = 1", "a = 1, b = -1, w = -1"}),
        ("(a + b - 2)*x", "a b", {"b = 2 - a"}),
        ("a*exp(w*x + b) - exp(x)", "a w b", {"a = exp(-b), w = 1"}),
        ("(a^2 - 2)*x", "a", {"a = sqrt(2)", "a = -sqrt(2)"}),
        ("(a^2 + b^2)*tanh(x)", "a b", {"a = 0, b = 0"}),
        ("(e - exp(1))*x", "e", {"e = exp(1)"}),
    ],
)
def test_the_branches(h, parameters, expected):
    result = answer(h, parameters)
    assert (result.verdict, result.complete, branches(result)) == ("depends", True, expected)


@pytest.mark.parametrize(
    ("h", "verdict", "zero_when"),
    [
        ("tanh(a*x + b) + tanh(-a*x - b)", "zero", [[]]),
        ("tanh(x) + a*x + b", "nonzero", []),
        ("a*mish(x) + b*mish(log(2) - x) - x", "nonzero", []),
        ("tanh(a*x + b) - 2", "nonzero", []),
        ("(a^2 + b^2 + 1)*x", "nonzero", []),
    ],
)
def test_all_weights_or_none(h, verdict, zero_when):
    result = answer(h, "a, b")
    assert (result.verdict, result.zero_when) == (verdict, zero_when)


def meets(result, values):
    return any(all(abs((e.lhs - e.rhs).subs(values)) < 1e-12 for e in branch) for branch in result.zero_when)


def test_three_units_with_biases():
    x, z = sp.symbols("x z")
    u, w, b = (sp.symbols(f"{name}:3") for name in "uwb")
    h = sum(u[j] * sp.tanh(w[j] * x + b[j]) for j in range(3)) + z
    result = answer(h, [*u, *w, *b, z])
    assert (result.verdict, len(result.zero_when)) == ("depends", 24)
    for values, is_zero in [
        ((1, 2, 3, 2, 2, -2, 1, 1, -1, 0), True),
        ((1, 2, 3, 2, 2, -2, 1, 1, 1, 0), False),
        ((1, 1, 2, 1, -1, 0, 1, -1, 3, -2 * sp.tanh(3)), True),
        ((5, -4, 1, 1, 2, 3, 0, 0, 0, 0), False),
    ]:
        point = dict(zip([*u, *w, *b, z], values, strict=True))
        assert meets(result, point) == is_zero == (abs(h.subs(point).subs(x, 0.7)) < 1e-12)


def test_a_network_needs_no_names_and_takes_several_residuals_inputs_and_derivatives():
    neuron = ac.mlp([1, 1, 1], "tanh")
    assert branches(answer(neuron.residual("diff(y, x) = 0"))) == {"W1_0_0 = 0", "W2_0_0 = 0"}
    assert len(answer(neuron.residual(["f(x) = f(-x)", "f(0) = 1"])).zero_when) == 2
    assert branches(answer("tanh(a*x[0] + b*x[1]) + tanh(x[0] - x[1])", "a b")) == {"a = -1, b = 1"}


def test_three_units_in_two_inputs():
    result = ac.zeros(ac.mlp([2, 3, 1], "sigmoid").residual("y = 1"), timeout=None)
    assert (result.verdict, len(result.zero_when)) == ("depends", 24)


def test_data_cuts_the_set():
    net = ac.Network.from_expressions(["a*tanh(w*x) + c", "1 - tanh(x)"], parameters="a, w, c")
    assert len(answer(net.residual("sum(y) = 1")).zero_when) == 2
    assert answer(net.residual("sum(y) = 1"), data=[[0, 1, 1]]).verdict == "nonzero"
    line = ac.Network.from_expressions("a*tanh(w*x) + c", parameters="a, w, c")
    result = answer(line.residual("f(x) = f(-x)"), data=[[1, 2]])
    assert branches(result) == {"a = 0, c = 2", "c = 2, w = 0"}
    assert "fits the 1 row of data {1 -> 2}" in str(result)


def test_beyond_its_reach_it_lists_what_it_has():
    result = answer("a*relu(w*x) - relu(x)", "a w")
    assert (result.verdict, result.complete, branches(result)) == ("undecided", False, {"a = 1, w = 1"})
    assert "there may be more" in result.reason and "at least when" in str(result)


def test_a_branch_that_is_not_shown_to_have_a_point_decides_nothing():
    result = answer("(a^3 + a - 1)*x", "a")
    assert (result.verdict, result.complete) == ("undecided", True)


def test_a_range_keeps_a_singularity_out():
    assert answer("a*log(x)", "a").verdict == "undecided"
    assert branches(answer("a*log(x) - log(x^2)", "a", on="1:2")) == {"a = 2"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"h": "a*x", "parameters": "a", "at": 1}, "no point and no direction"),
        ({"h": "x", "data": [[0, 0]]}, "only with symbolic weights"),
        ({"h": "a*log(x)", "parameters": "a", "on": "1:pi"}, "rational ends"),
        ({"h": ac.mlp([1, 1, 1]).residual("y >= 0")}, "must be an equation"),
        ({"h": ac.mlp([1, 100, 1]).residual("y = 0")}, "limited to 200"),
    ],
)
def test_bad_input(options, message):
    with pytest.raises(ac.InputError, match=message):
        ac.zeros(**options)


def test_the_command(capsys):
    assert main(["zeros", "gelu(w*x) - gelu(-x) - x", "--parameters", "w", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["zero_when"] == [["w = 1"]]
    assert main(["zeros", "a*relu(w*x) - relu(x)", "--parameters", "a,w"]) == 3


STEP = """title = "Mirrored units"
statement = "They cancel."
status = "instance"
[network.pair]
outputs = "a*tanh(w*x) + tanh(x)"
parameters = ["a", "w"]
[[claim]]
name = "set"
network = "pair"
question = "zeros"
expect = { verdict = "depends", zero_when = [["w=-1", "a = 1"], ["a = -1", "w = 1"]] }
"""


def test_a_proof_folder_expects_the_branches(tmp_path):
    (tmp_path / "steps").mkdir()
    step = tmp_path / "steps" / "pair.toml"
    step.write_text(STEP)
    assert ac.prove(tmp_path, regenerate=True).ok
    for old, new in [('["w=-1", "a = 1"], ', ""), ("w=-1", "w=-2"), ("question", "data = [[0, 0]]\nquestion")]:
        step.write_text(STEP.replace(old, new))
        assert not ac.prove(tmp_path).ok
