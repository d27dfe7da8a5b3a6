"""The time limit and Ctrl-C. The clock is simulated, so that nothing here depends on the speed of the machine."""

import signal
import time

import numpy as np
import pytest

import analytic_check as ac
from analytic_check import budget, numbers
from analytic_check.readers import data
from analytic_check.readers.parser import Parser
from analytic_check.search.audit import audit
from analytic_check.search.audit import holds as holding
from analytic_check.search.bounds.frontier import Frontier
from analytic_check.search.fitting import least_squares
from analytic_check.search.inequalities.inequality import Search
from analytic_check.search.zeros.subdivision import Subdivision

TIME = "the time limit was reached"


class Clock:
    now = 0.0

    def __init__(self, monkeypatch):
        self.monkeypatch = monkeypatch
        monkeypatch.setattr(time, "monotonic", lambda: self.now)

    def slow_down(self, owner, name, seconds):
        work = getattr(owner, name)

        def slowly(*args, **options):
            for _ in range(100):
                self.now += seconds / 100
                budget.tick()
            return work(*args, **options)

        self.monkeypatch.setattr(owner, name, slowly)


@pytest.fixture
def clock(monkeypatch):
    return Clock(monkeypatch)


def trained(head=None):
    random = np.random.default_rng(0)
    return ac.mlp([1, 6, 2], head=head, weights=[random.normal(size=(6, 1)), random.normal(size=(2, 6))])


@pytest.mark.parametrize("ask", [ac.audit, ac.zeros, ac.taylor, ac.bound])
def test_time_that_runs_out_in_reading_gives_an_undecided_result(ask, clock):
    clock.slow_down(Parser, "expression", 2)
    result = ask(*{ac.audit: ("x", "y = 0", (0, 1)), ac.taylor: ("x", 0, 2)}.get(ask, ("x", (0, 1))), timeout=1)
    assert not result.decided and result.certificate is None
    assert TIME in str(result) and TIME in str(result.to_json())


def test_a_derivative_that_outlasts_the_limit_is_undecided():
    assert ac.audit("tanh(x)*gelu(x)", "diff(y,x,200)=0", (0, 1), timeout=0.05).satisfied.reason == TIME


def test_a_stage_that_ran_out_of_its_share_is_retried(clock):
    clock.slow_down(holding, "find_identity", 11)
    result = ac.audit(trained("softmax"), "sum(y) = 1", (-1, 1), timeout=30)
    assert result.inductive_bias.verdict == result.satisfied.verdict == "yes"
    assert ac.verify(result).valid


def test_a_late_answer_on_analytic_leaves_the_certificate_valid(clock):
    clock.slow_down(audit, "decide_analytic", 15)
    result = ac.audit(["1/(1 + x)", "x/(1 + x)"], "sum(y) = 1", (0, 1), timeout=30)
    assert result.decided and ac.verify(result).valid


def test_a_timeout_in_an_inequality_says_so_and_comes_at_the_limit(clock):
    clock.slow_down(Search, "_prove", 100)
    result = ac.audit("exp(x) - 1 - x", "y >= 0", (-1, 1), timeout=30)
    assert result.satisfied.reason == result.inductive_bias.reason == TIME
    assert 30 <= clock.now < 40


def test_ctrl_c_while_fitting_is_called_an_interruption(monkeypatch):
    def interrupted(*_):
        signal.raise_signal(signal.SIGINT)
        budget.tick()

    monkeypatch.setattr(least_squares, "_step", interrupted)
    result = ac.audit(trained(), "sum(y) = 1", data=[[0.5, 0.25, 0.75], [1, 0.5, 0.5]])
    assert result.satisfied.verdict == "no"
    assert result.interpolant.reason == result.learnability.reason == "interrupted"


def test_long_data_do_not_cost_the_ordinary_answers(clock):
    clock.slow_down(data, "_distinct", 100)
    result = ac.audit(trained(), "sum(y) = 1", (0, 1), [[0.5, 0.25, 0.75]], timeout=2)
    assert (result.analytic.verdict, result.inductive_bias.verdict, result.satisfied.verdict) == ("yes", "no", "no")
    assert result.interpolant.reason == TIME


def test_the_range_of_a_long_file_is_known_before_its_rows_are(clock, tmp_path):
    path, rows = tmp_path / "long.csv", np.random.default_rng(0).uniform(size=(2000, 3))
    np.savetxt(path, rows, fmt="%.5f", delimiter=",", header="x,a,b", comments="")
    clock.slow_down(numbers, "from_text", 0.001)
    result = ac.audit(trained(), "sum(y) = 1", data=path, timeout=2)
    assert (result.satisfied.verdict, result.interpolant.reason) == ("no", TIME)
    (side,) = result.certificate["claims"][0]["statement"]["box"]
    assert list(map(float, side)) == [round(rows[:, 0].min(), 5), round(rows[:, 0].max(), 5)]


def test_a_search_for_zeros_resumes_after_its_share(clock):
    expected = ac.zeros("sin(9*x) - x/3", (-2, 2)).to_json()
    clock.slow_down(Subdivision, "advance", 1)
    ac.zeros("sin(9*x) - x/3", (-2, 2), timeout=None)
    assert ac.zeros("sin(9*x) - x/3", (-2, 2), timeout=clock.now * 1.6 + 0.5).to_json() == expected


def test_a_bound_resumes_in_the_time_that_the_volume_leaves(clock):
    question = {"h": "sin(9*x) - x/3", "box": (-2, 2), "gap": "1e-9", "volume": 5}
    clock.slow_down(Frontier, "measure", 1)
    ac.bound(**question, timeout=None)
    result = ac.bound(**question, timeout=clock.now * 1.8)
    assert result.decided and ac.verify(result).valid
