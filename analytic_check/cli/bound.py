import argparse

from analytic_check.api.bound import BoundResult, bound
from analytic_check.cli import common
from analytic_check.cli.plotting import plot_file
from analytic_check.errors import InputError
from analytic_check.readers.constants import read_exact_ranges
from analytic_check.search.domains.boxes import is_bounded


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    common.add_subject(parser)
    add("--box", required=True, help="ranges A:B joined by commas, or one for every input")
    common.add_assume(parser)
    add("--gap", default="0.01", help="stop at hi <= (1 + GAP) lo; default: 0.01")
    add("--tol", metavar="EPS", help="only decide whether the violation stays within EPS; exit 1 if not")
    add("--volume", metavar="EPS", help="also enclose the share of the box with a violation of at most EPS")
    add("--plot", type=plot_file, metavar="FILE", help="draw h with its bounds and worst point")
    common.add_workers(parser)
    common.add_search_options(parser)


def run(options: argparse.Namespace) -> int:
    def draw(result: BoundResult) -> None:
        from analytic_check.report.plots import plot_bound

        if result.problem:
            plot_bound(result, result.problem, result.box, options.plot)

    if options.plot and (options.assume or not is_bounded(read_exact_ranges(options.box))):
        raise InputError("--plot cannot be combined with infinite ends or --assume")
    settings = {
        name: getattr(options, name)
        for name in ("box", "assume", "gap", "tol", "volume", "timeout", "jobs", "scheduler")
    }
    result, status = common.answer(options, common.subject_of, lambda h: bound(h, **settings), draw)
    return common.FAILED if result.within_tol is False else status
