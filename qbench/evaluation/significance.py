"""Tests of the gap between two models, and the correction for making many."""

from dataclasses import dataclass
from math import inf, nan, sqrt
from typing import Self

import numpy as np
from scipy.special import stdtr, stdtrit

from qbench.arrays import Floats

LEVEL = 0.05
NEGLIGIBLE = 1e-12  # scores closer than this differ by rounding alone
# In cross-validation every scored row also trains the other fits. This widens an error that takes
# the rows for one test set, by the factor that `corrected_t` reaches with many folds.
OVERLAP = sqrt(2)


@dataclass(frozen=True, kw_only=True)
class Gap:
    """One model's score less another's, with a 95% interval and a two-sided p."""

    test: str = ""
    difference: float = nan
    low: float = nan
    high: float = nan
    p: float = nan
    error: float = nan  # the standard error
    freedom: float = inf

    @classmethod
    def of(cls, test: str, difference: float, error: float, freedom: float = inf) -> Self:
        """By Student's t, which with infinite degrees of freedom is the normal distribution."""
        if not error > NEGLIGIBLE:
            return cls(test=test, difference=difference, p=1.0 if difference == 0 else nan)
        reach = error * stdtrit(freedom, 1 - LEVEL / 2)
        return cls(
            test=test,
            difference=difference,
            low=difference - reach,
            high=difference + reach,
            p=2 * stdtr(freedom, -abs(difference) / error),
            error=error,
            freedom=freedom,
        )

    def threshold(self, level: float) -> float:
        """The smallest difference that would have given p below `level`."""
        found = self.error * stdtrit(self.freedom, 1 - level / 2)
        # An exact test is discrete, so the normal threshold may fall on the wrong side of it.
        return float((np.minimum if self.p < level else np.maximum)(found, abs(self.difference)))


def corrected_t(differences: Floats, test_share: float) -> Gap:
    """The paired t-test over splits that each score `test_share` of the rows.

    Nadeau and Bengio (2003) widen the variance of J splits to (1/J + n_test/n_train) s². Here the
    first term stops falling once every row has been scored, since repeats add no new rows.
    """
    splits = len(differences)
    inflation = max(1 / splits, test_share) + test_share / (1 - test_share)
    error = sqrt(inflation * differences.var(ddof=1))
    return Gap.of("corrected t", float(differences.mean()), error, splits - 1)


def holm(p: Floats) -> Floats:
    """Holm's adjusted p-values. A NaN counts as a test that was made, and stays NaN."""
    order, adjusted = np.argsort(p), np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(adjusted, 1)
