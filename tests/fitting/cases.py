"""Random networks and data with the truth built in. The training here shares no code with the package."""

import json
from fractions import Fraction

import numpy as np

import analytic_check as ac
from analytic_check.elaborate.certificate import certificate_json, replay
from analytic_check.numbers import Interval
from analytic_check.readers.data import read_data
from analytic_check.search.fitting.learning import learn

FUNCTIONS = {
    "tanh": (np.tanh, lambda t: 1 - np.tanh(t) ** 2),
    "sin": (np.sin, np.cos),
    "softplus": (lambda t: np.logaddexp(0, t), lambda t: 1 / (1 + np.exp(-t))),
    "relu": (lambda t: np.maximum(t, 0), lambda t: t > 0),
}


def decimals(values, places=3):
    return np.array([[Fraction(round(v * 10**places), 10**places) for v in row] for row in values], dtype=object)


def simplex_data(random, rows, inputs, outputs):
    """Labels that sum to exactly 1."""
    y = decimals(random.dirichlet(np.full(outputs, 5), rows))
    y[:, -1] += 1 - y.sum(axis=1)
    return decimals(random.uniform(-1, 1, (rows, inputs))), y


def random_layers(random, sizes):
    pairs = zip(sizes, sizes[1:], strict=False)
    return [[random.normal(size=(b, a)) * 1.5 / np.sqrt(a), random.normal(size=b) / 2] for a, b in pairs]


def features(layers, x, activation="tanh"):
    values = x.astype(float)
    for matrix, bias in layers[:-1]:
        values = FUNCTIONS[activation][0](values @ matrix.T + bias)
    return np.column_stack([values, np.ones(len(x))])


def fitted(layers, x, y, activation="tanh"):
    """With the last layer from least squares."""
    last = np.linalg.lstsq(features(layers, x, activation), y.astype(float), rcond=None)[0]
    return [*layers[:-1], [last[:-1].T, last[-1]]]


def trained(layers, x, y, activation="tanh", steps=400):
    """By Adam, to an ordinary loss."""
    function, slope = FUNCTIONS[activation]
    x, y, flat = x.astype(float), y.astype(float), [part for layer in layers for part in layer]
    means, squares = ([np.zeros_like(part) for part in flat] for _ in range(2))
    for step in range(1, steps + 1):
        values, sums = [x], []
        for matrix, bias in layers:
            sums.append(values[-1] @ matrix.T + bias)
            values.append(function(sums[-1]))
        pull, gradients = sums[-1] - y, []
        for depth in reversed(range(len(layers))):
            gradients = [pull.T @ values[depth], pull.sum(axis=0), *gradients]
            pull = pull @ layers[depth][0] * slope(sums[depth - 1]) if depth else None
        for part, mean, square, gradient in zip(flat, means, squares, gradients, strict=True):
            mean += (gradient - mean) / 10
            square += (gradient**2 - square) / 1000
            part -= 0.01 * mean / (1 - 0.9**step) / (np.sqrt(square / (1 - 0.999**step)) + 1e-8)
    return layers


def network(layers, activation="tanh", **options):
    sizes = [layers[0][0].shape[1], *(len(bias) for _, bias in layers)]
    return ac.mlp(sizes, activation, weights=[tuple(layer) for layer in layers], **options)


def simplex_case(seed, sizes, rows, activation="tanh", fit=fitted):
    random = np.random.default_rng(seed)
    x, y = simplex_data(random, rows, sizes[0], sizes[-1])
    return network(fit(random_layers(random, sizes), x, y, activation), activation), x, y


def answers(net, constraint, x, y, box=None):
    problem = net.problem(constraint)
    box = tuple(Interval(Fraction(lo), Fraction(hi)) for lo, hi in box or [(-1, 1)] * problem.inputs)
    data = read_data(np.hstack([x, y]).tolist(), problem.inputs, problem.network.size)
    return learn(problem, box, net.model.learned, data, [])


def certificate(pair):
    return json.loads(json.dumps(certificate_json([answer.claim for answer in pair if answer.claim])))


def checked(net, constraint, x, y, box=None):
    """The two answers, after a replay of their certificate."""
    pair = answers(net, constraint, x, y, box)
    if any(answer.claim for answer in pair):
        replay(certificate(pair))
    return pair
