"""A Coq project: a file for each step, and in it a module for each claim."""

import importlib
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from importlib import resources
from typing import NamedTuple

import networkx as nx

from analytic_check import budget
from analytic_check.errors import printable
from analytic_check.export.coq.counterexamples import counterexample_theorem
from analytic_check.export.coq.module import Module
from analytic_check.export.coq.printing import Names, comment
from analytic_check.export.coq.terms import NO_ANALYTICITY, Skipped, TooLarge
from analytic_check.export.written import Source, Written
from analytic_check.kernel import Claim, Json, TooHard
from analytic_check.proof_graph.results import Check, Proof, StepResult
from analytic_check.wording.subject import subject_words

# Each of these modules has `KIND_theorem(module, claim)`, which fills the module or raises Skipped.
KINDS = {
    "sign": "constraints",
    "inductive_bias": "constraints",
    "satisfied": "constraints",
    "bound": "constraints",
    "identity": "weights",
    "forced": "weights",
    "descent": "weights",
    "rank": "ranks",
    "lemma": "lemma.theorems",
    **dict.fromkeys(("connected", "regular", "converges", "avoids"), "training"),
    "taylor": "taylor",
    "zeros": "zeros",
}
_NOT_EXPORTED = {"analytic": NO_ANALYTICITY}
_LAST_FILE = "counterexamples"
PRELUDE = resources.files(__package__) / "prelude"
_ADVICE = "Coq has not run. To have it check them, run in that folder: coq_makefile -f _CoqProject -o Makefile && make"


class Outcome(NamedTuple):
    name: str  # as users know the claim
    kind: str
    step: StepResult | None
    check: Check | None
    module: Module | None = None
    reason: str = ""  # why there is no module


def written(source: Source) -> Written:
    found = outcomes(source)
    made = Written(advice=_ADVICE)
    files: dict[str, list[Outcome]] = {}
    for outcome in found:
        entry: Json = {"claim": outcome.name, "kind": outcome.kind}
        if module := outcome.module:
            files.setdefault(module.file, []).append(outcome)
            entry |= {"file": f"{module.file}.v", "theorem": f"{module.file}.{module.name}.claim"}
            made.exported.append(entry | {"omits": "; ".join(module.omits) or None})
        else:
            made.skipped.append(entry | {"reason": outcome.reason})
    closing = counterexamples(source, found) if isinstance(source, Proof) else []
    for outcome in closing:
        entry = {"step": outcome.name, "theorem": None, "omits": None, "reason": outcome.reason or None}
        if module := outcome.module:
            entry |= {"theorem": f"{module.file}.{module.name}.claim", "omits": "; ".join(module.omits) or None}
            files.setdefault(module.file, []).append(outcome)
        made.counterexamples.append(entry)
    libraries = _libraries({name for o in (*found, *closing) if o.module for name in o.module.libraries})
    made.files = {f"{name}.v": (PRELUDE / f"{name}.v").read_text("utf-8") for name in libraries}
    made.files |= {f"{name}.v": _file(parts) for name, parts in files.items()}
    made.files["_CoqProject"] = "\n".join(["-Q . Claims", "-arg -w -arg -ambiguous-paths", *made.files, ""])
    made.files["README.txt"] = _readme(made)
    return made


def outcomes(source: Source) -> list[Outcome]:
    """For each claim, in reading order."""
    modules: list[Module] = []
    if not isinstance(source, Proof):
        labels, kinds = Names(), [claim.kind for claim in source]
        names = [kind + f"-{kinds[: i + 1].count(kind)}" * (kinds.count(kind) > 1) for i, kind in enumerate(kinds)]
        empty = (Module("certificate", labels.label(name), earlier=modules) for name in names)
        return [_outcome(*parts, modules) for parts in zip(names, source, empty, strict=True)]
    labels = Names([_LAST_FILE, *(path.name.removesuffix(".v").lower() for path in PRELUDE.iterdir())])
    files, results = {name: labels.label(name) for name in source.folder.steps}, {s.id: s for s in source.steps}
    order = [name for name in nx.lexicographical_topological_sort(source.folder.graph) if name in results]
    found = {name: list(_of_step(results[name], files[name], modules)) for name in order}
    return [outcome for name in results for outcome in found.get(name, ())]


def counterexamples(proof: Proof, found: Sequence[Outcome]) -> list[Outcome]:
    """For each step that is refuted hypothesis by hypothesis, from the theorems of its claims."""
    labels, modules, closing = Names(), [outcome.module for outcome in found if outcome.module], []
    for step in proof.steps:
        if step.status == "refuted" and step.refutation:
            module = Module(_LAST_FILE, labels.label(step.id), step, earlier=modules)
            reason = _why_not(partial(counterexample_theorem, module, step))
            closing.append(Outcome(step.id, "counterexample", None, None, None if reason else module, reason))
    return closing


def _of_step(step: StepResult, file: str, modules: list[Module]) -> Iterator[Outcome]:
    labels = Names()
    for check in step.checks:
        name = f"{step.id}.{check.claim.name}"
        budget.progress(f"exporting {name}")
        if not check.certified:
            yield Outcome(name, check.claim.question.kind, step, check, reason="its certificate is not accepted")
        for claim in check.certified:
            label = labels.label(check.claim.name + f"-{claim.kind}" * (len(check.certified) > 1))
            yield _outcome(name, claim, Module(file, label, step, check, modules), modules)


def _outcome(name: str, claim: Claim, module: Module, modules: list[Module]) -> Outcome:
    outcome, module.claim = Outcome(name, claim.kind, module.step, module.check), claim
    if claim.kind not in KINDS:
        return outcome._replace(reason=_NOT_EXPORTED.get(claim.kind, "this kind of claim is not covered"))
    write = getattr(importlib.import_module(f"{__package__}.{KINDS[claim.kind]}"), f"{claim.kind}_theorem")
    if reason := _why_not(partial(write, module, claim)):
        return outcome._replace(reason=reason)
    modules.append(module)
    return outcome._replace(module=module)


def _why_not(write: Callable[[], None]) -> str:
    try:
        write()
    except Skipped as why:
        return str(why) or "no proof was found that Coq is sure to accept"
    except TooHard:
        return "too large for Coq: its polynomials are too long"
    except (TooLarge, RecursionError) as why:
        cause = why if isinstance(why, TooLarge) else "a formula is nested too deeply"
        return f"too large for Coq: {cause}"
    return ""


def _libraries(names: Collection[str]) -> list[str]:
    """With those that they import, which come first."""
    found = ["Definitions", "Rules"]
    for name in sorted(set(names) - set(found)):
        imports = re.findall(r"From Claims Require \w+ (.*)\.", (PRELUDE / f"{name}.v").read_text("utf-8"))
        found += [*_libraries(" ".join(imports).split()), name]
    return list(dict.fromkeys(found))


def _file(parts: Sequence[Outcome]) -> str:
    modules, result = [part.module for part in parts if part.module], parts[0].step
    blocks, words = list(map(_module, modules)), ["The claims of a certificate."]
    if modules[0].file == _LAST_FILE:
        words = ["Each counterexample in one theorem. Training.v defines the words."]
    elif result:
        words = _step_words(result)
        words.append("The theorems below are this step's claims. They need not be its whole statement.")
    needs_intervals = any(re.search(r"\binte(rval|gral)\b", line) for module in modules for line in module.lines)
    uses = sorted({file for module in modules for file in module.uses})
    header = [
        "From Coq Require Import Reals List Lra Lia Psatz.",
        "From Coquelicot Require Import Coquelicot.",
        *["From Interval Require Import Tactic."] * needs_intervals,
        *[f"From Claims Require {' '.join(uses)}."] * bool(uses),
        f"From Claims Require Import {' '.join(_libraries({name for m in modules for name in m.libraries}))}.",
        "Import ListNotations.",
        "Open Scope R_scope.",
    ]
    return "\n\n".join([comment(*words), "\n".join(header), *blocks]) + "\n"


def _step_words(result: StepResult) -> list[str]:
    step = result.step
    return [f"{step.title}{f' ({step.place})' * bool(step.place)}. Status: {result.status}.", step.statement]


def _module(module: Module) -> str:
    words = [module.check.claim.says] if module.check else []
    if not module.check and module.step and (found := module.step.refutation):
        words = [*_step_words(module.step), *(f"{label}: {text}" for label, text in found.example.items())]
        words += [f"Hypothesis: {condition.says}." for condition in found.hypotheses]
        words.append(f"Against the conclusion: {found.conclusion.says}.")
    if claim := module.claim:
        words += [f"{label}: {text}" for label, text in subject_words(claim.problem).items()]
        words.append(f"The claim ({claim.kind}): {claim.describe()}.")
    words += [f"WEAKER THAN THE CLAIM. The theorem leaves out {'; '.join(module.omits)}."] * bool(module.omits)
    return "\n\n".join([f"{comment(*words)}\nModule {module.name}.", *module.lines, f"End {module.name}."])


def _readme(made: Written) -> str:
    lines = [
        "Written by analytic-check, which did not run Coq. To check the theorems:",
        "\n    coq_makefile -f _CoqProject -o Makefile && make\n",
        "Read Definitions.v and any Training.v, and in each module the definitions and the last theorem, `claim`.",
        "\nTheorems:",
        *(f"  {e['theorem']}" + f" (leaves out {e['omits']})" * bool(e["omits"]) for e in made.exported),
        *["\nLeft out:"] * bool(made.skipped),
        *(printable(f"  {e['claim']} ({e['kind']}): {e['reason']}") for e in made.skipped),
        *(["", *map(printable, made.on_counterexamples)] if made.counterexamples else ()),
    ]
    return "\n".join(lines) + "\n"
