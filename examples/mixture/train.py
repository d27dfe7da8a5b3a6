"""Train two small networks to predict the three fractions of a mixture, and export them. Needs torch."""

from pathlib import Path

import torch
from torch import nn


def fractions(x):
    return torch.stack([x[:, 0] - x[:, 1], torch.sin(3 * x[:, 0]), x[:, 1] ** 2], dim=1).softmax(dim=1)


for name, head in (("plain", []), ("softmax", [nn.Softmax(dim=1)])):
    torch.manual_seed(0)
    model = nn.Sequential(nn.Linear(2, 16), nn.Tanh(), nn.Linear(16, 16), nn.Tanh(), nn.Linear(16, 3), *head)
    x, optimiser = torch.rand(256, 2), torch.optim.Adam(model.parameters(), lr=0.01)
    for _ in range(1500):
        optimiser.zero_grad()
        nn.functional.mse_loss(model(x), fractions(x)).backward()
        optimiser.step()
    torch.onnx.export(model.eval(), (torch.zeros(1, 2),), Path(__file__).with_name(f"{name}.onnx"), dynamo=False)
