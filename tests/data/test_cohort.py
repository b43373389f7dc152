"""Labels, ids, features, annotations and stacking."""

import numpy as np
import pandas as pd
import pytest

from qbench.data.unlabelled import load_unlabelled
from qbench.errors import UserError


def table(rows=12, **columns):
    rng = np.random.default_rng(0)
    base = {"a": rng.normal(size=rows), "b": rng.normal(size=rows), "y": np.arange(rows) % 2}
    return pd.DataFrame(base | columns).round(6)


@pytest.mark.parametrize(
    ("negative", "positive", "told"),
    [
        ("B", "M", "M"),
        ("0", "1", None),
        ("FALSE", "TRUE", None),
        ("-1", "+1", "1"),
        ("4", "2", "2.0"),
        ("yes", "no", "no"),
        ("1", "01", "01"),
        ("1.1", "1.10", "1.10"),
        ("+", "-", "-"),
        ("=1+1", "<b>x</b>", "<b>x</b>"),
    ],
)
def test_any_two_labels_are_kept_as_typed(load, negative, positive, told):
    dataset = load(table(y=[negative, positive] * 6), positive=told)
    assert (dataset.classes, dataset.y.tolist()) == ((negative, positive), [0, 1] * 6)


def test_none_is_a_class_spellings_merge_and_blanks_are_counted(load, found):
    dataset = load(
        table(y=["None", "Mild", "mild ", "MILD.", "Severe", "", "NA", "Mild"] + ["None"] * 4)
    )
    assert dataset.classes == ("Mild", "None", "Severe")
    assert np.bincount(dataset.y).tolist() == [4, 5, 1]
    assert "2 rows" in found(dataset)["unlabelled"].text


@pytest.mark.parametrize(
    ("labels", "keys", "message", "key"),
    [
        ("BM" * 6, {}, r"Set `positive` to one of: B \(6\), M \(6\)", ("label",)),
        ("BM" * 6, {"positive": "X"}, "unknown label 'X'", ("positive",)),
        ("ABC" * 4, {"positive": "A"}, "Keep two with `classes`", ("positive",)),
        ("A" * 12, {}, r"one class only: A \(12\)", ("label",)),
        ("01" * 6, {"label": "aa"}, "Did you mean 'a'", ("label",)),
        ("01" * 6, {"where": {"y": "2"}}, "unknown y value '2'", ("where", "y")),
        ("01" * 6, {"drop": ["a", "c"]}, "unknown column 'c'", ("drop", 1)),
        ("01" * 6, {"features": ["a", "y"]}, "'y' is the label", ("features",)),
        ("01" * 6, {"group": {"column": "y", "pattern": "x"}}, "matches no", ("group", "pattern")),
        ("01" * 6, {"path": "date.csv"}, "Did you mean 'data.csv'", ("path",)),
    ],
)
def test_a_mistake_names_its_key(load, labels, keys, message, key):
    with pytest.raises(UserError, match=message) as caught:
        load(table(y=list(labels)), **keys)
    assert caught.value.key == key


def test_where_classes_and_sample(load):
    data = table(60, y=["I", "II", "III", "IV", "X"] * 12, site=["north"] * 40 + ["south"] * 20)
    keys = {"classes": {"early": "I", "late": ["II", "III", "IV"]}, "positive": "late"}
    whole = load(data, where={"site": "North"}, **keys)
    assert (np.bincount(whole.y).tolist(), whole.features) == ([8, 24], ("a", "b"))
    first, again, other = (load(data, sample=20, sample_seed=seed, **keys) for seed in (0, 0, 1))
    assert np.bincount(first.y).tolist() == [5, 15]
    assert first.samples == again.samples != other.samples


SHUFFLED = np.random.default_rng(1).permutation(36)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("id", SHUFFLED * 7 + 1000),
        ("PatientID", SHUFFLED // 3),
        ("Unnamed: 0", np.arange(36)),
        ("n", np.arange(36) * 3 + 8),
        ("n", SHUFFLED),
        ("n", np.arange(36) // 3),
        ("n", np.arange(36) % 12),
        ("code", [f"K{n}" for n in SHUFFLED]),
    ],
)
def test_an_id_is_never_a_feature(load, name, values):
    assert load(table(36, **{name: values})).features == ("a", "b")


def test_whole_measurements_are_features(load):
    rng = np.random.default_rng(0)
    data = table(36, age=np.sort(rng.integers(30, 80, 36)), ID1=rng.integers(0, 999, 36))
    assert load(data).features == ("a", "b", "age", "ID1")


def test_nitric_oxide_is_a_feature_and_ids_with_a_point_are_not(load):
    rng = np.random.default_rng(0)
    data = table(
        36, NO=rng.integers(5, 900, 36), sample=[f"{n // 2}.{n % 2 + 1}" for n in SHUFFLED]
    )
    assert load(data).features == ("a", "b", "NO")


def test_a_first_sample_with_blanks_is_no_description(load, found):
    text = "gene,about,S1,S2,S3\ny,,no,yes,no\ng,a gene,,2.5,3.5\nh,another,,1.5,0.5\n"
    dataset = load(text, positive="yes")
    assert dataset.samples == ("S1", "S2", "S3")
    assert found(dataset)["skipped"].text.endswith("describe the features: about.")


def test_ids_stay_as_typed(load):
    ids = ["007", "7", "1.10", "1.1", "12345678901234567890", "=1+1"]
    assert load(table(6, id=ids)[["id", "a", "y"]]).samples == tuple(ids)


def test_blanks_text_and_useless_columns(load, found):
    data = table(
        6,
        a=["1.5", "?", "NA", "2.5", "3.5", "4.5"],
        b=["1.5", "", "-", "-999", "2", "3"],
        grade=["G1", "G2", "g2", "G3", "", "G1"],
        flat=3,
        rare=[1, 2] + [None] * 4,
    )
    dataset, blank = load(pd.concat([data] * 2), missing="-999", group="none"), np.nan
    assert dataset.features == ("a", "b", "grade=G1", "grade=G2", "grade=G3")
    expected = [[1.5, 1.5, 1, 0, 0], [blank, blank, 0, 1, 0], [blank, blank, 0, 1, 0]]
    expected += [[2.5, blank, 0, 0, 1], [3.5, 2, blank, blank, blank], [4.5, 3, 1, 0, 0]]
    np.testing.assert_array_equal(dataset.X[:6], expected)
    assert "flat" in found(dataset)["constant"].text
    assert "rare" in found(dataset)["mostly_missing"].text


def test_numbers_with_units_are_not_dropped_in_silence(load, found):
    assert found(load(table(dose=[f"{n} mg" for n in range(12)])))["not_numbers"].warning
    with pytest.raises(UserError, match=r"'\(0\.5\)' is not a usable number"):
        load(table(c=[f"({n}.5)" for n in range(8)] + [1.5, 2.5, 3.5, 4.5]))


MATRIX = """\
gene\tDescription\tTCGA.AA.0001.01A\tTCGA.AA.0001.11A\tTCGA.AA.0002.01A\tTCGA.AA.0003.01A
1-Mar\tfirst\t1.5\t2\t3\t4
TP53\tsecond\t5\t6.5\t7\t8
1-Mar\tthird\t9\t10\t11.5\t12
"""
CLINICAL = """\
age,sample,y
61,TCGA-AA-0003-01,1
50,TCGA-AA-0001-11,0
50,TCGA-AA-0001-01,1
77,TCGA-AA-0009-01,0
"""


def test_a_matrix_and_its_clinical_table(load, workdir, found):
    (workdir / "clinical.csv").write_text(CLINICAL)
    both = ("*", "age")
    dataset = load(MATRIX, [None, ("age",), both], annotations="clinical.csv")
    genes = dataset.narrowed(None)
    assert genes.features == ("1-Mar", "TP53", "1-Mar (2)")
    assert genes.X.tolist() == [[1.5, 5, 9], [2, 6.5, 10], [4, 8, 12]]
    assert (genes.y.tolist(), genes.groups.tolist()) == ([1, 0, 1], [0, 0, 1])
    assert dataset.narrowed(("age",)).X.tolist() == [[50], [50], [61]]
    assert dataset.narrowed(both).recipe["features"] == [*genes.features, "age"]
    assert "nothing on 1 sample" in found(dataset)["unmatched"].text


@pytest.mark.parametrize(
    ("clinical", "message"),
    [
        (
            CLINICAL + "61,TCGA-AA-0003-01,0\n",
            "several rows for 'TCGA-AA-0003-01', which differ in 'y'",
        ),
        (CLINICAL.replace("AA", "BB"), "no row of .* matches a sample"),
        ("patient,y\nP1,0\nP1,0\nP2,1\nP2,1\n", "no row of .* matches a sample"),
    ],
)
def test_annotations_that_do_not_fit_are_refused(load, workdir, clinical, message):
    (workdir / "clinical.csv").write_text(clinical)
    with pytest.raises(UserError, match=message):
        load(MATRIX, annotations="clinical.csv")


def test_annotations_join_on_a_named_column(load, workdir):
    (workdir / "clinical.csv").write_text("y,ward\n1,20\n0,10\n")
    data = table(4, ward=[10, 20, 20, 10]).drop(columns="y")
    dataset = load(data, annotations="clinical.csv", join="ward")
    assert (dataset.y.tolist(), dataset.features) == ([0, 1, 1, 0], ("a", "b"))


def test_labels_in_the_header(load):
    dataset = load(
        "GENES,AD,SQ,AD.1,SQ\ng1,1.5,2,3,4\ng2,5,6.5,7,8\n", label="header", positive="SQ"
    )
    assert (dataset.y.tolist(), dataset.X[:, 0].tolist()) == ([0, 1, 0, 1], [1.5, 2, 3, 4])


def test_files_are_stacked_on_their_common_features(load, workdir, found):
    data = table(40, y=[0] * 20 + [1] * 20)
    data[:20].assign(extra=1.5).to_csv(workdir / "one.csv", index=False)
    data[20:][["y", "b", "a"]].to_csv(workdir / "two.csv", index=False, sep=";", decimal=",")
    dataset = load(path=["one.csv", "two.csv"])
    np.testing.assert_array_equal(dataset.X, data[["a", "b"]])
    assert len(set(dataset.groups)) == 40
    assert "The file that a row comes from" in found(dataset)["batch"].text


def test_new_samples_are_read_by_name_in_any_layout(load, workdir):
    data = table(grade=["low", "mid", "high"] * 4, id=[f"S{n}" for n in range(12)])
    dataset, new = load(data), workdir / "new.csv"
    shuffled = data.set_index("id")[["grade", "b", "a"]]
    for layout in shuffled, shuffled.T, shuffled[:1]:
        layout.to_csv(new)
        samples, X = load_unlabelled([new], dataset.recipe)
        assert samples == list(data.id[: len(X)]) and len(X) in (1, 12)
        np.testing.assert_array_equal(X, dataset.X[: len(X)])
    shuffled.drop(columns="b").to_csv(new)
    with pytest.raises(UserError, match=r"lacks 1 of the 3 columns .*: 'b'"):
        load_unlabelled([new], dataset.recipe)
    shuffled.assign(grade=["1", "2", "3"] * 4).to_csv(new)
    with pytest.raises(UserError, match="holds 1, 2, 3, where the training rows have high"):
        load_unlabelled([new], dataset.recipe)


def test_repeated_names_are_not_matched_in_another_order(load, workdir):
    dataset = load("g,h,g,y\n1.5,2,3,0\n4,5.5,6.5,1\n")
    (workdir / "new.csv").write_text("g,g,h\n3,1.5,2\n")
    with pytest.raises(UserError, match="several are called 'g'"):
        load_unlabelled([workdir / "new.csv"], dataset.recipe)
