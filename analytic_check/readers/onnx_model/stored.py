"""The numbers of a stored tensor, from the model's file or from its external data."""

import math
import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from analytic_check import files, limits
from analytic_check.errors import InputError
from analytic_check.readers.onnx_model.element_types import BFLOAT16, DISCRETE, DOUBLE, FLOAT, FLOAT16, FLOATS, INT64
from analytic_check.readers.onnx_model.protos import Proto, text

_EXTERNAL = 1
_FIELDS = {FLOAT: "float_data", DOUBLE: "double_data", INT64: "int64_data", 12: "uint64_data", 13: "uint64_data"}


@dataclass(frozen=True, eq=False)
class Stored:
    """A tensor in the file. It is decoded only if the chosen output uses it."""

    name: str
    element_type: int
    shape: tuple[int, ...]
    source: Proto  # or the values themselves
    folder: Path = Path()

    @classmethod
    def of_proto(cls, name: str, proto: Proto, folder: Path) -> "Stored":
        for entry in proto.external_data:
            if text(entry.key) == "location":
                files.protect(folder / text(entry.value))
        return cls(name, proto.data_type, tuple(proto.dims), proto, folder)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @cached_property
    def values(self) -> np.ndarray:
        if isinstance(self.source, np.ndarray):
            return self.source
        try:
            return self._decoded().reshape(self.shape)
        except ValueError as error:
            cause = error if isinstance(error, InputError) else "its shape is corrupt"
            raise InputError(f"the tensor {self.name!r} cannot be read: {cause}") from None

    def _decoded(self) -> np.ndarray:
        proto, kind = self.source, self.element_type
        if kind not in FLOATS and kind not in DISCRETE:
            raise InputError(f"its element type (number {kind}) is not supported; export in float32 or float64")
        if min(self.shape, default=0) < 0:
            raise InputError("its shape is corrupt")
        limits.at_most(self.size, limits.WEIGHTS, "the number of weights in a model")
        layout = np.dtype("<u2" if kind in (FLOAT16, BFLOAT16) else (FLOATS | DISCRETE)[kind])
        expected = self.size * layout.itemsize
        if proto.data_location == _EXTERNAL:
            content = _external_bytes(proto, self.folder, expected)
        elif proto.HasField("raw_data"):
            content = proto.raw_data
        else:
            field = _FIELDS.get(kind, "int32_data")
            listed = np.array(getattr(proto, field), "<i4" if field == "int32_data" else layout.kind + "8")
            with np.errstate(invalid="ignore"):
                content = listed.astype(layout).tobytes()
        if len(content) != expected:
            raise InputError(f"it has {len(content):,} bytes of data, and its shape needs {expected:,}")
        values = np.frombuffer(content, layout)
        if kind == BFLOAT16:
            return (values.astype(np.uint32) << 16).view(np.float32)
        return values.view("<f2") if kind == FLOAT16 else values


def _external_bytes(proto: Proto, folder: Path, expected: int) -> bytes:
    entries = {text(entry.key): text(entry.value) for entry in proto.external_data}
    location = entries.get("location", "")
    try:
        offset, length = int(entries.get("offset", 0)), int(entries.get("length", -1))
        path = Path(os.path.realpath(folder / location))
    except ValueError:
        raise InputError("the description of its external data is corrupt") from None
    if os.path.isabs(location) or not path.is_relative_to(os.path.realpath(folder)):
        raise InputError(f"its external data {location!r} lies outside the model's folder")
    try:
        if not path.is_file():
            raise InputError(f"its external data file {location!r} is missing; keep that file beside the model")
        if offset < 0 or length not in (-1, expected):
            raise InputError(f"its external data has offset {offset} and length {length}, which do not fit its shape")
        if offset + expected > path.stat().st_size:
            raise InputError(f"its external data file {location!r} is cut short")
        with open(path, "rb") as file:
            file.seek(offset)
            return file.read(expected)
    except OSError as error:
        raise InputError(f"its external data file {location!r} does not open: {error.strerror}") from None
