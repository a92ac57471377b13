"""``docsieve findings``, ``regression`` and ``plausible-values``."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import docsieve as ds
from docsieve.cli.finding_options import (
    Adjudicator,
    Answer,
    At,
    Cluster,
    First,
    Groups,
    Interval,
    Model,
    Number,
    Out,
    Question,
    Second,
    Weights,
    breakdowns,
    flat,
    given_contrast,
    of_question,
    write_out,
)
from docsieve.cli.options import DateOrder, Folder, Period, Retrieval, Subject, open_project
from docsieve.cli.printing import command, print_notes, print_table
from docsieve.errors import InputError, check_choice

_PLANNING = "Planning an audit for the contrast"


def findings(
    folder: Folder,
    by: Groups = None,
    period: Period = None,
    date_order: DateOrder = None,
    weights: Weights = None,
    interval: Interval = "model",
    first: First = None,
    second: Second = None,
    at: At = None,
    question: Question = None,
    answer: Answer = None,
    mean: Annotated[bool, Option("--mean", help="An ordered question's mean.")] = False,
    out: Out = None,
    retrieval: Retrieval = "learner",
    subject: Subject = None,
    number: Number = None,
    width: Annotated[
        list[int] | None,
        Option(help="Show the width to expect after drawing this many.", rich_help_panel=_PLANNING),
    ] = None,
    draw: Annotated[
        int | None, Option(help="Draw this many documents for it.", rich_help_panel=_PLANNING)
    ] = None,
    new: Annotated[
        bool, Option("--new", help="Start another audit; do not extend.", rich_help_panel=_PLANNING)
    ] = False,
    seed: Annotated[int, Option(min=0, rich_help_panel=_PLANNING)] = 0,
    adjudicator: Adjudicator = None,
) -> None:
    """Show the share of relevant documents or of a question's answers, or test a contrast."""
    from docsieve.reports.project.finding_text import (
        answers_table,
        contrast_table,
        prevalence_table,
    )

    project = open_project(folder, subject)
    columns = flat(breakdowns(project, by))
    contrast = given_contrast(columns, first, second, at, date_order)
    asked = {"retrieval": retrieval, "weights": weights, "interval": interval}
    if contrast is None and (width or new or draw is not None):
        raise InputError("Only a contrast can be planned.", "Name one with {first=} or {at=}.")
    if adjudicator is not None and draw is None:
        cause = "is named with a draw."
        raise InputError(cause, "Add {draw=}, or name one with {audits()}.", argument="adjudicator")
    of_question(contrast, answer=answer)  # refuses one without a contrast
    if mean and (question is None or answer is not None):
        raise InputError(
            "is of all a question's answers.", "Give {question=} and no {answer=}.", argument="mean"
        )
    if question is not None:
        check_choice("interval", interval, ["model"])
    if question is not None and draw is None and (width or new):
        raise InputError("A question's widths cannot be foreseen.", "Leave out {question=}.")
    if contrast is None and question is not None:
        table = project.audit(number).answers(
            question, columns, period, mean=mean, date_order=date_order, weights=weights
        )
        print_table(answers_table(table))
    elif contrast is None:
        table = project.audit(number).prevalence(columns, period, date_order=date_order, **asked)
        print_table(prevalence_table(table))
    elif draw is not None:
        drawn = project.draw_audit(
            draw, seed, new=new, contrast=contrast, adjudicator=adjudicator, question=question
        )
        typer.echo(
            f"To answer: {len(drawn)} documents. Next: {command('label', folder, '--audit')}"
        )
        return
    elif width or new or project.audits().empty:
        table = project.contrast_widths(contrast, *[width] if width else [], new=new)
        typer.echo("Widths to expect for the contrast's 95% interval, by the documents drawn:")
        print_table(table)
        typer.echo("To draw as planned, run this again with --draw and a size.")
    else:
        table = project.audit(number).contrast(
            **contrast, **asked, question=question, answer=answer
        )
        print_table(contrast_table(table))
        print_notes(ds.sentence(table))
    write_out(table, out)


def regression(
    folder: Folder,
    formula: Annotated[str, Argument(help='In quotation marks, as in "relevant ~ party + year".')],
    model: Model = None,
    cluster: Cluster = None,
    weights: Weights = None,
    date_order: DateOrder = None,
    out: Out = None,
    subject: Subject = None,
    number: Number = None,
) -> None:
    """Fit a regression with relevant or a question in its formula, corrected by the audit."""
    from docsieve.reports.project.finding_text import kind_of_regression, regression_table

    audit = open_project(folder, subject).audit(number)
    table = audit.regression(
        formula, model, cluster=cluster, weights=weights, date_order=date_order
    )
    typer.echo(f"A {kind_of_regression(table)}:")
    print_table(regression_table(table))
    write_out(table, out)


def plausible_values(
    folder: Folder,
    file: Annotated[Path, Argument(help="A .csv, .xlsx, .parquet or .dta file to write.")],
    n: Annotated[int, Option(help="The number of draws.")] = 20,
    by: Groups = None,
    period: Period = None,
    date_order: DateOrder = None,
    documents: Annotated[
        bool, Option("--documents", help="A row for each document, and not for each group.")
    ] = False,
    question: Question = None,
    subject: Subject = None,
    number: Number = None,
) -> None:
    """Write draws of what is relevant, for a model of your own. Give --by each of its columns."""
    from docsieve.corpus.writers import check_ending

    check_ending(file)
    project = open_project(folder, subject)
    values = project.audit(number).plausible_values(
        n,
        flat(breakdowns(project, by)),
        period,
        date_order=date_order,
        documents=documents,
        question=question,
    )
    write_out(values, file)
    typer.echo("Fit your model to each draw, and pool the fits by Rubin's rules.")
