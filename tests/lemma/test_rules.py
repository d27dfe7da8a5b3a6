"""Each rule of lemmas refuses a false goal, or hands on a false premise."""

from fractions import Fraction
from itertools import product

import numpy as np
import pytest

from analytic_check.elaborate.covers import cover_json, covered
from analytic_check.elaborate.evidence import Context
from analytic_check.errors import InputError, NotProved
from analytic_check.kernel import Domain, Field, Hypothesis, Nonnegative, StrictSign, Undefined, Zero
from analytic_check.network import build
from analytic_check.network.problem import Problem
from analytic_check.numbers import REALS, Interval
from analytic_check.readers.logic import read_lemma
from analytic_check.search.plain import sample
from analytic_check.theories.lemma import (
    DEFINED,
    MOVING,
    NEGATIVE,
    POSITIVE,
    UNDEFINED,
    ZERO,
    All,
    Atom,
    Entails,
    Some,
    cells,
    logic,
    rewriting,
    sequent,
    two_points,
)

U, V = (build.element(build.inputs(2), i) for i in range(2))
PLANE = Domain((REALS, REALS))
GRID = (-2, -1, -0.5, 0, 0.5, 1, 2)


def goal(statement, *hypotheses, box=None):
    """In the variables u and v."""
    _, _, (lemma, *assumed) = read_lemma("u = v", [statement, *hypotheses])
    found = sequent(Problem.of_variables(2), lemma, tuple(assumed))
    sides = box and tuple(Interval(Fraction(lo), Fraction(hi)) for lo, hi in box)
    return Entails(Domain(sides), found.assumptions, found.conclusion) if box else found


def holds(condition, points):
    if isinstance(condition, Atom):
        values = sample(condition.f, points)[:, 0]
        flags = np.select([~np.isfinite(values), values > 0, values < 0], [UNDEFINED, POSITIVE, NEGATIVE], ZERO)
        return flags & condition.signs > 0
    parts = np.array([holds(part, points) for part in condition.parts], bool).reshape(-1, len(points))
    return parts.all(axis=0) if isinstance(condition, All) else parts.any(axis=0)


def fails_on_grid(entailment):
    points = np.array(list(product(*([x for x in GRID if side.holds(x)] for side in entailment.domain.box))), float)
    return (holds(All(entailment.assumptions), points) & ~holds(entailment.conclusion, points)).any()


def relu(t):
    return build.apply("relu", t)


STEP, WHERE = build.apply("step", U), build.where(U, 1, -1)
ONE_VARIABLE = Domain((REALS,)), build.inputs(1)
ROOT_LEMMA = Entails(ONE_VARIABLE[0], (Atom(ONE_VARIABLE[1], POSITIVE),), Atom(build.sqrt(ONE_VARIABLE[1]), POSITIVE))
SQUARE_LEMMA = Entails(ONE_VARIABLE[0], (), Atom(build.power(ONE_VARIABLE[1], 2), ZERO | POSITIVE))
RECIPROCAL = build.neg(build.div(1, MOVING))

# Each goal is false, and the premise at that place is the only one that is.
NEEDED = {
    "first conjunct": (logic.by_conjunction, goal("u > 0 and v^2 >= 0"), (), 0),
    "last conjunct": (logic.by_conjunction, goal("v^2 >= 0 and u > 0"), (), 1),
    "disjunct": (logic.by_disjunction, goal("u > 0 or u < 0"), (0,), 0),
    "disjunct beside an undefined one": (logic.by_disjunction, goal("u = 1 or 1/u != 0"), (0,), 0),
    "first alternative": (logic.by_alternatives, goal("u > 0", "u < 0 or u > 1"), (0,), 0),
    "last alternative": (logic.by_alternatives, goal("u > 0", "u > 1 or u < 0"), (0,), 1),
    "weakened": (logic.by_weakening, goal("u > 0", "v > 0"), (0,), 0),
    "cut": (logic.by_cut, goal("u > 0"), (Atom(U, POSITIVE),), 0),
    "after a cut": (logic.by_cut, goal("u > 0"), (Atom(U, DEFINED),), 1),
    "case": (logic.by_cases, goal("u > 0"), (Atom(U, ZERO | NEGATIVE),), 0),
    "undefined case": (logic.by_cases, goal("u >= 0"), (Atom(build.sqrt(U), DEFINED),), 1),
    "first set of signs": (logic.by_intersection, goal("u^2 = 0"), (ZERO | NEGATIVE, ZERO | POSITIVE), 0),
    "second set of signs": (logic.by_intersection, goal("u^2 = 0"), (ZERO | POSITIVE, ZERO | NEGATIVE), 1),
    "lower end": (logic.by_narrowing, goal("u >= 0", "u <= 0"), (0, Fraction(0), True), 0),
    "upper end": (logic.by_narrowing, goal("u <= 0", "u >= 0"), (0, Fraction(0), False), 0),
    "narrowed": (logic.by_narrowing, goal("u > 0", "u >= 0"), (0, Fraction(0), True), 1),
    "lemma": (logic.by_instance, goal("sqrt(u) > 0"), (Entails(ONE_VARIABLE[0], (), ROOT_LEMMA.conclusion), U), 0),
    "lemma's assumption": (logic.by_instance, goal("sqrt(u) > 0"), (ROOT_LEMMA, U), 1),
    "defined value": (logic.by_instance, goal("log(u)^2 >= 0"), (SQUARE_LEMMA, build.apply("log", U)), 1),
    "after an instance": (logic.by_instance, goal("u > 0"), (SQUARE_LEMMA, U), 2),
    "equal values": (rewriting.by_replacing, goal("u > 0"), (U, build.const(1), True), 0),
    "defined part": (rewriting.by_replacing, goal("u/u > 0"), (build.div(U, U), build.const(1), False), 0),
    "replaced": (rewriting.by_replacing, goal("u > 0", "u = v"), (U, V, True), 1),
    "positive side": (rewriting.by_branch, goal("relu(u) = u"), (relu(U), True), 0),
    "negative side": (rewriting.by_branch, goal("relu(u) = 0"), (relu(U), False), 0),
    "branch": (rewriting.by_branch, goal("relu(u) > 0", "u >= 0"), (relu(U), True), 1),
    "jump from above": (rewriting.by_branch, Entails(PLANE, (Atom(U, 6),), Atom(STEP, POSITIVE)), (STEP, True), 0),
    "jump from below": (rewriting.by_branch, Entails(PLANE, (Atom(U, 3),), Atom(STEP, ZERO)), (STEP, False), 0),
    "where at 0": (rewriting.by_branch, Entails(PLANE, (Atom(U, 6),), Atom(WHERE, POSITIVE)), (WHERE, True), 0),
    "order of ends": (two_points.by_mean_value, goal("v >= u"), (MOVING, U, V, POSITIVE, False), 0),
    "ends apart": (two_points.by_mean_value, goal("v > u", "v >= u"), (MOVING, U, V, POSITIVE, True), 0),
    "ends that meet": (two_points.by_mean_value, goal("v > u", "v >= u"), (MOVING, U, V, POSITIVE, False), 3),
    "defined at an end": (
        two_points.by_mean_value,
        goal("-(1/v) > -(1/u)", "0 <= u < v"),
        (RECIPROCAL, U, V, POSITIVE, True),
        1,
    ),
    "slope": (two_points.by_mean_value, goal("v^2 > u^2", "u < v"), (build.power(MOVING, 2), U, V, POSITIVE, True), 2),
}


@pytest.mark.parametrize("name", NEEDED)
def test_each_premise_is_needed(name):
    rule, false, choices, place = NEEDED[name]
    assert fails_on_grid(false)
    assert [i for i, premise in enumerate(rule(false, *choices).premises) if fails_on_grid(premise)] == [place]


ON_HALF_LINE = Domain((Interval(Fraction(0), REALS.hi),))
POSITIVE_ONLY = ONE_VARIABLE[0].assuming(Hypothesis(ONE_VARIABLE[1], 0, 0, REALS.hi))
NOT_NEGATIVE = Atom(ONE_VARIABLE[1], ZERO | POSITIVE)


def above(f):
    return Entails(PLANE, (), Atom(f, POSITIVE))


REFUSED = {
    "a disjunction as a conjunction": (logic.by_conjunction, Entails(PLANE, (), Some(())), ()),
    "a conjunction as a disjunction": (logic.by_disjunction, goal("u^2 >= 0 and u > 0"), (0,)),
    "an atom as alternatives": (logic.by_alternatives, goal("u > 0", "v > 0"), (0,)),
    "signs that share too much": (logic.by_intersection, goal("u^2 > 0"), (ZERO | POSITIVE, DEFINED)),
    "an end of no input": (logic.by_narrowing, goal("u > 0"), (-1, Fraction(0), True)),
    "a lemma on part of the line": (logic.by_instance, goal("u >= 0"), (Entails(ON_HALF_LINE, (), NOT_NEGATIVE), U)),
    "a lemma with hypotheses": (logic.by_instance, goal("u >= 0"), (Entails(POSITIVE_ONLY, (), NOT_NEGATIVE), U)),
    "too many values": (logic.by_instance, goal("u >= 0"), (SQUARE_LEMMA, build.inputs(2))),
    "a lemma with other inputs": (logic.by_instance, goal("u >= 0"), (Entails(ONE_VARIABLE[0], (), Atom(U, 6)), V)),
    "a sum of mixed signs": (logic.by_signs, goal("u + v > 0", "u > 0"), ()),
    "a zero factor": (logic.by_signs, goal("u*v > 0", "u > 0", "v >= 0"), ()),
    "a factor of a zero product": (logic.by_signs, goal("u = 0", "u*v = 0"), ()),
    "a branch above a negative threshold": (logic.by_signs, above(build.where(build.add(U, 1), U, 1)), ()),
    "a branch that another value chooses": (logic.by_signs, above(build.where(build.sub(V, 1), U, 1)), ()),
    "the base of a square": (logic.by_signs, goal("u > 0", "u^2 > 0"), ()),
    "the argument of a root": (logic.by_signs, goal("u > 0", "sqrt(u) >= 0"), ()),
    "a part that may be undefined": (logic.by_signs, goal("log(u) > 0 => u > 0 and v > 0"), ()),
    "an undefined value": (logic.by_signs, goal("sqrt(u) >= 0"), ()),
    "an undefined multiple of 0": (logic.by_signs, goal("0*log(u) = 0"), ()),
    "undefined on a whole box": (logic.by_closure, Entails(PLANE, (), Atom(build.div(1, U), UNDEFINED)), ()),
    "defined and at least 0 at once": (logic.by_closure, goal("sqrt(u) >= 0"), ()),
    "defined and 0 at once": (logic.by_closure, goal("u/u = 1"), ()),
    "a vector for a number": (rewriting.by_replacing, goal("u > 0"), (U, build.inputs(2), True)),
    "a smooth function as a kink": (rewriting.by_branch, goal("tanh(u) = 1", "u > 0"), (build.apply("tanh", U), True)),
    "a vector of kinks": (rewriting.by_branch, goal("u > 0"), (relu(build.inputs(2)), True)),
    "a jump": (two_points.by_mean_value, goal("u > 0"), (build.apply("step", MOVING), U, V, ZERO, False)),
    "a switch": (two_points.by_mean_value, goal("u > 0"), (build.where(MOVING, 1, 0), U, V, ZERO, False)),
    "an undefined slope": (two_points.by_mean_value, goal("u > 0"), (MOVING, U, V, UNDEFINED | ZERO, False)),
    "a moving end": (two_points.by_mean_value, goal("u > 0"), (MOVING, MOVING, V, POSITIVE, False)),
    "a moving assumption": (
        two_points.by_mean_value,
        goal("u > 0").assuming(Atom(MOVING, POSITIVE)),
        (MOVING, U, V, POSITIVE, False),
    ),
    "the new input": (two_points.by_mean_value, goal("u > 0"), (build.element(build.inputs(3), 2), U, V, ZERO, False)),
}


@pytest.mark.parametrize("name", REFUSED)
def test_each_side_condition_is_checked(name):
    rule, false, choices = REFUSED[name]
    with pytest.raises((NotProved, InputError)):
        rule(false, *choices)


def test_signs_pass_from_an_assumption_to_its_parts():
    for true in (goal("u = 0", "u*exp(v) = 0"), goal("u > 0", "log(u) < 5"), goal("u > 0", "v < 0", "v > 0")):
        assert not logic.by_signs(true).premises
    assert not logic.by_signs(above(build.where(build.sub(U, 20), U, build.apply("softplus", U)))).premises


def test_signs_accept_no_false_goal_about_small_graphs():
    random, accepted = np.random.default_rng(0), 0
    operations = [build.add, build.sub, build.mul, build.div, lambda a, _: build.sqrt(a), lambda a, _: relu(a)]
    for _ in range(600):
        parts = [U, V]
        for _ in range(3):
            parts.append(random.choice(operations)(*random.choice(parts, 2)))
        *assumed, conclusion = (Atom(random.choice(parts), int(random.integers(1, 16))) for _ in range(3))
        try:
            logic.by_signs(entailment := Entails(PLANE, tuple(assumed), conclusion))
        except NotProved:
            continue
        accepted += 1
        # Floats give 1/(1/0) a value, which the graph lacks.
        points = np.array(list(product(GRID, GRID)), float)
        is_defined = np.all([np.isfinite(sample(part, points)[:, 0]) for part in parts], axis=0)
        assert holds(conclusion, points)[holds(All(entailment.assumptions), points) & is_defined].all()
    assert accepted > 100


def test_closure_keeps_the_side_of_each_sign():
    below = Domain(PLANE.box, (Hypothesis(V, 0, REALS.lo, 0),))
    for signs, meaning in {
        UNDEFINED | ZERO | NEGATIVE: Nonnegative(build.neg(U), below),
        UNDEFINED | ZERO | POSITIVE: Nonnegative(U, below),
        UNDEFINED | ZERO: Zero(U, below),
        NEGATIVE: StrictSign(U, below, (-1,)),
        POSITIVE: StrictSign(U, below, (1,)),
    }.items():
        entailment = Entails(PLANE, (Atom(V, NEGATIVE), Atom(U, NEGATIVE | POSITIVE)), Atom(U, signs))
        assert logic.by_closure(entailment).premises == (meaning,)
    point = Domain.at((Fraction(0), Fraction(0)))
    assert logic.by_closure(Entails(point, (), Atom(U, UNDEFINED))).premises == (Undefined(U, point.box),)


def by_one_cell(entailment):
    (premise,) = cells.by_cells(entailment).premises
    return covered(premise, Field(cover_json(np.array([0]), entailment.domain.box), "cover"), Context())


def test_a_cell_passes_by_the_conclusion_or_by_a_broken_assumption():
    assert not by_one_cell(goal("u > 0", box=[(1, 2), (0, 1)])).premises
    assert not by_one_cell(goal("u < 0", "u^2 + v^2 < 1/2", box=[(1, 2), (0, 1)])).premises


@pytest.mark.parametrize(
    "formulas",
    [
        ["u > 0"],
        ["u < 1"],
        ["u = 0"],
        ["u > 0", "u <= 0"],
        ["u > 0 and v >= 0"],
        ["u > 0 or v > 0"],
        ["u > 1", "u < 0 or v <= 1"],
        ["sqrt(u - 1)^2 >= 0"],
        ["u > 1", "1/u > 0"],
    ],
)
def test_a_cover_shows_no_false_goal(formulas):
    false = goal(*formulas, box=[(0, 1), (0, 1)])
    assert fails_on_grid(false)
    with pytest.raises(NotProved):
        by_one_cell(false)


def test_a_comparison_of_vectors_is_not_false_where_an_element_is_undefined():
    assert fails_on_grid(goal("not [1, log(u)] = [2, 0]"))
