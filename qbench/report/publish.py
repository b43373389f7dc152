"""Writes the page and its figures, unless those in the folder are current."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from qbench.atomic import write_atomically
from qbench.digest import digest
from qbench.report.analysis import Analysis

PAGE = "report.html"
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


def publish(
    folder: Path, analysis: Analysis, manifests: Sequence[dict[str, Any]], tables_digest: str
) -> None:
    source = digest(tables_digest, [manifest["id"] for manifest in manifests], _own_code())
    last = _last_written(folder)
    present = [folder / PAGE, *folder.glob("figures/*")]
    sizes = {p.relative_to(folder).as_posix(): p.stat().st_size for p in present if p.exists()}
    if last["source"] == source and last["sizes"].items() <= sizes.items():
        return
    # Only now, since matplotlib takes longer to import than a finished run takes to repeat.
    from qbench.report.charts.gallery import draw
    from qbench.report.page import as_page

    topics = draw(analysis)
    files = {PAGE: as_page(analysis, manifests, topics).encode()}
    for picture in (picture for topic in topics.values() for picture in topic.pictures):
        files[f"figures/{picture.name}.svg"] = picture.svg
        files[f"figures/{picture.name}.png"] = picture.png
    (folder / "figures").mkdir(exist_ok=True)
    for name, content in files.items():
        write_atomically(folder / name, content)
    # Figures of an earlier run go. Anything that the user put there stays.
    for name in (sizes.keys() & last["sizes"].keys()) - files.keys():
        (folder / name).unlink(missing_ok=True)
    index = {"source": source, "sizes": {name: len(content) for name, content in files.items()}}
    write_atomically(folder / _INDEX, json.dumps(index))
