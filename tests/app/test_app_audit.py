import io

import pandas as pd
import pytest
from driving import answer, go, on_desk
from playwright.sync_api import expect

import docsieve as ds


@pytest.fixture
def project(small, tmp_path):
    return ds.Project.create(tmp_path / "floods", small, "flood*, levee", encoder="none")


def stored(project):
    return project.labels().set_index("doc_id")["label"].to_dict()


def download(page, name):
    with page.expect_download() as started:
        page.get_by_role("button", name=name).click()
    return started.value.path().read_bytes()


def test_from_an_upload_through_labels_and_an_audit_to_the_export(
    app, page, choose, small, tmp_path
):
    frame = small.to_pandas().head(400).rename(columns={"doc_id": "id", "text": "body"})
    truth = frame.set_index("id")["label"]
    frame = frame[["id", "body"]].assign(desk=["home", "world"] * 200)
    (tmp_path / "news.csv").write_text("Our news\n\n" + frame.to_csv(index=False, sep=";"), "utf-8")

    page.goto(app("new-project"))
    page.locator("input[type=file]").set_input_files(tmp_path / "news.csv")
    expect(page.locator(".notice.good")).to_contain_text("400 documents")
    expect(page.locator(".notice.warning")).to_contain_text("passed over the title in row 1")
    page.get_by_label("Keywords", exact=True).fill("flood*")
    page.get_by_label("The project's folder").fill(str(tmp_path / "floods"))
    page.get_by_text("Words alone").click()
    page.get_by_role("button", name="Start the project").click()

    expect(page.locator(".title")).to_have_text("Query")
    page.get_by_label("Keywords", exact=True).fill("flood* OR (levee")
    expect(page.get_by_role("alert")).to_contain_text("never closed")
    page.get_by_label("Keywords", exact=True).fill("flood! w/5 leveee")
    expect(page.get_by_text("The query is read as: flood* W/5 leveee")).to_be_visible()
    expect(page.get_by_text("No document has these keywords: leveee")).to_be_visible()
    page.get_by_label("Keywords", exact=True).fill("flood* OR levee")
    hits = frame["body"].str.contains(r"\b(?:flood\w*|levee)\b", case=False).sum()
    expect(page.get_by_text(f"Matches: {hits} of 400")).to_be_visible()
    page.get_by_role("button", name="Save the query").click()
    expect(page.get_by_role("button", name="Saved")).to_be_disabled()
    project = ds.Project.open(tmp_path / "floods")
    assert project.settings()["keywords"] == "flood* OR levee"

    go(page, "Label")
    on_desk(page)
    page.keyboard.type("muny b")  # m goes to the name, in which every letter is also a shortcut
    page.keyboard.press("Enter")
    page.wait_for_url("**coder=uny+b*")
    expect(page.locator(".desk")).to_have_attribute("data-coder", "uny b")
    on_desk(page)
    expect(page.locator(".desk mark").first).to_be_visible()
    for _ in range(30):
        answer(page, "y" if truth[on_desk(page)] else "n")
    expect(page.get_by_test_id("stMetricValue").first).to_have_text("30")
    expect(page.get_by_text("Keep labelling")).to_be_visible()

    go(page, "Audit")
    page.get_by_label("Documents to draw").fill("20")
    page.get_by_role("button", name="Draw the audit").click()
    for _ in range(20):
        doc_id = on_desk(page)
        assert page.locator(".desk mark").count() == 0
        answer(page, "y" if truth[doc_id] else "n")
    expect(page.get_by_text("20 of 20 answered")).to_be_visible()
    assert stored(project) == truth[list(stored(project))].to_dict()
    assert project.labels()["coder"].tolist() == ["uny b"] * 50

    go(page, "Estimates")
    recall = project.estimate().query("retrieval == 'learner' and measure == 'recall'").iloc[0]
    expect(page.locator(".verdict")).to_contain_text(f"“learner” finds {recall['estimate']:.0%}")
    choose(page.get_by_role("combobox", name="By column"), "desk")
    expect(page.locator(".js-plotly-plot").last).to_contain_text("world")

    go(page, "Export")
    exported = pd.read_csv(io.BytesIO(download(page, "Download the documents")), dtype=str)
    assert exported["text"].tolist() == frame["body"].tolist()
    assert exported["label"].count() == 50
    assert b"stratified random sample of 20" in download(page, "Download the report")


def test_an_audit_without_a_learner_must_be_confirmed(app, page, project):
    page.goto(app("audit", study=project.folder))
    expect(page.get_by_role("button", name="Draw the audit")).to_be_disabled()
    page.get_by_text("Draw it all the same").click()
    page.get_by_role("button", name="Draw the audit").click()
    expect(page.get_by_text("0 of 400 answered")).to_be_visible()
    estimates = project.estimate()
    assert estimates["estimate"].isna().all()
    assert (estimates["low"] < estimates["high"]).all()
