"""A lemma's statement, and its JSON."""

from dataclasses import dataclass

from analytic_check import limits
from analytic_check.errors import require
from analytic_check.kernel.claims import Json
from analytic_check.kernel.fields import Field
from analytic_check.kernel.graph_format import graph_json, read_function, read_graph
from analytic_check.network.formula import COMPARISONS, CONNECTIVES, Comparison, Connective, Formula
from analytic_check.network.graph import Node
from analytic_check.network.problem import Problem

_RESERVED = ("e", "pi", "π", *CONNECTIVES)


@dataclass(frozen=True)
class Lemma:
    variables: tuple[str, ...]  # the names of the inputs
    lemma: Formula
    hypotheses: tuple[Formula, ...] = ()
    counterexample: tuple[Node, ...] | None = None  # a constant for each input

    def to_json(self) -> Json:
        point = self.counterexample and [graph_json(value) for value in self.counterexample]
        return {
            "variables": list(self.variables),
            "lemma": formula_json(self.lemma),
            "assume": list(map(formula_json, self.hypotheses)),
            "verdict": "no" if point else "yes",
            "counterexample": point,
        }


def read_statement(problem: Problem, statement: Field) -> Lemma:
    """A lemma without variables has one input, which it does not name or use."""
    names = tuple(item.text() for item in statement["variables"].items())
    require(max(len(names), 1) == problem.inputs, "each input needs a name")
    require(len(set(names)) == len(names), "two variables have one name")
    require(all(name.isidentifier() and name not in _RESERVED for name in names), "a variable's name is not a name")
    lemma, hypotheses = read_formula(statement["lemma"]), tuple(map(read_formula, statement["assume"].items()))
    if statement["verdict"].text(("yes", "no")) == "yes":
        require(statement["counterexample"].is_null(), "a true lemma has no counterexample")
        return Lemma(names, lemma, hypotheses)
    point = tuple(read_function(item, 0) for item in statement["counterexample"].items(problem.inputs))
    return Lemma(names, lemma, hypotheses, point)


def formula_json(formula: Formula) -> Json:
    if isinstance(formula, Comparison):
        return {"left": graph_json(formula.left), "relation": formula.relation, "right": graph_json(formula.right)}
    return {"connective": formula.name, "parts": list(map(formula_json, formula.parts))}


def read_formula(field: Field, depth: int = 0) -> Formula:
    limits.at_most(depth, limits.NESTING, "the nesting of a formula")
    if "relation" in field:
        return Comparison(read_graph(field["left"]), field["relation"].text(COMPARISONS), read_graph(field["right"]))
    parts = tuple(read_formula(part, depth + 1) for part in field["parts"].items())
    return Connective(field["connective"].text(CONNECTIVES), parts)
