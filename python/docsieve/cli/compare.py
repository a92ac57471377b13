"""``docsieve compare`` and ``docsieve demo``."""

import os
import sys
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

import docsieve as ds
from docsieve.cli.explore import explore
from docsieve.cli.options import (
    Assignments,
    Category,
    Encoding,
    Id,
    KeepTexts,
    Keywords,
    Label,
    Overwrite,
    Positive,
    Preset,
    Scheduler,
    Seed,
    Text,
    Topic,
    Worksheet,
    given_keywords,
    parse_settings,
    read_labelled,
    usual_folder,
)
from docsieve.cli.printing import print_stored, resumable
from docsieve.cli.readers import (
    PANEL,
    Concurrency,
    Context,
    KeyVariable,
    MaxTokens,
    PromptFile,
    Timeout,
    Url,
    language_model,
)
from docsieve.cli.results import print_overview
from docsieve.errors import DownloadError

if TYPE_CHECKING:
    from docsieve.corpus.corpus import Corpus


Group = Annotated[
    str | None,
    Option(help="A column, such as a thread or author, whose documents are never split up."),
]


def listing_option(offered: str) -> Any:
    """``--list``, which prints what this function offers. It is slow to import."""

    def show(asked: bool) -> None:
        if asked:
            typer.echo("\n".join(resolve_name(offered)()))
            raise typer.Exit

    return Option("--list", callback=show, is_eager=True, help="Show the names, and do no more.")


def compare(
    corpus: Annotated[
        str,
        Argument(
            help="A file, folder or quoted glob, or a data set: reuters, sbic, manifestos, "
            "germeval, mr, cr or synthetic."
        ),
    ],
    text: Text = None,
    label: Label = "label",
    positive: Positive = None,
    id: Id = None,
    encoding: Encoding = None,
    sheet: Worksheet = None,
    topic: Topic = None,
    methods: Annotated[
        str | None,
        Option(help="With commas, from those that --list shows.", show_default="by the preset"),
    ] = None,
    list_methods: Annotated[
        bool, listing_option("docsieve.workflows.comparison.run:offered")
    ] = False,
    keywords: Keywords = None,
    category: Category = None,
    description: Annotated[
        str | None, Option(help="A sentence on what is relevant, for hybrid and a reader.")
    ] = None,
    vectors: Annotated[
        str | None, Option(help="Pretrained word vectors: a file or a gensim-data name.")
    ] = None,
    group: Group = None,
    preset: Preset = "quick",
    settings: Assignments = None,
    seed: Seed = 0,
    out: Annotated[
        Path | None, Option(help="The study's folder.", show_default="CORPUS-study")
    ] = None,
    overwrite: Overwrite = False,
    keep_texts: KeepTexts = True,
    scheduler: Scheduler = None,
    reader: Annotated[
        str | None, Option(help="A model to compare too, by its name.", rich_help_panel=PANEL)
    ] = None,
    url: Url = "",
    key_variable: KeyVariable = None,
    prompt: PromptFile = None,
    context: Context = 4096,
    max_tokens: MaxTokens = 2048,
    concurrency: Concurrency = 4,
    timeout: Timeout = 120,
) -> None:
    """Score retrieval methods on a labelled corpus. The same command resumes a stopped run."""
    from docsieve.corpus.validation import as_items
    from docsieve.workflows.comparison.settings import USUAL_METHODS, Settings

    query = given_keywords(keywords, category)
    chosen: Any = methods
    if reader:
        limits = {"context": context, "concurrency": concurrency, "timeout": timeout}
        limits["max_tokens"] = max_tokens
        model = language_model(reader, url, prompt, key_variable=key_variable, **limits)
        chosen = [*as_items(methods or USUAL_METHODS.get(preset, ())), model]
    _run(
        read_labelled(corpus, text, id, label, positive, encoding, topic, sheet),
        out or usual_folder(corpus, topic, "study"),
        methods=chosen,
        keywords=query,
        description=description,
        vectors=vectors,
        preset=preset,
        seed=seed,
        overwrite=overwrite,
        keep_texts=keep_texts,
        scheduler=scheduler,
        **{"group": group} | parse_settings(settings, Settings),
    )


def demo(
    out: Annotated[Path, Option(help="The study's folder.")] = Path("demo-study"),
) -> None:
    """Compare the methods on Reuters, or offline on a synthetic sample, and show the result."""
    name = "reuters"
    try:
        corpus = ds.datasets.load(name)
    except DownloadError as error:
        typer.echo(f"{error}\nUsing the synthetic sample instead of Reuters.", err=True)
        name = "synthetic"
        corpus = ds.datasets.load(name)
    encoder = "auto"
    try:
        ds.Encoder().check()
    except DownloadError:
        typer.echo(
            "The sentence encoder cannot be fetched, so hybrid runs on words alone.", err=True
        )
        encoder = "none"
    folder = out / (name if encoder == "auto" else f"{name}-words-alone")
    hints = {"keywords": ds.datasets.keywords(name), "description": ds.datasets.description(name)}
    _run(corpus, folder, encoder=encoder, **hints)
    if sys.stdin.isatty() and sys.stdout.isatty() and not os.environ.get("CI"):
        explore(folder)


def _run(corpus: "Corpus", out: Path, **options: Any) -> None:
    with resumable(out):
        results = ds.compare(corpus, out=out, **options)
    print_overview(results)
    print_stored(out)
