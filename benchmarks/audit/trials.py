"""One simulated audit with its check, and how such trials are run, judged and shown."""

import argparse
import hashlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.stats import norm

import docsieve.stats.audit
from benchmarks import tasks
from benchmarks.audit.learners import Trained
from benchmarks.subjects import Subject, first_readings
from docsieve.stats.audit import checking
from docsieve.stats.audit.design import design
from docsieve.stats.audit.sample import Sample

SIZE = tasks.sized(400, 60)
N_LEARNERS = tasks.sized(3, 1)
Z = norm.ppf(0.975)

Rows = Iterable[dict[str, object]]


def audit(
    subject: Subject,
    learner: Trained,
    random: np.random.Generator,
    standard: str = "coder",
    slips: float = 0.0,
    first: pd.DataFrame | None = None,
    extension: int = 0,
) -> tuple[Sample, int]:
    """An audit that is checked by the ``standard``, and the number of readings in its check.

    An ``adjudicator`` gives the true label. A ``majority`` is of up to five real readings. A
    ``coder`` alone is simulated, and reverses the share ``slips`` of their readings at random.
    The ``extension`` is drawn for a follow-up question.
    """
    unknown = np.isnan(learner.label)
    tiers = np.where(learner.learner, 2, learner.keywords)
    plan = design(unknown, learner.probability, tiers, SIZE, random)
    first = first_readings(subject, slips, random) if first is None else first
    answers = np.where(unknown, first["answer"], learner.label)
    flags = np.array([learner.learner, learner.keywords])
    drawn = plan.for_question(learner.probability * unknown).draw(extension, plan.draw(SIZE))
    sample = Sample.read_once(plan.strata, drawn, learner.probability, flags, answers)
    coders = np.where(unknown, first["coder"].astype(str), learner.coder)
    numbers = pd.factorize(np.where(sample.read, coders, coders[sample.read][0]))[0]
    sample = replace(sample, coder=numbers)

    n_checks = checking.check_size(SIZE + extension, 1, alone=standard == "coder")
    worth = checking.importance([sample], [sample.read])
    checked = ~np.isnan(checking.draw_check(worth, n_checks, random.random(len(sample))))
    truth, rows = subject.documents["truth"].to_numpy(), random.permutation(np.flatnonzero(checked))
    if standard == "adjudicator":
        return replace(sample, ruling=np.where(checked, truth, np.nan)), len(rows)
    if standard == "coder":
        further = truth[rows, None] ^ (random.random((len(rows), 2)) < slips)
        return _reread(sample, rows, further, panel=1)
    others = subject.readings[subject.readings["row"].isin(rows)].sample(
        frac=1, random_state=random
    )
    others = others[others["coder"].astype(str) != coders[others["row"]]]
    others = others.assign(turn=others.groupby("row").cumcount())
    further = others.pivot(index="row", columns="turn", values="answer").reindex(rows)
    return _reread(sample, rows, further.to_numpy(float)[:, :4], checking.LARGEST_PANEL)


def _reread(
    sample: Sample, rows: np.ndarray, further: np.ndarray, panel: int
) -> tuple[Sample, int]:
    """Take the ``further`` answers for each row in turn, as they are due. NaN is "unsure"."""
    n_taken = np.zeros(len(rows), int)
    for _ in range(3):
        taken = np.arange(further.shape[1]) < n_taken[:, None]
        yes = sample.yes[rows] + (taken & (further == 1)).sum(axis=1)
        no = sample.no[rows] + (taken & (further == 0)).sum(axis=1)
        unsure = 1 + n_taken - yes - no
        n_taken += checking.readings_due(yes, no, unsure, sample.probability[rows], panel)
    read = replace(sample, yes=sample.yes.copy(), no=sample.no.copy(), ruling=sample.ruling.copy())
    read.ruling[rows] = checking.majority(yes, no, unsure, panel)
    is_open = np.isnan(read.ruling[rows])
    read.yes[rows[is_open]], read.no[rows[is_open]] = yes[is_open], no[is_open]
    return read, int(n_taken.sum())


def judged(figure: dict[str, float], truth: float) -> dict[str, float]:
    """Whether the interval covers the truth, its width, and the estimate's error."""
    low, high = figure["low"] - 1e-12, figure["high"] + 1e-12
    covers = np.nan if np.isnan(low) else float(low <= truth <= high)
    return {"coverage": covers, "width": high - low, "error": figure["estimate"] - truth}


def beside(ours: dict[str, float], rival: dict[str, float], truth: float) -> dict[str, float]:
    """Both intervals `judged`, and whether each has ``found`` the figure to differ from zero."""
    row = {}
    for prefix, figure in (("", ours), ("random ", rival)):
        own = judged(figure, truth) | {"found": float(figure["low"] * figure["high"] > 1e-12)}
        row |= {prefix + key: value for key, value in own.items()}
    return row


def by_subject(rows: pd.DataFrame) -> pd.DataFrame:
    """The means of rows from `beside`, with the root mean squared error."""
    errors = ["error", "random error"]
    table = rows.drop(columns="seed").assign(**rows[errors] ** 2).groupby("name", sort=False).mean()
    table[errors] **= 0.5
    return table.assign(**{"width ratio": table["width"] / table["random width"]})


def wilson(n_yes: float, n: float) -> dict[str, float]:
    """Random coding's share. A group of which nothing was read may have any."""
    centre = (n_yes + Z**2 / 2) / (n + Z**2)
    reach = Z * np.sqrt(n_yes * (n - n_yes) / max(n, 1) + Z**2 / 4) / (n + Z**2)
    return {"estimate": n_yes / max(n, 1), "low": centre - reach, "high": centre + reach}


def newcombe(first: dict[str, float], second: dict[str, float]) -> dict[str, float]:
    """Random coding's difference between two `wilson` shares."""
    difference = first["estimate"] - second["estimate"]
    down = np.hypot(first["estimate"] - first["low"], second["high"] - second["estimate"])
    up = np.hypot(first["high"] - first["estimate"], second["estimate"] - second["low"])
    return {"estimate": difference, "low": difference - down, "high": difference + up}


def parser(description: str | None, names: Sequence[str], audits: int) -> argparse.ArgumentParser:
    """The options that the audit's benchmarks share."""
    options = tasks.parser(description)
    options.add_argument("names", nargs="*", default=tasks.sized(list(names), [tasks.TOY]))
    options.add_argument("--audits", type=int, default=tasks.sized(audits, 1), help="for a learner")
    options.add_argument("--jobs", type=int, default=1)
    return options


def run(
    trial: Callable[..., Rows], cells: Sequence[dict[str, object]], options: argparse.Namespace
) -> pd.DataFrame:
    """Each cell's trials with each learner, as rows. A stopped run of the same code resumes.

    ``trial`` takes the cell's items, the learner's ``seed``, and a generator ``random``.
    """
    folders = Path(docsieve.stats.audit.__file__).parent, Path(__file__).parent
    code = b"".join(file.read_bytes() for one in folders for file in sorted(one.glob("*.py")))
    kept = tasks.out() / f"trials-{hashlib.sha256(code).hexdigest()[:8]}"
    kept.mkdir(exist_ok=True)
    tables = Parallel(options.jobs)(
        delayed(_trials)(trial, cell | {"seed": seed}, options.audits, kept)
        for cell in cells
        for seed in range(N_LEARNERS)
    )
    return pd.concat(tables, ignore_index=True)


def _trials(trial: Callable[..., Rows], cell: dict, n_audits: int, kept: Path) -> pd.DataFrame:
    name = "-".join(map(str, [trial.__name__, *cell.values(), n_audits])).replace(":", "-")
    file = kept / f"{name}.parquet"
    if not file.exists():
        randoms = (np.random.default_rng([cell["seed"], audit]) for audit in range(n_audits))
        rows = [row for random in randoms for row in trial(**cell, random=random)]
        pd.DataFrame(rows).assign(**cell).to_parquet(file)
    return pd.read_parquet(file)


def show(title: str, table: pd.DataFrame) -> None:
    """Print a table, with its means."""
    means = table.mean().to_frame("mean").T
    print(f"\n{title}\n{pd.concat([table, means]).round(3).to_string()}", flush=True)
