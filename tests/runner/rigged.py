"""A plugin whose classifier misbehaves on request. Tests install a copy of this file."""

import json
import os
import signal
import time
from pathlib import Path

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from threadpoolctl import threadpool_info

from qbench.backends.base import Device
from qbench.forecast import Cost
from qbench.resources import allowance, require_approval
from qbench.stages.base import Stage

OFFSET = 0.0


class Rigged(ClassifierMixin, BaseEstimator):
    """Nearest centroid, with seeded noise. Each fit adds a line to `fits.jsonl`.

    It does `trick` for as long as the file `armed` exists.
    """

    def __init__(self, trick="", seconds=0.0, noise=0.1, random_state=None):
        self.trick = trick
        self.seconds = seconds
        self.noise = noise
        self.random_state = random_state

    def fit(self, X, y):
        room = allowance()
        seen = {"pid": os.getpid(), "threads": room.threads, "memory": room.memory_bytes}
        if self.trick and Path("armed").exists():
            seen |= getattr(self, f"_{self.trick}")() or {}
        with Path("fits.jsonl").open("a") as file:
            file.write(json.dumps(seen | {"noise": self.noise}) + "\n")
        time.sleep(self.seconds)
        self.classes_ = np.unique(y)
        jitter = np.random.default_rng(self.random_state).normal(0, self.noise, X.shape[1])
        self.weights_ = X[y == 1].mean(axis=0) - X[y == 0].mean(axis=0) + jitter
        return self

    def decision_function(self, X):
        return X @ self.weights_ + OFFSET

    def predict(self, X):
        return (self.decision_function(X) > 0).astype(int)

    def _raise(self):
        raise RuntimeError("the rig gave way")

    def _exit(self):
        raise SystemExit(0)

    def _crash(self):
        os.kill(os.getpid(), signal.SIGKILL)

    def _crash_once(self):
        Path("armed").unlink(missing_ok=True)
        self._crash()

    def _hang(self):
        """In a call that, like libsvm's, does not return to Python for a signal."""
        import hashlib

        Path(f"hanging-{os.getpid()}").touch()
        hashlib.pbkdf2_hmac("sha256", b"", b"", 400_000_000)

    def _load_late(self):
        earlier = {pool["filepath"] for pool in threadpool_info()}
        import qiskit_aer  # noqa: F401
        import xgboost  # noqa: F401

        pools = {pool["filepath"]: pool["num_threads"] for pool in threadpool_info()}
        return {"pools": pools, "late": len(pools.keys() - earlier)}


class Paid(Device):
    label = "a paid mock"
    remote = True


class Remote(Rigged, Stage):
    def devices(self):
        return [Paid()]

    def forecast(self, shape):
        return None, Cost(seconds=100, jobs=10, shots=1000)

    def fit(self, X, y):
        require_approval(Paid.label)
        return super().fit(X, y)
