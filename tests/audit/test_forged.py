"""Lies about models, each one edit from a valid certificate."""

from functools import cache

import oracle
import pytest
from forging import assert_rejected, edited

import analytic_check as ac
from analytic_check.elaborate.claims import certify
from analytic_check.errors import NotProved
from analytic_check.network import build
from analytic_check.network.graph import walk
from analytic_check.network.problem import Problem

ANALYTIC, BIAS, SATISFIED = (f"claims.{i}." for i in range(3))
SOFTMAX, CANCEL, ULP = ("iris_softmax", "sum(y) = 1"), ("cancel_exact", "sum(y) = 1"), ("cancel_one_ulp", "sum(y) = 1")
IDLE, NEEDLE = ("meansub3_softplus_bn", "sum(y) = 1"), ("fnormalize_origin", "sum(y^2) = 1")


@cache
def certificate(question):
    name, constraint = question
    return ac.audit(oracle.DATA / f"models/{name}.onnx", constraint, (-1, 1), timeout=None).certificate


def other_target(nodes):
    return [
        {**node, "values": ["-1.000000000000000000001"]} if node.get("values") == ["-1"] else node for node in nodes
    ]


LIES = {
    "another constraint": (SOFTMAX, "subject.constraints.0.residual", other_target, "algebra"),
    "another constraint for stored weights": (CANCEL, "subject.constraints.0.residual", other_target, "algebra"),
    "luck called architecture": (
        CANCEL,
        BIAS[:-1],
        lambda c: {**c, "statement": {**c["statement"], "verdict": "yes"}, "evidence": {"identity": {"cuts": []}}},
        "algebra",
    ),
    "architecture denied": (SOFTMAX, BIAS + "statement.verdict", "no", "lacks"),
    "an unknown tensor": (SOFTMAX, BIAS + "statement.learned.0", "other", "cannot be"),
    "a tensor listed twice": (SOFTMAX, BIAS + "statement.learned", lambda names: names * 2, "twice"),
    "a witness that changes a fixed tensor": (CANCEL, BIAS + "statement.learned", [], "not learned"),
    "a witness with the stored weights": (CANCEL, BIAS + "evidence.weights", {}, "that sign"),
    "a weight that depends on x": (
        CANCEL,
        BIAS + "evidence.weights",
        lambda w: dict.fromkeys(w, [{"op": "input", "size": 3}]),
        "inputs",
    ),
    "a witness outside the box": (ULP, BIAS + "evidence.x.0", "2", "outside"),
    "a smaller box": (ULP, SATISFIED + "statement.box.0", ["0", "0.5"], "outside"),
    "a moved witness": (ULP, SATISFIED + "statement.witness.x.0", "0", "enclosure"),
    "a witness that holds zero": (ULP, SATISFIED + "statement.witness.h.lo", "0", "holds zero"),
    "a larger violation": (ULP, SATISFIED + "statement.witness.h", {"lo": "1", "hi": "2"}, "enclosure"),
    "a defined point called undefined": (ULP, SATISFIED + "statement.witness.h", None, "lacks"),
    "a witness beside the needle": (NEEDLE, SATISFIED + "statement.witness.x.0", "0.001", "enclosure"),
    "one ulp called exact": (ULP, SATISFIED[:-1], lambda c: certificate(CANCEL)["claims"][2], "algebra"),
    "a yes with a witness": (CANCEL, SATISFIED + "statement.witness", {"x": ["0", "0"], "h": None}, "no witness"),
    "a yes without the bias that it cites": (SOFTMAX, BIAS[:-1], ..., "nothing shows"),
    "a yes on a wider box than the bias": (SOFTMAX, BIAS + "statement.box.0", ["0", "1"], "nothing shows"),
    "a yes that cites a no": (CANCEL, SATISFIED + "evidence.holds", None, "nothing shows"),
    "a kink in a wider box": (IDLE, ANALYTIC + "statement.box", [["-1000", "1000"]] * 2, "cover"),
    "a kink with no cover": (IDLE, ANALYTIC + "evidence", {}, "analytic"),
    "a kink denied": (NEEDLE, ANALYTIC + "statement.verdict", "yes", "analytic"),
    "a kink outside the box": (NEEDLE, ANALYTIC + "statement.box.0", ["0.5", "1"], "outside"),
    "a box of the wrong size": (SOFTMAX, ANALYTIC + "statement.box.0", ..., "entries"),
}


@pytest.mark.parametrize("question, path, value, reason", LIES.values(), ids=LIES)
def test_a_lie_is_rejected(question, path, value, reason):
    assert_rejected(edited(certificate(question), path, value), reason)


@pytest.mark.parametrize("question", sorted({lie[0] for lie in LIES.values()}))
@pytest.mark.parametrize("arithmetic", ["auto", "arb", "mpmath"])
def test_the_originals_are_valid(question, arithmetic):
    assert ac.verify(certificate(question), arithmetic).reason is None


X = build.inputs(1)
POLE = build.power(build.concat([X, build.add(X, 5)]), -1)


@pytest.mark.parametrize(
    "h, used",
    [
        (build.element(POLE, 0), True),
        (build.element(POLE, 1), False),
        (build.total(POLE), True),
        (build.element(build.matmul(POLE, build.const([1, 2]), (2, 1, 2)), 2), False),
        (build.element(build.matmul(POLE, build.const([1, 2]), (2, 1, 2)), 1), True),
        (build.element(build.matmul(build.const([1, 2]), POLE, (2, 1, 2)), 1), False),
        (build.element(build.matmul(build.const([1, 2]), POLE, (2, 1, 2)), 2), True),
        (build.where(build.add(X, 1), build.element(POLE, 0), X), True),
        (build.where(build.add(X, 1), X, build.element(POLE, 0)), False),
        (build.where(build.sub(X, 1), build.element(POLE, 0), X), False),
        (build.where(build.sub(X, 1), X, build.element(POLE, 0)), True),
        (build.where(X, build.element(POLE, 0), X), False),
    ],
)
def test_a_pole_counts_only_where_h_uses_it(h, used):
    problem = Problem.of_function(h, 1)
    statement = {"box": [["0", "0"]], "verdict": "no", "witness": {"x": ["0"], "h": None}}
    evidence = {"node": walk(problem.h).index(POLE), "element": 0, "bits": 64}
    if used:
        assert certify(problem, "satisfied", statement, evidence).statement == statement
    else:
        with pytest.raises(NotProved, match="not shown to use"):
            certify(problem, "satisfied", statement, evidence)


def test_an_identity_is_not_satisfied_where_it_is_undefined():
    honest = ac.audit("x/x", "y = 1", (1, 2)).certificate
    for claim in honest["claims"]:
        claim["statement"]["box"] = [["-1", "2"]]
    assert_rejected(edited(edited(honest, ANALYTIC[:-1], ...), "claims.1.evidence.defined", {}), "defined")


def test_a_branch_cannot_be_chosen_for_free_weights():
    net = ac.Network.from_expressions("abs(w) - w", parameters=["w"]).with_weights({"w": 1})
    honest = ac.audit(net, "y = 0", (0, 1)).certificate
    near = {"identity": {"cuts": [], "near": ["0.5"], "bits": 128, "analytic": {}}}
    forged = edited(edited(honest, BIAS + "statement.verdict", "yes"), BIAS + "evidence", near)
    assert_rejected(forged, "free weights")
