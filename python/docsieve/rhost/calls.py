"""One call from R: its arguments checked, and its progress passed to R's console."""

import inspect
import io
import pkgutil
import threading
from collections.abc import Callable
from contextlib import redirect_stderr
from difflib import get_close_matches
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, get_args

from docsieve.errors import DocsieveError, InputError, listing
from docsieve.messages import worded_in
from docsieve.rhost.interrupts import raise_held
from docsieve.rhost.syntax import RSyntax
from docsieve.rhost.values import from_r, to_r

_SINGLE = {
    bool: "TRUE or FALSE",
    int: "a whole number",
    float: "a number",
    str: "one string",
    Path: "one string",
}


class Leaving(BaseException):
    """An R handler wants to leave the call at this message, so Python's frames must end first."""


class _Console(io.TextIOBase):
    """Standard error as R's messages, which every R console shows and users can silence."""

    encoding = "utf-8"

    def __init__(self, show: Callable[[str], bool], live: bool) -> None:
        self._show, self._live, self._waiting = show, live, ""

    def isatty(self) -> bool:
        return self._live

    def write(self, text: str) -> int:
        self._waiting += text
        if text.endswith("\n"):
            self.flush()
        return len(text)

    def flush(self) -> None:
        # R may be entered from its own thread only; what others write goes with the next line.
        if self._waiting and threading.current_thread() is threading.main_thread():
            text, self._waiting = self._waiting, ""
            if not self._show(text):
                raise Leaving(text)
            raise_held()


class Host:
    """The R session. ``show`` gives it a message and says whether to go on; ``live``, that someone
    is watching."""

    def __init__(self, show: Callable[[str], bool], live: bool) -> None:
        self._console = _Console(show, live)

    def call(self, owner: Any, name: str, args: list[Any], kwargs: dict[str, Any]) -> Any:
        """Call ``owner``'s method, or read its attribute. Without one, ``name`` is in docsieve."""
        with redirect_stderr(self._console), worded_in(RSyntax()):
            found = pkgutil.resolve_name(name) if owner is None else getattr(owner, name)
            if not (inspect.isroutine(found) or inspect.isclass(found)):
                return to_r(found)
            args, kwargs = from_r(args), from_r(kwargs or {})
            _check_arguments(found, args, kwargs)
            return to_r(found(*args, **kwargs))


def condition(error: DocsieveError) -> dict[str, Any]:
    """The parts of an error, for R's condition."""
    with worded_in(RSyntax()):
        return to_r({"text": error.message, **vars(error.message)})


def _check_arguments(function: Callable[..., Any], args: list[Any], kwargs: dict[str, Any]) -> None:
    """Refuse unknown names, and what is plainly no flag, number or string where one belongs."""
    parameters = inspect.signature(function).parameters
    open_ended = any(p.kind is p.VAR_KEYWORD for p in parameters.values())
    for name, value in (dict(zip(parameters, args, strict=False)) | kwargs).items():
        if name not in parameters:
            if open_ended:
                continue
            known = [RSyntax().argument(other) for other in parameters]
            close = get_close_matches(f"`{name}`", known, 1, cutoff=0.7)
            hint = f"Did you mean {close[0]}?" if close else f"They are: {listing(known, 30)}."
            raise InputError(f'There is no argument "{name}". {hint}', name=name)
        annotation = parameters[name].annotation
        kinds = get_args(annotation) if isinstance(annotation, UnionType) else (annotation,)
        fits = type(value) in kinds or (type(value) is int and float in kinds)
        if not fits and all(kind in _SINGLE or kind is NoneType for kind in kinds):
            got = str(value).upper() if isinstance(value, bool) else repr(value)[:60]
            if isinstance(value, list | dict):
                got = f"{len(value)} values"
            raise InputError(f"must be {_SINGLE[kinds[0]]}; got {got}.", argument=name)
    for name, parameter in list(parameters.items())[len(args) :]:
        if parameter.default is parameter.empty and name not in kwargs and not open_ended:
            raise InputError("needs a value.", argument=name)
