"""``docsieve browse``."""

import re
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from docsieve.cli.options import Folder, Subject, open_project
from docsieve.cli.printing import command, print_table
from docsieve.errors import InputError

_EXCERPT = 160


def browse(
    folder: Folder,
    query: Annotated[str | None, Argument(help="Keywords, or a query.")] = None,
    where: Annotated[
        list[str] | None,
        Option(
            metavar="COLUMN=VALUE",
            help='A value, a range such as 2001..2005, or a limit as in "year>2001". Repeat it '
            "for more values or columns.",
        ),
    ] = None,
    min_score: Annotated[float | None, Option(help="The learner's lowest score.")] = None,
    max_score: Annotated[float | None, Option(help="The learner's highest score.")] = None,
    label: Annotated[str | None, Option(help="relevant, irrelevant, unsure or none.")] = None,
    coder: Annotated[str | None, Option(help="Labelled by this coder.")] = None,
    found_by: Annotated[
        str | None, Option(help="learner, keywords, learner-only, keywords-only, both or neither.")
    ] = None,
    size: Annotated[int, Option(min=1, help="How many to show or write.")] = 20,
    sheet: Annotated[
        Path | None, Option(help="Write them to this XLSX or CSV file, to read and correct.")
    ] = None,
    subject: Subject = None,
) -> None:
    """Search and filter the documents, the most likely relevant first."""
    project = open_project(folder, subject)
    conditions = _conditions(where or [])
    found = project.browse(
        query,
        where=conditions,
        min_score=min_score,
        max_score=max_score,
        label=label,
        coder=coder,
        found_by=found_by,
    )
    shown = found.head(size)
    typer.echo(f"Documents: {len(found):,}. The first {len(shown):,}:")
    excerpts = shown["text"].str.split().str.join(" ").str[:_EXCERPT]
    print_table(shown[["doc_id", "score", "keywords", "label"]].assign(text=excerpts))
    if sheet:
        project.write_sheet(shown, sheet)
        back = command("label", folder, "--review", "--import", sheet)
        typer.echo(f"Fill in the label column of {sheet} where you wish. Then: {back}")


def _conditions(given: list[str]) -> dict[str, list[str]]:
    """By column, what follows its name. A limit keeps its sign."""
    conditions: dict[str, list[str]] = {}
    for condition in given:
        if not (found := re.fullmatch(r"([^=<>]+)(?:=|(?=[<>]))(.*)", condition)):
            raise InputError(f'--where takes COLUMN=VALUE or COLUMN>VALUE; got "{condition}".')
        conditions.setdefault(found[1].strip(), []).append(found[2].strip())
    return conditions
