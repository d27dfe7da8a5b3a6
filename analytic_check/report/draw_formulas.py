"""Pictures of formulas: Taylor coefficients as equations in the weights, and the two sides of a lemma."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import cycle
from typing import Any

import numpy as np
import sympy as sp
from contourpy import contour_generator
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from analytic_check.backends.choice import AUTO
from analytic_check.errors import require
from analytic_check.kernel import Claim, Field
from analytic_check.network import build
from analytic_check.network.formula import Comparison, Formula, comparisons
from analytic_check.network.graph import Node, substitute, symbols_in
from analytic_check.network.interpreter import run
from analytic_check.network.names import element_names
from analytic_check.numbers import Interval
from analytic_check.readers.sympy_view import is_small, to_sympy
from analytic_check.report.canvas import BLUE, FAINT, GREEN, GREY, INK, RED, Drawing, add_legend, panel
from analytic_check.report.draw_functions import log10, power_of_ten
from analytic_check.search.plain import sample
from analytic_check.theories.lemma import Lemma, read_statement, value_words
from analytic_check.theories.taylor import read_formulas

_LINES = [(BLUE, "-"), (RED, "--"), (INK, ":"), (GREEN, "-."), (GREY, "-")]
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_TAIL_BITS = 4_096
_RELATIONS: dict[str, Any] = {
    "=": np.isclose, "!=": np.not_equal, "<": np.less, "<=": np.less_equal, ">": np.greater, ">=": np.greater_equal
}  # fmt: skip


def equations(claims: Sequence[Claim], on: Interval | None) -> Iterator[Drawing]:
    """Each coefficient that is not 0, as a formula. With `on`, the curve in two weights on which it vanishes."""
    for claim in claims:
        statement = claim.statement
        require("exact" in statement and "direction" in statement, "each claim needs exact coefficients along a line")
        values, conditions = read_formulas(claim.problem, Field(statement, "statement"), statement["order"] + 1)
        require(all(map(is_small, values)), "a coefficient is too long to show")
        formulas = {k: formula for k, value in enumerate(values) if (formula := to_sympy(value, ())[0]) != 0}
        rows = [rf"c_{{{k}}} &= {sp.latex(sp.factor_terms(formula, clear=True))}" for k, formula in formulas.items()]
        text = r"$$\begin{aligned}" + r" \\ ".join(rows) + r"\end{aligned}$$" + "\n\n" if rows else ""
        if len(rows) < len(values):
            text += f"{'The other' if rows else 'All'} coefficients up to order {statement['order']} are zero. "
        given = [f"${sp.latex(to_sympy(g, ())[0])} {'>' if positive else '≠'} 0$" for g, positive in conditions]
        text += f"This holds where {' and '.join(given)}." * bool(given)
        yield Drawing(_curves(claim, {k: values[k] for k in formulas}, on) if on else None, text)


def weight_plane(claim: Claim, on: Interval) -> tuple[Figure, Any, dict[Node, Node]]:
    """Axes for the claim's two symbolic weights, and each tensor of them as elements of an input."""
    symbols = sorted(symbols_in(claim.problem.network), key=lambda node: node.attr[0])
    names = [name for node in symbols for name in element_names(*node.attr)]
    require(len(names) == 2, f"a plane of weights needs two without a value, and this claim has {len(names)}")
    ends = float(on.lo), float(on.hi)
    figure, axes = panel(4.6, 3.7, xlabel=names[0], ylabel=names[1], xlim=ends, ylim=ends)
    axes.locator_params(nbins=6)
    axes.grid(color=FAINT, linewidth=0.5)
    x = build.inputs(2)
    return figure, axes, {node: x if node.size == 2 else build.element(x, i) for i, node in enumerate(symbols)}


def zero_curve(axes: Any, f: Node, on: Interval, **style: Any) -> bool:
    """Draws where a function of two inputs changes sign without a pole, and tells whether there is such a place."""
    side = np.linspace(float(on.lo), float(on.hi), 400)
    values = sample(f, np.stack(np.meshgrid(side, side), -1).reshape(-1, 2)).reshape(400, 400)
    drawn = False
    for line in map(np.asarray, contour_generator(side, side, np.ma.masked_invalid(values)).lines(0)):
        # Beside a zero |f| is small compared with its values some cells away, and beside a pole it is large.
        offsets = 3 * (side[1] - side[0]) * np.array([[1, 0], [-1, 0], [0, 1], [0, -1]])
        around = np.max([np.abs(sample(f, line + offset)) for offset in offsets], axis=0)
        is_zero = np.abs(sample(f, line)) <= around / 2
        axes.plot(*np.where(is_zero, line, np.nan).T, **style)
        drawn |= bool(is_zero.any())
    return drawn


def _curves(claim: Claim, coefficients: dict[int, Node], on: Interval) -> Figure:
    figure, axes, as_inputs = weight_plane(claim, on)
    for (k, value), (colour, dashes) in zip(coefficients.items(), cycle(_LINES)):
        if zero_curve(axes, substitute(value, as_inputs), on, color=colour, ls=dashes):
            axes.plot([], [], color=colour, ls=dashes, label=f"c{str(k).translate(_SUBSCRIPTS)} = 0")
    add_legend(figure, 3)
    return figure


def lemma(claims: Sequence[Claim], on: Interval, tail: Interval | None) -> Iterator[Figure]:
    """The sides of a lemma in one variable. With `tail`, how far apart they are there, on a logarithmic scale."""
    for claim in claims:
        stated = read_statement(claim.problem, Field(claim.statement, "statement"))
        parts = list(comparisons(stated.lemma))
        require(len(stated.variables) == 1, "the lemma needs exactly one variable")
        require(all(part.residual.size == 1 for part in parts), "the lemma must compare numbers, not vectors")
        figure = Figure(figsize=(7.2 if tail else 5.4, 4), layout="constrained")
        near, *far = figure.subplots(1, 2 if tail else 1, squeeze=False)[0]
        _sides(near, stated, parts, on)
        if tail:
            _gaps(far[0], stated, parts, tail)
        for axes in figure.axes:
            axes.set_xlabel(stated.variables[0])
            axes.locator_params(axis="x", nbins=5)
            axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.2))
        yield figure


def _sides(axes: Any, stated: Lemma, parts: list[Comparison], on: Interval) -> None:
    t = np.linspace(float(on.lo), float(on.hi), 601)
    sides = dict.fromkeys(side for part in parts for side in (part.left, part.right))
    for side, (colour, dashes) in zip(sides, cycle(_LINES)):
        axes.plot(t, sample(side, t[:, None])[:, 0], color=colour, ls=dashes, label=_label(side, stated))
    if not (met := _hypotheses_met(stated, t)).all():
        whole = axes.get_xaxis_transform()
        axes.fill_between(t, 0, 1, where=~met, transform=whole, color=FAINT, lw=0, label="outside the hypotheses")
    if stated.counterexample and t[0] <= (point := sample(stated.counterexample[0], t[:1, None])[0, 0]) <= t[-1]:
        axes.axvline(point, color=INK, linewidth=1, label="counterexample")


def _gaps(axes: Any, stated: Lemma, parts: list[Comparison], tail: Interval) -> None:
    """In balls, since far out the two sides are equal as floats."""
    points = [tail.lo + (tail.hi - tail.lo) * Fraction(i, 80) for i in range(81)]
    t, every = np.array(points, dtype=float), []
    for part, (colour, dashes) in zip(parts, cycle([(GREEN, "-"), (GREY, "--"), (INK, ":")])):
        with AUTO.at(_TAIL_BITS) as balls:
            values = (run(part.residual, balls, {build.inputs(1): balls.boxes([(Interval(x, x),)])}) for x in points)
            ends = [next(iter(balls.ends(value))) for value in values]
        sizes = np.array([log10(abs(e.lo)) if e and e.lo * e.hi > 0 else np.nan for e in ends])
        every.append(np.where(_hypotheses_met(stated, t), sizes, np.nan))
        label = f"{_label(part.left, stated, 16)} to {_label(part.right, stated, 16)}" if parts[1:] else "the two sides"
        axes.plot(t, every[-1], color=colour, ls=dashes, label=label)
    require(np.isfinite(every).any(), "on the tail, the sides are equal or undefined, or the hypotheses fail")
    axes.yaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
    axes.yaxis.set_major_formatter(lambda tick, _: power_of_ten(tick))
    axes.set_ylabel("distance, on the tail")
    axes.grid(axis="y", color=FAINT, linewidth=0.5)


def _label(side: Node, stated: Lemma, length: int = 34) -> str:
    words = value_words(side, stated.variables)
    # matplotlib leaves a label out of the legend if it starts with an underscore.
    return " " * words.startswith("_") + (words if len(words) <= length else f"{words[: length - 1]}…")


def _hypotheses_met(stated: Lemma, t: np.ndarray) -> np.ndarray:
    def holds(formula: Formula) -> np.ndarray:
        if isinstance(formula, Comparison):
            sides = (sample(side, t[:, None]) for side in (formula.left, formula.right))
            return _RELATIONS[formula.relation](*sides).all(axis=1)
        parts = np.array(list(map(holds, formula.parts)))
        if formula.name in ("not", "=>"):
            parts[0] = ~parts[0]
        return np.asarray(parts.all(axis=0) if formula.name == "and" else parts.any(axis=0))

    return np.all([np.ones(len(t), bool), *map(holds, stated.hypotheses)], axis=0)
