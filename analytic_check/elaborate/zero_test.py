"""Choosing the steps that show a polynomial to be zero. None means only "not proved".

Each choice leaves goals that lack the latest atom, or have fewer exponentials. Evidence of format 1 holds no steps, so
whatever these choices prove is part of that format.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from itertools import chain, combinations, combinations_with_replacement
from typing import Any

from analytic_check import limits
from analytic_check.backends.reals import ends
from analytic_check.errors import NotProved
from analytic_check.kernel import LONG, TURN, Algebra, Fact, Poly, TooHard, Vanishes, vanishing
from analytic_check.numbers import Interval

_THIRD, _NEAR, _SMALL = Fraction(1, 3), Fraction(1, 10**20), Fraction(1, 1 << 48)
_SHORT_RATIOS = [Fraction(k, 2) for k in sorted(range(-8, 9), key=abs)]
_MOST_RELATED = 5
_SIDE_PROOF_STEPS = 40_000


class Simplifier:
    """While a graph is multiplied out: where balls suggest that a sum is zero or two arguments equal, it proves so."""

    def __init__(self) -> None:
        self.facts: dict[Vanishes, Fact] = {}
        self._arguments: dict[int, Poly] = {}

    def __call__(self, p: Poly, is_argument: bool) -> Poly | None:
        if not is_argument:
            return p if self._is_shown_zero(p) else None
        value = ends(p.ring.values.of(p).re)
        if value is None or p.rational() is not None:
            return None
        # The odd scale keeps round numbers away from the edges of the buckets.
        earlier = self._arguments.setdefault(round(abs(value.mid) * 1_000_000_007), p)
        differences = (p - earlier * side for side in ((1, -1) if len(earlier) <= len(p) + 64 else ()))
        return next(filter(self._is_shown_zero, differences), None)

    def _is_shown_zero(self, p: Poly) -> bool:
        values = p.ring.values
        if len(p) > 1 and values.of(p).below(values.reals.exact(_SMALL)):
            with trying(p.ring, _SIDE_PROOF_STEPS):
                if fact := prove_zero(Vanishes(p)):
                    self.facts[fact.conclusion] = fact
                    return True
        return not p

    def prove(self, goal: Vanishes) -> Fact | None:
        """For a premise of the rule that used this simplifier."""
        return self.facts.get(goal) or prove_zero(goal)


@contextmanager
def trying(algebra: Algebra, steps: int) -> Iterator[None]:
    """Run a block that may give up after so many steps."""
    held_back = max(algebra.steps_left - steps, 0)
    algebra.steps_left -= held_back
    try:
        yield
    except TooHard:
        algebra.steps_left = 0
    finally:
        algebra.steps_left += held_back


def attempt(rule: Callable[..., Any], *arguments: Any) -> Any:
    """None where the rule does not apply."""
    try:
        return rule(*arguments)
    except TooHard:
        raise
    except NotProved:
        return None


def prove_zero(goal: Vanishes) -> Fact | None:
    if goal.hypothesis is not None:
        return _with_hypothesis(goal, goal.hypothesis)
    algebra = goal.algebra
    if algebra.values.of(goal.p).excludes_zero():
        return None
    with trying(algebra, algebra.steps_left * 3 // 4):
        if fact := _closed(goal, _expand_names, 0):
            return fact
    return _closed(goal, _eliminate, 0)


def _with_hypothesis(goal: Vanishes, hypothesis: Poly) -> Fact | None:
    divisions = (
        attempt(vanishing.by_division, goal, hypothesis, a) for a in sorted(hypothesis.atoms() & goal.p.atoms())
    )
    for step in filter(None, chain([vanishing.by_coefficients(goal, ())], divisions)):
        if all(facts := [prove_zero(premise) for premise in step.premises]):
            return step.given(*filter(None, facts))
    return None


def _closed(goal: Vanishes, choose: Callable[[Vanishes, int], Fact | None], depth: int) -> Fact | None:
    if depth >= limits.NESTED_PROOFS:
        raise TooHard("the exact algebra passed its limit of nested proofs")
    goals, steps = [goal], []
    while goals:
        part = goals.pop()
        if not (step := choose(part, depth + 1) if part.p else vanishing.by_coefficients(part, ())):
            return None
        steps.append(step)
        goals += step.premises
    return steps[0].given(*steps[1:])


def _then(step: Fact, rule: Callable[..., Fact], *choices: Any) -> Fact:
    return step.given(*(rule(premise, *choices) for premise in step.premises))


def _with_first_closed(step: Fact | None, depth: int) -> Fact | None:
    if not (step and step.premises):
        return step
    return (first := _closed(step.premises[0], _eliminate, depth)) and step.given(first)


def _expand_names(goal: Vanishes, depth: int) -> Fact | None:
    """Multiply out named sums, with all other atoms as indeterminates. Clearing no denominator keeps this cheap."""
    algebra, p, atoms = goal.algebra, goal.p, goal.p.atoms()
    names = {a for a in atoms if algebra.atoms[a].kind == "sum"}
    names -= {a for m in p.terms for a, e in m if e < 0 or e.denominator > 1}
    if not names:
        return None
    inside: set[int] = set()
    pending = list(names)
    while pending:
        body = algebra.atoms[pending.pop()].body
        algebra.spend(len(body) // 4)
        new = {(a, e > 0) for m in body.terms for a, e in m if a not in inside}
        inside |= {a for a, _ in new}
        pending += [a for a, is_factor in new if is_factor and algebra.atoms[a].kind == "sum"]
    step, outermost, latest = vanishing.by_coefficients(goal, atoms - inside - names), names - inside, max(names)
    if len(step.premises) > 1:
        return step

    def has_a_name(part: Poly) -> bool:
        """With its name, A B - B A cancels without multiplying out either product."""
        return len(part) > LONG and algebra.known.get(("sum", algebra.factor(part)[2].key()), latest) < latest

    if len(outermost) <= 2:
        step, outermost = _then(step, vanishing.by_folding, latest, has_a_name) if len(p) > LONG else step, {latest}
    return _then(step, vanishing.by_unfolding, outermost)


def _eliminate(goal: Vanishes, depth: int) -> Fact | None:
    algebra, p = goal.algebra, goal.p
    if p.rational() is not None or algebra.values.of(p).excludes_zero():
        return None
    latest = max(p.atoms())
    kind = algebra.atoms[latest].kind
    if latest == TURN:
        return attempt(vanishing.by_roots_of_unity, goal)
    if kind in ("relu", "above") and p.is_polynomial_in(latest):
        return vanishing.by_cases(goal, latest)
    if kind == "root" and TURN in p.atoms() and (fact := _number_by_number(goal, depth)):
        return fact
    if kind in ("sum", "root"):
        return _without_powers_of(goal, latest, depth)
    step = vanishing.by_coefficients(goal, {latest})
    if kind in ("exp", "log", "atan") and any(algebra.values.of(part.p).excludes_zero() for part in step.premises):
        return _with_equal_exponents(goal, depth) if kind == "exp" else _with_relation(goal, latest, depth)
    return step


def _number_by_number(goal: Vanishes, depth: int) -> Fact | None:
    """For a (sin(pi/4) - sqrt(2)/2), where the factor a keeps balls from comparing the two numbers."""
    algebra, atoms = goal.algebra, goal.p.atoms()
    if not (others := {a for a in atoms if algebra.atoms[a].kind == "symbol"} or atoms - algebra.periodic.keys()):
        return None
    step = vanishing.by_coefficients(goal, others)
    if any(algebra.values.of(part.p).excludes_zero() for part in step.premises):
        return None
    facts = [_closed(part, _eliminate, depth) for part in step.premises]
    return step.given(*filter(None, facts)) if all(facts) else None


def _without_powers_of(goal: Vanishes, atom: int, depth: int) -> Fact:
    values = goal.algebra.values
    if min(goal.p.exponents(atom)) > 0 and all(values.of(c).excludes_zero() for c in goal.p.collect(atom).values()):
        may_be_zero = not values.of(goal.algebra.atoms[atom].body).excludes_zero()
        if may_be_zero and (step := _with_first_closed(vanishing.by_zero_factor(goal, atom), depth)):
            return step
    return _then(vanishing.by_clearing(goal, atom), _without_roots_of, atom)


def _without_roots_of(goal: Vanishes, atom: int) -> Fact:
    exponents = goal.p.exponents(atom)
    if len(exponents) == 2 and (step := attempt(vanishing.by_equal_powers, goal, atom)):
        return step
    if exponents == {0, _THIRD, 2 * _THIRD} and (step := attempt(vanishing.by_cubic_norm, goal, atom)):
        return _then(step, vanishing.by_unfolding, {atom})
    return vanishing.by_coefficients(goal, {atom} if exponents != {0} else ())


def _with_equal_exponents(goal: Vanishes, depth: int) -> Fact | None:
    """For two products of exponentials whose exponents are equal, though they are written apart."""
    algebra, p = goal.algebra, goal.p
    products = p.coefficients({a for a in p.atoms() if algebra.atoms[a].kind == "exp"})
    exponents = {product: algebra.exponent_of(product) for product in products}
    for first, second in combinations(products, 2):
        difference = exponents[first] - exponents[second]
        if algebra.values.of(difference).below(1) and _closed(Vanishes(difference), _eliminate, depth):
            return vanishing.by_equal_exponents(goal, first, second)
    return None


def _with_relation(goal: Vanishes, atom: int, depth: int) -> Fact | None:
    """Prove a linear relation that involves a logarithm or an arctangent, and use it to remove that atom."""
    algebra, p = goal.algebra, goal.p
    if not p.is_polynomial_in(atom):
        return None
    parts, is_angle = p.collect(atom), algebra.atoms[atom].kind == "atan"
    scaled = p * algebra.term({a: -e for a, e in parts[max(parts)].lead()})
    written = scaled, _angles_and_logs(scaled), algebra.spelled_out(scaled)
    for relation in chain(written, _likely_relations(p, atom)):
        linear = relation.collect(atom)
        if set(linear) - {0} == {1} and (c := linear[1].rational()):
            multiple = math.lcm(*(k.denominator for k in _angles_and_logs(relation * (1 / c)).terms.values()))
            step = attempt(vanishing.by_exponential, Vanishes(relation), multiple * (1 + is_angle) / c, is_angle)
            if proof := _with_first_closed(step, depth):
                return vanishing.by_division(goal, relation, atom).given(proof)
    return None


def _likely_relations(p: Poly, atom: int) -> Iterator[Poly]:
    """Short combinations with one or two more of p's logarithms and angles, whose values are very near zero."""
    algebra = p.ring
    kinds = ("log",) if algebra.atoms[atom].kind == "log" else ("atan", "pi")
    others = [algebra.term({a: 1}) for a in sorted(p.atoms() - {atom}) if algebra.atoms[a].kind in kinds]
    for u, v in combinations_with_replacement(others[-_MOST_RELATED:], 2):
        for k in _SHORT_RATIOS:
            rest = algebra.term({atom: 1}) - u * k
            ratio = ends(algebra.values.of(rest).re / algebra.values.of(v).re)
            if ratio and Interval((q := ratio.lo.limit_denominator(24)) - _NEAR, q + _NEAR).covers(ratio):
                yield rest - v * q
                break


def _angles_and_logs(p: Poly) -> Poly:
    atoms = p.ring.atoms
    lone = {m: c for m, c in p.terms.items() if len(m) == 1 and m[0][1] == 1}
    return p.ring.of_terms({m: c for m, c in lone.items() if atoms[m[0][0]].kind in ("log", "atan", "pi")})
