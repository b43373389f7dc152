"""A generated cohort, saved in any format and style, loads as it was generated."""

import csv
import gzip
import io
from dataclasses import dataclass

import arff
import numpy as np
import openpyxl
from fuzzing import fuzz
from hypothesis import assume, note
from hypothesis import strategies as st

from qbench.data.readers import cells
from qbench.errors import UserError

NAMES = ["TP53", "NO", "7892501", "1007_s_at", "1-Mar", "dose µg", "a,b", "c;d", "e|f"]
NAMES += ['5" cut', "#reads", "% fat", "Total", "mean", "length", "it's", "x y z", "1"]
SUMMARIES = ["Total", "mean"]
IDS = ["P{}", "{:03}", "{}", "pt {}", "#{}", "#A{}", "GSM{}", "{}.10", "a/{}", "é-{}", "2024-{}"]
LABELS = [("0", "1"), ("no", "yes"), ("-", "+"), ("stage I", "stage II, late"), ("1.1", "1.10")]
ABOVE = [[], [["Table S1"]], [["Cohort 7, second export"], []], [["# made by hand; v2, 2024"]]]
BELOW = [[], [[]], [[], ["Source: the registry"]], [["# the end"]]]


@dataclass(frozen=True)
class Cohort:
    ids: list[str]
    names: list[str]
    X: np.ndarray
    classes: tuple[str, str]

    @property
    def labels(self):
        return [self.classes[row % 2] for row in range(len(self.ids))]

    def rows(self, blank=None, label_place=None):
        """With a header. Numbers stay numbers."""
        values = [
            [blank if x != x else int(x) if x % 1 == 0 else x for x in row]
            for row in self.X.tolist()
        ]
        place = len(self.names) if label_place is None else label_place
        rows = zip(["id", *self.ids], [self.names, *values], ["y", *self.labels], strict=True)
        return [[name, *row[:place], label, *row[place:]] for name, row, label in rows]

    def genes(self, blank):
        """A row for each feature, without the labels."""
        return turned(self.rows(blank))[1:-1]

    def require_in(self, dataset):
        assert dataset.features == tuple(self.names)
        assert dataset.samples == tuple(self.ids)
        assert [dataset.classes[code] for code in dataset.y] == self.labels
        np.testing.assert_array_equal(dataset.X, self.X)


def turned(rows):
    return [list(column) for column in zip(*rows, strict=True)]


def oriented(rows):
    """Labels in a row do not keep their spelling, and a last row of totals is left out."""
    plain = "1.10" not in rows[2] and rows[0][-1] not in SUMMARIES
    return st.sampled_from([rows, turned(rows)] if plain else [rows])


@st.composite
def cohorts(draw):
    rng, count = (
        np.random.default_rng(draw(st.integers(0, 999))),
        draw(st.sampled_from([4, 5, 9, 230])),
    )
    names = draw(st.lists(st.sampled_from(NAMES), min_size=1, max_size=5, unique=True))
    decimals = [draw(st.sampled_from([0, 1, 3, 20])) for _ in names]
    X = np.array(
        [rng.normal(0, draw(st.sampled_from([9, 3000])), count).round(d) for d in decimals]
    ).T
    for row in draw(st.sets(st.integers(0, 3), max_size=count // 3)):
        X[row, rng.random(len(names)) < 0.7] = np.nan
    assume((np.nanstd(X, axis=0) > 0).all())
    ids = list(map(draw(st.sampled_from(IDS)).format, range(1, count + 1)))
    return Cohort(ids, names, X, draw(st.sampled_from(LABELS)))


def delimited(rows, separator="\t", **dialect):
    csv.writer(text := io.StringIO(), delimiter=separator, **dialect).writerows(rows)
    return text.getvalue()


@st.composite
def saved_texts(draw, rows):
    separator = draw(st.sampled_from(",\t;|"))
    if draw(st.booleans()):
        rows = [[repr(c).replace(".", ",") if type(c) is float else c for c in row] for row in rows]
    width = draw(st.sampled_from([0, len(rows[0]), len(rows[0]) + 1]))  # as a spreadsheet pads
    rows = [*draw(st.sampled_from(ABOVE)), *rows, *draw(st.sampled_from(BELOW))]
    text = delimited(
        [row + [""] * (width - len(row)) for row in rows],
        separator,
        quoting=draw(st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC])),
        lineterminator=draw(st.sampled_from(["\n", "\r\n", "\r"])),
    )
    note(repr(text[:400]))
    content = text.encode(draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"])))
    return draw(st.sampled_from([content, gzip.compress(content)]))


def require_read(cohort, load, *arguments, **keys):
    try:
        dataset = load(*arguments, positive=cohort.classes[1], **keys)
    except UserError as error:
        assume("no other number settles it" not in str(error))
        raise
    cohort.require_in(dataset)


BLANKS = st.sampled_from(["", "NA"])


@fuzz(cohort=cohorts(), blank=BLANKS, data=st.data(), seconds=30)
def test_delimited_text(load, monkeypatch, cohort, blank, data):
    monkeypatch.setattr(cells, "_BLOCK_CHARACTERS", data.draw(st.sampled_from([10**6, 200])))
    rows = cohort.rows(blank, data.draw(st.sampled_from([None, 0])))
    rows = data.draw(oriented(rows))
    require_read(cohort, load, data.draw(saved_texts(rows)))


@fuzz(cohort=cohorts(), blank=BLANKS, data=st.data(), examples=50)
def test_a_matrix_with_annotations(load, workdir, cohort, blank, data):
    assume(cohort.names[-1] not in SUMMARIES)
    clinical = [[name, 50, label] for name, label in zip(cohort.ids, cohort.labels, strict=True)]
    rows = [["sample", "age", "y"], *clinical[::-1]]
    (workdir / "clinical.csv").write_bytes(data.draw(saved_texts(rows)))
    matrix = data.draw(saved_texts([["gene", *cohort.ids], *cohort.genes(blank)]))
    require_read(cohort, load, matrix, annotations="clinical.csv")


@fuzz(cohort=cohorts(), data=st.data(), examples=30)
def test_a_spreadsheet(load, workdir, cohort, data):
    rows = data.draw(oriented(cohort.rows()))
    book, margin = openpyxl.Workbook(), [None] * data.draw(st.integers(0, 1))
    for row in [*data.draw(st.sampled_from(ABOVE)), *rows, *data.draw(st.sampled_from(BELOW))]:
        note(row[:9])
        book.active.append(margin + row)
    book.save(workdir / "t.xlsx")
    X = np.array([[float(f"{x:.16g}") for x in row] for row in cohort.X])  # as openpyxl writes
    require_read(Cohort(cohort.ids, cohort.names, X, cohort.classes), load, name="t.xlsx")


@fuzz(
    cohort=cohorts(),
    blank=BLANKS,
    about=st.sampled_from(["na", "", "a gene, 5' end", "7"]),
    examples=30,
)
def test_gct_with_cls(load, workdir, cohort, blank, about):
    count, cohort = len(cohort.ids), Cohort(cohort.ids, cohort.names, cohort.X, ("ALL", "AML"))
    (workdir / "t.cls").write_text(
        f"{count} 2 1\n# ALL AML\n{' '.join(str(n % 2) for n in range(count))}\n"
    )
    genes = [[name, about, *values] for name, *values in cohort.genes(blank)]
    rows = [["#1.2"], [len(genes), count], ["Name", "Description", *cohort.ids], *genes]
    require_read(cohort, load, delimited(rows), name="t.gct", label=None)


@fuzz(
    cohort=cohorts(),
    blank=st.sampled_from(["", "null"]),
    end=st.sampled_from(["\n", " \n", "\t\r\n"]),
    examples=30,
)
def test_a_geo_series(load, cohort, blank, end):
    def quoted(rows):
        return delimited(rows, quoting=csv.QUOTE_NONNUMERIC, lineterminator=end)

    text = (
        f"!Sample_geo_accession\t{quoted([cohort.ids])}"
        f"!Sample_characteristics_ch1\t{quoted([[f'y: {label}' for label in cohort.labels]])}"
        f"!series_matrix_table_begin{end}{quoted([['ID_REF', *cohort.ids], *cohort.genes(blank)])}"
        f"!series_matrix_table_end{end}"
    )
    require_read(cohort, load, text)


@fuzz(cohort=cohorts(), sparse=st.booleans(), examples=30)
def test_arff(load, cohort, sparse):
    assume(not any(set(name) & set("\"'") for name in cohort.names))  # which it writes wrongly
    features = [(name, "REAL") for name in cohort.names]
    attributes = [("id", "STRING"), *features, ("y", list(cohort.classes))]
    rows = cohort.rows()[1:]
    if sparse:
        rows = [{place: cell for place, cell in enumerate(row) if cell != 0} for row in rows]
    text = arff.dumps({"relation": "r", "attributes": attributes, "data": rows})
    note(text[:400])
    require_read(cohort, load, text, name="t.arff")
