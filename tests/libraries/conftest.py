"""What the tests of optional libraries share."""

import functools
import sys

import pytest


@pytest.fixture(scope="module", autouse=True)
def one_registry():
    """PyTorch builds the same table of its ONNX functions for every export, which is most of a small one's time."""
    with pytest.MonkeyPatch.context() as patch:
        if "torch" in sys.modules:
            from torch.onnx._internal.exporter._registration import ONNXRegistry

            patch.setattr(ONNXRegistry, "from_torchlib", staticmethod(functools.cache(ONNXRegistry.from_torchlib)))
        yield
