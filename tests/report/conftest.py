import shutil

import numpy as np
import pandas as pd
import pytest
import yaml

import qbench


@pytest.fixture(scope="session")
def hostile(tmp_path_factory):
    """A finished run with every kind of picture, in which every name is an attack."""
    folder = tmp_path_factory.mktemp("hostile")
    y = np.arange(48) % 2
    X = np.random.default_rng(0).normal(size=(48, 4)) + y[:, None]
    table = pd.DataFrame(X, columns=["<i>g</i>", "$x_$", "=cmd", "遺伝子"])
    labels = np.array(["<b>x</b>", "=1+1"])[y]
    sites = np.repeat(["a|b", "[red]x"], 24)
    table.assign(y=labels, site=sites, id=[f"@{n}" for n in range(48)]).to_csv(
        folder / "cohort.csv", index=False
    )
    quantum = {
        "embedding": {"name": "nqe", "steps": 20},
        "classifier": {"name": "qsvc", "grid": {}},
    }
    config = {
        "description": "</title><script>alert(1)</script>",
        "dataset": {
            "path": "cohort.csv",
            "label": "y",
            "positive": "=1+1",
            "batch": "site",
            "id": "id",
        },
        "reducer": {"name": "anova", "n_features": 3},
        "evaluation": {"folds": 3, "inner_folds": 2},
        "models": {
            "../[red]a|b\x1b[2J $x_$ 100% & a name far too long for any column": {
                "classifier": {"name": "svc", "grid": {"C": [0.1, 1, 10]}}
            },
            '"><img src=x onerror=alert(1)>': quantum,
        },
        "published": {'"><img src=x onerror=alert(1)>': {"acc": 0.987}},
    }
    (folder / "hostile.yaml").write_text(yaml.safe_dump(config, sort_keys=False))
    return qbench.run(folder / "hostile.yaml", out=folder / "results", jobs=1)


@pytest.fixture
def copied(hostile, workdir):
    """A folder of those results that a test may change."""
    return shutil.copytree(hostile.folder, workdir / "results" / "one")
