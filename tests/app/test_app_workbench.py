import pandas as pd
import pytest
from driving import answer, go, on_desk
from playwright.sync_api import expect

import docsieve as ds

AWKWARD = [
    '<script>document.title = "run"</script><img src=x onerror="alert(1)"> <b>flood</b> &amp;',
    "# flood\n\n**not bold** [link](http://example.invalid) `code` :smile: -> a\n\n    indented  2",
    "flood costs $5 and $x^2$, or $$10$$ \\frac{1}{2} 🌊 flood",
    "flood فيضان في المدينة\nשיטפון בעיר, 2020.",
    "flood " + " ".join(f"word{n}" for n in range(50_000)),
]


@pytest.fixture
def project(small, tmp_path):
    return ds.Project.create(
        tmp_path / "floods", small, "flood*, levee", encoder="none", instructions="Say <i>yes</i>."
    )


def stored(project):
    return project.labels().set_index("doc_id")["label"].to_dict()


def test_notes_unsure_and_undo(app, page, project):
    page.goto(app("label", study=project.folder))
    expect(page.get_by_text("Say <i>yes</i>.")).to_be_visible()
    first = on_desk(page)
    page.keyboard.type("/buy? no\n")
    page.reload()
    assert answer(page, "u") == first
    second = answer(page, "n")
    answer(page, "b")
    assert on_desk(page) == second
    columns = ["doc_id", "label", "note"]
    assert project.labels()[columns].to_numpy().tolist() == [[first, "unsure", "buy? no"]]
    answer(page, "b")
    answer(page, "y")
    assert project.labels()[columns].to_numpy().tolist() == [[first, True, "buy? no"]]


def test_a_double_click_or_a_held_key_labels_one_document(app, page, project):
    page.goto(app("label", study=project.folder))
    button, expected = page.get_by_role("button", name="Not relevant"), {}
    on_desk(page)
    place = button.bounding_box()
    for delay in (0, 60, 150):
        expected[doc_id := on_desk(page)] = False
        page.wait_for_timeout(300)
        button.dblclick(delay=delay)
        expect(page.locator(".status")).to_contain_text(f"Saved: document {doc_id},")
    expected[on_desk(page)] = True
    for _ in range(12):
        page.keyboard.down("y")
        page.wait_for_timeout(60)
    expect(page.locator(".status")).to_contain_text(", relevant")
    assert stored(project) == expected
    assert button.bounding_box() == place


def test_an_answer_that_never_reached_the_server_survives_a_reload(app, page, project):
    page.goto(app("label", study=project.folder, coder="ab"))
    doc_id = on_desk(page)
    page.evaluate("() => { WebSocket.prototype.send = () => {} }")
    page.keyboard.press("y")
    expect(page.locator(".status")).to_contain_text("Not saved yet")
    assert stored(project) == {}
    page.reload()
    expect(page.locator(".status")).to_contain_text(f"Saved: document {doc_id}, relevant")
    following = on_desk(page)
    page.reload()
    assert on_desk(page) == following != doc_id
    assert project.labels()[["doc_id", "coder"]].to_numpy().tolist() == [[doc_id, "ab"]]


def test_each_of_two_tabs_labels_and_undoes_what_it_shows(app, page, project):
    other = page.context.new_page()
    for tab in (page, other):
        tab.goto(app("label", study=project.folder))
        on_desk(tab)
    expect(other.locator(".desk")).to_have_attribute("data-polls", "false")  # so it stays as it is
    first, second = answer(page, "y"), answer(page, "y")
    expect(page.locator(".desk")).to_have_attribute("data-polls", "false")
    assert answer(other, "n") == first  # it still showed that one, and its label is the later
    third = answer(other, "n")
    answer(page, "b")
    assert stored(project) == {first: False, third: False}
    assert on_desk(page) == second


def test_documents_show_as_written(app, page, tmp_path):
    corpus = ds.Corpus.from_pandas(pd.DataFrame({"text": AWKWARD}), text="text")
    project = ds.Project.create(tmp_path / "awkward", corpus, "flood", encoder="none")
    texts = dict(zip(corpus.ids, AWKWARD, strict=True))
    page.goto(app("query", study=project.folder))
    expect(page.locator("article")).to_have_count(len(AWKWARD))
    page.get_by_role("button", name="Read all").click()
    assert page.locator("article .text").all_text_contents() == AWKWARD
    go(page, "Label")
    for _ in AWKWARD:
        doc_id, text = on_desk(page), page.locator(".desk .text")
        assert text.inner_text() == texts[doc_id]
        assert set(text.locator("mark").all_text_contents()) == {"flood"}
        assert text.locator(":not(mark, span)").count() == 0
        answer(page, "n")
    expect(page.get_by_text("There is nothing left to label.")).to_be_visible()
    assert page.title() != "run"


def test_a_disagreement_is_settled(app, page, project):
    ids = project.documents()["doc_id"][:3].tolist()
    project.add_labels(dict(zip(ids, [True, False, True], strict=True)), "ab")
    project.add_labels(dict(zip(ids, [True, False, False], strict=True)), "cd")
    page.goto(app("coders", study=project.folder))
    expect(page.locator(".desk .id")).to_contain_text("Relevant: ab. Not relevant: cd")
    assert answer(page, "y") == ids[2]
    assert project.disagreements().empty
    assert project.labels()["kind"].tolist() == ["label"] * 6 + ["settle"]
