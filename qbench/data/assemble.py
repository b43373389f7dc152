"""From files to a Cohort: each is oriented, then they are stacked and annotated."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np

from qbench.data.annotations import aligned, best_match
from qbench.data.cohort import Cohort, Columns
from qbench.data.dataset import Finding
from qbench.data.files import Options, read_table
from qbench.data.identifiers import id_column, is_id_name
from qbench.data.orientation import samples_are_columns, transposed
from qbench.data.spec import DatasetSpec
from qbench.data.table import Table, holds_word, side_by_side, stacked
from qbench.data.words import counted, distinct
from qbench.errors import UserError, unknown

FILE_COLUMN = "file"
HEADER = "header"


@contextmanager
def blamed_on(key: str) -> Iterator[None]:
    """Give a mistake that names no setting this one."""
    try:
        yield
    except UserError as error:
        error.key = error.key or (key,)
        raise


def _options(spec: DatasetSpec) -> Options:
    names = [spec.label, spec.id, spec.batch, spec.group.column if spec.group else None]
    as_typed = frozenset([*filter(None, names), *spec.join, *spec.categorical, *(spec.where or ())])
    return Options(decimal=spec.decimal, as_typed=as_typed)


def _one_file(
    path: Path, spec: DatasetSpec, wanted: Collection[str], annotations: list[Table]
) -> Cohort:
    options = replace(_options(spec), table=spec.table, image_size=spec.image_size)
    return cohort_of(path.name, read_table(path, options), spec, wanted, annotations)


def cohort_of(
    source: str, table: Table, spec: DatasetSpec, wanted: Collection[str], annotations: list[Table]
) -> Cohort:
    in_header = spec.label == HEADER and HEADER not in table.columns
    if not table.oriented and spec.orientation != "rows":
        told = spec.orientation == "columns" or in_header
        if told or samples_are_columns(table, {*wanted, *spec.join}, annotations):
            table = transposed(table)
    notes, ids = table.notes or Table.of_columns({}, len(table)), table.ids
    if in_header and ids:
        # R and pandas number the repeats in a header: AD, AD.1, AD.2.
        known = set(ids)
        stems = [re.sub(r"\.\d+$", "", name) for name in ids]
        labels = [stem if stem in known else name for stem, name in zip(stems, ids, strict=True)]
        notes, ids = side_by_side([Table.of_columns({HEADER: labels}, len(table)), notes]), None
    names = [name or f"column {place + 1}" for place, name in enumerate(table.columns)]
    findings = [Finding(code="skipped", text=remark) for remark in table.remarks]
    if repeated := tuple(name for name, count in Counter(names).items() if count > 1):
        text = f"Repeated names ({len(repeated):,}) are numbered, as in '{repeated[0]} (2)'."
        findings.append(Finding(code="repeated_names", text=text))
    cohort = Cohort(
        source=source,
        table=replace(table, columns=distinct(names), notes=None, ids=None),
        notes=notes,
        ids=None if spec.id == "none" else ids,
        rows=np.arange(1, len(table) + 1),
        repeated_names=repeated,
        findings=tuple(findings),
    )
    if spec.id not in (None, "none"):
        place = cohort.find(str(spec.id), "id")
    elif spec.id or ids or (found := id_column(table, wanted)) is None:
        return cohort
    else:
        place = found
    name = cohort.columns.names[place]
    findings += [Finding(code="ids", text=f"Sample ids come from {name!r}.")] * (not spec.id)
    return replace(cohort, ids=cohort.text(place), id_name=name, findings=tuple(findings))


def _stacked(parts: Sequence[Cohort], label: str | None) -> Cohort:
    """On their common features. Notes are kept from all, with a column that names the file."""
    first = parts[0]
    places = [Columns(part.table.columns).places(first.table.columns) for part in parts]
    common = np.min(places, axis=0) >= 0
    columns = [name for name, kept in zip(first.table.columns, common, strict=True) if kept]
    for part in parts:
        if label and first.columns.place(label) >= 0:
            part.find(label, "label")
    if not set(columns) - {label, first.id_name}:
        raise UserError(
            "the files have no feature in common, so they cannot be stacked. A clinical table"
            " belongs under `annotations` (--annotations).",
            key=("path",),
        )
    table = stacked([part.table for part in parts], columns, [own[common] for own in places])
    noted = list(dict.fromkeys(name for part in parts for name in part.notes.columns))
    places = [Columns(part.notes.columns).places(noted) for part in parts]
    notes = stacked([part.notes for part in parts], noted, places)
    files = distinct([part.source for part in parts])
    origins = [file for file, part in zip(files, parts, strict=True) for _ in range(len(part))]
    ids = [sample for part in parts for sample in part.ids or [""] * len(part)]
    if all(part.samples[0] in ("0", "1") for part in parts):  # each file counts from the start
        samples = (sample for part in parts for sample in part.samples)
        ids = [f"{file}:{sample}" for file, sample in zip(origins, samples, strict=True)]
    lost = max(len(part.table.columns) for part in parts) - len(columns)
    text = f"{len(parts)} files are stacked on their {counted(len(columns), 'common column')}."
    findings = [finding for part in parts for finding in part.findings]
    findings.append(
        Finding(code="stacked", text=text + f" The widest loses {lost:,}." * (lost > 0))
    )
    return replace(
        first,
        source=" + ".join(files),
        table=replace(table, label=first.table.label, image_size=first.table.image_size),
        notes=side_by_side([notes, Table.of_columns({FILE_COLUMN: origins}, len(table))]),
        ids=ids,
        rows=np.arange(1, len(table) + 1),
        findings=tuple(dict.fromkeys(findings)),
    )


def _annotated(cohort: Cohort, path: Path, table: Table, join: Sequence[str]) -> Cohort:
    theirs, ids, keys = Columns(table.columns), cohort.ids, None
    named = [name for name in (*join, cohort.id_name) if name and theirs.place(name) >= 0]
    if not named and not (ids and best_match(ids, table)[0]):
        # cBioPortal's table of patients is reached through its table of samples.
        named = [n for n in table.columns if is_id_name(n) and cohort.columns.place(n) >= 0]
    if named:
        keys = table.text(theirs.place(named[0]))
        if (own := cohort.columns.place(named[0])) >= 0:
            ids = cohort.text(own)
    matched, disputed = aligned(path, table, ids, keys, len(cohort))
    remarks = (Finding(code="skipped", text=f"In {path.name}: {own}") for own in table.remarks)
    findings = (*cohort.findings, *remarks)
    if lacking := int((np.isnan(matched.cells) & ~holds_word(matched.cells)).all(axis=1).sum()):
        text = f"{path.name} has nothing on {counted(lacking, 'sample')}."
        findings += (Finding(code="unmatched", text=text),)
    notes = side_by_side([cohort.notes, matched])
    return replace(cohort, notes=notes, disputed=disputed | cohort.disputed, findings=findings)


def read_cohort(
    paths: Sequence[Path], annotations: Sequence[Path], spec: DatasetSpec, wanted: Collection[str]
) -> Cohort:
    """`wanted` names columns that the files should have, which shows their orientation."""
    options = replace(_options(spec), annotating=True)
    with blamed_on("annotations"):
        tables = [read_table(path, options) for path in annotations]
    for name in spec.join:
        if all(Columns(table.columns).place(name) < 0 for table in tables):
            valid = [column for table in tables for column in table.columns]
            raise UserError(f"in the annotations: {unknown('column', name, valid)}", key=("join",))
    with blamed_on("path"):
        parts = [_one_file(path, spec, wanted, tables) for path in paths]
    cohort = parts[0] if len(parts) == 1 else _stacked(parts, spec.label)
    with blamed_on("annotations"):
        for path, table in zip(annotations, tables, strict=True):
            cohort = _annotated(cohort, path, table, spec.join)
    return cohort
