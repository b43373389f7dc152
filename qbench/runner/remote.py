"""What a run would send to paid devices, stated before anything is sent."""

from collections.abc import Callable, Iterable, Mapping

from qbench.errors import UserError
from qbench.forecast import Cost
from qbench.resources import allowance


def approved(costs: Iterable[Mapping[str, Cost]], approve: Callable[[str], bool]) -> bool:
    """Whether anything is remote, given costs by device. Raises UserError unless it is approved."""
    totals: dict[str, Cost] = {}
    for by_device in costs:
        for label, cost in by_device.items():
            totals[label] = totals.get(label, Cost()) + cost
    statement = " ".join(
        f"This run sends up to {cost.jobs:,} circuits or problems, {cost.shots:,} shots or reads"
        f" in all, to {label}."
        for label, cost in totals.items()
    )
    if totals and not (allowance().remote_approved or approve(statement)):
        raise UserError(f"{statement} Nothing was sent. Confirm it, or pass --yes.")
    return bool(totals)
