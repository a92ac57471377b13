"""Study 2 (Büyüköz 2020) from movie to customer reviews, with the networks cut to fit two cores.

python data-raw/study2.py

The study goes to data-raw/out, and a stopped run resumes.
"""

from pathlib import Path

import docsieve as ds

OUT = Path(__file__).parent / "out" / "mr-cr"
CUTS = {
    "nb,svm,hybrid": {},
    "distilbert-frozen-ffnn,bert-frozen-ffnn": {"seeds": 3, "trials": 3, "epochs": 5},
    "distilbert-frozen-bilstm": {"seeds": 1, "trials": 1, "epochs": 1, "units": 128},
    "distilbert-finetuned-ffnn,bert-finetuned-ffnn": {"seeds": 1, "trials": 1, "epochs": 1},
}

if __name__ == "__main__":
    movies, products = ds.datasets.load("mr"), ds.datasets.load("cr")
    for models, cut in CUTS.items():
        results = ds.transfer(movies, products, models, preset="paper", out=OUT, **cut)
    print(results)
