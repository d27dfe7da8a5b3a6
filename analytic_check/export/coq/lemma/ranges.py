"""Interval arithmetic with rational ends, which may be open or infinite. Only the bounds that are used are proved."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from itertools import product
from typing import Any, NamedTuple

from analytic_check.export.coq import intervals, signs
from analytic_check.export.coq.lemma.context import Context
from analytic_check.export.coq.lemma.linear import from_premises
from analytic_check.export.coq.lemma.values import is_nan, value
from analytic_check.export.coq.signs import Signs
from analytic_check.export.coq.terms import ONE, PI, Skipped, Term, compare, number, variable, variables_in

_NATURAL: dict[str, tuple[Term, Term, str]] = {
    "sigmoid": (number(0), ONE, "<"),
    "tanh": (number(-1), ONE, "<"),
    "sin": (number(-1), ONE, "<="),
    "cos": (number(-1), ONE, "<="),
    "heaviside": (number(0), ONE, "<="),
    "erfc": (number(0), number(2), "<"),
    "atan": (-(PI / 2), PI / 2, "<"),
}
_INCREASING = ("exp", "sigmoid", "tanh", "softplus", "atan")
_MONOTONE = {"relu": "relu_monotone", "sqrt": "sqrt_le_1_alt", "ln": "ln_monotone", "erfc": "erfc_decreasing"}
_MOST_SIZE, _LARGEST_ARGUMENT = 2_000, 200
_A, _B = variable("first"), variable("second")


class End(NamedTuple):
    at: Any  # a rational, or infinite
    is_open: bool = True
    prove: Callable[[Term], str] | None = None  # given the relation that it stands for


class Ranges:
    """Side -1 is the lower end, and 1 the upper."""

    def __init__(self, context: Context) -> None:
        self.context, self.prover = context, context.prover
        self._found: dict[tuple[Term, int], End] = {}
        self._told: dict[frozenset, list[tuple[Fraction, Fraction, str]]] = {}
        for fact in self.prover.facts:
            if fact.op in ("<", "<=", "=") and (split := self._split(fact.args[1] - fact.args[0])):
                self._told.setdefault(split[0], []).append((*split[1:], fact.op))

    def _split(self, term: Term) -> tuple[frozenset, Fraction, Fraction] | None:
        """The term is k (p + c), where p is monic and has no constant part."""
        try:
            terms = self.context.polynomials.of(term).terms
        except Skipped:
            return None
        if not any(terms):
            return None
        k = Fraction(terms[max(terms)])
        return frozenset((m, c / k) for m, c in terms.items() if m), k, terms.get((), 0) / k

    def end(self, term: Term, side: int) -> End:
        if (term, side) not in self._found:
            ends = [End(side * math.inf), *self._known(term, side), *self._by_shape(term, side)]
            self._found[term, side] = min(ends, key=lambda end: (end.at * side, not end.is_open))
        return self._found[term, side]

    def relation(self, term: Term, side: int, standing: Term | None = None) -> Term:
        return _beyond(standing or term, side, *self.end(term, side)[:2])

    def proof(self, term: Term, side: int) -> str:
        relation, prove = self.relation(term, side), self.end(term, side).prove
        assert prove
        if relation not in self.prover.facts:
            self.prover.facts[relation] = prove(relation)
        return self.prover.facts[relation]

    def _known(self, term: Term, side: int) -> list[End]:
        ends, possible = [], self.context.possible(term)
        if possible and side not in possible:
            ends.append(End(Fraction(0), 0 not in possible, partial(signs.by_signs, self.prover)))
        if split := self._split(term):
            key, k, c = split
            for factor, offset, op in self._told.get(key, ()):
                if op == "=" or factor * k * side < 0:
                    ends.append(End(k * (c - offset), op == "<", self.context.linear))
        return ends

    def _by_shape(self, term: Term, side: int) -> list[End]:
        if not variables_in(term):
            return self._constant(term, side)
        a, b = (*term.args, term, term)[:2]
        match term.op:
            case "+" | "-" | "neg" | "atom":
                ways = {"+": (1, 1), "-": (1, -1), "neg": (-1,), "atom": (1,)}[term.op]
                parts = [(arg, side * way) for arg, way in zip(term.args, ways, strict=True)]
                ends = [self.end(*part) for part in parts]
                at = _sum([end.at * way for end, way in zip(ends, ways, strict=True)])
                return [End(at, any(end.is_open for end in ends), partial(self._schema, term, parts, "lra"))]
            case "*":
                return [self._product(term, side)]
            case "/" if a is ONE:
                return self._reciprocal(term, side)
            case "^" if term.attr == 2:
                return [self._square(term, side)]
            case "/" | "^":
                n = term.attr
                if n in (0, 1):
                    return []
                same = a * (ONE / b) if n is None else a * a ** (n - 1) if n % 2 else (a ** (n // 2)) ** 2
                return [self.end(same, side)._replace(prove=partial(self._like, term, same, side))]
        return [*self._natural(term, side), *self._monotone(term, side)]

    def _constant(self, term: Term, side: int) -> list[End]:
        exact = term.attr if term.op == "number" else value(term)
        if is_nan(exact) or abs(exact) > 1e100:
            return []
        if term.op == "number" or (exact := _rounded(exact, side)) is not None and exact[1]:
            at = term.attr if term.op == "number" else exact[0]
            return [End(at, False, lambda relation: self._equal(term, at, relation))]
        return [End(exact[0], True, partial(intervals.by_intervals, self.prover))]

    def _equal(self, term: Term, at: Fraction, relation: Term) -> str:
        if term.op == "number":
            return f"(Rle_refl {self.prover.text(term)})"
        equation = compare(term, "=", at)
        return from_premises(self.prover, [equation], [self.context.equal(term, number(at))], relation, "lra")

    def _like(self, term: Term, same: Term, side: int, relation: Term) -> str:
        proofs = [self.proof(same, side), self.context.equal(term, same)]
        return from_premises(
            self.prover, [self.relation(same, side), compare(term, "=", same)], proofs, relation, "lra"
        )

    def _finite(self, *terms: Term) -> list[tuple[Term, int]]:
        return [(term, side) for term in terms for side in (-1, 1) if abs(self.end(term, side).at) != math.inf]

    def _product(self, term: Term, side: int) -> End:
        if term.args[0] is term.args[1]:
            return self._square(term, side)
        corners = []
        for x, y in product(*([self.end(arg, -1), self.end(arg, 1)] for arg in term.args)):
            is_attained = not (x.is_open or y.is_open) or any(end[:2] == (0, False) for end in (x, y))
            corners.append((side * _times(x.at, y.at), is_attained))
        at, is_attained = max(corners)
        return End(side * at, not is_attained, partial(self._schema, term, self._finite(*term.args), "nra"))

    def _square(self, term: Term, side: int) -> End:
        lo, hi = (self.end(term.args[0], way) for way in (-1, 1))
        if side < 0 and lo.at < 0 < hi.at:
            return End(-math.inf)
        at, is_attained = max((side * _times(end.at, end.at), not end.is_open) for end in (lo, hi))
        return End(side * at, not is_attained, partial(self._schema, term, self._finite(term.args[0]), "nra"))

    def _schema(self, term: Term, parts: list[tuple[Term, int]], tactic: str, relation: Term) -> str:
        """The step is proved of any two numbers, so that the tactic does not look inside the arguments."""
        names = {arg: name for arg, name in zip(term.args, (_A, _B), strict=False) if arg.op != "number"}
        parts = [part for part in dict.fromkeys(parts) if part[0] in names]
        general = term.with_args(names.get(arg, arg) for arg in term.args) if term.op != "atom" else _A
        statements = [self.relation(arg, side, names[arg]) for arg, side in parts]
        statements.append(relation.with_args(general if arg is term else arg for arg in relation.args))
        return self._instance(statements, names, [self.proof(*part) for part in parts], tactic, relation)

    def _instance(self, statements: list[Term], names: dict, proofs: list[str], tactic: str, relation: Term) -> str:
        prover, name = self.prover, self.prover.fresh()
        prover.spend(0.01)
        body, bound = (
            " -> ".join(prover.text(part, 98) for part in statements),
            " ".join(x.attr for x in names.values()),
        )
        prover.do(f"assert ({name} : forall {bound} : R, {body}) by (clear; intros; {tactic})")
        return prover.note(relation, f"({' '.join([name, *map(prover.text, names), *proofs])})")

    def _reciprocal(self, term: Term, side: int) -> list[End]:
        b = term.args[1]
        for way in (1, -1):
            near, other = self.end(b, -way), self.end(b, -side)
            if near.at * way > 0 or near[:2] == (0, True):
                if other.at == 0:
                    return []
                at = Fraction(0) if abs(other.at) == math.inf else 1 / other.at
                return [End(at, other.is_open, partial(self._inverted, term, way))]
        return []

    def _inverted(self, term: Term, way: int, relation: Term) -> str:
        b, context = term.args[1], self.context
        self.proof(b, -way)
        context.linear(signs.as_relation(b, frozenset([way])))
        parts = self._finite(b)
        statements = [compare(_B * _A, "=", 1), signs.as_relation(_B, frozenset([way]))]
        statements += [self.relation(b, side, _A) for _, side in parts]
        statements.append(relation.with_args(_B if arg is term else arg for arg in relation.args))
        proofs = [f"(times_inverse {signs.by_signs(self.prover, compare(b, '<>', 0))})"]
        proofs += [signs.by_signs(self.prover, signs.as_relation(term, frozenset([way])))]
        return self._instance(
            statements, {b: _A, term: _B}, [*proofs, *(self.proof(*p) for p in parts)], "nra", relation
        )

    def _natural(self, term: Term, side: int) -> list[End]:
        if term.op not in _NATURAL:
            return []
        lo, hi, relation = _NATURAL[term.op]

        def step() -> str:
            if term.op == "erfc":
                self.context.module.libraries.add("Gaussian")
            return f"(proj{1 + (side > 0)} ({term.op}_range {self.prover.text(term.args[0])}))"

        return self._through(term, side, hi if side > 0 else lo, relation == "<", step)

    def _monotone(self, term: Term, side: int) -> list[End]:
        if term.op not in (*_INCREASING, *_MONOTONE):
            return []
        (x,), way = term.args, -side if term.op == "erfc" else side
        end, least = self.end(x, way), self.end(x, -1)
        if abs(end.at) > (_LARGEST_ARGUMENT if term.op not in ("relu", "sqrt", "ln") else 1e100):
            return []
        if (term.op == "ln" and min(least.at, end.at) <= 0) or (term.op == "erfc" and abs(end.at) > 5):
            return []
        is_open = end.is_open and term.op in _INCREASING

        def step() -> str:
            order = self.proof(x, way)
            order = f"(Rlt_le _ _ {order})" if end.is_open and not is_open else order
            if term.op == "ln":
                self.proof(x, -1)
                order = f"{self.context.linear(compare(0, '<', x if way > 0 else end.at))} {order}"
            lemma = _MONOTONE.get(term.op) or f"{'weakly ' * (not is_open)}{term.op}_increasing"
            return f"({lemma} _ _ {order})"

        return self._through(term, side, term.with_args([number(end.at)]), is_open, step)

    def _through(self, term: Term, side: int, limit: Term, is_open: bool, step: Callable[[], str]) -> list[End]:
        """The step shows that the term does not pass the limit, which is a constant."""

        def prove(relation: Term) -> str:
            premises = [_beyond(term, side, limit, is_open), self.relation(limit, side)]
            return from_premises(self.prover, premises, [step(), self.proof(limit, side)], relation, "lra")

        end = self.end(limit, side)
        return [End(end.at, is_open or end.is_open, prove)]


def _beyond(term: Term, side: int, at: Any, is_open: bool) -> Term:
    return compare(term, (">" if side < 0 else "<") + "=" * (not is_open), at)


def _sum(parts: list[Any]) -> Any:
    return next((part for part in parts if isinstance(part, float)), None) or sum(parts)


def _times(a: Any, b: Any) -> Any:
    if not (a and b):
        return Fraction(0)
    return (math.inf if (a > 0) == (b > 0) else -math.inf) if float in (type(a), type(b)) else a * b


def _rounded(exact: Fraction, side: int) -> tuple[Fraction, bool]:
    """A simple rational that it seems to be, and True; or a short one beyond it."""
    if abs((simple := Fraction(exact).limit_denominator(1000)) - exact) <= abs(exact) / 10**100:
        return simple, True
    unit = Fraction(2) ** (exact.numerator.bit_length() - exact.denominator.bit_length() - 24)
    return (round(exact / unit) + 2 * side) * unit, False


def by_ranges(context: Context, term: Term, wanted: Signs) -> None:
    if term.size > _MOST_SIZE or not variables_in(term):
        raise Skipped
    ranges = Ranges(context)
    for side in (-1, 1):
        end = ranges.end(term, side)
        found = frozenset([-side] if end.at or end.is_open else [-side, 0])
        if end.at * side <= 0 and found <= wanted:
            premise, proof = ranges.relation(term, side), ranges.proof(term, side)
            if premise is not (goal := signs.as_relation(term, found)):
                proof = from_premises(context.prover, [premise], [proof], goal, "lra")
            return context.learn(term, found, proof)
    raise Skipped


def by_renaming(context: Context, term: Term, wanted: Signs, part: Term) -> None:
    """With a new variable for the part, of which only the range is known."""
    prover, ranges, z = context.prover, Ranges(context), context.new_variable()
    ends = [side for side in (-1, 1) if abs(ranges.end(part, side).at) != math.inf]
    for side in ends:
        ranges.proof(part, side)
    prover.do(f"destruct (has_a_name {prover.text(part)}) as [{z.attr} {(equal := prover.fresh())}]")
    prover.facts[compare(part, "=", z)] = equal
    for side in ends:
        context.linear(ranges.relation(part, side, z))
    context.replacing(term, wanted, part, z, equal)
