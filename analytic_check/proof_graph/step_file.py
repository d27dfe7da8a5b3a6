"""Reading one step file."""

from collections.abc import Mapping
from pathlib import Path

from analytic_check.api.network import Network
from analytic_check.proof_graph import command_questions, lemma_questions
from analytic_check.proof_graph.matching import read_expectation
from analytic_check.proof_graph.model import EXPECTABLE, Step, StepClaim
from analytic_check.proof_graph.subjects import read_networks, read_subject
from analytic_check.proof_graph.tables import Table, as_name

CERTIFICATES = "certificates"
QUESTIONS = {**command_questions.QUESTIONS, **lemma_questions.QUESTIONS}


def read_step(table: Table, folder: Path, shared_networks: Mapping[str, Network]) -> Step:
    with table.blaming():
        name = as_name(table.file.stem)
    networks = {**shared_networks, **read_networks(table, folder)}
    claims: dict[str, StepClaim] = {}
    for key in ("claim", "counterexample"):
        for entry in table.tables(key):
            claim = _read_claim(entry, name, key == "counterexample", folder, networks)
            if claims.setdefault(claim.name, claim) is not claim:
                raise entry.error("name", f"two claims are named {claim.name!r}")
    step = Step(
        id=name,
        path=table.file,
        title=table.text("title"),
        place=table.text("place", ""),
        statement=table.text("statement"),
        argument=table.text("argument", ""),
        why=table.text("why", ""),
        expected=table.choice("status", EXPECTABLE),
        depends_on=table.texts("depends_on", ()),
        replaces=table.texts("replaces", ()),
        prose=table.texts("prose", ()),
        claims=tuple(claims.values()),
    )
    table.require_all_known()
    return step


def _read_claim(table: Table, step: str, refutes: bool, folder: Path, networks: Mapping[str, Network]) -> StepClaim:
    name, says = table.read("name", as_name), table.text("says", "")
    read_question = QUESTIONS[table.choice("question", QUESTIONS)]
    subject = read_subject(table, folder, networks)
    with table.blaming():
        question = read_question(table, subject)
    expect = table.read("expect", read_expectation)
    table.require_all_known()
    certificate = f"{CERTIFICATES}/{step}.{name}.json"
    return StepClaim(name, says, refutes, certificate, subject.network, question, expect, table.content)
