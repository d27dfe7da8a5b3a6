"""Reading the line along which `taylor` and `zeros` look."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from analytic_check.api.network import problem_of
from analytic_check.errors import InputError
from analytic_check.network.problem import Problem
from analytic_check.network.tensor import Tensor
from analytic_check.numbers import Point
from analytic_check.readers.tensors import find_element, flattened
from analytic_check.readers.values import read_number, read_point
from analytic_check.search.taylor.line import Line


def read_line(h: Any, at: Any, direction: Any, weight_direction: Any) -> Line:
    if isinstance(direction, Mapping) and weight_direction is None:
        direction, weight_direction = None, direction
    start = None if at is None else read_point(at)
    problem = problem_of(h, len(start) if start else None)
    if problem.h.size != 1:
        raise InputError(f"one residual is needed, and the constraint has {problem.h.size}: ask about each in turn")
    if symbolic := [name for name, tensor in problem.weights.items() if not tensor.args]:
        raise InputError(f"the weight {symbolic[0]!r} has no value: give values with net.with_weights(...)")
    n, steps = problem.inputs, _weight_steps(problem, weight_direction)
    if n > 1 and (start is None or (direction is None and not steps)):
        example = f"--at {','.join('0' * min(n, 8))} --direction {','.join('1'.ljust(min(n, 8), '0'))}"
        raise InputError(f"h has {n} inputs, so name a line by a point and a direction, as in {example}")
    heading = (Fraction(not steps),) * n if direction is None else read_point(direction)
    line = Line(problem, _sized(start or (Fraction(0),), n, "point"), _sized(heading, n, "direction"), steps)
    if not any(line.direction) and not any(step.nearest.any() for step in steps.values()):
        raise InputError("the direction is zero")
    return line


def _sized(point: Point, inputs: int, what: str) -> Point:
    if len(point) != inputs:
        raise InputError(f"the {what} has {len(point)} coordinates, and h has {inputs} input{'s' * (inputs != 1)}")
    return point


def _weight_steps(problem: Problem, direction: Any) -> dict[str, Tensor]:
    if direction is None:
        return {}
    if not isinstance(direction, Mapping):
        raise InputError('a direction in the weights maps tensors or single weights to numbers, as in {"W1_0_0": 1}')
    steps: dict[str, list[Fraction]] = {}
    for key, value in direction.items():
        name = str(getattr(key, "name", key))
        if name in problem.weights:
            steps[name] = [read_number(item) for item in flattened(value, *problem.weights[name].attr)]
        elif element := find_element(name, problem.weights):
            tensor, index = element
            steps.setdefault(tensor, [Fraction(0)] * problem.weights[tensor].size)[index] = read_number(value)
        else:
            raise InputError(
                f"there is no weight named {name!r}; the tensors are {', '.join(problem.weights) or 'none'}"
            )
    return {name: Tensor(values) for name, values in steps.items()}
