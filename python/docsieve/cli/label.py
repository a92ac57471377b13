"""``docsieve label``: at the terminal, or on sheets."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

from docsieve.cli.options import AnsweredBy, Folder, Subject, ask_who_answered, open_project
from docsieve.cli.printing import command, harmless
from docsieve.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

_BATCH = 25
_KEYS = {"y": True, "n": False, "u": "unsure"}
_ON_SHEET = {
    False: "Fill in the label column of {} with yes, no or unsure.",
    True: "In {}, put an x under each subject that applies, or else under none; ? is unsure.",
}


def label(
    folder: Folder,
    coder: Annotated[str, Option(help="Your name or initials.")] = "",
    size: Annotated[
        int | None,
        Option(min=1, help="Documents in a batch.", show_default="25; on an audit sheet, all"),
    ] = None,
    strategy: Annotated[str | None, Option(help="uncertainty, most-likely or random.")] = None,
    audit: Annotated[bool, Option("--audit", help="Answer the audit.")] = False,
    reread: Annotated[bool, Option("--reread", help="Read audit documents again.")] = False,
    alone: Annotated[
        bool, Option("--alone", help="Reread your own answers, though others could.")
    ] = False,
    settle: Annotated[bool, Option("--settle", help="Settle disagreements.")] = False,
    review: Annotated[
        bool, Option("--review", help="Check labels that may be wrong. Your answer is final.")
    ] = False,
    sheet: Annotated[Path | None, Option(help="Write the batch to this XLSX or CSV file.")] = None,
    read: Annotated[
        Path | None, Option("--import", help="Read a filled-in sheet, or earlier labels.")
    ] = None,
    id: Annotated[str, Option(help="The imported file's column of ids.")] = "doc_id",
    label: Annotated[str, Option(help="The imported file's column of labels.")] = "label",
    answered_by: AnsweredBy = None,
    undo: Annotated[bool, Option("--undo", help="Withdraw your last label or import.")] = False,
    wait: Annotated[
        bool, Option(help="Wait for sentence vectors; else go by words until embed has made them.")
    ] = True,
    subject: Subject = None,
) -> None:
    """Label documents here, or send a batch out as a sheet and read it back."""
    if bool(sheet) + bool(read) + undo > 1 or settle + review + (audit or reread) > 1:
        raise InputError(
            "Give one of --sheet, --import and --undo, and one of --audit, --settle and --review."
        )
    project = open_project(folder, subject)
    store = project.correct if review else project.settle if settle else project.add_labels
    store = partial(store, coder=coder, id=id, label=label)

    def batch() -> "pd.DataFrame":
        if settle:
            return project.disagreements()
        if review:
            return project.review(size or _BATCH, wait=wait)
        if reread:
            return project.audit().reread_batch(size, coder=coder, alone=alone)
        if audit and sheet:
            return project.audit_batch(size, coder=coder)
        if audit:
            return project.audit().next_batch(size or _BATCH, coder=coder, alone=alone)
        return project.next_batch(size or _BATCH, coder=coder, strategy=strategy, wait=wait)

    if undo:
        typer.echo(f"Labels withdrawn: {len(project.undo(coder))}")
    elif read:
        typer.echo(f"Labels stored: {store(read, answered_by=ask_who_answered(answered_by))}")
        typer.echo(f"To see what comes next: {command('status', folder)}")
    elif sheet and not len(documents := batch()):
        typer.echo("Nothing is left to read, so no sheet was written.")
    elif sheet:
        project.write_sheet(documents, sheet, coder=coder)
        back = command(
            "label", folder, "--import", sheet, *["--settle"] * settle, *["--review"] * review
        )
        how = _ON_SHEET[len(project.subjects()) > 1 and not settle]
        typer.echo(f"{how.format(sheet)} Then: {back}")
    else:
        from docsieve.reports.tables import instructions

        typer.echo(harmless("\n".join(instructions(project))))
        withdraw = partial(project.undo, coder)
        while len(documents := batch()) and _ask(documents, project.subjects(), store, withdraw):
            if not (audit or reread or settle or review):
                typer.secho(harmless(project.stop_signal(wait=wait).message), bold=True)
    typer.echo(project.describe())


def _ask(
    batch: "pd.DataFrame",
    subjects: list[str],
    store: Callable[..., int],
    undo: Callable[[], object],
) -> bool:
    """Label a batch, storing each answer at once. False if the coder quits."""
    from docsieve.project.labelling.review import in_a_line

    place = 0
    while place < len(batch):
        row = batch.iloc[place]
        about = f" ({row['subject']})" if "subject" in row else ""
        heading = f"\n[{place + 1}/{len(batch)}] {row['doc_id']}{about}"
        typer.secho(harmless(heading), bold=True)
        typer.echo(harmless(row["text"]))
        if "reason" in row:
            typer.secho(harmless(in_a_line(row)), italic=True)
        answer, note = _prompt([row["subject"]] if about else subjects)
        if answer == "q":
            return False
        if answer != "b":
            store({row["doc_id"]: answer}, note=note)
            place += 1
        elif place:
            undo()
            place -= 1
        else:
            typer.echo(
                "This is the batch's first document. To go further back, quit and use --undo."
            )
    return True


def _prompt(subjects: list[str]) -> tuple[Any, str]:
    """The answers by subject, or ``b`` or ``q``; and the note."""
    several = len(subjects) > 1
    numbers = {str(number): name for number, name in enumerate(subjects, 1)}
    ticks = ", ".join(f"{number} {name}" for number, name in numbers.items())
    choices = f"{ticks} (as in 1,2), n none" if several else "y relevant, n not"
    while True:
        try:
            typed = input(
                f"{harmless(choices)}, u unsure (a note may follow), b back, q quit: "
            ).strip()
        except (EOFError, KeyboardInterrupt):
            return "q", ""
        if several and (found := re.fullmatch(r"(\d+(?:[ ,]+\d+)*),?(?: +(.*))?", typed)):
            ticked = re.findall(r"\d+", found[1])
            if set(ticked) <= set(numbers):
                return {name: number in ticked for number, name in numbers.items()}, found[2] or ""
        key, _, note = typed.partition(" ")
        key = {"yes": "y", "no": "n", "none": "n"}.get(key.lower(), key.lower())
        if key in ("b", "q"):
            return key, ""
        if key in _KEYS and not (several and key == "y"):
            return dict.fromkeys(subjects, _KEYS[key]), note
