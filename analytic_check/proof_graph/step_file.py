"""Reading one step file."""

from collections.abc import Mapping
from pathlib import Path

from analytic_check import budget
from analytic_check.api.network import Network
from analytic_check.proof_graph import command_questions, lemma_questions
from analytic_check.proof_graph.lemmas import lemma_question, read_lemmas
from analytic_check.proof_graph.matching import read_expectation
from analytic_check.proof_graph.model import CERTIFICATES, EXPECTABLE, Step, StepClaim
from analytic_check.proof_graph.notation import Notation
from analytic_check.proof_graph.subjects import read_networks, read_subject
from analytic_check.proof_graph.tables import Table, as_name, as_texts

QUESTIONS = {**command_questions.QUESTIONS, **lemma_questions.QUESTIONS}


def read_step(table: Table, folder: Path, shared_networks: Mapping[str, Network], notation: Notation) -> Step:
    budget.tick()
    with table.blaming():
        name = as_name(table.file.stem)
    networks = {**shared_networks, **read_networks(table, folder)}
    claims: dict[str, StepClaim] = {}
    for key in ("claim", "counterexample"):
        for entry in table.tables(key):
            claim = _read_claim(entry, name, key == "counterexample", folder, networks)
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
        cites=table.read("cites", lambda keys: tuple(notation.reference(key).key for key in as_texts(keys)), ()),
    )
    if lemmas and step.expected in ("instance", "defined"):
        raise table.error("status", "a lemma is proved, follows, refuted, argued, cited, assumed or unsupported")
    if lemmas and any(claim.refutes for claim in step.claims):
        raise table.error("counterexample", 'a lemma gets its counterexample from status = "refuted" alone')
    if not lemmas and (stray := [key for key in ("assume", "for", "where") if key in table.content]):
        raise table.error(stray[0], "this key belongs with the key 'lemma'")
    table.require_all_known()
    return step


def _read_claim(table: Table, step: str, refutes: bool, folder: Path, networks: Mapping[str, Network]) -> StepClaim:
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
    return StepClaim(name, says, refutes, certificate, network, question, expect, table.content)
