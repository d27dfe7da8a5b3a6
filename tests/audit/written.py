"""Small ONNX files, written from text."""

import numpy as np
import onnx
import onnx.parser

DENSE = "p = Gemm(x, A, a) t = Tanh(p) z = Gemm(t, B, b) "


def saved(folder, body, inputs=2, outputs=2, batch="N", **tensors):
    """A tuple among the tensors is the shape of random floats."""
    signature = f"g (double[{batch},{inputs}] x) => (double[{batch},{outputs}] y)"
    model = onnx.parser.parse_model(f'<ir_version: 10, opset_import: ["" : 18]> {signature} {{ {body} }}')
    random = np.random.default_rng(1)
    for name, value in ({"A": (inputs, 4), "a": (4,), "B": (4, outputs), "b": (outputs,)} | tensors).items():
        value = random.normal(size=value) if isinstance(value, tuple) else np.asarray(value, float)
        model.graph.initializer.append(onnx.numpy_helper.from_array(value, name))
    onnx.save(model, folder / "model.onnx")
    return folder / "model.onnx"
