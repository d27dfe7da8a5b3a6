from fractions import Fraction

import mpmath as mp
import numpy as np
import oracle
import pytest

from analytic_check.backends import reverse
from analytic_check.backends.choice import Arithmetic
from analytic_check.network import build, calculus
from analytic_check.network.activations import ACTIVATIONS, softmax
from analytic_check.network.graph import substitute
from analytic_check.search.plain import Plain

RANDOM = np.random.default_rng(0)
X = build.inputs(4)
A, B, C = (
    build.weight(name, (size,), build.const(RANDOM.normal(size=size)))
    for name, size in zip("ABC", (8, 4, 1), strict=True)
)
POINTS = RANDOM.normal(size=(2, 4))
DENSE = build.matmul(A, X, (2, 4, 1))

GRAPHS = {
    **{name: ACTIVATIONS[name](build.add(DENSE, C)) for name in ("tanh", "gelu", "mish", "relu", "sin", "atan")},
    "row vector": build.matmul(X, build.gather([A], [0, 4, 1, 5, 2, 6, 3, 7]), (1, 4, 2)),
    "convolution": build.matmul(build.gather([X], [0, 1, 1, 2, 2, 3]), build.apply("tanh", B), (3, 2, 2)),
    "weights on the left": build.matmul(A, build.mul(X, B), (4, 2, 2)),
    "attention": build.matmul(softmax(build.mul(X, B)), build.add(X, B), (2, 2, 2)),
    "tied and repeated": build.mul(build.gather([B, X, B, C], [0, 0, 0, 9, 12, 5]), build.total(build.mul(B, X))),
    "weight norm": build.div(DENSE, build.sqrt(build.total(build.power(A, 2)))),
    "elu": build.where(DENSE, DENSE, build.sub(build.apply("exp", DENSE), C)),
    "derivative": calculus.partial(build.apply("tanh", DENSE), 4, 1),
    "no input": build.mul(B, C),
    "no weights": build.apply("exp", X),
}


def differences(root):
    """Central differences at 60 digits, with an error far below float64's."""
    step, columns = Fraction(1, 10**20), []
    for tensor in (A, B, C):
        for index in range(tensor.size):
            sides = []
            for sign in (1, -1):
                values = list(tensor.args[0].attr.fractions)
                values[index] += sign * step
                moved = substitute(root, {tensor: build.const(values)})
                sides.append([oracle.exact(mp.mpf(v)) for x in POINTS for v in oracle.evaluate(moved, x)])
            columns.append([(a - b) / (2 * step) for a, b in zip(*sides, strict=True)])
    return np.array(columns).T


def computed(root, interpreter, lift, rows, columns):
    given = {X: lift(POINTS), **{tensor: interpreter.const(tensor.args[0].attr) for tensor in (A, B, C)}}
    return reverse.jacobian(root, interpreter, given, [A, B, C], rows, columns)[1]


@pytest.mark.parametrize("name", GRAPHS)
def test_any_rows_and_columns_match_differences(name, monkeypatch):
    monkeypatch.setattr(reverse, "_BLOCK", 100)
    root, random = GRAPHS[name], np.random.default_rng(1)
    with mp.workdps(60):
        truth = differences(root)
    for count in (13, 5, 1):
        rows, columns = random.permutation(len(truth))[:count], random.permutation(13)[:count]
        wanted = truth[rows][:, columns]
        assert np.allclose(computed(root, Plain(), np.asarray, rows, columns), wanted.astype(float), atol=1e-12)
        for arithmetic in ("auto", "arb", "mpmath"):
            with Arithmetic(arithmetic).at(53, smooth=True) as enclosures:
                ends = enclosures.ends(computed(root, enclosures, enclosures.floats, rows, columns))
            for found, value in zip(ends, wanted.ravel(), strict=True):
                assert found.lo - Fraction(1, 10**35) <= value <= found.hi + Fraction(1, 10**35)
                assert found.width < 1e-10


def test_a_kink_gives_no_value():
    root = build.apply("relu", build.sub(C, C.args[0]))
    with Arithmetic().at(53, smooth=True) as enclosures:
        given = {C: enclosures.const(C.args[0].attr)}
        value, slope = reverse.jacobian(root, enclosures, given, [C], np.array([0]), np.array([0]))
        assert not enclosures.finite(value).any() and not enclosures.finite(slope).any()
