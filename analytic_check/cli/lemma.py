import argparse

from analytic_check.api.lemma import lemma
from analytic_check.cli import common


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("statement", metavar="STATEMENT", help="such as 'tanh(t) <= t'; every free name is a variable")
    parser.add_argument(
        "--assume", action="append", default=[], metavar="FORMULA", help="a hypothesis; may be repeated"
    )
    common.add_search_options(parser)


def run(options: argparse.Namespace) -> int:
    result, status = common.answer(
        options, lambda given: given.statement, lambda text: lemma(text, options.assume, timeout=options.timeout)
    )
    return common.FAILED if result.verdict == "no" else status
