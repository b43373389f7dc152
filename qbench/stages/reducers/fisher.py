from qbench.arrays import Floats, Ints
from qbench.stages.reducers.ranking import RankingSelector, fisher_scores


class Fisher(RankingSelector):
    """Keep the features whose class means lie furthest apart for their spread.

    The score is Σ n_c (μ_c − μ)² / Σ n_c σ_c² over the classes c, as in Jain et al. 2018.

    Parameters
    ----------
    n_features : how many to keep
    """

    def rate(self, X: Floats, y: Ints) -> Floats:
        return fisher_scores(X, y)
