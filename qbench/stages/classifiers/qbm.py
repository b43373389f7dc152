from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil, inf
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import logsumexp
from sklearn.utils.validation import check_is_fitted

from qbench.arrays import Floats, Ints
from qbench.backends.annealers.base import Annealer, new_annealer
from qbench.backends.annealers.bias import BiasWatch
from qbench.backends.annealers.machine import as_bqm, ascend, free_energy, hidden_means
from qbench.errors import UserError
from qbench.forecast import Cost, Shape
from qbench.parameters import Count, Positive, Seed
from qbench.resources import require_memory
from qbench.stages.base import Rows
from qbench.stages.classifiers.logits import ClassWeight, LogitClassifier
from qbench.stages.training import shape_of
from qbench.stages.unit_scale import Scale, UnitScale

if TYPE_CHECKING:
    import dimod

_AUTO_BATCHES = 10
_LEAST_AUTO_BATCH = 32
_INITIAL_SPREAD = 0.1
_CELLS_AT_ONCE = 1 << 18


@dataclass(eq=False, repr=False)
class QBM(LogitClassifier):
    """A restricted Boltzmann machine whose samples come from an annealer (Jain et al. 2018).

    The visible units are the features, scaled to [0, 1], and a one-hot label, the clamp. The energy
    is −a·v − b·h − vᵀWh, and an update is ΔW = rate × (⟨vhᵀ⟩ of a batch − ⟨vhᵀ⟩ of the samples).
    Only training needs the annealer.

    Parameters
    ----------
    hidden : hidden units
    learning_rate : the rate of the first update
    schedule : `linear` lowers the rate evenly to zero, and `constant` keeps it
    reads : samples drawn for each update
    epochs : passes over the training rows
    batch_size : rows in an update; `auto` makes ten updates an epoch, of 32 rows or more
    class_weight : `balanced` draws every class equally often
    bits : each value x becomes this many shuffled bits, a share x of them ones; none keeps x
    rule : `free_energy` compares the classes exactly; `clamp` sets every label unit to 1, passes up
        and down, and compares what comes back
    normalise : make the `clamp` rule's values sum to 1; if not, `brier` is the study's error
    scale : `minmax` scales each feature, `common` all by one factor, and `none` expects [0, 1]
    backend : the annealer
    """

    backend_kind = "annealer"

    hidden: Count = 8
    learning_rate: Positive = 1.0
    schedule: Literal["linear", "constant"] = "linear"
    reads: Count = 100
    epochs: Count = 30
    batch_size: Count | Literal["auto"] = "auto"
    class_weight: ClassWeight = "balanced"
    bits: Count | None = None
    rule: Literal["free_energy", "clamp"] = "free_energy"
    normalise: bool = True
    scale: Scale = "minmax"
    backend: Any = "native"
    random_state: Seed = None

    def default_grid(self) -> dict[str, Any]:
        return {"hidden": [4, 8, 16], "learning_rate": [0.5, 1, 2]}

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        features, labels = self.training_rows(X, y)
        self.forecast(shape_of(features, labels))
        if self.scale == "none" and np.abs(features - 0.5).max() > 0.5 + 1e-9:
            raise UserError(
                f"with `scale: none`, qbm needs values in [0, 1], and got {features.min():.3g} to"
                f" {features.max():.3g}. Use `preprocess: minmax`, or leave `scale` out."
            )
        rng = np.random.default_rng(self.random_state)
        self.scaler_ = UnitScale(self.scale)
        self.scaler_.learn(features)
        rows = self._visible(features, np.eye(len(self.classes_))[labels])
        if self.bits:
            # A unit's k-th bit is 1 where its value passes the k-th of these.
            ranks = np.tile(np.arange(self.bits)[:, None], rows.shape[1])
            self.thresholds_ = (rng.permuted(ranks, axis=0) + 0.5) / self.bits
        self.machine_ = np.zeros((rows.shape[1], 1 + self.hidden))
        self.machine_[1:, 1:] = rng.normal(0, _INITIAL_SPREAD, (rows.shape[1] - 1, self.hidden))
        self._train(rows, labels, new_annealer(self.backend), rng)
        return self

    def _train(
        self, rows: Floats, labels: Ints, annealer: Annealer, rng: np.random.Generator
    ) -> None:
        machine, field = self.machine_, float(annealer.transverse_field)
        weights, notes, history = machine[1:, 1:], set(), []
        size, per_epoch = self._batching(len(rows))
        updates, watch = self.epochs * per_epoch, BiasWatch(annealer, machine)
        for done, batch in enumerate(self._batches(labels, size, per_epoch, rng)):
            samples = annealer.sample(machine, self.reads, rng)
            watch.see(machine, samples)
            rate = self.learning_rate * (1 - done / updates if self.schedule == "linear" else 1.0)
            ascend(machine, self._encoded(rows.take(batch, axis=0)), samples, field, rate)
            if (limit := annealer.largest_weight) < inf and np.abs(weights).max() > limit:
                weights.clip(-limit, limit, out=weights)
                notes.add("weights were clipped to the range of the device")
            if (done + 1) % per_epoch == 0:
                history.append(machine.copy())
        if watch.biased:
            notes.add("the annealer's samples strayed from the Boltzmann distribution")
        self.transverse_field_ = field
        self.history_ = np.array(history)
        self.notes_ = sorted({*notes, *annealer.notes})

    def _batching(self, rows: int) -> tuple[int, int]:
        """The rows in a batch, and the batches in an epoch."""
        if self.batch_size == "auto":
            return max(_LEAST_AUTO_BATCH, ceil(rows / _AUTO_BATCHES)), _AUTO_BATCHES
        return self.batch_size, ceil(rows / self.batch_size)

    def _batches(
        self, labels: Ints, size: int, per_epoch: int, rng: np.random.Generator
    ) -> Iterator[Ints]:
        """Pools take turns, and each deals all its rows before it is shuffled again."""
        pool_of = labels if self.class_weight else np.zeros_like(labels)
        pools = [np.flatnonzero(pool_of == pool) for pool in range(pool_of.max() + 1)]
        needed = self.epochs * per_epoch * size
        turns = ceil(needed / len(pools))
        decks = [np.tile(pool, (ceil(turns / len(pool)), 1)) for pool in pools]
        dealt = np.column_stack([rng.permuted(deck, axis=1).ravel()[:turns] for deck in decks])
        return iter(dealt.ravel()[:needed].reshape(-1, size))

    def _visible(self, features: Floats, clamps: Floats) -> Floats:
        scaled = self.scaler_.apply(features).clip(0, 1)
        return np.ascontiguousarray(np.column_stack([np.ones(len(scaled)), scaled, clamps]))

    def _encoded(self, rows: Floats) -> Floats:
        """What the machine sees: `bits` vectors for each row, or else the rows as they are."""
        if not self.bits:
            return rows
        return (rows[:, None] > self.thresholds_).astype(float).reshape(-1, rows.shape[1])

    def _log_scores(self, machine: Floats, features: Floats) -> Floats:
        """Each row's log score for each class, by the rule."""
        classes, field, copies = len(self.classes_), self.transverse_field_, self.bits or 1
        rows = self._visible(features, np.ones((len(features), classes)))
        scores = np.empty((len(rows), classes))
        at_once = ceil(_CELLS_AT_ONCE / (copies * sum(machine.shape)))
        for first in range(0, len(rows), at_once):
            visible, own = self._encoded(rows[first : first + at_once]), scores[first:][:at_once]
            if self.rule == "clamp":
                fields = hidden_means(machine, visible, field) @ machine[-classes:].T
                logs = -np.logaddexp(0, -fields).reshape(-1, copies, classes)
                own[:] = logsumexp(logs, axis=1) - np.log(copies)
                continue
            for label, clamp in enumerate(np.eye(classes)):
                visible[:, -classes:] = clamp
                own[:, label] = -free_energy(machine, visible, field).reshape(-1, copies).mean(1)
        return scores

    def logits(self, X: Floats) -> Floats:
        return self._log_scores(self.machine_, X)

    def probabilities_of(self, margins: Floats) -> Floats | None:  # type: ignore[override]
        return None if self._as_published else super().probabilities_of(margins)

    def predict_proba(self, X: ArrayLike) -> Floats:
        if self._as_published:
            return np.exp(self.logits(self.new_features(X)))
        return super().predict_proba(X)

    @property
    def _as_published(self) -> bool:
        return self.rule == "clamp" and not self.normalise

    def binary_quadratic_model(self) -> "dimod.BQM":
        """The fitted energy. Its variables are the features, the classes, then the hidden units."""
        check_is_fitted(self)
        return as_bqm(self.machine_)

    def record(self, train: Rows, test: Rows, *, detailed: bool) -> dict[str, Any]:
        """The log loss of the training rows' labels after each epoch."""
        own = np.arange(len(train.y)), train.y
        weights = 1 / np.bincount(train.y)[train.y] if self.class_weight else None
        each = (self._log_scores(machine, train.X) for machine in self.history_)
        losses = (logsumexp(scores, axis=1) - scores[own] for scores in each)
        return {"loss_curve": [np.average(loss, weights=weights) for loss in losses]}

    def forecast(self, shape: Shape) -> tuple[None, Cost]:
        annealer = new_annealer(self.backend)
        visible = shape.features + len(shape.class_counts)
        size, per_epoch = self._batching(shape.rows)
        vectors, units = size * (self.bits or 1) + self.reads, visible + self.hidden
        sampling = annealer.sample_cost(visible, self.hidden, self.reads)
        kept = 2 * self.epochs * (2 * per_epoch * size + visible * self.hidden)
        memory = sampling.memory_bytes + 8 * (kept + 3 * vectors * units)
        remedy = "Keep fewer features, or lower `hidden`, `reads`, `bits` or `epochs`."
        require_memory(memory, f"a machine of {visible:,} + {self.hidden:,} units", remedy)
        seconds = 1e-5 + vectors * (2e-9 * units + 1e-10 * visible * self.hidden)
        update = sampling + Cost(seconds=seconds, memory_bytes=memory)
        return None, annealer.setup_cost + update * (self.epochs * per_epoch)
