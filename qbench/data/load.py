"""From a dataset's keys to a Dataset."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from qbench.arrays import Floats, Ints
from qbench.data import audit, catalogue
from qbench.data.assemble import cohort_of, read_cohort
from qbench.data.cohort import Cohort
from qbench.data.dataset import Dataset, FeatureChoice
from qbench.data.features import choose_features
from qbench.data.labels import Labelled, classes_of, labelled, tally
from qbench.data.relatives import Relatives
from qbench.data.shift import reference_of
from qbench.data.spec import DatasetSpec
from qbench.data.table import Table
from qbench.data.words import label_key
from qbench.errors import UserError, listing

_BUNDLED = "breast_cancer"


def _bundled() -> Table:
    from sklearn.datasets import load_breast_cancer

    bundle = load_breast_cancer()
    notes = Table.of_columns({"diagnosis": bundle.target_names[bundle.target]}, len(bundle.data))
    return Table.of_matrix(bundle.data, bundle.feature_names, notes=notes, oriented=True)


def _with_entry(spec: DatasetSpec, entry: catalogue.Entry) -> DatasetSpec:
    own, given = DatasetSpec(**entry.dataset), spec.model_fields_set
    if "label" in given and spec.label != own.label:
        own = own.model_copy(update={"positive": None, "classes": None})
    if spec.classes and (len(spec.classes) != 2 or own.positive not in spec.classes):
        own = own.model_copy(update={"positive": None})
    return own.overridden_by(spec)


def read(spec: DatasetSpec, folder: Path) -> Cohort:
    """The files that `spec` names, as they are."""
    entry = catalogue.entry(spec.name) if spec.name else None

    def located(paths: Sequence[str]) -> list[Path]:
        return [
            catalogue.fetch(path, downloads)
            if (downloads := entry and entry.downloads(path))
            else folder / Path(path).expanduser()
            for path in paths
        ]

    wanted = [spec.label] if spec.label else []
    if spec.path:
        return read_cohort(located(spec.path), located(spec.annotations), spec, wanted)
    if (spec.name or "").lower() == _BUNDLED:
        return cohort_of(_BUNDLED, _bundled(), spec, wanted, [])
    raise UserError("a dataset needs a `path`, or a `name` from `qbench list datasets`.")


def _test_cohort(spec: DatasetSpec, folder: Path) -> tuple[Labelled, DatasetSpec]:
    assert spec.test is not None
    given = spec.test.model_fields_set
    if not given & {"path", "where", "table"}:
        raise UserError(
            "the test cohort needs a `path`, `table` or `where` of its own.", key=("test",)
        )
    own = spec.model_copy(update={"sample": None}).overridden_by(spec.test)
    try:
        cohort = read(own, folder)
        # A second study seldom has the first one's column of plates or patients.
        inherited = {
            "batch": own.batch,
            "group": own.group and not own.ungrouped and own.group.column,
        }
        lacking = [k for k, name in inherited.items() if name and cohort.columns.place(name) < 0]
        own = own.model_copy(update={key: None for key in lacking if key not in given})
        return labelled(cohort, own, every_class=False), own
    except UserError as error:
        raise UserError(f"in the test cohort: {error}", key=("test", *error.key)) from None


def _test_codes(test: Labelled, spec: DatasetSpec, classes: tuple[str, ...]) -> Ints:
    assert spec.test is not None
    if spec.test.positive and len(classes) == 2:
        classes = classes_of(test.labels, spec.test.positive)
    code_of = {label_key(label): code for code, label in enumerate(classes)}
    codes = {label: code_of.get(label_key(label), -1) for label in set(test.labels)}
    if strange := [label for label in test.labels if codes[label] < 0]:
        raise UserError(
            f"the test cohort has labels that the training cohort ({listing(classes)}) lacks:"
            f" {tally(strange)}. Under `test`, choose or rename labels with `classes`, or give"
            " its own `positive`.",
            key=("test",),
        )
    return np.array([codes[label] for label in test.labels])


def _roles(side: Labelled, spec: DatasetSpec, relatives: Relatives) -> dict[int, str]:
    cohort = side.cohort
    named = {"id": cohort.id_name, "group": relatives.column, "batch": spec.batch}
    roles = {cohort.columns.place(name): role for role, name in named.items() if name}
    return roles | {side.column: "label"}


def _dataset(
    side: Labelled, spec: DatasetSpec, X: Floats, y: Ints, groups: Ints, like: Dataset | None
) -> Dataset:
    cohort = side.cohort
    batches = tuple(cohort.values(spec.batch, spec.missing, "batch")) if spec.batch else None
    return Dataset(
        name=cohort.source,
        X=X,
        y=y,
        classes=like.classes if like else (),
        features=like.features if like else (),
        samples=tuple(cohort.samples),
        groups=np.unique(groups, return_inverse=True)[1],
        batches=batches,
    )


def load_dataset(
    spec: DatasetSpec, folder: Path, choices: Collection[FeatureChoice] = (None,)
) -> Dataset:
    """Read and audit a cohort. Paths are relative to `folder`; `choices` are models' `features`."""
    entry = catalogue.entry(spec.name) if spec.name else None
    spec = _with_entry(spec, entry) if entry else spec
    dataset = dataset_of(read(spec, folder), spec, folder, choices)
    return replace(dataset, name=spec.name, caveat=entry.caveat) if entry and spec.name else dataset


def dataset_of(
    cohort: Cohort, spec: DatasetSpec, folder: Path, choices: Collection[FeatureChoice] = (None,)
) -> Dataset:
    train = labelled(cohort, spec)
    classes = classes_of(train.labels, spec.positive)
    sides = [(train, spec), *([_test_cohort(spec, folder)] if spec.test else [])]
    other = sides[1][0].cohort if spec.test else None
    relatives = Relatives(sides)
    chosen = choose_features(train.cohort, spec, choices, _roles(train, spec, relatives), other)
    encoding = chosen.encoding
    parts = [encoding.matrix(train.cohort)]
    code_of = {label: code for code, label in enumerate(classes)}
    codes = [np.array([code_of[label] for label in train.labels])]
    if other is not None:
        encoding.require_same_order(other)
        parts.append(replace(encoding, missing=sides[1][1].missing).matrix(other))
        codes.append(_test_codes(sides[1][0], spec, classes))
    own = chosen.columns_of.get(None, np.arange(len(encoding.features)))
    groups, kept, related = relatives.grouped(parts, codes, own)
    if len(kept) < len(train.labels):
        train, parts[0], codes[0], groups[0] = (
            train.take(kept),
            parts[0][kept],
            codes[0][kept],
            groups[0][kept],
        )
    dataset = replace(
        _dataset(train, spec, parts[0], codes[0], groups[0], None),
        classes=classes,
        features=tuple(encoding.features),
        columns_of=chosen.columns_of,
        recipe={
            "features": list(encoding.features),
            "levels": encoding.levels,
            "reference": reference_of(
                parts[0], encoding.features, [own, *chosen.columns_of.values()]
            ),
            "missing": list(spec.missing),
            "id": train.cohort.id_name,
            "image_size": train.cohort.table.image_size,
        },
    )
    findings = [*train.cohort.findings, *chosen.findings, *related]
    if other is not None:
        dataset = replace(dataset, test=_dataset(*sides[1], parts[1], codes[1], groups[1], dataset))
        findings += [
            replace(each, text=f"In the test cohort: {each.text}") for each in other.findings
        ]
    return replace(dataset, findings=tuple(audit.audited(dataset, train.cohort, spec, findings)))
