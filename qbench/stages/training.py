"""Watching a network train: its loss curves, early stopping, and a loss that becomes NaN."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from math import ceil, inf, isfinite
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_consistent_length

from qbench.arrays import Floats, Ints
from qbench.forecast import Shape
from qbench.parameters import Count, Fraction
from qbench.stages.base import SYNTHETIC

Stepped = Callable[[float, Floats], None]

_CHECKS_PER_PATIENCE = 4
_CURVES = ("loss_curve", "validation_curve", "validation_steps")


class Finished(Exception):
    """Ends training from within a step, whichever library runs the loop."""


def shape_of(X: Floats, codes: Ints) -> Shape:
    """For a `fit` called from Python, so that it refuses what a run would."""
    return Shape(class_counts=tuple(np.bincount(codes).tolist()), features=X.shape[1], test_rows=0)


def validation_split(
    codes: Ints, groups: ArrayLike | None, fraction: float, rng: np.random.Generator
) -> tuple[Ints, Ints]:
    """Rows to train on, and real rows in whole groups to validate on: `fraction` of each class.

    There are none of the latter where a class has too few groups to be on both sides.
    """
    check_consistent_length(codes, groups)
    rows = np.arange(len(codes))
    groups = rows if groups is None else np.asarray(groups)
    real, held = groups != SYNTHETIC, np.zeros(len(codes), bool)
    for code in range(codes.max() + 1):
        own = real & (codes == code)
        free = rng.permutation(np.unique(groups[own & ~held]))
        wanted = ceil(fraction * len(np.unique(groups[own]))) - len(np.unique(groups[own & held]))
        held |= np.isin(groups, free[: max(0, min(wanted, len(free) - 1))])
    if any(set(codes[side]) != set(codes) for side in (held, ~held)):
        return rows, rows[:0]
    return rows[~held], rows[held]


@dataclass(eq=False, repr=False, kw_only=True)
class Trained:
    """The parameters and fitted state of a stage that trains its weights step by step."""

    patience: Count | None = None
    validation_fraction: Fraction = 0.2

    @property
    def most_steps(self) -> int:
        raise NotImplementedError

    def training_sides(
        self, codes: Ints, groups: ArrayLike | None, rng: np.random.Generator
    ) -> tuple[Ints, Ints]:
        """Rows to train on, and those that decide when to stop, if there is any `patience`."""
        self.notes_: list[str] = []
        if not self.patience:
            return np.arange(len(codes)), np.arange(0)
        train, validation = validation_split(codes, groups, self.validation_fraction, rng)
        self.notes_ += ["too few rows of a class to stop early"] * (not len(validation))
        return train, validation

    @property
    def steps_per_check(self) -> int:
        return ceil((self.patience or 1) / _CHECKS_PER_PATIENCE)

    @property
    def most_checks(self) -> int:
        return self.most_steps // self.steps_per_check + 1 if self.patience else 0

    def train(
        self,
        optimize: Callable[[Stepped], object],
        validation_loss: Callable[[Floats], float] | None,
    ) -> Floats:
        """Run `optimize(stepped)` for at most `most_steps`, set the curves, and return the weights.

        After each step, `optimize` calls `stepped` with the loss and its best weights so far.
        """
        losses: list[float] = []
        checks: dict[int, float] = {}
        least, best_step = inf, 0
        best: Floats = np.empty(0)

        def stepped(loss: float, weights: Floats) -> None:
            nonlocal least, best_step, best
            losses.append(loss)
            step = len(losses)
            if not isfinite(loss):
                raise FloatingPointError(
                    f"the loss became NaN at step {step}. Lower learning_rate."
                )
            if validation_loss is None:
                best_step, best = step, weights
            elif step % self.steps_per_check == 0 or step in (1, self.most_steps):
                checks[step] = validation_loss(weights)
                if checks[step] < least or not best_step:
                    least, best_step, best = checks[step], step, weights.copy()
            if step == self.most_steps or step - best_step >= (self.patience or inf):
                raise Finished

        with suppress(Finished), np.errstate(over="ignore", invalid="ignore"):
            optimize(stepped)
        if not np.isfinite(best).all():
            raise FloatingPointError("the loss became NaN at the last step. Lower learning_rate.")
        self.loss_curve_ = np.array(losses)
        self.validation_steps_ = np.array(list(checks), np.int64)
        self.validation_curve_ = np.array(list(checks.values()))
        return best

    def curves(self) -> dict[str, Any]:
        """For a stage's `record`."""
        return {name: curve for name in _CURVES if len(curve := getattr(self, f"{name}_"))}
