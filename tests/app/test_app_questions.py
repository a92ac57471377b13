"""Follow-up questions, several subjects, names and drafts, in the browser."""

import pandas as pd
import pytest
from driving import answer, go, on_desk
from playwright.sync_api import expect

import docsieve as ds
from docsieve.project.labelling.forms import Form
from docsieve.project.labelling.packets import DESK_FILES
from docsieve.project.state.questions import Question


@pytest.fixture
def project(small, tmp_path):
    return ds.Project.create(tmp_path / "floods", small, "flood*", encoder="none")


def stored(project, *columns):
    return project.labels()[list(columns)].fillna("").to_numpy().tolist()


def ask(page, key, question):
    on_desk(page)
    page.keyboard.press(key)
    expect(page.locator(".desk")).to_have_attribute("data-question", question)


def test_a_new_coder_adds_a_question_and_answers_it_by_keyboard(app, page, choose, project):
    page.context.clear_cookies()
    page.goto(app("codebook", study=project.folder))
    page.get_by_role("button", name="Add a question").click()
    page.get_by_label("Its name").fill("damage")
    page.get_by_label("The question, as coders see it").fill("How <b>bad</b> is it?")
    page.get_by_role("textbox", name="Its answers").fill("slight\nsevere")
    page.get_by_role("button", name="Save the question").click()
    expect(page.get_by_role("cell", name="slight / severe", exact=True)).to_be_visible()
    page.keyboard.press("Escape")
    project.add_question("cause", ["rain", "tide"])

    go(page, "Label")
    expect(page.locator(".desk .text")).to_contain_text("First type your name")
    expect(page.get_by_label("Your name")).to_be_focused()
    page.keyboard.type("Zoë\n")
    ask(page, "y", "damage")
    expect(page.locator(".wording")).to_have_text("How <b>bad</b> is it?")
    ask(page, "1", "cause")
    ask(page, "b", "damage")
    ask(page, "2", "cause")
    page.goto(app("label", study=project.folder))  # neither the name nor the answer is asked again
    expect(page.locator(".desk")).to_have_attribute("data-question", "cause")
    first = answer(page, "u")
    expect(page.locator(".status")).to_contain_text(f"{first}, relevant, severe, cannot tell")

    menu = page.get_by_role("combobox", name="Order")
    choose(menu, "What teaches the learner most")
    expect(menu).to_be_focused()
    second = answer(page, "n")
    assert stored(project, "doc_id", "label", "coder", "damage", "cause") == [
        [first, True, "Zoë", "severe", "cannot tell"],
        [second, False, "Zoë", "", ""],
    ]
    answer(page, "b")
    answer(page, "b")
    assert project.labels().empty


def test_only_what_is_open_is_asked_and_unsure_keeps_the_ticks(app, page, small, tmp_path):
    corpus = ds.Corpus.from_pandas(small.to_pandas().head(2)[["doc_id", "text"]])
    project = ds.Project.create(tmp_path / "p", corpus, "flood*", encoder="none")
    project.add_labels(dict.fromkeys(corpus.ids, True), "me")
    project.add_subject("votes", "election")
    project.add_subject("farms", "harvest")
    project["votes"].add_question("winner", ["left", "right"])
    page.goto(app("label", study=project.folder))
    first = on_desk(page)
    expect(page.locator(".ticks [value=main]")).to_be_disabled()
    page.keyboard.type("12")
    ask(page, "u", "winner")
    answer(page, "2")
    second = answer(page, "n")
    assert stored(project, "subject", "doc_id", "label", "winner")[2:] == [
        ["votes", first, True, "right"],
        ["farms", first, "unsure", ""],
        ["votes", second, False, ""],
        ["farms", second, False, ""],
    ]
    assert project["main"].labels()["label"].tolist() == [True, True]


def test_a_draft_outlives_another_page_and_a_colleagues_version(app, page, project):
    page.goto(app("codebook", study=project.folder))
    page.get_by_label("Rules").fill("Mine.")
    page.get_by_test_id("stSidebar").get_by_text("Query", exact=True).click(delay=80)
    expect(page.locator(".title")).to_have_text("Query")
    project.revise(description="Floods")
    go(page, "Codebook")
    expect(page.get_by_label("Rules")).to_have_value("Mine.")
    expect(page.get_by_label("Definition")).to_have_value("Floods")

    project.revise(instructions="Theirs.")
    page.get_by_role("button", name="Save as a new version").click()
    expect(page.locator(".notice.warning")).to_contain_text("Theirs.")
    expect(page.get_by_label("Rules")).to_have_value("Mine.")
    assert project.settings()["instructions"] == "Theirs."
    page.get_by_role("button", name="Save mine in its place").click()
    expect(page.get_by_role("cell", name="Mine.")).to_be_visible()
    expect(page.get_by_text("Not saved yet.")).to_be_hidden()
    assert project.settings()["description"] == "Floods"


def test_review_says_what_a_filter_hides(app, page, choose, project):
    project.add_labels(dict.fromkeys(project.documents()["doc_id"][:3], False), "ab")
    page.goto(app("review", study=project.folder))
    expect(page.get_by_text("3 left to check")).to_be_visible()
    choose(page.get_by_role("combobox", name="Labels"), "Disputed")
    expect(page.locator(".desk .text")).to_contain_text("3 of other kinds")
    page.get_by_role("button", name="Show all").click()
    answer(page, "n")
    expect(page.get_by_text("2 left to check")).to_be_visible()


def test_the_desk_works_in_a_file_without_the_app(page, tmp_path):
    html, *scripts = (
        (DESK_FILES / name).read_text("utf-8") for name in ("desk.html", "highlights.js", "desk.js")
    )
    file = tmp_path / "desk.html"
    file.write_text(f"<meta charset=utf-8>{html}<script>{''.join(scripts)}</script>", "utf-8")
    page.goto(file.as_uri())
    form = Form([], {"main": [Question("tone", ["low", "high"], True, "")]})
    page.evaluate(
        """data => void drawDesk(document.querySelector(".desk"), data,
            {storage: localStorage, waiting: () => "", save: given => window.given = given})""",
        {"doc_id": "7", "parts": [["A text"]], "subjects": ["main"], **form.for_desk()},
    )
    on_desk(page)
    page.keyboard.type("yn2")
    expected = {"doc_id": "7", "labels": {}, "answers": {"tone": "high"}, "note": ""}
    assert page.evaluate("given") == expected


def test_by_keyboard_from_a_question_to_its_answers_by_group(app, page, tmp_path):
    sides = ["left", "right"] * 12
    texts = [f"Migrants are {'welcome' if one == 'left' else 'a threat'}." for one in sides]
    frame = pd.DataFrame({"text": [f"{text} {n}" for n, text in enumerate(texts)], "party": sides})
    project = ds.Project.create(
        tmp_path / "p", ds.Corpus.from_pandas(frame), "migrants", encoder="none"
    )
    project.add_question("stance", ["hostile", "favourable"], ordered=True)
    truth = (
        project.documents()
        .set_index("doc_id")["party"]
        .map({"left": "favourable", "right": "hostile"})
    )

    def code():
        ask(page, "y", "stance")
        answer(page, "1" if truth[on_desk(page)] == "hostile" else "2")

    def read(batch):
        return batch[["doc_id"]].assign(label=True, stance=truth[batch["doc_id"]].to_numpy())

    def press(control):
        control.focus()
        page.keyboard.press("Enter")

    def pick(name, value):
        page.get_by_role("combobox", name=name).focus()
        page.keyboard.type(value)
        expect(page.get_by_role("option", name=value, exact=True)).to_be_visible()
        page.keyboard.press("Enter")
        page.keyboard.press("Tab")

    page.goto(app("label", study=project.folder))
    code()
    project.draw_audit(20, adjudicator="ana")
    page.goto(app("audit", study=project.folder))
    code()
    code()
    project.add_labels(read(project.audit().unanswered()), "me")
    project.add_labels(read(project.audit().reread_batch(coder="ana")), "ana")
    assert project.labels()["stance"].tolist() == truth[project.labels()["doc_id"]].tolist()

    press(page.get_by_test_id("stSidebar").get_by_role("link", name="Findings"))
    press(page.get_by_role("radio", name="Answers"))
    expect(page.locator(".js-plotly-plot")).to_contain_text("all (n = 21)")
    pick("By column", "party")
    expect(page.locator(".js-plotly-plot")).to_contain_text("right (n = ")
    pick("First", "right")
    contrast = project.audit().contrast("party", ["right"], question="stance", answer="hostile")
    assert contrast["low"][0] > 0.5
    expect(page.locator(".notice.good")).to_contain_text(ds.sentence(contrast))

    go(page, "Export")
    page.get_by_role("radiogroup", name="Tables for").get_by_text("CSV").click()
    expect(page.get_by_role("button", name="Download the plausible values")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the contrast").click()
    assert pd.read_csv(download.value.path())["low"][0] == pytest.approx(contrast["low"][0])
    expect(page.get_by_role("button", name="Download the answers")).to_be_visible()

    go(page, "Audit")
    page.get_by_role("button", name="Extend this audit").click()
    pick("Question", "stance")
    page.get_by_role("button", name="Draw more for audit 1").click()
    expect(page.get_by_text("Drawn for audit 1: 3 documents")).to_be_visible()
