"""A cohort, ready to be split."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from qbench.arrays import Floats, Ints
from qbench.digest import digest

FeatureChoice = tuple[str, ...] | None  # a model's `features`; None is the dataset's own


@dataclass(frozen=True, kw_only=True)
class Finding:
    """Something that the audit saw, in a sentence for the user."""

    code: str
    text: str
    warning: bool = False  # only the user can judge it, so it is repeated beside the results
    remedy: str = ""  # a `preprocess` step after which it no longer holds


@dataclass(frozen=True, kw_only=True, eq=False)
class Dataset:
    name: str
    X: Floats  # (rows, features), with NaN for blanks
    y: Ints  # indices into `classes`
    classes: tuple[str, ...]  # the user's labels; of two, the positive one is last
    features: tuple[str, ...]
    samples: tuple[str, ...]
    groups: Ints  # rows with one number never straddle a split
    batches: tuple[str, ...] | None = None
    test: "Dataset | None" = None  # a separate cohort, with the same classes and features
    columns_of: Mapping[FeatureChoice, Ints] = field(default_factory=dict)
    findings: tuple[Finding, ...] = ()
    caveat: str = ""  # must stand wherever a result does, as for a stand-in
    recipe: Mapping[str, Any] = field(default_factory=dict)  # JSON, for `load_unlabelled`

    def narrowed(self, choice: FeatureChoice) -> "Dataset":
        """The same rows and groups, with only the columns that a model asks for."""
        if (columns := self.columns_of.get(choice)) is None:
            return self
        features = tuple(self.features[column] for column in columns)
        test = self.test and replace(self.test, X=self.test.X[:, columns], features=features)
        recipe = {**self.recipe, "features": list(features)}
        X = self.X[:, columns]
        return replace(self, X=X, features=features, test=test, columns_of={}, recipe=recipe)

    @cached_property
    def digest(self) -> str:
        """Changes with anything that could change a stored result."""
        return digest(self.X, self.y, self.groups, self.features, self.test and self.test.digest)

    def summary(self) -> dict[str, Any]:
        """All that a report needs to know about the data."""
        return {
            "name": self.name,
            "hash": self.digest,
            "classes": self.classes,
            "class_counts": np.bincount(self.y, minlength=len(self.classes)).tolist(),
            "n_features": len(self.columns_of.get(None, self.features)),
            "samples": self.samples,
            "groups": self.groups.tolist(),
            "batches": self.batches,
            "findings": [vars(finding) for finding in self.findings],
            "caveat": self.caveat,
            "test": self.test and self.test.summary(),
        }
