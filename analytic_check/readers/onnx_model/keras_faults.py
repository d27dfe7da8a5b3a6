"""The two ways in which Keras is known to write a broken file, and what to do about each."""

import re
from collections.abc import Iterator, Sequence

from analytic_check.readers.onnx_model.program import Block
from analytic_check.readers.onnx_model.protos import Proto, text
from analytic_check.readers.onnx_model.trace import unsupported


def keras_faults(inputs: Sequence[Proto], block: Block) -> Iterator[str]:
    if step := next((step for step in block.all_steps() if step.op == "Erfc"), None):
        yield (
            f"{unsupported(step)}: Keras writes it for its default GELU, but it is no ONNX op. Export with "
            "activation=lambda t: keras.activations.gelu(t, approximate=True)"
        )
    names = [text(info.name) for info in inputs]
    if leaked := [name for name in names if re.search(r"/(Sub/y|Sqrt/x|Add/x|add/x):0$", name)]:
        yield (
            f"Keras wrote the statistics of a Normalization layer as extra inputs ({', '.join(map(repr, leaked))}), "
            "so their values are not in the file. Export with Rescaling(scale=1 / std, offset=-mean / std) in its place"
        )
