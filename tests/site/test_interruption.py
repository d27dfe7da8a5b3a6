"""`report` under signals and limits."""

import resource
import signal
import subprocess
import sys

import pytest

from analytic_check.folders import write_folder
from analytic_check.proof_graph.replay import Replay

WRITER = """
import itertools, os, pathlib, sys
from analytic_check.folders import write_folder
out, method, call, number = sys.argv[1:]
real, calls = getattr(pathlib.Path, method), itertools.count()
def signalled(*arguments):
    if next(calls) == int(call):
        os.kill(os.getpid(), int(number))
    return real(*arguments)
setattr(pathlib.Path, method, signalled)
write_folder(out, {"index.html": b"new", "steps/a.html": b"new"})
"""


def pages(folder):
    return sorted(path.read_bytes() for path in folder.rglob("*.html"))


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
@pytest.mark.parametrize("earlier", [False, True])
@pytest.mark.parametrize("method, call", [("write_bytes", 1), ("rename", 1), ("rename", 2)])
def test_a_signal_while_writing_never_blocks_the_next_run(out, number, earlier, method, call):
    out.mkdir()
    if earlier:
        write_folder(out, {"index.html": b"old"})
    assert (
        subprocess.run([sys.executable, "-c", WRITER, out, method, str(call), str(int(number))]).returncode == -number
    )
    if number == signal.SIGTERM:
        assert pages(out) == [b"new", b"new"] and not list(out.glob("*.part"))
    write_folder(out, {"index.html": b"newer"})
    assert pages(out) == [b"newer"] and not list(out.glob("*.part"))


def test_ctrl_c_in_the_replay_writes_no_site(report, out, monkeypatch):
    real = Replay._check
    monkeypatch.setattr(Replay, "_check", lambda *arguments: signal.raise_signal(signal.SIGINT) or real(*arguments))
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        assert report() == 130 and not out.exists()
    finally:
        signal.signal(signal.SIGINT, earlier)


def test_a_site_is_written_under_a_cap_on_memory(proof, out):
    done = subprocess.run(
        [sys.executable, "-m", "analytic_check", "report", proof, "-o", out],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30)),
    )
    assert done.returncode == 0 and (out / "index.html").is_file()


def test_too_many_steps_are_refused_before_the_replay(proof, report, monkeypatch, capsys):
    for index in range(1000):
        step = f'title = "A"\nstatement = "B"\nstatus = "assumed"\ndepends_on = {[f"s{index - 1}"] * bool(index)}'
        (proof / f"steps/s{index}.toml").write_text(step)
    monkeypatch.delattr(Replay, "proof")
    assert report() == 2
    assert "limited to 1,500" in capsys.readouterr().err


def test_a_page_keeps_its_mode(out):
    write_folder(out, {"index.html": b"old"})
    (out / "index.html").chmod(0o600)
    write_folder(out, {"index.html": b"new"})
    assert (out / "index.html").stat().st_mode & 0o777 == 0o600
