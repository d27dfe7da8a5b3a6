import argparse
import json
import os
import signal

from analytic_check import host
from analytic_check.cli import common, streams
from analytic_check.errors import printable
from analytic_check.folders import check_destination, write_folder
from analytic_check.proof_graph.folder import load_folder
from analytic_check.proof_graph.replay import Replay
from analytic_check.report.graph import drawn_edges
from analytic_check.report.site import site_files


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", metavar="FOLDER", help="a proof folder; default: the paper's")
    parser.add_argument("-o", "--out", required=True, metavar="OUT", help="a new or empty folder, or an earlier site")


def run(options: argparse.Namespace) -> int:
    check_destination(options.out)
    # Part of a replay makes no site, so Ctrl-C is not taken for a timeout, even by a search behind a picture.
    with (
        host.handling([signal.SIGINT], lambda number: signal.default_int_handler(number, None)),
        common.showing_progress(),
    ):
        folder = load_folder(options.folder)
        drawn_edges(folder.graph)  # refuses a proof that is too large, before the replay
        proof = Replay(folder).proof()
        write_folder(options.out, site_files(proof))
    index = os.path.join(options.out, "index.html")
    if options.json:
        streams.say(json.dumps({"index": index, **proof.to_json()}, indent=1))
    else:
        lines = [step.complaint for step in proof.steps if not step.ok]
        streams.say("\n".join([*lines, f"wrote the site; open {printable(index)}"]))
    return common.ANSWERED if proof.ok else common.FAILED
