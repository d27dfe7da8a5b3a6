import re
import subprocess
import sys
import time
from fractions import Fraction as F

import mpmath as mp
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from oracle import evaluate

from analytic_check.errors import InputError
from analytic_check.network import build
from analytic_check.network.graph import weights_of
from analytic_check.network.problem import Problem
from analytic_check.readers import hints
from analytic_check.readers.expressions import read_constraints, read_expression
from analytic_check.wording.formulas import constraint_text, expression_text

TEXTBOOK = {
    **{name: getattr(mp, name) for name in ("exp", "log", "sqrt", "sin", "cos", "tan")},
    **{name: getattr(mp, name) for name in ("sinh", "cosh", "tanh", "atan", "erf", "erfc")},
    "sigmoid": lambda t: (1 + mp.tanh(t / 2)) / 2,
    "softplus": lambda t: mp.log(1 + mp.exp(t)),
    "swish": lambda t: t / (1 + mp.exp(-t)),
    "gelu": lambda t: t * mp.ncdf(t),
    "gelu_tanh": lambda t: t / 2 * (1 + mp.tanh(mp.sqrt(2 / mp.pi) * (t + mp.mpf("0.044715") * t**3))),
    "mish": lambda t: t * mp.tanh(mp.log(1 + mp.exp(t))),
    "relu": lambda t: max(t, mp.mpf(0)),
    "abs": abs,
}

# Brackets are left out at random, so that Python's own precedence decides what each text means.
formulas = st.recursive(
    st.sampled_from(["x", "x", "2", "0.3", "1.5e-1", "pi", "e"]),
    lambda inner: st.one_of(
        st.builds("{}{}{}".format, inner, st.sampled_from(["+", " - ", "*", "/"]), inner),
        st.builds("({}){}".format, inner, st.sampled_from(["", "^2", "**3", "^-1", "^-2^2"])),
        st.builds("-{}".format, inner),
        st.builds("{}({})".format, st.sampled_from(["tanh", "sin", "atan", "gelu", "mish", "abs", "erf"]), inner),
    ),
    max_leaves=10,
)


def graph(text):
    return read_expression(text)[0]


def is_close(a, b):
    return abs(a - b) <= 1e-40 * (1 + abs(b))


@pytest.mark.parametrize("name", TEXTBOOK)
def test_each_function_has_its_textbook_value(name):
    with mp.workdps(60):
        for point in (0.75,) if name in ("log", "sqrt") else (0.75, -2.5):
            assert is_close(evaluate(graph(f"{name}(x)"), [point])[0], TEXTBOOK[name](mp.mpf(point)))
    assert expression_text(graph(f"{name}(x)")) == f"{name}(x)"


@given(formulas)
@settings(max_examples=200)
def test_text_means_what_python_makes_of_it_and_survives_rendering(text):
    python = re.sub(r"[0-9.]+(e-1)?", r"mpf('\g<0>')", text.replace("^", "**"))
    node = graph(text)
    with mp.workdps(90):
        try:
            expected = eval(python, {**TEXTBOOK, "mpf": mp.mpf, "pi": +mp.pi, "e": +mp.e, "x": mp.mpf(-0.625)})
        except ZeroDivisionError:
            return
        assert is_close(evaluate(node, [-0.625])[0], expected)
        assert is_close(evaluate(graph(expression_text(node, 10_000)), [-0.625])[0], expected)


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        (" Tanh( X )\n + LN(x) ", "tanh(x)+log(x)"),
        ("SiLU(x) − arctan(x)", "swish(x)-atan(x)"),
        ("2×π·x÷3", "2*pi*x/3"),
        ("-x² + x⁻¹ + sin(x)¹⁰", "-(x^2)+x^(-1)+sin(x)^10"),
        ("x²^3", "(x^2)^3"),
        ("2·10^3 + 007", "2007"),
        ("2^3^2", "512"),
        ("e^-x", "exp(-x)"),
        ("（𝑥\u00a0＋\u200b１）", "x+1"),
        ("[x + 1]*2", "(x+1)*2"),
        ("x[0]", "x"),
    ],
)
def test_text_as_people_type_it(typed, plain):
    assert graph(typed) == graph(plain)


def test_decimals_are_exact():
    assert graph("0.1 + 0.2 - 1e-400") == build.const(F(3, 10) - F(1, 10**400))


@pytest.mark.parametrize("text", ["x/x", "0*log(x)", "1/x - 1/x", "sqrt(x - 1)^2", "(1/x)^0", "1/0"])
def test_nothing_undefined_is_simplified_away(text):
    assert mp.isnan(evaluate(graph(text), [0])[0])


def test_inputs_and_parameters():
    node, inputs = read_expression("a*x[2] + e", parameters=["a", "e"])
    assert (inputs, set(weights_of(node))) == (3, {"a", "e"})
    assert read_expression("pi")[1] == 1
    assert evaluate(read_expression("sum(x^2)", inputs=3)[0], [1, 2, 3]) == [14]
    with pytest.raises(InputError, match="unknown name 'A'"):
        read_expression("A*x", parameters=["a"])
    with pytest.raises(InputError, match="vector of 2"):
        read_expression("x", inputs=2)


@pytest.mark.parametrize(
    ("text", "column", "advice"),
    [
        ("2x", 2, "2*x"),
        ("1/2(x)", 4, "2*(...)"),
        ("sin x", 1, "sin(x)"),
        ("sinx", 1, "sin(x)"),
        ("sin^2(x)", 4, "sin(x)^2"),
        ("sin²(x)", 4, "sin(x)^2"),
        ("1+tahn(x)", 3, "tanh?"),
        ("np.tanh(x)", 1, "Write tanh"),
        ("x³⁻¹", 3, "x^(3 - 1)"),
        ("1,5", 2, "1.5"),
        ("1·5", 2, "1.5"),
        ("tanh(1,5)", 1, "with a point"),
        ("1 000", 3, "no separators"),
        ("|x|", 1, "abs(x)"),
        ("log10(x)", 1, "log(x)/log(10)"),
        ("x1", 1, "x[1]"),
        ("x(0)", 2, "x[0]"),
        ("2[0]", 2, "multiply"),
        ("x[1.5]", 2, "whole number"),
        ("x[-1]", 1, "not known"),
        ("tanh(x", 5, "never closed"),
        ("x)", 2, "closes nothing"),
        ("(x]", 3, "closed by"),
        ("x +", 4, "ends"),
        ("x*/2", 3, "missing"),
        ("x = 1", 3, "L - (R)"),
        ("y[0]", 1, "constraint"),
        ("__import__('os')", 1, "unknown function"),
    ],
)
def test_an_error_has_its_place_and_its_fix(text, column, advice):
    with pytest.raises(InputError) as caught:
        read_expression(text)
    assert f"(column {column})" in str(caught.value)
    assert advice in str(caught.value)


@pytest.mark.parametrize(
    "name",
    [
        "log2",
        "sinc",
    ],
)
def test_a_suggested_rewrite_is_right(name):
    advice = hints.for_name(name, (), (), True).removeprefix("Write ").removesuffix(".")
    expected = mp.log(0.5, 2) if name == "log2" else getattr(mp, name)(0.5)
    assert mp.almosteq(evaluate(graph(advice), [0.5])[0], expected, 1e-14)


@pytest.mark.parametrize(
    "text",
    [
        "9^9^9^9",
        "3^20000+" * 2000 + "x",
        "1e999999999999",
        "(" * 20_000 + "x" + ")" * 20_000,
        "x+" * 200_000,
        "1" * 5000,
        "x^1e-5000",
        "x[99999999999]",
    ],
    ids=lambda text: text[:12],
)
def test_limits_are_named_at_once(text):
    start = time.process_time()
    with pytest.raises(InputError, match="is limited to") as caught:
        read_expression(text)
    assert time.process_time() - start < 2
    assert len(str(caught.value)) < 300


def test_long_and_deep_texts_within_the_limits():
    assert evaluate(graph("+".join(["x"] * 10_000)), [3]) == [30_000]
    assert evaluate(graph("1+x*(" * 200 + "1" + ")" * 200), [1]) == [201]
    assert evaluate(graph("-" * 3001 + "x"), [1]) == [-1]


def residuals(text):
    """h at (2, 3) for the network (x0 x1^2, x0 - x1)."""
    network = build.concat(read_expression(output, inputs=2)[0] for output in ("x[0]*x[1]^2", "x[0]-x[1]"))
    problem = Problem(network, 2, read_constraints(text, 2, 2))
    return list(zip(evaluate(problem.h, [2, 3]), problem.relations, strict=True))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("sum(y) == sum(x)", [(12, "=")]),
        ("y[-1]", [(-1, "=")]),
        ("y ≥ x", [(16, ">="), (-4, ">=")]),
        ("y[::-1] = [1, 2]", [(-2, "="), (16, "=")]),
        ("0 <= y[0] <= 1", [(-18, "<="), (17, "<=")]),
        ("y[1:] >= y[:-1]; mean(y) = 0 and max(y) <= 1", [(-19, ">="), (8.5, "="), (17, "<=")]),
        ("y^[1, 2]", [(18, "="), (1, "=")]),
        ("diff(diff(y[0], x[1]), x[0]) = diff(y[0], x[1], 2)", [(2, "=")]),
        ("div(y)", [(8, "=")]),
        ("f(x[1], -x[0])[0] = -y[0]", [(30, "=")]),
        ("diff(f(2*x)[1], x[0])", [(2, "=")]),
    ],
)
def test_constraints_and_their_rendering(text, expected):
    assert residuals(text) == expected
    assert residuals(";".join(constraint_text(c, 2) for c in read_constraints(text, 2, 2))) == expected


@pytest.mark.parametrize("text", ["sum(y) = 1", "0 <= y[0]", "f(-x[0], x[1])[0] = -y[0]", "diff(y[1], x[0]) >= 0"])
def test_a_usual_constraint_is_shown_as_it_was_typed(text):
    assert constraint_text(*read_constraints(text, 2, 3), 2) == text


def test_the_derivative_of_a_constant_names_its_input():
    assert constraint_text(*read_constraints("diff(0, x[0])", 2, 2), 2) == "diff(0, x[0]) = 0"


def test_a_single_input_needs_no_index():
    assert read_constraints("diff(y[0], x)", 1, 1) == read_constraints("diff(f(x), x[0]) = 0", 1, 1)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("y[0] => 0", "Write >="),
        ("y[3]", "y has 3 elements"),
        ("sum(y[0:4])", "out of range"),
        ("y[1:1]", "empty"),
        ("y = x", "3 and 2"),
        ("f(x[0])", "f takes 2 inputs"),
        ("div(y)", "3 outputs and 2 inputs"),
        ("diff(y[0], x)", "one input"),
        ("diff(y[0], 1)", "one input"),
        ("diff(y[0], x[0], 999999)", "limited"),
        ("y[0] >= 0\n-y[1] >= 0", "semicolon"),
        ("y[0] = 0\ny[1] = 0", "line 2, column 1"),
        ("y[0] = 0,5", "1.5"),
        ("y[0] and y[1] >= 0", "whole constraints"),
        (" ", "empty"),
    ],
)
def test_malformed_constraints(text, cause):
    with pytest.raises(InputError, match=cause):
        read_constraints(text, 2, 3)


PIECES = [*"xyfe()[],:;+-*/^=<.012 \n²|½₀é\x00\ud800", "diff", "sum", "div", "max", "tanh(", ">=", "[0]", "1e99"]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
@example("x[")
@example("x[::0]")
@example("x[:")
@settings(max_examples=300)
def test_any_text_gives_a_graph_or_a_short_message(text):
    for read in (lambda: read_expression(text)[0], lambda: read_constraints(text, 2, 2)[0].residual):
        try:
            assert read().size >= 1
        except InputError as error:
            assert len(str(error).splitlines()) <= 4


def test_rendering_a_graph_that_doubles_at_each_step_is_quick():
    node = build.inputs(1)
    for _ in range(500):
        node = build.add(build.apply("sin", node), node)
    assert expression_text(node) is None


def test_text_needs_neither_sympy_nor_mpmath():
    script = (
        "import sys; from analytic_check.api.network import mlp; from analytic_check.api.subjects import problem_of;"
        "problem_of('tanh(x)'); repr(mlp([1, 1, 1], 't^2').with_weights([1, 'log(3)', 0.5, 2]).residual('y = 1'));"
        "print({'sympy', 'mpmath'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "set()\n"
