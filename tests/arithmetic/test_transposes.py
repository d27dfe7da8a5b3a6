"""A transpose is the adjoint of its operation, and says which elements are used."""

import numpy as np
import pytest

from analytic_check.network import build
from analytic_check.network.graph import Node
from analytic_check.network.interpreter import step
from analytic_check.network.transposes import transpose, used_elements
from analytic_check.search.plain import Plain

A, B, C, S = (build.weight(name, [size]) for name, size in zip("abcs", (6, 6, 3, 1), strict=True))
NODES = [
    *(Node(op, args) for op in ("add", "mul") for args in ((A, B), (A, S), (S, A))),
    *(build.gather([A, S, C], indices) for indices in ([9, 0, 0, 6, 6, 6, 3], range(10), [1])),
    *(build.matmul(A, B, shape) for shape in ((2, 3, 2), (3, 2, 3), (1, 6, 1), (6, 1, 6))),
    build.matmul(A, C, (2, 3, 1)),
    build.matmul(C, A, (1, 3, 2)),
]


@pytest.mark.parametrize("node", NODES)
def test_a_transpose_is_the_adjoint(node):
    generator, is_product = np.random.default_rng(0), node.op in ("mul", "matmul")
    values = [generator.integers(-9, 9, (4, arg.size)) * 1.0 for arg in node.args]
    adjoint = generator.integers(-9, 9, (4, node.size)) * 1.0
    for place, arg in enumerate(node.args):
        factor = values[1 - place] if is_product else None
        alone = [value * (is_product or i == place) for i, value in enumerate(values)]
        whole = transpose(Plain(), node, place, adjoint, factor)
        assert np.array_equal((whole * values[place]).sum(1), (adjoint * step(Plain(), node, alone)).sum(1))
        wanted = np.arange(0, arg.size, 2)
        assert np.array_equal(transpose(Plain(), node, place, adjoint, factor, wanted), whole[:, wanted])


def test_a_product_uses_the_rows_that_are_read():
    used = used_elements(build.element(build.matmul(A, C, (2, 3, 1)), 1), {})
    assert used[A].tolist() == [False] * 3 + [True] * 3 and used[C].all()


def test_a_branch_is_used_only_where_it_is_known_to_be_taken():
    condition = build.weight("t", [6])
    root = build.where(condition, A, B)
    used = used_elements(root, {condition: np.array([1, 1, 0, 0, -1, -1])})
    assert used[condition].all()
    assert (np.flatnonzero(used[A]).tolist(), np.flatnonzero(used[B]).tolist()) == ([0, 1], [4, 5])
    assert not used_elements(root, {})[A].any() and not used_elements(root, {})[B].any()
