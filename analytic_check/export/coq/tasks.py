"""A network with its data as a `task` of Training.v, and the terms to which the words of that file compute."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from analytic_check.export.coq import derivatives, graphs, printing
from analytic_check.export.coq.module import Module, Subject
from analytic_check.export.coq.proofs import Prover
from analytic_check.export.coq.script import paired
from analytic_check.export.coq.terms import (
    TRUE,
    ZERO,
    Skipped,
    Term,
    TooLarge,
    all_of,
    compare,
    fold,
    opened,
    raw,
    substitute,
    vector,
)
from analytic_check.export.coq.weights import on_data
from analytic_check.network import build
from analytic_check.network.graph import Node
from analytic_check.theories.weights import Space

_BINARY = {"+": "Sum", "-": "Difference", "*": "Product", "/": "Quotient"}
_MOST_TREE = 20_000


def each(parts: Iterable[Term]) -> Term:
    """As `all_of` in Rules.v computes, with repeats and a last True."""
    return Term("and", (*kept, TRUE)) if (kept := list(parts)) else TRUE


def of_each(proofs: Iterable[str]) -> str:
    return paired([*proofs, "Logic.I"])


def summed(terms: Sequence[Term], last: Term = ZERO) -> Term:
    """From the right."""
    for term in reversed(terms):
        last = term + last
    return last


def listed(texts: Iterable[str]) -> str:
    return f"[{'; '.join(texts)}]"


def items(name: str, variables: Sequence[Term]) -> dict[Term, Term]:
    return {variable: raw(f"item {name} {j}") for j, variable in enumerate(variables)}


class Task:
    """Writes the definition `example`."""

    def __init__(self, module: Module, space: Space) -> None:
        fit, n = space.fit, space.fit.problem.inputs
        self.module, self.space = module, space
        self.subject = subject = Subject(module, fit.problem, fit.learned)
        self.weights = subject.weights
        if len(self.weights) != fit.size:
            raise Skipped("a tensor has no value, and is not learned")
        self.allowed = all_of(compare(0, "<", m) for m in (subject.terms(space.margins) if space.margins else ()))
        pairs = on_data(subject, fit)
        self.errors = [output - label for output, label in pairs]
        self.in_m = Term("and", (self.allowed, each(compare(output, "=", label) for output, label in pairs)))
        outputs = substitute(vector(subject.at(subject.x)), items("input", subject.x))
        rows = (f"({printing.text(vector(row[:n]))}, {printing.text(vector(row[n:]))})" for row in fit.rows)
        fields = [
            f"{{| weight_count := {fit.size};",
            f"   allowed := fun weights => {self.of_list(self.allowed)};",
            f"   outputs := fun weights input => {self.of_list(outputs)};",
            f"   data := {listed(rows)} |}}",
        ]
        module.libraries |= {"Training", "TrainingRules"}
        module.write("Definition example :=", fields)

    def of_list(self, term: Term) -> str:
        """Its text in terms of a list named `weights`."""
        return self.module.text(substitute(term, items("weights", self.weights)))

    def term(self, node: Node, *others: Term) -> Term:
        """Of a graph in the variables of `Space`."""
        variables = [*self.weights, *others]
        return graphs.elements(node, {build.inputs(len(variables)): variables})[0]

    def by_tactic(self, statement: str, tactic: str) -> tuple[str, Term]:
        return self.module.part([], [], raw(statement), lambda _: f"ltac:({tactic})")

    def computed(self, statement: str) -> str:
        """The proof of an equation that holds by computing, for all weights."""
        return self.by_tactic(statement, f"intros {'? ' * len(self.weights)}; reflexivity")[0]

    @cached_property
    def well_formed(self) -> str:
        return self.computed("well_formed example")

    def premise(
        self, variables: Sequence[Term], hypotheses: Sequence[Term], conclusion: Term, prove: Callable[[Prover], str]
    ) -> str:
        """A lemma in the shape that a rule asks for, so that a hypothesis True stays."""

        def introduced(prover: Prover) -> str:
            for hypothesis in hypotheses:
                prover.introduce(hypothesis)
            return prove(prover)

        for hypothesis in reversed(hypotheses):
            conclusion = Term("->", (hypothesis, conclusion))
        return self.module.part(variables, [], conclusion, introduced)[0]

    def slope(self, prover: Prover, term: Term, weight: Term, slope: Term) -> str:
        """The proof of `is_slope`."""
        proof, found = derivatives.derivative(prover, opened(term), weight), derivatives.slope(opened(term), weight)
        return (
            proof if found.term is slope else f"(derive_equal {proof} {prover.prove(compare(found.term, '=', slope))})"
        )

    def formulas(self, name: str, terms: Sequence[Term]) -> Term:
        """Defines them as a list of `formula`, and gives `all_needs`: under those they are continuous."""
        if sum(term.size for term in terms) > _MOST_TREE:
            raise TooLarge(f"an export is limited to {_MOST_TREE:,} operations in a chart or a gradient")
        found = [fold(term, self._formula) for term in terms]
        self.module.write(f"Definition {name} :=", [listed(text for text, _ in found)])
        return each(need for _, needs in found for need in needs)

    def _formula(self, term: Term, parts: list[tuple[str, list[Term]]]) -> tuple[str, list[Term]]:
        texts, needs = [text for text, _ in parts], [need for _, own in parts for need in own]
        match term.op, term.args:
            case _, ():
                is_weight = term in self.weights
                return f"(Weight {self.weights.index(term)})" if is_weight else f"(Fixed ({printing.text(term)}))", []
            case op, (_, b) if op in _BINARY:
                return f"({_BINARY[op]} {' '.join(texts)})", needs + [compare(b, "<>", 0)] * (op == "/")
            case "^", _:
                return f"(Unary (Pow {term.attr}) {texts[0]})", needs
            case "real_power", (a, q):
                return f"(Unary (RealPower ({printing.text(q)})) {texts[0]})", [*needs, compare(0, "<", a)]
            case op, (a,):
                own = {"ln": [compare(0, "<", a)], "heaviside": [compare(a, "<>", 0)]}.get(op, [])
                return f"(Unary {op.capitalize()} {texts[0]})", needs + own
        raise Skipped("the continuity of a choice between formulas is not exported")


def is_slope(term: Term, weight: Term, slope: Term) -> Term:
    return raw("is_derive {0} {1} {2}", raw("fun {0} => {1}", weight, term), weight, slope)
