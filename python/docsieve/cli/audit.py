"""``docsieve audit``."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

import docsieve as ds
from docsieve.cli.options import DateOrder, Folder, Period, Retrieval, Subject, open_project
from docsieve.cli.printing import command, print_table


def audit(
    folder: Folder,
    draw: Annotated[int | None, Option(help="Draw this many documents, or this many more.")] = None,
    new: Annotated[bool, Option("--new", help="Start another audit; do not extend.")] = False,
    seed: Annotated[int, Option(min=0)] = 0,
    width: Annotated[
        list[int] | None, Option(help="Show the interval to expect from an audit of this size.")
    ] = None,
    by: Annotated[list[str] | None, Option(help="A column to check for selection bias.")] = None,
    period: Period = None,
    date_order: DateOrder = None,
    retrieval: Retrieval = "learner",
    number: Annotated[int | None, Option(help="The audit to show.", show_default="latest")] = None,
    curve: Annotated[
        bool, Option("--curve", help="Show recall and precision at each size of selection.")
    ] = False,
    subject: Subject = None,
) -> None:
    """Plan an audit, draw it, or show what it says about each retrieval."""
    project = open_project(folder, subject)
    where: list[str | Path] = [folder, "--subject", subject] if subject else [folder]
    if draw is not None:
        waiting = project.draw_audit(draw, seed, new=new)
        answer = command("label", *where, "--audit")
        typer.echo(f"To answer: {len(waiting)} documents. Next: {answer}")
    elif width or new or (project.audits().empty and not (number or curve or by)):
        typer.echo("Widths to expect for the learner's 95% intervals, by the size of the audit:")
        print_table(project.audit_widths(*[width] if width else []))
        size = project.audit_advice()["size"]
        typer.echo(f"To draw one: {command('audit', *where, '--draw', size, *['--new'] * new)}")
    else:
        bias = {"retrieval": retrieval, "period": period, "date_order": date_order}
        _show(project, number, by or [], bias, curve)


def _show(
    project: "ds.Project", number: int | None, by: list[str], bias: dict[str, Any], curve: bool
) -> None:
    from docsieve.project.audit.notes import said_once
    from docsieve.reports import tables

    audit = project.audit(number)
    if len(audits := project.audits()) > 1:
        print_table(tables.audits_table(audits))
        typer.echo(f"Audit {audit.number}:")
    with said_once():
        print_table(tables.estimates_table(audit.estimate()))
        if len(differences := audit.differences()):
            print_table(tables.differences_table(differences))
        for column in by:
            print_table(tables.bias_table(audit.selection_bias(column, **bias)))
        if curve:
            print_table(tables.curve_table(audit.recall_curve()))
    typer.echo("In parentheses: 95% intervals.")
