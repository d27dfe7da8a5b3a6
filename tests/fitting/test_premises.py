"""The rules leave the premises that their lemmas need, and refuse choices that no certificate can spell."""

import pickle
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

from analytic_check.backends.choice import AUTO
from analytic_check.elaborate.interpolant import numerics_at
from analytic_check.errors import InputError, NotProved
from analytic_check.kernel import Domain, Zero
from analytic_check.network import build
from analytic_check.network.graph import without_values
from analytic_check.network.problem import Constraint, Problem
from analytic_check.numbers import Interval
from analytic_check.theories.audit.margin import HasMargin
from analytic_check.theories.fitting import (
    Fit,
    Interpolant,
    LinearForm,
    Weights,
    basin,
    conflicts,
    existence,
    interpolant,
    learnability,
    learned,
    relations,
)
from analytic_check.theories.fitting.existence import Fits, Obeys
from analytic_check.theories.violation import Holds

ZERO, ONE, TWO = map(Fraction, range(3))
X, ROW, BOX = build.inputs(1), build.inputs(2), (Interval(-ONE, ONE),)
V, W = (build.weight(name, (), build.const(1)) for name in "vw")
Y = build.call(X, 1)
PROBLEM = Problem(build.mul(build.mul(V, W), X), 1, (Constraint(build.sub(Y, X)), Constraint(build.sub(Y, 5), "<=")))
FIT = Fit(PROBLEM, ("w",), ((ONE, ONE), (TWO, TWO)))
POINT = Interpolant(FIT, Weights(np.ones(1), np.zeros(1), np.full(1, 1e-9)), np.array([0]), np.array([0]))
KEPT, ALL, NUMERICS = Fits(POINT, frozenset({0})), Fits.all_data(POINT), numerics_at(53)
DIAGONAL = build.sub(build.element(ROW, 1), build.element(ROW, 0))
FORM = LinearForm(X, build.mul(build.sub(build.mul(V, W), 1), X))
NEARLY = learned.NearlyZero(POINT, BOX, ONE, 0, ZERO)
OFF = conflicts.Conflict(replace(FIT, rows=((ONE, ONE), (ZERO, ONE))), frozenset({1}))


def for_all_w(h, box=FIT.box):
    return Zero(without_values(h, ["w"]), Domain(box))


def test_each_step_to_an_interpolant_rests_on_the_one_before():
    h = relations.along(DIAGONAL, PROBLEM)
    combined = for_all_w(relations.combined_residuals(FIT, [1, 0], [TWO], ZERO))
    assert existence.by_combination(ALL, KEPT.equations, [1, 0], [TWO], NUMERICS).premises == (KEPT, combined)
    assert existence.by_relations(ALL, KEPT.equations, [DIAGONAL], NUMERICS).premises == (KEPT, Obeys(POINT, DIAGONAL))
    assert existence.by_relations(KEPT, ALL.equations, [], NUMERICS).premises == (ALL,)
    assert existence.by_architecture(Obeys(POINT, DIAGONAL), False, NUMERICS).premises == (for_all_w(h),)
    step = existence.by_anchors(Obeys(POINT, DIAGONAL), False, lambda _: FORM, [0], NUMERICS)
    assert step.premises == (KEPT, for_all_w(build.sub(h, FORM.value)))


def test_a_conflict_needs_its_law_for_all_learned_weights():
    box, free = OFF.fit.box, without_values(PROBLEM.h, ["w"])
    assert conflicts.by_relation(OFF, DIAGONAL, AUTO).premises == (for_all_w(relations.along(DIAGONAL, PROBLEM), box),)
    assert conflicts.by_constraint(OFF, 0, BOX, AUTO).premises == (Holds(free, Domain(BOX), ("=", "<=")),)
    combined = relations.combined_residuals(OFF.fit, [1], [], -ONE)
    assert conflicts.by_combination(OFF, [1], [], -ONE).premises == (for_all_w(combined, box),)


def test_learning_needs_every_element_defined_and_satisfied():
    equality, margin = learned.by_elements(learned.Learned(POINT, BOX, ONE)).premises
    assert equality == NEARLY and isinstance(margin, HasMargin) and margin.radius > 1 and margin.learned == {"w"}
    defined = learned.DefinedNear(POINT, Domain(BOX), ONE, NEARLY.h, None)
    assert learned.by_identity(NEARLY).premises == (for_all_w(NEARLY.h, BOX), defined)
    equal = for_all_w(build.sub(NEARLY.h, FORM.value), (Interval(-ONE, TWO),))
    assert learned.by_features(NEARLY, FORM, NUMERICS).premises == (equal, replace(defined, linear=FORM))


def test_a_manifold_and_a_basin_need_an_interpolant():
    point = replace(POINT, weights=replace(POINT.weights, centre=np.full(1, 2.0)))
    step = learnability.by_witness(learnability.Unlearnable(point, BOX), 0, (ONE,), None, NUMERICS)
    assert step.premises == (Fits.all_data(point),)
    point = replace(POINT, fit=replace(FIT, rows=FIT.rows[:1]))
    step = basin.by_contraction(basin.Converges(point, ONE, ONE, ONE / 100), TWO, ONE / 2, NUMERICS)
    assert step.premises == (Fits.all_data(point),)


def test_a_point_is_a_value_that_nobody_can_change():
    centre = np.ones(1)
    point = replace(POINT, weights=replace(POINT.weights, centre=centre))
    centre[0] = 2
    assert point == POINT != replace(POINT, weights=replace(POINT.weights, centre=centre))
    for copy in point, pickle.loads(pickle.dumps(point)):
        assert copy == POINT != replace(copy, equations=np.array([1]))
        for array in copy.weights.centre, copy.weights.radii, copy.equations, copy.columns:
            with pytest.raises(ValueError, match="WRITEABLE"):
                array.flags.writeable = True


def with_inverse(guess):
    return existence.by_krawczyk(KEPT, NUMERICS._replace(invert=lambda _: np.array(guess)), 53)


REFUSALS = [
    ("only the kept", lambda: existence.by_krawczyk(ALL, NUMERICS, 53)),
    ("full rank", lambda: with_inverse([[0.0]])),
    ("full rank", lambda: with_inverse([[np.nan]])),
    ("full rank", lambda: with_inverse([[1.0], [1.0]])),
    ("own column", lambda: replace(POINT, equations=np.array([-1]))),
    ("own column", lambda: replace(POINT, equations=np.array([0, 1]))),
    ("not a cube", lambda: replace(POINT, weights=replace(POINT.weights, radii=np.zeros(1)))),
    ("no number", lambda: replace(POINT, weights=replace(POINT.weights, centre=np.ones(2)))),
    ("each row", lambda: replace(FIT, rows=((ONE,),))),
    ("does not imply", lambda: existence.by_combination(ALL, KEPT.equations, [0, 0], [ONE], NUMERICS)),
    ("no such equation", lambda: existence.by_anchors(Obeys(POINT, DIAGONAL), False, lambda _: FORM, [-1], NUMERICS)),
    ("a row alone", lambda: conflicts.by_relation(OFF, build.mul(W, DIAGONAL), AUTO)),
    ("two different", lambda: FIT.vanishes(build.weight("w", (), build.const(2)), BOX)),
    ("no row", lambda: replace(OFF, rows=frozenset())),
    ("no row", lambda: replace(OFF, rows=frozenset({-1}))),
    ("enforced there", lambda: conflicts.by_constraint(OFF, 0, (), AUTO)),
    ("may be larger", lambda: interpolant.by_distance(interpolant.NearStored(POINT, ZERO), AUTO)),
    ("may be larger", lambda: replace(NEARLY, bound=-ONE)),
    ("within the radius", lambda: learned.from_larger_radius(learned.Learned(POINT, BOX, TWO), ONE)),
    ("outside the box", lambda: basin.by_witness(basin.Violated(POINT, (), ZERO), (ONE,), NUMERICS)),
    ("other data", lambda: interpolant.interpolant(PROBLEM, {**OFF.fit.to_json(), "verdict": "yes"}, lambda _: POINT)),
]


@pytest.mark.parametrize("reason, attempt", REFUSALS)
def test_a_wrong_choice_is_refused(reason, attempt):
    with pytest.raises((NotProved, InputError), match=reason):
        attempt()


def test_labels_give_no_values_of_a_constraint_at_other_inputs():
    shifted = Problem(PROBLEM.network, 1, (Constraint(build.sub(Y, build.call(build.add(X, 1), 1))),))
    goal = replace(NEARLY, point=replace(POINT, fit=replace(FIT, problem=shifted)))
    with pytest.raises(NotProved, match="another input"):
        learned.by_features(goal, FORM, NUMERICS)
