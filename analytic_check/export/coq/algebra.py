"""Identities, by rewriting each function in terms of a few atoms and leaving the rest to the tactic `field`.

Every divisor becomes a product of atoms that are known not to be zero, so `field` asks nothing that is not a
hypothesis. An atom may have a relation, such as s^2 = 2, which `field` is told. The same sums are done here on
polynomials in the atoms, with negative powers allowed.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

from analytic_check import kernel
from analytic_check.backends.choice import AUTO
from analytic_check.export.coq import signs
from analytic_check.export.coq.script import Script
from analytic_check.export.coq.terms import (
    ARITHMETIC,
    ONE,
    ZERO,
    Operand,
    Skipped,
    Term,
    compare,
    fold,
    number,
    total,
)
from analytic_check.kernel import Poly

_COQ = {"+": "Rplus", "-": "Rminus", "*": "Rmult", "/": "Rdiv", "neg": "Ropp"}
_STEPS = 600_000
_SECONDS_PER_CALL, _SECONDS_PER_NODE, _SECONDS_PER_STEP = 0.02, 4e-4, 2e-5


class Form(NamedTuple):
    """A term rewritten in atoms."""

    term: Term
    poly: Poly
    why: str | None = None  # the proof that the old term equals it, unless the two are convertible


class Algebra:
    """Functions are atoms as they stand. A subclass looks inside them."""

    def __init__(self, script: Script, prove: Callable[[Term], str]) -> None:
        self.script, self.prove = script, prove
        self.ring = kernel.Algebra(AUTO.reals, _STEPS, abbreviate=False)
        self.atoms: dict[int, Term] = {}
        self.forms: dict[Term, Form] = {}
        self.relations: dict[int, tuple[int, Poly, str]] = {}  # a power of the atom, its value, and the hypothesis
        self._nonzero: set[int] = set()
        self._divisors: dict[frozenset, Form] = {}

    def form(self, term: Term) -> Form:
        if term not in self.forms:
            if term.op == "number":
                self.forms[term] = Form(term, self.ring.lift(term.attr))
            elif term.op in ARITHMETIC:
                self.forms[term] = self._arithmetic(term)
            else:
                found = self.function(term) if term.args and term.op != "atom" else self.atom(term)
                if found.why and len(found.why) > 40:
                    found = found._replace(why=self.script.note(compare(term, "=", found.term), found.why))
                self.forms[term] = found
        return self.forms[term]

    def function(self, term: Term) -> Form:
        return self.atom(term)

    def atom(self, term: Term) -> Form:
        poly = self.ring.symbol()
        self.atoms[min(poly.atoms())] = term
        self.forms[term] = Form(term, poly)
        return self.forms[term]

    def equal(self, left: Term, right: Term) -> str:
        a, b = self.form(left), self.form(right)
        if a.term is b.term:
            return self._through(left, self.same(a.term), right)
        before = self.ring.steps_left
        if not self.is_zero(a.poly - b.poly):
            raise Skipped("the identity needs a step of algebra that the export lacks")
        return self._through(left, self.by_field(a.term, b.term, before - self.ring.steps_left), right)

    def by_field(self, left: Term, right: Term, steps: int = 0) -> str:
        if (goal := compare(left, "=", right)) in self.script.facts:
            return self.script.facts[goal]
        size = fold(goal, lambda _, sizes: 1 + sum(sizes), lambda t: t is not goal and t.op not in ARITHMETIC)
        relations = " ".join(name for _, _, name in self.relations.values())
        tactic = f"field{f' [{relations}]' * bool(relations)}; repeat apply conj; assumption"
        return self.script.have(goal, tactic, _SECONDS_PER_CALL + size * _SECONDS_PER_NODE + steps * _SECONDS_PER_STEP)

    def _through(self, left: Term, middle: str, right: Term) -> str:
        first, last = (self.forms[term].why or self.same(term) for term in (left, right))
        return f"(equal_through {first} {middle} {last})" if self.forms[left].why or self.forms[right].why else middle

    def same(self, term: Term) -> str:
        return f"(@eq_refl R {self.script.text(term)})"

    def is_zero(self, p: Poly) -> bool:
        return not self.reduced(p * self.denominator(p))

    def reduced(self, p: Poly) -> Poly:
        """With the relations used on the positive powers."""
        for atom in sorted(self.relations, reverse=True):
            n, value, _ = self.relations[atom]
            if max(p.exponents(atom), default=0) >= n:
                powers = ((divmod(int(k), n) if k > 0 else (0, k), part) for k, part in p.collect(atom).items())
                p = self.ring.total(
                    part * self.ring.expanded_power(value, k) * self.ring.term({atom: rest})
                    for (k, rest), part in powers
                )
        return p

    def denominator(self, p: Poly) -> Poly:
        """The monomial that clears negative powers and fractions."""
        powers = {atom: -min(min(p.exponents(atom)), 0) for atom in p.atoms()}
        return self.ring.term(powers, math.lcm(*(c.denominator for c in p.terms.values())))

    def written(self, p: Poly) -> Term:
        def monomial(powers: kernel.Monomial, c: kernel.Rational) -> Term:
            term = number(abs(Fraction(c)))
            for atom, n in sorted(powers, key=lambda pair: pair[1] < 0):
                factor = self.atoms[atom] if abs(n) == 1 else self.atoms[atom] ** abs(int(n))
                term = term / factor if n < 0 else factor if term is ONE else term * factor
            return term if c > 0 else -term if powers else number(c)

        return total(monomial(*item) for item in sorted(p.terms.items()))

    def relate(self, atom: Form, n: int, value: Poly, proof: str) -> None:
        """The value has whole coefficients, no negative power, and only earlier atoms."""
        statement = compare(atom.term if n == 1 else atom.term**n, "=", self.written(value))
        self.relations[min(atom.poly.atoms())] = n, value, self.script.note(statement, proof)

    def _arithmetic(self, term: Term) -> Form:
        parts = [self.form(arg) for arg in term.args]
        if term.op == "/":
            parts[1] = self._divisor(term.args[1])
        a, b = parts[0].poly, parts[-1].poly
        match term.op:
            case "+" | "-" | "neg":
                poly = -a if term.op == "neg" else a + b if term.op == "+" else a - b
            case "*" | "/":
                poly = a * (b if term.op == "*" else self.inverse(b))
            case _:
                poly = self.ring.expanded_power(a, term.attr)
        rewritten = term.with_args(part.term for part in parts)
        if not any(part.why for part in parts):
            return Form(rewritten, poly)
        whys = " ".join(part.why or self.same(part.term) for part in parts)
        function = _COQ.get(term.op) or f"(fun base => base ^ {term.attr})"
        return Form(rewritten, poly, f"(f_equal{'2' * (len(parts) > 1)} {function} {whys})")

    def inverse(self, monomial: Poly) -> Poly:
        ((powers, c),) = monomial.terms.items()
        return self.ring.term({atom: -n for atom, n in powers}, 1 / Fraction(c))

    def _divisor(self, term: Term) -> Form:
        if term.op == "number" and term.attr:
            return self.form(term)
        p = self.form(term).poly
        if not p:
            raise Skipped("a divisor is zero")
        for atom in p.atoms() - self._nonzero:
            if 0 not in signs.possible(self.script, self.atoms[atom]):
                self._keep_nonzero(atom, self.prove(compare(self.atoms[atom], "<>", 0)))
        unit = self.ring.term({atom: min(p.exponents(atom)) for atom in p.atoms() & self._nonzero})
        rest = p * self.inverse(unit)
        lead = Fraction(rest.terms[rest.lead()])
        scale = self.denominator(rest * (1 / lead)) * (1 / lead)
        unit, rest = unit * self.inverse(scale), rest * scale
        if rest.rational() is not None:
            return Form(self.written(p), p, self.equal(term, self.written(p)))
        if rest.key() not in self._divisors:
            body = self.written(rest)
            whole = self._divisors[rest.key()] = self.form(body if body.op not in ARITHMETIC else Term("atom", (body,)))
            if whole.term is not body:
                self.relate(whole, 1, rest, self.same(body))
        whole = self._divisors[rest.key()]
        product = whole.term * self.written(unit)
        why = self.script.note(compare(term, "=", product), self.equal(term, product))
        if (index := min(whole.poly.atoms())) not in self._nonzero:
            self._keep_nonzero(index, f"(factor_nonzero {why} {self.prove(compare(term, '<>', 0))})")
        return Form(product, whole.poly * unit, why)

    def _keep_nonzero(self, atom: int, proof: str) -> None:
        self._nonzero.add(atom)
        self.script.note(compare(self.atoms[atom], "<>", ZERO), proof)

    def by(self, proof: str | None, term: Operand) -> Form:
        """The form of something that equals the term by this proof."""
        found = self.form(term if isinstance(term, Term) else number(term))
        why = f"(eq_trans {proof} {found.why})" if proof and found.why else proof or found.why
        return found._replace(why=why)
