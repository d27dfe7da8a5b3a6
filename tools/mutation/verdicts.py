"""Which failures of a test show that a verdict changed."""

import ast
import re
import textwrap

import pytest

from analytic_check.errors import NotProved

_MESSAGE = re.compile(r"reason|message|words|describe|\bstr\(|\.(std)?(err|out)\b")


def accept_any_refusal() -> None:
    """From now on `pytest.raises` ignores messages, and takes a crash for a refusal."""
    raises = pytest.raises
    pytest.raises = lambda _, *call, match=None, **options: raises(Exception, *call, **options)


def changes_verdict(failure: pytest.ExceptionInfo, meets_refusals: bool) -> bool:
    """`meets_refusals` says whether anything is refused when the test runs without a mutant."""
    if failure.errisinstance((pytest.fail.Exception, NotProved)):
        return True  # a false goal was accepted, or a true one refused
    if failure.errisinstance(AssertionError) and "tests" in failure.traceback[-1].path.parts:
        return _fails_without_messages(failure.traceback[-1])
    # A crash loses a true goal for certain only in a test that has no false one.
    return failure.errisinstance(Exception) and not (meets_refusals or failure.errisinstance(MemoryError))


def _fails_without_messages(entry) -> bool:
    statement = ast.parse(textwrap.dedent(str(entry.statement))).body[0]
    if not isinstance(statement, ast.Assert):
        return False
    if not _MESSAGE.search(ast.unparse(test := statement.test)):
        return True
    parts = test.values if isinstance(test, ast.BoolOp) and isinstance(test.op, ast.And) else []
    return not all(entry.frame.eval(part) for part in map(ast.unparse, parts) if not _MESSAGE.search(part))
