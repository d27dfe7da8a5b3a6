"""Small cases that both the verdicts' and the rules' tests use."""

from fractions import Fraction

import numpy as np
from fitting.cases import features, fitted, network, random_layers, simplex_data

import analytic_check as ac


def table(*rows):
    return np.array([[Fraction(str(value)) for value in row] for row in rows], dtype=object)


SUM = "sum(y) = 1"
INPUTS = table([-0.5], [0.1], [0.7])


def satisfying_case():
    """The stored outputs sum to 1 exactly, though the last layer is too wide for the data to force that."""
    random = np.random.default_rng(0)
    x, y = simplex_data(random, 3, 2, 2)
    first, (matrix, bias) = fitted(random_layers(random, [2, 6, 2]), x, y)
    last = [np.array([matrix[0], -matrix[0]]), [Fraction(bias[0]), 1 - Fraction(bias[0])]]
    return network([first, last]), x, y


def odd_network():
    layers = random_layers(np.random.default_rng(0), [1, 4, 4, 1])
    return ac.mlp([1, 4, 4, 1], "tanh", bias=False, weights=[matrix for matrix, _ in layers])


def dead_unit_case(bias):
    """The third unit is off on the data. It is off on the whole box if its bias is below -1."""
    x = table([-0.75], [0.125], [0.5], [-0.5])
    layers = [
        [np.array([[1.0], [-1.0], [1.0]]), np.array([0.25, 0.25, bias])],
        [np.array([[1.0, 2, 3], [-1, -2, -3]]), [0, 1]],
    ]
    y = features(layers, x, "relu") @ np.vstack([layers[1][0].T, layers[1][1]])
    return network(layers, "relu"), x, y
