"""Each hypothesis of the rules of an audit is needed."""

import zlib
from fractions import Fraction

import pytest
from shorthand import between

from analytic_check.elaborate.claims import certify
from analytic_check.errors import NotProved
from analytic_check.kernel import Defined, Domain, Hypothesis, StrictSign, binary_json
from analytic_check.network import build
from analytic_check.network.problem import Constraint, Problem
from analytic_check.theories.audit import margin_of
from analytic_check.theories.audit.inductive_bias import CanFail, by_witness
from analytic_check.theories.audit.margin import by_margin
from analytic_check.theories.violation import Holds, by_relations, by_room_below, from_smaller_bound

X, W, SYMBOL = build.inputs(1), build.weight("w", (), build.const(1)), build.weight("v", ())
UNIT, SIDES = Domain((between(0, 1),)), [["0", "1"]]
ONE_CELL = {"tree": binary_json(zlib.compress(bytes(1)))}
HOLDS = {"box": SIDES, "verdict": "yes", "witness": None}


def refused(reason):
    return pytest.raises(NotProved, match=reason)


def constrained(outputs, *relations):
    y = build.call(X, len(outputs))
    return Problem(build.concat(outputs), 1, tuple(Constraint(build.element(y, i), r) for i, r in enumerate(relations)))


def fails_at(x, h):
    return {"box": SIDES, "verdict": "no", "witness": {"x": [x], "h": h and {"lo": h[0], "hi": h[1]}}}


@pytest.mark.parametrize(
    "problem, radius, margin, reason",
    [
        (constrained([W], ">="), -1, 0, "negative"),
        (constrained([W], ">="), 0, -1, "negative"),
        (constrained([W, SYMBOL], ">="), 0, 0, "stored weights"),
        (constrained([W], "="), 0, 0, "only an inequality"),
    ],
)
def test_a_margin_is_not_negative_and_is_of_an_inequality_in_stored_weights(problem, radius, margin, reason):
    with refused(reason):
        margin_of(problem, UNIT, ["w"], radius, margin)


def test_a_stated_margin_is_checked_in_every_element_and_for_all_nearby_weights():
    problem, evidence = constrained([W, build.add(W, 5)], ">=", ">="), {"margin": {"cover": ONE_CELL}, "holds": None}
    certify(problem, "satisfied", {**HOLDS, "margin": "1/2", "learned": ["w"], "weight_radius": "0.4"}, evidence)
    for lie in ({"margin": "2"}, {"margin": "1/2", "learned": ["w"], "weight_radius": "0.6"}):
        with refused("not shown on the cover"):
            certify(problem, "satisfied", HOLDS | lie, evidence)


def test_a_margin_leaves_the_equalities_to_prove():
    problem = constrained([W, build.apply("log", X)], ">=", "=")
    known, rest = margin_of(problem, UNIT, [], Fraction(0)), constrained([build.apply("log", X)], "=").h
    assert by_margin(Defined(problem.h, UNIT), problem, known).premises == (known, Defined(rest, UNIT))
    assert by_margin(Holds(problem.h, UNIT, (">=", "=")), problem, known).premises == (known, Holds(rest, UNIT, ("=",)))
    for other in (Defined(X, UNIT), Holds(problem.h, UNIT, ("<=", "="))):
        with refused("the margin is of"):
            by_margin(other, problem, known)


def test_only_a_claim_on_the_same_box_shows_that_a_constraint_is_enforced():
    problem, evidence = constrained([X], ">="), {"inequalities": {"by": "ranges", "facts": [], "cases": []}}
    enforced = certify(problem, "inductive_bias", {"box": SIDES, "learned": [], "verdict": "yes"}, evidence)
    certify(problem, "satisfied", HOLDS, {"defined": {}, "holds": None}, [enforced])
    with refused("nothing shows"):
        certify(problem, "satisfied", {**HOLDS, "box": [["-1", "1"]]}, {"defined": {}, "holds": None}, [enforced])


def test_a_constraint_that_is_enforced_need_not_be_defined():
    problem = constrained([build.sqrt(build.sub(X, 1))], ">=")
    with refused("defined"):
        certify(problem, "satisfied", HOLDS, {"defined": {}, "holds": {"inequalities": {"by": "ranges"}}})


@pytest.mark.parametrize(
    "output, relation, statement, reason",
    [
        (X, "=", fails_at("1", ("0", "2")), "holds zero"),
        (X, ">=", fails_at("1", ("1/2", "2")), "does not violate"),
        (build.neg(X), "<=", fails_at("1", ("-2", "-1/2")), "does not violate"),
        (X, "=", fails_at("2", ("1", "3")), "outside the box"),
        (X, "=", fails_at("1", ("2", "3")), "its enclosure"),
        (build.apply("exp", build.mul(10**9, X)), "=", fails_at("1", ("1", "2")), "its enclosure"),
        (build.power(build.add(X, 1), -1), "=", fails_at("-1", None), "outside the box"),
    ],
)
def test_a_witness_lies_in_the_box_and_violates_by_the_stated_amount(output, relation, statement, reason):
    with refused(reason):
        certify(constrained([output], relation), "satisfied", statement, {"bits": 64})


def test_a_witness_changes_only_learned_tensors_and_meets_the_whole_domain():
    problem, one = constrained([X, W], "=", "<="), (Fraction(1),)
    (sign,) = by_witness(CanFail(problem, UNIT, ("w",)), {"w": build.const(3)}, one, 1).premises
    assert sign == StrictSign(build.weight("w", (), build.const(3)), Domain.at(one), (1,))
    with refused("not learned"):
        by_witness(CanFail(problem, UNIT, ()), {"w": build.const(3)}, one, 1)
    for domain in (Domain((between(2, 3),)), UNIT.assuming(Hypothesis(X, 0, 0, 0))):
        with refused("outside the box"):
            by_witness(CanFail(problem, domain, ("w",)), {}, one, 1)


@pytest.mark.parametrize("learned, reason", [([], "not learned"), (["v", "v"], "twice")])
def test_each_weight_without_a_value_is_learned_once(learned, reason):
    with refused(reason):
        certify(constrained([SYMBOL], "="), "inductive_bias", {"box": SIDES, "learned": learned, "verdict": "no"}, {})


def test_each_relation_gives_its_own_premise():
    h = build.concat([X, W, build.PI])
    zero, nonnegative = by_relations(Holds(h, UNIT, ("=", ">=", "<="))).premises
    assert (zero.f, nonnegative.f) == (X, build.mul(build.const([1, -1]), build.concat([W, build.PI])))
    (room,) = by_room_below(Holds(h, UNIT, ("=", ">=", "<="), Fraction(2))).premises
    assert room.f == build.concat(build.sub(2, excess) for excess in (build.neg(X), X, build.neg(W), build.PI))


def test_a_bound_follows_only_from_a_smaller_one():
    goal = Holds(X, UNIT, ("=",), Fraction(1))
    assert from_smaller_bound(goal, Fraction(1, 2)).premises == (Holds(X, UNIT, ("=",), Fraction(1, 2)),)
    with refused("larger"):
        from_smaller_bound(goal, Fraction(2))
    for relations, eps in ((("=", "="), 0), (("=",), -1)):
        with refused("each element needs a relation"):
            Holds(X, UNIT, relations, eps)
