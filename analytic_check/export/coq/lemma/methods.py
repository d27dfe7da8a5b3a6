"""The methods for the sign of a term, in the order in which they are tried."""

from functools import partial
from itertools import islice

from analytic_check.export.coq import intervals, signs
from analytic_check.export.coq.lemma import forms
from analytic_check.export.coq.lemma.bernstein import by_bernstein
from analytic_check.export.coq.lemma.cells import box_around
from analytic_check.export.coq.lemma.context import FALSE, NONZERO, NULL, Context, Method
from analytic_check.export.coq.lemma.line import by_line
from analytic_check.export.coq.lemma.linear import negation
from analytic_check.export.coq.lemma.ranges import by_ranges
from analytic_check.export.coq.lemma.values import is_nan, seem_equal, sign, value
from analytic_check.export.coq.module import Module
from analytic_check.export.coq.proofs import Prover
from analytic_check.export.coq.signs import Signs
from analytic_check.export.coq.terms import RELATIONS, ZERO, Skipped, Term, compare, variables_in, walk

_RECENT = 12  # facts that a goal is compared with


def context_for(module: Module, prover: Prover) -> Context:
    quick = [_by_linear, _by_value, by_ranges]
    thorough = [
        _by_identity,
        _by_like_fact,
        _by_terms_of_facts,
        _by_exclusion,
        by_line,
        _by_box,
        _by_form,
        by_bernstein,
        _by_alternatives,
    ]
    return Context(module, prover, quick, thorough)


def _by_linear(context: Context, term: Term, wanted: Signs) -> None:
    context.linear(signs.as_relation(term, wanted))


def _by_value(context: Context, term: Term, wanted: Signs) -> None:
    if variables_in(term) or is_nan(near := value(term)):
        raise Skipped
    if sign(near) in wanted and not near:
        return context.learn(term, NULL, context.equal(term, ZERO))
    if near and sign(near) not in wanted:
        raise Skipped
    intervals.by_intervals(context.prover, signs.as_relation(term, wanted))
    return None


def _by_identity(context: Context, term: Term, wanted: Signs) -> None:
    if wanted != NULL and (0 not in wanted or value(term) != 0):
        raise Skipped
    context.learn(term, NULL, context.equal(term, ZERO))


def _by_like_fact(context: Context, term: Term, wanted: Signs) -> None:
    """A fact is about the same function, or its negative, written in another way."""
    facts = (fact for fact in reversed(context.prover.facts) if fact.op in RELATIONS)
    free, near = set(variables_in(term)), value(term)
    for fact in list(islice((fact for fact in facts if set(variables_in(fact)) >= free), _RECENT)):
        other, known = signs.as_sign(fact)
        for way in (1, -1):
            same = other if way > 0 else -other
            is_enough = same is not term and forms.scaled(known, way) <= wanted
            if is_enough and seem_equal(value(same), near) and context.tried(_as_other, context, term, same, fact):
                return
    raise Skipped


def _as_other(context: Context, term: Term, other: Term, fact: Term) -> None:
    signs.learn(context.prover, fact, context.prover.facts[fact])
    context.carry(term, other, context.equal(term, other))


def _by_box(context: Context, term: Term, wanted: Signs) -> None:
    if len(variables_in(term)) < 2:
        raise Skipped
    box_around(context, term)
    intervals.by_intervals(context.prover, signs.as_relation(term, wanted))


def _by_form(context: Context, term: Term, wanted: Signs) -> None:
    if any(part.op in forms.KINKS for part in walk(term)):
        return forms.by_branches(context, term, wanted)
    each = partial(forms.plain_signs, context, wanted)
    methods: list[Method] = [partial(forms.by_factors, expanded=False, each=each)]
    if len(variables_in(term)) != 1:
        methods += [
            forms.by_square,
            forms.by_conjugate,
            forms.by_exponential,
            forms.by_coefficients,
            partial(forms.by_factors, expanded=True, each=each),
        ]
    if not any(context.tried(method, context, term, wanted) for method in methods):
        raise Skipped
    return None


def _by_alternatives(context: Context, term: Term, wanted: Signs) -> None:
    """In each case of a known disjunction."""
    for fact in context.prover.facts:
        if fact.op == "or" and fact.args and not any(part in context.prover.facts for part in fact.args):
            return context.cases(signs.as_relation(term, wanted), fact.args, lambda _: None)
    raise Skipped


def _by_terms_of_facts(context: Context, term: Term, wanted: Signs) -> None:
    """By linear arithmetic, with the signs of the facts' own monomials, and with u <= relu u."""
    prover, polynomials = context.prover, context.polynomials
    facts = [fact for fact in prover.facts if fact.op in RELATIONS]
    for kink in (part for part in walk(*facts) if part.op == "relu"):
        prover.note(compare(kink.args[0], "<=", kink), f"(relu_at_least {prover.text(kink.args[0])})")
    gaps = (prover.attempt(polynomials.of, signs.as_sign(fact)[0]) for fact in facts if fact.op != "=")
    for monomial in dict.fromkeys(polynomials.monomial(m) for p in gaps if p for m in p.terms if m):
        if (possible := context.possible(monomial)) and not possible >= NONZERO:
            context.know(signs.as_relation(monomial, possible))
    context.linear(signs.as_relation(term, wanted))


def _by_exclusion(context: Context, term: Term, wanted: Signs) -> None:
    """A variable's other signs would leave a fact none."""
    if term.op != "variable":
        raise Skipped
    _by_contradiction(context, signs.as_relation(term, wanted))


def by_parts_of_facts(context: Context, goal: Term) -> None:
    """An argument cannot have a sign that would give its term none that the facts allow."""
    prover = context.prover
    told = [key[1] for key in prover.memory if key[0] == "told"]
    for term in reversed(list(walk(*told))):
        for arg in term.args if ("told", term) in prover.memory else ():
            if variables_in(arg) and (allowed := _allowed(context, term, arg)) != context.possible(arg):
                context.tried(_by_contradiction, context, signs.as_relation(arg, allowed) if allowed else FALSE)
    if goal.op in RELATIONS and not context.quickly(*signs.as_sign(goal)):
        _by_contradiction(context, goal)
    context.know(goal)


def _allowed(context: Context, term: Term, arg: Term) -> Signs:
    def leaves_a_sign(own: int) -> bool:
        with context.prover.scope():
            signs.learn(context.prover, signs.as_relation(arg, frozenset([own])), "")
            return bool(context.possible(term))

    return frozenset(filter(leaves_a_sign, context.possible(arg)))


def _by_contradiction(context: Context, goal: Term) -> None:
    def each(i: int) -> None:
        if i:
            raise Skipped

    context.cases(goal, [goal, negation(goal)], each)
