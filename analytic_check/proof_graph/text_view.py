"""A replayed proof as text. Each status has a word and a mark of its own, so that none depends on colour."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterator, Mapping

from analytic_check.errors import printable
from analytic_check.proof_graph.model import ProofFolder
from analytic_check.proof_graph.results import UNDECIDED, Proof, StepResult
from analytic_check.proof_graph.story import Part, story_of

WIDTH = 110
SHORT = 6  # steps, whose list fits on a screen
LABELS = {
    "proved": "+ proved",
    "instance": "+ instance",
    "follows": "+ follows",
    "argued": "- argued",
    "cited": "- cited",
    "assumed": "- assumed",
    "defined": "- defined",
    "refuted": "x REFUTED",
    "unsupported": "~ UNSUPPORTED",
    "failed": "! FAILED",
    UNDECIDED: "? UNDECIDED",
}


def overview(proof: Proof, every_step: bool = False, coq: Mapping[str, str] = {}) -> str:
    """The story and the totals, or the graph by chapters. What went wrong comes last, where it stays in view.

    `coq` says what has an export, for each step's id, and for "" in all.
    """
    # An author's text never starts a line, where it could pass for a status.
    heading, story = _wrapped("Proof: ", proof.folder.title), story_of(proof)
    if every_step or is_short(proof):
        words = proof.folder.notation.in_words(proof.folder.finding)
        finding = _wrapped("Finding: " if proof.ok else "Finding, not confirmed: ", words)
        key = "* marks a main step; " * bool(proof.folder.main) + "<- lists what a step depends on; "
        blocks = [heading + finding, *_chapters(proof, coq), _refutations(proof)]
    else:
        key, blocks = "--all lists every step, and what exports to Coq; ", [heading, _story(proof, story)]
    blocks += [
        _surprises(proof),
        [f"{key}--step ID shows one step in full.", *_wrapped("", coq.get("", "")), *_summary(proof)],
    ]
    return "\n\n".join("\n".join(block) for block in blocks if block)


def is_short(proof: Proof) -> bool:
    return len(proof.steps) <= SHORT and not proof.folder.story


def details(result: StepResult, folder: ProofFolder, coq: Mapping[str, str] = {}) -> str:
    """One step in full, with the kernel's words beside its own. `coq` says what each claim exports as."""
    step, in_words = result.step, folder.notation.in_words
    lines = _wrapped(f"{LABELS[result.status]}  ", f"{step.id}: {step.title}")
    fields = {
        "Place": step.place,
        "Statement": in_words(step.statement),
        "Argument": in_words(step.argument),
        "Cause": result.cause,
    }
    for name, text in {**fields, "Uses": ", ".join(result.uses), "Replaces": ", ".join(step.replaces)}.items():
        for index, paragraph in enumerate(re.split(r"\n\n|\n(?=- |\d\. )", text or "")):
            lines += _wrapped(f"  {'' if index else name + ':':<11}", paragraph)
    lines += _hypotheses(result)
    for check in result.checks:
        lines += ["", *_wrapped(f"  {check.claim.role} ", f"{check.claim.name}. {in_words(check.claim.says)}", 6)]
        for label, words in check.subject.items():
            lines += _wrapped(f"    {label}: ", words)
        for words in check.established:
            lines += _wrapped("    checked: ", words)
        lines += (
            _wrapped("    FAILED: ", check.failure)
            if check.failure
            else _wrapped("    file: ", check.claim.certificate)
        )
        lines += _wrapped("    Coq: ", coq.get(f"{step.id}.{check.claim.name}", ""))
    lines += ["", "  Left to prose:"] * bool(step.prose)
    lines += [line for text in step.prose for line in _wrapped("    - ", in_words(text))]
    references = folder.references_of(step.id)
    lines += ["", "  References:"] * bool(references)
    lines += [line for _, label, text, link in references for line in _wrapped("    [", f"{label}] {text} {link}", 6)]
    return "\n".join(lines)


def _hypotheses(result: StepResult) -> list[str]:
    if not (found := result.refutation):
        return []
    lines = ["", "  Fully refuted, by one example:" if result.fully_refuted else "  NOT fully refuted:"]
    lines += [line for label, words in found.example.items() for line in _wrapped(f"    {label}: ", words)]
    for heading, conditions in ("Hypotheses", found.hypotheses), ("Against the conclusion", (found.conclusion,)):
        lines += [f"    {heading}:"] * bool(conditions)
        for condition in conditions:
            mark = "      + " if condition.established else "      ! MISSING "
            source = "; ".join(filter(None, (", ".join(condition.claims), condition.note)))
            lines += _wrapped(mark, f"{condition.says} <- {source}")
    return lines


def _wrapped(start: str, text: str, indent: int | None = None) -> list[str]:
    margin = " " * (len(start) if indent is None else indent)
    words = printable(" ".join(text.split()))
    return textwrap.wrap(
        words, WIDTH, initial_indent=start, subsequent_indent=margin, break_long_words=False, break_on_hyphens=False
    )


def _story(proof: Proof, story: list[Part]) -> list[str]:
    lines = []
    for part in story:
        lines += _wrapped(
            f"{part.heading:<22}{LABELS[proof[part.step.id].status]}  ", f"{part.step.id}: {part.step.title}"
        )
        lines += _wrapped(" " * 22, proof.folder.notation.in_words(part.says))
    told = {part.step.id for part in story}
    others = [result.id for result in proof.steps if result.status == "refuted" and result.id not in told]
    return lines + _wrapped(f"{'Also refuted' if story else 'Refuted':<22}", ", ".join(others))


def _chapters(proof: Proof, coq: Mapping[str, str]) -> Iterator[list[str]]:
    label_width = max(len(LABELS[result.status]) for result in proof.steps)
    id_width = min(max(len(result.id) for result in proof.steps), 30)
    for chapter in proof.folder.chapters:
        lines = []
        for result in (result for result in proof.steps if result.id in chapter.steps):
            mark = "*" if result.id in proof.folder.main else " "
            start = f"  {LABELS[result.status]:<{label_width}} {mark}{result.id:<{id_width}}  "
            lines += _wrapped(start, result.step.title)
            lines += _wrapped(f"{'':<{label_width + 6}}<- ", ", ".join(result.step.depends_on))
            lines += _wrapped(f"{'':<{label_width + 6}}Coq ", coq.get(result.id, ""))
        yield [*_wrapped("Chapter: ", chapter.title), *lines] if lines else []


def _refutations(proof: Proof) -> list[str]:
    """The refuted steps as trees: each hangs under the refuted step that ends the longest chain below it."""
    refuted = {result.id: result for result in proof.steps if result.status == "refuted"}
    under = {name: [other for other in proof.folder.rests_on(name) if other in refuted] for name in refuted}
    parent = {name: max(under[name], key=lambda other: len(under[other]), default=None) for name in refuted}
    lines, stack = [], [(name, 0) for name in reversed(refuted) if parent[name] is None]
    while stack:
        name, depth = stack.pop()
        indent = "  " + "    " * min(depth, 8)
        start = f"{indent[:-4]}`-> " if depth else indent
        lines += _wrapped(f"{start}x {name}: ", refuted[name].step.title)
        lines += _wrapped(f"{indent}  why: ", refuted[name].cause or "")
        lines += _wrapped(f"{indent}  repaired by: ", ", ".join(proof.folder.repairs_of(name)))
        stack += [(other, depth + 1) for other in reversed(refuted) if parent[other] == name]
    return ["Where the proof breaks", *lines] if lines else []


def _surprises(proof: Proof) -> list[str]:
    """The steps without their expected status: first those at fault, and then those that only rest on them."""
    lines = []
    unexpected = [result for result in proof.steps if not result.ok]
    for result in unexpected:
        if result.status not in ("unsupported", UNDECIDED):
            lines.append(f"  {LABELS[result.status]}  {result.id}, whose file expects {result.step.expected}")
            causes = [check.failure for check in result.checks if check.failure] or [result.cause or ""]
            lines += [line for cause in causes for line in _wrapped("      ", cause)]
    by_cause: dict[tuple[str, str], list[str]] = {}
    for result in unexpected:
        if result.status in ("unsupported", UNDECIDED):
            by_cause.setdefault((result.status, result.cause or ""), []).append(result.id)
    for (status, cause), names in by_cause.items():
        lines += [*_wrapped(f"  {LABELS[status]}  ", ", ".join(names)), *_wrapped("      ", cause)]
    if any(check.failure for result in unexpected for check in result.checks):
        lines.append("  If you changed a step file on purpose, add --regenerate to make its certificates afresh.")
    return ["Not as expected", *lines] if lines else []


def _summary(proof: Proof) -> list[str]:
    counts = Counter(result.status for result in proof.steps)
    statuses = ", ".join(f"{counts[status]} {status}" for status in LABELS if counts[status])
    replayed = sum(bool(check.certified) for result in proof.steps for check in result.checks)
    wrong = sum(not result.ok for result in proof.steps)
    verdict = f"NOT OK: the status is not the expected one for {_count(wrong, 'step')}."
    fully = [result.id for result in proof.steps if result.fully_refuted]
    partly = [result.id for result in proof.steps if result.status == "refuted" and result.step.prose]
    return [
        *_wrapped("Fully refuted, with every hypothesis certified: ", ", ".join(fully)),
        *_wrapped("Refuted in part by prose: ", ", ".join(partly)),
        *_wrapped("", f"{_count(len(proof.steps), 'step')}: {statuses}. {_count(replayed, 'certificate')} replayed."),
        "OK: every step has the status that its file expects." if proof.ok else verdict,
    ]


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"
