"""The solutions to the shipped exercises print what the site tells students to look for."""

import shlex

import pytest

from analytic_check import InputError
from analytic_check.cli.main import main
from analytic_check.proof_graph.folder import load_folder, shipped_folders
from analytic_check.report.exercises import read_exercises

EXERCISES = [exercise for path in shipped_folders().values() for exercise in read_exercises(load_folder(path))]


@pytest.mark.parametrize("exercise", EXERCISES, ids=lambda exercise: exercise.title)
def test_solution(exercise, capsys):
    if exercise.language == "python":
        exec(exercise.code, {})
    else:
        for program, *words in map(shlex.split, exercise.code.splitlines()):
            assert program == "analytic-check" and main(words) == 0
    printed = capsys.readouterr().out
    assert exercise.prints
    for piece in exercise.prints:
        assert piece in printed


def test_an_exercise_needs_a_way_to_check_it(proof):
    (proof / "exercises.toml").write_text('[[exercise]]\ntitle = "T"\nstep = "top"\ntask = "T"\nsolution = "S"')
    with pytest.raises(InputError, match=r"exercise\[1\].*shell and python"):
        read_exercises(load_folder(proof))
