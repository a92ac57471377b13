"""``docsieve results``."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

import docsieve as ds
from docsieve.cli.options import own_or_shipped
from docsieve.cli.printing import command, harmless, print_notes, print_table
from docsieve.errors import check_choice

if TYPE_CHECKING:
    import pandas as pd

    from docsieve.workflows.comparison.results import Results
    from docsieve.workflows.transfer.results import TransferResults

_TRANSFER_TABLES = (
    "significance",
    "errors",
    "predictions",
    "trials",
    "epochs",
    "splits",
    "test_sets",
)


def results(
    study: Annotated[
        Path,
        Argument(
            help="The folder that compare or transfer wrote, or shipped results: reuters, sbic, "
            "manifestos, germeval or mr-cr."
        ),
    ],
    table: Annotated[
        str | None,
        Option(
            help="summary, scores, provenance, or a detail such as predictive_terms. For a "
            f"transfer study also: {', '.join(_TRANSFER_TABLES)}.",
            show_default="summary; scores with --csv",
        ),
    ] = None,
    measure: Annotated[
        str, Option(help="For a transfer study: macro_f1 or positive_f1.")
    ] = "macro_f1",
    csv: Annotated[bool, Option("--csv", help="Print CSV.")] = False,
    out: Annotated[Path | None, Option(help="Write to this CSV, XLSX or Parquet file.")] = None,
) -> None:
    """Show a study's results as a table or as CSV."""
    from docsieve.corpus.writers import to_csv, write_table
    from docsieve.store.study import Study

    named, study = study, own_or_shipped(study)
    tables: dict[str, Callable[[], pd.DataFrame]]
    if Study(study).kind() == "transfer":
        stored = ds.TransferResults.open(study)
        tables = {"summary": partial(stored.summary, measure)}
        tables |= {name: getattr(stored, name) for name in _TRANSFER_TABLES}
        tables["significance"] = partial(stored.significance, measure)
        show = partial(print_transfer, stored, measure, named)
    else:
        stored = ds.Results.open(study)
        tables = {"summary": stored.summary}
        tables |= {name: partial(stored.details, name) for name in stored.detail_names()}
        show = partial(print_overview, stored)
    tables |= {"scores": stored.to_pandas, "provenance": stored.provenance}
    as_csv = csv or out is not None
    name = table or ("scores" if as_csv else "summary")
    check_choice("table", name, tables)
    if name == "summary" and not as_csv:
        return show()
    frame = tables[name]()
    if out:
        write_table(frame, out)
    elif csv and sys.stdout.isatty():
        typer.echo(harmless(to_csv(frame)), nl=False)
    elif csv:
        typer.echo(to_csv(frame).encode(), nl=False)
    else:
        print_notes(frame.to_string(index=False, max_rows=200, max_colwidth=60))


def print_overview(stored: "Results") -> None:
    """Print each method's headline, and how to read it."""
    from docsieve.reports.tables import overview
    from docsieve.reports.verdict import reading

    typer.secho(harmless(stored.title()), bold=True)
    print_table(overview(stored))
    print_notes(*reading(stored), "", *stored.notes())


def print_transfer(
    stored: "TransferResults", measure: str = "macro_f1", named: Path | None = None
) -> None:
    """Print each model's scores in both contexts, and where the tests of them are."""
    from docsieve.reports.transfer.tables import MEASURE_NAMES, overview

    table = overview(stored, measure)
    typer.secho(f"{harmless(stored.title())}. {MEASURE_NAMES[measure]}", bold=True)
    print_table(table)
    print_notes(*stored.notes())
    tests = command("results", named or stored.folder, "--table=significance")
    typer.echo(f"Tests of differences: {tests}")
