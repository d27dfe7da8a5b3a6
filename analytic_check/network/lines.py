"""A function along a line, as a function of one input t."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

from analytic_check.network import build
from analytic_check.network.graph import Node, substitute, weights_of
from analytic_check.network.tensor import Tensor
from analytic_check.numbers import Point

T = build.inputs(1)


def along(
    h: Node, at: Sequence[build.Operand], direction: Point, weight_direction: Mapping[str, Tensor] | None = None
) -> Node:
    """h at the input `at` + t `direction`, with t times `weight_direction` added to the stored weights."""
    return _along(h, tuple(at), tuple(direction), tuple((weight_direction or {}).items()))


def centred(h: Node, at: Sequence[build.Operand]) -> Node:
    """h at the input `at` + x."""
    x = build.inputs(len(at))
    return substitute(h, {x: build.add(build.concat(at), x)})


@lru_cache(maxsize=2)
def _along(h: Node, at: tuple[build.Operand, ...], direction: Point, steps: tuple[tuple[str, Tensor], ...]) -> Node:
    start = build.concat(at)
    moved = {build.inputs(len(at)): build.add(start, build.mul(build.const(direction), T)) if any(direction) else start}
    if moved == {T: T} and not steps:
        return h
    weights = weights_of(h) if steps else {}
    for name, step in steps:
        if name in weights:
            moved[weights[name]] = build.add(weights[name], build.mul(build.const(step), T))
    return substitute(h, moved)
