"""Fine-tuning on 250 labels that `Hybrid` chose, as `Project.retrieve` would.

python -m benchmarks.learning.finetuned [NAME ...] [--folds 1 2 3 4 5] [--plain]

The folds are five, with copies kept together. Each fold's row goes to benchmarks/out, and a stopped
run resumes. --plain scores `Bert`, with the same small encoder, in place of `FineTuned`.
"""

import json
import time
from types import SimpleNamespace

import numpy as np
import pandas as pd
from sklearn.metrics import f1_score

import docsieve as ds
from benchmarks import tasks
from benchmarks.tasks import TOY, sized
from docsieve.methods.neural.finetuned import ENGLISH, FineTuned
from docsieve.workflows.comparison.folds import Folds
from docsieve.workflows.comparison.settings import Settings

N_LABELS = sized(250, 50)
EPOCHS, MAX_TOKENS = sized((4, 96), (1, 6))


class Trial:
    """A corpus with its folds and features."""

    def __init__(self, name: str) -> None:
        corpus = tasks.load(name)
        self.truth = corpus.labels.to_numpy(bool)
        self.splits = Folds.draw(corpus, Settings(folds=5, group_copies=True)).splits
        self.learner = FineTuned(tasks.keywords(name), epochs=EPOCHS, max_tokens=MAX_TOKENS)
        self.features = self.learner.prepare(list(corpus.texts))

    def chosen_rows(self, fold: int) -> np.ndarray:
        pool = self.splits[fold - 1][0]
        hybrid, blocks = self.learner.asker(self.features[pool])
        loop = ds.LearningLoop(hybrid, list(self.features.texts[pool]), seed=fold, features=blocks)
        while len(loop.labels) < N_LABELS:
            batch = loop.next_batch(25)
            loop.teach(batch, self.truth[pool][batch])
        return np.array(sorted(loop.labels))

    def fine_tuned(self, fold: int) -> dict[str, float]:
        """Each way of deciding, from one fit. The seconds include scoring the whole corpus."""
        (pool, test), rows, learner = self.splits[fold - 1], self.chosen_rows(fold), self.learner
        in_pool, start = self.features[pool], time.process_time()
        learner.learn(in_pool, rows, self.truth[pool][rows])
        chosen, row = learner.used_, {}
        for use in ("hybrid", "encoder", "both"):
            learner.decide_by(use, in_pool, rows)
            row[use] = f1_score(self.truth[test], learner.margins(self.features)[test] > 0)
        seconds = time.process_time() - start
        return row | {"auto": row[chosen], "blended": chosen == "both", "seconds": seconds}

    def plain(self, fold: int) -> dict[str, float]:
        (pool, test), rows = self.splits[fold - 1], self.chosen_rows(fold)
        bert = ds.Bert(ENGLISH, epochs=EPOCHS, learning_rate=1e-4, head=MAX_TOKENS - 2, tail=0)
        texts = self.features.texts
        run = bert.run(SimpleNamespace(texts=list(texts[pool])), rows, self.truth[pool][rows])
        return {"bert": f1_score(self.truth[test], run.method.predict(texts[test]))}


if __name__ == "__main__":
    parser = tasks.parser(__doc__)
    parser.add_argument("names", nargs="*", default=sized(["sbic", "manifestos", "reuters"], [TOY]))
    parser.add_argument("--folds", nargs="+", type=int, default=sized([1, 2, 3, 4, 5], [1]))
    parser.add_argument("--plain", action="store_true")
    asked = parser.parse_args()
    for name in asked.names:
        trial, kind = Trial(name), "plain" if asked.plain else "fine_tuned"
        files = {fold: tasks.out() / f"{kind}-{name}-{fold}.json" for fold in asked.folds}
        for fold, file in files.items():
            if not file.exists():
                file.write_text(json.dumps(getattr(trial, kind)(fold)))
        table = pd.DataFrame({fold: json.loads(f.read_text()) for fold, f in files.items()}).T
        table.loc["mean"] = table.astype(float).mean()
        print(name, table.astype(float).round(3), sep="\n", flush=True)
