"""Every program written against a release still runs: its names, arguments and flags are pinned.

Later code may add names and optional arguments. A pin is never rewritten; a new release adds one:

    python tests/test_released_names.py > tests/fixtures/names/RELEASE.json
"""

import inspect
import json
import subprocess
import sys
from functools import cache, reduce
from pathlib import Path

import pytest
import typer

import docsieve as ds
from docsieve import cli

PINS = sorted((Path(__file__).parent / "fixtures" / "names").glob("*.json"))
MADE_FOR_YOU = ("Corpus", "Results", "Project", "Audit", "TransferResults")
# Changes that users gain from, each with its upgrade step in the changelog.
ANNOUNCED = {"sieve_regression": ["engine has another default", "model has another default"]}
# An argument is [name, kind, default], with the default as its language writes it, or None.
KINDS = {0: "position", 1: "either", 2: "*", 3: "name", 4: "**"}
R_FORMALS = r"""
code <- new.env()
for (file in list.files("R", full.names = TRUE)) sys.source(file, code)
namespace <- parseNamespaceFile(basename(getwd()), dirname(getwd()))
methods <- paste(namespace$S3methods[, 1], namespace$S3methods[, 2], sep = ".")
for (name in c(namespace$exports, methods)) {
  cat(name, "\n", sep = "")
  defaults <- vapply(formals(code[[name]]), deparse1, "")
  cat(sprintf("%s\t%s\t%s\n", name, names(defaults), defaults), sep = "")
}
"""


def python_arguments(name):
    """The arguments of ``ds.NAME``; none for a property or an error."""
    thing = reduce(getattr, name.split("."), ds)
    if not callable(thing) or name.endswith("Error"):
        return []
    return [
        [p.name, KINDS[p.kind], None if p.default is p.empty else repr(p.default)]
        for p in inspect.signature(thing).parameters.values()
        if p.name != "self"
    ]


@cache
def r_functions(root):
    """The exports and S3 methods of the R package. What follows ``...`` is given by name."""
    lines = subprocess.check_output(["Rscript", "-e", R_FORMALS], cwd=root, encoding="utf-8")
    found = {}
    for line in lines.splitlines():
        function, *formal = line.split("\t")
        arguments = found.setdefault(function, [])
        if formal:
            name, default = formal
            kind = "name" if any(other[0] == "..." for other in arguments) else "either"
            arguments.append([name, "*" if name == "..." else kind, default or None])
    return found


def shell_commands():
    """Each command's arguments, and each spelling of its flags with what that flag takes."""
    group = typer.main.get_command(cli.app)
    found = {}
    for name, command in {"docsieve": group, **group.commands}.items():
        found[name] = []
        for p in command.params:
            default = None if p.required else repr(p.default)
            if not p.opts[0].startswith("-"):
                found[name].append([p.name.upper(), "position", default])
                continue
            takes = "" if p.is_flag else " VALUE"
            found[name] += [[flag + takes, "name", default] for flag in p.opts + p.secondary_opts]
    return found


def breaches(released, current):
    """The ways in which a call that fitted the released arguments may not fit the current ones."""
    found = []
    by_name = {name: (kind, default) for name, kind, default in current}
    for position, (name, kind, default) in enumerate(released):
        if kind in ("*", "**"):
            if kind not in [argument[1] for argument in current]:
                found.append(f"{name} is gone")
        elif name not in by_name:
            found.append(f"{name} is gone")
        elif by_name[name][0] not in (kind, "either"):
            found.append(f"{name} is passed in another way")
        elif kind != "name" and list(by_name).index(name) != position:
            found.append(f"{name} has moved")
        elif default is not None and by_name[name][1] != default:
            found.append(f"{name} has another default")
    known = {argument[0] for argument in released}
    for name, kind, default in current:
        if name not in known and default is None and kind not in ("*", "**"):
            found.append(f"{name} is new and required")
    return found


def assert_kept(pin, language, arguments_of):
    released = json.loads(pin.read_text("utf-8"))[language]
    assert released
    found = {name: breaches(arguments, arguments_of(name)) for name, arguments in released.items()}
    announced = {name: faults for name, faults in ANNOUNCED.items() if name in released}
    assert {name: faults for name, faults in found.items() if faults} == announced


each_pin = pytest.mark.parametrize("pin", PINS, ids=lambda pin: pin.stem)


@each_pin
def test_python_names(pin):
    assert_kept(pin, "python", python_arguments)


@each_pin
@pytest.mark.r
def test_r_exports_and_methods(pin):
    assert_kept(pin, "r", r_functions(Path(__file__).parents[1]).__getitem__)


@each_pin
def test_shell_commands(pin):
    assert_kept(pin, "shell", shell_commands().__getitem__)


A, B, C = ["a", "either", None], ["b", "either", "1"], ["c", "name", "2"]


@pytest.mark.parametrize(
    ("current", "expected"),
    [
        ([A, B, ["new", "either", "0"], C], []),
        ([["a", "either", "0"], B, ["c", "either", "2"]], []),
        ([A, B], ["c is gone"]),
        ([B, A, C], ["a has moved", "b has moved"]),
        ([A, ["b", "name", "1"], C], ["b is passed in another way"]),
        ([A, B, ["c", "name", "3"]], ["c has another default"]),
        ([A, B, C, ["new", "name", None]], ["new is new and required"]),
    ],
)
def test_only_additions_pass(current, expected):
    assert breaches([A, B, C], current) == expected


def public_names():
    """The package's names, those of its public modules, and the members of their classes."""
    for name in ds.__all__:
        thing = getattr(ds, name)
        if inspect.ismodule(thing):
            yield from (f"{name}.{member}" for member in module_names(thing))
            continue
        if name not in MADE_FOR_YOU:
            yield name
        if inspect.isclass(thing):
            yield from (f"{name}.{member}" for member in class_names(thing))


def module_names(module):
    defined = [
        name
        for name, thing in vars(module).items()
        if callable(thing) and getattr(thing, "__module__", None) == module.__name__
    ]
    return [name for name in getattr(module, "__all__", defined) if not name.startswith("_")]


def class_names(cls):
    """Its methods and properties that docsieve defines and explains."""
    own = [base for base in cls.__mro__ if base.__module__.startswith("docsieve.")]
    members = {name for base in own for name in vars(base) if not name.startswith("_")}
    for name in sorted(members):
        member = inspect.getattr_static(cls, name)
        is_code = hasattr(member, "__get__")
        if is_code and inspect.getdoc(getattr(cls, name)) and not name.endswith("_request"):
            yield name


def test_the_public_names_are_found():
    names = set(public_names())
    assert {"compare", "Project.create", "Svm.fit", "datasets.load", "figures.fold_curves"} <= names
    assert not {"Project", "datasets.Path", "Svm.get_params", "Svm.title"} & names


if __name__ == "__main__":
    root = Path(ds.__file__).parents[2]
    python = {name: python_arguments(name) for name in public_names()}
    parts = []
    languages = {"python": python, "r": r_functions(root), "shell": shell_commands()}
    for language, names in languages.items():
        rows = [f"  {json.dumps(name)}: {json.dumps(value)}" for name, value in names.items()]
        parts.append(f'"{language}": {{\n' + ",\n".join(rows) + "\n}")
    sys.stdout.write("{" + ",\n".join(parts) + "}\n")
