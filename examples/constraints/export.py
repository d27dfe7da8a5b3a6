"""What the training scripts share. They need torch, onnx and onnxscript."""

from pathlib import Path

import onnx
import torch
from torch import nn

FOLDER = Path(__file__).parent


def tanh_network(*sizes, bias=True):
    layers = [part for a, b in zip(sizes, sizes[1:], strict=False) for part in (nn.Linear(a, b, bias=bias), nn.Tanh())]
    return nn.Sequential(*layers[:-1])


def train(model, loss, steps):
    optimiser = torch.optim.LBFGS(model.parameters(), max_iter=steps, line_search_fn="strong_wolfe")

    def closure():
        optimiser.zero_grad()
        value = loss()
        value.backward()
        return value

    optimiser.step(closure)
    return loss().item()


def export(model, inputs, name):
    """PyTorch's own export, without the source paths and stack traces that it stores beside each node."""
    # The optimiser would fold transposed or sliced copies of a tensor into new tensors, and so untie its uses.
    program = torch.onnx.export(
        model.eval(), (torch.zeros(1, inputs),), input_names=["x"], output_names=["y"], optimize=False, verbose=False
    )
    proto = program.model_proto
    for node in [*proto.graph.node, *(node for function in proto.functions for node in function.node)]:
        kept = [entry for entry in node.metadata_props if not entry.key.endswith("stack_trace")]
        del node.metadata_props[:]
        node.metadata_props.extend(kept)
    onnx.save(proto, FOLDER / name)
