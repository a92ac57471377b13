import io
import sys
import zipfile

import pandas as pd
import pytest
from playwright.sync_api import expect

import docsieve as ds
from docsieve import cli

AWKWARD = "<b>coast</b> *x*"


@pytest.fixture
def project(small, tmp_path):
    news = small.to_pandas().replace({"outlet": {"coast": AWKWARD}})
    news["date"] = [f"0{1 + row % 5}/0{1 + row % 7}/2002" for row in news.index]
    truth = news.set_index("doc_id")["label"]
    corpus = ds.Corpus.from_pandas(news.drop(columns="label"))
    project = ds.Project.create(tmp_path / "floods", corpus, "flood*", encoder="none")
    project.add_labels(truth[:200], answered_by="people")
    project.add_labels(truth[project.draw_audit(150)["doc_id"]], answered_by="people")
    return project


def test_the_page_from_a_trend_to_a_planned_contrast(app, page, choose, project):
    page.goto(app("findings", study=project.folder))
    choose(page.get_by_role("combobox", name="By column"), "date")
    expect(page.get_by_role("alert")).to_contain_text("“Date order”")
    choose(page.get_by_role("combobox", name="Date order"), "dmy")
    expect(page.locator(".js-plotly-plot")).to_contain_text("needs no model")
    with page.expect_download() as started:
        page.get_by_role("button", name="CSV").click()
    table = pd.read_csv(io.BytesIO(started.value.path().read_bytes()))
    expected = project.audit().prevalence("date", date_order="dmy")
    pd.testing.assert_frame_equal(table.iloc[:, 1:], expected.iloc[:, 1:])

    page.get_by_label("From this date on").fill("1 April 2002")
    page.keyboard.press("Enter")
    found = project.audit().contrast("date", at="2002-04-01", date_order="dmy")
    expect(page.locator(".verdict")).to_have_text(ds.sentence(found))

    choose(page.get_by_role("combobox", name="By column"), "outlet")
    choose(page.get_by_role("combobox", name="First"), "coast")
    page.keyboard.press("Escape")
    expect(page.locator(".verdict")).to_contain_text(AWKWARD)
    expect(page.locator(".js-plotly-plot")).to_contain_text(AWKWARD)

    page.get_by_role("link", name="Export").click()
    page.get_by_text("Leave out the texts").click()
    expect(page.get_by_text("Columns kept: outlet. Ids are numbers")).to_be_visible()
    with page.expect_download() as started:
        page.get_by_role("button", name="Download the archive").click()
    started.value.save_as(archive := project.folder.with_name("replication.zip"))
    with zipfile.ZipFile(archive) as packed:
        assert pd.read_csv(packed.open("figures/contrast.csv"))["first"].tolist() == [AWKWARD]
    assert ds.Project.open(archive).documents()["text"].isna().all()

    page.get_by_role("link", name="Findings").click()
    choose(page.get_by_role("combobox", name="By column"), "outlet")
    choose(page.get_by_role("combobox", name="First"), "coast")
    page.keyboard.press("Escape")
    page.get_by_text("Plan more documents for this contrast").click()
    page.get_by_role("button", name="Extend the audit as planned").click()
    expect(page.get_by_text("Still to answer under Audit: 200 documents.")).to_be_visible()


def test_the_shell_gives_the_same(project, tmp_path, monkeypatch, capsys):
    def run(*words, status="0", verb="findings"):
        monkeypatch.setattr(sys, "argv", ["docsieve", verb, str(project.folder), *words])
        with pytest.raises(SystemExit, match=status):
            cli.main()
        return "".join(capsys.readouterr())

    assert "--date-order dmy" in run("--by", "date", status="1")
    out = tmp_path / "shares.csv"
    assert "2002-07-01" in run("--by=date", "--date-order=dmy", "--period=month", f"--out={out}")
    expected = project.audit().prevalence("date", "month", date_order="dmy")
    assert pd.read_csv(out)["high"].tolist() == pytest.approx(expected["high"].tolist())
    assert "2002-07-01" in run("--by=date", "--date-order=dmy", "--period=month", verb="audit")
    contrast = ["--by=year", "--first=2015", "--first=2016"]
    assert ds.sentence(project.audit().contrast("year", [2015, 2016])) in run(*contrast)
    estimate = project.audit().contrast("year", [2015, 2016])["estimate"].item()
    assert all(cell in run(*contrast) for cell in ("95% interval", f" {estimate:.1%} "))
    assert "planned_width" in run(*contrast, "--width=50")
    assert "To answer: 50 documents" in run(*contrast, "--draw=50")
    assert "--first" in run("--by=year", "--draw=50", status="1")
