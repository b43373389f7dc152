"""The replays keep to their studies, and their page keeps to the committed results."""

import re
import runpy
from pathlib import Path

import pandas as pd
import pytest
import yaml

from qbench.config.load import load_experiment

ROOT = Path(__file__).parents[2]
REPLAYS = sorted(ROOT.glob("configs/published/*.yaml"))
SCRIPT = runpy.run_path(str(ROOT / "scripts" / "reproduction_page.py"))
PAGE = ROOT / "docs" / "reproduction.md"


def test_the_page_is_current():
    assert SCRIPT["page"]() + "\n" == PAGE.read_text("utf-8"), "run make reproduce"


def test_the_page_shows_every_replay():
    linked = re.findall(r"configs/published/(\w+)\.yaml", PAGE.read_text("utf-8"))
    assert set(linked) == {path.stem for path in REPLAYS}


@pytest.mark.parametrize("path", REPLAYS, ids=lambda path: path.stem)
def test_committed_metrics_quote_the_figures_of_the_config(path):
    table = SCRIPT["Table"](ROOT / "results", path.stem)
    for point in load_experiment(path).points:
        for model, figures in point.published.items():
            row = table.row(model, *point.swept.values())
            assert {metric: row[f"{metric}_published"] for metric in figures} == figures


def run_models(cli, config, stem, models, *options):
    """Run some of a replay's models, and return the rows of their folds."""
    document = yaml.safe_load((ROOT / "configs" / "published" / f"{stem}.yaml").read_text("utf-8"))
    document["models"] = {name: document["models"][name] for name in models}
    del document["published"]
    path = config(yaml.safe_dump(document, sort_keys=False))
    assert cli("run", path, "--out", "out", "--no-report", "-j", 1, *options).exit_code == 0
    return pd.read_csv("out/folds.csv")


def test_the_four_mirnas_give_the_counts_of_the_authors_notebook(cli, config, real_data):
    folds = run_models(cli, config, "ccrcc_mirna_published", ["SVC", "QSVC"])
    assert folds[["tn", "fp", "fn", "tp"]].to_numpy().tolist() == [
        [17, 5, 16, 43],
        [15, 7, 3, 56],
        # With one scaler.
        [16, 6, 7, 52],
        [16, 6, 6, 53],
    ]


def test_the_mrnas_are_split_as_in_the_article(cli, config, real_data):
    settings = "--set", "reducer.n_components=4", "--set", "classifier.grid={}"
    (fold,) = run_models(cli, config, "ccrcc_mrna_published", ["SVC"], *settings).itertuples()
    assert (fold.tn + fold.fp, fold.fn + fold.tp) == (138, 30)


def table_of(folder, text, stem="study"):
    (folder / stem).mkdir()
    (folder / stem / "metrics.csv").write_text(text)
    return SCRIPT["Table"](folder, stem)


def test_one_more_sample_wins_eight_metrics(tmp_path):
    # As (TN, FP, FN, TP), A has 8, 2, 1, 9 and B has 8, 2, 2, 8.
    table = table_of(
        tmp_path,
        "model,positive,tpr,spc,ppv,npv,fpr,fdr,fnr,acc,f1,mcc,folds_missing\n"
        "A,1,0.9,0.8,0.818,0.889,0.2,0.182,0.1,0.85,0.857,0.704,0\n"
        "B,1,0.8,0.8,0.8,0.8,0.2,0.2,0.2,0.8,0.8,0.6,0\n",
    )
    counts = [table.metrics_won(*pair) for pair in ("AB", "BA", "AA", "AB")]
    assert counts[:3] == [(8, 0), (0, 8), (0, 0)]
    assert SCRIPT["tally"](counts) == (2, 1, 1)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("model,positive,folds_missing\nA,1,2\n", "unfinished"),
        ("model,positive,folds_missing,leaked\nA,1,0,pca\n", "leaks"),
    ],
)
def test_unsound_results_are_refused(tmp_path, text, complaint):
    with pytest.raises(SystemExit, match=complaint):
        table_of(tmp_path, text)
