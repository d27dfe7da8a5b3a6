"""A number, a vector or a matrix, exactly: from a .npy or CSV file, or from Python."""

import io
import os
from contextlib import suppress
from typing import Any

import numpy as np

from analytic_check import files, limits
from analytic_check.errors import InputError
from analytic_check.network.notation import Given
from analytic_check.readers import delimited, tables
from analytic_check.readers.tensors import read_tensor
from analytic_check.readers.values import comes_from, items_of, read_number

_MOST_TEXT = 5 * limits.WEIGHTS


def read_array(name: str, source: Any) -> Given:
    """One row or one column is a vector."""
    if isinstance(source, str) and not os.path.exists(source):
        with suppress(InputError):
            source = read_number(source)
    if not isinstance(source, str | os.PathLike):
        return _given(name, source)
    files.protect(source)
    content = files.read_bytes(source)
    try:
        return _given(name, _from_npy(content) if content.startswith(b"\x93NUMPY") else _from_text(content))
    except InputError as error:
        raise InputError(f"{os.fspath(source)}: {error}") from None


def _from_npy(content: bytes) -> np.ndarray:
    try:
        return np.load(io.BytesIO(content), allow_pickle=False)
    except Exception as error:  # a damaged header raises whatever its parser does
        raise InputError(f"this is damaged, or is no plain array of numbers: {str(error)[:200]}") from None


def _from_text(content: bytes) -> list[list[Any]]:
    limits.at_most(len(content), _MOST_TEXT, "the size of a CSV file in bytes")
    return tables.matrix_in(*delimited.rows_of(delimited.decoded(content), 0))


def _given(name: str, value: Any) -> Given:
    if comes_from(value, "torch") and hasattr(value, "detach"):
        value = value.detach().cpu().tolist()
    if comes_from(value, "scipy") and hasattr(value, "toarray"):
        limits.at_most(value.shape[0] * value.shape[-1], limits.WEIGHTS, f"the number of entries of {name}")
        value = value.toarray()
    try:
        array = np.asarray(value) if isinstance(value, np.ndarray) else np.array(value, dtype=object)
    except ValueError:
        raise InputError(f"the rows of {name} differ in length") from None
    if np.ma.is_masked(value) or array.dtype.kind not in "fiubO" or not array.size:
        raise InputError(f"{name} must hold real numbers, at least one and none masked")
    if array.dtype.kind == "O" and array.ndim == 1 and any(items_of(entry) is not None for entry in array):
        raise InputError(f"the rows of {name} differ in length")
    limits.at_most(array.size, limits.WEIGHTS, f"the number of entries of {name}")
    array = (array.astype(int) if array.dtype.kind == "b" else array).squeeze()
    if array.ndim > 2:
        raise InputError(f"{name} has the shape {array.shape}, and must be a vector or a matrix")
    return Given(name, read_tensor(array.ravel(), name, [array.size]), array.shape[1] if array.ndim == 2 else 0)
