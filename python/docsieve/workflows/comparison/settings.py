"""Every setting of a comparison, and the presets."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    NonNegativeInt,
    PositiveInt,
)

from docsieve.corpus.validation import as_items, check_names, validated
from docsieve.errors import check_choice

_SEVERAL = (BeforeValidator(as_items), Field(min_length=1))
_AtLeastTwo = Annotated[int, Field(ge=2)]
_Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]


class Settings(BaseModel):
    """The defaults are the ``paper`` preset. ``docs/protocol.md`` explains each setting."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0
    language: str = "auto"
    dfm_engine: Literal["auto", "native", "quanteda"] = "auto"
    min_docs: PositiveInt = 5

    n_terms: PositiveInt = 50
    n_lists: PositiveInt = 100
    list_size: PositiveInt = 10

    sources: Annotated[tuple[str, ...], *_SEVERAL] = ("glove", "word2vec")
    max_neighbours: PositiveInt = 9
    dimensions: PositiveInt = 300
    window: PositiveInt = 6
    min_count: PositiveInt = 5
    glove_epochs: PositiveInt = 30

    ctm_engine: Literal["auto", "native", "stm"] = "auto"
    n_topics: Annotated[tuple[_AtLeastTwo, ...], *_SEVERAL] = (5, 15, 30, 50, 70, 90, 110)
    max_iterations: PositiveInt = 500
    max_rule_size: PositiveInt = 3
    thresholds: Annotated[tuple[Annotated[float, Field(gt=0, le=1)], ...], *_SEVERAL] = (
        0.1,
        0.3,
        0.5,
        0.7,
    )
    rules_kept: PositiveInt = 5

    folds: _AtLeastTwo = 10
    folds_scored: PositiveInt | None = None
    group_copies: bool = False
    group: str | None = None
    first_labels: PositiveInt = 250
    batch_size: PositiveInt = 50
    max_labels: PositiveInt = 1000
    shortlist: PositiveInt | None = None
    oversample: PositiveInt = 5
    svm_costs: Annotated[tuple[_Positive, ...], *_SEVERAL] = (0.1, 1.0, 10.0, 100.0)

    encoder: Annotated[str, BeforeValidator(str)] = "auto"
    omega: _Positive = 1.0
    hybrid_batch_size: PositiveInt = 25
    hybrid_strategy: Literal["uncertainty", "most-likely", "random"] = "uncertainty"

    bert_model: Annotated[str, BeforeValidator(str)] = "auto"
    bert_recipe: Literal["study", "conventional"] = "study"
    bert_epochs: PositiveInt | None = None
    bert_learning_rate: _Positive | None = None
    bert_head: NonNegativeInt = 128
    bert_tail: NonNegativeInt = 382

    finetuned_model: Annotated[str, BeforeValidator(str)] = "auto"
    finetuned_use: Literal["auto", "both", "encoder"] = "auto"

    distilbert_model: Annotated[str, BeforeValidator(str)] = "auto"
    elmo_model: Annotated[str, BeforeValidator(str)] = "auto"
    neural_epochs: PositiveInt = 10
    max_tokens: PositiveInt = 256


PRESETS: dict[str, dict[str, Any]] = {
    "paper": {},
    "quick": {
        "dfm_engine": "native",
        "ctm_engine": "native",
        "n_lists": 20,
        "sources": ("glove",),
        "dimensions": 100,
        "glove_epochs": 15,
        "n_topics": (15, 30),
        "max_iterations": 40,
        "folds": 5,
        "group_copies": True,
        "svm_costs": (10.0,),
    },
}
# What a preset runs unless methods are named. On a GPU, paper adds the study's BERT.
_IN_BOTH = ("keywords", "expansion", "topics", "svm-passive", "svm-active")
USUAL_METHODS = {"quick": (*_IN_BOTH, "hybrid"), "paper": _IN_BOTH}
ON_GPU = ("bert-passive", "bert-active")
# Where the study's own protocol differs by data set.
_PAPER_ON = {"reuters": {"folds": 5}, "sbic": {"bert_head": 100, "bert_tail": 150}}


def choose_settings(
    preset: str, corpus_name: str, overrides: Mapping[str, Any]
) -> tuple[Settings, set[str]]:
    """A preset with some settings overridden, and the names of those that now differ from it."""
    check_choice("preset", preset, PRESETS)
    check_names(overrides, Settings)
    base = PRESETS[preset]
    if preset == "paper":
        base = base | _PAPER_ON.get(corpus_name.partition(":")[0], {})
    usual, settings = Settings(**base), validated(Settings, {**base, **overrides})
    return settings, {name for name, value in usual if value != getattr(settings, name)}
