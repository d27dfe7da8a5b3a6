"""Formulas in a network's inputs and weights, as the claims of step files write them."""

from collections.abc import Mapping
from typing import Any

from analytic_check import limits
from analytic_check.errors import InputError
from analytic_check.network import build
from analytic_check.network.formula import Connective, Formula
from analytic_check.network.graph import Node, check_size, rewrite, walk
from analytic_check.proof_graph.subjects import Subject
from analytic_check.proof_graph.tables import Table, as_text, as_texts
from analytic_check.readers import vocabulary
from analytic_check.readers.logic import read_logic
from analytic_check.readers.parser import Parser
from analytic_check.readers.tensors import find_element
from analytic_check.readers.tokens import Source
from analytic_check.readers.typography import quoted


class Formulas:
    """They may use x, a tensor as a flat vector, a weight such as W1_0_1, f(...), and the names under `where`."""

    def __init__(self, table: Table, subject: Subject, symbols: Mapping[str, Node] | None = None) -> None:
        problem = self.problem = subject.problem
        self.names = {"x": problem.x, **problem.weights, **(symbols or {})}
        calls = vocabulary.constraint_functions(problem.inputs, problem.network.size)
        self.functions = {**vocabulary.FUNCTIONS, "f": calls["f"]}
        definitions = table.table("where")
        for name in definitions.content:
            if not name.isidentifier() or name in self.names or find_element(name, problem.weights):
                raise definitions.error("", f"{quoted(name)} is taken, or cannot be a name")
            self.names[name] = definitions.read(name, self.read)

    def read(self, value: Any, depth: int = 0) -> Node:
        """One formula, or nested lists of them end to end."""
        if not isinstance(value, list):
            return self._parsed(str(value) if type(value) is int else as_text(value))
        if not value or depth > 3:
            raise InputError("a list of formulas is empty, or nested too deeply")
        return build.concat(self.read(item, depth + 1) for item in value)

    def margins(self, value: Any) -> Node:
        """From strict inequalities, what each says is positive."""
        sources = [Source(text, "formula") for text in as_texts(value)]
        if not sources:
            raise InputError("the list is empty")
        formulas = (read_logic(source, self._names(source), self.functions) for source in sources)
        return self._written_out(build.concat(margin for formula in formulas for margin in _margins(formula)))

    def _names(self, source: Source) -> dict[str, Node]:
        weights = self.problem.weights
        found = ((token.text, find_element(token.text, weights)) for token in source.tokens if token.kind == "name")
        elements = {name: build.element(weights[place[0]], place[1]) for name, place in found if place}
        return {**elements, **self.names}

    def _parsed(self, text: str) -> Node:
        source = Source(text, "formula")
        parser = Parser(source, self._names(source), self.functions)
        root = parser.expression()
        if parser.next.kind != "end":
            raise source.error(parser.next, "one expression is needed, with no relation")
        return self._written_out(root)

    def _written_out(self, root: Node) -> Node:
        written = sum(node.op == "call" for node in walk(root)) * len(walk(self.problem.network))
        limits.at_most(written, limits.NODES, "the number of operations in the expanded formula")
        root = rewrite(root, lambda node, args: self.problem.at(*args) if node.op == "call" else node.with_args(args))
        check_size(root)
        return root


def _margins(formula: Formula) -> list[Node]:
    if isinstance(formula, Connective) and formula.name == "and":
        return [margin for part in formula.parts for margin in _margins(part)]
    if isinstance(formula, Connective) or formula.relation not in ("<", ">"):
        raise InputError("only < and >, joined by `and`, can be used here, so that the set is open")
    return [formula.residual if formula.relation == ">" else build.sub(formula.right, formula.left)]
