"""How often an audit's 95% intervals cover the truth, and how wide they are.

python benchmarks/audit.py [--audits 1000] [NAME ...]

A project gets 300 labels and freezes its learner and its bare keyword query. Audits of 400 are then
drawn with the project's own design, and answered with the true labels. Beside each runs a simple
random audit of the same size, with Jeffreys' prior on the retrieved and on the other documents.
"""

import numpy as np
import pandas as pd
from audited import SIZE, Subject, load, parser, train

from docsieve.stats.audit.intervals import DRAWS, score_retrieval
from docsieve.stats.audit.selection_bias import group_measures

NAMES = ("reuters:crude", "sbic:disabled", "manifestos:Immigration")


def simple_random_recall(
    truth: np.ndarray, retrieved: np.ndarray, unknown: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    drawn = np.zeros(len(truth), bool)
    drawn[random.choice(np.flatnonzero(unknown), SIZE, replace=False)] = True
    totals = []
    for side in (retrieved, ~retrieved):
        found, asked = (truth & side & drawn).sum(), (side & drawn).sum()
        rates = random.beta(found + 0.5, asked - found + 0.5, DRAWS)
        unseen = random.binomial((side & unknown & ~drawn).sum(), rates)
        totals.append((truth & side & ~unknown).sum() + found + unseen)
    return np.quantile(totals[0] / sum(totals), [0.025, 0.975])


def measure(subject: Subject, bnp: np.ndarray, n_audits: int) -> pd.DataFrame:
    truth, unknown = subject.truth, np.isnan(subject.known)
    random, rows = np.random.default_rng(0), []
    for _ in range(n_audits):
        audit = subject.audit(subject.design(random))
        for method, found in {"learner": subject.learner, "keywords": subject.keywords}.items():
            scores, recall = score_retrieval(audit, found), found[truth].mean()
            simple = simple_random_recall(truth, found, unknown, random)
            rows += [
                (method, "recall", recall, *scores["recall"][1:]),
                (method, "recall, simple random", recall, *simple),
                (method, "precision", truth[found].mean(), *scores["precision"][1:]),
            ]
            if bnp.any():
                share = group_measures(audit, found, bnp)["share"]
                label = f"BNP share ({bnp[found].mean():.3f} as retrieved)"
                rows.append((method, label, bnp[truth].mean(), *share[1:]))
    table = pd.DataFrame(rows, columns=["retrieval", "measure", "truth", "low", "high"])
    table = table.assign(
        coverage=table.eval("low <= truth <= high"), width=table.eval("high - low")
    )
    return table.groupby(["retrieval", "measure"], sort=False)[
        ["truth", "coverage", "width"]
    ].mean()


if __name__ == "__main__":
    asked = parser(__doc__, 1000, NAMES).parse_args()
    for name in asked.names:
        party = load(name).to_pandas().get("party", pd.Series())
        table = measure(train(name, asked.cache), (party == "BNP").to_numpy(), asked.audits)
        print(f"{name}\n{table.round(3)}", flush=True)
