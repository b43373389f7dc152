"""What feature selectors have in common."""

from numpy.typing import ArrayLike
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from qbench.arrays import Bools, Floats
from qbench.stages.base import Stage


class Selector(SelectorMixin, Stage):
    """Keeps some of the features, as they are. `fit` sets the mask `support_` from the labels."""

    support_: Bools

    def transform(self, X: ArrayLike) -> Floats:
        return self.new_features(X)[:, self.support_]

    def _get_support_mask(self) -> Bools:
        check_is_fitted(self)
        return self.support_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags
