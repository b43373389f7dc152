"""Exact, independent samples of a restricted Boltzmann machine with few hidden units."""

import numpy as np

from qbench.arrays import Floats
from qbench.jit import compiled

_MOST_NATS = 600.0  # that a product may fall or rise before it is moved into a logarithm


@compiled
def _scaled_odds(row: Floats, odds: Floats) -> float:
    """Fill `odds` with exp(field − top) on one unit for each hidden state, and return top.

    It is built by doubling, a hidden unit at a time, and top keeps every entry at most 1.
    """
    highest = row[0]
    for j in range(1, len(row)):
        highest += max(row[j], 0.0)
    odds[0] = np.exp(min(highest, 0.0))
    for j in range(1, len(row)):
        known, lesser = 1 << (j - 1), np.exp(-abs(row[j]))
        off, on = (lesser, 1.0) if row[j] > 0 else (1.0, lesser)
        without, having = odds[:known], odds[known : 2 * known]
        for state in range(known):
            having[state] = without[state] * on
            without[state] *= off
    return max(highest, 0.0)


@compiled
def _cumulative_weights(machine: Floats) -> Floats:
    """Running sums over the hidden states of exp(b·h) Π (1 + exp(field)), up to a factor."""
    states = 1 << (machine.shape[1] - 1)
    logs, products, odds = np.zeros(states), np.ones(states), np.empty(states)
    for j in range(1, machine.shape[1]):
        for state in range(1 << (j - 1)):
            logs[state + (1 << (j - 1))] = logs[state] + machine[0, j]
    nats = 0.0
    for i in range(1, len(machine)):
        top = _scaled_odds(machine[i], odds)
        nats += top + 1
        if nats > _MOST_NATS:
            nats = top + 1
            for state in range(states):
                logs[state], products[state] = logs[state] + np.log(products[state]), 1.0
        one = np.exp(-top)
        for state in range(states):
            products[state] *= one + odds[state]
    highest, total = -np.inf, 0.0
    for state in range(states):
        logs[state] += np.log(products[state])
        highest = max(highest, logs[state])
    for state in range(states):
        total += np.exp(logs[state] - highest)
        products[state] = total
    return products


@compiled
def exact_samples(machine: Floats, uniforms: Floats) -> tuple[Floats, Floats]:
    """Hidden states from their marginal, then visible ones given those. Equal ones are adjacent.

    `uniforms` has a row for each read and a column for each row of the machine, and is overwritten.
    """
    weights = _cumulative_weights(machine)
    counts = np.zeros(len(weights), np.int64)
    for read in range(len(uniforms)):
        state, drawn, step = 0, uniforms[read, 0] * weights[-1], len(weights) >> 1
        while step:
            state += step * (weights[state + step - 1] <= drawn)
            step >>= 1
        counts[state] += 1
    visible, hidden = uniforms, np.ones((len(uniforms), machine.shape[1]))
    chances, first = np.ones(len(machine)), 0
    for state in range(len(counts)):
        if not counts[state]:
            continue
        for read in range(first, first + counts[state]):
            for j in range(1, hidden.shape[1]):
                hidden[read, j] = state >> (j - 1) & 1
        for i in range(1, len(chances)):
            field = 0.0
            for j in range(hidden.shape[1]):
                field += machine[i, j] * hidden[first, j]
            chances[i] = 1 / (1 + np.exp(-field))
        for read in range(first, first + counts[state]):
            for i in range(len(chances)):
                visible[read, i] = visible[read, i] < chances[i]
        first += counts[state]
    return visible, hidden
