"""Linear arithmetic and logic, by the tactic `lra`. It multiplies out, and takes each monomial as an unknown.

It is complete for that, so it is enough to find a contradiction here and to hand it the facts that were used.
"""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from functools import reduce
from typing import NamedTuple

from analytic_check import budget, kernel
from analytic_check.backends.choice import AUTO
from analytic_check.export.coq import signs
from analytic_check.export.coq.script import Script
from analytic_check.export.coq.terms import (
    ARITHMETIC,
    ONE,
    RELATIONS,
    Skipped,
    Term,
    all_of,
    any_of,
    compare,
    number,
    total,
    walk,
)
from analytic_check.kernel import Monomial, Poly, TooHard

_MOST_TERMS, _MOST_ROWS, _MOST_BRANCHES = 400, 600, 300
_STEPS = 50_000  # to multiply out one term
_SECONDS_PER_CALL, _SECONDS_PER_NODE = 0.005, 1e-4


class Polynomials:
    """Terms multiplied out. Calls and reciprocals are atoms, as they are written."""

    def __init__(self) -> None:
        self.ring = kernel.Algebra(AUTO.reals, _STEPS, abbreviate=False)
        self.atoms: dict[int, Term] = {}
        self._found: dict[Term, Poly | None] = {}

    def of(self, root: Term) -> Poly:
        if root not in self._found:
            for term in walk(root, stop=lambda t: t in self._found or t.op not in ARITHMETIC):
                self.ring.steps_left = _STEPS
                try:
                    p = self._found[term] if term in self._found else self._computed(term)
                except (Skipped, TooHard):
                    p = None
                self._found[term] = p if p is not None and len(p) <= _MOST_TERMS else None
        self.ring.steps_left = 20 * _STEPS
        if (p := self._found[root]) is None:
            raise Skipped("the polynomials are too long for Coq")
        return p

    def _computed(self, term: Term) -> Poly:
        if term.op == "number":
            return self.ring.lift(term.attr)
        if term.op not in ARITHMETIC:
            return self._atom(term)
        a, b = term.args[0], term.args[-1]
        match term.op:
            case "+" | "-" | "neg":
                return -self.of(a) if term.op == "neg" else self.of(a) + self.of(b) * (1 if term.op == "+" else -1)
            case "*":
                return self.of(a) * self.of(b)
            case "^":
                return self.ring.expanded_power(self.of(a), term.attr)
        if all(part.op in (*ARITHMETIC, "number") for part in walk(b)) and (c := self.of(b).rational()):
            return self.of(a) * (1 / c)
        return self._atom(term) if a is ONE else self.of(a) * self.of(ONE / b)

    def _atom(self, term: Term) -> Poly:
        p = self.ring.symbol()
        self.atoms[min(p.atoms())] = term
        return p

    def monomial(self, powers: Monomial) -> Term:
        factors = [self.atoms[atom] if n == 1 else self.atoms[atom] ** int(n) for atom, n in powers]
        return reduce(Term.__mul__, factors) if factors else ONE

    def written(self, p: Poly) -> Term:
        def scaled(term: Term, c: Fraction | int) -> Term:
            return number(c) if term is ONE else term if c == 1 else number(c) * term

        return total(scaled(self.monomial(powers), c) for powers, c in sorted(p.terms.items()))


def negation(proposition: Term) -> Term:
    op, args = proposition.op, proposition.args
    if op in ("and", "or"):
        return (any_of if op == "and" else all_of)(map(negation, args))
    if op == "->":
        return Term("and", (args[0], negation(args[1])))
    return compare(args[0], {"<": ">=", "<=": ">", "=": "!=", "<>": "="}[op], args[1])


def is_plain(proposition: Term) -> bool:
    """Whether it is made of relations, with no quantifier."""
    if proposition.op in ("and", "or", "->"):
        return all(map(is_plain, proposition.args))
    return proposition.op in RELATIONS


class _Row(NamedTuple):
    """0 < sum, 0 <= sum or 0 = sum."""

    sum: dict[Monomial, Fraction]
    relation: str
    sources: frozenset[Term]


def by_linear(script: Script, polynomials: Polynomials, goal: Term) -> str:
    """From the facts, and from the signs of the goal's own monomials."""
    known = [fact for fact in script.facts if is_plain(fact) and fact.op != "and"]
    monomials = [m for part in walk(goal) if part.op in RELATIONS for m in _gap(polynomials, part).terms if m]
    for term in map(polynomials.monomial, monomials):
        if (possible := signs.possible(script, term)) and not {-1, 1} <= possible:
            known.append(signs.as_relation(term, possible))
    against = negation(goal)
    used = _Refutation(polynomials).of([], [(fact, frozenset([fact])) for fact in (against, *known)])
    if used is None:
        raise Skipped("it does not follow by linear arithmetic")
    needed = [fact for fact in dict.fromkeys(known) if fact in used]
    proofs = [script.facts.get(fact) or signs.by_signs(script, fact) for fact in needed]
    return from_premises(script, needed, proofs, goal, "lra")


def from_premises(script: Script, premises: Sequence[Term], proofs: Sequence[str], goal: Term, tactic: str) -> str:
    """The tactic sees nothing but the premises."""
    whole = reduce(lambda rest, premise: Term("->", (premise, rest)), reversed(premises), goal)
    statement, name = script.text(whole, 200), script.fresh()
    script.spend(_SECONDS_PER_CALL + _SECONDS_PER_NODE * len(statement) / 4)
    script.do(f"assert ({name} : {statement}) by (clear; {tactic})")
    if premises:
        script.do(f"specialize ({name} {' '.join(proofs)})")
    script.facts[goal] = name
    return name


def _gap(polynomials: Polynomials, relation: Term) -> Poly:
    return polynomials.of(relation.args[1] - relation.args[0])


class _Refutation:
    def __init__(self, polynomials: Polynomials) -> None:
        self.polynomials, self.branches = polynomials, 0

    def of(self, rows: list[_Row], facts: list[tuple[Term, frozenset[Term]]]) -> frozenset[Term] | None:
        """The sources of some rows and facts that contradict each other."""
        rows, choices, pending = list(rows), [], facts[::-1]
        while pending:
            fact, sources = pending.pop()
            if fact.op == "and":
                pending += [(part, sources) for part in fact.args]
            elif fact.op in ("or", "->", "<>"):
                choices.append((fact, sources))
            else:
                try:
                    rows.append(_Row(dict(_gap(self.polynomials, fact).terms), fact.op, sources))  # type: ignore[arg-type]
                except Skipped:
                    continue
        self.branches += 1
        if (used := _contradiction(rows)) is not None or not choices or self.branches > _MOST_BRANCHES:
            return used
        (fact, sources), *others = choices
        mark, used = Term("text", (fact,), "chosen"), sources
        for case in _alternatives(fact):
            found = self.of(rows, [(case, frozenset([mark])), *others])
            if found is None or mark not in found:
                return found
            used |= found - {mark}
        return used


def _alternatives(fact: Term) -> Sequence[Term]:
    if fact.op == "or":
        return fact.args
    a, b = fact.args
    return (negation(a), b) if fact.op == "->" else (compare(a, "<", b), compare(b, "<", a))


def _contradiction(rows: list[_Row]) -> frozenset[Term] | None:
    """By the elimination of Fourier and Motzkin."""
    while len(rows) <= _MOST_ROWS:
        budget.tick()
        for row in (row for row in rows if not any(row.sum)):
            c = row.sum.get((), 0)
            if len(row.sum) == bool(c) and not {"<": c > 0, "<=": c >= 0, "=": c == 0}[row.relation]:
                return row.sources
        rows = [row for row in rows if any(row.sum)]
        if not rows:
            break
        if equation := min((row for row in rows if row.relation == "="), key=lambda r: len(r.sum), default=None):
            m = max(equation.sum)
            rows = [_without(m, row, equation) if m in row.sum else row for row in rows if row is not equation]
            continue
        counts = Counter((m, c.numerator > 0) for row in rows for m, c in row.sum.items() if m)
        if free := {m for m, side in counts if not counts[m, not side]}:
            rows = [row for row in rows if free.isdisjoint(row.sum)]
        else:
            m = min((m for m, _ in counts), key=lambda m: counts[m, True] * counts[m, False])
            above, below = ([row for row in rows if row.sum.get(m, 0) * side > 0] for side in (1, -1))
            if len(above) * len(below) > _MOST_ROWS:
                break
            rows = [row for row in rows if m not in row.sum] + [_without(m, a, b) for a in above for b in below]
    return None


def _without(m: Monomial, row: _Row, other: _Row) -> _Row:
    k, combined = -Fraction(row.sum[m]) / other.sum[m], dict(row.sum)
    for key, c in other.sum.items():
        combined[key] = combined.get(key, 0) + k * c
    relation = "<" if other.relation == "<" else row.relation
    return _Row({key: c for key, c in combined.items() if c}, relation, row.sources | other.sources)
