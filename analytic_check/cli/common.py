"""Options and output that several commands share."""

import argparse
import importlib
import json
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from analytic_check import budget, errors, files
from analytic_check.api.network import Network, Residual, load
from analytic_check.api.result import Report, Result, Unread, time_limit
from analytic_check.api.subjects import residual_of
from analytic_check.cli import streams
from analytic_check.errors import InputError, OutOfTime

ANSWERED, FAILED, UNDECIDED = 0, 1, 3

# A search may spend the whole time limit, and what it found is still worth a picture.
_LEAST_DRAWING_SECONDS = 3

Found = TypeVar("Found", bound=Result)


def add_model_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--constraint", action="append", metavar="C", help="such as 'sum(y) = 1'; several mean all of them")
    add_output(parser)
    add("--fixed", action="append", default=[], metavar="NAME", help="a stored tensor that is not learned")
    add("--names", metavar="NAMES", help="names for the inputs and outputs, such as 'x,t -> u,v,p'")
    add_let(parser, "a matrix or vector (.npy or CSV), a number, or a second model (.onnx) to call as NAME(x)")
    add("--free", action="append", metavar="NAME[=A:B]", help="a further variable, such as a shift or an angle")


def add_output(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--output", action="append", metavar="NAME", help="one of the model's outputs; several are laid end to end")


def add_let(parser: argparse.ArgumentParser, purpose: str) -> None:
    parser.add_argument("--let", action="append", metavar="NAME=FILE", help=purpose)


def model_of(path: str, options: argparse.Namespace) -> Network:
    network = load(path, options.output, options.fixed)
    return network._with_names(options.names, options.let, options.free, output=options.output)


def add_subject(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("subject", metavar="H", help="an expression, or an ONNX file with --constraint")
    add_model_options(parser)


def add_workers(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--jobs", type=int, default=1, metavar="N", help="processes that share long work; default: 1")
    add("--scheduler", metavar="ADDRESS", help="a Dask scheduler whose workers do that instead")


def add_search_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--timeout", type=float, default=60, metavar="SECONDS", help="default: 60")
    parser.add_argument("--certificate", type=destination, metavar="FILE", help="save the evidence")


def destination(path: str) -> str:
    try:
        files.check_writable(path)
    except InputError as error:
        raise argparse.ArgumentTypeError(errors.printable(str(error))) from None
    return path


def subject_of(options: argparse.Namespace) -> str | Residual:
    text = options.subject.strip()
    # A bare x is the variable, even if a file of that name is at hand.
    if text.lower().endswith(".onnx") or (options.constraint and text != "x" and os.path.isfile(text)):
        if not options.constraint:
            raise InputError("a model needs --constraint, such as --constraint 'sum(y) = 1'")
        return model_of(options.subject, options).residual(options.constraint)
    if options.output or options.fixed:
        raise InputError("--output and --fixed belong to an ONNX model, not to an expression")
    parameters = getattr(options, "parameters", ())
    return residual_of(text, options.constraint, None, None, options.names, options.let, options.free, parameters)


@contextmanager
def showing_progress() -> Iterator[None]:
    """Show long work on standard error: in place on a terminal, and otherwise a line every few seconds."""
    on_terminal, due = streams.is_terminal(sys.stderr), time.monotonic() + 1

    def show(message: str) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + (0.2 if on_terminal else 3)
            streams.note(f"\r\x1b[K{message}" if on_terminal else f"{message}\n", end="")

    try:
        with budget.reporting_to(show):
            yield
    finally:
        if on_terminal:
            streams.note("\r\x1b[K", end="")


def show(report: Report, options: argparse.Namespace) -> None:
    streams.say(json.dumps(report.to_json(), indent=1) if options.json else printable(str(report)))


def printable(text: str) -> str:
    """Names from users' files must not steer the terminal."""
    return "\n".join(map(errors.printable, text.split("\n")))


def answer(
    options: argparse.Namespace,
    read: Callable[[argparse.Namespace], object],
    search: Callable[[Unread], Found],
    draw: Callable[[Found], None] | None = None,
) -> tuple[Found, int]:
    """Read, search, save, print and draw, under one time limit. Gives the result and the exit status."""
    plot, deadline = getattr(options, "plot", None), time.monotonic() + options.timeout
    if plot and options.certificate and files.are_same(plot, options.certificate):
        raise InputError(f"--certificate and --plot both name {plot}; choose two names")

    def subject() -> object:
        found = read(options)
        # Only now are all inputs known, since a model names its external data.
        for path in filter(None, (options.certificate, plot)):
            files.check_writable(path)
        return found

    with budget.catching_interrupt():
        with time_limit(options.timeout), showing_progress():
            result = search(Unread(subject))
        # One output that fails does not cost the others.
        try:
            try:
                _save(result, options.certificate)
            finally:
                show(result, options)
        finally:
            is_complete = not (plot and draw) or _drawn(lambda: draw(result), deadline)
    return result, ANSWERED if result.decided and is_complete else UNDECIDED


def _save(result: Result, path: str | None) -> None:
    if path and result._claims:
        result.save(path)
    elif path:
        streams.note("nothing was decided, so no certificate was written")


def _drawn(draw: Callable[[], None], deadline: float) -> bool:
    try:
        with budget.searching(1):
            budget.tick()
            importlib.import_module("analytic_check.report.plots")  # loading matplotlib is no part of the allowance
            with budget.within(max(deadline - time.monotonic(), _LEAST_DRAWING_SECONDS)):
                draw()
    except OutOfTime as error:
        streams.note(f"no plot was written: {error}")
        return False
    return True


def add_direction(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--direction", metavar="VECTOR", help="with several inputs: look along POINT + t VECTOR")


def add_assume(parser: argparse.ArgumentParser) -> None:
    purpose = "keep the part of the box where this holds; may be repeated"
    parser.add_argument("--assume", action="append", default=[], metavar="FORMULA", help=purpose)
