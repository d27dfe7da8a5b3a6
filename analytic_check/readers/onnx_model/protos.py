"""Parsing a file into onnx's protobuf messages."""

import importlib
import importlib.util
import os
import sys
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from analytic_check import files
from analytic_check.errors import InputError

Proto = Any

_OTHER_FORMATS = {
    b"PK\x03\x04": "a zip archive, as torch.save and Keras write; export the model to ONNX first",
    b"\x89HDF": "an HDF5 file, as Keras writes; export the model to ONNX first",
    b"\x80": "a Python pickle; export the model to ONNX first",
    b"version https://git-lfs": "a Git LFS pointer; fetch the model with `git lfs pull`",
}


@cache
def _messages() -> ModuleType:
    # Importing the onnx package takes ten times as long as running its one generated module, which is all we need.
    package = None if "onnx" in sys.modules else importlib.util.find_spec("onnx")
    if package and package.origin and (source := Path(package.origin).with_name("onnx_ml_pb2.py")).is_file():
        spec = importlib.util.spec_from_file_location("onnx.onnx_ml_pb2", source)
        if spec and spec.loader:
            module = importlib.util.module_from_spec(spec)
            spec.loader.exec_module(module)
            return module
    return importlib.import_module("onnx")


def parse_model(path: str | os.PathLike[str]) -> Proto:
    files.protect(path)
    content = files.read_bytes(path)
    if not content:
        raise InputError(f"{path} is empty")
    for magic, what in _OTHER_FORMATS.items():
        if content.startswith(magic):
            raise InputError(f"{path} is not an ONNX file but {what}")
    model = _messages().ModelProto()
    try:
        model.ParseFromString(content)
    except (importlib.import_module("google.protobuf.message").DecodeError, UnicodeDecodeError):
        raise InputError(f"{path} is not an ONNX file, or is cut short or corrupt") from None
    if not (model.graph.output and model.opset_import):
        lacks = "opset" if model.graph.output else "graph with an output"
        raise InputError(f"{path} is not an ONNX file, or is cut short or corrupt: it has no {lacks}")
    return model


def text(value: str | bytes) -> str:
    """Protobuf hands over bytes where a string is not UTF-8."""
    return value if isinstance(value, str) else value.decode(errors="backslashreplace")
