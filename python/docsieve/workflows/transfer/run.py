"""`transfer`: split the documents, plan every model, then do the units not yet stored."""

from functools import partial
from pathlib import Path
from typing import Any

from docsieve.cluster import on_cluster
from docsieve.corpus.corpus import Corpus, check_corpus
from docsieve.errors import InputError
from docsieve.progress import say, shown
from docsieve.store.transfer import TransferStore
from docsieve.store.versions import software_versions
from docsieve.workflows.choosing import choose
from docsieve.workflows.grouping import GROUP_SETTINGS, grouping
from docsieve.workflows.transfer.contexts import Tests, from_column, from_corpora, short_name
from docsieve.workflows.transfer.experiment import Experiment, Split
from docsieve.workflows.transfer.models import Model, build, offered
from docsieve.workflows.transfer.results import TransferResults
from docsieve.workflows.transfer.settings import USUAL_MODELS, TransferSettings, choose_settings
from docsieve.workflows.units import Plan, discard_outdated, study_in, work


def transfer(
    train: Corpus,
    tests: Tests | None = None,
    models: Any = None,
    *,
    development: Corpus | None = None,
    by: str | None = None,
    train_on: Any = None,
    test_on: Any = None,
    group: str | None = None,
    preset: str = "quick",
    seed: int = 0,
    out: str | Path | None = None,
    overwrite: bool = False,
    keep_texts: bool = True,
    scheduler: str | None = None,
    progress: bool = True,
    **settings: Any,
) -> TransferResults:
    """Train classifiers in one context, and score them there and in others.

    Parameters
    ----------
    train
        A labelled corpus. Here and in the others, unlabelled documents are left out.
    tests
        Labelled corpora from other contexts, by name. One called ``same`` is from the context of
        ``train``; without it, 15% of ``train`` is held out as that.
    models
        Names, by default ``nb``, ``svm`` and ``hybrid``. Your own scikit-learn classifiers may
        stand among them, or come in a dict by name; they are not tuned.
    development
        The documents that choose settings and epochs; by default, 10% of ``train``.
    by
        In place of ``tests``, the column of ``train`` that holds each document's context. Each of
        its values is left out in turn, unless some are named.
    train_on, test_on
        Values of that column. Either defaults to all the other values.
    group
        A column of ``train``, such as a thread, author or story. Documents with the same value all
        train, all develop or all test, as copies and near copies of a text do.
    preset
        ``quick``, or ``paper`` for the protocol of Büyüköz (2020).
    seed
        Decides the split and the search, and is the first of the training seeds.
    out
        The study's folder. Work is stored as it finishes, and the same call resumes it. Without a
        folder, the results last as long as the returned object.
    overwrite
        Replace stored results that have other settings, documents or splits.
    keep_texts
        Store the texts in the study, so that errors can be read.
    scheduler
        The address of a Dask scheduler, whose workers then do the work.
    progress
        Show how far the work has come.
    **settings
        Overrides of the preset, such as ``seeds=2`` or ``trials=5``.

    Returns
    -------
    TransferResults
        The scores of every model in every context.

    Examples
    --------
    >>> from docsieve import datasets
    >>> news = datasets.load("synthetic")
    >>> transfer(news, models="nb", by="outlet", test_on="coast", progress=False).contexts()
    ['coast']
    """
    with shown(progress), on_cluster(scheduler):
        check_corpus(train)
        together = grouping(None if overwrite else out, "seed", group)
        settings = together | settings | {"seed": seed}
        chosen = choose_settings(preset, short_name(train), settings)
        classes = offered()
        names, given = choose("models", USUAL_MODELS if models is None else models, classes)
        known = classes | given
        if by is not None and tests is None and development is None:
            design = from_column(train, by, train_on, test_on, chosen)
        elif tests is not None and by is None and train_on is None and test_on is None:
            design = from_corpora(train, tests, development, chosen)
        else:
            raise InputError(
                "The contexts come in one of two ways.",
                "Give further corpora to test on, or a column named with {by=}. Only corpora go "
                "with {development=}, and only a column with {train_on=} and {test_on=}.",
            )
        splits = Split.all_of(design)
        languages = [split.language(chosen.language) for split in splits]
        built = {
            name: [build(name, source, chosen, language) for language in languages]
            for name, source in known.items()
            if name in names or name in given
        }
        for each in built.values():
            for model in {model.engine: model for model in each}.values():
                model.learner.check()
        say(
            f"{design.corpus.name}: {len(design.corpus):,} documents; "
            f"language: {', '.join(dict.fromkeys(languages))}; preset: {preset}"
        )

        study, scratch = study_in(out)
        store = TransferStore(study)
        store.adopt(design.corpus, design.splits, keep_texts=keep_texts, replace=overwrite)
        plans = {name: _plan(name, each, splits, chosen, store) for name, each in built.items()}
        discard_outdated(store, plans, overwrite)
        for name, plan in plans.items():
            store.plan(name, list(known).index(name), preset, plan.settings, len(plan.units))
        work(store, plans, software_versions())
        return TransferResults(store, scratch)


def _plan(
    name: str,
    models: list[Model],
    splits: list[Split],
    settings: TransferSettings,
    store: TransferStore,
) -> Plan:
    """The number of seeds is no setting of the results: more seeds are only more units."""
    experiments = [
        Experiment(name, model, split, settings)
        for model, split in zip(models, splits, strict=True)
    ]
    used = {"seed", "language", *GROUP_SETTINGS, *(["trials"] if models[0].space else [])}
    units = [(unit, run, e) for e in experiments for unit, run in (e.trials() | e.tests()).items()]
    return Plan(
        settings.model_dump(include=used) | models[0].used,
        {unit: run for unit, run, _ in units},
        experiments[0].forecast if hasattr(models[0].learner, "forecast") else None,
        stages={unit: stage for e in experiments for stage, unit in enumerate(e.trials())},
        arguments={unit: partial(experiment.tried, store) for unit, _, experiment in units},
    )
