from dataclasses import replace

import numpy as np
import pytest
from report.made_up import line_of, noisy, two_svms

from qbench.report import tables
from qbench.report.analysis import Analysis

Y = np.arange(200) % 2
STRONG, ALSO_STRONG, WEAK = noisy(Y, 3, 0), noisy(Y, 3, 1), noisy(Y, 0.3, 2)
CONSTANT = np.full(len(Y), -1.0)


def analysed(models, **options):
    return Analysis("", [line_of(name, Y, scores, **options) for name, scores in models.items()])


def findings(lines):
    return [verdict.finding for verdict in Analysis("", lines).verdicts]


@pytest.mark.slow
def test_equal_models_rarely_get_a_winner():
    winners = sum(findings(two_svms(seed))[0] in ("better", "worse") for seed in range(1000))
    assert winners <= 80


def test_a_large_planted_gap_is_found():
    found = [findings(two_svms(seed, shifts=(0, 2), repeats=2))[0] for seed in range(10)]
    assert found.count("better") >= 9


@pytest.mark.parametrize(
    "evaluation", [{}, {"holdout": 0.5}, {"folds": "loo"}, {"select_by": "fpr"}]
)
@pytest.mark.parametrize(
    ("models", "headline"),
    [
        ({"SVC": WEAK, "QSVC": STRONG}, "QSVC is better than SVC."),
        ({"SVC": STRONG, "QSVC": WEAK}, "QSVC is worse than SVC."),
        ({"SVC": STRONG, "QSVC": ALSO_STRONG}, "No detectable difference between QSVC and SVC."),
        ({"SVC": STRONG, "QSVC": STRONG}, "No detectable difference between QSVC and SVC."),
        ({"SVC": CONSTANT, "QSVC": STRONG}, "No verdict: every baseline predicts one class."),
    ],
)
def test_verdicts(models, headline, evaluation):
    assert analysed(models, **evaluation).headline == headline


def test_the_sentence_gives_the_size_its_interval_and_the_smallest_gap():
    analysis = analysed({"SVC": STRONG, "QSVC": ALSO_STRONG})
    row = tables.comparisons(analysis.comparisons).iloc[0]
    assert row.detectable == pytest.approx((row.ci_high - row.ci_low) / 2)
    assert analysis.verdicts[0].sentence == (
        f"No detectable difference between QSVC and SVC: MCC {row.difference:+.2f} (95% CI"
        f" {row.ci_low:+.2f} to {row.ci_high:+.2f}, p = {row.p:.2f}); smallest detectable gap"
        f" {row.detectable:.2f}."
    )


def test_an_impossible_smallest_gap_is_not_quoted():
    y = Y[:20]
    lines = [line_of(name, y, noisy(y, 1, len(name)), folds=2) for name in ("SVC", "QSVC")]
    assert Analysis("", lines).verdicts[0].sentence.endswith("for any gap to show.")


def test_a_win_needs_every_baseline_that_counts():
    models = {"weak": WEAK, "constant": CONSTANT, "QSVC": STRONG}
    assert analysed(models).headline == "QSVC is better than weak."
    headline = analysed(models | {"strong": ALSO_STRONG}).headline
    assert headline == "No detectable difference between QSVC and strong."


def test_named_baselines_replace_the_classical_side():
    analysis = analysed({"Q1": WEAK, "Q2": STRONG, "SVC": ALSO_STRONG}, baselines=["Q1"])
    assert analysis.headline == "Q2 and SVC are better than Q1."


def test_one_side_alone_gets_no_verdict():
    assert "no baseline was run" in analysed({"QSVC": STRONG}).headline
    assert analysed({"SVC": STRONG}).headline == "No verdict: no model is on the quantum side."


def test_a_leak_a_shift_or_a_missing_fold_gets_no_verdict():
    weak, strong = line_of("SVC", Y, WEAK), line_of("QSVC", Y, STRONG)
    leaky = line_of("other", Y, WEAK, entry={"leaks": ["pca was fitted on all rows"]})
    shift = {"findings": [{"code": "shift", "text": "", "warning": True, "remedy": "rank"}]}
    failed = replace(line_of("RF", Y, WEAK), fits=[], missing=["it raised"] * 5)
    for lines, reason in [
        ([weak, strong, leaky], "the run leaks"),
        ([weak, line_of("QSVC", Y, STRONG, data=shift)], "the cohorts are on different scales"),
        ([weak, strong, failed], "some folds are missing"),
    ]:
        assert Analysis("", lines).headline == f"No verdict: {reason}."


def test_a_shift_is_lifted_once_every_compared_model_has_its_remedy():
    shift = {"findings": [{"code": "shift", "text": "", "warning": True, "remedy": "rank"}]}
    ranked = {"data": shift, "entry": {"stages": [{"name": "rank"}, {"name": "svc"}]}}
    strong = line_of("QSVC", Y, STRONG, **ranked)
    assert findings([line_of("SVC", Y, WEAK, data=shift), strong]) == ["no verdict"]
    assert findings([line_of("SVC", Y, WEAK, **ranked), strong]) == ["better"]


def test_holm_spans_the_sweep_within_each_metric():
    lines = [
        line_of(model, Y, noisy(Y, strength, seed + 10 * strength), place={"seed": str(seed)})
        for seed in range(4)
        for model, strength in (("SVC", 1), ("QSVC", 2))
    ]
    table = tables.comparisons(Analysis("", lines).comparisons)
    assert list(table.columns[:9]) == [
        "model", "baseline", "seed", "metric", "difference", "ci_low", "ci_high", "p", "p_adjusted",
    ]  # fmt: skip
    for _, rows in table.groupby("metric"):
        assert rows.p_adjusted.min() == pytest.approx(4 * rows.p.min())
    assert ((table.p_adjusted < 0.05) == (table.difference.abs() >= table.detectable)).all()


@pytest.mark.parametrize("rows", [40, 42])
def test_folds_that_agree_by_chance_need_the_rows_to_bear_them_out(rows):
    # One row more is right in each fold, so the t-test alone would be all but certain.
    y = np.arange(rows) % 2

    def wrong(count):
        return lambda train, test: (y[test] - 0.5) * np.where(np.arange(len(test)) < count, -1, 1)

    models = {"SVC": wrong(2), "QSVC": wrong(1)}
    lines = [line_of(name, y, scores, folds=4, select_by="acc") for name, scores in models.items()]
    assert Analysis("", lines).comparisons[0].gap.p == pytest.approx(2 / 2**4)


def test_restarts_are_no_new_evidence():
    lines = [line_of("SVC", Y, STRONG), line_of("QSVC", Y, ALSO_STRONG)]
    thrice = [
        replace(line, fits=[replace(fit, restart=r) for fit in line.fits for r in range(3)])
        for line in lines
    ]
    once, again = (Analysis("", own).comparisons[0].gap for own in (lines, thrice))
    assert again.p == pytest.approx(once.p)


def test_a_loss_that_a_baseline_lacks_gives_way_to_mcc():
    analysis = analysed({"SVC": WEAK, "QSVC": STRONG}, select_by="brier")
    assert analysis.verdicts[0].sentence.startswith("QSVC is better than SVC: MCC +")


def test_metrics_won_worked_example():
    # By hand: SVC has the better SPC and FPR, and QSVC the other eight.
    y = np.repeat([0, 1], [22, 59])
    models = {"SVC": (17, 5, 16, 43), "QSVC": (16, 6, 3, 56)}
    lines = [line_of(m, y, np.repeat([-1.0, 1, -1, 1], n), folds="loo") for m, n in models.items()]
    assert Analysis("", lines).comparisons[0].metrics_won() == (8, 2)


def test_permutation_p_counts_ties_and_the_true_labels():
    line = line_of("QSVC", Y, STRONG)
    seen = line.means["mcc"]
    assert replace(line, shuffled=[0, 0.1, seen, 1]).permutation_p == pytest.approx(3 / 5)
    lower = line_of("QSVC", Y, STRONG, select_by="fpr")
    assert replace(lower, shuffled=[0.5] * 19).permutation_p == pytest.approx(1 / 20)
