"""Signs by the tactic `interval`. Each goal is first enclosed here, in the same formula and with more rounding."""

import math
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

import numpy as np

from analytic_check import budget, limits
from analytic_check.backends.choice import AUTO
from analytic_check.backends.reals import ends
from analytic_check.export.coq import printing, signs
from analytic_check.export.coq.script import Script
from analytic_check.export.coq.terms import (
    ONE,
    ZERO,
    Operand,
    Skipped,
    Term,
    TooLarge,
    apply,
    compare,
    fold,
    number,
    variable,
    variables_in,
    walk,
)
from analytic_check.numbers import Interval

Range = tuple[np.ndarray, np.ndarray]  # on each cell; NaN where nothing is known

_OUTSIDE = ("erfc", "heaviside", "if_positive", "real_power", "variable")  # what `interval` sees as a variable
_SLACK = 1e-13  # relative, for each operation
_HUGE = 1e290  # past which a float may have overflowed
_BITS = (70, 140, 280, 560, 1120)
_ERFC_BITS = (14, 30, 60, 90, 140)
_SPARE_BITS = 30
_FARTHEST = 40  # argument of erfc
_ERFC_RATE = (
    "13.253877076538",
    "690.537516467758",
    "64.975431763245",
    "0.488114871456",
    "16.888236765053",
    "3.257765482128",
    "35.099084441512",
)
_ERROR, _ERFC_ERROR = variable("error"), 3e-7  # of `almost_erfc` in Erfc.v
_MOST_DEPTH = 60
_MOST_TREE = 300_000
_FEW_CELLS = 300
_SECONDS_PER_CALL, _SECONDS_PER_NODE, _SECONDS_PER_OPERATION = 0.015, 1e-4, 4e-6


def elementary(root: Term) -> Term:
    """What `interval` sees once the names of Definitions.v are unfolded."""

    def unfolded(term: Term, args: list[Term]) -> Term:
        match term.op, args:
            case "sigmoid", [x]:
                return ONE / (ONE + apply("exp", -x))
            case "softplus", [x]:
                return apply("ln", ONE + apply("exp", x))
            case "tanh", [x]:
                return ONE - number(2) / (ONE + apply("exp", number(2) * x))
            case "relu", [x]:
                return (x + apply("Rabs", x)) / 2
            case "atom", [x]:
                return x
        return term.with_args(args) if args else term

    return fold(root, unfolded, _is_outside)


def _without_erfc(root: Term) -> Term:
    """As the tactic of that name leaves it. One variable stands for all the errors, since none is ever divided."""

    def near(term: Term, args: list[Term]) -> Term:
        if term.op != "erfc":
            return term.with_args(args)
        s, (a, b, c, d, e, f, g) = args[0] ** 2, map(number, map(Fraction, _ERFC_RATE))
        rate = a - b / (s + c) - (d * s + e) / ((s + f) ** 2 + g)
        return number(2) / (ONE + apply("exp", args[0] * rate)) + _ERROR

    return fold(root, near)


def _is_outside(term: Term) -> bool:
    return term.op in _OUTSIDE


def by_intervals(script: Script, relation: Term) -> str:
    term, wanted = signs.as_sign(relation)
    free = variables_in(term)
    seen = elementary(_without_erfc(term) if free else term)
    if seen.size > _MOST_TREE:
        raise TooLarge(f"an export is limited to {_MOST_TREE:,} operations in a formula that is written out in full")
    if any(part.op in _OUTSIDE[1:-1] for part in walk(term)) or not all(x in script.bounds for x in free):
        raise Skipped("intervals need a bounded box, and a formula without branches")
    sign, tactic, seconds = _on_box(script, seen, wanted) if free else _at_point(script, seen, wanted)
    strict = signs.as_relation(term, frozenset([sign]))
    signs.learn(script, strict, run(script, strict, tactic, seconds))
    return signs.by_signs(script, relation)


def run(script: Script, goal: Term, tactic: str, seconds: float = 0) -> str:
    """Unfolds the goal, and keeps only the bounds of what is left whole."""
    script.text(goal)
    is_on_box = bool(variables_in(goal))

    def is_whole(part: Term) -> bool:
        return _is_outside(part) and not (is_on_box and part.op == "erfc")

    parts = list(walk(goal, stop=is_whole))
    kept = " ".join(script.bounds[part][2] for part in parts if is_whole(part))
    names = " ".join(script.names[part] for part in parts if part in script.names and not is_whole(part))
    tactic = "without_erfc; " * any(part.op == "erfc" and is_on_box for part in parts) + tactic
    seconds += _SECONDS_PER_CALL + _SECONDS_PER_NODE * elementary(_without_erfc(goal) if is_on_box else goal).size
    return script.have(
        goal, f"cbv [{names} sigmoid softplus tanh relu]; clear{f' - {kept}' * bool(kept)}; {tactic}", seconds
    )


def enclosure(term: Term, bits: int, bounds: Mapping[Term, tuple] = {}) -> Interval | None:
    """By Arb. Each part that `interval` leaves whole must have bounds."""
    reals = AUTO.reals

    def ball(part: Term, args: list[Any]) -> Any:
        match part.op, args:
            case _ if part in bounds:
                return reals.between(*bounds[part][:2])
            case "number", _:
                return reals.exact(part.attr)
            case "PI", _:
                return reals.pi()
            case (("+" | "-") as op, [a, b]):
                return a + b if op == "+" else a - b
            case (("*" | "/") as op, [a, b]):
                return a * (b if op == "*" else reals.power(b, Fraction(-1)))
            case "neg", [a]:
                return -a
            case "Rabs", [a]:
                return reals.apply("relu", a) + reals.apply("relu", -a)
            case (("^" | "sqrt") as op, [a]):
                return reals.power(a, Fraction(part.attr) if op == "^" else Fraction(1, 2))
            case op, [a]:
                return reals.apply("log" if op == "ln" else op, a)
        return reals.nan

    with reals.precision(bits):
        return ends(fold(elementary(term), ball, _is_outside))


def value(constant: Term, bits: int) -> Fraction:
    """To so many bits after the point. It is 0 if that is as near."""

    def at(precision: int) -> Interval | None:
        bounds: dict[Term, tuple] = {}
        for part in (part for part in walk(constant) if _is_outside(part) and part.args):
            if not (x := enclosure(part.args[0], precision, bounds)):
                return None
            if part.op == "erfc":
                with AUTO.reals.precision(precision):
                    found = ends(AUTO.reals.apply("erfc", AUTO.reals.between(*x)))
            else:
                found = enclosure(branches(part)[x.lo <= 0], precision, bounds)
            if found:
                bounds[part] = found
        return enclosure(constant, precision, bounds)

    for precision in (bits + 64, 2 * bits + 400):
        if (found := at(precision)) and found.width * 2**bits < 1:
            return Fraction(0) if found.holds(Fraction(0)) else found.mid
    raise Skipped("intervals do not show the value of a constant")


def branches(choice: Term) -> tuple[Term, ...]:
    """Its value where its first argument is positive, and elsewhere."""
    power = apply("exp", choice.args[-1] * apply("ln", choice.args[0])), ZERO
    return {"heaviside": (ONE, ZERO), "real_power": power}.get(choice.op, choice.args[1:])


def by_enclosure(script: Script, goal: Term) -> str:
    """That a constant lies between two numbers, in one call."""
    match goal.args:
        case Term(op="<=", args=(Term(op="number") as lo, x)), Term(op="<=", args=(y, Term(op="number") as hi)):
            if x is y and x.size < _MOST_TREE and not any(map(_is_outside, walk(x))):
                below, above = ranges(elementary(x), {})
                if below > _float(lo.attr) and above < _float(hi.attr):
                    return run(script, goal, "interval")
                for bits in _BITS:
                    if (found := enclosure(x, bits)) and lo.attr < found.lo and found.hi < hi.attr:
                        return run(script, goal, f"interval with (i_prec {bits + _SPARE_BITS})", x.size * 1e-6 * bits)
    raise Skipped


def _at_point(script: Script, term: Term, wanted: signs.Signs) -> tuple[int, str, float]:
    parts = list(walk(term))
    errors = [part for part in parts if part.op == "erfc"]
    if not errors:
        lo, hi = ranges(term, {})
        if (sign := int(lo > 0) - int(hi < 0)) in wanted - {0}:
            return sign, "interval", 0

    def sign_at(bits: int) -> int:
        for part in errors:
            _bound_erfc(script, part, bits)
        found = enclosure(term, bits + _SPARE_BITS * bool(errors), script.bounds)
        if not found or found.holds(Fraction(0)):
            raise Skipped
        return 1 if found.lo > 0 else -1

    for bits in _ERFC_BITS if errors else _BITS:
        if shown := script.attempt(sign_at, bits):
            if shown not in wanted:
                break
            return shown, f"interval with (i_prec {bits + _SPARE_BITS * (1 + bool(errors))})", len(parts) * 1e-5 * bits
    raise Skipped("intervals do not show the sign of a constant")


def _bound_erfc(script: Script, term: Term, bits: int) -> None:
    """To about so many bits after the point, from its integral at two numbers around the argument."""
    if script.memory.get(("erfc", term), 0) >= bits:
        return
    (x,), unit, reals = term.args, Fraction(1, 1 << bits), AUTO.reals
    if not (near := enclosure(x, bits + _SPARE_BITS, script.bounds)):
        raise Skipped
    around = (near.lo // unit - 1) * unit, (near.hi // unit + 2) * unit
    inside = run(script, between(around[0], x, around[1]), f"interval with (i_prec {bits + 2 * _SPARE_BITS})")
    limits, proofs = [], []
    for end, side in ((around[1], -1), (around[0], 1)):
        with reals.precision(2 * bits + _SPARE_BITS):
            value = ends(reals.apply("erfc", reals.exact(end)))
        if not value or abs(end) > _FARTHEST:
            raise Skipped
        limits.append((round(value.mid / unit) + 2 * side) * unit)
        goal = printing.text(compare(apply("erfc", end), "<=" if side > 0 else ">=", limits[-1]))
        options = "" if bits < 32 else f"i_prec {bits + 20}, i_degree {bits // 4}, "
        script.spend(0.03 + (bits >= 32) * bits**2 * 6e-5 * max(1.0, abs(float(end))))
        proofs.append(script.fresh())
        script.do(f"assert ({proofs[-1]} : {goal}) by (clear; unfold erfc; integral with ({options}i_fuel 400))")
    proof = f"(erfc_between {inside} {' '.join(proofs)})"
    script.bounds[term] = limits[0], limits[1], script.note(between(limits[0], term, limits[1]), proof)
    script.memory["erfc", term] = bits


def between(lo: Operand, term: Term, hi: Operand) -> Term:
    return Term("and", (compare(lo, "<=", term), compare(term, "<=", hi)))


def _on_box(script: Script, term: Term, wanted: signs.Signs) -> tuple[int, str, float]:
    leaves = [x for x in variables_in(term) if x is not _ERROR]
    box = {x: (_float(script.bounds[x][0]), _float(script.bounds[x][1])) for x in leaves}
    lo, hi = ranges(term, {x: (np.array((a + b) / 2),) * 2 for x, (a, b) in box.items()})
    if (sign := int(lo > 0) - int(hi < 0)) not in wanted - {0}:
        raise Skipped("intervals in double precision do not show the sign")
    axes = [x for x in leaves if box[x][0] < box[x][1] and ("whole", x) not in script.memory]
    names, operations = [x.attr for x in axes], len(list(walk(term)))
    each = operations * _SECONDS_PER_OPERATION * (3 if len(axes) == 1 else 1)  # with a derivative
    most = min(script.most_cells, int((limits.COQ_SECONDS - script.seconds) / each))
    cells, depth = _bisected(term if sign > 0 else -term, box, axes, most)
    if not depth:
        return sign, "interval", 0
    # Coq's cells may differ from these by rounding, and then it needs another round of bisections.
    halving = f"{', '.join(f'i_bisect {name}' for name in names)}, i_depth {depth + 2 * len(axes) + 1}"
    if len(axes) > 1:
        return sign, f"interval with ({halving})", cells * each
    tactic = f"interval with (i_autodiff {names[0]}, {halving})"
    if cells > _FEW_CELLS:
        tactic = (
            f"first [interval with (i_taylor {names[0]}, i_bisect {names[0]}, i_depth {min(depth, 10)}) | {tactic}]"
        )
    return sign, tactic, cells * each


def _bisected(term: Term, box: Mapping[Term, tuple[float, float]], axes: list[Term], most: int) -> tuple[int, int]:
    """How many cells show that the term is positive, and how deep they lie, if the axes are halved in turn."""
    cells = {x: (np.array([lo]), np.array([hi])) for x, (lo, hi) in box.items()}
    slope, count = _slope(term, axes[0]) if len(axes) == 1 else None, 0
    for depth in range(_MOST_DEPTH):
        budget.tick()
        lo, hi = ranges(term, cells)
        if slope and depth:
            (a, b), steepest = cells[axes[0]], np.abs(ranges(slope, cells)).max(axis=0)
            centre = ranges(term, {**cells, axes[0]: ((a + b) / 2,) * 2})[0]
            lo = np.where(np.isnan(lo), lo, np.fmax(lo, centre - steepest * (b - a) * 0.501))
        count, left = count + len(lo), ~(lo > 0)
        if not left.any():
            return count, depth
        if not axes or (hi <= 0).any() or count + 2 * left.sum() > most:
            break
        cells = {x: (np.repeat(a[left], 2), np.repeat(b[left], 2)) for x, (a, b) in cells.items()}
        a, b = cells[axes[depth % len(axes)]]
        a[1::2] = b[::2] = (a[::2] + b[::2]) / 2
    raise Skipped("Coq's intervals would need too many cells")


def _slope(root: Term, x: Term) -> Term | None:
    """By the formulas of `i_autodiff`. None at a kink, where it gives up."""

    def chain(term: Term, slopes: list[Term]) -> Term:
        if term is x or all(slope is ZERO for slope in slopes):
            return ONE if term is x else ZERO
        (a, b, *_), (p, q, *_) = term.args * 2, slopes * 2
        rules = {
            "+": lambda: p + q,
            "-": lambda: p - q,
            "*": lambda: p * b + q * a,
            "/": lambda: (p * b - q * a) / (b * b),
            "neg": lambda: -p,
            "^": lambda: p * (a ** max(term.attr - 1, 0) * term.attr),
            "exp": lambda: p * term,
            "ln": lambda: p / a,
            "sin": lambda: p * apply("cos", a),
            "cos": lambda: -p * apply("sin", a),
            "atan": lambda: p / (ONE + a**2),
            "sqrt": lambda: p / (term + term),
            "Rabs": lambda: p * (a / term),
        }
        return rules[term.op]()

    return fold(root, chain)


def _float(value: Fraction) -> float:
    return float(value) if abs(value) < 10**300 else math.nan


def ranges(root: Term, cells: Mapping[Term, Range]) -> Range:
    """Of an elementary term, in floats."""

    def widened(term: Term, args: list[Range]) -> Range:
        lo, hi = cells[term] if term in cells else _range(term, args)
        slack = _SLACK if term.op in ("exp", "ln", "sin", "cos", "atan", "^") else 1e-15
        lo, hi = np.minimum(lo, _HUGE), np.maximum(hi, -_HUGE)
        lo, hi = lo - np.abs(lo) * slack - 1 / _HUGE, hi + np.abs(hi) * slack + 1 / _HUGE
        is_known = lo <= hi
        lo, hi = np.where(lo < -_HUGE, -np.inf, lo), np.where(hi > _HUGE, np.inf, hi)
        return np.where(is_known, lo, np.nan), np.where(is_known, hi, np.nan)

    with np.errstate(all="ignore"):
        return fold(root, widened, cells.__contains__)


def _range(term: Term, args: list[Range]) -> Any:
    match term.op, args:
        case (("number" | "PI"), _):
            return (np.array(_float(term.attr) if term.op == "number" else math.pi),) * 2
        case "variable", _ if term is _ERROR:
            return np.array(-_ERFC_ERROR), np.array(_ERFC_ERROR)
        case "+", [(a, b), (c, d)]:
            return a + c, b + d
        case "-", [(a, b), (c, d)]:
            return a - d, b - c
        case "neg", [(a, b)]:
            return -b, -a
        case (("*" | "/"), [(a, b), (c, d)]):
            if term.op == "/":
                c, d = (np.where((c > 0) | (d < 0), 1 / end, np.nan) for end in (d, c))
            corners = np.broadcast_arrays(a * c, a * d, b * c, b * d)
            return np.min(corners, axis=0), np.max(corners, axis=0)
        case (("^" | "Rabs"), [(a, b)]):
            n = 1 if term.op == "Rabs" else term.attr
            if term.op == "Rabs" or n % 2 == 0:
                a, b = np.maximum(np.maximum(a, -b), 0), np.maximum(-a, b)
            return np.where(np.isnan(a), a, a**n), b**n
        case (("sin" | "cos"), [(a, b)]):
            # Past a few turns, Interval reduces an argument by doubling formulas, which lose digits.
            wave, error = getattr(np, term.op), _SLACK * (1 + np.abs(a)) ** 2
            centre, reach = wave((a + b) / 2), (b - a) / 2 + error
            reach = np.where((np.maximum(-a, b) > 6) & (b - a > 1), 2, reach)
            return np.maximum(centre - reach, -1), np.minimum(centre + reach, 1)
    function = {"exp": np.exp, "ln": np.log, "atan": np.arctan, "sqrt": np.sqrt}[term.op]
    error = _SLACK * (term.op in ("ln", "atan"))
    return function(args[0][0]) - error, function(args[0][1]) + error
