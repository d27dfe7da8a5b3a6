"""Reading the line along which `taylor` and `zeros` look."""

from collections.abc import Mapping, Sized
from dataclasses import replace
from fractions import Fraction
from typing import Any

from analytic_check.api.network import Network, Residual
from analytic_check.api.subjects import problem_of
from analytic_check.errors import InputError
from analytic_check.network.graph import without_values
from analytic_check.network.problem import Problem
from analytic_check.network.tensor import Tensor
from analytic_check.numbers import Point
from analytic_check.options import given
from analytic_check.readers.constants import read_exact_point
from analytic_check.readers.functions import parameter_names
from analytic_check.readers.tensors import find_element, flattened
from analytic_check.readers.values import read_number, read_point
from analytic_check.search.taylor.line import Centre, Line


def read_line(h: Any, at: Any, direction: Any, weight_direction: Any) -> Line:
    """Through a rational point, for weights that all have values."""
    start = None if at is None else read_point(at)
    problem = one_residual(read_problem(h, start))
    if symbolic := [name for name, tensor in problem.weights.items() if not tensor.args]:
        raise InputError(f"the weight {symbolic[0]!r} has no value: give values with net.with_weights(...)")
    return _line(problem, start, direction, weight_direction)


def read_place(h: Any, at: Any, direction: Any, weight_direction: Any, parameters: Any = ()) -> Line | Centre:
    """Where `taylor` expands: along a line or, with several inputs and no direction, all around a point."""
    start = None if at is None else read_exact_point(at)
    problem = one_residual(read_problem(h, start, parameters))
    if problem.inputs > 1 and start and direction is None and weight_direction is None:
        return Centre(problem, _sized(start, problem.inputs, "point"))
    return _line(problem, start, direction, weight_direction)


def read_problem(h: Any, start: Sized | None, parameters: Any = ()) -> Problem:
    """The question that H asks, in which these names of a formula, or tensors of a network, are symbolic weights."""
    _refuse_ranges(h)
    inputs = len(start) if start else None
    if not (names := parameter_names(parameters)):
        return problem_of(h, inputs)
    if not isinstance(h, Problem | Network | Residual):
        return problem_of(Network.from_expressions(h, None if inputs == 1 else inputs, parameters))
    problem = problem_of(h)
    if unknown := [name for name in names if name not in problem.weights]:
        raise InputError(
            f"there is no tensor named {unknown[0]!r}; the tensors are {', '.join(problem.weights) or 'none'}"
        )
    return replace(problem, network=without_values(problem.network, names))


def _refuse_ranges(h: Any) -> None:
    if isinstance(h, Residual) and (names := [name for name, side in h.network._glossary.free.items() if side]):
        raise InputError(f"here the free variable {names[0]} takes no range: it is a last coordinate of the point")


def one_residual(problem: Problem) -> Problem:
    if problem.h.size != 1:
        raise InputError(f"one residual is needed, and the constraint has {problem.h.size}: ask about each in turn")
    return problem


def _line(problem: Problem, start: Point | None, direction: Any, weight_direction: Any) -> Line:
    if isinstance(direction, Mapping) and weight_direction is None:
        direction, weight_direction = None, direction
    n, steps = problem.inputs, _weight_steps(problem, weight_direction)
    if n > 1 and (start is None or (direction is None and not steps)):
        example = given(at=",".join("0" * min(n, 8)), direction=",".join("1".ljust(min(n, 8), "0")))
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
