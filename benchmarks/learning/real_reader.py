"""The F1 of a real language model on a sample of each task, asked as `Project.ask` asks.

python -m benchmarks.learning.real_reader MODEL URL [NAME ...]

The sample has 50 relevant and 100 other documents, which are weighted back to the corpus.
tests/ollama_server.py shows how to serve the model that the tests use. With --toy and no URL,
the tests' simulated server answers.
"""

from contextlib import ExitStack
from tempfile import TemporaryDirectory

import pandas as pd
from sklearn.metrics import precision_recall_fscore_support, roc_auc_score
from tests.chat_server import serving

import docsieve as ds
from benchmarks import tasks
from benchmarks.tasks import TOY, sized

SAMPLE = sized({True: 50, False: 100}, {True: 5, False: 5})


def measure(model: ds.LanguageModel, name: str) -> dict[str, float]:
    documents = tasks.load(name).to_pandas()
    classes = documents.groupby("label")
    sample = pd.concat(
        own.sample(SAMPLE[label], random_state=0).assign(weight=len(own) / SAMPLE[label])
        for label, own in classes
    )
    corpus = ds.Corpus.from_pandas(sample[["doc_id", "text"]])
    with TemporaryDirectory() as folder:
        project = ds.Project.create(folder, corpus, description=tasks.description(name))
        done = project.ask(model, "all")
        answers = project.predictions().merge(sample, on="doc_id")
    truth, weight = answers["label"].astype(bool), answers["weight"]
    precision, recall, f1, _ = precision_recall_fscore_support(
        truth, answers["relevant"], average="binary", sample_weight=weight, zero_division=0
    )
    scores = answers["score"].fillna(answers["relevant"].astype(float))
    found = {"precision": precision, "recall": recall, "f1": f1}
    return found | {"auc": roc_auc_score(truth, scores), "unanswered": done["n_failed"]}


if __name__ == "__main__":
    parser = tasks.parser(__doc__)
    parser.add_argument("model", nargs=sized(None, "?"), default="simulated")
    parser.add_argument("url", nargs=sized(None, "?"))
    parser.add_argument("names", nargs="*", default=sized(["sbic", "manifestos"], [TOY]))
    asked = parser.parse_args()
    with ExitStack() as stack:
        url = asked.url or stack.enter_context(serving()).url
        reader = ds.LanguageModel(asked.model, url, concurrency=1, timeout=600)
        print(pd.DataFrame({name: measure(reader, name) for name in asked.names}).T.round(3))
