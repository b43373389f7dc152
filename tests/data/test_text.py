"""Delimited text, as people save it."""

import bz2
import csv
import gzip
import io
import lzma
import zipfile

import numpy as np
import pytest
from fuzzing import fuzz
from hypothesis import strategies as st

from qbench.data.files import Options, read_table
from qbench.data.readers import cells
from qbench.errors import UserError
from qbench.resources import Allowance, allowing

CLEAN = """\
id,dose µg,count,grade,y
P1,-1.25,1200,low,0
P2,0.5,35,high,1
P3,2.125,14500,low,0
P4,10.75,7,high,1
"""
X = [[-1.25, 1200, 1], [0.5, 35, 0], [2.125, 14500, 1], [10.75, 7, 0]]
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
HEAD, *BODY = CLEAN.splitlines(keepends=True)


def zipped(text):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("data.csv", text)
    return buffer.getvalue()


SAVED = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "aligned with spaces": CLEAN.replace("dose µg", '"dose µg"').replace(",", "   "),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": EUROPEAN,
    "decimal commas and tabs": EUROPEAN.replace(";", "\t"),
    "thousands with points": EUROPEAN.replace("14500", "14.500").replace("1200", "1.200"),
    "thousands with commas": CLEAN.replace("14500", '"14,500"'),
    "a separator line": "sep=;\n" + EUROPEAN,
    "a byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "UTF-16 without a mark": CLEAN.encode("utf-16-be"),
    "Latin-1": CLEAN.encode("latin-1"),
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "a title": "Cohort 7, second export\n\n" + CLEAN,
    "a title from a spreadsheet": "Cohort 7;;;;\nDate:;2024-03-01;;;\n;;;;\n" + EUROPEAN,
    "a banner above the names": ",blood,,tissue,outcome\n" + CLEAN,
    "comments": "# made by hand, with care\n" + CLEAN + "# the end\n",
    "a header that begins with #": "#" + CLEAN,
    "empty rows": HEAD + "\n" + BODY[0] + ",,,,\n   \n" + "".join(BODY[1:]) + "\n\n",
    "a note below": CLEAN + "\nSource: the registry\n",
    "a row of totals": CLEAN + "Total,12.125,15742,,2\n",
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators below the header": HEAD + "".join(BODY).replace("\n", ",\n"),
    "spaces": CLEAN.replace(",", " , "),
    "quotes": "".join('"' + row[:-1].replace(",", '","') + '"\n' for row in [HEAD, *BODY]),
    "R's short header": CLEAN.removeprefix("id,"),
    "an unnamed index": CLEAN.removeprefix("id"),
    "a typographic minus": CLEAN.replace("-", "−"),
    "NULs as padding": CLEAN.replace("low", "low\0\0", 1),
    "a code fence": f"```csv\n{CLEAN}```\n",
    "gzip": gzip.compress(CLEAN.encode()),
    "bzip2": bz2.compress(CLEAN.encode(), 1),
    "xz": lzma.compress(CLEAN.encode()),
    "zip": zipped(CLEAN),
    "genes in rows": "\n".join(
        map(",".join, zip(*(row.split(",") for row in CLEAN.splitlines()), strict=True))
    ),
}


@pytest.mark.parametrize("way", SAVED)
def test_each_way_of_saving_gives_the_clean_result(load, way):
    dataset = load(SAVED[way])
    assert dataset.X.tolist() == X
    assert dataset.features == ("dose µg", "count", "grade=low")
    assert dataset.samples == ("P1", "P2", "P3", "P4")
    assert dataset.y.tolist() == [0, 1, 0, 1]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (HEAD, "no rows of data"),
        (CLEAN + "P5,1.5\n", "line 6: the header has 5 cells and this has 2"),
        (CLEAN.replace("0.5", "0,5"), "line 3: .* needs quotation marks"),
        (CLEAN.replace("P2", '"P2'), "line 3: a quotation mark is never closed"),
        (CLEAN.replace("0.5", "inf"), r"row 2 \(sample 'P2'\), column 'dose µg': 'inf'"),
        (CLEAN.replace("0.5", "1e999"), "row 2 .* '1e999'"),
        (CLEAN.replace("35", "see notes"), "row 2 .* column 'count': 'see notes'"),
        (gzip.compress(CLEAN.encode())[:-12], "cannot read"),
        (b"$FL2" + bytes(range(256)) * 8, "is not text"),
    ],
)
def test_a_broken_file_gets_a_message_with_the_place(load, content, message):
    with pytest.raises(UserError, match=message):
        load(content)


def test_an_open_decimal_mark_is_asked_for(load):
    text = "a\ty\n1,234\t0\n987\t1\n12,500\t0\n"
    with pytest.raises(UserError, match=r"1,234 may mean 1234 or 1\.234"):
        load(text)
    assert load(text, decimal="point").X.ravel().tolist() == [1234, 987, 12500]
    assert load(text, decimal="comma").X.ravel().tolist() == [1.234, 987, 12.5]


def test_a_table_of_words_keeps_its_header(workdir):
    (workdir / "t.csv").write_text(",sex,site\nA,f,x\nB,m,y\nC,f,z\n")
    assert read_table(workdir / "t.csv", Options()).columns == ["", "sex", "site"]


def test_a_late_latin_1_byte_is_read(load):
    text = "id,a,y\nP1,1.5,0\nP2,2.5,1" + " " * 500_000 + "\nPµ,3.5,1\n"
    assert load(text.encode("latin-1")).samples == ("P1", "P2", "Pµ")


@pytest.mark.parametrize("filler", [b"0", b"\n", b"1,0\n"])
def test_a_file_that_expands_without_end_is_refused(load, monkeypatch, filler):
    monkeypatch.setattr("qbench.data.files._FREE_BYTES", 0)
    with pytest.raises(UserError, match="the limit is 300 times"):
        load(bz2.compress(b"a,y\n" + filler * 200_000))


def test_a_file_beyond_the_memory_budget_is_refused(load):
    text = "a,y\n" + "1.5,0\n2.5,1\n" * 5000
    with allowing(Allowance(threads=1, memory_bytes=100_000)):
        for content in text, gzip.compress(text.encode()):
            with pytest.raises(UserError, match="the budget is 100 kB"):
                load(content)


WORDS = st.text('abé µ,;"|\n=<', max_size=6).map(lambda middle: f"w{middle}z")
NUMBERS = st.floats(allow_nan=False, allow_infinity=False, min_value=-1e149, max_value=1e149)


@fuzz(
    examples=80,
    seconds=30,  # the first case may compile
    rows=st.lists(st.tuples(WORDS, NUMBERS, st.none() | NUMBERS, WORDS), min_size=3, max_size=12),
    separator=st.sampled_from(",;\t|"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC]),
    encoding=st.sampled_from(["utf-8", "utf-16", "cp1252"]),
    comma=st.booleans(),
)
def test_fuzzed_rows_from_the_csv_module_are_read_back(
    workdir, monkeypatch, rows, separator, quoting, encoding, comma
):
    monkeypatch.setattr(cells, "_BLOCK_CHARACTERS", 100)
    rows = [("first", 0.5, 0.25, "row"), *rows]
    with (workdir / "t.csv").open("w", encoding=encoding, newline="") as file:
        writer = csv.writer(file, delimiter=separator, quoting=quoting)
        writer.writerow(["name", "a", "b", "note"])
        for row in rows:
            writer.writerow(
                repr(c).replace(".", ",") if comma and type(c) is float else c for c in row
            )
    table = read_table(workdir / "t.csv", Options())
    assert table.columns == ["name", "a", "b", "note"]
    assert table.text(0) == [row[0] for row in rows]
    assert table.text(3) == [row[3] for row in rows]
    for column in 1, 2:
        read = [float(text.replace(",", ".") or "nan") for text in table.text(column)]
        np.testing.assert_array_equal(read, np.array([row[column] for row in rows], float))


@pytest.mark.parametrize(
    ("separator", "cell", "mark"), [("\t", "1,125", "comma"), (";", "1.125", "point")]
)
def test_an_ambiguous_number_below_the_first_rows_is_not_guessed(load, separator, cell, mark):
    rows = [["a", "y"], *([str(n % 17), str(n % 2)] for n in range(300)), [cell, "1"]]
    text = "\n".join(map(separator.join, rows))
    with pytest.raises(UserError, match="may mean"):
        load(text)
    assert load(text, decimal=mark).X[-1, 0] == 1.125
    settled = text + f"\n{'2.5' if mark == 'comma' else '2,5'}{separator}0"
    assert load(settled).X[-2:, 0].tolist() == [1125, 2.5]


def test_a_comma_in_the_title_and_in_every_label_is_no_separator(load):
    rows = [f"{label}, prior\t{n}.5\t{n * n}" for n, label in enumerate(["Yes", "No"] * 2)]
    text = "\n".join(["Table S1, two genes", "y\ta\tb", *rows])
    assert load(text, positive="Yes, prior").features == ("a", "b")


def test_a_separator_within_cells_of_several_lines_is_none(load):
    text = "a,y,note\n" + "".join(f'{n}.5,{n % 2},"x;1\nz;{n}"\n' for n in range(4))
    assert load(text, drop="note").X.ravel().tolist() == [0.5, 1.5, 2.5, 3.5]


def test_lines_keep_their_numbers_after_many_empty_ones(load):
    with pytest.raises(UserError, match="line 503:"):
        load("a,y\n1.5,0\n" + "\n" * 500 + "2.5,1,7,7\n" + "3.5,1\n" * 3)
