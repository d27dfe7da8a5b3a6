"""A lemma as its file writes it, typeset. Nothing is simplified or reordered.

The text has already been read as a lemma. Its operators bind as Python's do, so Python's parser gives its shape.
"""

import ast
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from analytic_check import limits
from analytic_check.readers.tokens import Source

_IMPLIES, _OR, _AND, _NOT, _RELATION, _SUM, _SERIES, _PRODUCT, _POWER, _ATOM = range(10)
_ROW = 60  # about the characters that show in a row of a conjunction
_IN_PYTHON = {"^": "**", "=": "==", ";": "and", "or": "or", "not": "not", "=>": "if 0 else"}
_RELATIONS = {ast.Eq: "=", ast.NotEq: r"\neq", ast.Lt: "<", ast.LtE: r"\leq", ast.Gt: ">", ast.GtE: r"\geq"}
_GREEK = (
    "alpha|beta|gamma|delta|epsilon|zeta|eta|theta|kappa|lambda|mu|nu|xi|pi|rho|sigma|tau|phi|chi|psi|omega"
    "|Gamma|Delta|Theta|Lambda|Sigma|Phi|Psi|Omega"
)


class _Unusual(Exception):
    """Something that is shown better as it was written."""


class _Text(NamedTuple):
    latex: str
    precedence: int = _ATOM

    def within(self, precedence: int) -> str:
        return self.latex if self.precedence >= precedence else _fenced("(", self.latex, ")")


def lemma_markdown(
    lemma: str, hypotheses: Sequence[str], where: Mapping[str, str], family: Mapping[str, Sequence[str]]
) -> str | None:
    """The formula on display, and its conditions in a sentence. None if some part has no usual notation."""
    latex = _Writer({name for name, values in family.items() if all(map(str.isdigit, values))}).latex
    try:
        clauses = {
            "assuming": [latex(hypothesis) for hypothesis in hypotheses],
            "where": [f"{latex(name)} = {latex(value)}" for name, value in where.items()],
            "for": [rf"{latex(name)} \in \{{{', '.join(map(latex, values))}\}}" for name, values in family.items()],
        }
        shown = latex(lemma, is_displayed=True)
    except (_Unusual, SyntaxError, RecursionError, MemoryError):
        return None
    if max(map(len, [shown, *(part for parts in clauses.values() for part in parts)])) > limits.FORMULA_LENGTH:
        return None
    # Semicolons, as "and" would not show where a hypothesis with "or" ends.
    words = [f"{word} {'; '.join(f'${part}$' for part in parts)}" for word, parts in clauses.items() if parts]
    return f"$$\n{shown}\n$$" + f"\n\n{'; '.join(words)}." * bool(words)


def _in_rows(conjuncts: list[str]) -> str:
    rows = conjuncts[:1]
    for part in conjuncts[1:]:
        longer = rf"{rows[-1]} \text{{ and }} {part}"
        fits = len(re.sub(r"\\(operatorname|math[a-z]+|left|right|text|frac|partial)|[\\{}^_, ]", "", longer)) <= _ROW
        rows[-1:] = [longer] if fits else [rows[-1], part]
    return r"\begin{aligned} & " + r" \\ \text{and } & ".join(rows) + r" \end{aligned}" if rows[1:] else rows[0]


def _fenced(left: str, inside: str, right: str) -> str:
    is_tall = re.search(r"\\(frac|sum|binom)", inside)
    return rf"\left{left} {inside} \right{right}" if is_tall else f"{left} {inside} {right}"


class _Writer:
    def __init__(self, counts: set[str]) -> None:
        self._counts = counts  # names that stand for whole numbers
        self._words: list[str] = []  # names and numbers, which Python sees as _0, _1, ...
        self._names: dict[str, str] = {}  # by their LaTeX

    def latex(self, text: str, is_displayed: bool = False) -> str:
        pieces = []
        tokens = Source(text, "lemma").tokens
        for token, after in zip(tokens, tokens[1:], strict=False):
            if token.kind == "superscript" and after.text == "^":
                raise _Unusual
            if token.kind == "symbol" or token.text in _IN_PYTHON:
                pieces.append(_IN_PYTHON.get(token.text, token.text))
            else:
                sign = token.text[0] * (token.text[0] in "+-")
                pieces.append(f"{'**' * (token.kind == 'superscript')}{sign}_{len(self._words)}")
                self._words.append(token.text.removeprefix(sign))
        match root := ast.parse(" ".join(pieces), mode="eval").body:
            case ast.BoolOp(ast.And(), parts) if is_displayed:
                return _in_rows([self._text(part).within(_NOT) for part in parts])
        return self._text(root).latex

    def _text(self, node: ast.expr) -> _Text:
        text = self._text
        match node:
            case ast.Name():
                return self._word(self._words[int(node.id[1:])])
            case ast.IfExp(body=given, orelse=then):
                return _Text(rf"{text(given).within(_OR)} \implies {text(then).within(_OR)}", _IMPLIES)
            case ast.BoolOp(op, parts):
                word, precedence = ("or", _OR) if isinstance(op, ast.Or) else ("and", _AND)
                return _Text(rf" \text{{ {word} }} ".join(text(part).within(_NOT) for part in parts), precedence)
            case ast.UnaryOp(ast.Not(), part):
                return _Text(rf"\text{{not }} {text(part).within(_ATOM)}", _NOT)
            case ast.Compare(first, relations, others) if all(type(r) in _RELATIONS for r in relations):
                links = (
                    f"{_RELATIONS[type(r)]} {text(o).within(_SUM)}" for r, o in zip(relations, others, strict=True)
                )
                return _Text(" ".join([text(first).within(_SUM), *links]), _RELATION)
            case ast.UnaryOp(ast.USub() | ast.UAdd() as op, part):
                return _Text(f"{'-' if isinstance(op, ast.USub) else '+'}{self._term(part)}", _SUM)
            case ast.BinOp(a, ast.Add() | ast.Sub() as op, b):
                return _Text(f"{text(a).within(_SUM)} {'+' if isinstance(op, ast.Add) else '-'} {self._term(b)}", _SUM)
            case ast.BinOp(a, ast.Mult(), b):
                # A leading minus needs no brackets, but the product then counts as a sum.
                factor, right = text(a), text(b).within(_PRODUCT)
                is_signed = factor.precedence == _SUM and not isinstance(getattr(a, "op", None), ast.Add | ast.Sub)
                between = r"\cdot" if re.match(r"[\d.]|\\frac", right) else r"\,"
                left = factor.latex if is_signed else factor.within(_PRODUCT)
                return _Text(f"{left} {between} {right}", _SUM if is_signed else _PRODUCT)
            case ast.BinOp(a, ast.Div(), b):
                return _Text(rf"\frac{{{text(a).latex}}}{{{text(b).latex}}}", _PRODUCT)
            case ast.BinOp(a, ast.Pow(), b):
                return _Text(f"{text(a).within(_ATOM)}^{{{text(b).latex}}}", _POWER)
            case ast.Call(ast.Name(name), arguments, []):
                return self._call(self._words[int(name[1:])], list(map(text, arguments)))
            case ast.List(items):
                return _Text(_fenced("[", ", ".join(text(item).latex for item in items), "]"))
        raise _Unusual

    def _term(self, node: ast.expr) -> str:
        return self._text(node).within(_SERIES)

    def _call(self, name: str, arguments: list[_Text]) -> _Text:
        match name, arguments:
            case "abs", [a]:
                return _Text(_fenced(r"\lvert", a.latex, r"\rvert"))
            case "sqrt", [a]:
                return _Text(rf"\sqrt{{{a.latex}}}", _POWER)
            case "exp", [a] if not re.search(r"\\(frac|sum|binom)", a.latex):
                return _Text(f"e^{{{a.latex}}}", _POWER)
            case "factorial", [a]:
                return _Text(f"{a.within(_ATOM)}!", _POWER)
            case "binomial", [n, k]:
                return _Text(rf"\binom{{{n.latex}}}{{{k.latex}}}")
            case "sum", [term, index, lo, hi]:
                return _Text(rf"\sum_{{{index.latex} = {lo.latex}}}^{{{hi.latex}}} {term.within(_SERIES)}", _SERIES)
            case "diff", [f, x, *order] if len(order) < 2 and all(map(self._is_count, order)):
                times = "".join(f"^{{{n.latex}}}" for n in order)
                return _Text(rf"\frac{{\partial{times}}}{{\partial {x.latex}{times}}} {f.within(_ATOM)}", _SERIES)
        inside = _fenced("(", ", ".join(argument.latex for argument in arguments), ")")
        return _Text(rf"\operatorname{{{_escaped(name)}}}\mathopen{{}}{inside}")

    def _is_count(self, text: _Text) -> bool:
        return text.latex.isdigit() or self._names.get(text.latex) in self._counts

    def _word(self, word: str) -> _Text:
        if number := re.fullmatch(r"([\d.]+)(?:[eE]\+?(.+))?", word):
            digits, exponent = number.groups()
            return _Text(rf"{digits} \cdot 10^{{{exponent}}}", _PRODUCT) if exponent else _Text(digits)
        stem, index = re.fullmatch(r"(.+?)(?:_?(\d+))?", word).groups()  # type: ignore[union-attr]
        latex = rf"\mathrm{{{_escaped(stem)}}}" if stem[1:] else _escaped(stem)
        latex = (f"\\{stem}" if re.fullmatch(_GREEK, stem) else latex) + f"_{{{index}}}" * bool(index)
        # Two names must not look alike, as x1 and x_1 would.
        if self._names.setdefault(latex, word) != word or not word.isascii():
            raise _Unusual
        return _Text(latex)


def _escaped(name: str) -> str:
    return name.replace("_", r"\_")
