"""Browse, Review and a change of codebook, in the browser."""

import pytest
from driving import answer, go, on_desk
from playwright.sync_api import expect

import docsieve as ds


@pytest.fixture
def project(small, tmp_path):
    truth = small.labels.set_axis(small.ids)
    made = ds.Project.create(tmp_path / "p", small, "flood*", description="Floods", encoder="none")
    for _ in range(3):
        made.add_labels(truth[made.next_batch(25)["doc_id"]], "ab")
    return made


def last_label(project):
    return project.labels().iloc[-1][["doc_id", "label", "coder", "shown_by"]].tolist()


def test_a_label_is_corrected_while_browsing(app, page, choose, project):
    page.goto(app("browse", study=project.folder, coder="cd"))
    expect(page.get_by_text("900 of 900 documents")).to_be_visible()
    choose(page.get_by_role("combobox", name="Found by"), "The learner, not the keywords")
    found = project.browse(found_by="learner-only")["doc_id"].tolist()
    expect(page.get_by_text(f"{len(found)} of 900 documents")).to_be_visible()
    first = page.locator("article").first
    expect(first).to_have_attribute("data-document", found[0])
    expect(first.locator(".why")).to_have_text(project.explain(found[:1])["terms"][0])

    button = first.get_by_role("button", name="Not relevant")
    button.focus()
    page.keyboard.press("Enter")
    expect(button).to_have_attribute("aria-pressed", "true")
    expect(button).to_be_focused()
    assert last_label(project) == [found[0], False, "cd", "chosen"]

    page.get_by_label("Search", exact=True).fill("(levee")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("never closed")


def test_review_before_and_after_a_change_of_codebook(app, page, project):
    unsure = project.labels()["doc_id"][0]
    project.add_labels({unsure: "unsure"}, "ab", note="<i>why?</i>")
    page.goto(app("review", study=project.folder, coder="cd"))
    assert on_desk(page) == unsure
    expect(page.locator(".desk .id")).to_contain_text("Labelled unsure by ab. Note: <i>why?</i>")
    answer(page, "y")
    assert last_label(project) == [unsure, True, "cd", "chosen"]
    answer(page, "b")
    assert on_desk(page) == unsure

    go(page, "Codebook")
    page.get_by_label("Rules").fill("An election counts **too**.")
    page.get_by_role("button", name="Save as a new version").click()
    expect(page.get_by_role("button", name="The meaning changed")).to_be_visible()
    page.reload()
    page.get_by_role("button", name="The meaning changed").click()
    expect(page.get_by_role("cell", name="meaning", exact=True)).to_be_visible()
    assert project.codebook()["new_meaning"].iloc[-1]

    page.get_by_role("link", name="Go to Review").click()
    expect(page.locator(".desk .id")).to_contain_text("before the meaning changed")
    expect(page.locator(".codebook")).to_contain_text("An election counts **too**.")
    expected = project.review(1)["doc_id"][0]
    assert answer(page, "y") == expected
    assert project.labels()["codebook"].iloc[-1] == 2
