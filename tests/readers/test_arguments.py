"""Nothing that a user passes is dropped or read in another way without a word."""

import json

import numpy as np
import onnx
import onnx.parser
import pytest

import analytic_check as ac
from analytic_check import budget
from analytic_check.cli.main import main
from analytic_check.errors import InputError, OutOfTime
from analytic_check.readers.data import read_data
from analytic_check.readers.values import read_box


@pytest.fixture
def two_outputs(tmp_path):
    graph = "g (float[1,1] x) => (float[1,1] a, float[1,1] b) { a = Neg(x) b = Exp(x) }"
    onnx.save(onnx.parser.parse_model(f'<ir_version: 10, opset_import: ["" : 18]> {graph}'), tmp_path / "two.onnx")
    return str(tmp_path / "two.onnx")


def test_repeated_outputs_are_laid_end_to_end(two_outputs, tmp_path, capsys):
    saved, both = str(tmp_path / "c.json"), ["--output", "a", "--output", "b"]
    main(["audit", two_outputs, "--constraint", "y >= 0", "--box", "0:1", *both, "--json", "--certificate", saved])
    assert json.loads(capsys.readouterr().out)["satisfied"]["verdict"] == "no"
    assert main(["verify", saved, "--model", two_outputs, *both]) == 0
    assert ac.verify(saved, model=two_outputs, output=["b", "a"]).valid is False
    assert str(ac.load(two_outputs, ("b", "a")).outputs) == "(exp(x), -x)"


@pytest.mark.parametrize("words", ["zeros x --on -1:1 --on 2:3", "bound x --box 0:1 --box=0:2"])
def test_a_question_with_two_values_is_refused(words, capsys):
    assert main(words.split()) == 2
    assert "given twice" in capsys.readouterr().err


def test_a_later_setting_overrides_an_earlier_one_and_says_so(capsys):
    assert main(["taylor", "exp(x)", "--at", "1", "--order", "0", "--digits", "30", "--digits=5"]) == 0
    shown = capsys.readouterr()
    assert "--digits is given twice" in shown.err and "2.7183" in shown.out and "2.718281828" not in shown.out


def test_a_flag_may_repeat_its_value():
    assert main(["zeros", "-x", "--on", "-1:1", "--on", "-1:1"]) == 0


@pytest.mark.parametrize("box", [(np.array([0, 1]), np.array([2, 3])), ([0, 1], [2, 3])])
def test_two_corners_are_read_as_ranges_with_a_warning(box):
    with pytest.warns(UserWarning, match='0:1 and 2:3.*"lower"'):
        assert read_box(box, 2) == ((0, 1), (2, 3))
    assert read_box({"lower": box[0], "upper": box[1]}, 2) == ((0, 2), (1, 3))


@pytest.mark.filterwarnings("error")
def test_other_boxes_need_no_warning():
    assert read_box([(0, 1), (2, 3)], 2) == read_box(np.array([[0, 1], [2, 3]]), 2)
    assert read_box({"lower": 0, "upper": [1, 2]}, 2) == ((0, 1), (0, 2))
    with pytest.raises(InputError, match="two corners"):
        read_box((np.zeros(3), np.ones(3)), 3)


def test_a_sympy_constraint_serves_an_equal_network():
    first, second = (ac.mlp([1, 2, 2], "tanh") for _ in range(2))
    constraint = sum(first.outputs) - 1
    assert second.problem(constraint) == first.problem(constraint)


def test_the_time_limit_covers_reading(tmp_path, two_outputs):
    (tmp_path / "rows.csv").write_text("0.5,1.5\n")
    for source in (tmp_path / "rows.csv", [[0.5, 1.5]]):
        with budget.within(0), pytest.raises(OutOfTime):
            read_data(source, 1, 1)
    with budget.within(0), pytest.raises(OutOfTime):
        ac.load(two_outputs, "a")
