"""The ``docsieve`` command. Commands import what they need only when they run."""

import atexit
import gc
import io
import sys
from collections.abc import Callable
from typing import Annotated, Any

import typer

from docsieve import __version__
from docsieve.cli.apply import apply, embed
from docsieve.cli.audit import audit
from docsieve.cli.browse import browse
from docsieve.cli.compare import compare, demo
from docsieve.cli.doctor import doctor
from docsieve.cli.explain import explain
from docsieve.cli.explore import explore
from docsieve.cli.findings import findings, plausible_values, regression
from docsieve.cli.label import label
from docsieve.cli.plan import plan
from docsieve.cli.project import add, export, init, metadata, status
from docsieve.cli.readers import ask, predictions, readers
from docsieve.cli.report import archive, replicate, report
from docsieve.cli.results import results
from docsieve.cli.retrieve import retrieve
from docsieve.cli.subjects import codebook, questions, revise, subjects
from docsieve.cli.syntax import ShellSyntax
from docsieve.cli.team import coders
from docsieve.cli.transfer import transfer
from docsieve.errors import DocsieveError
from docsieve.messages import worded_in

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
_COMMANDS: dict[str, list[Callable[..., None]]] = {
    "Compare methods on a labelled corpus": [compare, results, explore, demo],
    "Retrieve from an unlabelled corpus": [
        plan,
        init,
        label,
        coders,
        status,
        retrieve,
        audit,
        findings,
        regression,
        plausible_values,
        export,
        report,
        archive,
        replicate,
        add,
        metadata,
        subjects,
        questions,
        revise,
        codebook,
        browse,
        explain,
    ],
    "A language model as a second reader": [ask, predictions, readers],
    "Large corpora": [embed, apply],
    "Test classifiers in a new context": [transfer],
    "Set-up": [doctor],
}
for panel, commands in _COMMANDS.items():
    for command in commands:
        app.command(rich_help_panel=panel)(command)


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"docsieve {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Find the documents about one subject, and compare the ways of finding them."""


def _syntax(verb: str) -> ShellSyntax:
    group: Any = typer.main.get_command(app)
    names = [name for each in group.commands.get(verb, group).params for name in each.opts]
    return ShellSyntax([name if name.startswith("-") else name.upper() for name in names])


def main() -> None:
    """Run a command; an error that the user can mend ends it with a message and status 1."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a redirected Windows console has no "≥"
    atexit.register(gc.freeze)  # else Python takes a fifth of a second to clear the libraries away
    with worded_in(_syntax("".join(sys.argv[1:2]))):
        try:
            # On Windows, Typer would turn the keyword flood* into the names of files.
            app(prog_name="docsieve", windows_expand_args=False)
        except DocsieveError as error:
            typer.echo(f"Error: {error}", err=True)
            sys.exit(1)
