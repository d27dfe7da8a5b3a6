"""Numbers as spreadsheets and programs write them in a table: with a decimal point or comma, perhaps grouped."""

import re
from fractions import Fraction

from analytic_check import numbers
from analytic_check.readers.typography import plain

MARKS = {".": ",", ",": "."}  # each decimal mark, and the thousands separator that goes with it


def _grammar(mark: str) -> re.Pattern[str]:
    point, separator = re.escape(mark), f"[{MARKS[mark]} '’]"
    grouped = rf"[1-9][0-9]{{0,2}}(?P<separator>{separator})(?:[0-9]{{2,3}}(?P=separator))*[0-9]{{3}}"
    return re.compile(
        rf"(?P<sign>[+-]?)(?P<digits>(?:{grouped}|[0-9]+)(?:{point}[0-9]*)?|{point}[0-9]+)"
        r"(?:[eEdD](?P<exponent>[+-]?[0-9]+))?(?P<percent> ?%)?"
    )


_GRAMMARS = {mark: _grammar(mark) for mark in MARKS}
_RATIO = re.compile(r"[+-]?[0-9]+/[0-9]+")
_MISSING = re.compile(r"[+-]?(nan|inf|infinity)|n/?a|<na>|null|none|missing|[-.?]+|#[a-z/0]+[!?]?|#+", re.IGNORECASE)
_SPREADSHEET_ERROR = re.compile(r"#[¡¿]?([^\W\d][\w/]*[!?]|[^\W\d]+/\w|NV|GETTING_DATA)")
_TRUTHS = {"false": "0", "true": "1"}


def cleaned(cell: str) -> str:
    """The cell without padding, and without the quotes that keep a spreadsheet from converting it."""
    cell = plain(cell).strip()
    if cell[:1] in ("'", '"', "=", "“", "‘"):
        cell = cell.removeprefix("=").strip("'\"“”‘’").strip()
    # Accountants write -0.5 as (0.5).
    return f"-{cell[1:-1]}" if re.fullmatch(r"\([0-9][0-9.,]*\)", cell) else cell


def fits(cell: str, mark: str) -> bool:
    return bool(_GRAMMARS[mark].fullmatch(cell) or _RATIO.fullmatch(cell))


def is_number(cell: str) -> bool:
    return fits(cell, ".") or fits(cell, ",")


def is_missing(cell: str) -> bool:
    """Whether the cell is empty, or is a program's word for having no value."""
    return not cell or bool(_MISSING.fullmatch(cell)) or is_spreadsheet_error(cell)


def is_spreadsheet_error(cell: str) -> bool:
    """Whether the cell is like #N/A or #VALUE!, in any language."""
    return bool(_SPREADSHEET_ERROR.fullmatch(cell) and cell.isupper()) or cell == "#n/a"


def truth_as_number(cell: str) -> str | None:
    return _TRUTHS.get(cell.lower())


def is_ambiguous(cell: str) -> bool:
    """Whether the cell, like 1,234, has one value with a decimal point and another with a decimal comma."""
    return ("," in cell or "." in cell) and fits(cell, ".") and fits(cell, ",")


def value_of(cell: str, mark: str) -> Fraction:
    """The exact value of a cell that fits the mark."""
    if not (match := _GRAMMARS[mark].fullmatch(cell)):
        return numbers.from_text(cell)
    digits = match["digits"].replace(match["separator"] or " ", "").replace(mark, ".")
    value = numbers.from_text(match["sign"] + digits + (f"e{match['exponent']}" if match["exponent"] else ""))
    return value / 100 if match["percent"] else value
