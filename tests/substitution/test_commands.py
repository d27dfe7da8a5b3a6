"""Backward substitution under bound, audit and lemma, its replay, and lies about it."""

from concurrent.futures import Future
from dataclasses import replace
from fractions import Fraction
from functools import cache

import numpy as np
import pytest
from deep_networks import layers, network, sampled
from forging import assert_rejected, edited

import analytic_check as ac
from analytic_check import budget
from analytic_check.elaborate import branches, workers
from analytic_check.elaborate.branches import Branches
from analytic_check.errors import OutOfTime
from analytic_check.kernel import Field
from analytic_check.search import executors
from analytic_check.search.substitution import branch_and_bound

TREE = "claims.0.evidence.branches"


@cache
def bounded(inputs):
    net = network([inputs, 12, 12, 12, 1] if inputs < 16 else [inputs, 10, 8, 1])
    return net, ac.bound(net.residual("y = 0"), (-1, 1))


def with_tree(certificate, **changes):
    tree = Branches.read(Field(certificate["claims"][0]["evidence"]["branches"], "branches"))
    return edited(
        certificate, TREE, replace(tree, **{k: change(getattr(tree, k)) for k, change in changes.items()}).to_json()
    )


@pytest.mark.parametrize("inputs", [5, 24])
def test_a_bound_holds_every_sample_and_replays(inputs):
    net, found = bounded(inputs)
    assert found.decided and found.certificate["format"] == 2
    assert "branches" in found.certificate["claims"][0]["evidence"]
    assert np.abs(sampled(net)).max() <= found.max_violation.hi <= found.max_violation.lo * Fraction("1.01")
    assert ac.verify(found).valid


@pytest.mark.parametrize("arithmetic", ["arb", "mpmath"])
def test_other_arithmetics_replay_it(arithmetic):
    found = ac.bound(network([17, 8, 8, 1]).residual("y = 0"), ("-0.2", "0.2"), gap="0.1")
    assert "branches" in found.certificate["claims"][0]["evidence"]
    assert ac.verify(found, arithmetic).valid


@pytest.mark.parametrize("inputs", [5, 24])
def test_a_smaller_bound_is_rejected_whatever_the_evidence(inputs):
    found, rng = bounded(inputs)[1], np.random.default_rng(0)
    lie = edited(found.certificate, "claims.0.statement.gap", ...)
    lie = edited(lie, "claims.0.statement.max_violation.hi", str(found.max_violation.lo * Fraction("0.999")))
    lie = edited(edited(lie, "claims.0.statement.max_violation.lo", "0"), "claims.0.evidence.bits", ...)
    assert_rejected(lie)
    lie = with_tree(lie, clip=lambda _: -np.inf)
    assert_rejected(lie, "leaf")
    for factor in (0, -1, 1e30, np.nan, np.inf):
        assert_rejected(with_tree(lie, values=lambda v: np.where((v != 1) & (rng.random(len(v)) < 0.5), factor, v)))  # noqa: B023


def test_forged_trees_are_rejected():
    certificate = bounded(24)[1].certificate
    assert_rejected(with_tree(certificate, codes=lambda c: c[:-2], counts=lambda c: c[:-2]), "whole tree")
    assert_rejected(with_tree(certificate, codes=lambda c: np.where(c > 1, 10**6, c)), "whole tree")
    assert_rejected(with_tree(certificate, codes=lambda c: np.where(c > 1, 2, c)), "leaf")
    assert_rejected(with_tree(certificate, places=lambda p: p + 10**6), "whole tree")
    assert_rejected(with_tree(certificate, values=lambda v: 2 * v), "convex")
    assert_rejected(with_tree(certificate, clip=lambda _: 1e9), "cut off")
    assert_rejected(edited(certificate, f"{TREE}.codes", "AAAA"), "compressed")
    assert_rejected(edited(certificate, f"{TREE}.twins", [[0, 1]]), "twins")
    assert_rejected(edited(certificate, "format", 1), "format")


def test_a_search_that_is_stopped_states_a_true_bound():
    net, ticks = network([30, 30, 30, 2]), iter(range(10**9))

    def stop(message):
        if next(ticks) == 4:
            raise OutOfTime

    with budget.reporting_to(stop):
        found = ac.bound(net.residual("y = 0"), (-1, 1))
    assert not found.decided and np.abs(sampled(net)).max() <= found.max_violation.lo < found.max_violation.hi
    assert ac.verify(found).valid


def test_a_network_against_its_float16_copy():
    weights = layers([3, 10, 10, 1], seed=3)
    rounded = ac.mlp(
        [3, 10, 10, 1], "relu", weights=[[a.astype(np.float16).astype(np.float32) for a in pair] for pair in weights]
    )
    net = ac.mlp([3, 10, 10, 1], "relu", weights=weights)
    found = ac.bound(net, (-1, 1), gap="0.2", constraint="y = g(x)", let={"g": rounded})
    assert found.decided and len(found.certificate["claims"][0]["evidence"]["branches"]["twins"]) == 2
    assert np.abs(sampled(net) - sampled(rounded)).max() <= found.max_violation.hi < 1e-2
    assert ac.verify(found).valid


def test_an_audit_is_decided_on_both_sides_of_the_largest_value():
    net, found = bounded(24)
    for limit, verdict in ((found.max_violation.hi, "yes"), (found.max_violation.lo * Fraction("0.999"), "no")):
        audit = ac.audit(net, [f"y <= {limit}", f"y >= {-limit}"], (-1, 1))
        assert audit.satisfied.verdict == verdict and ac.verify(audit).valid


@pytest.mark.parametrize("lying", [False, True])
def test_workers_search_and_replay_parts(lying, monkeypatch):
    monkeypatch.setattr(workers, "WORTH_SECONDS", 0)
    monkeypatch.setattr(executors, "_cores", lambda: 2)
    monkeypatch.setattr(branch_and_bound, "_PART_SECONDS", 0.02)
    monkeypatch.setattr(branches, "_PARTS_PER_WORKER", 2)
    for module in (branches, branch_and_bound):
        monkeypatch.setattr(module, "batch_size", lambda layers, clauses: 8)
    monkeypatch.setattr(branches, "_LEAST_PART", 2)
    parts = []

    def submit(_, function, task, seconds):
        """A worker in this process. One that lies answers every part with the first."""
        future = Future()
        future.set_result(function(parts[0] if lying and parts and function is not id else task))
        parts.extend([task] * (function is not id))
        return future

    net, alone = bounded(5)
    monkeypatch.setattr("analytic_check.api.bound.executor_for", lambda *_: workers.using(workers.Executor(2, submit)))
    monkeypatch.setattr("analytic_check.api.verify.executor_for", lambda *_: workers.using(workers.Executor(2, submit)))
    found = ac.bound(net.residual("y = 0"), (-1, 1), gap="0.001", jobs=2)
    assert parts and found.decided and alone.max_violation.lo <= found.max_violation.hi
    parts.clear()
    assert ac.verify(found, jobs=2).valid and parts
