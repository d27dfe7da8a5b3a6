"""Ranges, exact signs and affine forms against values on a grid, for each operation and each place of a box."""

from fractions import Fraction
from itertools import product

import numpy as np
import oracle
import pytest

from analytic_check import limits
from analytic_check.backends import reals
from analytic_check.backends.choice import AUTO
from analytic_check.errors import NotProved
from analytic_check.kernel import ranges, signs
from analytic_check.kernel.algebra.functions import Algebra
from analytic_check.kernel.ranges import INF, Range, Ranges
from analytic_check.network import build
from analytic_check.network.graph import walk
from analytic_check.network.interpreter import run
from analytic_check.network.primitives import PRIMITIVES
from analytic_check.network.tensor import Tensor
from analytic_check.numbers import Interval
from analytic_check.readers.expressions import read_expression
from analytic_check.theories.covers.rational_signs import rational_signs
from analytic_check.theories.fitting.rational import Rationals
from analytic_check.theories.inequalities import sign_test
from analytic_check.theories.inequalities.inequality import algebra_suffices
from analytic_check.theories.inequalities.sign_test import SignTest
from analytic_check.theories.regions.affine import Affine, Forms

ARB, X = reals.arb_reals(), build.inputs(1)
POINTS = [Fraction(p) for p in ("-40", "-4", "-3", "-1", "-1/3", "0", "1/4", "1", "3", "4", "40")]
SIDES = [(lo, hi) for lo in (-INF, *POINTS) for hi in (*POINTS, INF) if lo <= hi]
FEW = [(lo, hi) for lo in (-INF, -2, 0, 1) for hi in (-1, 0, 3, INF) if lo <= hi]
FUNCTIONS = [build.apply(name, X) for name in PRIMITIVES]
FUNCTIONS += [build.power(X, Fraction(q)) for q in ("-3", "-2", "-1/2", "0", "1/3", "1/2", "2", "3")]


@pytest.fixture(autouse=True)
def precision():
    with ARB.precision(64), np.errstate(all="ignore"):
        yield


def ranges_of(sides):
    return Range.of(*zip(*sides, strict=True))


def members(side):
    return [p for p in (-1000, -2, -1, 0, 1, 3, 1000) if side[0] <= p <= side[1]]


@pytest.mark.parametrize("with_balls", [True, False])
@pytest.mark.parametrize("f", FUNCTIONS, ids=lambda f: str(f.attr))
def test_the_range_of_a_function_holds_its_values(f, with_balls, monkeypatch):
    monkeypatch.setattr(ranges, "_BALL_SIZE", 512 * with_balls)
    values = {p: oracle.exact(y) for p in POINTS if (y := oracle.evaluate(f, [p])[0]) == y}
    for side, lo, hi in zip(SIDES, *run(f, Ranges(ARB), {X: ranges_of(SIDES)}), strict=True):
        inside = [y for p, y in values.items() if side[0] <= p <= side[1]]
        assert all(lo <= y + abs(y) / 10**50 and y - abs(y) / 10**50 <= hi for y in inside), side
        assert not inside or (lo < INF and hi > -INF)


@pytest.mark.parametrize("exact_size", [100, 0])
def test_ranges_of_sums_products_and_choices_hold_their_values(exact_size, monkeypatch):
    monkeypatch.setattr(ranges, "_EXACT_SIZE", exact_size)
    interpreter = Ranges(ARB)
    for first, second in product(FEW, repeat=2):
        a, b = ranges_of([first]), ranges_of([second])
        found = interpreter.add(a, b), interpreter.mul(a, b), interpreter.matmul(a, b, (1, 1, 1))
        found += interpreter.where(a, b, ranges_of([(1, 3)])), interpreter.where(a, ranges_of([(1, 3)]), b)
        for x, y, z in product(members(first), members(second), (1, 3)):
            values = x + y, x * y, x * y, y if x > 0 else z, z if x > 0 else y
            assert all(r.lo[0] <= value <= r.hi[0] for r, value in zip(found, values, strict=True))
    constant = interpreter.const(Tensor(values := np.array([-0.5, 0, 2])))
    assert (constant.lo <= values).all() and (values <= constant.hi).all() and constant.lo[1] == constant.hi[1]


def test_a_fact_narrows_a_range_unless_it_contradicts_it():
    for fact, expected in [
        ((1, INF), (1, 3)),
        ((-INF, 1), (0, 1)),
        ((3, 4), (3, 3)),
        ((4, 5), (0, 3)),
        ((-2, -1), (0, 3)),
    ]:
        assert tuple(end[0] for end in ranges_of([(0, 3)]).narrowed(0, *fact)) == expected


@pytest.mark.parametrize("size", [Fraction(1, 3**900), 1 + Fraction(1, 3**900), Fraction(3**900)], ids=range(3))
def test_long_ends_are_shortened_outwards(size):
    for value in (size, -size):
        (lo,), (hi,) = Range.of(value, value)
        assert lo < value < hi


# Each is false somewhere on its side, and true once the amount is added.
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


@pytest.mark.parametrize("text, side, amount", SIGNS)
def test_the_algebra_proves_an_inequality_only_once_it_is_true(text, side, amount):
    box = (Interval(*map(Fraction, side.split(":"))),)
    assert not algebra_suffices(read_expression(text)[0], box, (), AUTO)
    assert algebra_suffices(read_expression(f"{text} + {amount}")[0], box, (), AUTO)


@pytest.mark.parametrize(
    "text", ["x - x^2", "x^2 - x", "x^2 - 1/4", "x^3 + x^2", "(1 - x)*(x + 1/2)", "1/x", "x^0 - x"]
)
def test_exact_signs_under_a_root_hold_on_the_whole_box(text):
    f, ends = read_expression(text)[0], [Fraction(k, 4) for k in range(-6, 7) if k % 3 != 2]
    boxes = [(Interval(lo, hi),) for lo in ends for hi in ends if lo < hi]
    values = {x: oracle.evaluate(f, [x])[0] for x in (Fraction(k, 8) for k in range(-12, 13))}
    nothing = [np.zeros((len(boxes), 1), bool)] * 2
    for (side,), up, down in zip(boxes, *rational_signs(walk(build.sqrt(f)), boxes).get(f, nothing), strict=True):
        assert all((y >= 0 or not up) and (y <= 0 or not down) for x, y in values.items() if side.holds(x))


def test_the_sign_of_a_sum_of_products_is_among_the_flags():
    interpreter, sets = signs.Signs(False), {1: [-1, -2], 2: [0], 3: [-1, 0], 4: [1, 2], 6: [0, 1], 7: [-1, 0, 1]}
    for a, b in product(sets, repeat=2):
        (found,) = interpreter.matmul(np.array([a, b], np.uint8), np.array([4, 4], np.uint8), (1, 2, 1))
        sums = np.add.outer(sets[a], sets[b]).ravel()
        assert (signs.flags(sums < 0, sums == 0, sums > 0) & found).all()
    for tensor in (Tensor([Fraction(-1, 3), 0, Fraction(1, 3)]), Tensor(np.array([-0.5, 0, 0.5]))):
        assert interpreter.const(tensor).tolist() == [signs.NEGATIVE, signs.ZERO, signs.POSITIVE]


@pytest.mark.parametrize("text", ["x^(1/2)", "1/x", "exp(x)", "pi", "(x + 3)^99999*(x + 1000)^99999"])
def test_rationals_refuse_what_is_undefined_irrational_or_too_long(text):
    with pytest.raises(NotProved):
        run(read_expression(text, inputs=1)[0], Rationals(), {X: np.array([[Fraction(0)], [Fraction(2)]])})


def test_rationals_are_exact():
    f = build.add(read_expression("relu(x - 1)*x^0 + 1/(x + 1) + x^2")[0], build.where(X, 0, 10))
    assert run(f, Rationals(), {X: np.array([[Fraction(0)], [Fraction(2)]])}).tolist() == [[11], [Fraction(16, 3)]]


def affine(f):
    forms = run(f, Affine(), {X: Forms.of([[Fraction(0)], [Fraction(1)]])})
    return [Fraction(n, forms.denominator) for n in forms.written(2)[:, 0]] if forms.known[0] else None


@pytest.mark.parametrize(
    "text, form",
    [
        ("(x + 1)/2 + 3*x", ["1/2", "7/2"]),
        ("(x - x + 2)*(x + 1)", [2, 2]),
        ("(x - x + 2)^-1", ["1/2", 0]),
        ("(x - x)^2", [0, 0]),
        *((text, None) for text in ("(x + 1)*x", "x^2", "sin(x)*2", "2*sin(x)", "x + pi", "(x - x + 2)^(1/2)")),
        ("(x - x)^-1", None),
    ],
)
def test_an_affine_form_is_known_only_for_an_affine_function(text, form):
    f = read_expression(text)[0]
    products = [build.matmul(f, build.const(1), (1, 1, 1)), build.matmul(build.const(1), f, (1, 1, 1))]
    assert [affine(g) for g in (f, *products)] == [form and list(map(Fraction, form))] * 3


def test_affine_forms_refuse_curves_and_numbers_that_are_too_long(monkeypatch):
    assert affine(build.matmul(X, X, (1, 1, 1))) is None
    one = Forms.of([[Fraction(1)] * 3])
    assert Affine().switched(np.array([-1, 0, 1]), one, one).known.tolist() == [True, False, True]
    long = [read_expression(text)[0] for text in ("(x - x + 3)^-99", "-2^40*(2^40*x)", "(x/2^40)/2^40")]
    monkeypatch.setattr(limits, "NUMBER_BITS", 64)
    for f in long:
        with pytest.raises(NotProved, match="too long"):
            affine(f)


def test_a_symbol_may_have_only_an_upper_end():
    algebra = Algebra(ARB)
    x = algebra.symbol()
    test = SignTest(algebra, {max(x.atoms()): (-INF, 2)})
    assert test.holds(2 - x) and not any(map(test.holds, (1 - x, x - 2, x + 5)))


def test_the_depth_of_a_proof_of_a_sign_is_limited_and_given_back(monkeypatch):
    algebra = Algebra(ARB)
    x = algebra.symbol()
    monkeypatch.setattr(sign_test, "_DEPTH", 1)
    test = SignTest(algebra, {max(x.atoms()): (0, 2)})
    assert not test.holds(2 - x) and test.holds(x * x)


def test_exact_signs_follow_chosen_elements_and_stop_at_long_numbers():
    pair = build.concat([X, build.neg(X)])
    up, down = rational_signs(walk(pair), [(Interval(Fraction(-1), Fraction(2)),)])[pair]
    assert not up.any() and not down.any()
    assert X not in rational_signs([X], [(Interval(Fraction(0), Fraction(3**3000)),)])


def test_one_long_element_is_enough_to_refuse_an_exact_power(monkeypatch):
    monkeypatch.setattr(limits, "NUMBER_BITS", 500)
    values = [[Fraction(1), Fraction(3**20)]]
    for interpreter, a in ((Rationals(), np.array(values)), (Affine(), Forms.of(values))):
        with pytest.raises(NotProved, match="too long"):
            interpreter.power(a, Fraction(-30))
    assert Affine().where(Forms.of([[Fraction(1)]]), a, a).known.tolist() == [False, False]
