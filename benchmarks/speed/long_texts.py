"""Time and memory from a file of long articles to the report, on words alone.

python -m benchmarks.speed.long_texts [N ...]

An article joins Reuters texts until it has 1,500 words, and one in twenty holds a text on crude
oil. The work is to create a project, give 100 labels in batches, retrieve, answer an audit of 100
and write the report.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import docsieve as ds
from benchmarks import tasks
from benchmarks.speed.measuring import measure
from benchmarks.tasks import TOY, sized

N_WORDS, N_BATCHES = sized((1500, 4), (300, 2))


def write_articles(file: Path, n: int) -> pd.Series:
    corpus, random = tasks.load(tasks.REUTERS), np.random.default_rng(0)
    texts = np.array(corpus.texts, object)
    on_oil = corpus.labels.to_numpy(bool)
    oil, others, articles = texts[on_oil], texts[~on_oil], []
    truth = pd.Series(random.random(n) < 0.05, [f"a{row}" for row in range(n)])
    for relevant in truth:
        parts = [*random.choice(oil, int(relevant)), *random.choice(others, 40)]
        articles.append(" ".join(" ".join(parts).split()[:N_WORDS]))
    pd.DataFrame({"doc_id": truth.index, "text": articles}).to_csv(file, index=False)
    return truth


def to_the_report(file: Path, truth: pd.Series) -> None:
    corpus = ds.read_corpus(file, id="doc_id")
    keywords = sized("oil, crude", tasks.keywords(TOY))
    project = ds.Project.create(file.with_name("project"), corpus, keywords, encoder="none")
    del corpus
    for _ in range(N_BATCHES):
        project.add_labels(truth[project.next_batch(25)["doc_id"]])
    project.retrieve()
    project.draw_audit(100)
    project.add_labels(truth[project.audit_batch()["doc_id"]])
    ds.report(project, file.with_name("report.html"))


if __name__ == "__main__":
    parser = tasks.parser(__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=sized([2000, 20_000], [200]))
    for n in parser.parse_args().sizes:
        with TemporaryDirectory() as folder:
            file = Path(folder) / "articles.csv"
            print(f"{n:,} articles:", measure(to_the_report, file, write_articles(file, n)))
