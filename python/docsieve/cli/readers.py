"""``docsieve ask``, ``docsieve predictions`` and ``docsieve readers``."""

import json
import sys
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

import docsieve as ds
from docsieve.cli.findings import At, First, Second
from docsieve.cli.options import DateOrder, Folder, Subject, assigned, open_project
from docsieve.cli.printing import print_notes, print_table, resumable
from docsieve.errors import InputError
from docsieve.progress import shown

PANEL = "The language model"

Url = Annotated[
    str,
    Option(help="Its server, such as http://localhost:11434/v1 for Ollama.", rich_help_panel=PANEL),
]
KeyVariable = Annotated[
    str | None, Option(help="The environment variable that holds the key.", rich_help_panel=PANEL)
]
PromptFile = Annotated[
    Path | None,
    Option(
        help="A text file of instructions, in which {codebook} stands for the codebook.",
        exists=True,
        dir_okay=False,
        rich_help_panel=PANEL,
    ),
]
Context = Annotated[int, Option(help="The tokens to send at once.", rich_help_panel=PANEL)]
MaxTokens = Annotated[
    int, Option(help="The cap on a reply, thinking included.", rich_help_panel=PANEL)
]
Concurrency = Annotated[int, Option(help="Calls under way at once.", rich_help_panel=PANEL)]
Timeout = Annotated[float, Option(help="Seconds to wait for an answer.", rich_help_panel=PANEL)]


def language_model(
    model: str, url: str, prompt: Path | None, **settings: Any
) -> "ds.LanguageModel":
    """The model, with the prompt of a file if one is named."""
    try:
        settings |= {"prompt": prompt.read_text("utf-8-sig")} if prompt else {}
    except UnicodeDecodeError:
        raise InputError(f"{prompt} is not plain text in UTF-8.", "Save it as that.") from None
    return ds.LanguageModel(model, url, **settings)


def ask(
    folder: Folder,
    model: Annotated[str, Argument(help="The model's name on its server.")],
    url: Url,
    n: Annotated[str, Option("--n", help="How many it is to have read in all, or all.")] = "1000",
    name: Annotated[str | None, Option(help="The reader's name.", show_default="MODEL")] = None,
    preview: Annotated[
        bool, Option("--preview", help="Show the prompt and the tokens, and send nothing.")
    ] = False,
    retry: Annotated[
        bool, Option("--retry", help="Ask again where it refused or broke the format.")
    ] = False,
    resume: Annotated[
        bool, Option("--resume", help="MODEL is a reader's name: go on with its last request.")
    ] = False,
    yes: Annotated[bool, Option("--yes", help="Do not ask before sending.")] = False,
    key_variable: KeyVariable = None,
    prompt: PromptFile = None,
    examples: Annotated[int, Option(help="Labelled documents to show.", rich_help_panel=PANEL)] = 0,
    context: Context = 4096,
    max_tokens: MaxTokens = 2048,
    concurrency: Concurrency = 4,
    timeout: Timeout = 120,
    retries: Annotated[int, Option(help="How often to try again.", rich_help_panel=PANEL)] = 4,
    option: Annotated[
        list[str] | None,
        Option(metavar="NAME=VALUE", help="A further field of the request.", rich_help_panel=PANEL),
    ] = None,
    subject: Subject = None,
) -> None:
    """Have a language model read the documents where it helps. The same command resumes."""
    options = {key: _json_or_text(value) for key, value in assigned("--option", option).items()}
    limits = {"context": context, "concurrency": concurrency, "timeout": timeout}
    limits |= {"retries": retries, "examples": examples, "max_tokens": max_tokens}
    reader = language_model(
        model, url, prompt, key_variable=key_variable, options=options, **limits
    )
    project, size = open_project(folder, subject), _json_or_text(n.replace(",", "").lower())
    work = partial(project.ask, reader, size, name=name, retry=retry)
    if resume:
        work = partial(project.resume_reader, model, url, key_variable, retry=retry)
    if preview:
        print_notes(work(preview=True)["prompt"])
        return
    if sys.stdin.isatty() and not yes:
        with shown(False):
            plan = work(preview=True)
        question = "Send {n_documents:,} documents, about {n_tokens:,} tokens?".format(**plan)
        if plan["n_calls"]:
            typer.confirm(question, abort=True)
    with resumable(folder):
        work()
    _print_readers(project)


def _json_or_text(value: str) -> Any:
    try:
        return json.loads(value)
    except ValueError:
        return value


def predictions(
    folder: Folder,
    file: Annotated[Path, Argument(help="doc_id, relevant, and perhaps score and questions.")],
    name: Annotated[str | None, Option(help="Whose they are.", show_default="FILE")] = None,
    subject: Subject = None,
) -> None:
    """Store a model's answers. They are predictions, which the audit scores, and never labels."""
    n_stored = open_project(folder, subject).add_predictions(file, name)
    typer.echo(f"Predictions stored: {n_stored:,}")


def readers(
    folder: Folder,
    by: Annotated[str | None, Option(help="The column of a contrast to show under each.")] = None,
    first: First = None,
    second: Second = None,
    at: At = None,
    date_order: DateOrder = None,
    disagreements: Annotated[
        bool, Option("--disagreements", help="Show where readers contradict the coders.")
    ] = False,
    retrieve: Annotated[
        str | None, Option(help="Freeze this reader's answers, with the learner for the rest.")
    ] = None,
    remove: Annotated[str | None, Option(help="Delete this reader and its answers.")] = None,
    subject: Subject = None,
) -> None:
    """List the readers, and set them side by side on the latest audit."""
    from docsieve.reports.project.reader_tables import side_by_side_table

    project = open_project(folder, subject)
    if remove:
        project.remove_reader(remove)
        typer.echo(f"Removed {remove}.")
    elif retrieve:
        n_retrieved = project.retrieve_by_reader(retrieve)["relevant"].sum()
        typer.echo(f"Frozen: {n_retrieved:,} documents.")
    elif disagreements:
        table = project.reader_disagreements()
        print_table(table.assign(text=table["text"].str.split().str.join(" ").str[:200]))
    else:
        _print_readers(project)
        if by or len(project.audits()):
            sides = {"first": first or None, "second": second or None, "at": at}
            table = project.audit().side_by_side(by, **sides, date_order=date_order)
            print_table(side_by_side_table(table, is_contrast=bool(by)))
            typer.echo("In parentheses: 95% intervals.")


def _print_readers(project: "ds.Project") -> None:
    from docsieve.reports.project.reader_tables import readers_table

    print_table(readers_table(project.readers()))
