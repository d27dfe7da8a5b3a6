"""Properties in VNN-LIB 1.0, the format of the verification competition, with their decimals read exactly."""

import itertools
import math
import os
import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any

from analytic_check import budget, files, limits
from analytic_check.errors import InputError
from analytic_check.kernel import Json, box_json
from analytic_check.network.linear_property import Case, Inequality
from analytic_check.numbers import Interval, from_text, to_text
from analytic_check.readers.delimited import decoded

_TOKEN = re.compile(r"[()]|[^\s()]+")
_VARIABLE = re.compile(r"([XY])_(0|[1-9][0-9]{0,8})")
_FLIPPED = {"<=": ">", "<": ">=", ">=": "<", ">": "<="}
_IGNORED = ("check-sat", "exit", "get-model", "set-info", "set-logic", "set-option")

Sum = dict[int | None, Fraction]  # the coefficient of each variable, inputs first, and the constant under None
Bound = tuple[int, int, Fraction]  # an input, 0 for its lower end or 1 for its upper, and the value
Ways = list[list[Inequality | Bound]]  # a disjunction of conjunctions


class _List(list[Any]):
    line = 0


def read_property(path: str | os.PathLike[str], inputs: int, outputs: int) -> tuple[Case, ...]:
    """The assertions hold together exactly where those of some case do."""
    content = files.read_bytes(path)
    reader = _Reader(inputs, outputs)
    try:
        if content.startswith(b"\x1f\x8b"):
            raise InputError("it is compressed; unpack it with gunzip")
        return reader.cases(decoded(content, "save the property as text"))
    except InputError as error:
        raise InputError(f"{path}{f', line {reader.line}' * bool(reader.line)}: {error}") from None


class _Reader:
    def __init__(self, inputs: int, outputs: int) -> None:
        self.inputs, self.outputs, self.line, self.written = inputs, outputs, 0, 0
        self.declared: dict[str, int] = {}

    def cases(self, text: str) -> tuple[Case, ...]:
        assertions, is_over = [], False
        for command in self._commands(text):
            self.line = command.line
            match command:
                case ["declare-const", str(name), "Real"] | ["declare-fun", str(name), [], "Real"]:
                    self._declare(name)
                case ["assert", _] if is_over:
                    raise InputError("an assertion comes after (check-sat) or (exit), which end the property")
                case ["assert", formula]:
                    assertions.append(self._ways(formula, True))
                case ["vnnlib-version" | "declare-network", *_]:
                    raise InputError("this is VNN-LIB 2; only version 1, with declare-const, is read")
                case [str(name), *_] if name in _IGNORED:
                    is_over |= name in ("check-sat", "exit")
                case _:
                    raise InputError("expected (declare-const NAME Real) or (assert FORMULA)")
        self.line = 0
        if not assertions:
            raise InputError("it asserts nothing")
        if (count := sum(index < self.inputs for index in self.declared.values())) < self.inputs:
            raise InputError(f"it declares {count} inputs, and the model has {self.inputs}")
        common = [part for ways in assertions if len(ways) == 1 for part in ways[0]]
        return self._by_box(common, self._both([ways for ways in assertions if len(ways) != 1]))

    def _commands(self, text: str) -> Iterator[_List]:
        stack: list[_List] = []
        for self.line, line in enumerate(re.split(r"\r*\n|\r", text.lstrip("\ufeff")), 1):
            number = self.line
            for token in _TOKEN.findall(line.partition(";")[0]):
                if token == "(":
                    stack.append(_List())
                    stack[-1].line = number
                    limits.at_most(len(stack), limits.NESTING, "the depth of brackets")
                elif not stack:
                    self.line = number
                    raise InputError(f"{token[:40]!r} stands outside any command")
                elif token != ")":
                    stack[-1].append(token)
                elif len(stack) > 1:
                    stack[-2].append(stack[-1])
                    stack.pop()
                else:
                    budget.tick()
                    yield stack.pop()
        if stack:
            self.line = stack[0].line
            raise InputError("the bracket that opens here is not closed")

    def _declare(self, name: str) -> None:
        if not (match := _VARIABLE.fullmatch(name)):
            raise InputError(f"a variable is named X_0, X_1, ... or Y_0, Y_1, ..., not {name[:40]!r}")
        count, noun = (self.inputs, "input") if match[1] == "X" else (self.outputs, "output")
        if int(match[2]) >= count:
            raise InputError(f"it declares {name}, and the model's last {noun} is {match[1]}_{count - 1}")
        self.declared[name] = int(match[2]) + self.inputs * (match[1] == "Y")

    def _ways(self, formula: Any, truth: bool) -> Ways:
        """In which the formula is true, or else false."""
        self.line = getattr(formula, "line", self.line)
        match formula:
            case "true" | "false":
                return [[]] if (formula == "true") == truth else []
            case ["not", part]:
                return self._ways(part, not truth)
            case ["and" | "or" as name, *parts]:
                each = [self._ways(part, truth) for part in parts]
                return self._both(each) if (name == "and") == truth else _either(each)
            case ["=>", premise, conclusion]:
                return self._ways(["or", ["not", premise], conclusion], truth)
            case ["=", left, right]:
                return self._ways(["and", ["<=", left, right], [">=", left, right]], truth)
            case [str(relation), left, right] if relation in _FLIPPED:
                return self._compared(left, relation if truth else _FLIPPED[relation], right)
            case [str(relation), *terms] if len(terms) > 2 and relation in (*_FLIPPED, "="):
                return self._ways(["and", *([relation, *pair] for pair in itertools.pairwise(terms))], truth)
        raise InputError("expected a comparison of two terms, or and, or, not")

    def _both(self, each: list[Ways]) -> Ways:
        if (count := math.prod(map(len, each))) > 1:
            self._write(count * sum(max(map(len, ways)) + 1 for ways in each))
        return [[part for way in choice for part in way] for choice in itertools.product(*each)]

    def _write(self, terms: int) -> None:
        budget.tick()
        self.written += terms
        what = "the number of comparisons so far in multiplying the property out"
        limits.at_most(self.written, limits.PROPERTY_TERMS, what)

    def _compared(self, left: Any, relation: str, right: Any) -> Ways:
        is_strict = len(relation) == 1
        is_plain = type(left) is type(right) is str and not is_strict and right not in self.declared
        if is_plain and (index := self.declared.get(left, self.inputs)) < self.inputs:
            return [[(index, int(relation == "<="), self._number(right))]]
        larger, smaller = (left, right) if relation[0] == ">" else (right, left)
        terms = self._sum(["-", larger, smaller])
        bound = -terms.pop(None, Fraction(0))
        pairs = tuple(sorted((index, value) for index, value in terms.items() if value and index is not None))
        if not pairs:
            return [[]] if (bound < 0 if is_strict else bound <= 0) else []
        inequality, (index, value) = Inequality(pairs, bound, is_strict), pairs[0]
        if len(pairs) > 1 or index >= self.inputs:
            return [[inequality]]
        return [[(index, int(value < 0), bound / value), *[inequality] * is_strict]]

    def _number(self, token: str) -> Fraction:
        if token[0].isalpha():
            raise InputError(f"{token[:40]!r} is not a number, nor a variable that has been declared")
        return from_text(token)

    def _sum(self, term: Any) -> Sum:
        match term:
            case str():
                return {self.declared[term]: Fraction(1)} if term in self.declared else {None: self._number(term)}
            case ["-", part]:
                return _scaled(self._sum(part), Fraction(-1))
            case ["+" | "-" as sign, first, *rest]:
                total = self._sum(first)
                for index, value in (pair for part in rest for pair in self._sum(part).items()):
                    total[index] = total.get(index, 0) + (value if sign == "+" else -value)
                return total
            case ["*" | "/" as sign, first, *rest]:
                total = self._sum(first)
                for factor in map(self._sum, rest):
                    total, factor = (factor, total) if sign == "*" and set(total) == {None} else (total, factor)
                    if set(factor) != {None}:
                        raise InputError("a product or quotient of variables is not linear")
                    if sign == "/" and not factor[None]:
                        raise InputError("it divides by zero")
                    total = _scaled(total, factor[None] if sign == "*" else 1 / factor[None])
                return total
        raise InputError("expected a number, a variable, or +, -, * of them")

    def _by_box(self, common: list[Inequality | Bound], ways: Ways) -> tuple[Case, ...]:
        shared = _narrowed({}, common)
        inequalities = [part for part in common if isinstance(part, Inequality)]
        self._write(len(inequalities) * len(ways))
        by_bounds: dict[tuple[Any, ...], list[tuple[Inequality, ...]]] = {}
        for way in ways:
            budget.tick()
            clause = dict.fromkeys([*inequalities, *(part for part in way if isinstance(part, Inequality))])
            by_bounds.setdefault(tuple(p for p in way if not isinstance(p, Inequality)), []).append(tuple(clause))
        limits.at_most(len(by_bounds) * self.inputs, limits.PROPERTY_TERMS, "the number of ranges in a property")
        cases = []
        for bounds, clauses in by_bounds.items():
            budget.tick()
            ends = _narrowed(dict(shared), bounds)
            for index, end in itertools.product(range(self.inputs), (0, 1)):
                if (index, end) not in ends:
                    raise InputError(f"X_{index} has no {('lower', 'upper')[end]} bound")
            box = tuple(Interval(ends[index, 0], ends[index, 1]) for index in range(self.inputs))
            if all(side.lo <= side.hi for side in box):
                cases.append(Case(box, tuple(dict.fromkeys(clauses))))
        return tuple(cases)


def _narrowed(ends: dict[tuple[int, int], Fraction], parts: Any) -> dict[tuple[int, int], Fraction]:
    for index, end, value in (part for part in parts if not isinstance(part, Inequality)):
        ends[index, end] = (max, min)[end](value, ends[index, end]) if (index, end) in ends else value
    return ends


def _scaled(terms: Sum, factor: Fraction) -> Sum:
    scaled = {index: value * factor for index, value in terms.items()}
    longest = max(value.numerator.bit_length() + value.denominator.bit_length() for value in scaled.values())
    limits.at_most(longest, limits.NUMBER_BITS, "the number of bits in a number")
    return scaled


def _either(each: list[Ways]) -> Ways:
    return [way for ways in each for way in ways]


def cases_json(cases: Sequence[Case]) -> list[Json]:
    """As a statement holds them."""

    def inequality(each: Inequality, inputs: int) -> Json:
        terms = {(f"X_{i}" if i < inputs else f"Y_{i - inputs}"): to_text(value) for i, value in each.terms}
        return {"sum": terms, "relation": ">" if each.is_strict else ">=", "bound": to_text(each.bound)}

    return [
        {"box": box_json(box), "clauses": [[inequality(each, len(box)) for each in clause] for clause in clauses]}
        for box, clauses in cases
    ]
