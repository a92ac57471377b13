"""``docsieve results``."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

import docsieve as ds
from docsieve.cli.printing import print_table
from docsieve.errors import check_choice

if TYPE_CHECKING:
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
    out: Annotated[Path | None, Option(help="Write to this CSV, XLSX or Parquet file.")] = None,
) -> None:
    """Show a study's results as a table or as CSV."""
    from docsieve.corpus.writers import to_csv, write_table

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
    if out:
        write_table(frame, out)
    elif csv:
        typer.echo(to_csv(frame).encode(), nl=False)
    else:
        typer.echo(frame.to_string(index=False, max_rows=200, max_colwidth=60))


def print_overview(stored: "Results") -> None:
    """Print each method's headline, and how to read it."""
    from docsieve.reports.tables import overview

    typer.secho(stored.title(), bold=True)
    print_table(overview(stored))
    typer.echo("\n".join(stored.notes()))
