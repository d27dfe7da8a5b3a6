"""One identity for each rule of the exact algebra, and beside it the lies that a careless rule would accept."""

from fractions import Fraction

import mpmath as mp
import oracle
import pytest
from algebra.polynomial import exact, is_zero, value_at

from analytic_check import limits
from analytic_check.backends import reals
from analytic_check.elaborate.identity import steps_at
from analytic_check.elaborate.zero_test import trying
from analytic_check.errors import NotProved
from analytic_check.kernel import Vanishes, vanishing
from analytic_check.kernel.algebra.exact import row
from analytic_check.kernel.algebra.functions import Algebra
from analytic_check.kernel.algebra.polynomials import TURN, TooHard
from analytic_check.kernel.algebra.values import Complex
from analytic_check.network import build
from analytic_check.network.interpreter import run
from analytic_check.readers.expressions import read_expression

ARB, X = reals.arb_reals(), build.inputs(1)


@pytest.fixture(autouse=True)
def precision():
    with ARB.precision(128):
        yield


def normal_form(f, near=None):
    algebra = Algebra(ARB, 200_000)
    symbol = algebra.symbol(near and ARB.exact(Fraction(near)) + ARB.between(Fraction(-1, 2**100), Fraction(1, 2**100)))
    f = read_expression(f, inputs=1)[0] if isinstance(f, str) else f
    return algebra, symbol, run(f, exact(algebra), {X: row([symbol])})[0, 0]


def vanishes(f, near=None):
    algebra, _, p = normal_form(f, near)
    return is_zero(p)


IDENTITIES = [
    ("sin(x)^2 + cos(x)^2 - 1", None),
    ("tanh(2*x)*(1 + tanh(x)^2) - 2*tanh(x)", None),
    ("sigmoid(x) + sigmoid(-x) - 1", None),
    ("softplus(x) - softplus(-x) - x", None),
    ("erfc(x) + erfc(-x) - 2", None),
    ("erfc(x - x) + atan(x - x) - 1", None),
    ("atan(x) + atan(-x)", None),
    ("sin(atan(x))*sqrt(1 + x^2) - x", None),
    ("exp(2*log(x^2 + 1)) - (x^2 + 1)^2", None),
    ("log(6*exp(x)) - log(2) - log(3) - x", None),
    ("sqrt(8) - 2*sqrt(2)", None),
    ("2*cos(pi/5) - (1 + sqrt(5))/2", None),
    ("sqrt(3 + 2*sqrt(2)) - 1 - sqrt(2)", None),
    ("(7 + 5*sqrt(2))^(1/3) - 1 - sqrt(2)", None),
    ("(7 + 5*sqrt(2))^(1/2) - (1 + sqrt(2))*(7 + 5*sqrt(2))^(1/6)", None),
    ("(x^2 + 1)^(3/2) - (x^2 + 1)*sqrt(x^2 + 1)", None),
    ("sqrt(2*sqrt(2)) - 2^(3/4)", None),
    ("4*atan(1/5) - atan(1/239) - pi/4", None),
    ("1/(x - 1) - 1/(x + 1) - 2/(x^2 - 1)", None),
    ("relu(1 - 2*x) - relu(2*x - 1) + 2*x - 1", None),
    ("(x + sin(x) + 1)^12 - ((x + 1)^2 + 2*(x + 1)*sin(x) + sin(x)^2)^6", None),
    ("sqrt(x^2) + x", "-2"),
    ("log(x^2) - 2*log(-x)", "-2"),
    ("log(1 - 1/x) - log(x - 1) + log(x)", "2"),
    ("log(x^2 - 1) - log(x - 1) - log(x + 1)", "2"),
    ("sqrt(x^2 + 2*x + 1) + x + 1", "-2"),
    ("atan(x) + atan(1/x) + pi/2", "-2"),
    ("atan(x)^2 - (pi/2 + atan(1/x))^2", "-2"),
    ("log(x^2 + 2*x + 1)^2 - 4*log(x + 1)^2", "2"),
    ("3*exp(x/(1 + x))*exp(1/(1 + x))*x - 3*e*x", "2"),
]


@pytest.mark.parametrize("text, near", IDENTITIES)
def test_an_identity_is_proved_and_its_neighbours_are_not(text, near):
    assert vanishes(text, near)
    assert not vanishes(f"{text} + 1e-60", near)


@pytest.mark.parametrize("text", ["cos(pi/5)", "sin(pi/7)", "log(2)^2", "atan(2)", "2^(1/3)", "exp(1)", "erfc(1)"])
def test_a_constant_is_not_its_first_sixty_digits(text):
    (value,) = oracle.evaluate(read_expression(text)[0])
    assert not vanishes(f"{text} - {mp.nstr(value, 60)}")


@pytest.mark.parametrize(
    "text, near",
    [
        ("sqrt(x^2) - x", "-2"),
        ("sqrt(x^2 + 2*x + 1) - x - 1", "-2"),
        ("(sqrt(x^2 + 2*x + 1) - x - 1)*sin(1e-70 + x - x + pi)", "-2"),
        ("atan(x) + atan(1/x) - pi/2", "-2"),
        ("(sqrt(2) - 1)*(atan(x) + atan(1/x) - pi/2)", None),
        ("log(2) - log(2 + 1e-60)", None),
        ("log(x^2 + 2*x + 1 + 1e-60)^2 - 4*log(x + 1)^2", "2"),
        ("exp(x/(1 + x))*exp((1 + 1e-60)/(1 + x)) - e", "2"),
        ("sqrt(x^2 + 1e-90) - x", "2"),
        ("sqrt((sin(x)^2 + cos(x)^2 - 1)^2 + 1e-90)", "2"),
        ("sin(x + 1e-60) - sin(x)", "2"),
        ("sin(x) - sin(-x)", "2"),
        ("relu(x)^2 - relu(x)", None),
        ("sqrt(relu(x))", None),
        ("relu(x)/relu(x)^2", None),
        ("(x^2 + 1)^(1/2) - (x^2 + 1)^(1/3)", None),
    ],
)
def test_a_near_identity_is_not_proved(text, near):
    assert not vanishes(text, near)


@pytest.mark.parametrize(
    "relation, multiple, near",
    [("x - cos(x)", "exp(x)", "0.739"), ("3*x^3 - x - 2", "x^4 + sin(x)", "1"), ("x*exp(x) - 1", "x^2", "0.567")],
)
def test_a_relation_gives_its_multiples_and_nothing_near_them(relation, multiple, near):
    algebra = Algebra(ARB, 200_000)
    given = {X: row([algebra.symbol(ARB.exact(Fraction(near)) + ARB.between(Fraction(-1, 100), Fraction(1, 100)))])}
    r, m = (run(read_expression(text)[0], exact(algebra), given)[0, 0] for text in (relation, multiple))
    assert is_zero(r * m, r)
    assert not is_zero(r * m + Fraction(1, 10**60), r)


@pytest.mark.parametrize("relation, other", [("x*(cos(x) - 2)", "cos(x) - 2"), ("x^2 - x", "x - 1")])
def test_a_relation_is_not_divided_by_what_may_be_zero(relation, other):
    algebra = Algebra(ARB, 200_000)
    x, y = (algebra.symbol(ARB.between(Fraction(-2), Fraction(2))) for _ in "xy")
    r, p = (run(read_expression(text)[0], exact(algebra), {X: row([x])})[0, 0] for text in (relation, other))
    assert not is_zero(p, r)
    assert not is_zero(y, x * y)


STEP = build.apply("step", X)
SHAPES = [
    *("sin(2*x + 1)", "cos(x^2)", "tanh(x)", "sigmoid(-x)", "softplus(x)", "atan(-x)", "erfc(-x)", "relu(-3*x)"),
    *("relu(2*x + 1)", "log(4*x^2/3)", "(8*x^4/3)^(1/4)", "sqrt(x^2 + 1/x^2)", "1/(2 + sin(x))^3", "exp(x)^(1/3)"),
    *("cos(2*atan(x))", "exp(atan(x))", "sin(log(x^2))", "cos(atan(x)/2)", "sin(atan(x)^2)", "exp(pi*x)", "exp(pi)"),
    *("sqrt(x^2 - x^3 + 9)", "(x + sin(x) + 1)^12", "x^0", "log(1 + 1/x^2 + 1/(x^2 + 1))", "exp(log(x^2)^2)"),
    *("sqrt(-x^3)", "sqrt(-x)*sqrt(-2*x)", "sqrt(x^2*(1 - x)^2)", "sqrt(sin(x)^2)", "log(exp(x)*x^2)"),
    STEP,
    build.apply("step", build.neg(X)),
    build.where(build.sub(1, X), build.apply("exp", X), X),
    build.where(build.neg(X), 2, X),
]


@pytest.mark.parametrize("shape", SHAPES, ids=lambda shape: shape if isinstance(shape, str) else shape.op)
def test_the_normal_form_keeps_the_value_on_both_sides_of_zero(shape):
    f = read_expression(shape, inputs=1)[0] if isinstance(shape, str) else shape
    for point in ("-3/2", "7/4"):
        (truth,) = oracle.evaluate(f, [Fraction(point)])
        for near in (None, point) if not mp.isnan(truth) else ():
            algebra, symbol, p = normal_form(f, near)
            found = value_at(p, ARB.exact(Fraction(point)))
            assert (float(found.re), float(found.im)) == pytest.approx((float(truth), 0), rel=1e-12, abs=1e-20)


def test_a_choice_at_zero_takes_the_second_branch():
    assert vanishes(build.where(build.sub(X, X), 1, 0)) and not vanishes(build.where(build.sub(X, X), 0, 1))
    assert not vanishes(build.sub(build.add(build.where(X, 1, 0), build.where(build.neg(X), 1, 0)), 1))


def test_only_what_is_defined_everywhere_is_total_and_only_what_is_positive_everywhere_is_positive():
    for text, total, positive in [
        ("exp(x) + 1", True, True),
        ("1/(exp(x) + 1)", True, True),
        ("log(exp(x) + 1)", True, False),
        ("erfc(x)*pi*sqrt(2)", True, True),
        ("exp(x) - 1", True, False),
        ("exp(x)*x + 1", True, False),
        ("cos(x)", True, False),
        ("x - x", True, False),
        ("1/x + x", False, False),
        ("sqrt(x)", False, False),
        ("log(x)", False, False),
        ("exp(1/x)", False, True),
        ("1/(x + exp(x))", False, False),
    ]:
        algebra, _, p = normal_form(text)
        assert (algebra.is_total(p), algebra.is_positive(p)) == (total, positive), text


def test_complex_balls_are_small_or_clear_of_zero_only_when_certain():
    one, zero, across = ARB.exact(1), ARB.exact(0), ARB.between(Fraction(-1), Fraction(1))
    for re, im in ((one, zero), (zero, one), (-one, zero), (zero, -one)):
        assert Complex(re, im).excludes_zero() and Complex(re, im).below(2) and not Complex(re, im).below(1)
    assert not Complex(across, across).excludes_zero()
    for re, im in ((one, ARB.nan), (ARB.nan, one)):
        assert not (Complex(re, im).is_finite() or Complex(re, im).excludes_zero() or Complex(re, im).below(2))


def test_a_power_that_is_too_long_is_not_computed():
    algebra = Algebra(ARB)
    with pytest.raises(TooHard, match="too large"):
        algebra.rational_power(3, 10**6)
    assert algebra.rational_power(-1, 10**9 + 1) == -1 and algebra.term({TURN: 10**9}).rational() == 1


def test_an_identity_between_roots_holds_with_complex_coefficients():
    algebra = Algebra(ARB)
    two = algebra.power(algebra.lift(2), Fraction(1, 2))
    difference = algebra.power(two * 2 + 3, Fraction(1, 2)) - two - 1
    assert all(is_zero(difference * algebra.i * sign) for sign in (1, -1))


def test_the_root_of_a_hidden_zero_does_not_absorb_a_constant():
    algebra = Algebra(ARB)
    x = algebra.symbol(ARB.between(Fraction(1), Fraction(2)))
    root = algebra.term({algebra.intern("sum", algebra.named(x + 1) - x - 1): Fraction(1, 2)})
    assert is_zero(root) and not is_zero(root + 1)


def test_factors_multiply_back_and_bring_no_pole():
    algebra = Algebra(ARB)
    x = algebra.symbol()
    assert algebra.is_total(algebra.factor(x + x * x)[2])
    assert algebra.named(algebra.named(x + 1) * (x + 1)).key() == algebra.named(x + 1, 2).key()
    assert algebra.values.sign(-algebra.exp(x)) == -1


def test_every_step_counts_towards_the_limit():
    algebra = Algebra(ARB, 100)
    algebra.spend(9)
    with trying(algebra, 20):
        assert algebra.steps_left == 20
        algebra.spend(20)
        pytest.fail("the block went on past its steps")
    assert algebra.steps_left == 70
    with trying(algebra, 1000):
        assert algebra.steps_left == 70
    assert steps_at(3 * 8192) == limits.ALGEBRA_STEPS // 10


def test_long_numbers_and_long_monomials_cost_more_steps():
    algebra = Algebra(ARB, 10**6)
    long = algebra.term({max(algebra.symbol().atoms()): 1 for _ in range(8)})

    def cost(work, *arguments):
        before = algebra.steps_left
        work(*arguments)
        return before - algebra.steps_left

    one = algebra.lift(1)
    products = [cost(algebra.expanded_product, p, one) for p in (algebra.pi + 1, long + 1, algebra.pi + 2**3000)]
    assert products == [1 + 2 * 1, 1 + 2 * 3, 1 + 2 * 5]
    assert cost(algebra.rational_power, 3, -1000) == cost(algebra.rational_power, 3, 1000) > 1
    with pytest.raises(TooHard, match="too large"):
        algebra.rational_power(3, -(10**6))


def test_arguments_that_are_equal_for_a_deeper_reason_give_one_atom():
    algebra = Algebra(ARB)
    x = algebra.symbol(ARB.exact(2))
    interpreter = exact(algebra)
    first, second = (interpreter.apply("erfc", row([p]))[0, 0] for p in (x, algebra.power(x + 1, -1) * (x * x + x)))
    assert first.key() == second.key()


def with_a_hidden_cube():
    """7 + 5 sqrt(2) as an atom, and its cube root."""
    algebra = Algebra(ARB)
    two = algebra.power(algebra.lift(2), Fraction(1, 2))
    return algebra, algebra.intern("sum", two * 5 + 7), two + 1


def test_two_roots_of_a_sum_are_compared_through_their_ratio():
    algebra, top, root = with_a_hidden_cube()
    for high, low in ((Fraction(1, 2), Fraction(1, 6)), (Fraction(2, 3), Fraction(1, 3))):
        p = algebra.term({top: high}) - root * algebra.term({top: low})
        assert not vanishing.by_equal_powers(Vanishes(p), top).premises


def test_a_vanishing_norm_proves_nothing_when_its_cofactor_vanishes():
    algebra, top, root = with_a_hidden_cube()
    omega = algebra.term({TURN: Fraction(2, 3)})
    for a, b, c in ((1, 1, 1), (-omega - omega * omega * 2, 1, 2)):
        parts = {Fraction(0): root * root * a, Fraction(1, 3): root * b, Fraction(2, 3): algebra.lift(c)}
        p = algebra.total(part * algebra.term({top: e}) for e, part in parts.items())
        with pytest.raises(NotProved, match="cofactor"):
            vanishing.by_cubic_norm(Vanishes(p), top)
