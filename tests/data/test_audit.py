"""Groups, duplicates, and what the audit names."""

import numpy as np
import pandas as pd
import pytest

from qbench.data.shift import shift_warnings
from qbench.errors import UserError


def noise(rows=60, width=5, seed=0, **columns):
    values = np.random.default_rng(seed).normal(size=(rows, width)).round(6)
    return pd.DataFrame(values).add_prefix("f").assign(**{"y": np.arange(rows) % 2} | columns)


@pytest.mark.parametrize("width", [1, 5, 300])
def test_identical_rows_are_grouped_and_opposite_labels_named(load, found, width):
    data = noise(width=width)
    data.iloc[3, 0] = np.nan if width > 1 else 0.5
    data = pd.concat([data, data[3:4], data[7:8].assign(y=0)])
    dataset = load(data)
    assert dataset.groups.tolist() == [*range(60), 3, 7]
    assert "8 = 62" in found(dataset)["conflicting_labels"].text
    ungrouped = load(data, group="none")
    assert ungrouped.groups.tolist() == list(range(62)) and found(ungrouped)["ungrouped"].warning


def test_wide_rows_that_differ_in_one_cell_are_no_copies(load):
    data = noise(width=300)
    assert len(set(load(pd.concat([data, data[:1].assign(f1=9.5)])).groups)) == 61


def test_rows_that_match_by_chance_are_not_grouped(load):
    rng = np.random.default_rng(0)
    flags = noise(100, 0, sex=rng.integers(0, 2, 100), grade=rng.integers(1, 5, 100))
    assert len(set(load(flags).groups)) == 100
    scores = pd.DataFrame(rng.integers(0, 9, (40, 6))).add_prefix("q").assign(y=[0, 1] * 20)
    assert len(set(load(pd.concat([scores] * 3)).groups)) == 40


@pytest.mark.parametrize(
    ("name", "spelling", "keys"),
    [
        ("who", "{0}", {"group": "who"}),
        ("who", "p{0}-visit{1}", {"group": {"column": "who", "pattern": "(.*)-"}}),
        ("Patient ID", "{0}", {}),
        ("sample_id", "{0}", {}),
        ("pt", "P{0}", {}),
        ("Individual", "03-{0}{2}", {}),
        ("x", "TCGA-AB-{0:04}-0{1}A", {}),
    ],
)
def test_a_patients_rows_are_grouped(load, name, spelling, keys):
    data = noise()
    data.insert(0, name, [spelling.format(n // 4, n % 4, "ABCD"[n % 4]) for n in range(60)])
    dataset = load(data, **keys)
    assert dataset.groups.tolist() == [n // 4 for n in range(60)]
    assert len(dataset.features) == 5


@pytest.mark.parametrize("seed", range(5))
def test_noise_raises_no_warning(load, workdir, seed):
    noise(20, 400, seed + 9).to_csv(workdir / "other.csv", index=False)
    sites = np.random.default_rng(seed).choice(list("ABCDEF"), 30)
    dataset = load(noise(30, 400, seed, site=sites), batch="site", test="other.csv")
    assert not [finding.text for finding in dataset.findings if finding.warning]


@pytest.mark.parametrize("width", [5, 1500])
@pytest.mark.parametrize("stages", [[1, 2, 3, 4], ["I", "II", "III", "IV"]])
def test_a_feature_that_gives_the_label_away_is_named(load, found, monkeypatch, width, stages):
    monkeypatch.setattr("qbench.data.audit._CELLS_SORTED", 2000)
    stage = np.where(np.arange(60) % 2, 3, np.arange(60) % 3)
    stage[0] = 3  # stage IV without a metastasis
    finding = found(load(noise(width=width, stage=np.array(stages)[stage])))["giveaway"]
    assert finding.warning and "'stage" in finding.text and "'f" not in finding.text


def test_a_batch_that_follows_the_label_is_named(load, found):
    dataset = load(noise(site=["north", "south"] * 30), batch="site")
    assert found(dataset)["batch"].warning and "1.00" in found(dataset)["batch"].text
    assert dataset.batches[:2] == ("north", "south") and len(dataset.features) == 5


def test_a_test_cohort_is_matched_by_name_and_shares_no_patient(load, workdir, found):
    train = noise(id=[f"P{n}" for n in range(60)], only_here=np.arange(60) % 7 / 2)
    other = noise(20, seed=1, id=["p3", *(f"Q{n}" for n in range(19))], y=["ok", "ill"] * 10)
    other.iloc[5, :5] = train.iloc[9, :5]
    other[other.columns[::-1]].to_csv(workdir / "other.csv", index=False)
    dataset = load(train, test={"path": "other.csv", "positive": "ill"})
    assert set(train.id) - set(dataset.samples) == {"P3", "P9"}
    np.testing.assert_array_equal(dataset.X, train.drop([3, 9]).iloc[:, :5])
    np.testing.assert_array_equal(dataset.test.X, other.iloc[:, :5])
    assert dataset.test.y.tolist() == [0, 1] * 10
    assert "2 rows of other.csv" in found(dataset)["shared_patients"].text
    assert "only_here" in found(dataset)["not_in_test"].text
    with pytest.raises(UserError, match=r"labels that the training cohort \(0, 1\) lacks"):
        load(train, test="other.csv")


def test_row_numbers_are_not_shared_patients(load, workdir):
    noise(20, seed=1, id=range(1, 21)).to_csv(workdir / "other.csv", index=False)
    assert len(load(noise(id=range(1, 61)), test="other.csv").y) == 60


def test_a_cohort_cannot_be_its_own_test(load):
    with pytest.raises(UserError, match="The cohorts overlap: 60 rows"):
        load(noise(), test="data.csv")
    dataset = load(
        noise(set=["a"] * 40 + ["b"] * 20), where={"set": "a"}, test={"where": {"set": "b"}}
    )
    assert (dataset.X.shape, dataset.test.X.shape) == ((40, 5), (20, 5))


def test_a_shifted_cohort_is_named_with_its_remedy(load, workdir, found):
    train, other = noise(width=30), noise(40, 30, seed=1)
    (other * 50 + 200).assign(y=other.y).to_csv(workdir / "other.csv", index=False)
    dataset = load(train, test="other.csv")
    shift = found(dataset)["shift"]
    assert shift.warning and shift.remedy == "rank" and "`preprocess: [rank" in shift.text
    assert shift_warnings(dataset.test.X, dataset.recipe)
    assert not shift_warnings(other.to_numpy()[:, :30], dataset.recipe)
    (other + np.arange(31) * 9).assign(y=other.y).to_csv(workdir / "other.csv", index=False)
    assert found(load(train, test="other.csv"))["shift"].remedy == ""


def test_another_mix_of_classes_is_no_shift(load, workdir, found):
    def separated(y, seed):
        return (noise(len(y), seed=seed).drop(columns="y") + 6 * np.c_[y]).assign(y=y)

    separated([0] * 4 + [1] * 36, 1).to_csv(workdir / "other.csv", index=False)
    assert "shift" not in found(load(separated([0] * 54 + [1] * 6, 0), test="other.csv"))


def test_codes_for_a_blank_are_named_and_ordinary_values_are_not(load, found):
    ages = 20.0 + np.arange(60) * 7 % 41
    data = noise(age=np.r_[-999, 999, ages[2:]], count=np.r_[999, ages[1:] * 20])
    text = found(load(data))["coded_blanks"].text
    assert "-999 in 'age', 999 in 'age'." in text and "'count'" not in text.split(".")[0]
    assert "coded_blanks" not in found(load(data, missing=["-999", "999"]))


def test_rows_without_their_patient_are_named(load, found):
    merged_cells = ["" if row % 2 else f"P{row}" for row in range(60)]
    assert "blank in 30 rows" in found(load(noise(patient=merged_cells)))["blank_groups"].text


def test_normal_tissue_under_a_tumours_label_is_named(load, found):
    ids = [f"TCGA-AB-{row // 2:04}-{'11' if row % 2 else '01'}A" for row in range(60)]
    assert "mixed_tissues" not in found(load(noise(id=ids)))
    strays = np.r_[1, 0, np.arange(58) % 2]
    assert "mixed_tissues" not in found(load(noise(id=ids, y=strays)))
    by_patient = noise(id=ids, y=np.arange(60) // 2 % 2)
    assert "30 normal samples" in found(load(by_patient))["mixed_tissues"].text


def test_genotypes_differ_by_case(load):
    dataset = load(noise(snp=["AA", "Aa", "aa"] * 20, stage=["II", "ii", "I"] * 20))
    assert dataset.features[5:] == ("snp=AA", "snp=Aa", "snp=aa", "stage=II")
