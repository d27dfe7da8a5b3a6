"""Training data, exactly: from a file as people save it, an array, an (X, Y) pair or a data frame."""

import gc
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import chain
from typing import Any

import numpy as np

from analytic_check import budget, files, limits
from analytic_check.errors import InputError
from analytic_check.numbers import Point, brief
from analytic_check.readers import delimited, tables
from analytic_check.readers.values import comes_from, described, items_of, read_number

_NumberedRows = Iterable[tuple[int, list[Fraction]]]
_MOST_VALUES = limits.WEIGHTS // 5


@dataclass(frozen=True)
class Data:
    """Distinct rows, in the order of their first appearance."""

    x: tuple[Point, ...]
    y: tuple[Point, ...]
    rows: tuple[int, ...]  # each row's line in the file, or its position in an array, counted from 1
    repeats: int  # how many rows were dropped


@contextmanager
def _without_cycle_collection() -> Iterator[None]:
    """Rows hold no cycles, and looking for some among a million new Fractions takes longer than making them."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_without_cycle_collection()
def read_data(source: Any, inputs: int, outputs: int) -> Data:
    """The rows of a table whose columns are the inputs, and then the outputs or the number of a class."""
    try:
        return _read(source, inputs, outputs)
    except InputError as error:
        if outputs == 1:
            raise
        try:
            classes = _read(source, inputs, 1)
        except InputError as other:
            fits_classes = isinstance(error, tables.WrongWidth) and not isinstance(other, tables.WrongWidth)
            raise (other if fits_classes else error) from None
        if any(label.denominator > 1 for (label,) in classes.y):
            raise error from None
        return _one_hot(classes, outputs)


def _one_hot(classes: Data, outputs: int) -> Data:
    rows = [tuple(Fraction(i == j) for j in range(outputs)) for i in range(outputs)]
    for (label,), number in zip(classes.y, classes.rows, strict=True):
        if not 0 <= label < outputs:
            raise InputError(
                f"row {number} of the data has the class {brief(label)}, and the network's {outputs} outputs stand for"
                f" the classes 0 to {outputs - 1}; renumber the classes, or give a column for each output"
            )
    return replace(classes, y=tuple(rows[int(label)] for (label,) in classes.y))


def _read(source: Any, inputs: int, outputs: int) -> Data:
    if isinstance(source, str | os.PathLike):
        files.protect(source)
        content = files.read_bytes(source)
        try:
            return _distinct(_from_file(content, inputs, outputs), inputs)
        except InputError as error:
            raise type(error)(f"{os.fspath(source)}: {error}") from None
    try:
        return _distinct(_from_python(source, inputs, outputs), inputs)
    except InputError as error:
        raise type(error)(f"in the data: {error}") from None


def extreme_rows(source: Any, inputs: int, outputs: int) -> Data | None:
    """A few rows with the same range of inputs as the whole, found quickly; None unless it is a plain table.

    Rounding keeps order, so each exact extreme is among the rows that are extreme as floats.
    """
    try:
        if is_file := isinstance(source, str | os.PathLike):
            lines = list(filter(bytes.strip, files.read_bytes(source).splitlines()))
            table = np.loadtxt(lines[1:], delimiter=",", comments=None, ndmin=2) if len(lines) > 1 else None
        else:
            table = source if isinstance(source, np.ndarray) and source.dtype.kind == "f" else None
        if table is None or table.shape[1:] != (inputs + outputs,) or not np.isfinite(table).all():
            return None
        x = table[:, :inputs]
        chosen = np.flatnonzero(((x == x.min(axis=0)) | (x == x.max(axis=0))).any(axis=1))
        if not is_file:
            return read_data(table[chosen], inputs, outputs)
        # The first lines come too, since they tell the reader whether there is a header.
        kept = sorted({*range(min(len(lines), 100)), *(chosen + 1).tolist()})
        return _distinct(_from_file(b"\n".join(lines[i] for i in kept), inputs, outputs), inputs)
    except ValueError:
        return None


def _distinct(rows: _NumberedRows, inputs: int) -> Data:
    # Integers hash several times as fast as Fractions.
    first_seen: dict[tuple[int, ...], tuple[Point, Point, int]] = {}
    count = 0
    for number, values in rows:
        budget.tick()
        key = tuple(chain.from_iterable(map(Fraction.as_integer_ratio, values)))
        if (bits := max(map(int.bit_length, key))) > 3 * limits.NUMBER_LENGTH:
            limits.at_most(bits, 3 * limits.NUMBER_LENGTH, f"row {number}: the number of bits in a value")
        first_seen.setdefault(key, (tuple(values[:inputs]), tuple(values[inputs:]), number))
        count += 1
    if not first_seen:
        raise InputError("there are no rows of numbers")
    x, y, places = zip(*first_seen.values(), strict=True)
    return Data(x, y, places, count - len(places))


def _from_file(content: bytes, inputs: int, outputs: int) -> _NumberedRows:
    limits.at_most(len(content), 25 * _MOST_VALUES, "the size of a data file in bytes")
    text = delimited.decoded(content)
    _check_size(max(text.count("\n"), text.count("\r")), inputs + outputs)
    return tables.numbers_in(*delimited.rows_of(text, inputs + outputs), inputs, outputs)


def _check_size(rows: int, columns: int) -> None:
    limits.at_most(rows * columns, _MOST_VALUES, "the number of values in the data")


def _from_python(source: Any, inputs: int, outputs: int) -> _NumberedRows:
    if not _is_pair(source, inputs, outputs):
        if _is_frame(source):
            source = _without_index(source, inputs + outputs)
            tables.check_header(list(map(str, source.columns)), inputs, outputs)
        rows = _rows(source, "", inputs + outputs, tables.needed(inputs, outputs))
        return enumerate(rows, start=1)
    # Y comes first, since a column of classes fails here and is read again.
    y = list(_rows(source[1], " of Y", outputs, f"the network has {outputs} output{'s' * (outputs != 1)}"))
    x = list(_rows(source[0], " of X", inputs, f"the network has {inputs} input{'s' * (inputs != 1)}"))
    if len(x) != len(y):
        raise InputError(f"X has {len(x)} rows, and Y has {len(y)}")
    if all(comes_from(part, "pandas") for part in source) and list(source[0].index) != list(source[1].index):
        raise InputError("X and Y have different indices; align them, or pass .to_numpy() to pair rows by position")
    return enumerate((a + b for a, b in zip(x, y, strict=True)), start=1)


def _is_frame(source: Any) -> bool:
    return comes_from(source, "pandas") and hasattr(source, "columns")


def _without_index(frame: Any, width: int) -> Any:
    """read_csv turns a saved index into a first column."""
    name = str(frame.columns[0]) if len(frame.columns) else "x"
    is_index = tables.is_index_name(name) and (len(frame.columns) > width or name.startswith("Unnamed"))
    return frame.iloc[:, 1:] if is_index else frame


def _is_pair(source: Any, inputs: int, outputs: int) -> bool:
    """Whether this is (X, Y), and not a table of two rows."""
    if not isinstance(source, tuple | list) or len(source) != 2:
        return False
    if not all(hasattr(part, "__len__") and items_of(part) for part in source):
        return False
    if any(
        hasattr(entry, "__len__") and items_of(entry) is not None for part in source for entry in items_of(part) or ()
    ):
        if isinstance(source, list) and all(isinstance(part, tuple) and len(part) == 2 for part in source):
            raise InputError("a list of two pairs may be two samples, or X and Y; pass a tuple (X, Y)")
        return True
    if (inputs, outputs) != (1, 1) or not len(source[0]) == len(source[1]) == 2:
        return inputs == outputs == 1
    # Two times two numbers read either way, so the containers must tell: a list holds rows, a tuple X and Y.
    if isinstance(source, tuple) and isinstance(source[0], tuple):
        raise InputError("two tuples of two numbers may be two rows, or X and Y; pass a list of rows, or ([x], [y])")
    return isinstance(source, tuple) or comes_from(source[0], "pandas")


def _rows(table: Any, name: str, width: int, need: str) -> Iterator[list[Fraction]]:
    if getattr(getattr(table, "dtype", None), "names", None):
        table = table.tolist()
    # Iterating over a polars frame gives its columns.
    rows = items_of(table.iter_rows() if hasattr(table, "iter_rows") else table)
    if rows is None:
        raise InputError(f"give a file's path, rows of numbers, a pair (X, Y) or a data frame, not {described(table)}")
    _check_size(len(rows), width)
    for number, row in enumerate(rows, start=1):
        budget.tick()
        entries = items_of(row)
        entries = [row] if entries is None else entries
        if len(entries) != width:
            count = f"{len(entries)} column{'s' * (len(entries) != 1)}"
            raise tables.WrongWidth(f"row {number}{name} has {count}, and {need}")
        values = []
        for column, entry in enumerate(entries, start=1):
            try:
                values.append(read_number(int(entry) if isinstance(entry, bool | np.bool_) else entry))
            except InputError as error:
                raise InputError(f"row {number}, column {column}{name}: {error}") from None
        yield values
