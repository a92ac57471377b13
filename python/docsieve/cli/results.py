"""``docsieve results``."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

import docsieve as ds
from docsieve.errors import InputError, check_choice

if TYPE_CHECKING:
    import pandas as pd

    from docsieve.workflows.comparison.results import Results


def results(
    study: Annotated[Path, Argument(help="The folder that docsieve compare wrote.")],
    table: Annotated[
        str | None,
        Option(
            help="summary, scores, provenance, or a detail such as predictive_terms.",
            show_default="summary; scores with --csv",
        ),
    ] = None,
    csv: Annotated[bool, Option("--csv", help="Print CSV.")] = False,
    out: Annotated[Path | None, Option(help="Write the CSV to this file.")] = None,
) -> None:
    """Show a study's results as a table or as CSV."""
    from docsieve.reports.tables import to_csv

    stored = ds.Results.open(study)
    as_csv = csv or out is not None
    name = table or ("scores" if as_csv else "summary")
    tables = {
        "summary": stored.summary,
        "scores": stored.to_pandas,
        "provenance": stored.provenance,
    }
    check_choice("--table", name, [*tables, *stored.detail_names()])
    if name == "summary" and not as_csv:
        return print_overview(stored)
    frame = tables[name]() if name in tables else stored.details(name)
    if out and out.suffix.lower() != ".csv":
        raise InputError(f"Results are written as CSV, so end out= in .csv; got {out.name}.")
    if out:
        try:
            out.write_text(to_csv(frame), "utf-8")
        except OSError as error:
            raise InputError(f"Cannot write {out}: {error.strerror}. Change out=.") from error
    elif csv:
        typer.echo(to_csv(frame).encode(), nl=False)
    else:
        typer.echo(frame.to_string(index=False, max_rows=200, max_colwidth=60))


def print_overview(stored: "Results") -> None:
    """Print each method's headline, and how to read it."""
    from rich.console import Console

    from docsieve.reports.tables import overview

    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = max(console.width, 130)
    console.print(stored.title(), style="bold")
    console.print(_rich_table(overview(stored)))
    for note in stored.notes():
        console.print(note)


def _rich_table(frame: "pd.DataFrame") -> object:
    from rich import box
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for name, column in frame.items():
        table.add_column(
            name,
            justify="right" if column.dtype == float else "left",
            no_wrap=name != "Setting",
            overflow="fold",
        )
    for row in frame.itertuples(index=False):
        table.add_row(*(f"{cell:.3f}" if isinstance(cell, float) else cell for cell in row))
    return table
