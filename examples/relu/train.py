"""Trains density.onnx: a 2-12-8-1 ReLU network fitted to a density that is zero outside an ellipse.

Nothing tells the network that a density cannot be negative. It needs torch and onnx.
"""

from pathlib import Path

import torch
from torch import nn

torch.manual_seed(0)
x = torch.rand(400, 2) * 2 - 1
density = torch.relu(1 - 2.2 * x[:, 0] ** 2 - 1.4 * (x[:, 1] - 0.3 * x[:, 0]) ** 2)[:, None]

model = nn.Sequential(nn.Linear(2, 12), nn.ReLU(), nn.Linear(12, 8), nn.ReLU(), nn.Linear(8, 1))
optimiser = torch.optim.Adam(model.parameters(), lr=0.01)
for _ in range(1500):
    optimiser.zero_grad()
    loss = nn.functional.mse_loss(model(x), density)
    loss.backward()
    optimiser.step()
print(f"mean squared error {loss.item():.2g}")

# The TorchScript exporter stores no source paths in the file.
destination = Path(__file__).with_name("density.onnx")
torch.onnx.export(model, (x[:1],), destination, input_names=["x"], output_names=["y"], dynamo=False)
