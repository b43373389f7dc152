"""A results folder: `run.json`, a file for each finished or failed task, and a log."""

import json
import re
import time
import zlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from qbench.atomic import write_atomically
from qbench.digest import digest
from qbench.errors import UserError

FORMAT = 1
_LONGEST_NAME = 120
_TABLES = (
    "metrics", "comparisons", "diagnostics", "batches", "features", "folds", "search", "predictions"
)  # fmt: skip


def folder_name(config: Path, overrides: Sequence[str]) -> str:
    """The config's stem and its overrides. A hash tells apart those that had to be changed."""
    wanted = ",".join([config.stem, *overrides])
    safe = re.sub(r"[^\w.,=+-]+", "_", wanted, flags=re.ASCII)[:_LONGEST_NAME]
    return wanted if safe == wanted or not overrides else f"{safe}-{digest(overrides)[:8]}"


def require_no_foreign_tables(folder: Path) -> None:
    """A cohort's own `features.csv` must survive `--out .`. Our tables all begin with `model`."""
    for path in (folder / f"{name}.csv" for name in _TABLES):
        with suppress(OSError), path.open("rb") as file:
            if not re.match(rb"model[,\r\n]", file.read(6)):
                raise UserError(
                    f"{path} was not written by qbench, and would be replaced. Choose another"
                    " folder with --out."
                )


def _sealed(task_hash: str, outcome: bytes) -> bytes:
    """The checksum covers the task's hash too, so a file under another's name is damaged."""
    checksum = zlib.crc32(outcome, zlib.crc32(task_hash.encode()))
    return b'{"crc32":"%08x","outcome":%b}' % (checksum, outcome)


_SEAL_LENGTH = len(_sealed("", b"")) - 1


class Store:
    """Needs no locks: every file is replaced whole, and a task's file has one right content."""

    def __init__(self, folder: Path, log_name: str = "run.log") -> None:
        self.folder = folder
        self.log_path = folder / log_name

    def _run(self) -> dict[str, Any] | None:
        """What `run.json` holds, or None if it is missing or damaged."""
        path = self.folder / "run.json"
        try:
            found = json.loads(path.read_bytes())
        except (OSError, ValueError, RecursionError):
            return None
        if not isinstance(found, dict) or "format" not in found:
            raise UserError(f"{path} was not written by qbench. Choose another folder.")
        if found["format"] != FORMAT:
            raise UserError(
                f"{self.folder} is in result format {found['format']}, and this release reads"
                f" format {FORMAT}. Upgrade qbench."
            )
        content = {key: value for key, value in found.items() if key not in ("id", "timings")}
        return found if found.get("id") == digest(content) else None

    def manifest(self) -> dict[str, Any]:
        """`run.json`, with `failures`: the cause for each task whose last attempt failed."""
        if (found := self._run()) is None:
            if (self.folder / "run.json").exists():
                raise UserError(
                    f"{self.folder / 'run.json'} is damaged. Run the config again to restore it:"
                    " finished folds are kept."
                )
            hint = f" For the runs inside it, name {self.folder / '*'}."
            raise UserError(
                f"{self.folder} is not a results folder: it has no run.json."
                + hint * any(self.folder.glob("*/run.json"))
            )
        failures = {}
        for path in sorted(self.folder.glob("failures/*.txt")):
            with suppress(FileNotFoundError):  # a run in progress has just mended it
                failures[path.stem] = path.read_text("utf-8", "replace")
        return found | {"failures": failures}

    def begin(self, manifest: dict[str, Any]) -> tuple[str, str | None]:
        """Make this the folder of a run, unless it is another config's.

        Returns the run's id, and a notice if its tables will replace those of another command.
        """
        content = json.loads(json.dumps({"format": FORMAT} | manifest))
        run, former, notice = {"id": digest(content)} | content, self._run(), None
        if former and any(former[key] != run[key] for key in ("config_path", "overrides")):
            owner = (self.folder / former["config_path"]).resolve()
            if former["config_path"] != run["config_path"] and owner.exists():
                raise UserError(
                    f"{self.folder} holds the results of another config, {owner}. Choose another"
                    " folder with --out, or rename one config."
                )
            command = " --set ".join([owner.name, *former["overrides"]])
            notice = f"this run replaces the tables of `{command}` in {self.folder}."
        if not (self.folder / "run.json").exists():
            require_no_foreign_tables(self.folder)
        try:
            (self.folder / "tasks").mkdir(parents=True, exist_ok=True)
            if not former or former["id"] != run["id"]:
                self._write_run(run)
        except OSError as error:
            raise UserError(f"cannot write to {self.folder}: {error.strerror}.") from None
        return run["id"], notice

    def finish(self, run_id: str, timings: dict[str, Any] | None) -> None:
        """Raises UserError if a different run has begun here meanwhile."""
        run = self._run()
        if run is None or run["id"] != run_id:
            raise UserError(
                f"another run has taken over {self.folder}, so this one wrote no tables. Its folds"
                " are kept: repeat the command, and give each run its own --out."
            )
        if timings:
            self._write_run(run | {"timings": timings})

    def _write_run(self, run: dict[str, Any]) -> None:
        write_atomically(self.folder / "run.json", json.dumps(run))

    def _task_path(self, task_hash: str) -> Path:
        return self.folder / f"tasks/{task_hash}.json"

    def _failure_path(self, task_hash: str) -> Path:
        return self.folder / f"failures/{task_hash}.txt"

    def put(self, task_hash: str, outcome: bytes) -> None:
        """Store a task's outcome, given as JSON."""
        write_atomically(self._task_path(task_hash), _sealed(task_hash, outcome))
        self._failure_path(task_hash).unlink(missing_ok=True)

    def put_failure(self, task_hash: str, cause: str) -> None:
        path = self._failure_path(task_hash)
        path.parent.mkdir(exist_ok=True)
        write_atomically(path, cause.encode(errors="backslashreplace"))

    def discard(self, task_hash: str) -> None:
        self._task_path(task_hash).unlink(missing_ok=True)

    def _intact(self, task_hash: str) -> bytes | None:
        try:
            content = self._task_path(task_hash).read_bytes()
        except OSError:
            return None
        outcome = content[_SEAL_LENGTH:-1]
        return outcome if content == _sealed(task_hash, outcome) else None

    def has(self, task_hash: str) -> bool:
        return self._intact(task_hash) is not None

    def get(self, task_hash: str) -> dict[str, Any] | None:
        """A task's outcome, or None if it is missing or damaged."""
        outcome = self._intact(task_hash)
        return json.loads(outcome) if outcome else None

    def log(self, text: str) -> None:
        """Add to the log. A log that cannot be written must not end a run."""
        with suppress(OSError):
            self.folder.mkdir(parents=True, exist_ok=True)
            with self.log_path.open("a", encoding="utf-8", errors="backslashreplace") as file:
                file.write(f"{time.strftime('%Y-%m-%d %H:%M:%S')} {text.rstrip()}\n")
