"""Finding Taylor coefficients as formulas in the weights that have no value."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from analytic_check import limits
from analytic_check.backends.choice import AUTO
from analytic_check.backends.precise import Precise
from analytic_check.backends.reals import ends
from analytic_check.elaborate.coefficients import has_formulas
from analytic_check.elaborate.evidence import Context, Proved
from analytic_check.elaborate.identity import by_algebra
from analytic_check.elaborate.zero_test import Simplifier
from analytic_check.errors import InputError, NotProved
from analytic_check.kernel import Domain, Exact, Field, Json, Poly, TooHard, Zero
from analytic_check.network import build
from analytic_check.network.graph import Node, rational, symbols_in, walk
from analytic_check.network.interpreter import run, trace
from analytic_check.numbers import has_text, size_in_bits
from analytic_check.search.taylor.atoms import ReadableAlgebra
from analytic_check.search.taylor.writing import Writer
from analytic_check.theories.taylor import ORIGIN, Condition, HasFormulas, Laurent, TooShort, terms, unmet

BITS = 256
_FEW_STEPS = 30_000
_TINY = Fraction(1, 10**60)


class TooLarge(InputError):
    def __init__(self, limit: str = f"about {limits.COEFFICIENT_LENGTH:,} characters each") -> None:
        super().__init__(
            f"exact coefficients are limited to {limit}, and these need more: lower the order, take a smaller network,"
            " or give every weight a value and ask for enclosures alone"
        )


class _Draft(NamedTuple):
    values: list[Node]
    conditions: list[Condition]
    products: list[Condition]  # the same conditions with fewer factors split off, in case the kernel needs those
    evidence: Json
    steps: int
    length: int


def find_formulas(f: Node, order: int, removable: bool = False, steps: int = limits.COEFFICIENT_STEPS) -> Proved:
    """Evidence for `has_formulas`. Its fact concludes the `HasFormulas` with coefficients 0 to `order` of f at 0.

    Raises NotProved if there are none, as at a singularity, and TooLarge past the steps.
    """
    draft = _shortest(f, order, removable, steps)
    return _checked(HasFormulas(f, tuple(draft.values), (), removable), draft)


def find_terms(f: Node, direction: Node, order: int, steps: int) -> tuple[Proved, list[Node]]:
    """Likewise along a direction that has no value, with the coefficient of each power of the inputs."""
    line, powers = terms.through_origin(f, direction), terms.all_powers(direction.size, order)
    draft = _shortest(line, order, False, steps, direction)
    return _checked(HasFormulas(line, terms.by_degree(powers, draft.values, direction)), draft), draft.values


def _checked(goal: HasFormulas, draft: _Draft) -> Proved:
    def given(conditions: Sequence[Condition]) -> Proved:
        wanted = replace(goal, conditions=tuple(dict.fromkeys(conditions)))
        return Proved(draft.evidence, has_formulas(wanted, Field(draft.evidence, "evidence"), Context()))

    if not set(draft.products) <= set(draft.conditions):
        with suppress(NotProved):
            return given(draft.conditions)
    return given([*draft.conditions, *draft.products])


def _shortest(f: Node, order: int, removable: bool, steps: int, direction: Node | None = None) -> _Draft:
    """Long sums get names, which keeps deep networks small, but hides what cancels when they are multiplied out."""
    try:
        drafts = [_expanded(f, order, removable, set() if direction else _inner_sums(f), steps, direction)]
    except TooHard:
        raise TooLarge(f"{steps:,} steps of algebra") from None
    if drafts[0].evidence["named"] and drafts[0].steps < _FEW_STEPS:
        with suppress(NotProved):
            drafts.insert(0, _expanded(f, order, removable, set(), 2 * _FEW_STEPS))
    draft = min(drafts, key=lambda draft: draft.length)
    return draft._replace(values=_with_rationals(draft.values))


def _inner_sums(f: Node) -> set[Node]:
    """The sums that are factors or arguments, on the way to a function."""
    inner = walk(*(node.args[0] for node in walk(f) if node.op in ("apply", "power")))
    used = {arg for node in walk(f) if node.op != "add" for arg in node.args}
    return {node for node in inner if node.op in ("add", "matmul") and node in used}


def _length(formula: Node, known: dict[Node, int]) -> int:
    """About how many characters it takes, and rather fewer."""
    for node in walk(formula, stop=known):
        if node.op == "const" and not all(map(has_text, node.attr.fractions)):
            raise TooLarge(f"numbers of {limits.NUMBER_LENGTH:,} digits")
        known.setdefault(node, _own_length(node) + sum(known.get(arg, 0) for arg in node.args))
    return known[formula]


def _own_length(node: Node) -> int:
    if node.op == "weight":
        return len(node.attr[0]) + 2 * len(node.attr[1])
    return (
        sum(map(size_in_bits, node.attr.fractions)) // 4
        if node.op == "const"
        else {"apply": 5, "add": 2}.get(node.op, 1)
    )


def _expanded(
    f: Node, order: int, removable: bool, nameable: set[Node], steps: int, direction: Node | None = None
) -> _Draft:
    extra_terms = 0
    while True:
        try:
            with AUTO.reals.precision(BITS):
                return _Expansion(f, nameable, steps).draft(order, extra_terms, removable, direction)
        except TooShort:
            extra_terms = 2 * extra_terms or 1
            if extra_terms > limits.CANCELLED_TERMS:
                most = limits.CANCELLED_TERMS
                raise NotProved(f"a divisor is 0 to an order above {most}, or more terms than that cancel") from None


class _Expansion:
    def __init__(self, f: Node, nameable: set[Node], steps: int) -> None:
        self.f, self.nameable, self.steps, self.algebra = f, nameable, steps, ReadableAlgebra(steps)
        self.named: set[Node] = set()

    def draft(self, order: int, extra_terms: int, removable: bool, direction: Node | None) -> _Draft:
        exact = Exact(self.algebra, Simplifier())
        series = Laurent(exact, lambda p: removable and self.is_zero(p))
        try:
            coefficients = [part[0, 0] for part in series.coefficients(self.f, order + 1, extra_terms, self.renamed)]
        finally:
            if any(self.algebra.values.of(p).excludes_zero() for p in series.zeros):
                raise NotProved("the singularity is not removable")
        if direction:
            atoms = [max(p.atoms()) for p in series.symbols.get(direction, ())]
            parts = {m: part for p in coefficients for m, part in p.coefficients(atoms).items()}
            powers = terms.all_powers(direction.size, order)
            # If f does not use its input, the direction has no atoms, and only the first term is not 0.
            monomials = (tuple((atoms[i] if atoms else -1, n) for i, n in enumerate(row) if n) for row in powers)
            coefficients = [parts.get(m, self.algebra.lift(0)) for m in monomials]
        writer = Writer(self.algebra, series.symbols)
        values, lengths = [], dict[Node, int]()
        for p in coefficients:
            values.append(writer.formula(self.algebra.with_fewer_squares(p)))
            if _length(values[-1], lengths) > limits.COEFFICIENT_LENGTH:
                raise TooLarge
        conditions, products = self.conditions(unmet(series.demands, []), writer)
        places = [place for place, node in enumerate(walk(self.f)) if node in self.named]
        evidence = {"bits": BITS, "named": places, "extra_terms": extra_terms}
        return _Draft(
            values,
            conditions,
            products,
            evidence,
            self.steps - self.algebra.steps_left,
            sum(map(lengths.__getitem__, values)),
        )

    def is_zero(self, p: Poly) -> bool:
        value = ends(self.algebra.values.of(p).re)
        return not p or bool(value and value.holds(Fraction(0)) and value.width < _TINY)

    def renamed(self, node: Node, p: Poly) -> Poly:
        if node not in self.nameable or len(p) < 2:
            return p
        if len(self.algebra.factor(p)[2].atoms()) > 1:
            self.named.add(node)
        return self.algebra.abbreviation(p) if node in self.named else p

    def conditions(self, demands: list[tuple[Poly, bool]], writer: Writer) -> tuple[list[Condition], list[Condition]]:
        algebra, assumed, products = self.algebra, list[tuple[Poly, bool]](), []
        for p, positive in sorted(demands, key=lambda demand: not demand[1]):
            if not p:
                raise NotProved("a divisor, or the argument of a kink, a root or a logarithm, is 0 at the point")
            if algebra.values.of(p).is_finite() or (positive and algebra.values.sign(p) < 0):
                raise NotProved("the point cannot be told from a singularity")
            p *= 1 / algebra.content(p)
            products.append(Condition(writer.formula(p), positive))
            for factor in [p] if positive else [algebra.term({a: 1}) for a in sorted(algebra.named(p).atoms())]:
                assumed += unmet([(factor, positive)], assumed)
        return [Condition(writer.formula(p), positive) for p, positive in assumed], products


def _with_rationals(formulas: list[Node]) -> list[Node]:
    """With a number for each formula that has that value, by a relation between its atoms."""
    balls, root = Precise(AUTO.reals, smooth=False), build.concat(formulas)
    with AUTO.reals.precision(2 * BITS):
        given, count = {}, 1
        for node in symbols_in(root):
            # Unrelated values between 0 and 1.
            generic = build.apply("sigmoid", build.apply("sin", build.const(range(count, count := count + node.size))))
            given[node] = run(generic, balls, {})
        values = trace(formulas, balls, given)
        found = [ends(values[formula][0, 0]) for formula in formulas]
    result = []
    for formula, value in zip(formulas, found, strict=True):
        is_candidate = value and rational(formula) is None and value.width < _TINY
        if value and is_candidate and value.holds(guess := value.mid.limit_denominator(10**20)) and has_text(guess):
            with suppress(NotProved):
                by_algebra(Zero(build.sub(formula, guess), Domain((ORIGIN,))), AUTO)
                formula = build.const(guess)
        result.append(formula)
    return result
