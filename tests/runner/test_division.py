"""Shards, batches and budgets."""

import pandas as pd
import pytest

from qbench import resources
from qbench.config.load import load_experiment
from qbench.resources import Allowance
from qbench.runner.batch import batches_of
from qbench.runner.budget import divide
from qbench.runner.plan import plan_experiment
from qbench.runner.shard import Shard

DATA = "dataset: {path: cohort.csv, label: y}\n"
SWEEP = f"{DATA}reducer: {{name: pca, n_components: 2}}\nclassifier: rigged\n"
SWEEP += "sweep: {classifier.noise: [0.1, 0.2, 0.3, 0.4, 0.5, 0.6]}\n"
QUICK = ("-j1", "--no-report")
GB = 10**9


@pytest.fixture
def plan(config):
    return lambda text, *overrides: plan_experiment(load_experiment(config(text), overrides))


@pytest.mark.parametrize("count", [1, 2, 3, 7, 15, 100])
def test_shards_divide_the_tasks_evenly(plan, rig, count):
    tasks = plan(SWEEP).tasks
    parts = [Shard(number, count).of(tasks) for number in range(1, count + 1)]
    assert sorted(t.hash for part in parts for t in part) == sorted(t.hash for t in tasks)
    assert max(map(len, parts)) <= 1.2 * len(tasks) / count + 2


def test_three_shards_give_the_tables_of_one_run(cli, config, rig, tables, workdir):
    command = ("run", config(SWEEP), *QUICK)
    cli(*command, "--out", "whole")
    rig.fits()
    for shard in ("3/3", "1/3"):
        assert cli(*command, "--out", "parts", "--shard", shard).exit_code == 0
    assert not (workdir / "parts/metrics.csv").exists()
    assert "not run yet" in " ".join(cli("report", "parts").stdout.split())
    missing = pd.read_csv(workdir / "parts/metrics.csv").folds_missing.sum()
    assert len(rig.fits()) == 30 - missing
    cli(*command, "--out", "parts", "--shard", "2/3")
    assert len(rig.fits()) == missing
    assert tables("parts") == tables("whole")


@pytest.mark.parametrize(
    "option",
    ["--shard=0/3", "--shard=4/3", "--shard=/3", "--shard=", "--memory=lots", "--memory=4"],
)
def test_a_bad_shard_or_budget_is_refused(cli, config, rig, option):
    result = cli("run", config(SWEEP), option)
    assert result.exit_code == 2
    assert repr(option.partition("=")[2]) in result.stderr


def test_a_long_batch_is_cut_unless_its_tasks_share_the_cost(plan, cohort):
    cohort(counts=(3000, 3000))
    text = f"{DATA}reducer: {{name: pca, n_components: 2}}\nclassifier: {{name: qsvc, reps: 1}}\n"
    text += f"evaluation: {{holdout: 0.2}}\nsweep: {{classifier.reps: {list(range(1, 13))}}}\n"
    assert len(batches_of(plan(text).tasks)) > 1
    cohort()
    shared = plan(text + "embedding: {name: nqe, steps: 1000000}\n")
    assert shared.entries[0].estimate.cost.seconds > 5
    assert len(batches_of(shared.tasks)) == 1


def test_cores_and_memory_bound_the_workers(plan, cohort):
    cohort(counts=(5000, 5000))
    batches = batches_of(plan(f"{DATA}classifier: svc").tasks)
    needed = batches[0].tasks[0].entry.estimate.cost.memory_bytes
    for cores, memory, jobs, expected in [
        (2, 64 * GB, None, 2),
        (64, 640 * GB, None, 5),  # one a fold
        (64, 640 * GB, 3, 3),
        (2, 64 * GB, 16, 2),
        (64, int(2.8 * needed) + GB, None, 2),
    ]:
        workers, each = divide(batches, Allowance(threads=cores, memory_bytes=memory), jobs)
        assert workers == expected
        assert workers * each.threads <= min(cores, jobs or cores)
        assert needed <= each.memory_bytes <= memory / workers


@pytest.mark.parametrize("rows", [17_000, 30_000], ids=["with the process", "the kernel alone"])
def test_what_cannot_fit_is_refused_with_the_figure(cli, config, cohort, workdir, rows):
    cohort(counts=(rows // 2, rows // 2))
    result = cli("run", config(f"{DATA}classifier: qsvc"), "--memory", "4GB")
    assert result.exit_code == 2
    assert "GB of memory, and the budget is 4 GB" in result.stderr
    assert not (workdir / "results").exists()


def test_stages_see_the_budget(cli, config, rig):
    cli("run", config(SWEEP), "--memory", "1GiB", *QUICK)
    assert {(fit["threads"], fit["memory"]) for fit in rig.fits()} == {(1, 2**30)}


@pytest.mark.parametrize(
    ("own", "files"),
    [
        ("0::/slurm/job/step", {"slurm/job/memory.max": GB, "slurm/job/step/memory.max": "max"}),
        ("3:cpu:/job\n4:memory:/job", {"memory/job/memory.limit_in_bytes": GB}),
        ("4:memory:/seen/from/the/host", {"memory/memory.limit_in_bytes": GB}),
    ],
)
def test_a_cgroups_limit_is_found(tmp_path, monkeypatch, own, files):
    for name, content in {"own": own, **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{content}\n")
    monkeypatch.setattr(resources, "_OWN_CGROUPS", tmp_path / "own")
    monkeypatch.setattr(resources, "_CGROUPS", tmp_path)
    assert resources.machine.__wrapped__().memory_bytes == 0.75 * GB
