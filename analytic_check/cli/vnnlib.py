import argparse

from analytic_check import files
from analytic_check.api.network import load
from analytic_check.api.vnnlib import vnnlib
from analytic_check.cli import common
from analytic_check.errors import InputError


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", metavar="MODEL", help="an ONNX file")
    add("property", metavar="PROPERTY", help="a VNN-LIB file, whose assertions describe a counterexample")
    add("--result", type=common.destination, metavar="FILE", help="write the competition's result file")
    common.add_output(parser)
    common.add_workers(parser)
    common.add_search_options(parser)


def run(options: argparse.Namespace) -> int:
    if options.result and options.certificate and files.are_same(options.result, options.certificate):
        raise InputError(f"--certificate and --result both name {options.result}; choose two names")
    files.protect(options.property)
    settings = {name: getattr(options, name) for name in ("result", "timeout", "jobs", "scheduler")}
    return common.answer(
        options, lambda given: load(given.model, given.output), lambda net: vnnlib(net, options.property, **settings)
    )[1]
