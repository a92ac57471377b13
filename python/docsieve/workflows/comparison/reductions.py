"""Where a learner's run fell short of the study's protocol, and what can be compared even so."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from docsieve.errors import counted
from docsieve.methods.neural.recipes import RECIPES
from docsieve.workflows.comparison.settings import choose_settings


def reductions(used: Mapping[str, Any], corpus_name: str) -> list[str]:
    """Each cut in a method's stored settings.

    >>> reductions({"folds": 5, "folds_scored": 2, "bert_epochs": 3}, "reuters")
    ['2 of 5 folds', '3 of 20 epochs']
    """
    full = choose_settings("paper", corpus_name, {})[0].model_dump()
    return list(_cuts(full | dict(used), full))


def _cuts(used: Mapping[str, Any], full: Mapping[str, Any]) -> Iterator[str]:
    if (used["folds_scored"] or used["folds"]) < used["folds"]:
        yield f"{used['folds_scored']} of {used['folds']} folds"
    epochs, rate, _ = RECIPES[full["bert_recipe"]]
    if (n_epochs := used["bert_epochs"] or RECIPES[used["bert_recipe"]][0]) < epochs:
        yield f"{n_epochs} of {epochs} epochs"
    if (used["bert_learning_rate"] or rate) > rate:
        yield f"a learning rate of {used['bert_learning_rate']:g} instead of {rate:g}"
    n_tokens, most = (one["bert_head"] + one["bert_tail"] for one in (used, full))
    if n_tokens < most:
        yield f"{n_tokens} of up to {most} tokens"
    if used["first_labels"] >= used["max_labels"] > full["first_labels"]:
        yield "the last step alone"
        return
    if used["batch_size"] > full["batch_size"]:
        yield f"steps of {used['batch_size']} labels instead of {full['batch_size']}"
    if used["shortlist"]:
        yield f"labels chosen from an SVM's shortlist of {used['shortlist']:,}"


def reduction_notes(settings: Mapping[str, Mapping[str, Any]], corpus_name: str) -> list[str]:
    """A note for each set of `reductions`, with the methods that have it."""
    methods: dict[str, list[str]] = {}
    for method, used in settings.items():
        methods.setdefault(", ".join(reductions(used, corpus_name)), []).append(method)
    return [
        f"A reduced protocol ({cuts}): {', '.join(own)}." for cuts, own in methods.items() if cuts
    ]


def f1_by_fold(scores: pd.DataFrame) -> pd.DataFrame:
    """At each learner's last step: a column for the learner, and a row for each fold."""
    held_out = scores.dropna(subset="fold").fillna({"f1": 0.0})
    last = held_out["n_labels"] == held_out.groupby("method")["n_labels"].transform("max")
    return held_out[last].pivot_table("f1", "fold", "method", sort=False)


def shared_fold_notes(scores: pd.DataFrame) -> list[str]:
    """The learners in order on the folds that all have, unless those are all the folds."""
    by_fold = f1_by_fold(scores)
    shared = by_fold.dropna()
    if len(shared) in (0, len(by_fold)):
        return []
    ranked = shared.mean().sort_values(ascending=False, kind="stable")
    listed = ", ".join(f"{method} {f1:.3f}" for method, f1 in ranked.items())
    return [f"F1 on the {counted(len(shared), 'fold')} that all learners share: {listed}."]
