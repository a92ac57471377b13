"""``docsieve plan``."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import docsieve as ds
from docsieve.cli.finding_options import At, First, Out, Second, given_contrast, write_out
from docsieve.cli.options import DateOrder, Subject, open_project
from docsieve.cli.printing import print_table
from docsieve.errors import InputError

_GUESSES = "Before there is a project"


def plan(
    difference: Annotated[
        float, Option(help="The smallest difference in shares that matters, such as 0.02.")
    ],
    folder: Annotated[
        Path | None, Argument(help="A project's folder, to plan with its learner.")
    ] = None,
    n_documents: Annotated[
        int | None, Option(help="The size of the corpus.", rich_help_panel=_GUESSES)
    ] = None,
    share: Annotated[
        float | None,
        Option(help="The share that is relevant, at a guess.", rich_help_panel=_GUESSES),
    ] = None,
    first_group: Annotated[
        float | None,
        Option(help="The first group's share.", show_default="half", rich_help_panel=_GUESSES),
    ] = None,
    by: Annotated[str | None, Option(help="The column of the project's contrast.")] = None,
    first: First = None,
    second: Second = None,
    at: At = None,
    date_order: DateOrder = None,
    seconds: Annotated[float, Option(help="The time that one reading takes.")] = 20,
    adjudicator: Annotated[
        bool, Option("--adjudicator", help="An adjudicator will check the answers.")
    ] = False,
    out: Out = None,
    subject: Subject = None,
) -> None:
    """Show the reading that it takes to find a difference, beside coding at random."""
    from docsieve.reports.project.finding_text import plan_table

    guesses = {"n_documents": n_documents, "share": share, "first_group": first_group}
    guesses = {name: value for name, value in guesses.items() if value is not None}
    contrast = given_contrast([by] if by else [], first, second, at, date_order)
    if folder is None and (by or subject or n_documents is None or share is None):
        raise InputError(
            "A plan is either for a project, or for a guess at a corpus.",
            "Name a project's {folder=}, or give {n_documents=} and {share=} and no {by=}.",
        )
    if folder is None:
        table = ds.plan(difference=difference, seconds=seconds, adjudicator=adjudicator, **guesses)
    elif guesses:
        cause = "is for a plan before there is a project."
        raise InputError(cause, "Leave out that or the {folder=}.", argument=next(iter(guesses)))
    elif by and contrast is None:
        raise InputError("A plan is for a contrast.", "Name one with {first=} or {at=}.")
    else:
        project = open_project(folder, subject)
        table = project.plan(difference, contrast, seconds=seconds, adjudicator=adjudicator)
    typer.echo(f"To find a difference of {100 * difference:g} points four times in five:")
    print_table(plan_table(table))
    write_out(table, out)
