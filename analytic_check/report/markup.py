"""Markdown with LaTeX, as HTML with MathML. The text is not trusted: it can neither run nor load anything."""

import html
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any
from urllib.parse import quote
from xml.etree import ElementTree

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markupsafe import Markup
from math_core import LatexError, LatexToMathML
from mdit_py_plugins.dollarmath import dollarmath_plugin

from analytic_check import limits
from analytic_check.errors import InputError
from analytic_check.proof_graph.model import ProofFolder
from analytic_check.proof_graph.notation import CITATION
from analytic_check.readers.typography import quoted

_LATEX = LatexToMathML(
    fancy_error=False, allow_unreliable_rendering=True, macros={"substack": r"\begin{subarray}{c}#1\end{subarray}"}
)
# A macro could nest a short formula deeply enough to overflow the stack.
_DEFINITION = re.compile(r"\\([a-z]*command|[egx]?def|let|DeclareMathOperator)(?![a-zA-Z])")
# As in Pandoc, so that "$5 or $6" is no formula.
IN_TITLE = re.compile(r"(\$[^\s$](?:[^$]*[^\s$])?\$(?!\d))")
_IN_ONE_LINE = {"msup": "{}^{}", "msub": "{}_{}", "msubsup": "{}_{}^{}", "mfrac": "{}/{}"}


class _Markdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return url.lower().startswith(("https://", "http://", "mailto:"))


class Typesetter:
    """For a page that reaches the site's top folder by the path `root`. A step's id in backticks links to it."""

    def __init__(self, folder: ProofFolder, root: str) -> None:
        self._env = {"steps": folder.steps, "notation": folder.notation, "root": root}

    def block(self, text: str, source: str) -> Markup:
        """Paragraphs. An error names the source."""
        return Markup(MARKDOWN.render(text, {**self._env, "source": source}))

    def line(self, text: str, source: str) -> Markup:
        return Markup(MARKDOWN.renderInline(text, {**self._env, "source": source}))


def typeset_title(title: str) -> Markup:
    """A title is plain text with formulas. What does not render as a formula stays as it is written."""
    return Markup("").join(_title_pieces(title, Markup))


def plain_title(title: str) -> str:
    """For places that take no MathML."""
    return "".join(_title_pieces(title, lambda text: " ".join(_linear(_parsed(text)).split())))


def _title_pieces(title: str, convert: Callable[[str], str]) -> list[str]:
    pieces = IN_TITLE.split(title)
    for index in range(1, len(pieces), 2):
        with suppress(InputError, ElementTree.ParseError, RecursionError):
            pieces[index] = convert(mathml(pieces[index][1:-1], False, "a title"))
    return pieces


def _parsed(text: str) -> ElementTree.Element:
    # XML lacks HTML's named characters, such as &ApplyFunction;.
    return ElementTree.fromstring(re.sub(r"&\w+;", lambda name: html.escape(html.unescape(name[0])), text))


def _linear(element: ElementTree.Element) -> str:
    parts = [_linear(child) for child in element]
    if element.tag in _IN_ONE_LINE:
        return _IN_ONE_LINE[element.tag].format(
            *(p if p.strip().isalnum() else f"({p})" for p in map(str.strip, parts))
        )
    if element.tag == "msqrt":
        return f"√({''.join(parts)})"
    if element.tag not in ("math", "mrow", "mi", "mn", "mo", "mtext", "mspace"):
        raise InputError("this formula has no form in one line")
    # U+2061 stands between a function and its argument.
    text = (element.text or "").replace("\u2061", " ")
    return " " if element.tag == "mspace" else text + "".join(parts)


def _formula(_renderer: Any, tokens: Sequence[Token], index: int, _options: Any, env: dict[str, Any]) -> str:
    latex, displayed = tokens[index].content, tokens[index].type != "math_inline"
    formula = (
        f'<span class="{"displayed" if displayed else "formula"}">{mathml(latex, displayed, env["source"])}</span>'
    )
    # Browsers would break the line between a formula and the punctuation after it.
    for following in tokens[index + 1 : index + 2]:
        if not displayed and following.type == "text" and following.content.startswith(tuple(".,;:)")):
            mark, following.content = following.content[0], following.content[1:]
            return f'<span class="unbroken">{formula}{mark}</span>'
    return formula


def mathml(latex: str, displayed: bool, source: str) -> str:
    limits.at_most(len(latex), limits.FORMULA_LENGTH, f"{source}: the length of a formula")
    if _DEFINITION.search(latex):
        raise InputError(f"{source}: the formula {quoted(latex)} defines a macro; use a file of macros")
    try:
        return _LATEX.convert_with_local_state(latex, displaystyle=displayed)
    except LatexError as error:
        cause = str(error).partition(": ")[2] or str(error)
        raise InputError(f"{source}: the formula {quoted(latex)} cannot be rendered: {cause[:200]}") from None


def _code(_renderer: Any, tokens: Sequence[Token], index: int, _options: Any, env: dict[str, Any]) -> str:
    text = tokens[index].content
    if text in env["steps"]:
        return str(Markup('<a class="step-id" href="{0}steps/{1}.html">{1}</a>').format(env["root"], text))
    return str(Markup("<code>{}</code>").format(text))


def _read_citation(state: StateInline, silent: bool) -> bool:
    notation = state.env["notation"]
    if not (match := notation.bibliography and CITATION.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        token = state.push("citation", "", 0)
        token.meta["references"], token.meta["note"] = notation.citation(match)
    state.pos = match.end()
    return True


def _citation(_renderer: Any, tokens: Sequence[Token], index: int, _options: Any, env: dict[str, Any]) -> str:
    link, cited = Markup('<a href="{}references.html#{}">{}</a>'), tokens[index].meta
    labels = Markup("; ").join(link.format(env["root"], quote(key), label) for key, label, *_ in cited["references"])
    return str(Markup("[{}{}]").format(labels, typeset_title(f", {cited['note']}" * bool(cited["note"]))))


MARKDOWN = _Markdown("commonmark", {"html": False}).enable("table").disable("image")
MARKDOWN.use(dollarmath_plugin, allow_labels=False, double_inline=True)
MARKDOWN.inline.ruler.before("escape", "citation", _read_citation)
MARKDOWN.add_render_rule("citation", _citation)
MARKDOWN.add_render_rule("code_inline", _code)
for _kind in ("math_inline", "math_inline_double", "math_block"):
    MARKDOWN.add_render_rule(_kind, _formula)
