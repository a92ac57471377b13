"""The next step, Browse, Query and New project, in the browser."""

import os
import sys
from urllib.parse import parse_qs, urlsplit

import pandas as pd
import pytest
from driving import answer, go, on_desk
from playwright.sync_api import expect

import docsieve as ds

PASTED = "TS=((flood* OR levee) AND (river OR rain*))"


@pytest.fixture
def truth(small):
    return small.labels.set_axis(small.ids).astype(bool)


def label(page, truth, n):
    for _ in range(n):
        doc_id = on_desk(page)
        page.keyboard.press("y" if truth[doc_id] else "n")
        expect(page.locator(".desk")).not_to_have_attribute("data-document", doc_id)


def test_150_labels_with_the_default_encoder_lead_to_the_audit(app, page, small, truth, tmp_path):
    project = ds.Project.create(tmp_path / "p", small, "flood*, levee")
    page.goto(app("label", study=project.folder, coder="ab"))
    step = page.locator(".notice.next")
    label(page, truth, 4)
    page.reload()
    expect(page.get_by_role("link", name="Go to Label")).to_be_visible()
    label(page, truth, 146)
    expect(page.locator(".notice.good")).to_contain_text("You can stop")
    expect(step).to_contain_text(page.locator(".notice.good").inner_text())
    expect(page.get_by_role("link", name="Go to Audit")).to_be_visible()
    expect(step).to_have_text(project.next_step().cause)
    labels = project.labels().set_index("doc_id")["label"]
    assert len(labels) == 150
    assert labels.to_dict() == truth[labels.index].to_dict()
    assert project._subjects().first.documents.features.is_embedded("auto")


def test_labelling_goes_on_when_the_encoder_cannot_be_downloaded(
    exploring, page, small, truth, tmp_path
):
    project = ds.Project.create(tmp_path / "p", small, "flood*, levee")
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "no models")}
    with exploring([sys.executable, "-m", "docsieve"], cwd=tmp_path, env=offline) as app:
        page.goto(app("label", coder="ab", study=project.folder))
        label(page, truth, 27)  # into the second batch, which would need the encoder
        warning = page.locator(".notice.warning")
        expect(warning).to_contain_text("goes by words alone for now")
        expect(warning).to_contain_text("Could not load the model")
        expect(page.locator(".notice.next")).to_contain_text("Keep labelling")
        page.get_by_role("button", name="Keep to words alone").click()
        expect(warning).to_have_count(0)
        label(page, truth, 1)
    assert project.settings()["encoder"] == "none"
    assert len(project.labels()) == 28


def test_the_step_leads_to_its_subject_and_keeps_up(app, page, small, tmp_path):
    subjects = {"floods": "flood*", "votes": "election"}
    project = ds.Project.create(tmp_path / "p", small, subjects=subjects, encoder="none")
    page.goto(app("query", study=project.folder, coder="ef"))
    step = page.locator(".notice.next")
    expect(step).to_contain_text("Label documents")
    project.add_labels({small.ids[0]: ["votes"]}, "ab")  # colleagues, elsewhere
    project.add_labels({small.ids[0]: []}, "cd")
    expect(step).to_have_text("votes: Coders disagree on 1 document.")
    page.get_by_role("link", name="Go to Coders").click()
    assert answer(page, "y") == small.ids[0]
    expect(step).to_contain_text("Label documents")
    assert project.labels().iloc[-1][["subject", "kind"]].tolist() == ["votes", "settle"]
    assert "subject" not in parse_qs(urlsplit(page.url).query)


def test_browse_filters_by_type_remembers_and_undoes(app, page, choose, tmp_path):
    frame = pd.DataFrame(
        {
            "text": [f"A flood in town {n}." for n in range(12)],
            "date": [f"{n + 10}/03/2002" for n in range(12)],
            "party": ["Lab", "Con", "SNP"] * 4,
            "*words*": range(900, 912),
        }
    )
    project = ds.Project.create(tmp_path / "p", ds.Corpus.from_pandas(frame), encoder="none")
    project.add_labels({"10": True}, "ab")
    page.goto(app("browse", study=project.folder, coder="ab"))
    first = page.locator("article").first
    expect(first).to_contain_text("date: 10/03/2002 · party: Lab · *words*: 900")

    def shows(n):
        expect(page.get_by_text(f"{n} of 12 documents")).to_be_visible()

    def add(menu, option):
        choose(page.get_by_role("combobox", name=menu), option)
        page.keyboard.press("Escape")

    add("Columns to filter by", "party")
    add("party", "Lab")
    shows(4)
    add("party", "SNP")
    shows(8)
    add("Columns to filter by", "*words*")
    expect(page.get_by_text("*words* up to")).to_be_visible()
    page.get_by_test_id("stNumberInputField").last.fill("909")
    page.keyboard.press("Enter")
    shows(7)
    add("Columns to filter by", "date")
    page.get_by_test_id("stDateInput").first.get_by_role("spinbutton").last.click()
    page.keyboard.type("19")
    page.get_by_text("Read any document").click()
    shows(1)
    go(page, "Query")
    go(page, "Browse")
    shows(1)

    undo, no = (first.get_by_role("button", name=name) for name in ("Undo", "Not relevant"))
    expect(first).to_have_attribute("data-document", "10")
    expect(undo).to_be_hidden()
    no.click()
    expect(no).to_have_attribute("aria-pressed", "true")
    no.click()
    undo.dblclick()
    expect(no).to_have_attribute("aria-pressed", "false")
    expect(undo).to_be_hidden()
    page.get_by_role("button", name="Clear the filters").click()
    shows(12)
    assert project.labels()[["doc_id", "label", "kind"]].to_numpy().tolist() == [
        ["10", True, "label"]
    ]


def test_a_query_keeps_its_words_and_is_saved_to_the_last_key(app, page, small, truth, tmp_path):
    project = ds.Project.create(tmp_path / "p", small, PASTED, encoder="none")
    project.add_labels(truth[truth], "ab", answered_by="people")
    page.goto(app("query", study=project.folder))
    field, save = page.get_by_label("Keywords", exact=True), page.get_by_role("button", name="Save")
    expect(field).to_have_value(PASTED)
    expect(page.get_by_text("Matches: ")).to_be_visible()
    expect(page.get_by_text("SPLIT((")).to_be_hidden()

    page.get_by_role("button", name="Suggest terms").click()
    suggested, add = (
        page.get_by_text("more document"),
        page.get_by_role("button", name="Add", exact=True),
    )
    term = suggested.first.inner_text().partition(":")[0]
    add.first.click()
    expect(field).to_have_value(f"{PASTED} OR {term}")
    expect(suggested.first).not_to_contain_text(f"{term}:")
    other = suggested.first.inner_text().partition(":")[0]
    n_more = len(project.search(f"{PASTED} OR {term} OR {other}")) - len(
        project.search(f"{PASTED} OR {term}")
    )
    expect(suggested.first).to_contain_text(f"{other}: {n_more} more")

    for typed in ("flood*", "flood*, levee"):  # first over an unsaved query, then over a saved one
        place = save.bounding_box()
        field.fill(typed)
        page.mouse.click(place["x"] + 20, place["y"] + 10)
        expect(page.get_by_text(f"Matches: {len(project.search(typed))} of")).to_be_visible()
        expect(save).to_have_text("Saved")
        assert project.settings()["keywords"] == typed
        expect(suggested).to_have_count(0)


def test_two_ris_files_start_a_project_in_a_folder_of_its_own(app, page, tmp_path):
    for name in ("first", "second"):
        records = (
            f"TY  - JOUR\nID  - {n}\nTI  - The {name} flood {n}\nAB  - The river rose {n} feet in "
            f"the {name} week, and the town was under water.\nER  - \n\n"
            for n in (1, 2)
        )
        (tmp_path / f"{name}.ris").write_text("".join(records), "utf-8")
    page.goto(app("new-project"))
    page.locator("input[type=file]").set_input_files(sorted(tmp_path.glob("*.ris")))
    expect(page.locator(".notice.good")).to_contain_text("4 documents")
    page.get_by_label("Keywords", exact=True).fill("flood*")
    page.get_by_text("Words alone").click()
    folder = page.get_by_label("The project's folder")
    start = page.get_by_role("button", name="Start the project")
    for typed, words in [("", "a folder of its own"), ("x" * 300, "cannot be used")]:
        folder.fill(typed)
        start.click()
        expect(page.get_by_role("alert")).to_contain_text(words)
    folder.fill(str(tmp_path / "p"))
    start.click()
    expect(page.locator(".title")).to_have_text("Query")
    assert ds.Project.open(tmp_path / "p").metadata()["id"].tolist() == [1, 2, 1, 2]


def test_the_stop_notice_moves_with_the_step_within_a_batch(app, page, small, truth, tmp_path):
    project = ds.Project.create(tmp_path, small, "flood*", encoder="none", strategy="most-likely")
    project.add_labels(truth[project.next_batch(100, coder="ab")["doc_id"]], "ab")
    page.goto(app("label", study=project.folder, coder="ab"))
    both = page.locator(".notice", has_text=project.stop_signal().message)
    expect(both).to_have_count(2)
    before = project.stop_signal().message
    label(page, truth, 5)
    both = page.locator(".notice", has_text=project.stop_signal().message)
    assert project.stop_signal().message != before
    expect(both).to_have_count(2)
