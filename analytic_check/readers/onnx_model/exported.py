"""What a library's exporter made of a model, with some of the model's own values to hold it against."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from analytic_check.errors import InputError
from analytic_check.network.graph import Node
from analytic_check.network.problem import Model
from analytic_check.readers.onnx_model.protos import Proto
from analytic_check.readers.onnx_model.signature import declared_inputs

Sampler = Callable[[Node, np.ndarray], np.ndarray]


class Trial(NamedTuple):
    """The model's inputs, all of whose rows are one sample, and each of its outputs of floats."""

    inputs: Sequence[np.ndarray]
    outputs: Sequence[np.ndarray]
    noise: float = 0  # how far the library's own rounding may move them


class Exported(NamedTuple):
    proto: Proto
    learned: set[str] | None
    fixed: list[str]
    trials: list[Trial]


def check_values(exported: Exported, model: Model, sample: Sampler) -> None:
    """Exporters have faults, such as ignoring an argument of a layer. Only gross ones show here."""
    graph, (_, ports) = exported.proto.graph, model.ports
    names = [info.name for info in graph.output]
    places = declared_inputs(graph.input).samples[:1]
    for inputs, outputs, noise in exported.trials:
        (y,) = sample(model.output, np.hstack([part.ravel() for part in inputs]).astype(float)[places])
        for (name, size), found in zip(ports, np.split(y, np.cumsum([size for _, size in ports])), strict=False):
            own = np.sort(outputs[names.index(name) if len(outputs) > 1 else 0].astype(float), None)
            if not (np.isfinite(own).all() and np.isfinite(found).all()):
                continue
            # Sorted, since the batch may lie along any axis.
            if own.size % size or abs(own - np.sort(found).repeat(own.size // size)).max() > noise + _slack(own):
                raise InputError(
                    f"the exported model's output {name!r} differs from the model's own values, so it cannot be"
                    " checked: a layer is exported wrongly, or the model keeps state between calls"
                )


def _slack(values: np.ndarray) -> float:
    return 1e-5 + 1e-3 * abs(values).max()
