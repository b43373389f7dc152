"""Worker processes give the results of one process, within the cores that they have."""

import os

import pandas as pd
import psutil
import pytest

import qbench
from qbench.errors import UserError
from qbench.resources import machine

DATA = "dataset: {path: cohort.csv, label: y}\nevaluation: {folds: 3, inner_folds: 2}\n"
MODELS = [
    "  Plugin: {classifier: rigged}\n",
    "  QSVC: {balancer: smote, classifier: qsvc}\n",
    "  NQE: {embedding: {name: nqe, steps: 20}, classifier: svc}\n",
]
SHARING = f"{DATA}reducer: {{name: pca, n_components: 2}}\nmodels:\n"
TEXT = SHARING + "".join(MODELS)


def crashing(trick):
    return f"{SHARING}{MODELS[0]}  Bad: {{classifier: {{name: rigged, trick: {trick}}}}}\n"


def test_one_worker_and_then_two_in_one_process(config, cohort, rig, tables):
    cohort(counts=(40, 20))
    qbench.run(config(TEXT), out="one", jobs=1, report=False)
    assert {fit["pid"] for fit in rig.fits()} == {os.getpid()}
    qbench.run(config(TEXT), out="two", jobs=2, memory="3GB", report=False)
    pids = {fit["pid"] for fit in rig.fits()}
    assert len(pids) == min(2, machine().threads)
    assert os.getpid() not in pids
    assert tables("one") == tables("two")


@pytest.mark.slow
@pytest.mark.skipif(machine().threads < 2, reason="needs two workers")
def test_workers_serve_the_next_run_unless_its_environment_differs(config, rig, monkeypatch):
    def pids(seed):
        qbench.run(config(f"{DATA}classifier: rigged"), f"seed={seed}", jobs=2, report=False)
        return {fit["pid"] for fit in rig.fits()}

    first = pids(0)
    assert pids(1) & first
    monkeypatch.setenv("ANYTHING", "new")
    assert not pids(2) & first
    assert not any(map(psutil.pid_exists, first))


def test_the_order_of_models_changes_no_prediction(config, rig):
    forward, backward = (
        qbench.run(config(SHARING + "".join(models), name), jobs=1, report=False).predictions
        for name, models in [("forward", MODELS), ("backward", MODELS[::-1])]
    )
    pd.testing.assert_frame_equal(
        *(t.sort_values(["model", "sample"], ignore_index=True) for t in (forward, backward)),
        check_exact=True,
    )


@pytest.mark.slow
def test_a_killed_worker_is_replaced(config, rig, tables):
    path = config(crashing("crash_once"))
    qbench.run(path, out="calm", jobs=1, report=False)
    rig.arm()
    assert qbench.run(path, out="out", jobs=2, report=False).complete
    assert not (rig.folder / "armed").exists()
    assert tables("out") == tables("calm")


@pytest.mark.slow
def test_a_stage_that_always_crashes_fails_alone(cli, config, rig, workdir):
    rig.arm()
    result = cli(
        "run", config(crashing("crash").replace("folds: 3", "holdout: 0.3")), "--no-report"
    )
    assert result.exit_code == 1
    assert "Bad, fold 1 failed: its worker died" in result.stderr
    assert list(pd.read_csv(workdir / "results/experiment/metrics.csv").folds_missing) == [0, 1]


@pytest.mark.slow
def test_code_edited_during_a_run_is_not_stored_under_the_old_hash(config, rig, workdir):
    path = config(f"{DATA}classifier: rigged")
    qbench.run(path, jobs=1, report=False)
    rig.edit("OFFSET = 0.0", "OFFSET = 10.0")
    with pytest.raises(UserError, match="a worker has other code"):
        qbench.run(path, out="out", jobs=2, report=False)
    assert not list(workdir.glob("out/tasks/*"))


@pytest.mark.slow
@pytest.mark.parametrize("jobs", [1, 2])
def test_thread_limits_reach_a_library_loaded_by_a_fit(config, rig, spawn, jobs):
    rig.arm()
    path = config(f"{DATA}classifier: {{name: rigged, trick: load_late}}")
    many = {"OMP_NUM_THREADS": "64", "OPENBLAS_NUM_THREADS": "64"}
    process = spawn("run", path, "--no-report", "-j", jobs, env=many)
    assert process.communicate() and process.returncode == 0
    fits = rig.fits()
    assert any(fit["late"] for fit in fits)
    for fit in fits:
        assert {fit["threads"], *fit["pools"].values()} == {1}


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs CPU affinity")
def test_only_the_cores_of_the_job_are_used(config, rig, spawn):
    path, core = config(f"{DATA}classifier: rigged"), {min(os.sched_getaffinity(0))}
    spawn(
        "run", path, "--no-report", preexec_fn=lambda: os.sched_setaffinity(0, core)
    ).communicate()
    (worker,) = {(fit["pid"], fit["threads"]) for fit in rig.fits()}
    assert worker[1] == 1


@pytest.mark.slow
def test_another_hash_seed_gives_the_same_files(config, rig, spawn, tables):
    path = config(TEXT)
    for seed in ("1", "2"):
        spawn("run", path, "--no-report", "--out", seed, env={"PYTHONHASHSEED": seed}).communicate()
    assert tables("1") == tables("2")
    assert len({file.name for file in rig.folder.glob("[12]/tasks/*")}) == 9
