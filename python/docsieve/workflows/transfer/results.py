"""The stored results of a transfer study."""

from collections.abc import Callable, Iterator
from itertools import combinations
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from docsieve.errors import StudyError, check_choice, listing
from docsieve.stats.comparison.metrics import F1_MEASURES, drop
from docsieve.stats.comparison.significance import (
    Paired,
    Verdict,
    drop_test,
    holm,
    mcnemar,
    score_test,
)
from docsieve.store.study import Study
from docsieve.store.transfer import TransferStore
from docsieve.workflows.transfer.contexts import SAME
from docsieve.workflows.transfer.settings import TransferSettings
from docsieve.workflows.units import model_notes, pretrained_models, unfinished

TESTS: dict[str, Callable[[Paired, Paired, str], Verdict]] = {
    "same": lambda same, other, measure: score_test(same, measure),
    "other": lambda same, other, measure: score_test(other, measure),
    "drop": drop_test,
    "mcnemar": lambda same, other, _: mcnemar(
        other.relevant, other.first[:, 0], other.second[:, 0]
    ),
}

_COUNTS = ["tp", "fp", "fn", "tn"]
_COSTS = ["megabytes", "train_seconds"]
_SCORE_COLUMNS = ["model", "context", "seed", *F1_MEASURES, "train", *_COUNTS, "n_labels"]
_FEW_IN_CLASS = 20


class TransferResults:
    """A transfer study, finished or not.

    Get one from `transfer` or `TransferResults.open`. A split is known by what it trains on,
    ``train``. Its own context is called ``same``.

    Attributes
    ----------
    folder
        The study's folder.
    has_documents
        False for the shipped results, which hold figures only.

    Examples
    --------
    >>> ds.shipped.load("mr-cr").contexts()
    ['cr']
    """

    def __init__(self, store: TransferStore, scratch: object = None) -> None:
        self._store = store
        self._scratch = scratch  # a temporary folder lives as long as something refers to it
        self.folder = store.study.folder
        if (kind := store.study.kind()) != "transfer":
            held = f"a {kind}, not a" if kind else "no"
            raise StudyError(f"{self.folder} holds {held} transfer study.", "Run {transfer()}.")
        self.has_documents = store.study.has_documents()

    @classmethod
    def open(cls, folder: str | Path) -> Self:
        """Open a stored transfer study.

        Parameters
        ----------
        folder
            The ``out`` of `transfer`.

        Returns
        -------
        TransferResults
            Whatever has been scored so far.
        """
        return cls(TransferStore(Study(folder)))

    def models(self) -> list[str]:
        """The models that have scores.

        Returns
        -------
        list of str
            Their names.
        """
        return self.to_pandas()["model"].unique().tolist()

    def contexts(self) -> list[str]:
        """The new contexts that have scores.

        Returns
        -------
        list of str
            Their names, without ``same``.
        """
        return [context for context in self.to_pandas()["context"].unique() if context != SAME]

    def to_pandas(self) -> pd.DataFrame:
        """All the scores.

        Returns
        -------
        pandas.DataFrame
            A row per model, split, seed and context. ``setting`` is what the search chose.
        """
        scores = self._store.scores().rename(columns={"method": "model"})
        scores = scores.reindex(columns=[*_SCORE_COLUMNS, "setting", *_COSTS])
        scores = scores.astype(dict.fromkeys(["seed", *_COUNTS], int))
        return scores.assign(**{name: f1(**scores[_COUNTS]) for name, f1 in F1_MEASURES.items()})

    def summary(self, measure: str = "macro_f1") -> pd.DataFrame:
        """How much each model loses in each new context.

        Parameters
        ----------
        measure
            ``macro_f1`` or ``positive_f1``.

        Returns
        -------
        pandas.DataFrame
            A row per new context and model, of means over seeds; ``_sd`` is their spread. ``same``
            and ``other`` are the measure in the two contexts, and ``drop`` is 100 (same - other) /
            same. ``train_seconds`` is for one seed, and ``total_seconds`` for all the model's work
            in the study, with its features and search.
        """
        check_choice("measure", measure, F1_MEASURES)
        scores = self.to_pandas()
        at_home, run = scores["context"] == SAME, ["model", "train", "seed"]
        home = scores.loc[at_home, [*run, measure]].rename(columns={measure: "same"})
        pairs = scores[~at_home].rename(columns={measure: "other"}).merge(home, on=run)
        pairs["drop"] = drop(pairs["same"], pairs["other"])
        table = pairs.groupby(["model", "train", "context"], sort=False, as_index=False).agg(
            same=("same", "mean"),
            same_sd=("same", "std"),
            other=("other", "mean"),
            other_sd=("other", "std"),
            drop_sd=("drop", "std"),
            n_seeds=("seed", "size"),
            **{cost: (cost, "mean") for cost in _COSTS},
        )
        position = table.columns.get_loc("drop_sd")
        table.insert(position, "drop", drop(table["same"], table["other"]))
        table.insert(position, "mean", (table["same"] + table["other"]) / 2)
        seconds = self.provenance().groupby("model")["seconds"].sum()
        table["total_seconds"] = table["model"].map(seconds)
        order = np.argsort(pd.factorize(table["context"])[0], kind="stable")
        return table.iloc[order].reset_index(drop=True)

    def significance(
        self, measure: str = "macro_f1", context: str | None = None, test: str | None = None
    ) -> pd.DataFrame:
        """Test the differences between the models.

        Parameters
        ----------
        measure
            As in `summary`.
        context
            One of `contexts`; by default all.
        test
            By default all. ``same``, ``other`` and ``drop`` are by approximate randomisation, of
            those columns of `summary`. ``mcnemar`` is of accuracy in the new context, with the
            first seed.

        Returns
        -------
        pandas.DataFrame
            A row per new context, pair of models and test. ``difference`` is ``first`` less
            ``second``, and ``p_holm`` allows for all the pairs in one context and test.
        """
        check_choice("measure", measure, F1_MEASURES)
        if context is not None:
            check_choice("context", context, self.contexts())
        if test is not None:
            check_choice("test", test, TESTS)
        if not self.has_documents:
            stored = self._store.details("significance")
            for name, wanted in {"measure": measure, "context": context, "test": test}.items():
                stored = stored if wanted is None else stored[stored[name] == wanted]
            return stored.drop(columns=["method", "measure"]).reset_index(drop=True)
        rows = [
            (train, name, *row)
            for train, split in self.predictions().groupby("train", sort=False)
            for name in split["context"].unique()
            if name != SAME and context in (None, name)
            for row in _pairwise(split, name, measure, [test] if test else list(TESTS))
        ]
        names = ["train", "context", "first", "second", "test", "difference", "p_value"]
        table = pd.DataFrame(rows, columns=names)
        families = table.groupby(["context", "test"])["p_value"]
        return table.assign(p_holm=families.transform(lambda p: holm(p.to_numpy(float))))

    def predictions(self) -> pd.DataFrame:
        """What the models said of the test documents.

        Returns
        -------
        pandas.DataFrame
            A row per model, seed and document. A ``score`` above zero predicts relevant.
        """
        return self._predictions().drop(columns="row")

    def errors(self, model: str | None = None, context: str | None = None) -> pd.DataFrame:
        """The documents that half of a model's seeds or more get wrong.

        Parameters
        ----------
        model
            One of `models`; by default all.
        context
            One of `contexts`, or ``same``; by default all the new ones.

        Returns
        -------
        pandas.DataFrame
            A row per model and document, the surest errors first. ``text`` is missing unless texts
            were kept.
        """
        found = self._predictions()
        if model is not None:
            check_choice("model", model, self.models())
            found = found[found["model"] == model]
        if context is not None:
            check_choice("context", context, [SAME, *self.contexts()])
        found = found[found["context"] == context if context else found["context"] != SAME]
        keys = ["model", "train", "context", "doc_id", "label", "row"]
        table = (
            found.assign(share_wrong=found["predicted"] != found["label"])
            .groupby(keys, sort=False, as_index=False)[["share_wrong", "score"]]
            .mean()
            .query("share_wrong >= 0.5")
        )
        order = np.lexsort((-table["score"].abs(), pd.factorize(table["model"])[0]))
        table = table.iloc[order].reset_index(drop=True)
        table.insert(4, "error", np.where(table.pop("label"), "missed", "false alarm"))
        texts = self._store.study.documents()["text"]
        return table.assign(text=table["row"].map(texts).astype("string")).drop(columns="row")

    def trials(self) -> pd.DataFrame:
        """The search for each model's settings.

        Returns
        -------
        pandas.DataFrame
            A row per ``trial``: its ``settings`` as JSON, and its development ``macro_f1``.
        """
        return self._details("trials", ["train", "trial", "macro_f1", "settings"])

    def epochs(self) -> pd.DataFrame:
        """How the neural models trained.

        Returns
        -------
        pandas.DataFrame
            A row per ``seed`` and ``epoch``: its development scores, and whether it was ``kept``.
        """
        own = ["epoch", "learning_rate", "macro_f1", "loss", "kept"]
        return self._details("epochs", ["train", "seed", *own])

    def splits(self) -> pd.DataFrame:
        """Which documents train, develop and test.

        Returns
        -------
        pandas.DataFrame
            A row per split and document: its ``role``, and whether a test text was ``seen``.
        """
        return self._splits().drop(columns="row")

    def test_sets(self) -> pd.DataFrame:
        """The test sets' sizes.

        Returns
        -------
        pandas.DataFrame
            A row per context and split: its ``n`` documents, the ``relevant`` and the ``seen``.
        """
        if not self.has_documents:
            return self._store.details("test_sets").drop(columns="method")
        tests = self._splits().query("role == 'test'").groupby(["context", "train"], sort=False)
        counts = tests.agg(n=("label", "size"), relevant=("label", "sum"), seen=("seen", "sum"))
        return counts.reset_index()

    def settings(self) -> dict[str, dict[str, Any]]:
        """The settings that the results depend on.

        Returns
        -------
        dict
            By model, its settings by name.
        """
        return self._store.methods()["settings"].to_dict()

    def provenance(self) -> pd.DataFrame:
        """How and when the work was done.

        Returns
        -------
        pandas.DataFrame
            A row per finished unit: its engine, its seconds, its run's start and the versions.
        """
        return self._store.units().rename(columns={"method": "model"})

    def title(self) -> str:
        """The contexts in one line.

        Returns
        -------
        str
            Their name and their number of documents.
        """
        return "{name}: {n_documents:,} documents".format(**self._store.study.corpus() or {})

    def notes(self) -> list[str]:
        """What a reader must know.

        Returns
        -------
        list of str
            Sentences on the protocol, weak test sets, and unfinished work.
        """
        return [
            "Every score is on held-out documents. Settings and epochs were chosen in the training "
            "context alone. F1 also moves with a context's share of relevant documents.",
            *self._cuts(),
            *model_notes(pretrained_models(self._store)),
            *self._cautions(),
            *unfinished(self._store),
        ]

    def __repr__(self) -> str:
        shown = ["model", "train", "context", "same", "other", "mean", "drop", "n_seeds"]
        table = self.summary()[shown].to_string(index=False, float_format="{:.3f}".format)
        return "\n".join([f"{self.title()}; macro F1", table, *self.notes()])

    def _details(self, name: str, columns: list[str]) -> pd.DataFrame:
        table = self._store.details(name).rename(columns={"method": "model"})
        return table.reindex(columns=["model", *columns])

    def _splits(self) -> pd.DataFrame:
        splits = self._store.splits()
        labels = self._store.study.documents(texts=False)["label"].to_numpy(bool)
        return splits.assign(label=labels[splits["row"]])

    def _predictions(self) -> pd.DataFrame:
        scores = self._details("predictions", ["train", "seed", "row", "score"])
        table = scores.astype({"train": "string", "row": int}).merge(self._splits())
        table = table[["model", "train", "context", "seed", "row", "doc_id", "label", "score"]]
        return table.assign(predicted=table["score"] > 0)

    def _cuts(self) -> Iterator[str]:
        full = TransferSettings().model_dump(include={"seeds", "trials", "epochs", "units"})
        seeds = self.to_pandas().groupby("model", sort=False)["seed"].nunique()
        settings, cuts = self.settings(), dict[str, list[str]]()
        for model, n_seeds in seeds.items():
            done = settings[model] | {"seeds": n_seeds}
            less = [f"{done[key]} of {n} {key}" for key, n in full.items() if done.get(key, n) < n]
            if less:
                cuts.setdefault(", ".join(less), []).append(model)
        for cut, models in cuts.items():
            yield f"A reduced protocol ({cut}): {', '.join(models)}."

    def _cautions(self) -> Iterator[str]:
        counts = self.test_sets().set_index("context")
        rarer = np.minimum(counts["relevant"], counts["n"] - counts["relevant"])
        rarer, seen = rarer.groupby("context").min(), counts["seen"].groupby("context").max()
        if lacking := list(rarer.index[rarer == 0]):
            yield f"A class is absent, so its F1 is 0 and a drop says nothing: {listing(lacking)}."
        if few := [f"{name} ({n})" for name, n in rarer.items() if 0 < n < _FEW_IN_CLASS]:
            yield f"Scores are unsteady where the rarer class has few documents: {listing(few)}."
        if copies := [f"{name} ({n:,})" for name, n in seen.items() if n]:
            yield (
                "Test texts that, exactly or nearly, are also training or development texts: "
                f"{listing(copies)}."
            )


def _pairwise(
    split: pd.DataFrame, context: str, measure: str, tests: list[str]
) -> Iterator[tuple[Any, ...]]:
    """These tests of every pair of models, from a split's predictions."""
    labels, predicted = {}, {}
    used = split[split["context"].isin([SAME, context])]
    for (model, name), rows in used.groupby(["model", "context"], sort=False):
        wide = rows.pivot(index=["doc_id", "label"], columns="seed", values="predicted")
        labels[name] = wide.index.get_level_values("label").to_numpy(bool)
        predicted[model, name] = wide.to_numpy(bool)
    for first, second in combinations(split["model"].unique(), 2):
        same, other = (
            Paired(labels[name], predicted[first, name], predicted[second, name])
            for name in (SAME, context)
        )
        for test in tests:
            yield first, second, test, *TESTS[test](same, other, measure)
