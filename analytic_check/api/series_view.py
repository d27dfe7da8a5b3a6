"""A Taylor series in sympy, in the user's own symbols. No verdict rests on it."""

from collections.abc import Sequence
from typing import Any

import sympy as sp

from analytic_check.api.enclosure import Enclosure
from analytic_check.api.network import Network, Residual
from analytic_check.kernel import Claim, Field, read_constant
from analytic_check.network import build
from analytic_check.network.graph import Node, symbols_in
from analytic_check.network.names import element_names
from analytic_check.readers.symbolic import variables_of
from analytic_check.readers.sympy_view import is_small, to_sympy
from analytic_check.readers.values import comes_from
from analytic_check.theories.taylor import Condition, is_axis
from analytic_check.wording.notation import line_parameter

Powers = Sequence[tuple[int, ...]]


class SeriesView:
    def __init__(self, claim: Claim, formulas: Sequence[Node], subject: Any) -> None:
        problem, statement = claim.problem, claim.statement
        self._names = {name for node in symbols_in(problem.network) for name in element_names(*node.attr)}
        network = subject.network if isinstance(subject, Residual) else subject
        own = variables_of(subject) if comes_from(subject, "sympy") else []
        own = [*network.inputs, *network.parameters] if isinstance(network, Network) else own
        self._parameters = [symbol for symbol in own if symbol.name in self._names]
        # Together they share their parts. Small ones go apart from the others, since only they are evaluated.
        small = set(filter(is_small, formulas))
        converted: dict[Node, Any] = {}
        for group in filter(None, (list(small), list(set(formulas) - small))):
            converted |= dict(zip(group, to_sympy(build.concat(group), (), self._parameters), strict=True))
        self.formulas = [converted[formula] for formula in formulas]
        self._inputs = [symbol for symbol in own if symbol.name not in self._names]
        if len(self._inputs) != problem.inputs:
            self._inputs = [self._fresh("x" if problem.inputs == 1 else f"x{i}") for i in range(problem.inputs)]
        self._at = [self._converted(build.as_node(read_constant(x))) for x in Field(statement["at"], "at").items()]
        if "direction" in statement and not is_axis(statement):
            self._inputs, self._at = [self._fresh(line_parameter(problem))], [sp.S.Zero]

    def _converted(self, formula: Node) -> Any:
        return to_sympy(formula, (), self._parameters)[0]

    def _fresh(self, name: str) -> Any:
        return self._fresh(f"{name}_") if name in self._names else sp.Symbol(name, real=True)

    def conditions(self, conditions: Sequence[Condition]) -> list[Any]:
        return [(sp.Gt if positive else sp.Ne)(self._converted(g), 0, evaluate=False) for g, positive in conditions]

    def polynomial(self, powers: Powers, enclosures: Sequence[Enclosure], digits: int) -> Any:
        coefficients = self.formulas or [_number(enclosure, digits) for enclosure in enclosures]
        return sp.Add(*(c * self._monomial(row) for row, c in zip(powers, coefficients, strict=True)))

    def _monomial(self, row: Sequence[int]) -> Any:
        return sp.Mul(*((x - a) ** n for x, a, n in zip(self._inputs, self._at, row, strict=True)))

    def latex(self, powers: Powers, conditions: Sequence[Condition]) -> str | None:
        """The series in rising powers, with its remainder."""
        # sympy copies a symbol's name into LaTeX as it stands.
        if not all(name.isidentifier() for name in (*self._names, *(x.name for x in self._inputs))):
            return None
        parts = [self._term(c, row) for row, c in zip(powers, self.formulas, strict=True) if c != 0]
        steps = [sp.latex(x - a) for x, a in zip(self._inputs, self._at, strict=True)]
        size = (
            rf"\lVert ({', '.join(steps)}) \rVert"
            if len(steps) > 1
            else rf"\left({steps[0]}\right)"
            if self._at[0]
            else steps[0]
        )
        parts.append(rf"O\left({size}^{{{sum(powers[-1]) + 1}}}\right)")
        series = parts[0] + "".join(f" {part}" if part.startswith("-") else f" + {part}" for part in parts[1:])
        given = r",\ ".join(map(sp.latex, self.conditions(conditions)))
        return rf"$\displaystyle h = {series}" + (rf" \quad \text{{if }} {given}" if given else "") + "$"

    def _term(self, coefficient: Any, row: Sequence[int]) -> str:
        if not any(row):
            return sp.latex(coefficient)
        sign, coefficient = ("- ", -coefficient) if coefficient.could_extract_minus_sign() else ("", coefficient)
        factors = (coefficient, self._monomial(row))
        return sign + r"\,".join(rf"\left({sp.latex(f)}\right)" if f.is_Add else sp.latex(f) for f in factors if f != 1)


def _number(enclosure: Enclosure, digits: int) -> Any:
    middle = sp.Rational(*((enclosure.lo + enclosure.hi) / 2).as_integer_ratio())
    return middle if enclosure.lo == enclosure.hi else sp.Float(middle, digits)
