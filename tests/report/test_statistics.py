"""Each statistic against SciPy, scikit-learn, enumeration, or its definition written out."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from report.made_up import line_of, noisy, svm_on
from scipy import stats
from sklearn import metrics

from qbench.evaluation.metrics import TEN, Predictions, measure, ten_metrics
from qbench.evaluation.permutation import permuted_labels
from qbench.evaluation.resampling import Scored, intervals, metrics_of, paired_gap
from qbench.evaluation.significance import corrected_t, holm
from qbench.report.comparisons import gap_between


def one_set(y, scores, groups=None, probabilities=None):
    predicted = (scores > 0).astype(int) if scores.ndim == 1 else scores.argmax(axis=1)
    groups = np.arange(len(y)) if groups is None else groups
    return [[Scored(groups, Predictions(y, predicted, scores, probabilities))]]


def measured(passes):
    return measure(passes[0][0].predictions)


def gap(ours, theirs, metric):
    return paired_gap(ours, theirs, metric, measured(ours)[metric] - measured(theirs)[metric])


def test_corrected_t_worked_example():
    # Mean 0.1, s² = 0.025, so t = 0.1 / √((1/5 + 1/4) × 0.025) = 0.9428 with 4 degrees of freedom.
    found = corrected_t(np.array([0.1, 0.3, -0.1, 0.2, 0.0]), 1 / 5)
    assert found.p == pytest.approx(2 * stats.t.sf(0.942809, 4), abs=1e-6)
    assert (found.low, found.high) == pytest.approx((0.1 - 0.294486, 0.1 + 0.294486), abs=1e-6)
    assert found.threshold(0.05) == pytest.approx(0.294486, abs=1e-6)


@pytest.mark.parametrize(
    ("evaluation", "inflation"),
    [
        ({"folds": 5}, 1 / 5 + 1 / 4),
        ({"folds": 4, "repeats": 3}, 1 / 4 + 1 / 3),
        ({"holdout": 0.25, "repeats": 3}, 1 / 3 + 1 / 3),
        ({"holdout": 20, "repeats": 10}, 1 / 4 + 1 / 3),
    ],
)
def test_corrected_t_is_the_paired_t_with_a_wider_variance(evaluation, inflation):
    y = np.arange(80) % 2
    lines = [line_of("Q", y, noisy(y, 1.5, seed), **evaluation) for seed in (0, 1)]
    ours, theirs = (
        [metrics.matthews_corrcoef(y[f.rows], f.predictions.predicted) for f in line.fits]
        for line in lines
    )
    t = stats.ttest_rel(ours, theirs).statistic / np.sqrt(inflation * len(ours))
    assert gap_between(*lines, "mcc").p == pytest.approx(2 * stats.t.sf(abs(t), len(ours) - 1))


def test_leave_one_out_doubles_the_variance():
    y = np.arange(40) % 2
    ours, theirs = noisy(y, 2, 0), noisy(y, 1, 1)
    found = gap_between(*(line_of("Q", y, s, folds="loo") for s in (ours, theirs)), "auc")
    assert found.error**2 == pytest.approx(
        2 * ([1, -1] @ delong_covariance(y, ours, theirs) @ [1, -1])
    )


def test_holm_worked_example():
    assert holm(np.array([0.01, 0.04, 0.03, 0.005])) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert holm(np.array([np.nan, 0.02, 0.9])) == pytest.approx([np.nan, 0.06, 1], nan_ok=True)


@given(
    st.integers(2, 4).flatmap(lambda k: st.lists(st.integers(0, 3), min_size=k * k, max_size=k * k))
)
def test_metrics_of_many_matrices_equal_those_of_one(cells):
    counts = np.reshape(cells, (int(len(cells) ** 0.5), -1))
    counts[0, 0] += 1
    found = {name: float(value) for name, value in metrics_of(counts[None] * 1.0).items()}
    assert found == pytest.approx(ten_metrics(counts), nan_ok=True)


@given(st.integers(0, 99), st.integers(10, 400))
def test_mcnemar_is_the_exact_binomial_test(seed, rows):
    y = np.arange(rows) % 2
    ours, theirs = noisy(y, 2, seed), noisy(y, 1, seed + 100)
    right, other = (ours > 0) == y, (theirs > 0) == y
    expected = stats.binomtest((right & ~other).sum(), max((right != other).sum(), 1)).pvalue
    assert gap(one_set(y, ours), one_set(y, theirs), "acc").p == pytest.approx(expected)


@pytest.mark.parametrize("k", [2, 3])
def test_mcnemar_by_group_equals_enumeration(k):
    rng = np.random.default_rng(k)
    y, groups = np.arange(21) % k, np.arange(21) // 3
    ours, theirs = (rng.normal(size=(21, k)) + shift * np.eye(k)[y] for shift in (2, 0.5))
    a, b = ours.argmax(axis=1), theirs.argmax(axis=1)
    mcc = metrics.matthews_corrcoef
    gaps = [
        abs(mcc(y, np.where(swapped, b, a)) - mcc(y, np.where(swapped, a, b)))
        for swapped in np.array(list(product([False, True], repeat=7)))[:64, groups]
    ]
    if k == 2:
        ours, theirs = ours @ [-1, 1], theirs @ [-1, 1]
    found = gap(one_set(y, ours, groups), one_set(y, theirs, groups), "mcc")
    assert found.p == pytest.approx(np.mean(np.array(gaps) >= gaps[0] - 1e-9))


def test_mcnemar_samples_when_groups_are_too_varied_to_enumerate():
    y, groups = np.arange(600) % 2, np.arange(600) // 10
    ours, theirs = noisy(y, 1.2, 0), noisy(y, 1, 1)
    by_group = np.bincount(groups, ((ours > 0) == y) * 1.0 - ((theirs > 0) == y))
    expected = stats.permutation_test((by_group,), np.sum, permutation_type="samples", rng=0).pvalue
    found = gap(one_set(y, ours, groups), one_set(y, theirs, groups), "acc")
    assert found.p == pytest.approx(expected, abs=0.03)


def delong_covariance(y, *models):
    """DeLong's, from every pair of rows."""
    wins = np.array([(np.sign(s[y == 1, None] - s[y == 0]) + 1) / 2 for s in models])
    return np.cov(wins.mean(axis=2)) / wins.shape[1] + np.cov(wins.mean(axis=1)) / wins.shape[2]


@given(st.integers(0, 999))
def test_delong_equals_its_definition(seed):
    y = (np.arange(45) % 3 == 0).astype(int)
    ours, theirs = noisy(y, 1, seed).round(1), noisy(y, 0.5, seed + 1).round()
    difference = metrics.roc_auc_score(y, ours) - metrics.roc_auc_score(y, theirs)
    error = np.sqrt([1, -1] @ delong_covariance(y, ours, theirs) @ [1, -1])
    found = gap(one_set(y, ours), one_set(y, theirs), "auc")
    assert found.p == pytest.approx(2 * stats.norm.sf(abs(difference) / error))
    assert (found.low, found.high) == pytest.approx(stats.norm.interval(0.95, difference, error))


def test_auc_interval_is_delongs_on_the_logit_scale():
    y = np.arange(60) % 2
    scores = noisy(y, 1, 0)
    auc, error = metrics.roc_auc_score(y, scores), np.sqrt(delong_covariance(y, scores))
    logits = stats.norm.interval(0.95, np.log(auc / (1 - auc)), error / auc / (1 - auc))
    passes = one_set(y, scores)
    assert intervals(passes, measured(passes))["auc"] == pytest.approx(stats.logistic.cdf(logits))


def test_a_loss_is_compared_by_the_paired_z_test():
    y = np.arange(50) % 2
    chances = [stats.logistic.cdf(noisy(y, 2, seed)) for seed in (0, 1)]
    sets = [one_set(y, p - 0.5, probabilities=np.c_[1 - p, p]) for p in chances]
    for metric, loss in (
        ("brier", lambda p: (p - y) ** 2),
        ("log_loss", lambda p: -np.log(abs(1 - y - p))),
    ):
        z = stats.ttest_rel(*map(loss, chances)).statistic
        assert gap(*sets, metric).p == pytest.approx(2 * stats.norm.sf(abs(z)))


@pytest.mark.parametrize(("right", "wrong"), [(40, 10), (13, 1), (14, 0)])
def test_a_proportions_interval_is_jeffreys(right, wrong):
    y = np.repeat([1, 1, 0], [right, wrong, 20])
    passes = one_set(y, np.repeat([1.0, -1, -1], [right, wrong, 20]))
    expected = stats.beta.interval(0.95, right + 0.5, wrong + 0.5)
    assert intervals(passes, measured(passes))["tpr"] == pytest.approx(expected, abs=0.015)


def test_intervals_agree_with_scipys_bootstrap():
    y = (np.arange(400) % 3 == 0).astype(int)
    scores = noisy(y, 1.5, 0)
    passes = one_set(y, scores)

    def mcc(truth, called, axis):  # the correlation of two binary variables
        return stats.pearsonr(truth, called, axis=axis).statistic

    data = y * 1.0, (scores > 0) * 1.0
    expected = stats.bootstrap(data, mcc, paired=True, n_resamples=2000, method="percentile", rng=0)
    found = intervals(passes, measured(passes))["mcc"]
    assert found == pytest.approx(tuple(expected.confidence_interval), abs=0.012)


@pytest.mark.slow
def test_cross_validated_intervals_cover_the_expected_score():
    y = (np.arange(80) % 5 < 2).astype(int)
    cohorts = np.random.default_rng(0).normal(size=(400, 80, 4)) + 0.6 * y[:, None]
    lines = [line_of("SVC", y, svm_on(X, y), seed=seed) for seed, X in enumerate(cohorts)]
    for metric in "mcc", "acc", "auc":
        expected = np.mean([line.means[metric] for line in lines])
        low, high = np.transpose([line.intervals[metric] for line in lines])
        assert 0.93 <= np.mean((low <= expected) & (expected <= high)) <= 0.99


def test_copies_within_a_group_are_no_new_evidence():
    y = np.arange(100) % 2
    ours, theirs, groups = noisy(y, 1.5, 0), noisy(y, 1, 1), np.arange(100).repeat(4)
    once = [one_set(y, scores) for scores in (ours, theirs)]
    copied = [one_set(y[groups], scores[groups], groups) for scores in (ours, theirs)]
    for metric in "mcc", "auc":
        assert gap(*copied, metric).p == pytest.approx(gap(*once, metric).p)
        expected = intervals(once[0], measured(once[0]))[metric]
        assert intervals(copied[0], measured(copied[0]))[metric] == pytest.approx(
            expected, abs=0.02
        )


@given(
    st.integers(0, 999), st.integers(2, 3), st.sampled_from([{}, {"repeats": 2}, {"folds": "loo"}])
)
def test_an_interval_holds_its_mean_and_stays_in_range(seed, k, evaluation):
    y = np.arange(18) % k
    scores = np.random.default_rng(seed).normal(size=(18, k)) + seed % 5 * np.eye(k)[y]
    line = line_of("Q", y, scores @ [-1, 1] if k == 2 else scores, **evaluation)
    for name in TEN:
        low, high = line.intervals[name]
        assert (
            np.isnan(line.means[name]) or -(name == "mcc") <= low <= line.means[name] <= high <= 1
        )


@given(
    st.lists(st.tuples(*[st.integers(0, n) for n in (2, 12, 1)]), min_size=1), st.integers(0, 99)
)
def test_permuted_labels_keep_what_groups_and_batches_reveal(rows, seed):
    y, groups, sites = np.transpose(rows)
    shuffled = permuted_labels(y, groups, [f"site {site}" for site in sites], seed)

    def summary(labels):
        found = []
        for group in np.unique(groups):
            own = groups == group
            if len(set(labels[own])) == 1:
                found.append(f"{labels[own][0]} in {sorted(set(sites[own]))}")
            else:
                found.append(f"{group}: {sorted(zip(sites[own], labels[own], strict=True))}")
        return sorted(found)

    assert summary(shuffled) == summary(y)


def test_permuted_labels_reach_every_arrangement_equally():
    y, groups = np.array([0, 0, 1, 1, 0, 1]), np.array([0, 0, 1, 2, 3, 3])
    drawn = [permuted_labels(y, groups, None, seed) for seed in range(600)]
    counts = np.unique(drawn, axis=0, return_counts=True)[1]
    assert len(counts) == 3 * 2
    assert stats.chisquare(counts).pvalue > 0.01
