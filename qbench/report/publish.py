"""Writes the page and its figures, unless those in the folder are current."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from qbench.atomic import write_atomically
from qbench.digest import digest
from qbench.report.analysis import Analysis

_PAGE = "report.html"
_INDEX = "figures/.index.json"


def _own_code() -> list[str]:
    files = (
        file for file in Path(__file__).parent.rglob("*") if file.suffix in (".py", ".html", ".css")
    )
    return [file.read_text("utf-8") for file in sorted(files)]


def _last_written(folder: Path) -> dict[str, Any]:
    try:
        return json.loads((folder / _INDEX).read_bytes())
    except (OSError, ValueError):
        return {"source": None, "sizes": {}}


def _drawn(analysis: Analysis, manifests: Sequence[dict[str, Any]]) -> dict[str, bytes]:
    # Only now, since importing matplotlib would slow every repeat of a finished run.
    from qbench.report.charts.gallery import draw
    from qbench.report.page import as_page

    topics = draw(analysis)
    files = {_PAGE: as_page(analysis, manifests, topics).encode()}
    for picture in (picture for topic in topics.values() for picture in topic.pictures):
        files[f"figures/{picture.name}.svg"] = picture.svg
        files[f"figures/{picture.name}.png"] = picture.png
    return files


def publish(
    folder: Path,
    analysis: Analysis,
    manifests: Sequence[dict[str, Any]],
    tables_digest: str,
    *,
    drawing: bool,
) -> None:
    """Without `drawing`, a page that no longer matches the tables is only removed."""
    source = digest(tables_digest, [manifest["id"] for manifest in manifests], _own_code())
    last = _last_written(folder)
    present = [folder / _PAGE, *folder.glob("figures/[!.]*")]
    sizes = {p.relative_to(folder).as_posix(): p.stat().st_size for p in present if p.exists()}
    if last["source"] == source and (not drawing or last["sizes"].items() <= sizes.items()):
        return
    files = _drawn(analysis, manifests) if drawing else {}
    # Anything that the user put there stays.
    for name in (sizes.keys() & last["sizes"].keys()) - files.keys() | {_INDEX}:
        (folder / name).unlink(missing_ok=True)
    if drawing:
        (folder / "figures").mkdir(exist_ok=True)
        index = {"source": source, "sizes": {name: len(file) for name, file in files.items()}}
        for name, content in [*files.items(), (_INDEX, json.dumps(index).encode())]:
            write_atomically(folder / name, content)
