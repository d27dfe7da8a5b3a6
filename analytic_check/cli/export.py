import argparse

from analytic_check.cli import common
from analytic_check.export.targets import TARGETS, export


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("source", nargs="?", metavar="SOURCE", help="a certificate or a proof folder; default: the paper's proof")
    add("--to", required=True, choices=TARGETS)
    add("-o", "--out", required=True, metavar="FOLDER", help="a new or empty folder, or an earlier export")
    add("--timeout", type=float, metavar="SECONDS", help="default: none")


def run(options: argparse.Namespace) -> int:
    with common.showing_progress():
        done = export(options.source, to=options.to, out=options.out, timeout=options.timeout)
    common.show(done, options)
    return common.FAILED if done.complaints else common.ANSWERED
