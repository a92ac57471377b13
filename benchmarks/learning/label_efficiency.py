"""Held-out F1 of `hybrid` by number of labels, beside the keywords that it starts from.

python -m benchmarks.learning.label_efficiency [--topics] [NAME ...]

Five folds and three seeds, with the default settings. Studies go to benchmarks/out, and a stopped
run resumes. --topics takes ten other Reuters topics, up to 250 labels.
"""

import pandas as pd

import docsieve as ds
from benchmarks import tasks
from benchmarks.tasks import TOY, sized

TASKS = sized(["reuters", "sbic", "manifestos", "germeval"], [TOY])
SEEDS = sized([0, 1, 2], [0])
MARKS = sized([100, 250, 500, 1000], [50])
TOPICS = {
    "coffee": "coffee",
    "cocoa": "cocoa",
    "sugar": "sugar",
    "copper": "copper",
    "wheat": "wheat",
    "gold": "gold",
    "rubber": "rubber",
    "grain": "grain, wheat, corn",
    "ship": "ship, shipping, port",
    "interest": "interest, rate, rates",
}


def measure(corpus: ds.Corpus, keywords: str | list[str], marks: list[int]) -> pd.Series:
    """The keywords' F1, then the learner's mean and its standard deviation over seeds."""
    by_seed = []
    for seed in SEEDS:
        folder = tasks.out() / f"{corpus.name.replace(':', '-')}-{seed}"
        scores = ds.compare(
            corpus,
            ["keywords", "hybrid"],
            keywords=keywords,
            max_labels=marks[-1],
            seed=seed,
            group_copies=False,  # the folds of the published study, and of the other benchmarks
            out=folder,
            keep_texts=False,
            progress=False,
        ).to_pandas()
        learnt = scores[scores["method"] == "hybrid"].fillna({"f1": 0})
        by_seed.append(learnt.groupby("n_labels")["f1"].mean()[marks])
    own = scores.loc[scores["variant"] == "your keywords", "f1"].item()
    table = pd.DataFrame(by_seed)
    cells = {mark: f"{table[mark].mean():.3f} ± {table[mark].std():.3f}" for mark in marks}
    return pd.Series({"keywords": f"{own:.3f}", **cells})


if __name__ == "__main__":
    parser = tasks.parser(__doc__)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--topics", action="store_true")
    asked = parser.parse_args()
    for name in asked.names or (TOPICS if asked.topics else TASKS):
        if asked.topics:
            row = measure(ds.datasets.load("reuters", name), TOPICS[name], [100, 250])
        else:
            row = measure(tasks.load(name), tasks.keywords(name), MARKS)
        print(f"| {name} | {' | '.join(row)} |", flush=True)
