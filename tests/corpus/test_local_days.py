"""A date keeps its own day, or its lack of one, on its way into a project."""

import subprocess
import time

import pandas as pd
import pytest

import docsieve as ds
from docsieve.corpus.dates import read_dates


def days(column):
    return read_dates(column).first.dt.strftime("%Y-%m-%d").tolist()


@pytest.fixture
def in_new_york(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "America/New_York")
        time.tzset()
        yield
    time.tzset()


@pytest.mark.r
def test_an_rds_file_has_the_days_that_r_shows(tmp_path, in_new_york):
    script = """
    at <- function(zone) as.POSIXct(c("2021-03-31 23:30", "2021-04-01 00:30"), tz = zone)
    times <- data.frame(own = at(""), east = at("Asia/Tokyo"), utc = at("UTC"), now = at(""))
    attr(times$now, "tzone") <- NULL
    saveRDS(cbind(text = c("a", "b"), times), "times.rds")
    """
    subprocess.run(["Rscript", "-"], input=script, text=True, cwd=tmp_path, check=True)
    frame = ds.read_corpus(tmp_path / "times.rds").to_pandas()
    for column in ("own", "east", "utc", "now"):
        assert days(frame[column]) == ["2021-03-31", "2021-04-01"]


def test_added_documents_keep_the_days_of_their_own_zone(tmp_path):
    def at(zone):
        moment = pd.Timestamp("2021-03-31 23:30", tz=zone)
        return ds.Corpus.from_pandas(pd.DataFrame([{"doc_id": zone, "text": zone, "date": moment}]))

    project = ds.Project.create(tmp_path, at("Asia/Tokyo"), "asia", encoder="none")
    project.add_documents(at("America/New_York"))
    assert days(project.documents()["date"]) == ["2021-03-31"] * 2


def test_a_magazines_month_has_no_day(tmp_path):
    def download(name, *dates):
        articles = (
            f"{'_' * 60}\n\nFloods {date}\n\nFull text: The river rose.\n\n"
            f"Publication title: Tide\n\nPublication date: {date}\n\nProQuest document ID: 1\n\n"
            for date in dates
        )
        (tmp_path / name).write_text("".join(articles))

    download("a.txt", "Mar 4, 2019", "Apr 2019")
    download("b.txt", "Mar 4, 2019", "May 6, 2019")
    dates = read_dates(ds.read_corpus(tmp_path).to_pandas()["date"])
    assert dates.first.dt.strftime("%m-%d").tolist() == ["03-04", "04-01", "05-06"]
    assert dates.last.dt.strftime("%m-%d").tolist() == ["03-04", "04-30", "05-06"]
