"""The user's names for the parts of a problem. They change its words, and never its meaning."""

from dataclasses import dataclass
from typing import NamedTuple

from analytic_check.errors import InputError
from analytic_check.network import build
from analytic_check.network.graph import Node, walk

Groups = tuple[tuple[str, int], ...]  # a name and a size for each run of a vector's elements


class Given(NamedTuple):
    """A constant, or a function with an input of its own."""

    name: str
    value: Node
    columns: int = 0  # of a matrix, whose value is in row order


@dataclass(frozen=True)
class Notation:
    inputs: Groups
    outputs: Groups
    free: tuple[str, ...] = ()  # the problem's last inputs, which its network does not use
    given: tuple[Given, ...] = ()

    @property
    def variables(self) -> Groups:
        return (*self.inputs, *((name, 1) for name in self.free))

    @property
    def names(self) -> list[str]:
        return [name for name, _ in (*self.variables, *self.outputs)] + [entry.name for entry in self.given]

    def check(self, network: Node, inputs: int) -> None:
        if len(set(self.names)) < len(self.names) or not all(map(str.isidentifier, self.names)):
            raise InputError("names must be distinct identifiers")
        sizes = [sum(size for _, size in groups) for groups in (self.variables, self.outputs)]
        if not self.inputs or sizes != [inputs, network.size]:
            raise InputError("each input and output needs one name")
        if self.free and build.inputs(inputs) in walk(network, stop=[leading(inputs - len(self.free), inputs)]):
            raise InputError("the network cannot use a free variable")
        for _, value, columns in self.given:
            variables = [node.op for node in walk(value) if node.op in ("input", "weight", "call", "diff")]
            if variables not in ([], ["input"]) or (columns and (variables or value.size % columns)):
                raise InputError("what is given a name must be a constant, a matrix or a function with no weights")


def leading(count: int, inputs: int) -> Node:
    """The first inputs."""
    return build.gather([build.inputs(inputs)], range(count))
