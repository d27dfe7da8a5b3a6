"""Monotonicity written as f(x + s) >= f(x), which needs no derivative and so holds across kinks too."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import permutations, product

import numpy as np

from analytic_check.backends.choice import AUTO
from analytic_check.backends.rationals import Rationals
from analytic_check.errors import NotProved
from analytic_check.kernel import Domain, Json, Nonnegative, graph_json, point_json
from analytic_check.network import build
from analytic_check.network.graph import Node, substitute, walk
from analytic_check.network.interpreter import run
from analytic_check.network.problem import Problem
from analytic_check.numbers import Box, Point
from analytic_check.search.algebra.identity import find_identity
from analytic_check.search.analytic.regular import find_regular
from analytic_check.search.inequalities.signs import sampled
from analytic_check.theories import inequalities


@dataclass(frozen=True)
class Shift:
    """Two inputs of the network that look as if they differ by a constant step, or by an input times that."""

    network: Node
    start: Node
    end: Node
    step: Point
    length: Node | None = None


def shifts_of(problem: Problem, free: Collection[Node]) -> list[Shift]:
    residuals = [constraint.residual for constraint in problem.constraints if constraint.relation != "="]
    arguments = dict.fromkeys(node.args[0] for node in walk(*residuals) if node.op == "call")
    network = substitute(problem.network, {tensor: build.weight(*tensor.attr) for tensor in free})
    points = np.array([[Fraction(k + j, 7) for j in range(problem.inputs)] for k in (1, 9)], dtype=object)
    shifts = []
    for start, end in permutations(list(arguments)[:6], 2):
        if not any(node.op in ("call", "diff") for node in walk(start, end)):
            with suppress(NotProved):
                steps = run(build.sub(end, start), Rationals(), {problem.x: points})
                if (steps == steps[0]).all():
                    shifts.append(Shift(network, start, end, tuple(steps[0])))
                    continue
                for j, sign in product(range(problem.inputs), (1, -1)):
                    if ((units := steps / (sign * points[:, j : j + 1])) == units[0]).all():
                        length = build.mul(sign, build.element(problem.x, j))
                        shifts.append(Shift(network, start, end, tuple(units[0]), length))
    return shifts


def by_shift(g: Node, box: Box, shifts: list[Shift]) -> Json | None:
    for shift, f in _matching(g, box, shifts):
        with suppress(NotProved):
            arguments = Nonnegative(g, Domain(box)), f, shift.start, shift.end, shift.step
            if shift.length:
                step = inequalities.by_scaled_shift(*arguments, shift.length, AUTO)
            else:
                step = inequalities.by_shift(*arguments, AUTO)
            defined, equal, apart = (premise.f for premise in step.premises)
            outputs = [substitute(shift.network, {build.inputs(len(box)): at}) for at in (shift.start, shift.end)]
            parts = {
                "defined": find_regular(defined, box, False, 2_000),
                "identity": find_identity(equal, box, first_cuts=set(outputs) & set(walk(g))),
                "apart": find_identity(apart, box),
            }
            if None not in parts.values():
                graphs = {"function": f, "start": shift.start, "end": shift.end}
                graphs |= {"length": shift.length} if shift.length else {}
                written = {key: graph_json(node, walk(g)) for key, node in graphs.items()}
                return {"by": "shift", **written, "shift": point_json(shift.step), **parts}
    return None


def _matching(g: Node, box: Box, shifts: list[Shift]) -> Iterator[tuple[Shift, Node]]:
    """The outputs, or their negatives, whose rise agrees with g at the samples."""
    for shift in shifts:
        both = build.concat([g, inequalities.rise(shift.network, shift.start, shift.end)])
        values = sampled(both, box)[both]
        for index in range(shift.network.size):
            for sign in (1, -1):
                if np.allclose(values[:, 0], sign * values[:, 1 + index], rtol=1e-9, atol=0):
                    yield shift, build.mul(sign, build.element(shift.network, index))
