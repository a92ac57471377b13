"""Findings in words, and as tables for people."""

import pandas as pd

from docsieve.errors import InputError
from docsieve.project.state.questions import MEAN
from docsieve.project.state.settings import FIRST_SUBJECT

HOW_TO_READ = (
    "The line or dot is the corrected share, and the band is its 95% interval. Diamonds are the "
    "share as retrieved."
)
HOW_TO_READ_ANSWERS = (
    "The bars are each answer's corrected share of the relevant documents. The dots are the same "
    "shares with their 95% intervals, and n counts the documents with an answer."
)
_REGRESSIONS = {"logit": "logistic regression", "linear": "linear regression"}
_ESTIMATED = "These are estimates with 95% intervals, corrected for retrieval errors."
_INTERCEPTS = ("Intercept", "(Intercept)")  # the second is R's


def sentence(contrast: pd.DataFrame, about: str | None = None) -> str:
    """A contrast, a regression or a question's answers in words for a paper, for each subject.

    Parameters
    ----------
    contrast : pandas.DataFrame
        From `Audit.contrast`, `Audit.regression` or `Audit.answers`.
    about : str, optional
        The subject in your own words, such as ``"floods"``. By default its name.

    Returns
    -------
    str
        The finding with its interval and p-value; for a clear difference, how large a blind spot
        would overturn it; whose judgement is the standard; and whatever else limits it, such as
        an unfinished audit.

    Examples
    --------
    >>> row = dict(first="Lab", second="Con", n_first=900, n_second=800, as_retrieved=0.01)
    >>> row |= dict(estimate=0.03, low=0.012, high=0.05, p_value=0.004)
    >>> print(sentence(pd.DataFrame([row | dict(blind_spot=24, blind_spot_limit=15)]), "tax"))
    ... # doctest: +NORMALIZE_WHITESPACE
    The share of documents about tax was an estimated 3.0 percentage points higher for Lab
    (n = 900) than for Con (n = 800), corrected for retrieval errors (95% interval for the
    difference: 1.2 to 5.0; p = 0.004; uncorrected: 1.0). To erase it, the classifier would have
    to be blind to 24 further relevant documents for Con; the random sample alone leaves room for
    15, which rules that out.
    """
    kinds = {"n_first": _of_contrast, "n_answered": _of_answers, "term": _of_regression}
    if not isinstance(contrast, pd.DataFrame) or not set(kinds) & set(contrast):
        cause = "A sentence is made of a contrast or a regression, or of a question's answers."
        raise InputError(cause, "Get one from {contrast()}, {regression()} or {answers()}.")
    in_words = next(own for column, own in kinds.items() if column in contrast)
    sentences = [in_words(rows, about or name) for name, rows in by_subject(contrast).items()]
    return " ".join([*sentences, *contrast.attrs.get("caveats", [])])


def with_subject(result: pd.DataFrame) -> pd.DataFrame:
    """A result with a column ``subject``, which it lacks when it is about only one."""
    if "subject" in result or "subject" not in result.attrs:
        return result
    return result.assign(subject=result.attrs["subject"])[["subject", *result.columns]]


def by_subject(result: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Each subject's rows, by its name, which is empty if the user gave it none."""
    named = with_subject(result)
    if "subject" not in named:
        return {"": result}
    parts = dict(list(named.groupby("subject", sort=False)))
    return {"": result} if list(parts) == [FIRST_SUBJECT] else parts


def documents_about(subject: str) -> str:
    """The relevant documents, by their subject if it has a name."""
    return f"documents about {subject}" if subject else "relevant documents"


def _of_contrast(rows: pd.DataFrame, about: str) -> str:
    return " ".join(_difference(row, about) for _, row in rows.iterrows())


def _of_answers(rows: pd.DataFrame, about: str) -> str:
    to = f" to “{rows.attrs['question']}”" if "question" in rows.attrs else ""
    sentences = []
    for group, own in rows.groupby(group_names(rows), sort=False):
        where = "" if rows["group"].eq("all").fillna(False).all() else f" for {group}"
        among = f"Among the {documents_about(about)}{where}"
        if own["estimate"].isna().all():
            sentences.append(f"{among}, too few have an answer{to} for an estimate.")
            continue
        figures = _estimates(own)["Estimate"] + " (" + _estimates(own)["95% interval"] + ")"
        found = in_prose([f"“{a}” for {b}" for a, b in zip(own["answer"], figures, strict=True)])
        found = (
            f"mean answer{to} was {figures.iloc[0]}" if is_mean(own) else f"answer{to} was {found}"
        )
        sentences.append(f"{among} (n = {own['n_answered'].iloc[0]:,} answered), the {found}.")
    return " ".join([*sentences, _ESTIMATED])


def is_mean(result: pd.DataFrame) -> bool:
    """Whether it is of an ordered question's mean, and not of shares."""
    return "answer" in result and bool((result["answer"] == MEAN).all())


def measured(row: pd.Series, about: str) -> str:
    """What a contrast's row compares, to follow "the"."""
    if pd.isna(row.get("question")):
        return f"share of {documents_about(about)}"
    if row["answer"] == MEAN:
        return f"mean answer to “{row['question']}” among {documents_about(about)}"
    return (
        f"share of “{row['answer']}” answers to “{row['question']}” among {documents_about(about)}"
    )


def _difference(row: pd.Series, about: str) -> str:
    what, of_answers = measured(row, about), pd.notna(row.get("question"))
    first, second = (f"{_side(row, own)} (n = {row[f'n_{own}']:,})" for own in ("first", "second"))
    if pd.isna(row["estimate"]):
        return f"The {what} {first} cannot yet be compared with that {second}."
    size, unit = _points, "percentage points"
    if of_answers and row["answer"] == MEAN:
        size, unit = "{:z.2f}".format, "scale points"
    uncorrected = "" if of_answers else f"; uncorrected: {size(row['as_retrieved'])}"
    figures = (
        "corrected for retrieval errors (95% interval for the difference: "
        f"{size(row['low'])} to {size(row['high'])}; {_p(row['p_value'])}{uncorrected})."
    )
    if row["low"] <= 0 <= row["high"]:
        return (
            f"The {what} {first} was not clearly different from that {second}: an estimated "
            f"{size(row['estimate'])} {unit}, {figures}"
        )
    direction = "higher" if row["estimate"] > 0 else "lower"
    found = (
        f"The {what} was an estimated {size(abs(row['estimate']))} {unit} "
        f"{direction} {first} than {second}, {figures}"
    )
    return found if of_answers else f"{found} {_blind_spot(row)}"


def _blind_spot(row: pd.Series) -> str:
    needed, limit = round(row["blind_spot"]), round(row["blind_spot_limit"])
    lower = _side(row, "second" if row["estimate"] > 0 else "first")
    verdict = "which rules that out" if limit < needed else "and so cannot rule that out"
    return (
        f"To erase it, the classifier would have to be blind to {needed:,} further relevant "
        f"document{'s' * (needed != 1)} {lower}; the random sample alone leaves room for "
        f"{limit:,}, {verdict}."
    )


def _side(row: pd.Series, side: str) -> str:
    is_time = row["first"] == f"from {str(row['second']).removeprefix('before ')} on"
    return row[side] if is_time else f"for {row[side]}"


def kind_of_regression(regression: pd.DataFrame, about: str = "") -> str:
    """Such as "logistic regression on 5,000 documents (outcome: relevant)", and the subject."""
    attrs, meaning = regression.attrs, about and f", with relevant meaning about {about}"
    kind = _REGRESSIONS.get(attrs.get("model"), "regression")
    if "question" in attrs and "n" in attrs:
        kind, meaning = f"{kind} on an estimated {attrs['n']:,} {documents_about(about)}", ""
    elif attrs.get("n"):
        kind += f" on {attrs['n']:,} documents"
    return kind + (f" (outcome: {attrs['outcome']})" if "outcome" in attrs else "") + meaning


def without_intercept(regression: pd.DataFrame) -> pd.DataFrame:
    """The other terms, if there are any."""
    others = regression[~regression["term"].isin(_INTERCEPTS)]
    return others if len(others) else regression


def _of_regression(rows: pd.DataFrame, about: str) -> str:
    terms = [
        f"{_number(row.estimate)} for {row.term} (95% interval: {_number(row.low)} to "
        f"{_number(row.high)}; {_p(row.p_value)})"
        for row in without_intercept(rows).itertuples()
    ]
    return (
        f"In a {kind_of_regression(rows, about)}, corrected for retrieval errors, the "
        f"coefficient was {in_prose(terms)}."
    )


def in_prose(names: list[str]) -> str:
    """A list as a sentence has it.

    >>> in_prose(["ab", "cd", "ef"])
    'ab, cd and ef'
    """
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def _points(share: float) -> str:
    """Percentage points, with a second decimal where one would round a figure away."""
    return f"{100 * share:z.{2 if 0 < abs(share) < 0.001 else 1}f}"


def _number(value: float) -> str:
    """Three decimals, or two digits where those would round it away."""
    return f"{value:.2g}" if 0 < abs(value) < 0.01 else f"{value:z,.3f}"


def _p_value(value: float) -> str:
    return "< 0.001" if value < 0.001 else f"{value:.3f}"


def _p(value: float) -> str:
    return f"p = {_p_value(value)}".replace("= <", "<")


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
    return _beside_subject(prevalence, columns)


def contrast_table(contrast: pd.DataFrame) -> pd.DataFrame:
    """`Audit.contrast` in percentage points, unless it is of a mean."""
    sides = {"First": contrast["first"], "Less second": contrast["second"]}
    if "answer" in contrast:
        figures = {"Answer": contrast["answer"], **_estimates(contrast)}
    else:
        figures = _shares(contrast)
    return _beside_subject(contrast, sides | figures | _p_values(contrast))


def answers_table(answers: pd.DataFrame) -> pd.DataFrame:
    """`Audit.answers` in percent, unless it is of a mean."""
    names = {"Group": group_names(answers), "Answer": answers["answer"].astype(str)}
    return pd.DataFrame(names | _estimates(answers) | {"Answered": answers["n_answered"]})


def regression_table(regression: pd.DataFrame) -> pd.DataFrame:
    """`Audit.regression` with rounded figures."""
    numbers = regression[["estimate", "se", "low", "high"]].map(_number)
    columns = {
        "Term": regression["term"],
        "Estimate": numbers["estimate"],
        "SE": numbers["se"],
        "95% interval": numbers["low"] + " to " + numbers["high"],
    }
    return _beside_subject(regression, columns | _p_values(regression))


def plan_table(plan: pd.DataFrame) -> pd.DataFrame:
    """`docsieve.plan` with rounded figures."""
    counts = ("labels", "audit", "checks", "readings")
    columns = {
        "Method": plan["method"],
        **{name.title(): _cells(plan, "{:,.0f}", name) for name in counts},
        "Hours": _cells(plan, "{:,.1f}", "hours"),
    }
    return _beside_subject(plan, columns)


def _shares(found: pd.DataFrame) -> dict[str, pd.Series]:
    return {"As retrieved": _cells(found, "{:z.1%}", "as_retrieved"), **_estimates(found)}


def _estimates(found: pd.DataFrame) -> dict[str, pd.Series]:
    form = "{:z.2f}" if is_mean(found) else "{:z.1%}"
    return {
        "Estimate": _cells(found, form, "estimate"),
        "95% interval": _cells(found, f"{form} to {form}", "low", "high"),
    }


def _p_values(found: pd.DataFrame) -> dict[str, pd.Series]:
    return {"p": found["p_value"].map(_p_value).mask(found["p_value"].isna(), "–")}


def _cells(found: pd.DataFrame, form: str, *names: str) -> pd.Series:
    rows = found[list(names)].astype(float).to_numpy()
    cells = ["–" if pd.isna(row).any() else form.format(*row) for row in rows]
    return pd.Series(cells, found.index)


def _beside_subject(found: pd.DataFrame, columns: dict[str, pd.Series]) -> pd.DataFrame:
    subject = {"Subject": found["subject"]} if "subject" in found else {}
    return pd.DataFrame(subject | columns)
