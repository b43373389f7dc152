"""A circuit whose gates join only neighbours, laid out for the chain engine.

Hadamards cut a qubit's history into segments, and within a segment the qubit holds one bit. An
amplitude is a sum over all those bits. A gate on two neighbours links one segment of each, and
multiplies by a phase if both bits are 1. Only linked bits must be passed along the chain: each
link is given a track, and a qubit's bit on a track is that of the segment that the link touches.
Track 0 holds the last segments, whose bits the two states of an overlap have in common.
"""

from collections import defaultdict
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from qbench.arrays import Floats, Ints
from qbench.backends.native.normal_form import CNOTS, HADAMARDS, normal_form
from qbench.circuits.circuit import Circuit

MOST_TRACKS = 12

Phase = list[tuple[int, float]]  # a sum of factor × angle in a column; column −1 stands for 1
Link = tuple[int, int, int]  # a qubit, its segment, and the segment of the next qubit


class Chain(NamedTuple):
    """Phases are numbered: first every segment's, then n_tracks for each qubit's bond onwards."""

    n_tracks: int
    joined: bool  # whether there is any link
    ring: bool
    starts: Ints  # where each qubit's segments begin, and where the last one's end
    masks: Ints  # the tracks that carry each segment's bit
    edges: Ints  # where each phase's terms begin, and where the last one's end
    columns: Ints
    factors: Floats


def _histories(circuit: Circuit) -> tuple[list[list[Phase]], dict[Link, Phase]] | None:
    """Each qubit's segments with the phase of a 1 in each, and the links with theirs."""
    n_qubits = circuit.n_qubits
    segments: list[list[Phase]] = [[[]] for _ in range(n_qubits)]
    links: dict[Link, Phase] = defaultdict(list)

    def link(qubits: tuple[int, ...], phase: Phase) -> None:
        low, high = sorted(qubits)
        first, second = (low, high) if high == low + 1 else (high, low)
        links[first, len(segments[first]) - 1, len(segments[second]) - 1] += phase

    for layer in circuit.layers:
        for qubits in layer.targets:
            if len(qubits) > 2 or max(qubits) - min(qubits) not in (0, 1, n_qubits - 1):
                return None
    for kind, members in normal_form(circuit):
        for member in members:
            if kind == HADAMARDS:
                segments[member].append([])
            elif kind == CNOTS:  # CZ between two Hadamards
                segments[member[1]].append([])
                link(member, [(-1, np.pi)])
                segments[member[1]].append([])
            else:  # in bits, ZZ's phase is θ (s + s′ − 2 s s′), less a constant
                column, factor = member.column, 1.0 if member.column >= 0 else member.constant
                for qubit in member.qubits:
                    segments[qubit][-1].append((column, factor))
                if len(member.qubits) == 2:
                    link(member.qubits, [(column, -2 * factor)])
    return segments, links


def _drop_fixed_endings(segments: list[list[Phase]], links: dict[Link, Phase]) -> None:
    """Last gates that are the same for every row cancel in an overlap."""
    linked = {(q, own) for q, own, _ in links}
    linked |= {((q + 1) % len(segments), other) for q, _, other in links}
    for qubit, history in enumerate(segments):
        while len(history) > 1 and (qubit, len(history) - 1) not in linked:
            if any(column >= 0 for column, _ in history[-1]):
                break
            history.pop()


@lru_cache(maxsize=64)
def chain_of(circuit: Circuit, *, overlaps_only: bool) -> Chain | None:
    """None if a gate joins qubits that are no neighbours, or if it takes too many tracks.

    Unless it is for overlaps only, it keeps every gate, and no link is on track 0.
    """
    if (histories := _histories(circuit)) is None:
        return None
    segments, links = histories
    if overlaps_only:
        _drop_fixed_endings(segments, links)
    carried = [{0: len(history) - 1} for history in segments]  # track to segment
    on_track: dict[tuple[int, int], Phase] = {}
    for (qubit, own, other), phase in sorted(links.items()):
        here, there = carried[qubit], carried[(qubit + 1) % len(segments)]
        for track in range(0 if overlaps_only else 1, MOST_TRACKS):
            if here.get(track, own) == own and there.get(track, other) == other:
                here[track], there[track], on_track[qubit, track] = own, other, phase
                break
        else:
            return None
    n_tracks = 1 + max(map(max, carried))
    starts = np.array([0, *accumulate(map(len, segments))])
    masks = np.zeros(starts[-1], np.int64)
    for start, tracks in zip(starts, carried, strict=False):
        for track in range(n_tracks):  # an idle track carries the first segment's 0
            masks[start + tracks.get(track, 0)] |= 1 << track
    phases = [phase for history in segments for phase in history]
    phases += [on_track.get((q, t), []) for q in range(len(segments)) for t in range(n_tracks)]
    terms = [term for phase in phases for term in phase]
    return Chain(
        n_tracks,
        bool(links),
        any(qubit == len(segments) - 1 for qubit, _ in on_track),
        starts,
        masks,
        np.array([0, *accumulate(map(len, phases))]),
        np.array([column for column, _ in terms], np.int64),
        np.array([factor for _, factor in terms], np.float64),
    )
