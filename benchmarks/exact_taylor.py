"""Taylor coefficients in symbolic weights, at the highest order that sympy reaches in a minute of CPU time.

`python benchmarks/exact_taylor.py SECONDS` gives sympy less time than that.
"""

import sys

import harness
import numpy as np
import sympy as sp

import analytic_check as ac

NETWORKS = [1, 3, 2], [1, 4, 4, 2]


def residual(sizes):
    return ac.mlp(sizes, "tanh").residual("sum(y) = 1")


def report(method, last, sizes):
    """In a process of its own, which is stopped from outside: each order that sympy finishes, and its seconds."""
    h = residual(sizes)
    (expression,), (x,), total = h.expressions, h.network.inputs, 0.0
    if method == "series":
        print(last, harness.timed(sp.series, expression, x, 0, last + 1)[1])
        return
    for order in range(1, last + 1):
        expression, seconds = harness.timed(sp.diff, expression, x)
        # xreplace is sympy's fastest way to put in a point.
        total += seconds + harness.timed(expression.xreplace, {x: sp.S.Zero})[1]
        print(order, total, flush=True)


def sympy_seconds(method, last, sizes, limit):
    output = harness.run([sys.executable, __file__, method, last, *sizes], limit=int(limit) + 3, partial=True)[0]
    return {
        int(order): float(seconds) for order, seconds in map(str.split, output.splitlines()) if float(seconds) <= limit
    }


def ours(sizes, order):
    result = ac.taylor(residual(sizes), 0, order)
    return result, result.exact, result.certificate


def compare(sizes, limit):
    order, by_diff = max(sympy_seconds("diff", 1000, sizes, limit).items())
    by_series = sympy_seconds("series", order, sizes, by_diff).get(order)
    (result, _, certificate), seconds = harness.best_run(lambda: ours(sizes, order), runs=3)
    assert ac.verify(certificate).valid
    # The last formula, at random weights, against the enclosure for those weights.
    network = ac.mlp(sizes, "tanh")
    values = np.random.default_rng(0).normal(size=len(network.parameters))
    formula = ac.Network.from_expressions(
        result.to_json()["exact"][order], parameters=list(map(str, network.parameters))
    )
    found = ac.taylor(
        formula.with_weights(
            {p: v for p, v in zip(map(str, network.parameters), values, strict=True) if p in formula.shapes}
        ),
        0,
        0,
    )
    wanted = ac.taylor(network.with_weights(values).residual("sum(y) = 1"), 0, order)
    assert np.isclose(float(found.coefficients[0]), float(wanted.coefficients[order]), rtol=1e-12, atol=0)
    series = f"{by_series:.1f}" if by_series else "more"
    ratio = f"{(by_series or by_diff) / seconds:.0f}x"
    return "-".join(map(str, sizes)), order, f"{by_diff:.1f}", series, f"{seconds:.2f}", ratio


if __name__ == "__main__":
    if sys.argv[2:]:
        report(sys.argv[1], int(sys.argv[2]), list(map(int, sys.argv[3:])))
    else:
        rows = [compare(sizes, float(sys.argv[1]) if sys.argv[1:] else 60) for sizes in NETWORKS]
        harness.table(["network", "order", "`diff` (s)", "`series` (s)", "ours (s)", "ratio"], rows)
