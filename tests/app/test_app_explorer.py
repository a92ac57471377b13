import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import expect

import docsieve as ds

CHARTS = {"overview": 5, "keywords": 3, "topics": 3, "learning": 5, "documents": 0}


def settled(page):
    expect(page.locator(".title")).to_be_visible()
    expect(page.locator("[data-test-script-state=notRunning]")).to_be_attached()


def visit(page, name):
    page.get_by_test_id("stSidebar").get_by_text(name.capitalize(), exact=True).click()
    page.wait_for_url(f"**/{name}?*")
    settled(page)


def downloaded(page, heading):
    named = page.get_by_role("heading", name=heading, exact=True)
    row = page.get_by_test_id("stHorizontalBlock").filter(has=named).last
    with page.expect_download() as download:
        row.get_by_role("button", name="CSV").click()
    return pd.read_csv(download.value.path(), dtype={"doc_id": str})


def test_with_no_study_named_the_shipped_results_open(app, page):
    page.goto(app())
    expect(page.locator(".subtitle")).to_contain_text("10,377 documents, 566 relevant. Shipped")
    ranking = page.locator(".js-plotly-plot").first
    expect(ranking).to_contain_text("published 0.849")
    for name, n_charts in (CHARTS | {"topics": 2, "replication": 1}).items():
        visit(page, name)
        expect(page.locator(".js-plotly-plot")).to_have_count(n_charts)
        expect(page.locator("[data-testid=stException], .notice.error")).to_have_count(0)
    expect(page.get_by_text("A fifth of the published study's 44,671 posts")).to_be_visible()
    expect(page.locator(".js-plotly-plot")).to_contain_text("ours: bert-base-uncased, reduced")
    assert downloaded(page, "Retrieving relevant documents")["published"].count() == 12
    page.goto(app(study=ds.shipped.load("mr-cr").folder))
    expect(page.locator(".js-plotly-plot").last).to_contain_text("row less column")
    expect(page.get_by_text("holds figures and terms only")).to_be_visible()


def test_every_page_draws_its_figures_each_with_its_data(app, page, study):
    page.goto(app(study=study.folder))
    best = study.summary().query("scoring != 'optimistic'")["f1"].max()
    expect(page.locator(".verdict p").first).to_contain_text(f"(F1 {best:.2f})")
    expect(page.locator(".tiles")).to_contain_text(f"F1 {best:.2f}, held out")
    every = downloaded(page, "Every list, rule and fold")
    assert set(every["f1"].round(6)) >= set(study.to_pandas()["f1"].fillna(0).round(6))
    visit(page, "learning")
    expect(page.locator(".js-plotly-plot").first).to_contain_text("Active SVM")
    curves = ds.figures.learning_curves(study).data
    plotted = [f1 for curve in curves for f1 in curve.y]
    assert downloaded(page, "The learners")["f1"].tolist() == pytest.approx(plotted)
    for name, n_charts in CHARTS.items():
        visit(page, name)
        expect(page.locator(".js-plotly-plot")).to_have_count(n_charts)
        assert page.get_by_role("button", name="CSV").count() >= max(n_charts, 1)
        expect(page.locator("[data-testid=stException], .notice.error")).to_have_count(0)
    relevant = downloaded(page, "Relevant documents")
    assert len(relevant) == study.corpus["n_relevant"]
    shown = page.locator("article .about").first.inner_text().removeprefix("Document ")
    assert shown in set(study.documents()["doc_id"])


def test_the_transfer_page_shows_slopes_significance_and_errors(app, page, tmp_path):
    fixture = Path(__file__).parents[1] / "fixtures" / "format-2" / "transfer"
    results = ds.TransferResults.open(shutil.copytree(fixture, tmp_path / "transfer"))
    page.goto(app(study=results.folder))
    first = results.summary().iloc[0]
    expect(page.locator(".js-plotly-plot").first).to_contain_text(f"{first['other']:.2f}")
    expect(page.locator(".js-plotly-plot").last).to_contain_text("row less column")
    least = results.summary().query("context == @first.context").sort_values("drop").iloc[0]
    expect(page.locator(".verdict")).to_contain_text(f"{least['model']} loses least")
    errors = downloaded(page, "Errors in the new context")
    assert errors["doc_id"].tolist() == results.errors(context=first["context"])["doc_id"].tolist()
    expect(page.locator("article").first).to_be_visible()


def test_a_picked_rule_is_scored_at_once(app, page, study):
    page.goto(app("topics", study=study.folder))
    best = study.to_pandas().query("method == 'topics'").sort_values("f1", kind="stable").iloc[-1]
    score = page.get_by_test_id("stMetricValue")
    expect(score.first).to_have_text(f"{best['f1']:.3f}")
    retrieved = score.last.inner_text()
    page.get_by_role("slider").press("Home")
    expect(score.last).not_to_have_text(retrieved)


def test_partial_studies_say_what_they_lack_and_stand_side_by_side(app, page, study, tmp_path):
    folder = shutil.copytree(study.folder, tmp_path / "<b>partial")
    with closing(sqlite3.connect(folder / "study.sqlite")) as connection, connection:
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute("DELETE FROM units WHERE name != 'fold 2' OR method != 'svm-active'")
        connection.execute("UPDATE documents SET text = NULL")
    page.goto(app(study=folder))
    expect(page.locator(".notice.warning")).to_contain_text("svm-active (1 of 3)")
    for name, words in {
        "keywords": "no results of keyword lists",
        "topics": "no results of topic rules",
        "learning": "This needs both",
        "documents": "Of 300 documents",
    }.items():
        visit(page, name)
        expect(page.get_by_text(words)).to_be_visible()
    visit(page, "learning")
    expect(page.get_by_text("One fold only")).to_be_visible()
    expect(page.locator(".js-plotly-plot").first).to_contain_text("1 of 3 folds")
    visit(page, "documents")
    page.get_by_placeholder("Open a folder").fill(f'"{study.folder}"')
    page.keyboard.press("Enter")
    expect(page.get_by_text("Of 900 documents")).to_be_visible()
    page.get_by_text("Side by side", exact=True).click()
    expect(page.locator(".js-plotly-plot")).to_contain_text("<b>partial")


def test_a_study_with_nothing_finished_says_so(app, page, study, tmp_path):
    folder = shutil.copytree(study.folder, tmp_path / "begun")
    with closing(sqlite3.connect(folder / "study.sqlite")) as connection, connection:
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute("DELETE FROM units")
    page.goto(app(study=folder))
    for name in CHARTS:
        visit(page, name)
        expect(page.locator(".notice").first).to_contain_text("yet")


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (None, "There is no study in"),
        (b"", "holds no comparison yet"),
        (b"not a database" * 100, "The file is damaged"),
    ],
    ids=["missing", "empty", "damaged"],
)
def test_a_study_that_cannot_be_opened_gets_a_helpful_page(app, page, tmp_path, content, words):
    if content is not None:
        (tmp_path / "study.sqlite").write_bytes(content)
    page.goto(app("learning", study=tmp_path))
    expect(page.get_by_role("alert")).to_contain_text(words)


def test_a_damaged_table_within_a_study_gets_a_helpful_page(app, page, choose, study, tmp_path):
    folder = shutil.copytree(study.folder, tmp_path / "scratched")
    with closing(sqlite3.connect(folder / "study.sqlite")) as connection, connection:
        connection.execute("UPDATE details SET parquet = x'00ff'")
    page.goto(app(study=folder))
    expect(page.get_by_role("alert")).to_contain_text("damaged")
    with pytest.raises(ds.errors.StudyError, match="damaged"):
        ds.Results.open(folder).summary()
    page.get_by_text("Side by side", exact=True).click()
    page.get_by_role("button", name="Clear all").click()
    for name in ("scratched", "sbic"):
        choose(page.get_by_role("combobox", name="Studies"), name)
        page.keyboard.press("Escape")
    expect(page.locator(".notice.warning")).to_contain_text("scratched is left out")
    expect(page.locator(".js-plotly-plot")).to_be_visible()


def test_the_overview_shows_its_settings_when_asked(app, page, study):
    page.goto(app("overview", study=study.folder))
    page.get_by_text("Settings and provenance").click()
    expect(page.get_by_test_id("stJson")).to_contain_text("svm-active")
    expect(page.locator(".js-plotly-plot")).to_have_count(5)


def test_a_change_of_method_keeps_the_group_and_the_csv_names_both(app, page, choose, study):
    page.goto(app("documents", study=study.folder))
    group = page.get_by_test_id("stRadio").first
    group.get_by_text("Both").click()
    settled(page)
    choose(page.get_by_role("combobox", name="Compare"), "Topic rules")
    expect(group).to_contain_text("Only Topic rules")
    expect(group.get_by_role("radio", name="Both")).to_be_checked()
    table = downloaded(page, "Relevant documents")
    both = table["Topic rules"] & table["Your keywords"]
    assert both.tolist() == (table["retrieved_by"] == "Both").tolist()
    expect(group).to_contain_text(f"Both: {both.sum()}")


def test_a_path_that_the_system_refuses_harms_no_other_page(app, page, study):
    page.goto(app(study=study.folder))
    page.get_by_placeholder("Open a folder").fill("x" * 300)
    page.keyboard.press("Enter")
    expect(page.locator(".title")).to_have_text("This study cannot be opened")
    page.goto(app(study=study.folder))
    expect(page.locator(".verdict")).to_be_visible()


# The texts that reach beyond their figure, or beyond the panel at whose edge Plotly cuts them.
CUT_OFF = """() => [...document.querySelectorAll(".js-plotly-plot text")].filter((text) => {
  const panel = text.closest(".subplot [clip-path]")?.closest(".subplot").classList[1];
  const plot = text.closest(".js-plotly-plot");
  const frame = panel ? plot.querySelector(`.draglayer .${panel} .nsewdrag`) : plot;
  const [inner, outer] = [text, frame].map((one) => one.getBoundingClientRect());
  return inner.width && (inner.left < outer.left - 1 || inner.right > outer.right + 1);
}).map((text) => text.textContent)"""


def test_no_value_is_cut_off_on_a_small_screen(app, page):
    page.set_viewport_size({"width": 1024, "height": 768})
    for name, words in [("overview", "published"), ("replication", "ours:")]:
        page.goto(app(name, study=ds.shipped.load("reuters").folder))
        expect(page.locator(".js-plotly-plot").first).to_contain_text(words)
        settled(page)
        assert page.evaluate(CUT_OFF) == []
