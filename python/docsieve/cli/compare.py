"""``docsieve compare`` and ``docsieve demo``."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

import docsieve as ds
from docsieve.cli.explore import explore
from docsieve.cli.options import FILE_PANEL, Encoding, Id, Positive, Text
from docsieve.cli.printing import command
from docsieve.cli.results import print_overview
from docsieve.errors import DownloadError, InputError

if TYPE_CHECKING:
    from docsieve.corpus.corpus import Corpus


def compare(
    corpus: Annotated[
        str,
        Argument(
            help="A CSV, XLSX or Parquet file, or a data set: reuters, sbic, manifestos, "
            "germeval or synthetic."
        ),
    ],
    text: Text = "text",
    label: Annotated[
        str, Option(help="The column of labels.", rich_help_panel=FILE_PANEL)
    ] = "label",
    positive: Positive = None,
    id: Id = None,
    encoding: Encoding = None,
    topic: Annotated[str | None, Option(help="A data set's relevant category.")] = None,
    methods: Annotated[
        str | None,
        Option(
            help="With commas: keywords, expansion, topics, svm-passive, svm-active, "
            "bert-passive, bert-active, hybrid."
        ),
    ] = None,
    keywords: Annotated[str | None, Option(help="Your own query, or a list with commas.")] = None,
    description: Annotated[
        str | None, Option(help="A sentence on what is relevant, for hybrid.")
    ] = None,
    vectors: Annotated[
        str | None, Option(help="Pretrained word vectors: a file or a gensim-data name.")
    ] = None,
    preset: Annotated[str, Option(help="quick or paper.")] = "quick",
    settings: Annotated[
        list[str] | None,
        Option("--set", metavar="NAME=VALUE", help="Override a setting: --set n_topics=10,20."),
    ] = None,
    seed: Annotated[int, Option(help="The same seed gives the same results.")] = 0,
    out: Annotated[
        Path | None, Option(help="The study's folder.", show_default="CORPUS-study")
    ] = None,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace stored results that have other settings.")
    ] = False,
    keep_texts: Annotated[bool, Option(help="Store the texts in the study.")] = True,
) -> None:
    """Score retrieval methods on a labelled corpus. The same command resumes a stopped run."""
    if corpus.lower() in ds.datasets.names():
        documents = ds.datasets.load(corpus.lower(), topic or positive)
    elif not Path(corpus).suffix and not Path(corpus).exists():
        names = ", ".join(ds.datasets.names())
        raise InputError(
            f'"{corpus}" is neither a file nor a data set. The data sets are: {names}.'
        )
    elif topic:
        raise InputError("topic= is for data sets. Name a file's relevant label with positive=.")
    else:
        documents = ds.read_corpus(corpus, text, id, label, positive, encoding=encoding)
    _run(
        documents,
        out or Path("-".join(filter(None, [Path(corpus).stem, topic, "study"]))),
        methods=methods,
        keywords=keywords,
        description=description,
        vectors=vectors,
        preset=preset,
        seed=seed,
        overwrite=overwrite,
        keep_texts=keep_texts,
        **_parse_settings(settings or []),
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


def _parse_settings(assignments: list[str]) -> dict[str, str]:
    from docsieve.workflows.comparison.settings import check_names

    settings = {}
    for assignment in assignments:
        name, equals, value = assignment.partition("=")
        if not equals:
            raise InputError(f'--set takes NAME=VALUE; got "{assignment}".')
        settings[name.strip().replace("-", "_")] = value.strip()
    check_names(settings)
    if "seed" in settings:
        raise InputError("Give the seed with seed=.")
    return settings


def _run(corpus: "Corpus", out: Path, **options: Any) -> None:
    try:
        results = ds.compare(corpus, out=out, **options)
    except KeyboardInterrupt:
        typer.echo(f"\nStopped. Finished work is in {out}; the same command resumes.", err=True)
        raise typer.Exit(130) from None
    print_overview(results)
    typer.echo(f"Stored in {out}. To explore it: {command('explore', out)}")
