"""From a dataset's keys to a Dataset."""

from collections.abc import Collection
from pathlib import Path

import numpy as np
import pandas as pd

from qbench.data import catalogue
from qbench.data.dataset import Dataset, FeatureChoice
from qbench.data.spec import DatasetSpec
from qbench.errors import UserError, unknown


def load_dataset(
    spec: DatasetSpec, folder: Path, choices: Collection[FeatureChoice] = (None,)
) -> Dataset:
    """Read a cohort. Paths are relative to `folder`; `choices` are the models' `features`."""
    entry = catalogue.entry(spec.name) if spec.name else None
    if entry:
        spec = DatasetSpec(**entry.dataset | spec.model_dump(exclude_unset=True))
    if spec.path is None:
        from sklearn.datasets import load_breast_cancer

        bundle = load_breast_cancer(as_frame=True)
        table = bundle.data.assign(diagnosis=bundle.target_names[bundle.target])
    else:
        path = catalogue.fetch(spec.path, entry.files[spec.path]) if entry else folder / spec.path
        table = pd.read_csv(path, dtype={spec.label: str})
    if spec.label not in table:
        raise UserError(unknown("column", spec.label, table.columns), key=("label",))
    labels = table.pop(spec.label)
    classes = sorted(labels.unique(), key=lambda label: (label == spec.positive, label))
    samples = pd.Series(np.arange(1, len(table) + 1)).astype(str)
    if spec.id or not pd.api.types.is_numeric_dtype(table.iloc[:, 0]):
        samples = table.pop(spec.id or table.columns[0]).astype(str)
    keys = samples.str.replace(r"^(TCGA.\w\w.\w{4}).*", r"\1", regex=True)
    if spec.group:
        keys = samples.index if spec.group == "none" else table.pop(spec.group)
    return Dataset(
        name=spec.name or str(spec.path),
        X=table.to_numpy(float),
        y=labels.map(classes.index).to_numpy(),
        classes=tuple(classes),
        features=tuple(table.columns),
        samples=tuple(samples),
        groups=pd.factorize(keys)[0],
        caveat=entry.caveat if entry else "",
    )
