"""Pauli feature maps, as in Havlíček et al. 2019 and in Qiskit's circuit library.

A repetition is H on every qubit, then each Pauli string P in turn as exp(−i φ_S P_S) on every
tuple S of the layout. The data map gives φ_S.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Annotated, Literal

from annotated_types import Ge, Le, MinLen
from pydantic import AfterValidator

from qbench.arrays import Ints
from qbench.circuits.circuit import Circuit, Layer, each_qubit
from qbench.circuits.data_maps import gaussian_map, padded, product_map
from qbench.circuits.feature_map import FeatureMap
from qbench.circuits.layouts import Entanglement, blocks
from qbench.parameters import Positive


def _pauli_string(text: str) -> str:
    if not set(text.upper()) <= set("IXYZ") or not text.upper().strip("I"):
        raise ValueError(f"{text!r} is no Pauli string. Use X, Y, Z and I, as in [Z, YY].")
    return text.upper()


Paulis = Annotated[Sequence[Annotated[str, AfterValidator(_pauli_string)]], MinLen(1)]
Reps = Annotated[int, Ge(1), Le(100)]
DataMap = Literal["product", "gaussian"]


def pauli(
    n_features: int,
    /,
    *,
    paulis: Paulis = ("Z", "ZZ"),
    reps: Reps = 2,
    entanglement: Entanglement = "full",
    data_map: DataMap = "product",
    gamma: Positive = 1.0,
) -> FeatureMap:
    """Any Pauli strings. A string's rightmost letter acts on a tuple's first qubit."""
    strings = tuple(map(_pauli_string, paulis))
    circuit, subsets = _circuit(n_features, strings, reps, entanglement)
    if data_map == "gaussian":
        return FeatureMap(circuit, *gaussian_map(subsets, gamma))
    return FeatureMap(circuit, *product_map(subsets))


def z(n_features: int, /, *, reps: Reps = 2) -> FeatureMap:
    """The Pauli map [Z]: no entanglement."""
    return pauli(n_features, paulis=["Z"], reps=reps)


def zz(
    n_features: int,
    /,
    *,
    reps: Reps = 2,
    entanglement: Entanglement = "full",
    data_map: DataMap = "product",
    gamma: Positive = 1.0,
) -> FeatureMap:
    """The Pauli map [Z, ZZ]."""
    return pauli(n_features, reps=reps, entanglement=entanglement, data_map=data_map, gamma=gamma)


@lru_cache(maxsize=64)
def _circuit(
    n_qubits: int, strings: tuple[str, ...], reps: int, entanglement: Entanglement
) -> tuple[Circuit, Ints]:
    """The circuit, and for each column of its angles the features that it is made from."""
    column_of: dict[tuple[int, ...], int] = {}
    layers = []
    for repetition in range(reps):
        layers.append(Layer("h", each_qubit(n_qubits)))
        for string in strings:
            letters = string[::-1]
            tuples = blocks(entanglement, n_qubits, len(letters), repetition)
            targets = tuple(
                tuple(qubit for qubit, letter in zip(block, letters, strict=True) if letter != "I")
                for block in tuples
            )
            columns = [column_of.setdefault(tuple(sorted(S)), len(column_of)) for S in tuples]
            if targets:
                layers.append(Layer(letters.replace("I", ""), targets, tuple(columns)))
    return Circuit(n_qubits, tuple(layers)), padded(list(column_of))
