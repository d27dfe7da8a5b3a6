"""Plain text, titles and Markdown as LaTeX. No character of a user's text keeps a meaning for TeX."""

import re
import textwrap
import unicodedata
from collections.abc import Collection
from contextlib import suppress

from markdown_it.tree import SyntaxTreeNode

from analytic_check.errors import InputError
from analytic_check.export.latex.formulas import NotInLatex, formula, symbol
from analytic_check.proof_graph.notation import Notation
from analytic_check.report.markup import IN_TITLE, MARKDOWN

# Each of these works in LaTeX's default font encoding too, which is the paper's to choose.
_ESCAPES = {
    **{sign: f"\\{sign}" for sign in "#$%&_{}"},
    **{sign: f"{{{sign}}}" for sign in "[]"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\ACquote{}",
    "`": r"\textasciigrave{}",
    "\xa0": "~",
    "§": r"\S{}",
    "–": r"\textendash{}",
    "—": r"\textemdash{}",
    "‘": "{`}",
    "’": "{'}",
    "“": "{``}",
    "”": "{''}",
}
_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327", "`'^~=u.\"rHvc", strict=True)
)
_DEEPEST_LIST = 4  # LaTeX's own limit
_INLINE = {"em": "emph", "strong": "textbf"}
_LISTS = {"bullet_list": "itemize", "ordered_list": "enumerate", "blockquote": "quote"}


def plain(text: str) -> str:
    words = " ".join(re.split(r"[^\S\xa0]+", unicodedata.normalize("NFC", text)))
    # TeX would join these pairs into one sign, and could not break a long word.
    pieces = re.split(r"(?<=-)(?=-)|(?<=')(?=')|(?<=,)(?=,)", words)
    return "{}".join(re.sub(r"[^ ]{31,}|.", _characters, piece) for piece in pieces)


def _characters(match: re.Match[str]) -> str:
    parts = re.findall(r".{0,19}?[/,*(]|.{1,20}", match[0])
    return r"\allowbreak{}".join("".join(map(_character, part)) for part in parts)


def _character(character: str) -> str:
    if character in _ESCAPES or (character.isascii() and character.isprintable()):
        return _ESCAPES.get(character, character)
    letter, *marks = list(unicodedata.normalize("NFD", character))
    if letter.isascii() and letter.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
        return rf"\{_ACCENTS[marks[0]]}{{{letter}}}"
    if command := symbol(character):
        return rf"\ensuremath{{{command}}}"
    return rf"\ACchar{{{character if character.isprintable() else ''}}}{{{ord(character):04X}}}"


def code(text: str) -> str:
    return rf"\ACcode{{{plain(text)}}}"


def wrapped(latex: str) -> str:
    """In short lines, for an editor and for TeX's buffer."""
    lines = (textwrap.fill(line, 110, break_long_words=False, break_on_hyphens=False) for line in latex.split("\n"))
    return "\n".join(lines) + "\n"


class Typesetter:
    """`unset` collects the formulas that are shown as their source, each with the cause."""

    def __init__(self, steps: Collection[str], notation: Notation) -> None:
        self._steps, self._notation = steps, notation
        self.unset: dict[str, None] = {}

    def title(self, text: str) -> str:
        """Plain text with formulas. What does not render as a formula stays as it is written."""
        pieces = IN_TITLE.split(text)
        done = list(map(plain, pieces))
        for index in range(1, len(pieces), 2):
            with suppress(InputError):
                done[index] = self._formula(pieces[index][1:-1], "${}$", "a title")
        return "".join(done)

    def block(self, text: str, source: str) -> str:
        return self._parts(SyntaxTreeNode(MARKDOWN.parse(text, {"notation": self._notation})), source).strip()

    def line(self, text: str, source: str) -> str:
        return self._parts(SyntaxTreeNode(MARKDOWN.parseInline(text, {"notation": self._notation})), source)

    def _formula(self, latex: str, form: str, source: str) -> str:
        try:
            return form.replace("{}", formula(latex, source), 1)
        except NotInLatex as lack:
            self.unset[f"{source}: LaTeX lacks {lack}"] = None
            return code(f"${latex}$")

    def _parts(self, node: SyntaxTreeNode, source: str, depth: int = 0) -> str:
        return "".join(self._node(child, source, depth) for child in node.children)

    def _node(self, node: SyntaxTreeNode, source: str, depth: int) -> str:
        if node.type == "table":
            return self._table(node, source)
        inside = self._parts(node, source, depth + (node.type in _LISTS))
        match node.type:
            case "text":
                return plain(node.content)
            case "softbreak":
                return " "
            case "hardbreak":
                return r"\leavevmode\newline "
            case "em" | "strong":
                return rf"\{_INLINE[node.type]}{{{inside}}}"
            case "code_inline":
                return step_link(node.content) if node.content in self._steps else code(node.content)
            case "link":
                address = code(str(node.attrs["href"]))
                return address if node.markup == "autolink" else f"{inside} ({address})"
            case "citation":
                note = f"[{{{self.title(node.meta['note'])}}}]" * bool(node.meta["note"])
                return rf"\cite{note}{{{','.join(reference.key for reference in node.meta['references'])}}}"
            case "math_inline":
                return self._formula(node.content, "${}$", source)
            case "math_inline_double" | "math_block":
                return "\n" + self._formula(node.content, r"\ACdisplay{{}}", source) + "\n"
            case "paragraph":
                return re.sub(r"\s*\n\s*", "\n", inside.strip()) + "\n\n"
            case "heading":
                return f"\\noindent\\textbf{{{inside}}}\\par\\nopagebreak\n"
            case "hr":
                return "\\noindent\\hrulefill\n\n"
            case "fence" | "code_block":
                lines = node.content.expandtabs(4).splitlines()
                kept = (re.sub(" (?= )|^ ", "\xa0", line) for line in lines)
                return "".join(f"\\ACline{{{plain(line)}}}\n" for line in kept) + "\n"
            case "list_item":
                label = f"[{node.info}.]" if node.info else "{}"
                return (
                    f"\\item{label} {inside.strip()}\n" if depth <= _DEEPEST_LIST else f"{node.info or '--'} {inside}"
                )
            case kind if kind in _LISTS and depth < _DEEPEST_LIST:
                return f"\\begin{{{_LISTS[kind]}}}\n{inside.strip()}\n\\end{{{_LISTS[kind]}}}\n\n"
        return inside

    def _table(self, table: SyntaxTreeNode, source: str) -> str:
        head, *rows = (
            " & ".join(rf"\ACcell{{{self._parts(cell, source).strip()}}}" for cell in row.children) + r" \\"
            for part in table.children
            for row in part.children
        )
        columns = "l" * len(table.children[0].children[0].children)
        lines = [rf"\ACtable{{{columns}}}{{\hline", head, r"\hline", *rows, r"\hline}"]
        return "\n".join(lines) + "\n\n"


def step_link(name: str) -> str:
    return rf"\ACref{{{name}}}{{{plain(name)}}}"
