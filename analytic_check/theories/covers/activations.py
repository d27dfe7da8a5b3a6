"""Activations that are written as several operations, such as GELU, each taken as one function of its argument."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from types import MappingProxyType

import numpy as np

from analytic_check.backends.arrays import Array, Enclosures
from analytic_check.backends.float64 import Float64
from analytic_check.backends.precise import Precise
from analytic_check.backends.reals import Reals
from analytic_check.network import calculus
from analytic_check.network.graph import Node, moving_nodes, walk
from analytic_check.network.interpreter import run
from analytic_check.network.lines import T
from analytic_check.theories.covers.spans import Span, Spans

_MOST_OPERATIONS = 32  # of one activation, since its fifth derivative is written out
# The ends of the pieces on which an activation is tabulated: steps of 1/16 up to 6, and ever longer ones to 2^40.
_RIGHT = np.concatenate([np.arange(1, 96) / 16, np.arange(6, 12), np.ldexp(12.0, np.arange(38))])
GRID = np.concatenate([-_RIGHT[::-1], [0], _RIGHT])


@dataclass(frozen=True)
class Activation:
    """Each element of a node is `function`, a graph in T, at that element of `argument`."""

    argument: Node
    function: Node


@lru_cache(maxsize=8)
def whole_activations(*roots: Node) -> Mapping[Node, Activation]:
    """The vectors that come from one other by smooth elementwise operations, of which several are not linear."""
    order, found, whole = walk(*roots), dict[Node, Activation](), dict[Node, Activation]()
    moving = moving_nodes(order)
    for node in order:
        if node not in moving or node.size == 1 or node.op not in ("add", "mul", "apply", "power"):
            continue
        parts = {arg: found.get(arg) or Activation(arg, T) for arg in node.args if arg in moving}
        argument, *others = {part.argument for part in parts.values()}
        if others or argument.size != node.size or calculus.is_partial(node) or calculus.is_piecewise(node):
            continue
        if any(arg.size > 1 for arg in node.args if arg not in moving):
            continue
        function = node.with_args(parts[arg].function if arg in parts else arg for arg in node.args)
        varying = moving_nodes(operations := walk(function))
        if len(operations) <= _MOST_OPERATIONS:
            found[node] = Activation(argument, function)
            curved = [n for n in varying if n.op in ("apply", "power", "mul") and varying.issuperset(n.args)]
            whole |= {node: found[node]} if len(curved) > 1 else {}
    return MappingProxyType(whole)


def tabulated(function: Node, z: Span) -> tuple[Span, Array]:
    """The function's span on z, and a bound on its fifth derivative's size. They are not finite off the grid."""
    e, (first, last) = z.enclosures, (GRID.searchsorted(end, "right") for end in z.bounds())
    below, above, fifth = map(e.floats, _table(function, e.reals if isinstance(e, Precise) else None)[:, first, last])
    return Span(e, -below, above), fifth


@lru_cache(maxsize=16)
def _table(function: Node, reals: Reals | None) -> np.ndarray:
    """At [:, i, j], bounds on -f, f and the fifth derivative's size from GRID[i - 1] to GRID[j], or else NaN."""
    e: Enclosures = Float64(True) if reals is None else Precise(reals, True)
    fifth, pieces = function, Span(e, e.floats(GRID[:-1, None]), e.floats(GRID[1:, None]))
    for _ in range(5):
        fifth = calculus.partial(fifth, 1, 0)
    lo, hi = run(function, Spans(e), {T: pieces}).bounds()
    least, most = e.bounds(run(fifth, e, {T: pieces.ball()}))
    rows = np.hstack(np.broadcast_arrays(-lo, hi, np.maximum(-least, most))).T
    rows = np.pad(rows, ((0, 0), (1, 1)), constant_values=np.inf)
    places = np.arange(len(GRID) + 1)
    table = np.maximum.accumulate(np.where(places[:, None] <= places, rows[:, None], -np.inf), axis=2)
    return np.where(np.isfinite(table), table, np.nan)
