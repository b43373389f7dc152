"""A damaged model gives the scores that it gave before, or is refused by its name."""

import io
import zipfile
from contextlib import suppress
from pathlib import Path

import numpy as np
from fuzzing import fuzz, mutated
from hypothesis import strategies as st

from qbench import load_model
from qbench.errors import UserError

FOLDER = Path(__file__).parent / "format_1"
FILES = st.sampled_from(["classifier-qsvc", "classifier-random_forest", "embedding-nqe"]).map(
    lambda name: FOLDER / f"{name}.qbench"
)


def require_same_or_refused(path, content):
    whole = load_model(path)
    X = np.random.default_rng(0).uniform(size=(3, len(whole.recipe["features"])))
    with suppress(UserError):
        found = load_model(io.BytesIO(content))
        assert (found.recipe, found.classes) == (whole.recipe, whole.classes)
        assert found.predict_features(X).equals(whole.predict_features(X))


@fuzz(path=FILES, data=st.data(), examples=30, seconds=60)
def test_a_damaged_archive(path, data):
    require_same_or_refused(path, data.draw(mutated(path.read_bytes())))


@fuzz(path=FILES, data=st.data(), in_index=st.booleans(), examples=50, seconds=60)
def test_a_changed_member_of_a_sound_archive(path, data, in_index):
    content = io.BytesIO()
    with zipfile.ZipFile(path) as source, zipfile.ZipFile(content, "w") as archive:
        changed = "model.json" if in_index else data.draw(st.sampled_from(source.namelist()))
        for name in source.namelist():
            member = source.read(name)
            archive.writestr(name, data.draw(mutated(member)) if name == changed else member)
    require_same_or_refused(path, content.getvalue())
