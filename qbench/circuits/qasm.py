"""A feature map of the user's own, from OpenQASM 3."""

import numpy as np

from qbench.arrays import Floats
from qbench.circuits.feature_map import FeatureMap
from qbench.circuits.qasm_gates import as_circuit
from qbench.errors import UserError


def qasm(n_features: int, /, *, source: str) -> FeatureMap:
    """An OpenQASM 3 program, whose inputs take the features in the order declared.

    In a config, name the file: `feature_map: my_map.qasm`.

    Parameters
    ----------
    source : the program's text
    """
    from qbench.circuits.qasm_reader import Reader

    try:
        program = Reader(source)
    except UserError as error:
        raise UserError(f"the circuit cannot be read: {error}", key=("feature_map",)) from None
    if not program.n_qubits:
        raise UserError("the circuit declares no qubits.", key=("feature_map",))
    if program.n_inputs != n_features:
        raise UserError(
            f"the circuit has {program.n_inputs} input(s), and is given {n_features} features."
            " Declare an `input float` for each feature, or change the reducer.",
            key=("feature_map",),
        )
    circuit, steps = as_circuit(program.n_qubits, program.operations, program.tape)
    evaluate = program.tape.evaluator(steps)

    def angles(X: Floats) -> Floats:
        with np.errstate(all="ignore"):
            matrix = evaluate(X)
        if X.dtype != object and not np.isfinite(matrix).all():
            row = np.array2string(X[np.isfinite(matrix).all(axis=1).argmin()], threshold=8)
            raise UserError(f"an angle of the circuit is NaN or infinite for the inputs {row}.")
        return matrix

    return FeatureMap(circuit, angles)
