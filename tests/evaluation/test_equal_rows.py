"""Rows that a model cannot tell apart must tie, wherever they stand in the file."""

import numpy as np
import pytest

from qbench.evaluation.model import Model, StageSpec
from qbench.evaluation.pipeline import Fitted, Trail, links_of
from qbench.stages.base import Rows


@pytest.mark.parametrize("classifier", ["svc", "qsvc", "logistic", "nn"])
@pytest.mark.parametrize("n_classes", [2, 3])
def test_rows_that_are_equal_after_selection_get_equal_scores(classifier, n_classes):
    rng, y = np.random.default_rng(0), np.arange(80) % n_classes
    mutations = 1.3 * (rng.random((80, 14)) < 0.1 + 0.8 * (y[:, None] == 1))
    mutations[57:] = mutations[1]
    noise = rng.normal(size=(80, 2))
    rows = Rows(np.hstack([mutations, noise]), y, np.arange(80), np.arange(80))
    stages = (
        StageSpec(kind="reducer", name="anova", parameters={"n_features": 14}),
        StageSpec(kind="reducer", name="pca", parameters={"n_components": 4}),
        StageSpec(kind="classifier", name=classifier),
    )
    model = Model(name="", stages=stages)
    links = [link for links in links_of(model, model.estimators({})) for link in links]
    for stop in range(72, 81):  # BLAS treats the last few rows apart
        scores = Trail(Fitted(rows[:55], rows[55:stop])).through(links).predictions.scores
        assert len(np.unique(scores[2:], axis=0)) == 1
        assert (scores[0] != scores[2]).all()
