from dataclasses import replace

import numpy as np
from imblearn import over_sampling
from numpy.typing import ArrayLike

from qbench.arrays import Floats
from qbench.forecast import Cost, Shape
from qbench.parameters import Count, Seed
from qbench.stages.base import Stage


class SMOTE(Stage):
    """Add rows between neighbours of each smaller class (Chawla et al. 2002).

    Parameters
    ----------
    k_neighbors : neighbours to draw from; fewer are used where a class is too small
    """

    def __init__(self, k_neighbors: Count = 5, random_state: Seed = None) -> None:
        self.k_neighbors = k_neighbors
        self.random_state = random_state

    def fit_resample(self, X: ArrayLike, y: ArrayLike) -> tuple[Floats, np.ndarray]:
        features, codes = self.training_rows(X, y)
        neighbours = int(min(self.k_neighbors, np.bincount(codes).min() - 1))
        self.notes_ = [f"used {neighbours} neighbours"] if neighbours < self.k_neighbors else []
        sampler = over_sampling.SMOTE(k_neighbors=neighbours, random_state=self.random_state)
        features, codes = sampler.fit_resample(features, codes)
        return features, self.classes_[codes]

    def forecast(self, shape: Shape) -> tuple[Shape, Cost]:
        counts = (max(shape.class_counts),) * len(shape.class_counts)
        return replace(shape, class_counts=counts), Cost(seconds=2e-3)
