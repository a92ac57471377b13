"""The settings of a project and of its subjects, as they are checked and stored."""

import re
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from docsieve.corpus.columns import column_key
from docsieve.corpus.corpus import as_texts
from docsieve.corpus.labels import ANSWER_WORDS
from docsieve.corpus.validation import check_names, validated
from docsieve.errors import InputError, check_choice
from docsieve.features.text.languages import LANGUAGES
from docsieve.features.text.passages import check_passages
from docsieve.methods.query import parse
from docsieve.store import upgrading

FIRST_SUBJECT = "main"  # the name of a project's subject where the user gave none
NONE = "none"  # the answer that no subject applies

_SHEET_COLUMNS = ("doc_id", "text", "label", "note", "coder", "key", "kind", "subject", NONE)
# The columns that stand beside a question's, in batches, labels and predictions.
_BESIDE_QUESTIONS = (
    *("questions", "audit", "shown_by", "time", "rereading", "codebook", "action", "meaning"),
    *("reason", "doubt", "labelled_by", "score", "reader", "draw", "annotator", "rater"),
)


class ProjectSettings(BaseModel):
    """What all subjects share."""

    model_config = ConfigDict(frozen=True)

    strategy: Literal["uncertainty", "most-likely", "random"]
    overlap: Annotated[float, Field(ge=0, le=1)]
    encoder: Annotated[str, BeforeValidator(str)]
    passages: bool | Literal["auto"]
    language: str
    seed: Annotated[int, Field(ge=0, lt=2**32)]

    _upgraded = model_validator(mode="before")(upgrading.project_settings)


class SubjectSettings(BaseModel):
    """What each subject has for itself."""

    model_config = ConfigDict(frozen=True)

    keywords: str | list[str] | None = None
    description: str | None = None
    examples: str | list[str] | None = None
    instructions: str = ""
    omega: Annotated[float, Field(gt=0, allow_inf_nan=False)] = 1.0


class Settings(ProjectSettings, SubjectSettings):
    """All that holds for one subject."""


def project_settings(given: Mapping[str, Any]) -> dict[str, Any]:
    """The shared settings, checked."""
    check_choice("language", given["language"], LANGUAGES)
    check_passages(given.get("passages", False))
    return validated(ProjectSettings, given).model_dump()


def subject_settings(given: Mapping[str, Any]) -> dict[str, Any]:
    """A subject's settings, checked. Those that are None get their defaults."""
    check_names(given, SubjectSettings)
    given = {name: value for name, value in given.items() if value is not None}
    if "keywords" in given:
        parse(given["keywords"])
    for name in {"keywords", "examples"} & set(given):
        if not isinstance(given[name], str):
            given[name] = as_texts(given[name])
    return validated(SubjectSettings, given).model_dump()


def first_subjects(subjects: Any, own: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    """A new project's subjects by name, from the arguments of `Project.create`."""
    if subjects is None:
        return {FIRST_SUBJECT: subject_settings(own)}
    if not isinstance(subjects, Mapping) or not subjects:
        raise InputError("must give keywords for each subject's name.", argument="subjects")
    if any(own[name] is not None for name in ("keywords", "description", "examples")):
        raise InputError(
            "Keywords, a description and examples belong to one subject.",
            "Give them under that subject's name in {subjects=}.",
        )
    checked: dict[str, dict[str, Any]] = {}
    for name, given in subjects.items():
        settings = given if isinstance(given, Mapping) else {"keywords": given}
        checked[subject_name(name, checked)] = subject_settings({**own, **settings})
    return checked


def subject_name(name: Any, subjects: Iterable[str], questions: Iterable[str] = ()) -> str:
    """A name that is new, and that can head a column of a sheet and stand in a list."""
    return _new_name("subject", name, {"subject": subjects, "question": questions})


def question_name(
    name: Any, subjects: Iterable[str], questions: Iterable[str], metadata: Iterable[str]
) -> str:
    """As `subject_name`, for a column that stands beside the metadata too."""
    taken = {"subject": subjects, "question": questions, "column of metadata": metadata}
    return _new_name("question", name, taken, _BESIDE_QUESTIONS)


def check_metadata_names(columns: Iterable[str], questions: Iterable[str]) -> None:
    """Refuse a column of metadata that has a question's name."""
    asked = set(map(column_key, questions))
    if taken := [name for name in columns if column_key(name) in asked]:
        raise InputError(
            f'Nothing was stored: the column "{taken[0]}" has the name of a question.',
            "Rename it. If it holds coders' answers, give it to {add_labels()}.",
            kind="name_of_question",
        )


def _new_name(
    kind: str, name: Any, taken: Mapping[str, Iterable[str]], reserved: Iterable[str] = ()
) -> str:
    if not isinstance(name, str) or not re.fullmatch(
        r"\w([\w /&.'()-]{0,58}[\w.)])?", name.strip()
    ):
        raise InputError(
            f'A {kind} cannot be called "{name}".',
            "Use up to 60 letters, digits, spaces and hyphens, and no comma.",
        )
    key = column_key(name)
    for other, names in taken.items():
        if key in map(column_key, names):
            raise InputError(f'There is a {other} called "{name}" already.', "Choose another name.")
    if key in map(column_key, [*_SHEET_COLUMNS, *ANSWER_WORDS, *reserved]):
        raise InputError(
            f'A {kind} cannot be called "{name}", since coding sheets use that word.',
            "Choose another name.",
        )
    return name.strip()
