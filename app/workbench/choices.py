"""Controls that keep their values across pages and reloads, for as long as the app runs.

The values stay on the server and out of the page's address, since a link must not be able to
bring a formula, which is code.
"""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import streamlit as st

from workbench.bench import Bench

_latest: dict[Path, dict[str, Any]] = {}


class Choices:
    """A project's. Controls of one name share their value, on whichever page they stand.

    Each tab has its own, which start as the latest that were made in any.
    """

    def __init__(self, bench: Bench) -> None:
        self._folder = bench.project.folder
        self._latest = _latest.setdefault(self._folder, {})
        self._own = st.session_state.setdefault(f"choices in {self._folder}", dict(self._latest))

    def get(self, name: str) -> Any:
        """What the user last chose, or None."""
        return self._own.get(name)

    def keep(self, name: str, value: Any) -> None:
        """Remember a choice."""
        self._own[name] = self._latest[name] = value

    def control(
        self,
        name: str,
        widget: Callable[..., Any],
        *arguments: Any,
        usable: Callable[[Any], Any],
        **options: Any,
    ) -> Any:
        """Any widget. ``usable`` turns the last choice, or None, into one that it can show now."""
        key = f"{name} in {self._folder}"
        value = usable(self.get(name))
        if key not in st.session_state or st.session_state[key] != value:
            st.session_state[key] = value  # only then, as it would wipe out what is being typed
        options["on_change"] = lambda: self.keep(name, st.session_state[key])
        return widget(*arguments, key=key, **options)

    def one(self, name: str, label: str, among: Iterable[Any], **options: Any) -> Any:
        """A menu. With a ``placeholder`` it may be left empty, and else it starts at the top."""
        values = list(among)
        index = None if "placeholder" in options or not values else 0
        start = None if index is None else values[0]
        options["usable"] = lambda value: value if value in values else start
        return self.control(name, st.selectbox, label, values, index, **options)

    def several(self, name: str, label: str, among: Iterable[Any], **options: Any) -> list[Any]:
        """A menu from which any number are chosen."""
        values = list(among)
        options["usable"] = lambda chosen: [value for value in chosen or [] if value in values]
        return self.control(name, st.multiselect, label, values, select_all=False, **options)

    def text(self, name: str, label: str, **options: Any) -> str:
        """A line to type."""
        typed = self.control(name, st.text_input, label, usable=lambda text: text or "", **options)
        return typed.strip()

    def switch(self, name: str, label: str, **options: Any) -> bool:
        """A switch that starts off."""
        return self.control(name, st.toggle, label, usable=bool, **options)
