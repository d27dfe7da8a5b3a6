"""Each step of the exact algebra refuses a false goal, or leaves a premise that is false too."""

import math
from fractions import Fraction

import pytest
from algebra.polynomial import is_zero
from shorthand import between, f

from analytic_check.backends.reals import arb_reals
from analytic_check.errors import NotProved
from analytic_check.kernel import TURN, Algebra, Domain, Vanishes, Zero, identities, vanishing
from analytic_check.kernel.algebra.functions import prime_powers
from analytic_check.numbers import Interval

ARB, HALF, THIRD = arb_reals(), Fraction(1, 2), Fraction(1, 3)


@pytest.fixture
def algebra():
    with ARB.precision(128):
        yield Algebra(ARB)


def latest(p):
    return max(p.atoms())


def assert_not_proved(rule, p, *choices, hypothesis=None):
    try:
        premises = rule(Vanishes(p, hypothesis), *choices).premises
    except NotProved:
        return
    assert not all(is_zero(premise.p) for premise in premises)


def test_a_polynomial_and_the_table_of_atoms_cannot_be_changed(algebra):
    p = algebra.symbol() + 1
    for table, key in ((p.terms, ()), (algebra.atoms, TURN), (algebra.periodic, TURN), (algebra.known, ())):
        with pytest.raises(TypeError):
            table[key] = None
    with pytest.raises(AttributeError):
        p.terms = {}


def test_every_coefficient_is_a_premise(algebra):
    x, y = algebra.symbol(), algebra.symbol()
    premises = vanishing.by_coefficients(Vanishes(x * y + x * x * 2 + 3), x.atoms()).premises
    assert {premise.p.key() for premise in premises} == {y.key(), algebra.lift(2).key(), algebra.lift(3).key()}


def test_only_a_name_is_its_body(algebra):
    x = algebra.symbol()
    angle = algebra.atan(x)
    assert_not_proved(vanishing.by_unfolding, angle - x, angle.atoms())
    assert_not_proved(vanishing.by_clearing, angle - x, latest(angle))
    assert_not_proved(vanishing.by_zero_factor, algebra.function("erfc", x - x), latest(angle) + 1)


def test_a_switch_is_both_of_its_cases(algebra):
    x = algebra.symbol()
    ramp, step = algebra.relu(x), algebra.step(x)
    for p in (ramp, ramp - x, step, step - 1, step * (step - x), ramp * (ramp - 1), algebra.power(ramp, HALF) * 1):
        assert_not_proved(vanishing.by_cases, p, latest(p))
    assert_not_proved(vanishing.by_cases, x * (x - 1), latest(x))


def test_a_sum_that_is_zero_must_be_a_factor_of_every_term(algebra):
    x = algebra.symbol()
    name = algebra.intern("sum", algebra.named(x + 1) - x - 1)
    root = algebra.term({name: HALF})
    assert is_zero(root)
    assert_not_proved(vanishing.by_zero_factor, root + 1, name)
    assert_not_proved(vanishing.by_zero_factor, x, name)


def test_equal_powers_do_not_make_numbers_equal(algebra):
    two = algebra.power(algebra.lift(2), HALF)
    root = algebra.power(two * 2 + 3, HALF)
    assert not vanishing.by_equal_powers(Vanishes(root - two - 1), latest(root)).premises
    assert_not_proved(vanishing.by_equal_powers, root + two + 1, latest(root))
    assert_not_proved(vanishing.by_equal_powers, root - two - Fraction(1001, 1000), latest(root))


def test_exponentials_are_exchanged_only_for_equal_ones(algebra):
    x = algebra.symbol()
    first, second = algebra.exp(x), algebra.exp(x * x)
    assert_not_proved(vanishing.by_equal_exponents, first - second, *first.terms, *second.terms)
    assert_not_proved(vanishing.by_equal_exponents, x - 1, *x.terms, ())


def test_an_exponential_of_one_needs_a_small_multiple_other_than_zero(algebra):
    assert_not_proved(vanishing.by_exponential, algebra.pi, 2, True)
    assert_not_proved(vanishing.by_exponential, algebra.pi, 0, False)
    assert_not_proved(vanishing.by_exponential, algebra.pi, Fraction(1, 9), False)


def test_a_divisor_is_zero_and_defined_and_leads_with_no_zero(algebra):
    x, y = algebra.symbol(ARB.between(Fraction(-1), Fraction(1))), algebra.symbol(ARB.exact(1))
    assert_not_proved(vanishing.by_division, x, x * 2, latest(x))
    assert_not_proved(vanishing.by_division, y, xy := x * y, latest(y), hypothesis=xy)
    assert_not_proved(vanishing.by_division, x, root := algebra.power(y, HALF) - 1, latest(y), hypothesis=root)
    for divisor in (y + algebra.power(x, -1), Algebra(ARB).lift(1)):
        with pytest.raises(NotProved, match="undefined"):
            vanishing.by_division(Vanishes(y), divisor, latest(y))


def test_roots_of_unity_are_all_that_cancel_so(algebra):
    x, cube_roots = algebra.symbol(), [algebra.term({TURN: 2 * k * THIRD}) for k in range(3)]
    assert not vanishing.by_roots_of_unity(Vanishes(algebra.total(cube_roots))).premises
    for p in (cube_roots[1] + 1, x + 1, algebra.pi + 1):
        assert_not_proved(vanishing.by_roots_of_unity, p)


@pytest.mark.parametrize("rule", [identities.by_normal_form, identities.by_regrouping])
def test_what_a_strategy_takes_away_must_be_proved_zero(algebra, rule):
    goal, choice = Zero(f("x + 1"), Domain((between(0, 1),))), False if rule is identities.by_normal_form else ()
    (premise,) = rule(goal, (), choice, ARB, 1000, lambda p, _: p).premises
    assert not is_zero(premise.p)
    with pytest.raises(NotProved, match="undefined"):
        rule(goal, (), choice, ARB, 1000, lambda p, _: p.ring.power(p - 1, -1))


@pytest.mark.parametrize("rule", [identities.by_normal_form, identities.by_regrouping])
def test_an_identity_leaves_both_what_is_taken_away_and_what_remains(algebra, rule):
    goal, choice = Zero(f("x + 1"), Domain((between(0, 1),))), False if rule is identities.by_normal_form else ()
    assert len(rule(goal, (), choice, ARB, 1000, lambda p, _: p - 1).premises) == 2
    assert len(rule(goal, (), choice, ARB, 1000, lambda p, _: p).premises) == 1


def test_every_atom_that_is_unfolded_is_a_name(algebra):
    x = algebra.symbol()
    angle, name = algebra.atan(x), algebra.named(x + 1)
    assert_not_proved(vanishing.by_unfolding, angle - name + 1, {latest(angle), latest(name)})


def test_a_case_reaches_every_power_of_its_switch(algebra):
    ramp = algebra.relu(algebra.symbol())
    for other in (algebra.term({latest(ramp): HALF}), algebra.term({latest(ramp): -1})):
        with pytest.raises(NotProved):
            vanishing.by_cases(Vanishes(ramp + other), latest(ramp))


def test_a_body_that_p_does_not_use_is_not_taken_to_be_defined(algebra):
    x = algebra.symbol()
    name = algebra.intern("sum", algebra.power(x, HALF) + 1)
    with pytest.raises(NotProved):
        vanishing.by_clearing(Vanishes(x), name)


def test_a_cubic_norm_must_vanish(algebra):
    root = algebra.power(algebra.lift(2), THIRD)
    (premise,) = vanishing.by_cubic_norm(Vanishes(root * root + root + 1), latest(root)).premises
    assert premise.p.rational() == 1


def test_exchanging_equal_exponentials_leaves_the_rest(algebra):
    x = algebra.symbol()
    name = algebra.named(x + 1)
    first, second = algebra.exp(name), algebra.exp(x + 1)
    step = vanishing.by_equal_exponents(Vanishes(first * 3 - second + x), *first.terms, *second.terms)
    assert [premise.p.key() for premise in step.premises] == [(name - x - 1).key(), (first * 2 + x).key()]
    with pytest.raises(NotProved):
        vanishing.by_equal_exponents(Vanishes(first), *algebra.exp(algebra.log(x) * x).terms, *first.terms)


def test_division_leaves_the_divisor_and_the_remainder(algebra):
    x = algebra.symbol(ARB.between(Fraction(1), Fraction(2)))
    p, divisor = x * x * x + 5, x * x * 2 - 4
    step = vanishing.by_division(Vanishes(p), divisor, latest(x))
    assert [premise.p.key() for premise in step.premises] == [divisor.key(), (x * 2 + 5).key()]
    for other in (algebra.lift(1), x + algebra.term({latest(x): HALF}), x + algebra.power(x, -1)):
        with pytest.raises(NotProved):
            vanishing.by_division(Vanishes(p), other, latest(x))


def test_exponents_of_one_atom_add_up(algebra):
    x = algebra.symbol()
    assert algebra.exp(x + algebra.function("log", algebra.exp(x))).key() == algebra.exp(x * 2).key()


@pytest.mark.parametrize("n", [1, 2**9, 3**5 * 7, 1009**2, 997**2 * 1009**4, 991 * 997, 4 * 1009 * 1013])
def test_prime_powers_multiply_to_their_number(n):
    assert math.prod(p**k for p, k in prime_powers(n).items()) == n and 1 not in prime_powers(n)


def test_zero_to_a_power_and_the_step_of_a_negative_number(algebra):
    x = algebra.symbol()
    assert [algebra.power(p, q).rational() for p, q in ((x * 0, 0), (x * 0, 2), (x * 0, HALF), (x, 0))] == [1, 0, 0, 1]
    assert [algebra.step(algebra.lift(value)).rational() for value in (-2, 2)] == [0, 1]


def test_a_negative_power_of_a_complex_sum_is_enclosed(algebra):
    value = algebra.values.of(algebra.term({algebra.intern("sum", algebra.i + 1): -2}))
    assert value.re.contains(0) and value.im.contains(-0.5) and value.excludes_zero()


def test_an_infinite_side_settles_no_branch(algebra):
    goal = Zero(f("relu(x) - x"), Domain((Interval(Fraction(-1), math.inf),)))
    assert identities.by_normal_form(goal, (), False, ARB, 1000, lambda *_: None).premises
