"""The function of one sample, from the graph of a whole batch of fixed size.

A *selection* from a node is a table with a row for each sample and a column for each element that a sample needs.
If all samples need the same elements, the table has only one row. Selections are passed from the output down to the
leaves, and a new graph is built with one element for each column. That graph computes every sample's output from its
own input provided that, in each column, all samples take the same route and arrive at equal numbers.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping

import numpy as np

from analytic_check import budget
from analytic_check.errors import InputError
from analytic_check.network import build
from analytic_check.network.graph import Node, dependents, moving_nodes, walk
from analytic_check.readers.onnx_model.values import Real


class _RowsDiffer(Exception):
    def __init__(self, node: Node) -> None:
        self.node = node


def one_row(output: Real, samples: np.ndarray, labels: Mapping[Node, str]) -> tuple[Node, dict[Node, str]]:
    batch = len(samples)
    if batch == 1:
        return output.flat(), dict(labels)
    place = ""
    for table in _output_tables(output.index, batch):
        try:
            row = _Row(output.node, table, samples)
        except _RowsDiffer as error:
            place = place or _first_label_from(error.node, output.node, labels)
            continue
        return row.pick(output.node, table), {new: labels[old] for old, new in row.new.items() if old in labels}
    raise InputError(
        f"the first axis of the input is read as a batch of {batch} samples, but the model mixes them or treats them "
        f"differently{place}. Reduce along the last axis only, or export it in evaluation mode with the fixed shape "
        "(1, inputs)"
    )


def _output_tables(index: np.ndarray, batch: int) -> Iterator[np.ndarray]:
    """The ways in which the output may be divided among the samples."""
    if index.size % batch == 0:
        yield index.reshape(batch, -1)
    for axis in range(1, index.ndim):
        if index.shape[axis] == batch:
            yield np.moveaxis(index, axis, 0).reshape(batch, -1)


def _first_label_from(place: Node, root: Node, labels: Mapping[Node, str]) -> str:
    order = walk(root)
    above = dependents(order, lambda node: node == place)
    return next((f", near {labels[node]}" for node in order if node in above and node in labels), "")


class _Row:
    def __init__(self, root: Node, table: np.ndarray, samples: np.ndarray) -> None:
        self._samples = samples
        order = walk(root)
        self._varying = moving_nodes(order)
        self._selections: dict[Node, np.ndarray] = {}
        wanted: dict[Node, list[np.ndarray]] = defaultdict(list, {root: [table]})
        for node in reversed(order):
            budget.tick()
            # A stored tensor serves each of its users separately, in `pick`.
            if node in wanted and node.op not in ("input", "const", "weight", "pi"):
                self._selections[node] = self._widened(node, _union(node, wanted.pop(node)))
                for arg, needed in zip(node.args, self._needs(node), strict=True):
                    if needed.size:
                        wanted[arg].append(needed)
        self.new: dict[Node, Node] = {node: node for node in order if node.op in ("const", "weight")}
        for node in order:
            if node in self._selections:
                self.new[node] = self._rebuilt(node)
        self.pick(root, table)

    def _widened(self, node: Node, table: np.ndarray) -> np.ndarray:
        """A product is computed as a full rectangle, and with all of a weight matrix."""
        if node.op != "matmul":
            return table
        (p, _, r), (a, b) = node.attr, node.args
        rows, columns = _union(node, [table // r]), _union(node, [table % r])
        rows = np.arange(p)[None] if len(rows) == 1 and a not in self._varying else rows
        columns = np.arange(r)[None] if len(columns) == 1 and b not in self._varying else columns
        return _grid(rows * r, columns)

    def _sides(self, node: Node) -> tuple[np.ndarray, np.ndarray]:
        table, r = self._selections[node], node.attr[2]
        return _union(node, [table // r]), _union(node, [table % r])

    def _needs(self, node: Node) -> list[np.ndarray]:
        """What the node's selection takes from each argument."""
        table = self._selections[node]
        if node.op == "matmul":
            (rows, columns), (_, q, r) = self._sides(node), node.attr
            inner = np.arange(q)[None]
            return [_grid(rows * q, inner), _grid(inner * r, columns)]
        if node.op == "gather":
            owners, places = self._sources(node)
            return [places[:, owners == owner] for owner in range(len(node.args))]
        return [table if arg.size == node.size else np.zeros((1, 1), np.int64) for arg in node.args]

    def _sources(self, node: Node) -> tuple[np.ndarray, np.ndarray]:
        """For a gather, the argument that each column comes from, and the places in it."""
        chosen = node.attr[self._selections[node]]
        starts = np.cumsum([0] + [arg.size for arg in node.args])
        owners = np.searchsorted(starts, chosen, side="right") - 1
        if (owners != owners[0]).any():
            raise _RowsDiffer(node)
        return owners[0], chosen - starts[owners]

    def _rebuilt(self, node: Node) -> Node:
        try:
            args = [
                self.pick(arg, table) for arg, table in zip(node.args, self._needs(node), strict=True) if table.size
            ]
        except _RowsDiffer:
            raise _RowsDiffer(node) from None
        if node.op == "matmul":
            rows, columns = self._sides(node)
            return build.matmul(args[0], args[1], (rows.shape[1], node.attr[1], columns.shape[1]))
        if node.op == "gather":
            return build.gather(args, np.argsort(np.argsort(self._sources(node)[0], kind="stable")))
        # In the batch each sample's own number had to be repeated by a gather. Now the operation repeats it.
        args = [build.element(arg, 0) if arg.op == "gather" and np.ptp(arg.attr) == 0 else arg for arg in args]
        return build.broadcast(node.with_args(args), self._selections[node].shape[1])

    def pick(self, node: Node, table: np.ndarray) -> Node:
        """The new node for a selection from an old one."""
        if node in self._selections:
            return build.gather([self.new[node]], np.searchsorted(self._selections[node][0], table[0]))
        if node.op == "input":
            columns = np.searchsorted(self._samples[0], table[0]).clip(max=self._samples.shape[1] - 1)
            if (self._samples[:, columns] != table).any():
                raise _RowsDiffer(node)
            return build.gather([build.inputs(self._samples.shape[1])], columns)
        if (table != table[0]).any() and not (node.op == "const" and _equal_numbers(node, table)):
            raise _RowsDiffer(node)
        return build.gather([node], table[0])


def _equal_numbers(constant: Node, table: np.ndarray) -> bool:
    tensor = constant.attr
    values = (tensor.nearest if tensor.is_float else np.array(tensor.fractions, object))[table]
    return bool((values == values[0]).all())


def _grid(major: np.ndarray, minor: np.ndarray) -> np.ndarray:
    sums = major[:, :, None] + minor[:, None, :]
    return sums.reshape(len(sums), -1)


def _union(node: Node, tables: list[np.ndarray]) -> np.ndarray:
    """The distinct columns, in the order of the first sample's elements."""
    tables = [table[:1] if (table == table[0]).all() else table for table in tables]
    height = max(map(len, tables))
    joined = np.hstack([np.broadcast_to(table, (height, table.shape[1])) for table in tables])
    _, first, inverse = np.unique(joined[0], return_index=True, return_inverse=True)
    distinct = joined[:, first]
    if (distinct[:, inverse] != joined).any():
        raise _RowsDiffer(node)
    return distinct
