"""Evidence for a count of zeros, written out, is accepted only when it is right."""

import pytest
from forging import assert_rejected, edited
from shorthand import between, f, field

import analytic_check as ac
from analytic_check import limits
from analytic_check.backends.choice import Arithmetic
from analytic_check.elaborate.claims import certify
from analytic_check.elaborate.evidence import Context
from analytic_check.elaborate.zero_count import has_zeros
from analytic_check.errors import InputError, NotProved
from analytic_check.kernel.graph_format import graph_json
from analytic_check.network import build
from analytic_check.network.problem import Problem
from analytic_check.theories.taylor import series
from analytic_check.theories.zeros import HasZeros
from analytic_check.theories.zeros.taylor_models import TaylorModels, coefficients

X = build.inputs(1)


CONTEXT = Context()
PAIR = build.concat([X, X])


def refused(reason):
    return pytest.raises((NotProved, InputError), match=reason)


def cell(to, order):
    return {"to": to, "order": order, "degree": 4, "bits": 64} if order is not None else {"to": to, "order": None}


def count(h, zeros, cells, roots=(), unresolved=(), on=(-1, 1), **more):
    evidence = {"analytic": {}, "witness": {"at": "7/8", "bits": 64}, "cells": cells, "roots": list(roots), **more}
    goal = HasZeros(h, between(*on), tuple(zeros), tuple(unresolved))
    fact = has_zeros(goal, field(evidence), CONTEXT)
    assert (fact.conclusion, fact.premises) == (goal, ())


def exact(function, equals, orders, near=("0", "0")):
    return {
        "function": graph_json(function),
        "equals": graph_json(equals),
        "orders": orders,
        "near": list(near),
        "bits": 64,
    }


CROSSING = {"crossing": 0, "bits": 64}
ZERO = build.const(0)
AT_ZERO = between("-1/8", "1/8")


def factors(*pairs):
    return {"factors": [{"function": graph_json(g), "power": n} for g, n in pairs], "identity": {"cuts": []}}


def test_an_unresolved_range_may_hold_any_number_of_zeros():
    statement = {"at": ["0"], "direction": ["1"], "on": ["-1", "1"], "digits": 5, "verdict": "nonzero", "zeros": []}
    statement["unresolved"] = [{"lo": "-1", "hi": "1", "at_most": None}]
    evidence = {
        "analytic": {},
        "witness": {"at": "1", "bits": 64},
        "cells": [[{"to": "1", "order": None}]],
        "roots": [],
    }
    assert certify(Problem.of_function(X, 1), "zeros", statement, evidence).statement == statement


def test_every_factor_is_one_function():
    factors = [{"function": graph_json(g), "power": 1} for g in (X, build.concat([X, X]))]
    with refused("one function"):
        count(X, [], [], factors=factors)


@pytest.mark.parametrize("bits", [2, 53])
def test_a_low_precision_does_not_make_a_high_degree_cheap(bits):
    valid = ac.zeros("2 + " + "sin(" * 30 + "x" + ")" * 30, (0, 1)).certificate
    cells = [[{"to": "1", "order": 0, "degree": 900, "bits": bits}]]
    assert_rejected(edited(valid, "claims.0.evidence.cells", cells), "work for these cells")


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
        count(
            f("x^2"),
            [(between("-1/8", 0), 1), (between(0, "1/8"), 1)],
            [[cell("1", 2)]],
            [exact(X, ZERO, [1])] * 2,
        )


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


def test_a_cell_has_a_model_of_at_least_its_order():
    with refused("too low a degree"):
        count(f("exp(x)"), [], [[{"to": "1", "order": 0}]])
