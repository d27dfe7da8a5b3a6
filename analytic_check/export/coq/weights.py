"""The claims `identity`, `forced` and `descent`: identities in all values of the learned weights."""

from collections.abc import Mapping, Sequence
from fractions import Fraction

from analytic_check.export.coq import signs
from analytic_check.export.coq.constraints import scope_of, throughout
from analytic_check.export.coq.module import Module, Subject
from analytic_check.export.coq.proofs import Prover
from analytic_check.export.coq.terms import Term, all_of, compare, number, opened, substitute, total, variables_in
from analytic_check.kernel import Claim, Field
from analytic_check.network.graph import Node, walk
from analytic_check.theories.fitting import Fit
from analytic_check.theories.weights import STEP_SIZE, read_formula


def on_data(subject: Subject, fit: Fit) -> list[tuple[Term, Term]]:
    """Each output at each row, with its label."""
    n = subject.problem.inputs
    return [pair for row in fit.rows for pair in zip(subject.at(row[:n]), map(number, row[n:]), strict=True)]


def stepped(subject: Subject, fit: Fit, eta: Term, decay: Mapping[str, Fraction]) -> dict[Term, Term]:
    """Each learned weight after a step of gradient descent."""
    module, weights = subject.module, {tensor.attr[0]: subject.tensors[tensor] for tensor in fit.tensors}
    parts = [total((output - label) ** 2 for output, label in on_data(subject, fit)) / 2]
    parts += [number(rate) * total(w**2 for w in weights[name]) / 2 for name, rate in decay.items()]
    loss = module.define("loss", subject.weights, total(parts))()
    return {w: w - eta * module.derivative(loss, w) for tensor in weights.values() for w in tensor}


def _formula(subject: Subject, field: Field) -> Sequence[Term]:
    graph: Node = read_formula(subject.problem, field)
    if STEP_SIZE in walk(graph) and STEP_SIZE not in subject.given:
        subject.given[STEP_SIZE] = [subject.module.variable("eta")]
    return subject.terms(graph)


def _equal(module: Module, left: Sequence[Term], right: Sequence[Term]) -> Term:
    return all_of((module.defined(*left, *right), *(compare(a, "=", b) for a, b in zip(left, right, strict=True))))


def identity_theorem(module: Module, claim: Claim) -> None:
    statement = Field(claim.statement, "statement")
    subject = Subject(module, claim.problem, claim.statement["learned"])
    conclusion = _equal(module, subject.h, _formula(subject, statement["formula"]))
    variables = list(dict.fromkeys([*subject.weights, *subject.x, *variables_in(conclusion)]))
    module.theorem(throughout(module, variables, scope_of(subject, statement), conclusion))


def forced_theorem(module: Module, claim: Claim) -> None:
    statement = Field(claim.statement, "statement")
    subject = Subject(module, claim.problem, claim.statement["learned"])
    pairs = on_data(subject, Fit.read(claim.problem, statement))
    fits = module.define("fits", subject.weights, all_of(compare(output, "=", label) for output, label in pairs))()
    multipliers = _formula(subject, Field(claim.evidence, "evidence")["multipliers"])
    conclusion = _equal(module, subject.h, [number(0)] * len(subject.h))

    def prove(prover: Prover) -> str:
        # The errors in the form whose sign the hypotheses give.
        gaps = [signs.as_sign(compare(opened(output), "=", label))[0] for output, label in pairs]
        errors = [-gap if label.attr else gap for gap, (_, label) in zip(gaps, pairs, strict=True)]
        for i, h in enumerate(map(opened, subject.h)):
            row = multipliers[i * len(errors) : (i + 1) * len(errors)]
            combination = total(c * error for c, error in zip(row, errors, strict=True))
            proofs = prover.prove(compare(h, "=", combination)), prover.prove(compare(combination, "=", 0))
            prover.note(compare(h, "=", 0), f"(eq_trans {' '.join(proofs)})")
        return prover.prove(conclusion)

    variables = list(dict.fromkeys([*subject.weights, *subject.x, *variables_in(*multipliers)]))
    module.theorem(module.part(variables, [fits, *scope_of(subject, statement)], conclusion, prove))


def descent_theorem(module: Module, claim: Claim) -> None:
    statement = Field(claim.statement, "statement")
    subject, eta = Subject(module, claim.problem, claim.statement["learned"]), module.variable("eta")
    subject.given[STEP_SIZE] = [eta]
    decay = {name: rate.number() for name, rate in statement["decay"].entries().items()}
    variables, moved = [*subject.weights, eta], stepped(subject, Fit.read(claim.problem, statement), eta, decay)
    moved = {w: module.define(f"next_{w.attr}", variables, value)() for w, value in moved.items()}
    quantities = [
        module.define(f"quantity{i}", variables_in(term), term)()
        for i, term in enumerate(_formula(subject, statement["quantities"]))
    ]
    before = [substitute(quantity, moved) for quantity in quantities]
    conclusion = all_of(
        (module.defined(*moved.values()), _equal(module, before, _formula(subject, statement["after"])))
    )
    module.theorem(module.part(variables, [], conclusion))
