"""The guards around fits, margins and formulas in the weights, each on an input that only it refuses."""

import zlib
from fractions import Fraction

import numpy as np
import pytest

from analytic_check import limits
from analytic_check.backends.choice import AUTO
from analytic_check.errors import InputError, NotProved
from analytic_check.kernel.claims import Context, certify
from analytic_check.kernel.fields import Field, binary_json
from analytic_check.kernel.graph_format import graph_json
from analytic_check.network import build
from analytic_check.network.problem import Constraint, Problem
from analytic_check.numbers import Interval
from analytic_check.theories.audit.margin import require_margin
from analytic_check.theories.bounds import claim as bound
from analytic_check.theories.bounds.ceiling import Survey, Violation
from analytic_check.theories.fitting import basin, relations
from analytic_check.theories.fitting.fit import Fit, Interpolant, Weights, interpolant_of
from analytic_check.theories.fitting.forcing import LinearForm, require_linear
from analytic_check.theories.weights import descent, rank
from analytic_check.theories.weights import formulas as in_weights

X, ONE = build.inputs(1), Fraction(1)
W, PAIR, Y = build.weight("w", (), build.const(1)), build.concat([X, X]), build.call(X, 1)
BOX, UNIT = (Interval(Fraction(0), ONE),), [["0", "1"]]
LINE = Problem.of_function(build.mul(W, X), 1)
FIT, DATA = Fit(LINE, ("w",), ((ONE, ONE),)), {"learned": ["w"], "data": [["1", "1"]]}
ONE_CELL = {"tree": binary_json(zlib.compress(bytes(1)))}


def field(value):
    return Field(value, "evidence")


def refused(reason):
    return pytest.raises((NotProved, InputError), match=reason)


def at_one(fit):
    return Interpolant(fit, Weights(np.ones(1), np.zeros(1), np.full(1, 1e-9)), np.array([0]), np.array([0]))


def test_a_fit_has_data_and_learns_only_tensors_of_the_network():
    with refused("no data"):
        Fit(LINE, ("w",), ())
    with refused("names are wrong"):
        Fit(LINE, ("v",), FIT.rows)


def step_matrices():
    with AUTO.at(53, smooth=True) as e:
        basin.step_matrices(at_one(FIT), ONE, ONE, e)


@pytest.mark.parametrize(
    "limit, work, reason",
    [
        ("EQUATIONS", FIT.check_size, "number of equations"),
        ("ELEMENTS", FIT.check_size, "computes on the data"),
        ("EXACT_MATRIX", lambda: in_weights.outputs_at(LINE, [(ONE,)]), "rows times outputs"),
        ("NODES", lambda: in_weights.outputs_at(LINE, [(ONE,)]), "on all its data"),
        ("EXACT_MATRIX", lambda: in_weights.slopes(W, [W]), "weights in an exact Jacobian"),
        ("NODES", lambda: in_weights.slopes(W, [W]), "Jacobian's graph"),
        ("EXACT_MATRIX", lambda: in_weights.stepped(FIT, W, {}), "exact gradient"),
        ("EXACT_MATRIX", step_matrices, "in a basin"),
    ],
)
def test_work_stops_at_its_limit(limit, work, reason, monkeypatch):
    monkeypatch.setattr(limits, limit, 0)
    with refused(reason):
        work()


def test_a_jacobian_needs_weights_and_inputs():
    with refused("no tensor is learned"):
        in_weights.slopes(W, [])
    with refused("no tensor is learned"):
        rank.read_map(LINE, field({**DATA, "of": "fit", "learned": []}))
    with refused("no inputs"):
        rank.read_map(LINE, field({"of": "outputs", "inputs": [], "learned": ["w"]}))


def test_a_jacobian_needs_enclosures_that_see_kinks():
    with AUTO.at(53) as e, refused("kink"):
        FIT.jacobian(e, e.number(1))


def test_a_no_is_not_an_interpolant():
    with refused("no interpolant"):
        interpolant_of(LINE, {**DATA, "verdict": "no"}, {})


@pytest.mark.parametrize("centre", [["1/3"], ["1", "1"]])
def test_a_centre_is_one_float_for_each_weight(centre):
    evidence = {"dropped": [], "columns": [0], "correction": None, "log2_radius": -9, "centre": centre}
    with refused("float64 numbers"):
        Interpolant.read(FIT, field(evidence))


@pytest.mark.parametrize("h, form", [(PAIR, X), (X, PAIR), (PAIR, PAIR)])
def test_a_linear_form_is_one_function(h, form):
    evidence = {"features": graph_json(X), "form": graph_json(form), "idle": [], "identity": {"cuts": []}}
    with refused("not affine"):
        require_linear(h, FIT, BOX, field(evidence), Context())


def test_a_linear_form_is_defined_on_the_data_and_bounded_on_the_box():
    with AUTO.at(53) as e:
        with refused("undefined on the data"):
            LinearForm(X, build.mul(build.apply("log", -1), X)).inverse(FIT, e, e.number(1), np.array([0]))
        with refused("bounded on the box"):
            LinearForm(build.power(X, -1), X).bound(FIT, e, e.number(1), BOX, e.number(1))


ROW = build.inputs(2)
LABEL = build.element(ROW, 1)


@pytest.mark.parametrize(
    "network, relation, smooth, reason",
    [
        (LINE.network, LABEL, False, "data may reach a kink"),
        (build.apply("relu", build.sub(W, X)), LABEL, True, "data may reach a kink"),
        (LINE.network, build.add(LABEL, build.apply("log", build.neg(build.element(ROW, 0)))), True, "at the labels"),
    ],
)
def test_a_relation_implies_an_equation_only_where_both_are_analytic(network, relation, smooth, reason):
    point = at_one(Fit(Problem.of_function(network, 1), ("w",), FIT.rows))
    with AUTO.at(53, smooth) as e, refused(reason):
        relations.require_rows_fit(point, [], np.array([0]), [relation], e)


NO = {"verdict": "no", **dict.fromkeys(("distance", "rank", "dimension", "reduced_dimension"))}


def test_rows_that_agree_do_not_conflict():
    statement = {**NO, "learned": ["w"], "data": [["1", "1"], ["2", "2"]], "conflicting_rows": [1, 2]}
    combination = {"equations": [1, 0], "constant": "0", "coefficients": ["2"], "identity": {"cuts": []}}
    with refused("not shown to contradict"):
        certify(LINE, "interpolant", statement, {"cause": "combination", **combination})
    with refused("one element"):
        certify(LINE, "interpolant", statement, {"cause": "relation", "relation": graph_json(ROW)})


def test_a_quantity_after_a_step_is_defined_for_all_weights():
    with refused("a quantity may be undefined"):
        descent.difference(FIT, {}, build.power(W, -1), W)


def at_least_zero(network):
    return Problem(network, 1, (Constraint(Y, ">="),))


@pytest.mark.parametrize(
    "network, radius, margin, reason",
    [(W, -1, 0, "negative"), (W, 0, -1, "negative"), (build.weight("w", ()), 0, 0, "stored weights")],
)
def test_a_margin_is_not_negative_and_is_about_stored_weights(network, radius, margin, reason):
    with refused(reason):
        require_margin(at_least_zero(network), BOX, radius, ["w"], field({"cover": ONE_CELL}), Context(), margin)


def test_a_stated_margin_is_checked_in_every_element():
    problem = Problem(build.concat([W, build.add(W, 5)]), 1, (Constraint(build.call(X, 2), ">="),))
    statement = {"box": UNIT, "verdict": "yes", "witness": None}
    evidence = {"margin": {"cover": ONE_CELL}, "holds": None}
    certify(problem, "satisfied", {**statement, "margin": "1/2"}, evidence)
    with refused("not shown on the cover"):
        certify(problem, "satisfied", {**statement, "margin": "2"}, evidence)


def test_a_witness_lies_in_the_box_and_has_a_value_that_can_be_written():
    statement = {"box": [["1", "2"]], "verdict": "no", "witness": {"x": ["0"], "h": None}}
    with refused("outside the box"):
        certify(
            Problem.of_function(build.power(X, -1), 1), "satisfied", statement, {"node": 1, "element": 0, "bits": 64}
        )
    statement["witness"] = {"x": ["1"], "h": {"lo": "1", "hi": "2"}}
    with refused("its enclosure"):
        certify(Problem.of_function(build.apply("exp", build.mul(10**9, X)), 1), "satisfied", statement, {"bits": 64})


def test_another_form_of_h_has_its_size():
    evidence = {"defined": {}, "form": graph_json(X), "identity": {"cuts": []}}
    with refused("another size"):
        bound.equal_function(Problem.of_function(PAIR, 1), BOX, field(evidence), Context())


def test_only_the_kernels_own_survey_stands_in_for_a_cover():
    class Forged(Survey):
        def cover(self, _):
            return ONE_CELL

    problem, statement = at_least_zero(W), {"box": UNIT, "max_violation": {"lo": "0", "hi": "1", "x": ["0"]}}
    survey, forged = (kind(Violation(problem.h, problem.relations), BOX) for kind in (Survey, Forged))
    for precision in (-1, 8):
        with refused("no such precision"):
            survey.measure(np.array([0]), precision, lambda *_: None)
    survey.measure(np.array([0]), 0, lambda *_: None)
    assert bound.certify_surveyed(problem, statement, {"cover": None}, survey).kind == "bound"
    with refused("must come from a survey"):
        bound.certify_surveyed(problem, statement, {"cover": None}, forged)
    with refused("not part of the format"):
        bound.certify_surveyed(problem, {**statement, "exact": True}, {"cover": None}, survey)


ROOT = {"dropped": [], "columns": [0], "correction": None, "log2_radius": -20, "centre": ["1"]}
ROOT |= {"bits": 64, "residual_bits": 64, "combinations": [], "relations": []}


def interpolant(problem, data, **evidence):
    full = len(data) == 1
    figures = {"distance": "1", "rank": 1, "dimension": 0 if full else None, "reduced_dimension": None if full else 0}
    statement = {"verdict": "yes", "learned": ["w"], "data": data, **figures}
    return certify(problem, "interpolant", statement, {**ROOT, "dropped": list(range(1, len(data))), **evidence})


def combination(equations, factor, constant="0"):
    return [{"equations": equations, "coefficients": [factor], "constant": constant, "identity": {"cuts": []}}]


def test_an_interpolant_exists_and_fits_the_dropped_rows():
    assert interpolant(LINE, [["1", "1"], ["2", "2"]], combinations=combination([1, 0], "2")).kind == "interpolant"
    with refused("Newton step"):
        interpolant(LINE, [["1", "2"]])
    for lie in (combination([1, 0], "2", "-1"), combination([1, 1], "1")):
        with refused("does not imply"):
            interpolant(LINE, [["1", "1"], ["2", "3"]], combinations=lie)
    kinked = Problem.of_function(build.add(LINE.network, build.mul(0, build.apply("relu", build.sub(X, 2)))), 1)
    with refused("kink"):
        interpolant(kinked, [["1", "1"], ["2", "2"]], combinations=combination([1, 0], "2"))
    relation = {"relation": graph_json(build.sub(LABEL, 1)), "on_branches": False, "identity": {"cuts": []}}
    with refused("algebra"):
        interpolant(LINE, [["1", "1"], ["2", "1"]], relations=[relation])


def test_a_verdict_on_learning_needs_h_analytic_at_its_witness_or_an_identity():
    kinked = Problem.of_function(build.mul(W, build.apply("relu", X)), 1)
    earlier, about = [interpolant(kinked, [["1", "1"]])], {"box": UNIT, "learned": ["w"]}
    witness = {"element": 0, "x": ["0"], "bits": 64, "column": 0}
    with refused("kink or a pole at the witness"):
        certify(kinked, "learnability", {**about, "verdict": "unlearnable"}, {"witness": witness}, earlier)
    evidence = {"equalities": [{"bits": 64, "identity": {"cuts": []}}]}
    with refused("algebra"):
        certify(kinked, "learnability", {**about, "verdict": "learned", "radius": "1"}, evidence, earlier)
