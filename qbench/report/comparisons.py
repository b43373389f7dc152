"""Each challenger against each baseline, on the folds that they share."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import nan

import numpy as np

from qbench.evaluation.metrics import TEN, defined_mean
from qbench.evaluation.resampling import paired_gap
from qbench.evaluation.significance import LEVEL, NEGLIGIBLE, OVERLAP, Gap, corrected_t, holm
from qbench.report.lines import Line, by_place, direction


@dataclass(kw_only=True, eq=False)
class Comparison:
    line: Line
    baseline: Line
    metric: str
    decides: bool  # whether the verdict goes by this metric
    gap: Gap
    p_adjusted: float = nan
    detectable: float = nan  # the smallest gap that would have survived the correction
    family: int = 1  # the comparisons that were corrected together

    @property
    def gain(self) -> float:
        """The difference, signed so that more is better."""
        return direction(self.metric) * self.gap.difference

    @property
    def significant(self) -> bool:
        return self.p_adjusted < LEVEL

    @property
    def counts(self) -> bool:
        """A baseline that only ever predicts one class is no rival."""
        return not 0 < self.baseline.constant_fits == len(self.baseline.fits)

    def metrics_won(self) -> tuple[int, int]:
        """In how many of the ten metrics each model has the better mean."""
        ours, theirs = self.line.means, self.baseline.means
        gains = [direction(name) * (ours[name] - theirs[name]) for name in TEN]
        return sum(g > NEGLIGIBLE for g in gains), sum(g < -NEGLIGIBLE for g in gains)


def is_baseline(line: Line) -> bool:
    named = line.entry["evaluation"]["baselines"]
    return line.model in named if named else not line.entry["quantum"]


def criterion(lines: Sequence[Line]) -> str:
    """What the verdict on these models goes by. A loss needs probabilities from all of them."""
    wanted = lines[0].entry["evaluation"]["select_by"]
    return wanted if all(wanted in line.means for line in lines if line.fits) else "mcc"


def _by_split(line: Line, metric: str) -> list[float]:
    """Restarts are averaged first: they are no new evidence about the cohort."""
    splits = defaultdict(list)
    for fit in line.fits:
        splits[fit.repeat, fit.fold].append(fit.metrics[metric])
    return [defined_mean(values) for values in splits.values()]


def _test_share(line: Line) -> float:
    protocol = line.entry["evaluation"]
    if not (holdout := protocol["holdout"]):
        return protocol["repeats"] / line.n_tasks
    return holdout if holdout < 1 else holdout / max(len(line.dataset["samples"]), holdout + 1)


def _same_rows(line: Line, baseline: Line) -> bool:
    return len(line.fits) == len(baseline.fits) and all(
        np.array_equal(a.rows, b.rows) and np.array_equal(a.predictions.truth, b.predictions.truth)
        for a, b in zip(line.fits, baseline.fits, strict=True)
    )


def _by_rows(line: Line, baseline: Line, metric: str) -> Gap:
    difference = line.means[metric] - baseline.means[metric]
    if np.isnan(difference) or not _same_rows(line, baseline):
        return Gap(difference=difference)
    gap = paired_gap(line.scored(), baseline.scored(), metric, difference)
    return Gap.of("corrected z", difference, gap.error * OVERLAP) if line.pooled else gap


def gap_between(line: Line, baseline: Line, metric: str) -> Gap:
    if line.missing or baseline.missing:
        return Gap()
    if line.n_tasks == 1 or line.pooled:
        return _by_rows(line, baseline, metric)
    differences = np.subtract(_by_split(line, metric), _by_split(baseline, metric))
    if len(differences := differences[~np.isnan(differences)]) < 2:
        return Gap(difference=line.means[metric] - baseline.means[metric])
    by_splits = corrected_t(differences, _test_share(line))
    if by_splits.p >= LEVEL and by_splits.error > 0:
        return by_splits
    # A few small folds can agree closely by chance, so the rows themselves must bear a finding out.
    by_rows = _by_rows(line, baseline, metric)
    return by_rows if by_rows.p >= LEVEL or np.isnan(by_splits.error) else by_splits


def _uncorrected(lines: Sequence[Line]) -> Iterator[Comparison]:
    decisive = criterion(lines)
    # Accuracy is what McNemar's test is usually quoted for.
    metrics = dict.fromkeys([decisive, "auc", *["acc"] * (lines[0].n_tasks == 1)])
    for line in lines:
        for baseline in () if is_baseline(line) else filter(is_baseline, lines):
            for metric in metrics:
                gap, decides = gap_between(line, baseline, metric), metric == decisive
                yield Comparison(
                    line=line, baseline=baseline, metric=metric, decides=decides, gap=gap
                )


def compare(lines: Sequence[Line]) -> list[Comparison]:
    """With Holm's correction over all the comparisons in one metric."""
    comparisons = [one for together in by_place(lines) for one in _uncorrected(together)]
    for metric in {one.metric for one in comparisons}:
        family = [one for one in comparisons if one.metric == metric]
        adjusted = holm(np.array([one.gap.p for one in family]))
        standing = len(family) - int((adjusted < LEVEL).sum())
        for one, p in zip(family, adjusted.tolist(), strict=True):
            one.p_adjusted, one.family = p, len(family)
            one.detectable = one.gap.threshold(LEVEL / (standing + one.significant))
    return comparisons
