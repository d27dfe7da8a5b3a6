"""The kernel's own arithmetic: which end it takes, and the slack that it adds, where the two ends differ widely."""

import math
import zlib
from fractions import Fraction
from types import SimpleNamespace

import numpy as np
import pytest
from shorthand import between, f, field

from analytic_check import limits
from analytic_check.backends.choice import AUTO
from analytic_check.backends.float_balls import Balls
from analytic_check.elaborate.identity import around
from analytic_check.errors import NotProved
from analytic_check.kernel.claims import Context, certify
from analytic_check.kernel.fields import Field, binary_json
from analytic_check.kernel.graph_format import graph_json
from analytic_check.network import build
from analytic_check.network.graph import walk
from analytic_check.network.problem import Constraint, Problem
from analytic_check.numbers import Interval
from analytic_check.readers.expressions import read_expression
from analytic_check.theories.analytic import singularity
from analytic_check.theories.bounds.ceiling import Gauge, Survey, Violation
from analytic_check.theories.bounds.points import _of_row
from analytic_check.theories.covers.cells import Cells, Tree, leaves, relaxations
from analytic_check.theories.covers.spans import Span
from analytic_check.theories.fitting import basin, krawczyk, learnability, relations
from analytic_check.theories.fitting import fit as fitting
from analytic_check.theories.fitting.fit import Fit, Interpolant, Weights
from analytic_check.theories.fitting.forcing import LinearForm
from analytic_check.theories.inequalities.inequality import ranges_on, require_nonnegative, rises
from analytic_check.theories.regions.patterns import Vanishing, signs_on_cells
from analytic_check.theories.regions.polytopes import Polytope
from analytic_check.theories.regions.regions import Judge, require_regions
from analytic_check.theories.taylor.line import is_narrow
from analytic_check.theories.volume import claim as volume_rule
from analytic_check.theories.volume import region_volume, shares
from analytic_check.theories.volume.null_sets import Steepness
from analytic_check.theories.volume.polytope_volume import volume

X, ZERO, ONE, W = build.inputs(1), Fraction(0), Fraction(1), build.weight("w", (), build.const(1))
BOX, SIDES, CONTEXT = (Interval(-ONE, ONE),), [["-1", "1"]], Context()
RANGES = {"by": "ranges", "facts": [], "cases": []}


def refused(reason):
    return pytest.raises(NotProved, match=reason)


def cover(*codes):
    return {"tree": binary_json(zlib.compress(bytes(codes)))}


def fit(network, *rows):
    return Fit(Problem.of_function(network, 1), ("w",), tuple(tuple(map(Fraction, row)) for row in rows))


def at_one(fit):
    return Interpolant(fit, Weights(np.ones(1), np.zeros(1), np.full(1, 1e-9)), np.array([0]), np.array([0]))


@pytest.fixture
def e():
    with AUTO.at(53, smooth=True) as enclosures:
        yield enclosures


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


@pytest.mark.parametrize("side", [between("1/3", 1), between(Fraction(1, 2**60), 1)], ids=["a third", "a long float"])
def test_the_ends_of_inner_cells_are_just_outside_them(e, side):
    cells = Cells((side,), np.arange(4)[:, None], np.full((4, 1), 2))
    for (cell,), lo, hi in zip(cells.boxes(), *(end.mid[:, 0].tolist() for end in cells.ends(e)), strict=True):
        assert cell.lo - 1e-14 < lo <= cell.lo and cell.hi <= hi < cell.hi + 1e-14


def test_a_deep_cell_beside_a_shallow_one_keeps_its_index():
    tree, first, second = Tree(BOX * 2), 1, 2
    tree.split(np.array([0]), np.array([0]))
    for level in range(70):
        _, first, _, second = tree.split(np.array([first, second]), np.array([0, level % 2]))
    assert tree.cells(np.array([first, second])).index[0, 0] == 2**70 - 1


@pytest.mark.parametrize("inputs", [2, 250])
def test_a_cover_remembers_the_axis_of_each_bisection(inputs):
    tree = Tree(BOX * inputs)
    tree.split(np.array([0]), np.array([inputs - 1]))
    ((_, cells),) = leaves(tree.box, field(tree.to_json(np.arange(3) > 0, np.zeros(3))))
    assert cells.depth[:, -1].tolist() == [1, 1]


@pytest.mark.parametrize(
    "graph, work, values, most",
    [(build.apply("exp", X), 300**2 * 201, 10**9, 300), (build.mul(build.const([2] * 99), X), 300**2 * 100, 10**9, 300)]
    + [(build.add(X, 1), 10**15, 300 * 3, 300)],
    ids=["functions", "products", "values"],
)
def test_a_precision_is_limited_by_the_work_and_the_memory_that_it_takes(graph, work, values, most, monkeypatch):
    monkeypatch.setattr(limits, "PRECISE_WORK", work)
    monkeypatch.setattr(limits, "PRECISE_BITS", values)
    assert field(most - 20).bits(graph) == most - 20
    with refused("limited"):
        field(most + 1).bits(graph)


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
    assert learnability.inequalities_at(point, ONE)[1] == 7


def test_the_bound_of_a_linear_form_is_rounded_up(e, monkeypatch):
    monkeypatch.setattr(LinearForm, "inverse", lambda *_: None)
    for name in ("norm", "solution_bound"):
        monkeypatch.setattr(krawczyk, name, lambda *_: math.nextafter(1, 2))
    found = LinearForm(X, X).bound(fit(W, (1, 1)), e, e.number(1), BOX, None)
    assert found >= Fraction(math.nextafter(1, 2)) ** 2


def test_the_neighbourhood_of_a_point_does_not_leave_a_flat_side():
    assert around((ONE,), (between(1, 1),), 64) == (between(1, 1),)


@pytest.mark.parametrize(
    "g, proof",
    [
        ("-x", {"by": "split", "axis": 0, "at": "0", "proofs": [RANGES] * 2}),
        ("-x", {"by": "monotonicity", "axis": 0, "rising": False, "defined": {}, "slope": RANGES, "face": RANGES}),
    ],
)
def test_an_inequality_that_fails_only_at_the_upper_end_is_refused(g, proof):
    with refused("ranges do not"):
        require_nonnegative(f(g), BOX, field(proof), CONTEXT)


@pytest.mark.parametrize("text, rising", [("(x + 1/2)^2", False), ("-(x - 3/2)^2", False), ("(x + 1)^2", True)])
def test_a_function_rises_from_the_lowest_start_to_the_highest_end(text, rising):
    assert rises(f(text), BOX, [X, f("x + 1")], (ONE,), AUTO) == rising


def test_a_branch_is_cut_off_only_at_the_lowest_threshold():
    g = build.where(build.add(X, f("1/2 - x")), X, 0)
    (lo,), (hi,) = ranges_on(g, BOX, (), AUTO)[g]
    assert (lo, hi) == (-1, 1)


def simple_zero(g, at, lo, hi):
    root = {"function": graph_json(X), "equals": graph_json(build.const(Fraction(at))), "near": [at, at]}
    count = {"analytic": {}, "witness": {"at": "0", "bits": 64}, "roots": [{**root, "orders": [1], "bits": 64}]}
    count["cells"] = [[{"to": "1", "order": 1, "degree": 2, "bits": 64}]]
    proof = {"by": "zeros", "zeros": [{"lo": lo, "hi": hi, "multiplicity": 1}], "count": count}
    require_nonnegative(f(g), BOX, field(proof), CONTEXT)


def test_a_simple_zero_is_harmless_only_exactly_at_an_end():
    simple_zero("1 + x", "-1", "-1", "-1")
    simple_zero("1 - x", "1", "1", "1")
    for lie in (("3/4 + x", "-3/4", "-1", "-1/2"), ("3/4 - x", "3/4", "1/2", "1")):
        with refused("changes sign"):
            simple_zero(*lie)


def test_digits_count_from_the_end_that_is_worse():
    assert not is_narrow(between(0, "1/9"), 1) and not is_narrow(between(-10, -9), 1)


def test_a_rate_takes_the_least_slope_on_a_cell_in_either_direction(e):
    cells = Cells.whole((between(1, 2),))
    for text, direction in (("x^2", 1), ("x^2", -1), ("-x^2", 1)):
        steepness = Steepness(f(text), [(Fraction(direction),)], 1)
        slopes = [part for part in steepness.coefficients(e, cells) if part[0] == 1]
        only_slopes = SimpleNamespace(order=1, coefficients=lambda *_, slopes=slopes: slopes)
        assert Steepness.constants(only_slopes, e, cells, ONE) == pytest.approx([1])


def test_no_coefficient_is_known_where_the_function_may_not_be_analytic(e, monkeypatch):
    unknown, known = (Span(e, *[e.floats(np.full((1, 1), value))] * 2) for value in (np.nan, 1.0))
    monkeypatch.setattr("analytic_check.theories.volume.null_sets.enclose", lambda *_: [unknown, known])
    found = list(Steepness(f("x^2"), [(ONE,)], 2).coefficients(e, Cells.whole(BOX)))
    assert len(found) == 3 and not any(span.finite().any() for *_, span in found)


def test_a_relu_that_is_on_in_a_whole_cell_has_that_pattern():
    with AUTO.at(53) as e:
        ramp = f("relu(x + 2)")
        assert signs_on_cells(next(relaxations([ramp], e, Cells.whole(BOX))), [ramp]).tolist() == [[1]]


def test_a_volume_is_measured_in_a_box_away_from_the_origin():
    assert volume(Polytope((between(1, 3),), ((-2, 1),), (False,))) == (1, 1)


def test_volumes_that_are_not_exact_add_up_end_by_end():
    assert region_volume.total([between(1, 2), between(4, 8)]) == (5, 10)
    tiny = Fraction(1, 3**3000)
    lo, hi = region_volume.total([Interval(1 + tiny, 2 + tiny)])
    assert 1 <= lo <= 1 + tiny and 2 + tiny <= hi < 2.1


def test_a_share_by_regions_keeps_the_doubt_about_each_volume(monkeypatch):
    monkeypatch.setattr(region_volume, "volume", lambda _: between("1/8", "1/4"))
    judge, steps = Judge(Problem.of_function(f("0*x"), 1), BOX, ZERO), [["cut", 0, "1/2"], ["good"], ["open"]]
    assert region_volume.share_by_regions(judge, field({"defined": {}, "steps": steps}), CONTEXT) == between(
        "1/8", "1/2"
    )


def test_the_ranges_in_a_region_have_an_upper_end():
    problem = Problem(f("tanh(x)"), 1, (Constraint(build.call(X, 1), "<="),))
    with refused("not shown to hold"):
        require_regions(problem, BOX, field({"steps": [["good", {"ranges": [[], []]}]]}), CONTEXT)


def test_a_relation_is_enclosed_all_the_way_to_the_labels(e):
    rows, label = fit(W, (0, -1)), build.element(build.inputs(2), 1)
    with refused("full rank"):
        relations.require_rows_fit(at_one(rows), [], np.array([0]), [build.power(label, 2)], e)
    assert relations.on_branches(fit(build.apply("relu", W), (0, 1)), e, e.number(1)) == W


def test_the_start_of_a_run_counts_towards_its_radius():
    root = {"dropped": [], "columns": [0], "correction": None, "log2_radius": -20, "centre": ["1"]}
    stated = {"verdict": "yes", "learned": ["w"], "data": [["0", "1"]]}
    context = Context(earlier=(SimpleNamespace(kind="interpolant", statement=stated, evidence=root),))
    statement = field({"box": SIDES, "step": "1/2", "radius": "3/2", "start": "1"})
    with refused("stay within"):
        basin.check(Problem.of_function(W, 1), statement, field({"jacobian_norm": "1", "contraction": "1/2"}), context)


def test_a_witness_names_a_column_that_exists():
    witness = field({"element": 0, "x": ["0"], "bits": 64, "column": 1})
    with refused("limited"):
        learnability.require_unlearnable(at_one(fit(W, (0, 1))), BOX, witness, CONTEXT)


def test_a_rate_bounds_the_share_by_its_value_at_eps():
    def claim(hi):
        statement = {
            "box": SIDES,
            "eps": "1/100",
            "volume": {"lo": "0", "hi": hi},
            "rate": {"constant": "2", "order": 1},
        }
        evidence = {"rate": {"element": 0, "directions": [["1"]], "cover": cover(0)}}
        return certify(Problem.of_function(X, 1), "volume", statement, evidence)

    assert claim("1/50").kind == "volume"
    with refused("upper bound"):
        claim("1/200")


def test_the_shares_of_all_batches_of_cells_add_up():
    sublevel = SimpleNamespace(on=lambda *_: np.array([[shares.WHOLE // 4], [shares.WHOLE // 2]]))
    assert volume_rule._by_cells(sublevel, BOX, field(cover(8, 0, 1)), CONTEXT) == between("1/4", "1/2")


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


def share_of(h, box, eps):
    with AUTO.at(53) as e:
        return shares.Sublevel(h, ["<="], eps, Vanishing.none(h)).on(e, Cells.whole(box))[:, 0] / shares.WHOLE


def test_a_slight_slope_and_the_rounding_of_a_cell_count_as_error():
    least, most = share_of(read_expression("x[0] + x[1]/100")[0], BOX * 2, ONE)
    assert least <= 1 - 1 / 800 <= most
    tiny, third = Fraction(1, 2**46), Fraction(1, 3)
    for share in (Fraction(1, 10), Fraction(9, 10)):
        sliver = (Interval(third, third + tiny),)
        with AUTO.at(53) as e:
            relaxed = next(relaxations([X], e, Cells.whole(sliver)))
            relaxed.forms[X].slope_norm.mid[...] *= 2
            relaxed.forms[X].slopes.mid[...] *= 2
            sublevel = shares.Sublevel(X, ["<="], third + share * tiny, Vanishing.none(X))
            least, most = sublevel.of_run(relaxed, Cells.whole(sliver))[:, 0] / shares.WHOLE
        assert least <= share <= most


def test_the_part_of_a_cube_below_a_plane_is_rounded_outwards(e):
    lo, hi = shares._below(e, np.ones((1, 1)), Balls(np.zeros(1), np.full(1, 1 / 3)))[:, 0]
    assert 0 <= Fraction(shares.WHOLE, 3) - int(lo) < 2 and 0 <= int(hi) - Fraction(2 * shares.WHOLE, 3) < 2


def test_a_logarithm_is_fatal_only_if_its_own_elements_are_all_chosen():
    pair = build.concat([X, X])
    logs = build.apply("log", pair)
    assert shares.fatal_operations(build.gather([pair, logs], [0, 1, 2])) == []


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


def test_a_value_that_only_reaches_eps_does_not_exceed_it():
    least, most = share_of(f("relu(x)"), BOX, ZERO)
    assert least <= 1 / 2 <= most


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


def test_an_enclosure_that_ends_at_zero_holds_it():
    assert is_narrow(between(0, "1/10"), 1) and is_narrow(between("-1/10", 0), 1)


def test_a_radius_that_was_shown_does_not_vouch_for_a_larger_one():
    def claim(radius):
        statement = {"at": ["0"], "direction": ["1"], "order": 0, "digits": 5, "verdict": "analytic", "entire": False}
        statement |= {"coefficients": [{"lo": "1", "hi": "1"}], "radius": radius}
        return certify(Problem.of_function(f("1/(1 - x)"), 1), "taylor", statement, {"bits": 64, "radius_bits": 64})

    assert claim("1/2").kind == "taylor"
    with refused("radius"):
        claim("2")


def test_the_precision_of_a_jacobian_pays_for_its_rows_and_its_inverse(monkeypatch):
    def note(_, *graphs, times=1):
        raise NotProved(f"{times} evaluations")

    monkeypatch.setattr(Field, "bits", note)
    root = {"dropped": [1], "columns": [0], "correction": None, "log2_radius": -20, "centre": ["1"], "bits": 64}
    rows = fit(W, (0, 1), (1, 1))
    with refused("3 evaluations"):
        certify(rows.problem, "interpolant", {"verdict": "yes", **rows.to_json()}, root)
    with refused("3 evaluations"):
        learnability.require_unlearnable(at_one(rows), BOX, field({"element": 0, "x": ["0"], "bits": 64}), CONTEXT)
