"""Each hypothesis of these rules is needed."""

import zlib
from fractions import Fraction

import numpy as np
import pytest
from shorthand import f, field

from analytic_check import limits
from analytic_check.backends import reals
from analytic_check.backends.choice import AUTO
from analytic_check.elaborate.evidence import Context
from analytic_check.errors import InputError, NotProved
from analytic_check.kernel.fields import binary_json
from analytic_check.network import build
from analytic_check.network.interpreter import run
from analytic_check.network.problem import Constraint, Problem
from analytic_check.numbers import Interval
from analytic_check.readers.expressions import read_expression
from analytic_check.theories.audit.holding import require_holds
from analytic_check.theories.covers.cells import Cells
from analytic_check.theories.covers.relaxing import relaxations
from analytic_check.theories.regions.affine import Affine, Forms
from analytic_check.theories.regions.patterns import require_vanishing, signs_on_cells
from analytic_check.theories.regions.polytopes import Polytope
from analytic_check.theories.regions.regions import require_regions

X = build.inputs(1)
ONE = Fraction(1)


BOX = (Interval(-ONE, ONE),)
CONTEXT = Context()


def refused(reason):
    return pytest.raises(NotProved, match=reason)


@pytest.fixture
def e():
    with AUTO.at(53, smooth=True) as enclosures:
        yield enclosures


ZERO = Fraction(0)


ONE_CELL = {"tree": binary_json(zlib.compress(bytes(1)))}
EXACT = {"cuts": []}


def relaxed(e, *roots):
    return next(relaxations(roots, e, Cells.whole(BOX)))


ONE_FALSE = Problem(build.concat([build.add(X, 2), build.apply("tanh", X)]), 1, (Constraint(build.call(X, 2), ">="),))


W = build.weight("w", ())


SIDE = Interval(Fraction(-1), Fraction(1))


def other_refused(reason):
    return pytest.raises((NotProved, InputError), match=reason)


def problem(text, relation="="):
    return Problem(f(text), 1, (Constraint(build.call(X, 1), relation),))


ARB = reals.arb_reals()


@pytest.fixture(autouse=True)
def precision():
    with ARB.precision(64), np.errstate(all="ignore"):
        yield


def affine(f):
    forms = run(f, Affine(), {X: Forms.of([[Fraction(0)], [Fraction(1)]])})
    return [Fraction(n, forms.denominator) for n in forms.written(2)[:, 0]] if forms.known[0] else None


def test_a_relu_that_is_on_in_a_whole_cell_has_that_pattern():
    with AUTO.at(53) as e:
        ramp = f("relu(x + 2)")
        assert signs_on_cells(next(relaxations([ramp], e, Cells.whole(BOX))), [ramp]).tolist() == [[1]]


def test_the_ranges_in_a_region_have_an_upper_end():
    problem = Problem(f("tanh(x)"), 1, (Constraint(build.call(X, 1), "<="),))
    with refused("not shown to hold"):
        require_regions(problem, BOX, field({"steps": [["good", {"ranges": [[], []]}]]}), CONTEXT)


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
        require_regions(ONE_FALSE, BOX, field(evidence), CONTEXT)


def test_a_node_with_one_curved_element_is_not_affine_in_a_region():
    with refused("not shown to hold"):
        require_regions(ONE_FALSE, BOX, field({"steps": [["good", {"ranges": [[]] * 4}]]}), CONTEXT)


@pytest.mark.parametrize(
    "h, steps, reason",
    [
        (build.add(build.weight("v", (), build.const(1)), W), [], "other weights"),
        ("x + 2", [], "leave out a region"),
        ("x + 2", [["good"], ["good"]], "belongs to no region"),
        ("x - 2", [["good"]], "not shown to hold"),
    ],
)
def test_regions_are_all_there_and_all_good(h, steps, reason):
    with other_refused(reason):
        require_holds(problem(h, ">="), (SIDE,), (), field({"regions": {"steps": steps}}), Context())


def test_a_partition_has_a_limited_number_of_steps(monkeypatch):
    monkeypatch.setattr(limits, "REGION_STEPS", 0)
    with other_refused("limited"):
        require_holds(problem("x + 2", ">="), (SIDE,), (), field({"regions": {"steps": [["good"]]}}), Context())


def test_a_pattern_names_an_element():
    with other_refused("names no element"):
        require_vanishing(X, {}, (SIDE,), field({"elements": [], "identity": EXACT}), Context())


def test_a_cut_lies_in_its_region_and_no_multiplier_is_negative():
    polytope = Polytope((SIDE,), ((0, 1), (1, 1)), (False, False))
    for at in (-2, 2):
        with other_refused("misses"):
            polytope.cut(0, Fraction(at))
    assert [part.box for part in polytope.cut(0, SIDE.lo)] == [(Interval(SIDE.lo, SIDE.lo),), (SIDE,)]
    assert polytope.read_multipliers(field([[0, "0"]])) == {0: 0}
    with other_refused("negative multiplier"):
        polytope.read_multipliers(field([[0, "1"], [1, "-1"]]))


@pytest.mark.parametrize(
    "text, form",
    [
        ("(x + 1)/2 + 3*x", ["1/2", "7/2"]),
        ("(x - x + 2)*(x + 1)", [2, 2]),
        ("(x - x + 2)^-1", ["1/2", 0]),
        ("(x - x)^2", [0, 0]),
        *((text, None) for text in ("(x + 1)*x", "x^2", "sin(x)*2", "2*sin(x)", "x + pi", "(x - x + 2)^(1/2)")),
        ("(x - x)^-1", None),
    ],
)
def test_an_affine_form_is_known_only_for_an_affine_function(text, form):
    f = read_expression(text)[0]
    products = [build.matmul(f, build.const(1), (1, 1, 1)), build.matmul(build.const(1), f, (1, 1, 1))]
    assert [affine(g) for g in (f, *products)] == [form and list(map(Fraction, form))] * 3


def test_affine_forms_refuse_curves_and_numbers_that_are_too_long(monkeypatch):
    assert affine(build.matmul(X, X, (1, 1, 1))) is None
    one = Forms.of([[Fraction(1)] * 3])
    assert Affine().switched(np.array([-1, 0, 1]), one, one).known.tolist() == [True, False, True]
    long = [read_expression(text)[0] for text in ("(x - x + 3)^-99", "-2^40*(2^40*x)", "(x/2^40)/2^40")]
    monkeypatch.setattr(limits, "NUMBER_BITS", 64)
    for function in long:
        with pytest.raises(NotProved, match="too long"):
            affine(function)
