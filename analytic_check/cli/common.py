"""Options and output that several commands share."""

import argparse
import json
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from analytic_check import budget, errors, files
from analytic_check.api.network import Network, Residual, load
from analytic_check.api.result import Report, Result
from analytic_check.errors import InputError

ANSWERED, FAILED, UNDECIDED = 0, 1, 3


def add_model_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--constraint", action="append", metavar="C", help="such as 'sum(y) = 1'; several mean all of them")
    add("--output", metavar="NAME", help="the model's output, if it has several")
    add("--fixed", action="append", default=[], metavar="NAME", help="a stored tensor that is not learned")


def add_subject(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("subject", metavar="H", help="an expression, or an ONNX file with --constraint")
    add_model_options(parser)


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
        return load(options.subject, options.output, options.fixed).residual(options.constraint)
    if options.output or options.fixed:
        raise InputError("--output and --fixed belong to an ONNX model, not to an expression")
    return Network.from_expressions(text).residual(options.constraint) if options.constraint else text


@contextmanager
def showing_progress() -> Iterator[None]:
    """Show long work on standard error: in place on a terminal, and otherwise a line every few seconds."""
    on_terminal, due = sys.stderr.isatty(), time.monotonic() + 1

    def show(message: str) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + (0.2 if on_terminal else 3)
            print(f"\r\x1b[K{message}" if on_terminal else f"{message}\n", end="", file=sys.stderr, flush=True)

    try:
        with budget.reporting_to(show):
            yield
    finally:
        if on_terminal:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)


def show(report: Report, options: argparse.Namespace) -> None:
    print(json.dumps(report.to_json(), indent=1) if options.json else printable(str(report)))


def printable(text: str) -> str:
    """Names from users' files must not steer the terminal."""
    return "\n".join(map(errors.printable, text.split("\n")))


def finish(result: Result, options: argparse.Namespace) -> int:
    """Save the certificate if one was asked for, print the result, and give the exit status."""
    if options.certificate and result._claims:
        result.save(options.certificate)
    elif options.certificate:
        print("nothing was decided, so no certificate was written", file=sys.stderr)
    show(result, options)
    return ANSWERED if result.decided else UNDECIDED


def add_direction(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--direction", metavar="VECTOR", help="with several inputs: look along POINT + t VECTOR")
