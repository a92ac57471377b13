"""What the workflows check of their input: labelled documents, and settings."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from docsieve.corpus.corpus import Corpus, check_corpus
from docsieve.errors import InputError, listing
from docsieve.progress import say

Model = TypeVar("Model", bound=BaseModel)


def as_items(value: Any) -> tuple[Any, ...]:
    """Several values from a sequence, from text with commas, or from one value."""
    if isinstance(value, str):
        value = [item.strip() for item in value.split(",") if item.strip()]
    return tuple(dict.fromkeys(value)) if isinstance(value, Iterable) else (value,)


def labelled_part(corpus: Corpus) -> Corpus:
    """The documents that have a label, with a note on the others."""
    check_corpus(corpus)
    labelled = corpus.labelled()
    if not len(labelled):
        raise InputError(
            f"{corpus.name} has no labels.",
            "Name the column that has them with {label=}.",
            kind="no_labels",
        )
    if left_out := len(corpus) - len(labelled):
        say(f"Left out of {corpus.name} for want of a label: {left_out:,} of {len(corpus):,}.")
    return labelled


def check_names(names: Iterable[str], model: type[BaseModel]) -> None:
    """Refuse a name that is no setting."""
    known = list(model.model_fields)
    for name in names:
        if name not in known:
            close = get_close_matches(name, known, 1)
            hint = f'Did you mean "{close[0]}"?' if close else f"They are: {listing(known, 50)}."
            raise InputError(f'There is no setting "{name}". {hint}', kind="no_setting", name=name)


def validated(model: type[Model], values: Mapping[str, Any]) -> Model:
    """The model, or an error that names the first value that does not fit it."""
    try:
        return model(**values)
    except ValidationError as error:
        problem = error.errors()[0]
        name = str(problem["loc"][0])
        raise InputError(f"cannot be {values[name]!r}. {problem['msg']}.", argument=name) from None
