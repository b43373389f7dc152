"""The chain engine's compiled loops. `tracks.py` explains segments, links and tracks.

With L tracks, a row's table holds for each qubit 2^L weights, one for each setting of its bits, and
then the L phases of its bond to the next qubit. A sweep carries 2^(2L − 1) numbers: entry
(a, b, p) has the bits a of the ket's tracks 1 to L − 1, b of the bra's, and p of track 0.
"""

from typing import Any

from qbench.arrays import Floats, Ints
from qbench.backends.native.lanes import WIDTH, broadcast, conjugate, gather, load, phase, store
from qbench.backends.native.passes import clear
from qbench.backends.native.tracks import Chain
from qbench.jit import compiled

# Adding and removing this turns far smaller numbers into zero, long before they become denormal.
_FLOOR = 1e-100
_QUBITS_BETWEEN_FLOORS = 8


@compiled
def tabulate(
    chain: Chain, rows: Floats, first: int, angles: Floats, phases: Floats, table: Floats
) -> None:
    """Fill the table of WIDTH rows from `first` on. `angles` and `phases` are room to work in."""
    n_tracks, _, _, starts, masks, edges, columns, factors = chain
    gather(rows, first, angles)
    zero, size = broadcast(0.0, 0.0), 1 << n_tracks
    for which in range(len(edges) - 1):
        theta = zero
        for term in range(edges[which], edges[which + 1]):
            value = load(angles, columns[term]) if columns[term] >= 0 else broadcast(1.0, 0.0)
            theta = theta + value * factors[term]
        store(phases, which, phase(theta))
    for qubit in range(len(starts) - 1):
        at = qubit * (size + n_tracks)
        for bits in range(size):
            v0, v1 = broadcast(1.0, 0.0), zero
            for segment in range(starts[qubit], starts[qubit + 1]):
                if segment > starts[qubit]:
                    v0, v1 = (v0 + v1) * 0.5**0.5, (v0 - v1) * 0.5**0.5
                v0 = zero if bits & masks[segment] else v0
                v1 = zero if ~bits & masks[segment] else v1 * load(phases, segment)
            store(table, at + bits, v0 + v1)
        for track in range(n_tracks):
            store(table, at + size + track, load(phases, starts[-1] + qubit * n_tracks + track))


@compiled
def _cross(
    vector: Floats, start: int, stop: int, ket_bit: int, bra_bit: int, ket: Any, bra: Any
) -> None:
    """Cross a bond on one track: [[1, 1], [1, z]] on each of two bits, for z `ket` and `bra`."""
    both, i = ket_bit | bra_bit, start
    while i < stop:
        v0, v1 = load(vector, i), load(vector, i + bra_bit)
        v2, v3 = load(vector, i + ket_bit), load(vector, i + both)
        v0, v1, v2, v3 = v0 + v1, v0 + v1 * bra, v2 + v3, v2 + v3 * bra
        store(vector, i, v0 + v2)
        store(vector, i + bra_bit, v1 + v3)
        store(vector, i + ket_bit, v0 + v2 * ket)
        store(vector, i + both, v1 + v3 * ket)
        i = ((i | both) + 1) & ~both


@compiled
def _one_row(table: Floats, at: int, lane: int) -> Any:
    """One row's entry, in every lane."""
    return broadcast(table[at, 0, lane], table[at, 1, lane])


@compiled
def _flush(vectors: Floats, count: int) -> None:
    floor = broadcast(_FLOOR, _FLOOR)
    for i in range(count):
        store(vectors, i, load(vectors, i) + floor - floor)


@compiled
def _sweep(chain: Chain, kets: Floats, bras: Floats, n_kets: int, vectors: Floats) -> None:
    """Carry each ket's vector along the chain. They advance together, to read each table once."""
    n_tracks = chain.n_tracks
    size, length = 1 << n_tracks, 1 << 2 * n_tracks - 1
    for qubit in range(len(chain.starts) - 1):
        at = qubit * (size + n_tracks)
        bond = at + size
        for lane in range(n_kets):
            i = start = lane * length
            z = _one_row(kets, bond, lane) * conjugate(load(bras, bond))
            for a in range(at, bond, 2):
                ket0, ket1 = _one_row(kets, a, lane), _one_row(kets, a + 1, lane)
                for b in range(at, bond, 2):
                    v0 = load(vectors, i) * (ket0 * conjugate(load(bras, b)))
                    v1 = load(vectors, i + 1) * (ket1 * conjugate(load(bras, b + 1)))
                    store(vectors, i, v0 + v1)
                    store(vectors, i + 1, v0 + v1 * z)
                    i += 2
            for track in range(1, n_tracks):
                ket, bra = _one_row(kets, bond + track, lane), conjugate(load(bras, bond + track))
                _cross(vectors, start, i, size << track - 1, 1 << track, ket, bra)
        if (qubit + 1) % _QUBITS_BETWEEN_FLOORS == 0:
            _flush(vectors, n_kets * length)


@compiled
def _sweep_unjoined(chain: Chain, kets: Floats, bras: Floats, n_kets: int, vectors: Floats) -> None:
    """The same without links, where an overlap is a product of the qubits' own."""
    for qubit in range(len(chain.starts) - 1):
        at = 3 * qubit
        bra0, bra1 = conjugate(load(bras, at)), conjugate(load(bras, at + 1))
        for lane in range(n_kets):
            overlap = _one_row(kets, at, lane) * bra0 + _one_row(kets, at + 1, lane) * bra1
            store(vectors, 2 * lane, load(vectors, 2 * lane) * overlap)
        if (qubit + 1) % _QUBITS_BETWEEN_FLOORS == 0:
            _flush(vectors, 2 * n_kets)


@compiled
def _overlap_tile(chain: Chain, kets: Floats, bras: Floats, vectors: Floats, out: Floats) -> None:
    """Fidelities between the rows of two tables. `vectors` is room for WIDTH sweeps and sums."""
    n_kets, length = len(out), 1 << 2 * chain.n_tracks - 1
    sums = vectors[WIDTH * length :]
    clear(sums)
    # A ring is a trace: one sweep for each setting of the bits at its seam.
    for seam in range(length if chain.ring else 1):
        for i in range(n_kets * length):
            entered = not chain.ring or i & length - 1 == seam
            store(vectors, i, broadcast(1.0 if entered else 0.0, 0.0))
        if chain.joined:
            _sweep(chain, kets, bras, n_kets, vectors)
        else:
            _sweep_unjoined(chain, kets, bras, n_kets, vectors)
        for lane in range(n_kets):
            store(sums, lane, load(sums, lane) + load(vectors, lane * length + seam))
    for lane in range(n_kets):
        for other in range(out.shape[1]):
            out[lane, other] = sums[lane, 0, other] ** 2 + sums[lane, 1, other] ** 2


@compiled
def overlaps(
    chain: Chain, kets: Floats, bras: Floats, tiles: Ints, vectors: Floats, out: Floats, side: int
) -> None:
    """Fill these tiles, counted from `out[0, side]`."""
    for i, j in tiles:
        corner = out[i * WIDTH : (i + 1) * WIDTH, side + j * WIDTH : side + (j + 1) * WIDTH]
        _overlap_tile(chain, kets[i], bras[j], vectors, corner)


@compiled
def _weigh(table: Floats, at: int, size: int, vectors: Floats, source: int, target: int) -> None:
    """Pass a qubit in a sweep of a state with itself, summing over its bit on track 0."""
    i = 0
    for a in range(at, at + size, 2):
        for b in range(at, at + size, 2):
            weight = load(table, a) * conjugate(load(table, b))
            weight = weight + load(table, a + 1) * conjugate(load(table, b + 1))
            store(vectors, target + i, load(vectors, source + i) * weight)
            i += 1


@compiled
def _cross_bond(table: Floats, bond: int, n_tracks: int, vectors: Floats, start: int) -> None:
    half = 1 << n_tracks - 1
    for track in range(1, n_tracks):
        z, bit = load(table, bond + track), 1 << track - 1
        _cross(vectors, start, start + half * half, half * bit, bit, z, conjugate(z))


@compiled
def reduced_states(chain: Chain, table: Floats, vectors: Floats, sums: Floats) -> None:
    """Put ρ₁₀ of qubit q in `sums[2q]`, and ρ₀₀ − ρ₁₁ in `sums[2q + 1]`.

    A sweep from the left is stored at every qubit, and one from the right meets it. No link is on
    track 0, so a sweep has only the entries (a, b). `vectors` is room for a sweep a qubit, and one.
    """
    n_tracks, n_qubits = chain.n_tracks, len(chain.starts) - 1
    size, length = 1 << n_tracks, 1 << 2 * n_tracks - 2
    right = n_qubits * length
    clear(sums)
    for seam in range(length if chain.ring else 1):
        for i in range(length):
            store(vectors, i, broadcast(1.0 if i == seam or not chain.ring else 0.0, 0.0))
        for qubit in range(n_qubits - 1):
            at, onward = qubit * (size + n_tracks), (qubit + 1) * length
            _weigh(table, at, size, vectors, onward - length, onward)
            _cross_bond(table, at + size, n_tracks, vectors, onward)
        for i in range(length):
            store(vectors, right + i, broadcast(1.0 if i == seam else 0.0, 0.0))
        for qubit in range(n_qubits - 1, -1, -1):
            at, i = qubit * (size + n_tracks), 0
            _cross_bond(table, at + size, n_tracks, vectors, right)
            coherence, z = load(sums, 2 * qubit), load(sums, 2 * qubit + 1)
            for a in range(at, at + size, 2):
                for b in range(at, at + size, 2):
                    around = load(vectors, qubit * length + i) * load(vectors, right + i)
                    ket0, ket1 = around * load(table, a), around * load(table, a + 1)
                    bra0, bra1 = conjugate(load(table, b)), conjugate(load(table, b + 1))
                    coherence, z = coherence + ket1 * bra0, z + ket0 * bra0 - ket1 * bra1
                    i += 1
            store(sums, 2 * qubit, coherence)
            store(sums, 2 * qubit + 1, z)
            _weigh(table, at, size, vectors, right, right)
