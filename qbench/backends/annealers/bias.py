"""Whether an annealer's samples follow the machine. Training on wrong ones raises no error."""

import numpy as np

from qbench.arrays import Floats
from qbench.backends.annealers.base import Annealer
from qbench.backends.annealers.native import Native, is_enumerable

_EXACT_READS = 200
_READS_AT_ONCE = 1000
_LEAST_UPDATES = 10
_STANDARD_ERRORS = 5  # a fit makes thousands of comparisons
_TOLERANCE = 0.09  # a smaller error passes, however many reads show it


class BiasWatch:
    """Compares the annealer's ⟨vhᵀ⟩ with that of exact samples, over each stretch of updates.

    It sees nothing of a machine too large to enumerate, or under a transverse field.
    """

    def __init__(self, annealer: Annealer, machine: Floats) -> None:
        self.biased = False
        self._able = annealer.quantum and not annealer.transverse_field and is_enumerable(machine)
        self._exact, self._rng = Native(), np.random.default_rng(0)
        self._errors, self._updates = np.zeros_like(machine), 0

    def see(self, machine: Floats, samples: tuple[Floats, Floats]) -> None:
        if not self._able:
            return
        reads, exact = len(samples[0]), self._exact.sample(machine, _EXACT_READS, self._rng)
        self._errors += samples[0].T @ samples[1] / reads - exact[0].T @ exact[1] / _EXACT_READS
        self._updates += 1
        if self._updates >= max(_LEAST_UPDATES, _READS_AT_ONCE / reads):
            chance = 0.5 * np.sqrt(self._updates * (1 / reads + 1 / _EXACT_READS))
            allowed = max(_STANDARD_ERRORS * chance, _TOLERANCE * self._updates)
            self.biased |= np.abs(self._errors).max() > allowed
            self._errors[:], self._updates = 0, 0
