"""Time and memory from a file of long articles to the report, beside scikit-learn's streaming.

python -m benchmarks.speed.long_texts [--encoder] [--export] [N ...]

An article joins Reuters texts until it has 1,500 words, and one in twenty holds a text on crude
oil. The work is to create a project, give 100 labels in batches, retrieve, answer an audit of 100
and write the report: on words alone, or with the default encoder. The peer does less. It reads the
file in chunks, hashes its words, learns from the same 100 labels and scores every article once.
"""

import os
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.linear_model import SGDClassifier
from sklearn.metrics import f1_score

import docsieve as ds
from benchmarks import tasks
from benchmarks.speed.measuring import measure
from benchmarks.tasks import TOY, sized

N_WORDS, N_BATCHES = sized((1500, 4), (300, 2))
N_AT_ONCE = 2000


def write_articles(file: Path, n: int) -> pd.Series:
    corpus, random = tasks.load(tasks.REUTERS), np.random.default_rng(0)
    words = [text.split() for text in corpus.texts]
    texts, lengths = [" ".join(own) for own in words], np.array([len(own) for own in words])
    oil, others = (np.flatnonzero(corpus.labels == kind) for kind in (True, False))
    truth = pd.Series(random.random(n) < 0.05, [f"a{row}" for row in range(n)])

    def article(relevant: bool) -> str:
        parts = np.r_[random.choice(oil, int(relevant)), random.choice(others, 40)]
        *whole, last = parts[: np.searchsorted(lengths[parts].cumsum(), N_WORDS) + 1]
        end = words[last][: N_WORDS - lengths[whole].sum()]
        return " ".join([*(texts[part] for part in whole), *end])

    with file.open("w", encoding="utf-8") as table:
        table.write("doc_id,text\n")
        for doc_id, relevant in truth.items():
            quoted = article(relevant).replace('"', '""')
            table.write(f'{doc_id},"{quoted}"\n')
    return truth


def to_the_report(file: Path, truth: pd.Series, encoder: str) -> tuple[float, float, pd.Series]:
    """The seconds until the audit was drawn, the selection's F1, and the labelled texts."""
    os.environ["DOCSIEVE_CACHE"], start = str(file.with_name("cache")), time.perf_counter()
    corpus = ds.read_corpus(file, id="doc_id")
    keywords = sized("oil, crude", tasks.keywords(TOY))
    project = ds.Project.create(file.with_name("project"), corpus, keywords, encoder=encoder)
    del corpus
    batches = []
    for _ in range(N_BATCHES):
        batches.append(project.next_batch(25))
        project.add_labels(truth[batches[-1]["doc_id"]])
    retrieved = project.retrieve()["relevant"]
    project.draw_audit(100)
    drawn = time.perf_counter() - start
    project.add_labels(truth[project.audit_batch()["doc_id"]])
    ds.report(project, file.with_name("report.html"))
    return drawn, f1_score(truth, retrieved), pd.concat(batches).set_index("doc_id")["text"]


def peer(file: Path, truth: pd.Series, labelled: pd.Series) -> float:
    words = HashingVectorizer(alternate_sign=False)
    model = SGDClassifier("log_loss", random_state=0)
    model.fit(words.transform(labelled), truth[labelled.index])
    chunks = pd.read_csv(file, chunksize=N_AT_ONCE)
    retrieved = [model.predict(words.transform(chunk["text"])) for chunk in chunks]
    return f1_score(truth, np.concatenate(retrieved))


def take_away(folder: Path, name: str) -> None:
    project = ds.Project.open(folder / "project")
    (project.archive if name.endswith(".zip") else project.export)(folder / name)


if __name__ == "__main__":
    parser = tasks.parser(__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=sized([50_000, 200_000], [200]))
    parser.add_argument("--encoder", action="store_const", const="auto", default="none")
    parser.add_argument("--export", action="store_true", default=sized(False, True))
    asked = parser.parse_args()
    for n in asked.sizes:
        with TemporaryDirectory() as folder:
            truth = write_articles(file := Path(folder) / "articles.csv", n)
            own = measure(to_the_report, file, truth, asked.encoder)
            drawn, f1, labelled = own.value
            print(f"{n:,} articles: {own}; the audit drawn after {drawn:.0f} s; F1 {f1:.3f}")
            other = measure(peer, file, truth, labelled)
            print(f"scikit-learn: {other}; F1 {other.value:.3f}; ratio {own.wall / other.wall:.2f}")
            for name in ["export.csv", "export.parquet", "archive.zip"] * asked.export:
                print(f"{name}:", measure(take_away, Path(folder), name))
