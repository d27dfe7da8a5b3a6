"""The --plot option."""

import argparse

from analytic_check.errors import InputError
from analytic_check.report.plot_files import format_of


def plot_file(path: str) -> str:
    try:
        format_of(path)
    except InputError as error:
        raise argparse.ArgumentTypeError(str(error)) from None
    return path
