"""The laws of the functions, as steps of `Algebra`."""

import math
from collections.abc import Callable
from fractions import Fraction

from analytic_check.export.coq import intervals, signs
from analytic_check.export.coq.algebra import Algebra, Form
from analytic_check.export.coq.script import Script
from analytic_check.export.coq.terms import ONE, PI, ZERO, Operand, Skipped, Term, apply, compare, number
from analytic_check.kernel import Poly

_AT_ZERO: dict[str, Operand] = {
    **dict.fromkeys(("tanh", "sin", "atan", "sqrt"), 0),
    **dict.fromkeys(("exp", "cos", "erfc"), 1),
    "sigmoid": Fraction(1, 2),
    "softplus": apply("ln", 2),
}
# f(-x) from f(x) and x, by the lemma f_neg.
_REFLECTED: dict[str, Callable[[Term, Term], Term]] = {
    **dict.fromkeys(("tanh", "sin", "atan"), lambda y, x: -y),
    **dict.fromkeys(("softplus", "relu"), lambda y, x: y - x),
    "cos": lambda y, x: y,
    "exp": lambda y, x: ONE / y,
    "sigmoid": lambda y, x: ONE - y,
    "erfc": lambda y, x: number(2) - y,
}
_OF_SUM: dict[str, Callable[[Term, Term], Term]] = {
    "exp": lambda a, b: apply("exp", a) * apply("exp", b),
    "sin": lambda a, b: apply("sin", a) * apply("cos", b) + apply("cos", a) * apply("sin", b),
    "cos": lambda a, b: apply("cos", a) * apply("cos", b) - apply("sin", a) * apply("sin", b),
}
_ANGLES = {
    ("sin", 2): ONE,
    ("cos", 2): ZERO,
    ("sin", 4): ONE / apply("sqrt", 2),
    ("cos", 4): ONE / apply("sqrt", 2),
    ("sin", 6): ONE / 2,
    ("cos", 6): apply("sqrt", 3) / 2,
}
_MOST_MULTIPLE = 64

Units = dict[tuple[bool, Term], list[Fraction]]  # for waves or not, and a monomial, the multiples that are atoms


class Finer(Skipped):
    """An atom turned out to be a power of another, so the work starts again with the new `Units`."""


class Symmetries(Algebra):
    """Calls with equal or opposite arguments share an atom, and a branch is chosen where a sign is known."""

    def __init__(self, script: Script, prove: Callable[[Term], str], sign: Callable[[Term], str | None]) -> None:
        """`sign` proves an inequality if that is cheap."""
        super().__init__(script, prove)
        self._sign = sign
        self._arguments: dict[str, list[Term]] = {}

    def function(self, term: Term) -> Form:
        name, x = term.op, term.args[0]
        if name in ("relu", "heaviside", "if_positive", "real_power") and (chosen := self._branch(term)):
            return chosen
        if len(term.args) > 1:
            return self.atom(term)
        p = self.form(x).poly
        if name in _AT_ZERO and self.is_zero(p):
            return self.law(term, ZERO, f"{name}_0", _AT_ZERO[name])
        if name == "ln" and self.is_zero(p - 1):
            return self.law(term, ONE, "ln_1", 0)
        for other in self._arguments.setdefault(name, []):
            if found := self._related(term, other):
                return found
        self._arguments[name].append(x)
        return self._root(term) if name == "sqrt" else self._sine(term) if name == "sin" else self.atom(term)

    def law(self, term: Term, argument: Term, lemma: str | None, value: Operand) -> Form:
        """The term's argument equals this one, at which the function has this value by the lemma."""
        if argument is not term.args[0]:
            moved = f"(f_equal {term.op} {self.equal(term.args[0], argument)})"
            lemma = f"(eq_trans {moved} {lemma})" if lemma else moved
        return self.by(lemma, value)

    def lemma(self, name: str, *args: Term | str) -> str:
        return f"({name} {' '.join(arg if isinstance(arg, str) else self.script.text(arg) for arg in args)})"

    def reflected(self, term: Term, x: Term) -> Form:
        lemma = "atan_opp" if term.op == "atan" else f"{term.op}_neg"
        return self.law(term, -x, self.lemma(lemma, x), _REFLECTED[term.op](apply(term.op, x), x))

    def _related(self, term: Term, other: Term) -> Form | None:
        name, p, q = term.op, self.form(term.args[0]).poly, self.form(other).poly
        if self.is_zero(p - q):
            return self.law(term, other, None, apply(name, other))
        if name in _REFLECTED and self.is_zero(p + q):
            return self.reflected(term, other)
        if name == "relu" and (c := self._ratio(p, q)):
            if c < 0:
                return self.reflected(term, number(-c) * other)
            lemma = self.lemma("relu_scaled", number(c), other, self.prove(compare(0, "<", c)))
            return self.law(term, number(c) * other, lemma, number(c) * apply(name, other))
        if name == "sqrt" and (c := _square_root(self._ratio(p, q))):
            return self._known_root(term, number(c) * apply(name, other))
        if name == "sqrt" and (c := _square_root((p * q).rational())) and 0 not in signs.possible(self.script, other):
            return self._known_root(term, number(c) / apply(name, other))
        return None

    def _ratio(self, p: Poly, q: Poly) -> Fraction | None:
        c = Fraction(p.terms.get(q.lead(), 0)) / q.terms[q.lead()] if q else None
        return c if c and not p - q * c else None

    def _branch(self, term: Term) -> Form | None:
        x = term.args[0]
        if term.op == "relu":
            cases = [("relu_above", compare(0, "<=", x), x), ("relu_below", compare(x, "<=", 0), ZERO)]
            args = [x]
        else:
            a, b = intervals.branches(term)
            cases, args = [("if_above", compare(0, "<", x), a), ("if_below", compare(x, "<=", 0), b)], [x, a, b]
        if (c := self.form(x).poly.rational()) is not None:
            equal = self.script.note(compare(x, "=", c), self.equal(x, number(c)))
            sign = signs.signs_of(self.script, number(c))
            signs.learn(self.script, signs.as_relation(x, sign.signs), f"(of_sign (sign_equal {equal} {sign.proof}))")
        for lemma, condition, value in cases:
            if proof := self._sign(condition):
                return self.by(self.lemma(lemma, *args, proof), value)
        return None

    def _known_root(self, term: Term, root: Term) -> Form:
        (x,) = term.args
        proofs = self.prove(compare(0, "<=", root)), self.equal(x, root**2)
        return self.by(self.lemma("sqrt_unique", x, root, *proofs), root)

    def _root(self, term: Term) -> Form:
        (x,) = term.args
        p = self.form(x).poly
        if len(p) == 1:
            ((powers, lead),) = p.terms.items()
            if (c := _square_root(Fraction(lead))) and all(n % 2 == 0 for _, n in powers):
                root = self.written(self.ring.term({atom: n // 2 for atom, n in powers}, c))
                for candidate in (root, -root):
                    if self._sign(compare(0, "<=", candidate)):
                        return self._known_root(term, candidate)
        scale = self.denominator(p)
        m, square = self.written(scale), p * scale * scale
        proofs = self.prove(compare(0, "<=", x)), self.equal(x * m**2, self.written(square))
        atom = self.atom(Term("atom", (term * m,)))
        self.relate(atom, 2, square, self.lemma("sqrt_squared", x, m, self.written(square), *proofs))
        return self.by(self.lemma("unscaled", term, m, self.prove(compare(m, "<>", 0))), atom.term / m)

    def _sine(self, term: Term) -> Form:
        cosine = self.form(apply("cos", *term.args))
        atom = self.atom(term)
        square = 1 - cosine.poly * cosine.poly
        rest = self.equal(ONE - apply("cos", *term.args) ** 2, self.written(square))
        self.relate(atom, 2, square, f"(eq_trans {self.lemma('sin_squared', *term.args)} {rest})")
        return atom


class Expansions(Symmetries):
    """Activations become exponentials, and functions of sums and products are taken apart."""

    def __init__(
        self, script: Script, prove: Callable[[Term], str], sign: Callable[[Term], str | None], units: Units
    ) -> None:
        super().__init__(script, prove, sign)
        self._units = units

    def function(self, term: Term) -> Form:
        x = term.args[0]
        match term.op:
            case "sigmoid":
                return self.form(ONE / (ONE + apply("exp", -x)))
            case "tanh":
                return self.form(ONE - number(2) / (ONE + apply("exp", number(2) * x)))
            case "softplus":
                return self.form(apply("ln", ONE + apply("exp", x)))
            case "exp" | "sin" | "cos" if p := self.form(x).poly:
                return self._of_sum(term, p)
            case "ln" if p := self.form(x).poly:
                return self._of_product(term, p)
        return super().function(term)

    def _of_sum(self, term: Term, p: Poly) -> Form:
        name, (powers, c) = term.op, min(p.terms.items())
        monomial = self.ring.term(dict(powers))
        first, base = monomial * c, self.written(monomial)
        if len(p) == 1 and c < 0:
            return self.reflected(term, self.written(-p))
        if len(p) == 1 and name == "exp" and base.op == "ln" and c == 1:
            (x,) = base.args
            return self.law(term, base, self.lemma("exp_ln", x, self.prove(compare(0, "<", x))), x)
        if len(p) == 1:
            unit = self._unit(name != "exp", base, Fraction(c))
            if c == unit and base is PI and (name, 1 / unit) in _ANGLES:
                return self.law(term, PI / (1 / unit), f"{name}_PI{1 / unit}", _ANGLES[name, int(1 / unit)])
            if c == unit:
                return super().function(term)
            first = monomial * (unit * (c / unit // 2))
        a, b = self.written(first), self.written(p - first)
        return self.law(term, a + b, self.lemma(f"{name}_plus", a, b), _OF_SUM[name](a, b))

    def _unit(self, is_wave: bool, base: Term, c: Fraction) -> Fraction:
        if is_wave and base is PI and (n := next((n for n in (2, 4, 6) if (c * n).denominator == 1), 0)):
            return Fraction(1, n)
        units = self._units.setdefault((is_wave, base), [Fraction(1)] * (base.op == "ln" and not is_wave))
        for i, unit in enumerate(units):
            common = unit / (c / unit).denominator
            if max(c, unit) / common <= _MOST_MULTIPLE and (common == unit or base.op != "ln"):
                units[i] = common
                if common != unit:
                    raise Finer
                return unit
        units.append(c)
        return c

    def _of_product(self, term: Term, p: Poly) -> Form:
        (x,), lone = term.args, self.written(p)
        if lone.op == "exp":
            return self.law(term, lone, self.lemma("ln_exp", *lone.args), lone.args[0])
        if not (found := self._factor(p)):
            return super().function(term)
        factor, n = found
        u = self.written(factor)
        unit = u if n > 0 else ONE / u
        v = self.written(p * self.inverse(self.form(unit).poly))
        known = self.equal(x, v * unit), self.prove(compare(0, "<", x)), self.prove(compare(0, "<", unit))
        positive = self.script.note(compare(0, "<", v), f"(factor_positive {' '.join(known)})")
        lemma = self.lemma("ln_mult" if n > 0 else "ln_div", v, u, positive, self.prove(compare(0, "<", u)))
        logs = apply("ln", v), apply("ln", u)
        return self.law(term, v * u if n > 0 else v / u, lemma, logs[0] + logs[1] if n > 0 else logs[0] - logs[1])

    def _factor(self, p: Poly) -> tuple[Poly, int] | None:
        """A positive atom or a small prime, other than p, and the sign of its power in p."""
        factors = [(self.ring.term({atom: 1}), min(p.exponents(atom))) for atom in sorted(p.atoms())]
        values = [Fraction(c) for c in p.terms.values()]
        content = math.gcd(*(c.numerator for c in values)), math.lcm(*(c.denominator for c in values))
        for whole, n in zip(content, (1, -1), strict=True):
            factors += [(self.ring.lift(k), n) for k in range(2, 100) if whole % k == 0][:1]
        for factor, power in factors:
            if power and factor - p and signs.possible(self.script, self.written(factor)) == signs.POSITIVE:
                return factor, 1 if power > 0 else -1
        return None


def _square_root(value: Fraction | None) -> Fraction | None:
    if not value or value < 0:
        return None
    root = Fraction(math.isqrt(value.numerator), math.isqrt(value.denominator))
    return root if root * root == value else None
