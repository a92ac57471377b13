"""How well Hybrid's probabilities below its cut-off add up to the relevant documents there.

python -m benchmarks.learning.calibration [NAME ...]

For the unlabelled documents that are not retrieved: the true count, and the sum of the
probabilities and their log loss, as the regression gives them and with the tail lowered.
"""

from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from scipy.special import expit, logit
from sklearn.metrics import log_loss

import docsieve as ds
from benchmarks import tasks
from benchmarks.tasks import TOY, sized
from docsieve.project.state.workspace import subjects_of


def measure(name: str, sizes: list[int], folder: str) -> pd.DataFrame:
    corpus = tasks.load(name)
    truth, rows = corpus.labels.to_numpy(bool), {}
    project, answers = (
        ds.Project.create(folder, corpus, tasks.keywords(name)),
        pd.Series(truth, corpus.ids),
    )
    for size in sizes:
        while len(project.labels()) < size:
            project.add_labels(answers[project.next_batch(25)["doc_id"]])
        subject = subjects_of(project.folder, project.subjects()).first
        loop = subject.loop(subject.firm_labels(with_audit=False))
        tail = (loop.margins() <= 0) & ~np.isin(np.arange(len(truth)), list(loop.labels))
        rows[size] = {"true": truth[tail].sum()}
        raw = expit(loop.margins() + logit(loop.learner.cutoff_))
        for kind, probability in {"raw": raw[tail], "lowered": loop.scores()[tail]}.items():
            rows[size][kind] = probability.sum()
            rows[size][f"loss, {kind}"] = log_loss(
                truth[tail], probability, normalize=False, labels=[0, 1]
            )
    return pd.DataFrame(rows).T


if __name__ == "__main__":
    parser = tasks.parser(__doc__)
    parser.add_argument("names", nargs="*", default=sized(list(tasks.KEYWORDS), [TOY]))
    tables = {}
    for name in parser.parse_args().names:
        with TemporaryDirectory() as folder:
            tables[name] = measure(name, sized([100, 300], [50]), folder)
    table = pd.concat(tables)
    print(table.round(1).to_string())
    ratios = table[["raw", "lowered"]].div(table["true"].clip(lower=1), axis=0)
    print(f"Median ratio to the true count\n{ratios.groupby(level=1).median().round(2)}")
