"""The Python interface of each release, as its record has it. More may be offered, and nothing less."""

import inspect
from fractions import Fraction
from pathlib import Path

import pytest
from records import EXAMPLES, recorded

import analytic_check as ac
import analytic_check.testing

HERE = Path(__file__).parent
NAMES = {"ac": ac, "models": HERE.parent / "data/models", "samples": HERE.parent / "format_1", "examples": EXAMPLES}


def arguments_of(function):
    return [
        [p.name, p.kind.name, None if p.default is p.empty else repr(p.default)]
        for p in inspect.signature(function).parameters.values()
    ]


def type_name(value):
    """Classes of the package may be renamed, so only standard types are told apart."""
    standard = bool, int, str, Fraction, list, tuple, dict
    return next((kind.__name__ for kind in standard if isinstance(value, kind)), "object")


@recorded("python", "names", "module")
def test_released_names_are_still_exported(module, released):
    exporter = eval(module, NAMES)
    assert set(released) <= {name for name in exporter.__all__ if hasattr(exporter, name)}


def test_bad_input_is_still_a_value_error():
    with pytest.raises(ac.InputError) as raised:
        ac.zeros("x +", (0, 1))
    assert isinstance(raised.value, ValueError)


@recorded("python", "signatures", "function")
def test_every_released_call_still_binds_alike(function, released):
    found = arguments_of(eval(function, NAMES))
    positional = [argument[:2] for argument in released if argument[1] == "POSITIONAL_OR_KEYWORD"]
    assert [argument[:2] for argument in found[: len(positional)]] == positional
    now = {name: (kind, default) for name, kind, default in found}
    for name, kind, default in released:
        kind_now, default_now = now.pop(name)
        assert kind_now == kind or (kind, kind_now) == ("KEYWORD_ONLY", "POSITIONAL_OR_KEYWORD"), name
        assert default in (None, default_now), name
    assert not [name for name, (kind, default) in now.items() if default is None and not kind.startswith("VAR_")]


@recorded("python", "attributes", "call")
def test_a_result_keeps_its_attributes_and_their_types(call, released):
    result = eval(call, NAMES)
    for path, kind in released.items():
        value = eval(f"result.{path}", {"result": result})
        # What was None may since have been given a value.
        assert kind is None or (value is not None and type_name(value) == kind), path
