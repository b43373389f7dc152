"""Reading each format, and auditing a text matrix, beside library calls that only parse it."""

import sys
import time
from collections.abc import Callable, Iterator
from csv import QUOTE_NONNUMERIC
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import anndata
import numpy as np
import pandas as pd
import psutil
import rdata
from numpy.lib.recfunctions import structured_to_unstructured
from PIL import Image
from pyarrow import csv
from scipy.io import loadmat, savemat
from scipy.io.arff import loadarff

from benchmarks.harness import Row, Timing, require_equal, timed
from qbench.data.files import Options, read_table
from qbench.data.load import load_dataset
from qbench.data.spec import DatasetSpec

SAMPLES, FEATURES = 1000, 60_000
SMALL = 200, 20
_ALONE = (
    "import sys, pathlib; from qbench.data.load import DatasetSpec, load_dataset;"
    " load_dataset(DatasetSpec(path=sys.argv[1], label='y'), pathlib.Path())"
)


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
    peer = timed(
        lambda: pd.read_csv(path, **dialect).to_numpy()[:50, 1:][:, -50:], budget_seconds=0.3
    )
    require_equal(own.result, peer.result)
    return Row(
        f"read and audit {len(values):,} × {values.shape[1]:,} {work}", own, {"pandas": peer}
    )


def _write_by_gene(table: pd.DataFrame, path: Path) -> None:
    genes = table.T.add_prefix("S").rename_axis("ID_REF")
    if path.suffix == ".gct":
        sizes = f"#1.3\n{len(genes)}\t{len(table)}\t0\t0\n"
        path.write_text(sizes + genes.to_csv(sep="\t"))
    else:
        matrix = genes.to_csv(sep="\t", quoting=QUOTE_NONNUMERIC)
        titles = "\t".join(["!Sample_title", *genes.columns])
        path.write_text(f"{titles}\n!series_matrix_table_begin\n{matrix}!series_matrix_table_end\n")


def _write_arff(table: pd.DataFrame, path: Path) -> None:
    names = "".join(f"@attribute {name} numeric\n" for name in table.columns)
    path.write_text(f"@relation r\n{names}@data\n{table.to_csv(index=False, header=False)}")


def _pandas_by_gene(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, sep="\t", skiprows=2, comment="!", index_col=0).T


class Format(NamedTuple):
    ending: str
    write: Callable[[pd.DataFrame, Path], object]
    peer: str
    read: Callable[[Path], Any]
    large: tuple[int, int] = (200, 5000)


_FORMATS = {
    "gzipped CSV": Format(
        "csv.gz", lambda t, p: t.to_csv(p, index=False), "pandas", pd.read_csv, (2000, 500)
    ),
    "GCT": Format("gct", _write_by_gene, "pandas", _pandas_by_gene),
    "GEO series": Format("txt", _write_by_gene, "pandas", _pandas_by_gene),
    "ARFF": Format(
        "arff", _write_arff, "SciPy", lambda p: structured_to_unstructured(loadarff(p)[0])
    ),
    "Excel": Format(
        "xlsx",
        lambda t, p: t.to_excel(p, index=False),
        "pandas with calamine",
        lambda p: pd.read_excel(p, engine="calamine"),
        (200, 500),
    ),
    "Parquet": Format("parquet", pd.DataFrame.to_parquet, "pandas", pd.read_parquet, (2000, 500)),
    "R": Format("rds", lambda t, p: rdata.write_rds(p, t), "rdata", rdata.read_rds, (2000, 500)),
    "AnnData": Format(
        "h5ad",
        lambda t, p: anndata.AnnData(t.to_numpy()).write_h5ad(p),
        "anndata",
        lambda p: anndata.read_h5ad(p).X,
    ),
    "MATLAB, in a process of its own": Format(
        "mat",
        lambda t, p: savemat(p, {"X": t.to_numpy()}, do_compression=True),
        "SciPy",
        lambda p: loadmat(p)["X"],
    ),
}


def _reading(path: Path, peer: Callable[[Path], Any], tolerance: float) -> tuple[Timing, Timing]:
    def numbers() -> np.ndarray:
        return read_table(path, Options()).cells

    own, other = timed(numbers, budget_seconds=0.1), timed(lambda: peer(path), budget_seconds=0.1)
    # A text file's first column is kept as typed, since it may hold ids.
    require_equal(own.result[:, 1:], np.asarray(other.result)[:, 1:], tolerance)
    return own, other


def _format_row(name: str, kind: Format, folder: Path) -> Row:
    path, timings = folder / f"table.{kind.ending}", []
    for shape in SMALL, kind.large:
        values = np.random.default_rng(0).normal(size=shape).round(4)
        kind.write(pd.DataFrame(values).add_prefix("G"), path)
        timings.append(_reading(path, kind.read, 1e-10))
    small, (own, other) = timings
    note = "{} × {} takes {:.1f} ms against {:.1f}".format(
        *SMALL, *(t.seconds * 1e3 for t in small)
    )
    return Row(f"read {shape[0]:,} × {shape[1]:,}, {name}", own, {kind.peer: other}, note=note)


def _pillow(folder: Path) -> list[np.ndarray]:
    images = (Image.open(file).convert("L") for file in sorted(folder.iterdir()))
    return [np.ravel(image.resize((64, 64), Image.Resampling.BILINEAR)) / 255 for image in images]


def _images_row(folder: Path) -> Row:
    folder.mkdir()
    for number, coarse in enumerate(
        np.random.default_rng(0).integers(0, 256, (200, 16, 16), np.uint8)
    ):
        Image.fromarray(coarse).resize((512, 512)).convert("RGB").save(folder / f"{number:03}.jpg")
    own, other = _reading(folder, _pillow, 1.01 / 255)  # the peer rounds to whole levels
    return Row("read 200 JPEG images of 512 × 512", own, {"Pillow": other})


def rows() -> Iterator[Row]:
    with TemporaryDirectory() as folder:
        for name, kind in _FORMATS.items():
            yield _format_row(name, kind, Path(folder))
        yield _images_row(Path(folder, "images"))
        rng, saved = np.random.default_rng(0), Path(folder, "saved.csv")
        yield _beside_pandas("read counts", rng.poisson(30, (50, FEATURES)), saved)
        values = rng.normal(size=(5000, 200)).round(3)
        yield _beside_pandas("decimal commas", values, saved, sep=";", decimal=",")
        yield _beside_pandas("narrow rows", rng.normal(size=(200_000, 5)).round(4), saved)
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
