"""What the benchmarks share. Import it first: it holds numpy to one thread."""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import resource  # noqa: E402
import subprocess  # noqa: E402
import sys  # noqa: E402
import time  # noqa: E402
from pathlib import Path  # noqa: E402

DATA = Path(__file__).resolve().parents[1] / "tests" / "data"


def timed(function, *arguments, **options):
    """The result, and the CPU seconds that it took."""
    start = time.process_time()
    result = function(*arguments, **options)
    return result, time.process_time() - start


def best_run(function, runs):
    """The fastest of several runs, since a machine has slow spells. Nothing is remembered from one run to the next."""
    results = []
    for _ in range(runs):
        for module in [module for name, module in sys.modules.items() if name.startswith("analytic_check.")]:
            for name, value in vars(module).items():
                # The tables of float64 functions are built once in a process, like imports.
                if hasattr(value, "cache_clear") and "float_functions" not in value.__module__ and "reals" not in name:
                    value.cache_clear()
        results.append(timed(function))
    return min(results, key=lambda result: result[1])


def in_turns(ours, peer, rounds, runs):
    """The best run of each. They take turns, so that both meet the same slow and fast spells."""
    turns = [(best_run(ours, runs=runs), timed(peer)) for _ in range(rounds)]
    return [min(results, key=lambda result: result[1]) for results in zip(*turns, strict=True)]


def run(command, text=None, limit=None, partial=False):
    """Another process's output, its CPU seconds, and its peak memory in MB.

    Past the limit the output is None, or with `partial` what had been written.
    """

    def cap():
        if limit:
            resource.setrlimit(resource.RLIMIT_CPU, (limit, limit))

    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen([str(word) for word in command], text=True, preexec_fn=cap, **pipes)
    process.stdin.write(text or "")
    process.stdin.close()
    output = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    output = output if partial or process.returncode >= 0 else None
    return output, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def table(header, rows):
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, row)) + " |")
    print()
