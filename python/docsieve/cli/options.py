"""Arguments that several commands take, and what they stand for."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option, prompt

import docsieve as ds
from docsieve.errors import InputError
from docsieve.progress import say

if TYPE_CHECKING:
    from docsieve.corpus.corpus import Corpus

FILE_PANEL = "Reading a file"

Folder = Annotated[Path, Argument(help="The project's folder.")]
Passages = Annotated[
    bool | None,
    Option(help="Whether the learner scores each sentence.", show_default="for long texts"),
]
Retrieval = Annotated[str, Option(help="The name of a frozen retrieval.")]
Subject = Annotated[str | None, Option(help="One of the project's subjects.", show_default="all")]
Period = Annotated[str | None, Option(help="For dates: day, week, month, quarter or year.")]
DateOrder = Annotated[str | None, Option(help="For dates like 01/02/2003: dmy, mdy or ymd.")]
AnsweredBy = Annotated[
    str | None, Option(help="Who gave the imported labels: people, or a model, which is refused.")
]
Text = Annotated[
    list[str] | None,
    Option(
        help="The column of texts. Several, as in title,abstract, are joined.",
        show_default="the one that plainly is",
        rich_help_panel=FILE_PANEL,
    ),
]
Label = Annotated[str, Option(help="The column of labels.", rich_help_panel=FILE_PANEL)]
Id = Annotated[str | None, Option(help="The column of ids.", rich_help_panel=FILE_PANEL)]
Positive = Annotated[
    str | None, Option(help="The label that means relevant.", rich_help_panel=FILE_PANEL)
]
Encoding = Annotated[str | None, Option(help="Such as latin2 or gbk.", rich_help_panel=FILE_PANEL)]
Worksheet = Annotated[
    str | None, Option(help="A workbook's sheet, by name or number.", rich_help_panel=FILE_PANEL)
]
Keywords = Annotated[
    str | None, Option(help="A query, a list with commas, or a keyword or dictionary file.")
]
Category = Annotated[
    list[str] | None, Option(help="A category of the keyword file.", show_default="all")
]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="A Dask scheduler to run on.")]
Assignments = Annotated[
    list[str] | None,
    Option("--set", metavar="NAME=VALUE", help="Override a setting of the preset."),
]
Preset = Annotated[str, Option(help="quick or paper.")]
Seed = Annotated[int, Option(help="The same seed gives the same results.")]
Topic = Annotated[str | None, Option(help="A data set's relevant category.")]
Overwrite = Annotated[
    bool, Option("--overwrite", help="Replace stored results that have other settings.")
]
KeepTexts = Annotated[bool, Option(help="Store the texts in the study.")]


def open_project(folder: Path, subject: str | None = None) -> "ds.Project":
    """The project, or one of its subjects."""
    project = ds.Project.open(folder)
    return project if subject is None else project[subject]


def ask_who_answered(answered_by: str | None) -> str | None:
    """Put the question to someone at a terminal who has not answered it."""
    if answered_by is None and sys.stdin.isatty():
        return prompt("Who gave these labels, people or a model? (people/model)").strip().lower()
    return answered_by


def assigned(option: str, assignments: list[str] | None) -> dict[str, str]:
    """The values of an option that is given as ``NAME=VALUE``, by name."""
    values = {}
    for assignment in assignments or []:
        name, equals, value = assignment.partition("=")
        if not equals:
            raise InputError(f'{option} takes NAME=VALUE; got "{assignment}".')
        values[name.strip()] = value.strip()
    return values


def stem(source: str) -> str:
    """A name for a file, glob or data set."""
    return Path(source).stem.replace("*", "").replace("?", "").strip("-_.")


def usual_folder(source: str, topic: str | None, kind: str) -> Path:
    """Where a study goes unless a folder is named."""
    return Path("-".join(filter(None, [stem(source), topic, kind])))


def read_labelled(
    source: str,
    text: list[str] | None,
    id: str | None,
    label: str,
    positive: str | None,
    encoding: str | None,
    topic: str | None = None,
    sheet: str | None = None,
) -> "Corpus":
    """The data set of this name, or else the corpus in these files."""
    if source.lower() in ds.datasets.names():
        return ds.datasets.load(source.lower(), topic or positive)
    if source.isalnum() and not Path(source).exists():
        names = ", ".join(ds.datasets.names())
        raise InputError(
            f'"{source}" is neither a file nor a data set. The data sets are: {names}.'
        )
    if topic:
        raise InputError(
            "is for data sets.", "Name a file's relevant label with {positive=}.", argument="topic"
        )
    return ds.read_corpus(source, text, id, label, positive, encoding=encoding, sheet=sheet)


def own_or_shipped(study: Path) -> Path:
    """The folder, if there is one; else the shipped study of that name, if there is one."""
    from docsieve.shipped.studies import FOLDERS

    if str(study).lower() not in FOLDERS or study.exists():
        return study
    say(f"These are the results shipped with docsieve, since there is no folder {study} here.")
    return FOLDERS[str(study).lower()]


def given_keywords(keywords: str | None, category: list[str] | None) -> str | list[str] | None:
    """The keywords as typed, or those of the file that they name."""
    from docsieve.methods.query.dictionaries import KEYWORD_SUFFIXES, read_keywords

    if keywords and keywords.lower().endswith((*KEYWORD_SUFFIXES, ".csv", ".xlsx", ".docx")):
        return read_keywords(keywords, category)
    if category:
        raise InputError(
            "picks from a keyword file.", "Name that file with {keywords=}.", argument="category"
        )
    return keywords


def parse_settings(assignments: list[str] | None, model: Any) -> dict[str, str]:
    """The ``--set NAME=VALUE`` options by name, which must be fields of the model."""
    from docsieve.corpus.validation import check_names

    given = assigned("--set", assignments)
    settings = {name.replace("-", "_"): value for name, value in given.items()}
    check_names(settings, model)
    if "seed" in settings:
        raise InputError("Give the seed with --seed.")
    return settings
