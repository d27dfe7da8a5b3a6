"""ONNX's element types, by their numbers in TensorProto.DataType."""

import numpy as np

FLOAT, INT64, BOOL, FLOAT16, DOUBLE, BFLOAT16 = 1, 7, 9, 10, 11, 16

FLOATS = {FLOAT: "<f4", FLOAT16: "<f2", DOUBLE: "<f8", BFLOAT16: "<f4"}
DISCRETE = {2: "u1", 3: "i1", 4: "<u2", 5: "<i2", 6: "<i4", INT64: "<i8", BOOL: "?", 12: "<u4", 13: "<u8"}
WIDE_INTEGERS = (6, INT64)  # in which arithmetic on a mask is taken not to overflow


def rounded(values: np.ndarray, element_type: int) -> np.ndarray:
    """The numbers that a runtime holds after a cast to a float type."""
    with np.errstate(over="ignore", invalid="ignore"):
        narrow = np.asarray(values, FLOATS[element_type])
        if element_type != BFLOAT16:
            return narrow
        bits = narrow.view(np.uint32).astype(np.uint64)
        nearest_even = (bits + 0x7FFF + (bits >> 16 & 1)) >> 16 << 16
        return np.where(np.isnan(narrow), narrow, np.asarray(nearest_even).astype(np.uint32).view(np.float32))
