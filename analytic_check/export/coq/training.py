"""The claims `connected`, `regular`, `converges` and `avoids`, by the rules of TrainingRules.v."""

from collections.abc import Callable, Sequence

from analytic_check.elaborate.weight_space import reduced
from analytic_check.export.coq import derivatives, printing
from analytic_check.export.coq.lemma.methods import context_for
from analytic_check.export.coq.lemma.sequents import Follower
from analytic_check.export.coq.module import Module
from analytic_check.export.coq.proofs import Prover
from analytic_check.export.coq.restating import restated
from analytic_check.export.coq.tasks import Task, each, is_slope, listed, of_each, summed
from analytic_check.export.coq.terms import ZERO, Term, all_of, compare, number, opened, raw, substitute, vector
from analytic_check.kernel import Claim, Field
from analytic_check.theories.weights import Runs, Space, read_formula

CONNECTED = raw("exists weights, interpolant example weights"), raw("path_connected (interpolant example)")
REGULAR = raw("forall weights, interpolant example weights -> regular example weights")
HAS_GRADIENT = raw("has_gradient example")
FITS = "interpolant example limit"


def for_all_runs(runs: Runs, conclusion: str) -> Term:
    lo, hi = (printing.text(number(end)) for end in runs.steps)
    count = runs.space.fit.size
    return raw(f"forall eta, {lo} < eta < {hi} -> forall start, length start = {count}%nat -> {conclusion}")


def converging(runs: Runs, limit: str) -> Term:
    return for_all_runs(runs, f"exists limit, converges_to (run example eta start) limit /\\ {limit}")


def avoiding(runs: Runs) -> Term:
    return for_all_runs(runs, "forall k, interpolant example (run example eta start k) -> interpolant example start")


def by_term(module: Module, statement: Term, proof: str) -> tuple[str, Term]:
    return module.part([], [], statement, lambda _: proof)


def _premises(task: Task, claim: Claim, *others: Term) -> Callable[[int, Sequence[Term], Term], str]:
    """A lemma for a rule in Coq, which follows from the one at this place in the evidence."""
    evidence, variables = Field(claim.evidence, "evidence"), [*task.weights, *others]
    goals = reduced(claim.kind, claim.problem, claim.statement, evidence).premises

    def premise(place: int, hypotheses: Sequence[Term], conclusion: Term) -> str:
        def prove(prover: Prover) -> str:
            context = context_for(task.module, prover)
            Follower(context, variables, {}, {}).prove(goals[place], evidence["lemmas"].items()[place])
            return restated(prover, conclusion)

        return task.premise(variables, hypotheses, conclusion, prove)

    return premise


def connected_theorem(module: Module, claim: Claim) -> None:
    space, evidence = Space.read(claim.problem, Field(claim.statement, "statement")), Field(claim.evidence, "evidence")
    task = Task(module, space)
    image = list(map(task.term, space.at(read_formula(claim.problem, evidence["chart"]), space.variables()[0])))
    point, *faces = (list(map(number, row.point())) for row in (evidence["point"], *evidence["faces"].items()))

    def within(at: Sequence[Term]) -> Term:
        return each(compare(0, "<", summed([c * x for c, x in zip(cs, at, strict=True)], d)) for *cs, d in faces)

    premise, chart = _premises(task, claim), dict(zip(task.weights, image, strict=True))
    into = Term("and", (task.formulas("chart", image), substitute(task.in_m, chart)))
    onto = Term("and", (within(task.weights), each(compare(new, "=", old) for old, new in chart.items())))
    proofs = [
        f"{task.well_formed} eq_refl eq_refl",
        task.premise([], [], within(point), lambda _: "ltac:(repeat split; lra)"),
        premise(0, [within(task.weights)], into),
        premise(1, [task.in_m], onto),
    ]
    choices = f"{printing.text(vector(map(vector, faces)))} chart {printing.text(vector(point))}"
    module.theorem(by_term(module, all_of(CONNECTED), f"(by_chart example {choices} {' '.join(proofs)})"))


def regular_theorem(module: Module, claim: Claim) -> None:
    task = Task(module, Space.read(claim.problem, Field(claim.statement, "statement")))
    factors = [module.variable(f"c{i}") for i in range(len(task.errors))]
    rows = [[(error, w, derivatives.slope(opened(error), w).term) for w in task.weights] for error in task.errors]

    def differentiate(prover: Prover) -> str:
        return of_each(of_each(task.slope(prover, *entry) for entry in row) for row in rows)

    columns = zip(*([c * slope for _, _, slope in row] for c, row in zip(factors, rows, strict=True)), strict=True)
    dependent = each(compare(sum(column, ZERO), "=", 0) for column in columns)
    proofs = [
        task.well_formed,
        task.computed(f"for_lists {len(task.weights)} (fun p => length (errors example p) = {len(rows)}%nat)"),
        task.premise(task.weights, [], each(each(is_slope(*entry) for entry in row) for row in rows), differentiate),
        _premises(task, claim, *factors)(0, [task.in_m, dependent], each(compare(c, "=", 0) for c in factors)),
    ]
    jacobian = listed(task.of_list(vector(slope for _, _, slope in row)) for row in rows)
    module.omits.append("that the errors are analytic, beyond having partial derivatives")
    module.theorem(by_term(module, REGULAR, f"(by_factors example (fun weights => {jacobian}) {' '.join(proofs)})"))


class _Descent:
    """Writes the definition `gradient`, and that it is the gradient."""

    def __init__(self, module: Module, claim: Claim) -> None:
        self.runs = Runs.read(claim.problem, Field(claim.statement, "statement"))
        self.task = task = Task(module, self.runs.space)
        self.eta = module.variable("eta")
        self.gradient = [task.term(slope, self.eta) for slope in self.runs.one_step[2]]
        self.needs = task.formulas("gradient", self.gradient)
        self.moved = {w: w - self.eta * slope for w, slope in zip(task.weights, self.gradient, strict=True)}
        loss = summed([error**2 for error in task.errors]) / 2
        slopes = [(loss, w, slope) for w, slope in zip(task.weights, self.gradient, strict=True)]
        self.is_gradient = task.premise(
            task.weights,
            [],
            each(is_slope(*entry) for entry in slopes),
            lambda prover: of_each(task.slope(prover, *entry) for entry in slopes),
        )
        self._premise = _premises(task, claim, self.eta)

    def premise(self, place: int, hypotheses: Sequence[Term], conclusion: Term) -> str:
        """At the step size `eta`, of which `in_range` is known."""
        inside = all_of((compare(self.runs.steps.lo, "<", self.eta), compare(self.eta, "<", self.runs.steps.hi)))
        name, weights = (
            self._premise(place, [inside, *hypotheses], conclusion),
            " ".join(w.attr for w in self.task.weights),
        )
        return f"(fun {weights} => {name} {weights} {self.eta.attr} in_range)"

    def conclude(self, statement: Term, proof: str) -> None:
        module = self.task.module
        module.theorem(
            by_term(module, HAS_GRADIENT, f"(gradient_exists example gradient {self.is_gradient})"),
            by_term(module, statement, f"(fun {self.eta.attr} in_range => {proof})"),
        )


def converges_theorem(module: Module, claim: Claim) -> None:
    descent = _Descent(module, claim)
    task, eta, (weights, step, _) = descent.task, descent.eta, descent.runs.one_step
    formula = read_formula(claim.problem, Field(claim.evidence, "evidence")["potentials"])
    potentials = [task.term(node, eta) for node in task.space.at(formula, weights, step)]

    def pays(potential: Term, slope: Term) -> Term:
        fall = potential - substitute(potential, descent.moved)
        return Term("and", (compare(0, "<=", term) for term in (potential, fall + eta * slope, fall - eta * slope)))

    proofs = [
        task.well_formed,
        descent.is_gradient,
        task.premise(task.weights, [], descent.needs, lambda prover: prover.prove(descent.needs)),
        f"(ltac:(lra) : 0 < {eta.attr})",
        descent.premise(0, [], each(map(pays, potentials, descent.gradient))),
        descent.premise(1, [each(compare(slope, "=", 0) for slope in descent.gradient)], task.in_m),
    ]
    choices = f"gradient (fun weights => {task.of_list(vector(potentials))}) {eta.attr}"
    descent.conclude(converging(descent.runs, FITS), f"by_potentials example {choices} {' '.join(proofs)}")


def avoids_theorem(module: Module, claim: Claim) -> None:
    descent = _Descent(module, claim)
    task = descent.task
    proofs = (
        task.well_formed,
        descent.is_gradient,
        descent.premise(0, [substitute(task.in_m, descent.moved)], task.in_m),
    )
    descent.conclude(avoiding(descent.runs), f"by_steps example gradient {descent.eta.attr} {' '.join(proofs)}")
