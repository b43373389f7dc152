"""The caps that the fuzz tests rely on."""

import time

import pytest
from fuzzing import capped, fuzz, mutated


def spin():
    while True:
        try:
            sum(range(1000))
        except Exception:
            continue


@pytest.mark.parametrize("hang", [spin, lambda: time.sleep(1000)])
def test_a_hang_fails(hang):
    with pytest.raises(pytest.fail.Exception, match="ran past"), capped(seconds=0.05):
        hang()


def test_growth_fails():
    kept = []
    with pytest.raises(pytest.fail.Exception, match="grew past"), capped(megabytes=20):
        while True:
            kept.append(b"x" * 10**6)
            time.sleep(0.001)


@fuzz(text=mutated("a,y\n1,0\n"), content=mutated(b"\0\xff"), examples=20)
def test_a_mutation_has_the_type_of_its_sample(tmp_path, text, content):
    assert (type(text), type(content)) == (str, bytes)
