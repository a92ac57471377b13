"""How a method is shown, by its name in a study."""

from typing import NamedTuple

from docsieve.methods import registry
from docsieve.workflows.comparison.results import WITH_HYBRID

GREY = "#8c8c8c"
_LABELLING = {"passive": "random documents", "active": "what it is unsure of"}


class Look(NamedTuple):
    """A method's title, a line on it, and its colour."""

    title: str
    summary: str
    colour: str


def look(method: str) -> Look:
    """For a name in a study. One that is not registered keeps its name, and is grey."""
    if method.startswith(WITH_HYBRID):
        return Look(f"H{method[1:]}", "Hybrid, with a language model's answers as hints", "#332288")
    variant, _, way = method.rpartition("-")
    if way not in _LABELLING:
        variant, way = method, ""
    title, summary, shade = _of_variant(variant, way)
    if way:
        return Look(f"{way.capitalize()} {title}", f"{summary}; you label {_LABELLING[way]}", shade)
    return Look(title, summary, shade)


def _of_variant(variant: str, way: str) -> Look:
    own = registry.declared(variant)
    if own.keys() >= set(Look._fields):
        return Look(own["title"], own["summary"], own.get(f"{way}_colour") or own["colour"])
    cls = registry.variants().get(variant)
    return Look(*cls.look(variant, way)) if cls else Look(variant, "A classifier", GREY)


def colour(method: str) -> str:
    """The method's colour; grey for one that has none."""
    return look(method).colour
