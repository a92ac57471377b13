"""How long a user waits for the demo, a first batch and a status.

python -m benchmarks.speed.waiting [demo] [batch] [status]

Each command is a fresh process, and starts without cached vectors or compiled code; Reuters and the
encoder are downloaded already. The status is that of Reuters twice over, on words alone, at 10,000
labels: the first, and the median of five more. The demo has one size, so --toy leaves it out.
"""

import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import pandas as pd

import docsieve as ds
from benchmarks import tasks
from benchmarks.tasks import sized

N_LABELS, N_AGAIN = sized((10_000, 5), (100, 1))
KEYWORDS = tasks.keywords(tasks.REUTERS)
BATCH = f"""
import docsieve as ds
corpus = ds.datasets.load("{sized("reuters", "synthetic")}")
ds.Project.create("project", corpus, "{KEYWORDS}", encoder="{sized("auto", "none")}").next_batch()
"""


def seconds(folder: Path, *arguments: str) -> float:
    """The time of a Python command that runs in this folder, and keeps its caches there."""
    caches = {name: str(folder / name) for name in ("DOCSIEVE_CACHE", "NUMBA_CACHE_DIR")}
    own = {name: value for name, value in os.environ.items() if name != "OMP_NUM_THREADS"}
    command, start = [sys.executable, *arguments], time.perf_counter()
    subprocess.run(
        command, cwd=folder, env=own | sized(caches, {}), capture_output=True, check=True
    )
    return time.perf_counter() - start


def demo(folder: Path) -> dict[str, float]:
    return {"docsieve demo": seconds(folder, "-m", "docsieve", "demo")}


def batch(folder: Path) -> dict[str, float]:
    return {"first batch": seconds(folder, "-c", BATCH)}


def status(folder: Path) -> dict[str, float]:
    once = tasks.load(tasks.REUTERS).to_pandas()[["text", "label"]]
    twice = pd.concat([once, once.assign(text=once["text"] + " again")], ignore_index=True)
    corpus = ds.Corpus.from_pandas(twice, label="label")
    truth = corpus.labels.set_axis(corpus.ids).astype(bool).sample(N_LABELS + 25, random_state=0)
    project = ds.Project.create(folder / "project", corpus, KEYWORDS, encoder="none")
    project.add_labels(truth.iloc[:N_LABELS])
    project.next_batch()
    command = ("-m", "docsieve", "status", "project")
    first, *again = (seconds(folder, *command) for _ in range(1 + N_AGAIN))
    project = ds.Project.open(folder / "project")
    project.add_labels(truth.iloc[N_LABELS:])
    project.next_batch()
    start = time.perf_counter()
    project.stop_signal()
    return {
        "docsieve status, the first": first,
        "docsieve status, again": median(again),
        "stop_signal after the next batch": time.perf_counter() - start,
    }


if __name__ == "__main__":
    trials = {trial.__name__: trial for trial in (demo, batch, status)}
    parser = tasks.parser(__doc__)
    parser.add_argument("trials", nargs="*", default=sized(list(trials), ["batch", "status"]))
    for name in parser.parse_args().trials:
        with TemporaryDirectory() as folder:
            for step, waited in trials[name](Path(folder)).items():
                print(f"{step}: {waited:.2f} s", flush=True)
