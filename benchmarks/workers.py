"""What workers gain in a search and in its replay, and the main process's share of the work, which limits the gain.

python benchmarks/workers.py [JOBS]
"""

import subprocess
import sys
import time

import harness

import analytic_check as ac

MODEL, GAP = harness.DATA / "models/benchmarks/simplex_10_24_24_3.onnx", "0.05"
CLUSTER = """
import sys, distributed
settings = {"n_workers": int(sys.argv[1]), "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
with distributed.LocalCluster(**settings) as cluster:
    print(cluster.scheduler_address, flush=True)
    sys.stdin.read()
"""


def clocked(function, *arguments, **options):
    """The result, the seconds on the clock, and this process's CPU seconds."""
    start = time.perf_counter()
    result, seconds = harness.timed(function, *arguments, **options)
    return result, time.perf_counter() - start, seconds


def search_and_replay(h, **workers):
    found, *search = clocked(ac.bound, h, "-1:1", GAP, timeout=None, **workers)
    verdict, *replay = clocked(ac.verify, found.certificate, **workers)
    assert found.decided and verdict.valid
    return search, replay


def on_dask(h, jobs):
    """The scheduler has a process of its own, so that its time does not count as the main process's."""
    import distributed  # noqa: F401

    command = [sys.executable, "-c", CLUSTER, str(jobs)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as cluster:
        return search_and_replay(h, scheduler=cluster.stdout.readline().strip())


if __name__ == "__main__":
    jobs, h = int(sys.argv[1]) if sys.argv[1:] else 2, ac.load(MODEL).residual("sum(y) = 1")
    ac.verify(ac.bound("tanh(x) - x", "-1:1").certificate)  # imports and tables
    runs = {"1 job": search_and_replay(h), f"{jobs} processes": search_and_replay(h, jobs=jobs)}
    runs[f"Dask, {jobs} workers"] = on_dask(h, jobs)
    rows = []
    for place, task in enumerate(("search", "replay")):
        alone, work = runs["1 job"][place]
        for name, run in runs.items():
            clock, main = run[place]
            rows.append([task, name, f"{clock:.1f} s", f"{alone / clock:.2f}x", f"{main:.1f} s", f"{main / work:.0%}"])
    harness.table(["task", "workers", "on the clock", "speed-up", "CPU of the main process", "its share"], rows)
