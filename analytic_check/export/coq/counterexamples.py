"""For a refuted step, one theorem: its example meets each hypothesis that the step lists, and denies the conclusion."""

from collections.abc import Callable
from fractions import Fraction
from functools import cached_property

from analytic_check.export.coq import printing, training
from analytic_check.export.coq.constraints import constant, holding, point_of, witness
from analytic_check.export.coq.module import OPPOSITES, Module, Subject
from analytic_check.export.coq.proofs import Prover
from analytic_check.export.coq.restating import use
from analytic_check.export.coq.tasks import Task, items
from analytic_check.export.coq.terms import Skipped, Term, all_of, compare, number, raw, substitute, vector
from analytic_check.export.coq.training import by_term
from analytic_check.kernel import Claim, Field
from analytic_check.proof_graph.results import StepResult
from analytic_check.theories.domains.scope import read_scope
from analytic_check.theories.weights import Runs, Space

Parts = list[tuple[str, Term]]

_INWARDS = (Fraction(0), *(Fraction(1, 2**n) for n in (1, 4, 10, 30)))


def counterexample_theorem(module: Module, result: StepResult) -> None:
    """The step's hypotheses and conclusion must all be settled."""
    assert result.refutation
    example = _Example(module, result)
    conditions = (*result.refutation.hypotheses, result.refutation.conclusion)
    parts = [part for condition in conditions for part in _CONDITIONS[condition.name](example)]
    module.omits += ["what the step leaves to prose"] * bool(result.step.prose)
    module.theorem(*{statement: (proof, statement) for proof, statement in parts}.values())


class _Example:
    def __init__(self, module: Module, result: StepResult) -> None:
        assert result.refutation
        self.module, self.result = module, result
        named = {name for c in (*result.refutation.hypotheses, result.refutation.conclusion) for name in c.claims}
        checks = [check for check in result.checks if check.claim.refutes]
        self.checks = {
            check.certified[-1].kind: check
            for check in sorted(checks, key=lambda check: check.claim.name in named)
            if check.claim.name in named or check.certified[-1].kind == "forced"
        }
        self.claims = {kind: check.certified[-1] for kind, check in self.checks.items()}
        # The replay has found that they agree in each part that they share.
        claims = sorted(self.claims.values(), key=lambda claim: ("box" in claim.statement, claim.kind == "forced"))
        self.stated = {"positive": None} | {key: value for c in claims for key, value in c.statement.items()}
        self.task = Task(module, Space.read(claims[-1].problem, Field(self.stated, "statement")))
        self.subject = self.task.subject

    def exported(self, kind: str) -> Module:
        if found := [other for other in self.module.earlier if other.claim is self.claims[kind]]:
            return found[0]
        raise Skipped(f"its claim {self.checks[kind].claim.name} is not exported")

    def theorem(self, kind: str) -> str:
        return self.module.reference(self.exported(kind))

    def halves(self, kind: str, first: Term, second: Term) -> Parts:
        return [(f"(proj1 {self.theorem(kind)})", first), (f"(proj2 {self.theorem(kind)})", second)]

    def runs(self, kind: str) -> Runs:
        return Runs.read(self.claims[kind].problem, Field(self.claims[kind].statement, "statement"))

    def omitting(self, words: str) -> Parts:
        self.module.omits.append(words)
        return []

    @cached_property
    def inside(self) -> Term:
        """The interior of the box."""
        scope = read_scope(self.subject.problem, Field(self.stated, "statement"))
        if scope.hypotheses or self.subject.problem.formula:
            raise Skipped("its constraint or its domain has logic in it")
        ends = (
            (x, r, end)
            for x, side in zip(self.subject.x, scope.sides, strict=True)
            for end, r in zip(side, "><", strict=True)
        )
        body = all_of(compare(x, relation, constant(end)) for x, relation, end in ends if not isinstance(end, float))
        return self.module.define("inside", self.subject.x, body)()

    @cached_property
    def holds(self) -> Term:
        """The constraint, at the variables. This also defines `good`."""
        body = all_of((self.module.defined(*self.subject.h), *holding(self.subject)))
        if self.module.slopes:
            raise Skipped("its constraint has a derivative")
        inputs, inside = " ".join(x.attr for x in self.subject.x), printing.text(self.inside)
        self.module.write("Definition good weights :=", [f"forall {inputs} : R, {inside} -> {self.task.of_list(body)}"])
        return body

    @cached_property
    def all_good(self) -> tuple[str, Term]:
        task, forced, variables = self.task, self.exported("forced"), [*self.task.weights, *self.subject.x]

        def prove(prover: Prover) -> str:
            use(prover, self.module.reference(forced), forced.statement, variables)
            return prover.prove(self.holds)

        name = task.premise(variables, [task.in_m, self.inside], self.holds, prove)
        weights, inputs = (" ".join(v.attr for v in group) for group in (task.weights, self.subject.x))
        proof = f"(fun {weights} fitting {inputs} => {name} {weights} {inputs} fitting)"
        statement = raw("forall weights, interpolant example weights -> good weights")
        return by_term(self.module, statement, f"(on_interpolants example good {task.well_formed} {proof})")

    @property
    def connected(self) -> Parts:
        return self.halves("connected", *training.CONNECTED)

    @property
    def regular(self) -> tuple[str, Term]:
        return self.theorem("regular"), training.REGULAR

    def on_runs(self, kind: str) -> Parts:
        runs = self.runs(kind)
        statement = training.avoiding(runs) if kind == "avoids" else training.converging(runs, training.FITS)
        return self.halves(kind, training.HAS_GRADIENT, statement)


def _setting(example: _Example) -> Parts:
    example.omitting("that the network and the constraint are analytic")
    inside = printing.text(substitute(example.inside, items("input", example.subject.x)))
    statement = f"data_are_distinct_in example (fun input => {inside})"
    return [example.task.by_tactic(statement, "unfold inside; distinct_data")]


def _no_bias(example: _Example) -> Parts:
    """A witness on the edge of the box is moved towards the first datum."""
    task, subject, holds = example.task, example.subject, example.holds
    values = _violation(example.claims.get("satisfied") or example.claims["inductive_bias"], task)

    def refute(prover: Prover, at: dict[Term, Term], h: Term, relation: str) -> str:
        allowed, inside = (prover.prove(substitute(condition, at)) for condition in (task.allowed, example.inside))
        fails, met = (substitute(compare(h, r, 0), at) for r in (OPPOSITES[relation], relation))
        failure = prover.note(fails, prover.prove(fails))
        weights, inputs = (
            printing.text(vector(at[w] for w in task.weights)),
            " ".join(prover.text(at[x]) for x in subject.x),
        )
        prover.do("intros always")
        prover.assume(substitute(holds, at), f"(always {weights} eq_refl {allowed} {inputs} {inside})")
        return f"ltac:(generalize {failure} {prover.note(met, prover.prove(met))}; clear; lra)"

    def prove(prover: Prover) -> str:
        for share in _INWARDS:
            datum = zip(subject.x, task.space.fit.rows[0], strict=False)
            at = values | {x: _towards(values[x], end, share) for x, end in datum}
            for h, relation in zip(subject.h, subject.problem.relations, strict=True):
                if proof := prover.attempt(refute, prover, at, h, relation):
                    return proof
        raise Skipped("no violation is shown in the interior of the box")

    return [example.module.part([], [], raw("~ has_inductive_bias example good"), prove)]


def _towards(start: Term, end: Fraction, share: Fraction) -> Term:
    return number(start.attr + (end - start.attr) * share) if start.op == "number" else start


def _violation(claim: Claim, task: Task) -> dict[Term, Term]:
    """Its problem may store other weights than that of the task, under the same names."""
    subject = Subject(Module("", ""), claim.problem, task.space.fit.learned)
    if claim.kind == "inductive_bias":
        return witness(subject, claim)
    point = point_of(Field(claim.statement, "statement")["witness"]["x"])
    return {w: number(0) for w in subject.weights} | subject.stored() | dict(zip(subject.x, point, strict=True))


def _count(equations: str) -> Callable[[_Example], Parts]:
    return lambda example: [example.task.by_tactic(f"(weight_count example > {equations} + 1)%nat", "cbv; lia")]


def _good_is_not_null(example: _Example) -> Parts:
    example.omitting("the last inference, that a manifold which is not empty is not null in itself")
    return [example.regular, *example.connected, example.all_good]


def _limits_are_good(example: _Example) -> Parts:
    """This theorem has a name too."""
    gradient, (converges, _) = example.on_runs("converges")
    statement = training.converging(example.runs("converges"), f"{training.FITS} /\\ good limit")
    all_good, name = example.all_good[0], "every_run_converges_to_a_good_point"

    def prove(prover: Prover) -> str:
        prover.do("intros step in_range start size")
        prover.do(f"destruct ({converges} step in_range start size) as (limit & tending & fitting)")
        return f"(ex_intro _ limit (conj tending (conj fitting ({all_good} limit fitting))))"

    return [gradient, (name, example.module.lemma(name, [], [], statement, prove))]


# By the names of `proof_graph.refutation`.
_CONDITIONS: dict[str, Callable[[_Example], Parts]] = {
    "analytic": _setting,
    "regular": lambda example: [example.regular],
    "no-bias": _no_bias,
    "p > m + 1": _count("length (data example)"),
    "p > mk + 1": _count("equation_count example"),
    "connected": lambda example: example.connected,
    "converges": lambda example: example.on_runs("converges"),
    "null": lambda example: [example.regular, *example.omitting("that a regular M is null")],
    "avoids": lambda example: example.on_runs("avoids"),
    "good-is-null": _good_is_not_null,
    "limit-violates": _limits_are_good,
    "limit-avoids": lambda example: example.on_runs("converges"),
}
