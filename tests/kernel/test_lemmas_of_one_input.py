"""The lemmas behind `zeros` and `taylor`, called with evidence that is written out and false in one way only."""

from fractions import Fraction

import pytest
from shorthand import between, f, field

from analytic_check import limits
from analytic_check.backends.choice import AUTO, Arithmetic
from analytic_check.elaborate.identity import around, require_identity
from analytic_check.errors import InputError, NotProved
from analytic_check.kernel.claims import Context, certify
from analytic_check.kernel.graph_format import graph_json, read_function, read_graph
from analytic_check.network import build
from analytic_check.network.graph import walk
from analytic_check.network.problem import Problem
from analytic_check.readers.expressions import read_expression
from analytic_check.theories.analytic.singularity import require_singular
from analytic_check.theories.covers.regularity import require_regular
from analytic_check.theories.taylor import series
from analytic_check.theories.taylor.line import is_narrow, read_line
from analytic_check.theories.zeros.curve import TaylorModels, coefficients, has_exact_coefficients
from analytic_check.theories.zeros.zero_count import require_zeros

X, W = build.inputs(1), build.weight("w", ())
CONTEXT, PAIR = Context(), build.concat([X, X])


def refused(reason):
    return pytest.raises((NotProved, InputError), match=reason)


def cell(to, order):
    return {"to": to, "order": order, "degree": 4, "bits": 64} if order is not None else {"to": to, "order": None}


def count(h, zeros, cells, roots=(), unresolved=(), on=(-1, 1), **more):
    evidence = {"analytic": {}, "witness": {"at": "7/8", "bits": 64}, "cells": cells, "roots": list(roots), **more}
    require_zeros(h, between(*on), zeros, list(unresolved), field(evidence), CONTEXT)


def exact(function, equals, orders, near=("0", "0")):
    return {
        "function": graph_json(function),
        "equals": graph_json(equals),
        "orders": orders,
        "near": list(near),
        "bits": 64,
    }


CROSSING, ZERO, AT_ZERO = {"crossing": 0, "bits": 64}, build.const(0), between("-1/8", "1/8")


def test_a_crossing_counts_only_for_a_cell_that_holds_its_whole_enclosure():
    count(f("x"), [(AT_ZERO, 1)], [[cell("1", 1)]], [CROSSING])
    with refused("not inside one cell"):
        count(f("x"), [(AT_ZERO, 1)], [[cell("1/16", 1), cell("1", 0)]], [CROSSING])


def test_each_cell_of_a_cover_earns_more_work(monkeypatch):
    h, cells = f("x^2 - x + 1"), [cell(f"{k}/1000", 0) | {"degree": 0} for k in range(1, 1001)]
    monkeypatch.setattr(limits, "SERIES_WORK", 800 * series.cost(h, 0, 64))
    count(h, [], [cells], on=(0, 1))
    monkeypatch.setattr(limits, "SERIES_WORK", 400 * series.cost(h, 0, 64))
    with refused("work for these cells"):
        count(h, [], [cells], on=(0, 1))


def test_a_zero_at_the_end_of_an_enclosure_is_no_change_of_sign():
    with refused("no change of sign"):
        count(f("x"), [(between(0, "1/8"), 1)], [[cell("1", 1)]], [CROSSING])


def test_a_zero_at_the_end_of_a_monotone_cell_cannot_be_left_out():
    with refused("not accounted"):
        count(f("x"), [], [[cell("1", 1)]], on=(0, 1))


def test_one_zero_cannot_be_listed_twice_in_enclosures_that_touch():
    with refused("overlap"):
        count(f("x^2"), [(between("-1/8", 0), 1), (between(0, "1/8"), 1)], [[cell("1", 2)]], [exact(X, ZERO, [1])] * 2)


def test_a_point_that_is_no_zero_cannot_be_listed_with_multiplicity_zero():
    with refused("multiplicity"):
        count(f("x + 2"), [(AT_ZERO, 0)], [[cell("1", 0)]], [exact(X, ZERO, [0])])


def test_an_unresolved_range_excuses_only_the_cells_inside_it():
    cells = [[cell("-1/2", 0), cell("1/2", 1), cell("1", 0)]]
    count(f("x"), [], cells, unresolved=[(between("-1/2", "1/2"), 1)])
    count(f("x"), [], [[cell("1", None)]], unresolved=[(between(-1, 1), None)])
    for unresolved in ([], [(between("-1/2", "1/4"), 1)], [(between("3/4", 1), 1)]):
        with refused("not accounted"):
            count(f("x"), [], cells, unresolved=unresolved)


def factors(*pairs):
    return {"factors": [{"function": graph_json(g), "power": n} for g, n in pairs], "identity": {"cuts": []}}


def test_a_factor_is_one_function():
    with refused("one function"):
        count(f("x + 2"), [], [[cell("1", 0)]], **factors((build.add(PAIR, 2), 1)))


def test_a_factor_cannot_hide_a_zero_by_cancelling_it():
    with refused("analytic"):
        count(f("x"), [], [], **factors((f("1/x"), -1)))


def test_factors_with_no_positive_power_need_no_cells():
    count(f("exp(x)"), [], [], **factors((f("exp(-x)"), -1), (f("x"), 0)))


@pytest.mark.parametrize("function, equals", [(PAIR, ZERO), (X, build.const([0, 0])), (PAIR, build.const([0, 0]))])
def test_an_exact_point_is_one_equation(function, equals):
    count(f("x^2"), [(AT_ZERO, 2)], [[cell("1", 2)]], [exact(X, ZERO, [2])])
    with refused("one function and one constant"):
        count(f("x^2"), [(AT_ZERO, 2)], [[cell("1", 2)]], [exact(function, equals, [2])])


@pytest.mark.parametrize("function, near", [("1/x", ("-1/8", "1/8")), ("x^2 + 1 - cos(x)", ("0", "1/8"))])
def test_an_exact_point_needs_a_change_of_sign_without_a_pole(function, near):
    with refused("not shown to exist"):
        count(f("x^2"), [(AT_ZERO, 2)], [[cell("1", 2)]], [exact(f(function), ZERO, [2], near)])


def test_an_exact_point_lies_where_it_is_said_to():
    with refused("not shown to exist"):
        count(f("x^2"), [(between("1/2", "1/2"), 2)], [[cell("1", 2)]], [exact(X, ZERO, [2], ("1/2", "1/2"))])


def test_every_coefficient_must_have_its_exact_value():
    def has(*values):
        return has_exact_coefficients(f("1 + 2*x"), (X, ZERO), between(0, 0), enumerate(values), 64, AUTO)

    assert has(1, 2, 0) and not has(1, 3, 0) and not has(0, 0, 0)


def test_a_pinned_function_has_its_value_also_where_it_is_written_another_way():
    def has(value):
        pin = f("x^3 + x"), build.const(2)
        return has_exact_coefficients(f("x*(x^2 + 1)"), pin, between("9/10", "11/10"), [(0, value)], 64, AUTO)

    assert has(2) and not has(0)


@pytest.mark.parametrize("arithmetic, bits", [("auto", 53), ("arb", 64), ("mpmath", 64)])
def test_a_taylor_model_has_a_sign_only_if_the_derivative_has_it_on_the_whole_cell(arithmetic, bits):
    cases = [
        ("x", 0, [(-1, 3), (-3, 1), (1, 2), (-2, -1)], [0, 0, 1, -1]),
        ("x^3 + 1/2", 0, [(-1, 1), (0, 1)], [0, 1]),
        ("x^4 - 3*x", 1, [(-1, 1), (2, "9/4")], [0, 1]),
        ("x^3 + 2*x^2", 2, [(-1, 1), (2, "9/4")], [0, 1]),
        ("x + 0*log(x)", 1, [(-1, 1), (2, "9/4")], [0, 1]),
        ("x + 5 + 0*relu(x)", 0, [(-1, 1), (1, 2)], [0, 1]),
    ]
    with Arithmetic(arithmetic).at(bits, smooth=True) as balls:
        for text, order, cells, signs in cases:
            for degree in (order, 4):
                models = TaylorModels(f(text), [between(*ends) for ends in cells], degree, balls)
                assert models.signs(order).tolist() == signs
        for slope, sign in (("3.1", 1), ("2.99", 0)):
            models = TaylorModels(f(f"x^3 - 3*x^2 + {slope}*x"), [between("0.9", "1.1")], 4, balls)
            assert models.signs(1).tolist() == [sign]
        assert coefficients(f("2"), balls.points([[1], [2]]), 1, balls)[0].shape == (2, 1)
        found = coefficients(f("x + log(-1)"), balls.points([[1], [2]]), 2, balls)
        assert [balls.finite(c).tolist() for c in found] == [[[False], [False]]] * 3


def test_an_identity_near_a_point_needs_both_algebra_and_analyticity():
    evidence = {"cuts": [], "near": ["1/2"], "bits": 64, "analytic": {}}
    require_identity(f("abs(x) - x"), (between("1/4", 1),), (), field(evidence), CONTEXT)
    for text, reason in (("abs(x) - x", "analytic"), ("x - 1/2", "algebra")):
        with refused(reason):
            require_identity(f(text), (between(-1, 1),), (), field(evidence), CONTEXT)


def test_an_identity_near_a_point_needs_every_coordinate_in_the_box():
    evidence, zero = (
        {"cuts": [], "near": ["0", "5"], "bits": 64, "analytic": {}},
        read_expression("x[0] - x[0] + 0*x[1]")[0],
    )
    with refused("outside the box"):
        require_identity(zero, (between(-1, 1),) * 2, (), field(evidence), CONTEXT)


@pytest.mark.parametrize("x", [0, 1, -1])
def test_the_neighbourhood_of_a_point_is_open(x):
    (side,) = around((Fraction(x),), (between(-1, 1),), 64)
    assert side.lo < x < side.hi


@pytest.mark.parametrize("h", [build.concat([0, X]), build.add(X, 0), build.mul(2, X), W])
def test_an_identity_holds_for_every_element_and_every_weight(h):
    with refused("algebra"):
        require_identity(h, (between(-1, 1),), (), field({"cuts": []}), CONTEXT)


@pytest.mark.parametrize(
    "h, lo, hi, smooth",
    [
        (f("1/x"), 0, 1, False),
        (f("1/x"), -1, 0, False),
        (f("sqrt(x)"), "-1/8", 1, False),
        (f("sqrt(-x)"), -1, "1/8", False),
        (f("relu(x)"), 0, 0, True),
        (build.concat([X, f("1/x")]), -1, 1, False),
        (build.power(build.concat([f("exp(x)"), X]), -1), -1, 1, False),
    ],
)
def test_signs_do_not_overlook_a_singularity(h, lo, hi, smooth):
    with refused("not shown to be"):
        require_regular(h, (between(lo, hi),), smooth, field({}), CONTEXT)


@pytest.mark.parametrize("text, lo, hi", [("sqrt(x)", 0, 1), ("sqrt(-x)", -1, 0), ("1/x", 1, 2)])
def test_signs_suffice_up_to_the_edge_of_a_domain(text, lo, hi):
    assert require_regular(f(text), (between(lo, hi),), False, field({}), CONTEXT) is None


def singular(h, part, box=(-2, 2), **evidence):
    evidence = {"node": walk(h).index(part), "element": 0, "bits": 64, **evidence}
    require_singular(h, (between(*box),), field(evidence), CONTEXT)


@pytest.mark.parametrize(
    "text, at, reason",
    [
        ("log(x)", "1", "argument is in the domain"),
        ("1/x", "-1", "argument is in the domain"),
        ("relu(x)", "-1", "argument is in the domain"),
        ("1/(exp(x) - 1 - x + 1e-200)", "1e-100", "may not be 0"),
    ],
)
def test_a_point_of_the_domain_is_not_undefined(text, at, reason):
    with refused(reason):
        singular(f(text), f(text), at=[at])


def test_a_change_of_sign_is_strict_and_counts_only_in_a_part_that_h_uses():
    singular(f("1/x"), f("1/x"), between=[["-1"], ["1"]])
    with refused("not shown to use"):
        singular(build.where(f("x + 5"), X, f("1/x")), f("1/x"), between=[["-1"], ["1"]])
    h = f("1/(exp(x) - 1 - x + 1e-200)")
    with refused("change sign"):
        singular(h, h, between=[["1e-100"], ["1"]])


def test_a_pole_in_the_second_branch_of_an_open_choice_is_not_shown_to_be_used():
    with refused("not shown to use"):
        singular(build.where(f("x^2"), X, f("1/(x - 1/2)")), f("1/(x - 1/2)"), between=[["-1"], ["1"]])


def test_an_argument_that_touches_zero_must_be_shown_to():
    evidence = {"analytic": {}, "witness": {"at": "1", "bits": 64}, "cells": [[cell("1", 2)]]}
    line = {"at": ["0"], "direction": ["1"], "zero": ["0", "0"], "on": ["-1", "1"], "multiplicity": 2}
    line["evidence"] = {**evidence, "roots": [exact(X, ZERO, [2])]}
    singular(f("1/x^2"), f("1/x^2"), line=line)
    with refused("exactly zero"):
        singular(f("1/(x^2 + 1)"), f("1/(x^2 + 1)"), line=line)


LINE = {"at": ["0"], "direction": ["1"]}
SERIES = {**LINE, "order": 0, "digits": 5}


@pytest.mark.parametrize(
    "kind, statement",
    [
        ("taylor", {**SERIES, "verdict": "not_analytic", "coefficients": []}),
        ("analytic", {"box": [["0", "1"]], "verdict": "no", "singularity": [["0", "0"]]}),
    ],
)
def test_a_singularity_is_not_taken_on_trust(kind, statement):
    problem = Problem.of_function(f("log(x + 1)"), 1)
    with refused("in the domain"):
        certify(problem, kind, statement, {"node": len(walk(problem.h)) - 1, "element": 0, "bits": 64, "at": ["0"]})


def test_a_series_cannot_demand_endless_work():
    order, problem = limits.ORDER, Problem.of_function(f("sin(x)"), 1)
    statement = {
        **SERIES,
        "order": order,
        "verdict": "analytic",
        "coefficients": [{"lo": "0", "hi": "0"}] * (order + 1),
    }
    with refused("work for a series"):
        certify(problem, "taylor", statement, {"bits": limits.BITS})


def test_a_line_is_about_one_residual_and_steps_that_fit():
    with refused("more than one residual"):
        read_line(Problem.of_function(PAIR, 1), field(LINE))
    stored = Problem.of_function(build.total(build.weight("w", (2,), build.const([1, 2]))), 1)
    with refused("fits no tensor"):
        read_line(stored, field({**LINE, "weight_direction": {"w": ["1"]}}))


@pytest.mark.parametrize(
    "lo, hi, narrow", [("-1/10", "1/10", True), ("-1/9", 0, False), (10, 11, True), (9, 10, False)]
)
def test_one_digit_is_a_tenth(lo, hi, narrow):
    assert is_narrow(between(lo, hi), 1) is narrow


def test_a_function_in_evidence_brings_no_weights_of_its_own():
    assert read_function(field(graph_json(W, [W])), 1, [W]) == W
    with refused("cannot hold a weight"):
        read_function(field(graph_json(W)), 1)


def test_a_graph_cannot_be_longer_than_the_limit(monkeypatch):
    monkeypatch.setattr(limits, "NODES", 2)
    with refused("limited"):
        read_graph(field([{"op": "pi"}] * 3))


def test_a_claim_cannot_cite_one_about_another_subject():
    statement = {"box": [["-1", "1"]], "verdict": "yes"}
    other = certify(Problem.of_function(X, 1), "analytic", statement, {})
    own = certify(problem := Problem.of_function(f("sin(x)"), 1), "analytic", statement, {})
    with refused("another subject"):
        certify(problem, "analytic", statement, {}, [own, other])


def test_a_weight_without_a_value_must_be_learned():
    with refused("not learned"):
        certify(Problem.of_function(W, 1), "inductive_bias", {"box": [["0", "1"]], "learned": [], "verdict": "no"}, {})


def test_a_cell_has_a_model_of_at_least_its_order():
    with refused("too low a degree"):
        count(f("exp(x)"), [], [[{"to": "1", "order": 0}]])
