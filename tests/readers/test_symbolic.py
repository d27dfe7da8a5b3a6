from fractions import Fraction as F

import mpmath as mp
import numpy as np
import pytest
import sympy as sp
from oracle import evaluate

import analytic_check as ac
from analytic_check.api.network import Network, mlp
from analytic_check.api.subjects import problem_of
from analytic_check.errors import InputError
from analytic_check.network import build
from analytic_check.network.activations import ACTIVATIONS
from analytic_check.readers.expressions import read_expression
from analytic_check.readers.symbolic import from_sympy, parts_of
from analytic_check.readers.sympy_view import to_sympy

x, x0, x1 = sp.symbols("x x0 x1", real=True)
POINTS = [sp.Rational(n, 2) for n in (-3, -1, 0, 1, 2, 3)]
NAMES = (
    "exp log sin cos tan cot sec csc sinh cosh tanh coth sech csch asin acos atan asinh acosh atanh erf erfc Abs sign"
)


def assert_agrees(node, expr):
    """Equal where sympy finds a real value, and undefined where it does not."""
    for point in POINTS:
        value, expected = evaluate(node, [F(point.p, point.q)])[0], expr.subs(x, point).evalf(50)
        if expected.is_real:
            assert abs(sp.Float(value, 60) - expected) < 1e-40, point
        else:
            assert mp.isnan(value), point


@pytest.mark.parametrize(
    "expr",
    [
        *(getattr(sp, name)(x) for name in [*NAMES.split(), "Heaviside"]),
        sp.Max(x, 1 - x, 1) - sp.Min(x, 0),
        2**x + sp.E * sp.pi * sp.GoldenRatio + sp.log(x + 2, 10, evaluate=False),
        x ** sp.Rational(-3, 2),
        1 / (1 + sp.exp(x)) + sp.log(1 + sp.exp(-x)) + 1 / (1 + sp.exp(-x)),
        sp.Piecewise((1, x < 0), (2, x <= 0.5), (3, x >= 1.5), (4, True)),
        sp.Piecewise((1, (x > -1) & (x < 1) & sp.Ne(x, 0)), (2, sp.Eq(x, 0) | (x > 1))),
    ],
    ids=str,
)
def test_a_graph_has_the_values_of_its_sympy_expression(expr):
    assert_agrees(from_sympy(expr, [x]), expr)


@pytest.mark.parametrize("name", ACTIVATIONS)
def test_a_sympy_view_has_the_values_of_its_graph(name):
    node = ACTIVATIONS[name](build.inputs(1))
    assert_agrees(node, *to_sympy(node, [x]))


def test_floats_are_exact_and_derivatives_are_taken():
    assert from_sympy(sp.Float(0.1), []) == build.const(F(0.1))
    assert evaluate(from_sympy(sp.Derivative(x0**3 * x1, x0, 2, x1), [x0, x1]), [5, 7]) == [30]


@pytest.mark.parametrize(
    ("expr", "cause"),
    [
        (sp.gamma(x), "gamma"),
        (sp.floor(x), "floor"),
        (sp.I * x, "ImaginaryUnit"),
        (sp.zoo, "ComplexInfinity"),
        (sp.nan, "NaN"),
        (sp.Function("g")(x), "unknown function 'g'"),
        (sp.Integral(x, x), "doit"),
        (sp.Eq(x, 1), "L - R"),
        (x + sp.Symbol("x"), "two symbols"),
        (sp.Matrix([x, 1]), "one expression"),
        (sp.sin, "a function is|sympy expression is needed"),
        (lambda t: t, "a function is text"),
    ],
)
def test_what_has_no_graph_is_refused_by_name(expr, cause):
    with pytest.raises(InputError, match=cause):
        problem_of(expr)


def test_variables_are_ordered_by_name_or_placed_by_index():
    x2, x10 = sp.symbols("x2 x10")
    assert evaluate(problem_of(x10 - x2).h, [1, 5]) == [4]
    assert evaluate(problem_of(x2 - x0, inputs=3).h, [1, 5, 9]) == [8]
    with pytest.raises(InputError, match="from 0 or from 1"):
        problem_of(x1 - x2, inputs=3)
    assert evaluate(problem_of(sp.IndexedBase("x")[1]).h, [1, 5]) == [5]
    assert problem_of(sp.pi).inputs == problem_of(3).inputs == 1
    assert problem_of("x[0]", inputs=4).inputs == 4


def stored(sizes, activation="tanh", head=None):
    rng = np.random.default_rng(0)
    layers = [(rng.normal(size=(q, p)), rng.normal(size=q)) for p, q in zip(sizes, sizes[1:], strict=False)]
    return mlp(sizes, activation, head=head, weights=layers)


@pytest.mark.parametrize("activation", ["mish", "relu"])
def test_a_deep_network_goes_to_sympy_and_back_with_its_parts_shared(activation):
    net = stored([2, *[4] * 20, 1], activation)
    assert sum(1 for _ in parts_of(*net.outputs)) < 3000
    there, back = (evaluate(node, [1, 2])[0] for node in (net.model.output, problem_of(net.outputs[0]).h))
    assert abs(there - back) < 1e-40


def test_a_long_sum_becomes_one_flat_sum():
    (expr,) = to_sympy(read_expression("+".join(f"sin({k}*x)" for k in range(1, 3000)))[0], [x])
    assert len(expr.args) == 2999


f, f1, y = sp.Function("f"), sp.Function("f1"), sp.IndexedBase("y")


def assert_same_question(net, constraint, text):
    """The two agree at other weights than the stored ones too."""
    rng = np.random.default_rng(1)
    values = {name: build.const(rng.normal(size=shape)) for name, shape in net.shapes.items()}
    found, expected = (net.problem(c).with_weights(values) for c in (constraint, text))
    assert found.relations == expected.relations
    for a, b in zip(evaluate(found.h, [1, 2]), evaluate(expected.h, [1, 2]), strict=True):
        assert abs(a - b) < 1e-40


@pytest.mark.parametrize(
    ("constraint", "text"),
    [
        (sp.Eq(y[0] + sp.Symbol("y1"), x0), "sum(y) = x[0]"),
        (y[1] >= sp.IndexedBase("x")[1], "y[1] >= x[1]"),
        (f(x1, x0) + f(x0, x1), "f(x[1], x[0]) + y"),
        (f1(x0, x1).diff(x0, 2) <= 0, "diff(y[1], x[0], 2) <= 0"),
        (sp.Derivative(f1(-x0, x1), x0), "diff(f(-x[0], x[1])[1], x[0])"),
        (sp.Eq(sp.Matrix([y[0], y[1]]), sp.Matrix([x1, 2])), "y = [x[1], 2]"),
        (sp.Eq(f1(*sp.symbols("x1 x0")), 1), "f(x[1], x[0])[1] = 1"),
        ([y[0] <= 1, "y[1] >= 0"], "y[0] <= 1; y[1] >= 0"),
    ],
    ids=str,
)
def test_sympy_constraints(constraint, text):
    assert_same_question(mlp([2, 2, 2]), constraint, text)


@pytest.mark.parametrize("head", [None, "softmax", "unit_norm"])
@pytest.mark.parametrize("make", [mlp, stored])
def test_outputs_are_recognised(make, head):
    net = make([2, 2, 2], head=head)
    a, b = net.outputs
    assert_same_question(net, a + b - 1, "sum(y) = 1")
    assert_same_question(net, a**2 + b**2 - 1, "sum(y^2) = 1")
    assert_same_question(net, x0 * a - 2 * b + x1, "x[0]*y[0] - 2*y[1] + x[1]")
    assert_same_question(net, sp.Derivative(a, x0), "diff(y[0], x[0])")
    assert_same_question(net, net.y[0].diff(x0) + net.y[1].subs(x0, -x0), "diff(y[0], x[0]) + f(-x[0], x[1])[1]")


def test_derivatives_of_outputs_are_recognised():
    net = mlp([2, 2, 1])
    (u,) = net.outputs
    assert_same_question(net, u.diff(x0) - u.diff(x1, 2) + u, "diff(y, x[0]) - diff(y, x[1], 2) + y")


@pytest.mark.parametrize("make", [mlp, stored])
def test_an_unrecognised_output_gives_a_residual_but_no_question_about_all_weights(make):
    net = make([1, 2, 1])
    constraint = net.outputs[0] + net.outputs[0].subs(x, -x)
    with pytest.raises(InputError, match="net.y"):
        net.problem(constraint)
    values = {name: build.const(np.full(shape, 0.5)) for name, shape in net.shapes.items() if net.parameters}
    found, expected = (evaluate(net.residual(c).problem.with_weights(values).h, [1]) for c in (constraint, "y + f(-x)"))
    assert abs(found[0] - expected[0]) < 1e-40


def test_a_formula_beside_y_is_not_mistaken_for_the_output():
    net = mlp([1, 1, 1], bias=False, weights=[[[1]], [[1]]])
    assert net.outputs == (sp.tanh(x),)
    moved = net.problem(net.y[0] - sp.tanh(x)).with_weights({"W2": build.const(2)})
    assert float(*evaluate(moved.h, [1])) == pytest.approx(np.tanh(1))


@pytest.mark.parametrize(
    ("net", "order"),
    [
        (mlp([1, 1, 1], "tanh", weights=[[[1]], [[1]]]), 1),
        (mlp([1, 1, 1], "exp", weights=[[[2]], [[1]]]), 1),
        (mlp([1, 1, 1], "sin", weights=[[[2]], [[1]]]), 2),
    ],
)
def test_a_derivative_that_equals_a_polynomial_in_the_output_is_not_read_as_one(net, order):
    with pytest.raises(InputError, match="cannot be found"):
        net.problem(net.outputs[0].diff(x, order))


def test_a_derivative_is_not_read_through_outputs_that_span_the_hidden_layer():
    net = stored([1, 2, 2])
    assert net.problem(net.outputs[0].diff(x)) == net.problem("diff(y[0], x)")


def test_a_sum_of_outputs_is_recognised_with_short_weights():
    net = mlp([2, 2], head="softmax", weights=[[[1, 2], [3, -1]]])
    assert_same_question(net, sum(net.outputs) - 1, "sum(y) = 1")


def test_a_strict_sympy_relation_is_read_as_its_text():
    net = mlp([2, 2, 2])
    formula = net.problem(net.y[0] > 0).formula
    assert formula == net.problem("y[0] > 0").formula != net.problem("y[0] < 0").formula


def test_stored_outputs_that_cancel_are_not_guessed():
    net = mlp([1, 1, 3], bias=False, weights=[[[1]], [[1], [-1], [2]]])
    for constraint in (sum(net.outputs), net.outputs[0] + net.outputs[1]):
        with pytest.raises(InputError, match="cannot be found"):
            net.problem(constraint)


@pytest.mark.parametrize(
    ("constraint", "cause"),
    [
        (y[0] == 1, "sympy.Eq"),
        (sp.Eq(y[0], y[0]), "reduced"),
        (sp.Symbol("y0").diff(x0), "net.y"),
        (y[2], "out of range"),
        (sp.Symbol("z"), "unknown symbol"),
        (f(x0), "f takes 2"),
        (f1(x0, x1).diff(sp.Symbol("x0")) - sp.Symbol("x0") * f1(x0, x1), "not the network's own symbol"),
        (f1(x0, x1).diff(sp.Symbol("x0")) - sp.Symbol("x0"), "not the network's own symbol"),
        (f1(-x0, x1).diff(x0), "unevaluated"),
        ([], "needed"),
    ],
)
def test_malformed_sympy_constraints(constraint, cause):
    with pytest.raises(InputError, match=cause):
        mlp([2, 2]).problem(constraint)


def test_the_users_own_symbols_are_kept():
    t, a = sp.Symbol("t", real=True), sp.Symbol("a", positive=True)
    net = Network.from_expressions(sp.Matrix([sp.cos(a * t), sp.sin(a * t)]), parameters=[a])
    assert (net.inputs, net.parameters, net.outputs[1]) == ((t,), (a,), sp.sin(a * t))
    assert sp.simplify(sp.sympify(net.residual("sum(y^2) = 1"))) == 0


def test_written_out_outputs_do_not_pass_for_a_function_of_the_weights():
    net = stored([1, 2, 1])
    (u,), line = net.outputs, {"at": 0, "order": 1, "weight_direction": {"b2": 1}}
    assert ac.taylor(net.residual(2 * u - 1), **line).coefficients[1].lo == 2
    with pytest.raises(InputError, match="no weight"):
        ac.taylor(net.residual(u + u.subs(x, -x)), **line)


@pytest.mark.parametrize("build_from", [lambda u: u - 0.1, lambda u: 0.1 * u, lambda u: u - u.subs(x, 0.5)])
def test_recognition_does_not_round_floats(build_from):
    net = stored([1, 1, 1])
    expr = build_from(*net.outputs)
    found, written = (evaluate(h, [1])[0] for h in (net.residual(expr).problem.h, problem_of(expr).h))
    assert abs(found - written) < 1e-40


def test_a_typed_float_is_recognised_and_one_made_from_the_weights_is_not():
    net = stored([2, 2, 2], head="softmax")
    a, b = net.outputs
    assert_same_question(net, a + b - 1.0, "sum(y) = 1")
    assert_same_question(net, a >= 0.1, f"y[0] >= {F(0.1)}")
    with pytest.raises(InputError, match="cannot be found"):
        net.problem(a - a.subs({x0: 0.5, x1: 0.5}))
