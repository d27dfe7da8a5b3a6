"""Identities that only reorder the terms of sums, products and maxima."""

import re

import numpy as np
import pytest
from audit.networks import Graph
from forging import assert_rejected, edited

import analytic_check as ac
from analytic_check.backends.choice import AUTO
from analytic_check.elaborate.identity import by_algebra
from analytic_check.errors import NotProved
from analytic_check.kernel import Algebra, Domain, Zero
from analytic_check.kernel.algebra.congruence import Numbering
from analytic_check.network import build
from analytic_check.network.interpreter import trace
from analytic_check.readers.expressions import read_expression
from analytic_check.readers.values import read_range
from analytic_check.search.plain import Plain


def proved(left, right):
    texts = (re.sub(r"\b[xyzw]\b", lambda name: f"x[{'xyzw'.index(name[0])}]", text) for text in (left, right))
    sides = [read_expression(f"{text} + 0*x[3]")[0].args[0] for text in texts]
    goal = Zero(build.sub(*sides), Domain((read_range("-1:1"),) * 4))
    try:
        return not by_algebra(goal, AUTO, sides, congruent=True).premises
    except NotProved:
        return False


@pytest.mark.parametrize(
    "left, right, equal",
    [
        ("max(max(x, y), max(z, w))", "max(w, max(y, max(x, z)))", True),
        ("min(min(x, y), z)", "min(x, min(z, y))", True),
        ("max(max(x, y), x)", "max(y, x)", True),
        ("sin(x*y + z)", "sin(z + y*x)", True),
        ("(-x)^2 * y", "y * x^2", True),
        ("sin(x + 0*log(y))", "sin(x)", True),
        ("0 + relu(x)", "x", False),
        ("max(max(x, y), z)", "max(max(x, y), w)", False),
        ("max(min(x, y), z)", "max(max(x, y), z)", False),
        ("max(min(x, y), z)", "min(x, max(y, z))", False),
        ("x + relu(y + x)", "y + relu(x + y)", False),
        ("x + tanh(y - x)", "y + tanh(x - y)", False),
        ("(-x)^3", "x^3", False),
        ("sqrt(-x)", "sqrt(x)", False),
        ("x - y", "y - x", False),
        ("2*x", "-2*x", False),
    ],
)
def test_only_the_order_is_ignored(left, right, equal):
    assert proved(left, right) == equal


@pytest.mark.parametrize("seed", range(4))
def test_elements_with_one_number_have_one_value(seed):
    random, x = np.random.default_rng(seed), build.inputs(2)
    nodes = [build.gather([x, build.const([-1, 1, 0])], random.integers(5, size=36)) for _ in range(3)]
    operations = [build.add, build.sub, build.mul, build.maximum, build.minimum, lambda a, b: build.where(a, b, a)]
    operations += [lambda a, b: build.matmul(a, b, (6, 6, 6)), lambda a, b: build.power(a, 3)]
    for _ in range(60):
        a, b = (nodes[i] for i in random.integers(min(len(nodes), 3 + len(nodes) // 5), size=2))
        nodes.append(operations[random.integers(len(operations))](a, build.gather([b], random.permutation(36))))
    numbering = Numbering(Algebra(AUTO.reals))
    numbers = trace(nodes, numbering, {x: numbering.variable(x)})
    values = trace(nodes, Plain(), {x: random.normal(size=(8, 2))})
    seen = {}
    for node in nodes:
        for number, column in zip(numbers[node], np.broadcast_to(values[node], (8, 36)).T, strict=True):
            assert np.allclose(seen.setdefault(abs(number), column * np.sign(number)) * np.sign(number), column)
    assert len(seen) < 30 * len(nodes)


def deep_set(folder, pooling, points=12):
    g = Graph(0, 2 * points)
    features = g.Relu(g.mlp([2, 16, 16], "Relu")(g.Reshape("x", np.array([0, points, 2]))))
    pooled = g.Concat(*(getattr(g, op)(features, np.array([1]), keepdims=0) for op in pooling), axis=1)
    return g.network(g.mlp([16 * len(pooling), 8, 2], "Relu")(pooled), folder)


@pytest.mark.parametrize("pooling", [["ReduceMax"], ["ReduceMin", "ReduceMean", "ReduceMax"]])
def test_pooled_sets_are_invariant_under_all_permutations(pooling, tmp_path):
    result = ac.audit(deep_set(tmp_path, pooling), "f(x[2:24], x[0:2]) = y; f(x[2:4], x[0:2], x[4:24]) = y", (-1, 1))
    assert (result.inductive_bias.verdict, result.satisfied.verdict) == ("yes", "yes")
    assert result.certificate["format"] == 2 and ac.verify(result, "mpmath").valid


def test_a_flip_passes_through_windows_of_maxima(tmp_path):
    g = Graph(0, 8)
    pixels = g.Relu(g.Conv(g.Reshape("x", np.array([0, 1, 8])), g.weight(3, 1, 1), g.weight(3)))
    pooled = g.Tanh(g.Conv(g.MaxPool(pixels, kernel_shape=[4], strides=[2], pads=[1, 1]), g.weight(4, 3, 1)))
    net = g.network(g.mlp([4, 2])(g.Flatten(g.GlobalAveragePool(pooled))), tmp_path)
    flip = ", ".join(f"x[{i}]" for i in reversed(range(8)))
    assert ac.audit(net, f"f({flip}) = y", (-1, 1)).inductive_bias.verdict == "yes"
    assert ac.audit(net, "f(x[1:8], x[0]) = y", (-1, 1)).inductive_bias.verdict == "no"


def test_forged_symmetries_are_rejected(tmp_path):
    certificate = ac.audit(deep_set(tmp_path, ["ReduceMax"], 5), "f(x[2:10], x[0:2]) = y", (-1, 1)).certificate
    certificate["claims"] = [claim for claim in certificate["claims"] if claim["kind"] == "inductive_bias"]
    assert ac.verify(certificate).valid
    assert_rejected(edited(certificate, "format", 1), "format 2")
    assert_rejected(edited(certificate, "claims.0.evidence.identity.congruent", False))
    nodes = certificate["subject"]["constraints"][0]["residual"]
    place = next(i for i, node in enumerate(nodes) if node.get("indices") == list(range(2, 10)))
    for indices in ([3, 2, *range(4, 10)], [4, 5, *range(4, 10)]):
        assert_rejected(edited(certificate, f"subject.constraints.0.residual.{place}.indices", indices), "zero")
