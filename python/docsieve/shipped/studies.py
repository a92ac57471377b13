"""Where the shipped studies are."""

from pathlib import Path
from typing import Any

from docsieve.errors import check_choice
from docsieve.workflows.comparison.results import Results

COMPARISONS = ("reuters", "sbic", "manifestos", "germeval")
TRANSFER = "mr-cr"
FOLDERS = {name: Path(__file__).resolve().with_name(name) for name in (*COMPARISONS, TRANSFER)}


def names() -> list[str]:
    """The studies that come with docsieve.

    Returns
    -------
    list of str
        The names that `load` accepts.
    """
    return list(FOLDERS)


def load(name: str) -> Any:
    """Open a shipped study.

    Parameters
    ----------
    name
        One of `names`.

    Returns
    -------
    Results or TransferResults
        A comparison on that data set, or for ``mr-cr`` a transfer study.
    """
    check_choice("name", name, FOLDERS)
    if name != TRANSFER:
        return Results.open(FOLDERS[name])
    from docsieve.workflows.transfer.results import TransferResults  # slow to import

    return TransferResults.open(FOLDERS[name])


def name_of(folder: Path) -> str | None:
    """The shipped study that lies in this folder, if one does."""
    return folder.name if FOLDERS.get(folder.name) == folder.resolve() else None
