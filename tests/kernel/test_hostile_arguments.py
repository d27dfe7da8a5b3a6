"""No argument that a mistaken caller might pass gets a false fact from a rule."""

import copy
import math
import pickle
from fractions import Fraction
from types import SimpleNamespace

import numpy as np
import pytest
from shorthand import between, f, field

from analytic_check.backends.choice import AUTO
from analytic_check.elaborate import analytic, inequalities
from analytic_check.elaborate.claims import certify
from analytic_check.elaborate.evidence import Context
from analytic_check.elaborate.identity import by_algebra
from analytic_check.errors import InputError, NotProved
from analytic_check.kernel import Algebra, Claim, Domain, Encloses, Hypothesis, Nonnegative, Zero, from_claim, structure
from analytic_check.kernel.claims import meaning_of
from analytic_check.network import build
from analytic_check.network.graph import Node
from analytic_check.network.problem import Problem
from analytic_check.network.tensor import Tensor
from analytic_check.numbers import Interval
from analytic_check.theories.covers import cell_test
from analytic_check.theories.covers import rules as covers
from analytic_check.theories.inequalities.exact import by_ranges
from analytic_check.theories.regions import Vanishing
from analytic_check.theories.regions import rules as regions
from analytic_check.theories.regions.classifier import Good
from analytic_check.theories.taylor import rules as taylor
from analytic_check.theories.violation import Holds, by_relations, by_room_below
from analytic_check.theories.volume.propositions import NOTHING, Volume, by_intersection
from analytic_check.theories.zeros import cells, counting
from analytic_check.theories.zeros.propositions import AtMost, HasZeros, Row

X, UNIT = build.inputs(1), Domain((between(0, 1),))
POLE, AWAY = Problem.of_function(f("1/x"), 1), {"box": [["1", "2"]], "verdict": "yes"}


@pytest.mark.parametrize("variable", [X, build.weight("v", ()), build.weight("v", (), build.PI)])
def test_a_weight_hides_no_variable_from_a_substitution(variable):
    # With x inside, w(x) - w(-x) would be w - w, and by symmetry the slope of x would be 0.
    with pytest.raises(InputError, match="must be a constant"):
        taylor.by_symmetry(build.weight("w", (), build.add(variable, 1)), 1, 1, 0, Fraction(1))


@pytest.mark.parametrize(
    "op, args, attr", [("matmul", (X, X), [1, 1, 1]), ("weight", (), ("w", [1])), ("const", (), np.array([0.5]))]
)
def test_a_node_holds_nothing_that_could_be_changed(op, args, attr):
    with pytest.raises(TypeError):
        Node(op, args, attr)


@pytest.mark.parametrize("values", [np.array([0.5, 2.0]), [Fraction(1, 3)]])
def test_a_copy_of_a_tensor_cannot_be_changed_either(values):
    tensor = Tensor(values)
    for other in (copy.deepcopy(tensor), pickle.loads(pickle.dumps(tensor))):
        assert other == tensor and other.fractions == tensor.fractions
        with pytest.raises(ValueError, match="read-only"):
            other.nearest[0] = 0


@pytest.mark.parametrize("element", [-1, 1])
def test_a_hypothesis_is_about_an_element(element):
    with pytest.raises(NotProved):
        Domain(UNIT.box, (Hypothesis(X, element, 0, math.inf),))


@pytest.mark.parametrize("side", [(0.1, 1), (0, 0.1), (np.float64(0.1), 1), (0, np.float64(0.1))])
def test_a_box_ends_at_no_float(side):
    with pytest.raises(NotProved):
        Domain((Interval(*side),))


def test_a_constant_that_an_arithmetic_keeps_cannot_be_changed():
    with AUTO.at(128) as balls, pytest.raises(ValueError, match="read-only"):
        balls.number(3)[0, 0] = balls.number(0)[0, 0]


def test_the_square_of_a_root_is_its_body():
    # The square of sqrt(3/2) would be 1.
    algebra = Algebra(AUTO.reals)
    for body in (algebra.lift(Fraction(3, 2)), algebra.lift(-2), algebra.lift(0), algebra.symbol() + 2):
        with pytest.raises(NotProved):
            algebra.intern("root", body)


def test_an_unknown_relation_is_not_taken_for_another():
    with pytest.raises(NotProved):
        Holds(build.const(-1), UNIT, (">",))


@pytest.mark.parametrize("goal", [Zero(f("x + 1"), UNIT), Encloses(f("x + 1"), UNIT, between(0, 0))])
def test_a_positive_enclosure_passes_for_no_other_kind_of_goal(goal):
    with pytest.raises(NotProved):
        cell_test(goal)


def test_a_claim_gives_only_what_its_fact_says():
    claim, false = certify(POLE, "analytic", AWAY, {}), Zero(X, UNIT)
    with pytest.raises(NotProved):
        from_claim(false, SimpleNamespace(meaning=(false,), fact=claim.fact))
    assert from_claim(*claim.meaning, claim).premises == (claim.fact.conclusion,)


def test_what_only_looks_like_a_fact_proves_nothing():
    step = structure.from_zero(Nonnegative(X, UNIT))
    with pytest.raises(NotProved):
        step.given(SimpleNamespace(conclusion=step.premises[0], premises=(), _derivation=()))
    with pytest.raises(NotProved):
        Claim(SimpleNamespace(conclusion=certify(POLE, "analytic", AWAY, {}).fact.conclusion, premises=()), "{}")


def test_a_further_hypothesis_keeps_the_earlier_ones():
    first, second = (Hypothesis(X, 0, k, math.inf) for k in range(2))
    assert UNIT.assuming(first).assuming(second).hypotheses == (first, second)


@pytest.mark.parametrize(
    "problem, statement", [(POLE, {**AWAY, "box": [["-1", "1"]]}), (Problem.of_function(f("log(-x)"), 1), AWAY)]
)
def test_a_proof_of_something_else_makes_no_statement_valid(problem, statement, monkeypatch):
    fact = certify(POLE, "analytic", AWAY, {}).fact
    monkeypatch.setattr(analytic, "analytic_claim", lambda _, __, evidence, ___: evidence.entries() or fact)
    assert certify(POLE, "analytic", AWAY, {}).fact is fact
    with pytest.raises(NotProved):
        certify(problem, "analytic", statement, {})


def test_a_claim_refers_to_the_claims_that_stand_before_it():
    first, second = (certify(POLE, "analytic", {**AWAY, "box": [["1", end]]}, {}) for end in "23")
    read = meaning_of("nothing", lambda *_: "")(lambda _, statement, *earlier: statement.entries())
    claim = Claim(read(POLE, {}, first), "{}")
    claim.require_answers(POLE, "nothing", {}, [first])
    for kind, earlier in (("nothing", [second]), ("nothing", [first, second]), ("analytic", [first])):
        with pytest.raises(NotProved):
            claim.require_answers(POLE, kind, {}, earlier)
    with pytest.raises(NotProved):
        read(Problem.of_function(X, 1), {}, first)


def test_what_can_be_read_only_once_still_becomes_a_premise():
    series = taylor.HasSeries(X, (between(7, 7),))
    assert taylor.by_parts(series, iter([series])).premises == (series,)
    volume = Volume(Holds(build.const(0), UNIT, ("=",)), NOTHING)
    assert by_intersection(volume, iter([NOTHING])).premises == (volume,)
    (on,), witness = UNIT.box, Row(cells.by_evaluation(X, [Fraction(1)], 64, AUTO).conclusion, 0)
    cover = AtMost(X, ((on, 0),))
    assert cover in counting.by_counting(HasZeros(X, on, ()), [(X, 1)], witness, iter([cover]), []).premises


def test_many_bounds_in_one_proof_take_steps_and_hypotheses_in_proportion():
    plain = {"by": "ranges", "facts": [], "cases": []}
    facts = [{"node": 0, "element": 0, "bound": str(-k), "lower": True, "proof": plain} for k in range(1, 101)]
    fact = inequalities.nonnegative(Nonnegative(X, UNIT), field({**plain, "facts": facts}), Context())
    assert not fact.premises and sum(len(step.conclusion.domain.hypotheses) for step in fact.steps()) == 100


@pytest.mark.parametrize("relation", ["=", ">="])
def test_an_undefined_element_does_not_excuse_another(relation):
    goal = Holds(build.concat([f("log(-1 - x)"), f("relu(x) - 2")]), UNIT, (relation,) * 2)
    with pytest.raises(NotProved):
        regions.by_partition(goal, [Good(vanishing=[[0]])], AUTO)
    (listed,) = regions.by_patterns(goal, Vanishing(goal.f)).premises
    assert covers.by_cover(*covers.on_whole_box(listed).premises, np.array([0]), AUTO).premises
    for step in (by_relations(goal), by_room_below(goal)):
        (premise,) = step.premises
        with pytest.raises(NotProved):
            by_algebra(premise, AUTO) if isinstance(premise, Zero) else by_ranges(premise, AUTO)
