"""Prevalence and contrasts in words, and as tables for people."""

import pandas as pd

from docsieve.errors import InputError

HOW_TO_READ = (
    "The line or dot is the corrected share, and diamonds are the share as retrieved. The pale "
    "band needs no model, and holds even where the learner is blind to a group. The dark band is "
    "the model's, and holds only where it is not."
)


def sentence(contrast: pd.DataFrame, about: str | None = None) -> str:
    """`Audit.contrast` as a sentence for a paper, or one for each subject.

    Whatever limits it follows, such as an unfinished audit or an earlier meaning of the codebook.

    Parameters
    ----------
    about : the subject in your own words, such as ``"floods"``.

    Examples
    --------
    >>> row = dict(first="Lab", second="Con", n_first=900, n_second=800, as_retrieved=0.01)
    >>> print(sentence(pd.DataFrame([row | dict(estimate=0.03, low=0.012, high=0.05)]), "tax"))
    ... # doctest: +NORMALIZE_WHITESPACE
    The share of documents about tax was an estimated 3.0 percentage points higher for Lab
    (n = 900) than for Con (n = 800), corrected for retrieval errors (95% interval for the
    difference: 1.2 to 5.0; uncorrected: 1.0).
    """
    if not isinstance(contrast, pd.DataFrame) or "n_first" not in contrast:
        raise InputError("A sentence is made of a contrast.", "Get one from {contrast()}.")
    sentences = [_sentence(row, about or row.get("subject")) for _, row in contrast.iterrows()]
    return " ".join([*sentences, *contrast.attrs.get("caveats", [])])


def _sentence(row: pd.Series, about: str | None) -> str:
    share = f"share of documents about {about}" if about else "share of relevant documents"
    first, second = (
        f"{'' if _is_time(row) else 'for '}{row[side]} (n = {row[f'n_{side}']:,})"
        for side in ("first", "second")
    )
    interval = f"{_points(row['low'])} to {_points(row['high'])}"
    if pd.isna(row["estimate"]):
        return (
            f"The {share} {first} less that {second} lies within {interval} percentage points "
            "(95% interval; the audit is unfinished)."
        )
    figures = (
        f"corrected for retrieval errors (95% interval for the difference: {interval}; "
        f"uncorrected: {_points(row['as_retrieved'])})."
    )
    if row["low"] <= 0 <= row["high"]:
        return (
            f"The {share} {first} was not clearly different from that {second}: an estimated "
            f"{_points(row['estimate'])} percentage points, {figures}"
        )
    direction = "higher" if row["estimate"] > 0 else "lower"
    return (
        f"The {share} was an estimated {_points(abs(row['estimate']))} percentage points "
        f"{direction} {first} than {second}, {figures}"
    )


def _is_time(row: pd.Series) -> bool:
    return row["first"] == f"from {row['second'].removeprefix('before ')} on"


def _points(share: float) -> str:
    """Percentage points, with a second decimal where one would round a figure away."""
    return f"{100 * share:z.{2 if 0 < abs(share) < 0.001 else 1}f}"


def group_names(prevalence: pd.DataFrame) -> pd.Series:
    """The groups as text."""
    return prevalence["group"].astype("string").fillna("(missing)")


def prevalence_table(prevalence: pd.DataFrame) -> pd.DataFrame:
    """`Audit.prevalence` in percent."""
    counts = _cells(prevalence, "{:,.0f} ({:,.0f} to {:,.0f})", "n_relevant", "n_low", "n_high")
    columns = {
        "Group": group_names(prevalence),
        "Documents": prevalence["n_documents"],
        "Audited": prevalence["n_audited"],
        **_shares(prevalence),
        "Relevant": counts,
    }
    return _by_subject(prevalence, columns)


def contrast_table(contrast: pd.DataFrame) -> pd.DataFrame:
    """`Audit.contrast` in percentage points."""
    sides = {"First": contrast["first"], "Less second": contrast["second"]}
    return _by_subject(contrast, sides | _shares(contrast))


def _shares(found: pd.DataFrame) -> dict[str, pd.Series]:
    by_model = _cells(found, "{:.1%} to {:.1%}", "model_low", "model_high")
    return {
        "As retrieved": _cells(found, "{:.1%}", "as_retrieved"),
        "Estimate": _cells(found, "{:.1%}", "estimate"),
        "95% interval": _cells(found, "{:.1%} to {:.1%}", "low", "high"),
        "By the model": by_model.mask(found["contradicted"], by_model + ", contradicted"),
    }


def _cells(found: pd.DataFrame, form: str, *names: str) -> pd.Series:
    rows = found[list(names)].to_numpy(float)
    cells = ["–" if pd.isna(row).any() else form.format(*row) for row in rows]
    return pd.Series(cells, found.index)


def _by_subject(found: pd.DataFrame, columns: dict[str, pd.Series]) -> pd.DataFrame:
    subject = {"Subject": found["subject"]} if "subject" in found else {}
    return pd.DataFrame(subject | columns)
