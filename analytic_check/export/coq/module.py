"""The Coq module of one claim: its definitions, and a theorem named `claim`."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from analytic_check.export.coq import derivatives, graphs, printing
from analytic_check.export.coq.graphs import Terms
from analytic_check.export.coq.proofs import Prover
from analytic_check.export.coq.script import paired
from analytic_check.export.coq.terms import (
    TRUE,
    Definition,
    Operand,
    Term,
    all_of,
    any_of,
    compare,
    defined,
    implies,
    opened,
    raw,
    variable,
    variables_in,
)
from analytic_check.kernel import Claim
from analytic_check.network.formula import Comparison, Formula
from analytic_check.network.graph import Node
from analytic_check.network.names import element_names
from analytic_check.network.problem import Problem
from analytic_check.proof_graph.results import Check, StepResult
from analytic_check.wording.subject import is_function

OPPOSITES = {"=": "!=", "!=": "=", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}
_SHORT = 30  # the size of a condition that a theorem spells out


@dataclass(eq=False)
class Module:
    file: str  # without .v
    name: str
    step: StepResult | None = None
    check: Check | None = None
    earlier: Sequence["Module"] = ()  # those that were written, which include all of the steps that this one rests on
    claim: Claim | None = None
    lines: list[str] = field(default_factory=list)
    statement: Term = TRUE  # of the theorem
    omits: list[str] = field(default_factory=list)  # what the claim says and the theorem does not
    libraries: set[str] = field(default_factory=set)  # further files of prelude/ to import
    uses: set[str] = field(default_factory=set)  # the other files whose theorems it uses
    seconds: float = 0.0  # that Coq is estimated to need
    names: printing.Names = field(default_factory=lambda: printing.Names(["h"]))
    slopes: dict[tuple[Term, Term], tuple[Definition, Term]] = field(default_factory=dict)  # with each lemma
    _counts: dict[str, int] = field(default_factory=dict)

    def variable(self, name: str) -> Term:
        return variable(self.names.variable(name))

    def fresh(self, stem: str) -> str:
        self._counts[stem] = self._counts.get(stem, 0) + 1
        return f"{stem}{self._counts[stem]}"

    def reference(self, other: "Module", name: str = "claim") -> str:
        """To something in an earlier module."""
        self.uses |= {other.file} - {self.file}
        return f"{other.name}.{name}" if other.file == self.file else f"Claims.{other.file}.{other.name}.{name}"

    def define(self, name: str, parameters: Sequence[Term], body: Term, needs: Term = TRUE) -> Definition:
        lines = printing.with_lets(graphs.with_activations(body))
        self.write(f"Definition {name}{binders(parameters)} :=", lines)
        return Definition(name, tuple(parameters), body, needs)

    def text(self, term: Term) -> str:
        return printing.text(graphs.with_activations(term))

    def write(self, head: str, lines: Sequence[str]) -> None:
        parts = [printing.wrapped(head), *(printing.wrapped(line, "  ") for line in lines)]
        self.lines.append(
            (" ".join([head, *lines]) if len(head) + sum(map(len, lines)) < 110 else "\n".join(parts)) + "."
        )

    def defined(self, *terms: Term) -> Term:
        """That they have values. A long condition gets a name."""
        if (condition := defined(*terms)).size <= _SHORT:
            return condition
        return self.define(self.fresh("defined"), variables_in(condition), condition)()

    def derivative(self, term: Term, x: Term) -> Term:
        """A new definition. The claim's theorem will say that it is the derivative, wherever its demands are met."""
        if (term, x) not in self.slopes:
            found, free = derivatives.slope(opened(term), x), list(dict.fromkeys([*variables_in(term), x]))
            probe = Prover()
            doubtful = all_of(demand for demand in found.demands if not probe.cheaply(demand))
            formula = derivatives.collected(found.term)
            slope = self.define(self.fresh("slope"), free, formula, all_of((defined(term), doubtful)))

            def prove(prover: Prover) -> str:
                proof = derivatives.derivative(prover, opened(term), x)
                same = formula is found.term
                return proof if same else f"(derive_equal {proof} {prover.prove(compare(found.term, '=', formula))})"

            statement = raw("is_derive {0} {1} {2}", raw("fun {0} => {1}", x, term), x, slope())
            self.slopes[term, x] = slope, self.lemma(f"{slope.name}_correct", free, [doubtful], statement, prove)
        return self.slopes[term, x][0]()

    def lemma(
        self,
        name: str,
        variables: Sequence[Term],
        hypotheses: Sequence[Term],
        conclusion: Term,
        prove: Callable[[Prover], str] | None = None,
    ) -> Term:
        """Writes it, and gives its statement. `prove` gives the proof of the conclusion, after any lines it needs."""
        prover = Prover()
        prover.spend(self.seconds)
        if variables:
            prover.do(f"intros {' '.join(x.attr for x in variables)}")
        hypotheses = [hypothesis for hypothesis in hypotheses if hypothesis is not TRUE]
        for hypothesis in hypotheses:
            prover.introduce(hypothesis)
        prover.do(f"exact {prove(prover) if prove else prover.prove(conclusion)}")
        for hypothesis in reversed(hypotheses):
            conclusion = Term("->", (hypothesis, conclusion))
        statement, self.seconds = for_all(variables, conclusion), prover.seconds
        self._proved("Lemma", name, [statement], prover.lines)
        return statement

    def part(
        self,
        variables: Sequence[Term],
        hypotheses: Sequence[Term],
        conclusion: Term,
        prove: Callable[[Prover], str] | None = None,
    ) -> tuple[str, Term]:
        """A lemma that is to be a part of the theorem."""
        return (name := self.fresh("fact")), self.lemma(name, variables, hypotheses, conclusion, prove)

    def theorem(self, *parts: tuple[str, Term]) -> None:
        """The theorem `claim`: what each `derivative` is, and these parts, each with its proof."""
        whole = [*((f"{slope.name}_correct", statement) for slope, statement in self.slopes.values()), *parts]
        self.statement = all_of(part for _, part in whole)
        self._proved("Theorem", "claim", [part for _, part in whole], [f"exact {paired([name for name, _ in whole])}."])

    def _proved(self, keyword: str, name: str, parts: Sequence[Term], script: Sequence[str]) -> None:
        parts = parts[0].args if len(parts) == 1 and parts[0].op == "and" and parts[0].args else parts
        texts = [printing.text(graphs.with_activations(part), level=200 if len(parts) == 1 else 79) for part in parts]
        self.libraries.update(["Erfc"] * any("without_erfc;" in line for line in script))
        self.write(f"{keyword} {name} :", [f"{text} /\\" for text in texts[:-1]] + texts[-1:])
        self.lines[-1] += "\n".join(["", "Proof.", *(f"  {line}" for line in script), "Qed."])


def binders(variables: Sequence[Term]) -> str:
    return f" ({' '.join(x.attr for x in variables)} : R)" if variables else ""


def for_all(variables: Sequence[Term], body: Term) -> Term:
    return raw(f"forall {' '.join(x.attr for x in variables)} : R, {{0}}", body) if variables else body


def for_some(variables: Sequence[Term], body: Term) -> Term:
    return raw(f"exists {' '.join(x.attr for x in variables)} : R, {{0}}", body) if variables else body


class Subject:
    """A problem's network as definitions. The `free` tensors, and those without a value, are their parameters."""

    def __init__(
        self, module: Module, problem: Problem, free: Collection[str] = (), inputs: Sequence[str] | None = None
    ) -> None:
        graphs.check_size(problem.network)
        self.module, self.problem = module, problem
        inputs = inputs or (["x"] if problem.inputs == 1 else [f"x{i}" for i in range(problem.inputs)])
        self.x = [module.variable(name) for name in inputs]
        tensors = [problem.weights[name] for name in dict.fromkeys((*free, *problem.weights))]
        self.tensors = {
            tensor: [module.variable(name) for name in element_names(*tensor.attr)]
            for tensor in tensors
            if tensor.attr[0] in free or not tensor.args
        }
        self.weights = [weight for weights in self.tensors.values() for weight in weights]
        self.given: dict[Node, Terms] = {problem.x: self.x, **self.tensors}

    @cached_property
    def outputs(self) -> list[Definition]:
        return self._defined("network", graphs.elements(self.problem.network, self.given))

    @cached_property
    def h(self) -> list[Term]:
        """The residuals, at the variables."""
        if is_function(self.problem):
            return self.at(self.x)
        residuals = [term for constraint in self.problem.constraints for term in self.terms(constraint.residual)]
        return [residual() for residual in self._defined("residual", residuals)]

    def _defined(self, name: str, terms: Terms) -> list[Definition]:
        names = [name] if len(terms) == 1 else [f"{name}{i}" for i in range(len(terms))]
        return [self.module.define(n, [*self.weights, *self.x], term) for n, term in zip(names, terms, strict=True)]

    def at(self, x: Sequence[Operand]) -> list[Term]:
        """The outputs at an input."""
        return [output(*self.weights, *x) for output in self.outputs]

    def terms(self, graph: Node, given: Mapping[Node, Terms] = {}) -> Terms:
        """Of a graph in the input and the weights, which may call the network and take derivatives."""

        def other(node: Node, args: list[Terms]) -> Terms:
            if node.op == "call":
                return self.at(args[0])
            return [self.module.derivative(term, self.x[node.attr]) for term in args[0]]

        return graphs.elements(graph, {**self.given, **given}, other)

    def stored(self) -> dict[Term, Term]:
        """The value of each parameter that has one."""
        values = {tensor: graphs.elements(tensor.args[0], {}) for tensor in self.tensors if tensor.args}
        return {w: value for tensor in values for w, value in zip(self.tensors[tensor], values[tensor], strict=True)}

    def formula(self, formula: Formula, truth: bool = True) -> Term:
        """That it is true, or that it is false. Where a side is undefined it is neither."""
        if isinstance(formula, Comparison):
            left, right = self.terms(formula.left), self.terms(formula.right)
            size, relation = max(len(left), len(right)), formula.relation if truth else OPPOSITES[formula.relation]
            each = [compare(left[i % len(left)], relation, right[i % len(right)]) for i in range(size)]
            return all_of((self.module.defined(*left, *right), all_of(each) if truth else any_of(each)))
        if formula.name == "not":
            return self.formula(formula.parts[0], not truth)
        if formula.name == "=>":
            first, second = self.formula(formula.parts[0]), self.formula(formula.parts[1], truth)
            return implies(first, second) if truth else all_of((first, second))
        return (all_of if (formula.name == "and") == truth else any_of)(self.formula(p, truth) for p in formula.parts)
