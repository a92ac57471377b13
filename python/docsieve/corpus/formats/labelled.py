"""Stata and SPSS data, whose codes may carry value labels, through ReadStat."""

import re

import pandas as pd

from docsieve.corpus.columns import narrowed
from docsieve.corpus.files import File
from docsieve.errors import counted
from docsieve.progress import say

_DAY = 86_400  # seconds
_STATA_START = -3653 * _DAY  # 1 January 1960, as a Unix time
_SPSS_START = -141_428 * _DAY  # 14 October 1582
_POSSIBLE = (-354_285 * _DAY, 2_932_897 * _DAY - 1)  # the years 1000 to 9999
_STATA_FORMAT = re.compile(r"%-?(?:t([cCdwmqh])|d)")
_SPSS_FORMAT = re.compile(r"([AEJS]?DATE|DATETIME|YMDHMS|WKYR|MOYR|QYR|TIME)[\d.]*")
_IN_A_YEAR = {"w": 52, "m": 12, "q": 4, "h": 2}


def read_labelled(file: File) -> pd.DataFrame:
    """The data with value labels in place of their codes, which are kept in ``attrs``."""
    import pyreadstat

    is_stata = file.suffix == ".dta"
    read = pyreadstat.read_dta if is_stata else pyreadstat.read_sav
    errors = pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError
    with file.read_as("Stata data" if is_stata else "SPSS data", *errors) as data:
        frame, about = read(data, encoding=file.encoding, disable_datetime_conversion=True)
    stored = pd.DataFrame(frame).apply(narrowed)
    table = stored.copy()
    for name, shown_as in about.original_variable_types.items():
        if not pd.api.types.is_numeric_dtype(stored[name]):
            continue
        table[name] = (_from_stata if is_stata else _from_spss)(stored[name], shown_as or "")
        if lost := stored[name].count() - table[name].count():
            say(f'{file.name}: "{name}" is left empty for {counted(lost, "impossible date")}.')
    codes = {}
    for name, labels in about.variable_value_labels.items():
        named = stored[name].astype(object).map(labels).astype("string")
        if named.notna().any():
            table[name] = named.fillna(table[name].astype("string"))
            codes[name] = {label: code for code, label in labels.items()}
    table.attrs["codes"] = codes
    return table.set_axis(range(1, len(table) + 1))


def _from_stata(numbers: pd.Series, shown_as: str) -> pd.Series:
    """Only a format's start says what is counted since 1960; the rest is display. ReadStat's
    wrapper knows a few whole formats. Months, quarters and halves are written as in Stata."""
    if not (found := _STATA_FORMAT.match(shown_as)):
        return numbers
    unit, counts = (found[1] or "d").lower(), numbers.astype(float)
    if unit in "cd":
        return _moments(_STATA_START + (counts / 1000 if unit == "c" else counts * _DAY))
    years, within = divmod(counts // 1, _IN_A_YEAR[unit])
    years = _as_text((years + 1960).where((years + 1960).between(1000, 9999)))
    if unit == "w":  # its weeks start on 1 January, whatever day that is
        starts = pd.to_datetime(years, format="%Y", errors="coerce")
        return starts + pd.to_timedelta(7 * within, unit="D")
    return years + unit + _as_text(within.where(years.notna()) + 1)


def _from_spss(numbers: pd.Series, shown_as: str) -> pd.Series:
    """Every format of a date counts seconds."""
    if not (found := _SPSS_FORMAT.fullmatch(shown_as)):
        return numbers
    if found[1] == "TIME":
        return _moments(numbers.astype(float)).dt.strftime("%H:%M:%S").astype("string")
    moments = _moments(_SPSS_START + numbers.astype(float))
    if found[1] == "MOYR":
        return _as_text(moments.dt.year) + "m" + _as_text(moments.dt.month)
    if found[1] == "QYR":
        return _as_text(moments.dt.year) + "q" + _as_text(moments.dt.quarter)
    return moments


def _moments(seconds: pd.Series) -> pd.Series:
    microseconds = (seconds.where(seconds.between(*_POSSIBLE)) * 1000).round() * 1000
    return pd.Series(microseconds.to_numpy().astype("datetime64[us]"), seconds.index)


def _as_text(numbers: pd.Series) -> pd.Series:
    return numbers.astype("Int64").astype("string")
