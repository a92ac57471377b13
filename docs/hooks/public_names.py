"""Griffe extension: show mkdocstrings the names that `docsieve` imports only on first use."""

import griffe

import docsieve


class PublicNames(griffe.Extension):
    def on_package(self, *, pkg: griffe.Module, **_: object) -> None:
        homes = {name: f"{module}.{name}" for name, module in docsieve._HOMES.items()}
        for name, home in (homes | docsieve._MODULES).items():
            if name not in pkg.members:
                pkg.set_member(name, griffe.Alias(name, f"docsieve.{home}"))
