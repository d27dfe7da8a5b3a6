"""Formulas from text: comparisons, which may be chained, joined by `not`, `and`, `or` and `=>`."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from analytic_check import limits
from analytic_check.errors import InputError
from analytic_check.network import build
from analytic_check.network.formula import COMPARISONS, Comparison, Connective, Formula
from analytic_check.network.graph import Node, check_size
from analytic_check.readers import vocabulary
from analytic_check.readers.matrices import Operand
from analytic_check.readers.parser import Parser
from analytic_check.readers.sums import COUNTING, written_out
from analytic_check.readers.tokens import Source

NOT_A_STATEMENT = "Write one such as a <= b. To study an expression by itself, use `zeros` or `bound`."
_JOINING = {"=>": "=>", "or": "or", ";": "and"}  # by token, from the loosest
_LOGICAL = {*COMPARISONS, *_JOINING, "not"}


def read_lemma(
    statement: str, hypotheses: Sequence[str], abbreviations: Mapping[str, str] | None = None
) -> tuple[tuple[str, ...], Formula, tuple[Formula, ...]]:
    """The variables in order of appearance, the statement and the hypotheses."""
    sources = [Source(statement, "statement"), *(Source(text, "hypothesis") for text in hypotheses)]
    sources = [written_out(source, abbreviations or {}) for source in sources]
    variables = tuple(dict.fromkeys(name for source in sources for name in variables_in(source)))
    names, functions = vocabulary_for(variables)
    first, *others = (read_logic(source, names, functions) for source in sources)
    return variables, first, tuple(others)


def vocabulary_for(variables: Sequence[str]) -> tuple[dict[str, Node], dict[str, vocabulary.Function]]:
    """The names and the functions of a lemma."""
    x = build.inputs(max(len(variables), 1))
    names = {name: build.element(x, i) for i, name in enumerate(variables)}
    return names, {**vocabulary.FUNCTIONS, **COUNTING, "diff": vocabulary.constraint_functions(x.size, 1)["diff"]}


def variables_in(source: Source) -> Iterator[str]:
    for token, after in pairwise(source.tokens):
        is_known = token.text in ("e", "pi", "π", *_LOGICAL) or token.text in vocabulary.FUNCTIONS
        if token.kind == "name" and token.text.isidentifier() and after.text != "(" and not is_known:
            yield token.text


def read_logic(source: Source, names: Mapping[str, Operand], functions: Mapping[str, vocabulary.Function]) -> Formula:
    return _Reader(Parser(source, names, functions)).formula(0, len(source.tokens) - 1, 0)


class _Reader:
    """Each method reads the tokens from `start` up to `end`."""

    def __init__(self, parser: Parser) -> None:
        self.parser, self.tokens = parser, parser.source.tokens

    def formula(self, start: int, end: int, depth: int) -> Formula:
        limits.at_most(depth, limits.NESTING // 4, "the nesting of a formula")
        outside = list(self._outside_brackets(start, end))
        for text, name in _JOINING.items():
            if cuts := [place for place in outside if self.tokens[place].text == text][: 1 if name == "=>" else None]:
                spans = pairwise([start - 1, *cuts, end])
                return Connective(name, tuple(self.formula(a + 1, b, depth + 1) for a, b in spans))
        if start < end and self.tokens[start].text == "not":
            return Connective("not", (self.formula(start + 1, end, depth + 1),))
        if relations := [place for place in outside if self.tokens[place].text in COMPARISONS]:
            return self._chain(start, relations, end)
        is_bracketed = outside == [start, end - 1] and self.tokens[start].text == "("
        if is_bracketed and any(token.text in _LOGICAL for token in self.tokens[start:end]):
            return self.formula(start + 1, end - 1, depth + 1)
        self._side(start, end)
        fix = "Write one such as a <= b or a = b." if "f" in self.parser.functions else NOT_A_STATEMENT
        if any(token.text == "=>" for token in self.tokens):
            fix = "Here => means `implies`. Write >= for `at least`."
        raise self.parser.source.error(self.tokens[start], "a relation is missing", fix)

    def _outside_brackets(self, start: int, end: int) -> Iterator[int]:
        level = 0
        for place in range(start, end):
            level -= self.tokens[place].text in (")", "]")
            if level <= 0:
                yield place
            level += self.tokens[place].text in ("(", "[")

    def _chain(self, start: int, relations: list[int], end: int) -> Formula:
        sides = [self._side(a + 1, b) for a, b in pairwise([start - 1, *relations, end])]
        links = []
        for place, (left, right) in zip(relations, pairwise(sides), strict=True):
            token = self.tokens[place]
            check_size(self.parser.built(token, vocabulary.elementwise, build.sub, left, right))
            try:
                links.append(Comparison(left, token.text, right))
            except InputError as error:
                raise self.parser.source.error(token, str(error)) from None
        return links[0] if len(links) == 1 else Connective("and", tuple(links))

    def _side(self, start: int, end: int) -> Node:
        self.parser.position = start
        side = self.parser.expression(end)
        if self.parser.position != end:
            raise self.parser.source.error(self.parser.next, f"unexpected {self.parser.next.text!r}")
        return side
