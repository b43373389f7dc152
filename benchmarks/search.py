"""A QSVC grid search on the four miRNAs, and the whole main experiment, beside expert scripts."""

import os
import tempfile
from itertools import product
from pathlib import Path

import numpy as np
from sklearn.metrics import matthews_corrcoef
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, MinMaxScaler, StandardScaler
from sklearn.svm import SVC

from benchmarks import peers
from benchmarks.harness import Row, require_equal, timed
from qbench import run
from qbench.config.load import load_experiment
from qbench.evaluation.search import OuterFold
from qbench.evaluation.splits import Fold, inner_splits, outer_splits
from qbench.runner.plan import plan_experiment

MAIN = Path(__file__).parents[1] / "configs" / "ccrcc_mirna.yaml"
CS, BANDWIDTHS = [0.1, 1, 10, 100], [0.1, 0.3, 1]


def _qiskit_kernel():
    from qiskit.circuit.library import zz_feature_map
    from qiskit_machine_learning.kernels import FidelityStatevectorKernel

    return FidelityStatevectorKernel(
        feature_map=zz_feature_map(4), enforce_psd=False, auto_clear_cache=False
    )


def _widen(X, bandwidth):
    return X * bandwidth


def grid_search():
    from qiskit_machine_learning.algorithms import QSVC

    grid = f"classifier.grid={{bandwidth: {BANDWIDTHS}, C: {CS}}}"
    overrides = [
        "models={QSVC: {}}",
        "classifier=qsvc",
        grid,
        "preprocess=none",
        "evaluation.select_by=acc",
    ]
    [entry] = plan_experiment(load_experiment(MAIN, overrides)).entries
    data, fold = entry.dataset, Fold(0, 0, "external")
    splits = inner_splits(data.y, data.groups, entry.protocol, 0, fold)

    def ours():
        [search] = OuterFold(data, entry.protocol, 0, fold).search([entry.model])
        return [metrics["acc"] for _, metrics in search.tried]

    def theirs():
        steps = (
            MinMaxScaler(clip=True),
            FunctionTransformer(_widen),
            QSVC(quantum_kernel=_qiskit_kernel()),
        )
        axes = {"functiontransformer__kw_args": [{"bandwidth": BANDWIDTHS[0]}], "qsvc__C": CS}
        search = GridSearchCV(make_pipeline(*steps), axes, cv=splits, refit=False, n_jobs=-1)
        return search.fit(data.X, data.y).cv_results_["mean_test_score"]

    one, peer = timed(ours), timed(theirs, share=1 / len(BANDWIDTHS))
    require_equal(one.result[: len(CS)], peer.result)
    rival = {"GridSearchCV on Qiskit's QSVC": peer}
    work = "QSVC grid search, four miRNAs, 60 fits"
    return Row(work, one, rival, 200, note="on one core; the peer has all")


def _scripted_fits(X, y, train, test, candidates):
    """MCC of every candidate of the four models on one split. NQE and Gram matrices are reused."""
    from sklearn.metrics.pairwise import rbf_kernel

    inputs = StandardScaler().fit(X[train]).transform(X)
    unit = MinMaxScaler(clip=True).fit(inputs[train]).transform(inputs)
    layers, _ = peers.jax_nqe(4)(*peers.nqe_start(unit[train], y[train], 1000, seed=0))
    scores = []
    for features, quantum, (width, Cs) in product(
        (inputs, peers.network(layers, unit)), (0, 1), candidates
    ):
        if quantum:
            rows = MinMaxScaler(clip=True).fit(features[train]).transform(features) * width
            gram = _qiskit_kernel().evaluate(rows, rows[train])
        else:
            gram = rbf_kernel(features, features[train], gamma=width / (4 * features[train].var()))
        for C in Cs:
            machine = SVC(kernel="precomputed", C=C, class_weight="balanced").fit(
                gram[train], y[train]
            )
            scores.append(matthews_corrcoef(y[test], machine.predict(gram[test])))
    return scores


def main_experiment():
    entry = plan_experiment(load_experiment(MAIN)).entries[0]
    data, protocol = entry.dataset, entry.protocol
    X, y = np.log2(1 + data.X), data.y
    train, test = outer_splits(y, data.groups, protocol, 0, 0)[0]

    def ours():
        with tempfile.TemporaryDirectory() as folder:
            return run(MAIN, out=folder, report=False).metrics

    def one_outer_fold():
        for fit, scored in inner_splits(y[train], data.groups[train], protocol, 0, Fold(0, 0)):
            _scripted_fits(X, y, train[fit], train[scored], [(width, CS) for width in BANDWIDTHS])
        return _scripted_fits(X, y, train, test, [(BANDWIDTHS[1], [1])])

    # The script is credited with a perfect speed-up from running folds on all cores.
    peer = timed(one_outer_fold, share=os.cpu_count() / 15)
    script = "scikit-learn, qiskit-machine-learning and PennyLane with JAX"
    return Row(
        "`ccrcc_mirna.yaml` from Python",
        timed(ours),
        {script: peer},
        20,
        note="the same number of fits",
    )


def rows():
    yield grid_search()
    yield main_experiment()
