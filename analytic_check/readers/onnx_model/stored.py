"""The numbers of a stored tensor, from the model's file or from its external data."""

import math
import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from onnx import TensorProto, external_data_helper, helper, numpy_helper

from analytic_check import files, limits
from analytic_check.errors import InputError
from analytic_check.readers.onnx_model.element_types import DISCRETE, FLOATS
from analytic_check.readers.onnx_model.protos import Proto, text


@dataclass(frozen=True, eq=False)
class Stored:
    """A tensor in the file. It is decoded only if the chosen output uses it."""

    name: str
    element_type: int
    shape: tuple[int, ...]
    proto: Proto
    folder: Path

    @classmethod
    def of_proto(cls, name: str, proto: Proto, folder: Path = Path()) -> "Stored":
        for entry in proto.external_data:
            if text(entry.key) == "location":
                files.protect(folder / text(entry.value))
        return cls(name, proto.data_type, tuple(proto.dims), proto, folder)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @cached_property
    def values(self) -> np.ndarray:
        try:
            return self._decoded()
        except (ValueError, TypeError, OSError) as error:
            raise InputError(f"the tensor {self.name!r} cannot be read: {error}") from None

    def _decoded(self) -> np.ndarray:
        proto, kind = self.proto, self.element_type
        if kind not in FLOATS and kind not in DISCRETE:
            raise InputError(f"its element type (number {kind}) is not supported; export in float32 or float64")
        if min(self.shape, default=0) < 0:
            raise InputError("its shape is corrupt")
        limits.at_most(self.size, limits.MODEL_WEIGHTS, "the number of weights in a model")
        if external_data_helper.uses_external_data(proto):
            content = self._external_bytes(self.size * helper.tensor_dtype_to_np_dtype(kind).itemsize)
            proto = TensorProto(data_type=kind, dims=self.shape, raw_data=content)
        with np.errstate(all="ignore"):
            values = numpy_helper.to_array(proto)
            return values.astype(np.float32) if kind == TensorProto.BFLOAT16 else values

    def _external_bytes(self, length: int) -> bytes:
        """onnx's own loader refuses a file that has links, as those in a cache or under version control do."""
        info = external_data_helper.ExternalDataInfo(self.proto)
        path = Path(os.path.realpath(self.folder / info.location))
        if os.path.isabs(info.location) or not path.is_relative_to(os.path.realpath(self.folder)):
            raise InputError(f"its external data {info.location!r} lies outside the model's folder")
        if not path.is_file():
            raise InputError(f"its external data file {info.location!r} is missing; keep that file beside the model")
        if info.length not in (None, length) or (info.offset or 0) + length > path.stat().st_size:
            raise InputError(f"its external data file {info.location!r} is cut short, or does not fit its shape")
        return np.fromfile(path, np.uint8, length, offset=info.offset or 0).tobytes()
