"""Each hypothesis of these rules is needed."""

import zlib
from fractions import Fraction

import pytest
from shorthand import f, field

from analytic_check import limits
from analytic_check.backends.choice import AUTO
from analytic_check.elaborate.evidence import Context
from analytic_check.elaborate.regions import by_regions
from analytic_check.errors import NotProved
from analytic_check.kernel import Domain, Zero
from analytic_check.kernel.fields import binary_json
from analytic_check.network import build
from analytic_check.numbers import Interval
from analytic_check.theories.covers.cells import Cells
from analytic_check.theories.covers.relaxing import relaxations
from analytic_check.theories.regions import rules
from analytic_check.theories.regions.classifier import Good
from analytic_check.theories.regions.partition import Cut, Empty, Settle, Split
from analytic_check.theories.regions.patterns import Vanishing, signs_on_cells, zero_under
from analytic_check.theories.regions.polytopes import Polytope
from analytic_check.theories.violation import Holds

X = build.inputs(1)
ZERO, ONE = Fraction(0), Fraction(1)
SIDE = Interval(-ONE, ONE)
BOX = (SIDE,)
ONE_CELL = {"tree": binary_json(zlib.compress(bytes(1)))}
ONE_FALSE = build.concat([build.add(X, 2), build.apply("tanh", X)])


def refused(reason):
    return pytest.raises(NotProved, match=reason)


def holds(h, relation=">="):
    return Holds(f(h), Domain(BOX), (relation,) * f(h).size)


def replay(goal, evidence):
    return by_regions(goal, field(evidence), Context())


def relaxed(e, *roots):
    return next(relaxations(roots, e, Cells.whole(BOX)))


def test_a_relu_that_is_on_in_a_whole_cell_has_that_pattern():
    with AUTO.at(53) as e:
        ramp = f("relu(x + 2)")
        assert signs_on_cells(next(relaxations([ramp], e, Cells.whole(BOX))), [ramp]).tolist() == [[1]]


def test_the_ranges_in_a_region_have_an_upper_end():
    with refused("not shown to hold"):
        replay(holds("tanh(x)", "<="), ({"steps": [["good", {"ranges": [[], []]}]]}))


def test_a_choice_that_may_go_either_way_has_no_pattern():
    choice = build.where(X, 1, 2)
    with AUTO.at(53) as e:
        assert signs_on_cells(relaxed(e, choice), [choice]).tolist() == [[0]]


def test_only_a_strict_wall_with_a_positive_multiplier_empties_a_polytope():
    polytope = Polytope(BOX, ((0, 1), (0, -1)), (True, False))
    assert polytope.is_empty({0: ONE, 1: ONE})
    assert not polytope.is_empty({}) and not polytope.is_empty({0: ZERO})
    assert polytope.cut(0, ONE)[1].box == (Interval(ONE, ONE),)


@pytest.mark.parametrize("evidence", [{"cover": ONE_CELL, "patterns": []}, {"steps": [["good"]]}])
def test_every_element_holds_in_a_region(evidence):
    with refused("not shown"):
        replay(holds(ONE_FALSE), (evidence))


def test_a_node_with_one_curved_element_is_not_affine_in_a_region():
    with refused("not shown to hold"):
        replay(holds(ONE_FALSE), ({"steps": [["good", {"ranges": [[]] * 4}]]}))


@pytest.mark.parametrize(
    "h, steps, reason",
    [
        (build.add(build.weight("v", (), build.const(1)), build.weight("w", ())), [], "other weights"),
        ("x + 2", [], "leave out a region"),
        ("x + 2", [["good"], ["good"]], "belongs to no region"),
        ("x - 2", [["good"]], "not shown to hold"),
    ],
)
def test_regions_are_all_there_and_all_good(h, steps, reason):
    with refused(reason):
        replay(holds(h), {"steps": steps})


def test_a_partition_has_a_limited_number_of_steps(monkeypatch):
    monkeypatch.setattr(limits, "REGION_STEPS", 0)
    with refused("limited"):
        replay(holds("x + 2"), {"steps": [["good"]]})


@pytest.mark.parametrize("elements", [[], [-1], [1]])
def test_a_pattern_names_an_element(elements):
    with refused("names no element"):
        zero_under(X, {}, BOX, elements)


def test_a_cut_lies_in_its_region_and_no_multiplier_is_negative():
    polytope = Polytope((SIDE,), ((0, 1), (1, 1)), (False, False))
    for at in (-2, 2):
        with refused("misses"):
            polytope.cut(0, Fraction(at))
    assert [part.box for part in polytope.cut(0, SIDE.lo)] == [(Interval(SIDE.lo, SIDE.lo),), (SIDE,)]
    assert polytope.upper_bound((0, 1), {0: ZERO}) == 1
    with refused("negative multiplier"):
        polytope.upper_bound((0, 1), {0: -ONE})


@pytest.mark.parametrize(
    "steps, reason",
    [
        ([Cut(-1, ZERO), Good(), Good()], "no axis"),
        ([Empty({})], "is empty"),
        ([Split(0), Empty({-1: ONE}), Good()], "no half-space"),
        ([Split(-1), Good(), Good()], "not waiting"),
        ([Settle([(0, -1, {})]), Good()], "sign is kept"),
        ([Settle([(0, 0, {})]), Good()], "1 or -1"),
        ([Good()], "before its signs"),
        ([Split(0), "open", Good()], "not shown to be good"),
        ([Split(0), Good(), Good()], "not shown to hold"),
    ],
)
def test_no_steps_prove_a_false_inequality(steps, reason):
    with refused(reason):
        rules.by_partition(holds("x"), steps, AUTO)


@pytest.mark.parametrize("count, reason", [(1, "lack an entry"), (3, "too many")])
def test_the_ranges_have_one_entry_for_each_end(count, reason):
    assert not rules.by_partition(holds("exp(x)"), [Good(ranges=[[{}] * 2])], AUTO).premises
    with refused(reason):
        rules.by_partition(holds("exp(x)"), [Good(ranges=[[{}] * count])], AUTO)


def test_an_element_that_is_said_to_vanish_is_left_to_prove():
    goal = holds("tanh(x)", "=")
    zero = Zero(goal.f, goal.domain)
    assert rules.by_partition(goal, [Good([[0]])], AUTO).premises == (zero,)
    vanishing = Vanishing(goal.f, ((b"", (0,)),))
    assert rules.by_patterns(goal, vanishing).premises == (rules.HoldsUnlessListed(goal, vanishing, goal.domain), zero)


@pytest.mark.parametrize(
    "h, signs, reason",
    [("relu(-x)", b"\1", "another function"), ("relu(x)", b"", "pattern"), ("relu(x)", b"\2", "pattern")],
)
def test_the_patterns_are_those_of_the_function(h, signs, reason):
    with refused(reason):
        rules.by_patterns(holds("relu(x)", "="), Vanishing(f(h), ((signs, (0,)),)))
