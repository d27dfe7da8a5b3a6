import torch
from torch import nn

from analytic_check.testing import assert_enforced


class Flow(nn.Module):
    """A velocity field in the plane, as the curl of a learned stream function."""

    def __init__(self):
        super().__init__()
        self.stream = nn.Sequential(nn.Linear(2, 16), nn.Tanh(), nn.Linear(16, 1))

    def forward(self, x):
        x = x.requires_grad_(True)
        (slope,) = torch.autograd.grad(self.stream(x).sum(), x, create_graph=True)
        return torch.stack([slope[:, 1], -slope[:, 0]], dim=1)


def test_the_flow_is_incompressible_whatever_training_does():
    assert_enforced(Flow(), "div(y) = 0", box=(-1, 1))
