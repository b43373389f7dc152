"""Every format but delimited text, and damaged files of all of them."""

import gzip
import struct
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from PIL import Image
from samples import ARFF, GCT, GEO, TABLE, WRITERS, X
from scipy import io, sparse

from qbench.errors import UserError


@pytest.mark.parametrize("name", WRITERS)
def test_each_format_gives_the_same_dataset(load, workdir, name):
    WRITERS[name](workdir / name)
    dataset = load(name=name, positive="yes")
    np.testing.assert_array_equal(dataset.X, X)
    assert (dataset.features, dataset.y.tolist()) == (("a", "b"), [0, 1, 0, 1])
    assert dataset.samples == (tuple("1234") if name == "t.mat" else tuple(TABLE.index))


@pytest.mark.parametrize("name", [name for name in WRITERS if name not in ("t.csv", "t.arff")])
def test_a_file_that_is_cut_short_is_never_read(load, workdir, name):
    WRITERS[name](workdir / name)
    whole = (workdir / name).read_bytes()
    for length in np.linspace(0, len(whole) - 12, 3 if name == "t.mat" else 8, dtype=int):
        with pytest.raises(UserError):
            load(whole[:length], name=name, positive="yes")


@pytest.mark.parametrize("damage", ["type", "index"])
def test_a_mat_file_that_would_crash_scipy_gets_a_message(load, workdir, damage):
    matrix = sparse.csc_array(X)
    matrix.indices[-1] += 10**9 * (damage == "index")
    io.savemat(workdir / "t.mat", {"X": matrix, "y": [0, 1, 0, 1]})
    doubles = struct.pack("=II", 9, 8 * matrix.nnz)  # the tag of the values
    content = (workdir / "t.mat").read_bytes()
    if damage == "type":
        content = content.replace(doubles, struct.pack("=II", 0, 8 * matrix.nnz))
    with pytest.raises(UserError, match=r"is damaged|cannot read"):
        load(content, name="t.mat")


def test_geo_characteristics_are_read_by_their_own_keys(load):
    dataset = load(gzip.compress(GEO.encode()), name="g.txt.gz", positive="yes", features="age")
    np.testing.assert_array_equal(dataset.X.ravel(), [50, np.nan, 61, 70])


def test_an_empty_geo_series_serves_as_annotations(load, workdir):
    (workdir / "g.txt").write_text(
        "".join(r for r in GEO.splitlines(True) if r[:3] not in '"a""b"')
    )
    counts = TABLE[["a", "b"]].T.to_csv()
    assert load(counts, annotations="g.txt", positive="yes").y.tolist() == [0, 1, 0, 1]


@pytest.mark.parametrize("labels", ["yes no no yes", "0 1 1 0", "T N N T"])
def test_cls_labels_in_each_notation(load, workdir, labels):
    (workdir / "other.cls").write_text(f"4 2 1\n# yes no\n{labels}\n")
    dataset = load(GCT, name="t.gct", annotations="other.cls", label="class", positive="yes")
    assert dataset.y.tolist() == [1, 0, 0, 1]


@pytest.mark.parametrize(
    ("labels", "message"), [("0 1 1", "announces 4 samples"), ("1 0 0 1", "which is 'yes'")]
)
def test_a_cls_file_must_be_whole_and_have_one_meaning(load, workdir, labels, message):
    (workdir / "other.cls").write_text(f"4 2 1\n# yes no\n{labels}\n")
    with pytest.raises(UserError, match=message):
        load(GCT, name="t.gct", annotations="other.cls")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("1.5,7", "1.5%,7", "line 8: this is no row of the 4 attributes"),
        ("'S2'", "'S2", "line 9: this is no row"),
        ("2 6}", "4 6}", "line 10: this is no row"),
        ("yes}", "yes" + ",level" * 50, "line 6: expected @data"),
        ("9.5,yes", "9.5,ye", "'y' holds ye, which is not among its levels: no, yes"),
    ],
)
def test_a_fault_in_an_arff_file_is_named(load, old, new, message):
    with pytest.raises(UserError, match=message):
        load(ARFF.replace(old, new), name="t.arff")


def test_arff_with_tabs_comments_and_escapes(load):
    text = ARFF.replace("@attribute 'b' integer", "@ATTRIBUTE\t'b\\'s, 5%'\tINTEGER % a count")
    dataset = load(text.replace("7,no", "7, no % the first"), name="t.arff", positive="yes")
    assert dataset.features == ("a", "b's, 5%")
    np.testing.assert_array_equal(dataset.X, X)


def test_one_of_several_sheets_must_be_chosen(load, workdir):
    with pd.ExcelWriter(workdir / "t.xlsx") as book:
        TABLE.to_excel(book, sheet_name="first")
        TABLE.assign(b=TABLE.b * 2).to_excel(book, sheet_name="second")
    with pytest.raises(UserError, match="several tables: first, second"):
        load(name="t.xlsx")
    assert load(name="t.xlsx", table="second", positive="yes").X[0, 1] == 14


def test_a_stray_cell_in_the_far_corner_is_refused(load, workdir):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "y", 1
    book.save(workdir / "t.xlsx")
    with pytest.raises(UserError, match="of memory"):
        load(name="t.xlsx")


@pytest.fixture
def scans(workdir):
    """Smooth random images: 12 in each of the folders `ill` and `well`."""
    rng = np.random.default_rng(0)
    for label in "ill", "well":
        (workdir / "scans" / label).mkdir(parents=True)
        for number in range(12):
            coarse = Image.fromarray(rng.integers(0, 256, (6, 6), np.uint8))
            coarse.resize((48, 48)).save(workdir / "scans" / label / f"{number:02}.png")
    return workdir / "scans"


def test_a_resized_copy_is_grouped_with_its_original(load, scans, found):
    Image.open(scans / "ill/03.png").resize((90, 90)).convert("RGB").save(scans / "well/copy.jpg")
    (scans / "ill/notes.txt").write_text("no image")
    dataset = load(name="scans", label=None, positive="ill", image_size=16)
    assert dataset.X.shape == (25, 256)
    assert dataset.groups[3] == dataset.groups[24] and len(set(dataset.groups)) == 24
    assert "scans/ill/03.png = scans/well/copy.jpg" in found(dataset)["conflicting_labels"].text
    assert "notes.txt" in found(dataset)["skipped"].text


def test_aligned_scans_are_not_taken_for_copies(load, scans):
    rng, template = np.random.default_rng(0), np.asarray(Image.open(scans / "ill/00.png")) * 0.9
    for file in scans.glob("*/*"):
        Image.fromarray((template + rng.random((48, 48)) * 20).astype(np.uint8)).save(file)
    assert len(set(load(name="scans", label=None, positive="ill", image_size=16).groups)) == 24


def test_sixteen_bits_keep_their_range(load, scans):
    eight = load(name="scans", label=None, positive="ill", image_size=8).X[0]
    Image.fromarray(np.asarray(Image.open(scans / "ill/00.png")) * np.uint16(257)).save(
        scans / "ill/00.png"
    )
    np.testing.assert_allclose(
        load(name="scans", label=None, positive="ill", image_size=8).X[0], eight, atol=1e-6
    )


def test_a_huge_or_broken_image_is_named(load, scans):
    Image.new("1", (9000, 9000)).save(scans / "ill/huge.png")
    with pytest.raises(UserError, match=r"huge\.png has more pixels than the limit"):
        load(name="scans")
    (scans / "ill/huge.png").write_bytes((scans / "ill/00.png").read_bytes()[:99])
    with pytest.raises(UserError, match=r"cannot read the image .*huge\.png"):
        load(name="scans")


@pytest.mark.parametrize("name", ["table.xls", "table.ods", "text.xls"])
def test_other_workbooks_and_text_that_is_named_like_one(load, name):
    if name == "text.xls":
        content = TABLE.to_csv(sep="\t")
    else:
        content = (Path(__file__).parent / "workbooks" / name).read_bytes()
    dataset = load(content, name=name, positive="yes")
    np.testing.assert_array_equal(dataset.X, X)
    assert dataset.samples == tuple(TABLE.index) and list(dataset.y) == [0, 1, 0, 1]
