"""Griffe extensions: what mkdocstrings cannot tell from the source as it is written."""

import re

import griffe

import docsieve

_SHARED_ENTRY = re.compile(r"^(\w+(?:, \w+)+)( : .*|)\n((?: +.*(?:\n|$))+)", re.M)
_CHOICES = re.compile(r"^([\w, ]+) : \{(.+)\}", re.M)


class PublicNames(griffe.Extension):
    """The names that `docsieve` imports only on first use."""

    def on_package(self, *, pkg: griffe.Module, **_: object) -> None:
        homes = {name: f"{module}.{name}" for name, module in docsieve._HOMES.items()}
        for name, home in (homes | docsieve._MODULES).items():
            if name not in pkg.members:
                pkg.set_member(name, griffe.Alias(name, f"docsieve.{home}"))


class OwnDefaults(griffe.Extension):
    """Else parameters that share an entry show the first's type and default, and a set of
    choices shows its first as the default."""

    def on_instance(self, *, obj: griffe.Object, **_: object) -> None:
        if obj.docstring:
            text = _CHOICES.sub(r"\1 : Literal[\2]", obj.docstring.value)
            obj.docstring.value = _SHARED_ENTRY.sub(_one_each, text)


def _one_each(entry: re.Match[str]) -> str:
    return "".join(f"{name}{entry[2]}\n{entry[3].rstrip()}\n" for name in entry[1].split(", "))
