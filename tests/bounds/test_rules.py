"""Each hypothesis of these rules is needed, and nothing that a search holds can change their facts."""

from dataclasses import FrozenInstanceError, replace
from fractions import Fraction

import numpy as np
import pytest
from shorthand import between, f

from analytic_check.backends.choice import AUTO
from analytic_check.errors import NotProved
from analytic_check.kernel import Defined, Domain, Zero
from analytic_check.network import build
from analytic_check.theories.bounds import Bounded, Scale, Violation, by_cell_bounds, forms, lower, measured, upper
from analytic_check.theories.covers import PRECISIONS, Cells
from analytic_check.theories.violation import Holds

X, BOX = build.inputs(1), (between(0, 2),)
SIZE = Violation(X, ("=",))
HALVED = np.array([len(PRECISIONS), 0, 0])


def cells(index, depth, box=BOX):
    return Cells(box, np.array(index)[:, None], np.array(depth)[:, None])


def bounds(some, violation=SIZE, observe=lambda *_: None):
    return measured(violation, some, 53, AUTO, observe)


def bounded(hi, *facts, codes=HALVED):
    goal = Bounded(SIZE, Domain(BOX), Fraction(hi))
    return by_cell_bounds(goal, codes, [fact.conclusion for fact in facts]).given(*facts)


def test_a_scale_reads_a_bound_from_its_base():
    assert Scale(Fraction(1), 1).reading(Fraction(7)) == 3 and Scale(Fraction(1), 1).bound(3.0) == 7


def test_the_violation_is_that_of_the_worst_element():
    violation = Violation(build.concat([X, build.add(X, 5)]), ("=", "="))
    assert bounds(Cells.whole(BOX), violation).conclusion.readings == pytest.approx([7])


def test_each_bound_stays_with_its_own_cell(monkeypatch):
    monkeypatch.setattr("analytic_check.theories.covers.relaxing._FLOATS_PER_NODE", 1)
    assert bounds(cells([0, 1], [1, 1])).conclusion.readings == pytest.approx([1, 2])


def test_the_leaves_may_come_from_batches_of_any_depth():
    assert not bounded("2.1", bounds(cells([0], [1])), bounds(cells([5, 1], [70, 1]))).premises


@pytest.mark.parametrize(
    "some, violation",
    [
        (cells([0, 1], [1, 1]), SIZE),
        (cells([0], [1]), SIZE),
        (cells([0, 1], [1, 2]), SIZE),
        (cells([0, 3], [1, 8]), SIZE),
        (cells([0, 1], [1, 1]).centres(), SIZE),
        (cells([0, 1], [1, 1], (between(0, 1),)), SIZE),
        (cells([0, 1], [1, 1]), Violation(f("x/2"), ("=",))),
        (cells([0, 1], [1, 1]), Violation(X, (">=",))),
        (cells([0, 1], [1, 1]), replace(SIZE, scale=Scale(Fraction(1)))),
    ],
    ids=["too high", "a gap", "another depth", "a longer name", "centres", "box", "function", "relation", "scale"],
)
def test_bounds_on_cells_prove_only_what_was_measured(some, violation):
    with pytest.raises(NotProved):
        bounded("1.6", bounds(some, violation))


def test_a_cell_outside_the_box_cannot_pass_for_one_inside():
    with pytest.raises(NotProved):
        bounded("1.6", bounds(cells([0, -1], [1, 2])))


def test_a_leaf_cannot_pass_by_the_start_of_its_name():
    """The deep leaves at the right end are named 254 and 255 in their low bytes, as two cells of depth 7 are."""
    halve = len(PRECISIONS)
    codes = np.array([halve, *[0, halve] * 7, 0, 0])
    shallow = bounds(cells([2**k - 2 for k in range(1, 8)] + [127], [*range(1, 8), 7]))
    with pytest.raises(NotProved):
        by_cell_bounds(Bounded(SIZE, Domain(BOX), Fraction(9)), codes, [shallow.conclusion])


def test_bounds_that_no_rule_gave_are_left_to_prove():
    forged = replace(bounds(cells([0, 1], [1, 1])).conclusion, floats=np.zeros(2).tobytes())
    assert by_cell_bounds(Bounded(SIZE, Domain(BOX), Fraction(1)), HALVED, [forged]).premises == (forged,)


def test_neither_the_observer_nor_the_holder_can_change_a_bound(monkeypatch):
    monkeypatch.setattr("analytic_check.theories.covers.relaxing._FLOATS_PER_NODE", 1)
    some = cells([0, 1], [1, 1])

    def meddle(relaxed, readings):
        some.index.flags.writeable = True
        some.index[:], readings[:] = 0, 0
        relaxed.forms.clear()

    known = bounds(some, observe=meddle).conclusion
    assert known.readings == pytest.approx([1, 2])
    with pytest.raises(ValueError, match="WRITEABLE"):
        known.readings.flags.writeable = True
    with pytest.raises(FrozenInstanceError):
        known.violation = Violation(f("9*x"), ("=",))


def test_what_follows_from_a_bound_rests_on_it():
    known = Bounded(SIZE, Domain(BOX), Fraction(3))
    defined, holds = upper.defined(known), upper.holds(known)
    assert (defined.conclusion, holds.conclusion) == (Defined(X, Domain(BOX)), Holds(X, Domain(BOX), ("=",), 3))
    assert defined.premises == holds.premises == (known,)


@pytest.mark.parametrize(
    "text, relation, lo, is_true",
    [
        ("x", "=", 1, True),
        ("-x", ">=", 1, True),
        ("x", "=", 2, False),
        ("x", ">=", 1, False),
        ("log(-x)", "=", 1, False),
    ],
)
def test_a_lower_bound_is_reached_at_its_point(text, relation, lo, is_true):
    goal = lower.Reaches(f(text), (Fraction(1),), (relation,), Fraction(lo))
    if is_true:
        assert not lower.by_value(goal, 128, AUTO).premises
    else:
        with pytest.raises(NotProved):
            lower.by_value(goal, 128, AUTO)


def test_another_form_is_defined_equal_and_bounded_and_has_the_size():
    goal, form = Holds(X, Domain(BOX), ("=",), 3), f("abs(x)")
    needed = Defined(form, goal.domain), Zero(build.sub(X, form), goal.domain), replace(goal, f=form)
    assert forms.by_equal_form(goal, form).premises == needed
    with pytest.raises(NotProved):
        forms.by_equal_form(goal, build.concat([X, X]))


def test_only_the_argument_of_a_root_is_kept_from_going_negative():
    assert forms.with_safe_roots(build.power(X, 3)) == build.power(X, 3)
    assert forms.with_safe_roots(f("sqrt(x)")) == f("sqrt(relu(x))")
