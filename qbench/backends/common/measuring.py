"""A whole backend from one method, which measures circuits."""

import numpy as np

from qbench.arrays import Floats, Ints
from qbench.backends.base import Backend, Network, PairFidelities
from qbench.backends.common.batch import Batch, Outline, all_zero, by_outcome, each_bit, every_pair
from qbench.backends.common.circuits import BASES, backwards, basis_change
from qbench.backends.common.shift_rule import ShiftedNetwork, ShiftRule
from qbench.circuits.circuit import Circuit
from qbench.forecast import Cost


class MeasuringBackend(Backend):
    """A fidelity is the chance of reading all zeros after U(a) and then the inverse of U(b).

    A Gram matrix is measured on and above its diagonal. Under noise that diagonal is below 1, and
    setting it to 1 would add a ridge that no C can undo.
    """

    def measure(self, batch: Batch) -> Floats:
        raise NotImplementedError

    def measure_cost(self, outline: Outline) -> Cost:
        raise NotImplementedError

    def overlaps(
        self,
        circuit: Circuit,
        left: Floats,
        right: Floats,
        pairs: Ints,
        shots: int | None = None,
        seed: int | None = None,
    ) -> Floats:
        """The fidelities of these pairs of rows."""
        batch = Batch(circuit, left, backwards(circuit), -right, pairs, all_zero, shots, seed)
        return self.measure(batch)[:, 0]

    def overlaps_cost(
        self, circuit: Circuit, left: int, right: int, pairs: int, shots: int | None = None
    ) -> Cost:
        return self.measure_cost(Outline(circuit, left, backwards(circuit), right, pairs, shots))

    def _matrix(
        self, circuit: Circuit, left: Floats, right: Floats | None, **sampling: int | None
    ) -> Floats:
        if right is not None:
            pairs = every_pair(len(left), len(right))
            return self.overlaps(circuit, left, right, pairs, **sampling).reshape(len(left), -1)
        matrix, (i, j) = np.empty((len(left), len(left))), np.triu_indices(len(left))
        matrix[i, j] = matrix[j, i] = self.overlaps(
            circuit, left, left, np.array([i, j]), **sampling
        )
        return matrix

    def fidelities(self, circuit: Circuit, left: Floats, right: Floats | None = None) -> Floats:
        return self._matrix(circuit, left, right)

    def sampled_fidelities(
        self, circuit: Circuit, left: Floats, right: Floats | None, shots: int, seed: int | None
    ) -> Floats:
        if self.remote:
            return self._matrix(circuit, left, right, shots=shots, seed=seed)
        return super().sampled_fidelities(circuit, left, right, shots, seed)

    def fidelities_cost(
        self, circuit: Circuit, left: int, right: int | None = None, shots: int | None = None
    ) -> Cost:
        if right is None:
            return self.overlaps_cost(circuit, left, left, left * (left + 1) // 2, shots)
        return self.overlaps_cost(circuit, left, right, left * right, shots)

    def _vectors(
        self, circuit: Circuit, angles: Floats, shots: int | None = None, seed: int | None = None
    ) -> Floats:
        turn, pairs = basis_change(circuit.n_qubits), every_pair(len(angles), len(BASES))
        ones = self.measure(Batch(circuit, angles, turn, BASES, pairs, each_bit, shots, seed))
        return 1 - 2 * ones.reshape(len(angles), len(BASES), -1).transpose(0, 2, 1)

    def bloch_vectors(self, circuit: Circuit, angles: Floats) -> Floats:
        return self._vectors(circuit, angles)

    def sampled_bloch_vectors(
        self, circuit: Circuit, angles: Floats, shots: int, seed: int | None
    ) -> Floats:
        if self.remote:
            return self._vectors(circuit, angles, shots, seed)
        return super().sampled_bloch_vectors(circuit, angles, shots, seed)

    def bloch_vectors_cost(self, circuit: Circuit, rows: int, shots: int | None = None) -> Cost:
        turn = basis_change(circuit.n_qubits)
        return self.measure_cost(Outline(circuit, rows, turn, len(BASES), len(BASES) * rows, shots))

    def pair_fidelities(self, circuit: Circuit) -> PairFidelities:
        rule = ShiftRule(circuit)

        def evaluate(angles: Floats) -> tuple[Floats, Floats]:
            # Each variant of one side meets the other side as it is.
            varied = np.arange(len(angles) // 2 * rule.n_variants)
            unvaried = varied - varied % rule.n_variants
            pairs = np.hstack([[varied, unvaried], [unvaried, varied]])
            left, right = rule.variants(angles[::2]), rule.variants(angles[1::2])
            values = self.overlaps(rule.circuit, left, right, pairs).reshape(2, -1, rule.n_variants)
            by_row = values.transpose(1, 0, 2).reshape(len(angles), -1)
            return values[..., 0].mean(axis=0), rule.gradient(by_row)

        return evaluate

    def pair_fidelities_cost(self, circuit: Circuit, pairs: int) -> Cost:
        rule = ShiftRule(circuit)
        rows = pairs * rule.n_variants
        return self.overlaps_cost(rule.circuit, rows, rows, 2 * rows)

    def network(
        self, encoding: Circuit, angles: Floats, ansatz: Circuit, outcomes: Ints
    ) -> Network:
        def chances(circuit: Circuit, variants: Floats, rows: Ints | None) -> Floats:
            own = angles if rows is None else angles[rows]
            pairs = every_pair(len(own), len(variants))
            batch = Batch(encoding, own, circuit, variants, pairs, by_outcome(outcomes))
            return self.measure(batch).reshape(len(own), len(variants), -1)

        return ShiftedNetwork(ansatz, chances)

    def network_cost(
        self, encoding: Circuit, ansatz: Circuit, rows: int, *, gradient: bool
    ) -> Cost:
        rule = ShiftRule(ansatz)
        second, variants = (rule.circuit, rule.n_variants) if gradient else (ansatz, 1)
        return self.measure_cost(Outline(encoding, rows, second, variants, rows * variants))
