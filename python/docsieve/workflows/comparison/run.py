"""`compare`: plan every method, then do the units that the study does not hold yet."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from docsieve.cluster import on_cluster
from docsieve.corpus.corpus import Corpus
from docsieve.corpus.validation import labelled_part
from docsieve.errors import InputError
from docsieve.features.text.dfm import Dfm
from docsieve.features.vectors import hub
from docsieve.methods import registry
from docsieve.methods.query.checking import query_notes, term_matches
from docsieve.methods.topics.ctm import Ctm
from docsieve.progress import say, shown
from docsieve.rbridge import session
from docsieve.store.comparison import ComparisonStore
from docsieve.store.versions import software_versions
from docsieve.workflows.choosing import choose
from docsieve.workflows.comparison.learners import planners
from docsieve.workflows.comparison.lists import plan_expansion, plan_keywords
from docsieve.workflows.comparison.readers import (
    reader_planners,
    split_readers,
    with_stored_answers,
)
from docsieve.workflows.comparison.results import Results
from docsieve.workflows.comparison.settings import ON_GPU, USUAL_METHODS, choose_settings
from docsieve.workflows.comparison.task import Task
from docsieve.workflows.comparison.topics import plan_topics
from docsieve.workflows.grouping import grouping
from docsieve.workflows.units import Plan, discard_outdated, study_in, work

# The study scores these by protocols of its own: sampled lists, and a search over all rules.
_PROTOCOLS = {"keywords": plan_keywords, "expansion": plan_expansion, "topics": plan_topics}


def offered() -> dict[str, Callable[[Task], Plan]]:
    """The names that `compare` takes, in their stored order, with what plans each."""
    found: dict[str, Callable[[Task], Plan]] = {}
    for name, cls in registry.variants().items():
        found |= {name: _PROTOCOLS[name]} if name in _PROTOCOLS else planners(name, cls)
    return found


def compare(
    corpus: Corpus,
    methods: Any = None,
    *,
    keywords: str | Sequence[str] | None = None,
    description: str | None = None,
    vectors: Any = None,
    dfm: Dfm | None = None,
    topic_model: Ctm | None = None,
    group: str | None = None,
    preset: str = "quick",
    seed: int = 0,
    out: str | Path | None = None,
    overwrite: bool = False,
    keep_texts: bool = True,
    scheduler: str | None = None,
    progress: bool = True,
    **settings: Any,
) -> Results:
    """Score ways of retrieving the relevant documents of a labelled corpus.

    Parameters
    ----------
    corpus
        Its unlabelled documents are left out.
    methods
        Names, by default those of the preset. Your own scikit-learn classifiers may stand among
        them, or come in a dict by name. So may a `LanguageModel`, which reads every document by the
        ``description``, and is also tried as a hint for ``hybrid``.
    keywords
        Your own query or list, which is scored and expanded too.
    description
        A sentence on what is relevant. ``hybrid`` starts from it and the keywords.
    vectors
        Pretrained word vectors, as a further source for expansion.
    dfm, topic_model
        For ``topics``, your own matrix to fit the models to, or your own fitted model. Their rows
        are joined to the corpus by id.
    group
        A column, such as a thread, author or story. Documents with the same value share a fold, as
        copies and near copies of a text do in the ``quick`` preset.
    preset
        ``quick``, or ``paper`` for the protocol of Wankmüller (2022).
    seed
        Decides the folds, the sampled lists and the learners' random choices.
    out
        The study's folder. Work is stored as it finishes, and the same call resumes it. Without a
        folder, the results last as long as the returned object.
    overwrite
        Replace stored results that have other settings, or are about another corpus.
    keep_texts
        Store the texts in the study, beside their ids and labels.
    scheduler
        The address of a Dask scheduler, whose workers then do the work.
    progress
        Show how far the work has come.
    **settings
        Overrides of the preset, such as ``folds=3`` or ``n_topics=[10, 20]``.

    Returns
    -------
    Results
        The scores of every method.

    Examples
    --------
    >>> from docsieve import datasets
    >>> results = compare(datasets.load("synthetic"), "keywords", keywords="flood*", progress=False)
    >>> results.summary()["variant"].tolist()
    ['your keywords', 'sampled lists']
    """
    with shown(progress), on_cluster(scheduler):
        corpus = labelled_part(corpus)
        _check_classes(corpus)
        together = grouping(None if overwrite else out, "folds", group)
        settings = together | settings | {"seed": seed}
        chosen, changed = choose_settings(preset, corpus.name, settings)
        task = Task(corpus, chosen, keywords, vectors, description, dfm, topic_model, preset)
        known = offered()
        others, readers = split_readers(_usual(preset) if methods is None else methods)
        names, given = choose("methods", others, known) if others or not readers else ([], {})
        for name, method in given.items():
            entries = planners(name, method)
            known, names = known | entries, [*names, *entries]
        entries = reader_planners(readers, known, with_hybrid="hybrid" in names)
        known, names = known | entries, [*names, *entries]
        plans = {name: plan(task) for name, plan in known.items() if name in names}
        say(f"Comparing {len(corpus):,} documents; language: {task.language}; preset: {preset}")
        if keywords is not None and task.query:
            for note in query_notes(keywords, term_matches(task.query, task.index)):
                say(note)

        study, scratch = study_in(out)
        store = ComparisonStore(study)
        study.adopt(corpus, keep_texts=keep_texts, replace=overwrite)
        discard_outdated(store, plans, overwrite)
        for name, plan in plans.items():
            modified = (changed - {"seed", "language", "group"}) & set(plan.settings)
            own = name == "topics" and (dfm or topic_model)
            protocol = f"{preset}, modified" if modified or own else preset
            store.plan(name, list(known).index(name), protocol, plan.settings, len(plan.units))
        r_versions = {name: session.require(name) for name in sorted(task.r_packages)}
        work(store, with_stored_answers(plans, store), software_versions() | r_versions)
        return Results(store, scratch)


def _usual(preset: str) -> Sequence[str]:
    if preset != "paper":
        return USUAL_METHODS[preset]
    if hub.has_torch() and hub.best_device() != "cpu":
        return USUAL_METHODS[preset] + ON_GPU
    say(f"Leaving out {' and '.join(ON_GPU)}: without a GPU they run only when named.")
    return USUAL_METHODS[preset]


def _check_classes(labelled: Corpus) -> None:
    if labelled.labels.nunique() < 2:
        kind = "relevant" if labelled.labels.all() else "not relevant"
        raise InputError(
            f"The labels have one class only: all {len(labelled):,} labelled documents are {kind}. "
            "A comparison needs both, and an empty label counts as neither.",
            "Check {label=} and {positive=}.",
        )
