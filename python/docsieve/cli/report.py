"""``docsieve report``, ``archive`` and ``replicate``."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

import docsieve as ds
from docsieve.cli.finding_options import (
    Answer,
    At,
    Cluster,
    First,
    Formula,
    Interval,
    Model,
    Number,
    Second,
    Weights,
    breakdowns,
    given_contrast,
    of_question,
)
from docsieve.cli.options import DateOrder, Folder, Period, Retrieval, Subject, open_project
from docsieve.cli.printing import command, print_table
from docsieve.errors import InputError, StudyError

Question = Annotated[
    str | None, Option(help="A follow-up question for the contrast. All are reported anyway.")
]
Columns = Annotated[
    list[str] | None,
    Option(
        help="A column for prevalence and selection bias; repeat it for each table. party,year is "
        "one table by both. A contrast is within the first."
    ),
]


def report(
    context: typer.Context,
    folder: Folder,
    out: Annotated[Path | None, Option(show_default="FOLDER/report.html")] = None,
    by: Columns = None,
    period: Period = None,
    date_order: DateOrder = None,
    weights: Weights = None,
    interval: Interval = "model",
    first: First = None,
    second: Second = None,
    at: At = None,
    question: Question = None,
    answer: Answer = None,
    regression: Formula = None,
    model: Model = None,
    cluster: Cluster = None,
    retrieval: Retrieval = "learner",
    number: Number = None,
    subject: Subject = None,
) -> None:
    """Write one HTML file with figures, intervals and a methods paragraph."""
    project = open_project(folder, subject)
    place = project.folder if project.folder.is_dir() else Path()  # an archive is a file
    written = ds.report(project, out or place / "report.html", **_asked(project, context.params))
    typer.echo(f"Wrote {written}")


def archive(
    context: typer.Context,
    folder: Folder,
    file: Annotated[Path, Argument(help="A .zip file to write.")],
    by: Columns = None,
    period: Period = None,
    date_order: DateOrder = None,
    first: First = None,
    second: Second = None,
    at: At = None,
    question: Question = None,
    answer: Answer = None,
    weights: Weights = None,
    interval: Interval = "model",
    retrieval: Retrieval = "learner",
    number: Number = None,
    regression: Formula = None,
    model: Model = None,
    cluster: Cluster = None,
    texts: Annotated[bool, Option(help="Include the texts, and what may quote them.")] = True,
    columns: Annotated[
        list[str] | None,
        Option(
            help="With --no-texts, a column to keep; repeat it for each. doc_id keeps the ids, and "
            "coder the coders' names.",
            show_default="only those that the figures use",
        ),
    ] = None,
) -> None:
    """Write a replication archive: the project, its report's figures and a script for them."""
    project = open_project(folder)
    asked = _asked(project, context.params)
    written = project.archive(file, texts=texts, columns=columns or None, **asked)
    typer.echo(f"Wrote {written}. To check it: {command('replicate', written)}")


def _asked(project: "ds.Project", flags: dict[str, Any]) -> dict[str, Any]:
    """The arguments that say what a report is about, from the flags that both commands take."""
    by = breakdowns(project, flags["by"])
    first, second = (list(flags[side] or ()) or None for side in ("first", "second"))
    contrast = given_contrast(by[0] if by else [], first, second, flags["at"], flags["date_order"])
    fitted = {name: flags[name] for name in ("model", "cluster") if flags[name] is not None}
    if fitted and flags["regression"] is None:
        raise InputError("is for a regression.", "Add {regression=}.", argument=next(iter(fitted)))
    as_given = ("retrieval", "period", "date_order", "weights", "interval")
    return {name: flags[name] for name in as_given} | {
        "by": by,
        "contrast": of_question(contrast, question=flags["question"], answer=flags["answer"]),
        "regression": flags["regression"] and {"formula": flags["regression"], **fitted},
        "audit": flags["number"],
    }


def replicate(
    file: Annotated[Path, Argument(help="An archive, zipped or not.")],
    out: Annotated[Path | None, Option(help="A folder for the tables and the report.")] = None,
    figures: Annotated[
        bool, Option("--figures", help="Show each archived figure beside today's.")
    ] = False,
) -> None:
    """Verify an archive and recompute its figures. Nothing in it is run."""
    checks = ds.replicate(file, out, figures=figures)
    print_table(checks)
    if not checks["same"].all():
        raise StudyError("Some figures differ from the archived ones.")
    typer.echo("Every figure is as archived.")
