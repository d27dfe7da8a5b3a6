import argparse

from analytic_check.api.taylor import taylor
from analytic_check.cli import common


def configure(parser: argparse.ArgumentParser) -> None:
    common.add_subject(parser)
    parser.add_argument("--at", required=True, metavar="POINT", help="where to expand, such as 1/3 or 0,0.5")
    common.add_direction(parser)
    parser.add_argument("--order", type=int, required=True, metavar="N", help="the last coefficient")
    parser.add_argument("--digits", type=int, default=30, help="significant digits of each coefficient; default: 30")
    common.add_search_options(parser)


def run(options: argparse.Namespace) -> int:
    settings = {name: getattr(options, name) for name in ("at", "order", "digits", "direction", "timeout")}
    return common.answer(options, common.subject_of, lambda h: taylor(h, **settings))[1]
