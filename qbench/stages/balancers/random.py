from typing import Any, ClassVar

import numpy as np
from imblearn.over_sampling import RandomOverSampler
from imblearn.under_sampling import RandomUnderSampler
from sklearn.utils import Tags

from qbench.arrays import Floats, Ints
from qbench.stages.balancers.base import Balancer


class _Picker(Balancer):
    """Picks real rows, and says which in `sample_indices_`, so that a copy keeps its group."""

    _sampler: ClassVar[Any]

    def resample(self, X: Floats, codes: Ints, wanted: Ints) -> tuple[Floats, Ints]:
        strategy = {code: wanted[code] for code in np.flatnonzero(wanted != np.bincount(codes))}
        sampler = self._sampler(sampling_strategy=strategy, random_state=self.random_state)
        sampler.fit_resample(codes[:, None], codes)
        self.sample_indices_ = sampler.sample_indices_
        return X[self.sample_indices_], codes[self.sample_indices_]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.sampler_tags.sample_indices = True
        return tags


class RandomOver(_Picker):
    """Repeat rows of each smaller class, drawn with replacement.

    Parameters
    ----------
    ratio : each class grows to at least this share of the largest
    count : or to at least this many rows
    """

    _sampler = RandomOverSampler


class RandomUnder(_Picker):
    """Drop rows of each larger class at random.

    Parameters
    ----------
    ratio : each class shrinks until the smallest is at least this share of it
    count : or to at most this many rows
    """

    _sampler = RandomUnderSampler

    def goal(self, counts: Ints) -> Ints:
        return np.minimum(counts, self.count or round(min(counts.min() / self.ratio, counts.max())))
