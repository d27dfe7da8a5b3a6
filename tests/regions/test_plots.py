"""--plot: the files, what they say, and the numbers behind the curves."""

from fractions import Fraction
from xml.etree import ElementTree

import numpy as np
import pytest

import analytic_check as ac
from analytic_check.api.subjects import problem_of
from analytic_check.cli.main import main
from analytic_check.numbers import Interval
from analytic_check.readers.values import read_box
from analytic_check.report import plot_lines
from analytic_check.report.plot_maps import Plane
from analytic_check.report.plot_samples import Scale, sampled
from analytic_check.report.plots import plot_zeros
from analytic_check.theories.regions.polytopes import Polytope


def words_in(path):
    return " | ".join(text.text or "" for text in ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}text"))


@pytest.mark.parametrize(
    "command, expected",
    [
        (["zeros", "x^3 * (x - 0.5)", "--on", "-1:1"], ["certified zero", "multiplicity 3"]),
        (["zeros", "tan(x)", "--on", "0:2"], ["not analytic here"]),
        (["zeros", "sin(x)^2 + cos(x)^2 - 1", "--on", "0:2"], ["identically zero"]),
        (["bound", "tanh(3*x) - x", "--box", "-1:2"], ["certified bound", "worst point", "certified zero"]),
        (["bound", "log(x)", "--box", "-1:1"], ["h is undefined", "no upper bound"]),
        (["bound", "x", "--box", "2:2"], ["worst point"]),
        (["bound", "x[0] * x[2] - 0.1", "--box", "-1:1"], ["a slice", "x[0]", "x[2]", "every zero lies"]),
        (["bound", "relu(x[0] + x[1] - 1)", "--box", "-1:1", "--volume", "0"], ["holds exactly", "violated", "0.875"]),
    ],
)
def test_a_plot_names_what_was_certified(tmp_path, command, expected):
    assert main([*command, "--plot", str(tmp_path / "h.svg")]) == 0
    words = words_in(tmp_path / "h.svg")
    assert [part for part in expected if part not in words] == []


@pytest.mark.parametrize("name, start", [("h.PNG", b"\x89PNG"), ("h.pdf", b"%PDF")])
def test_the_suffix_chooses_the_format_and_the_bytes_repeat(tmp_path, name, start):
    result, contents = ac.zeros("x", on=(-1, 1)), set()
    for _ in range(2):
        plot_zeros(result, tmp_path / name)
        contents.add((tmp_path / name).read_bytes())
    assert [content[:4] for content in contents] == [start]


@pytest.mark.parametrize("command", [["zeros", "x", "--on", "0:1"], ["bound", "x", "--box", "0:1"]])
@pytest.mark.parametrize("name, complaint", [("h.gif", ".png, .svg or .pdf"), ("absent/h.png", "does not exist")])
def test_a_bad_name_is_refused_before_the_search(tmp_path, capsys, command, name, complaint):
    with pytest.raises(SystemExit) as stop:
        main([*command, "--plot", str(tmp_path / name)])
    printed = capsys.readouterr()
    assert (stop.value.code, printed.out) == (2, "")
    assert complaint in printed.err


def test_a_failed_drawing_leaves_the_old_file(tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    (tmp_path / "h.png").write_text("old")
    monkeypatch.setattr(plot_lines, "draw_zeros", interrupt)
    with pytest.raises(KeyboardInterrupt):
        plot_zeros(ac.zeros("x", on=(-1, 1)), tmp_path / "h.png")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_text_is_not_read_as_mathematics(tmp_path):
    result = ac.zeros("1/x", on=(-1, 1))
    result.reason = r"at $\nonsense_{$ <b>"
    plot_zeros(result, tmp_path / "h.svg")
    assert result.reason in words_in(tmp_path / "h.svg")


@pytest.mark.parametrize(
    "h, size",
    [
        ("sin(x)^2 + cos(x)^2 - 1 + 1e-400 * x", "1e-400"),
        ("exp(1e-30 * x) - 1", "1e-30"),
        ("1e500 * x", "1e500"),
    ],
)
def test_values_beyond_floats_are_drawn_truthfully(h, size):
    samples = sampled(problem_of(h).h, read_box("-2:2", 1))
    drawn = samples.values[:, 0] * float(samples.scale.unit / Fraction(size))
    assert drawn == pytest.approx(np.array(samples.ticks[0], dtype=float), abs=0.005)


def test_a_range_narrower_than_floats_is_drawn_from_its_start():
    scale = Scale.for_range(Interval(Fraction(1), 1 + Fraction("3e-40")))
    assert scale(1 + Fraction("2e-40")) == 2
    assert scale.label("x") == "x − 1, in units of 1e-40"


def test_a_region_is_drawn_as_its_polygon():
    cube = read_box("0:1", 2)
    corners = Plane(read_box("-1:1", 2), problem_of("x[0] + x[1]")).polygon(Polytope(cube, ((-3, 2, 2),), (True,)))
    assert sorted(corners.tolist()) == [[0, 1], [1, 0], [1, 1]]
