"""Trains three networks for the force of a potential that is even, and symmetric in its two coordinates.

force_augmented.onnx sees every sample with its mirror image. force_odd.onnx has no biases.
force_swapped.onnx averages a network over the swap of the coordinates.
"""

import torch
from export import export, tanh_network, train
from torch import nn


class Swapped(nn.Module):
    def __init__(self, body):
        super().__init__()
        self.body = body

    def forward(self, x):
        return (self.body(x) + self.body(x.flip(1)).flip(1)) / 2


torch.manual_seed(0)
x = torch.rand(200, 2) * 2 - 1
x = torch.cat([x, -x])
force = x - x**3 - x.flip(1) / 2

models = {
    "force_augmented.onnx": tanh_network(2, 16, 16, 2),
    "force_odd.onnx": tanh_network(2, 16, 16, 2, bias=False),
    "force_swapped.onnx": Swapped(tanh_network(2, 16, 16, 2)),
}
for name, model in models.items():
    error = train(model, lambda model=model: nn.functional.mse_loss(model(x), force), 600)
    print(f"{name}: mean squared error {error:.2g}")
    export(model, 2, name)
