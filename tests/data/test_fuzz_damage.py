"""A damaged file gives a dataset or a message, and one bad line never changes another."""

from contextlib import suppress

import numpy as np
import pytest
from fuzzing import fuzz, mutated
from hypothesis import strategies as st
from samples import ARFF, GCT, GEO, TABLE, WRITERS

from qbench.errors import UserError

CSV = TABLE.assign(sex=list("fmmf")).to_csv()
TEXTS = {
    "t.csv": [
        CSV,
        "Title\n\n" + CSV.replace(",", ";").replace(".", ",") + "Total;1;2;;\n",
        TABLE.T.to_csv(sep="\t", quoting=1),
        TABLE.to_csv(sep=" ", na_rep="NA", index_label=False),
    ],
    "t.gct": [GCT, "#1.2\n2\t2\nName\tDescription\tS1\tS2\ny\tna\tno\tyes\na\tA\t1.5\t2\n"],
    "t.txt": [GEO],
    "t.arff": [ARFF],
}
TOKENS = ["y", "id", "yes", "sep=;", "---", "Total", "1,234", "1.234", "TCGA-AA-0001-01", "header"]


def require_dataset_or_message(load, *arguments, ours=True, **keys):
    try:
        dataset = load(*arguments, positive="yes", **keys)
    except UserError as error:
        # Any failure of a reader is reported, but from ours the message must be a planned one.
        assert not (ours and error.__cause__), error
        return
    assert dataset.X.shape == (len(dataset.samples), len(dataset.features))
    assert not np.isinf(dataset.X).any()


@pytest.mark.parametrize("name", TEXTS)
@fuzz(data=st.data())
def test_damaged_text(load, name, data):
    text = data.draw(mutated(*TEXTS[name], tokens=TOKENS))
    require_dataset_or_message(load, text, name=name)


@pytest.mark.parametrize("name", ["clinical.csv", "clinical.cls", "clinical.txt"])
@fuzz(data=st.data(), examples=50)
def test_damaged_annotations(load, workdir, name, data):
    valid = {"csv": TABLE[["y"]].to_csv(), "cls": "4 2 1\n# no yes\n0 1 0 1\n", "txt": GEO}[
        name[-3:]
    ]
    (workdir / name).write_bytes(data.draw(mutated(valid.encode(), tokens=TOKENS)))
    label = "class" if name.endswith("cls") else "y"
    require_dataset_or_message(load, TABLE[["a", "b"]].T.to_csv(), annotations=name, label=label)


@pytest.mark.parametrize("name", ["t.xlsx", "t.parquet", "t.rds", "t.rda"])
@fuzz(data=st.data(), examples=30)
def test_damaged_binary_files(load, workdir, name, data):
    if not (whole := workdir / f"whole-{name}").exists():
        WRITERS[name](whole)
    require_dataset_or_message(load, data.draw(mutated(whole.read_bytes())), name=name, ours=False)


X = np.random.default_rng(0).normal(0, 50, (12, 3)).round(2)


@fuzz(data=st.data(), separator=st.sampled_from(",;\t"), row=st.integers(0, len(X) - 1))
def test_a_damaged_line_changes_no_other_row(load, data, separator, row):
    lines = [separator.join(map(str, [f"S{n}", *own, n % 2])) for n, own in enumerate(X)]
    lines[row] = data.draw(mutated(lines[row], tokens=[separator, "S0"], most_edits=2))
    with suppress(UserError):
        dataset = load("\n".join([separator.join(["id", "a", "b", "c", "y"]), *lines]))
        assert dataset.features == ("a", "b", "c")
        found = {
            (name, *own, dataset.classes[code])
            for name, own, code in zip(dataset.samples, dataset.X, dataset.y, strict=True)
        }
        assert found >= {(f"S{n}", *own, str(n % 2)) for n, own in enumerate(X) if n != row}
