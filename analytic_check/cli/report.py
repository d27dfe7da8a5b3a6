import argparse
import json
import os

from analytic_check.cli import common
from analytic_check.errors import printable
from analytic_check.proof_graph.replay import prove
from analytic_check.proof_graph.results import UNDECIDED
from analytic_check.report.site import site_files
from analytic_check.report.site_folder import check_destination, write_folder


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", metavar="FOLDER", help="a proof folder; default: the paper's")
    parser.add_argument("-o", "--out", required=True, metavar="OUT", help="a new or empty folder, or an earlier site")


def run(options: argparse.Namespace) -> int:
    check_destination(options.out)
    with common.showing_progress():
        proof = prove(options.folder)
        # Without a time limit, only an interruption leaves a step undecided.
        if any(step.status == UNDECIDED for step in proof.steps):
            raise KeyboardInterrupt
        write_folder(options.out, site_files(proof))
    index = os.path.join(options.out, "index.html")
    if options.json:
        print(json.dumps({"index": index, **proof.to_json()}, indent=1))
    else:
        lines = [step.complaint for step in proof.steps if not step.ok]
        print("\n".join([*lines, f"wrote the site; open {printable(index)}"]))
    return common.ANSWERED if proof.ok else common.FAILED
