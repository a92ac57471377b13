"""How long a user waits, beside an earlier release: the demo, a first batch and a status.

python benchmarks/waiting.py FOLDER [demo] [batch] [status]

FOLDER is a checkout of the release, whose dependencies must be installed too.
Each command is a fresh process, and starts without cached
vectors or compiled code; Reuters and the encoder are downloaded already. The status is that of
Reuters twice over, on words alone, at 10,000 labels: the first, and the median of five more.
"""

import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import pandas as pd

BATCH = """
import docsieve as ds
ds.Project.create("project", ds.datasets.load("reuters"), "oil, crude, opec").next_batch()
"""
LABELLED = """
import docsieve as ds, pandas as pd
once = ds.datasets.load("reuters").to_pandas()[["text", "label"]]
twice = pd.concat([once, once.assign(text=once["text"] + " again")], ignore_index=True)
corpus = ds.Corpus.from_pandas(twice, label="label")
truth = corpus.labels.set_axis(corpus.ids).astype(bool).sample(10_025, random_state=0)
truth.iloc[10_000:].to_pickle("further")
project = ds.Project.create("project", corpus, "oil, crude, opec", encoder="none")
project.add_labels(truth.iloc[:10_000])
project.next_batch()
"""
SIGNAL = """
import docsieve as ds, pandas as pd, time
project = ds.Project.open("project")
project.add_labels(pd.read_pickle("further"))
project.next_batch()
start = time.perf_counter()
project.stop_signal()
print(time.perf_counter() - start)
"""


class Bench:
    """An empty folder with empty caches, in which one checkout's code runs."""

    def __init__(self, checkout: Path, folder: str) -> None:
        caches = {name: str(Path(folder) / name) for name in ("DOCSIEVE_CACHE", "NUMBA_CACHE_DIR")}
        own = {name: value for name, value in os.environ.items() if name != "OMP_NUM_THREADS"}
        self._options = {"env": own | caches | {"PYTHONPATH": str(checkout.resolve() / "python")}}
        self._options |= {"cwd": folder, "stderr": subprocess.DEVNULL, "text": True}

    def printed(self, *arguments: str) -> str:
        return subprocess.check_output([sys.executable, *arguments], **self._options)

    def seconds(self, *arguments: str) -> float:
        start = time.perf_counter()
        self.printed(*arguments)
        return time.perf_counter() - start

    def demo(self) -> dict[str, float]:
        return {"docsieve demo": self.seconds("-m", "docsieve", "demo")}

    def batch(self) -> dict[str, float]:
        return {"first batch": self.seconds("-c", BATCH)}

    def status(self) -> dict[str, float]:
        self.printed("-c", LABELLED)
        status = ("-m", "docsieve", "status", "project")
        return {
            "docsieve status, the first": self.seconds(*status),
            "docsieve status, again": median(self.seconds(*status) for _ in range(5)),
            "stop_signal after the next batch": float(self.printed("-c", SIGNAL)),
        }


if __name__ == "__main__":
    checkouts = {"release": Path(sys.argv[1]), "now": Path(__file__).parents[1]}
    for trial in sys.argv[2:] or ("demo", "batch", "status"):
        times = {}
        for name, checkout in checkouts.items():
            with TemporaryDirectory() as folder:
                times[name] = getattr(Bench(checkout, folder), trial)()
        table = pd.DataFrame(times)
        print(table.assign(ratio=table["release"] / table["now"]).round(2), flush=True)
