"""From a dataset's keys to a Dataset."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from qbench.arrays import Floats, Ints
from qbench.data import catalogue
from qbench.data.assemble import cohort_of, read_cohort
from qbench.data.audit import audited
from qbench.data.cohort import Cohort
from qbench.data.dataset import Dataset, FeatureChoice
from qbench.data.features import choose_features
from qbench.data.labels import Labelled, classes_of, labelled, tally
from qbench.data.relatives import Relatives
from qbench.data.shift import reference_of
from qbench.data.spec import CohortSpec, DatasetSpec
from qbench.data.table import Table
from qbench.data.words import factorised, label_key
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


def _test_cohort(spec: DatasetSpec, test: CohortSpec, folder: Path) -> Labelled:
    given = test.model_fields_set
    own = spec.model_copy(update={"sample": None}).overridden_by(test)
    try:
        if not given & {"path", "where", "table"}:
            raise UserError("give it a `path`, `table` or `where` of its own.")
        cohort = read(own, folder)
        # A second study seldom has the first one's column of plates or patients.
        named = {"batch": own.batch, "group": own.group and not own.ungrouped and own.group.column}
        lacking = {key for key, name in named.items() if name and cohort.columns.place(name) < 0}
        own = own.model_copy(update=dict.fromkeys(lacking - given))
        return labelled(cohort, own, every_class=False)
    except UserError as error:
        raise UserError(f"in the test cohort: {error}", key=("test", *error.key)) from None


def _codes(side: Labelled, classes: tuple[str, ...], positive: str | None) -> Ints:
    """A test cohort with a `positive` of its own may call both classes by other names."""
    if side.spec.positive != positive and len(classes) == 2:
        classes = classes_of(side.labels, side.spec.positive)
    code_of = {label_key(label): code for code, label in enumerate(classes)}
    labels, which = factorised(side.labels)
    y = np.array([code_of.get(label_key(label), -1) for label in labels])[which]
    if strange := [side.labels[row] for row in np.flatnonzero(y < 0)]:
        raise UserError(
            f"the test cohort has labels that the training cohort ({listing(classes)}) lacks:"
            f" {tally(strange)}. Under `test`, choose or rename labels with `classes`, or give"
            " its own `positive`.",
            key=("test",),
        )
    return y


def _roles(train: Labelled, group: str | None) -> dict[int, str]:
    named = {"id": train.cohort.id_name, "group": group, "batch": train.spec.batch}
    roles = {train.cohort.columns.place(name): role for role, name in named.items() if name}
    roles |= {train.cohort.columns.place(name): "key of `join`" for name in train.spec.join}
    return roles | {train.column: "label"}


def dataset_of(
    cohort: Cohort, spec: DatasetSpec, folder: Path, choices: Collection[FeatureChoice] = (None,)
) -> Dataset:
    """Give each column of a cohort its role, and audit the result."""
    train = labelled(cohort, spec)
    classes = classes_of(train.labels, spec.positive)
    test = _test_cohort(spec, spec.test, folder) if spec.test else None
    sides = [train, test] if test else [train]
    relatives = Relatives(sides)
    roles = _roles(train, relatives.column)
    chosen = choose_features(train.cohort, spec, choices, roles, test.cohort if test else None)
    encoding, width = chosen.encoding, len(chosen.encoding.features)
    if test:
        encoding.require_same_order(test.cohort)
    parts = [replace(encoding, missing=side.spec.missing).matrix(side.cohort) for side in sides]
    y = np.concatenate([_codes(side, classes, spec.positive) for side in sides])
    own = chosen.columns_of[None] if len(chosen.columns_of.get(None, ())) else np.arange(width)
    groups, kept = relatives.grouped(parts, y, own)

    def side_of(side: Labelled, X: Floats, rows: Ints) -> Dataset:
        batch = side.spec.batch
        return Dataset(
            name=side.cohort.source,
            X=X,
            y=y[rows],
            classes=classes,
            features=tuple(encoding.features),
            samples=tuple(side.cohort.samples),
            groups=np.unique(groups[rows], return_inverse=True)[1],
            batches=tuple(side.cohort.values(batch, spec.missing, "batch")) if batch else None,
        )

    other = side_of(test, parts[1], np.arange(len(parts[0]), len(y))) if test else None
    train, X = train.take(kept), parts[0] if len(kept) == len(parts[0]) else parts[0][kept]
    recipe = {
        "features": list(encoding.features),
        "levels": encoding.levels,
        "missing": list(spec.missing),
        "id": train.cohort.id_name,
        "image_size": train.cohort.table.image_size,
        "reference": reference_of(X, encoding.features, [own, *chosen.columns_of.values()]),
    }
    dataset = replace(
        side_of(train, X, kept), test=other, columns_of=chosen.columns_of, recipe=recipe
    )
    findings = [*train.cohort.findings, *chosen.findings, *relatives.findings]
    for each in test.cohort.findings if test else ():
        findings.append(replace(each, text=f"In the test cohort: {each.text}"))
    return replace(dataset, findings=tuple(audited(dataset, train.cohort, spec, findings)))


def load_dataset(
    spec: DatasetSpec, folder: Path, choices: Collection[FeatureChoice] = (None,)
) -> Dataset:
    """Read and audit a cohort. Paths are relative to `folder`; `choices` are models' `features`."""
    entry = catalogue.entry(spec.name) if spec.name else None
    spec = _with_entry(spec, entry) if entry else spec
    dataset = dataset_of(read(spec, folder), spec, folder, choices)
    return replace(dataset, name=spec.name, caveat=entry.caveat) if entry and spec.name else dataset
