"""Whole commands, start-up included: small ones, and how time and memory grow at ten times the usual size."""

import sys
import tempfile
from itertools import pairwise
from pathlib import Path

import harness
import numpy as np
import onnx
from onnx import helper

COMMAND = [sys.executable, "-m", "analytic_check"]


def softmax_or_plain(path, width, softmax):
    random, nodes, tensors, name = np.random.default_rng(0), [], [], "x"
    for i, (a, b) in enumerate(pairwise([8, width, width, width, 10])):
        for letter, shape in (("W", (a, b)), ("b", (b,))):
            tensors.append(
                onnx.numpy_helper.from_array(
                    (random.normal(size=shape) / np.sqrt(a)).astype(np.float32), f"{letter}{i}"
                )
            )
        nodes.append(helper.make_node("Gemm", [name, f"W{i}", f"b{i}"], [f"z{i}"]))
        nodes.append(
            helper.make_node("Gelu" if i < 3 else "Softmax" if softmax else "Identity", [f"z{i}"], [name := f"a{i}"])
        )
    ends = [
        [helper.make_tensor_value_info(end, onnx.TensorProto.FLOAT, [1, size])] for end, size in (("x", 8), (name, 10))
    ]
    onnx.save(
        helper.make_model(
            helper.make_graph(nodes, "dense", *ends, tensors), opset_imports=[helper.make_opsetid("", 20)]
        ),
        path,
    )
    return path


def jobs(folder):
    yield "prove", ["prove"]
    yield "zeros of tanh(x) - x/2", ["zeros", "tanh(x) - x/2", "--on", "-3:3"]
    for order in (100, 1000):
        yield f"taylor, order {order}", ["taylor", "mish(x)", "--at", "1/3", "--order", order]
    for digits in (100, 1000):
        yield f"taylor, {digits} digits", ["taylor", "mish(x)", "--at", "1/3", "--order", 30, "--digits", digits]
    for count in (30, 300):
        yield f"zeros, {count} of them", ["zeros", "sin(pi*x) - 1/2", "--on", f"0:{count}"]
    for count in (100, 1000):
        terms = "+".join(f"tanh({k}*x - 1) + tanh(1 - {k}*x)" for k in range(1, count // 2 + 1))
        yield f"identity of {count} terms", ["zeros", terms, "--on", "-1:1"]
    models = {
        "the 136,000-weight sample": harness.DATA / "models/large_gelu_nohead.onnx",
        "1.4 million weights": softmax_or_plain(folder / "plain.onnx", 824, False),
        "1.4 million weights, softmax": softmax_or_plain(folder / "softmax.onnx", 824, True),
    }
    for name, path in models.items():
        yield (
            f"audit, {name}",
            ["audit", path, "--constraint", "sum(y) = 1", "--box", "-1:1", "--certificate", folder / "c.json"],
        )
        yield f"verify, {name}", ["verify", folder / "c.json"]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        rows = []
        for name, words in jobs(Path(scratch)):
            output, seconds, megabytes = harness.run([*COMMAND, *words, "--json"])
            assert output and '"undecided"' not in output, name
            rows.append((name, f"{seconds:.2f}", f"{megabytes:.0f}"))
    harness.table(["command", "seconds", "peak MB"], rows)
