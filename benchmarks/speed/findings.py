"""Findings on 200,000 documents, beside statsmodels' logit on the same documents' true labels.

python -m benchmarks.speed.findings

Each call is the first in a project that was just opened, so it includes the fit of the audit's
model. The documents are varied sentences, with made-up groups.
"""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import statsmodels.formula.api as smf
from statsmodels.genmod.families import Binomial

import docsieve as ds
from benchmarks import tasks
from benchmarks.varied import KEYWORDS, varied

N_DOCUMENTS, N_SPEAKERS, N_AUDIT = tasks.sized((200_000, 1000, 400), (400, 10, 40))
FACTORS, NUMBER = "relevant ~ party + year * post", "relevant ~ party + age"


def documents() -> pd.DataFrame:
    frame, random = varied(N_DOCUMENTS)[["text", "label"]], np.random.default_rng(0)
    frame["speaker"] = random.integers(N_SPEAKERS, size=N_DOCUMENTS).astype(str)
    frame["party"] = random.choice(list("ABCDEFGH"), N_DOCUMENTS)
    frame["year"] = random.integers(-10, 10, N_DOCUMENTS)
    return frame.assign(post=frame["year"] > 0, age=random.normal(50, 10, N_DOCUMENTS))


def audit(frame: pd.DataFrame, folder: Path) -> None:
    corpus = ds.Corpus.from_pandas(frame.drop(columns="label"))
    truth = frame["label"].set_axis(corpus.ids)
    project = ds.Project.create(folder, corpus, KEYWORDS, encoder="none")
    for _ in range(3):
        project.add_labels(truth[project.next_batch(N_AUDIT // 4)["doc_id"]], coder="simulated")
    project.add_labels(truth[project.draw_audit(N_AUDIT)["doc_id"]], coder="simulated")


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def main() -> None:
    frame = documents()
    whole = frame.assign(relevant=frame["label"].astype(int))
    peer = seconds(lambda: smf.glm(FACTORS, whole, family=Binomial()).fit())
    print(f"statsmodels: {peer:.1f} s of CPU")
    with TemporaryDirectory() as folder:
        audit(frame, Path(folder))
        calls = [("prevalence", "party"), ("prevalence", "speaker")]
        for call, argument in [*calls, ("regression", FACTORS), ("regression", NUMBER)]:
            own = seconds(partial(getattr(ds.Project.open(folder).audit(), call), argument))
            print(f"{call}({argument!r}): {own:.1f} s, {own / peer:.1f} times the peer's")


if __name__ == "__main__":
    tasks.parser(__doc__).parse_args()
    main()
