"""The line along which `taylor` and `zeros` look at a problem."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from analytic_check.caching import cached_property
from analytic_check.kernel import Constant, Json, constant_json, point_json, tensor_json
from analytic_check.network.graph import Node
from analytic_check.network.lines import along, centred
from analytic_check.network.problem import Problem
from analytic_check.network.tensor import Tensor
from analytic_check.numbers import Point
from analytic_check.wording.notation import input_words, line_parameter


@dataclass(frozen=True)
class Centre:
    """A point, from which `taylor` looks in all directions."""

    problem: Problem
    at: tuple[Constant, ...]

    @cached_property
    def h(self) -> Node:
        return centred(self.problem.h, self.at)

    def to_json(self) -> Json:
        return {"at": list(map(constant_json, self.at))}


@dataclass(frozen=True)
class Line:
    problem: Problem
    at: tuple[Constant, ...]
    direction: Point
    weight_direction: Mapping[str, Tensor] = field(default_factory=dict)

    @cached_property
    def h(self) -> Node:
        return along(self.problem.h, self.at, self.direction, self.weight_direction)

    @property
    def is_plain(self) -> bool:
        """Whether its parameter is the one input itself."""
        return (self.at, self.direction) == ((0,), (1,)) and not self.weight_direction

    @property
    def variable(self) -> str:
        """What to call the line's parameter."""
        return input_words(self.problem) if self.is_plain else line_parameter(self.problem)

    def to_json(self) -> Json:
        steps = {name: tensor_json(step) for name, step in self.weight_direction.items()}
        line = {"at": list(map(constant_json, self.at)), "direction": point_json(self.direction)}
        return {**line, "weight_direction": steps} if steps else line
