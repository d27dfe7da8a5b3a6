"""Points at which a condition may hold, simplest first. The kernel checks each one that is used."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import chain, islice, product

import numpy as np

from analytic_check import budget
from analytic_check.errors import InputError, NotProved
from analytic_check.network import build, calculus
from analytic_check.network.graph import Node, rational, rewrite, walk
from analytic_check.numbers import REALS, Box, Interval
from analytic_check.search.lemma.quotients import Quotients, affine_in
from analytic_check.search.lemma.samples import ROUND, Samples, may_hold, sign_at
from analytic_check.search.lemma.terms import approximately, is_constant, is_small, tidied, used
from analytic_check.search.plain import sample
from analytic_check.search.points import simplest
from analytic_check.theories.lemma import (
    DEFINED,
    NEGATIVE,
    POSITIVE,
    UNDEFINED,
    ZERO,
    All,
    Atom,
    Condition,
    atoms_of,
    replaced,
    rewritten,
)

_STARTS, _OFFSPRING, _GENERATIONS = 6, 48, 40
_FAR = (10, 30, 100, 300, 1000, 3000, 10**4, 10**6, 10**9, 10**15, 10**30, 10**100, 10**400)
_BITS = 4096
_NEAR = Fraction(1, 10**6)


def points_meeting(
    condition: Condition, inputs: int, thorough: bool, hints: Sequence[tuple[Node, ...]] = ()
) -> Iterator[tuple[Node, ...]]:
    """Each is a constant for every input."""
    names = [build.element(build.inputs(inputs), i) for i in range(inputs)]
    seen: set[tuple[Node, ...]] = set()
    for point in chain(hints, _candidates(condition, names, thorough, 0)):
        budget.tick()
        if point not in seen:
            seen.add(point)
            with suppress(InputError):
                is_real = may_hold(All(tuple(Atom(value, DEFINED) for value in point)), build.const(0), 128)
                if is_real and may_hold(condition, build.concat(point), _BITS):
                    yield tuple(map(_elementary, point))


def _candidates(condition: Condition, names: list[Node], thorough: bool, depth: int) -> Iterator[tuple[Node, ...]]:
    samples = Samples(_box(condition, names))
    rows = np.flatnonzero(samples.meeting([condition]))
    rounded = sorted(
        rows[rows < ROUND], key=lambda row: sum(abs(x) + (x % 1 > 0) - (x > 0) / 8 for x in samples.points[row])
    )
    yield from (tuple(build.const(Fraction(x)) for x in samples.points[row]) for row in rounded[:8])
    for row in sorted(rows[rows >= ROUND], key=lambda row: abs(np.log(abs(samples.points[row]) + 1e-300)).sum())[:3]:
        yield from _snapped(samples.points[row])
    atoms = list(atoms_of(condition))
    equations = [atom.f for atom in _conjuncts(condition) if atom.signs & DEFINED == ZERO and used(names, atom.f)]
    for f in equations[:1] if depth < len(names) else ():
        yield from _on_zeros_of(f, condition, names, thorough, depth)
    peaks = _climbed(condition, samples) if used(names, *(atom.f for atom in atoms)) else []
    for point in peaks[: None if thorough else 2]:
        yield from _snapped(point)
        yield from islice(product(*map(_closed_forms, point)), 16 if thorough else 2)
    if thorough:
        yield from islice(_far_out(condition, names), 400 >> 2 * depth)
        hazards = [node.args[0] for node in walk(*(atom.f for atom in atoms)) if calculus.needs_no_zero(node)]
        for f in dict.fromkeys([*hazards, *(atom.f for atom in atoms if atom.signs & ZERO)]) if depth < 2 else ():
            if f.size == 1 and f not in equations[:1]:
                yield from _on_zeros_of(f, condition, names, thorough, depth)
        # Where a function only touches 0, its slopes are 0 too.
        for f in (atom.f for atom in atoms if atom.signs & ZERO and is_small(atom.f)) if depth < 2 else ():
            for name in used(names, f)[1:][-1:]:
                slope = calculus.derivative(f, {name: build.const(1)})
                yield from _on_zeros_of(slope, condition, names, thorough, depth)


def _conjuncts(condition: Condition) -> Iterator[Atom]:
    if isinstance(condition, Atom):
        yield condition
    elif isinstance(condition, All):
        for part in condition.parts:
            yield from _conjuncts(part)


def _box(condition: Condition, names: Sequence[Node]) -> Box:
    """Near to the bounds that the condition puts on single variables."""
    box = dict.fromkeys(names, REALS)
    for atom, name in product(_conjuncts(condition), names):
        line = used(list(names), atom.f) == [name] and is_small(atom.f) and affine_in(atom.f, name)
        if line and not atom.signs & UNDEFINED and math.isfinite(root := approximately(line[1])):
            end, (lo, hi) = rational(line[1]) or Fraction(root), box[name]
            below, above = (NEGATIVE, POSITIVE) if approximately(line[0]) > 0 else (POSITIVE, NEGATIVE)
            side = Interval(lo if atom.signs & below else max(lo, end), hi if atom.signs & above else min(hi, end))
            box[name] = side if side.lo <= side.hi else box[name]
    return tuple(box.values())


def _snapped(point: np.ndarray) -> Iterator[tuple[Node, ...]]:
    """Short numbers first."""
    exact = [Fraction(x) for x in point]
    for denominator in (1, 4, 12):
        yield tuple(
            build.const(x.limit_denominator(denominator) if abs(x) < 100 else Fraction(f"{float(x):.1g}"))
            for x in exact
        )
    for digits in (1, 2, 3, 4, 6, 9, 12, 17):
        yield tuple(build.const(Fraction(f"{x:.{digits}g}")) for x in point)
        if digits == 4:
            yield tuple(build.const(simplest(Interval(x - _NEAR, x + _NEAR))) for x in exact)


def _margin(condition: Condition, points: np.ndarray) -> np.ndarray:
    """About how well each point meets the condition: above 0 if it does."""
    if not isinstance(condition, Atom):
        parts = np.array([_margin(part, points) for part in condition.parts]).reshape(-1, len(points))
        return parts.min(axis=0, initial=np.inf) if isinstance(condition, All) else parts.max(axis=0, initial=-np.inf)
    values, signs = sample(condition.f, points)[:, 0], condition.signs & DEFINED
    if is_constant(condition.f) or signs in (DEFINED, 0):
        return np.full(len(points), np.inf)
    margin = {NEGATIVE: -values, POSITIVE: values, 0: -abs(values)}.get(signs & ~ZERO, abs(values))
    return np.nan_to_num(margin, nan=-np.inf, posinf=1e300, neginf=-np.inf)


def _climbed(condition: Condition, samples: Samples) -> list[np.ndarray]:
    """Local maxima of the margin, by random steps of all sizes from the best samples of several sizes."""
    random, points = np.random.default_rng(0), samples.points
    margins, sizes = _margin(condition, points), abs(points).max(axis=1)
    rows = [
        int(np.where(sizes <= most, margins, -np.inf).argmax())
        for most in np.quantile(sizes, np.linspace(0.2, 1, _STARTS))
    ]
    best = points[list(dict.fromkeys(rows))]
    scale = np.full((len(best), 1, 1), 0.3)
    for _ in range(_GENERATIONS):
        budget.tick()
        shape = (len(best), _OFFSPRING, points.shape[1])
        factors = np.exp(random.normal(0, 1.5, (*shape[:2], 1)))
        moves = (
            random.normal(0, 1, shape) * factors * scale * (abs(best[:, None]) + 0.1) * (random.random(shape) < 0.85)
        )
        moves[:, 0], factors[:, 0] = 0, 0.3
        tried = np.clip(best[:, None] + moves, -1e300, 1e300)
        chosen = np.arange(len(best)), _margin(condition, tried.reshape(-1, shape[2])).reshape(shape[:2]).argmax(axis=1)
        best, scale = tried[chosen], np.minimum(scale * factors[chosen][:, None] ** 0.7, 1)
    return list(best[np.argsort(-_margin(condition, best), kind="stable")])


def _far_out(condition: Condition, names: list[Node]) -> Iterator[tuple[Node, ...]]:
    """Very large values, and ones very near to 0 or to an end, where floats see nothing."""
    box = _box(condition, names)
    usual = [side.mid if side.width < math.inf else min(max(Fraction(1), side.lo + 1), side.hi - 1) for side in box]
    for size, sign in product(_FAR, (1, -1)):
        for axis, side in enumerate(box):
            ends = [end for end in (0, 1, *side) if not isinstance(end, float)]
            for x in dict.fromkeys([Fraction(sign * size), *(end + Fraction(sign, size) for end in ends)]):
                if side.holds(x):
                    yield tuple(map(build.const, [*usual[:axis], x, *usual[axis + 1 :]]))
        yield (build.const(sign * size),) * len(names)


def _closed_forms(x: float) -> list[Node]:
    """Short exact constants that are near to x, or else a short number."""
    if not math.isfinite(x):
        return []
    if not 1e-6 < abs(x) < 50:
        return [build.const(Fraction(f"{x:.3g}") if abs(x) > 1 else 0)]
    sign = 1 if x > 0 else -1
    forms = [
        (x, build.as_node),
        (x * x, lambda q: build.mul(sign, build.sqrt(q))),
        (x / math.pi, lambda q: build.div(build.mul(q.numerator, build.PI), q.denominator)),
        (math.log(abs(x)), lambda q: build.mul(sign, build.apply("exp", q))),
        *((math.exp(k * x), lambda q, k=k: build.div(build.apply("log", q), k)) for k in (1, 2)),
        (x**3, lambda q: build.mul(sign, build.power(abs(q), Fraction(1, 3)))),
        (math.tan(x), lambda q: build.apply("atan", q)),
    ]
    found = [
        form(q)
        for value, form in forms
        if abs((q := Fraction(value).limit_denominator(60)) - value) < 1e-6 and 0 < abs(q) < 1e4
    ]
    return found[:2] or [build.const(Fraction(f"{x:.2g}"))]


def _on_zeros_of(
    f: Node, condition: Condition, names: list[Node], thorough: bool, depth: int
) -> Iterator[tuple[Node, ...]]:
    """Solve f = 0 for one variable, and look for the others."""
    for name in reversed(used(names, f)) if is_small(f) else ():
        with suppress(InputError, NotProved):
            for value in islice(_solutions(tidied(f), build.const(0), name), 4):
                rest = rewritten(_given_zero(condition, f), {name: value})
                for point in islice(_candidates(rest, names, thorough, depth + 1), 120):
                    solved = replaced(value, dict(zip(names, point, strict=True)))
                    yield tuple(solved if other == name else x for other, x in zip(names, point, strict=True))


def _given_zero(condition: Condition, f: Node) -> Condition:
    if isinstance(condition, Atom):
        return All(()) if condition.f == f and condition.signs & ZERO else condition
    return type(condition)(tuple(_given_zero(part, f) for part in condition.parts))


_INVERSES = {
    "exp": lambda y: build.apply("log", y),
    "log": lambda y: build.apply("exp", y),
    "tanh": lambda y: build.div(build.apply("log", build.div(build.add(1, y), build.sub(1, y))), 2),
    "sigmoid": lambda y: build.apply("log", build.div(y, build.sub(1, y))),
    "softplus": lambda y: build.apply("log", build.sub(build.apply("exp", y), 1)),
    "atan": lambda y: build.div(build.apply("sin", y), build.apply("cos", y)),
    "sin": lambda y: _arcsine(y),
    "cos": lambda y: build.sub(build.div(build.PI, 2), _arcsine(y)),
    "relu": lambda y: y,
}


def _arcsine(y: Node) -> Node:
    if (value := rational(y)) is not None and 2 * value in (-2, -1, 0, 1, 2):
        return build.div(build.mul(1 if value > 0 else -1, build.PI), 2 if abs(value) == 1 else 6) if value else y
    return build.apply("atan", build.div(y, build.sqrt(build.sub(1, build.power(y, 2)))))


def _solutions(f: Node, value: Node, name: Node) -> Iterator[Node]:
    """Of f = value, if f has factors of degree 1 or 2, or pure powers, in one part that holds the variable."""
    if f == name:
        yield value
    elif f.op == "apply" and f.attr in _INVERSES:
        inner = _INVERSES[f.attr](value)
        others = {"sin": [build.sub(build.PI, inner)], "cos": [build.neg(inner)]}.get(f.attr, [])
        for argument in (inner, *others):
            yield from _solutions(f.args[0], argument, name)
    elif f.op == "power" and f.attr.denominator > 1:
        yield from _solutions(f.args[0], build.power(value, 1 / f.attr), name)
    elif f.op in ("add", "mul", "power"):
        view = Quotients([difference := build.sub(f, value)])
        for factor, _ in view.of(difference)[0].factor()[1]:
            parts = [g for g in view.occurring(factor) if name in walk(g)]
            for root in _roots(view, view.coefficients(factor, parts[0])) if len(parts) == 1 and parts != [f] else ():
                yield from _solutions(parts[0], root, name)


def _roots(view: Quotients, coefficients: list) -> Iterator[Node]:
    c, *middle, a = coefficients
    if not any(middle):
        ratio, exponent = build.div(view.graph(-c), view.graph(a)), Fraction(1, len(middle) + 1)
        yield build.power(ratio, exponent)
        yield from [build.neg(build.power(ratio if len(middle) % 2 else build.neg(ratio), exponent))] * bool(middle)
    elif len(middle) == 1:
        root = build.sqrt(view.graph(middle[0] ** 2 - 4 * a * c))
        for signed in (root, build.neg(root)):
            yield build.div(build.add(view.graph(-middle[0]), signed), view.graph(2 * a))


def _elementary(value: Node) -> Node:
    """As a short closed form if it is one, and in functions that sympy has too."""

    def rebuilt(node: Node, args: tuple[Node, ...]) -> Node:
        if node.op == "apply" and node.attr in ("sigmoid", "softplus"):
            grown = build.add(1, build.apply("exp", args[0]))
            return build.apply("log", grown) if node.attr == "softplus" else build.sub(1, build.div(1, grown))
        return node.with_args(args)

    for form in () if rational(value) is not None else (build.const(0), *_closed_forms(approximately(value))):
        if sign_at(build.sub(value, form), build.const(0), _BITS) == ZERO:
            return form
    return tidied(rewrite(value, rebuilt))
