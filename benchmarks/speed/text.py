"""The matrix builder against quanteda, and queries on the index against pandas, on Reuters.

python -m benchmarks.speed.text
"""

import json
import subprocess
from functools import reduce
from importlib.resources import files
from operator import and_
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

import docsieve as ds
from benchmarks import tasks
from benchmarks.speed.measuring import has_r_package, measure, timed
from benchmarks.tasks import sized
from docsieve.features.text.index import Index
from docsieve.features.text.languages import stop_words
from docsieve.features.text.tokens import Tokens
from docsieve.methods.query import matches, parse

BUILDS, SEARCHES, LOOK_UPS = sized((3, 30, 3000), (1, 1, 1))

# Each query, and the regular expressions that a text must all match.
QUERIES = {
    "oil, crude, opec, barrel, petroleum": [r"\b(?:oil|crude|opec|barrel|petroleum)\b"],
    "oil*, petrol*, refiner*": [r"\b(?:oil|petrol|refiner)"],
    '"crude oil"': [r"\bcrude\s+oil\b"],
    "oil AND price*": [r"\boil\b", r"\bprice"],
}

QUANTEDA = """
arguments <- commandArgs(trailingOnly = TRUE)
source(arguments[1])
given <- jsonlite::fromJSON(arguments[2])
build <- function(x) count_features(x, as.character(seq_along(x)), given$stops, "english", TRUE, 5)
invisible(build(head(given$texts, 50)))
seconds <- system.time(for (i in seq_len(arguments[3])) cells <- build(given$texts))
cat(length(cells$counts), seconds[3], seconds[1] + seconds[2])
"""


def reuters() -> list[str]:
    return tasks.load(tasks.REUTERS).texts


def build_quanteda(given: Path) -> list[float]:
    """Non-zero cells, and wall and CPU seconds by R's own clock."""
    bridge = files("docsieve") / "rbridge" / "bridge.R"
    command = ["Rscript", "-", bridge, given, str(BUILDS)]
    return [float(n) for n in subprocess.check_output(command, input=QUANTEDA, text=True).split()]


def build_native() -> int:
    texts = reuters()
    ds.build_dfm(texts[:50])
    with timed():
        return [ds.build_dfm(texts).counts.nnz for _ in range(BUILDS)][-1]


def build_index() -> None:
    texts = reuters()
    with timed():
        Index(Tokens.from_texts(texts))


def search_index(query: str) -> int:
    index = Index(Tokens.from_texts(reuters()))
    matches(parse(query), index)
    with timed():
        return [matches(parse(query), index).sum() for _ in range(LOOK_UPS)][-1]


def search_pandas(patterns: list[str]) -> int:
    # Arrow's strings, lowered beforehand, are the quickest that pandas offers.
    texts = pd.Series(reuters(), dtype="string[pyarrow]").str.lower()
    with timed():
        return [reduce(and_, map(texts.str.contains, patterns)).sum() for _ in range(SEARCHES)][-1]


if __name__ == "__main__":
    tasks.parser(__doc__).parse_args()
    ours = measure(build_native)
    print(f"{BUILDS} matrices, native: {ours.value:,} cells, {ours}")
    if has_r_package("quanteda"):
        with TemporaryDirectory() as folder:
            given = Path(folder) / "given.json"
            given.write_text(json.dumps({"texts": reuters(), "stops": sorted(stop_words("en"))}))
            run = measure(build_quanteda, given)
        cells, wall, cpu = run.value
        print(f"  quanteda: {cells:,.0f} cells, {run._replace(wall=wall, cpu=cpu)}")
        print(f"  ratio {wall / ours.wall:.1f}, by CPU time {cpu / ours.cpu:.1f}")
    print(f"The index, built once: {measure(build_index)}")
    for query, patterns in QUERIES.items():
        theirs, ours = measure(search_pandas, patterns), measure(search_index, query)
        print(f"{query}: ratio {theirs.cpu / SEARCHES / (ours.cpu / LOOK_UPS):.1f}")
        for name, run, n_times in (("pandas", theirs, SEARCHES), ("index", ours, LOOK_UPS)):
            each = f"{1000 * run.cpu / n_times:.2f} ms of CPU"
            print(f"  {name}: {run.value:,} documents, {each}, {run.megabytes:,.0f} MB")
