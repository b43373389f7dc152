import array_api_strict
import numpy as np
import pytest

from qbench.backends.gpu import backend as gpu


@pytest.fixture
def gpu_of(monkeypatch):
    """Give the `gpu` backend a namespace that, like CuPy, refuses to mix with numpy's arrays."""

    def install(memory_bytes=10**9):
        stand_in = gpu.Accelerator(array_api_strict, np.from_dlpack, memory_bytes)
        monkeypatch.setattr(gpu, "_cuda", lambda: stand_in)

    return install
