"""Print docs/reference.md from the code. `make reference` runs this."""

from qbench import registry
from qbench.data.spec import DatasetSpec
from qbench.evaluation.protocol import Protocol
from qbench.reference import describe, describe_section

HEADINGS = {
    "preprocess": "Preprocessing",
    "reducer": "Reducers",
    "balancer": "Balancers",
    "embedding": "Embeddings",
    "classifier": "Classifiers",
    "feature_map": "Feature maps",
    "backend": "Gate backends",
    "annealer": "Annealers",
}


def cell(text):
    return text.replace("|", r"\|")


def table(parameters):
    rows = [f"| `{each.name}` | `{each.default}` | {cell(each.meaning)} |" for each in parameters]
    return ["\n".join(["| Key | Default | Meaning |", "|---|---|---|", *rows])] if rows else []


def page():
    blocks = [
        "# Config reference",
        "Every key, generated from the code by `make reference`. `qbench list NAME` prints the same"
        " for one entry, and [Configs](config.md) explains how the parts combine. Any stage also"
        " takes `grid` and `fit_on`.",
    ]
    for name, section in (("dataset", DatasetSpec), ("evaluation", Protocol)):
        blocks += [f"## `{name}`", *table(describe_section(section))]
    for kind, heading in HEADINGS.items():
        blocks.append(f"## {heading}")
        for name in registry.BUILT_IN[kind]:
            found = describe(kind, name)
            blocks += [f"### `{name}`", found.summary, *table(found.parameters)]
            blocks += [f"Default grid: `{found.grid}`"] * bool(found.grid)
    return "\n\n".join(blocks)


if __name__ == "__main__":
    print(page())
