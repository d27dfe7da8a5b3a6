"""Each hypothesis of the rules for singularities is needed."""

from fractions import Fraction

import pytest
from shorthand import between, f, field

from analytic_check.backends.choice import AUTO
from analytic_check.elaborate.analytic import singular, undefined_at
from analytic_check.elaborate.claims import certify
from analytic_check.elaborate.evidence import Context
from analytic_check.errors import NotProved
from analytic_check.kernel import Domain, Singular, Undefined, Zero
from analytic_check.kernel.graph_format import graph_json
from analytic_check.network import build
from analytic_check.network.graph import walk
from analytic_check.network.problem import Problem
from analytic_check.search.analytic.regular import find_regular
from analytic_check.theories.analytic import Part, is_used
from analytic_check.theories.analytic.singularity import by_leaving_domain, by_sign_change, by_zero_on_line

X, BOX = build.inputs(1), (between(-2, 2),)
LEFT, MIDDLE, RIGHT = (Fraction(-1),), (Fraction(0),), (Fraction(1),)


def refused(reason):
    return pytest.raises(NotProved, match=reason)


def part(node, element=0):
    return Part(node, element, 64, AUTO)


def prove(h, node=None, kind=Singular, box=BOX, elaborate=singular, **evidence):
    evidence = {"node": walk(h).index(node or h), "element": 0, "bits": 64, **evidence}
    assert not elaborate(kind(h, box), field(evidence), Context()).premises


def double_zero(at):
    root = {"function": graph_json(X), "equals": graph_json(build.const(0)), "near": ["0", "0"], "orders": [2]}
    count = {"analytic": {}, "witness": {"at": "1", "bits": 64}, "roots": [{**root, "bits": 64}]}
    count["cells"] = [[{"to": "1", "order": 2, "degree": 4, "bits": 64}]]
    return {"at": [at], "direction": ["1"], "zero": ["0", "0"], "on": ["-1", "1"], "multiplicity": 2, "evidence": count}


@pytest.mark.parametrize(
    "text, at, reason",
    [
        ("log(x)", "1", "argument is in the domain"),
        ("1/x", "-1", "argument is in the domain"),
        ("relu(x)", "-1", "argument is in the domain"),
        ("sqrt(x)", "0", "zero is in the domain"),
        ("1/(exp(x) - 1 - x + 1e-200)", "1e-100", "does not give zero"),
        ("log(x)", "-3", "lie in the box"),
    ],
)
def test_a_point_of_the_domain_is_not_undefined(text, at, reason):
    with refused(reason):
        prove(f(text), kind=Undefined, at=[at])


def test_an_argument_without_a_sign_is_left_to_prove_zero():
    h = f("1/x")
    assert by_leaving_domain(Undefined(h, BOX), part(h), MIDDLE).premises == (Zero(X, Domain.at(MIDDLE)),)
    prove(h, kind=Undefined, box=(between(0, 0),), elaborate=undefined_at)


def test_a_kink_is_singular_but_not_undefined():
    h = f("relu(x)")
    prove(h, between=[["-1"], ["1"]])
    with refused("does not prove that kind"):
        by_sign_change(Undefined(h, BOX), part(h), LEFT, RIGHT)
    with refused("does not prove that kind"):
        by_zero_on_line(Undefined(h, BOX), part(h), MIDDLE, RIGHT, BOX[0], between(0, 0), 1)


def test_a_change_of_sign_is_strict_and_inside_the_box():
    with refused("change sign"):
        prove(f("1/(exp(x) - 1 - x + 1e-200)"), between=[["1e-100"], ["1"]])
    with refused("lie in the box"):
        prove(f("1/(x - 3)"), between=[["0"], ["4"]])


def test_the_part_belongs_to_h_and_has_a_singularity():
    with refused("no singularity"):
        prove(f("sin(x)"), between=[["-1"], ["1"]])
    for h, wrong in [(X, part(f("1/x"))), (f("1/x"), part(f("1/x"), -1)), (f("1/x"), part(f("1/x"), 1))]:
        with refused("no such part"):
            by_sign_change(Singular(h, BOX), wrong, LEFT, RIGHT)


@pytest.mark.parametrize("condition, pole", [("x + 5", "1/x"), ("x^2", "1/(x - 1/2)")])
def test_a_pole_in_a_branch_counts_only_if_that_is_shown_to_be_taken(condition, pole):
    with refused("not shown to use"):
        prove(build.where(f(condition), X, f(pole)), f(pole), between=[["-1"], ["1"]])


def test_a_scalar_is_used_if_one_of_its_copies_is():
    assert is_used(build.element(build.add(f("log(x)"), build.const([1, 2])), 0), part(f("log(x)")), BOX)


def test_an_argument_that_touches_zero_must_be_shown_to():
    h = f("1/x^2")
    prove(h, line=double_zero("0"))
    with refused("zero"):
        prove(f("1/(x^2 + 1)"), line=double_zero("0"))
    with refused("no zero on a line"):
        by_zero_on_line(Singular(h, BOX), part(h), RIGHT, RIGHT, between(0, 1), between(0, 0), 0)


def test_a_touching_point_lies_where_its_line_puts_it():
    with refused("lie in the box"):
        prove(f("1/(x - 5)^2"), line=double_zero("5"))


SERIES = {"at": ["0"], "direction": ["1"], "order": 0, "digits": 5}


@pytest.mark.parametrize(
    "kind, statement, at, reason",
    [
        ("taylor", {**SERIES, "verdict": "not_analytic", "coefficients": []}, "0", "in the domain"),
        ("analytic", {"box": [["0", "1"]], "verdict": "no", "singularity": [["0", "0"]]}, "0", "in the domain"),
        ("analytic", {"box": [["0", "1"]], "verdict": "no", "singularity": [["-2", "-2"]]}, "-2", "outside the box"),
        ("analytic", {"box": [["-2", "1"]], "verdict": "yes"}, "0", "not shown to be analytic"),
    ],
)
def test_a_claim_is_not_taken_on_trust(kind, statement, at, reason):
    problem = Problem.of_function(f("log(x + 1)"), 1)
    with refused(reason):
        certify(problem, kind, statement, {"node": len(walk(problem.h)) - 1, "element": 0, "bits": 64, "at": [at]})


def test_a_search_hands_on_its_fact_and_remembers_nothing():
    assert not find_regular(f("1/(1 + x^2)"), BOX, True).fact.premises
    h = f("1/(x^2 - x + 1/3)")
    assert find_regular(h, BOX, True) and find_regular(h, BOX, True, most_cells=0) is None
