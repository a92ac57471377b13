"""``docsieve label``: at the terminal, or on sheets."""

import re
from collections.abc import Callable, Sequence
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

    from docsieve.project.labelling.forms import Form
    from docsieve.project.state.questions import Question

_BATCH = 25
_KEYS = {"y": True, "n": False, "u": "unsure"}
_BACK, _QUIT = " back", " quit"  # no answer starts with a space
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
    practice: Annotated[bool, Option("--practice", help="Practise on gold documents.")] = False,
    sheet: Annotated[
        Path | None, Option(help="Write the batch to this XLSX or CSV sheet, or HTML packet.")
    ] = None,
    read: Annotated[
        Path | None, Option("--import", help="Read a sheet, a packet's answers, or earlier labels.")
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
    if bool(sheet) + bool(read) + undo > 1 or settle + review + practice + (audit or reread) > 1:
        raise InputError(
            "Give one of --sheet, --import and --undo, and one of --audit, --practice, --settle "
            "and --review."
        )
    from docsieve.project.labelling.forms import form_of
    from docsieve.project.labelling.review import review as review_queue
    from docsieve.project.labelling.sheets import is_packet

    project = open_project(folder, subject)
    seen: list[str] = []
    store = project.correct if review else project.settle if settle else project.add_labels
    store = partial(store, coder=coder, id=id, label=label)

    def batch() -> "pd.DataFrame":
        if settle:
            return project.disagreements()
        if review:
            return review_queue(project._subjects(), size or _BATCH, None, wait, last=seen)
        if practice:
            return project.practice_batch(size, coder=coder)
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
    elif sheet and is_packet(sheet):
        project.write_sheet(documents, sheet, coder=coder)
        back = command(
            "label", folder, "--import", "FILE", *["--settle"] * settle, *["--review"] * review
        )
        typer.echo(
            f"Send {sheet} to its coder, who opens it in a browser and saves a file. Then: {back}"
        )
    elif sheet:
        project.write_sheet(documents, sheet, coder=coder)
        back = command(
            "label", folder, "--import", sheet, *["--settle"] * settle, *["--review"] * review
        )
        how = _ON_SHEET[len(project.subjects()) > 1 and not settle]
        questions = project._subjects().questions.values()
        if "questions" in documents:
            how = "In {}, answer the questions that each row names."
        elif questions:
            how += " Where a document is relevant, answer its questions too."
        typer.echo(f"{how.format(sheet)} Then: {back}")
        for question in questions:
            typer.echo(harmless(f'{question.as_text()} Or "cannot tell".'))
    else:
        from docsieve.reports.tables import instructions

        typer.echo(harmless("\n".join(instructions(project))))
        withdraw = partial(project.undo, coder)
        while len(documents := batch()) and not (review and set(documents["doc_id"]) <= set(seen)):
            form = partial(form_of, project._subjects(), coder, documents)
            if not _ask(documents, project.subjects(), form, store, withdraw) or practice:
                break
            seen += documents["doc_id"].tolist()
            if not (audit or reread or settle or review):
                typer.secho(harmless(project.stop_signal(wait=wait).message), bold=True)
    typer.echo(project.describe())


def _ask(
    batch: "pd.DataFrame",
    subjects: list[str],
    form_of: Callable[["pd.Series"], "Form"],
    store: Callable[..., int],
    undo: Callable[[], object],
) -> bool:
    """Label a batch, storing each answer at once. False if the coder quits."""
    from docsieve.project.labelling.forms import filled_in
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
        answer, answers, note = _fill_in(form_of(row), [row["subject"]] if about else subjects)
        if answer == "q":
            return False
        if answer != "b":
            store(filled_in(row["doc_id"], answer, answers), note=note, id="doc_id", label="label")
            place += 1
        elif place:
            undo()
            place -= 1
        else:
            typer.echo(
                "This is the batch's first document. To go further back, quit and use --undo."
            )
    return True


def _fill_in(form: "Form", subjects: list[str]) -> tuple[Any, dict[str, str], str]:
    """The labels by subject, or ``b`` or ``q``; the answers to questions; and the note."""
    while True:
        labels, note = _prompt(subjects, form.subjects) if form.subjects else ({}, "")
        if labels in ("b", "q"):
            return labels, {}, ""
        questions, given = form.to_ask(labels), list[str]()
        while len(given) < len(questions):
            answer = _choose(questions[len(given)])
            if answer == _QUIT or (answer == _BACK and not given and not form.subjects):
                return "q" if answer == _QUIT else "b", {}, ""
            if answer == _BACK and not given:
                break
            given = given[:-1] if answer == _BACK else [*given, answer]
        else:
            return labels, {one.name: own for one, own in zip(questions, given, strict=True)}, note


def _typed(prompt: str) -> str:
    try:
        return input(harmless(f"{prompt}, b back, q quit: ")).strip()
    except (EOFError, KeyboardInterrupt):
        return "q"


def _choose(question: "Question") -> str:
    """One of its answers, by key or in words; or `_BACK` or `_QUIT`."""
    keys = question.keys.items()
    choices = ", ".join(
        f"{key} {answer}" if key not in ("", answer) else answer for answer, key in keys
    )
    known = {answer.casefold(): answer for answer in question.choices}
    known |= {key: answer for answer, key in keys if key} | {"b": _BACK, "q": _QUIT}
    typer.secho(harmless(f"{question.name}. {question.description}".strip()), italic=True)
    typed = ""
    while typed not in known:
        typed = _typed(choices).casefold()
    return known[typed]


def _prompt(subjects: list[str], asked: Sequence[str]) -> tuple[Any, str]:
    """The labels of the subjects that are ``asked``, or ``b`` or ``q``; and the note.

    A subject has the same number whichever are asked.
    """
    several = len(subjects) > 1
    numbers = {str(number): name for number, name in enumerate(subjects, 1) if name in asked}
    ticks = ", ".join(f"{number} {name}" for number, name in numbers.items())
    choices = f"{ticks} (as in 1,2), n none" if several else "y relevant, n not"
    while True:
        typed = _typed(f"{choices}, u unsure (a note may follow)")
        if several and (found := re.fullmatch(r"(\d+(?:[ ,]+\d+)*),?(u)?(?: +(.*))?", typed)):
            ticked, rest = re.findall(r"\d+", found[1]), "unsure" if found[2] else False
            if set(ticked) <= set(numbers):
                return {name: n in ticked or rest for n, name in numbers.items()}, found[3] or ""
        key, _, note = typed.partition(" ")
        key = {"yes": "y", "no": "n", "none": "n"}.get(key.lower(), key.lower())
        if key in ("b", "q"):
            return key, ""
        if key in _KEYS and not (several and key == "y"):
            return dict.fromkeys(asked, _KEYS[key]), note
