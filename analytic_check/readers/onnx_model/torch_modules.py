"""A `torch.nn.Module` as an ONNX graph in which every parameter and buffer keeps its name and its own tensor."""

import copy
import inspect
import logging
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np
import torch
from onnx import numpy_helper
from torch.fx.experimental.proxy_tensor import make_fx

from analytic_check.errors import InputError
from analytic_check.readers.onnx_model.exported import Exported, Trial
from analytic_check.readers.onnx_model.torch_rewrites import decompositions, prepared

_ROWS = 2  # so that the reader can tell whether the rows of a batch mix
_WIDEST_GUESS = 64


def export(original: Any, example: Any) -> Exported:
    """The module in evaluation mode. It is a copy that runs, so the user's own stays as it was."""
    original = _unwrapped(original)
    with _quietly(), _evaluating(original), torch.inference_mode(False), torch.enable_grad(), torch.random.fork_rng([]):
        with _explained("the module cannot be copied"):
            module = _copy(original)
        inputs = _guessed_inputs(module) if example is None else _given_inputs(module, example)
        tensors = _tensors(module)
        with _explained("the module cannot be traced"), torch.backends.mkldnn.flags(enabled=False):
            trials = [_trial(module, inputs, seed) for seed in range(2)]
            traced, outputs = _traced(module, inputs, tensors)
            _restore_arguments(traced, list(tensors), [tensors, _tensors(original)])
            arguments = tuple(tensor.detach() for tensor in (*inputs, *tensors.values()))
            traced = prepared(traced, arguments, _float_type(module))
            names = [*(f"input {i}" for i in range(len(inputs))), *tensors]
            options: dict[str, Any] = {"input_names": names, "output_names": outputs, "verbose": False}
            program = torch.onnx.export(traced.eval(), arguments, dynamo=True, optimize=False, **options)
    assert program is not None
    proto = program.model_proto
    del proto.graph.input[len(inputs) :], proto.graph.metadata_props[:]
    proto.graph.initializer.extend(numpy_helper.from_array(_array(value), name) for name, value in tensors.items())
    return Exported(proto, {name for name, value in original.named_parameters() if value.requires_grad}, [], trials)


def _unwrapped(module: Any) -> Any:
    """What `torch.compile` or `DataParallel` holds."""
    if isinstance(module, torch.jit.ScriptModule):
        raise InputError("a TorchScript module cannot be traced; pass the plain module, or export it to ONNX")
    inner = module.module if isinstance(module, torch.nn.DataParallel) else getattr(module, "_orig_mod", module)
    return module if inner is module else _unwrapped(inner)


def _trial(module: Any, inputs: tuple[Any, ...], seed: int) -> Trial:
    """A small change of the input shows how much rounding may change the output."""
    random = torch.Generator().manual_seed(seed)
    rows = {len(part) for part in inputs if part.ndim > 1}
    shapes = (part.shape[1:] if part.ndim and len(part) in rows else part.shape for part in inputs)
    sample = [(torch.rand(shape, generator=random) * 2 - seed).to(inputs[0].dtype) for shape in shapes]
    xs = [row.expand_as(part) for row, part in zip(sample, inputs, strict=True)]
    step = max(1e-3, torch.finfo(inputs[0].dtype).eps ** 0.5)
    ys, moved = ([*map(_array, _named(module(*(x * scale for x in xs))).values())] for scale in (1, 1 + step))
    noise = max(
        abs(y - other).max(initial=0) + step * abs(y).max(initial=0) for y, other in zip(ys, moved, strict=True)
    )
    return Trial([*map(_array, xs)], ys, noise)


def _tensors(module: Any) -> dict[str, Any]:
    return dict(module.named_parameters()) | dict(module.named_buffers())


def _traced(module: Any, inputs: tuple[Any, ...], tensors: dict[str, Any]) -> tuple[Any, list[str]]:
    """A graph of the inputs and the tensors, and the names of its outputs.

    As arguments, tensors cannot be folded or merged. Fake ones hold no numbers that could decide a branch.
    """
    names: list[str] = []

    def function(*arguments: Any) -> tuple[Any, ...]:
        state = dict(zip(tensors, arguments[len(inputs) :], strict=True))
        outputs = _named(torch.func.functional_call(module, state, arguments[: len(inputs)]))
        if not outputs:
            raise InputError("the module returns no tensor of floats; a class label cannot be checked")
        names.extend(outputs)
        return tuple(output.clone() for output in outputs.values())

    arguments = (tensor.detach() for tensor in (*inputs, *tensors.values()))
    return make_fx(function, decompositions(_float_type(module)), "fake", True)(*arguments), names


def _restore_arguments(traced: Any, names: list[str], holders: list[dict[str, Any]]) -> None:
    """A tensor that `forward` reaches through a list or a closure was traced as a constant."""
    arguments = dict(zip(reversed(names), reversed(traced.graph.find_nodes(op="placeholder")), strict=False))
    known = {id(tensor): arguments[name] for tensors in holders for name, tensor in tensors.items()}
    for node in traced.graph.find_nodes(op="get_attr"):
        if id(constant := getattr(traced, node.target)) in known:
            node.replace_all_uses_with(known[id(constant)])
            traced.graph.erase_node(node)
        elif getattr(constant, "requires_grad", False):
            raise InputError(
                "forward uses a tensor that requires a gradient and is not one of the module's parameters; register"
                " it, as nn.Parameter and nn.ModuleList do, or detach it if it is never trained"
            )
    traced.recompile()


def _copy(module: Any) -> Any:
    # A tensor that was computed from parameters, as by weight_norm, refuses to be copied.
    held = (value for part in module.modules() for value in vars(part).values() if isinstance(value, torch.Tensor))
    copies = {id(value): value.detach().clone().requires_grad_() for value in held if not value.is_leaf}
    module = copy.deepcopy(module, copies).cpu()
    for part in module.modules():
        if type(part) in (torch.nn.TransformerEncoder, torch.nn.TransformerDecoder):
            part.register_forward_pre_hook(_with_causal_hint, with_kwargs=True)
    return module


def _with_causal_hint(layers: Any, arguments: Any, options: Any) -> Any:
    """Without the hint, these layers branch on the values of their mask, only to choose a faster way."""
    call = inspect.signature(layers.forward).bind(*arguments, **options)
    hint = "is_causal" if type(layers) is torch.nn.TransformerEncoder else "tgt_is_causal"
    call.arguments[hint] = bool(call.arguments.get(hint))
    return call.args, call.kwargs


@contextmanager
def _evaluating(module: Any) -> Iterator[None]:
    """The original too, since a closure in the copy still refers to it."""
    modes = [(part, part.training) for part in module.modules()]
    try:
        module.eval()
        yield
    finally:
        for part, mode in modes:
            part.training = mode


def _array(tensor: Any) -> np.ndarray:
    if tensor.dtype == torch.bfloat16:
        raise InputError("a module in bfloat16 is not supported; pass a copy made with .float(), which has its values")
    return tensor.detach().numpy()


def _named(output: Any, name: str = "output") -> dict[str, Any]:
    """The tensors in what `forward` returned, in order."""
    if isinstance(output, torch.Tensor):
        return {name: output} if output.is_floating_point() else {}
    if isinstance(output, dict):
        parts = [(str(key) if name == "output" else f"{name}.{key}", part) for key, part in output.items()]
    else:
        parts = [(f"{name}{i}", part) for i, part in enumerate(output)] if isinstance(output, tuple | list) else []
    return {key: tensor for label, part in parts for key, tensor in _named(part, label).items()}


def _float_type(module: Any) -> Any:
    kinds = (tensor.dtype for tensor in (*module.parameters(), *module.buffers()) if tensor.is_floating_point())
    return next(kinds, torch.get_default_dtype())


def _runs(module: Any, inputs: tuple[Any, ...]) -> bool:
    with suppress(Exception):
        module(*(tensor.clone() for tensor in inputs))
        return True
    return False


def _given_inputs(module: Any, example: Any) -> tuple[Any, ...]:
    is_several = isinstance(example, tuple) and all(hasattr(part, "shape") for part in example)
    with _explained("example= takes a tensor that the module accepts, or a tuple of them"):
        parts = [torch.as_tensor(part) for part in (example if is_several else [example])]
        inputs = tuple(part.detach().to("cpu", _float_type(module), copy=True) for part in parts)
    if all(part.ndim > 1 for part in inputs) and len({len(part) for part in inputs}) == 1:
        rows = tuple(part[torch.arange(_ROWS) % len(part)] for part in inputs)
        if len(inputs[0]) > _ROWS and _runs(module, rows):
            return rows
    with _explained("the module fails on the example"):
        module(*(tensor.clone() for tensor in inputs))
    return inputs


def _guessed_inputs(module: Any) -> tuple[Any, ...]:
    """Rows as wide as the first dense layer reads, or else of the one width that works."""

    def rows(width: int) -> tuple[Any, ...]:
        return (torch.full((_ROWS, width), 0.5, dtype=_float_type(module)),)

    first = next((part for part in module.modules() if list(part.parameters(recurse=False))), None)
    if (width := getattr(first, "in_features", 0)) and _runs(module, rows(width)):
        return rows(width)
    is_dense = all(not isinstance(part, torch.nn.RNNBase) for part in module.modules())
    working = [width for width in range(1, _WIDEST_GUESS + 1) if is_dense and _runs(module, rows(width))]
    if len(working) != 1:
        raise InputError("the shape of the module's input cannot be told; give one, as in example=torch.zeros(1, 3)")
    return rows(*working)


@contextmanager
def _explained(what: str) -> Iterator[None]:
    """The user's `forward` may raise anything."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        cause = error.__cause__ or error
        if type(cause).__name__ == "ConversionError" and (op := re.search(r"torch\.ops\.\w+\._?(\w+)", str(cause))):
            raise InputError(
                f"the module's operation {op[1]} is not supported; if it acts on constants only, keep its result in a"
                " buffer"
            ) from error
        first_line = next(iter(str(cause).strip().splitlines()), "")[:300]
        branches = "; a branch on a tensor's value needs torch.where" * ("DataDependent" in type(cause).__name__)
        raise InputError(f"{what}: {type(cause).__name__}: {first_line}{branches}") from error


@contextmanager
def _quietly() -> Iterator[None]:
    """The exporter's warnings are about a graph that the user never sees."""
    logger = logging.getLogger("torch.onnx")
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logger.setLevel(level)
