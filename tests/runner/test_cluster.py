"""A real Dask scheduler and two worker processes, all on loopback."""

import json
import socket
import subprocess
import sys

import pytest

import qbench

SWEEP = """
dataset: {path: cohort.csv, label: y}
evaluation: {folds: 5, inner_folds: 2, repeats: 6}
models:
  Slow: {classifier: {name: rigged, seconds: 0.2}}
  SVC: {classifier: svc}
"""
CRASHING = """
dataset: {path: cohort.csv, label: y}
reducer: {name: pca, n_components: 2}
evaluation: {holdout: 0.3}
models:
  Good: {classifier: rigged}
  Bad: {classifier: {name: rigged, trick: crash}}
"""
SILENT = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


@pytest.fixture
def cluster(rig, spawn, until, workdir):
    """The address, the scheduler and the workers. Those work in a folder that holds no data."""
    pytest.importorskip("distributed")
    away, contact = workdir / "elsewhere", workdir / "scheduler.json"
    away.mkdir()
    options = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
    scheduler = spawn(
        "scheduler", *options, "--port", 0, "--scheduler-file", contact, module="dask", **SILENT
    )
    until(lambda: contact.exists() and contact.read_text().endswith("}"))
    address = json.loads(contact.read_text())["address"]
    options += ("--no-nanny", "--nthreads", 1)
    workers = [spawn("worker", address, *options, module="dask", cwd=away, **SILENT) for _ in "ab"]
    return address, scheduler, workers


def fitting(workdir):
    log = workdir / "elsewhere/fits.jsonl"
    lines = log.read_text().split("\n")[:-1] if log.exists() else []
    return {json.loads(line)["pid"] for line in lines}


@pytest.mark.slow
def test_a_cluster_that_loses_a_worker(cli, cluster, config, spawn, tables, until, workdir):
    from distributed import Client

    (address, _, workers), command = cluster, ("run", config(SWEEP), "--no-report")
    cli(*command, "--out", "calm")
    with Client(address) as client:
        client.wait_for_workers(2, timeout=60)
        process = spawn(*command, "--out", "out", "--cluster", address)
        until(lambda: fitting(workdir) == {worker.pid for worker in workers})
        received = client.run(lambda dask_worker: dask_worker.transfer_incoming_log)
        workers[0].kill()
    assert process.poll() is None
    _, messages = process.communicate(timeout=90)
    assert process.returncode == 0, messages
    assert tables("out") == tables("calm")
    assert max(map(len, received.values())) <= 1  # the dataset, from the worker that had it
    assert [path.name for path in (workdir / "elsewhere").iterdir()] == ["fits.jsonl"]


@pytest.mark.slow
def test_a_lost_scheduler_ends_the_run_with_its_folds_kept(cluster, config, spawn, until, workdir):
    address, scheduler, _ = cluster
    impatient = {"DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "1s"}
    process = spawn("run", config(SWEEP), "--out", "out", "--cluster", address, env=impatient)
    until(lambda: list(workdir.glob("out/tasks/*.json")))
    scheduler.kill()
    _, messages = process.communicate(timeout=60)
    assert process.returncode == 1
    assert b"is gone. Finished folds are kept" in messages
    assert b"Traceback" not in messages


@pytest.mark.slow
def test_a_stage_that_kills_dask_workers_fails_alone(config, rig, workdir):
    distributed = pytest.importorskip("distributed")
    import dask

    rig.arm()
    path = config(CRASHING)
    options = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": None}
    with (
        dask.config.set({"distributed.scheduler.allowed-failures": 0}),
        distributed.LocalCluster(n_workers=1, threads_per_worker=1, **options) as local,
        pytest.warns(UserWarning, match="1 failed"),
    ):
        results = qbench.run(path, cluster=local.scheduler_address, report=False)
    assert list(results.metrics.folds_missing) == [0, 1]


@pytest.mark.slow
def test_an_address_where_no_scheduler_listens(cli, config, rig, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr("qbench.runner.cluster._CONNECT_SECONDS", 1)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        result = cli("run", config(SWEEP), "--cluster", address)
    assert result.exit_code == 2
    assert f"no Dask scheduler answers at {address}" in result.stderr


def test_without_the_extra_the_command_to_install_it_is_given(cli, config, rig, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    result = cli("run", config(SWEEP), "--cluster", "inproc://nowhere")
    assert result.exit_code == 2
    assert "pip install 'qbench-qml[dask]'" in result.stderr
