"""How far a formula is from true, as plain constraints: `and` takes the worst of its parts, and `or` the best."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce

from analytic_check.network import build
from analytic_check.network.activations import absolute
from analytic_check.network.formula import Comparison, Connective, Formula
from analytic_check.network.graph import Node
from analytic_check.network.problem import RELATIONS, Constraint, Problem

_CLOSED = {"<": "<=", ">": ">="}
_CONTRARY = {"=": "!=", "!=": "=", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}


def problem_with(network: Node, inputs: int, parts: Sequence[Constraint | Formula]) -> Problem:
    """All of the parts must hold. It has a formula only if plain constraints cannot say that."""
    if all(isinstance(part, Constraint) or _is_plain(part) for part in parts):
        return Problem(network, inputs, closed(parts))
    formulas = tuple(map(as_formula, parts))
    return Problem.of_formula(network, inputs, formulas[0] if len(formulas) == 1 else Connective("and", formulas))


def as_formula(part: Constraint | Formula) -> Formula:
    return Comparison(part.residual, part.relation, build.const(0)) if isinstance(part, Constraint) else part


def _is_plain(formula: Formula) -> bool:
    if isinstance(formula, Comparison):
        return formula.relation in RELATIONS
    return formula.name == "and" and all(map(_is_plain, formula.parts))


def closed(parts: Sequence[Constraint | Formula]) -> tuple[Constraint, ...]:
    """Constraints with the same violation. They allow the equality that a strict relation rules out."""
    return tuple(each for part in parts for each in ([part] if isinstance(part, Constraint) else _closed(part, True)))


def violation_of(problem: Problem) -> Problem:
    return replace(problem, constraints=closed([problem.formula]), formula=None) if problem.formula else problem


def _closed(formula: Formula, truth: bool) -> Iterator[Constraint]:
    if isinstance(formula, Comparison):
        f, relation = formula.residual, formula.relation if truth else _CONTRARY[formula.relation]
        if relation == "!=":
            yield Constraint(absolute(f), ">=")
        elif truth or f.size == 1:
            yield Constraint(f, _CLOSED.get(relation, relation))
        else:
            yield _best([[Constraint(build.element(f, i), _CLOSED.get(relation, relation))] for i in range(f.size)])
    elif formula.name == "not":
        yield from _closed(formula.parts[0], not truth)
    else:
        truths = (not truth, truth) if formula.name == "=>" else (truth,) * len(formula.parts)
        parts = [list(_closed(*pair)) for pair in zip(formula.parts, truths, strict=True)]
        if (formula.name == "and") == truth:
            yield from (constraint for part in parts for constraint in part)
        else:
            yield _best(parts)


def _best(alternatives: Sequence[Sequence[Constraint]]) -> Constraint:
    def excess(constraints: Sequence[Constraint]) -> Node:
        signed = [{"=": absolute, ">=": build.neg, "<=": build.as_node}[c.relation](c.residual) for c in constraints]
        return reduce(build.maximum, (build.element(f, i) for f in signed for i in range(f.size)))

    return Constraint(reduce(build.minimum, map(excess, alternatives)), "<=")
