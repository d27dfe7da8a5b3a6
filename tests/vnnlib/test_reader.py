"""Properties as people save them, and broken ones."""

import gzip
from fractions import Fraction

import pytest
from deep_networks import property_text

from analytic_check.errors import InputError
from analytic_check.network.linear_property import Inequality
from analytic_check.readers.vnnlib import read_property

CLEAN = property_text(2, 2, "(or (and (<= Y_0 Y_1)) (and (>= Y_0 1e-1)))")
MANY_WAYS = f"(and {'(or (<= Y_0 1) (<= Y_1 2))' * 15})"


@pytest.fixture
def read(tmp_path):
    def read(content):
        (path := tmp_path / "p.vnnlib").write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_property(path, 2, 2)

    return read


def test_decimals_are_exact(read):
    ((box, clauses),) = read(CLEAN)
    assert box == ((-1, 1), (-1, 1))
    assert clauses == ((Inequality(((2, -1), (3, 1)), 0, False),), (Inequality(((2, 1),), Fraction(1, 10), False),))


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", " ; (a remark, café\r").replace(" ", "\t"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        ("; café\n" + CLEAN).encode("cp1252"),
        CLEAN.replace("\n", "").replace(" (", "("),
        "(set-logic QF_LRA)\n" + CLEAN.replace(" -1)", " (- 1.0))") + "(check-sat)",
        CLEAN.replace("(<= X_0 1)", "(>= 2 (* 2 X_0))"),
    ],
)
def test_the_way_it_is_saved_does_not_matter(read, saved):
    assert read(saved) == read(CLEAN)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("(assert (<= Y_0 1)", "line 10: the bracket"),
        (")", "line 10: '\\)' stands outside"),
        ("(assert (<= Y_2 1))", "line 10: 'Y_2' is not"),
        ("(assert (<= Y_0 1,5))", "line 10"),
        ("(assert (<= Y_0 nan))", "line 10"),
        ("(assert (<= (* Y_0 Y_1) 1))", "line 10: a product"),
        ("(assert\n(and (<= Y_0 1)\n(<= Y_0)))", "line 12: expected a comparison"),
        ("(declare-const X_2 Real)", "line 10: it declares X_2"),
        ("(declare-const Y_0 Int)", "line 10: expected"),
        ("(" * 1000, "line 10: the depth"),
        ("(assert (or (<= Y_0 1) (<= Y_1 2)))" * 40, "limited to 2,000,000"),
        pytest.param(f"(assert (or {MANY_WAYS * 600}))", "limited to 2,000,000", id="many products"),
        pytest.param(
            "(assert (<= Y_0 3))" * 100 + f"(assert {MANY_WAYS})", "limited to 2,000,000", id="much in common"
        ),
        ("(check-sat)(assert false)", "line 10: an assertion comes after"),
    ],
)
def test_a_broken_property_names_its_line(read, line, message):
    with pytest.raises(InputError, match=message):
        read(CLEAN + line)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "asserts nothing"),
        (CLEAN.replace("(assert (<= X_1 1))", ""), "X_1 has no upper"),
        (gzip.compress(b"x", mtime=0), "gunzip"),
    ],
)
def test_other_faults_are_named(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)
