"""The entry point. Each command is a module beside this one, with `configure(parser)` and `run(options)`."""

import argparse
import importlib
import os
import sys
from collections.abc import Sequence

from analytic_check import host
from analytic_check.cli import streams
from analytic_check.cli.arguments import CommandParser, Parser
from analytic_check.errors import InputError, OutOfTime, as_block
from analytic_check.options import as_flags

COMMANDS = {
    "prove": "replay a proof, the paper's or your own, and show each step's status",
    "init": "write a small proof folder to start from",
    "lemma": "prove a statement for all real values of its variables, or find a counterexample",
    "taylor": "enclose Taylor coefficients, and bound the radius of convergence",
    "zeros": "prove that a function is zero, or find every zero with its multiplicity",
    "audit": "ask whether a model satisfies a constraint exactly, and why",
    "bound": "enclose the largest violation on a box",
    "vnnlib": "decide a property in the format of the verification competition",
    "verify": "replay certificates",
    "report": "write a proof as a site",
    "export": "write a certificate or a proof for another tool",
    "experiment": "train many small networks, and plot their violation against width",
}


def main(arguments: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if arguments is None else arguments)
    if arguments is None:  # the process is ours
        # Our products are small, and one thread makes them the same on every run. --jobs uses more cores.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        host.keep_freed_memory()
    try:
        with as_flags():
            return _dispatch(words)
    except InputError as error:
        return _fail(f"error: {error}", 2)
    except MemoryError:
        return _fail("error: this input needs more memory than the process may use", 2)
    except OutOfTime as error:
        return _fail(f"undecided: {error}", 3)
    except KeyboardInterrupt:
        return _fail("interrupted", 130)
    except BrokenPipeError:
        return 141
    except OSError as error:
        return _fail(f"error: {error}", 2)


def _fail(message: str, status: int) -> int:
    streams.note(f"analytic-check: {as_block(message)}")
    return status


def _dispatch(words: list[str]) -> int:
    if not words or words[0] not in COMMANDS:
        _overview().parse_args(words or ["--help"])
    command = importlib.import_module(f"analytic_check.cli.{words[0]}")
    parser = CommandParser(words[0], COMMANDS[words[0]])
    command.configure(parser)
    parser.add_argument("--json", action="store_true", help="print one JSON object and nothing else")
    options = parser.parse(words[1:])
    return command.run(options)


def _overview() -> argparse.ArgumentParser:
    from importlib.metadata import version

    parser = Parser(
        "analytic-check",
        description="Certified answers on whether a neural network satisfies a constraint exactly.",
        epilog="Exit status: 0 answered, 1 a check failed, 2 bad input, 3 undecided.",
    )
    parser.add_argument("--version", action="version", version=version("analytic-check"))
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary)
    return parser
