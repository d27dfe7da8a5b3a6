"""A lemma's statement, and its JSON."""

from dataclasses import dataclass, replace

from analytic_check import limits
from analytic_check.errors import require
from analytic_check.kernel.claims import Json
from analytic_check.kernel.fields import Field
from analytic_check.kernel.graph_format import formula_json, graph_json, read_formula, read_function
from analytic_check.network.formula import CONNECTIVES, Formula, comparisons
from analytic_check.network.graph import Node, walk
from analytic_check.network.problem import Problem

_RESERVED = ("e", "pi", "π", *CONNECTIVES)


@dataclass(frozen=True)
class Lemma:
    variables: tuple[str, ...]  # the names of the inputs
    lemma: Formula
    hypotheses: tuple[Formula, ...] = ()
    counterexample: tuple[Node, ...] | None = None  # a constant for each input
    given: tuple["Lemma", ...] = ()  # others, each in its own variables, that are taken to be true

    def formulas_json(self) -> Json:
        return {
            "variables": list(self.variables),
            "lemma": formula_json(self.lemma),
            "assume": list(map(formula_json, self.hypotheses)),
        }

    def to_json(self) -> Json:
        point = self.counterexample and [graph_json(value) for value in self.counterexample]
        given = {"given": [other.formulas_json() for other in self.given]} if self.given else {}
        return {**self.formulas_json(), "verdict": "no" if point else "yes", "counterexample": point, **given}


def read_statement(problem: Problem, statement: Field) -> Lemma:
    """A lemma without variables has one input, which it does not name or use."""
    stated = _read_formulas(statement)
    require(not problem.notation, "a lemma names its own variables, so its subject has no names")
    require(max(len(stated.variables), 1) == problem.inputs, "each input needs a name")
    operations = {node.op for node in _nodes(stated)}
    require(stated.variables or "input" not in operations, "each input needs a name")
    require("y" not in stated.variables or "call" not in operations, "y names both a variable and the network's output")
    if statement["verdict"].text(("yes", "no")) == "yes":
        require(statement["counterexample"].is_null(), "a true lemma has no counterexample")
        given = statement["given"].items() if "given" in statement else []
        limits.at_most(len(given), limits.CLAIMS, "the number of given lemmas")
        return replace(stated, given=tuple(map(_read_given, given)))
    point = tuple(read_function(item, 0) for item in statement["counterexample"].items(problem.inputs))
    return replace(stated, counterexample=point)


def _read_formulas(field: Field) -> Lemma:
    names = tuple(item.text() for item in field["variables"].items())
    require(len(set(names)) == len(names), "two variables have one name")
    require(all(name.isidentifier() and name not in _RESERVED for name in names), "a variable's name is not a name")
    return Lemma(names, read_formula(field["lemma"]), tuple(map(read_formula, field["assume"].items())))


def _nodes(stated: Lemma) -> list[Node]:
    return walk(*(part.residual for formula in (stated.lemma, *stated.hypotheses) for part in comparisons(formula)))


def _read_given(field: Field) -> Lemma:
    given = _read_formulas(field)
    for node in _nodes(given):
        is_foreign = node.op == "call" or (node.op == "input" and node.size != len(given.variables))
        require(not is_foreign, "a given lemma may speak only of its own variables")
    return given
