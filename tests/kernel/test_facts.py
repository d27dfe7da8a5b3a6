"""Only rules make facts, and nothing that a caller holds can change one."""

import copy
import dataclasses
import math
import pickle
from fractions import Fraction

import numpy as np
import pytest
from shorthand import between, f

import analytic_check as ac
from analytic_check.backends.choice import AUTO
from analytic_check.elaborate.claims import certify
from analytic_check.elaborate.evidence import Context, Proved
from analytic_check.elaborate.identity import by_algebra, identity
from analytic_check.errors import InputError, NotProved
from analytic_check.kernel import (
    Analytic,
    Claim,
    Defined,
    Domain,
    Encloses,
    Fact,
    Field,
    Hypothesis,
    Nonnegative,
    StrictSign,
    Zero,
    evaluation,
    from_claim,
    identities,
    structure,
)
from analytic_check.network import build
from analytic_check.network.problem import Problem
from analytic_check.numbers import Interval
from analytic_check.theories.audit.satisfied import meaning

X, W = build.inputs(1), build.weight("w", (), build.const(1))
UNIT, LINE = Domain((between(0, 1),)), Domain((Interval(-math.inf, math.inf),))


def refused(reason):
    return pytest.raises(NotProved, match=reason)


def analytic_claim(statement=None):
    statement = statement or {"box": [["1", "2"]], "verdict": "yes"}
    return certify(Problem.of_function(f("1/x"), 1), "analytic", statement, {})


def test_a_fact_is_neither_made_nor_changed_outside_a_rule():
    fact = evaluation.by_signs(Defined(X, UNIT))
    with pytest.raises(TypeError):
        Fact(Zero(X, UNIT), (), ())
    with pytest.raises((TypeError, ValueError)):
        dataclasses.replace(fact, conclusion=Zero(X, UNIT))
    for holder, name in [
        (fact, "premises"),
        (fact.conclusion, "f"),
        (UNIT, "box"),
        (X, "op"),
        (W.args[0].attr, "size"),
    ]:
        with pytest.raises(AttributeError):
            setattr(holder, name, None)


def test_a_proposition_that_could_be_changed_is_not_proved():
    with pytest.raises(TypeError, match="unhashable"):
        evaluation.by_signs(Defined(X, Domain([between(0, 1)])))


def test_a_graph_keeps_its_own_copy_of_each_array():
    indices, values = np.array([1, 0]), np.array([1.0, 2.0])
    node, constant = build.Node("gather", (build.inputs(2),), indices), build.const(values)
    indices[0] = values[0] = 0
    assert node.attr.tolist() == [1, 0] and constant.attr.fractions == (1, 2)
    for array in (node.attr, constant.attr.nearest):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 0
    with pytest.raises(TypeError):
        Problem.of_function(W, 1).weights["w"] = X


def test_a_claim_keeps_its_own_statement():
    statement = {"box": [["1", "2"]], "verdict": "yes"}
    claim = analytic_claim(statement)
    statement["box"][0][0] = claim.statement["box"][0][0] = "-1"
    assert claim.statement["box"] == [["1", "2"]] and "[1, 2]" in claim.describe()


def test_a_claim_needs_a_statement_with_every_premise_proved():
    fact = analytic_claim().fact
    with refused("only a fact"):
        Claim(evaluation.by_signs(Defined(X, UNIT)), "{}")
    with refused("only a fact"):
        Claim(copy.copy(fact.conclusion), "{}")
    with refused(r"not proved \(Defined, Holds\)"):
        Claim(meaning(fact.conclusion.problem, {"box": [["1", "2"]], "verdict": "yes", "witness": None}), "{}")


def test_a_claim_gives_only_what_it_means():
    claim = analytic_claim()
    assert not Context(earlier=(claim,)).recalled(*claim.meaning).premises
    with refused("does not say that"):
        from_claim(Analytic(claim.problem.h, UNIT), claim)


def test_a_fact_discharges_only_its_own_conclusion_and_leaves_its_premises():
    step = structure.by_splitting(Defined(X, UNIT), 0, Fraction(1, 3))
    left, right = step.premises
    assert step.given(
        evaluation.by_signs(Defined(X, UNIT)), evaluation.by_signs(Analytic(X, left.domain))
    ).premises == (left, right)
    assert step.given(structure.from_analytic(left), evaluation.by_signs(right)).premises == (Analytic(X, left.domain),)
    with refused("only a fact"):
        step.given(left)


def test_a_goal_cannot_prove_itself():
    step = structure.by_restriction(Zero(X, UNIT), UNIT)
    assert step.given(step, step).premises == (Zero(X, UNIT),)


def test_a_rule_proves_only_its_own_kinds():
    with refused("does not prove that kind"):
        evaluation.by_signs(Zero(X, UNIT))


def test_evidence_that_comes_with_a_fact_about_something_else_is_checked_again():
    proved = Proved({"cuts": []}, by_algebra(Zero(f("x - x"), UNIT), AUTO))
    with refused("does not give zero"):
        identity(Zero(X, UNIT), Field(proved, "evidence"), Context())


def test_an_identity_has_steps_that_lead_from_the_graph_to_nothing():
    fact = by_algebra(Zero(f("1/(x - 1) - 1/(x + 1) - 2/(x^2 - 1)"), LINE), AUTO)
    goals = [fact.conclusion]
    for step in fact.steps():
        goals.remove(step.conclusion)
        goals += step.premises
    names = [step.rule.rsplit(".", 1)[1] for step in fact.steps()]
    assert not goals and names[0] == "by_normal_form" and "by_clearing" in names


def test_a_result_can_be_pickled_with_its_facts():
    found = ac.zeros("sin(x)^2 + cos(x)^2 - 1", on=(0, 1))
    assert pickle.loads(pickle.dumps(found)).certificate == found.certificate


@pytest.mark.parametrize("side", [(1, 0), (math.inf, math.inf), (-math.inf, -math.inf)])
def test_a_box_has_a_real_point(side):
    with refused("empty"):
        Domain((Interval(*side),))


def test_restricting_needs_a_larger_box_and_no_further_hypothesis():
    positive = UNIT.assuming(Hypothesis(X, 0, 0, math.inf))
    assert structure.by_restriction(Zero(X, positive), LINE).premises == (Zero(X, LINE),)
    for larger in (positive, Domain((between("1/2", 1),)), Domain(UNIT.box * 2)):
        with refused("not part"):
            structure.by_restriction(Zero(X, UNIT), larger)


def test_splitting_keeps_the_hypotheses_and_leaves_no_gap():
    hypotheses = (Hypothesis(X, 0, 0, 1),)
    parts = structure.by_splitting(Zero(X, Domain(LINE.box, hypotheses)), 0, Fraction(2)).premises
    assert [part.domain for part in parts] == [
        Domain((Interval(*ends),), hypotheses) for ends in ((-math.inf, 2), (2, math.inf))
    ]
    with refused("outside"):
        structure.by_splitting(Zero(X, UNIT), 0, Fraction(2))
    with refused("no such side"):
        structure.by_splitting(Zero(X, UNIT), -1, Fraction(1))


def test_cases_and_lemmas_assume_no_more_than_they_show():
    goal = Nonnegative(X, UNIT)
    cases = [part.domain.hypotheses for part in structure.by_sign_cases(goal, W, 0).premises]
    assert cases == [((W, 0, -math.inf, 0),), ((W, 0, 0, math.inf),)]
    for is_lower, slack, ends in ((True, build.sub(W, 2), (2, math.inf)), (False, build.sub(2, W), (-math.inf, 2))):
        premises = structure.by_lemma(goal, W, 0, Fraction(2), is_lower).premises
        assert premises == (Nonnegative(slack, UNIT), Nonnegative(X, Domain(UNIT.box, ((W, 0, *ends),))))
    for element in (-1, 1):
        with refused("no element"):
            structure.by_sign_cases(goal, W, element)


def test_every_element_is_a_premise():
    assert structure.by_elements(Zero(build.concat([X, W]), UNIT)).premises == (Zero(X, UNIT), Zero(W, UNIT))


def test_a_tensor_is_not_taken_for_a_symbol_of_its_name():
    symbol = build.weight("w", ())
    assert structure.for_all_values(Zero(W, UNIT), ["w"]).premises == (Zero(symbol, UNIT),)
    for goal in (Zero(build.sub(W, symbol), UNIT), Zero(W, UNIT.assuming(Hypothesis(symbol, 0, 0, 0)))):
        with pytest.raises(InputError, match="two different tensors"):
            structure.for_all_values(goal, ["w"])


@pytest.mark.parametrize(
    "goal",
    [
        Defined(f("1/x"), UNIT),
        Defined(build.concat([X, f("1/x")]), UNIT),
        Analytic(f("relu(x)"), UNIT),
        StrictSign(X, UNIT, (1, -1)),
        StrictSign(f("x + 1"), UNIT, (-1,)),
        StrictSign(build.concat([X, W]), UNIT, (1,)),
        Encloses(X, UNIT, between("1/2", 2)),
        Encloses(build.concat([W, X]), UNIT, between("1/2", 2)),
        Defined(X, LINE),
    ],
)
def test_balls_show_nothing_that_fails_at_one_point(goal):
    with pytest.raises(NotProved):
        evaluation.by_balls(goal, 64, AUTO)


def test_signs_reach_the_whole_line():
    assert not evaluation.by_signs(Analytic(f("log(1 + exp(x))"), LINE)).premises
    for goal in (Defined(f("log(x^2)"), LINE), Analytic(f("relu(x)"), LINE)):
        with refused("not shown"):
            evaluation.by_signs(goal)
    with refused("strict sign"):
        StrictSign(X, UNIT, (0,))


def test_continuation_needs_the_whole_box_analytic():
    nearby, analytic = identities.by_continuation(
        Zero(X, UNIT.assuming(Hypothesis(X, 0, 0, 0))), (Fraction(1, 2),), 8
    ).premises
    assert analytic == Analytic(X, UNIT) and nearby == Zero(X, Domain((between("255/512", "257/512"),)))
