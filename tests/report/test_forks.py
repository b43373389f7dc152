import os
import subprocess
import sys
from functools import partial

import pytest

from qbench.report.charts.forks import in_forks

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="forks only on Linux")
SLEEPERS = """
import os, time
from qbench.report.charts.forks import in_forks
in_forks([lambda: (os.write(1, b"%d\\n" % os.getpid()), time.sleep(60))] * 2, 2)
"""


def test_results_keep_their_order_and_one_process_forks_nothing():
    assert in_forks([partial(pow, n, 2) for n in range(5)], 2) == [0, 1, 4, 9, 16]
    assert os.getpid() not in in_forks([os.getpid] * 2, 2)
    assert in_forks([os.getpid], 1) == [os.getpid()]


def test_forks_end_with_a_killed_parent():
    with subprocess.Popen([sys.executable, "-c", SLEEPERS], stdout=subprocess.PIPE) as parent:
        forks = {parent.stdout.readline() for _ in range(2)}
        parent.kill()
        # The pipe ends when the last process that holds it has.
        assert len(forks) == 2 and parent.communicate(timeout=20)[0] == b""
