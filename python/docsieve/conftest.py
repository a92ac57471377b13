"""What the docstrings' examples start from. pytest alone reads this file."""

import doctest
import re
import shutil
from contextlib import chdir
from pathlib import Path
from typing import Any

import pytest

import docsieve as ds


def _run_example(owner: type, names: dict[str, Any]) -> dict[str, Any]:
    for example in doctest.DocTestParser().get_examples(owner.__doc__ or ""):
        exec(example.source, names)
    return {name: names[name] for name in ("truth", "project", "audit") if name in names}


def _with_a_copy(made: dict[str, Any], folder: Path) -> dict[str, Any]:
    copy = shutil.copytree(made["folder"], folder / "project")
    return {"truth": made["truth"], "project": ds.Project.open(copy)}


@pytest.fixture(scope="session")
def labelled(tmp_path_factory: pytest.TempPathFactory) -> dict[str, Any]:
    """As the example of `Project` leaves it."""
    with chdir(tmp_path_factory.mktemp("labelled")):
        made = _run_example(ds.Project, {})
        return made | {"folder": made["project"].folder.resolve()}


@pytest.fixture(scope="session")
def audited(labelled: dict[str, Any], tmp_path_factory: pytest.TempPathFactory) -> dict[str, Any]:
    """As the example of `Audit` leaves it. Examples only read it, so they share its one fit."""
    return _run_example(ds.Audit, _with_a_copy(labelled, tmp_path_factory.mktemp("audited")))


@pytest.fixture(autouse=True)
def _ready_made(request: Any, doctest_namespace: dict[str, Any], tmp_path: Path) -> Any:
    """An empty working folder, and the ``project`` or ``audit`` that an example does not make."""
    source = "".join(example.source for example in request.node.dtest.examples)
    used = set(re.findall(r"(?<![.\w])(project|audit)\b(?!=)", source))
    lacking = used - set(re.findall(r"^(\w+) = ", source, re.MULTILINE))
    doctest_namespace.clear()
    doctest_namespace["ds"] = ds
    if "project" in lacking:
        doctest_namespace |= _with_a_copy(request.getfixturevalue("labelled"), tmp_path)
    if "audit" in lacking:
        doctest_namespace["audit"] = request.getfixturevalue("audited")["audit"]
    with chdir(tmp_path):
        yield


def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    """An example of which no line is to run is an illustration, and no test."""
    items[:] = [item for item in items if not _is_only_shown(item)]


def _is_only_shown(item: pytest.Item) -> bool:
    if not isinstance(item, pytest.DoctestItem):
        return False
    return all(example.options.get(doctest.SKIP) for example in item.dtest.examples)
