"""What qbench itself notes of a fitted stage, for the report's diagnostics and pictures.

Each function takes a fitted link and returns part of its record. All work on a bounded number of
rows, and none uses a backend but the native simulator.
"""

from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from qbench.arrays import Floats, Ints
from qbench.circuits.size import size
from qbench.evaluation import kernel_diagnostics
from qbench.evaluation.pipeline import Fitted, classify
from qbench.forecast import Shape
from qbench.stages.base import SYNTHETIC, Rows, Stage, hook
from qbench.stages.classifiers.gram_svm import GramSVM

Record = dict[str, Any]
SHADES = 200  # a picture is stored as whole numbers up to this
_KERNEL_ROWS, _GEOMETRY_ROWS, _PICTURE_ROWS, _CONTOUR_ROWS = 256, 128, 64, 300
_DRAWN_QUBITS, _DRAWN_GATES = 8, 160
_CONTOUR_SIDE = 32
_CONTOUR_SECONDS = 0.2
_CONTOUR_FEATURES = 512


def _sample(rows: Rows, most: int) -> Ints:
    """Real rows, in order of class and evenly spaced within that order."""
    real = np.flatnonzero(rows.origins != SYNTHETIC)
    ordered = real[np.argsort(rows.y[real], kind="stable")]
    return ordered[np.linspace(0, len(real) - 1, min(most, len(real))).round().astype(int)]


def _gram(rows: Rows, most: int) -> tuple[Floats, Ints]:
    kept = _sample(rows, most)
    return rows.X[np.ix_(kept, kept)], kept


def _kernel_link(fitted: Fitted) -> Fitted | None:
    return fitted.source if isinstance(fitted.estimator, GramSVM) else None


def _is_quantum(link: Fitted) -> bool:
    return any(device.quantum for device in hook(link.estimator, "devices")())


def kernel(fitted: Fitted) -> Record:
    if not (link := _kernel_link(fitted)):
        return {}
    gram, kept = _gram(link.train, _KERNEL_ROWS)
    shots = None
    # A projected kernel's entries are not themselves measured.
    if _is_quantum(link) and getattr(link.estimator, "kernel", None) != "projected":
        shots = getattr(link.estimator, "shots", None) or kernel_diagnostics.USUAL_SHOTS
    alignment = kernel_diagnostics.alignment(gram, link.train.y[kept])
    return {"kernel": kernel_diagnostics.concentration(gram, shots) | {"alignment": alignment}}


def geometry(fitted: Fitted) -> Record:
    if not ((link := _kernel_link(fitted)) and link.source and _is_quantum(link)):
        return {}
    gram, kept = _gram(link.train, _GEOMETRY_ROWS)
    rivals = kernel_diagnostics.classical_kernels(link.source.train.X[kept])
    difference = kernel_diagnostics.geometric_difference(gram, rivals)
    return {"geometric": {"difference": difference, "scale": np.sqrt(len(kept))}}


def kernel_picture(fitted: Fitted) -> Record:
    if not (link := _kernel_link(fitted)):
        return {}
    gram, kept = _gram(link.train, _PICTURE_ROWS)
    low, high = min(gram.min(), 0), gram.max()
    shades = ((gram - low) / (high - low) * SHADES).round().astype(int)
    return {"kernel_picture": {"shades": shades, "range": [low, high], "y": link.train.y[kept]}}


def circuits(fitted: Fitted) -> Record:
    """Each circuit's size, and its first gates on its first qubits."""
    assert fitted.source
    found = {}
    for role, circuit in hook(fitted.estimator, "circuits")(fitted.source.train.X.shape[1]).items():
        within = (gate for gate in circuit.gates() if max(gate.qubits) < _DRAWN_QUBITS)
        gates = [gate[:2] for gate in islice(within, _DRAWN_GATES)]
        whole = len(gates) == sum(len(layer.targets) for layer in circuit.layers)
        found[role] = size(circuit)._asdict() | {"drawn": gates, "whole": whole}
    return {"circuits": found} if found else {}


def _cheap_to_ask(link: Fitted) -> bool:
    """Whether the link can answer for a whole grid of points at once, here and for nothing."""
    stage, given = link.estimator, link.source
    if not (given and isinstance(stage, Stage)):
        return False
    if not all(device.label.startswith("native") for device in stage.devices()):
        return False
    counts = tuple(np.bincount(given.train.y).tolist())
    shape = Shape(class_counts=counts, features=given.train.X.shape[1], test_rows=1)
    few, many = (stage.forecast(replace(shape, test_rows=n))[1] for n in (1, _CONTOUR_SIDE**2))
    return many.seconds - few.seconds < _CONTOUR_SECONDS


def principal_plane(centred: Floats) -> Floats:
    """The first two principal axes, each signed so that its largest entry is positive."""
    plane = np.linalg.svd(centred, full_matrices=False)[2][:2]
    return plane * np.sign(plane[[0, 1], np.abs(plane).argmax(axis=1)])[:, None]


def contour(fitted: Fitted) -> Record:
    """The classifier's answers on the plane of its input's first two principal components."""
    link = _kernel_link(fitted)
    first = link or fitted
    if not (fitted.predictions and first.source and _cheap_to_ask(first)):
        return {}
    rows = first.source.train[_sample(first.source.train, _CONTOUR_ROWS)]
    if not 2 <= rows.X.shape[1] <= _CONTOUR_FEATURES:
        return {}
    centre = rows.X.mean(axis=0)
    plane = principal_plane(rows.X - centre)
    points = (rows.X - centre) @ plane.T
    margin = 0.06 * np.ptp(points, axis=0)
    axes = np.linspace(points.min(axis=0) - margin, points.max(axis=0) + margin, _CONTOUR_SIDE).T
    grid = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 2) @ plane + centre
    if link:
        assert link.estimator is not None
        grid = link.estimator.transform(grid)
    predicted, scores, _ = classify(fitted.estimator, grid)
    values = predicted
    if scores.ndim == 1:
        # Centred on the boundary, which for a probability is at one half.
        lean = scores - 0.5 * (not hasattr(fitted.estimator, "decision_function"))
        values = (lean / (np.abs(lean).max() or 1) * SHADES).round().astype(int)
    values = values.reshape(_CONTOUR_SIDE, -1)
    return {"contour": {"axes": axes, "values": values, "points": points, "y": rows.y}}


EVERY_FOLD = (kernel,)
DETAILED = (*EVERY_FOLD, geometry, kernel_picture, circuits, contour)
