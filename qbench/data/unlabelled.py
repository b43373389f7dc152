"""A new cohort for a saved model."""

from collections.abc import Mapping, Sequence
from itertools import compress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from qbench.arrays import Floats
from qbench.data.assemble import cohort_of, read_cohort
from qbench.data.encoding import Encoding
from qbench.data.spec import DatasetSpec
from qbench.data.table import Table
from qbench.data.words import counted
from qbench.errors import listing

if TYPE_CHECKING:
    import pandas as pd

_MOSTLY = 0.75  # of a sample's features
_FEWEST_SAMPLES = 10  # in fewer, a feature is often blank throughout by chance


def load_unlabelled(
    data: "Sequence[Path] | pd.DataFrame",
    recipe: Mapping[str, Any],
    annotations: Sequence[Path] = (),
    **keys: Any,
) -> tuple[list[str], Floats]:
    """Sample ids, and the features of `Dataset.recipe`, found by name in either orientation.

    `keys` are `dataset` keys that say how to read the files, such as `id`, `table` or `decimal`.
    """
    known = {"missing": recipe["missing"], "image_size": recipe["image_size"]}
    spec = DatasetSpec(**{key: value for key, value in (known | keys).items() if value})
    encoding = Encoding(recipe["features"], recipe["levels"], spec.missing)
    wanted = set(encoding.sources())
    if isinstance(data, Sequence):
        cohort = read_cohort(list(map(Path, data)), list(map(Path, annotations)), spec, wanted)
    else:
        cohort = cohort_of("the DataFrame", Table.of_frame(data), spec, wanted, [])
    encoding.require_same_order(cohort)
    samples = cohort.samples
    if not spec.id and recipe["id"] and (place := cohort.columns.place(recipe["id"])) >= 0:
        samples = cohort.text(place)
    return samples, encoding.matrix(cohort)


def blank_warnings(X: Floats, samples: Sequence[str], features: Sequence[str]) -> list[str]:
    """Imputation gives any sample a score, even one of which nothing is known."""
    blank, warnings = np.isnan(X), []
    if rows := list(compress(samples, blank.mean(axis=1) > _MOSTLY)):
        warnings.append(
            f"Most features are blank in {counted(len(rows), 'sample')}, whose scores say little:"
            f" {listing(rows)}."
        )
    elif len(X) >= _FEWEST_SAMPLES and (columns := list(compress(features, blank.min(axis=0)))):
        warnings.append(f"Blank in every sample, and imputed: {listing(map(repr, columns))}.")
    return warnings
