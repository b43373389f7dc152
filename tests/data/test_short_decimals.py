"""The first pass over large files must change nothing but the time."""

import numpy as np
import pytest
from fuzzing import fuzz
from hypothesis import strategies as st

from qbench.data.readers import cells
from qbench.data.readers.cells import Dialect, cells_of_lines

DIGITS = st.text("0123456789", max_size=17)
CELLS = (
    st.tuples(st.sampled_from(["", "-"]), DIGITS, st.sampled_from(["", ".", ","]), DIGITS).map(
        "".join
    )
    | st.text("0123456789-+.,e é", max_size=5)
    | st.sampled_from(["", "NA", "-", "1-Mar", "-0"])
)


def read(lines, decimal, block):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(cells, "_BLOCK_CHARACTERS", block)
        return cells_of_lines("file", lines, Dialect("\t", decimal, np.array([True, False, False])))


@fuzz(
    rows=st.lists(st.tuples(CELLS, CELLS, CELLS), min_size=1, max_size=6),
    decimal=st.sampled_from(".,"),
    examples=200,
    seconds=30,  # the first case compiles
)
def test_fuzzed_cells_are_those_that_arrow_reads(rows, decimal):
    lines = ["\t".join(row) for row in rows]
    (ours, words), (arrows, their_words) = read(lines, decimal, 1), read(lines, decimal, 10**6)

    def values(found, vocabulary):
        return [
            vocabulary.values[vocabulary.words.index(text)] if text in vocabulary.words else cell
            for text, cell in zip(vocabulary.texts(found.ravel()), found.ravel(), strict=True)
        ]

    assert words.texts(ours[:, 0]) == their_words.texts(arrows[:, 0])
    np.testing.assert_array_equal(values(ours, words), values(arrows, their_words))


def test_numbers_are_rounded_as_python_rounds_them():
    rng = np.random.default_rng(0)
    typed = [
        f"{x:.{d}f}"
        for x, d in zip(rng.normal(0, 1e3, 4000), rng.integers(0, 14, 4000), strict=True)
    ]
    lines = [f"id\t{a}\t{b}" for a, b in zip(typed[::2], typed[1::2], strict=True)]
    assert read(lines, ".", 1000)[0][:, 1:].ravel().tolist() == list(map(float, typed))
