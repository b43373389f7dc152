"""Whose folder it is, and what happens when it cannot be written."""

import errno
import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from qbench.config.load import load_experiment
from qbench.errors import UserError
from qbench.runner.execute import Options, Watcher, execute
from qbench.runner.plan import plan_experiment
from qbench.runner.store import Store, folder_name

TEXT = "dataset: {path: cohort.csv, label: y}\nclassifier: rigged\n"
QUICK = ("-j1", "--no-report")


@given(st.lists(st.text(min_size=1), min_size=2, max_size=2, unique=True))
def test_overrides_give_distinct_plain_folder_names(values):
    names = {folder_name(Path("a.yaml"), [f"key={value}"]) for value in values}
    assert len(names) == 2
    assert all(Path(name).name == name and name.isascii() and len(name) < 200 for name in names)


def test_a_shell_loop_never_overwrites_itself(cli, config, rig, workdir):
    for seed in (1, 2):
        cli("run", config(TEXT), "--set", f"seed={seed}", *QUICK)
    folders = sorted(path.parent.name for path in workdir.glob("results/*/metrics.csv"))
    assert folders == ["experiment,seed=1", "experiment,seed=2"]


def test_two_configs_with_one_stem(cli, config, rig, tables, workdir):
    cli("run", config(TEXT), *QUICK)
    before = tables("results/experiment")
    (workdir / "other").mkdir()
    second = config(TEXT.replace("cohort", "../cohort") + "seed: 5\n", "other/experiment")
    result = cli("run", second, *QUICK)
    assert result.exit_code == 2
    assert "holds the results of another config" in result.stderr
    assert tables("results/experiment") == before


def test_other_overrides_in_one_folder_are_announced_and_lose_no_fold(cli, config, rig):
    command = ("run", config(TEXT), "--out", "out", *QUICK)
    cli(*command, "--set", "seed=1")
    result = cli(*command, "--set", "seed=2", "--quiet")
    assert "replaces the tables of `experiment.yaml --set seed=1`" in result.stderr
    rig.fits()
    cli(*command, "--set", "seed=1")
    assert rig.fits() == []


def test_a_run_whose_folder_is_taken_over_says_so(cli, config, rig, tables, workdir):
    path, kept = config(TEXT), {}

    class Intruder(Watcher):
        def progress(self, progress):
            if progress.done == 2:
                cli("run", path, "--out", "out", "--set", "seed=9", *QUICK)
                kept.update(tables("out"))

    plan, store = plan_experiment(load_experiment(path)), Store(workdir / "out")
    with pytest.raises(UserError, match="another run has taken over"):
        execute(plan, store, Options(jobs=1), Intruder())
    assert tables("out") == kept
    assert store.manifest()["overrides"] == ["seed=9"]
    assert all(store.has(task.hash) for task in plan.tasks)


@pytest.mark.parametrize(
    ("content", "message"),
    [({"format": 2}, "result format 2, and this release reads format 1"), ([], "not written by")],
)
def test_a_newer_or_foreign_run_json_is_refused(cli, config, rig, workdir, content, message):
    (workdir / "out").mkdir()
    (workdir / "out/run.json").write_text(json.dumps(content))
    result = cli("run", config(TEXT), "--out", "out", *QUICK)
    assert result.exit_code == 2
    assert message in result.stderr
    assert [path.name for path in (workdir / "out").iterdir()] == ["run.json"]
    with pytest.raises(UserError, match=message):
        Store(workdir / "out").manifest()


def test_a_file_in_place_of_the_folder_is_refused_before_any_work(cli, config, rig):
    result = cli("run", config(TEXT), "--out", "cohort.csv", *QUICK)
    assert (result.exit_code, rig.fits()) == (2, [])
    assert "cannot write to cohort.csv" in result.stderr


@pytest.mark.parametrize("files_that_fit", [3, 8], ids=["among the folds", "among the tables"])
def test_a_full_disk(cli, config, rig, tables, workdir, monkeypatch, files_that_fit):
    command, opened, room = ("run", config(TEXT), *QUICK), Path.open, [1] * files_that_fit
    cli(*command, "--out", "calm")

    def open_until_full(path, mode="r", *arguments, **options):
        if mode == "wb":
            if not room:
                path.write_text("a part")
                raise OSError(errno.ENOSPC, "No space left on device")
            room.pop()
        return opened(path, mode, *arguments, **options)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "open", open_until_full)
        result = cli(*command, "--out", "out")
    assert result.exit_code == 1
    assert "No space left on device" in result.stderr
    assert not list((workdir / "out").rglob("*.tmp"))
    rig.fits()
    cli(*command, "--out", "out")
    assert len(rig.fits()) == max(0, 5 - (files_that_fit - 1))
    assert tables("out") == tables("calm")


def test_a_file_system_without_locks(cli, config, rig, monkeypatch):
    fcntl = pytest.importorskip("fcntl")

    def refuse(*arguments):
        raise OSError(errno.ENOSYS, "Function not implemented")

    monkeypatch.setattr(fcntl, "flock", refuse)
    monkeypatch.setattr(fcntl, "lockf", refuse)
    assert cli("run", config(TEXT), *QUICK).exit_code == 0
