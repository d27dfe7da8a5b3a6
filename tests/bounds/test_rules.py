"""Each hypothesis of these rules is needed."""

import zlib
from fractions import Fraction

import numpy as np
import pytest
from forging import assert_rejected
from shorthand import between, f

from analytic_check import limits
from analytic_check.backends.choice import AUTO
from analytic_check.elaborate.claims import certify
from analytic_check.elaborate.evidence import Context
from analytic_check.errors import InputError, NotProved
from analytic_check.kernel.fields import Field, binary_json
from analytic_check.kernel.graph_format import graph_json, problem_json
from analytic_check.network import build
from analytic_check.network.calculus import needs_no_zero
from analytic_check.network.graph import walk
from analytic_check.network.problem import Constraint, Problem
from analytic_check.numbers import Interval
from analytic_check.theories.bounds import claim as bound
from analytic_check.theories.bounds.ceiling import Gauge, Survey, Violation
from analytic_check.theories.bounds.points import _of_row
from analytic_check.theories.covers.cells import Cells

X = build.inputs(1)
ONE = Fraction(1)


BOX = (Interval(-ONE, ONE),)
SIDES = [["-1", "1"]]


RANGES = {"by": "ranges", "facts": [], "cases": []}


def refused(reason):
    return pytest.raises(NotProved, match=reason)


@pytest.fixture
def e():
    with AUTO.at(53, smooth=True) as enclosures:
        yield enclosures


def function(*elements):
    return Problem.of_function(build.concat(elements), 1)


def certificate(function, kind, statement, evidence, relation="="):
    problem = Problem(function, 1, (Constraint(build.call(X, function.size), relation),))
    claim = {"kind": kind, "statement": statement, "evidence": evidence}
    return {"format": 1, "subject": problem_json(problem), "claims": [claim]}


W = build.weight("w", ())


EXACT = {"cuts": []}


def other_refused(reason):
    return pytest.raises((NotProved, InputError), match=reason)


def problem(text, relation="="):
    return Problem(f(text), 1, (Constraint(build.call(X, 1), relation),))


OTHER_BOX = [["-1", "1"]]


W = build.weight("w", (), build.const(1))
PAIR = build.concat([X, X])
Y = build.call(X, 1)


OTHER_BOX = (Interval(Fraction(0), ONE),)
UNIT = [["0", "1"]]


ONE_CELL = {"tree": binary_json(zlib.compress(bytes(1)))}


def field(value):
    return Field(value, "evidence")


def at_least_zero(network):
    return Problem(network, 1, (Constraint(Y, ">="),))


def test_a_gauge_reads_a_bound_from_its_base():
    assert Gauge(ONE, 1).reading(Fraction(7)) == 3 and Gauge(ONE, 1).bound(3.0) == 7


def test_the_violation_is_that_of_the_worst_element(e):
    violation = Violation(build.concat([X, build.add(X, 5)]), ["=", "="])
    assert violation.on(e, Cells.whole(BOX)) == pytest.approx([6])
    assert _of_row([between(-3, -1), between(0, 2)], ["=", "="]) == (1, 3)


def test_a_survey_keeps_each_ceiling_with_its_own_cell(monkeypatch):
    monkeypatch.setattr("analytic_check.theories.covers.cells._FLOATS_AT_ONCE", 1)
    survey = Survey(Violation(X, ["<="]), BOX)
    nodes = survey.tree.split(np.array([0]), np.array([0]))
    survey.measure(nodes, 0, lambda *_: None)
    assert survey.ceilings(nodes) == pytest.approx([0, 1])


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
def test_a_proof_of_a_ceiling_and_a_tolerance_are_both_about_hi(more, evidence, reason):
    statement = {"box": SIDES, "max_violation": {"lo": "0", "hi": "1", "x": ["0"]}, **more}
    with refused(reason):
        certify(Problem.of_function(X, 1), "bound", statement, evidence)


def test_a_violation_equal_to_the_tolerance_does_not_exceed_it():
    statement = {"box": SIDES, "max_violation": {"lo": "0", "hi": None, "x": ["0"]}, "tol": "0", "within_tol": False}
    with refused("does not exceed"):
        certify(function(X), "bound", statement, {})


def test_only_the_argument_of_a_root_is_kept_from_going_negative():
    assert bound.with_safe_roots(build.power(X, 3)) == build.power(X, 3)
    assert not needs_no_zero(build.power(X, 0))


def test_a_bound_by_signs_cannot_write_out_a_graph_for_each_of_many_residuals():
    statement = {"box": [["0", "1"]], "max_violation": {"lo": "0", "hi": "1", "x": ["0"]}}
    wide = build.broadcast(X, limits.SIGNED_RESIDUALS + 1)
    assert_rejected(certificate(wide, "bound", statement, {"defined": {}, "holds": {}}), "number of residuals")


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
    subject, statement = problem(h), {"box": OTHER_BOX, "max_violation": {"lo": lo, "hi": hi, "x": ["1"]}, **more}
    singularity = {"node": len(walk(subject.h)) - 1, "element": 0, "bits": 64, "at": ["0"]}
    holds = {"box": OTHER_BOX, "verdict": "yes", "witness": None}, {"defined": {}, "holds": {"identity": EXACT}}
    earlier = [certify(subject, "satisfied", *holds)] if hi == "0" else []
    with other_refused(reason):
        certify(subject, "bound", statement, {"bits": 64, "singularity": singularity}, earlier)


def test_another_form_of_h_has_its_size():
    evidence = {"defined": {}, "form": graph_json(X), "identity": {"cuts": []}}
    with other_refused("another size"):
        bound.equal_function(Problem.of_function(PAIR, 1), OTHER_BOX, field(evidence), Context())


def test_only_the_kernels_own_survey_stands_in_for_a_cover():
    class Forged(Survey):
        def cover(self, _):
            return ONE_CELL

    problem, statement = at_least_zero(W), {"box": UNIT, "max_violation": {"lo": "0", "hi": "1", "x": ["0"]}}
    survey, forged = (kind(Violation(problem.h, problem.relations), OTHER_BOX) for kind in (Survey, Forged))
    for precision in (-1, 8):
        with other_refused("no such precision"):
            survey.measure(np.array([0]), precision, lambda *_: None)
    survey.measure(np.array([0]), 0, lambda *_: None)
    assert bound.certify_surveyed(problem, statement, {"cover": None}, survey).kind == "bound"
    with other_refused("must come from a survey"):
        bound.certify_surveyed(problem, statement, {"cover": None}, forged)
    with other_refused("not part of the format"):
        bound.certify_surveyed(problem, {**statement, "exact": True}, {"cover": None}, survey)
