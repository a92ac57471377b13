"""Every setting of a transfer study, and the presets."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PositiveInt

from docsieve.corpus.validation import check_names, validated
from docsieve.errors import check_choice

_Model = Annotated[str, BeforeValidator(str)]
_Share = Annotated[float, Field(gt=0, le=0.4)]


class TransferSettings(BaseModel):
    """The defaults are the ``paper`` preset. ``docs/transfer.md`` explains each setting."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    seed: Annotated[int, Field(ge=0, lt=2**31)] = 0
    seeds: Annotated[int, Field(ge=1, le=100)] = 5
    trials: Annotated[int, Field(ge=1, le=1000)] = 25
    development_share: _Share = 0.1
    test_share: _Share = 0.15
    group_copies: bool = False
    group: str | None = None
    language: str = "auto"
    encoder: _Model = "auto"

    epochs: PositiveInt = 10
    max_tokens: PositiveInt = 256
    units: PositiveInt = 512
    distilbert_model: _Model = "auto"
    bert_model: _Model = "auto"
    elmo_model: _Model = "auto"


PRESETS: dict[str, dict[str, Any]] = {
    "paper": {},
    "quick": {"seeds": 3, "trials": 10, "epochs": 5, "group_copies": True},
}
USUAL_MODELS = ("nb", "svm", "hybrid")
# Where the study's own protocol differs by data set.
_PAPER_ON = {"mr": {"max_tokens": 60}}


def choose_settings(preset: str, train_name: str, overrides: Mapping[str, Any]) -> TransferSettings:
    """A preset with some settings overridden."""
    check_choice("preset", preset, PRESETS)
    check_names(overrides, TransferSettings)
    own = _PAPER_ON.get(train_name, {}) if preset == "paper" else {}
    return validated(TransferSettings, PRESETS[preset] | own | dict(overrides))
