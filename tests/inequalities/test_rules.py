"""Each hypothesis of these rules is needed."""

import zlib
from contextlib import nullcontext
from fractions import Fraction

import pytest
from inequality_proofs import replay
from shorthand import f

import analytic_check as ac
from analytic_check import limits
from analytic_check.backends.choice import AUTO
from analytic_check.elaborate.claims import certify
from analytic_check.elaborate.inequalities import MOST_CASES
from analytic_check.errors import InputError, NotProved
from analytic_check.kernel import Domain, Nonnegative
from analytic_check.kernel.fields import binary_json
from analytic_check.kernel.graph_format import graph_json
from analytic_check.network import build
from analytic_check.network.problem import Constraint, Problem
from analytic_check.numbers import Interval
from analytic_check.search.inequalities.sign import prove_sign
from analytic_check.theories.covers.cells import Cells
from analytic_check.theories.covers.relaxing import relaxations
from analytic_check.theories.inequalities import by_convexity, by_scaled_shift, by_shift, on_only_axis, ranges_on

X = build.inputs(1)
ONE = Fraction(1)


BOX = (Interval(-ONE, ONE),)
SIDES = [["-1", "1"]]


RANGES = {"by": "ranges", "facts": [], "cases": []}


def refused(reason):
    return pytest.raises((NotProved, InputError), match=reason)


def simple_zero(g, at, lo, hi):
    root = {"function": graph_json(X), "equals": graph_json(build.const(Fraction(at))), "near": [at, at]}
    count = {"analytic": {}, "witness": {"at": "0", "bits": 64}, "roots": [{**root, "orders": [1], "bits": 64}]}
    count["cells"] = [[{"to": "1", "order": 1, "degree": 2, "bits": 64}]]
    proof = {"by": "zeros", "zeros": [{"lo": lo, "hi": hi, "multiplicity": 1}], "count": count}
    replay(f(g), BOX, proof)


ONE_CELL = {"tree": binary_json(zlib.compress(bytes(1)))}
EXACT = {"cuts": []}


def relaxed(e, *roots):
    return next(relaxations(roots, e, Cells.whole(BOX)))


ONE_FALSE = Problem(build.concat([build.add(X, 2), build.apply("tanh", X)]), 1, (Constraint(build.call(X, 2), ">="),))


W = build.weight("w", ())


PAIR = build.concat([X, X])
SIDE = Interval(Fraction(-1), Fraction(1))
POINT = Interval(Fraction(0), Fraction(0))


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


@pytest.mark.parametrize(
    "g, proof",
    [
        ("-x", {"by": "split", "axis": 0, "at": "0", "proofs": [RANGES] * 2}),
        ("-x", {"by": "monotonicity", "axis": 0, "rising": False, "defined": {}, "slope": RANGES, "face": RANGES}),
    ],
)
def test_an_inequality_that_fails_only_at_the_upper_end_is_refused(g, proof):
    with refused("ranges do not"):
        replay(f(g), BOX, proof)


@pytest.mark.parametrize("text, rising", [("(x + 1/2)^2", False), ("-(x - 3/2)^2", False), ("(x + 1)^2", True)])
def test_a_function_rises_from_the_lowest_start_to_the_highest_end(text, rising):
    with nullcontext() if rising else refused("rise"):
        by_shift(Nonnegative(X, Domain(BOX)), f(text), X, f("x + 1"), (ONE,), AUTO)


@pytest.mark.parametrize("length, fault", [("x - 1/2", "may be negative"), ("-x^2", "may be negative"), ("x^2", None)])
def test_the_length_of_a_shift_is_never_negative(length, fault):
    with refused(fault) if fault else nullcontext():
        by_scaled_shift(Nonnegative(X, Domain(BOX)), X, X, f(f"x + ({length})"), (ONE,), f(length), AUTO)


def test_a_branch_is_cut_off_only_at_the_lowest_threshold():
    g = build.where(build.add(X, f("1/2 - x")), X, 0)
    (lo,), (hi,) = ranges_on(g, Domain(BOX), AUTO)[g]
    assert (lo, hi) == (-1, 1)


def test_a_simple_zero_is_harmless_only_exactly_at_an_end():
    simple_zero("1 + x", "-1", "-1", "-1")
    simple_zero("1 - x", "1", "1", "1")
    for lie in (("3/4 + x", "-3/4", "-1", "-1/2"), ("3/4 - x", "3/4", "1/2", "1")):
        with refused("changes sign"):
            simple_zero(*lie)


def test_the_line_of_a_box_stays_in_its_fixed_coordinates():
    g = build.element(build.inputs(2), 0)
    f, _ = on_only_axis(Nonnegative(g, Domain((Interval(ONE, ONE), *BOX))))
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
        replay(g, BOX, {"by": "zeros", "zeros": zeros, "count": count})


def test_every_element_has_the_stated_sign():
    with refused("not shown"):
        certify(ONE_FALSE, "sign", {"box": SIDES, "verdict": "positive"}, ONE_CELL)


def test_a_witness_of_unknown_sign_is_not_positive():
    g = build.add(build.mul(0, X), build.sub(build.sub(build.PI, build.PI), Fraction(1, 10**25)))
    count = {"analytic": {}, "witness": {"at": "1", "bits": 64}, "roots": []}
    count["cells"] = [[{"to": "1", "order": 0, "degree": 0, "bits": 128}]]
    with refused("that sign"):
        replay(g, BOX, {"by": "zeros", "zeros": [], "count": count})


@pytest.mark.parametrize("g, proof, reason", LIES.values(), ids=LIES)
def test_a_false_step_is_refused(g, proof, reason):
    with refused(reason):
        replay(f(g), (SIDE,), proof)


def test_a_proof_is_not_nested_without_end():
    with refused("nested too deeply"):
        replay(f("x^2"), BOX, RANGES, "proof." * (limits.NESTING + 1))


@pytest.mark.parametrize("lemma", [lambda goal: by_convexity(goal, (0,) * len(goal.domain.box)), on_only_axis])
@pytest.mark.parametrize("g, box", [(PAIR, (SIDE,)), (X, (POINT,)), (build.total(build.inputs(9)), (SIDE,) * 9)])
def test_convexity_and_zeros_are_for_one_function_of_few_inputs(lemma, g, box):
    with refused("one (known )?function"):
        lemma(Nonnegative(g, Domain(box)))


def test_zeros_are_not_counted_for_unknown_weights():
    with refused("known function"):
        on_only_axis(Nonnegative(build.add(W, X), Domain(BOX)))


@pytest.mark.parametrize("formula", ["x^2", "x", "1/x^2", "2 + 0*log(x)"])
def test_a_zero_or_a_gap_leaves_no_strict_sign(formula):
    with pytest.raises(NotProved):
        prove_sign(ac.Network.from_expressions(formula).problem("y = 0"), BOX)
