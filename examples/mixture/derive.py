"""Write centred.onnx, which is plain.onnx with its outputs centred on 1/3, and two tables of rows that sum to one."""

from pathlib import Path

import numpy as np
import onnx
from onnx.helper import make_node

folder = Path(__file__).parent

model = onnx.load(folder / "plain.onnx")
output, model.graph.node[-1].output[0] = model.graph.output[0].name, "raw"
model.graph.initializer.append(onnx.numpy_helper.from_array(np.array(1 / 3, np.float32), "third"))
model.graph.initializer.append(onnx.numpy_helper.from_array(np.array([1]), "axis"))
model.graph.node.append(make_node("ReduceMean", ["raw", "axis"], ["mean"]))
model.graph.node.append(make_node("Sub", ["raw", "mean"], ["centred"]))
model.graph.node.append(make_node("Add", ["centred", "third"], [output]))
onnx.save(model, folder / "centred.onnx")

random = np.random.default_rng(0)
x = random.uniform(size=(1200, 2))
shares = np.exp(np.c_[x[:, 0] - x[:, 1], np.sin(3 * x[:, 0]), x[:, 1] ** 2] + random.normal(0, 0.1, (1200, 3)))
y = np.round(shares / shares.sum(axis=1, keepdims=True), 3)
y[:, 2] = 1 - y[:, 0] - y[:, 1]
np.savetxt(folder / "noisy.csv", np.c_[x, y], "%.3f", ",", header="x0,x1,y0,y1,y2", comments="")
np.savetxt(folder / "few.csv", np.c_[x, y][:12], "%.3f", ",", header="x0,x1,y0,y1,y2", comments="")
