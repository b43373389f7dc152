"""Reading and auditing a text matrix, beside library calls that only parse it."""

import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
import psutil
from pyarrow import csv

from benchmarks.harness import Row, Timing, require_equal, timed
from qbench.data.load import load_dataset
from qbench.data.spec import DatasetSpec

SAMPLES, FEATURES = 1000, 60_000
_ALONE = "import sys; from benchmarks.reading import Path, ours; ours(Path(sys.argv[1]))"


def write(path: Path, samples: int, *, tall: bool) -> None:
    """Values such as 7.3051, with names. A tall file has the genes in rows, as Xena's do."""
    rng = np.random.default_rng(0)
    ids, genes = [f"S{n}" for n in range(samples)], [f"G{n}" for n in range(FEATURES)]
    labels = [str(n % 2) for n in range(samples)]
    with path.open("wb") as file:
        header = ["gene", *ids] if tall else ["sample", "y", *genes]
        file.write("\t".join(header).encode() + b"\n")
        if tall:
            file.write("\t".join(["y", *labels]).encode() + b"\n")
        for name in genes if tall else map("\t".join, zip(ids, labels, strict=True)):
            cells = rng.integers(48, 58, (samples if tall else FEATURES, 7), np.uint8)
            cells[:, 0], cells[:, 2] = ord("\t"), ord(".")
            file.write(name.encode() + cells.tobytes() + b"\n")


def ours(path: Path) -> np.ndarray:
    """A corner of the matrix, so that timings do not hold on to the rest."""
    return load_dataset(DatasetSpec(path=path.name, label="y"), path.parent).X[:50, -50:].copy()


def _arrow(path: Path, *, tall: bool) -> np.ndarray:
    # Of 1 to 256 MB, these blocks are the quickest.
    blocks = csv.ReadOptions(block_size=(16 if tall else 256) << 20)
    table = csv.read_csv(path, blocks, csv.ParseOptions(delimiter="\t"))
    if tall:
        return np.array([table.column(n)[-50:] for n in range(1, 51)])
    return np.array([table.column(n)[:50] for n in range(FEATURES - 48, FEATURES + 2)]).T


def _numpy(path: Path) -> np.ndarray:
    return np.loadtxt(path, skiprows=1, usecols=range(1, FEATURES + 2))[:50, -50:].copy()


def _peak_note(path: Path) -> str:
    # Sampled, because the peak that the system reports for a child includes its parent's.
    child, peak = psutil.Popen([sys.executable, "-c", _ALONE, str(path)]), 0
    while child.poll() is None:
        peak = max(peak, child.memory_info().rss)
        time.sleep(0.005)
    if child.returncode:
        raise RuntimeError(f"reading {path} failed")
    return f"the process peaks at {peak / (8 * SAMPLES * FEATURES):.1f}× the matrix as float64"


def _row(work: str, path: Path, peers: dict[str, Timing]) -> Row:
    own = timed(lambda: ours(path))
    for peer in peers.values():
        require_equal(own.result, peer.result, 0)
    return Row(work, own, peers, target=0.5, note=_peak_note(path))


def _beside_pandas(work: str, values: np.ndarray, path: Path, **dialect: Any) -> Row:
    table = pd.DataFrame(values).add_prefix("G")
    table.insert(0, "y", np.arange(len(values)) % 2)
    table.to_csv(path, index=False, **dialect)
    own = timed(lambda: ours(path), budget_seconds=0.3)
    peer = timed(lambda: pd.read_csv(path, **dialect).to_numpy()[:50, -50:], budget_seconds=0.3)
    require_equal(own.result, peer.result)
    return Row(
        f"read and audit {len(values):,} × {values.shape[1]:,} {work}", own, {"pandas": peer}
    )


def rows() -> Iterator[Row]:
    with TemporaryDirectory() as folder:
        rng, saved = np.random.default_rng(0), Path(folder, "saved.csv")
        yield _beside_pandas("read counts", rng.poisson(30, (50, FEATURES)), saved)
        values = rng.normal(size=(5000, 200)).round(3)
        yield _beside_pandas("decimal commas", values, saved, sep=";", decimal=",")
        path, size = Path(folder, "matrix.tsv"), f"{SAMPLES:,} × {FEATURES:,}"
        write(path, SAMPLES, tall=True)
        peers = {"pyarrow": timed(lambda: _arrow(path, tall=True))}
        yield _row(f"read and audit {size}, genes in rows", path, peers)
        write(path, SAMPLES, tall=False)
        peers = {
            "pyarrow": timed(lambda: _arrow(path, tall=False)),
            "numpy": timed(lambda: _numpy(path)),
        }
        whole = _row(f"read and audit {size}, samples in rows", path, peers)
        yield whole
        write(path, SAMPLES // 10, tall=False)
        tenth = timed(lambda: ours(path))
        growth = f"ten times the rows cost {whole.ours.seconds / tenth.seconds:.1f} times as much"
        yield Row("the same with a tenth of the rows", tenth, note=growth)
