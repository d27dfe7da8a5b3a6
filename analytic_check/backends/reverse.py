"""Jacobians by reverse mode, over any kind of array.

Each wanted row of the Jacobian is one entry of a batch, and only the wanted columns are ever formed. For a dense
layer an entry is then one product: an input of the layer times the adjoint of one of its outputs.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from analytic_check import budget
from analytic_check.backends.arrays import Array, ArrayInterpreter
from analytic_check.network.calculus import slope
from analytic_check.network.graph import Node
from analytic_check.network.interpreter import run, trace
from analytic_check.network.tensor import Tensor
from analytic_check.network.transposes import transpose

_BLOCK = 1 << 22  # about how many adjoints one pass holds


def jacobian(
    root: Node,
    interpreter: ArrayInterpreter,
    given: Mapping[Node, Array],
    sources: Sequence[Node],
    rows: np.ndarray,
    columns: np.ndarray,
) -> tuple[Array, Array]:
    """The root's chosen values, of shape (1, rows), and their derivatives, of shape (rows, columns).

    `rows` count the root's elements through the whole batch, and `columns` those of the `sources` laid end to end.
    `given` holds the input and the sources. With `smooth` enclosures, a finite value shows that the element is
    analytic in the sources, and its finite derivatives hold the true ones.
    """
    sweep = _Sweep(root, interpreter, given, sources, columns)
    height = max(1, _BLOCK // (len(columns) + sum(map(len, sweep.live.values()))))
    blocks = [sweep.block(root, rows[start : start + height]) for start in range(0, len(rows), height)]
    matrix = blocks[0] if len(blocks) == 1 else interpreter.concatenate([block.reshape(1, -1) for block in blocks])
    values = sweep.values[root]
    return values.reshape(1, -1)[:, rows % (values.shape[0] * root.size)], matrix.reshape(len(rows), len(columns))


class _Sweep:
    def __init__(
        self,
        root: Node,
        interpreter: ArrayInterpreter,
        given: Mapping[Node, Array],
        sources: Sequence[Node],
        columns: np.ndarray,
    ) -> None:
        self.interpreter, self.sources, self.columns = interpreter, sources, columns
        self.values = trace([root], interpreter, given)
        self.slopes: dict[Node, Array] = {}
        # The elements of each node that may move with a wanted column. Adjoints are kept for these alone.
        self.live = _by_source(np.unique(columns), sources)
        for node in self.values:
            if node not in given and any(arg in self.live for arg in node.args):
                moving = np.isin(node.attr, self._live_in(node.args)) if node.op == "gather" else np.ones(node.size)
                if moving.any():
                    self.live[node] = np.flatnonzero(moving)

    def _live_in(self, parts: Sequence[Node]) -> np.ndarray:
        starts = np.cumsum([0, *(part.size for part in parts)])
        return np.concatenate([self.live[p] + start for p, start in zip(parts, starts, strict=False) if p in self.live])

    def block(self, root: Node, rows: np.ndarray) -> Array:
        batch, element = np.divmod(rows, root.size)
        found: dict[Node, Array] = {}
        if root in self.live:
            found[root] = self._constant(element[:, None] == self.live[root])
        for node in reversed(self.values):
            if node in found and node not in self.sources:
                budget.tick()
                adjoint = found.pop(node)
                for place, arg in enumerate(node.args):
                    if arg in self.live and (part := self._pull(node, place, adjoint, batch)) is not None:
                        found[arg] = found[arg] + part if arg in found else part
        parts = [
            found[source] if source in found else self._constant(np.zeros((len(rows), len(self.live[source]))))
            for source in self.sources
            if source in self.live
        ]
        return self.interpreter.gather(parts, np.searchsorted(np.unique(self.columns), self.columns))

    def _constant(self, values: np.ndarray) -> Array:
        return self.interpreter.const(Tensor(values.astype(np.float64))).reshape(*values.shape)

    def _pull(self, node: Node, place: int, adjoint: Array, batch: np.ndarray) -> Array | None:
        """What the node's adjoint adds to that of one argument's live elements. None is zero."""
        arg, factor = node.args[place], None
        match node.op:
            case "mul" | "matmul":
                factor = _for(self.values[node.args[1 - place]], batch)
            case "apply" | "power":
                if node not in self.slopes:
                    known = {part: self.values[part] for part in (arg, node)}
                    self.slopes[node] = run(slope(node), self.interpreter, known)
                factor = _for(self.slopes[node], batch)
            case "where" if place == 0:
                return None
            case "where":
                zero = self.interpreter.number(0)
                branches = (adjoint, zero) if place == 1 else (zero, adjoint)
                adjoint = self.interpreter.where(_for(self.values[node.args[0]], batch), *branches)
            case "gather":
                # Even a zero would carry an undefined slope of an unused argument into the result.
                start = sum(part.size for part in node.args[:place])
                if not np.isin(node.attr - start, self.live[arg]).any():
                    return None
        return transpose(self.interpreter, node, place, adjoint, factor, self.live[arg], self.live[node])


def _by_source(columns: np.ndarray, sources: Sequence[Node]) -> dict[Node, np.ndarray]:
    ends = np.cumsum([source.size for source in sources])
    parts = np.split(columns, np.searchsorted(columns, ends[:-1]))
    return {s: part - (end - s.size) for s, part, end in zip(sources, parts, ends, strict=True) if len(part)}


def _for(value: Array, batch: np.ndarray) -> Array:
    return value if value.shape[0] == 1 else value[batch]
