"""What a folder's texts share: the macros and the bibliography that its proof.toml names."""

import difflib
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from analytic_check import files
from analytic_check.errors import InputError
from analytic_check.proof_graph.bibliography import Bibliography, Reference, plain
from analytic_check.proof_graph.macros import Macro, expanded, read_macros
from analytic_check.proof_graph.tables import Table, as_texts, inside
from analytic_check.readers.delimited import decoded
from analytic_check.readers.typography import quoted

CITATION = re.compile(r"\\cite[pt]?(?:\[(?P<note>[^\]]{0,200})\])?\{(?P<keys>[^{}]{0,2000})\}")
# Code comes first, and then an escape, as neither can start a formula or a citation.
_PIECE = re.compile(
    rf"(?<!`)(`+)(?!`).+?(?<!`)\1(?!`)|{CITATION.pattern}|\\.|(?P<fence>\$\$?)(?P<formula>(?:\\.|[^\\$])+)(?P=fence)",
    re.DOTALL,
)


class Notation:
    def __init__(self) -> None:
        self.macros: dict[str, Macro] = {}
        self.bibliography: Bibliography | None = None
        self.cited: dict[str, Reference] = {}  # by each key that has been asked for, as it was written

    @property
    def references(self) -> list[Reference]:
        return sorted(set(self.cited.values()), key=lambda reference: reference.label.casefold())

    def read(self, text: str) -> str:
        """The text with the macros in its formulas expanded. Its citations are looked up, and stay as they are."""
        self.cited_in([text])
        return self.expanded(text)

    def expanded(self, text: str) -> str:
        has_table = re.search(r"(?m)^[ :|-]*(-[ :]*\||\|[ :]*-)[ :|-]*$", text)

        def piece(match: re.Match[str]) -> str:
            if not match["formula"] or (formula := expanded(match["formula"], self.macros)) == match["formula"]:
                return match[0]
            if has_table and "|" not in match["formula"]:  # a bar would end the cell
                formula = formula.replace(r"\|", r"\Vert ").replace("|", r"\vert ")
            # A formula in a title can neither be empty nor end in a space.
            formula = formula.lstrip(" ") + "{}" * (formula[-1:] in ("", " "))
            return f"{match['fence']}{formula}{match['fence']}"

        return _PIECE.sub(piece, text) if self.macros else text

    def cited_in(self, texts: Iterable[str]) -> list[Reference]:
        matches = (match for text in texts if self.bibliography for match in _PIECE.finditer(text))
        return [reference for match in matches if match["keys"] is not None for reference in self.citation(match)[0]]

    def citation(self, match: re.Match[str]) -> tuple[list[Reference], str]:
        """The references of a CITATION, and its note."""
        return [self.reference(key.strip()) for key in match["keys"].split(",")], plain(match["note"] or "")

    def reference(self, key: str) -> Reference:
        if not self.bibliography:
            raise InputError('name a BibTeX file in proof.toml first, as bibliography = "references.bib"')
        if key not in self.bibliography.entries:
            near = difflib.get_close_matches(key[:80], list(self.bibliography.entries), 1)
            raise InputError(
                f"the bibliography has no entry {quoted(key)}" + "".join(f"; did you mean {k!r}?" for k in near)
            )
        if not key.isprintable() or re.search(r"[\\{}%#~^$]", key):
            raise InputError(f"LaTeX cannot cite the key {quoted(key)}; give the entry another")
        if key not in self.cited:
            found = self.bibliography.reference(key)
            self.cited[key] = found._replace(text=self.expanded(found.text))
        return self.cited[key]

    def in_words(self, text: str) -> str:
        """The text with each citation as its labels in brackets."""

        def piece(match: re.Match[str]) -> str:
            if match["keys"] is None:
                return match[0]
            references, note = self.citation(match)
            return f"[{'; '.join(reference.label for reference in references)}{f', {note}' * bool(note)}]"

        return _PIECE.sub(piece, text) if self.bibliography else text


def read_notation(cover: Table, folder: Path) -> Notation:
    notation = Notation()

    def each_file(key: str, read: Callable[[str], Any]) -> None:
        for name in cover.read(key, as_texts, ()):
            with cover.blaming(key):
                if not (path := inside(folder, name)).is_file():
                    raise InputError(f"the folder has no file {quoted(name)}")
            try:
                read(decoded(files.read_bytes(path), "save it as plain text"))
            except InputError as error:
                raise InputError(f"{path}: {error}") from None

    each_file("macros", lambda text: notation.macros.update(read_macros(text, notation.macros)))
    if "bibliography" in cover:
        notation.bibliography = Bibliography()
        each_file("bibliography", notation.bibliography.read)
    return notation
