"""Topic models and the exhaustive search over their rules."""

from collections.abc import Callable
from functools import cache, partial

import numpy as np
import pandas as pd

from docsieve.features.dfm import Dfm, build_dfm
from docsieve.methods.topics.ctm import Ctm
from docsieve.methods.topics.search import check_search_size, rule_shares, score_rules
from docsieve.progress import say
from docsieve.stats.metrics import f_omega
from docsieve.store.comparison import Outcome
from docsieve.workflows.comparison.task import OPTIMISTIC, Plan, Task

_SETTINGS = (
    "language",
    "dfm_engine",
    "min_docs",
    "ctm_engine",
    "n_topics",
    "max_iterations",
    "max_rule_size",
    "thresholds",
    "rules_kept",
)


def plan_topics(task: Task) -> Plan:
    """A unit for each number of topics."""
    settings = task.settings
    for size in range(1, settings.max_rule_size + 1):
        check_search_size(max(settings.n_topics), size)
    dfm = cache(
        partial(build_dfm, task.corpus, engine=task.dfm_engine, **task.used("min_docs", "language"))
    )
    units = {f"K = {k}": partial(_topics, task, dfm, k) for k in settings.n_topics}
    return Plan(task.used(*_SETTINGS), units)


def _topics(task: Task, dfm: Callable[[], Dfm], n_topics: int) -> Outcome:
    settings = task.settings
    if n_topics >= len(dfm().terms):
        say(f"Skipping K = {n_topics}: the corpus has only {len(dfm().terms)} frequent terms.")
        return Outcome([], "skipped")
    model = Ctm(
        n_topics,
        engine=task.ctm_engine,
        max_iterations=settings.max_iterations,
        random_state=settings.seed,
    ).fit(dfm())
    theta = model.theta_.astype(np.float32)  # score the shares exactly as they are stored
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
    return Outcome(rows, f"{task.dfm_engine} matrix, {model.engine_} CTM", details)
