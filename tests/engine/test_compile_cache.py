import os
import subprocess
import sys

import pytest

CALLEE = "from qbench.jit import compiled\n@compiled\ndef inner(x):\n    return x + {}\n"
CALLER = (
    "from qbench.jit import compiled\nfrom qbench.callee import inner\n"
    "@compiled\ndef outer(x):\n    return inner(x)\n"
)
SCRIPT = (
    "import qbench; qbench.__path__.append('.'); from qbench.caller import outer; print(outer(1))"
)


@pytest.mark.slow
def test_a_damaged_or_outdated_cache_is_compiled_again(workdir):
    def result():
        env = os.environ | {"NUMBA_CACHE_DIR": "cache", "PYTHONDONTWRITEBYTECODE": "1"}
        return int(subprocess.check_output([sys.executable, "-c", SCRIPT], env=env))

    (workdir / "caller.py").write_text(CALLER)
    (workdir / "callee.py").write_text(CALLEE.format(1))
    assert result() == 2
    (workdir / "callee.py").write_text(CALLEE.format(10))
    assert result() == 11
    cached = list(workdir.glob("cache/*/*.nb?"))
    assert cached
    for file in cached:
        file.write_bytes(file.read_bytes()[:40])
    assert result() == 11
