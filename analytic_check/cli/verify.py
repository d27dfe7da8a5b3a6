import argparse

from analytic_check.api.verify import verify
from analytic_check.backends.choice import NAMES
from analytic_check.cli import common


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE")
    parser.add_argument("--arithmetic", choices=NAMES, default="auto", help="mpmath is a slow second opinion")
    parser.add_argument("--model", metavar="FILE", help="an ONNX file that the certificates must be about")
    parser.add_argument("--output", action="append", metavar="NAME", help="that model's outputs, as they were chosen")
    parser.add_argument("--property", metavar="FILE", help="a VNN-LIB file that the certificates must answer")
    common.add_let(parser, "a matrix or second model that the certificates must have under that name")
    parser.add_argument("--timeout", type=float, metavar="SECONDS", help="default: none")
    common.add_workers(parser)


def run(options: argparse.Namespace) -> int:
    with common.showing_progress():
        found = verify(
            options.files,
            options.arithmetic,
            model=options.model,
            output=options.output,
            let=options.let,
            property=options.property,
            timeout=options.timeout,
            jobs=options.jobs,
            scheduler=options.scheduler,
        )
    common.show(found, options)
    return {True: common.ANSWERED, False: common.FAILED, None: common.UNDECIDED}[found.valid]
