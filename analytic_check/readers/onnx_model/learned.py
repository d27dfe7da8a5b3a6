"""Which stored tensors count as learned. ONNX does not record it, so it is judged from their uses and names.

The answer never changes the function. A doubtful tensor counts as learned, because `--fixed` can correct that.
"""

import re
from collections.abc import Collection, Iterator
from enum import IntEnum

import numpy as np

from analytic_check import budget
from analytic_check.readers.onnx_model.call import OPS
from analytic_check.readers.onnx_model.element_types import FLOATS
from analytic_check.readers.onnx_model.program import Block, Program, Step
from analytic_check.readers.onnx_model.rounding import COMPARISONS

_PRODUCTS = ("MatMul", "Gemm", "Einsum", "Conv", "ConvTranspose")
_ARITHMETIC = ("Add", "Sub", "Mul", "Div", "Sum")
_MIXING = ("Normalization", "Softmax", "Regressor", "Classifier", "Attention", "RNN", "GRU", "LSTM")
_LAYER_SLOTS: dict[str, Collection[int]] = {
    **dict.fromkeys(_PRODUCTS, range(64)),
    **dict.fromkeys(("RNN", "GRU", "LSTM"), (1, 2, 3, 7)),
    "PRelu": range(1, 2),
    "RMSNormalization": range(1, 2),
    **{f"{kind}Normalization": range(1, 3) for kind in ("Batch", "Layer", "Instance", "Group")},
}
# Exponents, bounds, thresholds, running statistics, and tensors that lend only their shape or type.
_ARCHITECTURE_SLOTS = dict.fromkeys((*COMPARISONS, "Shape", "Size", "EyeLike", "Range"), range(3)) | {
    "BatchNormalization": range(3, 5),
    **dict.fromkeys(("Pow", "Clip", "CastLike", "Dropout", "Pad"), range(1, 3)),
}

_PARAMETER = re.compile(
    r"(^|[._/])(weight|bias|kernel|gamma|beta)s?(_?\d+)?(:0)?$|ReadVariableOp|batch_?norm.*/(mul|sub)"
)
_SCALAR_PARAMETER = re.compile(r"^\w+(\.\w+)+$|^(log_\w+|temperature|gain|slope)$")
_SCALAR_CONSTANT = re.compile(r"(^|\.)(eps|epsilon|omega(_?0)?|w0)$")
_INPUT_STATISTIC = re.compile(r"(?i)(^|[._])(mean|mu|std|sigma|var|min|max|[lu]b)s?([._]|$)")
_STATISTIC = re.compile(r"(running|moving)_(mean|var)")
_FILLED = re.compile(r"^(val|ones|zeros|full|expand|const)(_|$)")
_SKLEARN_WEIGHT = re.compile(r"coef|intercept")
_TRACED_LITERAL = re.compile(r"Constant(_\d+)?_output_0$|^onnx::")
_DYNAMO_LITERAL = re.compile(r"^(val_|scalar_tensor|const_|ones|zeros|full|eye|arange)|_cast(_\d+)?$")
_NEVER_TRAINED = re.compile(r"(^|[._])(eps|epsilon|sd|stdev|stddev)$")
_KERAS_FOLDED = re.compile(r"(?i)/(add|sub|mul|truediv|neg|abs|exp|square|sqrt|softplus|sigmoid|tanh)(_\d+)?:0$")


class _Stage(IntEnum):
    CONSTANT = 0  # independent of the input
    RAW = 1  # the input, changed element by element at most
    PRODUCT = 2  # the result of a matrix product, which may be about to get its bias
    DEEP = 3


def learned_tensors(program: Program, block: Block, width: int) -> set[str]:
    """`width` is the number of inputs of one sample."""
    flow = _Flow(program, width)
    for step in block.all_steps():
        flow.follow(step)
    for name in block.outputs:
        flow.learned.update(source for source in flow.sources.get(name, ()) if flow.is_parameter(source, _Stage.DEEP))
    learned = {name for name in flow.learned | flow.in_layers if not _STATISTIC.search(name)}
    learned -= program.origins.literals
    # The other tensors of a pipeline belong to its transformers, such as a scaler or a PCA.
    if program.producer == "skl2onnx" and (of_estimator := set(filter(_SKLEARN_WEIGHT.search, learned))):
        return of_estimator
    # Where PyTorch has stored parameters as initializers, its Constant nodes are literals of the source code.
    literals = {name for name in program.literals if _TRACED_LITERAL.search(name)}
    return learned - literals if flow.in_layers - program.literals else learned


def may_be_trained(program: Program, name: str) -> bool:
    """Whether a stored tensor that does not count as learned may yet be a parameter, or be folded from one."""
    if program.origins.parameters:
        return name in program.origins.parameters
    if _INPUT_STATISTIC.search(name) or _STATISTIC.search(name):
        return False
    if program.producer == "tf2onnx":
        return bool(_KERAS_FOLDED.search(name) or _PARAMETER.search(name))
    if name in program.literals or _DYNAMO_LITERAL.search(name) or _NEVER_TRAINED.search(name):
        return False
    return program.producer == "pytorch" or name.startswith("onnx::")


class _Flow:
    def __init__(self, program: Program, width: int) -> None:
        self._stored, self._marked, self._width = program.stored, program.origins.parameters, width
        self._literals, self._origins = program.literals, program.origins
        floats = [name for name, tensor in program.stored.items() if tensor.element_type in FLOATS]
        self._stages = dict.fromkeys(program.stored, _Stage.CONSTANT)
        # For each constant value, the stored tensors that it is made from, and whether by moves alone.
        self.sources: dict[str, dict[str, bool]] = {name: {name: True} for name in floats}
        self.in_layers: set[str] = set()
        self.learned: set[str] = set()

    def follow(self, step: Step) -> None:
        budget.tick()
        inputs = self._data_inputs(step)
        stage = max((self._stages.get(name, _Stage.RAW) for _, name in inputs), default=_Stage.CONSTANT)
        moves = step.op == "If" or (step.op in OPS and OPS[step.op].moves)
        passed: dict[str, bool] = {}
        for position, source, direct in self._uses(inputs):
            shape = self._stored[source].shape
            is_bias = step.op == "Add" and stage == _Stage.PRODUCT and direct and shape and not _FILLED.search(source)
            if step.op.endswith("Normalization") and self._is_filler(source):
                continue
            if position in _LAYER_SLOTS.get(step.op, ()) and (direct or self._stored[source].size > 1):
                self.in_layers.add(source)
            elif stage == _Stage.CONSTANT:
                passed[source] = direct and moves
            elif is_bias or self.is_parameter(source, stage if step.op in _ARITHMETIC else _Stage.DEEP):
                self.learned.add(source)
        if stage != _Stage.CONSTANT and step.op in _PRODUCTS:
            stage = (
                _Stage.DEEP if step.op in ("Gemm", "Conv", "ConvTranspose") and any(step.inputs[2:]) else _Stage.PRODUCT
            )
        elif (stage == _Stage.PRODUCT and not moves) or (stage == _Stage.RAW and self._ends_raw(step, inputs)):
            stage = _Stage.DEEP
        for name in step.outputs:
            self._stages[name], self.sources[name] = stage, passed

    def _data_inputs(self, step: Step) -> list[tuple[int, str]]:
        names = [name for branch in step.branches for name in branch.outputs] or step.inputs
        skipped = _ARCHITECTURE_SLOTS.get(step.op, ())
        return [
            (position, name)
            for position, name in enumerate(names)
            if name and (position not in skipped or (step.op in COMPARISONS and not self.sources.get(name)))
        ]

    def _uses(self, inputs: list[tuple[int, str]]) -> Iterator[tuple[int, str, bool]]:
        for position, name in inputs:
            for source, direct in self.sources.get(name, {}).items():
                yield position, source, direct

    def _ends_raw(self, step: Step, inputs: list[tuple[int, str]]) -> bool:
        mixes = step.op.startswith("Reduce") or step.op.endswith(_MIXING)
        return mixes or any(source in self.learned for _, source, _ in self._uses(inputs))

    def is_parameter(self, name: str, stage: _Stage) -> bool:
        """Whether a tensor that meets a computed value, outside a layer's own op, looks learned."""
        tensor = self._stored[name]
        if tensor.size <= 1 and name in self._literals:
            return False  # whatever its name: the beta of a Softplus is one
        if _PARAMETER.search(name):
            return True
        if stage == _Stage.RAW and tensor.size <= self._width:
            # A scaler's statistics are sometimes kept in frozen parameters.
            sources = self._origins.folded.get(name, [name])
            return name in self._marked and not all(map(_INPUT_STATISTIC.search, sources))
        if name in self._marked:
            return True
        if tensor.size <= 1:
            is_attribute = name in self._origins.attributes or _SCALAR_PARAMETER.search(name)
            return bool(is_attribute and not _SCALAR_CONSTANT.search(name))
        return not self._is_filler(name)

    def _is_filler(self, name: str) -> bool:
        """Whether an exporter made the tensor by repeating one number, as for a norm without weights of its own."""
        tensor = self._stored[name]
        generated = _FILLED.search(name) and name not in self._marked
        return bool(generated and tensor.size and np.all(tensor.values == tensor.values.flat[0]))
