"""What the slider says of a curve's zeros."""

import numpy as np
import pytest

from analytic_check.report.slider import zeros_in

T = np.linspace(-1, 1, 4801)


@pytest.mark.parametrize(
    ("curve", "points", "stretches"),
    [
        (np.maximum(T, 0) - T, [], [[0.5, 1]]),
        (np.maximum(T + 0.1, 0) - T, [], []),
        (np.maximum(T - 0.5, 0) * (T - 0.75), [0.875], [[0, 0.75]]),
        (np.sin(np.pi * T), [0, 0.5, 1], []),
        ((T - 0.1001) ** 2, [0.55], []),
        ((T - 0.1001) ** 2 + 0.001, [], []),
        (np.tanh(T) - T, [0.5], []),
        (np.cos(T) ** 2 + np.sin(T) ** 2 - 1, [], [[0, 1]]),
    ],
)
def test_points_and_stretches(curve, points, stretches):
    assert zeros_in(curve) == {"points": pytest.approx(points, abs=1e-3), "stretches": stretches, "unclear": 0}


def test_a_flat_zero_is_not_called_a_stretch():
    assert zeros_in(T**15) == {"points": [], "stretches": [], "unclear": 1}
