import argparse
import math

from analytic_check.api.zeros import ZerosResult, zeros
from analytic_check.cli import common
from analytic_check.cli.plotting import plot_file
from analytic_check.errors import InputError


def configure(parser: argparse.ArgumentParser) -> None:
    common.add_subject(parser)
    parser.add_argument(
        "--on", metavar="A:B", help="the closed range to search, such as 0:2*pi; default: the whole line"
    )
    parser.add_argument("--at", metavar="POINT", help="with several inputs: the point at t = 0")
    common.add_direction(parser)
    parser.add_argument("--digits", type=int, default=15, help="significant digits of each zero; default: 15")
    parser.add_argument("--plot", type=plot_file, metavar="FILE", help="draw h and its zeros: PNG, SVG or PDF")
    common.add_search_options(parser)


def run(options: argparse.Namespace) -> int:
    def draw(result: ZerosResult) -> None:
        from analytic_check.report.plots import plot_zeros

        if result._on.width == math.inf:
            raise InputError("no plot was written: give a bounded range with --on")
        plot_zeros(result, options.plot)

    settings = {name: getattr(options, name) for name in ("on", "digits", "at", "direction", "timeout")}
    return common.answer(options, common.subject_of, lambda h: zeros(h, **settings), draw)[1]
