"""Polynomials in the weights and in atoms such as tanh(b), with an order of terms and division."""

import random
from collections.abc import Mapping, Sequence
from fractions import Fraction

from analytic_check.kernel import Exact, Monomial, Poly, Rational, TooHard, row
from analytic_check.network import build
from analytic_check.network.graph import Node, walk
from analytic_check.network.interpreter import run
from analytic_check.network.lines import T
from analytic_check.search.taylor.atoms import ReadableAlgebra
from analytic_check.search.taylor.writing import Writer
from analytic_check.theories.lemma import replaced
from analytic_check.theories.parameters import Question

STEPS = 400_000  # of algebra, in one case
_NEVER_ZERO = ("pi", "root", "exp")
_MOST_ROUNDS, _MOST_TERMS = 60, 3_000  # in one division
_TINY = Fraction(1, 10**40)


class WeightAlgebra(ReadableAlgebra):
    """Each symbol has an arbitrary value, so a ball tells a polynomial that is identically zero from one that is not.

    At a jump or a root it takes the side of those values, which makes it a guess. Use it inside `reals.precision`.
    """

    def __init__(self, question: Question) -> None:
        super().__init__(STEPS)
        self.exact, self._random = Exact(self, lambda *_: None), random.Random(0)
        self._symbols_of: dict[int, frozenset[int]] = {}
        self._orders: dict[Monomial, tuple] = {}
        self.weights = {weight: self._arbitrary() for weight in question.weights}
        self.weight_at = {max(p.atoms()): weight for weight, p in self.weights.items()}
        self.inputs = {x: [self._arbitrary() for _ in range(x.size)] for x in dict.fromkeys((question.problem.x, T))}
        self.x = [max(p.atoms()) for p in self.inputs[question.problem.x]]
        self._moving = {a for parts in self.inputs.values() for p in parts for a in p.atoms()}
        inner = set(walk(*(node.args[0] for node in walk(question.h) if node.op in ("apply", "power"))))
        self.outer = {a for a, weight in self.weight_at.items() if weight not in inner}
        # The writer knows only weights.
        self._inputs_for = {build.weight(f"~{x.size}", (x.size,)): x for x in self.inputs}
        symbols = {w: [p] for w, p in self.weights.items()} | {w: self.inputs[x] for w, x in self._inputs_for.items()}
        self._writer = Writer(self, symbols)

    def _arbitrary(self) -> Poly:
        return self.symbol(self.values.reals.exact(Fraction(self._random.randrange(3 << 38, 9 << 38), 1 << 41)))

    def of(self, f: Node, weights: Mapping[Node, Poly]) -> Poly:
        given = {w: row([p]) for w, p in weights.items()} | {x: row(parts) for x, parts in self.inputs.items()}
        return run(f, self.exact, given)[0, 0]

    def graph(self, p: Poly) -> Node:
        written = self._writer.formula(p)
        return replaced(written, self._inputs_for) if self.moving_atoms(p) else written

    def symbols_of(self, atom: int) -> frozenset[int]:
        if atom not in self._symbols_of:
            body = self.calls[atom][1] if atom in self.calls else self.atoms[atom].body
            is_symbol = body is None and self.atoms[atom].kind == "symbol"
            self._symbols_of[atom] = frozenset([atom] * is_symbol) if body is None else self.symbols_in(body)
        return self._symbols_of[atom]

    def symbols_in(self, p: Poly) -> frozenset[int]:
        return frozenset().union(*map(self.symbols_of, p.atoms()))

    def moving_atoms(self, p: Poly) -> set[int]:
        """Those that depend on the input."""
        return {a for a in p.atoms() if self.symbols_of(a) & self._moving}

    def seems_zero(self, p: Poly) -> bool:
        return not p or self.values.of(p).below(self.values.reals.exact(_TINY))

    def is_invertible(self, p: Poly) -> bool:
        return len(p) == 1 and all(self.atoms[a].kind in _NEVER_ZERO for a in p.atoms())

    def sigmoid(self, p: Poly) -> Poly:
        return (self.tanh(p * Fraction(1, 2)) + 1) * Fraction(1, 2) if self.moving_atoms(p) else super().sigmoid(p)

    def relu(self, p: Poly) -> Poly:
        if not self.symbols_in(p):
            return super().relu(p)
        scale = self.content(p)
        p *= 1 / scale
        return (p + self._call("relu", -p) if self._is_opposite("relu", p) else self._call("relu", p)) * scale

    def sin(self, p: Poly) -> Poly:
        """With the phase taken out of a wave."""
        moving = self.moving_atoms(p)
        phase = p.coefficients(moving).get((), self.lift(0))
        if not moving or set(phase.terms) <= set(self.pi.terms):
            return super().sin(p)
        phase -= self.pi * phase.terms.get(next(iter(self.pi.terms)), 0)
        return self.sin(p - phase) * self.cos(phase) + self.cos(p - phase) * self.sin(phase)

    def _order(self, m: Monomial) -> tuple:
        """Lexicographic, with outer weights first, as they are easiest to eliminate, and invertible atoms last."""
        if m not in self._orders:
            ranks = {
                a: 3 if a in self.outer else 1 if a in self.weight_at else 2 * bool(self.symbols_of(a)) for a, _ in m
            }
            pairs = sorted(((ranks[a], a, e) for a, e in m), reverse=True)
            self._orders[m] = tuple(
                tuple(item for item in pairs if (self.atoms[item[1]].kind in _NEVER_ZERO) == last) for last in (0, 1)
            )
        return self._orders[m]

    def leading(self, p: Poly) -> tuple[dict[int, Rational], Poly]:
        """The powers that a term needs in order to be divided by p, and the inverse of p's leading term."""
        lead = max(p.terms, key=self._order)
        is_alone = sum(self._order(m)[0] == self._order(lead)[0] for m in p.terms) == 1
        needed = {a: e for a, e in lead if not (is_alone and self.atoms[a].kind in _NEVER_ZERO)}
        return needed, self.term({a: -e for a, e in lead}, 1 / Fraction(p.terms[lead]))

    def divisible_part(self, p: Poly, needed: Mapping[int, Rational]) -> Poly:
        self.spend(len(p))
        return self.of_terms(
            {m: c for m, c in p.terms.items() if all(dict(m).get(a, 0) >= e for a, e in needed.items())}
        )

    def divided(self, p: Poly, divisors: Sequence[Poly]) -> tuple[list[Poly], Poly]:
        """The quotients and the remainder."""
        quotients, leads = [self.lift(0)] * len(divisors), list(map(self.leading, divisors))
        for _ in range(_MOST_ROUNDS):
            start = p
            for i, (needed, inverse) in enumerate(leads):
                if part := self.divisible_part(p, needed) * inverse:
                    quotients[i], p = quotients[i] + part, p - part * divisors[i]
            if p is start:
                return quotients, p
            if len(p) > _MOST_TERMS:
                break
        raise TooHard("the equations grow too long")
