"""``docsieve findings``, ``report``, ``archive`` and ``replicate``."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

import docsieve as ds
from docsieve.cli.options import DateOrder, Folder, Period, Retrieval, Subject, open_project
from docsieve.cli.printing import command, print_notes, print_table
from docsieve.errors import InputError, StudyError

_CONTRAST, _PLANNING = "A contrast", "Planning an audit for the contrast"

Columns = Annotated[
    list[str] | None,
    Option(help="A column for prevalence and selection bias. A contrast is within the first."),
]
First = Annotated[
    list[str] | None, Option(help="A group; repeat it to join several.", rich_help_panel=_CONTRAST)
]
Second = Annotated[
    list[str] | None,
    Option(help="The group to subtract.", show_default="all others", rich_help_panel=_CONTRAST),
]
At = Annotated[
    str | None, Option(help="A date: from then on, less before it.", rich_help_panel=_CONTRAST)
]


def findings(
    folder: Folder,
    by: Annotated[str, Option(help="A column, such as a date or a party.")],
    period: Period = None,
    date_order: DateOrder = None,
    first: First = None,
    second: Second = None,
    at: At = None,
    out: Annotated[Path | None, Option(help="Write the table as CSV, XLSX or Parquet.")] = None,
    retrieval: Retrieval = "learner",
    subject: Subject = None,
    number: Annotated[int | None, Option(help="Which audit.", show_default="the latest")] = None,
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
) -> None:
    """Show the corrected share of relevant documents by group or period, or test a contrast."""
    from docsieve.corpus.writers import write_table
    from docsieve.reports.project.finding_text import contrast_table, prevalence_table

    project = open_project(folder, subject)
    contrast = _given_contrast(by, first, second, at, date_order)
    if contrast is None and (width or new or draw is not None):
        raise InputError("Only a contrast can be planned.", "Name one with {first=} or {at=}.")
    if contrast is None:
        table = project.audit(number).prevalence(by, period, retrieval, date_order=date_order)
        print_table(prevalence_table(table))
        typer.echo(
            "The 95% interval needs no model. The one by the model can mislead for a group whose "
            "relevant documents the learner overlooks."
        )
    elif draw is not None:
        waiting = project.draw_audit(draw, seed, new=new, contrast=contrast)
        following = command("label", folder, "--audit")
        typer.echo(f"To answer: {len(waiting)} documents. Next: {following}")
        return
    elif width or new or project.audits().empty:
        table = project.contrast_widths(contrast, *[width] if width else [], new=new)
        typer.echo("Widths to expect for the contrast's 95% interval, by the documents drawn:")
        print_table(table)
        typer.echo("To draw as planned, run this again with --draw and a size.")
    else:
        table = project.audit(number).contrast(**contrast, retrieval=retrieval)
        print_table(contrast_table(table))
        print_notes(ds.sentence(table))
    if out:
        typer.echo(f"Wrote {write_table(table, out)}")


def report(
    folder: Folder,
    out: Annotated[Path | None, Option(show_default="FOLDER/report.html")] = None,
    by: Columns = None,
    period: Period = None,
    date_order: DateOrder = None,
    first: First = None,
    second: Second = None,
    at: At = None,
    retrieval: Retrieval = "learner",
    subject: Subject = None,
) -> None:
    """Write one HTML file with figures, intervals and a methods paragraph."""
    project = open_project(folder, subject)
    asked = _reported(by or [], period, date_order, first, second, at)
    place = project.folder if project.folder.is_dir() else Path()  # an archive is a file
    written = ds.report(project, out or place / "report.html", retrieval=retrieval, **asked)
    typer.echo(f"Wrote {written}")


def archive(
    folder: Folder,
    file: Annotated[Path, Argument(help="A .zip file to write.")],
    by: Columns = None,
    period: Period = None,
    date_order: DateOrder = None,
    first: First = None,
    second: Second = None,
    at: At = None,
    retrieval: Retrieval = "learner",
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
    asked = _reported(by or [], period, date_order, first, second, at)
    written = open_project(folder).archive(
        file, retrieval=retrieval, texts=texts, columns=columns or None, **asked
    )
    typer.echo(f"Wrote {written}. To check it: {command('replicate', written)}")


def replicate(
    file: Annotated[Path, Argument(help="An archive, zipped or not.")],
    out: Annotated[Path | None, Option(help="A folder for the tables and the report.")] = None,
) -> None:
    """Verify an archive and recompute its figures. Nothing in it is run."""
    checks = ds.replicate(file, out)
    print_table(checks)
    if not checks["same"].all():
        raise StudyError("Some figures differ from the archived ones.")
    typer.echo("Every figure is as archived.")


def _reported(
    by: list[str],
    period: str | None,
    order: str | None,
    first: list[str] | None,
    second: list[str] | None,
    at: str | None,
) -> dict[str, Any]:
    """The arguments that ask a report for findings."""
    if not by and (first or second or at):
        raise InputError("A contrast needs a column.", "Name it with {by=}.")
    contrast = _given_contrast(by[0], first, second, at, order) if by else None
    return {"by": by, "period": period, "date_order": order, "contrast": contrast}


def _given_contrast(
    by: str, first: list[str] | None, second: list[str] | None, at: str | None, order: str | None
) -> dict[str, Any] | None:
    """The arguments of `Audit.contrast`, if the flags ask for one."""
    if not (first or second or at):
        return None
    return {"by": by, "first": first, "second": second, "at": at, "date_order": order}
