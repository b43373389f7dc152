"""Seeded fuzzing under a cap on time and memory.

    @fuzz(text=mutated("a,y\\n1,0\\n"), examples=100)
    def test_any_text_is_read_or_refused(text): ...

A long campaign, with 50 times the cases and other ones: `FUZZ_TIMES=50 FUZZ_SEED=1 pytest -k fuzz`.
"""

import faulthandler
import os
import re
import resource
import signal
import sys
import time
from contextlib import contextmanager

import psutil
import pytest
from hypothesis import HealthCheck, given, seed, settings
from hypothesis import strategies as st

_TICK_SECONDS = 0.05
_PATIENCE = 12  # seconds on the clock for each of CPU time, since the machine may be busy
_PEAK_UNIT = 1 if sys.platform == "darwin" else 1024

ODD_TOKENS = (
    *"\0\t\n\r \"'`,;:|#!@%&*?=\\/.-+_()[]{}<>$\x1b\x1f\x85\xa0\u2028\u202e\ufeffµ−²٣😀",
    *("", "\r\n", "NA", "nan", "inf", "-inf", "null", "true", "1e", "0x1F", "1_0", "007", "1,5"),
    *("0", "-1", "0.5", "1e308", "1e999", "1e-999", str(2**31), str(2**64), "9" * 5000),
)


def _peak_bytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * _PEAK_UNIT


@contextmanager
def capped(seconds=10, megabytes=500):
    """Fail as soon as the block has used this much CPU time, or gained this much memory.

    A block that waits fails after twelve times as long. One that is stuck in compiled code, where
    no signal reaches it, ends the process.
    """
    process, cpu, clock = psutil.Process(), time.process_time(), time.monotonic()
    most_bytes, earlier_peak = process.memory_info().rss + megabytes * 10**6, _peak_bytes()

    def check(*_):
        if time.process_time() - cpu > seconds or time.monotonic() - clock > _PATIENCE * seconds:
            pytest.fail(f"the case ran past its cap of {seconds} s")
        # The peak shows what was freed between two ticks.
        if process.memory_info().rss > most_bytes or _peak_bytes() > max(most_bytes, earlier_peak):
            pytest.fail(f"the case grew past its cap of {megabytes} MB")

    def tick(*_):
        check()
        signal.setitimer(signal.ITIMER_REAL, _TICK_SECONDS)

    signal.signal(signal.SIGALRM, tick)
    faulthandler.dump_traceback_later(2 * _PATIENCE * seconds, exit=True, file=sys.__stderr__)
    try:
        tick()
        yield
    finally:
        signal.signal(signal.SIGALRM, lambda *_: None)  # a last tick may be on its way
        signal.setitimer(signal.ITIMER_REAL, 0)
        faulthandler.cancel_dump_traceback_later()
    check()


def fuzz(*, examples=100, seconds=10, megabytes=500, **strategies):
    """Hypothesis's `given`, seeded, with each case under `capped`."""
    options = settings(
        max_examples=examples * int(os.environ.get("FUZZ_TIMES", 1)),
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )
    seeded = seed(int(os.environ.get("FUZZ_SEED", 0)))
    return lambda test: seeded(options(given(**strategies)(capped(seconds, megabytes)(test))))


@st.composite
def mutated(draw, *samples, tokens=(), most_edits=4):
    """One of the valid samples, text or bytes, with a few of its lines, words or letters changed.

    They are deleted, repeated, swapped, cut off or replaced. `tokens` are the format's own words.
    """
    sample = draw(st.sampled_from(samples))
    odd = st.sampled_from(ODD_TOKENS) | st.sampled_from(tokens or ODD_TOKENS)
    if binary := isinstance(sample, bytes):  # edited as Latin-1, a character a byte
        sample = sample.decode("latin-1")
        odd = odd.map(lambda token: token.encode().decode("latin-1")) | st.integers(0, 255).map(chr)
    for _ in range(draw(st.integers(1, most_edits))):
        unit = draw(st.sampled_from([r"[\w.]+|\W", r"[^\n]*\n|.+", "."]))
        parts = re.findall(unit, sample, re.DOTALL) or [""]
        places = st.integers(0, len(parts) - 1)
        here = draw(places)
        match draw(st.sampled_from(["replace", "insert", "delete", "repeat", "swap", "cut"])):
            case "replace":
                parts[here] = draw(odd)
            case "insert":
                parts.insert(here, draw(odd))
            case "delete":
                del parts[here]
            case "repeat":
                times = draw(st.sampled_from([2, 3, 50, 2000]))
                parts[here] *= min(times, 2 + 100_000 // (1 + len(parts[here])))
            case "swap":
                there = draw(places)
                parts[here], parts[there] = parts[there], parts[here]
            case "cut":
                del parts[here:]
        sample = "".join(parts)
    return sample.encode("latin-1") if binary else sample
