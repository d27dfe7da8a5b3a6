import argparse

from analytic_check.api.zeros import zeros
from analytic_check.cli import common


def configure(parser: argparse.ArgumentParser) -> None:
    common.add_subject(parser)
    parser.add_argument("--on", required=True, metavar="A:B", help="the closed range to search")
    parser.add_argument("--at", metavar="POINT", help="with several inputs: the point at t = 0")
    common.add_direction(parser)
    parser.add_argument("--digits", type=int, default=15, help="significant digits of each zero; default: 15")
    parser.add_argument("--plot", type=common.destination, metavar="FILE", help="draw h and its zeros")
    common.add_search_options(parser)


def run(options: argparse.Namespace) -> int:
    h, line = common.subject_of(options), {"at": options.at, "direction": options.direction}
    with common.showing_progress():
        result = zeros(h, options.on, options.digits, timeout=options.timeout, **line)
    return common.finish(result, options)
