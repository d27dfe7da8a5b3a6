"""Abbreviations and finite sums, which are written out before a formula is read, and whole numbers for their terms."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import copy
from functools import partial

from analytic_check import budget, limits
from analytic_check.errors import InputError
from analytic_check.network import build
from analytic_check.network.graph import Node, rational
from analytic_check.readers import vocabulary
from analytic_check.readers.parser import Parser
from analytic_check.readers.tokens import Source, Token


def _counting(name: str, function: Callable[..., int], count: int, arguments: Sequence[Node]) -> Node:
    values = [value for value in map(rational, arguments) if value is not None and value.denominator == 1]
    if not len(values) == len(arguments) == count or min(values) < 0:
        raise InputError(f"{name} takes {'one whole number' if count == 1 else 'two whole numbers'}, from 0 up")
    limits.at_most(int(max(values)), limits.SUMMANDS, f"a number in {name}")
    return build.const(function(*map(int, values)))


COUNTING: Mapping[str, vocabulary.Function] = {
    "factorial": partial(_counting, "factorial", math.factorial, 1),
    "binomial": partial(_counting, "binomial", math.comb, 2),
}


def written_out(source: Source, abbreviations: Mapping[str, str]) -> Source:
    """With a text in place of each of these names, and the terms in place of each `sum(TERM, k, FIRST, LAST)`.

    An abbreviation may use those before it. What is put in keeps the place of the name, for messages.
    """
    tokens = source.tokens
    for name, text in reversed(list(abbreviations.items())):
        tokens = _limited(_replaced(tokens, name, Source(text, f"value of {name}").tokens[:-1]))
    return _with_tokens(source, _limited(_summed(source, tokens, 0)))


def _with_tokens(source: Source, tokens: list[Token]) -> Source:
    changed = copy(source)
    changed.tokens = tokens
    return changed


def _limited(tokens: Iterator[Token]) -> list[Token]:
    found = []
    for token in tokens:
        found.append(token)
        if len(found) > limits.TEXT_LENGTH:
            raise InputError(f"a formula, once written out, is limited to {limits.TEXT_LENGTH:,} symbols")
    return found


def _symbol(text: str, place: Token, kind: str = "symbol") -> Token:
    return place._replace(kind=kind, text=text)


def _replaced(tokens: Sequence[Token], name: str, value: Sequence[Token]) -> Iterator[Token]:
    for token in tokens:
        if token.kind != "name" or token.text != name:
            yield token
        else:
            # A single token stays bare, so that it can be a function's name.
            inner = [_symbol(part.text, token, part.kind) for part in value]
            yield from inner if len(inner) == 1 else (_symbol("(", token), *inner, _symbol(")", token))


def _summed(source: Source, tokens: Sequence[Token], depth: int) -> Iterator[Token]:
    limits.at_most(depth, limits.NESTING // 4, "the nesting of sums")
    place = 0
    while place < len(tokens):
        token = tokens[place]
        arguments = _arguments(tokens, place + 1) if token.kind == "name" and token.text.lower() == "sum" else []
        if len(arguments) < 2:
            yield token
            place += 1
            continue
        if len(arguments) != 4 or not all(arguments) or [part.kind for part in arguments[1]] != ["name"]:
            cause = "a sum over an index takes a term, a name of its own for the index, and two whole numbers"
            raise source.error(token, cause, "Write it like sum(k*t^k, k, 1, 5).")
        term, (index,), *ends = arguments
        first, last = (_whole_number(source, _limited(_summed(source, end, depth + 1))) for end in ends)
        limits.at_most(last - first + 1, limits.SUMMANDS, "the number of terms in a sum")
        yield from (_symbol("(", token), _symbol("0", token, "number"))
        for k in range(first, last + 1):
            budget.tick()
            yield from (_symbol("+", token), _symbol("(", token))
            yield from _summed(
                source, list(_replaced(term, index.text, Source(str(k), "index").tokens[:-1])), depth + 1
            )
            yield _symbol(")", token)
        yield _symbol(")", token)
        place += 2 + sum(len(argument) + 1 for argument in arguments)


def _arguments(tokens: Sequence[Token], start: int) -> list[list[Token]]:
    """Of the call whose bracket opens there. None if there is no such bracket, or it is never closed."""
    arguments: list[list[Token]] = [[]]
    level = 0
    for place in range(start + 1, len(tokens) if start < len(tokens) and tokens[start].text == "(" else 0):
        text = tokens[place].text
        level += (text in ("(", "[")) - (text in (")", "]"))
        if level < 0:
            return arguments if text == ")" else []
        if text == "," and not level:
            arguments.append([])
        else:
            arguments[-1].append(tokens[place])
    return []


def _whole_number(source: Source, tokens: list[Token]) -> int:
    functions = {**vocabulary.FUNCTIONS, **COUNTING}
    if not any(token.kind == "name" and token.text not in functions for token in tokens):
        parser = Parser(_with_tokens(source, [*tokens, _symbol("", tokens[-1], "end")]), {}, functions)
        value = rational(parser.expression())
        if parser.next.kind == "end" and value is not None and value.denominator == 1 and abs(value) < 10**9:
            return int(value)
    fix = "In a step file, for.m = [1, 2, 3] gives one lemma for each value of m."
    raise source.error(tokens[0], "an end of a sum must be a whole number, of at most nine digits", fix)
