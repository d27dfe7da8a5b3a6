import argparse
import json
import shlex

from analytic_check.cli import common, streams
from analytic_check.errors import printable
from analytic_check.proof_graph.new_folder import write_starter


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="FOLDER", help="a new or empty folder")


def run(options: argparse.Namespace) -> int:
    written = write_starter(options.folder)
    if options.json:
        streams.say(json.dumps({"folder": options.folder, "files": written}, indent=1))
        return common.ANSWERED
    folder = printable(shlex.quote(options.folder))
    lines = [
        f"wrote {folder}:",
        *(f"  {name}" for name in written),
        "next:",
        f"  analytic-check prove {folder}  # replay it; after editing a step, add --regenerate",
        f"  analytic-check report {folder} -o site",
    ]
    streams.say("\n".join(lines))
    return common.ANSWERED
