"""The networks that step files name, and the problem that each claim is about."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from analytic_check.api.network import Network, load, mlp
from analytic_check.errors import InputError
from analytic_check.kernel import Json
from analytic_check.network import build
from analytic_check.network.graph import Node, substitute, weights_of
from analytic_check.network.problem import Model, Problem
from analytic_check.numbers import Box
from analytic_check.proof_graph.tables import Table, as_flag, as_list, as_table, as_text, as_texts, inside
from analytic_check.readers.constants import read_exact_box
from analytic_check.readers.data import Data, read_data
from analytic_check.readers.typography import quoted
from analytic_check.readers.values import read_box, read_number
from analytic_check.theories.domains import Scope
from analytic_check.theories.fitting import Fit


@dataclass(frozen=True)
class Subject:
    network: Network
    problem: Problem
    folder: Path
    constraints: tuple[str, ...] = ()  # as they are written

    @property
    def learned(self) -> list[str]:
        return self.network.model.learned

    def box(self, table: Table) -> Box:
        return table.read("box", lambda value: read_box(value, self.problem.inputs))

    def scope(self, table: Table) -> tuple[Json, Json]:
        """The keys `box` and `assume`, as `audit` and `bound` take them, and as their statements write them."""
        sides = table.read("box", lambda value: read_exact_box(value, self.problem.inputs))
        hypotheses = table.read("assume", lambda value: self.network.hypotheses(as_texts(value)), ())
        # A certificate must not assume what the step does not.
        stated = {"assume": None, **Scope(sides, hypotheses).to_json()}
        return {"box": list(map(tuple, sides)), "assume": table.texts("assume", ())}, stated

    def fit(self, table: Table) -> Fit:
        return self._fit_to(self._data(table))

    def fit_without_repeats(self, table: Table) -> Fit:
        """A repeated row is dropped on reading, and yet it would count twice in a loss or in a Jacobian."""
        if (data := self._data(table)).repeats:
            raise table.error("data", "a row is repeated, which changes the answer to this question; list each once")
        return self._fit_to(data)

    def _fit_to(self, data: Data) -> Fit:
        return Fit(self.problem, tuple(self.learned), tuple(x + y for x, y in zip(data.x, data.y, strict=True)))

    def _data(self, table: Table) -> Data:
        """The key `data`: rows of inputs and then outputs, inline or in a file of the folder."""
        source = table.read("data", lambda data: _file(self.folder, data) if isinstance(data, str) else as_list(data))
        with table.blaming("data"):
            return read_data(source, self.problem.inputs, self.problem.network.size)

    def require_values(self) -> None:
        if symbols := [name for name, tensor in self.problem.weights.items() if not tensor.args]:
            raise InputError(f"this question is about stored weights: give {symbols[0]!r} a value under weights")


def read_networks(table: Table, folder: Path) -> dict[str, Network]:
    """The tables [network.NAME]."""
    listed = table.table("network")
    return {name: _read_network(listed.table(name), folder) for name in listed.content}


def read_subject(table: Table, folder: Path, networks: Mapping[str, Network]) -> Subject:
    if ("function" in table) == ("network" in table):
        raise table.error("", 'give either function = "..." or network = "NAME"')
    if "function" in table:
        network = table.read("function", lambda value: Network.from_expressions(as_texts(value)))
    elif (name := table.text("network")) in networks:
        network = _with_weights(table, networks[name])
    else:
        raise table.error("network", f"there is no table [network.NAME] for {quoted(name)}")
    if "constraint" not in table:
        return Subject(network, Problem.of_function(network.model.output, network.model.inputs), folder)
    problem = table.read("constraint", lambda value: network.problem(as_texts(value)))
    return Subject(network, problem, folder, table.texts("constraint"))


def _read_network(table: Table, folder: Path) -> Network:
    forms = [key for key in ("outputs", "layers", "onnx") if key in table]
    if len(forms) != 1:
        raise table.error("", "a network has exactly one of the keys outputs, layers and onnx")
    output: tuple[str, ...] = ()
    if forms == ["onnx"]:
        output, fixed = table.texts("output", ()), table.texts("fixed", ())
        network = table.read("onnx", lambda name: load(_file(folder, name), output, fixed))
    elif forms == ["layers"]:
        activation = table.read("activation", lambda v: as_text(v) if isinstance(v, str) else as_texts(v), "tanh")
        head = table.text("head", None)
        bias = table.read("bias", lambda v: list(map(as_flag, v)) if isinstance(v, list) else as_flag(v), True)
        sizes = table.read("layers", as_list)
        with table.blaming():
            network = mlp(sizes, activation, head=head, bias=bias)
    else:
        inputs = table.read("inputs", lambda v: v if isinstance(v, int) else as_texts(v), None)
        parameters = table.texts("parameters", ())
        network = table.read("outputs", lambda value: Network.from_expressions(as_texts(value), inputs, parameters))
    network = _with_weights(table, network)
    if table.read("weights_as_inputs", as_flag, False):
        network = _weights_as_inputs(network)
    network = table.read("names", lambda names: network._with_names(as_text(names)), network)
    network = table.read("let", lambda let: network._with_names(let=_values(folder, let), output=output), network)
    table.require_all_known()
    return network


def _values(folder: Path, let: Any) -> dict[str, Any]:
    """Text that is no number names a file of the folder."""

    def value_of(item: Any) -> Any:
        with suppress(InputError):
            return read_number(item) if isinstance(item, str) else item
        return _file(folder, item)

    return {name: value_of(item) for name, item in as_table(let).items()}


def _with_weights(table: Table, network: Network) -> Network:
    return table.read("weights", lambda values: network.with_weights(as_table(values)), network)


def _weights_as_inputs(network: Network) -> Network:
    """The function of x and the weights jointly. The weights without a value follow the inputs, in their order."""
    tensors = weights_of(network.model.output)
    moving = [build.inputs(network.model.inputs), *(tensors[name] for name in network.shapes if not tensors[name].args)]
    joint, start = build.inputs(sum(node.size for node in moving)), 0
    parts: dict[Node, Node] = {}
    for node in moving:
        parts[node], start = build.gather([joint], range(start, start + node.size)), start + node.size
    return Network(Model(substitute(network.model.output, parts), joint.size, network.model.fixed))


def _file(folder: Path, name: Any) -> Path:
    path = inside(folder, as_text(name))
    if not path.is_file():
        raise InputError(f"the folder has no file {quoted(name)}")
    return path
