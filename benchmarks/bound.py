"""A 1% gap on the largest violation, checking included, beside branch and bound on python-flint scalars."""

import heapq
import itertools
import json
import resource
import time

import harness
from flint import arb

import analytic_check as ac
from analytic_check.network.graph import walk

MODELS = harness.DATA / "models/benchmarks"
PEER_LEAD = 300  # the peer stops once it has taken so many times as long


def residual(name):
    return ac.load(MODELS / f"{name}.onnx").residual("sum(y) = 1")


def layers_of(problem):
    """Each dense layer's rows of weights, and its biases."""
    dense = [node for node in walk(problem.network) if node.op == "add"]
    stored = [(node.args[0].args[0].args[0].attr.nearest, node.args[1].args[0].attr.nearest) for node in dense]
    return [(weights.reshape(len(biases), -1).tolist(), biases.tolist()) for weights, biases in stored]


def value_and_gradient(layers, x, gradient=True):
    values = list(x)
    slopes = [[arb(int(i == j)) for j in range(len(x))] for i in range(len(x) * gradient)]
    for depth, (weights, biases) in enumerate(layers):
        slopes = [[sum(w * s for w, s in zip(row, along, strict=True)) for row in weights] for along in slopes]
        values = [
            sum((w * v for w, v in zip(row, values, strict=True)), b) for row, b in zip(weights, biases, strict=True)
        ]
        if depth < len(layers) - 1:
            values = [value.tanh() for value in values]
            slopes = [[s * (1 - v * v) for s, v in zip(along, values, strict=True)] for along in slopes]
    return sum(values) - 1, [sum(along) for along in slopes]


def scalar_branch_and_bound(layers, inputs, seconds):
    """Best first, with the better of the plain and the mean value enclosure. Gives lo, hi and the cells visited."""
    layers = [([list(map(arb, row)) for row in weights], list(map(arb, biases))) for weights, biases in layers]
    deadline, visited, heap, lo = time.process_time() + seconds, itertools.count(), [], 0.0
    pending = [[(0.0, 1.0)] * inputs]
    while True:
        for cell in pending:
            value, gradient = value_and_gradient(layers, [arb(*side) for side in cell])
            centre = value_and_gradient(layers, [arb(mid) for mid, _ in cell], gradient=False)[0]
            linear = centre + sum(slope * arb(0, radius) for slope, (_, radius) in zip(gradient, cell, strict=True))
            lo = max(lo, float(centre.abs_lower()))
            heapq.heappush(heap, (-min(float(value.abs_upper()), float(linear.abs_upper())), next(visited), cell))
        top, _, cell = heapq.heappop(heap)
        if -top <= 1.01 * lo or time.process_time() > deadline:
            return lo, -top, next(visited)
        axis = max(range(inputs), key=lambda i: cell[i][1])
        mid, radius = cell[axis]
        pending = [[*cell[:axis], (mid + sign * radius / 2, radius / 2), *cell[axis + 1 :]] for sign in (-1, 1)]


def row(name, result, seconds):
    found, certificate = result.max_violation, result.certificate
    replay, replay_seconds = harness.timed(ac.verify, certificate)
    assert result.decided and replay.valid
    cover = len(json.dumps(certificate["claims"][-1]["evidence"]))
    enclosure = f"[{float(found.lo):.6g}, {float(found.hi):.6g}]"
    return f"`{name}`", enclosure, f"{result.cells:,}", f"{seconds:.2f} s", f"{replay_seconds:.2f} s", f"{cover:,} B"


if __name__ == "__main__":
    ac.verify(ac.bound("tanh(x) - x", "-1:1").certificate)  # imports and tables
    runs = {
        name: harness.timed(ac.bound, residual(name), "-1:1", timeout=None)
        for name in ("simplex_2_64_64_3", "simplex_8_24_24_3", "simplex_10_24_24_3")
    }
    rows = [row(name, result, seconds) for name, (result, seconds) in runs.items()]
    harness.table(["model", "largest violation", "cells", "search and check", "replay", "cover"], rows)
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB\n", flush=True)

    result, ours = runs["simplex_2_64_64_3"]
    layers = layers_of(result.problem)
    (lo, hi, cells), theirs = harness.timed(scalar_branch_and_bound, layers, 2, PEER_LEAD * ours)
    stopped = "over " * (hi > 1.01 * lo)
    harness.table(
        ["`simplex_2_64_64_3`", "time", "cells", "hi / lo", "ratio"],
        [
            [
                "analytic-check",
                f"{ours:.2f} s",
                result.cells,
                f"{float(result.max_violation.hi / result.max_violation.lo):.3f}",
                "1",
            ],
            [
                "python-flint scalars",
                f"{theirs:.1f} s",
                f"{cells:,}",
                f"{hi / lo:.3f}",
                f"{stopped}{theirs / ours:.0f}x",
            ],
        ],
    )
