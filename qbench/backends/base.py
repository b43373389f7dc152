"""What a backend provides. Its constructor's parameters are its keys in a config."""

from collections.abc import Callable
from copy import copy
from typing import Self

from qbench.arrays import Floats, Ints
from qbench.backends.shots import sampled_gram, sampled_rows
from qbench.circuits.circuit import Circuit
from qbench.forecast import Cost

PairFidelities = Callable[[Floats], tuple[Floats, Floats]]


class Device:
    """Anything that a stage's `backend` can name: a gate backend or an annealer.

    Constructing one must be cheap and must connect to nothing.
    """

    label: str  # stands in every table, and must say so if this is a simulation
    quantum = True  # whether a model that uses it is on the quantum side
    remote = False  # whether a run must state its cost and be approved

    def with_shots(self, shots: int | None) -> Self:
        """A copy for tables, whose label names the shots and does not call a simulation exact."""
        device = copy(self)
        if shots and not self.remote:
            name, _, kind = self.label.removesuffix(")").partition(" (")
            details = filter(None, [kind.removeprefix("exact "), f"{shots:,} shots"])
            device.label = f"{name} ({', '.join(details)})"
        return device


class Network:
    """Fixed rows, encoded and then passed through an ansatz whose angles are the weights."""

    def probabilities(self, weights: Floats, rows: Ints | None = None) -> Floats:
        """The chance of each outcome, of shape (rows, outcomes). `rows` defaults to all."""
        raise NotImplementedError

    def differentiate(
        self, weights: Floats, rows: Ints | None = None
    ) -> tuple[Floats, Callable[[Floats], Floats]]:
        """The probabilities, and a function from a loss's gradient by them to that by the weights.

        The function may be called once, before this network is used again.
        """
        raise NotImplementedError


class Backend(Device):
    """Runs circuits. `angles` is always a matrix of (rows, circuit.n_angles).

    Each `…_cost` method prices one call, and raises UserError if that call cannot work. They are
    called before a run starts.
    """

    exact = True  # False if it is noisy or samples, even where no shots are asked for
    skips_known_states = False  # whether a map's `real_states` may stand in for its circuit

    def fidelities(self, circuit: Circuit, left: Floats, right: Floats | None = None) -> Floats:
        """|⟨ψ(a)|ψ(b)⟩|² for every row a of `left` and b of `right`, which defaults to `left`."""
        raise NotImplementedError

    def sampled_fidelities(
        self, circuit: Circuit, left: Floats, right: Floats | None, shots: int, seed: int | None
    ) -> Floats:
        """The same, each estimated from `shots` measurements. Symmetric if `right` is None.

        By default the counts are drawn from `fidelities`. A backend that measures overrides this.
        """
        chances = self.fidelities(circuit, left, right)
        if right is None:
            return sampled_gram(chances, shots, seed)
        return sampled_rows(chances, left, shots, seed)

    def fidelities_cost(
        self, circuit: Circuit, left: int, right: int | None = None, shots: int | None = None
    ) -> Cost:
        raise NotImplementedError

    def bloch_vectors(self, circuit: Circuit, angles: Floats) -> Floats:
        """⟨X⟩, ⟨Y⟩ and ⟨Z⟩ of every qubit, of shape (rows, qubits, 3)."""
        raise NotImplementedError

    def sampled_bloch_vectors(
        self, circuit: Circuit, angles: Floats, shots: int, seed: int | None
    ) -> Floats:
        """The same, each component estimated from `shots` measurements."""
        chances = (1 + self.bloch_vectors(circuit, angles)) / 2
        return 2 * sampled_rows(chances, angles, shots, seed) - 1

    def bloch_vectors_cost(self, circuit: Circuit, rows: int, shots: int | None = None) -> Cost:
        raise NotImplementedError

    def pair_fidelities(self, circuit: Circuit) -> PairFidelities:
        """A function for a training loop to call on angles whose rows 2k and 2k + 1 are pair k.

        It returns each pair's fidelity, and each row's gradient of that fidelity by its angles.
        """
        raise NotImplementedError

    def pair_fidelities_cost(self, circuit: Circuit, pairs: int) -> Cost:
        raise NotImplementedError

    def network(
        self, encoding: Circuit, angles: Floats, ansatz: Circuit, outcomes: Ints
    ) -> Network:
        """All qubits are measured, and basis state s counts as outcome `outcomes[s]`."""
        raise NotImplementedError

    def network_cost(
        self, encoding: Circuit, ansatz: Circuit, rows: int, *, gradient: bool
    ) -> Cost:
        """Of one call of `probabilities`, or of `differentiate` with its gradient."""
        raise NotImplementedError
