"""The steps on the sign of a polynomial, and the strategy that chooses them."""

from fractions import Fraction
from math import inf

import pytest
from inequality_proofs import algebra_suffices

from analytic_check.backends import reals
from analytic_check.elaborate import sign_test, zero_test
from analytic_check.elaborate.sign_test import SignTest
from analytic_check.errors import NotProved
from analytic_check.kernel import Vanishes
from analytic_check.numbers import Interval
from analytic_check.readers.expressions import read_expression
from analytic_check.theories.inequalities import polynomial_signs as steps
from analytic_check.theories.inequalities.polynomial_signs import NotNegative, PowerSum, RangedAlgebra

ARB = reals.arb_reals()
HALF = Fraction(1, 2)

SIGNS = [
    ("x", "-1:2", "1"),
    ("-x", "-1:2", "2"),
    ("x^3", "-1:2", "x^2*2"),
    ("1/x", "-2:-1", "1"),
    ("x*(1 - x)", "0:2", "2"),
    ("x^2 - 2*x + 0.9", "-9:9", "0.1"),
    ("-x^2 + x - 1", "0:1", "1"),
    ("exp(x) - 1.1", "0:1", "0.1"),
    ("exp(x) - 1", "-1:1", "1"),
    ("0.9 - exp(x)", "-1:0", "0.1"),
    ("1 - exp(x)", "-1:1", "exp(x)"),
    ("sqrt(x^2 + 1) - x - 0.5", "-9:9", "0.5"),
    ("x^2 + 0.9 - sqrt(x^2 + 1)", "-9:9", "0.1"),
    ("x - sqrt(x^2 + 1)", "-9:9", "2*sqrt(x^2 + 1)"),
    ("x*sqrt(x^2 + 1) - 0.1", "0:9", "0.1"),
    ("-x^2 - 2 - sqrt(x^2 + 1)", "-9:9", "2*x^2 + 4"),
    ("relu(x) - 2*x", "-1:1", "x"),
    ("relu(x) + x", "-1:1", "relu(-x)"),
    ("x - relu(x)", "-1:1", "relu(-x)"),
    ("-relu(x)", "-1:1", "1"),
    ("relu(x)^2 - relu(x)", "-1:1", "1/4"),
    ("relu(x - 1)*(x - 2)", "-9:9", "relu(x - 1)"),
    ("relu(x - 1)*(x - 2) + 1e-9", "-9:9", "2*relu(x - 1)"),
    ("1 - sqrt(relu(x))", "-9:9", "sqrt(relu(x))"),
    ("1 - sqrt(x)", "0:4", "sqrt(x)"),
    ("x^4 - 1.9*x + 1", "-9:9", "1.9*x"),
    ("1 + log(x) - log(x)^2", "1:99", "log(x)^2"),
    ("log(x)", "1/2:2", "log(2)"),
    ("-log(x)", "1/2:2", "log(2)"),
    ("softplus(x) - x - 0.1", "-9:9", "0.1"),
    ("atan(x)", "-9:9", "pi/2"),
    ("1.4 - atan(x)", "-9:9", "0.2"),
    ("1.9 - erfc(x)", "-9:9", "0.1"),
    ("erfc(x) - 0.1", "-9:9", "0.1"),
    ("tanh(x) + 0.9", "-9:9", "0.1"),
    ("sin(x)^2 + cos(x)^2 - 1.1", "-9:9", "0.1"),
    ("(sqrt(3 + 2*sqrt(2)) - 1 - sqrt(2) - 1e-70)*x^2", "-1:1", "1e-70*x^2"),
]


@pytest.fixture
def algebra():
    with ARB.precision(64):
        yield RangedAlgebra(ARB, 100_000)


def holds(p):
    fact = SignTest().prove(NotNegative(p))
    assert fact is None or (fact.conclusion, fact.premises) == (NotNegative(p), ())
    return bool(fact)


def powers(t, terms, positive=False):
    return PowerSum(t.ring, max(t.atoms()), tuple((e, t.ring.lift(c)) for e, c in terms.items()), positive)


@pytest.mark.parametrize("text, side, amount", SIGNS)
def test_the_algebra_proves_an_inequality_only_once_it_is_true(text, side, amount):
    box = (Interval(*map(Fraction, side.split(":"))),)
    assert not algebra_suffices(read_expression(text)[0], box)
    assert algebra_suffices(read_expression(f"{text} + {amount}")[0], box)


def test_one_odd_or_fractional_power_among_others_decides(algebra):
    x, y = algebra.symbol_between(0, 4), algebra.symbol()
    root, ramp = algebra.power(x, HALF), algebra.relu(y)
    assert not any(map(holds, (y * y * y + 1, y * algebra.pi, -x * x, 1 - root, 1 - root + x * Fraction(1, 8))))
    assert not holds(1 - algebra.power(ramp, HALF))
    assert not zero_test.prove_zero(Vanishes(algebra.power(ramp, -1) * (ramp - y) * 2 + ramp - ramp * ramp))


def test_a_symbol_may_have_only_an_upper_end(algebra):
    x = algebra.symbol_between(-inf, 2)
    assert holds(2 - x) and not any(map(holds, (1 - x, x - 2, x + 5)))


def test_the_depth_of_a_proof_of_a_sign_is_limited_and_given_back(algebra, monkeypatch):
    x, test = algebra.symbol_between(0, 2), SignTest()
    monkeypatch.setattr(sign_test, "_DEPTH", 1)
    assert not test.prove(NotNegative(2 - x)) and test.prove(NotNegative(x * x))


def root_of(a, x):
    return a.named(x * x + 1)


# Each goal is false, and each step would leave only true premises if it applied.
FALSE_STEPS = {
    "an odd term": lambda a, x: steps.by_terms(NotNegative(x)),
    "a negative term": lambda a, x: steps.by_terms(NotNegative(-x * x)),
    "an imaginary term": lambda a, x: steps.by_terms(NotNegative(a.i)),
    "a complex ball": lambda a, x: steps.by_ball(a.i + 1),
    "a ball around 0": lambda a, x: steps.by_ball(x),
    "a symbol of any sign": lambda a, x: steps.by_collecting(NotNegative(x), max(x.atoms()), True),
    "an imaginary coefficient": lambda a, x: powers(x, {2: a.i}),
    "a negative exponent": lambda a, x: powers(x, {-1: 1}),
    "an odd power": lambda a, x: steps.by_coefficients(powers(x, {1: 1})),
    "a cubic": lambda a, x: steps.by_discriminant(powers(x, {0: 1, 1: 1, 3: 1})),
    "a logarithm as its body": lambda a, x: steps.by_expanding(powers(a.function("log", x * x), {1: 1})),
    "a third term": lambda a, x: steps.by_squares(powers(root_of(a, x), {0: 0, HALF: 1, 1: -9}), True),
    "another root": lambda a, x: steps.by_squares(powers(a.function("atan", x * x + 4), {0: -2, HALF: 1}), True),
    "cases of no relu": lambda a, x: steps.by_cases(powers(a.function("atan", x), {1: 1})),
    "cases of a root": lambda a, x: steps.by_cases(powers(a.relu(x), {0: 1, HALF: -1})),
    "a bound on no relu": lambda a, x: steps.by_relu_bound(powers(a.function("log", x * x), {1: 1})),
    "a bound on a square": lambda a, x: steps.by_relu_bound(powers(a.relu(x), {0: -x * x, 2: 1})),
    "no logarithm": lambda a, x: steps.by_exponential(powers(a.function("atan", x * x + 9), {0: -2, 1: 1})),
    "a squared logarithm": lambda a, x: steps.by_exponential(powers(a.log(x * x + 1), {1: 1, 2: -1})),
    "no range": lambda a, x: steps.by_range(powers(x, {1: 1}), True, True, 9),
    "a range of a root": lambda a, x: steps.by_range(powers(a.relu(x), {HALF: -1, 1: 1}), True, False, 9),
    "no hypothesis": lambda a, x: steps.by_slack(NotNegative(x), max(x.atoms())),
}


@pytest.mark.parametrize("step", FALSE_STEPS.values(), ids=FALSE_STEPS)
def test_a_step_that_does_not_apply_is_refused(algebra, step):
    with pytest.raises(NotProved):
        step(algebra, algebra.symbol())


def test_each_step_leaves_the_premises_of_its_lemma(algebra):
    x, a, b, c = (algebra.symbol() for _ in range(4))
    total, ramp, growth = root_of(algebra, x), algebra.relu(x), algebra.exp(x)
    excess = a * a * (x * x + 1) - (b + 1) * (b + 1)
    for step, premises in [
        (steps.by_coefficients(powers(x, {0: a, 2: b})), [a, b]),
        (steps.by_discriminant(powers(x, {0: c, 1: b, 2: a})), [a, c, a * c * 4 - b * b]),
        (steps.by_squares(powers(total, {0: b + 1, HALF: a}), True, b.terms), [a, excess]),
        (steps.by_squares(powers(total, {0: b + 1, HALF: a}), False), [b + 1, -excess]),
        (steps.by_relu_bound(powers(ramp, {0: c, 1: a})), [a, a * x + c]),
        (steps.by_range(powers(growth, {0: a}), True, True, 9), [x, -x, a]),
        (steps.by_range(powers(algebra.atan(x), {0: a}), True, False, 9), [x, a]),
    ]:
        assert step.premises == tuple(map(NotNegative, premises))
    logarithm = algebra.function("log", x * x + 2)
    assert NotNegative(x * x + 1) in steps.by_collecting(NotNegative(logarithm), max(logarithm.atoms()), True).premises
    cases = steps.by_cases(powers(ramp, {0: c, 1: a})).premises
    assert [(case.p.key(), case.hypothesis.key()) for case in cases] == [
        (c.key(), (-x).key()),
        ((a * x + c).key(), x.key()),
    ]
