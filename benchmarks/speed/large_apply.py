"""`apply` over ten million short documents: here, and on a Dask cluster that loses a worker.

python -m benchmarks.speed.large_apply [MILLIONS]

The peer is scikit-learn with the same kinds of feature, in one process, on 100,000 of them.
"""

import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import psutil
from distributed import Client
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline, make_union

import docsieve as ds
from benchmarks import tasks
from benchmarks.speed.measuring import measure, timed
from benchmarks.tasks import sized
from benchmarks.varied import KEYWORDS, varied

N_PEER, N_TRAINED, N_PER_FILE = sized((100_000, 10_000, 10**6), (400, 400, 200))


def write(folder: Path, millions: int) -> None:
    (folder / "texts").mkdir()
    for number in range(millions):
        varied(N_PER_FILE, number + 1)[["text"]].to_parquet(
            folder / "texts" / f"{number:02}.parquet"
        )
    frame = varied(N_PEER)
    corpus = ds.Corpus.from_pandas(frame[["text"]])
    project = ds.Project.create(folder / "project", corpus, KEYWORDS, encoder="none")
    for _ in range(sized(5, 1)):
        project.add_labels(
            {i: frame["label"][int(i) - 1] for i in project.next_batch(50)["doc_id"]}
        )
    project.retrieve()


def peer() -> None:
    train, texts = varied(N_TRAINED), varied(N_PEER, 1)["text"]
    characters = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5))
    model = make_pipeline(make_union(TfidfVectorizer(), characters), LogisticRegression())
    model.fit(train["text"], train["label"])
    with timed():
        model.predict_proba(texts)


def run(folder: Path, out: str, *options: str, meanwhile: Callable[[], None] = lambda: None) -> str:
    """Run the command, and watch the memory of every process that this script has started."""
    arguments = ["apply", "project", "texts", "--out", out, *options]
    start, peak = time.perf_counter(), 0
    with subprocess.Popen([sys.executable, "-m", "docsieve", *arguments], cwd=folder) as command:
        while command.poll() is None:
            for process in psutil.Process().children(recursive=True):
                with suppress(psutil.Error):
                    peak = max(peak, process.memory_info().rss)
            meanwhile()
            time.sleep(sized(0.1, 0.5))
    assert command.returncode == 0
    return f"{time.perf_counter() - start:.0f} s, at most {peak / 1e6:,.0f} MB in any process"


def on_cluster(folder: Path) -> str:
    half = len(list((folder / "here").glob("part-*"))) // 2
    with ExitStack() as stack:

        def start(*words: str) -> subprocess.Popen[bytes]:
            common = ["--host=127.0.0.1", "--dashboard-address=127.0.0.1:0", "--no-dashboard"]
            words = (*words, *common, "--scheduler-file=address.json")
            command = [sys.executable, "-m", "dask", *words]
            process = subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL)
            stack.callback(process.kill)
            return process

        start("scheduler", "--port=0")
        doomed, _ = (start("worker", "--nthreads=1", "--no-nanny") for _ in range(2))
        with Client(scheduler_file=folder / "address.json") as client:
            client.wait_for_workers(2)
            address = client.scheduler.address

        def kill_midway() -> None:
            if (folder / "there" / f"part-{half:06}.parquet").exists():
                doomed.kill()

        return run(folder, "there", "--scheduler", address, meanwhile=kill_midway)


def main(millions: int) -> None:
    with TemporaryDirectory() as scratch:
        measure(write, folder := Path(scratch), millions)
        baseline = measure(peer)
        print(f"scikit-learn, {N_PEER:,} documents: {baseline}", flush=True)
        start = time.perf_counter()
        print(f"Here, {millions * N_PER_FILE:,} documents: {run(folder, 'here')}", flush=True)
        speed = millions * N_PER_FILE / (time.perf_counter() - start)
        print(
            f"{speed:,.0f} documents a second, {speed * baseline.wall / N_PEER:.1f} times the peer"
        )
        print(f"On Dask, one of two workers killed midway: {on_cluster(folder)}")
        parts = [sorted((folder / out).glob("part-*")) for out in ("here", "there")]
        same = (pd.read_parquet(a).equals(pd.read_parquet(b)) for a, b in zip(*parts, strict=True))
        print("The same rows:", all(same))


if __name__ == "__main__":
    parser = tasks.parser(__doc__)
    parser.add_argument("millions", nargs="?", type=int, default=sized(10, 2))
    main(parser.parse_args().millions)
