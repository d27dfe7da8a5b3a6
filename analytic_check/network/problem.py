"""A network and the constraints on it: the subject of every claim."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from types import MappingProxyType

from analytic_check import limits
from analytic_check.caching import cached_property
from analytic_check.errors import InputError, require
from analytic_check.network import build, calculus
from analytic_check.network.formula import Formula, comparisons
from analytic_check.network.graph import Node, check_size, rewrite, substitute, walk, weights_of
from analytic_check.network.notation import Groups, Notation

RELATIONS = ("=", ">=", "<=")


@dataclass(frozen=True)
class HiddenParameters:
    """What may be trained although the graph has it as a constant, or lacks it. No certificate holds this."""

    values: Mapping[str, Node] = field(default_factory=dict)  # the constants
    output: Node | None = None  # the network with a symbolic weight for each of them, if it has such a form
    removed: frozenset[str] = frozenset()  # parameters that the file names, and does not store


@dataclass(frozen=True)
class Model:
    """A network as a reader found it."""

    output: Node
    inputs: int
    fixed: frozenset[str] = frozenset()  # weight tensors that the user declares part of the architecture
    labels: Mapping[Node, str] = field(default_factory=dict, compare=False)  # for messages, never for certificates
    folded: frozenset[str] = field(default=frozenset(), compare=False)  # tensors that an exporter computed, likewise
    hidden: HiddenParameters = field(default_factory=HiddenParameters, compare=False)
    aliases: Mapping[str, list[str]] = field(default_factory=dict, compare=False)  # users' names for folded tensors
    ports: tuple[Groups, Groups] = field(default=((), ()), compare=False)  # the file's inputs and outputs

    @property
    def learned(self) -> list[str]:
        def with_numbers_in_order(name: str) -> list[str]:
            return [part.zfill(12) if part.isdecimal() else part for part in re.split(r"(\d+)", name)]

        return sorted((name for name in weights_of(self.output) if name not in self.fixed), key=with_numbers_in_order)


@dataclass(frozen=True)
class Constraint:
    """Each element of `residual`, which is L - R, stands in `relation` to zero. y is `call(input)`."""

    residual: Node
    relation: str = "="


def _residuals(formula: Formula) -> tuple[Constraint, ...]:
    return tuple(Constraint(comparison.residual) for comparison in comparisons(formula))


@dataclass(frozen=True)
class Problem:
    network: Node
    inputs: int
    constraints: tuple[Constraint, ...]
    # With strict relations or logic, this is the constraint, and `constraints` only lists its residuals.
    formula: Formula | None = None
    notation: Notation | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        if self.formula and self.constraints != _residuals(self.formula):
            raise InputError("the residuals are not those of the formula")
        if not self.constraints or any(c.relation not in RELATIONS for c in self.constraints):
            raise InputError("a constraint with =, >= or <= is needed")
        residuals = [constraint.residual for constraint in self.constraints]
        check_size(self.network, *residuals)
        for node in walk(self.network):
            if node.op in ("call", "diff"):
                raise InputError(f"{node.op!r} belongs in a constraint, not in a network")
        if any(node.op == "weight" for node in walk(*residuals)):
            raise InputError("a constraint cannot use the network's weights")
        for node in walk(self.network, *residuals):
            if (node.op == "input" and node.size != self.inputs) or (node.op == "diff" and node.attr >= self.inputs):
                raise InputError(f"the network has {self.inputs} inputs")
            if node.op == "call" and (node.args[0].size, node.size) != (self.inputs, self.network.size):
                raise InputError(f"f takes {self.inputs} inputs and gives {self.network.size} outputs")
        weights_of(self.network)
        if self.notation:
            self.notation.check(self.network, self.inputs)

    @classmethod
    def of_function(cls, function: Node, inputs: int) -> "Problem":
        """The question whether a function is zero."""
        return cls(function, inputs, (Constraint(build.call(build.inputs(inputs), function.size)),))

    @classmethod
    def of_formula(cls, network: Node, inputs: int, formula: Formula) -> "Problem":
        return cls(network, inputs, _residuals(formula), formula)

    @classmethod
    def of_variables(cls, count: int) -> "Problem":
        """The subject of a lemma that is about no network."""
        return cls(build.inputs(max(count, 1)), max(count, 1), (Constraint(build.const(0)),))

    def written_out(self, formula: Node) -> Node:
        """A graph such as a residual, with its calls of this network and its derivatives written out."""
        return Problem(self.network, self.inputs, (Constraint(formula),)).h

    @cached_property
    def x(self) -> Node:
        return build.inputs(self.inputs)

    @property
    def weights(self) -> Mapping[str, Node]:
        return MappingProxyType(self._weights)

    @cached_property
    def _weights(self) -> dict[str, Node]:
        return weights_of(self.network)

    @property
    def has_values(self) -> bool:
        """Whether every weight has a stored value."""
        return all(tensor.args for tensor in self.weights.values())

    @cached_property
    def h(self) -> Node:
        """All residuals end to end, with calls and derivatives written out."""
        written = 0

        def write_out(node: Node, args: tuple[Node, ...]) -> Node:
            nonlocal written
            if node.op not in ("call", "diff"):
                return build.gather(args, node.attr) if node.op == "gather" else node.with_args(args)
            result = self.at(*args) if node.op == "call" else calculus.partial(args[0], self.inputs, node.attr)
            written += len(walk(result))
            limits.at_most(written, limits.NODES, "the number of operations in the expanded constraint")
            return result

        h = rewrite(build.concat(constraint.residual for constraint in self.constraints), write_out)
        check_size(h)
        return h

    @cached_property
    def relations(self) -> tuple[str, ...]:
        """The relation to zero that each element of h must have."""
        require(self.formula is None, "a constraint with strict relations or logic has no list of relations")
        return tuple(c.relation for c in self.constraints for _ in range(c.residual.size))

    @property
    def is_pointwise(self) -> bool:
        """Whether the constraints use only x and y, with no derivative and no call at another input."""
        nodes = walk(*(constraint.residual for constraint in self.constraints))
        return not any(node.op == "diff" or (node.op == "call" and node.args[0] != self.x) for node in nodes)

    def at(self, argument: Node) -> Node:
        """The network's outputs at another input."""
        return substitute(self.network, {self.x: argument})

    def with_weights(self, values: Mapping[str, Node]) -> "Problem":
        """The same architecture and constraints, with other values stored in some tensors."""
        if unknown := sorted(set(values) - set(self.weights)):
            raise InputError(f"the network has no tensor named {unknown[0]!r}")
        changed = {self.weights[name]: self.weights[name].with_args([value]) for name, value in values.items()}
        return replace(self, network=substitute(self.network, changed))
