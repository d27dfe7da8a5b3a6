"""Certificates one edit from a valid one."""

import zlib
from functools import cache

import numpy as np
import pytest

import analytic_check as ac
from analytic_check.kernel.fields import binary_json

QUESTIONS = {
    "plain": ("sin(5*x) * x", "-1:2", None),
    "within": ("sin(5*x) * x", "-1:2", "2"),
    "beyond": ("sin(5*x) * x", "-1:2", "1"),
    "tiny": ("tanh(x) - 2*sigmoid(2*x) + 1 + 1e-60*x", "-1:1", None),
    "huge": ("exp(1000*x)", "0:1", None),
    "zero": ("relu(x) - x + sin(x)^2 + cos(x)^2 - 1", "1:2", None),
    "pole": ("tan(x)", "0:2", None),
}
ONE_CELL = {"tree": binary_json(zlib.compress(b"\0"))}
MISSING = object()


@cache
def answered(name):
    text, box, tol = QUESTIONS[name]
    return ac.bound(text, box, tol=tol)


@pytest.mark.parametrize(
    "name, path, value",
    [
        ("plain", "statement.max_violation.lo", "1.59"),
        ("plain", "statement.max_violation.lo", "-1"),
        ("plain", "statement.max_violation.hi", "1.58275"),
        ("plain", "statement.max_violation.hi", None),
        ("plain", "statement.max_violation.x", ["1"]),
        ("plain", "statement.max_violation.x", ["2.2"]),
        ("plain", "statement.box", [["-1", "2.2"]]),
        ("plain", "statement.gap", "1e-9"),
        ("plain", "statement.remark", "unchecked"),
        ("plain", "statement.singularity", "undefined"),
        ("plain", "evidence.cover", MISSING),
        ("plain", "evidence.cover", None),
        ("plain", "evidence.cover", ONE_CELL),
        ("plain", "evidence.method", "trusting"),
        ("plain", "evidence.method", None),
        ("within", "statement.tol", "1.5"),
        ("within", "statement.within_tol", False),
        ("beyond", "statement.tol", "1.6"),
        ("beyond", "statement.within_tol", True),
        ("tiny", "evidence.form", [{"op": "const", "values": ["0"]}]),
        ("tiny", "evidence.identity", MISSING),
        ("tiny", "evidence.defined", MISSING),
        ("tiny", "evidence.bits", 53),
        ("huge", "statement.max_violation.hi", "1.97007e434"),
        ("huge", "evidence.gauge", MISSING),
        ("zero", "statement.box", [["-1", "2"]]),
        ("pole", "statement.singularity", "undefined"),
        ("pole", "statement.max_violation.hi", "1e300"),
    ],
)
def test_an_edited_claim_is_rejected(name, path, value):
    certificate = answered(name).certificate
    assert ac.verify(certificate).valid
    *parents, key = path.split(".")
    place = certificate["claims"][-1]
    for parent in parents:
        place = place[parent]
    if value is MISSING:
        del place[key]
    else:
        place[key] = value
    assert ac.verify(certificate).valid is False


def test_zero_needs_the_claim_that_the_constraint_holds():
    certificate = answered("zero").certificate
    assert [claim["kind"] for claim in certificate["claims"]] == ["satisfied", "bound"]
    del certificate["claims"][0]
    assert ac.verify(certificate).valid is False


@pytest.mark.parametrize(
    "evidence",
    [{}, {"defined": {}}, {"gauge": {"base": "0", "twos": 400_000}}, {"gauge": {"base": "1e400", "twos": -3000}}],
)
@pytest.mark.parametrize("text", ["sqrt(x)", "0 * log(x)", "3 * x"])
def test_no_evidence_bounds_an_undefined_or_larger_function(text, evidence):
    certificate = ac.bound(text, "1:2").certificate
    statement = {"box": [["-1", "1"]], "max_violation": {"lo": "0", "hi": "2", "x": ["0"]}}
    for code in (b"\0", b"\1"):
        cover = {"tree": binary_json(zlib.compress(code))}
        certificate["claims"] = [{"kind": "bound", "statement": statement, "evidence": {**evidence, "cover": cover}}]
        assert ac.verify(certificate).valid is False


def test_a_wide_gelu_network_is_covered_by_another_method_which_proves_no_less_than_the_truth():
    weights = [np.random.default_rng(0).normal(0, 0.3, shape) for shape in ((64, 2), (64, 64), (1, 64))]
    net = ac.mlp([2, 64, 64, 1], "gelu", weights=weights)
    found = ac.bound(net.residual("y = 0"), "-1:1")
    certificate = found.certificate
    claim = certificate["claims"][-1]
    assert claim["evidence"]["method"] != "plain" and ac.verify(certificate).valid
    claim["statement"]["max_violation"] |= {"lo": "0", "hi": f"{float(found.max_violation.lo) * 0.9999:.9f}"}
    del claim["statement"]["gap"]
    for method in ("plain", "whole", "quadratic"):
        claim["evidence"]["method"] = method
        assert "not shown on the cover's cell" in ac.verify(certificate).reason


def test_a_quadratic_relaxation_in_very_many_inputs_is_refused_at_once():
    net = ac.mlp([400, 1], weights=[np.ones((1, 400))])
    certificate = ac.bound(net.residual("y = 0"), "0:1").certificate
    certificate["claims"][-1]["evidence"]["method"] = "quadratic"
    assert "coefficients in a quadratic relaxation is limited" in ac.verify(certificate).reason
