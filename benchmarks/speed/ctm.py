"""The native correlated topic model against stm, both to convergence from their spectral starts.

python -m benchmarks.speed.ctm dfm.mtx.gz 30

The file is a Matrix Market matrix of counts, documents by terms, with no empty row or column, and
the number is K.
Only the fit is timed: not loading, nor numba's compilation, which is kept after the first use.
"""

import os
import subprocess

from scipy import io

import docsieve as ds
from benchmarks import tasks
from benchmarks.speed.measuring import has_r_package, measure, timed
from benchmarks.tasks import TOY, sized

THREAD_LIMITS = ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OMP_NUM_THREADS")

STM = """
arguments <- commandArgs(trailingOnly = TRUE)
counts <- Matrix::readMM(gzfile(arguments[1]))
documents <- lapply(split(seq_along(counts@i), counts@i), function(cells) {
  rbind(counts@j[cells] + 1L, as.integer(counts@x[cells]))
})
vocabulary <- as.character(seq_len(ncol(counts)))
invisible(loadNamespace("stm"))
seconds <- system.time(
  model <- stm::stm(documents, vocabulary, as.integer(arguments[2]), verbose = FALSE)
)
bounds <- model$convergence$bound
cat(length(bounds), bounds[length(bounds)] / sum(counts@x), seconds[3], seconds[1] + seconds[2])
"""


def fit_stm(path: str, n_topics: int) -> list[float]:
    """Iterations, bound per token, and wall and CPU seconds by R's own clock."""
    # stm multiplies many tiny matrices, and BLAS threads only slow it.
    one_thread = os.environ | dict.fromkeys(THREAD_LIMITS, "1")
    command = ["Rscript", "-", path, str(n_topics)]
    printed = subprocess.check_output(command, input=STM, text=True, env=one_thread)
    return [float(number) for number in printed.split()]


def fit_native(path: str, n_topics: int) -> list[float]:
    """Iterations and bound per token."""
    counts = io.mmread(path, spmatrix=False).tocsr()
    ds.Ctm(3, max_iterations=3).fit(counts[:50])
    with timed():
        model = ds.Ctm(n_topics).fit(counts)
    return [model.n_iter_, model.bound_per_token_]


def toy_matrix() -> str:
    file = tasks.out() / "counts.mtx"
    io.mmwrite(file, ds.build_dfm(tasks.load(TOY)).counts)
    return str(file)


if __name__ == "__main__":
    parser = tasks.parser(__doc__)
    parser.add_argument("matrix", nargs=sized(None, "?"))
    parser.add_argument("n_topics", nargs=sized(None, "?"), type=int, default=3)
    asked = parser.parse_args()
    task = asked.matrix or toy_matrix(), asked.n_topics
    native = measure(fit_native, *task)
    steps, bound = native.value
    print(f"native: {steps} iterations, bound per token {bound:.4f}, {native}", flush=True)
    if has_r_package("stm"):
        run = measure(fit_stm, *task)
        steps, stm_bound, wall, cpu = run.value
        stm = run._replace(wall=wall, cpu=cpu)
        print(f"stm: {steps:.0f} iterations, bound per token {stm_bound:.4f}, {stm}")
        print(f"bound above stm's by {1 - bound / stm_bound:.2%}")
        # On an idle machine stm's wall time is its CPU time; on a busy one it also counts waiting.
        print(f"stm's CPU time over native wall time: {stm.cpu / native.wall:.1f}")
        print(f"stm's CPU time over native CPU time: {stm.cpu / native.cpu:.1f}")
