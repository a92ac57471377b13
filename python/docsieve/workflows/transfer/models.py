"""The models of a transfer study."""

from dataclasses import dataclass
from typing import Any

from docsieve.features.vectors.encoder import choose_encoder
from docsieve.methods import registry
from docsieve.methods.base import Learner, Retriever, Space
from docsieve.workflows.choosing import Source, arguments, as_learner, identity
from docsieve.workflows.transfer.settings import USUAL_MODELS, TransferSettings


@dataclass(frozen=True)
class Model:
    """A learner, what it runs on, what is tuned, and the stored settings that it depends on."""

    learner: Learner
    engine: str
    space: Space
    used: dict[str, Any]


def offered() -> dict[str, type[Retriever]]:
    """The models by name, the usual ones first."""
    classes = {name: cls for name, cls in registry.variants().items() if cls.transfers}
    return {name: classes[name] for name in USUAL_MODELS} | classes


def build(name: str, source: Source, settings: TransferSettings, language: str) -> Model:
    """A class at the study's settings, or the user's own classifier as it is, untuned."""
    if isinstance(source, Retriever):
        return Model(as_learner(source), source.engine(), {}, identity(source))
    taken = arguments(source, name, ("language", "encoder"), source.transfer_settings)
    values = settings.model_dump()
    values |= {"language": language, "encoder": choose_encoder(settings.encoder, language)}
    method = source.variant(name, {key: values[s] for key, s in taken.items()}, language)
    learner, used = as_learner(method), settings.model_dump(include=set(taken.values()))
    return Model(learner, method.engine(), learner.space(), used)
