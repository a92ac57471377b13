"""Errors that a user can mend. Each is a `Message`, with the cause and the remedy."""

from collections.abc import Collection, Iterable
from typing import Any

from docsieve.messages import Message, Syntax, fill, harmless, worded


class DocsieveError(Exception):
    """The base of every error that docsieve raises on purpose. Its ``message`` holds the whole.

    Parameters
    ----------
    cause, remedy
        What is wrong, and what to do.
    kind
        What programs go by. It is the class's name unless a narrower one is given.
    **fields
        The facts, kept in ``fields``.

    Examples
    --------
    >>> DocsieveError("There is no audit yet.", kind="no_audit").kind
    'no_audit'
    """

    def __init__(self, cause: str = "", remedy: str = "", kind: str = "", **fields: Any) -> None:
        if isinstance(cause, Message) and not remedy:
            kind = kind or ("" if cause.kind == "note" else cause.kind)
            remedy, fields = cause.remedy, cause.fields | fields
            cause = cause.cause
        self.kind, self.fields = kind or type(self).__name__, fields
        self.message = Message(cause, remedy, self.kind, **fields)
        self.remedy = fill(remedy, fields, Syntax())
        super().__init__(str(self.message))

    def __str__(self) -> str:
        return harmless(worded(self.message))


class InputError(DocsieveError, ValueError):
    """A file, column, label or setting cannot be used."""


class QueryError(InputError):
    """A keyword query is malformed.

    Parameters
    ----------
    message, remedy
        What is wrong, and what to do.
    position
        Where, counting characters from 1.
    """

    def __init__(self, message: str, position: int = 1, remedy: str = "") -> None:
        super().__init__(message, remedy, position=position)
        self.position = position


class MissingDependencyError(DocsieveError):
    """An optional program or package is not installed."""


class DownloadError(DocsieveError):
    """A data set or a model could not be fetched."""


class RError(DocsieveError):
    """R reported an error, or its process died."""


class ClusterError(DocsieveError):
    """A Dask cluster cannot be reached, or cannot do the work."""


class ServerError(DocsieveError):
    """A language model's server cannot be reached, or will not answer."""


class StudyError(DocsieveError):
    """A study folder is missing, damaged, too new, or holds other work."""


def listing(values: Iterable[object], most: int = 12, longest: int = 40) -> str:
    """Join values for a message, cutting long lists and long values short."""
    names = [str(value)[:longest] for value in values]
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def counted(number: int, noun: str) -> str:
    """A number with its noun, in the singular or the plural."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def check_choice(argument: str, value: object, allowed: Collection[str]) -> None:
    """Refuse a value that is not among the allowed ones."""
    if not isinstance(value, str) or value not in allowed:
        cause = f"must be one of {listing(allowed, 30)}; got {value!r}."
        raise InputError(cause, kind="bad_choice", argument=argument, allowed=list(allowed))
