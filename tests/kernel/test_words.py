"""The words of a claim say all that was proved, and no more."""

import json
import shutil
from copy import deepcopy
from fractions import Fraction
from pathlib import Path

import pytest

import analytic_check as ac
from analytic_check.api.enclosure import Enclosure
from analytic_check.cli.main import main
from analytic_check.elaborate.certificate import replay
from analytic_check.errors import InputError, NotProved
from analytic_check.proof_graph.text_view import details
from analytic_check.wording.names import name_words
from analytic_check.wording.numerals import equals, lower, number, upper

TESTS = Path(__file__).parents[1]
HAND_MADE = TESTS / "data/wording"
SAMPLES = sorted([*TESTS.glob("format_1/certificates/*.json"), *HAND_MADE.glob("*.json")])
SHOWN = 8  # a longer list may be cut short, and then says so
CHOICES = [
    ("yes", "no"),
    ("positive", "negative"),
    ("full", "deficient"),
    ("undefined", "not_analytic"),
    ("analytic", "not_analytic"),
    ("nonzero", "zero"),
    ("learned", "enforced"),
    ("unlearnable", "enforced"),
    ("violated", "learned"),
    ("step", "fit"),
]
OTHER = {a: b for pair in CHOICES for a, b in (pair, pair[::-1])}


def edits(value, path=()):
    """Each place in a statement, with another value for it."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield from edits(item, (*path, key))
    elif isinstance(value, list):
        for index, item in enumerate(value[:SHOWN]):
            yield from edits(item, (*path, index))
    elif isinstance(value, bool | int):
        yield path, (not value) if isinstance(value, bool) else value + 1
    elif value is not None:
        try:
            yield path, str(Fraction(value) + (1 + abs(Fraction(value))) * (-1 if path[-1] == "lo" else 1))
        except ValueError:
            yield path, OTHER.get(value, f"{value}2")


def says_nothing(kind, statement, path):
    """Fields that the rule ties to nothing in this statement, or that can take no other value."""
    if path[0] in ("digits", "order") and kind == "taylor":
        is_zero = all(c["lo"] == c["hi"] == "0" for c in statement["coefficients"])
        return not statement["coefficients"] or (path[0] == "digits" and is_zero)
    return (
        (path[0] == "digits" and not statement["zeros"])
        or (path[:2] == ("max_violation", "x") and not Fraction(statement["max_violation"]["lo"]))
        or (path == ("max_violation", "lo") and statement["max_violation"]["hi"] == "0")
        or (path[0] == "verdict" and kind in ("forced", "descent", "identity"))
        or path[0] == "tends_to_zero"
    )


@pytest.mark.parametrize("path", SAMPLES, ids=lambda path: path.stem)
def test_changing_any_field_changes_the_words(path):
    for claim in replay(json.loads(path.read_text())):
        kind, statement, words = claim.kind, claim.statement, claim.describe()
        for place, other in edits(statement):
            part = changed = deepcopy(statement)
            for key in place[:-1]:
                part = part[key]
            part[place[-1]] = other
            try:
                same = claim.fact.conclusion.words(claim.problem, changed) == words
            except (KeyError, IndexError, TypeError, InputError, NotProved):
                continue  # the edit left the format
            assert not same or says_nothing(kind, statement, place), (kind, place, words)


@pytest.mark.parametrize(
    ("name", "said", "unsaid"),
    [
        ("line", "along the line x = 0 + t*0", "zero on"),
        ("nothing-learned", "no tensor learned", "architecture"),
        ("margin", "no tensor is learned", "moves by"),
        ("midpoint", "h is in [0.5, 1999999.5]", "h = 1000000"),
        (
            "violation-bound",
            "each equality has |h| at most 4.7e-6 on the box, and nothing is shown of the ineq",
            "so by",
        ),
        ("forged-line", r"'w\n\x20", "\n    satisfied"),
    ],
)
def test_hand_made_certificates_get_true_words(name, said, unsaid):
    found = ac.verify(HAND_MADE / f"{name}.json")
    assert found.valid and said in str(found) and unsaid not in str(found)


def test_rounding_is_marked_and_bounds_go_outwards():
    third = "0." + "3" * 40
    assert (lower(third), upper(third)) == ("~0.333333333333333", "~0.333333333333334")
    assert number("-1903757312", 6) == "-1903757312"
    assert equals({"lo": "1.41421356", "hi": "1.41421357"}) == "= ~1.41421"
    assert equals({"lo": "-1e-9", "hi": "1e-9"}) == "is in [-1e-9, 1e-9]"
    assert Enclosure(Fraction(1), Fraction(2)).text(6) == "in [1, 2]"


@pytest.mark.parametrize("name", ["x", "pi", "1", "1e5", "a, b", "a\u202eb", "a\x1b[2K", "", "w[0]", "\u0430"])
def test_a_name_cannot_pass_for_anything_else(name):
    words = name_words(name)
    assert words[0] == words[-1] == "'" and words.isascii() and words.isprintable() and " " not in words


def test_commands_show_the_line_and_the_function():
    for result in (
        ac.zeros("x[0]*x[1]", (-1, 1), at=(0, 0), direction=(1, 0)),
        ac.taylor("x[0]*x[1]", (0, 0), 2, direction=(1, 0)),
    ):
        assert all("along the line x = (0, 0) + t*(1, 0)" in str(view) for view in (result, ac.verify(result)))
        assert "h = x[0]*x[1]" in str(result)


@pytest.mark.parametrize(("formula", "is_partial"), [("sqrt(x + b)", True), ("sqrt(x^2 + b^2)", False)])
def test_an_inductive_bias_says_where_h_may_be_undefined(formula, is_partial):
    result = ac.audit(ac.Network.from_expressions(formula, parameters=["b"]), "y >= 0", (0, 1))
    assert result.inductive_bias.verdict == "yes"
    for words in (result.inductive_bias.reason, str(ac.verify(result))):
        assert (f"not shown to be everywhere: {formula} may have no value" in words) == is_partial


def test_a_step_shows_its_subject():
    proof = ac.prove(TESTS / "format_1/lemmas")
    step = next(step for step in proof.steps if step.checks)
    assert step.checks[0].subject and all(
        f"    {label}: " in details(step, proof.folder) for label in step.checks[0].subject
    )


@pytest.mark.parametrize("exists", [True, False])
def test_a_file_name_cannot_forge_a_line(exists, tmp_path, capsys):
    path = tmp_path / "a\nvalid\n\x1b[2K\u202e.json"
    if exists:
        path.write_text("{}")
    assert main(["verify", str(path)])
    lines = "".join(capsys.readouterr()).split("\n")
    assert "valid" not in lines and all(line.isprintable() for line in lines)


def test_a_formula_counts_tensors_depth_first():
    found = ac.verify(HAND_MADE / "tensor-order.json")
    assert found.valid and "identity: h = b*x + a on [0, 1]" in str(found)


def test_a_proof_folder_cannot_forge_a_line(tmp_path):
    folder = shutil.copytree(TESTS / "format_1/lemmas", tmp_path / "lemmas")
    manifest = folder / "proof.toml"
    lines = [line for line in manifest.read_text().splitlines() if not line.startswith("title")]
    manifest.write_text("\n".join([r'title = "NOT OK\nNOT OK \u202e\u001b[2K"', *lines]))
    assert all(line.isprintable() and not line.startswith("NOT OK") for line in str(ac.prove(folder)).split("\n"))
