"""A feature map: a circuit, and the rule that turns a row of features into its angles."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from qbench import registry
from qbench.arrays import Floats
from qbench.circuits.circuit import Circuit
from qbench.circuits.from_qiskit import qasm_source
from qbench.errors import UserError
from qbench.parameters import checked, parameters_of

_DIFFERENCE_STEP = 1e-6


@dataclass(frozen=True, eq=False)
class FeatureMap:
    """What a function registered as a `feature_map` returns.

    The function takes the number of features, positionally, then its options as keywords. Of
    `reps`, `entanglement`, `paulis`, `data_map` and `gamma` it is given those that it names.
    """

    circuit: Circuit
    angles: Callable[[Floats], Floats]  # (rows, features) to (rows, circuit.n_angles)
    exact_pullback: Callable[[Floats, Floats], Floats] | None = None
    real_states: Callable[[Floats], Floats] | None = None  # if known without running the circuit

    def pullback(self, X: Floats, by_angle: Floats) -> Floats:
        """Turn each row's gradient by its angles into its gradient by its features."""
        if self.exact_pullback:
            return self.exact_pullback(X, by_angle)
        n_features = X.shape[1]
        steps = _DIFFERENCE_STEP * np.eye(n_features)[:, None]
        moved = self.angles(np.array([X + steps, X - steps]).reshape(-1, n_features))
        raised, lowered = moved.reshape(2, n_features, *by_angle.shape)
        return np.einsum("fra,ra->rf", raised - lowered, by_angle) / (2 * _DIFFERENCE_STEP)


def build_feature_map(choice: Any, n_features: int, **options: Any) -> FeatureMap:
    """The map that `choice` names, given those of a stage's `options` that it takes.

    `choice` may also be a ready FeatureMap or a Qiskit circuit. `entanglement: none` applies to
    every map.
    """
    built = choice if isinstance(choice, FeatureMap) else _chosen(choice, n_features, options)
    return _unentangled(built) if options.get("entanglement") == "none" else built


def _chosen(choice: Any, n_features: int, options: dict[str, Any]) -> FeatureMap:
    if not isinstance(choice, str | Mapping):
        choice = {"name": "qasm", "source": qasm_source(choice)}
    name, own_options = registry.name_and_parameters(choice)
    taken = parameters_of(registry.load("feature_map", name))
    if options.get("paulis") and "paulis" not in taken:
        raise UserError(f"paulis needs `feature_map: pauli`, not {name!r}.")
    shared = {key: value for key, value in options.items() if key in taken and value is not None}
    return _build(name, n_features, json.dumps(shared | own_options, default=np.generic.item))


@lru_cache(maxsize=64)
def _build(name: str, n_features: int, options_json: str) -> FeatureMap:
    factory, options = registry.load("feature_map", name), json.loads(options_json)
    return factory(n_features, **{key: checked(factory, key, options[key]) for key in options})


@lru_cache(maxsize=64)
def _unentangled(feature_map: FeatureMap) -> FeatureMap:
    """The same map without its gates on two qubits or more."""
    layers = feature_map.circuit.layers
    kept = tuple(layer for layer in layers if all(len(qubits) == 1 for qubits in layer.targets))
    if len(kept) == len(layers):
        return feature_map
    circuit = Circuit(feature_map.circuit.n_qubits, kept)
    used = circuit.n_angles
    return FeatureMap(circuit, lambda X: np.ascontiguousarray(feature_map.angles(X)[:, :used]))
