"""Pools, a Dask cluster on loopback, and workers that fail or lie."""

import operator
import os
import socket
import time
from concurrent.futures import Future
from fractions import Fraction
from types import SimpleNamespace

import numpy as np
import pytest

import analytic_check as ac
from analytic_check import budget
from analytic_check.api.network import problem_of
from analytic_check.elaborate.certificate import certificate_json
from analytic_check.readers.values import read_box
from analytic_check.search import executors
from analytic_check.search.bounds import frontier
from analytic_check.search.bounds.bound import enclose_violation
from analytic_check.search.executors import Executor, executor_for

# Its maximum is 2, on a whole surface, so that many cells stay open.
RIDGE, BOX = "tanh(x[0] + x[1])^2 + 1 / cosh(x[0] + x[1])^2 + exp(-x[2]^2)", "-1:1"


@pytest.fixture(autouse=True)
def spread_early(monkeypatch):
    monkeypatch.setattr(frontier, "_SPREAD_FROM", 8)


def assert_right(claims):
    found = claims[-1].statement["max_violation"]
    assert Fraction("1.98") <= Fraction(found["lo"]) <= 2 <= Fraction(found["hi"]) <= Fraction("2.02")
    assert ac.verify(certificate_json(claims)).valid


def bounded_with(executor):
    return enclose_violation(problem_of(RIDGE), read_box(BOX, 3), Fraction(1, 100), executor=executor).claims


def test_a_pool_runs_tasks_elsewhere_and_in_order():
    with executor_for(jobs=2) as executor:
        assert list(executor.map(abs, range(0, -9, -1))) == list(range(9))
        assert os.getpid() not in executor.map(operator.call, [os.getpid] * 2)
        assert_right(bounded_with(executor))


def test_a_pool_needs_no_signal_masks(monkeypatch):
    monkeypatch.setattr(executors, "signal", SimpleNamespace())
    with executor_for(jobs=2) as executor:
        assert os.getpid() not in executor.map(operator.call, [os.getpid])


def test_the_tasks_of_a_dead_pool_run_here():
    with executor_for(jobs=2) as executor:
        executor._submit(os._exit, 1).exception()
        assert list(executor.map(abs, [-1, -2])) == [1, 2]


def test_a_cluster_gives_the_same_bounds():
    distributed = pytest.importorskip("distributed")
    settings = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(**settings) as cluster:
        result = ac.bound(RIDGE, BOX, scheduler=cluster.scheduler_address)
        assert cluster.scheduler.n_tasks > 0
    assert_right(result._claims)


def test_a_scheduler_that_does_not_answer_is_an_input_error(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(executors, "CONNECT_SECONDS", 0.3)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        with pytest.raises(ac.InputError, match="no Dask scheduler answers"):
            ac.bound("x", "0:1", scheduler=f"tcp://127.0.0.1:{silent.getsockname()[1]}")


def _crash(task):
    raise MemoryError


LIES = {
    "all is well": lambda task: [np.full(len(task.cells), -1)],
    "a useless axis": lambda task: [np.full(len(task.cells), 2)],
    "no such axis": lambda task: [np.full(len(task.cells), 3)],
    "a cell short": lambda task: [np.zeros(len(task.cells) - 1, int)],
    "floats": lambda task: [np.full(len(task.cells), 0.5)],
    "a flood": lambda task: [np.zeros(len(task.cells) << level, np.int8) for level in range(16)],
    "a bound": lambda task: {"hi": "0"},
    "a crash": _crash,
}


@pytest.mark.parametrize("lie", LIES)
def test_a_lying_worker_cannot_change_the_answer(lie):
    tasks = []

    def submit(_wrapper, _function, task, _seconds):
        tasks.append(task)
        future = Future()
        try:
            future.set_result(LIES[lie](task))
        except MemoryError as error:
            future.set_exception(error)
        return future

    assert_right(bounded_with(Executor(2, submit)))
    assert tasks


def test_a_result_that_is_slow_to_fetch_still_arrives():
    class Distant(Future):
        def result(self, timeout=None):
            time.sleep(min(timeout, 0.12))
            if timeout < 0.12:
                raise TimeoutError
            return "from the worker"

    def submit(*_):
        future = Distant()
        future.set_result(None)
        return future

    with budget.within(20):
        assert list(Executor(1, submit).map(abs, [1])) == ["from the worker"]


def test_the_tasks_run_here_once_the_last_worker_has_left():
    distributed = pytest.importorskip("distributed")
    settings = {"n_workers": 1, "processes": False, "protocol": "tcp", "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(**settings) as cluster, executor_for(1, cluster.scheduler_address) as executor:
        assert list(executor.map(abs, [-1])) == [1]
        cluster.scale(0)
        while cluster.scheduler.workers:
            time.sleep(0.05)
        with budget.within(30):
            assert list(executor.map(abs, [-1, -2])) == [1, 2]
        assert executor.is_local
