"""A failure stays where it happened, and is reported."""

import pandas as pd
import pytest

import qbench
from qbench.errors import UserError
from qbench.resources import approve_remote, require_approval
from qbench.runner.progress import Progress

DATA = "dataset: {path: cohort.csv, label: y}\nevaluation: {folds: 3}\n"
QUICK = ("-j1", "--no-report")


def pair(trick):
    good = "  Good: {classifier: rigged}\n"
    return f"{DATA}models:\n{good}  Bad: {{classifier: {{name: rigged, trick: {trick}}}}}"


def test_of_ten_experiments_one_raises_and_nine_finish(cli, config, rig, workdir):
    rig.arm()
    tricks = ["raise" if number == 3 else "''" for number in range(10)]
    configs = [
        config(f"{DATA}classifier: {{name: rigged, trick: {trick}}}", f"e{number}")
        for number, trick in enumerate(tricks)
    ]
    result = cli("run", *configs, *QUICK)
    assert result.exit_code == 1
    missing = [
        pd.read_csv(workdir / f"results/e{n}/metrics.csv").folds_missing[0] for n in range(10)
    ]
    assert missing == [0, 0, 0, 3, 0, 0, 0, 0, 0, 0]
    assert "RuntimeError: the rig gave way" in result.stderr
    assert result.stderr.splitlines()[-1].endswith(f"1 of 10 configs did not finish: {configs[3]}")


def test_a_bad_config_does_not_stop_the_next(cli, config, rig, tables):
    bad, good = config(f"{DATA}classifier: rigid", "bad"), config(f"{DATA}classifier: rigged")
    assert cli("run", bad, good, *QUICK).exit_code == 2
    assert tables("results/experiment")


def test_failed_folds_are_marked_and_tried_again(cli, config, rig, tables, workdir):
    command = ("run", config(pair("raise")), *QUICK)
    rig.arm()
    result = cli(*command, "--out", "out")
    assert result.exit_code == 1
    assert "3 of 3 folds are missing" in " ".join(result.stdout.split())
    assert "Traceback" not in result.output
    assert "in _raise" in (workdir / "out/run.log").read_text()
    assert "in _raise" in cli(*command, "--out", "out", "--verbose").stderr
    rig.disarm()
    rig.fits()
    assert cli(*command, "--out", "out").exit_code == 0
    assert len(rig.fits()) == 3
    assert not list((workdir / "out/failures").iterdir())
    cli(*command, "--out", "calm")
    assert tables("out") == tables("calm")


def test_a_stage_that_calls_exit_fails_alone(cli, config, rig, workdir):
    rig.arm()
    result = cli("run", config(pair("exit") + "\nreducer: {name: pca, n_components: 2}"), *QUICK)
    assert result.exit_code == 1
    metrics = pd.read_csv(workdir / "results/experiment/metrics.csv")
    assert list(metrics.folds_missing) == [0, 3]


def test_a_fault_of_qbench_itself_goes_to_the_log(cli, config, rig, workdir, monkeypatch):
    monkeypatch.setattr("qbench.runner.execute.batches_of", lambda tasks: 1 / 0)
    result = cli("run", config(pair("''")), "--out", "out", *QUICK)
    assert result.exit_code == 1
    assert "ZeroDivisionError" in result.stderr
    assert "Traceback" not in result.output
    assert "Traceback" in (workdir / "out/run.log").read_text()


def test_python_is_warned_of_failures(config, rig):
    rig.arm()
    with pytest.warns(UserWarning, match="3 of 6 folds done, 3 failed"):
        assert not qbench.run(config(pair("raise")), jobs=1, report=False).complete


def test_logs_are_plain_lines_and_quiet_has_none(cli, config, rig):
    result = cli("run", config(pair("''")), *QUICK)
    lines = result.stderr.splitlines()
    assert "6 folds to run" in lines
    assert all(line.strip() and line.isprintable() for line in lines)
    quiet = cli("run", config(pair("''")), "--out", "other", "--quiet", *QUICK)
    assert (quiet.stderr, quiet.stdout) == ("", result.stdout)


def test_the_time_left_follows_the_forecast_and_not_the_count():
    progress = Progress(total=10, stored=4, computed=1, forecast_seconds=40)
    progress.forecast_seconds_done = 10
    progress.began -= 600
    assert str(progress) == "5 of 10 folds done, 10 min so far, about 30 min left"


def test_a_remote_device_is_priced_first_and_gets_one_process(cli, config, rig, workdir):
    command = ("run", config(f"{DATA}classifier: remote"), "--no-report", "-j2")
    cost = "up to 30 circuits or problems, 3,000 shots or reads in all, to a paid mock"
    refused = cli(*command)
    assert (refused.exit_code, refused.stderr.count(cost), rig.fits()) == (2, 1, [])
    assert not (workdir / "results").exists()
    sent = cli(*command, "--yes")
    assert (sent.exit_code, sent.stderr.count(cost)) == (0, 1)
    assert len({fit["pid"] for fit in rig.fits()}) == 1
    assert cli(*command).exit_code == 0  # nothing is left to send


def test_approval_in_python_lasts_for_its_block():
    with approve_remote():
        require_approval("a device")
    with pytest.raises(UserError, match="a device is remote"):
        require_approval("a device")
