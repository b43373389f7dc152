"""The dense engine's passes over a buffer of lanes that holds 2^n amplitudes."""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from qbench.arrays import Floats, Ints
from qbench.backends.native.lanes import broadcast, load, phase, store
from qbench.jit import compiled

# Amplitudes that stay in the first- and in the second-level cache.
_NEAR, _FAR = 1 << 6, 1 << 12


@compiled
def _butterflies(state: Floats, start: int | np.int64, stop: int, mask: int) -> None:
    """Hadamards within a range of amplitudes, three qubits to a pass where there are three."""
    while mask:
        a = mask & -mask
        b = (mask ^ a) & -(mask ^ a)
        c = (mask ^ a ^ b) & -(mask ^ a ^ b)
        taken = a | b | c
        mask ^= taken
        i = start
        while i < stop:
            v0, v1 = load(state, i), load(state, i + a)
            v0, v1 = v0 + v1, v0 - v1
            scale = 0.5**0.5
            if b:
                v2, v3 = load(state, i + b), load(state, i + b + a)
                v2, v3 = v2 + v3, v2 - v3
                v0, v1, v2, v3 = v0 + v2, v1 + v3, v0 - v2, v1 - v3
                scale = 0.5
                if c:
                    j = i + c
                    v4, v5 = load(state, j), load(state, j + a)
                    v6, v7 = load(state, j + b), load(state, j + b + a)
                    v4, v5, v6, v7 = v4 + v5, v4 - v5, v6 + v7, v6 - v7
                    v4, v5, v6, v7 = v4 + v6, v5 + v7, v4 - v6, v5 - v7
                    scale = 0.125**0.5
                    store(state, j, (v0 - v4) * scale)
                    store(state, j + a, (v1 - v5) * scale)
                    store(state, j + b, (v2 - v6) * scale)
                    store(state, j + b + a, (v3 - v7) * scale)
                    v0, v1, v2, v3 = v0 + v4, v1 + v5, v2 + v6, v3 + v7
                store(state, i + b, v2 * scale)
                store(state, i + b + a, v3 * scale)
            store(state, i, v0 * scale)
            store(state, i + a, v1 * scale)
            i = ((i | taken) + 1) & ~taken  # the next index with those qubits at zero


@compiled
def hadamards(state: Floats, mask: int) -> None:
    """A Walsh–Hadamard transform over the qubits in `mask`, blocked for the caches."""
    near, far = min(_NEAR, len(state)), min(_FAR, len(state))
    for outer in range(0, len(state), far):
        for inner in range(outer, outer + far, near):
            _butterflies(state, inner, inner + near, mask & (near - 1))
        _butterflies(state, outer, outer + far, mask & (far - near))
    # A typed zero: for a literal one, numba would compile the callee a second time.
    _butterflies(state, np.int64(0), len(state), mask & -far)


@compiled
def clear(buffer: Floats) -> None:
    for i in range(len(buffer)):
        store(buffer, i, broadcast(0.0, 0.0))


@compiled
def tabulate(
    n_qubits: int,
    step: Ints,
    terms: Ints,
    constants: Floats,
    angles: Floats,
    couplings: Floats,
    table: Floats,
) -> None:
    """Fill `table` with a diagonal step's phases. `couplings` is room for n² lanes."""
    first, stop, first_heavy = step[1], step[2], step[3]
    doubling = first_heavy == stop
    clear(couplings if doubling else table)
    for term in range(first, stop):
        mask, low, high, column = terms[term, 0], terms[term, 1], terms[term, 2], terms[term, 3]
        theta = broadcast(constants[term], 0.0)
        if column >= 0:
            theta = theta + load(angles, column)
        if not doubling:
            store(table, mask, load(table, mask) + theta)
            continue
        # In bits s, the phase is Σ θ_j s_j + Σ θ_jk (s_j + s_k − 2 s_j s_k), less a constant.
        at = high * n_qubits + high
        store(couplings, at, load(couplings, at) + theta)
        if low != high:
            at = low * n_qubits + low
            store(couplings, at, load(couplings, at) + theta)
            at = high * n_qubits + low
            store(couplings, at, load(couplings, at) - theta * 2.0)
    if doubling:
        _double(n_qubits, couplings, table)
    else:
        hadamards(table, len(table) - 1)
        for i in range(len(table)):
            store(table, i, phase(load(table, i) * (-0.5 * np.sqrt(len(table)))))


@compiled
def _double(n_qubits: int, couplings: Floats, table: Floats) -> None:
    """Grow the table a qubit at a time, with no sine or cosine per amplitude."""
    store(table, 0, broadcast(1.0, 0.0))
    for high in range(n_qubits):
        half = 1 << high
        # The upper half first gets the factor that setting this qubit brings, itself by doubling.
        store(table, half, phase(load(couplings, high * n_qubits + high)))
        for low in range(high):
            coupling = phase(load(couplings, high * n_qubits + low))
            for i in range(half, half + (1 << low)):
                store(table, i + (1 << low), load(table, i) * coupling)
        for i in range(half):
            store(table, half + i, load(table, half + i) * load(table, i))


@compiled
def permute(state: Floats, moves: Ints, inverse: np.bool_, scratch: Floats) -> None:
    """A whole network of CX gates, which only moves amplitudes."""
    image = 0
    for i in range(len(state)):
        if i:
            image ^= moves[trailing_zeros(i)]
        source, destination = (image, i) if inverse else (i, image)
        store(scratch, destination, load(state, source))
    for i in range(len(state)):
        store(state, i, load(scratch, i))
