"""Scaled dot-product attention as one op."""

from fractions import Fraction

import numpy as np

from analytic_check.errors import InputError
from analytic_check.readers.onnx_model.call import Call, op
from analytic_check.readers.onnx_model.ops_arithmetic import combined
from analytic_check.readers.onnx_model.ops_linear import stacked_product
from analytic_check.readers.onnx_model.ops_reduction import softmax
from analytic_check.readers.onnx_model.values import Masked, Real, Tensor, checked, common_shape


def _heads(call: Call, position: int, attribute: str) -> Real:
    """With the axes batch, head, place in the sequence, and feature."""
    value = call.real(position)
    if value.ndim != call.real(0).ndim or value.ndim not in (3, 4):
        raise InputError("its queries, keys and values must all have three axes, or all four")
    if value.ndim == 3:
        return value.reshape([*value.shape[:2], *checked([call.integer(attribute)]), -1]).transpose([0, 2, 1, 3])
    if call.integer(attribute, value.shape[1]) != value.shape[1]:
        raise InputError(f"its {attribute} does not fit its inputs")
    return value


def _only(call: Call, allowed: np.ndarray) -> Masked:
    return Masked.of(call.step.outputs[0], Real.number(0).broadcast_to(allowed.shape), ~allowed)


@op("Attention")
def _attention(call: Call) -> Real:
    call.ignore("softmax_precision", "qk_matmul_output_mode")  # the mode concerns a later output only
    q, k, v = _heads(call, 0, "q_num_heads"), _heads(call, 1, "kv_num_heads"), _heads(call, 2, "kv_num_heads")
    if k.shape[:3] != v.shape[:3] or q.shape[0] != k.shape[0] or q.shape[1] % k.shape[1]:
        raise InputError("its queries, keys and values do not fit together")
    if call.number("softcap", 0):
        raise InputError("softcap is not supported")
    checked([q.shape[1] // k.shape[1], max(k.size, v.size)])
    shared = np.arange(q.shape[1]) // (q.shape[1] // k.shape[1])
    scale = Real.number(q.shape[3]) ** Fraction(-1, 2)
    if "scale" in call.step.attributes:
        if (given := call.number("scale", 0)) <= 0:
            raise InputError("its scale must be positive")
        scale = Real.number(given)
    scores: Tensor = stacked_product(q, k[:, shared].transpose([0, 1, 3, 2])) * scale
    if call.has(3):
        mask = call.tensor(3)
        if mask.shape[-1:] != scores.shape[-1:] or common_shape(mask.shape, scores.shape) != scores.shape:
            raise InputError("its mask does not fit its queries and keys")
        is_truth = isinstance(mask, np.ndarray) and mask.dtype == bool
        scores = combined("Add", scores, _only(call, np.asarray(mask)) if is_truth else mask)
    if call.integer("is_causal", 0):
        scores = combined("Add", scores, _only(call, np.tri(q.shape[2], k.shape[2], dtype=bool)))
    result = stacked_product(softmax(scores, [3]), v[:, shared])
    return result if call.real(0).ndim == 4 else result.transpose([0, 2, 1, 3]).reshape([q.shape[0], q.shape[2], -1])
