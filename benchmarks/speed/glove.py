"""GloVe on Reuters, against that of R's rsparse, which text2vec uses.

python -m benchmarks.speed.glove

Both train 300 dimensions for 10 epochs on the same co-occurrences, on all cores. The native time
includes counting those; rsparse is given them.
"""

import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from joblib import cpu_count
from scipy import io

from benchmarks import tasks
from benchmarks.speed.measuring import has_r_package, measure, timed
from benchmarks.tasks import sized
from docsieve.features.text.tokens import Tokens
from docsieve.features.vectors.glove import cooccurrences, train_glove

DIMENSIONS, WINDOW, EPOCHS = sized((300, 6, 10), (5, 2, 1))

RSPARSE = """
arguments <- commandArgs(trailingOnly = TRUE)
sizes <- as.integer(arguments[-1])
counts <- Matrix::readMM(arguments[1])
model <- rsparse::GloVe$new(sizes[1], x_max = 10, learning_rate = 0.05)
seconds <- system.time(model$fit_transform(counts, n_iter = sizes[2], n_threads = sizes[3]))
cat("\\n", seconds[3], seconds[1] + seconds[2])
"""


def words() -> Tokens:
    return Tokens.from_texts(tasks.load(tasks.REUTERS).texts).frequent_words(5)


def train_rsparse(file: Path) -> list[float]:
    """Wall and CPU seconds by R's own clock."""
    command = ["Rscript", "-", file, *map(str, (DIMENSIONS, EPOCHS, cpu_count()))]
    printed = subprocess.check_output(command, input=RSPARSE, text=True)
    return [float(number) for number in printed.splitlines()[-1].split()]


def train_native() -> None:
    tokens = words()
    train_glove(Tokens.from_texts(["a b"]), 2, 1, 1, 0)
    with timed():
        train_glove(tokens, DIMENSIONS, WINDOW, EPOCHS, 0)


if __name__ == "__main__":
    tasks.parser(__doc__).parse_args()
    ours = measure(train_native)
    print(f"native: {ours}")
    if has_r_package("rsparse"):
        with TemporaryDirectory() as folder:
            file = Path(folder) / "counts.mtx"
            io.mmwrite(file, cooccurrences(words(), WINDOW), symmetry="general")
            run = measure(train_rsparse, file)
        theirs = run._replace(wall=run.value[0], cpu=run.value[1])
        print(f"rsparse: {theirs}\nratio: {theirs.wall / ours.wall:.1f}")
