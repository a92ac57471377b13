"""The stored results of a comparison."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from docsieve.errors import InputError, StudyError, check_choice, listing
from docsieve.stats.comparison.metrics import confusion, measures
from docsieve.store import upgrading
from docsieve.store.comparison import ComparisonStore
from docsieve.store.study import FIGURES_ONLY, Study
from docsieve.workflows.comparison.folds import fold_notes
from docsieve.workflows.comparison.reductions import reduction_notes, shared_fold_notes
from docsieve.workflows.units import model_notes, pretrained_models, unfinished

OWN = "your keywords"
WITH_HYBRID = "hybrid + "  # before the name of a reader whose answers are hints
MEASURES = ["precision", "recall", "f1"]
SCORING_NOTE = (
    "Optimistic scores were chosen with all the labels and scored on the same documents. "
    "Held-out scores are means over test folds that the learner never saw. "
    "Methods scored as given used no labels."
)

_FIRST_COLUMNS = ["method", "fold", "n_labels", "tp", "fp", "fn", *MEASURES]
_SUMMARY_COLUMNS = ["method", "variant", "setting", "scoring", "n_labels", *MEASURES]
_SPREAD_COLUMNS = ["f1_mean", "f1_min", "f1_max", "n_scored"]


class Results:
    """The scores of a comparison, finished or not.

    Get one from `compare` or `Results.open`.

    Attributes
    ----------
    folder
        The study's folder.
    corpus
        A dict of the corpus's ``name``, ``fingerprint``, ``n_documents`` and ``n_relevant``.
    has_documents
        False for the shipped results, which hold figures only.

    Examples
    --------
    >>> results = ds.shipped.load("reuters")
    >>> results.presets()["keywords"]
    'paper'
    """

    def __init__(self, store: ComparisonStore, scratch: object = None) -> None:
        self._store = store
        self._scratch = scratch  # a temporary folder lives as long as something refers to it
        self.folder = store.study.folder
        corpus = store.study.corpus()
        if (kind := store.study.kind()) == "project":
            raise StudyError(f"{self.folder} holds a project.", "See {describe()} and {report()}.")
        if kind == "transfer":
            raise StudyError(
                f"{self.folder} holds a transfer study.", "Use {TransferResults.open()}."
            )
        if corpus is None:
            raise StudyError(f"{self.folder} holds no comparison yet.", "Run {compare()}.")
        self.corpus, self.has_documents = corpus, store.study.has_documents()
        self._tables: dict[str, tuple[object, pd.DataFrame]] = {}

    @classmethod
    def open(cls, folder: str | Path) -> Self:
        """Open a stored comparison.

        Parameters
        ----------
        folder
            The ``out`` of `compare`.

        Returns
        -------
        Results
            Whatever has been scored so far.
        """
        return cls(ComparisonStore(Study(folder)))

    def to_pandas(self) -> pd.DataFrame:
        """All the scores.

        Returns
        -------
        pandas.DataFrame
            A row per setting and fold. Precision and F1 are missing where nothing is retrieved.
        """
        return remembered(self, Results._scores)

    def _scores(self) -> pd.DataFrame:
        scores = self._store.scores()
        for prefix in ("", "pool_"):
            if f"{prefix}tp" in scores:
                counts = (scores[prefix + name].astype(float) for name in ("tp", "fp", "fn"))
                scores = scores.assign(**{prefix + k: v for k, v in measures(*counts).items()})
        return scores[_FIRST_COLUMNS + [c for c in scores if c not in _FIRST_COLUMNS]]

    def summary(self) -> pd.DataFrame:
        """Each method at its best setting, or a learner's mean at its last step.

        Returns
        -------
        pandas.DataFrame
            A row per ``method`` and ``variant``. ``f1_mean``, ``f1_min`` and ``f1_max`` describe
            the ``n_scored`` lists, rules or folds behind the row. An undefined score counts as 0.
            ``model`` is as in `models`.
        """
        return remembered(self, Results._summary)

    def _summary(self) -> pd.DataFrame:
        scores = self.to_pandas().fillna(dict.fromkeys(MEASURES, 0.0))
        if "n_neighbours" in scores:  # the unexpanded start is no result of expansion
            scores = scores[scores["n_neighbours"].fillna(1) > 0]
        groups = scores.groupby(["method", "variant"], sort=False)
        rows = [self._summarise(group) for _, group in groups]
        summary = pd.DataFrame(rows, columns=_SUMMARY_COLUMNS + _SPREAD_COLUMNS)
        return summary.assign(model=summary["method"].map(self.models()).astype("string"))

    def _summarise(self, group: pd.DataFrame) -> dict[str, Any]:
        if group["fold"].notna().all():
            group = group[group["n_labels"] == group["n_labels"].max()]
            row = group.iloc[0].to_dict() | group[MEASURES].mean().to_dict()
        else:
            row = group.iloc[group["f1"].argmax()].to_dict()
            if len(group) > 1:  # picking the best uses the labels, whatever was picked from
                row |= {"scoring": "optimistic", "n_labels": self.corpus["n_documents"]}
        spread = [group["f1"].mean(), group["f1"].min(), group["f1"].max(), len(group)]
        if row["method"] == "topics":  # only the best rules have rows; the rest are in bins
            bins = self.details("rule_distribution")
            n_rules = bins["n_rules"].sum()
            mean = (bins["f1_from"] + 0.005) @ bins["n_rules"] / n_rules
            spread = [mean, bins["f1_from"].min(), row["f1"], n_rules]
        return row | dict(zip(_SPREAD_COLUMNS, spread, strict=True))

    def details(self, name: str) -> pd.DataFrame:
        """A further table that a method has stored.

        Parameters
        ----------
        name
            One of `detail_names`, such as ``predictive_terms``.

        Returns
        -------
        pandas.DataFrame
            That table.
        """
        check_choice("name", name, self.detail_names())
        return self._store.details(name)

    def detail_names(self) -> list[str]:
        """The further tables that this study holds.

        Returns
        -------
        list of str
            The names that `details` accepts.
        """
        return self._store.detail_names()

    def documents(self) -> pd.DataFrame:
        """The compared documents.

        Returns
        -------
        pandas.DataFrame
            ``doc_id``, ``text`` (if texts were kept) and ``label``.
        """
        return self._store.study.documents()

    def predictions(self, method: str, variant: str | None = None) -> pd.Series:
        """Which documents a row of `summary` retrieves.

        Parameters
        ----------
        method, variant
            The row. By default it is the method's best variant.

        Returns
        -------
        pandas.Series
            True or False by ``doc_id``. A learner's prediction comes from the fold that held the
            document out, and is missing if that fold has not been scored.
        """
        summary = self.summary().sort_values("f1", ascending=False, kind="stable")
        check_choice("method", method, summary["method"].unique().tolist())
        variants = summary[summary["method"] == method].set_index("variant")
        variant = variant or variants.index[0]
        check_choice("variant", variant, variants.index)
        labels, retrieved = self._labels(), self.details("retrieved")
        retrieved = retrieved[(retrieved["method"] == method) & (retrieved["variant"] == variant)]
        if method == "topics":  # each model stores its own best rule
            retrieved = retrieved[retrieved["setting"] == variants.loc[variant, "setting"]]
        found = pd.Series(labels.index.isin(retrieved["doc_id"]), labels.index, "boolean")
        if variants.loc[variant, "scoring"] == "held out":
            found[~self._tested(method, labels)] = pd.NA
        elif variant == "reader":
            answers = self._store.details("reader_answers", method).dropna(subset="relevant")
            found[~found.index.isin(answers["doc_id"])] = pd.NA
        return found.rename("retrieved")

    def _tested(self, method: str, labels: pd.Series) -> np.ndarray:
        """Whether each document is in a fold that the learner has been scored on."""
        settings = self.settings()[method]
        if "fold_digest" in settings:
            return labels.index.isin(self._store.details("folds", method)["doc_id"])
        folds = set(self.to_pandas().query("method == @method")["fold"])
        rows = upgrading.tested(settings, labels.to_numpy(bool), folds)
        return np.isin(np.arange(len(labels)), rows)

    def topics(self, n_topics: int) -> pd.DataFrame:
        """A stored model's topics.

        Parameters
        ----------
        n_topics
            The model, by its size.

        Returns
        -------
        pandas.DataFrame
            For each, its most ``probable`` and ``frex`` terms, and its mean share of the
            ``relevant`` and of the ``irrelevant`` documents.
        """
        if not self.has_documents:
            stored = self.details("topics").set_index("n_topics").drop(columns="method")
            self._check_size(n_topics)
            return stored.loc[n_topics].reset_index(drop=True)
        shares, terms = self._shares(n_topics), self.details("topic_terms")
        words = terms[terms["n_topics"] == n_topics].groupby("topic")[["probable", "frex"]]
        relevant = self._labels()[shares.index].to_numpy(bool)
        means = {"relevant": shares[relevant].mean(), "irrelevant": shares[~relevant].mean()}
        table = words.agg(", ".join).reset_index()
        return table.assign(**{name: mean.to_numpy(float) for name, mean in means.items()})

    def score_rule(
        self, n_topics: int, topics: Sequence[int], thresholds: Sequence[float] | None = None
    ) -> pd.DataFrame:
        """Score any rule of a stored model.

        Parameters
        ----------
        n_topics
            The model, by its size.
        topics
            The rule's topics, counted from 1.
        thresholds
            The least summed shares to try; by default from 0.01 to 1.

        Returns
        -------
        pandas.DataFrame
            Each ``threshold``, with its ``precision``, ``recall`` and ``f1``.
        """
        from docsieve.methods.topics.search import rule_shares  # slow to import

        shares, topics = self._shares(n_topics), np.atleast_1d(topics).tolist()
        if not topics or not set(topics) <= set(range(1, shares.shape[1] + 1)):
            raise InputError(
                f"takes numbers from 1 to {n_topics}; got {topics}.", argument="topics"
            )
        summed = rule_shares(shares.to_numpy(), [int(topic) for topic in topics])
        relevant = self._labels()[shares.index].to_numpy(bool)
        cuts = np.arange(1, 101) / 100 if thresholds is None else np.atleast_1d(thresholds)
        table = pd.DataFrame({"threshold": c, **confusion(relevant, summed >= c)} for c in cuts)
        return table.assign(**measures(table["tp"], table["fp"], table["fn"]))

    def _labels(self) -> pd.Series:
        return self._store.study.documents(texts=False).set_index("doc_id")["label"].astype(bool)

    def _check_size(self, n_topics: int) -> None:
        if n_topics not in (
            sizes := sorted(self._store.details("topic_models").get("n_topics", []))
        ):
            known = listing(sizes) or "none"
            raise InputError(f"No stored model has {n_topics} topics. There are: {known}.")

    def _shares(self, n_topics: int) -> pd.DataFrame:
        if not self.has_documents:
            raise StudyError(FIGURES_ONLY)
        self._check_size(n_topics)
        shares = self._store.details(f"topic_shares_{n_topics:g}")
        return shares.drop(columns="method").set_index("doc_id")

    def presets(self) -> dict[str, str]:
        """The protocol that each method followed.

        Returns
        -------
        dict
            By method, its preset, and whether that was ``modified``.
        """
        return self._store.methods()["protocol"].to_dict()

    def settings(self) -> dict[str, dict[str, Any]]:
        """The settings that the results depend on.

        Returns
        -------
        dict
            By method, its settings by name.
        """
        return self._store.methods()["settings"].to_dict()

    def models(self) -> dict[str, str]:
        """The pretrained models that learners such as ``bert-active`` trained.

        Returns
        -------
        dict
            By method, the model's name.
        """
        return pretrained_models(self._store)

    def provenance(self) -> pd.DataFrame:
        """How and when the work was done.

        Returns
        -------
        pandas.DataFrame
            A row per finished unit: its engine, its seconds, its run's start and the versions.
        """
        return self._store.units()

    def title(self) -> str:
        """The corpus in one line.

        Returns
        -------
        str
            Its name, and its numbers of documents and of relevant ones.
        """
        return "{name}: {n_documents:,} documents, {n_relevant:,} relevant".format(**self.corpus)

    def notes(self) -> list[str]:
        """What a reader must know.

        Returns
        -------
        list of str
            Sentences on how scores were got, the protocol, and unfinished work.
        """
        notes = [SCORING_NOTE]
        for protocol, group in self._store.methods().groupby("protocol", sort=False):
            reduced = " (a reduced protocol)" if protocol.startswith("quick") else ""
            notes.append(f"Preset {protocol}{reduced}: {', '.join(group.index)}.")
        notes += model_notes(self.models())
        notes += reduction_notes(self.settings(), self.corpus["name"])
        notes += shared_fold_notes(self.to_pandas())
        notes += fold_notes(self.settings(), self._store.details("copies"))
        return notes + unfinished(self._store)

    def __repr__(self) -> str:
        table = self.summary()[_SUMMARY_COLUMNS].to_string(
            index=False, float_format="{:.3f}".format, max_colwidth=36
        )
        return "\n".join([self.title(), table, *self.notes()])


def remembered(results: Results, make: Callable[[Results], pd.DataFrame]) -> pd.DataFrame:
    """A table of the results that is made again only once the stored units have changed."""
    query = "SELECT count(*), total(seconds) FROM units"
    state, name = results._store.study.select(query).to_numpy().tolist(), make.__name__
    if name not in results._tables or results._tables[name][0] != state:
        results._tables[name] = state, make(results)
    return results._tables[name][1].copy()
