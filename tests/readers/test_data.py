import gc
from fractions import Fraction as F

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracle import DATA

from analytic_check.errors import InputError
from analytic_check.readers.data import read_data

PLAIN = "0.1,-2,1234.5\n1.25,0.003,4\n7,8,9.5\n"
X = ((F("0.1"), -2), (F("1.25"), F("0.003")), (7, 8))
Y = ((F("1234.5"),), (4,), (F("9.5"),))
EUROPEAN = PLAIN.replace(",", ";").replace(".", ",")


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("data") / "train.csv"

    def read_file(content, inputs=2, outputs=1):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_data(path, inputs, outputs)

    return read_file


def each_line(form, text=PLAIN):
    return "".join(form.format(line, i=i, n=i + 1) + "\n" for i, line in enumerate(text.splitlines()))


SAME_ROWS = {
    "plain": PLAIN,
    "header and units": "a,b,c\n(m),1/s,%\n" + PLAIN,
    "titles": "Run 3 of 5,,\n2024-01-31\nSaved by,\"J. O'Neill\n\n,,\nx0,x1,y0\n" + PLAIN,
    "title without header": "Run 3\n" + PLAIN,
    "metadata": "seed,42\nx0,x1,y0\n" + PLAIN,
    "header of two lines": '"a\n(m)",b,c\n' + PLAIN,
    "comments": "# x0 x1 y0\n% made by hand\n" + each_line("{}  # checked") + "#1,2,3\n",
    "repeats": "a,b,c\n" + PLAIN + "a,b,c\n0.10,-2.0,1.2345e3\n",
    "old Mac": PLAIN.replace("\n", "\r"),
    "doubled returns": PLAIN.replace("\n", "\r\r\n") + "\x1a",
    "tabs": PLAIN.replace(",", "\t"),
    "aligned": "Some title of many words\n  a  b  c\n" + each_line("  {} ").replace(",", "   "),
    "padded": PLAIN.replace(",", " , "),
    "bars": "|a|b|c|\n|---|---|---|\n" + each_line("|{}|").replace(",", "|"),
    "semicolons": PLAIN.replace(",", ";"),
    "decimal commas": "sep=;\nx0;x1;y0\n" + EUROPEAN,
    "decimal commas and tabs": EUROPEAN.replace(";", "\t"),
    "decimal commas and spaces": EUROPEAN.replace(";", " "),
    "quoted decimal commas": each_line('"{}"', EUROPEAN).replace(";", '","'),
    "thousands": PLAIN.replace("1234.5", '"1,234.5"'),
    "thousands points": EUROPEAN.replace("1234", "1.234"),
    "thousands spaces": EUROPEAN.replace("1234", "1\u202f234"),
    "margins": ",a,b,c,\n" + each_line(",{},"),
    "pandas index": ",x0,x1,y0\n" + each_line("{n}7,{}"),
    "pandas index and numbered columns": ",0,1,2\n" + each_line("{i},{}"),
    "pandas index and chosen columns": ",0,2,5\n" + each_line("{i},{}"),
    "pandas index and two levels": ",x,x,y\n,0,1,0\n" + each_line("{i},{}"),
    "numbered inputs and a named output": "0,1,target\n" + PLAIN,
    "the same with an index": ",0,1,y\n" + each_line("{i},{}"),
    "index without header": each_line("{i},{}"),
    "R row names": '"a" "b" "c"\n' + each_line('"{n}" {}').replace(",", " "),
    "labels": "id,a,b,c\n" + each_line("s{i},{}"),
    "notations": "1E-1,−2,1.2345D+03\n5/4,0.3%,+4.\n7,8,9.5",
    **{name: ("µ,é,°C\n" + PLAIN).encode(name) for name in ("utf-16", "utf-16-be", "utf-32", "cp1252")},
    "byte order mark": PLAIN.encode("utf-8-sig"),
}


@pytest.mark.parametrize("form", SAME_ROWS)
def test_the_same_rows_however_they_are_saved(read, form):
    data = read(SAME_ROWS[form])
    assert (data.x, data.y) == (X, Y)


def test_rows_keep_their_line_numbers_and_contradictions_are_kept(read):
    assert read("a,b\n\n1,2\n1,2\n# note\n1,3\n", 1, 1).rows == (3, 6)


def test_a_saved_table_matches_numpy():
    path = DATA / "models" / "iris15.csv"
    data = read_data(path, 4, 3)
    assert np.array_equal(np.hstack([data.x, data.y]).astype(float), np.loadtxt(path, delimiter=",", skiprows=1))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("a,b,c\n1,,3\n4,5,6", "row 2, column 2 is empty"),
        ("1,2,3\n4,5,", "row 2, column 3 is empty"),
        ("1,2,3\n4,5", "row 2, column 3 is missing"),
        ("1,2,3\n4,5,6,7", "row 2, column 4 is one too many"),
        ("t,a,b,c\n0,1,2,3\n1,4,5,6", "row 2, column 4 is one too many"),
        ("t,a,b,c\n0,1,2,\n1,4,5,", "row 2, column 4 is empty"),
        (",a,b\n0,1,2\n1,4,5", "2 columns beside the index"),
        ("1,2,3\n4,five,6", "row 2, column 2 has 'five'"),
        ("one,2,3\n4,5,6", "row 1, column 1 has 'one'"),
        ("NA,NA,NA\n4,5,6", "row 1, column 1"),
        ("a,b,c\nx,2\n4,5,6", "row 2"),
        ("1;2;3\n4,5,6\n7,8,9", "row 1"),
        ("1,2,3\n#N/A,5,6", "row 2, column 1"),
        ("1,2,3\nTotal,5,6", "row 2, column 1"),
        ("0,5;1;2\n0.5;1;2\n0,7;1;2", "row 2, column 1.*mixed"),
        ("1.234;5;6", "ambiguous"),
        ("1,234\t5\t6", "ambiguous"),
        ("0,5;1.234;6", "ambiguous"),
        ("0,1,2\n0.5,1.5,2.5", "row 1 is ambiguous"),
        ("0,1,3\n0.5,1.5,2.5", "row 1 is ambiguous"),
        ("x,x,y\n0,1,0\n0.5,1.5,2.5", "row 2 is ambiguous"),
        ("0,1,five\n0.5,1.5,2.5", "row 1, column 3"),
        ("1,2,True\n4,5,6", "row 1, column 3"),
        ("a,b,c\n$1,$2,$3\n0,0,0", "row 2, column 1"),
        ("a,b,c\n<0.1,<0.1,<0.1\n1,2,3", "row 2, column 1"),
        ("NO,NO2,O3,y\n0.5,1,2,3", "row 2, column 4 is one too many"),
        ("y0,x0,x1\n1,2,3", "by position"),
        ("1,2,1e999999999", "row 1, column 3.*limited"),
        ("a,b,c\n", "no rows"),
        (b"PK\x03\x04", "save the data as CSV"),
        ("1,2,3".encode("utf-16")[:-1], "cut short"),
    ],
)
def test_a_bad_file_is_refused_with_the_place(read, content, cause):
    with pytest.raises(InputError, match=f"train.csv: .*{cause}"):
        read(content)


@pytest.mark.parametrize("error", ["#N/D", "#n/a", "#¡VALOR!", "#ЗНАЧ!", "#Н/Д", "#GETTING_DATA", "#####"])
@pytest.mark.parametrize("delimiter", "; ")
def test_a_spreadsheet_error_in_any_language_is_no_comment(read, error, delimiter):
    with pytest.raises(InputError, match="row 2, column 1"):
        read(f"1;2;3\n{error};5;6".replace(";", delimiter))


@pytest.mark.parametrize("rows", [[[1e-5, 0.5], [0.3, 0.7]], [[1, 0.5], [2, 1.0]], [[1, np.e], [2, np.pi]]])
def test_the_header_of_two_unnamed_columns_is_not_taken_for_a_row(read, rows):
    with pytest.raises(InputError, match="row 1 is ambiguous"):
        read(pd.DataFrame(rows).to_csv(index=False), 1, 1)


def test_a_typed_table_may_start_with_0_and_1(read):
    assert read("0,1\n1,2.718\n2,7.389", 1, 1).x == ((0,), (1,), (2,))


def test_a_row_without_its_label_is_kept(read):
    assert read("id,a,b\n,0,0\nt,2,3", 1, 1).x == ((0,), (2,))


def test_one_hot_labels_as_pandas_writes_them(read):
    frame = pd.get_dummies(pd.DataFrame({"a": [0.5, 1.5], "kind": ["u", "v"]}))
    for data in (read(frame.to_csv(), 1, 2), read(frame.to_csv(index=False), 1, 2), read_data(frame, 1, 2)):
        assert (data.x, data.y) == (((0.5,), (1.5,)), ((1, 0), (0, 1)))


@given(
    st.integers(0, 2),
    st.integers(0, 2),
    st.sampled_from(["", "?", "NaN", "word", "1.2.3", "#REF!", "#N/A", "1-2", "2 kg"]),
    st.sampled_from(",;\t "),
    st.sampled_from(["", "a,b,c\n", "Title\n"]),
)
@settings(max_examples=150)
def test_a_damaged_row_is_never_dropped(read, row, column, damage, delimiter, top):
    table = [line.split(",") for line in PLAIN.splitlines()]
    table[row][column] = damage
    with pytest.raises(InputError, match=f"row {row + 1 + bool(top)}"):
        read(top.replace(",", delimiter) + "\n".join(map(delimiter.join, table)))


@given(st.text('012,,;. \t\n\n"ax#-', max_size=30))
@settings(max_examples=200)
def test_any_file_gives_rows_of_the_right_size_or_a_message(read, text):
    try:
        data = read(text, 1, 1)
    except InputError as error:
        assert "train.csv" in str(error)
    else:
        assert {len(point) for point in data.x + data.y} == {1}


ARRAY = np.array([[0.1, 2, 3], [4, 5, 6]])
FRAME = pd.DataFrame(ARRAY, columns=["a", "b", "c"])


@pytest.mark.parametrize(
    "source",
    [
        ARRAY,
        ARRAY.tolist(),
        FRAME,
        FRAME.reset_index(),
        FRAME.to_records(index=False),
        (ARRAY[:, :2], ARRAY[:, 2]),
        [ARRAY[:, :2].tolist(), [["3"], [F(6)]]],
        (FRAME[["a", "b"]], FRAME["c"]),
    ],
)
def test_arrays_pairs_and_frames(source):
    data = read_data(source, 2, 1)
    assert (data.x, data.y, data.rows) == (((F(0.1), 2), (4, 5)), ((3,), (6,)), (1, 2))


def test_a_list_holds_rows_and_a_tuple_holds_x_and_y():
    assert read_data([[1, 2], [3, 4]], 1, 1) == read_data(([1, 3], [2, 4]), 1, 1)


def test_a_frame_does_not_round_its_integers():
    assert read_data(pd.DataFrame({"a": [2**60 + 1], "b": [0.5]}), 1, 1).x == ((2**60 + 1,),)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ([[1, np.nan]], "row 1, column 2"),
        (np.ma.masked_equal([[1, 2]], 2), "row 1, column 2"),
        (ARRAY, "row 1 has 3 columns"),
        (([1, 2, 3], [1, 2]), "X has 3 rows"),
        (((1, 2), (3, 4)), "two rows, or X and Y"),
        ([([1], [2]), ([3], [4])], "two samples, or X and Y"),
        ((FRAME["a"], FRAME["b"][::-1]), "different indices"),
        ([], "no rows"),
        (None, "a file's path"),
        ("no such file.csv", "cannot read"),
    ],
)
def test_bad_python_data(source, cause):
    with pytest.raises(InputError, match=cause):
        read_data(source, 1, 1)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize("text", ["é,y\n-1,-2\n", "x,y\n–1,–2\n", "µ,°\n“-1”,“-2”", "-1,\xa0-2", "£,€\n-1,-2\n"])
def test_a_short_file_with_few_other_characters(read, text, encoding):
    data = read(text.encode(encoding), 1, 1)
    assert (data.x, data.y) == (((-1,),), ((-2,),))


def test_a_first_row_of_minus_signs_is_no_header(read):
    assert read("−1,−2\n3,4\n", 1, 1).rows == (1, 2)


def test_the_garbage_collector_is_left_as_it_was(read):
    with pytest.raises(InputError):
        read("1,2")
    assert gc.isenabled()
