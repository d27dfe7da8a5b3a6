"""The command line of each release, as its record has it. More may be offered, and nothing less."""

import json
import re
import shlex
import shutil
import subprocess
import sys
from importlib.metadata import entry_points
from pathlib import Path

from records import EXAMPLES, recorded

HERE = Path(__file__).parent
ANSWERS = ("verdict", "valid", "ok", "within_tol", "entire", "complete")


def run(line):
    """The exit status of the installed command."""
    (script,) = entry_points(group="console_scripts", name="analytic-check")
    folders = {"models": HERE.parent / "data/models", "samples": HERE.parent / "format_1", "examples": EXAMPLES}
    try:
        return script.load()([word.format(**folders) for word in shlex.split(line)])
    except SystemExit as stop:
        return stop.code


def flags_in(help_text):
    return set(re.findall(r"(?<![\w-])--?[a-z][a-z-]*", help_text))


def keys_of(value, path=""):
    """Each key's path with the type of its value, or with the value itself if that is an answer."""
    if isinstance(value, list):
        for item in value:
            yield from keys_of(item, f"{path}[]")
    if isinstance(value, dict):
        for key, item in value.items():
            yield f"{path}.{key}"
            yield from keys_of(item, f"{path}.{key}")
    elif value is not None:
        yield f"{path}: {json.dumps(value) if path.rpartition('.')[2] in ANSWERS else type(value).__name__}"


def prepare(folder):
    """A file that is no certificate, a proof folder, and one that lacks a certificate."""
    (folder / "empty.json").write_text("{}")
    for name in ("whole", "broken"):
        shutil.copytree(HERE.parent / "format_1/lemmas", folder / name)
    (folder / "broken/certificates/last-output.deeper.json").unlink()


@recorded("commands", "flags", "command")
def test_a_command_keeps_its_flags(command, released, capsys):
    assert run(f"{command} --help") == 0
    assert set(released) <= flags_in(capsys.readouterr().out)


@recorded("commands", "runs", "line")
def test_a_run_keeps_its_exit_status_keys_and_files(line, released, tmp_path, monkeypatch, capsys):
    prepare(tmp_path)
    monkeypatch.chdir(tmp_path)
    assert run(line) == released["status"]
    printed = capsys.readouterr()
    if released["status"] == 2:
        assert printed.err and not printed.out
    if "keys" in released:
        assert not set(released["keys"]) - set(keys_of(json.loads(printed.out)))
    assert all((tmp_path / name).is_file() for name in released.get("writes", ()))


def test_the_package_still_runs_as_a_module():
    command = [sys.executable, "-m", "analytic_check", "bound", "x", "--box", "0:1", "--tol", "0.5", "--json"]
    done = subprocess.run(command, capture_output=True)
    assert (done.returncode, json.loads(done.stdout)["within_tol"]) == (1, False)
