"""The entry point. Each command is a module beside this one, with `configure(parser)` and `run(options)`."""

import argparse
import importlib
import os
import re
import sys
from collections.abc import Sequence

from analytic_check.errors import InputError, OutOfTime, as_block

COMMANDS = {
    "prove": "replay a proof, the paper's or your own, and show each step's status",
    "taylor": "enclose Taylor coefficients, and bound the radius of convergence",
    "zeros": "prove that a function is zero, or find every zero with its multiplicity",
    "audit": "ask whether a model satisfies a constraint exactly, and why",
    "bound": "enclose the largest violation on a box",
    "verify": "replay certificates",
    "report": "write a proof as a site",
    "experiment": "train many small networks, and plot their violation against width",
}


def main(arguments: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if arguments is None else arguments)
    # Our products are small, and one thread makes them the same on every run. --jobs uses more cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    try:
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
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141


def _fail(message: str, status: int) -> int:
    print(f"analytic-check: {as_block(message)}", file=sys.stderr)
    return status


def _dispatch(words: list[str]) -> int:
    if not words or words[0] not in COMMANDS:
        _overview().parse_args(words or ["--help"])
    command = importlib.import_module(f"analytic_check.cli.{words[0]}")
    parser = argparse.ArgumentParser(f"analytic-check {words[0]}", description=COMMANDS[words[0]], allow_abbrev=False)
    command.configure(parser)
    parser.add_argument("--json", action="store_true", help="print one JSON object and nothing else")
    options = parser.parse_args([_shielded(word, parser) for word in words[1:]])
    status = command.run(options)
    sys.stdout.flush()
    return status


def _shielded(word: str, parser: argparse.ArgumentParser) -> str:
    """argparse takes -1:1 and -x^2 for options, unless they start with a space."""
    is_option = word in parser._option_string_actions or word == "--" or re.match(r"--[a-z]{2}[a-z-]*(=|$)", word)
    return f" {word}" if word.startswith("-") and not is_option else word


def _overview() -> argparse.ArgumentParser:
    from importlib.metadata import version

    parser = argparse.ArgumentParser(
        "analytic-check",
        description="Certified answers on whether a neural network satisfies a constraint exactly.",
        epilog="Exit status: 0 answered, 1 a check failed, 2 bad input, 3 undecided.",
    )
    parser.add_argument("--version", action="version", version=version("analytic-check"))
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary)
    return parser
