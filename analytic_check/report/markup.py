"""Markdown with LaTeX, as HTML with MathML. The text is not trusted: it can neither run nor load anything."""

import re
from collections.abc import Collection, Sequence
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup
from math_core import LatexError, LatexToMathML
from mdit_py_plugins.dollarmath import dollarmath_plugin

from analytic_check import limits
from analytic_check.errors import InputError
from analytic_check.readers.typography import quoted

_LATEX = LatexToMathML(fancy_error=False, allow_unreliable_rendering=True)
# A macro could nest a short formula deeply enough to overflow the stack.
_DEFINITION = re.compile(r"\\([a-z]*command|[egx]?def|let|DeclareMathOperator)(?![a-zA-Z])")


class _Markdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return url.lower().startswith(("https://", "http://", "mailto:"))


class Typesetter:
    """For a page that reaches the site's top folder by the path `root`. A step's id in backticks links to it."""

    def __init__(self, steps: Collection[str], root: str) -> None:
        self._env = {"steps": steps, "root": root}

    def block(self, text: str, source: str) -> Markup:
        """Paragraphs. An error names the source."""
        return Markup(_MARKDOWN.render(text, {**self._env, "source": source}))

    def line(self, text: str, source: str) -> Markup:
        return Markup(_MARKDOWN.renderInline(text, {**self._env, "source": source}))


def _formula(_renderer: Any, tokens: Sequence[Token], index: int, _options: Any, env: dict[str, Any]) -> str:
    latex, displayed = tokens[index].content.strip(), tokens[index].type != "math_inline"
    limits.at_most(len(latex), limits.FORMULA_LENGTH, f"{env['source']}: the length of a formula")
    if _DEFINITION.search(latex):
        raise InputError(f"{env['source']}: the formula {quoted(latex)} defines a macro; write it out instead")
    try:
        mathml = _LATEX.convert_with_local_state(latex, displaystyle=displayed)
    except LatexError as error:
        cause = str(error).partition(": ")[2] or str(error)
        raise InputError(f"{env['source']}: the formula {quoted(latex)} cannot be rendered: {cause[:200]}") from None
    return f'<span class="{"displayed" if displayed else "formula"}">{mathml}</span>'


def _code(_renderer: Any, tokens: Sequence[Token], index: int, _options: Any, env: dict[str, Any]) -> str:
    text = tokens[index].content
    if text in env["steps"]:
        return str(Markup('<a class="step-id" href="{0}steps/{1}.html">{1}</a>').format(env["root"], text))
    return str(Markup("<code>{}</code>").format(text))


_MARKDOWN = _Markdown("commonmark", {"html": False}).enable("table").disable("image")
_MARKDOWN.use(dollarmath_plugin, allow_labels=False, double_inline=True)
_MARKDOWN.add_render_rule("code_inline", _code)
for _kind in ("math_inline", "math_inline_double", "math_block"):
    _MARKDOWN.add_render_rule(_kind, _formula)
