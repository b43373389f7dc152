"""Downloads, against a server on loopback, and the real files."""

import hashlib
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

from qbench.data import catalogue
from qbench.data.load import load_dataset
from qbench.data.spec import DatasetSpec
from qbench.errors import UserError

CONTENT = b"a,y\n1.5,0\n2.5,1\n"


def named(name, **keys):
    return load_dataset(DatasetSpec(name=name, **keys), Path())


@pytest.fixture
def server(workdir, monkeypatch):
    """Serves `site/toy (1).csv`, which is the catalogue's only entry, `toy`."""
    (site := workdir / "site").mkdir()
    (site / "toy (1).csv").write_bytes(CONTENT)
    server = ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=site)
    )
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    (workdir / "toy.sha256").write_text(f"{hashlib.sha256(CONTENT).hexdigest()}  toy (1).csv\n")
    folder = {"url": f"http://127.0.0.1:{server.server_port}", "checksums": "toy.sha256"}
    dataset = {"path": "toy/toy (1).csv", "label": "y"}
    entry = {"summary": "", "caveat": "Made up.", "folders": {"toy": folder}, "dataset": dataset}
    (workdir / "toy.yaml").write_text(yaml.safe_dump(entry))
    monkeypatch.setattr(catalogue, "_ENTRIES", workdir)
    monkeypatch.setattr("pooch.os_cache", lambda name: workdir / "cache")
    monkeypatch.delenv("QBENCH_DATA", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    catalogue.entry.cache_clear()
    yield server
    stop(server)
    catalogue.entry.cache_clear()


def stop(server):
    server.shutdown()
    server.server_close()


def test_a_download_is_kept_and_mended(server, workdir):
    assert named("toy").X.tolist() == [[1.5], [2.5]]
    (workdir / "cache/toy/toy (1).csv").write_bytes(CONTENT[:9])
    assert named("toy").caveat == "Made up."
    stop(server)
    assert named("toy").X.tolist() == [[1.5], [2.5]]


def test_other_content_is_refused_and_not_kept(server, workdir):
    (workdir / "site/toy (1).csv").write_text("<html>Please log in</html>")
    with pytest.raises(UserError, match="SHA-256 differs"):
        named("toy")
    assert not list((workdir / "cache/toy").iterdir())


def test_a_failed_download_says_what_to_do(server, workdir):
    (workdir / "site/toy (1).csv").unlink()
    with pytest.raises(UserError, match="answers 404"):
        named("toy")
    stop(server)
    with pytest.raises(UserError, match=r"Are you offline\?.* set QBENCH_DATA"):
        named("toy")


def test_the_users_own_copy_is_checked_too(server, workdir, monkeypatch):
    stop(server)
    monkeypatch.setenv("QBENCH_DATA", str(workdir))
    (workdir / "site").rename(workdir / "toy")
    assert len(named("toy").y) == 2
    (workdir / "toy/toy (1).csv").write_bytes(CONTENT + b"3.5,1\n")
    with pytest.raises(UserError, match="differs from the catalogue's file"):
        named("toy")


def test_the_bundled_data_has_malignant_as_positive():
    dataset = named("breast_cancer")
    assert (dataset.classes, np.bincount(dataset.y).tolist()) == (
        ("benign", "malignant"),
        [357, 212],
    )


@pytest.mark.parametrize(
    ("name", "counts", "features", "groups"),
    [
        ("ccrcc_mirna", [72, 170], 4, 189),
        ("ccrcc_mrna", [424, 78], 48, 502),
        ("ccrcc_mirna_metastasis", [140, 34], 14, 173),
        ("colon", [22, 40], 2000, 62),
        ("breast_tcga", [111, 776], 260, 792),
        ("lung", [139, 21], 1543, 160),
        ("kirc_xena", [169, 40], 626, 209),
        ("leukemia", [27, 11], 7129, 38),
        ("srbct", [11, 29, 18, 25], 2308, 83),
    ],
)
def test_each_entry_loads(real_data, name, counts, features, groups):
    dataset = named(name)
    assert np.bincount(dataset.y).tolist() == counts
    assert (len(dataset.features), len(set(dataset.groups))) == (features, groups)


def test_values_equal_those_of_other_readers(real_data):
    colon = pd.read_csv(real_data / "colon/colon_alon.csv.gz")
    np.testing.assert_allclose(named("colon").X, colon.iloc[:, 2:])
    xena = pd.read_table(real_data / "kirc_xena/miRNA_HiSeq_gene.gz", index_col=0)
    dataset = named("kirc_xena")
    np.testing.assert_allclose(dataset.X, xena.loc[list(dataset.features), list(dataset.samples)].T)


TISSUES = ["Liver Non-Tumor Tissue", "Liver Tumor Tissue"]
FORMATS = [
    (
        "GSE14520-GPL571_series_matrix.txt.gz",
        {"label": "Tissue", "classes": TISSUES, "positive": TISSUES[1]},
        [19, 22],
        22268,
    ),
    ("GSE42872_series_matrix.txt.gz", {"label": "title"}, [1] * 6, 33296),
    ("Leukemia_hgu95av2.gct", {"positive": "AML"}, [24, 24], 12564),
    ("colon.mat", {"label": "Y", "positive": "-1"}, [22, 40], 2000),
    (
        "data_rppa_zscores.txt",
        {
            "annotations": ["data_clinical_sample.txt", "data_clinical_patient.txt"],
            "label": "PATH_M_STAGE",
            "classes": ["M0", "M1"],
            "positive": "M1",
        },
        [360, 75],
        191,
    ),
]


@pytest.mark.parametrize(("path", "keys", "counts", "features"), FORMATS)
def test_files_as_their_providers_write_them(real_data, path, keys, counts, features):
    dataset = load_dataset(DatasetSpec(path=path, **keys), real_data / "formats")
    assert (np.bincount(dataset.y).tolist(), len(dataset.features)) == (counts, features)


def test_single_cells_and_an_empty_series(real_data):
    with pytest.raises(UserError, match="the series has no values in it"):
        load_dataset(DatasetSpec(path="formats/GSE99709_series_matrix.txt.gz"), real_data)
    pytest.importorskip("anndata")
    spec = DatasetSpec(path="formats/10x_pbmc68k_reduced.h5ad", label="bulk_labels")
    assert load_dataset(spec, real_data).X.shape == (700, 765)


def test_no_mri_image_is_on_two_sides(real_data, found):
    dataset = named("brain_mri")

    def contents(side):
        return [(real_data / "brain_mri" / sample).read_bytes() for sample in side.samples]

    assert set(contents(dataset)).isdisjoint(contents(dataset.test))
    assert len(set(zip(contents(dataset), dataset.groups, strict=True))) == len(
        set(contents(dataset))
    )
    overlap = found(dataset)["shared_patients"].text
    assert "of Testing" in overlap and "of Training" in overlap
    assert found(dataset)["image_size"].warning and len(dataset.test.y) == 80
