"""Trains two physics-informed networks (x, y) -> (u, v, p) for Kovasznay's flow at Reynolds number 20.

Both minimise the residual of the steady Navier-Stokes equations, and the error on the boundary of the square -0.5:0.5.
flow_penalty.onnx has the divergence in its loss. flow_stream.onnx takes its velocity from a stream function.
"""

import math

import torch
from export import export, tanh_network, train
from torch import nn

REYNOLDS = 20
DECAY = REYNOLDS / 2 - math.sqrt(REYNOLDS**2 / 4 + 4 * math.pi**2)


class StreamFunction(nn.Module):
    """The network gives (psi, p), and (u, v) = (d psi / dy, -d psi / dx), by the chain rule written out."""

    def __init__(self, width):
        super().__init__()
        self.first, self.second, self.last = nn.Linear(2, width), nn.Linear(width, width), nn.Linear(width, 2)

    def forward(self, x):
        a = torch.tanh(self.first(x))
        b = torch.tanh(self.second(a))
        slope = (((self.last.weight[:1] * (1 - b**2)) @ self.second.weight) * (1 - a**2)) @ self.first.weight
        return torch.cat([slope[:, 1:], -slope[:, :1], self.last(b)[:, 1:]], dim=1)


def exact(x):
    wake, angle = torch.exp(DECAY * x[:, 0]), 2 * math.pi * x[:, 1]
    u, v = 1 - wake * torch.cos(angle), DECAY / (2 * math.pi) * wake * torch.sin(angle)
    return torch.stack([u, v, (1 - wake**2) / 2], dim=1)


def gradient(values, x):
    return torch.autograd.grad(values.sum(), x, create_graph=True)[0]


def loss(model, inside, boundary):
    u, v, p = model(inside).unbind(dim=1)
    du, dv, dp = (gradient(values, inside) for values in (u, v, p))
    residuals = [du[:, 0] + dv[:, 1]]
    for axis, slope in enumerate((du, dv)):
        laplacian = sum(gradient(slope[:, j], inside)[:, j] for j in range(2))
        residuals.append(u * slope[:, 0] + v * slope[:, 1] + dp[:, axis] - laplacian / REYNOLDS)
    return torch.stack(residuals).square().mean() + (model(boundary) - exact(boundary)).square().mean()


torch.manual_seed(0)
inside, boundary = (torch.rand(500, 2) - 0.5).requires_grad_(), torch.rand(160, 2) - 0.5
boundary[:80, 0], boundary[80:, 1] = boundary[:80, 0].sign() / 2, boundary[80:, 1].sign() / 2
for name, model in (("flow_penalty.onnx", tanh_network(2, 16, 16, 3)), ("flow_stream.onnx", StreamFunction(16))):
    print(f"{name}: loss {train(model, lambda model=model: loss(model, inside, boundary), 1500):.2g}")
    export(model, 2, name)
