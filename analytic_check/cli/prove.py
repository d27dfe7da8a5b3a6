import argparse
import os
import re
import sys
from importlib.util import find_spec

from analytic_check import budget
from analytic_check.api.result import time_limit
from analytic_check.backends.choice import NAMES
from analytic_check.cli import common, streams
from analytic_check.errors import OutOfTime, as_block
from analytic_check.proof_graph.folder import shipped_folders
from analytic_check.proof_graph.prove import prove
from analytic_check.proof_graph.results import UNDECIDED, Proof
from analytic_check.proof_graph.text_view import LABELS, details, is_short, overview

_COLOURS = {"proved": "32", "instance": "32", "refuted": "1;31", "unsupported": "1;33", "failed": "1;7;31"}


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "folder",
        nargs="?",
        metavar="FOLDER",
        help=f"a path, or {' or '.join(shipped_folders())}; default: the paper's",
    )
    add("--step", action="append", metavar="ID", help="replay only this step and what it rests on, and show it in full")
    add("--all", action="store_true", help="list every step, with what it depends on and what exports to Coq")
    add("--regenerate", action="store_true", help="first make the certificates afresh from the step files")
    add("--arithmetic", choices=NAMES, default="auto", help="mpmath is a slow second opinion")
    add("--timeout", type=float, metavar="SECONDS", help="default: none")
    common.add_workers(parser)


def run(options: argparse.Namespace) -> int:
    with common.showing_progress():
        settings = {name: getattr(options, name) for name in ("step", "regenerate", "jobs", "scheduler")}
        with budget.within(options.timeout if (options.timeout or 0) > 0 else None):
            proof = prove(options.folder, options.arithmetic, options.timeout, **settings)
            coq = _exports(proof) if not options.json and (options.all or options.step or is_short(proof)) else {}
    made = proof.regenerated
    refused = made and (made.failures or made.unfinished)
    if made:
        for warning in made.warnings:
            streams.note(as_block(f"warning: {warning}"))
        streams.note(f"certificates regenerated: {len(made.changed) or 'none'} changed")
    if options.json:
        common.show(proof, options)
    elif not refused:
        steps = (details(proof[name], proof.folder, coq) for name in options.step or ())
        streams.say(_coloured(common.printable("\n\n".join([overview(proof, options.all, coq), *steps]))))
    if made and refused:
        left = [f"the search was stopped before it finished {', '.join(made.unfinished)}"] * bool(made.unfinished)
        streams.note(as_block("\n".join(["these got no new certificate:", *made.failures, *left])))
        return common.FAILED if made.failures else common.UNDECIDED
    if any(not step.ok and step.status != UNDECIDED for step in proof.steps):
        return common.FAILED
    return common.ANSWERED if proof.ok else common.UNDECIDED


def _exports(proof: Proof) -> dict[str, str]:
    """They take longer to find than the replay does, so only the views that list steps have them."""
    # A replay needs no python-flint, and the export does.
    if any(step.status == UNDECIDED for step in proof.steps) or not find_spec("flint"):
        return {}
    from analytic_check.export.coq.coverage import Coverage

    try:
        with time_limit(None), budget.searching(1):
            return Coverage(proof).notes(proof)
    except OutOfTime:
        return {"": "Stopped before finding which claims export to Coq."}


def _coloured(text: str) -> str:
    if not streams.is_terminal(sys.stdout) or os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb":
        return text
    for status, colour in _COLOURS.items():
        text = re.sub(rf"(?m)^( *|The [a-z ]+)({re.escape(LABELS[status])})", rf"\1\033[{colour}m\2\033[0m", text)
    text = re.sub(r"(?m)^( +(?:`-> )?)(x [\w-]+):", r"\1\033[1;31m\2\033[0m:", text)
    return re.sub(r"(?m)^( +<- .*)$", r"\033[2m\1\033[0m", text)
