import pytest

from qbench.data.load import load_dataset
from qbench.data.spec import DatasetSpec


@pytest.fixture
def load(workdir):
    """Load a table, some text or bytes, or the files that `path` names. The label is `y`."""

    def load(content=None, choices=(None,), name="data.csv", **keys):
        if hasattr(content, "to_csv"):
            content = content.to_csv(index=False)
        if content is not None:
            (workdir / name).write_bytes(content.encode() if isinstance(content, str) else content)
        spec = DatasetSpec(**{"path": name, "label": "y"} | keys)
        return load_dataset(spec, workdir, choices)

    return load


@pytest.fixture
def found():
    """A dataset's findings, by code."""
    return lambda dataset: {finding.code: finding for finding in dataset.findings}
