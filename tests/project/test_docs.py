"""The manual stays true: its examples run, its links lead somewhere, its reference is current."""

import re
import runpy
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pandas as pd
import pytest
import yaml
from typer.main import get_command

import qbench
from qbench.cli import app
from qbench.config.load import load_experiment

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL
    )


def pages_with(language):
    return pytest.mark.parametrize(
        "page", [p for p in PAGES if blocks(p, language)], ids=lambda p: p.name
    )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#([^)]+)", page.read_text("utf-8")):
        text = (page.parent / (target or page.name)).read_text("utf-8").lower()
        headings = re.findall("^#+ (.*)", text, re.MULTILINE)
        assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]


def test_the_reference_is_current():
    page = runpy.run_path(str(ROOT / "scripts" / "reference_page.py"))["page"]()
    assert page + "\n" == (ROOT / "docs" / "reference.md").read_text("utf-8"), "run make reference"


@pytest.mark.parametrize("path", sorted(ROOT.glob("configs/**/*.yaml")), ids=lambda path: path.stem)
def test_shipped_configs_load(path):
    assert load_experiment(path).points


def commands(page):
    """The words after `qbench` in each of a page's shell examples."""
    text = "\n".join(blocks(page, "(?:sh|bash|console)")).replace("\\\n", " ")
    found = re.findall(r"^\s*qbench (.*)", text, re.MULTILINE)
    return [shlex.split(line, comments=True) for line in found]


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)], ids=lambda p: p.name)
def test_shell_examples_use_options_that_exist(page):
    known = get_command(app).commands
    for name, *words in commands(page):
        options = {o for each in known[name].params for o in (*each.opts, *each.secondary_opts)}
        assert {word for word in words if word.startswith("--")} <= options


@pytest.mark.slow
def test_the_plugin_examples_take_one_file_and_their_entry_points(workdir, cohort, config):
    page = ROOT / "docs" / "plugins.md"
    Path("my_plugin.py").write_text("\n".join(blocks(page, "python")), "utf-8")
    groups = tomllib.loads("".join(blocks(page, "toml")))["project"]["entry-points"]
    (installed := Path("my_plugin-1.dist-info")).mkdir()
    (installed / "METADATA").write_text("Name: my_plugin\nVersion: 1\n")
    (installed / "entry_points.txt").write_text(
        "".join(f"[{g}]\n{k} = {v}\n" for g, own in groups.items() for k, v in own.items())
    )
    table = cohort(shift=0)
    table.assign(f1=table.f1 + 9 * table.y).to_json("a.jsonl", orient="records", lines=True)
    path = config("""
        dataset: {path: a.jsonl, label: y}
        reducer: {name: median_gap, n_features: 1}
        models:
          Bayes: {classifier: naive_bayes}
          RX: {classifier: {name: qsvc, feature_map: {name: rx, factor: 3}, grid: {}}}
    """)
    # `-m` puts the working folder on the path, which installs what is in it.
    subprocess.run([sys.executable, "-m", "qbench", "run", path, "--no-report", "-j1"], check=True)
    assert set(pd.read_csv("results/experiment/features.csv").feature) == {"f1"}
    assert pd.read_csv("results/experiment/metrics.csv").acc.min() > 0.95


@pytest.mark.slow
def test_the_way_from_a_download_to_a_result(cli, real_data, workdir):
    for file in (*real_data.glob("kirc_xena/*"), *real_data.glob("formats/GSE14520*")):
        shutil.copy(file, workdir)
    for words in commands(ROOT / "docs" / "cohort.md"):
        result = cli(*words)
        assert result.exit_code == 0 or "--label" in result.output, result.output
    assert len(list(workdir.glob("results/*/report.html"))) == 2
    assert (workdir / "kirc.qbench").exists()


@pytest.mark.slow
@pages_with("yaml")
def test_config_examples_run(page, config, real_data):
    """Examples that name a user's own files are only loaded."""
    for text in blocks(page, "yaml"):
        keys = yaml.safe_load(text)
        rest = {"dataset": "lung", "reducer": "pca", "classifier": "qsvc"}
        rest = {} if "dataset" in keys and "models" in keys else rest
        path = config(text + "".join(f"{k}: {v}\n" for k, v in rest.items() if k not in keys))
        Path("my_map.qasm").write_text("OPENQASM 3;")
        if re.search(r"^[^#]*(path:|features: \[|\.qasm)", text, re.MULTILINE):
            assert load_experiment(path).points
        else:
            fewer = ["evaluation.inner_folds=2"] + ["evaluation.folds=2"] * ("holdout" not in text)
            assert qbench.run(
                path, fewer, out=path.parent / str(len(text)), report=False, yes=True
            ).complete


@pytest.mark.slow
@pages_with("python")
def test_python_examples_run(page, workdir):
    shutil.copytree(ROOT / "configs", "configs")
    for text in blocks(page, "python"):
        if "results/quickstart" in text:
            qbench.run("configs/quickstart.yaml", report=False)
        example = compile(text, page.name, "exec")
        if "SLURMCluster" not in text:  # it needs a Slurm cluster
            exec(example, {})
