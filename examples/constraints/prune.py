"""Sets the smallest tenth of the weights of force_odd.onnx to zero, and saves that as force_pruned.onnx."""

from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper

HERE = Path(__file__).parent

model = onnx.load(HERE / "force_odd.onnx")
for tensor in model.graph.initializer:
    if len(tensor.dims) == 2:
        weights = numpy_helper.to_array(tensor)
        pruned = np.where(abs(weights) < np.quantile(abs(weights), 0.1), 0, weights)
        tensor.CopyFrom(numpy_helper.from_array(pruned, tensor.name))
onnx.save(model, HERE / "force_pruned.onnx")
