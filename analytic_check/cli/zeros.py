import argparse
import math

from analytic_check import files
from analytic_check.api.zero_set import ZeroSetResult
from analytic_check.api.zeros import ZerosResult, zeros
from analytic_check.cli import common
from analytic_check.cli.plotting import plot_file
from analytic_check.errors import InputError


def configure(parser: argparse.ArgumentParser) -> None:
    common.add_subject(parser)
    parser.add_argument(
        "--on", metavar="A:B", help="the closed range to search, such as 0:2*pi; default: the whole line"
    )
    parser.add_argument("--box", help="with several inputs and no line: ranges joined by commas, or one for all")
    parser.add_argument("--at", metavar="POINT", help="with several inputs: the point at t = 0")
    common.add_direction(parser)
    parser.add_argument("--digits", type=int, default=15, help="significant digits of each zero; default: 15")
    parser.add_argument(
        "--parameters", default=(), metavar="NAMES", help="symbolic weights, such as a,w: for which is h zero?"
    )
    parser.add_argument("--data", metavar="CSV", help="with --parameters: rows that the network must fit as well")
    parser.add_argument("--plot", type=plot_file, metavar="FILE", help="draw h and its zeros: PNG, SVG or PDF")
    common.add_search_options(parser)


def run(options: argparse.Namespace) -> int:
    def draw(result: ZerosResult | ZeroSetResult) -> None:
        from analytic_check.report.plots import plot_zeros

        if isinstance(result, ZerosResult) and result._on.width == math.inf:
            raise InputError("no plot was written: give a bounded range with --on")
        plot_zeros(result, options.plot)

    if options.parameters and options.plot:
        raise InputError("--plot draws h for stored weights, so it does not go with --parameters")
    if options.data:
        files.protect(options.data)
    names = "on", "box", "digits", "at", "direction", "parameters", "data", "timeout"
    settings = {name: getattr(options, name) for name in names}
    return common.answer(options, common.subject_of, lambda h: zeros(h, **settings), draw)[1]
