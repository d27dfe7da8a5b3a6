"""Networks that are too large for Arb, and whose certificates pack their indices."""

import base64
import zlib

import numpy as np
import pytest
from audit.networks import Graph
from forging import assert_rejected, edited

import analytic_check as ac
from analytic_check import limits
from analytic_check.kernel import graph_format, signs
from analytic_check.search import sampling


@pytest.fixture
def net(tmp_path, monkeypatch):
    monkeypatch.setattr(graph_format, "_LISTED_INDICES", 100)
    monkeypatch.setattr(sampling, "_MOST_PRECISE", 100)
    g = Graph(0, 25)
    hidden = g.Relu(g.Conv(g.Reshape("x", np.array([0, 1, 5, 5])), g.weight(2, 1, 3, 3), pads=[1] * 4))
    return g.network(g.Softmax(g.mlp([50, 3])(g.Flatten(hidden))), tmp_path)


@pytest.mark.parametrize("constraint, verdict", [("sum(y) = 1", "yes"), ("y[0] = y[1]", "no")])
def test_each_question_is_answered(net, constraint, verdict):
    result = ac.audit(net, constraint, (-1, 1))
    assert [answer["verdict"] for answer in result.to_json().values()] == ["no", verdict, verdict]
    assert "a kink between two points" in result.analytic.reason
    assert all(ac.verify(result, arithmetic, model=net).valid for arithmetic in ("auto", "arb"))


def test_faulty_packed_indices_are_rejected(net):
    certificate = ac.audit(net, "sum(y) = 1", (-1, 1)).certificate
    place = next(i for i, node in enumerate(certificate["subject"]["network"]) if node["op"] == "gather")
    assert certificate["format"] == 2
    assert_rejected(edited(certificate, "format", 1), "must be a list")
    for content, reason in [
        (b"plain", "zlib"),
        (zlib.compress(bytes(7)), "cut short"),
        (zlib.compress(bytes(8))[:-2], "cut short"),
        (zlib.compress(bytes(8)) + b"more", "cut short"),
        (zlib.compress(bytes(8 * limits.FREE_ELEMENTS)), "more indices"),
        (zlib.compress(np.array([0, -1], "<i4").tobytes()), "malformed"),
    ]:
        path = f"subject.network.{place}.indices.differences"
        assert_rejected(edited(certificate, path, base64.b64encode(content).decode()), reason)


def test_a_batch_that_is_too_large_to_look_at_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "ELEMENTS", 150)
    g = Graph(0, 50)
    with pytest.raises(ac.InputError, match="fixed shape"):
        g.network(g.Div(g.Exp("x"), g.ReduceSum("x")), tmp_path)


def test_the_signs_of_a_product_of_matrices_are_those_of_its_sums():
    random, interpreter = np.random.default_rng(0), signs.Signs(False)
    a, b = (random.choice([1, 2, 3, 4, 6, 7, 9, 12, 14], size).astype(np.uint8) for size in ((40, 2), (2, 50)))
    expected = interpreter.add(*(interpreter.mul(a[:, k, None], b[k]) for k in range(2)))
    assert np.array_equal(interpreter.matmul(a.ravel(), b.ravel(), (40, 2, 50)), expected.ravel())
