"""Formulas in a network's inputs and weights, as the claims of step files write them."""

from collections.abc import Mapping
from typing import Any

from analytic_check import limits
from analytic_check.errors import InputError
from analytic_check.network import build
from analytic_check.network.graph import Node, check_size, rewrite, walk
from analytic_check.proof_graph.subjects import Subject
from analytic_check.proof_graph.tables import Table, as_text
from analytic_check.readers import vocabulary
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

    def _parsed(self, text: str) -> Node:
        source, weights = Source(text, "formula"), self.problem.weights
        found = ((token.text, find_element(token.text, weights)) for token in source.tokens if token.kind == "name")
        elements = {name: build.element(weights[place[0]], place[1]) for name, place in found if place}
        parser = Parser(source, {**elements, **self.names}, self.functions)
        root = parser.expression()
        if parser.next.kind != "end":
            raise source.error(parser.next, "one expression is needed, with no relation")
        written = sum(node.op == "call" for node in walk(root)) * len(walk(self.problem.network))
        limits.at_most(written, limits.NODES, "the number of operations in the expanded formula")
        root = rewrite(root, lambda node, args: self.problem.at(*args) if node.op == "call" else node.with_args(args))
        check_size(root)
        return root
