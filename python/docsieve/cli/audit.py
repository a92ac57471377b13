"""``docsieve audit``."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

import docsieve as ds
from docsieve.cli.finding_options import Adjudicator, Number, Out, write_out
from docsieve.cli.options import DateOrder, Folder, Period, Retrieval, Subject, open_project
from docsieve.cli.printing import command, print_notes, print_table
from docsieve.errors import InputError

if TYPE_CHECKING:
    from docsieve.project.export.reported import Asked


def audit(
    folder: Folder,
    draw: Annotated[int | None, Option(help="Draw this many documents, or this many more.")] = None,
    new: Annotated[bool, Option("--new", help="Start another audit; do not extend.")] = False,
    seed: Annotated[int, Option(min=0)] = 0,
    adjudicator: Adjudicator = None,
    question: Annotated[
        str | None, Option(help="Draw for this follow-up question: mostly the likely relevant.")
    ] = None,
    width: Annotated[
        list[int] | None, Option(help="Show the interval to expect from an audit of this size.")
    ] = None,
    by: Annotated[list[str] | None, Option(help="A column to check for selection bias.")] = None,
    period: Period = None,
    date_order: DateOrder = None,
    retrieval: Retrieval = "learner",
    number: Number = None,
    curve: Annotated[
        bool, Option("--curve", help="Show recall and precision at each size of selection.")
    ] = False,
    out: Out = None,
    subject: Subject = None,
) -> None:
    """Plan an audit, draw it, or show what it says about each retrieval."""
    from docsieve.project.export.reported import Asked

    project = open_project(folder, subject)
    where: list[str | Path] = [folder, "--subject", subject] if subject else [folder]
    if question is not None and draw is None:
        remedy = "Add {draw=}, or see its answers with {answers()}."
        raise InputError("is named with a draw.", remedy, argument="question")
    if draw is not None:
        waiting = project.draw_audit(
            draw, seed, new=new, adjudicator=adjudicator, question=question
        )
        answer = command("label", *where, "--audit")
        typer.echo(f"To answer: {len(waiting)} documents. Next: {answer}")
    elif adjudicator is not None:
        latest = project.audit(project.audit().number)  # refuses a project without one
        project.draw_audit(0, new=new, adjudicator=adjudicator)
        print_notes(f"The standard is {latest.standard()['in_words']}.")
        print_notes("Next:", project.next_step())
    elif width or new or (project.audits().empty and not (number or curve or by or out)):
        typer.echo("Widths to expect for the learner's 95% intervals, by the size of the audit:")
        print_table(project.audit_widths(*[width] if width else []))
        size = project.audit_advice()["size"]
        typer.echo(f"To draw one: {command('audit', *where, '--draw', size, *['--new'] * new)}")
    else:
        _show(project, Asked.of(by, retrieval, period, date_order, audit=number), curve, out)


def _show(project: "ds.Project", asked: "Asked", curve: bool, out: Path | None) -> None:
    from docsieve.project.audit.notes import said_once
    from docsieve.project.export.reported import date_arguments
    from docsieve.reports import tables

    audit = project.audit(asked.audit)
    if len(audits := project.audits()) > 1:
        print_table(tables.audits_table(audits))
        typer.echo(f"Audit {audit.summary()['number']}:")
    with said_once():
        print_table(tables.estimates_table(estimates := audit.estimate()))
        if len(differences := audit.differences()):
            print_table(tables.differences_table(differences))
        for column, dates in date_arguments(project.metadata(), asked).items():
            print_notes(f"Selection bias by {column}:")
            print_table(tables.bias_table(audit.selection_bias(column, asked.retrieval, **dates)))
        if curve:
            print_table(tables.curve_table(audit.recall_curve()))
    typer.echo("In parentheses: 95% intervals.")
    write_out(estimates, out)
