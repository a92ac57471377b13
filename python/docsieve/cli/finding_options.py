"""The flags that ask for a finding, which several commands take."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

import docsieve as ds
from docsieve.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

_CONTRAST, _REGRESSION = "A contrast", "A regression"

Groups = Annotated[
    list[str] | None,
    Option(help="A column, such as a date or a party. Repeat it for several at once."),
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
Question = Annotated[
    str | None,
    Option(help="A follow-up question, to be about its answers and not about relevance."),
]
Answer = Annotated[
    str | None,
    Option(
        help="The question's answer to compare.", show_default="its mean", rich_help_panel=_CONTRAST
    ),
]
Weights = Annotated[str | None, Option(help="A column of survey weights.")]
Interval = Annotated[
    str, Option(help="model, or design for wider limits that assume nothing of the learner.")
]
Formula = Annotated[
    str | None, Option(help='Such as "relevant ~ party + year".', rich_help_panel=_REGRESSION)
]
Model = Annotated[
    str | None,
    Option(help="logit or linear.", show_default="by the outcome", rich_help_panel=_REGRESSION),
]
Cluster = Annotated[
    str | None, Option(help="A column to cluster the errors by.", rich_help_panel=_REGRESSION)
]
Number = Annotated[
    int | None, Option("--number", help="Which audit.", show_default="the latest finished")
]
Adjudicator = Annotated[
    str | None,
    Option(help="The coder whose answers count as true.", show_default="the coders' majority"),
]
Out = Annotated[
    Path | None,
    Option(help="Write the table: .docx or .tex for a paper; .csv, .xlsx, .parquet or .dta."),
]


def breakdowns(project: "ds.Project", by: list[str] | None) -> list[list[str]]:
    """The columns of each ``--by``. Commas part them, unless they are in a column's own name."""
    columns = set(project.metadata()) if by else set()
    return [[own] if own in columns else list(map(str.strip, own.split(","))) for own in by or []]


def flat(groups: list[list[str]]) -> list[str]:
    """All the columns of `breakdowns`."""
    return list(dict.fromkeys(name for own in groups for name in own))


def given_contrast(
    by: list[str],
    first: list[str] | None,
    second: list[str] | None,
    at: str | None,
    order: str | None,
) -> dict[str, Any] | None:
    """The arguments of `Audit.contrast`, if the flags ask for one."""
    if not (first or second or at):
        return None
    if len(by) != 1:
        raise InputError("A contrast is within one column.", "Name that one with {by=}.")
    return {"by": by[0], "first": first, "second": second, "at": at, "date_order": order}


def of_question(contrast: dict[str, Any] | None, **flags: str | None) -> dict[str, Any] | None:
    """The contrast with these further arguments, which need one."""
    given = {name: value for name, value in flags.items() if value is not None}
    if given and contrast is None:
        remedy = "Name one with {first=} or {at=}."
        raise InputError("is for a contrast.", remedy, argument=next(iter(given)))
    return contrast and contrast | given


def write_out(result: "pd.DataFrame", out: Path | None) -> None:
    """Write a result, if a file is named."""
    if out:
        typer.echo(f"Wrote {ds.write_result(result, out)}")
