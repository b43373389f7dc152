"""The `evaluation` section of a config."""

from typing import Annotated, Any, Literal, Self

from annotated_types import Ge, Le
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from qbench.data.spec import Names
from qbench.parameters import Fraction, Seed


def _lower(value: Any) -> Any:
    return value.lower() if isinstance(value, str) else value


Criterion = Annotated[
    Literal[
        "tpr", "spc", "ppv", "npv", "fpr", "fdr", "fnr", "acc", "f1", "mcc",
        "auc", "log_loss", "brier",
    ],
    BeforeValidator(_lower),
]  # fmt: skip
Folds = Annotated[int, Ge(2)] | Literal["loo"]
Share = Annotated[int, Ge(2)] | Fraction  # a number of rows, or a fraction of those being split
Times = Annotated[int, Ge(1), Le(10_000)]


class Protocol(BaseModel):
    """How models are tuned and scored."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    folds: Folds = Field(5, description="outer folds; `loo` leaves one group out at a time")
    inner_folds: Folds = Field(5, description="folds that search the grid")
    repeats: Times = Field(1, description="times that the rows are split afresh")
    restarts: Times = Field(1, description="seeds with which each fit is made")
    select_by: Criterion = Field("mcc", description="what the search and the verdict go by")
    select_on: Literal["inner", "test"] = Field("inner", description="`test` leaks, for replays")
    refine: bool = Field(False, description="search a finer grid around the first one's best")
    holdout: Share | None = Field(None, description="one test set, in place of outer folds")
    validation: Share | None = Field(None, description="one set in place of inner folds")
    stratify: bool = Field(True, description="keep the classes' proportions in the outer split")
    split_seed: Seed = Field(None, description="the seed of the splits; `seed` by default")
    baselines: Names | None = Field(None, description="models to beat; by default the classical")
    permutations: Annotated[int, Ge(0), Le(100_000)] = Field(
        0, description="shuffles of the labels for a permutation test"
    )

    @model_validator(mode="after")
    def _one_kind_of_split(self) -> Self:
        if self.holdout and "folds" in self.model_fields_set and self.folds != 5:
            raise ValueError("give holdout or folds, not both.")
        return self

    def fitting(self) -> dict[str, Any]:
        """The settings on which one fold's result depends."""
        return self.model_dump(exclude={"repeats", "select_by", "baselines", "permutations"})
