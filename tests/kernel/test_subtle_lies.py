"""Rare corners in which a lemma's hypothesis could go unchecked."""

from contextlib import ExitStack
from fractions import Fraction

import numpy as np
import pytest
from forging import assert_rejected, edited

import analytic_check as ac
from analytic_check import limits
from analytic_check.backends.choice import AUTO, Arithmetic
from analytic_check.kernel.algebra import backwards
from analytic_check.kernel.algebra.exact import row
from analytic_check.kernel.algebra.functions import Algebra
from analytic_check.kernel.algebra.polynomials import TooHard
from analytic_check.kernel.graph_format import graph_json, problem_json
from analytic_check.network import build
from analytic_check.network.graph import Node, walk
from analytic_check.network.problem import Constraint, Problem
from analytic_check.theories.fitting.relations import along

X = build.inputs(1)


def certificate(function, kind, statement, evidence, relation="="):
    problem = Problem(function, 1, (Constraint(build.call(X, function.size), relation),))
    claim = {"kind": kind, "statement": statement, "evidence": evidence}
    return {"format": 1, "subject": problem_json(problem), "claims": [claim]}


def test_a_jump_inside_a_condition_leaves_no_derivative():
    falling = build.where(build.where(X, 1, -1), -1, 1)
    plain = {"by": "ranges", "facts": [], "cases": []}
    proof = {"by": "monotonicity", "axis": 0, "rising": True, "defined": {}, "slope": plain, "face": plain}
    statement = {"box": [["-1", "1"]], "verdict": "yes", "witness": None}
    evidence = {"defined": {}, "holds": {"inequalities": proof}}
    assert_rejected(certificate(falling, "satisfied", statement, evidence, ">="), "not shown to be defined")


@pytest.mark.parametrize("swapped", [False, True])
def test_a_large_zero_matrix_times_undefined_stays_undefined(swapped):
    values = np.ones((64, 64))
    values[1, 1] = np.nan
    with Arithmetic("arb").at(64) as balls:
        factors = balls.floats(values), balls.floats(np.zeros((64, 64)))
        finite = balls.finite(balls.dot(*factors[::-1]).T if swapped else balls.dot(*factors))
    assert not finite[1].any()
    assert finite[2:].all()


def test_a_small_certificate_cannot_demand_a_million_values_at_the_highest_precision():
    column = build.add(X, build.const(np.arange(1000.0)))
    function = build.total(build.apply("erfc", build.matmul(column, column, (1000, 1, 1000))))
    statement = {"box": [["0", "1"]], "verdict": "no", "witness": {"x": ["1/3"], "h": {"lo": "1", "hi": "2"}}}
    assert_rejected(certificate(function, "satisfied", statement, {"bits": limits.BITS}), "bits is limited")


def test_short_numbers_cannot_spell_out_gigabytes(monkeypatch):
    monkeypatch.setattr(limits, "SPELLED_BITS", 10**6)
    statement = {"box": [["0", "1"]], "verdict": "yes"}
    forged = edited(certificate(build.const(1), "analytic", statement, {}), "subject.network.0.values", ["1e99999"] * 9)
    assert_rejected(forged, "exponents spell out")


def test_gathering_cannot_repeat_a_huge_number_without_end(monkeypatch):
    monkeypatch.setattr(limits, "SPELLED_BITS", 10**6)
    copies = [{"op": "const", "values": ["1e99999"]}, {"op": "gather", "args": [0], "indices": [0] * 9}]
    valid = certificate(X, "analytic", {"box": [["0", "1"]], "verdict": "yes"}, {})
    assert_rejected(edited(valid, "subject.constraints.0.residual", copies), "bits in a tensor")


def test_a_bound_by_signs_cannot_write_out_a_graph_for_each_of_many_residuals():
    statement = {"box": [["0", "1"]], "max_violation": {"lo": "0", "hi": "1", "x": ["0"]}}
    wide = build.broadcast(X, limits.SIGNED_RESIDUALS + 1)
    assert_rejected(certificate(wide, "bound", statement, {"defined": {}, "holds": {}}), "number of residuals")


def identity_certificate(function, identity):
    statement = {"box": [["1", "2"]], "verdict": "yes", "witness": None}
    return certificate(function, "satisfied", statement, {"defined": {}, "holds": {"identity": identity}})


@pytest.mark.parametrize("place", [0, 1])
def test_regrouping_needs_every_element_to_vanish(place):
    factors = [Fraction(1), Fraction(1)]

    def claim():
        function = build.sub(build.mul(X, build.add(X, build.const(factors))), build.add(build.mul(X, X), X))
        return identity_certificate(function, {"cuts": [], "backwards": []})

    assert ac.verify(claim()).valid
    factors[place] += Fraction(1, 10**60)
    assert_rejected(claim(), "does not give zero")


def test_regrouping_names_only_nodes_that_exist():
    function = build.sub(build.mul(X, build.add(X, 1)), build.add(build.mul(X, X), X))
    last = len(walk(function)) - 1
    assert ac.verify(identity_certificate(function, {"cuts": [], "backwards": [last]})).valid
    assert_rejected(identity_certificate(function, {"cuts": [], "backwards": [last + 1]}), "backwards")


def test_products_with_zero_count_as_work():
    zeros = Node("mul", (build.const(0), build.broadcast(X, 40)))
    table = build.matmul(zeros, zeros, (40, 1, 40))
    with AUTO.reals.precision(64):
        algebra = Algebra(AUTO.reals, 6000)
        root = build.matmul(table, zeros, (40, 40, 1))
        found = backwards.elements(root, {root}, algebra, {table: row([algebra.lift(0)] * 1600), X: row([algebra.pi])})
        with pytest.raises(TooHard):
            list(found)


def test_proofs_cannot_nest_without_end():
    inverse = build.power(build.add(X, 1), -1)
    towers = build.mul(X, inverse), build.sub(1, inverse)
    for _ in range(2 * limits.NESTED_PROOFS):
        towers = [build.apply("exp", build.mul(Fraction(-13, 5), tower)) for tower in towers]
    assert_rejected(identity_certificate(build.sub(*towers), {"cuts": []}), "nested proofs")


def test_only_open_proofs_count_towards_the_depth():
    algebra = Algebra(AUTO.reals)
    for _ in range(2):
        with ExitStack() as proofs:
            for _ in range(limits.NESTED_PROOFS):
                proofs.enter_context(algebra.nested())
            with pytest.raises(TooHard, match="nested proofs"):
                proofs.enter_context(algebra.nested())


@pytest.mark.parametrize("bits", [2, 53])
def test_a_low_precision_does_not_make_a_high_degree_cheap(bits):
    valid = ac.zeros("2 + " + "sin(" * 30 + "x" + ")" * 30, (0, 1)).certificate
    cells = [[{"to": "1", "order": 0, "degree": 900, "bits": bits}]]
    assert_rejected(edited(valid, "claims.0.evidence.cells", cells), "work for these cells")


def test_a_feature_that_is_zero_only_at_the_interpolant_does_not_lower_the_rank():
    # a + w x on two rows has rank 2, although w x is exactly 0 at the stored weights.
    a, w = build.weight("a", (), build.const(1)), build.weight("w", (), build.const(0))
    line, pair = build.add(a, build.mul(w, X)), build.inputs(2)
    is_one = build.sub(build.element(pair, 1), 1)
    shared = walk(along(is_one, Problem.of_function(line, 1)))
    relation = {
        "relation": graph_json(is_one),
        "features": graph_json(build.concat([1, build.mul(w, X)]), shared),
        "form": graph_json(build.matmul(build.concat([build.sub(a, 1), 1]), pair, (1, 2, 1)), shared),
        "on_branches": False,
        "anchors": [0],
        "idle": [1],
        "identity": {"cuts": []},
    }
    point = {"dropped": [1], "columns": [0], "centre": ["1", "0"], "correction": None, "log2_radius": -20}
    evidence = {**point, "bits": 128, "residual_bits": 128, "combinations": [], "relations": [relation]}
    figures = {"distance": "1", "rank": 1, "dimension": None, "reduced_dimension": 1}
    statement = {"data": [["0", "1"], ["1", "1"]], "learned": ["a", "w"], "verdict": "yes", **figures}
    assert_rejected(certificate(line, "interpolant", statement, evidence), "idle feature")
