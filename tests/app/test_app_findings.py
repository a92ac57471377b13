import io
import sys
import zipfile

import pandas as pd
import pytest
from driving import go
from playwright.sync_api import expect

import docsieve as ds
from docsieve import cli

AWKWARD = "<b>coast</b> *x*"


@pytest.fixture
def project(small, tmp_path):
    news = small.to_pandas().replace({"outlet": {"coast": AWKWARD}})
    news["date"] = [f"0{1 + row % 5}/0{1 + row % 7}/2002" for row in news.index]
    news["weight"] = 1 + news.index % 3
    truth = news.set_index("doc_id")["label"]
    corpus = ds.Corpus.from_pandas(news.drop(columns="label"))
    project = ds.Project.create(tmp_path / "floods", corpus, "flood*", encoder="none")
    project.revise(name="floods")
    project.add_labels(truth[:200], answered_by="people")
    project.add_labels(truth[project.draw_audit(150)["doc_id"]], answered_by="people")
    return project


def download(page, name):
    with page.expect_download() as started:
        page.get_by_role("button", name=name).first.click()
    return io.BytesIO(started.value.path().read_bytes())


def assert_same_figures(downloaded, expected, names=("estimate", "low", "high")):
    assert set(downloaded["subject"]) == {"floods"}
    given, wanted = (table[list(names)].to_numpy(float) for table in (downloaded, expected))
    assert given == pytest.approx(wanted, nan_ok=True)


def test_the_page_from_a_trend_to_a_planned_contrast(app, page, choose, project):
    page.goto(app("findings", study=project.folder))
    expect(page.get_by_text("The standard for what is relevant is")).to_be_visible()
    choose(page.get_by_role("combobox", name="By column"), "date")
    page.keyboard.press("Escape")
    expect(page.get_by_role("alert")).to_contain_text("“Date order”")
    choose(page.get_by_role("combobox", name="Date order"), "dmy")
    expect(page.locator(".js-plotly-plot")).to_contain_text("95% interval")
    expected = project.audit().prevalence("date", date_order="dmy")
    assert_same_figures(pd.read_csv(download(page, "CSV")), expected)

    page.get_by_label("From this date on").fill("1 April 2002")
    page.keyboard.press("Enter")
    found = project.audit().contrast("date", at="2002-04-01", date_order="dmy")
    assert "documents about floods" in ds.sentence(found)
    expect(page.locator(".notice.good")).to_have_text(ds.sentence(found))

    go(page, "Estimates")
    choose(page.get_by_role("combobox", name="By column"), "date")
    choose(page.get_by_role("combobox", name="Period"), "quarter")
    expect(page.locator("td").get_by_text("2002-04-01")).to_be_visible()

    go(page, "Findings")
    page.get_by_text("Plan more documents for this contrast").click()
    page.get_by_role("button", name="Work out the widths").click()
    expect(page.get_by_text("Drawn for this contrast")).to_be_visible()
    page.get_by_role("button", name="Work out the reading").click()
    expect(page.locator("td").get_by_text("random coding")).to_be_visible()
    page.get_by_role("button", name="Draw more for audit 1").click()
    expect(page.get_by_text("extension is unfinished")).to_be_visible()
    assert project.counts()["n_unanswered"] == 200
    expect(page.locator(".notice.good").last).to_contain_text(ds.sentence(found)[:200])


def test_every_setting_outlasts_a_reload_and_reaches_the_export(app, page, choose, project, small):
    truth = small.labels.set_axis(small.ids)
    project.draw_audit(40, new=True)
    while len(batch := project.audit().next_batch(1000, coder="cd")):
        project.add_labels(truth[batch["doc_id"]], "cd")
    audit, asked = project.audit(1), {"weights": "weight", "interval": "design"}
    contrast = audit.contrast("outlet", AWKWARD, **asked)
    fit = audit.regression("relevant ~ outlet", "linear", weights="weight")

    page.goto(app("findings", study=project.folder))
    choose(page.get_by_role("combobox", name="Audit"), "Audit 1")
    choose(page.get_by_role("combobox", name="Weights"), "weight")
    choose(page.get_by_role("combobox", name="Interval"), "Design limits")
    for menu, option in [("By column", "outlet"), ("By column", "year"), ("First", "coast")]:
        choose(page.get_by_role("combobox", name=menu), option)
        page.keyboard.press("Escape")
    expect(page.locator(".notice.good")).to_have_text(ds.sentence(contrast))
    page.reload()
    expect(page.locator(".notice.good")).to_have_text(ds.sentence(contrast))
    expect(page.locator(".js-plotly-plot")).to_contain_text(AWKWARD)

    page.get_by_role("radio", name="Plausible values").click()
    values = audit.plausible_values(20, ["outlet", "year"])
    expect(page.get_by_text(f"The first of {len(values)} rows")).to_be_visible()
    page.get_by_role("radio", name="Regression").click()
    page.get_by_label("Formula").fill("relevant ~ party")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("party")
    page.get_by_label("Formula").fill("relevant ~ outlet")
    page.keyboard.press("Enter")
    choose(page.get_by_role("combobox", name="Model"), "linear")
    expect(page.locator(".notice.good")).to_have_text(ds.sentence(fit))

    page.goto(app("export", study=project.folder))
    with zipfile.ZipFile(download(page, "Download the contrast")) as word:
        assert "about floods" in word.read("word/document.xml").decode()
    page.get_by_text("LaTeX").click()
    page.get_by_text("Leave out the texts").click()
    expect(page.get_by_text("Columns kept: outlet, year, weight.")).to_be_visible()
    assert f"{fit['se'][0]:.3f}" in download(page, "Download the regression").read().decode()
    page.get_by_role("radiogroup", name="Tables for").get_by_text("Stata").click()
    stata = pd.read_stata(download(page, "Download the plausible values"))
    assert_same_figures(stata, values, ["draw", "n_relevant"])
    with zipfile.ZipFile(download(page, "Download the archive")) as packed:
        shares = audit.prevalence(["outlet", "year"], **asked)
        for name, expected in {
            "prevalence": shares,
            "contrast": contrast,
            "regression": fit,
        }.items():
            assert_same_figures(pd.read_csv(packed.open(f"figures/{name}.csv")), expected)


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
