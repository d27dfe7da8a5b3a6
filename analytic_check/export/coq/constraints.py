"""The claims `sign`, `inductive_bias`, `satisfied` and `bound`: relations throughout a box, or at one point."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import partial

from analytic_check.export.coq import graphs
from analytic_check.export.coq.intervals import between
from analytic_check.export.coq.lemma.constraints import follow_constraint
from analytic_check.export.coq.lemma.methods import context_for
from analytic_check.export.coq.module import OPPOSITES, Module, Subject, for_some
from analytic_check.export.coq.proofs import Prover
from analytic_check.export.coq.terms import (
    Skipped,
    Term,
    all_of,
    any_of,
    compare,
    conjuncts,
    defined,
    implies,
    number,
    opened,
    substitute,
)
from analytic_check.kernel import Claim, Constant, Field, Side, read_constant, read_function
from analytic_check.network.graph import Node, walk
from analytic_check.theories.domains.scope import read_scope


def constant(value: Constant) -> Term:
    return graphs.elements(value, {})[0] if isinstance(value, Node) else number(value)


def within(x: Term, side: Side) -> Term:
    ends = zip(side, (">=", "<="), strict=True)
    return all_of(compare(x, relation, constant(end)) for end, relation in ends if not isinstance(end, float))


def shown(module: Module, goal: Term, prover: Prover, subject: Subject | None = None) -> str:
    """Failing the plain methods, by those for lemmas, which reach bounds that are attained and infinite ends."""
    try:
        with prover.trial():
            return prover.prove(goal)
    except Skipped as why:
        context = context_for(module, prover)
        if subject:
            context.tried(follow_constraint, context, subject)
        if proof := prover.attempt(context.show, opened(goal)):
            return proof
        raise why


def throughout(
    module: Module, variables: Sequence[Term], hypotheses: Sequence[Term], goal: Term, subject: Subject | None = None
) -> tuple[str, Term]:
    """With the subject of a constraint, it follows the claim's evidence if that is a lemma's."""
    return module.part(variables, hypotheses, goal, partial(shown, module, goal, subject=subject))


def scope_of(subject: Subject, statement: Field) -> list[Term]:
    """That the input is in the box and meets the hypotheses."""
    scope = read_scope(subject.problem, statement)
    return [*map(within, subject.x, scope.sides), *map(subject.formula, scope.hypotheses)]


def holding(subject: Subject, eps: Fraction = Fraction(0)) -> list[Term]:
    """For each residual, that its violation is at most eps."""
    pairs = zip(subject.h, subject.problem.relations, strict=True)
    return [
        between(-eps, h, eps) if eps and relation == "=" else compare(h, relation, -eps if relation == ">=" else eps)
        for h, relation in pairs
    ]


def failing(subject: Subject, element: int | None = None) -> Term:
    """That the constraint is defined and false, in that element or in any."""
    if subject.problem.formula:
        return subject.formula(subject.problem.formula, False)
    pairs = list(zip(subject.h, subject.problem.relations, strict=True))
    pairs = pairs if element is None else [pairs[element]]
    return any_of(all_of((subject.module.defined(h), compare(h, OPPOSITES[relation], 0))) for h, relation in pairs)


def at_point(
    module: Module, values: Mapping[Term, Term], *conditions: Term, every: Sequence[Term] = ()
) -> tuple[str, Term]:
    """The conditions with these values written in."""
    whole = all_of(part for condition in conditions for part in conjuncts(substitute(condition, values)))
    return module.part(every, [], all_of((defined(*values.values()), whole)))


def sign_theorem(module: Module, claim: Claim) -> None:
    subject, statement = Subject(module, claim.problem), Field(claim.statement, "statement")
    relation = ">" if claim.statement["verdict"] == "positive" else "<"
    conclusion = all_of((module.defined(*subject.h), *(compare(h, relation, 0) for h in subject.h)))
    module.theorem(
        throughout(module, [*subject.weights, *subject.x], scope_of(subject, statement), conclusion, subject)
    )


def inductive_bias_theorem(module: Module, claim: Claim) -> None:
    problem, statement = claim.problem, Field(claim.statement, "statement")
    subject = Subject(module, problem, claim.statement["learned"])
    if claim.statement["verdict"] == "no":
        module.theorem(can_fail(subject, claim))
        return
    if problem.formula:
        conclusion = implies(subject.formula(problem.formula, False), any_of(()))
    else:
        conclusion = all_of(map(implies, map(module.defined, subject.h), holding(subject)))
    module.theorem(
        throughout(module, [*subject.weights, *subject.x], scope_of(subject, statement), conclusion, subject)
    )


def witness(subject: Subject, claim: Claim) -> dict[Term, Term]:
    """The weights and the input that show that there is no inductive bias."""
    problem, evidence = claim.problem, Field(claim.evidence, "evidence")
    stored = walk(*(value for tensor in problem.weights.values() for value in tensor.args))
    values = {w: number(0) for w in subject.weights} | subject.stored()
    for name, field in evidence["weights"].entries().items():
        weights = subject.tensors[problem.weights[name]]
        values.update(zip(weights, graphs.elements(read_function(field, 0, stored), {}), strict=True))
    return values | dict(zip(subject.x, point_of(evidence["x"]), strict=True))


def can_fail(subject: Subject, claim: Claim) -> tuple[str, Term]:
    values, scope = witness(subject, claim), scope_of(subject, Field(claim.statement, "statement"))
    body = all_of((*scope, failing(subject, claim.evidence.get("element"))))

    def prove(prover: Prover) -> str:
        prover.do(f"exists {', '.join(map(prover.text, values.values()))}")
        return prover.prove(substitute(body, values))

    return subject.module.part([], [], for_some(list(values), body), prove)


def point_of(field: Field) -> list[Term]:
    return [constant(read_constant(item)) for item in field.items()]


def satisfied_theorem(module: Module, claim: Claim) -> None:
    problem, stated, statement = claim.problem, claim.statement, Field(claim.statement, "statement")
    subject = Subject(module, problem, stated.get("learned", ()))
    scope, stored = scope_of(subject, statement), subject.stored()
    symbols = [w for w in subject.weights if w not in stored]
    if stated["verdict"] == "no":
        point = dict(zip(subject.x, point_of(statement["witness"]["x"]), strict=True))
        module.theorem(at_point(module, point, *scope, *_witnessed(subject, statement["witness"]), every=symbols))
        return
    is_defined = module.defined(*subject.h) if not problem.formula else all_of(())
    conclusion = subject.formula(problem.formula) if problem.formula else all_of((is_defined, *holding(subject)))
    parts = [throughout(module, [*symbols, *subject.x], scope, substitute(conclusion, stored), subject)]
    if "margin" in stated:
        radius = statement["weight_radius"].number() if "weight_radius" in stated else Fraction(0)
        near = [between(_moved(value, -radius), w, _moved(value, radius)) for w, value in stored.items()]
        pairs = zip(subject.h, holding(subject, -statement["margin"].number()), problem.relations, strict=True)
        slack = all_of(all_of((module.defined(h), holds)) for h, holds, relation in pairs if relation != "=")

        def prove(prover: Prover) -> str:
            prover.memory.update({("whole", w): True for w in stored})
            return prover.prove(slack)

        parts.append(module.part([*subject.weights, *subject.x], [*near, *scope], slack, prove))
    module.theorem(*parts)


def _moved(value: Term, change: Fraction) -> Term:
    return number(value.attr + change) if value.op == "number" else value + change


def _witnessed(subject: Subject, witness: Field) -> list[Term]:
    if witness["h"].is_null():
        raise Skipped("that a function has no value at a point is not exported")
    element = witness["element"].integer(0, len(subject.h) - 1) if len(subject.h) > 1 else 0
    lo, hi = witness["h"].enclosure()
    value = compare(subject.h[element], "=", lo) if lo == hi else between(lo, subject.h[element], hi)
    return [failing(subject, element), value]


def bound_theorem(module: Module, claim: Claim) -> None:
    subject, statement = Subject(module, claim.problem), Field(claim.statement, "statement")
    scope, answer, parts = scope_of(subject, statement), statement["max_violation"], []
    if lo := answer["lo"].number():
        pairs = zip(subject.h, claim.problem.relations, strict=True)
        reached = any_of(
            all_of((module.defined(h), compare(h, way, sign * lo)))
            for h, relation in pairs
            for way, sign in ((">=", 1), ("<=", -1))
            if way != relation
        )
        point = dict(zip(subject.x, point_of(answer["x"]), strict=True))
        parts.append(at_point(module, point, *scope, reached, every=subject.weights))
    if not answer["hi"].is_null():
        conclusion = all_of((module.defined(*subject.h), *holding(subject, answer["hi"].number())))
        parts.append(throughout(module, [*subject.weights, *subject.x], scope, conclusion, subject))
    module.omits += ["that h has a singularity"] * ("singularity" in statement)
    module.omits += ["that the violation is unbounded"] * ("unbounded" in statement)
    if not parts:
        raise Skipped("it states no bound")
    module.theorem(*parts)
