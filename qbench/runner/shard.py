"""One of several parts of a run, which jobs can take without talking to each other."""

import re
from dataclasses import dataclass
from math import ceil

from qbench.errors import UserError
from qbench.runner.batch import sharing_groups
from qbench.runner.plan import Task

_PIECES_PER_SHARD = 4


@dataclass(frozen=True)
class Shard:
    number: int  # from 1
    count: int

    @staticmethod
    def parse(text: str) -> "Shard":
        found = re.fullmatch(r"(\d{1,9})/(\d{1,9})", text.strip())
        if not found or not 1 <= int(found[1]) <= int(found[2]):
            raise UserError(f"--shard takes i/n with i from 1 to n, such as 2/8, not {text!r}.")
        return Shard(int(found[1]), int(found[2]))

    def of(self, tasks: list[Task]) -> list[Task]:
        """Dealt in turn, so that each shard gets its share of every model.

        Neither forecasts nor stored results play a part, since jobs may disagree about those.
        """
        most = max(2, ceil(len(tasks) / (self.count * _PIECES_PER_SHARD)))
        pieces = [
            group[start : start + most]
            for group in sharing_groups(tasks)
            for start in range(0, len(group), most)
        ]
        # Each round starts one shard later, or a long piece and a short one could alternate.
        turns = ((place + place // self.count) % self.count for place in range(len(pieces)))
        mine = (piece for piece, turn in zip(pieces, turns, strict=True) if turn == self.number - 1)
        return [task for piece in mine for task in piece]
