"""ac.taylor at order 32 and 60 digits, with its check and its radius, beside three peers. mpmath wants gmpy2."""

import shutil
from fractions import Fraction
from functools import partial
from itertools import pairwise

import harness
import mpmath as mp
import numpy as np
from flint import arb, arb_series, ctx

import analytic_check as ac

ORDER, DIGITS, BITS = 32, 60, 256


def random_layers(sizes):
    random = np.random.default_rng(0)
    return [(random.normal(size=(b, a)) / np.sqrt(a), random.normal(size=b) / 4) for a, b in pairwise(sizes)]


def forward(layers, values, number, tanh):
    for depth, (weights, biases) in enumerate(layers):
        values = [
            sum((w * v for w, v in zip(row, values, strict=True)), number(b))
            for row, b in zip(weights, biases, strict=True)
        ]
        values = values if depth == len(layers) - 1 else list(map(tanh, values))
    return sum(values) - 1


def converted(layers, number):
    return [([list(map(number, row)) for row in weights.tolist()], biases.tolist()) for weights, biases in layers]


def flint_loop(layers, inputs):
    ctx.cap = ORDER + 1
    with ctx.workprec(BITS):
        line = [arb_series([0, int(i == 0)]) for i in range(inputs)]
        return forward(converted(layers, arb), line, arb, lambda s: 1 - 2 / ((2 * s).exp() + 1)).coeffs()


def mpmath_taylor(layers, inputs):
    with mp.workdps(DIGITS):
        exact = converted(layers, mp.mpf)
        return mp.taylor(lambda t: forward(exact, [t] + [mp.mpf(0)] * (inputs - 1), mp.mpf, mp.tanh), 0, ORDER)


def pari_seconds(layers, inputs):
    """By its own clock, which leaves out reading the weights."""

    def vector(values):
        return f"[{','.join(str(Fraction(v)) for v in values.tolist())}]*1."

    # One row to a line, since its parser is slow on a whole matrix.
    lines = [f"default(realprecision, {DIGITS + 15})"]
    for i, (weights, biases) in enumerate(layers):
        lines += [f"W{i}=matrix{weights.shape}; b{i}=({vector(biases)})~;"]
        lines += [f"W{i}[{row + 1},]={vector(values)};" for row, values in enumerate(weights)]
    steps = [f"v=W{i}*v+b{i}; v=apply(tanh,v);" for i in range(len(layers) - 1)]
    last = len(layers) - 1
    start = f"gettime(); v=vectorv({inputs},i,(i==1)*t+O(t^{ORDER + 1}));"
    lines.append(f"{start} {' '.join(steps)} vecsum(W{last}*v+b{last}); print(gettime())")
    output, _, _ = harness.run(["gp", "-q", "-f", "-s", "1G"], "\n".join(lines) + "\n", limit=30)
    return int(output.split()[-1]) / 1000


def compare(sizes, label, peer):
    layers, inputs = random_layers(sizes), sizes[0]
    h = ac.mlp(sizes, "tanh", weights=layers).residual("sum(y) = 1")
    expand = partial(ac.taylor, h, [0] * inputs, ORDER, DIGITS, direction=np.eye(1, inputs)[0])
    (result, ours), (coefficients, seconds) = harness.in_turns(expand, partial(peer, layers, inputs), rounds=8, runs=5)
    assert np.isclose(float(coefficients[ORDER]), float(result.coefficients[ORDER]), rtol=1e-12, atol=0)
    name = "-".join(map(str, sizes))
    yield name, f"{ours:.3f}", label, f"{seconds:.2f}", f"{seconds / ours:.1f}x"
    if shutil.which("gp"):
        seconds = min(pari_seconds(layers, inputs) for _ in range(3))
        yield name, f"{ours:.3f}", "PARI/GP, no error bounds", f"{seconds:.2f}", f"{seconds / ours:.1f}x"


if __name__ == "__main__":
    rows = [*compare([2, 64, 64, 3], f"mpmath.taylor on {mp.libmp.BACKEND}", mpmath_taylor)]
    rows += compare([4, 256, 256, 256, 10], "python-flint scalar series", flint_loop)
    harness.table(["network", "ours (s)", "peer", "peer (s)", "ratio"], rows)
