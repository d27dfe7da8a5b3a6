"""A softmax of any number of classes stays within [0, 1]."""

import math

import numpy as np
import pytest
from forging import assert_rejected, edited
from shorthand import between

import analytic_check as ac
from analytic_check.errors import NotProved
from analytic_check.kernel import Domain, Nonnegative
from analytic_check.network import build
from analytic_check.theories.inequalities.shares import by_shares

T, SQUARE = build.inputs(2), Domain((between(-1, 1),) * 2)


def test_many_classes_take_no_exact_algebra():
    found = ac.audit(ac.mlp([2, 4, 1000], head="softmax"), "0 <= y <= 1", box=(-1, 1))
    assert (found.inductive_bias.verdict, found.satisfied.verdict) == ("yes", "yes")
    assert found.certificate["format"] == 2 and ac.verify(found).valid
    assert_rejected(edited(found.certificate, "format", 1), "needs format 2")


def test_the_terms_must_be_shown_not_negative_and_only_one_is_assumed():
    node = build.div(T, build.total(T))
    terms, rest = by_shares(Nonnegative(node, SQUARE), node).premises
    assert terms == Nonnegative(T, SQUARE)
    assert rest.domain.hypotheses == ((node, 0, -math.inf, 1), (node, 1, -math.inf, 1))


@pytest.mark.parametrize(
    "node",
    [
        build.div(T, build.total(build.apply("exp", T))),
        build.div(T, build.matmul(T, build.const(np.array([1, 0.5])), (1, 2, 1))),
        build.mul(T, build.power(build.total(T), -2)),
        build.add(T, build.power(build.total(T), -1)),
        build.div(T, build.add(build.total(T), -1)),
        build.div(T, build.mul(T, build.const(np.ones(2)))),
    ],
)
def test_another_quotient_is_refused(node):
    with pytest.raises(NotProved):
        by_shares(Nonnegative(node, SQUARE), node)
