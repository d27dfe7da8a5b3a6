"""Inside other programs: their processes, their settings and their type checker."""

import os
import re
import shutil
import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import psutil
import pytest

ROOT = Path(__file__).parents[2]

BUSY_POOL = """
import operator, os, time
from analytic_check.search.executors import executor_for
with executor_for(2) as executor:
    print(*executor.map(operator.call, [os.getpid]), flush=True)
    list(executor.map(time.sleep, [60] * 20))
"""

UNGUARDED = """
import threading, time
from analytic_check.search.executors import executor_for
print("ran", flush=True)
threading.Thread(target=time.sleep, args=(60,), daemon=True).start()
with executor_for(2) as executor:
    print(*executor.map(abs, [-1, -2]))
    next(executor.map(time.sleep, [0] + [60] * 20))
"""

SETTINGS = """
import logging, os, signal, sys, warnings
from concurrent.futures import ThreadPoolExecutor
import matplotlib.figure, matplotlib.style, numpy, scipy.optimize, scipy.special, sympy, loky, threadpoolctl
import analytic_check as ac
from analytic_check.cli.main import main

def settings():
    return (
        [signal.getsignal(number) for number in signal.valid_signals()], signal.pthread_sigmask(signal.SIG_BLOCK, []),
        dict(matplotlib.rcParams.copy().find_all("^(?!backend)")), matplotlib.get_backend(auto_select=False),
        dict(os.environ), sys.getrecursionlimit(), list(warnings.filters), numpy.geterr(), sys.stdout.errors,
        [pool["num_threads"] for pool in threadpoolctl.threadpool_info()], logging.getLogger().level,
    )

def work(index):
    ac.audit(ac.mlp([1, 2, 2], lambda t: sympy.tanh(t), head="softmax"), "sum(y) = 1", (0, 1))
    ac.bound("tanh(x) - x", (0, 1), jobs=2)
    assert main(["zeros", "x", "--on", "-1:1", "--plot", f"{index}.svg"]) == 0

before = settings()
work(0)
with ThreadPoolExecutor(3) as threads:
    list(threads.map(work, range(3)))
assert [(old, new) for old, new in zip(before, settings()) if old != new] == []
"""


def python(*words, **options):
    return subprocess.run([sys.executable, *words], capture_output=True, text=True, **options)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_no_worker_outlives_its_parent(number):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    process = subprocess.Popen([sys.executable, "-c", BUSY_POOL], **pipes)
    worker = int(process.stdout.readline())
    assert worker in [child.pid for child in psutil.Process(process.pid).children()]
    process.send_signal(number)
    # Every child holds the pipes, so they close only when the last has ended.
    _, errors = process.communicate(timeout=30)
    assert process.returncode == -number
    assert number == signal.SIGKILL or not errors


def test_a_script_without_a_main_guard_runs_once(tmp_path):
    (tmp_path / "script.py").write_text(UNGUARDED)
    done = python(tmp_path / "script.py", timeout=50)
    assert (done.stdout, done.stderr) == ("ran\n1 2\n", "")


def test_the_hosts_settings_are_left_as_they_were(tmp_path):
    environment = {name: value for name, value in os.environ.items() if name != "OPENBLAS_NUM_THREADS"}
    done = python("-c", SETTINGS, cwd=tmp_path, env=environment)
    assert done.returncode == 0, done.stderr


def test_importing_the_package_loads_no_heavy_library():
    done = python("-c", "import sys, analytic_check, analytic_check.cli.main; print(*sys.modules)")
    assert "analytic_check" in done.stdout and not {"numpy", "sympy", "flint", "loky"} & set(done.stdout.split())


def test_a_type_checker_sees_the_public_functions(tmp_path):
    import analytic_check as ac

    pytest.importorskip("mypy")
    lines = ["import analytic_check as ac", "ac.no_such_function()", "ac.zeros('x', (0, 1), digits='many')"]
    lines += ["ac.audit('x', 'y = 0').no_such_answer", *(f"reveal_type(ac.{name})" for name in ac.__all__)]
    (tmp_path / "user.py").write_text("\n".join(lines))
    found = python("-m", "mypy", "--follow-imports=silent", tmp_path / "user.py", cwd=ROOT).stdout
    assert found.count("error:") == 3 and '"AuditResult" has no attribute' in found
    assert len(re.findall(r'Revealed type is "(Overload\()?def \(', found)) == len(ac.__all__)
    assert "-> Any" not in found


def test_a_wheel_holds_every_module_and_the_papers_proof(tmp_path):
    for name in ("analytic_check", "proofs"):
        shutil.copytree(ROOT / name, tmp_path / name, ignore=shutil.ignore_patterns("__pycache__", ".*"))
    wanted = {str(path.relative_to(tmp_path)) for path in tmp_path.rglob("*") if path.is_file()}
    for name in ("setup.cfg", "pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, tmp_path)
    done = python("-c", "from setuptools import build_meta; build_meta.build_wheel('dist')", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    with zipfile.ZipFile(next(tmp_path.glob("dist/*.whl"))) as wheel:
        shipped = {name.replace("analytic_check/proofs/", "proofs/") for name in wheel.namelist()}
    assert {name for name in shipped if ".dist-info" not in name} == wanted
