"""How a method is shown, by its name in a study."""

from typing import NamedTuple

from docsieve.methods import registry
from docsieve.methods.looks import GREY, LOOKS
from docsieve.workflows.comparison.results import WITH_HYBRID

_LABELLING = {"passive": "random documents", "active": "what it is unsure of"}


class Look(NamedTuple):
    """A method's name for readers, a line on it, and its colour."""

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


def _of_variant(variant: str, way: str) -> tuple[str, str, str]:
    if variant in LOOKS:  # asking the registry loads every method, which takes over a second
        return LOOKS[variant].learning(way)
    cls = registry.variants().get(variant)
    return cls.look(variant, way) if cls else (variant, "A classifier", GREY)


def colour(method: str) -> str:
    """The method's colour; grey for one that has none."""
    return look(method).colour
