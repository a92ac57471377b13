"""The shipped results beside those of Wankmüller (2022) and Büyüköz (2020)."""

import pandas as pd

from docsieve.shipped.studies import COMPARISONS, load
from docsieve.workflows.comparison.results import MEASURES, OWN

CORPORA = {
    "reuters": "Reuters",
    "sbic": "SBIC",
    "manifestos": "Manifestos",
    "germeval": "German tweets",
}
FIGURES = {
    "keywords": "Best keyword list",
    "topics": "Best topic rule",
    "svm-active": "Active SVM",
    "bert-passive": "Passive BERT",
    "bert-active": "Active BERT",
    "hybrid": "Hybrid",
}
# Wankmüller (2022), section 4.3: F1, for the learners at 1,000 labels.
_PUBLISHED = {
    "reuters": {"keywords": 0.645, "topics": 0.685, "svm-active": 0.849, "bert-active": 0.908},
    "sbic": {"keywords": 0.404, "topics": 0.175, "svm-active": 0.475, "bert-active": 0.622},
    "germeval": {"keywords": 0.417, "topics": 0.253, "svm-active": 0.538, "bert-active": 0.712},
}
PUBLISHED_TRANSFER = (
    "DistilBERT transfers better than ELMo, and ELMo better than naive Bayes and the SVM, which "
    "are close to them within one context. From Indian to Chinese protest news, the best macro F1 "
    "in the new context was 0.768, a drop of 8.2%."
)
DIFFERENCES = {
    "Reuters": "The same articles and labels as in the published study.",
    "SBIC": "A fifth of the published study's 44,671 posts, so 1,000 labels are five times as "
    "large a share of them.",
    "German tweets": "Insults in GermEval 2018 (11% relevant). The published study's tweets about "
    "refugees (3%) are not public, and its figures are not comparable with these.",
    "Manifestos": "This corpus is not in the published study.",
    "Pretrained vectors": "Small ones: 20,000 words in 50 dimensions, not 300, and none in German.",
    "BERT": "BERT-base, on Reuters only, and reduced: 2 of 5 folds, 3 of 20 epochs, a learning "
    "rate of 5e-05 instead of 2e-05, and the first 62 of up to 510 tokens, in bfloat16. Active "
    "steps are 375 labels instead of 50, chosen from an SVM's shortlist of 1,000. The passive run "
    "has the last step alone.",
    "Copies": "The folds are drawn as in the study, without regard to copies, so 1% to 11% of the "
    "test documents have a copy or near copy in training.",
    "Topic models": "docsieve's own engine in place of stm. It fits the same model.",
    "SVM": "Linear, with its cost tuned at each step on the labels so far. Folds are stratified.",
    "Hybrid": "Not in the published study. It starts from three keywords, not 250 random labels.",
    "Transfer": "Reviews only, since the protest news is under copyright. No ELMo, and "
    "BERT and DistilBERT with fewer seeds, trials and epochs.",
}


def about(name: str) -> str:
    """What a reader of one shipped study must know."""
    sentences = ["Shipped with docsieve.", DIFFERENCES[CORPORA.get(name, "Transfer")]]
    if name in COMPARISONS:
        query = load(name).settings()["keywords"]["keywords"]
        sentences.append(f"“Your keywords” are {query.replace(' OR ', ', ')}.")
    if name in ("sbic", "germeval"):
        sentences.append("Many of the terms are offensive.")
    return " ".join(sentences)


def published() -> pd.DataFrame:
    """The study's own figures. Its German tweets are other ones than ours.

    Returns
    -------
    pandas.DataFrame
        The ``published`` F1 by ``corpus`` and ``method``.
    """
    rows = [(name, *pair) for name, figures in _PUBLISHED.items() for pair in figures.items()]
    return pd.DataFrame(rows, columns=["corpus", "method", "published"])


def beside_published() -> pd.DataFrame:
    """The shipped results beside the published ones.

    Returns
    -------
    pandas.DataFrame
        By ``corpus`` and ``method``: the shipped ``f1`` and the ``published`` one. ``scoring``,
        ``n_labels`` and ``model`` say how ours was got.
    """
    summaries = {name: load(name).summary() for name in COMPARISONS}
    ours = pd.concat(summaries, names=["corpus", None]).reset_index("corpus")
    ours = ours[ours["variant"] != OWN].set_index(["corpus", "method"])[
        ["scoring", "f1", "n_labels", "model"]
    ]
    ours = ours[ours.index.isin(list(FIGURES), "method")]
    every = pd.MultiIndex.from_product([COMPARISONS, list(FIGURES)], names=ours.index.names)
    table = ours.reindex(every).reset_index().merge(published(), how="left")
    return table.dropna(subset=["f1", "published"], how="all").reset_index(drop=True)


def findings() -> pd.DataFrame:
    """The changes that the study reports in words, as the shipped results have them.

    Returns
    -------
    pandas.DataFrame
        A row per ``corpus``. ``precision``, ``recall`` and ``f1`` are the mean change in the
        sampled lists, over all sources, once each keyword has its nine nearest terms.
        ``active_gain`` is the SVM's F1 with active learning less that with passive learning, at
        1,000 labels.
    """
    rows = []
    for name in COMPARISONS:
        results = load(name)
        lists = results.to_pandas().query("method == 'expansion'").dropna(subset="list")
        means = lists.fillna(dict.fromkeys(MEASURES, 0.0)).groupby("n_neighbours")[MEASURES].mean()
        f1 = results.summary().set_index("method")["f1"]
        gain = f1["svm-active"] - f1["svm-passive"]
        rows.append({"corpus": name, **(means.iloc[-1] - means.iloc[0]), "active_gain": gain})
    return pd.DataFrame(rows)
