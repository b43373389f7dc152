import numpy as np
from imblearn import over_sampling

from qbench.arrays import Floats, Ints
from qbench.stages.balancers.smote import SMOTE


class ADASYN(SMOTE):
    """SMOTE that adds most where a class is hardest to learn (He et al. 2008).

    A row's share of the new rows is proportional to its neighbours from other classes. The shares
    are rounded, so a surplus is thinned evenly and a shortfall is made up by plain SMOTE.

    Parameters
    ----------
    ratio : each class grows to at least this share of the largest
    count : or to at least this many rows
    k_neighbors : neighbours to judge by and to draw from; fewer where a class is too small
    """

    def new_rows(self, X: Floats, member: Ints, missing: int, neighbours: int) -> list[Floats]:
        try:
            made = self.made_by(over_sampling.ADASYN, X, member, missing, n_neighbors=neighbours)
        except RuntimeError:
            self.notes_.append("no row had a neighbour of another class, so plain SMOTE was used")
            made = X[:0]
        except ValueError:
            self.notes_.append("every row's share rounded to zero, so plain SMOTE was used")
            made = X[:0]
        if (short := missing - made.shape[0]) > 0:
            return [made, *super().new_rows(X, member, short, neighbours)]
        return [made[np.arange(missing) * made.shape[0] // missing]]
