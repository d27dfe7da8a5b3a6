"""Parsing a file into onnx's protobuf messages."""

import os
from typing import Any

import onnx
from google.protobuf.message import DecodeError

from analytic_check import files
from analytic_check.errors import InputError

Proto = Any

_OTHER_FORMATS = {
    b"PK\x03\x04": "a zip archive, as torch.save and Keras write; export the model to ONNX first",
    b"\x89HDF": "an HDF5 file, as Keras writes; export the model to ONNX first",
    b"\x80": "a Python pickle; export the model to ONNX first",
    b"version https://git-lfs": "a Git LFS pointer; fetch the model with `git lfs pull`",
}


def parse_model(path: str | os.PathLike[str]) -> Proto:
    files.protect(path)
    content = files.read_bytes(path)
    if not content:
        raise InputError(f"{path} is empty")
    for magic, what in _OTHER_FORMATS.items():
        if content.startswith(magic):
            raise InputError(f"{path} is not an ONNX file but {what}")
    try:
        model = onnx.load_model_from_string(content)
    except (DecodeError, UnicodeDecodeError):
        raise InputError(f"{path} is not an ONNX file, or is cut short or corrupt") from None
    if not (model.graph.output and model.opset_import):
        lacks = "opset" if model.graph.output else "graph with an output"
        raise InputError(f"{path} is not an ONNX file, or is cut short or corrupt: it has no {lacks}")
    return model


def text(value: str | bytes) -> str:
    """Protobuf hands over bytes where a string is not UTF-8."""
    return value if isinstance(value, str) else value.decode(errors="backslashreplace")
