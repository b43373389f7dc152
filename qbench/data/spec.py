"""The `dataset` section of a config."""

import re
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, field_validator


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _as_group(value: Any) -> Any:
    return {"column": value} if isinstance(value, str) else value


def _as_classes(value: Any) -> Any:
    labels = _as_list(value)
    if isinstance(labels, list | tuple) and all(isinstance(label, str) for label in labels):
        return {label: label for label in labels}
    return value


def _as_cohort(value: Any) -> Any:
    return {"path": value} if isinstance(value, str | list) else value


Names = Annotated[
    tuple[str, ...], BeforeValidator(_as_list, json_schema_input_type=str | list[str])
]
Classes = Annotated[
    dict[str, Names],
    BeforeValidator(_as_classes, json_schema_input_type=list[str] | dict[str, Names]),
]


class Grouping(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    column: str = Field(description="the column that names each row's patient")
    pattern: str | None = Field(None, description="a regular expression; its brackets keep a part")

    @field_validator("pattern")
    @classmethod
    def _compiles(cls, pattern: str | None) -> str | None:
        try:
            re.compile(pattern or "")
        except re.error as error:
            raise ValueError(f"{pattern!r} is no regular expression: {error}.") from None
        return pattern


Group = Annotated[Grouping, BeforeValidator(_as_group, json_schema_input_type=str | Grouping)]


class CohortSpec(BaseModel):
    """Every scalar arrives as the text that the user typed, so `positive: 01` is the label 01."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    path: Names | None = Field(
        None, description="a file or a folder of images, relative to the config; a list is stacked"
    )
    label: str | None = Field(
        None, description="the column of classes, or `header` if they stand in the header row"
    )
    positive: str | None = Field(None, description="the positive one of two classes")
    classes: Classes | None = Field(
        None, description="the labels to keep, or `{class: [labels]}` to merge some"
    )
    where: dict[str, Names] | None = Field(
        None, description="keep the rows with `{column: value}`, or with any of a list of values"
    )
    sample: int | None = Field(None, ge=2, description="keep a stratified subset of so many rows")
    sample_seed: int = Field(0, ge=0, description="the seed of that subset")
    id: str | None = Field(None, description="the column of sample ids, or `none`")
    group: Group | None = Field(
        None, description="a column whose rows never straddle a split; `none` groups nothing"
    )
    batch: str | None = Field(None, description="a column such as site, checked against the label")
    annotations: Names = Field((), description="files with more columns about the samples")
    join: Names = Field((), description="the column by which annotations are matched")
    orientation: Literal["rows", "columns"] | None = Field(
        None, description="whether samples are rows or columns; found from the label by default"
    )
    table: str | None = Field(
        None, description="the sheet, variable or layer, if there are several"
    )
    decimal: Literal["point", "comma"] | None = Field(
        None, description="the decimal mark, where a file leaves it open"
    )
    missing: Names = Field((), description="more words or numbers that mean a missing value")

    @field_validator(
        "classes", "where", "sample", "batch", "test", mode="before", check_fields=False
    )
    @classmethod
    def _unset_by_none(cls, value: Any) -> Any:
        return None if isinstance(value, str) and value.lower() == "none" else value

    @property
    def ungrouped(self) -> bool:
        return self.group is not None and self.group.column.lower() == "none"


class DatasetSpec(CohortSpec):
    """A cohort, its features, and any second cohort on which to test."""

    name: str | None = Field(None, description="a catalogue entry; the other keys override it")
    features: Names | None = Field(
        None, description="names or patterns such as `hsa-*`; by default, the file's other columns"
    )
    drop: Names = Field((), description="names or patterns of columns to leave out")
    categorical: Names = Field((), description="columns whose numbers are codes, not amounts")
    max_missing: float = Field(
        0.5, ge=0, le=1, description="features with a larger share of blanks are left out"
    )
    image_size: int = Field(64, ge=2, le=1024, description="the side to which images are resized")
    test: (
        Annotated[CohortSpec, BeforeValidator(_as_cohort, json_schema_input_type=str | CohortSpec)]
        | None
    ) = Field(None, description="a separate cohort: the keys that differ, such as `path`")

    def overridden_by(self, other: CohortSpec) -> "DatasetSpec":
        return self.model_copy(update={key: getattr(other, key) for key in other.model_fields_set})
