"""Each hypothesis of these rules is needed."""

from fractions import Fraction

import pytest
from shorthand import between, f, field

from analytic_check.elaborate.claims import certify
from analytic_check.elaborate.evidence import Context
from analytic_check.errors import InputError, NotProved
from analytic_check.kernel.graph_format import graph_json
from analytic_check.network import build
from analytic_check.network.graph import walk
from analytic_check.network.problem import Problem
from analytic_check.numbers import Interval
from analytic_check.theories.analytic import singularity
from analytic_check.theories.analytic.singularity import is_used, require_singular

X = build.inputs(1)
ONE = Fraction(1)


BOX = (Interval(-ONE, ONE),)
CONTEXT = Context()


def refused(reason):
    return pytest.raises(NotProved, match=reason)


ZERO = Fraction(0)


W = build.weight("w", (), build.const(1))
LOG = build.apply("log", X)


W = build.weight("w", ())


def other_refused(reason):
    return pytest.raises((NotProved, InputError), match=reason)


def cell(to, order):
    return {"to": to, "order": order, "degree": 4, "bits": 64} if order is not None else {"to": to, "order": None}


def exact(function, equals, orders, near=("0", "0")):
    return {
        "function": graph_json(function),
        "equals": graph_json(equals),
        "orders": orders,
        "near": list(near),
        "bits": 64,
    }


ZERO = build.const(0)


def singular(h, part, box=(-2, 2), **evidence):
    evidence = {"node": walk(h).index(part), "element": 0, "bits": 64, **evidence}
    require_singular(h, (between(*box),), field(evidence), CONTEXT)


LINE = {"at": ["0"], "direction": ["1"]}


SERIES = {**LINE, "order": 0, "digits": 5}


def test_a_touching_point_lies_where_its_line_puts_it():
    h, zero = f("1/(x - 5)^2"), graph_json(build.const(0))
    root = {"function": graph_json(X), "equals": zero, "near": ["0", "0"], "orders": [2], "bits": 64}
    count = {"analytic": {}, "witness": {"at": "1", "bits": 64}, "roots": [root]}
    count["cells"] = [[{"to": "1", "order": 2, "degree": 2, "bits": 64}]]
    line = {
        "at": ["5"],
        "direction": ["1"],
        "zero": ["0", "0"],
        "on": ["-1", "1"],
        "multiplicity": 2,
        "evidence": count,
    }
    with refused("lie in the box"):
        singularity.require_singular(
            h, BOX, field({"node": walk(h).index(h), "element": 0, "bits": 64, "line": line}), CONTEXT
        )


def test_a_scalar_is_used_if_one_of_its_copies_is():
    assert is_used(build.element(build.add(LOG, build.const([1, 2])), 0), LOG, 0, BOX, 64, CONTEXT)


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
    with other_refused(reason):
        singular(f(text), f(text), at=[at])


def test_a_change_of_sign_is_strict_and_counts_only_in_a_part_that_h_uses():
    singular(f("1/x"), f("1/x"), between=[["-1"], ["1"]])
    with other_refused("not shown to use"):
        singular(build.where(f("x + 5"), X, f("1/x")), f("1/x"), between=[["-1"], ["1"]])
    h = f("1/(exp(x) - 1 - x + 1e-200)")
    with other_refused("change sign"):
        singular(h, h, between=[["1e-100"], ["1"]])


def test_a_pole_in_the_second_branch_of_an_open_choice_is_not_shown_to_be_used():
    with other_refused("not shown to use"):
        singular(build.where(f("x^2"), X, f("1/(x - 1/2)")), f("1/(x - 1/2)"), between=[["-1"], ["1"]])


def test_an_argument_that_touches_zero_must_be_shown_to():
    evidence = {"analytic": {}, "witness": {"at": "1", "bits": 64}, "cells": [[cell("1", 2)]]}
    line = {"at": ["0"], "direction": ["1"], "zero": ["0", "0"], "on": ["-1", "1"], "multiplicity": 2}
    line["evidence"] = {**evidence, "roots": [exact(X, ZERO, [2])]}
    singular(f("1/x^2"), f("1/x^2"), line=line)
    with other_refused("exactly zero"):
        singular(f("1/(x^2 + 1)"), f("1/(x^2 + 1)"), line=line)


@pytest.mark.parametrize(
    "kind, statement",
    [
        ("taylor", {**SERIES, "verdict": "not_analytic", "coefficients": []}),
        ("analytic", {"box": [["0", "1"]], "verdict": "no", "singularity": [["0", "0"]]}),
    ],
)
def test_a_singularity_is_not_taken_on_trust(kind, statement):
    problem = Problem.of_function(f("log(x + 1)"), 1)
    with other_refused("in the domain"):
        certify(problem, kind, statement, {"node": len(walk(problem.h)) - 1, "element": 0, "bits": 64, "at": ["0"]})
