"""Each hypothesis of these rules is needed."""

import json
import math
from fractions import Fraction

import numpy as np
import pytest
from forging import assert_rejected
from shorthand import between, field

from analytic_check import limits
from analytic_check.backends import reals
from analytic_check.backends.choice import AUTO, Arithmetic
from analytic_check.backends.rationals import Rationals
from analytic_check.elaborate.certificate import replay
from analytic_check.elaborate.claims import certify
from analytic_check.elaborate.evidence import Context
from analytic_check.elaborate.interpolant import approximate_inverse, numerics_at, read_point
from analytic_check.elaborate.learnability import analytic_by_signs, unlearnable
from analytic_check.errors import InputError, NotProved
from analytic_check.kernel import Domain
from analytic_check.kernel.fields import Field
from analytic_check.kernel.graph_format import graph_json, problem_json
from analytic_check.network import build
from analytic_check.network.graph import walk
from analytic_check.network.interpreter import run
from analytic_check.network.problem import Constraint, Problem
from analytic_check.numbers import Interval
from analytic_check.proof_graph.folder import paper_folder
from analytic_check.readers.expressions import read_expression
from analytic_check.search.fitting.basin import prove_basin
from analytic_check.theories.analytic import singularity
from analytic_check.theories.covers import Cells
from analytic_check.theories.fitting import (
    Fit,
    Interpolant,
    LinearForm,
    Weights,
    basin,
    conflicts,
    existence,
    interpolant_of,
    krawczyk,
    learnability,
    learned,
    relations,
)
from analytic_check.theories.fitting import fit as fitting
from analytic_check.theories.fitting.existence import Fits
from analytic_check.theories.fitting.linear_form import is_affine
from analytic_check.theories.fitting.relations import along
from analytic_check.theories.regions.affine import Affine, Forms
from analytic_check.theories.weights import formulas as in_weights

X = build.inputs(1)
ZERO = Fraction(0)
ONE = Fraction(1)
W = build.weight("w", (), build.const(1))


BOX = (Interval(-ONE, ONE),)
SIDES = [["-1", "1"]]
CONTEXT = Context()
NUMERICS = numerics_at(53)


def refused(reason):
    return pytest.raises((NotProved, InputError), match=reason)


def fit(network, *rows, inputs=1):
    return Fit(Problem.of_function(network, inputs), ("w",), tuple(tuple(map(Fraction, row)) for row in rows))


def fit_rows_by(rows, *obeyed):
    return existence.by_relations(Fits.all_data(at_one(rows)), frozenset(), obeyed, NUMERICS)


def left_inverse(e, a):
    return krawczyk.left_inverse(e, a, approximate_inverse, "A")


def at_one(fit):
    return Interpolant(fit, Weights(np.ones(1), np.zeros(1), np.full(1, 1e-9)), np.array([0]), np.array([0]))


@pytest.fixture
def e():
    with AUTO.at(53, smooth=True) as enclosures:
        yield enclosures


def certificate(function, kind, statement, evidence, relation="="):
    problem = Problem(function, 1, (Constraint(build.call(X, function.size), relation),))
    claim = {"kind": kind, "statement": statement, "evidence": evidence}
    return {"format": 1, "subject": problem_json(problem), "claims": [claim]}


@pytest.fixture(params=["auto", "arb"])
def each(request):
    with Arithmetic(request.param).at(53) as enclosures:
        yield enclosures


def matrix(each, lo, hi=None):
    return each.hull(*(each.floats(np.array(rows, float)) for rows in (lo, hi or lo)))


PAIR = build.concat([X, X])


UNIT_BOX = (Interval(Fraction(0), ONE),)
UNIT = [["0", "1"]]


LINE = Problem.of_function(build.mul(W, X), 1)


FIT = Fit(LINE, ("w",), ((ONE, ONE),))
DATA = {"learned": ["w"], "data": [["1", "1"]]}


def step_matrices():
    with AUTO.at(53, smooth=True) as e:
        basin.step_matrices(at_one(FIT), ONE, ONE, e)


ROW = build.inputs(2)


LABEL = build.element(ROW, 1)


NO = {"verdict": "no", **dict.fromkeys(("distance", "rank", "dimension", "reduced_dimension"))}


ROOT = {"dropped": [], "columns": [0], "correction": None, "log2_radius": -20, "centre": ["1"]}


def interpolant_claim(problem, data, **evidence):
    full = len(data) == 1
    figures = {"distance": "1", "rank": 1, "dimension": 0 if full else None, "reduced_dimension": None if full else 0}
    statement = {"verdict": "yes", "learned": ["w"], "data": data, **figures}
    usual = {**ROOT, "bits": 64, "residual_bits": 64, "combinations": [], "relations": []}
    return certify(problem, "interpolant", statement, {**usual, "dropped": list(range(1, len(data))), **evidence})


def combination(equations, factor, constant="0"):
    return [{"equations": equations, "coefficients": [factor], "constant": constant, "identity": {"cuts": []}}]


ARB = reals.arb_reals()


@pytest.fixture(autouse=True)
def precision():
    with ARB.precision(64), np.errstate(all="ignore"):
        yield


def paper_certificate(name):
    return json.loads((paper_folder() / "certificates" / f"{name}.json").read_text())


def narrow_basin():

    return replay(paper_certificate("stable-limits.narrow-basin"))


def test_hulls_reach_the_outermost_ends():
    assert fit(W, (3, 0), (-2, 0)).box == (between(-2, 3),) == singularity.hull([(Fraction(3),), (Fraction(-2),)])
    assert fitting.hull([between(-2, 0)], [between(1, 3)]) == (between(-2, 3),)


def test_a_box_of_weights_is_widened_by_the_margin(e):
    lo, hi = e.bounds(Weights(np.zeros(1), np.zeros(1), np.ones(1)).enclosed(e, Fraction(2)))
    assert lo <= -3 and hi >= 3


def test_the_radius_about_the_centre_covers_the_correction_and_the_box():
    pair = build.weight("w", (2,), build.const([1, 1]))
    problem = Problem(build.total(pair), 1, (Constraint(build.call(X, 1), ">="),))
    weights = Weights(np.ones(2), np.array([-2.0, 0]), np.array([4.0, 0]))
    point = Interpolant(Fit(problem, ("w",), ((ZERO, ZERO),)), weights, np.array([0]), np.array([0]))
    assert learned.inequalities_at(point, ONE)[1] == 7


def test_the_bound_of_a_linear_form_is_rounded_up(e, monkeypatch):
    monkeypatch.setattr(LinearForm, "inverse", lambda *_: None)
    for name in ("norm", "solution_bound"):
        monkeypatch.setattr(krawczyk, name, lambda *_: math.nextafter(1, 2))
    found = LinearForm(X, X).bound(fit(W, (1, 1)), e, approximate_inverse, e.number(1), BOX, None)
    assert found >= Fraction(math.nextafter(1, 2)) ** 2


def test_a_relation_is_enclosed_all_the_way_to_the_labels(e):
    rows, label = fit(W, (0, -1)), build.element(build.inputs(2), 1)
    with refused("full rank"):
        fit_rows_by(rows, build.power(label, 2))
    assert relations.on_branches(fit(build.apply("relu", W), (0, 1)), e, e.number(1)) == W


def test_the_start_of_a_run_counts_towards_its_radius():
    goal = basin.Converges(at_one(fit(W, (0, 1))), ONE / 2, Fraction(3, 2), ONE)
    with refused("stay within"):
        basin.by_contraction(goal, ONE, ONE / 2, NUMERICS)


def test_a_witness_names_a_column_that_exists():
    witness = field({"element": 0, "x": ["0"], "bits": 64, "column": 1})
    with refused("limited"):
        unlearnable(learnability.Unlearnable(at_one(fit(W, (0, 1))), BOX), witness, CONTEXT)


def test_the_precision_of_a_jacobian_pays_for_its_rows_and_its_inverse(monkeypatch):
    def note(_, *graphs, times=1):
        raise NotProved(f"{times} evaluations")

    monkeypatch.setattr(Field, "bits", note)
    root = {"dropped": [1], "columns": [0], "correction": None, "log2_radius": -20, "centre": ["1"], "bits": 64}
    rows, figures = fit(W, (0, 1), (1, 1)), {"distance": "1", "rank": 1, "dimension": None, "reduced_dimension": 0}
    with refused("3 evaluations"):
        certify(rows.problem, "interpolant", {"verdict": "yes", **rows.to_json(), **figures}, root)
    with refused("3 evaluations"):
        unlearnable(learnability.Unlearnable(at_one(rows), BOX), field({"element": 0, "x": ["0"], "bits": 64}), CONTEXT)


def test_one_row_at_a_kink_or_with_a_live_feature_is_enough(e):
    rows = fit(build.apply("relu", build.mul(W, X)), (1, 1), (0, 0))
    with refused("kink"):
        rows.jacobian(e, e.number(1))
    with refused("idle feature"):
        LinearForm(build.concat([1, X]), build.total(build.inputs(2)), (1,)).inverse(
            rows, e, approximate_inverse, e.number(1), np.arange(2)
        )
    row = build.inputs(2)
    relation = build.add(build.element(row, 1), build.apply("log", build.element(row, 0)))
    with refused("at the labels"):
        fit_rows_by(fit(build.mul(W, X), (1, 1), (-1, -1)), relation)


def test_an_interpolant_solves_at_least_one_equation():
    with refused("its own column"):
        read_point(fit(W, (0, 1)), field({**ROOT, "dropped": [0], "columns": []}))


def test_a_product_of_features_is_not_affine():
    assert is_affine(build.mul(2, X))
    assert not is_affine(build.mul(X, build.add(X, 1))) and not is_affine(build.where(X, 1, 2))


def test_a_sign_that_balls_do_not_show_is_not_zero():
    row = build.inputs(2)
    relation = build.sub(build.apply("exp", build.element(row, 0)), build.element(row, 1))
    assert relations.signs_on_data(relation, fit(W, (0, 1), (0, 2), (1, 1)), AUTO) == [None, -1, 1]


def test_a_row_is_in_the_box_in_every_coordinate():
    assert relations.rows_against(fit(W, (0, 5, 1), (0, 0, 1), inputs=2), 0, BOX * 2, AUTO) == [1]


@pytest.mark.parametrize("other", [1, -1])
def test_a_switch_that_may_be_at_its_kink_on_one_row_stays(e, other):
    rows = fit(build.apply("relu", build.mul(W, X)), (0, 0), (other, 0))
    assert relations.on_branches(rows, e, e.number(1)) == rows.problem.network


def test_every_named_row_breaks_the_relation_and_zero_is_not_negative():
    rows, relation = fit(build.mul(0, W), (0, 0), (1, 1)), LABEL
    with refused("not shown to break"):
        conflicts.by_relation(conflicts.Conflict(rows, frozenset({0, 1})), relation, AUTO)
    assert conflicts.rows_out_of_range(fit(build.neg(build.apply("exp", W)), (0, 0), (0, -1))) == [0]


def test_the_witness_of_a_basin_lies_in_the_box_and_breaks_some_element():
    point = at_one(fit(build.concat([W, 0]), (0, 0, 1, 0), inputs=2))
    basin.by_witness(basin.Violated(point, BOX * 2, ZERO), (ZERO, ZERO), NUMERICS)
    with refused("outside the box"):
        basin.by_witness(basin.Violated(point, BOX * 2, ZERO), (ZERO, 5 * ONE), NUMERICS)


@pytest.mark.parametrize("start, contraction", [("0", "1/2"), ("1", "1")])
def test_a_basin_has_a_start_and_contracts(start, contraction):
    goal = basin.Converges(at_one(fit(W, (0, 1))), ONE, ONE, Fraction(start))
    with refused("must be positive"):
        basin.by_contraction(goal, 2 * ONE, Fraction(contraction), NUMERICS)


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


@pytest.mark.parametrize(
    "lo, hi",
    [
        ([[1, 0]], None),
        ([[1], [np.nan]], None),
        ([[1, 0], [0, -1]], [[1, 0], [0, 2]]),
        ([[1, 0], [0, 0]], [[1, 0], [0, 2]]),
        ([[1, -0.6, -0.6], [-0.6, 1, -0.6], [-0.6, -0.6, 1]], [[1, 0.6, 0.6], [0.6, 1, 0.6], [0.6, 0.6, 1]]),
    ],
    ids=["wide", "undefined", "singular inside", "singular at an end", "singular by a whole row"],
)
def test_an_enclosure_that_holds_a_singular_matrix_has_no_left_inverse(each, lo, hi):
    with pytest.raises(NotProved, match="full rank"):
        left_inverse(each, matrix(each, lo, hi))


def test_the_norm_is_that_of_the_largest_row(each):
    assert 7 <= krawczyk.norm(each, matrix(each, [[1, 1], [-3, 1]], [[1, 1], [2, 4]])) < 7.001


def test_a_solution_is_bounded_for_the_worst_matrix(each):
    inverse = left_inverse(each, matrix(each, [[1]], [[3]]))
    assert inverse.defect == pytest.approx(0.5) and 1 <= krawczyk.solution_bound(each, inverse, each.number(1)) < 1.001
    krawczyk.require_zero(each, inverse, each.number(1), 1.001)
    for radius in (0.9, krawczyk.solution_bound(each, inverse, each.number(1))):
        with pytest.raises(NotProved, match="within the radius"):
            krawczyk.require_zero(each, inverse, each.number(1), radius)


def test_the_bound_on_a_solution_is_rounded_up(each, monkeypatch):
    rng = np.random.default_rng(0)
    for step, defect in np.vstack([rng.uniform(least, [1, 1.5], (300, 2)) for least in (0, [0.9, 1.4])]).tolist():
        monkeypatch.setattr(krawczyk, "norm", lambda *_, step=step: step)
        bound = krawczyk.solution_bound(each, krawczyk.LeftInverse(np.eye(1), defect / 3), each.number(1))
        assert bound >= Fraction(step) / (1 - Fraction(defect / 3))


def test_a_fit_has_data_and_learns_only_tensors_of_the_network():
    with refused("no data"):
        Fit(LINE, ("w",), ())
    with refused("names are wrong"):
        Fit(LINE, ("v",), FIT.rows)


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


def test_a_jacobian_needs_enclosures_that_see_kinks():
    with AUTO.at(53) as e, refused("kink"):
        FIT.jacobian(e, e.number(1))


def test_a_no_is_not_an_interpolant():
    statement = {**NO, **DATA, "data": [["1", "1"], ["1", "2"]], "conflicting_rows": [1, 2]}
    claim = certify(LINE, "interpolant", statement, {"cause": "same_inputs"})
    with refused("no interpolant"):
        interpolant_of(claim)


@pytest.mark.parametrize("centre", [["1/3"], ["1", "1"]])
def test_a_centre_is_one_float_for_each_weight(centre):
    evidence = {"dropped": [], "columns": [0], "correction": None, "log2_radius": -9, "centre": centre}
    with refused("float64 numbers"):
        read_point(FIT, field(evidence))


@pytest.mark.parametrize("h, form", [(PAIR, X), (X, PAIR), (PAIR, PAIR), (X, LABEL)])
def test_a_linear_form_is_one_function(h, form):
    with refused("not affine"):
        LinearForm(X, form).equals(h, FIT, UNIT_BOX)


def test_a_linear_form_is_defined_on_the_data_and_bounded_on_the_box():
    with AUTO.at(53) as e:
        with refused("undefined on the data"):
            LinearForm(X, build.mul(build.apply("log", -1), X)).inverse(
                FIT, e, approximate_inverse, e.number(1), np.array([0])
            )
        with refused("bounded on the box"):
            LinearForm(build.power(X, -1), X).bound(FIT, e, approximate_inverse, e.number(1), UNIT_BOX, e.number(1))


@pytest.mark.parametrize(
    "network, relation, reason",
    [
        (build.apply("relu", build.sub(W, X)), LABEL, "data may reach a kink"),
        (LINE.network, build.add(LABEL, build.apply("log", build.neg(build.element(ROW, 0)))), "at the labels"),
    ],
)
def test_a_relation_implies_an_equation_only_where_both_are_analytic(network, relation, reason):
    with refused(reason):
        fit_rows_by(fit(network, (1, 1)), relation)


def test_rows_that_agree_do_not_conflict():
    statement = {**NO, "learned": ["w"], "data": [["1", "1"], ["2", "2"]], "conflicting_rows": [1, 2]}
    combination = {"equations": [1, 0], "constant": "0", "coefficients": ["2"], "identity": {"cuts": []}}
    with refused("not shown to contradict"):
        certify(LINE, "interpolant", statement, {"cause": "combination", **combination})
    with refused("one element"):
        certify(LINE, "interpolant", statement, {"cause": "relation", "relation": graph_json(ROW)})


def test_an_interpolant_exists_and_fits_the_dropped_rows():
    assert (
        interpolant_claim(LINE, [["1", "1"], ["2", "2"]], combinations=combination([1, 0], "2")).kind == "interpolant"
    )
    with refused("Newton step"):
        interpolant_claim(LINE, [["1", "2"]])
    for lie in (combination([1, 0], "2", "-1"), combination([1, 1], "1")):
        with refused("does not imply"):
            interpolant_claim(LINE, [["1", "1"], ["2", "3"]], combinations=lie)
    kinked = Problem.of_function(build.add(LINE.network, build.mul(0, build.apply("relu", build.sub(X, 2)))), 1)
    with refused("kink"):
        interpolant_claim(kinked, [["1", "1"], ["2", "2"]], combinations=combination([1, 0], "2"))
    relation = {"relation": graph_json(build.sub(LABEL, 1)), "on_branches": False, "identity": {"cuts": []}}
    with refused("algebra"):
        interpolant_claim(LINE, [["1", "1"], ["2", "1"]], relations=[relation])


def test_a_verdict_on_learning_needs_h_analytic_at_its_witness_or_an_identity():
    kinked = Problem.of_function(build.mul(W, build.apply("relu", X)), 1)
    earlier, about = [interpolant_claim(kinked, [["1", "1"]])], {"box": UNIT, "learned": ["w"]}
    witness = {"element": 0, "x": ["0"], "bits": 64, "column": 0}
    with refused("kink or a pole at the witness"):
        certify(
            kinked,
            "learnability",
            {**about, "verdict": "unlearnable", "within_pattern": True, "violation_bound": None},
            {"witness": witness},
            earlier,
        )
    evidence = {"equalities": [{"bits": 64, "identity": {"cuts": []}}]}
    with refused("algebra"):
        certify(kinked, "learnability", {**about, "verdict": "learned", "radius": "1"}, evidence, earlier)


@pytest.mark.parametrize("text", ["x^(1/2)", "1/x", "exp(x)", "pi", "(x + 3)^99999*(x + 1000)^99999"])
def test_rationals_refuse_what_is_undefined_irrational_or_too_long(text):
    with pytest.raises(NotProved):
        run(read_expression(text, inputs=1)[0], Rationals(), {X: np.array([[Fraction(0)], [Fraction(2)]])})


def test_rationals_are_exact():
    f = build.add(read_expression("relu(x - 1)*x^0 + 1/(x + 1) + x^2")[0], build.where(X, 0, 10))
    assert run(f, Rationals(), {X: np.array([[Fraction(0)], [Fraction(2)]])}).tolist() == [
        [11],
        [Fraction(16, 3)],
    ]


def test_one_long_element_is_enough_to_refuse_an_exact_power(monkeypatch):
    monkeypatch.setattr(limits, "NUMBER_BITS", 500)
    values = [[Fraction(1), Fraction(3**20)]]
    for interpreter, a in ((Rationals(), np.array(values)), (Affine(), Forms.of(values))):
        with pytest.raises(NotProved, match="too long"):
            interpreter.power(a, Fraction(-30))
    assert Affine().where(Forms.of([[Fraction(1)]]), a, a).known.tolist() == [False, False]


def test_runs_from_the_edge_of_a_basin_do_what_it_says():
    interpolant, _, basin = narrow_basin()
    point = interpolant_of(interpolant)
    stored = {tensor.attr[0]: part[0] for tensor, part in point.fit.split(point.weights.centre[None]).items()}
    centre = np.concatenate([stored[name] for name in ("W1", "b1", "W2", "b2")])
    step, start, radius = (float(basin.statement[key]) for key in ("step", "start", "radius"))
    x, labels = np.array([0.0, 1.0]), np.eye(2)
    for direction in np.random.default_rng(0).normal(size=(5, 6)):
        theta = centre + start * direction / np.linalg.norm(direction)
        for _ in range(1000):
            hidden = np.tanh(theta[0] * x + theta[1])
            errors = np.outer(hidden, theta[2:4]) + theta[4:] - labels
            back = errors @ theta[2:4] * (1 - hidden**2)
            theta = theta - step * np.array([back @ x, back.sum(), *(hidden @ errors), *errors.sum(axis=0)])
            assert np.linalg.norm(theta - centre) <= radius
        assert abs(errors).max() < 1e-13 and abs(theta[2:4].sum()) < 1e-12


def test_one_element_with_a_pole_is_enough(e):
    rows = fit(build.concat([W, build.div(W, X)]), (1, 1, 1))
    assert not analytic_by_signs(learnability.analytic_throughout(rows))
    defined = learned.DefinedNear(at_one(rows), Domain(BOX), ZERO, rows.problem.network, None)
    assert not defined.passes(e, Cells.whole(BOX)).any()
    with refused("may be undefined"):
        learned.by_signs(defined)


def test_an_unstable_step_has_no_basin():
    with pytest.raises(NotProved, match="too long"):
        prove_basin(*narrow_basin()[:2], Fraction(1))
