"""Topic models and the exhaustive search over their rules."""

import hashlib
import json
from functools import partial

import numpy as np
import pandas as pd

from docsieve.methods.topics.ctm import Ctm
from docsieve.methods.topics.search import check_search_size, rule_shares, score_rules
from docsieve.progress import say
from docsieve.stats.comparison.metrics import f_omega
from docsieve.store.comparison import Outcome
from docsieve.workflows.comparison.task import OPTIMISTIC, Task
from docsieve.workflows.units import Plan

_MODEL_SETTINGS = ("ctm_engine", "n_topics", "max_iterations")
_RULE_SETTINGS = ("max_rule_size", "thresholds", "rules_kept")


def plan_topics(task: Task) -> Plan:
    """A unit for each number of topics, or one for the user's own model."""
    settings, dfm, model = task.settings, task.dfm, task.topic_model
    sizes = [int(model.n_topics)] if model else settings.n_topics
    for size in range(1, settings.max_rule_size + 1):
        check_search_size(max(sizes), size)
    # The user's own work stands in the settings as an engine, so that a study notices a change.
    if model:
        digest = _digest([], model.shares_of(task.corpus.ids))
        own = {"ctm_engine": f"your model {digest}", "n_topics": sizes}
        unit = partial(_rules, task, model, f"your {model.engine_} model")
        return Plan(task.used(*_RULE_SETTINGS) | own, {f"K = {sizes[0]}": unit})
    if dfm:
        dfm.select(task.corpus.ids)  # a missing document shows before any work
        cells = dfm.counts.tocoo()
        digest = _digest([*dfm.doc_ids, *dfm.terms], cells.row, cells.col, cells.data)
        source, matrix = "your", {"dfm_engine": f"your matrix {digest}"}
    else:
        source, matrix = task.dfm_engine, task.used("language", "dfm_engine", "min_docs")
    units = {f"K = {k}": partial(_topics, task, source, k) for k in sizes}
    return Plan(matrix | task.used(*_MODEL_SETTINGS, *_RULE_SETTINGS), units)


def _digest(names: list[str], *arrays: np.ndarray) -> str:
    numbers = (np.ascontiguousarray(array, float).tobytes() for array in arrays)
    return hashlib.sha256(b"".join([json.dumps(names).encode(), *numbers])).hexdigest()[:12]


def _topics(task: Task, source: str, n_topics: int) -> Outcome:
    settings, dfm = task.settings, task.topic_dfm
    if n_topics >= len(dfm.terms):
        say(f"Skipping K = {n_topics}: the corpus has only {len(dfm.terms)} frequent terms.")
        return Outcome([], "skipped")
    model = Ctm(
        n_topics,
        engine=task.ctm_engine,
        max_iterations=settings.max_iterations,
        random_state=settings.seed,
    ).fit(dfm)
    return _rules(task, model, f"{source} matrix, {model.engine_} CTM")


def _rules(task: Task, model: Ctm, engine: str) -> Outcome:
    settings, n_topics = task.settings, int(model.n_topics)
    theta = model.shares_of(task.corpus.ids).astype(np.float32)  # scored exactly as it is stored
    rows, distributions = [], []
    for size in range(1, min(settings.max_rule_size, n_topics) + 1):
        rules = score_rules(theta, task.relevant, size, settings.thresholds)
        distributions.append(rules.distribution().assign(n_topics=n_topics, rule_size=size))
        for rule in rules.best(settings.rules_kept).drop(columns="f1").to_dict("records"):
            topics = "+".join(map(str, rule["topics"]))
            row = {
                "variant": "rules",
                "setting": f"K = {n_topics}, topics {topics} ≥ {rule['threshold']:g}",
                "scoring": OPTIMISTIC,
                "n_labels": len(task.corpus),
                "n_topics": n_topics,
                "rule_size": size,
            }
            rows.append(row | rule | {"topics": topics})

    best = max(rows, key=lambda row: f_omega(row["tp"], row["fp"], row["fn"]))
    best_shares = rule_shares(theta, [int(topic) for topic in best["topics"].split("+")])
    shares = pd.DataFrame(theta, columns=[f"topic_{k}" for k in range(1, n_topics + 1)])
    shares.insert(0, "doc_id", task.corpus.ids)
    fit = {"n_topics": n_topics, "n_iter": model.n_iter_, "bound_per_token": model.bound_per_token_}
    details = {
        "topic_models": pd.DataFrame([fit]),
        "topic_terms": model.top_terms().assign(n_topics=n_topics),
        f"topic_shares_{n_topics}": shares,
        "rule_distribution": pd.concat(distributions),
        "retrieved": task.retrieved(best, best_shares >= best["threshold"]),
    }
    return Outcome(rows, engine, details)
