"""A results folder: `run.json`, and one file for each finished task."""

import json
import re
import uuid
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from qbench.digest import digest
from qbench.errors import UserError

FORMAT = 1
_LONGEST_NAME = 120


def folder_name(config: Path, overrides: Sequence[str]) -> str:
    """The config's stem and its overrides. A hash tells apart those that had to be changed."""
    wanted = ",".join([config.stem, *overrides])
    safe = re.sub(r"[^\w.,=+-]+", "_", wanted, flags=re.ASCII)[:_LONGEST_NAME]
    return wanted if safe == wanted or not overrides else f"{safe}-{digest(overrides)[:8]}"


def write_atomically(path: Path, content: str | bytes) -> None:
    """Readers see the old file or the whole new one, whenever this process dies."""
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def begin(self, manifest: dict[str, Any]) -> None:
        """Make this the folder of a run, unless it is another config's."""
        if (self.folder / "run.json").exists():
            owner = self.manifest()["config_path"]
            if owner != manifest["config_path"] and Path(owner).exists():
                raise UserError(
                    f"{self.folder} holds the results of another config, {owner}. Choose another"
                    " folder with --out, or rename one config."
                )
        try:
            (self.folder / "tasks").mkdir(parents=True, exist_ok=True)
            self.write_manifest(manifest)
        except OSError as error:
            raise UserError(f"cannot write to {self.folder}: {error.strerror}.") from None

    def write_manifest(self, manifest: dict[str, Any]) -> None:
        text = json.dumps({"format": FORMAT} | manifest, ensure_ascii=False)
        write_atomically(self.folder / "run.json", text)

    def manifest(self) -> dict[str, Any]:
        return json.loads((self.folder / "run.json").read_bytes())

    def put(self, task_hash: str, outcome: dict[str, Any]) -> None:
        write_atomically(self.folder / "tasks" / f"{task_hash}.json", json.dumps(outcome))

    def get(self, task_hash: str) -> dict[str, Any] | None:
        """A task's outcome, or None if it is missing or damaged."""
        try:
            return json.loads((self.folder / "tasks" / f"{task_hash}.json").read_bytes())
        except (OSError, ValueError):
            return None
