"""Reading ONNX files as exact graphs."""

from analytic_check.readers.onnx_model.objects import read_object
from analytic_check.readers.onnx_model.read import read_model

__all__ = ["read_model", "read_object"]
