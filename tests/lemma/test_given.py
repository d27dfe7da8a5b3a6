"""A lemma that is derived from others says so, and holds only as far as they do."""

from dataclasses import replace

import pytest

import analytic_check as ac
from analytic_check.elaborate.certificate import certificate_json
from analytic_check.elaborate.claims import certify
from analytic_check.errors import NotProved
from analytic_check.kernel import graph_json
from analytic_check.network.problem import Problem
from analytic_check.readers.expressions import read_expression
from analytic_check.readers.logic import read_lemma
from analytic_check.theories.lemma import Lemma

SIGNS = {"by": "signs", "proofs": []}


def lemma(text, *hypotheses):
    return Lemma(*read_lemma(text, hypotheses))


def derived(stated, given, value, conditions=1):
    applies = {"by": "conjunction", "proofs": [SIGNS] * conditions}
    values = graph_json(read_expression(value)[0])
    evidence = {"by": "given", "lemma": 0, "values": values, "proofs": [None, applies, SIGNS]}
    return certify(Problem.of_variables(1), "lemma", replace(stated, given=given).to_json(), evidence)


def test_the_words_name_what_is_given():
    claim = derived(lemma("sin(2*s) > 0"), (lemma("sin(t) > 0"),), "2*x")
    words = "given that (for all real t, sin(t) > 0), it follows that for all real s, sin(2*s) > 0"
    assert words in str(ac.verify(certificate_json([claim])))


@pytest.mark.parametrize(
    "edit",
    [
        lambda claim: claim["statement"].pop("given"),
        lambda claim: claim["statement"].update(given=[]),
        lambda claim: claim["statement"].update(given=[lemma("sin(t) >= 0").formulas_json()]),
        lambda claim: claim["statement"].update(given=[lemma("sin(t) > 0", "t > 0").formulas_json()]),
        lambda claim: claim["statement"]["given"][0].update(variables=[]),
        lambda claim: claim["statement"]["given"][0].update(verdict="yes"),
        lambda claim: claim["evidence"]["proofs"].__setitem__(1, None),
        lambda claim: claim["evidence"]["proofs"].__setitem__(2, None),
    ],
)
def test_only_what_the_statement_names_is_given(edit):
    certificate = certificate_json([derived(lemma("sin(2*s) > 0"), (lemma("sin(t) > 0"),), "2*x")])
    edit(certificate["claims"][0])
    assert ac.verify(certificate).valid is False


def test_an_instance_must_be_defined_and_meet_the_hypotheses():
    given = (lemma("sin(t) > 0", "t > 0"),)
    assert derived(lemma("sin(exp(s)) > 0"), given, "exp(x)", 2)
    with pytest.raises(NotProved, match="signs alone"):
        derived(lemma("sin(2*s) > 0"), given, "2*x", 2)
    with pytest.raises(NotProved, match="signs alone"):
        derived(lemma("sin(1/s) > 0"), (lemma("sin(t) > 0"),), "1/x")
