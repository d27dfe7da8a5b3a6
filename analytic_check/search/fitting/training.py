"""Small networks trained by gradient descent, to show the threshold. No verdict rests on this.

Each is a 4-w-2 tanh network, fitted to five rows whose labels satisfy sum(y) = 1.
"""

from dataclasses import astuple, dataclass
from itertools import product

import numpy as np

from analytic_check import budget, limits
from analytic_check.errors import InputError

METHODS = ("no penalty", "penalty", "weight decay", "hard layer")
X = np.array([[8, -3, -2, -4], [-4, 7, -3, -2], [-2, -4, 9, -3], [-3, -2, -4, 8], [6, 7, 5, 7]]) / 10
Y = np.array([[2, 8], [6, 4], [7, 3], [9, 1], [4, 6]]) / 10
INPUTS = X.shape[1]
PENALISED = np.random.default_rng(0).uniform(-1, 1, (7, INPUTS))  # where the penalty is applied

_MOMENTUM, _DECAY = 0.95, 0.15
_GRID = np.array(list(product(np.linspace(-1, 1, 5), repeat=INPUTS)))


@dataclass(frozen=True)
class Plan:
    method: str
    width: int
    seeds: int
    steps: int

    def __post_init__(self) -> None:
        counts = {"a width": self.width, "the number of seeds": self.seeds, "the number of steps": self.steps}
        for what, count in counts.items():
            if count < 1:
                raise InputError(f"{what} must be at least 1, not {count}")
        limits.at_most(self.width * self.seeds, limits.TRAINED_UNITS, "the width times the number of seeds")


@dataclass(frozen=True)
class Runs:
    """For each seed, the largest |sum(y) - 1| on a grid over the cube -1:1, and the largest error on the data."""

    method: str
    width: int
    violations: tuple[float, ...]
    errors: tuple[float, ...]


def train(plan: Plan) -> Runs:
    """All seeds at once, by full-batch descent with momentum on the squared loss."""
    method, width, seeds, steps = astuple(plan)
    randoms = [np.random.default_rng([width, seed]) for seed in range(seeds)]
    # The last row of each layer is its bias. A small last layer lets the features move little while it fits.
    first = np.array([random.standard_normal((INPUTS + 1, width)) for random in randoms])
    last = np.array([random.standard_normal((width + 1, 2)) for random in randoms]) / (10 * np.sqrt(width + 1))
    points = _with_ones(np.vstack([X, PENALISED]) if method == "penalty" else X)
    rows, rate = len(X), 0.1 / np.sqrt(width + 4)
    features = np.ones((seeds, len(points), width + 1))
    first_speed, last_speed = np.zeros_like(first), np.zeros_like(last)
    for _ in range(steps):
        budget.tick()
        hidden = features[..., :-1] = np.tanh(points @ first)
        pull = _outputs(method, features, last)
        pull[:, :rows] -= Y
        if method == "penalty":
            pull[:, rows:] = (pull[:, rows:, :1] + pull[:, rows:, 1:] - 1) / 2
        elif method == "hard layer":
            pull = (pull - pull[..., ::-1]) / 2
        last_slope = features.swapaxes(1, 2) @ pull
        if method == "weight decay":
            last_slope[:, :-1] += _DECAY * last[:, :-1]
        first_speed = _MOMENTUM * first_speed + points.T @ (pull @ last[:, :-1].swapaxes(1, 2) * (1 - hidden**2))
        last_speed = _MOMENTUM * last_speed + last_slope
        first, last = first - rate * first_speed, last - rate * last_speed

    def at(x: np.ndarray) -> np.ndarray:
        return _outputs(method, _with_ones(np.tanh(_with_ones(x) @ first)), last)

    violations, errors = np.abs(at(_GRID).sum(axis=2) - 1).max(axis=1), np.abs(at(X) - Y).max(axis=(1, 2))
    return Runs(method, width, tuple(violations.tolist()), tuple(errors.tolist()))


def _outputs(method: str, features: np.ndarray, last: np.ndarray) -> np.ndarray:
    y = features @ last
    return (y - y[..., ::-1] + 1) / 2 if method == "hard layer" else y


def _with_ones(values: np.ndarray) -> np.ndarray:
    return np.concatenate([values, np.ones((*values.shape[:-1], 1))], axis=-1)
