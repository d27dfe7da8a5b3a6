import argparse

from analytic_check.api.taylor import taylor
from analytic_check.cli import common


def configure(parser: argparse.ArgumentParser) -> None:
    common.add_subject(parser)
    parser.add_argument("--at", required=True, metavar="POINT", help="where to expand, such as 1/3, pi/4 or 0,0.5")
    common.add_direction(parser)
    parser.add_argument("--order", type=int, required=True, metavar="N", help="the last coefficient")
    parser.add_argument("--digits", type=int, default=30, help="significant digits of each coefficient; default: 30")
    parser.add_argument("--exact", action="store_true", help="give each coefficient as a formula too")
    parser.add_argument(
        "--parameters", default=(), metavar="NAMES", help="symbolic weights, such as a,w; implies --exact"
    )
    parser.add_argument("--removable", action="store_true", help="expand through 0/0, as in sin(x)/x at 0")
    common.add_search_options(parser)


def run(options: argparse.Namespace) -> int:
    names = "at", "order", "digits", "direction", "exact", "parameters", "removable", "timeout"
    settings = {name: getattr(options, name) for name in names}
    return common.answer(options, common.subject_of, lambda h: taylor(h, **settings))[1]
