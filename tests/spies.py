"""Stages that tell a test what they were given."""

from importlib.metadata import EntryPoint

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin

from qbench import registry

FITTED, TRANSFORMED = [], []


class Spy(TransformerMixin, BaseEstimator):
    """Notes the first column of what it is fitted on, and of what it then transforms."""

    def __init__(self, tag: int = 0):
        self.tag = tag

    def fit_transform(self, X, y=None):
        self.seen_ = X[:, 0].copy()
        FITTED.append(self.seen_)
        return X

    def transform(self, X):
        TRANSFORMED.append((self.seen_, X[:, 0].copy()))
        return X


class Poison(TransformerMixin, BaseEstimator):
    def fit(self, X, y=None):
        return self

    def transform(self, X):
        return X * np.nan


def register(monkeypatch, kind, name, target):
    FITTED.clear()
    TRANSFORMED.clear()
    monkeypatch.setitem(registry.entries(kind), name, EntryPoint(name, target, f"qbench.{kind}"))
