"""Tying a weight together again after PyTorch's exporters have folded each of its uses into a tensor of its own.

Left apart, the copies would vary independently. Only tensors with equal numbers are tied, so the function stays.
"""

import re
from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from analytic_check import budget
from analytic_check.readers.onnx_model.element_types import FLOATS
from analytic_check.readers.onnx_model.program import OPSETS, Block, Step
from analytic_check.readers.onnx_model.pytorch_notes import Origins
from analytic_check.readers.onnx_model.stored import Stored

_GENERATED = re.compile(r"onnx::\w+_\d+|val_\d+|(permute|transpose|numpy_t)(_\d+)?")
_MOST_CANDIDATES = 100

_Key = tuple[int, tuple[int, ...], bytes]


def retying_steps(tensors: Iterable[Stored], block: Block, origins: Origins) -> list[Step]:
    """Steps that compute each folded `W.T` from `W`, and each further copy of a folded tensor from the first."""
    floats = [tensor for tensor in tensors if tensor.element_type in FLOATS]
    folded = {t.name: t for t in floats if t.name in origins.folded or (t.size > 1 and _GENERATED.fullmatch(t.name))}
    if not folded:
        return []
    equal: dict[_Key, list[str]] = defaultdict(list)
    transposes: dict[_Key, list[str]] = defaultdict(list)
    for tensor in floats:
        if tensor.name not in folded:
            equal[_key(tensor, tensor.values)].append(tensor.name)
            if len(tensor.shape) == 2:
                transposes[_key(tensor, tensor.values.T)].append(tensor.name)
    evidence, steps = _Evidence(block, origins), []
    # Equal numbers under two names of their own show that layers were cloned and never trained.
    duplicated = {names[0] for names in equal.values() if len(names) > 1}
    has_clones = any(_is_distinctive(tensor) for tensor in floats if tensor.name in duplicated)
    for name, copy in folded.items():
        budget.tick()
        key = _key(copy, copy.values)
        is_conclusive = _is_distinctive(copy) and not has_clones
        matrices = transposes[key][:_MOST_CANDIDATES]
        candidates = [
            *(("Transpose", other) for other in matrices if evidence.ties(name, other, bool(copy.values.any()))),
            *(("Identity", other) for other in equal[key] if evidence.ties(name, other, is_conclusive)),
        ]
        if candidates:
            op, original = candidates[0]
            steps.append(Step(op, "", OPSETS[-1], (original,), (name,), {}))
        elif len(equal[key]) < _MOST_CANDIDATES:
            equal[key].append(name)
    return steps


def _key(tensor: Stored, values: np.ndarray) -> _Key:
    return tensor.element_type, values.shape, values.tobytes()


def _is_distinctive(tensor: Stored) -> bool:
    """Separate weights may well start out as zeros, ones or the identity, but not as the same random numbers."""
    filled = tensor.values[tensor.values != 0]
    return bool((filled != filled[:1]).any())


class _Evidence:
    def __init__(self, block: Block, origins: Origins) -> None:
        self._folded = origins.folded
        # The TorchScript exporter names a node after its module: /net/fc/MatMul, and /net/fc_1/MatMul in a second call.
        self._modules: dict[str, str] = {}
        for step in block.all_steps():
            for name in step.inputs:
                self._modules.setdefault(name, step.name.rpartition("/")[0])

    def ties(self, copy: str, original: str, equality_suffices: bool) -> bool:
        """Whether two tensors with equal numbers stand for the same weight."""
        if copy in self._folded:
            return self._folded[copy] == self._folded.get(original, {original})
        first, _, call = self._modules.get(copy, "").rpartition("_")
        return equality_suffices or (
            first.startswith("/") and call.isdecimal() and first == self._modules.get(original)
        )
