"""Intervals and tests from stored predictions. The unit is the group: its rows vary together."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import nan, prod, sqrt

import numpy as np
from scipy.special import expit, logit, ndtri

from qbench.arrays import Bools, Floats, Ints
from qbench.evaluation.metrics import TEN, Predictions, row_losses
from qbench.evaluation.significance import LEVEL, NEGLIGIBLE, Gap

_DRAWS = 2000
_SWAPS = 10_000
_MOST_ENUMERATED = 1_000_000  # cells, over all the confusion matrices of an exact test
_TAILS = (LEVEL / 2, 1 - LEVEL / 2)


@dataclass(frozen=True)
class Scored:
    """Rows whose scores can be ranked together, as those of one fit can."""

    groups: Ints
    predictions: Predictions


# Each pass scores a row at most once: the folds of one repeat and restart.
Passes = Sequence[Sequence[Scored]]


def _defined_mean(values: Floats) -> Floats:
    defined = ~np.isnan(values)
    return np.where(defined, values, 0).sum(axis=-1) / defined.sum(axis=-1)


@np.errstate(invalid="ignore", divide="ignore")
def metrics_of(counts: Floats) -> dict[str, Floats]:
    """The ten metrics of many confusion matrices (…, passes, k, k), averaged over the passes."""
    right = np.einsum("...ii->...i", counts)
    true, called = np.einsum("...ij->...i", counts), np.einsum("...ij->...j", counts)
    n = true.sum(axis=-1)
    classes = slice(1 if counts.shape[-1] == 2 else 0, None)
    tp, fp, fn = (part[..., classes] for part in (right, called - right, true - right))
    tn = n[..., None] - tp - fp - fn
    pairs = (tp, fn), (tn, fp), (tp, fp), (tn, fn), (fp, tn), (fp, tp), (fn, tp), (2 * tp, fp + fn)
    names = ("tpr", "spc", "ppv", "npv", "fpr", "fdr", "fnr", "f1")
    found = {name: _defined_mean(a / (a + b)) for name, (a, b) in zip(names, pairs, strict=True)}
    covariance = n * right.sum(axis=-1) - np.vecdot(true, called)
    spread = (n * n - np.vecdot(true, true)) * (n * n - np.vecdot(called, called))
    found["acc"] = right.sum(axis=-1) / n
    found["mcc"] = np.where(spread > 0, covariance / np.sqrt(spread), 0)
    return {name: _defined_mean(found[name]) for name in TEN}


def _n_groups(passes: Passes) -> int:
    return 1 + max(int(part.groups.max()) for parts in passes for part in parts)


def _tallies(passes: Passes) -> Floats:
    """Each group's confusion matrix in each pass: (groups, passes, k, k)."""
    k = passes[0][0].predictions.n_classes
    tallies = np.zeros((_n_groups(passes), len(passes), k, k))
    for place, parts in enumerate(passes):
        for part in parts:
            cells = part.groups, part.predictions.truth, part.predictions.predicted
            np.add.at(tallies[:, place], cells, 1)
    return tallies


def _kinds(tallies: Floats) -> tuple[Floats, Ints]:
    """The distinct tallies that are not empty, and how many groups have each."""
    flat = np.ascontiguousarray(tallies.reshape(len(tallies), -1) + 0.0)  # no negative zeros
    present = np.flatnonzero(flat.any(axis=1))
    as_bytes = flat[present].view(f"V{flat.strides[0]}").ravel()
    _, first, counts = np.unique(as_bytes, return_index=True, return_counts=True)
    return tallies[present[first]], counts


def _draws(tallies: Floats) -> dict[str, Floats]:
    """Metrics (draws, models) under Rubin's Bayesian bootstrap of (groups, models, passes, k, k).

    Jeffreys' prior adds one right and one wrong row, spread over the cells, so that 14 right of 14
    does not pass for certainty.
    """
    rng, (kinds, counts) = np.random.default_rng(0), _kinds(tallies)
    _, models, _, k, _ = tallies.shape
    prior = np.where(np.eye(k), 1 / k, 1 / (k * k - k))
    prior[~tallies.any(axis=(0, 1, 2, 4))] = 0  # no rows are made up for a class that has none
    # The sum of n groups' exponential weights is one gamma variate.
    drawn = np.tensordot(rng.standard_gamma(counts, (_DRAWS, len(counts))), kinds, 1)
    return metrics_of(drawn + rng.standard_gamma(prior, (_DRAWS, models, 1, k, k)))


def _placements(positive: Bools, scores: Floats) -> Floats:
    """For each row, the share of the other class that it is rightly ordered against."""
    found = np.full(len(scores), nan)
    for side, signed in ((positive, scores), (~positive, -scores)):
        if len(others := np.sort(signed[~side])):
            below = others.searchsorted(signed[side]) + others.searchsorted(signed[side], "right")
            found[side] = below / (2 * len(others))
    return found


def _influence_on_mean(values: Floats, groups: Ints, n_groups: int) -> Floats:
    """Each group's pull on the mean. The squares add up to its unbiased variance."""
    values, groups = values[~np.isnan(values)], groups[~np.isnan(values)]
    if (n := len(np.unique(groups))) < 2:
        return np.full(n_groups, nan)
    return np.bincount(groups, values - values.mean(), n_groups) / len(values) * sqrt(n / (n - 1))


def _influence(passes: Passes, metric: str) -> Floats:
    """Each group's pull on AUC (DeLong et al. 1988; by group, Obuchowski 1997) or on a loss."""
    n_groups, pulls = _n_groups(passes), []
    for parts in passes:
        groups = np.concatenate([part.groups for part in parts])
        fits = [part.predictions for part in parts]
        if metric != "auc":
            losses = np.concatenate([row_losses(fit, metric) for fit in fits])
            pulls.append(_influence_on_mean(losses, groups, n_groups))
            continue
        truth, k = np.concatenate([fit.truth for fit in fits]), fits[0].n_classes
        for label in [1] if k == 2 else np.unique(truth):
            scores = [fit.scores if k == 2 else fit.scores[:, label] for fit in fits]
            placed = np.concatenate(
                [_placements(f.truth == label, own) for f, own in zip(fits, scores, strict=True)]
            )
            sides = truth == label, truth != label
            one, rest = (_influence_on_mean(placed[s], groups[s], n_groups) for s in sides)
            pulls.append(one + rest)
    return np.mean(pulls, axis=0)


def intervals(
    passes: Passes, means: dict[str, float], widening: float = 1
) -> dict[str, tuple[float, float]]:
    """A 95% interval around each of `means`: the ten metrics and AUC."""
    tallies, found = _tallies(passes), {}
    pooled, draws = metrics_of(tallies.sum(axis=0)), _draws(tallies[:, None])
    tails = np.quantile([draws[name][:, 0] for name in TEN], _TAILS, axis=1).T
    for name, ends in zip(TEN, tails, strict=True):
        # Resampling pools each pass's folds, whereas the table averages them.
        mean, least = means[name], -1 if name == "mcc" else 0
        low, high = np.clip(mean + (ends - pooled[name]) * widening, least, 1)
        found[name] = float(np.minimum(low, mean)), float(np.maximum(high, mean))
    auc, error = means["auc"], float(np.linalg.norm(_influence(passes, "auc")))
    found["auc"] = nan, nan
    if 0 < auc < 1 and error > NEGLIGIBLE:
        low, high = expit(logit(auc) + ndtri(_TAILS) * widening * error / (auc * (1 - auc)))
        found["auc"] = float(low), float(high)
    return found


def _swap_p(ours: Floats, theirs: Floats, metric: str) -> float:
    """The chance of so large a gap if each group's two sets of predictions could change places.

    For accuracy on single rows this is McNemar's exact test.
    """
    changes = (ours - theirs).reshape(len(ours), -1)
    signs = np.sign(changes[np.arange(len(changes)), (changes != 0).argmax(axis=1)])
    kinds, counts = _kinds((ours - theirs) * signs[:, None, None, None])
    if not len(counts):
        return 1.0
    total = ours.sum(axis=0) + theirs.sum(axis=0)

    def size(gap: Floats) -> Floats:
        one, other = (metrics_of((total + side * gap) / 2)[metric] for side in (1, -1))
        return np.abs(one - other)

    sides = (counts + 1).tolist()
    if exact := prod(sides) * total.size <= _MOST_ENUMERATED:
        heads = np.indices(sides).reshape(len(counts), -1).T
    else:
        heads = np.random.default_rng(0).binomial(counts, 0.5, (_SWAPS, len(counts)))
    seen = size(ours.sum(axis=0) - theirs.sum(axis=0))
    # Written so that an undefined metric counts against a finding.
    extreme = ~(size(np.tensordot(2 * heads - counts, kinds, 1)) < seen - NEGLIGIBLE)
    if exact:
        from scipy.stats import binom  # slow to import

        return min(1.0, float(binom.pmf(heads[extreme], counts, 0.5).prod(axis=1).sum()))
    return (1 + int(extreme.sum())) / (1 + _SWAPS)


def paired_gap(ours: Passes, theirs: Passes, metric: str, difference: float) -> Gap:
    """The gap between two models that scored the same rows, taken as one test set."""
    if metric not in TEN:
        error = float(np.linalg.norm(_influence(ours, metric) - _influence(theirs, metric)))
        return Gap.of("DeLong" if metric == "auc" else "paired z", difference, error)
    tallies = _tallies(ours), _tallies(theirs)
    gaps = _draws(np.stack(tallies, axis=1))[metric] @ [1, -1]
    low, high = np.quantile(gaps, _TAILS)
    return Gap(
        test="McNemar",
        difference=difference,
        low=min(low, difference),
        high=max(high, difference),
        p=_swap_p(*tallies, metric),
        error=float(gaps.std()),
    )
