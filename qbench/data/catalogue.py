"""Named datasets: a file in `entries/` each, downloaded on first use and checked by hash."""

import os
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel

from qbench.errors import UserError, unknown


class Download(BaseModel):
    url: str
    sha256: str


class Entry(BaseModel):
    summary: str
    caveat: str = ""
    files: dict[str, Download] = {}
    dataset: dict[str, Any]


@cache
def entries() -> dict[str, Entry]:
    return {
        file.name.removesuffix(".yaml"): Entry(**yaml.safe_load(file.read_text("utf-8")))
        for file in sorted(files("qbench.data").joinpath("entries").iterdir(), key=str)
    }


def entry(name: str) -> Entry:
    if name.lower() not in entries():
        raise UserError(unknown("dataset", name, entries()), key=("name",))
    return entries()[name.lower()]


def fetch(name: str, download: Download) -> Path:
    import pooch

    local = Path(os.environ.get("QBENCH_DATA", ""), name)
    if "QBENCH_DATA" in os.environ and local.exists():
        return local
    target = pooch.os_cache("qbench") / name
    return Path(pooch.retrieve(download.url, download.sha256, target.name, target.parent))
