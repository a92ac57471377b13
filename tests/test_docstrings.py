"""What the reference shows of each public name: every parameter, and what comes back."""

import re
from pathlib import Path

import griffe
import yaml

import docsieve as ds

ROOT = Path(__file__).parents[1]


def shown():
    """The functions and classes of the reference, chosen by the site's own settings."""
    plugins = yaml.safe_load((ROOT / "mkdocs.yml").read_text("utf-8"))["plugins"]
    options = plugins[-1]["mkdocstrings"]["handlers"]["python"]["options"]
    hidden = re.compile("|".join(one.removeprefix("!") for one in options["filters"]))
    extensions = griffe.load_extensions(*(str(ROOT / path) for path in options["extensions"]))
    package = griffe.load("docsieve", search_paths=[ROOT / "python"], extensions=extensions)
    waiting = [package[name] for name in ds.__all__]
    while waiting:
        one = waiting.pop(0)
        if one.is_function or one.is_class:
            yield one
        if one.is_class or one.is_module:
            members = (own for own in one.members.values() if own.is_public and not own.is_module)
            waiting += [own for own in members if not hidden.search(own.name)]


def overrides(one):
    return one.parent.is_class and any(one.name in base.members for base in one.parent.mro())


def gaps(one):
    if not one.docstring:
        return ["a docstring"]
    sections = one.docstring.parse("numpy")
    if re.match(r"`[\w.]+` of ", sections[0].value):  # it points to the one that it calls
        return []
    if one.is_class and ("Get one from" in sections[0].value or "__init__" not in one.members):
        return []
    of_kind = {section.kind.value: section.value for section in sections}
    explained = {p.name.lstrip("*") for p in of_kind.get("parameters", []) if p.description}
    lacking = [p.name for p in one.parameters if p.name not in {"self", "cls", *explained}]
    if one.is_function and str(one.returns) != "None" and "returns" not in of_kind:
        lacking.append("Returns")
    return lacking


def test_every_public_parameter_and_result_is_explained():
    found = {one.path: gaps(one) for one in shown() if not overrides(one)}
    assert {"docsieve.Project.draw_audit", "docsieve.datasets.load"} <= set(found)
    assert {path: lacking for path, lacking in found.items() if lacking} == {}


def test_each_parameter_is_shown_with_its_own_default():
    for one in shown():
        for section in one.docstring.parse("numpy") if one.docstring else []:
            for entry in section.value if section.kind.value == "parameters" else []:
                if entry.name in one.parameters:
                    assert entry.default == one.parameters[entry.name].default, one.path
