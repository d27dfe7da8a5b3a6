"""analytic-check experiment"""

import argparse
import statistics
from contextlib import suppress
from itertools import groupby
from pathlib import Path

from analytic_check import budget, files
from analytic_check.api.result import Report, time_limit
from analytic_check.cli import common
from analytic_check.errors import InputError, OutOfTime, printable
from analytic_check.kernel import Json
from analytic_check.report import threshold_plot
from analytic_check.report.plot_files import FORMATS
from analytic_check.search.executors import executor_for
from analytic_check.search.fitting.training import METHODS, Plan, Runs, X, train

WIDTHS = "1,2,3,4,5,6,8,12,16,32"


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-o", "--output", required=True, type=common.destination, metavar="PLOT", help="a .png, .svg or .pdf file")
    add("--widths", default=WIDTHS, metavar="W,W,...", help=f"hidden widths; default: {WIDTHS}")
    add("--seeds", type=int, default=20, metavar="N", help="networks for each width and method; default: 20")
    add("--steps", type=int, default=4000, metavar="N", help="steps of gradient descent; default: 4000")
    add("--jobs", type=int, default=1, metavar="N", help="processes to train in; default: 1")
    add("--scheduler", metavar="ADDRESS", help="train on this Dask cluster")
    add("--timeout", type=float, default=60, metavar="SECONDS", help="default: 60")


def run(options: argparse.Namespace) -> int:
    kind = Path(options.output).suffix.lower().removeprefix(".")
    if kind not in FORMATS:
        raise InputError(f"the plot's name must end in .png, .svg or .pdf, and {options.output!r} does not")
    plans = [Plan(method, w, options.seeds, options.steps) for w in _widths(options.widths) for method in METHODS]
    results: list[Runs] = []
    with budget.catching_interrupt():
        with (
            time_limit(options.timeout),
            common.showing_progress(),
            executor_for(options.jobs, options.scheduler) as executor,
            suppress(OutOfTime),
            budget.searching(1),
        ):
            for runs in executor.map(train, plans):
                results.append(runs)
                budget.progress(f"trained {len(results) * options.seeds:,} of {len(plans) * options.seeds:,} networks")
        finished = results[: len(results) - len(results) % len(METHODS)]
        if not finished:
            with budget.searching(1):
                budget.tick()  # names Ctrl-C, if that was the cause
            raise OutOfTime("no width was trained in the time allowed; raise --timeout")
    files.write_whole(options.output, threshold_plot.plot(finished, kind))
    common.show(_Table(finished, options.output, len(finished) == len(plans)), options)
    return common.ANSWERED if len(finished) == len(plans) else common.UNDECIDED


def _widths(text: str) -> list[int]:
    try:
        return sorted({int(part) for part in text.split(",")})
    except ValueError:
        raise InputError(f"--widths takes whole numbers joined by commas, not {text.strip()[:40]!r}") from None


class _Table(Report):
    def __init__(self, results: list[Runs], path: str, complete: bool) -> None:
        self.results, self.path, self.complete = results, path, complete

    def to_json(self) -> Json:
        runs = [
            {
                "method": runs.method,
                "width": runs.width,
                "max_violation": [f"{value:.3e}" for value in runs.violations],
                "max_error": [f"{value:.3e}" for value in runs.errors],
            }
            for runs in self.results
        ]
        return {
            "evidence": "floating-point",
            "rows": len(X),
            "plot": self.path,
            "complete": self.complete,
            "runs": runs,
        }

    def __str__(self) -> str:
        lines = [
            f"{threshold_plot.CAPTION}: the median of the largest |sum(y) - 1|, after training on {len(X)} rows",
            "width" + "".join(f"{method:>15}" for method in METHODS),
        ]
        for width, group in groupby(self.results, key=lambda runs: runs.width):
            lines.append(f"{width:>5}" + "".join(f"{statistics.median(runs.violations):>15.0e}" for runs in group))
        lines += ["The run was stopped before the wider networks were trained."] * (not self.complete)
        return "\n".join([*lines, f"The plot is in {printable(str(self.path))}."])
