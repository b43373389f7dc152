"""`qbench init` and `qbench check`."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

from qbench.config.load import load_experiment
from qbench.data.suggestions import examples

QUICK = ["--jobs", 1, "--set", "evaluation.repeats=1", "--set", "classifier.grid={}"]


def written(name="cohort.yaml"):
    return yaml.safe_load(Path(name).read_text("utf-8"))


def test_without_a_label_the_likely_columns_are_listed(cli, cohort):
    cohort((20, 10)).assign(sex=["f", "m"] * 15).to_csv("cohort.csv", index=False)
    result = cli("init", "cohort.csv")
    listed = [line.split(maxsplit=1) for line in map(str.strip, result.stdout.splitlines()[1:])]
    assert listed == [["y", "0 (20), 1 (10)"], ["sex", "f (15), m (15)"]]
    assert result.exit_code == 0 and not list(Path().glob("*.yaml"))


@pytest.mark.parametrize(
    ("counts", "features", "reducers"),
    [
        ((30, 30), 3, []),
        ((40, 12), 30, ["pca"]),
        ((3, 3), 400, ["anova", "pca"]),
        ((9, 4, 7), 9, ["pca"]),
    ],
)
def test_the_config_suits_the_cohort(cli, cohort, counts, features, reducers):
    cohort(counts, features)
    assert cli("init", "cohort.csv", "--label", "y").exit_code == 0
    models = load_experiment(Path("cohort.yaml")).points[0].models
    assert [stage.name for stage in models[-1].stages if stage.kind == "reducer"] == reducers
    assert Path("cohort.yaml").read_text().count("balanced") == 3 * (len(set(counts)) > 1)
    assert cli("check", "cohort.yaml").exit_code == 0


def test_read_counts_are_normalised(cli):
    rng = np.random.default_rng(0)
    counts = pd.DataFrame(rng.negative_binomial(0.3, 0.001, (40, 300))).add_prefix("g")
    counts.assign(y=[0, 1] * 20).to_csv("cohort.csv", index=False)
    cli("init", "cohort.csv", "--label", "y")
    assert written()["preprocess"] == ["cpm", "log", "standard"]


@pytest.mark.parametrize("label", ["01", "1e3", "a: b # c", "[red]x\ny", "none", "ERα+"])
def test_any_label_survives_in_the_config(cli, cohort, label):
    cohort().assign(y=[label, "control"] * 30).to_csv("cohort.csv", index=False)
    cli("init", "cohort.csv", "--label", "y", "--out", "sub/one.yaml")
    assert load_experiment(Path("sub/one.yaml")).points[0].dataset.positive == label
    assert cli("check", "sub/one.yaml").exit_code == 0


def test_a_config_is_replaced_only_on_request(cli, cohort):
    cohort()
    Path("cohort.yaml").write_text("mine: 1")
    assert cli("init", "cohort.csv", "--label", "y").exit_code == 2 and written() == {"mine": 1}
    assert cli("init", "cohort.csv", "--label", "y", "--force").exit_code == 0
    assert "models" in written()


def test_an_example_is_copied(cli):
    assert cli("init", "--example", "quickstart").exit_code == 0
    assert Path("quickstart.yaml").read_bytes() == examples()["quickstart"].read_bytes()
    assert "Did you mean 'leukemia'" in cli("init", "--example", "leukaemia").stderr


def test_check_states_the_audit_and_the_needs_and_fits_nothing(cli, cohort, config):
    cohort().assign(site=["north"] * 30 + ["south"] * 30).to_csv("cohort.csv", index=False)
    good = config("""
        dataset: {path: cohort.csv, label: y, batch: site}
        classifier: {name: qsvc, grid: {C: [1, 10]}}
    """)
    bad = config("classifier: svc\ndataset:\n  path: cohort.csv\n  label: y\n  drop: f7\n", "bad")
    result = cli("check", bad, good)
    assert result.exit_code == 2 and "bad.yaml, line 5: cohort.csv: unknown column" in result.stderr
    assert "warning: The batch 'site' alone gives the class away" in result.stdout
    row = next(line.split() for line in result.stdout.splitlines() if line.startswith("QSVC"))
    assert row[1:5] == ["3", "2", str(5 * (5 * 2 + 1)), "3"]
    assert not Path("results").exists()


def test_from_a_geo_download_to_a_table(cli, real_data):
    series = real_data / "formats/GSE14520-GPL571_series_matrix.txt.gz"
    result = cli(
        "init", series, "--label", "Tissue", "--group", "Individual", "--out", "liver.yaml"
    )
    assert "22 groups" in result.stderr
    assert written("liver.yaml")["dataset"]["positive"] == "Liver Tumor Tissue"
    assert cli("run", "liver.yaml", "--out", "out", *QUICK).exit_code == 0
    metrics = pd.read_csv("out/metrics.csv")
    assert list(metrics.model) == ["Logistic", "SVC", "QSVC"] and metrics.auc.min() > 0.9


@pytest.mark.slow
def test_from_a_xena_download_to_predictions(cli, real_data):
    matrix, clinical = (
        real_data / "kirc_xena" / n for n in ("miRNA_HiSeq_gene.gz", "KIRC_clinicalMatrix.gz")
    )
    options = [
        "--where",
        "sample_type=Primary Tumor",
        "--label",
        "pathologic_M",
        "--classes",
        "M0,M1",
    ]
    assert (
        cli("init", matrix, "--annotations", clinical, *options, "--out", "kirc.yaml").exit_code
        == 0
    )
    assert cli("run", "kirc.yaml", "--out", "out", *QUICK).exit_code == 0
    assert cli("fit", "kirc.yaml", "--model", "QSVC", "--out", "kirc.qbench").exit_code == 0
    assert cli("predict", "kirc.qbench", matrix, "--out", "scores.csv").exit_code == 0
    assert len(pd.read_csv("scores.csv")) == 311 and Path("out/report.html").exists()


@pytest.mark.parametrize("name", ["brain_mri", "kirc_xena", "leukemia", "srbct"])
def test_the_shipped_cohorts_pass_the_check(cli, real_data, name):
    result = cli("check", examples()[name])
    assert result.exit_code == 0 and "QSVC" in result.stdout


def test_init_leaves_out_normal_tissue_and_unassessed_stages(cli, real_data):
    folder = real_data / "kirc_xena"
    files = folder / "miRNA_HiSeq_gene.gz", folder / "KIRC_clinicalMatrix.gz"
    assert "--annotations" in cli("init", *files).stderr
    assert "swap the two" in cli("init", files[1], "--annotations", files[0]).stderr
    result = cli("init", files[0], "--annotations", files[1], "--label", "pathologic_M")
    assert "169 of class M0, 40 of class M1 (positive)." in result.stderr
    result = cli("init", files[0], "--annotations", files[1], "--label", "sample_type", "--force")
    assert "where" not in written("miRNA_HiSeq_gene.yaml")["dataset"] and result.exit_code == 0


def test_classes_may_be_listed_with_spaces(cli, cohort):
    cohort((9, 9, 9))
    cli("init", "cohort.csv", "--label", "y", "--classes", "0, 1")
    assert written()["dataset"]["classes"] == ["0", "1"]


def test_init_writes_no_config_for_a_measurement(cli, cohort):
    cohort()
    result = cli("init", "cohort.csv", "--label", "f0")
    assert result.exit_code == 2 and "Is it a measurement" in result.stderr
    assert not Path("cohort.yaml").exists()
