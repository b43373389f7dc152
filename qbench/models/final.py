"""A fitted pipeline, and its file."""

import io
import json
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from warnings import warn

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from qbench import registry
from qbench.arrays import Floats
from qbench.atomic import write_atomically
from qbench.data.shift import shift_warnings
from qbench.data.unlabelled import blank_warnings, load_unlabelled
from qbench.digest import digest
from qbench.errors import UserError
from qbench.evaluation.pipeline import classify
from qbench.forecast import Cost, Shape
from qbench.models.codec import Decoder, Encoder
from qbench.resources import require_memory
from qbench.stages.base import hook

FORMAT = 1
_INDEX = "model.json"


@dataclass(frozen=True, kw_only=True)
class FinalModel:
    """One model of a config, tuned and fitted on all its rows. Balancers have done their part."""

    about: dict[str, Any]  # its name, origin and chosen parameters, for people to read
    classes: list[str]
    recipe: dict[str, Any]  # how a file becomes its features
    registered: list[list[str]]  # the kind and name of each stage
    steps: list[BaseEstimator]
    trained_on: list[dict[str, Any]]  # each step's class counts and features, for pricing its use

    def predict_features(self, X: Floats, samples: Sequence[str] | None = None) -> pd.DataFrame:
        """`sample`, `predicted`, `score` and any probabilities, from features in training order."""
        *transformers, classifier = self.steps
        for transformer in transformers:
            X = transformer.transform(X)
        predicted, scores, probabilities = classify(classifier, X)
        columns: dict[str, Any] = {
            "sample": range(1, len(X) + 1) if samples is None else samples,
            "predicted": np.array(self.classes)[predicted],
            "score": scores,
        }
        if scores.ndim == 2:
            columns["score"] = scores[np.arange(len(scores)), predicted]
            columns |= {f"score_{c}": s for c, s in zip(self.classes, scores.T, strict=True)}
        if probabilities is not None:
            columns |= {f"p_{c}": p for c, p in zip(self.classes, probabilities.T, strict=True)}
        return pd.DataFrame(columns)

    def predict(
        self, *data: Path | str | pd.DataFrame, annotations: Sequence[Path | str] = (), **keys: str
    ) -> pd.DataFrame:
        """The same for the samples of files or of a DataFrame, whose features are matched by name.

        `keys` say how to read them, as under `dataset`: `id`, `join`, `table` and `decimal`.
        """
        frames = [each for each in data if isinstance(each, pd.DataFrame)]
        if not data or (frames and (len(data) > 1 or annotations)):
            raise UserError("predict takes files with their annotations, or one DataFrame.")
        source = frames[0] if frames else [Path(path) for path in data]
        samples, X = load_unlabelled(source, self.recipe, list(map(Path, annotations)), **keys)
        for warning in self.warnings(X, samples):
            warn(warning, stacklevel=2)
        return self.predict_features(X, samples)

    def warnings(self, X: Floats, samples: Sequence[str]) -> list[str]:
        """Why the predictions for these samples may not be trusted."""
        return shift_warnings(X, self.recipe) + blank_warnings(X, samples, self.recipe["features"])

    def remote_costs(self, rows: int) -> dict[str, Cost]:
        """What predicting so many rows would send to each paid device."""
        costs = {}
        for step, sizes in zip(self.steps, self.trained_on, strict=True):
            # Of a training and a predicting device, the latter is last.
            for device in hook(step, "devices")()[-1:]:
                if device.remote:
                    shapes = (Shape(**sizes, test_rows=count) for count in (rows, 0))
                    both, training = (hook(step, "forecast")(shape)[1] for shape in shapes)
                    if both.jobs > training.jobs:
                        costs[device.label] = both + training * -1
        return costs

    def save(self, path: Path | str) -> None:
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(Path(path), self.to_bytes())

    def to_bytes(self) -> bytes:
        """A zip archive of `model.json` and `.npy` arrays. Equal models give equal bytes."""
        encoder, steps = Encoder(), []
        for step in self.steps:
            try:
                steps.append(encoder.estimator(step))
            except UserError as error:
                raise UserError(f"{type(step).__name__} cannot be saved: {error}") from None
        index = {"format": FORMAT, **vars(self), "steps": steps, "arrays": len(encoder.arrays)}
        index["checksum"] = digest(json.loads(json.dumps(index)), encoder.arrays)
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w") as archive:
            archive.writestr(zipfile.ZipInfo(_INDEX), json.dumps(index, indent=1))
            for number, array in enumerate(encoder.arrays):
                with archive.open(zipfile.ZipInfo(f"{number}.npy"), "w", force_zip64=True) as file:
                    np.save(file, array, allow_pickle=False)
        return content.getvalue()


def is_model(path: Path) -> bool:
    return zipfile.is_zipfile(path) and (zipfile.Path(path) / _INDEX).exists()


def _read(archive: zipfile.ZipFile) -> FinalModel:
    size = sum(member.file_size for member in archive.infolist())
    require_memory(size, "this model", "It cannot be opened on this machine.")
    index = json.loads(archive.read(_INDEX))
    if (found := index["format"]) > FORMAT:
        raise UserError(
            f"it has format {found}, and this qbench reads up to {FORMAT}. Upgrade qbench."
        )
    members = (io.BytesIO(archive.read(f"{number}.npy")) for number in range(index["arrays"]))
    arrays = [np.load(member, allow_pickle=False) for member in members]
    # Compiled code trusts a model's sizes and indices, and a changed number would go unnoticed.
    if index.pop("checksum") != digest(index, arrays):
        raise UserError("it has been changed since it was saved. Fit it again.")
    del index["format"], index["arrays"]
    decoder = Decoder(arrays, [registry.load(kind, name) for kind, name in index["registered"]])
    return FinalModel(**index | {"steps": [decoder.estimator(step) for step in index["steps"]]})


def load_model(file: Path | str | io.BytesIO) -> FinalModel:
    """Open a model that `qbench fit` saved."""
    try:
        with zipfile.ZipFile(file) as archive:
            return _read(archive)
    except UserError as error:
        raise UserError(f"cannot open {file}: {error}") from None
    except OSError as error:
        raise UserError(f"cannot read {file}: {error.strerror or error}.") from None
    except Exception as error:  # damage can surface in zipfile, json, numpy or a constructor
        raise UserError(f"{file} is not a qbench model, or is damaged ({error}).") from None
