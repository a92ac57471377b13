from datetime import date

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import docsieve as ds
from docsieve.corpus.dates import holds_dates, read_dates, read_day
from docsieve.errors import InputError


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
