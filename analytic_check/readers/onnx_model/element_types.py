"""The element types that are read."""

import numpy as np
from onnx import TensorProto, helper

FLOATS = (TensorProto.FLOAT16, TensorProto.BFLOAT16, TensorProto.FLOAT, TensorProto.DOUBLE)
DISCRETE = {helper.np_dtype_to_tensor_dtype(np.dtype(code)): np.dtype(code) for code in "?bBhHiI"}
DISCRETE |= {TensorProto.INT64: np.dtype(np.int64), TensorProto.UINT64: np.dtype(np.uint64)}
WIDE_INTEGERS = (TensorProto.INT32, TensorProto.INT64)  # in which arithmetic on a mask is taken not to overflow


def rounded(values: np.ndarray, element_type: int) -> np.ndarray:
    """The numbers that a runtime holds after a cast to a float type."""
    with np.errstate(all="ignore"):
        return np.asarray(values).astype(helper.tensor_dtype_to_np_dtype(element_type)).astype(np.float64)
