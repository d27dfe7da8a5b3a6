"""Finding the numbers in rows of cells: below a title and a header, beside an index, with either decimal mark.

A line is skipped only if it cannot be a damaged row of data, since a dropped row would change the question.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import partial

from analytic_check import budget, numbers
from analytic_check.errors import InputError
from analytic_check.readers import cells
from analytic_check.readers.delimited import Row
from analytic_check.readers.typography import quoted

_INDEX_NAME = re.compile(r"|unnamed: ?0|index|idx|id|row|no\.?|nr\.?|#|\.\.\.1", re.IGNORECASE)
_OUTPUT_NAME = re.compile(r"(y|targets?|labels?|class|out(put)?)[_\[]?[0-9]*\]?", re.IGNORECASE)
_DATE = re.compile(r"\d{4}-\d\d-\d\d.*|\d\d?[./]\d\d?[./]\d{4}.*")


class WrongWidth(InputError):
    """A row has too many columns, or too few."""


def needed(inputs: int, outputs: int) -> str:
    """With no outputs, the table is a matrix."""
    if not outputs:
        return f"the longest row has {inputs} number{'s' * (inputs != 1)}"
    counts = f"{inputs} input{'s' * (inputs != 1)} and then {outputs} output{'s' * (outputs != 1)}"
    return f"the network needs {inputs + outputs}: {counts}"


def is_index_name(name: str) -> bool:
    return bool(_INDEX_NAME.fullmatch(name))


def check_header(names: Sequence[str], inputs: int, outputs: int) -> None:
    """Columns are taken by position, so refuse names such as y0, x0, x1 that say something else."""
    is_named = all(re.fullmatch(r"[xy][_\[]?[0-9]*\]?", name.lower()) for name in names)
    if len(names) != inputs + outputs or not (is_named and outputs):
        return
    kinds = "".join(name[0] for name in names).lower()
    is_miscounted = re.fullmatch("x+y+", kinds) and kinds.count("x") != inputs
    if is_miscounted or re.fullmatch("y+x+", kinds):
        raise InputError(
            f"the columns are named {quoted(', '.join(names), 80)}, and {needed(inputs, outputs)}."
            " Columns are taken by position, so reorder them, or rename them if the order is right"
        )


def numbers_in(rows: Sequence[Row], delimiter: str, inputs: int, outputs: int) -> Iterator[tuple[int, list[Fraction]]]:
    """The line number and the values of each row of data."""
    width = inputs + outputs
    header, body = _header_and_body(rows, inputs, outputs)
    used = _columns_in_use(header, body)
    has_index = _starts_with_index(header, body, used, width)
    used = used[has_index:]
    _check_columns(body, used, " beside the index" * has_index, inputs, outputs)
    check_header([name for name in header if name][-width:], inputs, outputs)

    body = _truths_as_numbers(body, used)
    table = ((row.line, i + 1, row.cells[i] if i < len(row.cells) else "") for row in body for i in used)
    # Between semicolons, 1.234 may have a thousands separator.
    is_plain = delimiter != ";" and all(row.is_plain for row in body)
    read = numbers.from_text if is_plain else partial(cells.value_of, mark=_decimal_mark(table, delimiter))
    for row in body:
        values = []
        try:
            for i in used:
                values.append(read(row.cells[i]))
        except InputError as error:
            raise InputError(f"row {row.line}, column {i + 1}: {error}") from None
        yield row.line, values


def matrix_in(rows: Sequence[Row], delimiter: str) -> list[list[Fraction]]:
    """The rows of a table whose width is not known beforehand."""
    counts = [len(row.cells) if row.is_plain else sum(map(cells.is_number, row.cells)) for row in rows]
    if not (width := max(counts, default=0)):
        raise InputError("there are no rows of numbers")
    first = counts.index(width)
    for row in rows[:first]:
        if all(map(cells.is_missing, row.cells)) and any(re.search(r"\w", cell) for cell in row.cells):
            raise InputError(f"row {row.line} has {quoted(max(row.cells))}, which is not a number")
    labels = [row.cells[0] for row in rows[first:]]
    # Only a header shows that a first column which counts the rows is no part of the matrix.
    if first and width > 1 and labels in ([str(i + start) for i in range(len(labels))] for start in (0, 1)):
        corner, *names = rows[first - 1].cells
        is_header = names == [*map(str, range(width - 1))] or not counts[first - 1]
        is_full = sum(map(bool, names)) == width - 1
        if is_header and is_full and is_index_name(corner):
            width -= 1
        elif not counts[first - 1] and width > 2 and sum(map(bool, rows[first - 1].cells)) == width - 1:
            raise InputError(
                f"row {rows[first - 1].line} names one column too few; if the first is an index, delete it"
            )
    return [values for _, values in numbers_in(rows, delimiter, width, 0)]


def _header_and_body(rows: Sequence[Row], inputs: int, outputs: int) -> tuple[list[str], Sequence[Row]]:
    width = inputs + outputs
    first = next((i for i, row in enumerate(rows) if sum(map(cells.is_number, row.cells)) >= width), len(rows))
    headers = [i for i, row in enumerate(rows[:first]) if _is_header(row.cells, width)]
    start = headers[-1] + 1 if headers else 0
    if any(sum(map(cells.is_number, row.cells)) > width / 2 and _is_data(row.cells, width) for row in rows[:start]):
        start, headers = 0, []
    # Below a header there are no more titles, so any number belongs to a row.
    while start < first and not _is_data(rows[start].cells, width):
        if headers and any(map(cells.is_number, rows[start].cells)):
            break
        start += 1
    header = next((rows[i].cells for i in headers if sum(map(bool, rows[i].cells)) <= width + 1), [])
    body = [row for row in rows[start:] if row.cells != header]
    if len(body) > 1 and _is_numbered_header(header, body, inputs, outputs):
        header, body = header or body[0].cells, body[1:]
    if not body:
        raise InputError("there are no rows of numbers")
    return header, body


def _looks_numeric(cell: str) -> bool:
    if re.match(r"[+-]?([$€£¥<>≤≥~≈] ?|(np\.\w+|tensor)\()?[+-]?[.,]?[0-9]", cell) or cells.truth_as_number(cell):
        return True
    return bool(cell) and cells.is_missing(cell) and cell[0] not in "-#"


def _is_header(row: Sequence[str], width: int) -> bool:
    budget.tick()
    names = [cell for cell in row if cell]
    is_wide = len(names) >= width or (not row[0] and len(row) >= width and len(names) == width - 1)
    return is_wide and not any(map(cells.is_number, names)) and not all(map(_looks_numeric, names))


def _is_data(row: Sequence[str], width: int) -> bool:
    filled = [cell for cell in row if cell]
    if len(filled) == 1 and not cells.is_number(filled[0]):
        is_numbers = re.fullmatch(r"[0-9eE\s.,;|+-]*", filled[0]) and not _DATE.fullmatch(filled[0])
        return bool(is_numbers and re.search("[0-9]", filled[0]))
    if _is_header(row, width):
        return False
    count = sum(_looks_numeric(cell) and not _DATE.fullmatch(cell) for cell in filled)
    return count > 0 and (cells.is_number(filled[0]) or len(filled) == width or 2 * count >= len(filled) > 2)


def _is_numbered_header(header: Sequence[str], body: Sequence[Row], inputs: int, outputs: int) -> bool:
    """pandas names unnamed columns 0, 1, 2, ..., which looks like a row of data."""
    first, rest = body[0], body[1:]
    names = [cell for cell in first.cells if cell]
    counts = [int(name) for name in names if re.fullmatch("[0-9]{1,4}", name)]
    if len(names) != inputs + outputs or len(counts) + sum(map(bool, map(_OUTPUT_NAME.fullmatch, names))) < len(names):
        return False
    if len(counts) < len(names):
        return not header and names[:inputs] == [*map(str, range(inputs))]
    groups = [name for name in header if name]
    if header:  # a second level of it counts the columns that share a name
        is_counting = counts == [groups[:i].count(name) for i, name in enumerate(groups)]
    else:
        is_counting = counts in ([*range(inputs + outputs)], [*range(inputs), *range(outputs)])
    is_selection = not header and counts == sorted(set(counts)) and counts[-1] <= 2 * len(counts)
    if not (is_counting or is_selection):
        return False
    if not first.cells[0] and rest[0].cells[0] and len(first.cells) > len(names) and not any(header[:1]):
        return True  # the rows of data have an index, and this one has none
    if any(counts) if header else _is_unlike_data(len(counts), is_counting, rest):
        raise InputError(
            f"row {first.line} is ambiguous: {quoted(', '.join(names))} may be data, or the columns' numbers."
            " Delete it if it is a header, or put a header of distinct names above it if it is data"
        )
    return False


def _is_unlike_data(width: int, is_counting: bool, rest: Sequence[Row]) -> bool:
    """Whether a first row of rising whole numbers stands out from the others."""
    columns = list(zip(*([cell for cell in row.cells if cell] for row in rest), strict=False))
    floats = [column for column in columns if all(re.search("[.,eE]", cell) for cell in column)]
    if width > 2:
        return is_counting or len(floats) == len(columns)
    # 0,1 is an everyday row, and is doubted only if the others come from a program that would write 0.0,1.0.
    is_unabridged = any(re.search(r"[.,](0|[0-9]{15,})$", cell) for column in floats for cell in column)
    return is_counting and (is_unabridged or len(floats) == len(columns))


def _truths_as_numbers(body: Sequence[Row], used: Sequence[int]) -> Sequence[Row]:
    """pandas writes one-hot labels as columns of True and False."""
    truths = {i for i in used if all(i < len(row.cells) and cells.truth_as_number(row.cells[i]) for row in body)}
    if not truths:
        return body
    return [
        Row(row.line, [(i in truths and cells.truth_as_number(cell)) or cell for i, cell in enumerate(row.cells)])
        for row in body
    ]


def _columns_in_use(header: Sequence[str], body: Sequence[Row]) -> list[int]:
    """All but those with no name and no values: a margin, a spacer, or a delimiter that ends every line."""
    named = {i for i, name in enumerate(header) if name}
    return sorted({i for row in body for i, cell in enumerate(row.cells) if cell or i in named})


def _starts_with_index(header: Sequence[str], body: Sequence[Row], used: Sequence[int], width: int) -> bool:
    first = used[0]
    if header and first < len(header):
        if is_index_name(header[first]):
            # A column named id may be a real one, but one with no name is not.
            if not header[first] or header[first].lower().startswith("unnamed"):
                return True
            labels = [cell for row in body for cell in row.cells[first : first + 1]]
            return len(used) > width and not any(re.fullmatch(r"[+-]?[0-9]*[.,]0*[1-9][0-9]*", cell) for cell in labels)
        if len(used) != width + 1 or sum(map(bool, header)) != width or first + width != len(header):
            return False
    if len(used) != width + 1:
        return False
    # With no header, or with R's, which leaves the index out, only counting shows it.
    labels = list(dict.fromkeys(row.cells[first] if first < len(row.cells) else "" for row in body))
    return len(labels) > 1 and labels in ([str(i + start) for i in range(len(labels))] for start in (0, 1))


def _check_columns(body: Sequence[Row], used: Sequence[int], note: str, inputs: int, outputs: int) -> None:
    width = inputs + outputs
    if not used:
        raise InputError(f"there is only an index column, and {needed(inputs, outputs)}")
    for row in body:
        budget.tick()
        count = bisect_left(used, len(row.cells))
        while count > width and not row.cells[used[count - 1]]:
            count -= 1
        if count != width:
            column = used[min(count, width)] + 1 if min(count, width) < len(used) else used[-1] + 2
            fault = "is one too many" if count > width else "is missing"
            fix = (
                ". With decimal commas, separate the columns by semicolons"
                if count >= 2 * width - 1 > width + 1
                else ""
            )
            raise WrongWidth(
                f"row {row.line}, column {column} {fault}: the row has {count} column{'s' * (count != 1)}{note},"
                f" and {needed(inputs, outputs)}{fix}"
            )


def _decimal_mark(table: Iterable[tuple[int, int, str]], delimiter: str) -> str:
    """The file's one decimal mark. A cell such as 1,234 is read only if the other cells settle what it means."""
    shows: dict[str, list[tuple[int, int, str]]] = {".": [], ",": []}
    doubtful = []
    for place in table:
        line, column, cell = place
        budget.tick()
        marks = [mark for mark in shows if cells.fits(cell, mark)]
        if not marks:
            found = "is empty" if not cell else f"has {quoted(cell)}, which is not a number"
            fix = "; fill the gap or delete the row" * cells.is_missing(cell)
            raise InputError(f"row {line}, column {column} {found}{fix}")
        if len(marks) == 1:
            shows[marks[0]].append(place)
        elif cells.is_ambiguous(cell):
            doubtful.append(place)
    if all(shows.values()):
        rare, common = (places[0] for places in sorted(shows.values(), key=len))
        raise InputError(
            f"row {rare[0]}, column {rare[1]} has {quoted(rare[2])}, but row {common[0]} has {quoted(common[2])}:"
            " decimal points and decimal commas are mixed; use one of them"
        )
    shown = next((mark for mark, places in shows.items() if places), None)
    mark = shown or ("," if delimiter == ";" else ".")
    separator = cells.MARKS[mark]
    # A comma-separated file has no other use for a quoted comma.
    is_grouped = shown and (delimiter == separator or any(separator in cell for _, _, cell in shows[mark]))
    for line, column, cell in doubtful:
        if separator in cell and not is_grouped:
            raise InputError(
                f"row {line}, column {column} is ambiguous: {quoted(cell)} may have a decimal mark or a thousands"
                " separator. Save the file with commas between columns, decimal points and no thousands separators"
            )
    return mark
