"""The files of the export. No part inputs another, so a paper can keep them in any folder."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from importlib import resources

from analytic_check import budget
from analytic_check.errors import printable
from analytic_check.export.latex.graph import graph_tikz
from analytic_check.export.latex.text import Typesetter, code, plain, step_link, wrapped
from analytic_check.export.written import Source, Written
from analytic_check.kernel import Claim
from analytic_check.proof_graph.notation import Notation
from analytic_check.proof_graph.refutation import Condition
from analytic_check.proof_graph.results import Check, Proof, StepResult
from analytic_check.proof_graph.story import story_of
from analytic_check.report.graph import main_steps
from analytic_check.report.statuses import ARROWS, LOOKS
from analytic_check.wording.subject import subject_words

# A paper may have its own fonts for these, so each is loaded only if a formula needs it.
_PACKAGES = {"bm": "bm", "mathscr": "mathrsfs"}
_DASHES = {"rests": "solid", "broken": "densely dashed", "repair": "densely dotted"}
_MAIN = r"""\documentclass[11pt]{article}
\usepackage[margin=25mm]{geometry}
\usepackage{iftex}
\ifPDFTeX
\usepackage[T1]{fontenc}
\usepackage{mathpazo}
\renewcommand\ttdefault{txtt}
\usepackage[scaled=0.92]{helvet}
\fi
\input{preamble}
\usepackage[hidelinks,bookmarks=false]{hyperref}
\title{%s}
\author{}
\date{}
\begin{document}
\maketitle
%s
\end{document}"""


def written(source: Source) -> Written:
    made = Written(advice="To typeset it, run pdflatex main.tex twice in that folder.")
    parts = _of_proof(source, made) if isinstance(source, Proof) else _of_certificate(source, made)
    made.files |= {name: wrapped(text) for name, text in parts.items()} | {"preamble.tex": _preamble(parts.values())}
    return made


def _preamble(texts: Iterable[str]) -> str:
    used = {name for text in texts for name in re.findall(r"\\([a-zA-Z]+)", text)}
    colours = {f"{status}ink": look.ink for status, look in LOOKS.items()}
    colours |= {f"{status}paper": look.paper for status, look in LOOKS.items()}
    colours |= {f"{kind}ink": arrow.ink for kind, arrow in ARROWS.items()}
    lines = [rf"\definecolor{{AC{name}}}{{HTML}}{{{colour[1:].upper()}}}" for name, colour in colours.items()]
    lines += [rf"\tikzset{{AC{kind}/.style={{color=AC{kind}ink, {_DASHES[kind]}}}}}" for kind in ARROWS]
    packages = "".join(f"\\usepackage{{{package}}}\n" for command, package in _PACKAGES.items() if command in used)
    return packages + (resources.files(__package__) / "preamble.tex").read_text("utf-8") + "\n".join(lines) + "\n"


def _of_certificate(claims: Sequence[Claim], made: Written) -> dict[str, str]:
    kinds = [claim.kind for claim in claims]
    for index, kind in enumerate(kinds):
        name = kind + f"-{kinds[: index + 1].count(kind)}" * (kinds.count(kind) > 1)
        made.exported.append({"claim": name, "kind": kind, "file": "claims.tex"})
    facts = _facts(subject_words(claims[0].problem) if claims else {}, [claim.describe() for claim in claims])
    return {"claims.tex": facts, "main.tex": _MAIN % ("Certified claims", r"\input{claims}")}


def _of_proof(proof: Proof, made: Written) -> dict[str, str]:
    folder = proof.folder
    typeset = Typesetter(folder.steps, folder.notation)
    parts = {"summary.tex": _summary(proof, typeset), "statuses.tex": _statuses(proof, typeset)}
    body = [r"\input{summary}"]
    for name, shown, caption in [("main-steps", main_steps(proof), "The main steps"), ("graph", None, "Every step")]:
        if shown is None or shown:
            parts[f"{name}.tex"] = graph_tikz(proof, shown)
            body.append(_figure(name, caption, parts[f"{name}.tex"]))
    body += [r"\section*{The steps and their statuses}", r"\input{statuses}", r"\clearpage" * (len(proof.steps) > 12)]
    for chapter in folder.chapters:
        body += [rf"\section{{{typeset.title(chapter.title)}}}", *(rf"\input{{steps/{s}.tex}}" for s in chapter.steps)]
    for result in proof.steps:
        budget.progress(f"exporting {result.id}")
        file = f"steps/{result.id}.tex"
        parts[file] = "\n".join(_step(proof, result, typeset))
        for check in result.checks:
            entry = {"claim": f"{result.id}.{check.claim.name}", "kind": check.claim.question.kind}
            made.exported += [entry | {"kind": claim.kind, "file": file} for claim in check.certified]
            made.skipped += [entry | {"reason": "its certificate is not accepted"}] * (not check.certified)
    if folder.notation.bibliography and folder.notation.references:
        parts["references.tex"] = _references(folder.notation, typeset)
        made.files["references.bib"] = "\n".join(folder.notation.bibliography.texts)
        body.append(r"\input{references}")
    notes = [f"A formula is shown as its source, in {printable(cause)}." for cause in typeset.unset]
    made.advice = "\n".join([*notes, made.advice])
    return parts | {"main.tex": _MAIN % (typeset.title(folder.title), "\n".join(filter(None, body)))}


def _figure(name: str, caption: str, picture: str) -> str:
    key = (
        rf"\tikz[baseline=-0.6ex]\draw[AC{kind}, thick, -latex] (0,0) -- (0.7,0);~{arrow.meaning}"
        for kind, arrow in ARROWS.items()
        if f"[AC{kind}]" in picture
    )
    arrows = "; ".join(key)
    words = f"{caption}." + f" {arrows}. Arrows that others imply are left out." * bool(arrows)
    return "\n".join(
        [r"\begin{figure}[!htbp]\centering", rf"\input{{{name}}}\par\medskip", rf"\small {words}", r"\end{figure}"]
    )


def _summary(proof: Proof, typeset: Typesetter) -> str:
    lines = []
    if not proof.ok:
        lines.append(r"\noindent\textbf{This proof does not replay as its files expect.}")
        lines += _items(plain(result.complaint) for result in proof.steps if not result.ok)
    if proof.folder.finding:
        lines += ["The finding as its authors state it, which this replay does not confirm:\n"] * (not proof.ok)
        lines.append(r"\noindent " + typeset.block(proof.folder.finding, "the finding"))
    told = [
        rf"\item[{part.heading}.] {typeset.line(part.says, 'the story') or typeset.title(part.step.title)}"
        rf" {step_link(part.step.id)}~\ACstatus{{{proof[part.step.id].status}}}"
        for part in story_of(proof)
    ]
    return "\n".join([*lines, *([r"\begin{description}\raggedright", *told, r"\end{description}"] if told else [])])


def _statuses(proof: Proof, typeset: Typesetter) -> str:
    counts = Counter(result.status for result in proof.steps)
    key = [
        rf"\par\noindent\makebox[6em][l]{{\ACstatus{{{status}}}}}{look.meaning} ({counts[status]})"
        for status, look in LOOKS.items()
        if counts[status]
    ]
    rows = [rf"\ACrow{{{step_link(r.id)}}}{{{typeset.title(r.step.title)}}}{{{r.status}}}" for r in proof.steps]
    return "\n".join([r"{\small", *key, r"\par\bigskip", *rows, "}"])


def _step(proof: Proof, result: StepResult, typeset: Typesetter) -> Iterator[str]:
    step, folder, look = result.step, proof.folder, LOOKS[result.status]
    source = f"step {step.id}"
    yield rf"\begin{{ACstep}}{{{step.id}}}{{{typeset.title(step.title)}}}{{{result.status}}}"
    cited = ",".join(folder.notation.reference(key).key for key in step.cites)
    related = {"Rests on": step.depends_on, "Replaces": step.replaces, "Replaced by": folder.repairs_of(step.id)}
    notes = [code(step.id), plain(step.place.removesuffix(".")), rf"\cite{{{cited}}}" * bool(cited)]
    notes += [f"{words} {', '.join(map(step_link, names))}" for words, names in related.items() if names]
    yield rf"\ACsource{{{'. '.join(filter(None, notes))}.}}"
    yield typeset.block(step.typeset, source)
    # The certificates of such a lemma would only repeat it.
    is_formula = step.lemmas and result.status in ("proved", "follows") and len(result.checks) == len(step.lemmas)
    cause = plain((result.cause or look.meaning).removesuffix("."))
    if is_formula and result.status == "proved":
        cause = "the formula is certified" + f", from {', '.join(map(step_link, result.uses))}" * bool(result.uses)
    yield rf"\ACpart{{{result.status.capitalize()}}} {cause}."
    if not result.ok:
        yield rf"\textbf{{Its file expects the status {step.expected}.}}"
    if found := result.refutation:
        yield rf"\ACpart{{{'Fully refuted, by one example' if result.fully_refuted else 'Not fully refuted'}}}"
        facts = [(name, code(text)) for name, text in found.example.items()]
        facts += [("hypothesis", _condition(condition)) for condition in found.hypotheses]
        yield _listed([*facts, ("against the conclusion", _condition(found.conclusion))])
    if step.argument:
        heading = "Argument" if result.ok else "The argument in its file, which this replay does not confirm"
        yield from (r"\ifACarguments", rf"\ACpart{{{heading}}}", typeset.block(step.argument, source), r"\fi")
    if step.prose:
        yield from (r"\ACpart{No certificate covers}", *_items(typeset.line(item, source) for item in step.prose))
    if result.checks and not is_formula:
        yield from (r"\ifACcertificates", *(_check(check, typeset, source) for check in result.checks), r"\fi")
    yield r"\end{ACstep}"


def _check(check: Check, typeset: Typesetter, source: str) -> str:
    claim, says = check.claim, typeset.line(check.claim.says, source)
    if not check.certified:
        return rf"\ACpart{{Claim {code(claim.name)}, not established}} {says} {plain(check.failure or '')}"
    heading = f"{claim.role} {code(claim.name)}"
    return f"\\ACpart{{{heading}}} {says}\n{_facts(check.subject, check.established)}"


def _facts(subject: Mapping[str, str], established: Sequence[str]) -> str:
    facts = [*subject.items(), *(("certified", words) for words in established)]
    return _listed([(name, code(text)) for name, text in facts])


def _condition(condition: Condition) -> str:
    source = "; ".join(filter(None, [", ".join(map(code, condition.claims)), plain(condition.note)]))
    return f"{plain(condition.says)} ({'' if condition.established else 'MISSING: '}{source})"


def _listed(facts: Iterable[tuple[str, str]]) -> str:
    lines = (rf"\ACfact{{{plain(name)}}}{text}" for name, text in facts)
    return "\n".join([r"\begin{ACfacts}", *lines, r"\end{ACfacts}"])


def _items(items: Iterable[str]) -> list[str]:
    return [r"\begin{itemize}", *(rf"\item{{}} {item}" for item in items), r"\end{itemize}"]


def _references(notation: Notation, typeset: Typesetter) -> str:
    entries = (
        rf"\bibitem{{{reference.key}}} {typeset.title(reference.text)} {code(reference.link) * bool(reference.link)}"
        for reference in notation.references
    )
    return "\n".join([r"\begin{thebibliography}{99}\raggedright", *entries, r"\end{thebibliography}"])
