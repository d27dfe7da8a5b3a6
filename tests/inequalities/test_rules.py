"""Each hypothesis of these rules is needed."""

import zlib
from fractions import Fraction

import numpy as np
import pytest
from shorthand import f, field

import analytic_check as ac
from analytic_check import limits
from analytic_check.backends import reals
from analytic_check.backends.choice import AUTO
from analytic_check.elaborate import zero_test
from analytic_check.elaborate.claims import certify
from analytic_check.elaborate.evidence import Context
from analytic_check.errors import InputError, NotProved
from analytic_check.kernel.algebra.functions import Algebra
from analytic_check.kernel.fields import Field, binary_json
from analytic_check.kernel.graph_format import graph_json
from analytic_check.kernel.ranges import INF
from analytic_check.network import build
from analytic_check.network.problem import Constraint, Problem
from analytic_check.numbers import Interval
from analytic_check.readers.expressions import read_expression
from analytic_check.search.inequalities.sign import prove_sign
from analytic_check.theories.covers.cells import Cells
from analytic_check.theories.covers.relaxing import relaxations
from analytic_check.theories.inequalities import sign_test
from analytic_check.theories.inequalities.inequality import (
    MOST_CASES,
    algebra_suffices,
    gradient_and_pivots,
    on_only_axis,
    ranges_on,
    require_nonnegative,
    rises,
)
from analytic_check.theories.inequalities.sign_test import SignTest

X = build.inputs(1)
ONE = Fraction(1)


BOX = (Interval(-ONE, ONE),)
SIDES = [["-1", "1"]]
CONTEXT = Context()


RANGES = {"by": "ranges", "facts": [], "cases": []}


def refused(reason):
    return pytest.raises(NotProved, match=reason)


def simple_zero(g, at, lo, hi):
    root = {"function": graph_json(X), "equals": graph_json(build.const(Fraction(at))), "near": [at, at]}
    count = {"analytic": {}, "witness": {"at": "0", "bits": 64}, "roots": [{**root, "orders": [1], "bits": 64}]}
    count["cells"] = [[{"to": "1", "order": 1, "degree": 2, "bits": 64}]]
    proof = {"by": "zeros", "zeros": [{"lo": lo, "hi": hi, "multiplicity": 1}], "count": count}
    require_nonnegative(f(g), BOX, field(proof), CONTEXT)


ONE_CELL = {"tree": binary_json(zlib.compress(bytes(1)))}
EXACT = {"cuts": []}


def relaxed(e, *roots):
    return next(relaxations(roots, e, Cells.whole(BOX)))


@pytest.fixture
def e():
    with AUTO.at(53, smooth=True) as enclosures:
        yield enclosures


ONE_FALSE = Problem(build.concat([build.add(X, 2), build.apply("tanh", X)]), 1, (Constraint(build.call(X, 2), ">="),))


W = build.weight("w", ())


PAIR = build.concat([X, X])
SIDE = Interval(Fraction(-1), Fraction(1))
POINT = Interval(Fraction(0), Fraction(0))


def other_refused(reason):
    return pytest.raises((NotProved, InputError), match=reason)


def form(text):
    return {"by": "form", "form": graph_json(f(text)), "defined": {}, "identity": EXACT, "proof": RANGES}


def rising(up=True):
    return {"by": "monotonicity", "axis": 0, "rising": up, "defined": {}, "slope": RANGES, "face": RANGES}


def shift(function, start="x", end="x + 1"):
    graphs = {key: graph_json(f(text)) for key, text in (("function", function), ("start", start), ("end", end))}
    return {"by": "shift", **graphs, "shift": ["1"], "defined": {}, "identity": EXACT, "apart": EXACT}


def convex(at):
    return {"by": "convexity", "at": [at], "analytic": {}, "pivots": RANGES, "flat": EXACT, "value": RANGES}


NO_ZEROS = {"analytic": {}, "witness": {"at": "1", "bits": 64}, "roots": []}


NO_ZEROS["cells"] = [[{"to": "1", "order": 0, "degree": 2, "bits": 64}]]


LIES = {
    "too many cases": ("x^2", {**RANGES, "cases": [{"node": 0, "element": 0}] * (MOST_CASES + 1)}, "limited"),
    "ranges for one element of two": (build.concat([X, f("x^2")]), RANGES, "ranges do not"),
    "ranges for one case of two": ("x", {**RANGES, "cases": [{"node": 0, "element": 0}]}, "ranges do not"),
    "algebra for one element of two": (
        build.concat([X, f("x^2")]),
        {"by": "algebra", "cuts": []},
        "algebra does not",
    ),
    "a cover for one element of two": (
        build.concat([X, f("x + 2")]),
        {"by": "cover", "cover": ONE_CELL},
        "cover's cell",
    ),
    "an identity that is none": ("x", {"by": "identity", "identity": EXACT}, "algebra"),
    "a false element": (build.concat([f("x^2"), X]), {"by": "elements", "proofs": [RANGES] * 2}, "ranges do not"),
    "a false half": ("x", {"by": "split", "axis": 0, "at": "0", "proofs": [RANGES] * 2}, "ranges do not"),
    "a form of another size": (PAIR, form("x"), "another size"),
    "a form that is negative too": ("x", form("x"), "ranges do not"),
    "a slope across a pole": ("-1/x", rising(), "defined"),
    "a slope of the wrong sign": ("-x", rising(), "ranges do not"),
    "a negative face": ("x", rising(), "ranges do not"),
    "a shift of two functions": ("x - x", shift(PAIR), "shift has the wrong size"),
    "a shift from two points": ("x - x", shift("x", start=PAIR), "shift has the wrong size"),
    "a shift to two points": ("x - x", shift("x", end=PAIR), "shift has the wrong size"),
    "a shift between pairs": ("x - x", shift("x", PAIR, PAIR), "shift has the wrong size"),
    "a shift that is undefined": ("x - x + 1", shift("x", "log(x)", "log(x) + 1"), "defined"),
    "a shift that is another function": ("x", shift("x"), "algebra"),
    "a shift of a falling function": ("x - x - 1", shift("-x"), "rise"),
    "a shift across a jump": (
        build.sub(build.where(f("x + 1"), 0, 1), build.where(X, 0, 1)),
        shift(build.where(X, 0, 1)),
        "rise",
    ),
    "convexity across a kink": ("-abs(x - 1/2)*relu(x - 1/2)", convex("0"), "analytic"),
    "a least point with a slope": ("x", convex("1"), "algebra"),
    "a least value below zero": ("x^2 - 1", convex("0"), "ranges do not"),
    "zeros that are left out": ("x", {"by": "zeros", "zeros": [], "count": NO_ZEROS}, "may vanish"),
}


ARB = reals.arb_reals()
HALF = Fraction(1, 2)


@pytest.fixture
def algebra():
    with ARB.precision(64):
        yield Algebra(ARB)


@pytest.fixture(autouse=True)
def precision():
    with ARB.precision(64), np.errstate(all="ignore"):
        yield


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


UNIT = (Interval(Fraction(-1), Fraction(1)),)


@pytest.mark.parametrize(
    "g, proof",
    [
        ("-x", {"by": "split", "axis": 0, "at": "0", "proofs": [RANGES] * 2}),
        ("-x", {"by": "monotonicity", "axis": 0, "rising": False, "defined": {}, "slope": RANGES, "face": RANGES}),
    ],
)
def test_an_inequality_that_fails_only_at_the_upper_end_is_refused(g, proof):
    with refused("ranges do not"):
        require_nonnegative(f(g), BOX, field(proof), CONTEXT)


@pytest.mark.parametrize("text, rising", [("(x + 1/2)^2", False), ("-(x - 3/2)^2", False), ("(x + 1)^2", True)])
def test_a_function_rises_from_the_lowest_start_to_the_highest_end(text, rising):
    assert rises(f(text), BOX, [X, f("x + 1")], (ONE,), AUTO) == rising


def test_a_branch_is_cut_off_only_at_the_lowest_threshold():
    g = build.where(build.add(X, f("1/2 - x")), X, 0)
    (lo,), (hi,) = ranges_on(g, BOX, (), AUTO)[g]
    assert (lo, hi) == (-1, 1)


def test_a_simple_zero_is_harmless_only_exactly_at_an_end():
    simple_zero("1 + x", "-1", "-1", "-1")
    simple_zero("1 - x", "1", "1", "1")
    for lie in (("3/4 + x", "-3/4", "-1", "-1/2"), ("3/4 - x", "3/4", "1/2", "1")):
        with refused("changes sign"):
            simple_zero(*lie)


def test_the_line_of_a_box_stays_in_its_fixed_coordinates():
    g = build.element(build.inputs(2), 0)
    f, _ = on_only_axis(g, (Interval(ONE, ONE), *BOX))
    with AUTO.at(53) as e:
        assert relaxed(e, f).span(f).at_least(Fraction(99, 100)).all()


def test_one_zero_of_odd_order_inside_the_range_is_a_change_of_sign():
    g = build.mul(X, build.add(X, 1))
    roots = [{"function": graph_json(X), "equals": graph_json(build.const(x)), "near": [str(x)] * 2} for x in (-1, 0)]
    count = {"analytic": {}, "witness": {"at": "1", "bits": 64}}
    count["roots"] = [{**root, "orders": [1], "bits": 64} for root in roots]
    count["cells"] = [[{"to": "1", "order": 2, "degree": 2, "bits": 64}]]
    zeros = [{"lo": x, "hi": x, "multiplicity": 1} for x in ("-1", "0")]
    with refused("changes sign"):
        require_nonnegative(g, BOX, field({"by": "zeros", "zeros": zeros, "count": count}), CONTEXT)


def test_every_element_has_the_stated_sign():
    with refused("not shown"):
        certify(ONE_FALSE, "sign", {"box": SIDES, "verdict": "positive"}, ONE_CELL)


def test_a_witness_of_unknown_sign_is_not_positive():
    g = build.add(build.mul(0, X), build.sub(build.sub(build.PI, build.PI), Fraction(1, 10**25)))
    count = {"analytic": {}, "witness": {"at": "1", "bits": 64}, "roots": []}
    count["cells"] = [[{"to": "1", "order": 0, "degree": 0, "bits": 128}]]
    with refused("not positive"):
        require_nonnegative(g, BOX, field({"by": "zeros", "zeros": [], "count": count}), CONTEXT)


@pytest.mark.parametrize("g, proof, reason", LIES.values(), ids=LIES)
def test_a_false_step_is_refused(g, proof, reason):
    with other_refused(reason):
        require_nonnegative(f(g), (SIDE,), field(proof), Context())


def test_a_proof_is_not_nested_without_end():
    with other_refused("nested too deeply"):
        require_nonnegative(f("x^2"), (SIDE,), Field(RANGES, "proof." * (limits.NESTING + 1)), Context())


@pytest.mark.parametrize("lemma", [gradient_and_pivots, on_only_axis])
@pytest.mark.parametrize("g, box", [(PAIR, (SIDE,)), (X, (POINT,)), (build.total(build.inputs(9)), (SIDE,) * 9)])
def test_convexity_and_zeros_are_for_one_function_of_few_inputs(lemma, g, box):
    with other_refused("one (known )?function"):
        lemma(g, box)


def test_zeros_are_not_counted_for_unknown_weights():
    with other_refused("known function"):
        on_only_axis(build.add(W, X), (SIDE,))


def test_one_odd_or_fractional_power_among_others_decides(algebra):
    x, y = algebra.symbol(), algebra.symbol()
    test = SignTest(algebra, {max(x.atoms()): (0, 4)})
    root = algebra.power(x, HALF)
    assert not any(map(test.holds, (y * y * y + 1, y * algebra.pi, -x * x, 1 - root, 1 - root + x * Fraction(1, 8))))
    assert not test.holds(1 - algebra.power(algebra.relu(y), HALF))
    ramp = algebra.relu(y)
    assert not zero_test.is_zero(algebra, algebra.power(ramp, -1) * (ramp - y) * 2 + ramp - ramp * ramp)


@pytest.mark.parametrize("text, side, amount", SIGNS)
def test_the_algebra_proves_an_inequality_only_once_it_is_true(text, side, amount):
    box = (Interval(*map(Fraction, side.split(":"))),)
    assert not algebra_suffices(read_expression(text)[0], box, (), AUTO)
    assert algebra_suffices(read_expression(f"{text} + {amount}")[0], box, (), AUTO)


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


@pytest.mark.parametrize("formula", ["x^2", "x", "1/x^2", "2 + 0*log(x)"])
def test_a_zero_or_a_gap_leaves_no_strict_sign(formula):
    with pytest.raises(NotProved):
        prove_sign(ac.Network.from_expressions(formula).problem("y = 0"), UNIT)
