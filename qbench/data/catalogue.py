"""Named datasets: a file in `entries/` each, downloaded on first use and checked by hash."""

import hashlib
import os
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import quote

import yaml
from pydantic import BaseModel, ConfigDict

from qbench.errors import UserError, unknown

_ENTRIES = Path(__file__).with_name("entries")
_TIMEOUT_SECONDS = 30
_AT_ONCE = 8


class Download(BaseModel):
    url: str
    sha256: str


class Folder(BaseModel):
    url: str
    checksums: str  # a file in `entries/`, as `sha256sum` writes it


class Entry(BaseModel):
    model_config = ConfigDict(extra="forbid")

    summary: str
    caveat: str = ""
    files: dict[str, Download] = {}
    folders: dict[str, Folder] = {}
    dataset: dict[str, Any]

    def downloads(self, path: str) -> dict[str, Download]:
        """The files that make up `path`: none, if it is not this entry's."""
        found = dict(self.files)
        for name, folder in self.folders.items():
            for line in (_ENTRIES / folder.checksums).read_text("utf-8").splitlines():
                sha256, inner = line.split(maxsplit=1)
                found[f"{name}/{inner}"] = Download(
                    url=f"{folder.url}/{quote(inner)}", sha256=sha256
                )
        return {name: own for name, own in found.items() if Path(name).is_relative_to(path)}


def _names() -> list[str]:
    return sorted(file.stem for file in _ENTRIES.glob("*.yaml"))


@cache
def entry(name: str) -> Entry:
    if name.lower() not in _names():
        hint = " For a file of your own, write `dataset: {path: FILE, label: COLUMN}`."
        raise UserError(unknown("dataset", name, _names()) + hint * ("." in name), key=("name",))
    return Entry(**yaml.safe_load((_ENTRIES / f"{name.lower()}.yaml").read_text("utf-8")))


def entries() -> dict[str, Entry]:
    return {name: entry(name) for name in _names()}


def _intact(file: Path, download: Download) -> bool:
    return file.is_file() and hashlib.sha256(file.read_bytes()).hexdigest() == download.sha256


def _download(folder: Path, name: str, download: Download) -> None:
    import pooch
    import requests

    file = folder / name
    by_hand = f"Or save it as {name} in a folder, and set QBENCH_DATA to that folder."
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        getter = pooch.HTTPDownloader(timeout=_TIMEOUT_SECONDS)
        pooch.retrieve(download.url, download.sha256, file.name, file.parent, downloader=getter)
    except requests.HTTPError as error:
        status = getattr(error.response, "status_code", "an error")
        raise UserError(f"{download.url} answers {status}. Try again later. {by_hand}") from None
    except requests.RequestException:
        raise UserError(
            f"cannot download {download.url}. Are you offline? Connect and try again. {by_hand}"
        ) from None
    except OSError as error:
        raise UserError(
            f"cannot write {file}: {error.strerror}. Free that place. {by_hand}"
        ) from None
    except ValueError:
        raise UserError(
            f"{download.url} is not the file that the catalogue lists: its SHA-256 differs. Nothing"
            " was kept. A proxy or a login page may have answered in its place."
        ) from None


def fetch(path: str, downloads: dict[str, Download]) -> Path:
    """A file or folder, from QBENCH_DATA if it is there, and else from the user's cache."""
    if (own := os.environ.get("QBENCH_DATA")) and Path(own, path).exists():
        for name, download in downloads.items():
            if not _intact(Path(own, name), download):
                raise UserError(
                    f"{Path(own, name)} is missing or differs from the catalogue's file. Replace it"
                    f" with {download.url}."
                )
        return Path(own, path)
    from concurrent.futures import ThreadPoolExecutor

    import pooch

    folder = pooch.os_cache("qbench")
    lacking = [item for item in downloads.items() if not _intact(folder / item[0], item[1])]
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        list(pool.map(lambda item: _download(folder, *item), lacking))
    return folder / path
