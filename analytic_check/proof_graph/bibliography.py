"""The entries of BibTeX files, as plain text with formulas between $."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from analytic_check import limits
from analytic_check.errors import InputError


class Reference(NamedTuple):
    key: str
    label: str  # such as "Sard 1942"
    text: str
    link: str  # an http or https address, or empty


class Bibliography:
    def __init__(self) -> None:
        from pybtex.database.input.bibtex import DuplicateField, Parser  # slow to import, and few folders need it

        class Strict(Parser):
            def handle_error(self, error: Exception) -> None:
                if not isinstance(error, DuplicateField):  # BibTeX keeps the first
                    raise error

        self._parser = Strict()  # one for all files, since a later one may use the @string of an earlier one
        self.entries: Mapping[str, Any] = self._parser.data.entries
        self.texts: list[str] = []

    def read(self, text: str) -> None:
        from pybtex.exceptions import PybtexError

        limits.at_most(len(text), 25 * limits.TEXT_LENGTH, "the length of a BibTeX file")
        # As in Biber, a line that starts with % is a comment, even if it holds an @.
        lines = ("" if line.lstrip().startswith("%") else line for line in re.split("\r\n|\r|\n", text))
        self.texts.append("\n".join(lines))
        try:
            self._parser.parse_string(self.texts[-1])
        except (PybtexError, RecursionError) as error:
            raise InputError(f"this is not BibTeX: {str(error)[:200]}") from None

    def reference(self, key: str) -> Reference:
        entry = self.entries[key]
        fields, people = self._fields(entry), self._people(entry)
        # Entries that would share a label are told apart by a letter, in the file's order.
        alike = [other for other in self.entries.values() if self._short(other) == self._short(entry)]
        place = next(index for index, other in enumerate(alike) if other is entry)
        letter = "" if len(alike) == 1 else chr(ord("a") + place) if place < 26 else f"-{place + 1}"

        def first(*names: str) -> str:
            return next((plain(fields[name]) for name in names if fields.get(name)), "")

        names = [
            plain(" ".join(p.bibtex_first_names + p.prelast_names + p.last_names + p.lineage_names)) for p in people
        ]
        is_edited = people and not entry.persons.get("author")
        arxiv = first("eprint") if first("archiveprefix", "eprinttype").lower() == "arxiv" else ""
        source = [
            first("journal", "journaltitle", "booktitle", "howpublished"),
            first("volume") + f"({first('number')})" * bool(first("volume") and first("number")),
            first("pages"),
            "" if first("journal", "journaltitle") else first("publisher", "school", "institution", "organization"),
            f"arXiv:{arxiv}" * bool(arxiv and "arxiv" not in first("journal").lower()),
            self._year(entry),
        ]
        parts = [
            _listed(names) + " (ed.)" * bool(is_edited),
            first("title"),
            ", ".join(filter(None, source)),
            first("note"),
        ]
        text = " ".join(part + "." * (part[-1] not in ".?!") for part in parts if part)
        return Reference(entry.key, plain(self._short(entry)) + letter, text, _link(fields, arxiv))

    def _fields(self, entry: Any) -> dict[str, str]:
        parent = self.entries.get(entry.fields.get("crossref", ""))
        inherited = {"booktitle": parent.fields.get("title", ""), **parent.fields} if parent else {}
        return {name.lower(): value for name, value in [*inherited.items(), *entry.fields.items()]}

    def _people(self, entry: Any) -> list[Any]:
        return entry.persons.get("author") or entry.persons.get("editor") or []

    def _year(self, entry: Any) -> str:
        fields = self._fields(entry)
        return re.sub("[{}]", "", fields.get("year") or fields.get("date", "")[:4])

    def _short(self, entry: Any) -> str:
        names = [" ".join(person.prelast_names + person.last_names) for person in self._people(entry)]
        who = _listed(names if len(names) < 3 else [names[0], "others"])
        return f"{who} {self._year(entry)}".strip() if who else re.sub(r"([_&])", r"\\\1", entry.key)


def plain(latex: str) -> str:
    """Accents, dashes and braces as the text that they stand for. Formulas stay as they are."""
    from pylatexenc.latex2text import LatexNodes2Text

    limits.at_most(len(latex), limits.FORMULA_LENGTH, "the length of a field of a reference")
    try:
        # Unlike LaTeX, BibTeX gives % and & no meaning, and exported entries often leave them bare.
        text = LatexNodes2Text(math_mode="verbatim").latex_to_text(re.sub(r"(?<!\\)([%&])", r"\\\1", latex))
    except (RecursionError, LookupError, TypeError, AttributeError):  # a command without its arguments
        text = latex
    return " ".join(text.split())


def _listed(names: list[str]) -> str:
    if names[-1:] == ["others"]:
        return f"{', '.join(names[:-1])} et al."
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def _link(fields: Mapping[str, str], arxiv: str) -> str:
    doi, url = (re.sub(r"\\url|[\\{}\s]", "", fields.get(name, "")) for name in ("doi", "url"))
    links = [
        doi,
        f"https://doi.org/{doi.removeprefix('doi:')}" * bool(doi),
        url,
        f"https://arxiv.org/abs/{arxiv}" * bool(arxiv),
    ]
    return next((link for link in links if link.startswith(("https://", "http://"))), "")
