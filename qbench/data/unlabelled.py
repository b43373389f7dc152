"""A new cohort for a saved model."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from qbench.arrays import Floats
from qbench.data.assemble import read_cohort
from qbench.data.encoding import Encoding
from qbench.data.spec import DatasetSpec


def load_unlabelled(
    paths: Sequence[Path], recipe: Mapping[str, Any], annotations: Sequence[Path] = (), **keys: Any
) -> tuple[list[str], Floats]:
    """Sample ids, and the features of `Dataset.recipe`, found by name in either orientation.

    `keys` are `dataset` keys that say how to read the files, such as `id`, `table` or `decimal`.
    """
    known = {"missing": recipe["missing"], "image_size": recipe["image_size"]}
    spec = DatasetSpec(**{key: value for key, value in (known | keys).items() if value})
    encoding = Encoding(recipe["features"], recipe["levels"], spec.missing)
    cohort = read_cohort(
        list(map(Path, paths)), list(map(Path, annotations)), spec, set(encoding.sources())
    )
    encoding.require_same_order(cohort)
    samples = cohort.samples
    if not spec.id and recipe["id"] and (place := cohort.columns.place(recipe["id"])) >= 0:
        samples = cohort.text(place)
    return samples, encoding.matrix(cohort)
