"""Arguments that several commands take."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

FILE_PANEL = "Reading a file"

Folder = Annotated[Path, Argument(help="The project's folder.")]
Retrieval = Annotated[str, Option(help="The name of a frozen retrieval.")]
Text = Annotated[str, Option(help="The column of texts.", rich_help_panel=FILE_PANEL)]
Id = Annotated[str | None, Option(help="The column of ids.", rich_help_panel=FILE_PANEL)]
Positive = Annotated[
    str | None, Option(help="The label that means relevant.", rich_help_panel=FILE_PANEL)
]
Encoding = Annotated[str | None, Option(help="Such as latin2 or gbk.", rich_help_panel=FILE_PANEL)]
