from datetime import date

import pandas as pd
import pyreadstat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import docsieve as ds
from docsieve.corpus.dates import holds_dates, read_dates, read_day
from docsieve.errors import InputError
from docsieve.progress import Watcher, watched
from docsieve.rhost.values import TAG, to_r


def days(*values, order=None):
    first = read_dates(pd.Series(values, name="date"), order).first
    return [None if pd.isna(day) else day.date().isoformat() for day in first]


FORMS = {
    "01-Jan-96": "1996-01-01",
    "01-Jan-66": "1966-01-01",
    "26-FEB-1987 15:01:01.79": "1987-02-26",
    "March 3, 2002": "2002-03-03",
    "March 3, 2002 Sunday 10:15 PM EST": "2002-03-03",
    "3. März 2002": "2002-03-03",
    "3\u00a0mars 2002": "2002-03-03",
    "2002年3月4日": "2002-03-04",
    "2002-03-04T23:30:00-05:00": "2002-03-04",
    "2002-03-04T00:30:00.123Z": "2002-03-04",
    "2002-03-04 00:30:00 UTC": "2002-03-04",
    "20020304T101500Z": "2002-03-04",
    "2002/3/4": "2002-03-04",
    "Wed Oct 10 20:19:24 +0000 2018": "2018-10-10",
    "Mon, 4 Mar 2002 10:00:00 +0100": "2002-03-04",
    "2002-03": "2002-03-01",
    "1996": "1996-01-01",
    "20020304": "2002-03-04",
    "37319": "2002-03-04",
    "37319.75": "2002-03-04",
    "1015200000": "2002-03-04",
    "1015200000000": "2002-03-04",
}


@pytest.mark.parametrize(("written", "day"), FORMS.items())
def test_each_form_alone(written, day):
    assert days(written) == [day]


def test_all_forms_in_one_column():
    assert days(*FORMS) == list(FORMS.values())


def test_typed_columns():
    assert days(1996.0, None) == ["1996-01-01", None]
    assert days(date(2002, 3, 4), None) == ["2002-03-04", None]
    assert days(pd.Timestamp("2002-03-04 23:30", tz="America/Lima")) == ["2002-03-04"]
    assert read_dates(pd.Series(["4 May 2002"], dtype="category")).first[0].day == 4


def test_excel_cells(tmp_path):
    frame = pd.DataFrame({"text": ["a b", "c d"], "date": [date(2002, 3, 4), "May 5, 2002"]})
    frame.to_excel(tmp_path / "news.xlsx", index=False)
    column = ds.read_corpus(tmp_path / "news.xlsx").to_pandas()["date"]
    assert days(*column) == ["2002-03-04", "2002-05-05"]


def test_the_column_shows_the_order_or_is_refused():
    assert days("01/02/2002", "13/02/2002") == ["2002-02-01", "2002-02-13"]
    assert days("01/02/2002 9:00 AM", "2/13/2002") == ["2002-01-02", "2002-02-13"]
    assert days("01.02.87", "26.02.87") == ["1987-02-01", "1987-02-26"]
    assert days("01/01/2002") == ["2002-01-01"]
    for unclear in (["01/02/2002"], ["Fri 01/02/2002"], ["13/02/02"], ["13/2/2002", "2/13/2002"]):
        with pytest.raises(InputError, match="date_order="):
            days(*unclear)
    assert days("01/02/2002", "2002-03-04", order="mdy") == ["2002-01-02", "2002-03-04"]
    assert days("13/2/2002", "2/13/2002", order="dmy") == ["2002-02-13", None]


@settings(max_examples=15, deadline=None, derandomize=True)
@given(
    st.lists(st.dates(date(1930, 1, 1), date(2025, 1, 1)), min_size=1, max_size=5),
    st.sampled_from(["%d %B %Y", "%b %d, %Y", "%Y-%m-%dT23:59+02:00", "%d/%m/%Y", "%Y%m%d"]),
)
def test_written_days_are_read_back(some, form):
    written = [day.strftime(form) for day in some]
    assert days(*written, order="dmy") == [day.isoformat() for day in some]


def test_what_cannot_be_placed_is_counted():
    values = ["2002-03-04", "", None, "soon", "31.02.2002", "March 3", "yesterday", "2002"]
    dates = read_dates(pd.Series(values, name="date"))
    note = dates.note(dates.periods("month").notna())
    assert note.fields == {"n_missing": 2, "n_unreadable": 4, "n_rough": 1}
    assert '"soon"' in note
    assert dates.periods("year").notna().sum() == 2


@pytest.mark.parametrize(
    ("period", "first", "n"),
    [
        ("day", date(2002, 3, 3), 131),
        ("week", date(2002, 2, 25), 20),
        ("month", date(2002, 3, 1), 5),
        ("quarter", date(2002, 1, 1), 3),
        ("year", date(2002, 1, 1), 1),
    ],
)
def test_periods_start_on_their_first_day_and_leave_none_out(period, first, n):
    periods = read_dates(pd.Series(["2002-07-11", "2002-03-03"])).periods(period)
    assert (periods.categories[0], len(periods.categories)) == (first, n)
    assert periods.codes.tolist() == [n - 1, 0]


def test_refusals():
    with pytest.raises(InputError, match="too rough"):
        read_dates(pd.Series([2001, 2002])).periods("month")
    with pytest.raises(InputError, match="1602"):
        read_dates(pd.Series(["1802-01-01", "1602", "2002-01-01"])).periods("day")
    with pytest.raises(InputError, match='It has "Lab"'):
        days("Lab", "Con")
    with pytest.raises(InputError, match="at= is"):
        read_day("01/02/2002", "at")


def test_which_columns_hold_dates():
    for values in (["01/02/2002"], ["3. März 2002", None, ""], [date(2002, 3, 4)]):
        assert holds_dates(pd.Series(values))
    for values in (["Lab", "Con"], [1996, 2001], ["wave 12"], [None], [True], ["May", "June"]):
        assert not holds_dates(pd.Series(values))


@pytest.mark.parametrize(
    "time",
    [
        *("18.05", "18.05.30", "18h00", "18 h", "6pm", "6.05 p.m.", "10:00 GMT+1", "23:59 -0500"),
        *("um 18.05 Uhr", "kl. 18.05", "à 18h05", "at 6:05 PM (CET)", "18.05 +01:00", "18時05分"),
    ],
)
def test_no_time_of_day_gets_round_the_order(time):
    for day in ("02/03/2021", "2.3.21", "2 March 2021", "2021-03-02"):
        assert days(f"{day} {time}", order="dmy") == ["2021-03-02"]
    with pytest.raises(InputError, match="date_order="):
        days(f"02/03/2021 {time}")


@pytest.mark.parametrize(
    "written",
    [
        *("2nd of March, 2021", "mar., 2 mar. 2021", "2 de marzo de 2021", "2 марта 2021 г."),
        *("2. maaliskuuta 2021", "02mar2021", "2021 Mar 2", "2. Mrz 21", "２０２１／３／２"),
        *("2021년 3월 2일", 20210302181500, 202103021815, 2021030218, 1614708000 * 10**9),
    ],
)
def test_further_forms_of_one_day(written):
    assert days(written) == ["2021-03-02"]


def test_the_column_tells_the_language():
    assert days("3 listopada 2020", "1 stycznia 2020") == ["2020-11-03", "2020-01-01"]
    assert days("3. listopada 2020.", "1. siječnja 2020.") == ["2020-10-03", "2020-01-01"]
    with pytest.raises(InputError, match="no dates"):
        days("3 listopada 2020")


@pytest.mark.parametrize(
    ("written", "last"),
    [
        *((month, "2021-03-31") for month in (202103, "2021m3", "03/2021", "03.2021", "März 2021")),
        *((quarter, "2021-06-30") for quarter in ("2021Q2", "Q2 2021")),
        ("2021-W09", "2021-03-07"),
    ],
)
def test_spans_end_on_their_last_day(written, last):
    assert read_dates(pd.Series([written])).last[0] == pd.Timestamp(last)


@pytest.mark.parametrize(
    ("values", "order", "cause"),
    [
        (["20-Nov", "3-Jan"], None, "no clear year"),
        (["Mar-21", "Apr-21"], "mdy", "no clear year"),
        (["2005-06", "2006-07"], None, "sessions or weeks"),
        (["2021-11", "2021-12", "2021-13"], "ymd", "sessions or weeks"),
        ([22341, 22350], None, "Excel, Stata or R"),
        ([200311, 200325], None, "no dates"),
        ([12, 340, 1999], None, "no dates"),
        (["02/03/2021", "02/25/2021"], "dmy", "all of them fit mdy"),
        ([date(2020, 1, 6), date(2020, 9, 6), "23/06/2020"], "dmy", "half converted"),
        (["15-Jan-28", "15-Jan-31"], None, "century"),
    ],
)
def test_nothing_is_guessed(values, order, cause):
    with pytest.raises(InputError, match=cause):
        days(*values, order=order)


def test_sessions_weeks_and_codes_are_no_dates_unless_asked():
    for values in (["2005-06", "2006/07"], ["2021-W09"], ["KW 09/2021"], ["3.1.1"], ["20-Nov"]):
        assert not holds_dates(pd.Series(values))
    assert holds_dates(pd.Series(["2005-06", "2005-07"]))
    assert days("2005-06", "2006-07", order="ymd") == ["2005-06-01", "2006-07-01"]
    assert read_day("2005-06", "at") == pd.Timestamp("2005-06-01")


def test_two_digit_years_have_one_century_and_a_note():
    with watched(watcher := Watcher()):
        assert days("15-Jan-29", "15-Jan-66") == ["2029-01-15", "1966-01-15"]
    assert "1966 to 2029" in watcher.notes[0]


@pytest.mark.parametrize(
    ("suffix", "shown_as", "number", "span"),
    [
        ("dta", "%tdnn/dd/YY", 366, ["1961-01-01"] * 2),
        ("dta", "%-tcCCYY.NN.DD", 366.9 * 86_400_000, ["1961-01-01"] * 2),
        ("dta", "%tmMon_CCYY", 589, ["2009-02-01", "2009-02-28"]),
        ("dta", "%tq", -1, ["1959-10-01", "1959-12-31"]),
        ("dta", "%tw", 53, ["1961-01-08"] * 2),
        ("sav", "EDATE10", 18 * 86_400, ["1582-11-01"] * 2),
        ("sav", "MOYR8", 141_428 * 86_400, ["1970-01-01", "1970-01-31"]),
    ],
)
def test_stata_and_spss_dates_in_any_display_format(tmp_path, suffix, shown_as, number, span):
    frame = pd.DataFrame({"text": ["a b"] * 3, "when": [number, None, 9e17]})
    write = pyreadstat.write_dta if suffix == "dta" else pyreadstat.write_sav
    write(frame, path := tmp_path / f"a.{suffix}", variable_format={"when": shown_as})
    with watched(watcher := Watcher()):
        dates = read_dates(ds.read_corpus(path).to_pandas()["when"])
    assert [str(end[0].date()) for end in (dates.first, dates.last)] == span
    assert dates.first[1:].isna().all()
    assert any("1 impossible date" in note for note in watcher.notes)


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet"])
@pytest.mark.parametrize("zone", ["Pacific/Auckland", "+05:30"])
def test_a_time_keeps_its_local_day_in_a_project(tmp_path, suffix, zone):
    times = pd.to_datetime(["2021-03-31 23:30", "2021-04-01 00:30"]).tz_localize(zone)
    frame, path = pd.DataFrame({"text": ["a b", "c d"], "when": times}), tmp_path / f"a.{suffix}"
    {
        "csv": lambda: frame.to_csv(path, index=False),
        "jsonl": lambda: frame.astype(str).to_json(path, orient="records", lines=True),
        "parquet": lambda: frame.to_parquet(path),
    }[suffix]()
    project = ds.Project.create(tmp_path / "p", ds.read_corpus(path), "a", encoder="none")
    assert project.browse(where={"when": "2021-04-01"})["doc_id"].tolist() == ["2"]
    (crossed,) = to_r(project.metadata()[["when"]])[TAG]
    assert crossed.get("zone") == zone or days(*crossed["values"]) == ["2021-03-31", "2021-04-01"]


def test_october_keeps_its_zero_in_a_column_of_years_and_months(tmp_path):
    (file := tmp_path / "news.csv").write_text("text,month\nOil rose.,2021.01\nIt fell.,2021.10\n")
    assert days(*ds.read_corpus(file).to_pandas()["month"]) == ["2021-01-01", "2021-10-01"]
