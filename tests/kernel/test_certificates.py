"""The file around the claims, and the reader's answer to anything at all."""

import json
from functools import cache

import oracle
import pytest
from forging import assert_rejected, edited, leaves
from hypothesis import given, settings
from hypothesis import strategies as st

import analytic_check as ac


@cache
def samples():
    model = oracle.DATA / "models/cancel_exact.onnx"
    results = ac.zeros("sin(x)^2*(x - 1)", "0.5:4"), ac.taylor("tanh(x)", 0, 3), ac.zeros("tan(x)", "1:2")
    return [result.certificate for result in (*results, ac.audit(model, "sum(y) = 1", (-1, 1)))]


@pytest.mark.parametrize(
    "path, value, reason",
    [
        ("claims", [], "no claim"),
        ("format", 3, "later release"),
        ("format", True, "integer"),
        ("note", "trust me", "only format"),
        ("claims.0.note", "trust me", "only kind"),
        ("claims.0.kind", "axiom", "no kind"),
        ("claims.0.kind", "../certificate", "no kind"),
        ("claims", lambda claims: claims * 100, "limited"),
        ("subject.title", "another function", "not part of the format"),
        ("subject.inputs", 2, "inputs"),
        ("subject.constraints", [], "constraint"),
        ("subject.network", [], "empty"),
        ("subject.network.-1.args", [99], "limited"),
        ("subject.network.-1.args", [-1], "limited"),
        ("subject.network.-1.op", "eval", "malformed"),
        ("subject.network.-1.function", "system", "malformed"),
        ("subject.network.-1", {"op": "const", "values": {"float64": "AAAAAAAA+H8="}}, "NaN"),
        ("subject.network.-1", {"op": "const", "values": {"float64": "AAAA"}}, "cut short"),
        ("subject.network.-1", {"op": "const", "values": ["1e999999999999"]}, "limited"),
        ("subject.network.-1", {"op": "const", "values": ["1/0"]}, "divides by zero"),
        ("subject.network.-1", {"op": "power", "args": [0], "exponent": "1e30"}, "limited"),
        ("subject.network.-1", {"op": "gather", "args": [0], "indices": [1]}, "malformed"),
        ("subject.network.-1", {"op": "call", "args": [0], "size": 1}, "belongs in a constraint"),
        ("subject.network.-1", {"op": "weight", "tensor": {"name": "w", "shape": [50_000_000]}}, "limited"),
        ("subject.network.-1", {"op": "weight", "args": [0], "tensor": {"name": "w", "shape": []}}, "constant"),
    ],
)
def test_a_malformed_certificate_is_invalid(path, value, reason):
    assert_rejected(edited(samples()[1], path, value), reason)


@pytest.mark.parametrize(
    "change, reason",
    [
        (lambda text: text.replace('"verdict"', '"verdict": "not_analytic", "verdict"'), "twice"),
        (lambda text: text[: len(text) // 2], "not JSON"),
        (lambda text: "", "empty"),
        (lambda text: "[" * 100_000, "nested"),
        (lambda text: "[]", "object"),
        (lambda text: text.replace('"order": 3', '"order": ' + "9" * 5000), "not JSON"),
    ],
)
def test_a_malformed_file_is_invalid(tmp_path, change, reason):
    (tmp_path / "c.json").write_text(change(json.dumps(samples()[1])))
    assert_rejected(tmp_path / "c.json", reason)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_certificate_survives_an_editor(tmp_path, encoding):
    (tmp_path / "c.json").write_bytes(json.dumps(samples()[0], indent=4).replace("\n", "\r\n").encode(encoding))
    assert ac.verify(tmp_path / "c.json").valid


JUNK = st.sampled_from(
    [..., None, True, 0, 1, -1, 3, 10**30, "", "0", "-1", "1/3", "1e-99999", "x", [], {}, [[]], [0], ["0"]]
)


@settings(max_examples=500)
@given(st.data(), st.integers(0, 3), JUNK)
def test_any_edit_gets_an_answer_from_a_rule(data, which, junk):
    certificate = samples()[which]
    found = ac.verify(edited(certificate, data.draw(st.sampled_from(list(leaves(certificate)))), junk), timeout=20)
    assert found.valid or (found.reason and "cannot be checked" not in found.reason)


def test_a_replay_that_runs_out_of_time_is_neither_valid_nor_invalid():
    assert ac.verify(samples()[0], timeout=1e-9).valid is None


def test_a_small_file_cannot_multiply_large_matrices():
    column = {"op": "const", "values": ["1"] * 500}
    square = {"op": "matmul", "args": [0, 0], "shape": [500, 1, 500]}
    network = [column, square, {"op": "matmul", "args": [1, 1], "shape": [500, 500, 500]}]
    assert_rejected(edited(samples()[1], "subject.network", network), "multiplications")
