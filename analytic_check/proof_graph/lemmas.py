"""The lemmas of step files: reading them, asking for their certificates, and which others those may use."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import product
from math import prod
from textwrap import indent
from typing import Any

from analytic_check import budget, limits
from analytic_check.elaborate.certificate import certificate_json
from analytic_check.errors import InputError, NotProved, OutOfTime, require
from analytic_check.kernel import Claim, Field, Json
from analytic_check.network.problem import Problem
from analytic_check.proof_graph.lemma_latex import lemma_markdown
from analytic_check.proof_graph.model import CERTIFICATES, UNCHECKED, Question, Step, StepClaim
from analytic_check.proof_graph.tables import Table, as_list, as_text
from analytic_check.readers import vocabulary
from analytic_check.readers.logic import read_lemma
from analytic_check.readers.tokens import Source
from analytic_check.readers.typography import quoted
from analytic_check.readers.values import bracket_depths
from analytic_check.theories.lemma import Lemma, lemma_words, read_statement

_SECONDS_TO_WARN = 5


def read_lemmas(table: Table) -> tuple[dict[str, Lemma], str, str]:
    """From the keys `lemma`, `assume`, `where` and `for`: the lemmas by their values, and the keys as Markdown,
    both as they are written and typeset.
    """
    text, hypotheses = table.text("lemma"), table.texts("assume", ())
    family, definitions = table.table("for"), table.table("where")
    lists = {name: family.read(name, _values) for name in family.content}
    where = {name: definitions.read(name, _value) for name in definitions.content}
    with table.blaming("for"):
        limits.at_most(prod(map(len, lists.values())), limits.FAMILY, "the number of lemmas in a family")
    with table.blaming("lemma"):
        named = {token.text for part in (text, *hypotheses, *where.values()) for token in Source(part, "lemma").tokens}
    for owner, name in [*((family, name) for name in lists), *((definitions, name) for name in where)]:
        is_known = name in ("not", "and", "or", *vocabulary.CONSTANTS, *vocabulary.FUNCTIONS)
        if is_known or not name.isidentifier() or (name in lists and name in where):
            raise owner.error("", f"{quoted(name)} is taken, or cannot be a name")
        if name not in named:
            raise owner.error("", f"the lemma does not use {quoted(name)}")
    members = {}
    for values in product(*lists.values()):
        budget.tick()
        chosen = dict(zip(lists, values, strict=True))
        label = ", ".join(f"{name} = {value}" for name, value in chosen.items())
        with table.blaming(f"lemma, for {label}" if label else "lemma"):
            members[label] = lemma = Lemma(*read_lemma(text, hypotheses, chosen | where))
            if early := set(lemma.variables) & {*chosen, *where}:
                raise InputError(f"{quoted(min(early))} is used before it is defined")
    lines = [
        text,
        *(f"assuming {hypothesis}" for hypothesis in hypotheses),
        *(f"where {name} = {value}" for name, value in where.items()),
        *(f"for {name} in {{{', '.join(values)}}}" for name, values in lists.items()),
    ]
    # Indented lines are shown as they are.
    written = indent(",\n".join(" ".join(line.split()) for line in lines), "    ")
    return members, written, lemma_markdown(text, hypotheses, where, lists) or written


def _value(value: Any) -> str:
    text = str(value) if type(value) is int else as_text(value)
    depths = bracket_depths(text)
    if min(depths) < 0 or depths[-1]:
        raise InputError(f"unbalanced bracket in {quoted(text)}")
    return text


def _values(value: Any) -> tuple[str, ...]:
    values = tuple(map(_value, as_list(value)))
    if not values or len(set(values)) < len(values):
        raise InputError("list at least one value, and each only once")
    return values


def lemma_question(lemma: Lemma, usable: Sequence[tuple[Step, Lemma]] = ()) -> Question:
    def search() -> Json:
        from analytic_check.search.lemma.derivation import decide_with  # it needs flint, which a replay may lack

        proved = [other for step, other in usable if step.expected == "proved"]
        answer = decide_with(lemma, proved, [other for step, other in usable if step.expected != "proved"])
        if not answer.claim:
            raise NotProved(f"the lemma stayed undecided: {answer.reason}")
        return certificate_json([answer.claim])

    problem = Problem.of_variables(len(lemma.variables))
    return Question("lemma", problem, {"lemma": lemma.formulas_json()}, search)


def with_lemma_claims(step: Step, steps: Mapping[str, Step]) -> Step:
    """With a claim for each lemma of its family, unless the file takes them on trust."""
    if step.expected in UNCHECKED:
        return step
    # If two steps state the same lemma, the one that proves it counts.
    below = sorted((steps[name] for name in step.depends_on), key=lambda other: other.expected != "proved")
    usable = tuple((other, lemma) for other in below for lemma in other.lemmas.values())
    refutes = step.expected == "refuted"
    claim = partial(
        StepClaim,
        refutes=refutes,
        network=None,
        expect={"verdict": "no" if refutes else "yes"},
        written={},
        usable=tuple((other.id, lemma) for other, lemma in usable),
    )
    claims = []
    for place, (label, lemma) in enumerate(step.lemmas.items(), 1):
        name = f"lemma-{place}" if label else "lemma"
        if any(other.name == name for other in step.claims):
            raise InputError(f"{step.path}: the name {name!r} is that of the step's lemma, and of a claim")
        says, path = f"For {label}." if label else "", f"{CERTIFICATES}/{step.id}.{name}.json"
        question = lemma_question(lemma, () if refutes else usable)
        claims.append(claim(name=name, says=says, certificate=path, question=question, values=label))
    return replace(step, claims=(*claims, *step.claims))


def warnings_for(step: Step) -> Iterator[str]:
    """What its status would not show: hypotheses that nothing meets, or a false lemma that is taken on trust."""
    from analytic_check.search.lemma.decide import Decision  # it needs flint, which a replay may lack

    for label, lemma in step.lemmas.items() if step.expected != "refuted" else ():
        decision, words = Decision(Problem.of_variables(len(lemma.variables)), lemma), None
        with suppress(OutOfTime), budget.within(_SECONDS_TO_WARN), budget.searching(1):
            refutation = decision.refuted(False) if step.expected in UNCHECKED else None
            words = refutation.describe() if refutation else decision.warning()
        if words and not budget.spent():
            yield f"step {step.id}{f' (for {label})' * bool(label)}: {words}"


def steps_used(claim: StepClaim, certified: Sequence[Claim]) -> Iterator[str]:
    """For each lemma that the certificate takes as given, its step. Raises NotProved if the claim may not use it."""
    for found in (found for found in certified if found.kind == "lemma"):
        for given in read_statement(found.problem, Field(found.statement, "statement")).given:
            owner = next((name for name, lemma in claim.usable if lemma == given), "")
            cause = "no step under depends_on states that, so its step has changed or is not listed"
            require(owner, f"it takes as given that {lemma_words(given)}; {cause}")
            yield owner
