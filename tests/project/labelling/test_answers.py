"""Answers reach their own documents, and none is replaced or dropped without a word."""

import shutil

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import docsieve as ds
from docsieve.corpus.reading import read_table
from docsieve.errors import InputError
from docsieve.project.labelling.matching import matched_ids
from docsieve.project.labelling.queue import Queue

IDS = ["007", "7", "3.1", "3.10", "-5", "f"]
TEXTS = [
    "Rain fell on the farms of valley 1.",
    "Rain fell on the farms of valley 12.",
    "=Überschwemmung in Łódź,\r\nand a second line",
    "洪水淹没了村庄",
    "学校开设了图书馆",
    "The harvest was late this year.",
]


def create(folder, frame=None, **settings):
    frame = pd.DataFrame({"doc_id": IDS, "text": TEXTS}) if frame is None else frame
    return ds.Project.create(folder, ds.Corpus.from_pandas(frame), encoder=None, **settings)


@pytest.fixture
def project(tmp_path):
    return create(tmp_path / "p")


@pytest.fixture
def two(tmp_path):
    return create(tmp_path / "two", subjects={"rain": "rain", "farms": "farms"})


def sheet_of(project, tmp_path, batch=None, coder=""):
    path = tmp_path / f"sheet-{len(list(tmp_path.iterdir()))}.csv"
    batch = project.documents() if batch is None else batch
    return read_table(project.write_sheet(batch, path, coder=coder))


def refusal(call, *arguments, **named):
    with pytest.raises(InputError) as raised:
        call(*arguments, **named)
    return raised.value.kind


def ask_again(project, doc_ids, coder):
    return Queue(project._subjects(), coder).for_rereading(doc_ids, None)


def test_any_column_that_is_sorted_alone_is_refused(project, tmp_path):
    sheet = sheet_of(project, tmp_path).assign(label="no")
    documents = project._subjects().first.documents

    @settings(max_examples=25, deadline=None, derandomize=True)
    @given(st.permutations(range(6)), st.sampled_from(["key", "text"]))
    def check(order, column):
        shuffled = sheet.iloc[order].set_axis(sheet.index)
        assert matched_ids(shuffled, "", "doc_id", documents).tolist() == [IDS[i] for i in order]
        if order != sorted(order):
            mixed = sheet.assign(**{column: shuffled[column]})
            assert refusal(matched_ids, mixed, "", "doc_id", documents) == "other_documents"

    check()
    without_texts = sheet.drop(columns="text").assign(doc_id=IDS[::-1])
    assert refusal(project.add_labels, without_texts) == "other_documents"


@pytest.mark.parametrize("call", ["add_labels", "settle", "correct", "add_predictions", "retrieve"])
def test_every_import_checks_the_texts(project, call):
    table = pd.DataFrame({"doc_id": IDS, "text": TEXTS, "label": True})
    for wrong in (
        table.assign(text=[TEXTS[1], TEXTS[0], *TEXTS[2:]]),
        table.assign(text=[*TEXTS[:4], "另一个项目的文本", TEXTS[5]]),
        table.assign(text=TEXTS[::-1]).rename(columns={"text": "body"}),
    ):
        assert refusal(getattr(project, call), wrong, "name") == "other_documents"
    assert project.labels().empty


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text[:9],
        lambda text: "'" + text.replace("\r", "_x000D_"),
        lambda text: text.replace("\r\n", " ").upper(),
        lambda text: "#NAME?" if text[0] == "=" else text,
        lambda text: text.replace("Ł", "L").encode("cp1252", "replace").decode("cp1252"),
        lambda text: text.encode().decode("cp1252", "replace"),
    ],
)
def test_what_a_spreadsheet_does_to_ids_and_texts_is_no_conflict(project, tmp_path, saved):
    sheet = sheet_of(project, tmp_path).assign(doc_id=[7, 7, 3.1, 3.1, -5, "f"], label="yes")
    project.add_labels(sheet.assign(text=sheet["text"].map(saved)))
    assert project.labels()["doc_id"].tolist() == IDS


def test_ids_that_may_be_the_corpuss_own_are_refused(tmp_path):
    project = create(tmp_path / "p", pd.DataFrame({"id": [3, 1, 2], "text": TEXTS[:3]}))
    answers = pd.DataFrame({"id": [3, 1, 2], "relevant": [True, False, False]})
    assert refusal(project.add_predictions, answers, "model") == "other_documents"
    assert project.add_predictions(answers.rename(columns={"id": "doc_id"}), "model") == 3


def test_a_sheet_about_another_subject_is_refused(tmp_path):
    rain = create(tmp_path / "rain", keywords="rain, flood*")
    sheet = sheet_of(rain, tmp_path).assign(label="yes")
    farms = create(tmp_path / "farms", keywords="farms")
    assert refusal(farms.add_labels, sheet) == "other_documents"
    assert farms.add_labels(sheet.drop(columns="key")) == 6
    rain.revise(keywords="storm")
    assert rain.add_labels(sheet) == 6
    assert create(tmp_path / "anew", keywords=["flood*", "Rain"]).add_labels(sheet) == 6


def test_a_sheet_from_another_corpus_needs_its_texts(tmp_path):
    def of_texts(name, texts):
        return create(tmp_path / name, pd.DataFrame({"text": texts}))

    first = of_texts("first", TEXTS[:4])
    sheet = sheet_of(first, tmp_path).assign(label="yes")
    bare = sheet.drop(columns="text")
    assert refusal(of_texts("shifted", TEXTS[1:]).add_labels, bare) == "other_documents"
    assert of_texts("longer", TEXTS).add_labels(sheet) == 4
    assert first.add_labels(bare) == 4


def test_a_second_persons_sheet_replaces_nobodys(project, tmp_path, capsys):
    sheet = sheet_of(project, tmp_path)
    for name, second in (("", ""), ("Ann", "Bo")):
        project.add_labels(sheet.assign(label="yes", coder=name))
        copied = sheet.assign(label="no", coder=name)
        assert refusal(project.add_labels, copied, second) == "whose_answers"
    assert project.labels()["label"].all()
    project.add_labels(sheet.assign(label="yes"))
    assert "already had 6 answers" in capsys.readouterr().err
    project.add_labels(sheet.assign(label=["no", *["yes"] * 5], coder="ann"))
    assert "Replaced 1 earlier answer by Ann, for 007" in capsys.readouterr().err


def test_the_na_that_r_writes_in_empty_columns_is_no_coder_and_no_note(project, tmp_path):
    sheet = sheet_of(project, tmp_path).assign(label="yes", coder="NA", note="NA")
    sheet.to_csv(file := tmp_path / "from-r.csv", index=False)
    project.add_labels(file, "Bo")
    assert project.labels()[["coder", "note"]].drop_duplicates().to_numpy().tolist() == [["Bo", ""]]
    project.add_labels({"f": True}, "NA")
    project.add_labels(file)
    assert project.labels()["coder"].value_counts().to_dict() == {"Bo": 6, "NA": 6}


def test_a_name_in_the_first_row_alone_makes_no_second_coder(project, tmp_path):
    sheet = sheet_of(project, tmp_path).assign(label="yes", coder=["Bo", *[""] * 5])
    assert refusal(project.add_labels, sheet) == "whose_answers"
    project.add_labels(sheet, "Bo")
    assert project.labels()["coder"].tolist() == ["Bo"] * 6


def test_annotators_are_coders_and_what_is_not_stored_is_named(project, capsys):
    table = pd.DataFrame({"doc_id": ["f", "f", "7", "7"], "label": [1, 1, 0, 0]})
    assert project.add_labels(table.assign(Annotator=[1, 2, 1, 2], confidence=3)) == 4
    assert project.agreement().items() >= {"alpha": 1, "n_documents": 2}.items()
    assert "not stored: confidence." in capsys.readouterr().err
    assert project.add_labels(table.assign(note=["a", "b", "", ""]), "cd") == 2
    assert project.labels()["note"].tolist()[-2:] == ["a; b", ""]
    assert "Row 2, 4 of the input repeats" in capsys.readouterr().err
    assert project.add_labels(table[:1].assign(label=None, note="hard")) == 0
    assert "a note but no label" in capsys.readouterr().err


def test_a_sheet_that_was_out_while_the_subjects_changed(project, two, tmp_path):
    sheet = sheet_of(two, tmp_path).assign(none="x")
    two["rain"].revise(name="weather")
    assert refusal(two.add_labels, sheet) == "unknown_subject"
    two.add_subject("schools")
    assert two.add_labels(sheet.rename(columns={"rain": "weather"})) == 12

    sheet = sheet_of(project, tmp_path).assign(label=["yes", *["no"] * 5])
    project.add_subject("schools")
    assert project.add_labels(sheet) == 6
    assert project["schools"].labels().empty


def test_a_rereading_counts_once_whatever_was_asked_since(project, tmp_path):
    first = sheet_of(project, tmp_path, project.documents()[:2], "ab").assign(label="yes")
    project.add_labels(first)
    batch = ask_again(project, IDS[:2], "ab")
    second = sheet_of(project, tmp_path, batch).assign(label="no")
    project.add_labels(second)
    ask_again(project, IDS[:2], "ab")
    for again in (second, first, batch.assign(label="no", coder="ab")):
        project.add_labels(again)
    assert sorted(project.labels()["rereading"]) == [0, 0, 1, 1]
    project.add_labels(dict.fromkeys(IDS[:2], False), "ab")
    assert project.labels().groupby("rereading")["label"].sum().tolist() == [2, 0, 0]


def test_keys_without_a_rereading_answer_what_was_asked(project, tmp_path):
    project.add_labels({"f": True}, "ab")
    sheet = sheet_of(project, tmp_path, ask_again(project, ["f"], "ab"))
    for _ in range(2):
        project.add_labels(sheet.assign(key=sheet["key"].str.removesuffix("r1"), label="no"))
        ask_again(project, ["f"], "ab")
    assert project.labels()["rereading"].tolist() == [0, 1]


def test_predictions_that_replace_others_are_counted_and_scores_are_finite(project, capsys):
    answers = pd.DataFrame({"doc_id": ["7", "f"], "relevant": [True, False]})
    endless = answers.assign(score=[float("inf"), 0])
    assert refusal(project.add_predictions, endless, "model") == "unreadable_scores"
    project.add_predictions(answers, "model")
    project.add_predictions(answers.assign(relevant=True), "model")
    assert "Replaced 1 earlier answer by model" in capsys.readouterr().err


@pytest.mark.parametrize("ending", ["csv", "xlsx", "parquet"])
def test_an_export_comes_back_whole(two, tmp_path, ending):
    two.add_labels({"007": ["rain"], "-5": [], "f": "unsure"}, note="=odd")
    two["rain"].revise(description="Heavy rain", new_meaning=True)
    two.add_labels({"7": ["farms"], "3.10": []}, "ab")
    twin = ds.Project.open(shutil.copytree(two.folder, tmp_path / "twin"))
    for answer in (["rain"], []):
        ask_again(two, ["7"], "ab")
        two.add_labels({"7": answer}, "ab")
    two.add_labels({"3.10": ["rain"]}, "ab")
    two.settle({"3.1": ["rain"]}, "cd")
    two.correct({"3.1": []}, "ef")
    before, export = two.labels(), two.export_labels(tmp_path / f"labels.{ending}")
    earlier = twin.export_labels(tmp_path / f"earlier.{ending}")

    assert two.add_labels(export) == two.add_labels(earlier) == 0
    pd.testing.assert_frame_equal(two.labels(), before)
    twin.add_labels(export)

    def rows(labels):
        return sorted(labels.drop(columns="time").astype(str).to_csv(index=False).splitlines())

    assert rows(twin.labels()) == rows(before)
    ask_again(twin, ["7"], "ab")
    twin.add_labels({"7": []}, "ab")
    assert twin.labels()["rereading"].max() == 3
    twin["farms"].revise(description="Arable farms", new_meaning=True)
    twin.add_labels({"f": []}, "ab")
    assert refusal(two.add_labels, twin.labels()) == "later_codebook"


@pytest.mark.parametrize(
    ("column", "values", "positive", "expected"),
    [
        ("topic", ["war", "unsure", "?", "u"], "war", [True, pd.NA, pd.NA, False]),
        ("code", ["yes", "u", "1", "no"], "yes", [True, pd.NA, True, False]),
        ("code", [1, 0, -1, 0], None, [True, False, pd.NA, False]),
        ("included", [1, 0, -1, 0], 1, [True, False, pd.NA, False]),
        ("tone", [1, 0, -1, 0], 1, [True, False, False, False]),
        ("tone", [1, 0, -1, 0], -1, [False, False, True, False]),
    ],
)
def test_an_undecided_label_in_a_corpus_is_no_label(column, values, positive, expected):
    frame = pd.DataFrame({"text": TEXTS[:4], column: values})
    assert ds.Corpus.from_pandas(frame, label=column, positive=positive).labels.tolist() == expected


def test_outside_files_of_answers(data, tmp_path):
    inputs = data.parent / "inputs"

    def start(corpus="corpus-40.csv"):
        folder = tmp_path / str(len(list(tmp_path.iterdir())))
        return ds.Project.create(folder, ds.read_corpus(inputs / corpus), encoder=None)

    project = start()
    assert refusal(project.add_labels, inputs / "sheet-sorted-without-key.csv") == "other_documents"
    model = inputs / "model-answers-own-id.csv"
    own_ids = start("corpus-own-id-column.csv")
    assert refusal(own_ids.add_predictions, model, "model") == "other_documents"
    earlier = inputs / "sheet-from-earlier-project.csv"
    shifted = start("corpus-no-ids-first-row-dropped.csv")
    assert refusal(shifted.add_labels, earlier) == "other_documents"
    assert start("corpus-no-ids.csv").add_labels(earlier) == 10

    assert project.add_labels(inputs / "sheet-unnamed-first.csv") == 10
    assert refusal(project.add_labels, inputs / "sheet-unnamed-second.csv") == "whose_answers"
    project.add_labels(project.labels()[["doc_id", "label"]], "Ann")
    copied = inputs / "sheet-copied-for-second-coder.csv"
    assert refusal(project.add_labels, copied, "Bo") == "whose_answers"

    project = start()
    assert project.add_labels(inputs / "label-studio-two-annotators.csv") == 20
    assert project.agreement().items() >= {"alpha": 1, "n_documents": 10}.items()
    assert project.add_predictions(inputs / "model-answers-with-attribute.rds", "model") == 3
    screened = ds.read_corpus(inputs / "asreview-unseen-minus-one.csv", label="included")
    assert screened.labels.isna().sum() == 6


def test_one_subjects_export_cannot_be_taken_for_anothers(two, tmp_path):
    two.add_labels({"7": ["rain"], "f": ["farms"]}, "ab")
    file = two["rain"].export_labels(tmp_path / "rain.csv")
    twin = create(tmp_path / "twin", subjects={"rain": "rain", "farms": "farms"})
    assert refusal(twin["farms"].add_labels, file) == "unknown_subject"
    twin.add_labels(file)
    assert twin.labels()["subject"].tolist() == ["rain", "rain"]


def test_an_export_of_two_meanings_is_not_stored_as_one(project, tmp_path):
    project.add_labels({"7": True}, "ab")
    project.revise(description="Heavy rain only", new_meaning=True)
    project.add_labels({"f": False}, "ab")
    file, fresh = project.export_labels(tmp_path / "labels.csv"), create(tmp_path / "fresh")
    assert refusal(fresh.add_labels, file) == "later_codebook"
    fresh.revise(description="Heavy rain only", new_meaning=True)
    fresh.add_labels(file)
    assert fresh.labels()["codebook"].tolist() == [1, 2]


def test_an_undo_names_the_other_subjects_that_it_reaches(two, capsys):
    two.add_labels({"7": ["rain"]}, "ab")
    two["rain"].undo("ab")
    assert "The answers for farms came in the same call" in capsys.readouterr().err
