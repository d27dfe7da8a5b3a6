"""Exact coefficients, exact points, 0/0 and several inputs, as users ask for them."""

import json
from fractions import Fraction
from functools import cache

import mpmath as mp
import numpy as np
import pytest
import sympy as sp
from forging import assert_rejected, edited

import analytic_check as ac
from analytic_check.backends.choice import NAMES
from analytic_check.cli.main import main
from analytic_check.errors import InputError
from analytic_check.kernel import graph_json
from analytic_check.network import build
from analytic_check.network.lines import T
from analytic_check.network.problem import Problem
from analytic_check.readers.expressions import read_expression

S = "claims.0.statement."
a, w, b, x = sp.symbols("a w b x", real=True)


def texts(*arguments, **options):
    result = ac.taylor(*arguments, exact=True, **options)
    assert ac.verify(result, "mpmath").valid and result.certificate["format"] == 2
    return "; ".join(result.to_json()["exact"])


@pytest.mark.parametrize(
    "h, at, expected",
    [
        ("tanh(x)", 0, "0; 1; 0; -1/3"),
        ("x*cos(x)", "pi", "-pi; -1; pi/2; 1/2"),
        ("tan(x)", "pi/4", "1; 2; 2; 8/3"),
        ("atan(x)", 1, "pi/4; 1/2; -1/4; 1/12"),
        ("sin(x)", "pi/3", "sqrt(3)/2; 1/2; -sqrt(3)/4; -1/12"),
        ("mish(x)", 0, "0; 3/5; 8/25; -2/125"),
        ("sigmoid(x)", "log(3)", "3/4; 3/16; -3/64; -1/256"),
        ("tanh(x) - sinh(x)/cosh(x) + 2", 1, "2; 0; 0; 0"),
    ],
)
def test_constants_are_short(h, at, expected):
    assert texts(h, at, 3) == expected


def test_formulas_in_the_weights_are_factored():
    expected = "a*tanh(b); a*w*(1 - tanh(b)^2); -a*w^2*tanh(b)*(1 - tanh(b)^2)"
    assert texts("a*tanh(w*x + b)", 0, 2, parameters="a, w, b") == expected
    assert texts("tan(x + b)", 0, 1, parameters="b") == "tan(b); 1/cos(b)^2"


@pytest.mark.parametrize(
    "h, expected",
    [
        ("log(1 + 2*x)/sin(x)", "2; -2; 3; -13/3"),
        ("1/x - 1/sin(x)", "0; -1/6; 0; -7/360"),
        ("(1 + x)^(1/x)", "e; -e/2; 11*e/24; -7*e/16"),
        ("(x - sin(x))/x^3", "1/6; 0; -1/120; 0"),
    ],
)
def test_a_removable_singularity_is_removed_only_when_asked(h, expected):
    assert texts(h, 0, 3, removable=True) == expected
    assert ac.taylor(h, 0, 3, exact=True).verdict == "not_analytic"


@pytest.mark.parametrize("h", ["1/x", "abs(x)/x", "exp(-1/x^2)", "sin(x)/x^2"])
def test_other_singularities_stay(h):
    assert ac.taylor(h, 0, 2, removable=True).verdict == "not_analytic"


@pytest.mark.parametrize("activation", ["tanh", "sigmoid", "gelu", "mish", "softplus", "sin"])
def test_the_text_for_a_deep_network_has_the_values_of_its_series(activation):
    net = ac.mlp([1, 2, 2, 1], activation)
    found, names = ac.taylor(net, 0, 3), [str(symbol) for symbol in net.parameters]
    assert found.coefficients is None and found.conditions == [] and ac.verify(found).valid
    values = dict(zip(names, np.random.default_rng(0).normal(size=len(names)), strict=True))
    for text, wanted in zip(
        found.to_json()["exact"], ac.taylor(net.with_weights(values), 0, 3).coefficients, strict=True
    ):
        formula = ac.Network.from_expressions(text, parameters=names)
        value = ac.taylor(formula.with_weights({name: values[name] for name in formula.shapes}), 0, 0).coefficients[0]
        assert value.lo <= wanted.hi and wanted.lo <= value.hi


@pytest.mark.parametrize("h", [a * sp.tanh(w * x + b), 1 / (1 + sp.exp(-w * x - b - x**2))])
def test_sympy_agrees_in_the_users_own_symbols(h):
    result, values = ac.taylor(h, sp.pi / 4, 8, parameters=[a, w, b]), {a: 0.7, w: 1.3, b: -0.4}
    truth = mp.taylor(sp.lambdify(x, h.subs(values), "mpmath"), mp.pi / 4, 8)
    assert [float(c.subs(values)) for c in result.exact] == pytest.approx(truth, rel=1e-9)
    assert float(result.polynomial.subs({**values, x: 0.8})) == pytest.approx(float(h.subs({**values, x: 0.8})))


def test_the_answer_says_for_which_weights_it_holds():
    result = ac.taylor("log(a + x)*relu(x + b)/(1 + w^2)", 0, 1, parameters="a, w, b")
    assert result.conditions == [sp.Gt(a, 0), sp.Ne(b, 0)] and result.to_json()["conditions"] == ["a > 0", "b != 0"]
    assert "for all weights with a > 0 and b != 0" in str(result) and "heaviside(b)" in str(result)
    assert "for all weights with a > 0 and b != 0" in str(ac.verify(result))
    assert_rejected(edited(result.certificate, S + "conditions.0", ...), "singular")
    assert_rejected(edited(result.certificate, S + "conditions.0.relation", "!="), "singular")
    assert ac.taylor("a/x", 0, 1, parameters="a").verdict == "undecided"


def test_a_stored_tensor_can_be_made_symbolic():
    h = ac.mlp([1, 1, 1], weights=[[[3]], [[2]]]).residual("y = 0")
    assert texts(h, 0, 1, parameters="W1") == "0; 2*W1_0_0"
    with pytest.raises(ac.InputError, match="no tensor named 'W9'"):
        ac.taylor(h, 0, 1, parameters="W9")


def test_an_exact_enclosure_equals_its_number():
    third = ac.taylor("tanh(x)", 0, 3, exact=True).coefficients[3]
    assert third == Fraction(-1, 3) and third == sp.Rational(-1, 3) and hash(third) == hash(Fraction(-1, 3))
    wide = ac.taylor("exp(x)", 1, 0).coefficients[0]
    assert wide != wide.lo and third != "-1/3"


def test_jupyter_shows_mathematics():
    result = ac.taylor("tanh(x)", 0, 3, exact=True)
    assert result._repr_html_() is None
    assert result._repr_latex_() == r"$\displaystyle h = x - \frac{1}{3}\,x^{3} + O\left(x^{4}\right)$"
    assert ac.taylor("tanh(x)", 0, 3)._repr_latex_() is None


def test_terms_in_several_inputs(capsys):
    assert main(["taylor", "a*x[0]*exp(x[1])", "--at", "1,0", "--order", "2", "--parameters", "a", "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    expected = {(0, 0): "a", (1, 0): "a", (0, 1): "a", (2, 0): "0", (1, 1): "a", (0, 2): "a/2"}
    assert {tuple(term["powers"]): term["exact"] for term in found["terms"]} == expected
    assert "coefficients" not in found and "exact" not in found


@cache
def wide_terms():
    net = ac.mlp([2, 24, 1])
    net = net.with_weights(np.random.default_rng(0).normal(size=len(net.parameters)))
    return net, ac.taylor(net, ["1/3", "pi"], 3, 12)


def test_the_terms_of_a_wide_network_are_enclosed():
    net, result = wide_terms()
    assert "exact" not in result.certificate["claims"][0]["statement"] and ac.verify(result, "mpmath").valid
    function = sp.lambdify(net.inputs, net.outputs[0], "mpmath")
    for term in result.terms:
        truth = mp.diff(function, (mp.mpf(1) / 3, +mp.pi), term.powers) / mp.fprod(map(mp.factorial, term.powers))
        assert float(term.coefficient) == pytest.approx(float(truth), rel=1e-10)


@pytest.mark.parametrize("arithmetic", NAMES)
def test_a_wrong_coefficient_is_rejected(arithmetic):
    def rejected(result, path, value):
        assert ac.verify(result, arithmetic).valid
        return ac.verify(edited(result.certificate, S + path, value), arithmetic).valid is False

    def tripled(graph):
        return [*graph, {"op": "const", "values": ["1", "1", "3"]}, {"op": "mul", "args": [len(graph) - 1, len(graph)]}]

    def swapped(items):
        return [*items[:-2], items[-1], items[-2]]

    assert rejected(ac.taylor("a*tanh(w*x + b)", 0, 2, parameters="a, w, b"), "exact", tripled)
    assert rejected(ac.taylor(ac.mlp([1, 2, 2, 1]), 0, 2), "exact", tripled)
    assert rejected(ac.taylor("a*x[0] + x[1]", "0,0", 1, parameters="a"), "exact", tripled)
    assert rejected(ac.taylor("tanh(x)", 0, 3, exact=True), "exact.0.values.3", "-0.3333333333333333333333333333333333")
    assert rejected(ac.taylor("tanh(x)", 0, 3, exact=True), "coefficients", swapped)
    assert rejected(ac.taylor("exp(x)", 1, 2, exact=True), "coefficients", swapped)
    assert rejected(ac.taylor("sin(x)/x", 0, 2, removable=True), "removable", False)
    assert rejected(ac.taylor("x/(exp(x) - 1)", 0, 2, removable=True), "entire", True)
    assert rejected(ac.taylor("tanh(a*x)", 0, 2, parameters="a"), "entire", True)
    assert rejected(wide_terms()[1], "coefficients", swapped)


def test_the_point_must_be_defined():
    certificate = ac.taylor("2", "pi", 1).certificate
    assert_rejected(edited(certificate, S + "at.0", graph_json(read_expression("log(-pi)")[0])))


def test_formulas_past_the_limit_are_refused():
    with pytest.raises(ac.InputError, match="limited to .* lower the order"):
        ac.taylor(ac.mlp([1, 3, 3, 3, 3, 3, 3, 3, 3, 1]), 0, 1, timeout=None)


STEP = """
title = "A neuron"
status = "proved"
statement = "Its coefficients."
[network.neuron]
outputs = "{h}"
parameters = ["a", "b"]
[[claim]]
name = "series"
says = "These."
network = "neuron"
question = "taylor"
at = "pi"
order = 1
expect = {expect}
"""


@pytest.mark.parametrize(
    "h, expect, status",
    [
        ("a*tanh(x + b)", '{ exact = ["a*tanh(pi + b)", "a/cosh(b + pi)^2"] }', 0),
        ("a*tanh(x + b)", '{ exact = ["a*tanh(pi + b)", "a/cosh(b + pi)"] }', 1),
        ("a*cos(x)", '{ exact = { 0 = "-a" } }', 0),
        ("a*cos(x)", '{ exact = { 1 = "1/(a - a)" } }', 1),
        ("x/a", '{ exact = { 1 = "1/a" } }', 1),
        ("x/a", '{ exact = { 1 = "1/a" }, conditions = ["a != 0"] }', 0),
    ],
)
def test_a_step_expects_a_value_and_not_a_text(tmp_path, h, expect, status):
    (tmp_path / "steps").mkdir()
    (tmp_path / "proof.toml").write_text('title = "T"\n')
    (tmp_path / "steps" / "neuron.toml").write_text(STEP.format(h=h, expect=expect))
    assert main(["prove", str(tmp_path), "--regenerate"]) == status


@pytest.mark.parametrize("name", ["0", "-1", "pi", "e", "x"])
def test_a_weight_in_a_claim_does_not_pass_for_a_number(name):
    h = build.div(T, build.weight(name, ()))
    words = str(ac.verify(ac.taylor(Problem.of_function(h, 1), 0, 1)))
    assert f"with {name!r} != 0" in words and f"c1 = 1/{name!r}" in words


def test_two_weights_in_formulas_cannot_share_a_name():
    difference = build.sub(build.weight("w", (1,)), build.weight("w_0", ()))
    with pytest.raises(InputError, match="two weights have one name"):
        ac.taylor(Problem.of_function(build.mul(difference, T), 1), 0, 1)


def test_long_formulas_are_in_the_form_that_sympy_gives_them():
    formula = ac.taylor("a*tanh(w*x + b)", 0, 21, parameters="a, w, b").exact[-1]
    sums = formula.atoms(sp.Add)
    assert max(len(total.args) for total in sums) > 10
    assert all(total == sp.Add(*(sp.Mul(*sp.Mul.make_args(term)) for term in total.args)) for total in sums)


def test_a_weight_or_a_second_input_beside_an_exact_angle():
    assert ac.taylor(a * sp.sin(x), "pi/4", 1, parameters=[a]).exact == [a * sp.sqrt(2) / 2] * 2
    assert ac.taylor(a * sp.tan(x), "pi/3", 1, parameters=[a]).exact == [a * sp.sqrt(3), 4 * a]
    terms = ac.taylor("sin(x[0])*exp(x[1])", "pi/3,0", 1, exact=True).to_json()["terms"]
    assert [term["exact"] for term in terms] == ["sqrt(3)/2", "1/2", "sqrt(3)/2"]
