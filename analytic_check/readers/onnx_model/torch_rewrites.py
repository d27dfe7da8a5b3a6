"""PyTorch's operations in forms that its exporter keeps as they are: no kink added, and no number rounded."""

from collections.abc import Callable
from functools import partial, reduce
from operator import mul
from typing import Any

import numpy as np
import torch
from torch._decomp import get_decompositions
from torch.fx.experimental.proxy_tensor import make_fx
from torch.utils._pytree import tree_leaves, tree_map_only

from analytic_check.errors import InputError

aten = torch.ops.aten
_TAKING_TENSORS = ("add", "sub", "rsub", "mul", "div", "pow", "gt", "ge", "lt", "le", "eq", "ne", "clamp")
_ROUNDING = (aten._to_copy.default, aten.div.Tensor_mode)


def decompositions(dtype: Any) -> dict[Any, Callable[..., Any]]:
    resizing = aten._adaptive_avg_pool2d, aten.upsample_bilinear2d, aten.upsample_nearest2d
    table = dict(torch.export.default_decompositions()) | get_decompositions(resizing)
    # The exporter has an op for each of these, whose shape PyTorch's own form would hide.
    del table[aten.logsumexp.default], table[aten.mish.default], table[aten.softplus.default]
    table |= {
        # This softmax differs from the plain one only on a row that is wholly masked, which the reader refuses.
        aten._safe_softmax.default: torch.softmax,
        aten.empty_like.default: torch.zeros_like,
        aten.atan2.default: _atan2,
        aten.gelu_backward.default: _gelu_backward,
        aten.softplus_backward.default: _softplus_backward,
        aten.diagonal_scatter.default: _diagonal_scatter,
        aten.logaddexp.default: _log_add_exp,
        aten.log_sigmoid_forward.default: lambda x: (-_log_add_exp(-x, x.new_zeros(())), x.new_zeros(0)),
        aten.log_sigmoid_backward.default: lambda slope, x, _: slope * torch.sigmoid(-x),
        aten.hypot.default: lambda a, b: (a**2 + b**2).sqrt(),
        aten._cdist_forward.default: lambda a, b, p, _: (a.unsqueeze(-2) - b.unsqueeze(-3)).norm(p, -1),
        aten._trilinear.default: _trilinear,
    }
    return table | _in_float64() if dtype == torch.float64 else table


def _pi(like: Any) -> Any:
    """The reader keeps what is computed from constants exact."""
    return like.new_zeros(()).acos() * 2


def _atan2(y: Any, x: Any) -> Any:
    """By the half angle, which has no division by x."""
    square = x**2 + y**2
    right, left = ((y / (x + square.sqrt() * side)).atan() * 2 for side in (1, -1))
    turned = left + torch.where(y < 0, -_pi(x), _pi(x))
    return torch.where(square > 0, torch.where(x < 0, turned, right), 0)


def _gelu_backward(slope: Any, x: Any, approximate: str = "none") -> Any:
    """With exact constants, since with rounded ones it would not be the derivative of the exact GELU."""
    if approximate == "none":
        root = x.new_full((), 0.5).sqrt()
        return slope * ((1 - torch.erf(-x * root)) / 2 + x * root * torch.exp(-((x * root) ** 2)) / _pi(x).sqrt())
    scale, cubic = (8 / _pi(x)).sqrt(), x.new_full((), 44715) / 10**6
    u = scale * (x + cubic * x**3)
    return slope * u.sigmoid() * (1 + x * (-u).sigmoid() * scale * (1 + 3 * cubic * x**2))


def _softplus_backward(slope: Any, x: Any, beta: float, threshold: float) -> Any:
    return torch.where(x * beta > threshold, slope, slope * (x * beta).sigmoid())


def _diagonal_scatter(x: Any, values: Any, offset: int = 0, dim1: int = 0, dim2: int = 1) -> Any:
    """`torch.func.jacrev` makes its unit vectors so."""
    places = np.arange(x.numel()).reshape(x.shape).diagonal(offset, dim1, dim2).ravel().tolist()
    return x.flatten().scatter(0, torch.tensor(places), values.flatten()).view(x.shape)


def _log_add_exp(a: Any, b: Any) -> Any:
    return torch.stack(torch.broadcast_tensors(a, b), -1).logsumexp(-1)


def _trilinear(*arguments: Any) -> Any:
    factors = (reduce(torch.unsqueeze, sorted(axes), x) for x, axes in zip(arguments[:3], arguments[3:6], strict=True))
    return reduce(mul, factors).sum(arguments[6])


def _in_float64() -> dict[Any, Callable[..., Any]]:
    """The exporter rounds a Python number to float32, so each one that this would change becomes a tensor."""
    norms = [aten.native_layer_norm, aten.native_group_norm, aten._native_batch_norm_legit_no_training]
    forms = get_decompositions([*norms, aten.native_batch_norm, aten.elu, aten.hardtanh, aten.softplus])
    forms[aten.leaky_relu.default] = lambda x, slope: x.relu() - (-x).relu() * slope
    forms[aten.scalar_tensor.default] = lambda value, dtype=None, **_: _exactly(value).to(dtype or torch.float32)
    forms[aten.full.default] = lambda shape, value, **options: torch.ones(shape, **options) * value
    forms[aten.full_like.default] = lambda x, value, **options: torch.ones_like(x, **options) * value
    for packet in (getattr(aten, name) for name in _TAKING_TENSORS):
        forms |= {getattr(packet, overload): partial(_with_tensors, packet) for overload in packet.overloads()}
    return {op: partial(_if_rounded, form) for op, form in forms.items()}


def _if_rounded(form: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
    return form(*arguments, **options) if _rounded((arguments, options)) else NotImplemented


def _with_tensors(packet: Any, *arguments: Any, alpha: float = 1, **options: Any) -> Any:
    if alpha != 1:
        arguments = arguments[0], arguments[1] * alpha
    return packet(*(_exactly(part) if type(part) in (int, float) else part for part in arguments), **options)


def _exactly(value: float) -> Any:
    return torch.tensor(value, dtype=torch.float64)


def _rounded(arguments: Any) -> list[float]:
    return [part for part in tree_leaves(arguments) if type(part) is float and abs(float(np.float32(part)) - part) > 0]


def prepared(traced: Any, arguments: tuple[Any, ...], dtype: Any) -> Any:
    """A traced graph, made fit for the exporter."""
    if any(map(_is_written, traced.graph.find_nodes(op="call_function", target=aten.diagonal.default))):
        traced = make_fx(torch.func.functionalize(traced), decompositions(dtype), "fake", True)(*arguments)
    _store_indices(traced)
    traced.recompile()
    for node in traced.graph.nodes if dtype == torch.float64 else ():
        is_double = any(getattr(part, "dtype", None) == torch.float64 for part in tree_leaves(node.meta.get("val")))
        if is_double and (numbers := _rounded((node.args, node.kwargs))):
            raise InputError(f"the number {numbers[0]} in {node.target} cannot be read in float64; use a buffer for it")
    return traced


def _is_operation(node: Any) -> bool:
    return isinstance(node.target, torch._ops.OpOverload)


def _is_written(node: Any) -> bool:
    """Whether a later operation may change it, directly or through a view."""
    schemas = ((user, user.target._schema) for user in node.users if _is_operation(user))
    aliases = ((user, schema) for user, schema in schemas if any(out.alias_info for out in schema.returns))
    return any(schema.is_mutable or _is_written(user) for user, schema in aliases)


def _store_indices(traced: Any) -> None:
    """Whole numbers that come from constants alone, as in resizing, get the values that float arithmetic gives them."""
    graph, values = traced.graph, dict[Any, Any]()
    for node in list(graph.nodes):
        is_constant = _is_operation(node) and values.keys() >= set(node.all_input_nodes)
        if not is_constant or node.is_impure() or _is_written(node):
            continue
        arguments, options = tree_map_only(torch.fx.Node, values.get, (node.args, node.kwargs))
        values[node] = value = node.target(*arguments, **options)
        if node.target in _ROUNDING and not value.is_floating_point():
            traced.register_buffer(f"{node.name}_stored", value)
            with graph.inserting_before(node):
                values[stored := graph.get_attr(f"{node.name}_stored")] = value
            node.replace_all_uses_with(stored)
