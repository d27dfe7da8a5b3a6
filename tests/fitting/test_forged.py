"""Each lie is one edit from a valid certificate."""

import copy
from fractions import Fraction
from functools import cache

import numpy as np
import pytest
from fitting.cases import answers, certificate, network, random_layers, simplex_case, trained
from fitting.examples import INPUTS, SUM, dead_unit_case, odd_network, satisfying_case, table

import analytic_check as ac
from analytic_check.backends.choice import Arithmetic
from analytic_check.elaborate.certificate import replay
from analytic_check.elaborate.claims import certify
from analytic_check.elaborate.interpolant import approximate_inverse
from analytic_check.errors import NotProved
from analytic_check.kernel.graph_format import graph_json, problem_json
from analytic_check.network import build
from analytic_check.network.graph import walk
from analytic_check.network.problem import Problem
from analytic_check.theories.fitting import krawczyk
from analytic_check.theories.fitting.relations import along

ODD_INPUTS = table([-0.5], [0], [0.5])
PROBABILITIES = table([0.2, 0.8], [0.5, 0.5], [0.7, 0.3])


def softmax():
    return network(random_layers(np.random.default_rng(0), [1, 3, 2]), head="softmax")


def pole():
    return ac.Network.from_expressions(["u/(x + w)", "v/(x + w)"], ["x"], ["u", "v", "w"]).with_weights([1, 1, 0])


def line():
    return ac.Network.from_expressions("a*x + b", ["x"], ["a", "b"]).with_weights(["1/2", -1])


def rounded():
    net, x, y = simplex_case(0, [2, 2, 2], 3)
    y[1, 0] += Fraction(1, 10**12)
    return net, x, y


def learnt(case, constraint=SUM, box=None):
    net, x, y = case
    return certificate(answers(net, constraint, x, y, box))


def audited(net, constraint, y):
    return ac.audit(net, constraint, (-1, 1), (INPUTS, y)).certificate


MAKERS = {
    "wide": lambda: learnt(simplex_case(0, [2, 3, 2], 3, fit=trained)),
    "square": lambda: learnt(simplex_case(0, [2, 2, 2], 3)),
    "narrow": lambda: learnt(simplex_case(0, [2, 2, 2], 4, fit=trained)),
    "precise": lambda: learnt(simplex_case(1, [1, 7, 2], 8)),
    "satisfying": lambda: learnt(satisfying_case()),
    "rounded": lambda: learnt(rounded()),
    "relu": lambda: learnt(dead_unit_case(-0.9)),
    "dead": lambda: learnt(dead_unit_case(-1.5)),
    "pole": lambda: learnt((pole(), table([1]), table([1, 1])), "y[0] = y[1]", [("1/2", 2)]),
    "odd": lambda: learnt((odd_network(), ODD_INPUTS, ODD_INPUTS**3), "y = x"),
    "margin": lambda: learnt((line(), table([0]), table([1])), "y >= 0"),
    "softmax": lambda: audited(softmax(), SUM, PROBABILITIES),
    "repeat": lambda: learnt((softmax(), table([0], [1], [0]), PROBABILITIES)),
    "off the simplex": lambda: audited(softmax(), SUM, table([0.2, 0.8], [0.5, 0.6], [0.7, 0.3])),
    "one-hot": lambda: audited(softmax(), SUM, table([0.2, 0.8], [0, 1], [0.7, 0.3])),
    "even": lambda: learnt((odd_network(), ODD_INPUTS, ODD_INPUTS**2), "y = x"),
    "negative": lambda: audited(
        ac.Network.from_expressions("1 + (a*x + b)^2", ["x"], ["a", "b"]).with_weights([1, 1]),
        "y >= 1",
        table([2], [0.5], [3]),
    ),
}


@cache
def valid(name):
    return MAKERS[name]()


@pytest.mark.parametrize("arithmetic", ["auto", "arb", "mpmath"])
@pytest.mark.parametrize("name", MAKERS)
def test_valid_certificates_replay(name, arithmetic):
    claims = replay(valid(name), Arithmetic(arithmetic))
    assert "interpolant" in [claim.kind for claim in claims] and all(claim.describe() for claim in claims)


def test_the_same_question_gives_the_same_certificate():
    assert MAKERS["narrow"]() == valid("narrow")


def nudged(text):
    return str(Fraction(text) + Fraction(1, 10**30))


ROW = build.inputs(3)
NOT_A_RELATION = graph_json(build.mul(build.sub(build.element(ROW, 1), Fraction(1, 5)), 0))
SQUARE = graph_json(build.total(build.power(build.inputs(3), 2)))

# The certificate, the claim, the place in it, the new value or a function of the old one, and the complaint.
LIES = [
    ("wide", "interpolant", "statement.distance", lambda d: str(Fraction(d) / 2), "distance may be larger"),
    ("wide", "interpolant", "statement.dimension", lambda d: d + 1, "dimension"),
    ("wide", "interpolant", "statement.rank", lambda r: r - 1, "rank"),
    ("wide", "interpolant", "statement.reduced_dimension", 11, "must be null"),
    ("wide", "interpolant", "statement.data.0.2", lambda y: str(Fraction(y) + Fraction(1, 1000)), "Newton step"),
    ("wide", "interpolant", "statement.data", lambda rows: [*rows, rows[0]], "its own column"),
    ("wide", "interpolant", "statement.learned", lambda names: [*names, names[0]], "names are wrong"),
    ("wide", "interpolant", "statement.learned", lambda names: names[1:], "columns|centre"),
    ("wide", "interpolant", "evidence.log2_radius", -80, "Newton step"),
    ("wide", "interpolant", "evidence.log2_radius", 0, "full rank"),
    ("wide", "interpolant", "evidence.columns", lambda c: [c[1], *c[1:]], "its own column"),
    ("precise", "interpolant", "evidence.correction", None, "Newton step"),
    ("relu", "interpolant", "evidence.log2_radius", 0, "kink"),
    ("softmax", "interpolant", "statement.dimension", 11, "must be null"),
    ("softmax", "interpolant", "evidence.relations", [], "without a relation"),
    ("softmax", "interpolant", "evidence.relations.0.relation", NOT_A_RELATION, "dropped outputs|cuts"),
    ("softmax", "interpolant", "statement.data.1", lambda row: [row[0], *map(nudged, row[1:])], "satisfy a relation"),
    ("narrow", "interpolant", "evidence.relations.0.anchors", lambda rows: rows[1:], "full rank"),
    ("narrow", "interpolant", "evidence.relations.0.anchors", [0, 1, 2, 3], "without a relation"),
    ("narrow", "interpolant", "evidence.relations.0.form", SQUARE, "not affine"),
    ("narrow", "interpolant", "evidence.relations.0.idle", [1], "idle feature"),
    ("relu", "interpolant", "evidence.relations.0.on_branches", False, "."),
    ("odd", "interpolant", "evidence.combinations", lambda found: found[1:], "without a relation"),
    ("odd", "interpolant", "evidence.combinations.1.coefficients", ["1"], "algebra"),
    ("odd", "interpolant", "statement.data.2.1", nudged, "algebra"),
    ("repeat", "interpolant", "statement.conflicting_rows", [1, 2], "different outputs"),
    ("repeat", "interpolant", "statement.conflicting_rows", [1, 1], "different outputs"),
    ("repeat", "interpolant", "statement.distance", "1", "no figures"),
    ("off the simplex", "interpolant", "statement.conflicting_rows", [1], "break the relation"),
    ("off the simplex", "interpolant", "statement.conflicting_rows", [], "no row"),
    ("off the simplex", "interpolant", "evidence.relation", graph_json(build.element(ROW, 1)), "algebra|cuts"),
    ("one-hot", "interpolant", "statement.conflicting_rows", [1], "out of reach"),
    ("even", "interpolant", "evidence.constant", "0", "contradict"),
    ("even", "interpolant", "evidence.constant", "7", "algebra"),
    ("even", "interpolant", "statement.conflicting_rows", [2], "contradict"),
    ("negative", "interpolant", "statement.conflicting_rows", [1], "enforced there"),
    ("negative", "interpolant", "statement.data.1.0", "2", "enforced there"),
    ("wide", "learnability", "evidence.witness.x", ["2", "0"], "outside the box"),
    ("wide", "learnability", "statement.learned", lambda names: names[1:], "other tensors"),
    ("wide", "learnability", "statement.verdict", "enforced", "not part of the format"),
    ("satisfying", "learnability", "evidence.witness.column", None, "may vanish"),
    ("relu", "learnability", "statement.within_pattern", False, "kink"),
    ("relu", "learnability", "evidence.witness.x", ["0"], "may vanish|full rank"),
    ("rounded", "learnability", "statement.violation_bound", "1e-12", "may be larger"),
    ("square", "learnability", "statement.radius", "10", "full rank"),
    ("square", "learnability", "statement.radius", "0", "positive"),
    ("square", "learnability", "evidence.equalities", [], "must have 1"),
    ("square", "learnability", "evidence.equalities.0.form", graph_json(build.total(ROW)), "algebra|cuts"),
    ("dead", "learnability", "statement.box", [["-1", "2"]], "cover's cell"),
    ("dead", "learnability", "evidence.equalities.0.idle", [], "full rank"),
    ("dead", "learnability", "evidence.equalities.0.idle", [2, 3], "idle feature"),
    ("pole", "learnability", "statement.box", [["-1", "2"]], "cover's cell"),
    ("margin", "learnability", "statement.radius", "1/2", "cover's cell"),
    ("margin", "learnability", "statement.box", [["-3", "1"]], "cover's cell"),
    ("softmax", "learnability", "statement.box", [["-2", "1"]], "inductive bias"),
    ("softmax", "learnability", "statement.learned", lambda names: [*names, "other"], "cannot be"),
]


@pytest.mark.parametrize("name, kind, path, new, complaint", LIES, ids=[" ".join(lie[:3]) for lie in LIES])
def test_a_lie_is_rejected(name, kind, path, new, complaint):
    forged = copy.deepcopy(valid(name))
    (place,) = (claim for claim in forged["claims"] if claim["kind"] == kind)
    *parents, key = (int(part) if part.isdigit() else part for part in path.split("."))
    for part in parents:
        place = place[part]
    place[key] = new(place[key]) if callable(new) else new
    with pytest.raises(NotProved, match=rf"\({kind}\).*({complaint})"):
        replay(forged)


def test_a_feature_that_vanishes_only_at_the_centre_drops_no_equation():
    # a + w x on two rows has rank 2, though at w = 0 the first row seems to force the second.
    a, w = build.weight("a", (), build.const(1)), build.weight("w", (), build.const(0))
    slope = build.mul(w, build.inputs(1))
    problem, relation = Problem.of_function(build.add(a, slope), 1), build.sub(build.element(build.inputs(2), 1), 1)
    shared = walk(along(relation, problem))
    form = build.matmul(build.concat([build.sub(a, 1), 1]), build.inputs(2), (1, 2, 1))
    entry = {"relation": graph_json(relation), "on_branches": False, "anchors": [0], "identity": {"cuts": []}}
    entry |= {"features": graph_json(build.concat([1, slope]), shared), "form": graph_json(form, shared), "idle": [1]}
    evidence = {"centre": ["1", "0"], "correction": None, "columns": [0], "log2_radius": -20, "dropped": [1]}
    evidence |= {"bits": 128, "residual_bits": 128, "combinations": [], "relations": [entry]}
    statement = {"data": [["0", "1"], ["1", "1"]], "learned": ["a", "w"], "verdict": "yes", "distance": "1"}
    statement |= {"rank": 1, "dimension": None, "reduced_dimension": 1}
    with pytest.raises(NotProved, match="idle feature"):
        certify(problem, "interpolant", statement, evidence)


def test_learnability_needs_the_claims_before_it():
    for name, kept in (("wide", slice(1, None)), ("softmax", slice(-2, None))):
        with pytest.raises(NotProved, match="earlier claim"):
            replay({**valid(name), "claims": valid(name)["claims"][kept]})


@pytest.mark.parametrize("column", [None, *range(12)])
def test_a_learned_constraint_has_no_witness(column):
    interpolant, learned = copy.deepcopy(valid("square"))["claims"]
    del learned["statement"]["radius"]
    learned["statement"] |= {"verdict": "unlearnable", "within_pattern": False, "violation_bound": None}
    learned["evidence"] = {"witness": {"element": 0, "x": ["0.9", "0.3"], "column": column, "bits": 200}}
    with pytest.raises(NotProved, match="may vanish|full rank"):
        replay({**valid("square"), "claims": [interpolant, learned]})


def test_rounded_labels_are_not_learned():
    interpolant, claim = copy.deepcopy(valid("rounded"))["claims"]
    claim["statement"] = {**valid("square")["claims"][1]["statement"], "radius": "1e-20"}
    del claim["evidence"]["witness"]
    with pytest.raises(NotProved, match="labels are inexact"):
        replay({**valid("rounded"), "claims": [interpolant, claim]})


def test_a_witness_against_an_inequality_proves_nothing():
    forged = copy.deepcopy(valid("wide"))
    for relation in (">=", "<="):
        forged["subject"]["constraints"][0]["relation"] = relation
        with pytest.raises(NotProved, match="an inequality"):
            replay(forged)


def test_the_data_do_not_force_a_constraint_at_other_inputs():
    net = simplex_case(0, [2, 2, 2], 3)[0]
    with pytest.raises(NotProved, match="form must have"):
        replay({**valid("square"), "subject": problem_json(net.problem("sum(f(-x[0], x[1])) = 1"))})


@pytest.mark.parametrize("arithmetic", ["auto", "arb", "mpmath"])
def test_an_enclosure_that_holds_a_singular_matrix_has_no_inverse(arithmetic):
    with Arithmetic(arithmetic).at(53) as e:
        lo, hi = np.array([[1, 1], [1, 1.0]]), np.array([[1, 1], [1, 1.1]])
        assert krawczyk.left_inverse(e, e.floats(hi), approximate_inverse, "it").defect < 1e-10
        for matrix in (e.hull(e.floats(lo), e.floats(hi)), e.floats(hi[:1]), e.floats(hi * np.nan)):
            with pytest.raises(NotProved):
                krawczyk.left_inverse(e, matrix, approximate_inverse, "it")
