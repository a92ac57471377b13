"""``docsieve subjects``, ``questions``, ``revise`` and ``codebook``."""

from typing import Annotated

import typer
from typer import Option

from docsieve.cli.options import (
    Category,
    Folder,
    Keywords,
    Passages,
    Subject,
    given_keywords,
    open_project,
)
from docsieve.cli.printing import harmless, print_table
from docsieve.errors import InputError

_Description = Annotated[str | None, Option(help="A sentence on what is relevant.")]
_Instructions = Annotated[str | None, Option(help="What coders are shown.")]


def subjects(
    folder: Folder,
    add: Annotated[str | None, Option(metavar="NAME", help="Add a subject of this name.")] = None,
    keywords: Keywords = None,
    category: Category = None,
    description: _Description = None,
    instructions: _Instructions = None,
) -> None:
    """List a project's subjects, or add one."""
    from docsieve.reports.tables import subjects_table

    project, query = open_project(folder), given_keywords(keywords, category)
    if add is not None:
        project.add_subject(add, query, description=description, instructions=instructions)
    elif query or description or instructions:
        remedy = "Name a new subject with {add=}, or change one with {revise()}."
        raise InputError("Nothing was changed.", remedy)
    print_table(subjects_table(project))


def questions(
    folder: Folder,
    subject: Subject = None,
    add: Annotated[
        str | None, Option(metavar="NAME", help="Add a question of this name, or word it anew.")
    ] = None,
    answers: Annotated[str | None, Option(help="Its answers, with commas between them.")] = None,
    ordered: Annotated[bool | None, Option(help="Whether they run from low to high.")] = None,
    description: Annotated[str | None, Option(help="The question as coders see it.")] = None,
) -> None:
    """List the follow-up questions that are asked of relevant documents, or add one."""
    from docsieve.project.labelling.follow_ups import questions_table

    project = open_project(folder, subject)
    if add is not None:
        project.add_question(add, answers, ordered=ordered, description=description)
    elif (answers, ordered, description) != (None, None, None):
        raise InputError("Nothing was changed.", "Name the question with {add=}.")
    if len(listed := questions_table(project._subjects())):
        print_table(listed)
    else:
        typer.echo("There is no question yet. Add one with --add and --answers.")


def revise(
    folder: Folder,
    subject: Subject = None,
    keywords: Keywords = None,
    category: Category = None,
    description: _Description = None,
    instructions: _Instructions = None,
    encoder: Annotated[str | None, Option(help="A sentence encoder, or none.")] = None,
    name: Annotated[str | None, Option(help="A new name for the subject.")] = None,
    example: Annotated[
        list[str] | None, Option(help="A relevant text. These replace the codebook's examples.")
    ] = None,
    new_meaning: Annotated[
        bool | None,
        Option(help="Whether this change, or alone the last one, alters what counts as relevant."),
    ] = None,
    passages: Passages = None,
) -> None:
    """Change the keywords, the codebook or other settings. Labels and frozen retrievals stay."""
    project, query = open_project(folder, subject), given_keywords(keywords, category)
    project.revise(
        query,
        description=description,
        instructions=instructions,
        encoder=encoder,
        name=name,
        examples=example or None,
        new_meaning=new_meaning,
        passages=passages,
    )
    if query:
        print_table(project.keyword_table())
    typer.echo(project.describe())


def codebook(folder: Folder, subject: Subject = None) -> None:
    """Show the codebook and its versions. To change it, use revise."""
    from docsieve.reports.tables import codebook_table, instructions

    project = open_project(folder, subject)
    typer.echo(harmless("\n\n".join(instructions(project))) or "The codebook is empty.")
    history = codebook_table(project.codebook())
    print_table(history.drop(columns=["Rules", "Examples", "Questions"], errors="ignore"))
