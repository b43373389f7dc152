"""The tables and the page, as a run and `qbench report` write them."""

import re
import shutil
import subprocess
from dataclasses import replace
from html import escape
from io import StringIO
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from matplotlib.font_manager import findfont
from PIL import Image
from report.made_up import line_of, noisy
from rich.cells import cell_len
from rich.console import Console

import qbench
from qbench.escape import as_csv
from qbench.report import tables
from qbench.report.analysis import Analysis
from qbench.report.charts import fonts, gallery
from qbench.report.latex import as_latex, for_latex
from qbench.report.markdown import as_markdown
from qbench.report.results import Results
from qbench.report.terminal import as_renderable

Y = np.arange(40) % 2


def printed(renderable):
    console = Console(file=StringIO(), width=80)
    console.print(renderable)
    return console.file.getvalue()


def read(results, name):
    return (results.folder / name).read_text("utf-8")


def test_every_topic_that_applies_is_drawn_as_svg_and_png(hostile):
    figures = hostile.folder / "figures"
    names = {path.stem for path in figures.glob("*.svg")}
    assert {name.partition("-")[0] for name in names} == {
        "difference", "metrics", "roc", "precision", "confusion", "search", "kernel", "circuit",
        "embedding", "contour", "training", "features",
    }  # fmt: skip
    for name in names:
        assert re.fullmatch("[a-z0-9-]+", name)
        assert Image.open(figures / f"{name}.png").width > 700
    assert read(hostile, "report.html").count("<img ") == len(names)
    assert not re.search("could not be drawn|diagnostic of", read(hostile, "report.html"))


def test_labels_stay_text_in_figures(hostile):
    texts = {
        element.text
        for path in hostile.folder.glob("figures/*.svg")
        for element in ElementTree.parse(path).findall(".//{*}text")
    }
    assert {"<b>x</b>", "=1+1", "$x_$"} <= texts


def test_labels_stay_text_in_the_page_and_the_terminal(hostile):
    page, shown = read(hostile, "report.html"), printed(hostile)
    for label in "<b>x</b>", "<script>", "<img src=x":
        assert label not in page
        assert escape(label) in page
    assert "\x1b" not in page + shown
    assert r"../[red]a|b\x1b[2J $x_$" in shown
    assert max(map(cell_len, shown.splitlines())) <= 80


def test_labels_stay_text_in_spreadsheets_markdown_and_latex(hostile):
    for path in hostile.folder.glob("*.csv"):
        cells = pd.read_csv(path, header=None, dtype=str).stack()
        assert not cells.str.match("[=@+]").any(), path.name
    rows = [row for row in read(hostile, "metrics.md").splitlines() if row.startswith("|")]
    assert {len(re.findall(r"(?<!\\)\|", row)) for row in rows} == {13}
    rows = [row for row in read(hostile, "metrics.tex").splitlines() if row.endswith(r"\\")]
    assert {len(re.findall(r"(?<!\\)&", row)) for row in rows} == {11}
    assert for_latex(r"[a] \x{$_} 5% ERα") == r"{[}a{]} \textbackslash{}x\{\$\_\} 5\% ER$\alpha$"


def test_tables_are_written_as_pandas_writes_them():
    table = pd.DataFrame(
        {
            "text": ["a,b", 'say "x"', "two\nlines", None],
            "number": [1 / 3, np.nan, -1e-30, np.inf],
            "count": [0, -1, 2, 3],
            "flag": [True, False, True, True],
            "mixed": [1, True, np.nan, 0.25],
        }
    )
    assert as_csv(table) == table.to_csv(index=False, float_format="%.10g", lineterminator="\n")


def test_a_letter_gets_any_installed_font_that_has_it(monkeypatch):
    # matplotlib brings STIX, which has 𝒜 where DejaVu Sans does not. No font has U+17000, Tangut.
    monkeypatch.setattr(fonts, "_installed", lambda: [findfont("STIXGeneral:italic")])
    figure = Figure()
    text = figure.text(0, 0, "é \U0001d49c \U00017000")
    assert fonts.give_fonts(figure) == {"\U00017000"}
    assert text.get_fontfamily() == ["sans-serif", "STIXGeneral"]


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX")
def test_the_latex_compiles_and_fits_its_pages(hostile, workdir):
    line = line_of("ERα ≥ 5% Δ & a name that is far too long for the page", Y, noisy(Y, 1, 0))
    swept = [replace(line, place={"seed": str(seed)}) for seed in range(200)]
    Path("paper.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}"
        + "\n".join([read(hostile, "metrics.tex"), as_latex(Analysis("", swept))])
        + r"\end{document}",
        "utf-8",
    )
    done = subprocess.run(["pdflatex", "-interaction=nonstopmode", "paper"], capture_output=True)
    assert done.returncode == 0, done.stdout
    assert not re.search(rb"Overfull|too large", done.stdout)


def test_published_figures_stand_beside_ours(hostile):
    assert hostile.metrics.acc_published.tolist() == pytest.approx([np.nan, 0.987], nan_ok=True)
    assert re.search(r"published.*0\.987", read(hostile, "metrics.md"))
    for text in printed(hostile), read(hostile, "metrics.tex"), read(hostile, "report.html"):
        assert re.search(r"published.*0\.99", text)


def test_the_methods_tell_what_ran(hostile):
    page = read(hostile, "report.html")
    for words in (
        "3-fold cross-validation (seed 0)",
        "inner 2-fold",
        "selection by ANOVA F (n_features: 3)",
        "C chosen by MCC among 3 candidates",
        "steps: 20",
        "native (exact simulation), with up to 3 qubits",
    ):
        assert words in page


@pytest.mark.parametrize(
    ("marked", "words"),
    [
        ({"data": {"caveat": "A stand-in cohort."}}, "A stand-in cohort."),
        ({"entry": {"leaks": ["pca saw all rows"]}}, "pca saw all rows"),
    ],
)
def test_a_caveat_or_leak_goes_wherever_a_result_does(marked, words):
    lines = [line_of(model, Y, noisy(Y, 1, len(model)), **marked) for model in ("SVC", "QSVC")]
    analysis = Analysis("", lines)
    frames = [tables.table(lines, rows) for rows in (tables.metric_rows, tables.fold_rows)]
    frames += [tables.predictions(lines), tables.comparisons(analysis.comparisons)]
    assert all((frame.iloc[:, -1] == words).all() for frame in frames)
    for text in printed(as_renderable(analysis)), as_markdown(analysis), as_latex(analysis):
        assert words in text
    stamp = b"LEAK" if "entry" in marked else words.encode()
    pictures = [picture for topic in gallery.draw(analysis).values() for picture in topic.pictures]
    assert len(pictures) == 8
    assert all(stamp in picture.svg for picture in pictures)


def test_a_long_sweep_stays_short_in_the_terminal():
    lines = [line_of(model, Y, noisy(Y, 1, len(model))) for model in ("SVC", "QSVC")]
    swept = [replace(line, place={"seed": str(seed)}) for seed in range(200) for line in lines]
    shown = printed(as_renderable(Analysis("", swept)))
    assert len(shown.splitlines()) < 220
    assert "metrics.csv has 280 more rows." in shown
    assert "No quantum advantage shown" in shown


def test_a_current_page_is_not_drawn_again(copied, monkeypatch):
    monkeypatch.setattr(gallery, "draw", lambda *_: pytest.fail("drawn again"))
    Results(copied).write()
    Results(copied).write(report=False)
    assert (copied / "report.html").exists()


def test_tables_alone_leave_no_page_that_contradicts_them(copied):
    shutil.rmtree(copied / "tasks")
    Results(copied).write(report=False)
    assert not [*copied.glob("*.html"), *copied.glob("figures/*")]


def test_report_rebuilds_the_same_files(hostile, copied, cli):
    for path in [*copied.glob("*.csv"), *copied.glob("metrics.*"), copied / "figures/roc.svg"]:
        path.unlink(missing_ok=True)
    result = cli("report", copied)
    assert result.exit_code == 0
    assert "CI" in result.stdout
    for path in filter(Path.is_file, hostile.folder.rglob("*")):
        assert (copied / path.relative_to(hostile.folder)).read_bytes() == path.read_bytes(), path


def test_an_unfinished_run_is_reported_without_a_verdict_or_stale_figures(copied, cli):
    tasks = Results(copied).manifest["entries"][1]["tasks"]
    next(copied.glob(f"tasks/**/{tasks[0]['hash']}*")).unlink()
    (copied / "figures/mine.png").write_text("the user's own")
    result = cli("report", copied)
    assert "No verdict: some folds are missing." in result.stdout
    assert "1 of 3 folds are missing: not run yet" in " ".join(result.stdout.split())
    assert not list(copied.glob("figures/embedding*"))
    assert (copied / "figures/mine.png").exists()
    shutil.rmtree(copied / "tasks")
    assert cli("report", copied).exit_code == 0
    assert "could not be drawn" not in (copied / "report.html").read_text("utf-8")
    assert pd.read_csv(copied / "metrics.csv").mcc.isna().all()


def test_several_folders_are_corrected_together(hostile, copied, cli, monkeypatch):
    monkeypatch.setattr(gallery, "draw", lambda *_: {})
    other, summary = shutil.copytree(copied, copied.with_name("two")), copied.with_name("summary")
    assert cli("report", copied, other).exit_code == 0
    assert cli("report", copied, summary, other).exit_code == 0  # as `results/*` would be
    table = pd.read_csv(summary / "comparisons.csv")
    assert table.experiment.tolist() == ["one", "one", "two", "two"]
    expected = np.tile(np.minimum(2 * hostile.comparisons.p, 1), 2)
    assert table.p_adjusted.tolist() == pytest.approx(expected)
    assert "Summary of 2 experiments" in (summary / "report.html").read_text("utf-8")
    refused = cli("report", copied, other, "--out", copied)
    assert (refused.exit_code, "holds a run's results" in refused.stderr) == (2, True)


def test_a_folder_without_results_is_named(cli):
    result = cli("report", "nowhere")
    assert (result.exit_code, "nowhere" in result.stderr) == (2, True)


def test_a_sweep_with_an_external_cohort_and_permutations(cohort, config):
    cohort((20, 20), shift=2)
    cohort((10, 10), shift=2, seed=1, name="other.csv")
    path = config("""
        dataset: {path: cohort.csv, label: y, test: {path: other.csv}}
        reducer: pca
        evaluation: {holdout: 0.5, permutations: 9}
        models:
          SVC: {classifier: {name: svc, grid: {}}}
          QSVC: {classifier: {name: qsvc, grid: {}}}
        sweep: {reducer.n_components: [1, 2]}
    """)
    results = qbench.run(path, jobs=1)
    by_cohort = results.metrics.groupby("cohort").permutation_p
    assert by_cohort.min()["internal"] == pytest.approx(1 / 10)
    assert by_cohort.count()["external"] == 0
    assert set(results.comparisons.test) == {"McNemar", "DeLong"}
    assert len(results.verdicts) == 4
    assert len(list(results.folder.glob("figures/sweep*.svg"))) == 4
    assert "could not be drawn" not in read(results, "report.html")
