"""Calls from several threads, in a host that has its own settings for flint and mpmath."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import flint
import mpmath
import pytest

import analytic_check as ac
from analytic_check import budget
from analytic_check.api.subjects import problem_of
from analytic_check.backends.reals import arb_reals
from analytic_check.errors import Disturbed
from analytic_check.theories.taylor import arb_series

CALLS = [
    partial(ac.zeros, "tanh(x) - x + x^3/3", (-1, 1)),
    partial(ac.zeros, "sin(5*x) - x/3", (-2, 2), 60),
    partial(ac.taylor, "exp(sin(x))", "1/3", 30, 80),
    partial(ac.taylor, "atan(x)", 2, 2, 5),
    partial(ac.bound, "tanh(x) - x", (-1, 1)),
    partial(ac.audit, "exp(x) - 1 - x", "y >= 0", (-1, 1)),
]


def settings():
    return flint.ctx.prec, flint.ctx.cap, mpmath.mp.prec, mpmath.iv.prec


@pytest.fixture
def host():
    saved, interval = (flint.ctx.prec, flint.ctx.cap), sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield
    flint.ctx.prec, flint.ctx.cap = saved
    sys.setswitchinterval(interval)


def test_threads_give_the_answers_that_they_give_alone(host):
    results = [call() for call in CALLS]
    calls = CALLS + [partial(ac.verify, r, name) for r in results for name in ("auto", "arb", "mpmath")]
    alone = [call().to_json() for call in calls]
    flint.ctx.prec, flint.ctx.cap = 11, 3
    before = settings()
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda call: call().to_json(), calls * 2)) == alone * 2
    assert settings() == before


def test_a_call_does_not_wait_for_the_whole_of_another():
    started, finished = threading.Event(), threading.Event()

    def endless():
        with budget.within(60), arb_reals().precision(777):
            started.set()
            while not finished.is_set():
                budget.tick()
                assert flint.ctx.prec == 777

    with ThreadPoolExecutor(1) as pool:
        other = pool.submit(endless)
        started.wait()
        try:
            assert CALLS[3](timeout=20).decided
        finally:
            finished.set()
        other.result()


@pytest.mark.parametrize("cap", [0, 1, 3])
@pytest.mark.parametrize("formula", ["exp(x*x)", "tanh(x*x + x)", "atan(x*x)", "1/(x*x + 1)"])
def test_a_cut_series_is_refused_even_if_the_cap_is_put_back(host, monkeypatch, formula, cap):
    multiply = arb_series._ArbSeries.mul

    def cut(self, a, b):
        saved, flint.ctx.cap = flint.ctx.cap, cap
        product = multiply(self, a, b)
        flint.ctx.cap = saved
        return product

    monkeypatch.setattr(arb_series._ArbSeries, "mul", cut)
    with pytest.raises(Disturbed), arb_reals().precision(64):
        arb_series.expand(problem_of(formula.replace("x*x", "x*sin(x)")).h, flint.arb(1), 6)


def test_a_host_that_changes_the_settings_keeps_them_and_gets_its_answer(host, monkeypatch):
    certificate, pending = CALLS[2]().certificate, [(7, 2)]
    apply = arb_series._ArbSeries.apply

    def disturbed(self, name, a):
        if pending:
            flint.ctx.prec, flint.ctx.cap = pending.pop()
        return apply(self, name, a)

    monkeypatch.setattr(arb_series._ArbSeries, "apply", disturbed)
    assert ac.verify(certificate).valid
    assert (flint.ctx.prec, flint.ctx.cap) == (7, 2)
