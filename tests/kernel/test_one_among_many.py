"""Lies about one element, row or coordinate among honest ones, and lies that are off by a boundary."""

import zlib
from fractions import Fraction
from types import SimpleNamespace

import numpy as np
import pytest

from analytic_check.backends.choice import AUTO
from analytic_check.errors import NotProved
from analytic_check.kernel.claims import Context, certify
from analytic_check.kernel.fields import Field, binary_json, tensor_json
from analytic_check.kernel.graph_format import graph_json
from analytic_check.network import build
from analytic_check.network.calculus import needs_no_zero
from analytic_check.network.problem import Constraint, Problem
from analytic_check.network.tensor import Tensor
from analytic_check.numbers import Interval
from analytic_check.theories.analytic.singularity import is_used
from analytic_check.theories.audit.margin import require_margin
from analytic_check.theories.bounds import claim as bound
from analytic_check.theories.covers.cells import Cells, relaxations, require_cover
from analytic_check.theories.covers.regularity import require_regular
from analytic_check.theories.fitting import basin, interpolant, learnability, relations
from analytic_check.theories.fitting.fit import Fit, Interpolant, Weights
from analytic_check.theories.fitting.forcing import LinearForm, is_affine
from analytic_check.theories.inequalities.inequality import on_only_axis, require_nonnegative
from analytic_check.theories.regions.patterns import Vanishing, signs_on_cells
from analytic_check.theories.regions.polytopes import Polytope
from analytic_check.theories.regions.regions import require_regions
from analytic_check.theories.volume import claim as volume_rule
from analytic_check.theories.volume import shares
from analytic_check.theories.volume.null_sets import Steepness
from analytic_check.theories.volume.polytope_volume import volume
from analytic_check.theories.weights import formulas as in_weights
from analytic_check.theories.zeros.zero_count import require_zeros

X, ZERO, ONE = build.inputs(1), Fraction(0), Fraction(1)
W, LOG = build.weight("w", (), build.const(1)), build.apply("log", X)
BOX, SIDES, CONTEXT = (Interval(-ONE, ONE),), [["-1", "1"]], Context()
ONE_CELL, EXACT = {"tree": binary_json(zlib.compress(bytes(1)))}, {"cuts": []}


def field(value):
    return Field(value, "evidence")


def refused(reason):
    return pytest.raises(NotProved, match=reason)


def function(*elements):
    return Problem.of_function(build.concat(elements), 1)


def fit(network, *rows, inputs=1):
    return Fit(Problem.of_function(network, inputs), ("w",), tuple(tuple(map(Fraction, row)) for row in rows))


def at_one(fit):
    return Interpolant(fit, Weights(np.ones(1), np.zeros(1), np.full(1, 1e-9)), np.array([0]), np.array([0]))


def relaxed(e, *roots):
    return next(relaxations(roots, e, Cells.whole(BOX)))


@pytest.fixture
def e():
    with AUTO.at(53, smooth=True) as enclosures:
        yield enclosures


def test_the_ends_of_a_cell_are_rounded_outwards_when_one_end_of_the_box_is_no_float(e):
    for side in (Interval(ZERO, Fraction(1, 3)), Interval(Fraction(1, 10), ONE)):
        lo, hi = Cells.whole((side,)).ends(e)
        assert lo.mid.item() <= side.lo and side.hi <= hi.mid.item()


def test_a_cell_may_pass_at_the_last_halving_that_a_replay_allows():
    depths = []

    def test(_, cells):
        depths.append(cells.depth.max())
        return cells.shares() == 3

    require_cover(BOX, field(ONE_CELL), test, CONTEXT)
    assert depths == [0, 1, 2, 3]


def test_a_cover_of_a_function_without_hazards_is_valid():
    assert require_regular(X, BOX, True, field({"cover": ONE_CELL}), CONTEXT) is None


def test_a_long_tensor_that_is_not_of_floats_is_written_exactly():
    values = [Fraction(k, 3) for k in range(20)]
    assert list(field(tensor_json(Tensor(values))).tensor().fractions) == values


def test_one_row_at_a_kink_or_with_a_live_feature_is_enough(e):
    rows = fit(build.apply("relu", build.mul(W, X)), (1, 1), (0, 0))
    with refused("kink"):
        rows.jacobian(e, e.number(1))
    with refused("idle feature"):
        LinearForm(build.concat([1, X]), build.total(build.inputs(2)), (1,)).inverse(rows, e, e.number(1), np.arange(2))
    row = build.inputs(2)
    relation = build.add(build.element(row, 1), build.apply("log", build.element(row, 0)))
    with refused("at the labels"):
        relations.require_rows_fit(at_one(fit(build.mul(W, X), (1, 1), (-1, -1))), [], np.arange(2), [relation], e)


def test_an_interpolant_solves_at_least_one_equation():
    with refused("its own column"):
        Interpolant.read(fit(W, (0, 1)), field({"dropped": [0], "columns": []}))


def test_a_product_of_features_is_not_affine():
    assert is_affine(build.mul(2, X))
    assert not is_affine(build.mul(X, build.add(X, 1))) and not is_affine(build.where(X, 1, 2))


def test_one_element_with_a_pole_is_enough(e):
    network = build.concat([W, build.div(W, X)])
    with refused("undefined"):
        in_weights.require_total(network, [W], "h")
    rows = fit(network, (1, 1, 1))
    assert not learnability.is_analytic_throughout(rows)
    assert not learnability.cell_test(at_one(rows), ZERO, network, None)(e, Cells.whole(BOX)).any()


def test_one_weight_without_a_value_leaves_no_margin():
    problem = Problem(build.add(W, build.weight("v", ())), 1, (Constraint(build.call(X, 1), ">="),))
    with refused("stored weights"):
        require_margin(problem, BOX, ZERO, [], field({"cover": ONE_CELL}), CONTEXT)


def test_the_line_of_a_box_stays_in_its_fixed_coordinates():
    g = build.element(build.inputs(2), 0)
    f, _ = on_only_axis(g, (Interval(ONE, ONE), *BOX))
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
        require_nonnegative(g, BOX, field({"by": "zeros", "zeros": zeros, "count": count}), CONTEXT)


def test_every_factor_is_one_function():
    factors = [{"function": graph_json(g), "power": 1} for g in (X, build.concat([X, X]))]
    with refused("one function"):
        require_zeros(X, BOX[0], [], [], field({"factors": factors}), CONTEXT)


def test_every_coefficient_has_its_digits():
    coefficients = [{"lo": "0", "hi": "0"}, {"lo": "1/2", "hi": "2"}]
    statement = {"at": ["0"], "direction": ["1"], "order": 1, "digits": 5, "verdict": "analytic"}
    with refused("digits"):
        certify(function(X), "taylor", {**statement, "coefficients": coefficients}, {"bits": 64})


def test_a_choice_that_may_go_either_way_has_no_pattern():
    choice = build.where(X, 1, 2)
    with AUTO.at(53) as e:
        assert signs_on_cells(relaxed(e, choice), [choice]).tolist() == [[0]]


def test_only_a_strict_wall_with_a_positive_multiplier_empties_a_polytope():
    polytope = Polytope(BOX, ((0, 1), (0, -1)), (True, False))
    assert polytope.is_empty({0: ONE, 1: ONE})
    assert not polytope.is_empty({}) and not polytope.is_empty({0: ZERO})
    assert polytope.cut(0, ONE)[1].box == (Interval(ONE, ONE),)


def test_a_polytope_between_opposite_walls_has_no_volume():
    square = (Interval(ZERO, ONE),) * 2
    assert volume(Polytope(square, ((-1, 1, 2), (1, -1, -2)), (False, False))) == (0, 0)
    assert (
        volume(Polytope(square, ((0, -1, -1),), (False,)))
        == volume(Polytope(square, ((0, -1, 0), (1, 0, 1)), (False,) * 2))
        == (0, 0)
    )
    assert volume(Polytope((square[0], Interval(ONE, ONE)), ((-1, 2, 1),), (False,))) == (0, 0)


ONE_FALSE = Problem(build.concat([build.add(X, 2), build.apply("tanh", X)]), 1, (Constraint(build.call(X, 2), ">="),))


@pytest.mark.parametrize("evidence", [{"cover": ONE_CELL, "patterns": []}, {"steps": [["good"]]}])
def test_every_element_holds_in_a_region(evidence):
    with refused("not shown"):
        require_regions(ONE_FALSE, BOX, field(evidence), CONTEXT)


def test_a_node_with_one_curved_element_is_not_affine_in_a_region():
    with refused("not shown to hold"):
        require_regions(ONE_FALSE, BOX, field({"steps": [["good", {"ranges": [[]] * 4}]]}), CONTEXT)


def test_every_element_has_the_stated_sign():
    with refused("not shown"):
        certify(ONE_FALSE, "sign", {"box": SIDES, "verdict": "positive"}, ONE_CELL)


def test_every_step_has_a_kink_of_no_volume():
    h = build.mul(0, build.apply("step", build.concat([build.add(X, 2), build.mul(0, X)])))
    statement = {"box": SIDES, "eps": "0", "volume": {"lo": "1", "hi": "1"}}
    with refused("almost everywhere"):
        certify(function(h), "volume", statement, {"regions": {"defined": {}, "steps": [["good"]]}})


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
    rows, relation = fit(build.mul(0, W), (0, 0), (1, 1)), graph_json(build.element(build.inputs(2), 1))
    with refused("not shown to break"):
        interpolant._against_relation(rows, [0, 1], field({"relation": relation, "identity": EXACT}), CONTEXT)
    assert interpolant.rows_out_of_range(fit(build.neg(build.apply("exp", W)), (0, 0), (0, -1))) == [0]


def test_the_witness_of_a_basin_lies_in_the_box_and_breaks_some_element(e):
    point = at_one(fit(build.concat([W, 0]), (0, 0, 1, 0), inputs=2))
    basin._require_violated(point, BOX * 2, ZERO, field(["0", "0"]), e)
    with refused("outside the box"):
        basin._require_violated(point, BOX * 2, ZERO, field(["0", "5"]), e)


@pytest.mark.parametrize("start, contraction", [("0", "1/2"), ("1", "1")])
def test_a_basin_has_a_start_and_contracts(start, contraction):
    root = {"dropped": [], "columns": [0], "correction": None, "log2_radius": -20, "centre": ["1"]}
    earlier = SimpleNamespace(kind="interpolant", statement={"verdict": "yes", "learned": ["w"], "data": [["0", "1"]]})
    earlier.evidence, statement = root, {"box": SIDES, "step": "1", "radius": "1", "start": start}
    with refused("must be positive"):
        evidence = field({"jacobian_norm": "2", "contraction": contraction})
        basin.check(function(W), field(statement), evidence, Context(earlier=(earlier,)))


def test_a_rank_needs_every_output_and_its_jacobian_defined():
    statement = {"of": "outputs", "inputs": [["1"], ["0"]], "learned": ["w"], "rows": 2, "columns": 1, "rank": 1}
    with refused("kink or a pole"):
        problem = function(build.add(W, build.apply("log", build.apply("sin", X))))
        certify(problem, "rank", {**statement, "verdict": "deficient"}, {"pivots": [[0, 0]], "bits": 64})


def test_a_violation_equal_to_the_tolerance_does_not_exceed_it():
    statement = {"box": SIDES, "max_violation": {"lo": "0", "hi": None, "x": ["0"]}, "tol": "0", "within_tol": False}
    with refused("does not exceed"):
        certify(function(X), "bound", statement, {})


def test_only_the_argument_of_a_root_is_kept_from_going_negative():
    assert bound.with_safe_roots(build.power(X, 3)) == build.power(X, 3)
    assert not needs_no_zero(build.power(X, 0))


def test_the_enclosure_of_a_witness_does_not_end_at_zero():
    statement = {"box": SIDES, "verdict": "no", "witness": {"x": ["-1"], "h": {"lo": "-2", "hi": "0"}}}
    with refused("holds zero"):
        certify(function(X), "satisfied", statement, {"bits": 64})


def test_a_scalar_is_used_if_one_of_its_copies_is():
    assert is_used(build.element(build.add(LOG, build.const([1, 2])), 0), LOG, 0, BOX, 64, CONTEXT)


@pytest.mark.parametrize(
    "kind, box, hi, bounded",
    [("bound", SIDES, "1", True), ("bound", SIDES, "2", False), ("bound", SIDES, None, False)]
    + [("bound", [["0", "1"]], "1", False), ("sign", SIDES, "1", False)],
)
def test_only_a_bound_on_the_same_box_gives_the_whole_volume(kind, box, hi, bounded):
    earlier = SimpleNamespace(kind=kind, statement={"box": box, "max_violation": {"hi": hi}})
    assert volume_rule.is_bounded(BOX, ONE, Context(earlier=(earlier,))) is bounded


def test_a_rate_needs_a_positive_constant_and_one_from_every_cell():
    cover = field({"tree": binary_json(zlib.compress(bytes([8, 0, 0])))})
    steepness = Steepness(build.apply("relu", build.add(X, Fraction(1, 2))), [(ONE,)], 1)
    assert volume_rule.rate_ratio(BOX, steepness, ONE, cover, CONTEXT) is None
    statement = {"box": SIDES, "eps": "0", "volume": {"lo": "0", "hi": "1"}, "rate": {"constant": "0", "order": 1}}
    with refused("must be positive"):
        certify(function(X), "volume", statement, {})


@pytest.mark.parametrize(
    "h, share",
    [
        (build.add(X, 1), 0.25),
        (build.sqrt(X), 0.125),
        (build.add(build.apply("relu", X), Fraction(1, 2)), 0.5),
        (build.apply("sigmoid", 0), 1),
        (build.power(X, 3), 0.5 ** (1 / 3)),
    ],
)
def test_the_share_of_a_cell_lies_between_its_bounds(h, share):
    sublevel = shares.Sublevel(h, ["="], Fraction(1, 2), Vanishing.none(h), shares.fatal_operations(h))
    with AUTO.at(53) as e:
        least, most = sublevel.on(e, Cells.whole(BOX))[:, 0] / shares.WHOLE
    assert least <= share <= most


def test_only_a_root_or_logarithm_that_is_used_in_full_is_fatal():
    logs = build.apply("log", build.concat([X, build.add(X, 5)]))
    assert shares.fatal_operations(build.total(logs)) == [logs]
    for h in (build.element(logs, 1), build.where(X, build.concat([logs, X]), 1), build.power(X, 3)):
        assert shares.fatal_operations(h) == []


def test_a_witness_of_unknown_sign_is_not_positive():
    g = build.add(build.mul(0, X), build.sub(build.sub(build.PI, build.PI), Fraction(1, 10**25)))
    count = {"analytic": {}, "witness": {"at": "1", "bits": 64}, "roots": []}
    count["cells"] = [[{"to": "1", "order": 0, "degree": 0, "bits": 128}]]
    with refused("not positive"):
        require_nonnegative(g, BOX, field({"by": "zeros", "zeros": [], "count": count}), CONTEXT)
