"""The optional hooks by which a stage tells qbench more than scikit-learn's interface can."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, TypeGuard

import numpy as np
from numpy.typing import ArrayLike
from sklearn import get_config
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from qbench import registry
from qbench.arrays import Floats, Ints
from qbench.backends.base import Device
from qbench.circuits.circuit import Circuit
from qbench.errors import UserError
from qbench.forecast import Cost, Shape
from qbench.parameters import checked, parameters_of

SYNTHETIC = -1
BACKEND_PARAMETERS = ("train_backend", "backend")


@dataclass(frozen=True)
class Rows:
    """One side of a split, as it enters a stage."""

    X: Floats
    y: Ints  # 0, 1, …; of two classes, 1 is the positive one
    groups: Ints  # SYNTHETIC for a row that a balancer made
    origins: Ints  # each row's place in the dataset, or SYNTHETIC

    def __getitem__(self, index: Ints | slice) -> "Rows":
        return Rows(self.X[index], self.y[index], self.groups[index], self.origins[index])


def are_plain_labels(y: ArrayLike, rows: int) -> TypeGuard[np.ndarray]:
    return type(y) is np.ndarray and y.shape == (rows,) and y.dtype.kind in "biuU"


class Stage(BaseEstimator):
    """A base for stages. Any plain scikit-learn estimator works too, with these defaults.

    The constructor's annotated parameters are the stage's keys in a config. qbench fills in
    `random_state`, `backend` and `train_backend` if it has them, and passes `groups` to a `fit`
    that takes them.

    Fitted state ends in `_` and must be data, so that a model can be saved without pickling:
    numbers, text, arrays, other stages, and lists or dicts of those. A stage may leave short
    sentences in `notes_`, which are counted over all fits and shown under the table.

    Within `fit`, a function marked with `sharing.shared` is computed once for a whole grid.
    """

    backend_kind: ClassVar[str] = "backend"  # or "annealer": what its `backend` must name
    found_parameters: ClassVar[tuple[str, ...]] = ()  # those that `found_value` answers for

    def default_grid(self) -> dict[str, Any]:
        """The grid for a config that gives none. Whatever the config fixes is dropped from it."""
        return {}

    def found_value(self, parameter: str, X: Floats) -> float:
        """The value that `fit(X)` would find for a parameter: the s of `{times: …, plus: …}`."""
        raise NotImplementedError

    def link(self, before: Sequence[BaseEstimator], after: Sequence[BaseEstimator]) -> None:
        """Set any parameters that depend on the stages around this one, before fitting."""

    def forecast(self, shape: Shape) -> tuple[Shape | None, Cost]:
        """The size of the output, if known, and the cost. Raises UserError if a fit must fail."""
        return None, Cost()

    def devices(self) -> list[Device]:
        """What runs this stage's circuits or annealing. By default, the backends that it names."""
        choices = (getattr(self, name, None) for name in BACKEND_PARAMETERS)
        kind = getattr(self, "backend_kind", Stage.backend_kind)
        return [registry.create(kind, choice) for choice in choices if choice]

    def circuits(self, n_features: int) -> dict[str, Circuit]:
        """What it runs on rows of this width, by role: `feature_map`, and any `ansatz`."""
        return {}

    def split(self) -> list[BaseEstimator]:
        """An equivalent chain of stages, whose first links can be shared between candidates."""
        return [self]

    def record(self, train: Rows, test: Rows, *, detailed: bool) -> dict[str, Any]:
        """Facts to store with an outer fold, as JSON or arrays. Never affects a prediction.

        Called on the fitted stage with its inputs. `detailed` holds on one fold of each model, for
        what only a figure needs.
        """
        return {}

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        if deep:
            return super().get_params()
        # scikit-learn reads the constructor's signature anew each time, for every candidate.
        factory: Any = type(self)
        return {name: getattr(self, name) for name in sorted(parameters_of(factory))}

    def check_parameters(self) -> None:
        """Check values against the annotations, unless a config has already been checked."""
        if not get_config()["skip_parameter_validation"]:
            for name, value in self.get_params(deep=False).items():
                meant = checked(type(self), name, value)
                # The value is used as it was given, and the text "false" would count as true.
                is_text = isinstance(value, str) and not isinstance(meant, str)
                if is_text or (isinstance(value, float) and isinstance(meant, int)):
                    raise UserError(f"{name} should be {meant!r}, not {value!r}.")

    def training_features(self, X: ArrayLike, **options: Any) -> Floats:
        """Begin an unsupervised `fit`."""
        self.check_parameters()
        if not self._is_ready(X):
            return validate_data(self, X, dtype=np.float64, **options)
        self.n_features_in_ = X.shape[1]
        return X

    def training_rows(self, X: ArrayLike, y: ArrayLike) -> tuple[Floats, Ints]:
        """Begin a supervised `fit`: sets `classes_`, and returns labels as indices into it."""
        self.check_parameters()
        if self._is_ready(X) and are_plain_labels(y, len(X)):
            features, labels, self.n_features_in_ = X, y, X.shape[1]
        else:
            features, labels = validate_data(self, X, y, dtype=np.float64)
        if labels.dtype.kind != "i":
            check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        if len(self.classes_) < 2:
            raise UserError(f"{type(self).__name__} needs two classes or more, and got one class.")
        return features, codes

    def new_features(self, X: ArrayLike, **options: Any) -> Floats:
        """Begin `transform` or `predict`."""
        if not hasattr(self, "n_features_in_"):
            check_is_fitted(self)
        if self._is_ready(X) and X.shape[1] == getattr(self, "n_features_in_", None):
            return X
        return validate_data(self, X, dtype=np.float64, reset=False, **options)

    def _is_ready(self, X: ArrayLike) -> TypeGuard[Floats]:
        """Whether scikit-learn's checks, which cost more than a small fit, would change nothing."""
        is_matrix = type(X) is np.ndarray and X.dtype == np.float64 and X.ndim == 2 and X.size > 0
        if not is_matrix or hasattr(self, "feature_names_in_"):
            return False
        return get_config()["assume_finite"] or bool(np.isfinite(X).all())


class MarginClassifier(ClassifierMixin, Stage):
    """Predicts from `decision_function`: by its sign for two classes, else by its largest entry."""

    def predict(self, X: ArrayLike) -> np.ndarray:
        return self.labels_of(self.decision_function(X))

    def labels_of(self, margins: Floats) -> np.ndarray:
        return self.classes_[(margins > 0).astype(int) if margins.ndim == 1 else margins.argmax(1)]

    def probabilities_of(self, margins: Floats) -> Floats | None:
        """Of shape (rows, classes), if this classifier has any."""
        return None


def hook(stage: BaseEstimator, name: str) -> Any:
    """One of Stage's hooks, bound to `stage`, whether or not that is a Stage."""
    return getattr(stage, name) if isinstance(stage, Stage) else getattr(Stage, name).__get__(stage)
