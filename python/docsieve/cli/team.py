"""``docsieve coders``: a team's gold, its rounds of packets, and how each coder does."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from docsieve.cli.options import Folder, Subject, open_project
from docsieve.cli.printing import command, print_notes, print_table
from docsieve.errors import DocsieveError, InputError

if TYPE_CHECKING:
    from docsieve.project.project import Project


def coders(
    folder: Folder,
    gold: Annotated[
        Path | None, Option(help="A file of known answers, with doc_id, label and reason.")
    ] = None,
    hand_out: Annotated[
        Path | None, Option(help="Write a packet for each of --coders into this folder.")
    ] = None,
    coders: Annotated[str, Option(help="The team's names, as in ana,ben.")] = "",
    size: Annotated[
        int | None,
        Option(min=1, help="The most for each.", show_default="50; in an audit, their share"),
    ] = None,
    practice: Annotated[bool, Option("--practice", help="Hand out gold documents.")] = False,
    take_back: Annotated[
        list[Path] | None,
        Option(exists=True, help="A file that a packet saved, or a folder of them."),
    ] = None,
    question: Annotated[str | None, Option(help="Show agreement on this question.")] = None,
    subject: Subject = None,
) -> None:
    """Show how each coder does and what they owe; or hand out and take back packets."""
    if hand_out is None and (coders or size or practice):
        raise InputError(
            "--coders, --size and --practice go with --hand-out, which names a folder."
        )
    project = open_project(folder, subject)
    if gold:
        typer.echo(f"Gold documents: {project.set_gold(gold)}")
    if take_back:
        _take_back(project, take_back)
    if hand_out and len(
        packets := project.hand_out(hand_out, coders.split(","), size, practice=practice)
    ):
        print_table(packets)
        back = command("coders", folder, "--take-back", "FILE")
        typer.echo(f"Each coder opens their file in a browser, and saves another. Then: {back}")
    if not (gold or hand_out):
        _show(project, question)


def _take_back(project: "Project", paths: list[Path]) -> None:
    """One coder's faulty file holds up no other's."""
    files = [
        one for path in paths for one in (sorted(path.glob("*.json")) if path.is_dir() else [path])
    ]
    if not files:
        raise InputError("That folder has no file that ends in .json, as a packet's answers do.")
    is_refused = False
    for file in files:
        try:
            print_notes(f"Labels stored from {file.name}: {project.add_labels(file)}")
        except DocsieveError as error:
            print_notes(f"Error: {error}", err=True)
            is_refused = True
    if is_refused:
        raise typer.Exit(1)


def _show(project: "Project", question: str | None) -> None:
    from docsieve.reports.project import team_tables as tables

    if (team := project.coders()).empty:
        typer.echo("No coder has read anything yet.")
        return
    shown = [tables.work_table(team), tables.accuracy_table(team), tables.drift_table(team)]
    for by in ("pair", "round"):
        shown.append(tables.agreement_table(project.agreement(by, question=question)))
    for table in filter(len, shown):
        print_table(table)
    for name in project.subjects():
        for sentence in tables.alpha_sentences(project[name]):
            print_notes(f"{name}: {sentence}" if "subject" in team else sentence)
