from datetime import date

import pandas as pd
import pytest
from auditing import census, notes

import docsieve as ds
from docsieve.corpus.columns import typed
from docsieve.errors import InputError
from docsieve.progress import Watcher, watched
from docsieve.project.audit.groups import FIRST, groups_of, sides_of


def named(*values, dtype=None):
    groups = groups_of(pd.Series(values, name="by", dtype=dtype), None, None)
    return [None if pd.isna(name) else name for name in groups.names[groups.codes]]


def test_spellings_are_one_group_under_the_commonest_with_a_note():
    with watched(watcher := Watcher()):
        assert named("spd", "SPD", "ＳＰＤ", "SPD", " SPD\u00a0", "S P D\u200b") == ["SPD"] * 6
    assert '"SPD" = ' in watcher.notes[0]
    different = ["3.1", "3.10", "007", "7", "1 2", "12", "Peña", "Pena", "None", "Na"]
    with watched(watcher := Watcher()):
        assert named(*different, "None.") == [*different, "None."]
    assert '"None" and "None.", "Pena" and "Peña"' in watcher.notes[0]


def test_na_is_missing_except_among_the_codes_of_places():
    assert named("Lab", "NA", " ", None) == ["Lab", None, None, None]
    assert named("NY", "CA", "NA") == ["NY", "CA", None]
    assert named("ZA", "BW", "NA") == ["ZA", "BW", "NA"]


def test_a_factor_keeps_its_order():
    values = pd.Series(pd.Categorical(["high", "low", "Low", "low"], ["low", "Low", "high"]))
    assert groups_of(values, None, None).names.tolist() == ["low", "high"]


def test_any_number_of_groups_and_whether_they_are_periods():
    groups = groups_of(pd.Series([f"Speaker {n}" for n in range(3000)]), None, None)
    assert (len(groups.names), groups.are_periods) == (3000, False)
    assert groups_of(pd.Series(["2002-03-04"]), None, None).are_periods


def test_a_number_does_not_choose_between_codes():
    codes = pd.Series(["3.1", "3.10", "4"], name="code")
    assert (sides_of(codes, "3.10", 4.0).codes == FIRST).tolist() == [False, True, False]
    with pytest.raises(InputError, match=r"3\.1 or 3\.10"):
        sides_of(codes, 3.1)


def test_text_becomes_numbers_only_where_nothing_is_lost():
    for cells in (["007", "12"], ["1e3", "2"], ["3.1", "3.10"], ["12345678901234567891", "1"]):
        assert typed(pd.Series(cells, dtype="string")).tolist() == cells
    for cells in (["1.50", "2.25"], ["1e-04", "0.5"], ["2010.0", " 2011"]):
        assert typed(pd.Series(cells, dtype="string")).tolist() == list(map(float, cells))


def test_every_result_has_the_same_groups(tmp_path):
    party = ["Green", "green ", "Green", "GREEN", "Red", "Red", "red", "NA"] * 3
    texts = [f"{'flood' if n % 8 < 3 else 'sun'} news {n}" for n in range(24)]
    frame = pd.DataFrame({"text": texts, "party": party, "month": [202101, 202102] * 12})
    corpus = ds.Corpus.from_pandas(frame)
    unaudited = ds.Project.create(tmp_path / "other", corpus, "flood", encoder="none")
    assert len(unaudited.browse(where={"party": "ｇreen"})) == 12
    audit = census(tmp_path / "audited", corpus).audit()
    shares = audit.prevalence("party", retrieval="keywords")
    assert shares["group"].dropna().tolist() == ["Green", "Red"]
    assert shares["n_documents"].tolist() == [12, 9, 3]
    assert audit.contrast("party", "GREEN", retrieval="keywords")["estimate"][0] == 0.75
    assert set(audit.selection_bias("party", "keywords")["group"]) == {"Green", "Red", "(missing)"}
    by_month = audit.selection_bias("month", "keywords", period="month")
    assert {"2021-01-01", "2021-02-01"} <= set(by_month["group"])


MONTHS = [date(2021, 3, 1), date(2021, 4, 1)]


@pytest.mark.parametrize(
    ("name", "by", "period", "expected"),
    [
        ("dates-time-with-dot.csv", "date", "month", MONTHS),
        ("dates-half-converted.xlsx", "date", "month", "half converted"),
        ("stata-date-display-format.dta", "date", "month", MONTHS),
        ("stata-month-and-clock.dta", "stamp", "month", MONTHS),
        ("stata-month-and-clock.dta", "month", "month", MONTHS),
        ("dates-day-and-month-only.csv", "date", "year", "no clear year"),
        ("parliament-sessions.csv", "session", None, ["2008-09", "2009-10", "2010-12", "2012-13"]),
        ("gdelt-and-manifesto-dates.csv", "DATE", "month", MONTHS),
        ("gdelt-and-manifesto-dates.csv", "election", "month", MONTHS),
        ("party-spellings.csv", "party", None, ["Con", "Lab"]),
    ],
)
def test_outside_files(data, tmp_path, name, by, period, expected):
    audit = census(tmp_path, ds.read_corpus(data.parent / "inputs" / name)).audit()
    if isinstance(expected, str):
        with pytest.raises(InputError, match=expected):
            audit.prevalence(by, period, "keywords")
        return
    shares = audit.prevalence(by, period, "keywords")
    assert shares["group"].tolist() == expected
    assert set(shares["n_documents"]) == {24 // len(expected)}
    halves = shares["estimate"].to_numpy().reshape(2, -1).mean(axis=1)
    assert halves == pytest.approx([2 / 12, 10 / 12])


@pytest.mark.parametrize(
    ("name", "contrast"),
    [
        ("dates-time-with-dot.csv", {"by": "date", "at": "2021-04-01", "date_order": "dmy"}),
        ("party-spellings.csv", {"by": "party", "first": "Lab"}),
    ],
)
def test_contrasts_of_outside_files(data, tmp_path, name, contrast):
    audit = census(tmp_path, ds.read_corpus(data.parent / "inputs" / name)).audit()
    found = audit.contrast(**contrast).iloc[0]
    assert (found["n_first"], found["n_second"]) == (12, 12)
    assert found["estimate"] == pytest.approx(8 / 12)


def test_outside_codes_that_are_one_number(data, tmp_path):
    project = census(tmp_path, ds.read_corpus(data.parent / "inputs/codes-3.1-and-3.10.csv"))
    shares = project.audit().prevalence("code").set_index("group")["estimate"]
    assert shares.to_dict() == pytest.approx({"3.1": 2 / 12, "3.10": 10 / 12})


@pytest.mark.parametrize(("weights", "share"), [(None, 0.5), ("weight", 0.75)])
def test_an_outside_survey_with_blanks_and_weights(data, tmp_path, weights, share):
    project = census(tmp_path, ds.read_corpus(data.parent / "inputs/survey-blanks-and-weights.csv"))
    shares = project.audit().prevalence("mode", weights=weights)
    assert shares["estimate"].tolist() == pytest.approx([share, share])
    assert shares[["n_documents", "n_relevant"]].to_numpy().tolist() == [[6, 3], [12, 6]]
    found = project.audit().contrast("mode", "web", "phone", weights=weights).iloc[0]
    assert (found["estimate"], found["p_value"]) == pytest.approx((0, 1))
    assert notes(project)["empty_texts"].fields["n_documents"] == 6


def test_an_outside_file_with_an_impossible_date(data):
    with watched(watcher := Watcher()):
        assert len(ds.read_corpus(data.parent / "inputs/spss-one-impossible-date.sav")) == 24
    assert any("1 impossible date" in note for note in watcher.notes)
