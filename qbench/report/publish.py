"""The page and its figures in a folder: drawn only when needed, and never left out of date."""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from qbench.atomic import write_atomically
from qbench.digest import digest
from qbench.report.analysis import Analysis

_PAGE = "report.html"
_INDEX = "figures/.index.json"  # what they were drawn from, and each file's size


def _own_code() -> list[str]:
    files = (
        file for file in Path(__file__).parent.rglob("*") if file.suffix in (".py", ".html", ".css")
    )
    return [file.read_text("utf-8") for file in sorted(files)]


class Page:
    def __init__(
        self, folder: Path, analysis: Analysis, manifests: Sequence[dict[str, Any]]
    ) -> None:
        self.folder, self.analysis, self.manifests = folder, analysis, manifests
        results = [
            (line.place, line.missing, line.shuffled, line.measurements, line.intervals)
            for line in analysis.lines
        ]
        self._source = digest([each["id"] for each in manifests], results, _own_code())

    def _index(self) -> dict[str, Any]:
        with suppress(OSError, ValueError, RecursionError):
            match json.loads((self.folder / _INDEX).read_bytes()):
                case {"source": _, "sizes": {"report.html": _}} as index:
                    return index
        return {"source": None, "sizes": {}}

    def _sizes(self) -> dict[str, int]:
        present = (*self.folder.glob(_PAGE), *self.folder.glob("figures/[!.]*"))
        return {path.relative_to(self.folder).as_posix(): path.stat().st_size for path in present}

    def remove_if_stale(self) -> None:
        """Anything that the user put among the figures stays."""
        if (index := self._index())["source"] != self._source:
            for name in (_PAGE, *(self._sizes().keys() & index["sizes"].keys()), _INDEX):
                (self.folder / name).unlink(missing_ok=True)

    def write(self, processes: int) -> None:
        index = self._index()
        if index["source"] == self._source and index["sizes"].items() <= self._sizes().items():
            return
        files = self._drawn(processes)
        index = {"source": self._source, "sizes": {name: len(file) for name, file in files.items()}}
        (self.folder / "figures").mkdir(exist_ok=True)
        # The index goes first, so that a kill leaves no figure that it does not list.
        for name, content in [(_INDEX, json.dumps(index).encode()), *files.items()]:
            write_atomically(self.folder / name, content)

    def _drawn(self, processes: int) -> dict[str, bytes]:
        # Only now, since importing matplotlib would slow every repeat of a finished run.
        from qbench.report.charts.gallery import draw
        from qbench.report.page import as_page

        topics = draw(self.analysis, processes)
        files = {_PAGE: as_page(self.analysis, self.manifests, topics).encode()}
        for picture in (picture for topic in topics.values() for picture in topic.pictures):
            files[f"figures/{picture.name}.svg"] = picture.svg
            files[f"figures/{picture.name}.png"] = picture.png
        return files
