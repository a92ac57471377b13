import io
import re
import sys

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
    expect(page.get_by_role("button", name="Saved")).to_be_visible()
    project = ds.Project.open(tmp_path / "floods")
    assert project.settings()["keywords"] == "flood* OR levee"

    go(page, "Label")
    on_desk(page)
    page.keyboard.type("muny b")  # m goes to the name, in which every letter is also a shortcut
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile(r"coder=uny\+b"))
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
    go(page, "Estimates")
    page.get_by_text("Show the estimates anyway").click()
    expect(page.get_by_text("There are no figures until half have a firm answer.")).to_be_visible()
    expect(page.get_by_text("They show once the latest audit is answered")).to_be_visible()
    assert project.estimate()["estimate"].isna().all()


@pytest.fixture
def truth(small):
    return small.labels.set_axis(small.ids)


def press(page, name):
    page.get_by_role("button", name=name).click()


def finish(project, truth, coder):
    while len(batch := project.audit().next_batch(1000, coder=coder)):
        project.add_labels(truth[batch["doc_id"]], coder)


def test_a_coder_and_an_adjudicator_across_a_restart(exploring, page, project, truth, tmp_path):
    project.add_labels(truth[:150], "ab", answered_by="people")
    docsieve, status = [sys.executable, "-m", "docsieve"], page.locator(".desk .status")
    with exploring(docsieve, cwd=tmp_path) as app:
        page.goto(app("audit", study=project.folder, coder="ana"))
        page.get_by_label("Adjudicator").fill("Ana")
        page.get_by_label("Documents to draw").fill("20")
        press(page, "Draw the audit")
        expect(page.get_by_text("Your check begins once the coders have answered")).to_be_visible()

        page.goto(app("audit", study=project.folder, coder="ab"))
        for _ in range(20):
            answer(page, "y" if truth[on_desk(page)] else "n")
        expect(page.get_by_text("The check is for the adjudicator.")).to_be_visible()
        expect(status).to_have_text("Saved")
        press(page, "I am the adjudicator")
        expect(page.locator(".desk")).to_have_attribute("data-coder", "Ana")
        ruled = [answer(page, "y" if truth[on_desk(page)] else "n") for _ in range(3)]
        expect(status).to_have_text("Saved")
        go(page, "Estimates")
        expect(page.get_by_text("The check is unfinished")).to_be_visible()
        expect(page.get_by_text("They show once the latest audit is answered")).to_be_visible()
        assert page.locator("article").count() == 0
        page.goto("about:blank")

    n_due = project.audit().n_due()
    with exploring(docsieve, cwd=tmp_path) as app:
        page.goto(app("audit", study=project.folder, coder="Ana"))
        ruled += [answer(page, "y" if truth[on_desk(page)] else "n") for _ in range(n_due)]
        expect(page.get_by_text("The audit is done.")).to_be_visible()
        go(page, "Estimates")
        recall = project.estimate().query("retrieval == 'learner' and measure == 'recall'").iloc[0]
        expect(page.locator(".verdict")).to_contain_text(f"finds {recall['estimate']:.0%}")
        expect(page.get_by_text("is the judgement of the adjudicator, Ana.")).to_be_visible()
        expect(page.get_by_text(f"The audit found {len(project.missed())}.")).to_be_visible()
        page.goto("about:blank")
    labels = project.labels()
    assert sorted(labels.loc[labels["coder"] == "Ana", "doc_id"]) == sorted(set(ruled))
    assert len(set(ruled)) == len(ruled)


def test_a_lone_coder_pauses_before_a_document_comes_back_and_is_offered_a_second_person(
    app, page, project, truth
):
    project.add_labels(truth[:150], "ab", answered_by="people")
    project.add_labels(truth[project.draw_audit(40)["doc_id"]], "ab")
    audit = project.audit()
    *others, last = audit.reread_batch(coder="ab")["doc_id"]
    project.add_labels(truth[others], "ab")
    project.add_labels(truth[audit.reread_batch(coder="ab")["doc_id"]].drop(last), "ab")

    page.goto(app("audit", study=project.folder, coder="ab"))
    assert answer(page, "n" if truth[last] else "y") == last  # a tie, which needs a third reading
    expect(page.get_by_text("you have only just read it")).to_be_visible()
    press(page, "Read it now")
    assert on_desk(page) == last
    expect(page.locator(".desk .status")).to_have_text("Saved")
    answer(page, "y" if truth[last] else "n")

    expect(page.get_by_text("The audit is done.")).to_be_visible()
    expect(page.get_by_text("Nobody else has checked this coder.")).to_be_visible()
    page.get_by_role("textbox", name="Adjudicator").fill("*cd*")
    press(page, "Make them the adjudicator")
    expect(page.get_by_text("is the judgement of the adjudicator, *cd*.")).to_be_visible()
    assert len(audit.reread_batch(coder="*cd*")) == audit.n_due() > 0


def test_extending_and_starting_again_keep_the_finished_audit(app, page, choose, small, tmp_path):
    news = small.to_pandas()
    truth, news = news.set_index("doc_id")["label"], news.drop(columns="label")
    corpus = ds.Corpus.from_pandas(news[:800])
    project = ds.Project.create(tmp_path / "floods", corpus, "flood*", encoder="none")
    project.add_labels(truth[:150], "ab", answered_by="people")
    project.draw_audit(100)
    finish(project, truth, "ab")
    project.add_documents(ds.Corpus.from_pandas(news[800:]))
    first = project.estimate()

    page.goto(app("audit", study=project.folder, coder="ab"))
    expect(page.get_by_text("outside its estimates: 100 documents")).to_be_visible()
    press(page, "Extend this audit")
    page.get_by_label("Documents to add").fill("5000")
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Draw more for audit 1")).to_be_disabled()
    for n_drawn in (130, 160):  # the same size twice, with its answers open
        page.get_by_label("Documents to add").fill("30")
        page.keyboard.press("Enter")
        press(page, "Draw more for audit 1")
        expect(page.get_by_text("Drawn for audit 1: 30 documents.")).to_be_visible()
        expect(page.get_by_text(f"100 of {n_drawn} answered")).to_be_visible()
        press(page, "Extend this audit")
    assert project.audit().unanswered()["doc_id"].isin(news["doc_id"][800:]).sum() >= 30

    press(page, "Cancel")
    press(page, "Start a new audit")
    page.get_by_label("Documents to draw").fill("50")
    page.keyboard.press("Enter")
    assert len(project.audits()) == 1
    press(page, "Draw the new audit")
    expect(page.get_by_text("0 of 50 answered")).to_be_visible()

    go(page, "Estimates")
    recall = first.query("retrieval == 'learner' and measure == 'recall'").iloc[0]
    expect(page.get_by_text("so these figures are audit 1's")).to_be_visible()
    expect(page.locator(".verdict")).to_contain_text(f"finds {recall['estimate']:.0%}")
    choose(page.get_by_role("combobox", name="Audit"), "Audit 2")
    expect(page.get_by_text("Looking now could sway")).to_be_visible()
    go(page, "Findings")
    expect(page.get_by_text("Show the findings anyway")).to_be_visible()
