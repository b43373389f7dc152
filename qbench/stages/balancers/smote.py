from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from imblearn import over_sampling
from scipy import sparse

from qbench.arrays import Floats, Ints
from qbench.parameters import Count
from qbench.stages.balancers.base import Balancer


@dataclass(eq=False, repr=False)
class SMOTE(Balancer):
    """Add rows between neighbours of each smaller class (Chawla et al. 2002).

    A new row is x + u (x′ − x), for a row x of the class, one of its neighbours x′ in that class,
    and u uniform on (0, 1). A class of one row is copied.

    Parameters
    ----------
    ratio : each class grows to at least this share of the largest
    count : or to at least this many rows
    k_neighbors : neighbours to draw from; fewer are used where a class is too small
    """

    k_neighbors: Count = 5

    def resample(self, X: Floats, codes: Ints, wanted: Ints) -> tuple[Floats, Ints]:
        counts, parts = np.bincount(codes), [X]
        for code in np.flatnonzero(wanted > counts):
            missing = int(wanted[code] - counts[code])
            neighbours = int(min(self.k_neighbors, counts[code] - 1))
            if not neighbours:
                self.notes_.append("copied the only row of a class")
                parts.append(X[np.repeat(np.flatnonzero(codes == code), missing)])
                continue
            if neighbours < self.k_neighbors:
                self.notes_.append(f"used {neighbours} neighbour{'s' * (neighbours > 1)}")
            parts += self.new_rows(X, (codes == code).astype(int), missing, neighbours)
        stack = sparse.vstack if sparse.issparse(X) else np.vstack
        return stack(parts), np.append(codes, np.repeat(np.arange(len(counts)), wanted - counts))

    def new_rows(self, X: Floats, member: Ints, missing: int, neighbours: int) -> list[Floats]:
        """Batches of `missing` rows in all, for the class whose `member` is 1."""
        # The other classes play no part, but the library wants to see a row of one.
        seen = np.append(np.flatnonzero(member), member.argmin())
        X, member = X[seen], member[seen]
        return [self.made_by(over_sampling.SMOTE, X, member, missing, k_neighbors=neighbours)]

    def made_by(self, maker: Any, X: Floats, member: Ints, missing: int, **options: Any) -> Floats:
        """The rows that one of imbalanced-learn's over-samplers adds."""
        strategy = {1: int(member.sum()) + missing}
        sampler = maker(sampling_strategy=strategy, random_state=self.random_state, **options)
        return sampler.fit_resample(X, member)[0][len(member) :]


@dataclass(eq=False, repr=False)
class BorderlineSMOTE(SMOTE):
    """SMOTE from the rows at a class's border alone (Han et al. 2005).

    A row is at the border if half or more, but not all, of its nearest rows are of other classes.
    A class without such a row gets plain SMOTE.

    Parameters
    ----------
    ratio : each class grows to at least this share of the largest
    count : or to at least this many rows
    k_neighbors : neighbours to draw from; fewer are used where a class is too small
    m_neighbors : nearest rows that decide whether a row is at the border
    kind : `borderline-2` also steps up to half way towards neighbours of other classes
    """

    m_neighbors: Count = 10
    kind: Literal["borderline-1", "borderline-2"] = "borderline-1"

    def new_rows(self, X: Floats, member: Ints, missing: int, neighbours: int) -> list[Floats]:
        judges = min(self.m_neighbors, len(member) - 1)
        options = {"k_neighbors": neighbours, "m_neighbors": judges, "kind": self.kind}
        made = self.made_by(over_sampling.BorderlineSMOTE, X, member, missing, **options)
        if made.shape[0]:
            return [made]
        self.notes_.append("no row was at the border, so plain SMOTE was used")
        return super().new_rows(X, member, missing, neighbours)
