"""`zeros` on a box in several inputs."""

import json

import pytest
from forging import assert_rejected, edited

import analytic_check as ac
from analytic_check.cli.main import main
from analytic_check.report.plots import plot_zeros
from analytic_check.testing import assert_identically_zero

ADDITION = "sin(x[0] + x[1]) - sin(x[0])*cos(x[1]) - cos(x[0])*sin(x[1])"
STATEMENT = "claims.0.statement"


@pytest.mark.parametrize(
    ("h", "box", "verdict"),
    [
        (ADDITION, "0:pi,0:1", "zero"),
        (ADDITION, None, "zero"),
        (f"{ADDITION} + x[0]/10^200", "0:1", "nonzero"),
        ("x[0]^2 + x[1]^2", "-1:1", "nonzero"),
        ("x[0]", "0:1,0:pi", "nonzero"),
        ("x[0]*x[1]", "0:0,-1:1", "zero"),
        ("relu(x[0] - x[1])", "0:1,2:3", "zero"),
        ("relu(x[0] - x[1])", "0:1", "not_analytic"),
        ("abs(x[0]*x[1])", "0:1", "not_analytic"),
        ("log(x[0]*x[1]) - log(x[0]) - log(x[1])", "1:inf", "zero"),
        ("1/(x[0] - x[1]^2)", None, "not_analytic"),
    ],
)
def test_the_verdict(h, box, verdict):
    result = ac.zeros(h, box=box, timeout=None)
    assert result.verdict == verdict
    assert (result.x is not None, result.singularity is not None) == (verdict == "nonzero", verdict == "not_analytic")
    assert result.certificate["format"] == 2 and ac.verify(result.certificate, arithmetic="mpmath").valid


def test_a_network_and_an_assertion():
    net = ac.mlp([2, 1, 2], "tanh", weights=[([[1, 2]], [1]), ([[1], [-1]], [0, 1])])
    assert_identically_zero(net.residual("sum(y) = 1"), [(0, 1), (0, 1)])
    assert ac.zeros(net.residual("y[0] >= 0"), (0, 1)).verdict == "nonzero"
    with pytest.raises(AssertionError, match="h is not zero at"):
        assert_identically_zero(net.residual("y[0] = 1"))


@pytest.mark.parametrize(
    ("h", "box", "path", "value"),
    [
        ("x[0]*x[1]", "-1:1", "x", ["0", "1"]),
        ("x[0]*x[1]", "-1:1", "x", ["2", "1"]),
        ("x[0]*x[1]", "0:pi", "x", ["3.2", "1"]),
        ("x[0]*x[1]", "-1:1", "verdict", "zero"),
        ("x[0]*x[1]", "0:0,-1:1", "box.0", ["0", "1"]),
        ("relu(x[0] - x[1])", "2:3,0:1", "box.0", ["0", "3"]),
        ("relu(x[0] - x[1])", "0:1,2:3", "box.0", ["0", "3"]),
        ("relu(x[0] - x[1])", "0:1", "box.0", ["2", "3"]),
        ("x[0]*x[1]", "-1:1", "assume", []),
    ],
)
def test_a_changed_statement_is_rejected(h, box, path, value):
    assert_rejected(edited(ac.zeros(h, box).certificate, f"{STATEMENT}.{path}", value))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"on": "0:1", "box": "0:1"}, "give one"),
        ({"box": "0:1,0:1", "at": "0,0", "direction": "1,0"}, "give one range"),
        ({"box": "0:0,1:1"}, "single point"),
        ({"constraint": ["y = 0", "y = 1"]}, "one residual"),
    ],
)
def test_bad_input(options, message):
    with pytest.raises(ac.InputError, match=message):
        ac.zeros("x[0]*x[1]", **options)


def test_the_command_draws_the_zeros(tmp_path, capsys):
    plot = tmp_path / "zeros.svg"
    assert main(["zeros", "x[0]^2 + x[1]^2 - 1", "--on", "-2:2", "--json", "--plot", str(plot)]) == 0
    assert json.loads(capsys.readouterr().out)["verdict"] == "nonzero"
    assert "null set" in plot.read_text() and "every zero lies in these cells" in plot.read_text()
    plot_zeros(ac.zeros("x[0]*x[1]*x[2]", "0:0,0:1,0:1"), plot)
    assert "h = 0 at every point" in plot.read_text()


def test_a_proof_folder_asks_about_a_box(tmp_path):
    (tmp_path / "steps").mkdir()
    step = tmp_path / "steps" / "cross.toml"
    text = """title = "A cross"
statement = "It is null."
status = "instance"
[network.product]
outputs = "x[0]*x[1]"
[[claim]]
name = "null"
network = "product"
question = "zeros"
box = "-1:1"
expect = "nonzero"
"""
    step.write_text(text)
    assert ac.prove(tmp_path, regenerate=True).ok
    for old, new in [("-1:1", "-1:2"), ('"nonzero"', '"zero"')]:
        step.write_text(text.replace(old, new))
        assert not ac.prove(tmp_path).ok
