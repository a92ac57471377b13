"""Study 1's passive and active BERT, with a reduced protocol.

OMP_NUM_THREADS=1 python data-raw/study1_bert.py [NAME ...]

The studies go to data-raw/out/bert, and a stopped run resumes.
"""

import sys
from pathlib import Path

import docsieve as ds

OUT = Path(__file__).parent / "out" / "bert"
# The study's protocol would take a laptop weeks. docs/replication.md lists what is cut.
REDUCED = {
    "bert_epochs": 3,
    "bert_learning_rate": 5e-5,
    "bert_head": 62,
    "bert_tail": 0,
    "shortlist": 1000,
}
CORPORA = {"reuters": {"folds_scored": 2}}
# Random labels do not depend on the steps before them, so the passive run needs only its last.
STEPS = {"bert-active": {"batch_size": 375}, "bert-passive": {"first_labels": 1000}}


def run(name: str, method: str) -> ds.Results:
    settings = REDUCED | CORPORA[name] | STEPS[method]
    return ds.compare(ds.datasets.load(name), method, preset="paper", out=OUT / name, **settings)


if __name__ == "__main__":
    for name in sys.argv[1:] or CORPORA:
        for method in STEPS:
            print(run(name, method), flush=True)
