"""Trains two curves from a classifier's score to a probability, on the six rows of calibration.csv.

calibration_plain.onnx is a tanh network with a sigmoid head. calibration_monotone.onnx is a ReLU network with the same
head, whose weights pass through softplus.
"""

import numpy as np
import torch
from export import FOLDER, export, tanh_network, train
from torch import nn


class Monotone(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.first, self.last = nn.Linear(1, width), nn.Linear(width, 1)

    def forward(self, x):
        hidden = torch.relu(nn.functional.linear(x, nn.functional.softplus(self.first.weight), self.first.bias))
        return torch.sigmoid(nn.functional.linear(hidden, nn.functional.softplus(self.last.weight), self.last.bias))


torch.manual_seed(0)
rows = torch.tensor(np.loadtxt(FOLDER / "calibration.csv", delimiter=",", skiprows=1), dtype=torch.float32)
models = {
    "calibration_plain.onnx": nn.Sequential(*tanh_network(1, 12, 1), nn.Sigmoid()),
    "calibration_monotone.onnx": Monotone(12),
}
for name, model in models.items():
    error = train(model, lambda model=model: 1e4 * nn.functional.mse_loss(model(rows[:, :1]), rows[:, 1:]), 500) / 1e4
    print(f"{name}: mean squared error {error:.2g}")
    export(model, 1, name)
