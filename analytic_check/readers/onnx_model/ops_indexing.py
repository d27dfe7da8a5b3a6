"""Reading and writing elements at constant indices."""

import math

import numpy as np

from analytic_check import budget
from analytic_check.errors import InputError
from analytic_check.readers.onnx_model.call import Call, axis_of, op
from analytic_check.readers.onnx_model.ops_arithmetic import combined
from analytic_check.readers.onnx_model.values import Shape, Tensor, as_real, checked, from_integers, merged, moved

_REDUCTIONS = {"add": "Add", "mul": "Mul", "max": "Max", "min": "Min", "mean": "Add"}


def _places(shape: Shape) -> np.ndarray:
    return np.arange(math.prod(shape)).reshape(shape)


def _indices(call: Call) -> np.ndarray:
    if (indices := call.discrete(1)).dtype.kind != "i":
        raise InputError("its indices are not integers")
    return indices


def _element_places(call: Call) -> np.ndarray:
    shape, indices = call.tensor(0).shape, _indices(call)
    if indices.ndim != len(shape):
        raise InputError("its indices and its data differ in rank")
    key: list[np.ndarray] = list(np.indices(indices.shape, sparse=True))
    key[axis_of(call.integer("axis", 0), len(shape))] = indices
    return _places(shape)[tuple(key)]


def _slice_places(call: Call, batch_axes: int) -> np.ndarray:
    shape, indices = call.tensor(0).shape, _indices(call)
    if not 0 <= batch_axes < indices.ndim or not indices.shape[-1]:
        raise InputError("its indices have the wrong shape")
    checked([*indices.shape[:-1], *shape[batch_axes + indices.shape[-1] :]])
    key = [*np.indices(indices.shape[:-1], sparse=True)[:batch_axes], *np.moveaxis(indices, -1, 0)]
    return np.asarray(_places(shape)[tuple(key)])


def _taken(value: Tensor, places: np.ndarray) -> Tensor:
    return moved(value, lambda a: a.ravel()[places])


@op("Gather", moves=True)
def _gather(call: Call) -> Tensor:
    value, indices = call.tensor(0), _indices(call)
    axis = axis_of(call.integer("axis", 0), len(value.shape))
    checked([*value.shape[:axis], *indices.shape, *value.shape[axis + 1 :]])
    return moved(value, lambda a: a.take(indices, axis))


@op("GatherElements", moves=True)
def _gather_elements(call: Call) -> Tensor:
    return _taken(call.tensor(0), _element_places(call))


@op("GatherND", moves=True)
def _gather_nd(call: Call) -> Tensor:
    return _taken(call.tensor(0), _slice_places(call, call.integer("batch_dims", 0)))


@op("Compress", moves=True)
def _compress(call: Call) -> Tensor:
    axis = call.integer("axis") if "axis" in call.step.attributes else None
    return moved(call.tensor(0), lambda a: a.compress(call.discrete(1), axis))


@op("ScatterND", "ScatterElements", "Scatter", moves=True)
def _scatter(call: Call) -> Tensor:
    value, updates = call.tensor(0), call.tensor(2)
    targets = _slice_places(call, 0) if call.step.op == "ScatterND" else _element_places(call)
    reduction = call.choice("reduction", "none", *_REDUCTIONS)
    if targets.shape != updates.shape:
        raise InputError("its updates and its indices differ in shape")
    waiting = np.arange(targets.size)
    while waiting.size:  # each round updates an element at most once
        budget.tick()
        places, first = np.unique(targets.ravel()[waiting], return_index=True)
        new = _taken(updates, waiting[first])
        if reduction != "none":
            new = combined(_REDUCTIONS[reduction], _taken(value, places), new)
        elif len(places) < waiting.size:
            raise InputError("it writes an element twice, so the result is not defined")
        value, waiting = _written(value, places, new), np.delete(waiting, first)
    if reduction != "mean":
        return value
    counts = 1 + np.bincount(targets.ravel(), minlength=math.prod(value.shape)).reshape(value.shape)
    if isinstance(value, np.ndarray):
        return (value // counts).astype(value.dtype)
    return as_real(value) / from_integers(counts)


def _written(value: Tensor, places: np.ndarray, new: Tensor) -> Tensor:
    def write(old: np.ndarray, items: np.ndarray) -> np.ndarray:
        result = np.array(old)
        result.flat[places] = items
        return result

    return merged([value, new], write)
