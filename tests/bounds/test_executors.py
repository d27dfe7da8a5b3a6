"""Pools, a Dask cluster on loopback, and workers that fail or lie."""

import operator
import os
import pickle
import socket
import time
from concurrent.futures import Future
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from fractions import Fraction
from types import SimpleNamespace

import numpy as np
import pytest

import analytic_check as ac
from analytic_check import budget
from analytic_check.api.subjects import problem_of
from analytic_check.elaborate import covers, workers
from analytic_check.elaborate.certificate import certificate_json, replay
from analytic_check.elaborate.evidence import Context
from analytic_check.elaborate.workers import Executor
from analytic_check.errors import NotProved
from analytic_check.kernel import Domain, Field, Nonnegative, received, sent, transfer
from analytic_check.network import build
from analytic_check.readers.values import read_box
from analytic_check.search import executors
from analytic_check.search.bounds import frontier
from analytic_check.search.bounds.bound import BoundSearch
from analytic_check.search.executors import executor_for
from analytic_check.theories.covers import PRECISIONS, Cells, rules

# Its maximum is 2, on a whole surface, so that many cells stay open.
RIDGE, BOX = "tanh(x[0] + x[1])^2 + 1 / cosh(x[0] + x[1])^2 + exp(-x[2]^2)", "-1:1"
HALVE = len(PRECISIONS)


@pytest.fixture(autouse=True)
def spread_early(monkeypatch):
    monkeypatch.setattr(workers, "WORTH_SECONDS", 0)
    monkeypatch.setattr(frontier, "_PART_SECONDS", 1e-9)
    monkeypatch.setattr(covers, "_LEAST_PART", 16)
    monkeypatch.setattr(covers, "_PARTS_PER_WORKER", 2)
    monkeypatch.setattr(executors, "_cores", lambda: 2)


def assert_right(claims):
    found = claims[-1].statement["max_violation"]
    assert Fraction("1.98") <= Fraction(found["lo"]) <= 2 <= Fraction(found["hi"]) <= Fraction("2.08")
    assert ac.verify(certificate_json(claims)).valid


def bounded():
    return BoundSearch(problem_of(RIDGE), read_box(BOX, 3), Fraction(1, 25), None).resume().claims


def is_from_workers(claims):
    return any(step.rule == "kernel.transfer.from_worker" for step in claims[-1].fact.steps())


@pytest.fixture(scope="module")
def certificate():
    return certificate_json(bounded())


def with_hi(certificate, hi):
    (claim,) = certificate["claims"]
    statement = {"box": claim["statement"]["box"], "max_violation": {**claim["statement"]["max_violation"], "hi": hi}}
    statement["max_violation"]["lo"], evidence = "0", {"cover": claim["evidence"]["cover"]}
    return {**certificate, "claims": [{**claim, "statement": statement, "evidence": evidence}]}


def assert_workers_search_and_replay(executor, certificate):
    assert list(executor.spread(abs, [-1])) == [1]
    for greeting in executor._greetings:
        greeting.result(timeout=120)
    claims = bounded()
    assert is_from_workers(claims) and is_from_workers(replay(certificate))
    assert_right(claims)


def test_a_pool_searches_and_replays(certificate):
    with executor_for(jobs=2) as executor:
        assert list(executor.map(abs, range(0, -9, -1))) == list(range(9))
        assert os.getpid() not in executor.map(operator.call, [os.getpid] * 2)
        assert_workers_search_and_replay(executor, certificate)
    assert not is_from_workers(replay(certificate))


def test_a_pool_needs_no_signal_masks(monkeypatch):
    monkeypatch.setattr(executors, "signal", SimpleNamespace())
    with executor_for(jobs=2) as executor:
        assert os.getpid() not in executor.map(operator.call, [os.getpid])


def test_the_tasks_of_a_dead_pool_run_here():
    with executor_for(jobs=2) as executor:
        executor._submit(os._exit, 1).exception()
        assert list(executor.map(abs, [-1, -2])) == [1, 2]


def test_a_cluster_searches_and_replays(certificate):
    distributed = pytest.importorskip("distributed")
    settings = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(**settings) as cluster, executor_for(1, cluster.scheduler_address) as executor:
        assert_workers_search_and_replay(executor, certificate)


def test_a_scheduler_that_does_not_answer_is_an_input_error(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(executors, "CONNECT_SECONDS", 0.3)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        with pytest.raises(ac.InputError, match="no Dask scheduler answers"):
            ac.bound("x", "0:1", scheduler=f"tcp://127.0.0.1:{silent.getsockname()[1]}")


@contextmanager
def stand_in(answer=lambda function, part: function(part)):
    """Two workers in this process. An answer of None never arrives."""

    def submit(_wrapper, function, message, _seconds):
        future = Future()
        try:
            if function is id:
                future.set_result(0)
                return future
            with workers.using(Executor()):
                outcome = answer(*received(*pickle.loads(message)))
            if outcome is not None:
                future.set_result(pickle.dumps(sent(outcome)))
        except (MemoryError, NotProved) as error:
            future.set_exception(error)
        return future

    executor = Executor(2, submit)
    list(executor.spread(abs, [0]))
    with workers.using(executor), pytest.MonkeyPatch.context() as patch:
        patch.setattr(executors, "_pool", lambda jobs: nullcontext(executor))
        yield


def _crash(function, part):
    raise MemoryError


def _other_cells(function, part):
    if isinstance(part, Cells):
        return function(part.halves(part.widest_axes())[::2])
    return function((rules.OnCells(part[0].test, part[0].cells.halves(part[0].cells.widest_axes())[:1]), np.array([0])))


def _other_goal(function, part):
    easy = replace((function.args[0] if isinstance(part, Cells) else part[0].test.violation), function=build.const(0))
    if isinstance(part, Cells):
        return function.func(easy, 53, part)
    return function((rules.OnCells(replace(part[0].test, violation=easy), part[0].cells), part[1]))


def _no_fact(function, part):
    real = function(part)
    if isinstance(part, Cells):
        return SimpleNamespace(conclusion=real[0].conclusion, premises=()), real[1]
    return SimpleNamespace(conclusion=part[0], premises=())


def _unfinished(function, part):
    if isinstance(part, Cells):
        return function(part)[0], np.full(len(part), 3)
    return rules.by_parts(part[0], np.zeros(len(part[0].cells), int), [part[0].cells])


@pytest.mark.parametrize("answer", [_crash, _other_cells, _other_goal, _no_fact, _unfinished, lambda *_: None])
def test_a_worker_that_fails_or_answers_something_else_costs_only_time(answer, certificate, monkeypatch):
    monkeypatch.setattr(workers, "_LATE_SECONDS", 0.01)
    monkeypatch.setattr(workers, "_POLL_SECONDS", 0.001)
    monkeypatch.setattr(workers, "_LATE_FACTOR", 0)
    asked = []
    with stand_in(lambda *call: asked.append(call) or answer(*call)):
        claims = bounded()
        assert asked and not is_from_workers(claims) and not is_from_workers(replay(certificate))
        assert ac.verify(with_hi(certificate, "1.9"), jobs=2).valid is False
    assert_right(claims)


def test_certificates_are_replayed_side_by_side(certificate):
    true, false = with_hi(certificate, "2.1"), with_hi(certificate, "1.9")
    with stand_in():
        found = ac.verify([certificate, true], jobs=2)
        assert not is_from_workers(ac.verify([certificate, true])._claims)
        assert found.valid and is_from_workers(found._claims) and str(found).count("bound:") == 2
        assert "claim 1 (bound): the claim is not shown" in ac.verify([true, false], jobs=2).reason
    with stand_in(lambda function, part: replay(true)):
        assert ac.verify([true, false], jobs=2).valid is False


def test_a_proof_has_the_same_statuses_with_workers():
    with stand_in():
        spread = ac.prove(step="theorem-1", jobs=2)
    assert any(is_from_workers(check.certified) for step in spread.steps for check in step.checks)
    assert spread.to_json() == ac.prove(step="theorem-1").to_json()


@pytest.mark.parametrize("codes", [[HALVE] * 40, [0, 0, 0] + [HALVE, 0] * 20, [HALVE + 1, 0] * 20 + [0]])
def test_a_malformed_cover_is_refused_before_it_is_spread(codes):
    box = read_box("0:1", 1)
    evidence = Field(covers.cover_json(np.array(codes), box), "cover")
    with stand_in(), pytest.raises(NotProved, match="whole tree|no axis"):
        covers.covered(Nonnegative(build.inputs(1), Domain(box)), evidence, Context())


def test_parts_must_fill_the_cells():
    box = read_box("0:1", 1)
    (goal,) = rules.on_whole_box(Nonnegative(build.inputs(1), Domain(box))).premises
    codes, halves = np.array([HALVE, 0, 0]), goal.cells.halves(np.zeros(1, int))
    assert len(rules.by_parts(goal, codes, [halves[:1], halves[1:]]).premises) == 2
    quarters, elsewhere = halves.halves(np.zeros(2, int)), replace(halves, box=read_box("0:1/2", 1))
    for parts in ([], [halves[:1]], [halves[1:]] * 2, [halves[:1], quarters[2:3]], [elsewhere]):
        with pytest.raises(NotProved):
            rules.by_parts(goal, codes, parts)


def test_a_fact_from_another_version_is_refused(monkeypatch):
    message = sent(rules.on_whole_box(Nonnegative(build.inputs(1), Domain(read_box("0:1", 1)))))
    assert len(received(*message).premises) == 1
    monkeypatch.setattr(transfer, "_release", lambda: bytes(32))
    with pytest.raises(NotProved, match="another version"):
        received(*message)


def test_a_deep_graph_can_be_sent():
    deep = build.inputs(1)
    for _ in range(3000):
        deep = build.apply("sin", deep)
    assert received(*pickle.loads(pickle.dumps(sent([deep])))) == [deep]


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
        assert executor._submit is None
