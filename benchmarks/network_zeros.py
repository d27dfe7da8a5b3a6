"""The zeros of sine_1_32_32_1 to 6 digits, checking included, beside interval Newton and Sollya."""

import shutil
from fractions import Fraction
from functools import partial

import harness
import onnx
from flint import arb

import analytic_check as ac

MODEL = harness.DATA / "models/benchmarks/sine_1_32_32_1.onnx"
SOLLYA_LIMIT = 60


def layers_of(path):
    graph = onnx.load(path).graph
    stored = {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in graph.initializer}
    tensors = [stored[name] for node in graph.node for name in node.input if name in stored]
    layers, width = [], 1
    transposed = [
        any(a.name == "transB" and a.i for a in n.attribute) for n in graph.node if n.op_type in ("Gemm", "MatMul")
    ]
    for weights, biases, as_stored in zip(tensors[::2], tensors[1::2], transposed, strict=True):
        layers.append(((weights if as_stored else weights.T).reshape(-1, width).tolist(), biases.ravel().tolist()))
        width = biases.size
    return layers


def value_and_slope(layers, x):
    values, slopes = [x], [arb(1)]
    for depth, (weights, biases) in enumerate(layers):
        slopes = [sum(w * s for w, s in zip(row, slopes, strict=True)) for row in weights]
        values = [
            sum((w * v for w, v in zip(row, values, strict=True)), b) for row, b in zip(weights, biases, strict=True)
        ]
        if depth < len(layers) - 1:
            values = [value.tanh() for value in values]
            slopes = [s * (1 - v * v) for s, v in zip(slopes, values, strict=True)]
    return values[0] - 1, slopes[0]


def interval_newton(layers, centred):
    """Discard a cell whose enclosure or Newton step excludes a zero, and halve one that the step does not contract."""
    layers = [([list(map(arb, row)) for row in weights], list(map(arb, biases))) for weights, biases in layers]
    zeros, pending = [], [arb(0, 4)]
    while pending:
        cell = pending.pop()
        value, slope = value_and_slope(layers, cell)
        if not value.contains(0):
            continue
        centre = value_and_slope(layers, cell.mid())[0] if centred or not slope.contains(0) else arb("nan")
        step = cell.mid() - centre / slope
        if not step.overlaps(cell) or (centred and not (centre + slope * (cell - cell.mid())).contains(0)):
            continue
        if not step.is_finite() or not cell.contains_interior(step):
            pending += [cell.lower().union(cell.mid()), cell.mid().union(cell.upper())]
            continue
        while step.rad() > abs(step.mid()) * 1e-6 / 2:
            step = step.mid() - value_and_slope(layers, step.mid())[0] / value_and_slope(layers, step)[1]
        zeros.append(step)
    return zeros


def sollya_seconds(layers):
    values = ["x"]
    for depth, (weights, biases) in enumerate(layers):
        sums = [
            "+".join([*(f"({Fraction(w)})*{v}" for w, v in zip(row, values, strict=True)), f"({Fraction(b)})"])
            for row, b in zip(weights, biases, strict=True)
        ]
        values = [f"tanh({text})" if depth < len(layers) - 1 else text for text in sums]
    script = f"prec=64!; diam=1e-7!; findzeros({values[0]}-1, [-4;4]); quit;"
    output, seconds, _ = harness.run(["sollya"], script, SOLLYA_LIMIT)
    return seconds, output is not None


if __name__ == "__main__":
    h, layers = ac.load(MODEL).residual("y[0] = 1"), layers_of(MODEL)
    ours = min(harness.timed(ac.zeros, h, (-4, 4), 6)[1] for _ in range(3))
    peer = min(harness.timed(interval_newton, layers, False)[1] for _ in range(3))
    rows = [(f"{ours:.4f}", "interval Newton, best of the first three calls", f"{peer:.2f}", f"{peer / ours:.0f}x")]
    for centred, name in enumerate(("interval Newton on python-flint scalars", "the same, with a mean value test")):
        rivals = partial(ac.zeros, h, (-4, 4), 6), partial(interval_newton, layers, centred)
        (result, ours), (found, peer) = harness.in_turns(*rivals, rounds=15, runs=3)
        assert result.decided and len(result.zeros) == len(found) == 7
        rows.append((f"{ours:.4f}", name, f"{peer:.2f}", f"{peer / ours:.0f}x"))
    if shutil.which("sollya"):
        seconds, finished = sollya_seconds(layers)
        more = "" if finished else "over "
        rows.append((f"{ours:.4f}", "Sollya findzeros", f"{more}{seconds:.0f}", f"{more}{seconds / ours:.0f}x"))
    harness.table(["ours (s)", "peer", "peer (s)", "ratio"], rows)
