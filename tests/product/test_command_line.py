import json
import os
import resource
import signal
import subprocess
import sys

import oracle
import pytest

from analytic_check.cli.main import main

MODEL = str(oracle.DATA / "models/cancel_exact.onnx")
AUDIT = ["audit", MODEL, "--constraint", "sum(y) = 1", "--box", "-1:1"]
ENDLESS = ["zeros", "sin(1/x)", "--on", "1e-9:1", "--json"]


def command(*words, prelude="", **options):
    code = f"import sys; {prelude}\nfrom analytic_check.cli.main import main; sys.exit(main())"
    return subprocess.Popen(
        [sys.executable, "-c", code, *words], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options
    )


def status_of(words):
    try:
        return main(words)
    except SystemExit as stop:
        return stop.code


@pytest.mark.parametrize("on", [["--on", "-1:2"], ["--on=-1:2"]])
def test_an_expression_and_a_range_may_start_with_a_minus(capsys, on):
    assert main(["zeros", "-x^2+1", *on, "--json"]) == 0
    assert [zero["multiplicity"] for zero in json.loads(capsys.readouterr().out)["zeros"]] == [1, 1]


@pytest.mark.parametrize(
    "words, status",
    [
        (AUDIT, 0),
        ([*AUDIT, "--require", "satisfied"], 0),
        ([*AUDIT, "--require", "satisfied", "--require", "inductive_bias"], 1),
        (["zeros", "1/x", "--on", "-1:1"], 0),
        (["zeros", "(232 + 164*sqrt(2))^(1/5) + (232 - 164*sqrt(2))^(1/5)-4", "--on", "0:1"], 3),
        (["taylor", MODEL, "--constraint", "y[0] = 0", "--at", "-1,0", "--direction", "-1,1", "--order", "2"], 0),
    ],
)
def test_exit_status(capsys, words, status):
    assert main([*words, "--json"]) == status
    assert isinstance(json.loads(capsys.readouterr().out), dict)


@pytest.mark.parametrize(
    "words, cause",
    [
        (["zeros", "tahn(x)", "--on", "0:1"], "tanh"),
        (["zeros", "sin(x", "--on", "0:1"], "column"),
        (["zeros", "x", "--on", "1:0"], "reversed"),
        (["zeros", "x", "--on", "1:1"], "single point"),
        (["zeros", "x[0] + x[1]", "--on", "0:1", "--at", "0,0"], "--direction"),
        (["zeros", "x", "--on", "0:1", "--timeout", "-1"], "positive"),
        (["zeros", "x", "--on", "0:1", "--certificate", "no/such/folder/c.json"], "does not exist"),
        (["zeros", "__import__('os').system('true')", "--on", "0:1"], "column"),
        (["zeros", MODEL, "--on", "0:1"], "--constraint"),
        (["taylor", MODEL, "--constraint", "y[0]", "--at", "0", "--direction", "1", "--order", "1"], "2 inputs"),
        (["taylor", "x", "--at", "0", "--order", "-1"], "order"),
        (["audit", MODEL, "--constraint", "y[3] = 0", "--box", "-1:1"], "3"),
        (["audit", MODEL, "--constraint", "sum(y) = 1"], "--box"),
        ([*AUDIT[:-1], "0:1,0:1,0:1"], "3"),
        ([*AUDIT, "--fixed", "nothing"], "nothing"),
        (["verify", "missing.json"], "missing.json"),
        (["solve"], "invalid choice"),
    ],
)
def test_bad_input_names_its_cause(capsys, words, cause):
    assert status_of(words) == 2
    printed = capsys.readouterr()
    assert cause in printed.err and not printed.out


@pytest.mark.parametrize(
    "words",
    [
        ["zeros", "9^9^9^9", "--on", "0:1"],
        ["zeros", "1e999999999999", "--on", "0:1"],
        ["zeros", "x", "--on", "0:1e999999999999"],
        ["zeros", "(" * 20_000 + "x" + ")" * 20_000, "--on", "0:1"],
        ["taylor", "x", "--at", "0", "--order", str(10**9)],
        ["taylor", "x", "--at", "0", "--order", "1", "--digits", str(10**9)],
    ],
    ids=lambda words: " ".join(words)[:40],
)
def test_a_limit_is_named_briefly_under_a_cap_on_memory(words):
    process = command(*words, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30)))
    _, errors = process.communicate()
    assert process.returncode == 2 and "limit" in errors and len(errors) < 500


def test_a_certificate_is_the_same_bytes_in_every_process(tmp_path):
    for seed in "12":
        words = (
            "zeros",
            "x^4 - 6*x^2 + 9 + tanh(x) - 2*sigmoid(2*x) + 1",
            "--on",
            "-4:5",
            "--certificate",
            tmp_path / seed,
        )
        assert command(*words, env={**os.environ, "PYTHONHASHSEED": seed}).wait() == 0
    assert (tmp_path / "1").read_bytes() == (tmp_path / "2").read_bytes()


def test_mpmath_replays_without_flint(tmp_path):
    paths = [str(tmp_path / name) for name in "abc"]
    main(["zeros", "1 - cos(x)", "--on", "-1:7", "--certificate", paths[0]])
    main(["taylor", "gelu(x)/(2 + x)", "--at", "0", "--order", "6", "--certificate", paths[1]])
    main([*AUDIT, "--certificate", paths[2]])
    no_flint = "sys.modules['flint'] = None"
    output, _ = command("verify", *paths, "--arithmetic", "mpmath", "--json", prelude=no_flint).communicate()
    assert json.loads(output)["valid"] is True
    assert "python-flint" in command("verify", *paths, prelude=no_flint).communicate()[1]


def test_an_invalid_certificate_exits_1(tmp_path, capsys):
    (tmp_path / "c.json").write_text('{"format": 1}')
    assert main(["verify", str(tmp_path / "c.json"), "--json"]) == 1
    assert json.loads(capsys.readouterr().out)["valid"] is False


def test_a_timeout_keeps_what_was_proved(tmp_path, capsys):
    assert main([*ENDLESS, "--timeout", "4", "--certificate", str(tmp_path / "c.json")]) == 3
    found = json.loads(capsys.readouterr().out)
    assert found["verdict"] == "nonzero" and found["unresolved"]
    assert main(["verify", str(tmp_path / "c.json")]) == 0


def test_ctrl_c_keeps_what_was_proved():
    process = command(
        *ENDLESS, "--timeout", "600", prelude="import signal; signal.signal(2, signal.default_int_handler)"
    )
    assert "zeros so far" in process.stderr.readline()
    process.send_signal(signal.SIGINT)
    found = json.loads(process.communicate()[0])
    assert (process.returncode, found["verdict"]) == (3, "nonzero") and "interrupted" in found["reason"]
