import argparse
import os
import re
import sys

from analytic_check.api.result import time_limit
from analytic_check.backends.choice import NAMES
from analytic_check.cli import common, streams
from analytic_check.errors import NotProved, OutOfTime, as_block
from analytic_check.proof_graph.folder import load_folder
from analytic_check.proof_graph.regenerate import regenerate
from analytic_check.proof_graph.replay import Replay
from analytic_check.proof_graph.results import UNDECIDED
from analytic_check.proof_graph.text_view import LABELS, details

_COLOURS = {"proved": "32", "instance": "32", "refuted": "1;31", "unsupported": "1;33", "failed": "1;7;31"}


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", nargs="?", metavar="FOLDER", help="default: the paper's proof")
    add("--step", action="append", metavar="ID", help="replay only this step and what it rests on, and show it in full")
    add("--regenerate", action="store_true", help="first make the certificates afresh from the step files")
    add("--arithmetic", choices=NAMES, default="auto", help="mpmath is a slow second opinion")
    add("--timeout", type=float, metavar="SECONDS", help="default: none")


def run(options: argparse.Namespace) -> int:
    folder = load_folder(options.folder)
    replay, refused = Replay(folder, options.arithmetic), None
    with common.showing_progress(), time_limit(options.timeout):
        try:
            changed = regenerate(folder, options.step, options.timeout) if options.regenerate else None
        except (NotProved, OutOfTime) as error:
            changed, refused = None, error
        proof = replay.proof(options.step)
    if changed is not None:
        streams.note(f"certificates regenerated: {len(changed) or 'none'} changed")
    if options.json:
        common.show(proof, options)
    elif not refused:
        text = "\n\n".join([str(proof), *(details(proof[name]) for name in options.step or ())])
        streams.say(_coloured(common.printable(text)))
    if refused:
        streams.note(as_block(f"no certificate was written, because:\n{refused}"))
        return common.UNDECIDED if isinstance(refused, OutOfTime) else common.FAILED
    if any(not step.ok and step.status != UNDECIDED for step in proof.steps):
        return common.FAILED
    return common.ANSWERED if proof.ok else common.UNDECIDED


def _coloured(text: str) -> str:
    if not streams.is_terminal(sys.stdout) or os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb":
        return text
    for status, colour in _COLOURS.items():
        text = re.sub(rf"(?m)^( *)({re.escape(LABELS[status])})", rf"\1\033[{colour}m\2\033[0m", text)
    text = re.sub(r"(?m)^( +(?:`-> )?)(x [\w-]+):", r"\1\033[1;31m\2\033[0m:", text)
    return re.sub(r"(?m)^( +<- .*)$", r"\033[2m\1\033[0m", text)
