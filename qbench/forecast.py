"""What a fit will need, worked out from sizes alone before anything is fitted."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Shape:
    """The size of what a stage is given."""

    class_counts: tuple[int, ...]  # training rows of each class
    features: int
    test_rows: int

    @property
    def rows(self) -> int:
        return sum(self.class_counts)


@dataclass(frozen=True, kw_only=True)
class Cost:
    """Rough needs of one fit and its predictions."""

    seconds: float = 0.0  # on one core
    memory_bytes: float = 0.0
    qubits: int = 0
    jobs: int = 0  # circuits or annealing problems that go to a remote device
    shots: int = 0  # shots or reads, summed over the jobs

    def __add__(self, other: "Cost") -> "Cost":
        """The cost of one piece of work after another."""
        return Cost(
            seconds=self.seconds + other.seconds,
            memory_bytes=max(self.memory_bytes, other.memory_bytes),
            qubits=max(self.qubits, other.qubits),
            jobs=self.jobs + other.jobs,
            shots=self.shots + other.shots,
        )

    def __mul__(self, times: int) -> "Cost":
        return Cost(
            seconds=self.seconds * times,
            memory_bytes=self.memory_bytes,
            qubits=self.qubits,
            jobs=self.jobs * times,
            shots=self.shots * times,
        )
