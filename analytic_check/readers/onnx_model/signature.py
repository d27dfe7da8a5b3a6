"""Which numbers of the file's inputs are x, and which of its outputs is y."""

import difflib
import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from analytic_check.errors import InputError
from analytic_check.network import build
from analytic_check.options import option
from analytic_check.readers.onnx_model.element_types import FLOATS
from analytic_check.readers.onnx_model.protos import Proto, text
from analytic_check.readers.onnx_model.values import Real, checked


@dataclass(frozen=True)
class Inputs:
    tensors: dict[str, Real]  # views of one input node, which holds the whole batch
    samples: np.ndarray  # for each row of the batch, the places of its x in that node
    widths: tuple[int, ...]  # how many elements of x each tensor holds


def declared_inputs(infos: Sequence[Proto]) -> Inputs:
    if not infos:
        raise InputError("the model has no input")
    shapes = [_shape(info) for info in infos]
    batches = sorted({shape[0] for shape in shapes if len(shape) > 1} - {1})
    if len(batches) > 1:
        raise InputError(f"the model's inputs have different batch sizes, {batches[0]} and {batches[1]}")
    return _laid_out(infos, shapes, max(batches, default=1), 0)


def paired_inputs(infos: Sequence[Proto], axis: int) -> Inputs:
    """Two samples that lie along a dynamic axis."""
    shapes = [
        tuple(2 if i == axis and i in _dynamic_axes(info) else size for i, size in enumerate(_shape(info)))
        for info in infos
    ]
    return _laid_out(infos, shapes, 2, axis)


def _laid_out(infos: Sequence[Proto], shapes: Sequence[tuple[int, ...]], batch: int, axis: int) -> Inputs:
    sizes = [math.prod(shape) for shape in shapes]
    node = build.inputs(*checked([sum(sizes)]))
    tensors, columns = {}, []
    for info, shape, index in zip(infos, shapes, np.split(np.arange(node.size), np.cumsum(sizes)[:-1]), strict=True):
        tensors[text(info.name)] = Real(node, index.reshape(shape), info.type.tensor_type.elem_type)
        is_batched = shape[axis : axis + 1] == (batch,)
        rows = np.moveaxis(index.reshape(shape), axis, 0).reshape(batch, -1) if is_batched else index[None]
        columns.append(np.broadcast_to(rows, checked([batch, rows.shape[1]])))
    return Inputs(tensors, np.hstack(columns), tuple(column.shape[1] for column in columns))


def dynamic_axes(infos: Sequence[Proto]) -> list[int]:
    """The axes that are read with size 1 although the file allows any."""
    has_fixed_batch = any(len(shape) > 1 and shape[0] > 1 for shape in map(_shape, infos))
    return sorted({axis for info in infos for axis in _dynamic_axes(info) if axis or not has_fixed_batch})


def _dynamic_axes(info: Proto) -> list[int]:
    return [axis for axis, dim in enumerate(info.type.tensor_type.shape.dim) if dim.dim_value <= 0]


def _shape(info: Proto) -> tuple[int, ...]:
    name, declared = text(info.name), info.type.tensor_type
    if declared.elem_type not in FLOATS:
        raise InputError(f"the model's input {name!r} is not a tensor of floats")
    sizes = [dim.dim_value for dim in declared.shape.dim]
    if not declared.HasField("shape") or (len(sizes) > 1 and sizes[-1] <= 0):
        raise InputError(f"the model's input {name!r} has no fixed width; export it with only the batch axis dynamic")
    return checked([max(size, 1) for size in sizes])


def chosen_outputs(infos: Sequence[Proto], wanted: Sequence[str]) -> list[int]:
    names = [text(info.name) for info in infos]
    usable = list(dict.fromkeys(name for name, info in zip(names, infos, strict=True) if _is_usable(info.type)))
    if not usable:
        raise InputError("the model has no output of floats; a class label cannot be checked, so export the scores")
    choices = ", ".join(map(repr, usable))
    if not wanted and len(usable) > 1:
        raise InputError(f"the model has several outputs; choose one or more of {choices} with {option('output')}")
    for name in wanted:
        if name not in usable:
            fault = "is not a tensor of floats" if name in names else "does not exist"
            raise InputError(f"the output {name!r} {fault}; {option('output')} can be {choices}")
    return list(map(names.index, wanted or usable))


def _is_usable(declared: Proto) -> bool:
    if declared.HasField("sequence_type"):
        return declared.sequence_type.elem_type.HasField("map_type")  # what ZipMap makes of probabilities
    return declared.tensor_type.elem_type in (0, *FLOATS)


def check_tensor_names(names: Sequence[str], known: Collection[str], learned: Sequence[str]) -> None:
    for name in names:
        if name not in known:
            close = [other for other in learned if name and name in other] or difflib.get_close_matches(name, known, 3)
            shown = ", ".join(map(repr, (close or learned)[:12])) + ", ..." * (len(close or learned) > 12)
            hint = f"did you mean {shown}?" if close else f"the learned tensors are {shown or 'none'}"
            raise InputError(f"unknown tensor {name!r} for {option('fixed')}; {hint}")
