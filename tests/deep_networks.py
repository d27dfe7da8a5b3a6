"""Seeded dense networks, and questions about them."""

from fractions import Fraction

import numpy as np

import analytic_check as ac
from analytic_check.kernel import Domain
from analytic_check.numbers import Interval
from analytic_check.search.plain import sample
from analytic_check.theories.substitution import Below


def layers(sizes, seed=0):
    rng = np.random.default_rng(seed)
    pairs = zip(sizes[1:], sizes, strict=False)
    return [(np.float32(rng.normal(size=(m, n)) / n**0.5), np.float32(rng.normal(size=m) / 3)) for m, n in pairs]


def network(sizes, activation="relu", seed=0, head=None):
    return ac.mlp(sizes, activation, head=head, weights=layers(sizes, seed))


def sampled(net, count=4000):
    """The outputs at points of -1:1, some on its faces."""
    points = np.clip(np.random.default_rng(1).uniform(-1.3, 1.3, (count, net.model.inputs)), -1, 1)
    return sample(net.model.output, points)


def below(net, clauses, level):
    box = (Interval(Fraction(-1), Fraction(1)),) * net.model.inputs
    return Below(net.model.output, Domain(box), clauses, Fraction(level))


def property_text(inputs, outputs, *assertions, ends=(-1, 1)):
    names = [f"X_{i}" for i in range(inputs)] + [f"Y_{i}" for i in range(outputs)]
    bounds = [f"({side} X_{i} {end})" for i in range(inputs) for side, end in zip((">=", "<="), ends, strict=False)]
    lines = [f"(declare-const {name} Real)" for name in names] + [f"(assert {a})" for a in (*bounds, *assertions)]
    return "\n".join(lines) + "\n"
