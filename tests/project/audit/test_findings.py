from datetime import date

import numpy as np
import pandas as pd
import pytest
from auditing import ENDS, check

import docsieve as ds
from docsieve.errors import InputError
from docsieve.progress import Watcher, watched


@pytest.fixture(scope="module")
def news(small):
    """Dated January to June, but never in March; two have no date, and one no clear one."""
    frame = small.to_pandas()
    rows = np.arange(len(frame))
    days = pd.DataFrame({"year": 2002, "month": np.resize([1, 2, 4, 5, 6], len(frame))})
    days = pd.to_datetime(days.assign(day=1 + rows % 12))
    frame["date"] = ["", None, "soon", *days.dt.strftime("%d-%b-%Y 10:15:01.79")[3:]]
    return frame.assign(unclear=days.dt.strftime("%d/%m/%Y"))


def answer(project, batch, news):
    project.add_labels(news.set_index("doc_id")["label"][batch["doc_id"]], coder="ab")


def trained(folder, news):
    project = ds.Project.create(folder, ds.Corpus.from_pandas(news), "flood*", encoder="none")
    answer(project, news.head(200), news)
    return project


@pytest.fixture(scope="module")
def project(news, tmp_path_factory):
    project = trained(tmp_path_factory.mktemp("findings"), news)
    answer(project, project.draw_audit(200), news)
    return project


def test_a_trend_has_gaps_and_counts_the_undated(project, news):
    with watched(watcher := Watcher()):
        table = project.audit().prevalence(by="date", period="month")
    assert table["group"].tolist() == [*(date(2002, m, 1) for m in range(1, 7)), None]
    assert table["n_documents"].tolist() == [179, 179, 0, 179, 180, 180, 3]
    assert table.loc[2, ["as_retrieved", *ENDS]].isna().all()
    assert table[["n_audited", "n_retrieved"]].sum().tolist() == [
        200,
        project.frozen()["relevant"].sum(),
    ]
    (note,) = [note for note in watcher.notes if note.kind == "undated"]
    assert note.fields == {"n_missing": 2, "n_unreadable": 1, "n_rough": 0}
    truth = news[3:].groupby(news["date"].str[3:6])["label"].mean()
    rows = table.drop([2, 6]).set_axis(["Jan", "Feb", "Apr", "May", "Jun"]).assign(truth=truth)
    assert rows.eval("low <= truth <= high and low <= estimate <= high").all()
    assert project.audit().prevalence("date")["group"][0] == date(2001, 12, 31)  # by week


def test_a_census_gives_the_true_shares_and_differences(news, tmp_path):
    project = trained(tmp_path, news := news.head(300))
    answer(project, project.draw_audit(100), news)
    audit, truth = project.audit(), news.groupby("outlet")["label"].mean()
    assert audit.prevalence("outlet")["estimate"].tolist() == pytest.approx(truth.tolist())
    two = audit.contrast("outlet", first="coast", second="city")
    assert two["estimate"][0] == pytest.approx(truth["coast"] - truth["city"])
    later = news.groupby(news["year"] >= 2020)["label"].mean().diff().iloc[1]
    for arguments in ({"at": 2020}, {"at": date(2020, 1, 1)}, {"first": range(2020, 2025)}):
        assert audit.contrast("year", **arguments)["estimate"][0] == pytest.approx(later)
    split = audit.contrast("year", at="2020-06-01").iloc[0]
    assert split["n_first"] + split["n_second"] == (news["year"] != 2020).sum()
    assert audit.contrast("year", "2016", 2015.0)[["first", "second"]].iloc[0].tolist() == [
        "2016",
        "2015",
    ]


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda audit: audit.prevalence("unclear"), "date_order="),
        (lambda audit: audit.prevalence("outlet", "month"), "holds no dates"),
        (lambda audit: audit.prevalence("date", "decade"), "quarter"),
        (lambda audit: audit.prevalence("party"), "outlet"),
        (lambda audit: audit.prevalence("outlet", retrieval="none"), "learner"),
        (lambda audit: audit.contrast("outlet"), "at="),
        (lambda audit: audit.contrast("outlet", "cost"), "city, coast, valley"),
        (lambda audit: audit.contrast("outlet", "city", ["city"]), "in common"),
        (lambda audit: audit.contrast("date", at="1999-01-01"), "2002-01-01 to 2002-06-12"),
    ],
)
def test_refusals(project, call, words):
    with pytest.raises(InputError, match=words):
        call(project.audit())


def test_selection_bias_reads_the_same_dates(project):
    assert set(project.selection_bias("date")["group"]) == {"2002", "(missing)"}
    assert "(other)" in set(project.selection_bias("unclear")["group"])
    assert set(project.audit().selection_bias("unclear", date_order="dmy")["group"]) == {"2002"}


@pytest.mark.parametrize("earlier", [0, 80])
def test_an_audit_for_a_contrast(news, tmp_path, earlier):
    project, planned = trained(tmp_path, news), {"by": "year", "first": 2015, "second": 2016}
    if earlier:
        answer(project, project.draw_audit(earlier), news)
    for wrong in ({"by": "year", "frist": 2015}, "year"):
        with pytest.raises(InputError, match="contrast="):
            project.draw_audit(100, contrast=wrong)
    expected = project.contrast_widths(planned, 100).iloc[0]
    assert expected["planned_width"] < 0.8 * expected["usual_width"]

    batch = project.draw_audit(100, contrast=planned)
    assert len(batch) == 100
    if not earlier:
        unanswered = project.audit().contrast(**planned)
        assert unanswered["estimate"].isna().all()
        assert "unfinished" in ds.sentence(unanswered)
    answer(project, batch, news)
    check(project, news.set_index("doc_id")["label"])
    found = project.audit().contrast(**planned).iloc[0]
    # The two years have few relevant documents, and so the width that comes about varies much.
    assert 0.4 < (found["high"] - found["low"]) / expected["planned_width"] < 2.5
    assert found["high"] - found["low"] < expected["usual_width"]

    answer(project, project.draw_audit(30, seed=1), news)
    check(project, news.set_index("doc_id")["label"])
    export = project.to_pandas()
    read = export[export["audit_label"].notna()]
    assert len(read) == 200 + earlier + 130
    assert (1 / read["inclusion_probability"]).sum() == pytest.approx(len(news))


def test_several_subjects(news, tmp_path):
    subjects = {"floods": "flood*", "sport": "match, goal"}
    project = ds.Project.create(
        tmp_path, ds.Corpus.from_pandas(news), subjects=subjects, encoder="none"
    )
    labels = news.set_index("doc_id")["topics"].map(lambda one: [one] * (one in subjects))
    project.add_labels(labels[:150].to_dict(), coder="ab")
    planned = {"by": "outlet", "first": "coast"}
    assert project.contrast_widths(planned, 100)["subject"].tolist() == list(subjects)
    project.add_labels(labels[project.draw_audit(150, contrast=planned)["doc_id"]].to_dict(), "ab")
    with pytest.raises(InputError, match="every stratum"):
        project.draw_audit(1, contrast={"by": "year", "first": 2015, "second": 2016})
    table = project.audit().prevalence("outlet")
    truth = [(news["topics"] == name).groupby(news["outlet"]).mean() for name in subjects]
    assert table.assign(truth=np.ravel(truth)).eval("low <= truth <= high").all()
    own = project["sport"].audit().prevalence("outlet")
    assert own.equals(table[3:].drop(columns="subject").reset_index(drop=True))
    assert "about sport for coast" in ds.sentence(project.audit().contrast(**planned))
    assert ds.figures.prevalence_by_group(table).layout.annotations[1].text == "sport"


def test_the_figure_shows_the_table(project):
    table = project.audit().prevalence("date", "month")
    figure = ds.figures.prevalence_by_group(table)
    band, raw, estimate = figure.data[:3]
    for drawn, column in [(band.base, "low"), (raw.y, "as_retrieved"), (estimate.y, "estimate")]:
        np.testing.assert_allclose(drawn, table[column][:-1])
    np.testing.assert_allclose(np.add(band.base, band.y), table["high"][:-1])
    assert "3 documents" in figure.layout.xaxis.title.text
    table.loc[0, "high"] = 1
    cut = ds.figures.prevalence_by_group(table).select_traces({"name": "band goes on"})
    assert [trace.x for trace in cut] == [(date(2002, 1, 1),)]


def test_the_report_has_the_findings(project, tmp_path):
    contrast = {"by": "date", "at": "2002-04-01"}
    by = ["date", "outlet", "unclear"]
    path = ds.report(project, tmp_path / "r.html", by, period="month", contrast=contrast)
    page = path.read_text("utf-8")
    assert ds.sentence(project.audit().contrast(**contrast)) in page
    for words in ("Shares by date", "Prevalence by outlet", "2002-03-01", "ambiguous"):
        assert words in page


def test_a_regression_reads_numbers_with_a_decimal_comma(news, tmp_path):
    size = pd.Series(news.index % 5 / 2, news.index)
    project = trained(tmp_path, news.assign(a=size, b=size.astype(str).str.replace(".", ",")))
    answer(project, project.draw_audit(100), news)
    plain, german = (project.audit().regression(f"relevant ~ {name}") for name in "ab")
    assert german["estimate"].tolist() == plain["estimate"].tolist()
