"""A claim of kind `bound` means all that it says, and is accepted on nothing less."""

from fractions import Fraction

import pytest
from shorthand import between, f

from analytic_check import limits
from analytic_check.elaborate.claims import certify
from analytic_check.errors import InputError, NotProved
from analytic_check.kernel import Defined, Domain, Singular, Undefined
from analytic_check.network import build
from analytic_check.network.graph import walk
from analytic_check.network.problem import Problem
from analytic_check.theories.bounds.claim import bound
from analytic_check.theories.bounds.lower import Reaches
from analytic_check.theories.violation import Holds

X, SIDES = build.inputs(1), [["-1", "1"]]
RANGES, EXACT = {"by": "ranges", "facts": [], "cases": []}, {"cuts": []}


def refused(reason):
    return pytest.raises((NotProved, InputError), match=reason)


def function(h):
    return Problem.of_function(h, 1)


@pytest.mark.parametrize("name, kind", [("undefined", Undefined), ("not_analytic", Singular)])
def test_each_part_of_the_statement_is_a_premise(name, kind):
    problem, box = function(X), (between(-1, 1),)
    statement = {"box": SIDES, "max_violation": {"lo": "1/2", "hi": "2", "x": ["1"]}, "singularity": name}
    assert set(bound(problem, statement).premises) == {
        Reaches(problem.h, (1,), ("=",), Fraction(1, 2)),
        Defined(problem.h, Domain(box)),
        Holds(problem.h, Domain(box), ("=",), 2),
        kind(problem.h, box),
    }


def test_a_bound_by_signs_cannot_write_out_a_graph_for_each_of_many_residuals():
    statement = {"box": SIDES, "max_violation": {"lo": "0", "hi": "1", "x": ["0"]}}
    wide = function(build.broadcast(X, limits.SIGNED_RESIDUALS + 1))
    with refused("number of residuals"):
        certify(wide, "bound", statement, {"defined": {}, "holds": {}})


def test_a_bound_that_is_touched_needs_h_defined_and_below_it():
    def claim(text, hi):
        statement = {"box": SIDES, "max_violation": {"lo": "0", "hi": hi, "x": ["0"]}}
        return certify(Problem.of_function(f(text), 1), "bound", statement, {"defined": {}, "holds": RANGES})

    assert claim("x", "1").kind == "bound"
    for text, hi, reason in (("x", "1/2", "ranges do not"), ("sqrt(x)", "1", "defined")):
        with refused(reason):
            claim(text, hi)


@pytest.mark.parametrize(
    "more, evidence, reason",
    [
        ({"max_violation": {"lo": "0", "hi": None, "x": ["0"]}}, {"defined": {}, "holds": RANGES}, "not part of"),
        ({"tol": "1/2", "within_tol": True}, {"defined": {}, "holds": RANGES}, "within the tolerance"),
    ],
)
def test_a_proof_of_an_upper_bound_and_a_tolerance_are_both_about_hi(more, evidence, reason):
    statement = {"box": SIDES, "max_violation": {"lo": "0", "hi": "1", "x": ["0"]}, **more}
    with refused(reason):
        certify(Problem.of_function(X, 1), "bound", statement, evidence)


def test_a_violation_equal_to_the_tolerance_does_not_exceed_it():
    statement = {"box": SIDES, "max_violation": {"lo": "0", "hi": None, "x": ["0"]}, "tol": "0", "within_tol": False}
    with refused("does not exceed"):
        certify(function(X), "bound", statement, {})


@pytest.mark.parametrize(
    "h, lo, hi, more, reason",
    [
        ("x", "-1", None, {}, "0 <= lo <= hi"),
        ("x", "1/2", "1/4", {}, "0 <= lo <= hi"),
        ("log(-x)", "1/2", None, {}, "reach lo"),
        ("log(x + 2)", "0", None, {"singularity": "undefined"}, "in the domain"),
        ("x", "0", None, {"gap": "1"}, "within the gap"),
        ("0*x", "0", "0", {"gap": "-1"}, "within the gap"),
        ("x", "0", None, {"tol": "1", "within_tol": True}, "within the tolerance"),
    ],
)
def test_a_bound_states_nothing_that_its_numbers_do_not_give(h, lo, hi, more, reason):
    subject, statement = function(f(h)), {"box": SIDES, "max_violation": {"lo": lo, "hi": hi, "x": ["1"]}, **more}
    singularity = {"node": len(walk(subject.h)) - 1, "element": 0, "bits": 64, "at": ["0"]}
    holds = {"box": SIDES, "verdict": "yes", "witness": None}, {"defined": {}, "holds": {"identity": EXACT}}
    earlier = [certify(subject, "satisfied", *holds)] if hi == "0" else []
    with refused(reason):
        certify(subject, "bound", statement, {"bits": 64, "singularity": singularity}, earlier)
