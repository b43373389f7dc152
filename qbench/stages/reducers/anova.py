from qbench.arrays import Floats, Ints
from qbench.stages.reducers.ranking import RankingSelector, fisher_scores


class Anova(RankingSelector):
    """Keep the features with the highest one-way ANOVA F statistic.

    F is the Fisher score times (rows − classes) / (classes − 1), so `fisher` keeps the same ones.

    Parameters
    ----------
    n_features : how many to keep
    """

    def rate(self, X: Floats, y: Ints) -> Floats:
        classes = len(self.classes_)
        return fisher_scores(X, y) * max(1, len(y) - classes) / (classes - 1)
