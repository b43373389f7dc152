"""How far a run has come."""

import time
from dataclasses import dataclass, field


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    minutes = round(seconds / 60)
    return f"{minutes} min" if minutes < 90 else f"{minutes // 60} h {minutes % 60} min"


@dataclass(kw_only=True)
class Progress:
    """Counts are of tasks. The time left comes from forecasts, scaled by how they have held."""

    total: int
    stored: int  # by earlier runs
    forecast_seconds: float
    computed: int = 0
    failed: int = 0
    forecast_seconds_done: float = 0.0
    began: float = field(default_factory=time.monotonic)

    @property
    def done(self) -> int:
        return self.stored + self.computed + self.failed

    @property
    def seconds(self) -> float:
        return time.monotonic() - self.began

    def __str__(self) -> str:
        parts = [f"{self.done - self.failed:,} of {self.total:,} folds done"]
        parts += [f"{self.failed:,} failed"] * bool(self.failed)
        if not self.forecast_seconds_done:
            to_run = f"{self.total:,} fold{'s' * (self.total != 1)} to run"
            return f"{parts[0]} by earlier runs" if self.stored else to_run
        if self.done == self.total:
            return ", ".join([*parts, f"in {duration(self.seconds)}"])
        ahead = max(0.0, self.forecast_seconds / self.forecast_seconds_done - 1)
        parts += [
            f"{duration(self.seconds)} so far",
            f"about {duration(self.seconds * ahead)} left",
        ]
        return ", ".join(parts)
