"""The `dataset` section of a config."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


Names = Annotated[tuple[str, ...], BeforeValidator(_as_list)]


class DatasetSpec(BaseModel):
    """Every scalar arrives as the text that the user typed, so `positive: 01` is the label 01."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    name: str | None = Field(None, description="a catalogue entry; the other keys override it")
    path: str | None = Field(None, description="a file, relative to the config")
    label: str | None = Field(None, description="the column of classes")
    positive: str | None = Field(None, description="the positive one of two classes")
    id: str | None = Field(None, description="the column of sample ids")
    group: str | None = Field(None, description="a column whose rows never straddle a split")
    features: Names | None = Field(None, description="the columns to use; all by default")
    drop: Names = Field((), description="columns to leave out")
