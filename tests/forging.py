"""Edits to valid certificates, for tests of lies that must be caught."""

import copy

import analytic_check as ac


def edited(certificate, path, value):
    """A copy with one place changed. A callable gets the old value, and `...` deletes the place."""
    result = copy.deepcopy(certificate)
    *steps, last = [int(part) if part.lstrip("-").isdigit() else part for part in path.split(".")]
    holder = result
    for step in steps:
        holder = holder[step]
    if value is ...:
        del holder[last]
    else:
        holder[last] = value(holder[last]) if callable(value) else value
    return result


def assert_rejected(certificate, reason=""):
    found = ac.verify(certificate)
    assert found.valid is False
    assert reason in found.reason
    assert "cannot be checked" not in found.reason


def leaves(value, path=""):
    """The path of every value in a JSON document."""
    children = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, child in children:
        if "." not in str(key):
            yield f"{path}{key}"
            yield from leaves(child, f"{path}{key}.")
