"""Print the reference, from the code's own signatures and docstrings.

python docs/reference.py > docs/reference.md
"""

import inspect
import sys
from collections.abc import Iterator
from types import ModuleType
from typing import Any

import typer

import docsieve as ds
from docsieve import cli

OPENING = """# Reference

Every public name, with its defaults. `help(ds.NAME)` and `docsieve COMMAND --help` explain each
argument, and [R's functions](r.md#functions) have their own help pages. `docs/reference.py` writes
this page."""
CLASSIFIERS = """Each has scikit-learn's `fit(X, y)`, `predict(X)` and `decision_function(X)`, where
`X` is texts or a `Corpus`. All the learners but `Svm` have `predict_proba(X)` too."""
NOTES = {"Classifiers": CLASSIFIERS, "Errors": "`ds.DocsieveError` is the first of these."}
SECTIONS = {
    "Input": "read_corpus read_keywords Corpus datasets",
    "Queries": "check_query",
    "Comparing": "compare Results",
    "Projects": "Project LanguageModel Audit sentence report replicate apply",
    "Transfer": "transfer TransferResults",
    "Classifiers": "Keywords ExpandedKeywords TopicRule Hybrid Svm NaiveBayes Bert Neural "
    "FineTuned",
    "Your own methods": "Estimator register Retriever Learner",
    "Parts": "LearningLoop Encoder build_dfm Dfm Ctm",
    "Shipped results and figures": "shipped figures",
    "Errors": "errors",
}
MADE_FOR_YOU = ("Corpus", "Results", "Project", "Audit", "TransferResults")
# What one part of docsieve asks of another, and is no promise to users.
INNER = "adopt check features_of identity load vectors forget state restored prepare_from"
INNER += " read instructions prepare_pool prepare_shortlist embedded screener note_misfit"


def entry(name: str, thing: Any, *, called: bool = True) -> str:
    if called:
        signature = inspect.signature(thing)
        own = [p for p in signature.parameters.values() if p.name != "self"]
        bare = [p.replace(annotation=p.empty) for p in own]
        name += str(signature.replace(parameters=bare, return_annotation=signature.empty))
    summary = " ".join((inspect.getdoc(thing) or "").split("\n\n")[0].split()).replace("``", "`")
    return f"- `{name}`  \n  {summary}"


def members(name: str) -> Iterator[str]:
    thing = getattr(ds, name)
    if isinstance(thing, ModuleType):
        for inner in getattr(thing, "__all__", [n for n in vars(thing) if n.endswith("Error")]):
            yield entry(f"ds.{name}.{inner}", getattr(thing, inner), called=name != "errors")
        return
    yield entry(f"ds.{name}", thing, called=name not in MADE_FOR_YOU)
    bases = getattr(thing, "__mro__", ())
    own = [base for base in bases if base is thing]
    inherited = {n for base in bases if base not in own for n in vars(base)}
    for inner in (n for base in own for n in vars(base)):
        method = getattr(thing, inner)
        if inner[0] != "_" and inner not in (*INNER.split(), *inherited):
            if inspect.isroutine(method) and callable(method):
                yield f"  {entry(f'.{inner}', method)}".replace("\n", "\n  ")
            elif isinstance(method, property):
                yield f"  {entry(f'.{inner}', method, called=False)}".replace("\n", "\n  ")


def shell() -> Iterator[str]:
    group: Any = typer.main.get_command(cli.app)
    for name, command in group.commands.items():
        arguments = [p.name.upper() for p in command.params if p.opts[0][0] != "-"]
        options = [f"`{[*p.secondary_opts, *p.opts][0]}`" for p in command.params]
        listed = " ".join(option for option in options if option.startswith("`-"))
        yield f"- `{' '.join(['docsieve', name, *arguments])}`  \n  {command.help} {listed}".strip()


if __name__ == "__main__":
    parts = [OPENING]
    for title, names in SECTIONS.items():
        parts += filter(None, [f"## {title}", NOTES.get(title)])
        parts.append("\n".join(line for name in names.split() for line in members(name)))
    parts += ["## The shell", "\n".join(shell())]
    sys.stdout.buffer.write(("\n\n".join(parts) + "\n").encode())
