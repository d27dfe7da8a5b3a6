"""From a text file to rows of cells: its comments and its delimiter."""

import csv
import json
import re
from typing import NamedTuple

from analytic_check import budget
from analytic_check.errors import InputError
from analytic_check.readers import cells

_OTHER_FORMATS = {
    b"PK\x03\x04": "a spreadsheet or a zip archive",
    b"\xd0\xcf\x11\xe0": "an Excel workbook",
    b"\x1f\x8b": "a gzip archive",
    b"\x93NUMPY": "a numpy array file",
    b"PAR1": "a Parquet file",
    b"\x89HDF": "an HDF5 file",
}
_DELIMITERS = (",", ";", "\t", "|", " ")
_COMMENT = re.compile(r"\s*(#|%|//|```)")
_TOO_WIDE = re.compile(r"\s*#{3,}([,;|\t]|( +(#{3,}|[0-9eE.,+-]*[0-9]))+\s*$)")
_PLAIN = r"-?[0-9]++(?:\.[0-9]++)?(?:[eE][+-]?[0-9]++)?"
_SAMPLE = 100


class Row(NamedTuple):
    line: int
    cells: list[str]
    is_plain: bool = False  # it has only numbers such as -1.5e3, which need no cleaning


def decoded(content: bytes, fix: str = "save the data as CSV") -> str:
    for magic, kind in _OTHER_FORMATS.items():
        if content.startswith(magic):
            raise InputError(f"this is {kind}; {fix}")
    from bs4.dammit import UnicodeDammit  # slow to import

    # The first encoding that fits. A statistical guess would take the UTF-8 minus of a short file for Windows-1252.
    markup = UnicodeDammit(content, user_encodings=[json.detect_encoding(content), "cp1252", "latin-1"]).unicode_markup
    if "\x00" in (text := (markup or "").rstrip("\x00\x1a")):
        raise InputError(f"this is not a text file, or is cut short; {fix}")
    return text


def rows_of(text: str, columns: int) -> tuple[list[Row], str]:
    """The rows that are neither empty nor comments, and their delimiter. `columns` helps to find it."""
    lines = [
        (number, re.split(r"\s# ", line, maxsplit=1)[0] if "#" in line else line)
        for number, line in enumerate(re.split(r"\r*\n|\r", text.replace("\ufeff", "")), start=1)
        if line.strip() and not _is_comment(line)
    ]
    if lines and (declared := re.fullmatch(r'"?sep=(.)"?[,;\s]*', lines[0][1], re.IGNORECASE)):
        lines, delimiter = lines[1:], declared[1]
        if delimiter not in _DELIMITERS:
            raise InputError(f"sep={delimiter} is not supported; use commas, semicolons, tabs or spaces")
    else:
        sample = lines[:_SAMPLE] + lines[_SAMPLE:][-_SAMPLE:]
        delimiter = max(_DELIMITERS, key=lambda candidate: _score(sample, candidate, columns))
    plain, rows = re.compile(f"{_PLAIN}(?:{re.escape(delimiter)}{_PLAIN})*"), []
    for number, line in lines:
        budget.tick()
        if plain.fullmatch(line):
            rows.append(Row(number, line.split(delimiter), is_plain=True))
        elif any(parts := _split(number, line, delimiter)):
            rows.append(Row(number, parts))
    return rows, delimiter


def _is_comment(line: str) -> bool:
    """Excel's #N/A, #DIV/0! and ###### are cells that have lost their value, and must not vanish as comments."""
    if not _COMMENT.match(line) or _TOO_WIDE.match(line):
        return False
    return not cells.is_spreadsheet_error(re.split(r"[\s,;|]", line.lstrip(), maxsplit=1)[0])


def _split(number: int, line: str, delimiter: str) -> list[str]:
    if delimiter == " ":
        line = line.replace("\t", " ").strip()
    # One line at a time, so that a stray quote in a title cannot swallow rows.
    try:
        (parts,) = csv.reader([line], delimiter=delimiter, skipinitialspace=True)
    except csv.Error as error:
        raise InputError(f"row {number} cannot be read: {error}") from None
    return list(map(cells.cleaned, parts))


def _score(lines: list[tuple[int, str]], delimiter: str, columns: int) -> tuple[int, int, int]:
    """How well the delimiter cuts the lines: into rows of numbers, into rows of the right length, into numbers."""
    whole = fitting = count = 0
    for number, line in lines:
        parts = [cell for cell in _split(number, line, delimiter) if cell]
        found = sum(map(cells.is_number, parts))
        is_whole = found == len(parts) > 1
        whole, fitting, count = whole + is_whole, fitting + (is_whole and found == columns), count + found
    return whole, fitting, count
