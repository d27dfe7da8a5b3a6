import argparse
import importlib
import os
import re
from typing import Any

from analytic_check import files
from analytic_check.api.audit import audit
from analytic_check.cli import common
from analytic_check.errors import InputError

_ON_REQUEST = ("up_to_rounding", "at_convergence")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="an ONNX file")
    common.add_model_options(parser)
    parser.add_argument("--box", help="ranges of the inputs, such as -1:1,0:2; default: the range of the data")
    parser.add_argument("--data", metavar="CSV", help="training rows: the inputs and then the outputs")
    common.add_assume(parser)
    parser.add_argument("--up-to-rounding", action="store_true", help="also: is it enforced with exact constants?")
    parser.add_argument("--at-convergence", action="store_true", help="also: does a converged last layer satisfy it?")
    answers = ("satisfied", "analytic", "inductive_bias", *_ON_REQUEST)
    parser.add_argument("--require", action="append", default=[], choices=answers, help='exit 1 if this answer is "no"')
    common.add_search_options(parser)


def run(options: argparse.Namespace) -> int:
    if re.search("[<>=]", options.model) and not os.path.exists(options.model):
        raise InputError("audit takes a model file and --constraint. To prove a statement, use `analytic-check lemma`.")
    if not options.constraint:
        raise InputError("a model needs --constraint, such as --constraint 'sum(y) = 1'")
    if options.data:
        files.protect(options.data)
    importlib.import_module("analytic_check.readers.onnx_model")  # loading onnx is no part of the time allowed
    asked: dict[str, Any] = {name: getattr(options, name) or name in options.require for name in _ON_REQUEST}
    result, status = common.answer(
        options,
        lambda _: common.model_of(options.model, options),
        lambda network: audit(
            network,
            options.constraint,
            options.box,
            options.data,
            assume=options.assume,
            timeout=options.timeout,
            **asked,
        ),
    )
    verdicts = {getattr(result, name).verdict for name in options.require}
    if not verdicts:
        return status
    # With --require, only those answers were asked for.
    return common.FAILED if "no" in verdicts else common.UNDECIDED if "undecided" in verdicts else common.ANSWERED
