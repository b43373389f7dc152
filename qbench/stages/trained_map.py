"""`feature_map: trained`: a classifier takes over the circuit that its embedding was trained on."""

from collections.abc import Sequence
from typing import Any

from qbench.errors import UserError

TRAINED = "trained"


def adopt_trained_map(classifier: Any, before: Sequence[Any]) -> None:
    """For a classifier's `link`. The embedding's output then enters the circuit unscaled."""
    if classifier.feature_map != TRAINED:
        return
    if not before or not hasattr(before[-1], "trained_circuit"):
        raise UserError(
            "`feature_map: trained` needs an embedding with a circuit, such as nqe, before it.",
            key=("feature_map",),
        )
    classifier.set_params(**before[-1].trained_circuit(), scale="none", bandwidth=1.0)
