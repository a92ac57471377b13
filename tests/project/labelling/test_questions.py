"""Follow-up questions: defining them, and storing their answers."""

import io
import sys

import numpy as np
import openpyxl
import pandas as pd
import pytest

import docsieve as ds
from docsieve.cli import main
from docsieve.errors import InputError
from docsieve.project.state.questions import CANNOT_TELL, Question

STANCES = ["hostile", "neutral", "favourable"]
TEXTS = pd.DataFrame({"text": [f"Migration story {n}" for n in range(1, 9)], "party": "A"})


def start(folder, **settings):
    corpus = ds.Corpus.from_pandas(TEXTS)
    return ds.Project.create(folder, corpus, encoder="none", **settings)


@pytest.fixture
def project(tmp_path):
    project = start(tmp_path / "study", keywords="migration")
    project.add_question("stance", STANCES, ordered=True, description="Towards migrants?")
    return project


def frame(*rows, columns=("doc_id", "label", "stance")):
    return pd.DataFrame(rows, columns=list(columns))


def answers(project, question="stance", columns=("doc_id", "answer", "coder")):
    return project._subjects().first.answers(question)[list(columns)].to_numpy().tolist()


def test_a_question_is_a_version_of_the_codebook_and_no_change_of_meaning(project):
    project.add_labels({"1": False})
    project.add_question("stance", STANCES, ordered=True)
    project.add_question("Stance", description="Towards migrants, not policy?")
    history = project.codebook()
    assert history["new_meaning"].tolist()[1:] == [False, False]
    assert history["questions"].iloc[-1] == (
        "stance (hostile < neutral < favourable): Towards migrants, not policy?"
    )
    assert project.next_step().kind != "codebook"
    project.revise(description="Migration", new_meaning=False)
    project.add_question("actor", "state, firm")
    project.revise(new_meaning=True)
    assert project.codebook()["new_meaning"].tolist()[3:] == [True, False]
    assert project._subjects().first.codebook.questions == {
        "stance": Question("stance", STANCES, True, "Towards migrants, not policy?"),
        "actor": Question("actor", ["state", "firm"], False, ""),
    }


@pytest.mark.parametrize("name", ["Party", "main", "relevant", "note", "time", "a,b", "", 3])
def test_a_name_that_would_clash_is_refused(project, name):
    with pytest.raises(InputError, match="called"):
        project.add_question(name, ["a", "b"])


@pytest.mark.parametrize("given", [None, ["a"], ["a", CANNOT_TELL], ["a b", "AB"], 3, {"a", "b"}])
def test_a_question_needs_two_answers_that_differ(project, given):
    with pytest.raises(InputError, match="answers="):
        project.add_question("frame", given)


def test_answers_can_be_changed_only_until_one_is_given(project):
    project.add_question("stance", ["hostile", "favourable"])
    project.add_labels(frame(("1", True, "hostile")))
    with pytest.raises(InputError, match="Coders have answered"):
        project.add_question("stance", STANCES)
    with pytest.raises(InputError, match="question called"):
        project.add_subject("stance")


def test_case_spaces_and_what_spreadsheets_do_to_numbers_do_not_matter():
    stance = Question("stance", ["very hostile", "-1", "+1", "n/a"], False, "")
    written = pd.Series([" VERY\xa0 hostile", "'-1", 1.0, "N/A", "Cannot Tell", "?", "NA", None])
    expected = ["very hostile", "-1", "+1", "n/a", CANNOT_TELL, CANNOT_TELL, "", ""]
    assert stance.parse(written, "x").fillna("").tolist() == expected


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (("2", True, "angry"), r'row 2 \("angry"\).*hostile, neutral, favourable, cannot tell'),
        (("2", False, "hostile"), "row 2 .* not relevant"),
        (("2", None, "hostile"), "row 2 .* does not say that the document is relevant"),
        (("1", True, "hostile"), "rows 1, 2 .* more than one answer"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_stored(project, row, cause):
    with pytest.raises(InputError, match=cause):
        project.add_labels(frame(("1", True, "neutral"), row))
    assert project.labels().empty
    assert answers(project) == []


def test_answers_go_and_come_back_with_their_reading(project):
    rows = [("1", True, "Hostile"), ("2", False, CANNOT_TELL), ("3", "unsure", "neutral")]
    assert project.add_labels(frame(*rows, ("4", True, None)), "ab") == 4
    assert answers(project) == [["1", "hostile", "ab"]]
    project.add_labels(frame(("1", True, "neutral")), "ab")
    project.add_labels(frame(("1", True, "favourable")), "cd")
    assert answers(project) == [["1", "neutral", "ab"], ["1", "favourable", "cd"]]
    project.add_labels({"1": False}, "ab")
    assert answers(project) == [["1", "favourable", "cd"]]
    project.undo("ab")
    project.undo("ab")
    assert answers(project) == [["1", "hostile", "ab"], ["1", "favourable", "cd"]]


def test_a_second_sheet_without_a_name_replaces_no_answer(project, tmp_path):
    for name, stance in {"a": "hostile", "b": "neutral"}.items():
        frame(("1", "yes", stance)).to_csv(tmp_path / f"{name}.csv", index=False)
    project.add_labels(tmp_path / "a.csv")
    project.add_labels(tmp_path / "a.csv")
    with pytest.raises(InputError, match="Who coded it"):
        project.add_labels(tmp_path / "b.csv")
    assert answers(project) == [["1", "hostile", ""]]


def test_after_a_change_of_meaning_an_answer_needs_a_new_label(project):
    project.add_labels(frame(("1", True, "hostile")), "ab")
    project.revise(description="Asylum only", new_meaning=True)
    with pytest.raises(InputError, match="Label it relevant"):
        project.add_labels(frame(("1", None, "neutral")), "ab")
    project.add_labels(frame(("1", True, "neutral")), "ab")
    assert answers(project, columns=["answer", "meaning"]) == [["hostile", 1], ["neutral", 3]]
    assert project.labels()["stance"].tolist() == ["neutral"]


def test_any_run_of_readings_and_undos_leaves_each_coders_last_word(project):
    random, given = np.random.default_rng(0), []
    for _ in range(40):
        coder, doc_id = str(random.choice(["ab", "cd"])), str(random.integers(1, 3))
        if random.random() < 0.3 and (own := [one for one in given if one[1] == coder]):
            project.undo(coder)
            given = [one for one in given if one is not own[-1]]
        else:
            stance = random.choice([*STANCES, None])
            project.add_labels(frame((doc_id, stance is not None, stance)), coder)
            given.append([doc_id, coder, stance])
        last = {(doc_id, coder): stance for doc_id, coder, stance in given}
        expected = [[doc_id, stance, coder] for (doc_id, coder), stance in last.items() if stance]
        assert sorted(answers(project)) == sorted(expected)


def test_a_later_answer_makes_no_reading_and_is_undone_alone(project):
    project.add_labels({"1": True, "2": True}, "ab")
    project.settle({"2": True}, "cd")
    before = project._subjects().standing()
    late = frame(("1", "neutral"), ("2", "hostile"), columns=("doc_id", "Stance"))
    assert project.add_labels(late, "cd") == 2
    assert project._subjects().standing().equals(before)
    assert sorted(answers(project, columns=["doc_id", "kind"])) == [["1", "label"], ["2", "settle"]]
    shown = project.labels()[["doc_id", "label", "coder", "stance"]].fillna("").to_numpy().tolist()
    assert sorted(shown, key=str) == [
        ["1", "", "cd", "neutral"],
        ["1", True, "ab", ""],
        ["2", True, "ab", ""],
        ["2", True, "cd", "hostile"],
    ]
    assert {*project.undo("cd"), *project.undo("cd")} == {"1", "2"}
    assert answers(project) == []
    assert project._subjects().standing().equals(before)


@pytest.mark.parametrize("ending", ["csv", "xlsx", "parquet", "frame"])
def test_an_export_carries_every_answer_to_another_project_once(tmp_path, ending):
    subjects = {"migration": "migration", "story": "story"}
    first, second = (start(tmp_path / name, subjects=subjects) for name in "ab")
    for one in (first, second):
        one["migration"].add_question("stance", ["-1", "0", "+1"])
        one["story"].add_question("genre", ["news", "comment"])
    columns = ("doc_id", "migration", "story", "stance", "genre")
    first.add_labels(frame(("1", 1, 1, "-1", "news"), ("2", 1, 0, "", ""), columns=columns), "ab")
    first.add_labels(frame(("2", "+1"), columns=("doc_id", "stance")), "cd")
    file = first.labels() if ending == "frame" else first.export_labels(tmp_path / f"l.{ending}")
    assert second.add_labels(file) == 5
    assert second.add_labels(file) == 0
    assert answers(second["migration"]) == [["1", "-1", "ab"], ["2", "+1", "cd"]]
    assert second.labels().drop(columns="time").equals(first.labels().drop(columns="time"))
    second.add_labels(frame(("1", "comment"), columns=("doc_id", "genre")), "ab")
    assert second.add_labels(file) == 0
    assert answers(second["story"], "genre") == [["1", "comment", "ab"]]


@pytest.fixture
def audited(tmp_path):
    """A project whose question came after its training and its audit's first readings."""
    news = ds.datasets.load("synthetic").to_pandas().head(600)
    truth = news.set_index("doc_id")["label"].astype(bool)
    corpus = ds.Corpus.from_pandas(news[["doc_id", "text"]])
    project = ds.Project.create(tmp_path / "study", corpus, "flood*", encoder="none")
    project.add_labels(truth[project.next_batch(25)["doc_id"]], "ab")
    project.add_labels(truth[project.draw_audit(40, adjudicator="ana")["doc_id"]], "ab")
    project.add_question("stance", STANCES)
    return project, truth


def test_earlier_documents_are_asked_after_the_check_and_are_no_reading(audited, tmp_path):
    project, truth = audited
    audit = project.audit()
    assert audit.batch(coder="ab").empty
    check = audit.reread_batch(coder="ana")
    check["label"] = truth[check["doc_id"]].to_numpy()
    is_answered = check["label"] & (np.arange(len(check)) % 2 == 0)
    check["stance"] = np.where(is_answered, "hostile", None)
    project.add_labels(check, "ana")
    assert {tuple(row) for row in answers(project, columns=["coder", "rereading"])} == {("ana", 1)}

    standing = project._subjects().standing()
    due = audit.batch(coder="ab")
    relevant = set(standing["doc_id"][standing["label"] == "relevant"])
    assert set(due["doc_id"]) == relevant - set(check["doc_id"][is_answered])
    assert set(due["questions"]) == {"stance"}
    assert (
        due["doc_id"].tolist() == ds.Project.open(project.folder).audit_batch()["doc_id"].tolist()
    )
    assert due["doc_id"].tolist() != [
        one for one in standing["doc_id"] if one in set(due["doc_id"])
    ]

    first = audit.batch(2, coder="ab")
    assert first["doc_id"].tolist() == due["doc_id"].tolist()[:2]
    with pytest.raises(InputError, match="questions only"):
        project.add_labels(first.assign(label=False), "ab")
    assert project.add_labels(first.assign(label=True, stance="neutral"), "ab") == 2
    assert project._subjects().standing().equals(standing)
    assert audit.batch(coder="ab")["doc_id"].tolist() == due["doc_id"].tolist()[2:]

    archived = ds.Project.open(project.archive(tmp_path / "a.zip", texts=False))
    assert archived.labels()["stance"].equals(project.labels()["stance"])
    assert archived.codebook()["questions"].equals(project.codebook()["questions"])


def test_open_questions_come_to_the_desk_and_on_a_sheet_without_a_label(audited, tmp_path):
    project, truth = audited
    project.add_labels(truth[project.audit().reread_batch(coder="ana")["doc_id"]], "ana")
    standing, desk = project._subjects().standing(), project.desk("audit", "ab")
    view = desk.view()
    assert (view.form.subjects, [one.name for one in view.form.to_ask({})]) == ([], ["stance"])
    desk.answer("one", view.doc_id, {}, answers={"stance": "neutral"})
    assert desk.view().previous == {"doc_id": view.doc_id, "label": "neutral", "note": ""}
    desk.undo("two", view.doc_id)
    assert desk.view().doc_id == view.doc_id

    sheet = pd.read_csv(project.write_sheet(project.audit_batch(coder="cd"), tmp_path / "s.csv"))
    assert list(sheet) == ["doc_id", "text", "questions", "stance", "coder", "key"]
    sheet.assign(stance="Hostile").to_csv(tmp_path / "s.csv", index=False)
    assert project.add_labels(tmp_path / "s.csv") == len(sheet) == len(answers(project))
    assert desk.view().doc_id is None
    assert project._subjects().standing().equals(standing)


def test_a_newcomer_checks_before_being_told_what_is_relevant(tmp_path):
    project = start(tmp_path / "study", keywords="migration")
    project.add_labels(dict.fromkeys(project.draw_audit(20)["doc_id"], True), "ab")
    while len(batch := project.audit().reread_batch(coder="ab")):
        project.add_labels(dict.fromkeys(batch["doc_id"], True), "ab")
    project.add_question("stance", STANCES)
    assert "questions" in project.audit().next_batch(coder="ab")
    assert "rereading" in project.audit().next_batch(coder="cd").attrs


def test_a_sheet_has_a_drop_down_for_each_question(project, tmp_path):
    frames = ["cost, or gain", "=1+1", *(f"a long name of frame {n}" for n in range(20))]
    project.add_question("frame", frames)
    path = project.write_sheet(project.next_batch(3), tmp_path / "s.xlsx", coder="ab")
    book = openpyxl.load_workbook(path)
    sheet = book.active
    assert [cell.value for cell in sheet[1]][2:6] == ["label", "stance", "frame", "note"]
    lists = {
        str(rule.sqref): [cell.value for cell in book["choices"][rule.formula1.split("!")[1]][0]]
        for rule in sheet.data_validations.dataValidation
    }
    assert lists == {"D2:D4": [*STANCES, CANNOT_TELL], "E2:E4": [*frames, CANNOT_TELL]}
    assert {cell.data_type for cell in book["choices"][2]} == {"s"}
    sheet["C2"], sheet["D2"], sheet["E2"], sheet["C3"] = "yes", "neutral", frames[0], "no"
    book.save(path)
    assert project.add_labels(path) == 2
    assert project.labels()["frame"].fillna("").tolist() == [frames[0], ""]


@pytest.mark.parametrize(
    ("given", "keys"), [(STANCES, "123u"), (["0", "5"], "05u"), (["-1", "0", "1"], "acdu")]
)
def test_no_key_is_a_number_that_stands_for_another(given, keys):
    assert "".join(Question("q", given, True, "").keys.values()) == keys


def test_the_shell_adds_a_question_and_asks_what_is_open(tmp_path, monkeypatch, capsys):
    def shell(*arguments, typed=""):
        monkeypatch.setattr(sys, "argv", ["docsieve", arguments[0], str(folder), *arguments[1:]])
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed.replace(" ", "\n")))
        with pytest.raises(SystemExit, match="0"):
            main()
        return capsys.readouterr().out

    project = start(folder := tmp_path / "study", keywords="migration")
    assert "no question" in shell("questions")
    shell("questions", "--add", "stance", "--answers", ",".join(STANCES), "--ordered")
    asked = shell("label", "--coder", "ab", typed="y b y x 3 y Hostile b y u n y q")
    assert "1 hostile, 2 neutral, 3 favourable, u cannot tell" in asked
    assert project.labels()["stance"].fillna("").tolist() == ["favourable", CANNOT_TELL, ""]

    project.add_labels(dict.fromkeys(project.documents()["doc_id"], False), "cd")
    before = project.labels()
    project.add_subject("story", "story")
    project.add_subject("farms", "farm")
    assert "2 story, 3 farms (as in" in shell("label", "--coder", "ab", typed="2u q")
    assert project["main"].labels().equals(before)
    assert [project[name].labels()["label"][0] for name in ("story", "farms")] == [True, "unsure"]


def test_no_column_of_metadata_takes_a_questions_name(tmp_path):
    news = pd.DataFrame({"doc_id": ["1"], "text": ["Oil rose."]})
    project = ds.Project.create(tmp_path, ds.Corpus.from_pandas(news), "oil", encoder="none")
    project.add_question("price", ["down", "up"])
    with pytest.raises(InputError, match="name of a question"):
        project.set_metadata(news.assign(Price=3))
    with pytest.raises(InputError, match="name of a question"):
        project.add_documents(ds.Corpus.from_pandas(news.assign(doc_id="2", price=3)))
    assert project.documents().shape == (1, 2)


def test_the_reports_codebook_has_each_versions_questions(tmp_path):
    news = ds.Corpus.from_pandas(pd.DataFrame({"text": ["Oil rose.", "Wheat fell."]}))
    project = ds.Project.create(tmp_path / "oil", news, "oil", encoder="none")
    project.add_question("price", ["down", "up"], description="At the close.")
    project.add_question("price", description="Over the week.")
    project.retrieve("keywords")
    page = ds.report(project, tmp_path / "report.html", retrieval="keywords").read_text("utf-8")
    assert "Question: price (down / up): Over the week." in page
    assert "At the close." in page
