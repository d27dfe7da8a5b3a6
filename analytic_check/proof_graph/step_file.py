"""Reading one step file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from analytic_check import budget
from analytic_check.api.network import Network
from analytic_check.errors import InputError
from analytic_check.proof_graph import command_questions, lemma_questions, weight_questions
from analytic_check.proof_graph.lemmas import lemma_question, read_lemmas
from analytic_check.proof_graph.matching import read_expectation
from analytic_check.proof_graph.model import CERTIFICATES, EXPECTABLE, Step, StepClaim
from analytic_check.proof_graph.notation import Notation
from analytic_check.proof_graph.refutation import CONCLUSIONS, HYPOTHESES
from analytic_check.proof_graph.subjects import read_networks, read_subject
from analytic_check.proof_graph.tables import Table, as_name, as_texts
from analytic_check.readers.typography import quoted

QUESTIONS = {**command_questions.QUESTIONS, **lemma_questions.QUESTIONS, **weight_questions.QUESTIONS}


def read_step(table: Table, folder: Path, shared_networks: Mapping[str, Network], notation: Notation) -> Step:
    budget.tick()
    with table.blaming():
        name = as_name(table.file.stem)
    networks = {**shared_networks, **read_networks(table, folder)}
    claims: dict[str, StepClaim] = {}
    for key in ("claim", "counterexample", "illustration"):
        for entry in table.tables(key):
            claim = _read_claim(entry, name, key, folder, networks)
            if claims.setdefault(claim.name, claim) is not claim:
                raise entry.error("name", f"two claims are named {claim.name!r}")
    lemmas, formula, typeset = read_lemmas(table) if "lemma" in table else ({}, "", "")
    words = table.markup("statement", "") if lemmas else table.markup("statement")
    step = Step(
        id=name,
        path=table.file,
        title=table.markup("title"),
        place=table.text("place", ""),
        statement=f"{formula}\n\n{words}".strip("\n"),
        typeset=f"{typeset}\n\n{words}".strip("\n"),
        argument=table.markup("argument", ""),
        why=table.text("why", ""),
        expected=table.choice("status", EXPECTABLE),
        depends_on=table.texts("depends_on", ()),
        replaces=table.texts("replaces", ()),
        prose=table.markups("prose"),
        claims=tuple(claims.values()),
        lemmas=lemmas,
        hypotheses=table.read("hypotheses", _hypotheses, ()),
        conclusion=table.choice("conclusion", CONCLUSIONS) if "hypotheses" in table or "conclusion" in table else "",
        cites=table.read("cites", lambda keys: tuple(notation.reference(key).key for key in as_texts(keys)), ()),
    )
    if lemmas and step.conclusion:
        raise table.error("conclusion", "a lemma states its own hypotheses and conclusion")
    if any(claim.illustrates for claim in step.claims) and not any(claim.refutes for claim in step.claims):
        raise table.error("illustration", "a further illustration belongs beside a [[counterexample]]")
    if lemmas and step.expected in ("instance", "defined"):
        raise table.error("status", "a lemma is proved, follows, refuted, argued, cited, assumed or unsupported")
    if lemmas and any(claim.refutes for claim in step.claims):
        raise table.error("counterexample", 'a lemma gets its counterexample from status = "refuted" alone')
    if not lemmas and (stray := [key for key in ("assume", "for", "where") if key in table.content]):
        raise table.error(stray[0], "this key belongs with the key 'lemma'")
    table.require_all_known()
    return step


def _hypotheses(value: Any) -> tuple[str, ...]:
    if unknown := [name for name in as_texts(value) if name not in HYPOTHESES]:
        raise InputError(f"{quoted(unknown[0])} is not one of {', '.join(HYPOTHESES)}; list any other under prose")
    return tuple(dict.fromkeys(as_texts(value)))


def _read_claim(table: Table, step: str, role: str, folder: Path, networks: Mapping[str, Network]) -> StepClaim:
    name, says = table.read("name", as_name), table.markup("says", "")
    budget.tick()
    if (kind := table.choice("question", [*QUESTIONS, "lemma"])) == "lemma":
        if "for" in table.content:
            raise table.error("for", "a family of lemmas needs a step of its own")
        network, question = None, lemma_question(read_lemmas(table)[0][""])
    else:
        subject = read_subject(table, folder, networks)
        if subject.problem.formula and kind not in command_questions.WITH_LOGIC:
            raise table.error("constraint", f"the question {kind} takes no strict relation, `or`, `not` or `=>`")
        with table.blaming():
            network, question = subject.network, QUESTIONS[kind](table, subject)
    expect = table.read("expect", read_expectation)
    table.require_all_known()
    certificate = f"{CERTIFICATES}/{step}.{name}.json"
    refutes, illustrates = role == "counterexample", role == "illustration"
    return StepClaim(
        name, says, refutes, certificate, network, question, expect, table.content, illustrates=illustrates
    )
