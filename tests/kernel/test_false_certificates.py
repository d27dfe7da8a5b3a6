"""False statements that the first release accepted."""

from pathlib import Path

import pytest

import analytic_check as ac
from analytic_check.network import build
from analytic_check.network.graph import rewrite, substitute, weights_of

FALSE = sorted((Path(__file__).parents[1] / "data" / "false").glob("*.json"))


@pytest.mark.parametrize("arithmetic", ["auto", "arb", "mpmath"])
@pytest.mark.parametrize("path", FALSE, ids=lambda path: path.stem)
def test_it_is_invalid(path, arithmetic):
    found = ac.verify(path, arithmetic)
    assert found.valid is False and "cannot be checked" not in found.reason


def test_a_rewrite_leaves_a_weight_the_tensor_that_it_was():
    kink = build.apply("relu", build.PI)
    weight = build.weight("w", (), kink)
    h = build.mul(weight, build.add(kink, build.inputs(1)))
    expected = build.mul(weight, build.add(build.PI, build.inputs(1)))
    assert rewrite(h, lambda node, args: args[0] if node == kink else node.with_args(args)) == expected
    assert substitute(h, {kink: build.PI}) == expected
    assert weights_of(expected) == {"w": weight}
