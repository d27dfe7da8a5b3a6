"""Taylor coefficients of a function of one variable, which Coq computes by `by_series` in Series.v."""

import math
import operator
from collections.abc import Callable, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cached_property, partial, reduce

from analytic_check import kernel
from analytic_check.backends.choice import AUTO
from analytic_check.export.coq import derivatives
from analytic_check.export.coq.constraints import constant
from analytic_check.export.coq.intervals import between
from analytic_check.export.coq.module import Module, Subject, binders, for_all
from analytic_check.export.coq.proofs import Prover
from analytic_check.export.coq.script import paired
from analytic_check.export.coq.terms import (
    ARITHMETIC,
    ONE,
    ZERO,
    Skipped,
    Term,
    all_of,
    compare,
    fold,
    implies,
    number,
    opened,
    raw,
    substitute,
    total,
    variable,
    vector,
)
from analytic_check.kernel import Claim, Field, Poly, read_constant
from analytic_check.numbers import size_in_bits

# At a point and to an order: the proof that h is smooth there, and that each `System.coefficient` is that of h.
Expansion = Callable[[Prover, Term, int], list[str]]

ANALYTIC = "that h is analytic"
HOLE = variable("hole")

_CONSTRUCTORS = {"+": "Plus", "-": "Minus", "*": "Times", "neg": "Opposite"}
_STEPS = 1_500_000
_SECONDS_PER_TERM, _SECONDS_PER_BIT = 3e-4, 4e-8
_REACHES = (0, 4, 10, 30, 100)  # bits, of how near to the point h is followed


class Line:
    """h along a statement's line, as the definition `along`."""

    def __init__(self, module: Module, claim: Claim) -> None:
        statement, problem = Field(claim.statement, "statement"), claim.problem
        steps = statement["weight_direction"].entries() if "weight_direction" in statement else {}
        self.subject = subject = Subject(module, problem, list(steps))
        self.module, self.t, stored = module, module.variable("t"), subject.stored()
        starts = [constant(read_constant(item)) for item in statement["at"].items()]
        moves = list(zip(subject.x, starts, statement["direction"].point(problem.inputs), strict=True))
        for name, step in steps.items():
            weights = subject.tensors[problem.weights[name]]
            moves += [(w, stored.get(w, w), q) for w, q in zip(weights, step.tensor().fractions, strict=True)]
        self.symbols = [w for w in subject.weights if w not in stored]
        h = substitute(subject.h[0], {x: self._moved(start, q) for x, start, q in moves})
        self.at = module.define("along", [*self.symbols, self.t], h)
        self.h, self.f = self.at(), self.named("along")

    def named(self, name: str) -> str:
        """Applied to the weights that have no value."""
        return f"({' '.join([name, *(w.attr for w in self.symbols)])})" if self.symbols else name

    def _moved(self, start: Term, speed: Fraction) -> Term:
        step = self.t if speed == 1 else self.t * speed
        return start if not speed else step if start is ZERO else start + step

    def coefficient(self, x: Term, k: int) -> Term:
        return raw(f"coefficient {self.f} {{0}} {k}", x)


class System:
    """A function as a polynomial in atoms, whose derivatives are polynomials in the same atoms."""

    def __init__(self, line: Line, value: Callable[[Term], Fraction | None] = lambda _: None) -> None:
        """An atom that has a `value` is measured from it, and so vanishes at the point."""
        self._line, self._t, self._value = line, line.t, value
        self._ring = kernel.Algebra(AUTO.reals, _STEPS, abbreviate=False)
        self._polys: dict[Term, Poly] = {}
        self._atoms: dict[int, Term] = {}
        self._vanishing: list[int] = []
        self._poly = self._read(opened(line.h))
        self._slopes: dict[int, Poly] = {}
        while missing := [atom for atom in self._atoms if atom not in self._slopes]:
            self._slopes |= {atom: self._read(derivatives.slope(self._atoms[atom], line.t).term) for atom in missing}
        self._derivatives = [self._poly]

    def _read(self, root: Term) -> Poly:
        def poly(term: Term, parts: list[Poly]) -> Poly:
            match term.op, parts:
                case "number", _:
                    return self._ring.lift(term.attr)
                case (("+" | "-" | "*") as op, [a, b]):
                    return a + b if op == "+" else a - b if op == "-" else a * b
                case "neg", [a]:
                    return -a
                case "^", [a]:
                    return self._ring.expanded_power(a, term.attr)
                case "/", [a, b]:
                    return a * (1 / q if (q := b.rational()) else self._atom(ONE / term.args[1]))
            return self._atom(term)

        return fold(root, poly, lambda term: term.op not in ARITHMETIC)

    def _atom(self, term: Term) -> Poly:
        if term not in self._polys:
            symbol, value = self._ring.symbol(), self._value(term)
            self._atoms[min(symbol.atoms())] = term - value if value else term
            self._vanishing += [*symbol.atoms()] * (value is not None)
            self._polys[term] = symbol + (value or 0)
        return self._polys[term]

    def _derivative(self, k: int) -> Poly:
        while len(self._derivatives) <= k:
            p, ring = self._derivatives[-1], self._ring
            powers = ((atom, n, part) for atom in p.atoms() for n, part in p.collect(atom).items() if n)
            self._derivatives.append(
                ring.total(part * ring.term({atom: n - 1}, n) * self._slopes[atom] for atom, n, part in powers)
            )
        return self._derivatives[k]

    def _coefficient(self, k: int) -> tuple[Term, int]:
        p = self._derivative(k).coefficients(self._vanishing).get((), self._ring.lift(0))
        return self._ratio(p * Fraction(1, math.factorial(k)))

    def coefficient(self, k: int, x: Term) -> Term:
        top, bottom = self._coefficient(k)
        return substitute(self._real(top) / bottom, {self._t: x})

    def _ratio(self, p: Poly, bottom: int = 0) -> tuple[Term, int]:
        """Its numerator has the atoms' places as variables."""
        bottom = bottom or _denominator([p])

        def monomial(powers: kernel.Monomial, c: kernel.Rational) -> Term:
            factors = (self._places[atom] ** int(n) if n > 1 else self._places[atom] for atom, n in powers)
            return reduce(operator.mul, factors, number(c))

        return total(monomial(powers, c * bottom) for powers, c in sorted(p.terms.items())), bottom

    @cached_property
    def _places(self) -> dict[int, Term]:
        return {atom: variable(f"(Atom {i})") for i, atom in enumerate(self._atoms, 1)}

    def _real(self, numerator: Term) -> Term:
        return substitute(numerator, {self._places[atom]: term for atom, term in self._atoms.items()})

    def follow(self, lo: Fraction, hi: Fraction, given: Sequence[Term] = ()) -> Expansion:
        """Writes the lemma that a little beyond these ends, h and the atoms' derivatives are those polynomials."""
        line, module, t = self._line, self._line.module, self._t
        scale, (top, bottom) = _denominator(list(self._slopes.values())), self._ratio(self._poly)
        slopes = {self._atoms[atom]: self._ratio(self._slopes[atom], scale)[0] for atom in self._atoms}
        atoms, spelled = line.named("atoms"), f"[{'; '.join(map(_spelled, slopes.values()))}]"
        function = compare(line.h, "=", self._real(top) / bottom)
        functions = vector(raw("fun {0} : R => {1}", t, atom) for atom in slopes)
        module.write(f"Definition atoms{binders(line.symbols)} : list (R -> R) :=", [module.text(functions)])
        module.libraries.add("Series")

        def prove(inside: Term, prover: Prover) -> str:
            prover.do(f"intros {t.attr}")
            prover.introduce(inside)
            proofs = [prover.prove(function)]
            for atom, slope in slopes.items():
                equal = prover.prove(compare(derivatives.slope(atom, t).term, "=", self._real(slope) / scale))
                proofs.append(f"(derive_equal {derivatives.derivative(prover, atom, t)} {equal})")
            return paired([*proofs, "Logic.I"])

        obeyed = all_of((function, raw(f"obey {atoms} {scale} {t.attr} {atoms} {spelled}")))
        for bits in _REACHES:
            a, b = number(lo - Fraction(1, 2**bits)), number(hi + Fraction(1, 2**bits))
            inside = between(a, t, b)
            with suppress(Skipped):
                module.lemma(
                    "system", line.symbols, given, for_all([t], implies(inside, obeyed)), partial(prove, inside)
                )
                break
        else:
            raise Skipped("h is not shown to be smooth on a fixed range around the point")
        return partial(
            self._expanded, f"by_series {line.f} {atoms} {spelled} {scale} {_spelled(top)} {bottom}", a, b, given
        )

    def _expanded(
        self, start: str, a: Term, b: Term, given: Sequence[Term], prover: Prover, x: Term, order: int
    ) -> list[str]:
        ratios = "; ".join(f"({_spelled(top)}, {n}%positive)" for top, n in map(self._coefficient, range(order + 1)))
        polys, speeds = self._derivatives[: order + 1], [c for p in self._slopes.values() for c in p.terms.values()]
        growth = max(map(size_in_bits, speeds), default=0) + _denominator(list(self._slopes.values())).bit_length()
        prover.spend(sum(len(p) * (_SECONDS_PER_TERM + k * growth**2 * _SECONDS_PER_BIT) for k, p in enumerate(polys)))
        places = "; ".join(str(list(self._atoms).index(atom) + 1) for atom in self._vanishing)
        zero = [compare(substitute(self._atoms[atom], {self._t: x}), "=", 0) for atom in self._vanishing]
        arguments = [
            f"[{places}]%positive [{ratios}]",
            *map(prover.text, (a, b, x)),
            f"({' '.join([self._line.named('system'), *map(prover.prove, given)])})",
            paired([prover.prove(compare(a, "<", x)), prover.prove(compare(x, "<", b))]),
            paired([*map(prover.prove, zero), "Logic.I"]),
        ]
        names = [prover.fresh() for _ in range(order + 2)]
        proof = f"({start} {' '.join(arguments)} ltac:(vm_compute; reflexivity))"
        prover.do(f"destruct {proof} as ({' & '.join(names)} & _)")
        return names


def _denominator(polys: Sequence[Poly]) -> int:
    return math.lcm(*(c.denominator for p in polys for c in p.terms.values()))


def _spelled(numerator: Term) -> str:
    def text(term: Term, parts: list[str]) -> str:
        if not parts:
            return f"(Whole ({term.attr}))" if term.op == "number" else term.attr
        return f"(Power {parts[0]} {term.attr})" if term.op == "^" else f"({_CONSTRUCTORS[term.op]} {' '.join(parts)})"

    return fold(numerator, text)


def replaced(prover: Prover, equation: str, value: Term, condition: Term) -> str:
    """That the condition on HOLE holds of what equals the value by this equation."""
    proof = prover.prove(substitute(condition, {HOLE: value}))
    return f"(replaced (fun {HOLE.attr} => {prover.text(condition, 200)}) {equation} {proof})"
