"""The check: whose judgement counts, who reads what, and that no choice of a user's moves it."""

import shutil

import pandas as pd
import pytest
from auditing import answer, check, figures, notes, said, same, slipping

import docsieve as ds
from docsieve.errors import InputError


@pytest.fixture(scope="module")
def news(synthetic):
    """900 documents, of which a tenth are relevant."""
    frame = synthetic.to_pandas()
    return (
        frame.head(2000)
        .sort_values("label", kind="stable")
        .tail(900)
        .sample(frac=1, random_state=0)
    )


@pytest.fixture(scope="module")
def truth(news):
    return news.set_index("doc_id")["label"].astype(bool)


@pytest.fixture(scope="module")
def folders(tmp_path_factory, news, truth):
    """A project that is trained, and one whose audit ab has answered."""
    folder = tmp_path_factory.mktemp("checks")
    project = ds.Project.create(folder / "trained", corpus_of(news), "flood", encoder="none")
    project.add_labels(truth[:100], "ab", answered_by="people")
    project.retrieve()
    project = ds.Project.open(shutil.copytree(project.folder, folder / "answered"))
    answer(project, project.draw_audit(200), truth)
    return folder


@pytest.fixture
def trained(folders, tmp_path):
    return ds.Project.open(shutil.copytree(folders / "trained", tmp_path / "project"))


@pytest.fixture
def project(folders, tmp_path):
    return ds.Project.open(shutil.copytree(folders / "answered", tmp_path / "project"))


def corpus_of(frame):
    return ds.Corpus.from_pandas(frame.drop(columns="label").reset_index(drop=True))


def filled_sheet(project, batch, labels, path, coder):
    sheet = pd.read_csv(project.write_sheet(batch, path, coder=coder), dtype=str)
    sheet["label"] = labels[batch["doc_id"]].map({True: "yes", False: "no"}).to_numpy()
    sheet.to_csv(path, index=False)
    return path


def misses(project, truth, name="keywords-alone"):
    """The drawn documents that are relevant and not retrieved, which a user cannot list yet."""
    lacking = project.frozen(name).query("not relevant")["doc_id"]
    drawn = project.labels().dropna(subset="audit")["doc_id"].unique()
    found = [doc_id for doc_id in drawn if truth[doc_id] and doc_id in set(lacking)]
    assert len(found) >= 3
    return found


def test_an_audits_answer_does_not_settle_a_training_dispute(trained, truth):
    disputed = truth[100:105]
    trained.add_labels(disputed, "ab")
    trained.add_labels(~disputed, "cd")
    drawn = trained.draw_audit(800)
    answer(trained, drawn[drawn["doc_id"].isin(disputed.index)], truth)
    assert "outdated" not in {note.kind for note in trained.estimate().attrs["notes"]}
    trained.retrieve()
    assert trained.retrievals().set_index("name")["n_labels"]["learner"] == 100


def test_a_contrast_of_later_documents_asks_for_the_extension(project, news):
    later = news.head(20).assign(doc_id=list("abcdefghijklmnopqrst"), outlet="Late", year=2031)
    project.add_documents(corpus_of(later))
    for sides in ({"by": "outlet", "first": "Late"}, {"by": "year", "at": 2031}):
        with pytest.raises(InputError, match="added after the audit"):
            project.audit().contrast(**sides)
    with pytest.raises(InputError, match="does not have"):
        project.audit().contrast("outlet", "Never")


# Whose judgement counts


def test_a_number_in_place_of_a_name_is_called_a_coders(project):
    project.draw_audit(0, adjudicator="2")
    assert project.audit().standard()["in_words"] == "the judgement of the adjudicator (coder 2)"


def test_one_coder_is_said_to_be_unchecked_until_a_second_person_reads(project, truth):
    check(project, truth)
    assert project.audit().standard()["kind"] == "coder"
    assert "Nobody else checked" in " ".join(project.estimate().attrs["caveats"])
    assert "second person" in project.next_step()
    check(project, truth, "cd")
    assert project.audit().standard()["coders"] == ("ab", "cd")
    assert "that two coders agree on" in project.audit().standard()["in_words"]
    assert notes(project)["standard"].fields["standard"] == "majority"


def test_a_second_person_can_check_a_coder_who_gave_no_name(trained, truth):
    answer(trained, trained.draw_audit(100), truth, "")
    check(trained, truth, "")
    assert trained.audit().standard()["in_words"] == "the considered answer of the only coder"
    assert len(trained.audit().reread_batch(coder="cd")) > 30
    check(trained, truth, "cd", "")
    assert trained.audit().standard()["kind"] == "majority"
    assert trained.audit().is_finished()


def test_an_adjudicator_corrects_a_coder_who_repeats_their_errors(news, truth, tmp_path):
    eager = truth | news.set_index("doc_id")["text"].str.contains("river|rain")
    assert eager.sum() > 1.5 * truth.sum()
    project = ds.Project.create(tmp_path, corpus_of(news), "flood", encoder="none")
    project.add_labels(eager[:150], "ab", answered_by="people")
    answer(project, project.draw_audit(250, adjudicator="Ana"), eager)
    assert "left_to_others" in said(lambda: project.audit().reread_batch(coder="ab", alone=True))
    batch = project.audit().reread_batch(coder="ana")
    assert list(batch) == ["doc_id", "text"]
    assert batch["doc_id"].isin(truth.index[:150]).any()  # training labels too
    answer(project, batch, truth, "ana")
    assert project.audit().is_finished()
    found, retrieved = figures(project), project.frozen()["relevant"].to_numpy()
    assert found["estimate"]["relevant"] == pytest.approx(truth.sum(), rel=0.3)
    assert found["estimate"]["precision"] == pytest.approx(truth[retrieved].mean(), abs=0.1)
    assert "the adjudicator, Ana" in " ".join(project.estimate().attrs["caveats"])
    with pytest.raises(InputError, match="stays its adjudicator"):
        project.draw_audit(0, adjudicator="cd")


def test_an_adjudicator_can_be_named_after_the_check(project, truth):
    check(project, truth)
    assert project.draw_audit(0, adjudicator="ab").empty
    assert project.counts()["n_drawn"] == 200
    check(project, truth)
    assert project.audit().is_finished()
    assert project.audit().standard()["kind"] == "adjudicator"


@pytest.mark.parametrize("coder", ["ab", "cd", ""])
def test_the_check_undoes_a_slip(trained, truth, coder):
    drawn = trained.draw_audit(200)
    scores = trained.frozen().set_index("doc_id")["score"]
    slip = scores[drawn["doc_id"]][~truth].idxmin()
    answer(trained, drawn, truth | (truth.index == slip))
    audit, before = trained.audit(), figures(trained)["estimate"]["relevant"]
    assert audit.slips()["estimate"].isna().all()
    first = audit.reread_batch(coder=coder)["doc_id"]
    assert slip in set(first)
    assert (~truth[first]).sum() > 5  # most are no surprise, so the reader is blind
    assert not audit.is_finished()
    check(trained, truth, *dict.fromkeys([coder, "ab"]))
    assert audit.is_finished()
    assert not trained.to_pandas().set_index("doc_id")["audit_label"][slip]
    assert figures(trained)["estimate"]["relevant"] < before
    assert 0 < audit.slips()["estimate"][0] < 0.03
    assert trained.disagreements().empty
    assert trained.agreement()["at_random"] == (coder == "cd")  # nobody agrees with themselves
    trained.retrieve(pd.Series(True, truth.index), "everything")
    assert audit.is_finished()


# Rounds


@pytest.mark.parametrize("n_coders", [1, 2, 3, 6])
def test_coders_side_by_side_need_three_rounds_of_sheets_at_most(
    trained, truth, tmp_path, n_coders
):
    coders, seeds = [f"c{n}" for n in range(n_coders)], iter(range(100))
    trained.draw_audit(120)
    audit, seen = trained.audit(), {coder: [] for coder in coders}
    for round in range(3):
        n = 1000 if round else 120 // n_coders
        batches = {coder: audit.next_batch(n, coder=coder) for coder in coders}
        sheets = []
        for coder, batch in batches.items():
            seen[coder] += batch["doc_id"].tolist()
            if len(batch):
                labels, path = slipping(truth, 0.15, next(seeds)), tmp_path / f"{coder}-{round}.csv"
                sheets.append(filled_sheet(trained, batch, labels, path, coder))
        for sheet in sheets:
            trained.add_labels(sheet)
    assert audit.is_finished()
    assert trained.next_step().kind == "estimate"
    assert (n_coders > 2) == all(len(set(own)) == len(own) for own in seen.values())


def test_newcomers_who_only_check_need_two_rounds(project, truth):
    audit, seeds = project.audit(), iter(range(100))
    for _ in range(2):
        batches = {coder: audit.reread_batch(coder=coder) for coder in ("ab", "cd", "ef")}
        for coder, batch in batches.items():
            if len(batch):
                answer(project, batch, slipping(truth, 0.15, next(seeds)), coder)
    assert audit.is_finished()
    assert audit.standard()["in_words"] == "the majority of 3 coders"


def test_a_coder_gets_the_others_answers_and_alone_takes_over_their_share(trained, truth):
    trained.draw_audit(200)
    halves = {coder: trained.audit_batch(100, coder=coder) for coder in ("ab", "cd")}
    for coder, half in halves.items():
        answer(trained, half, truth, coder)
    audit = trained.audit()
    assert set(audit.reread_batch(coder="ab")["doc_id"]) <= set(halves["cd"]["doc_id"])
    check(trained, truth, "ab")
    assert not audit.is_finished()
    assert "alone=True" in said(lambda: audit.reread_batch(coder="ab"))["left_to_others"]
    assert len(audit.reread_batch(coder="ab", alone=True)) == audit.n_due() > 0


def test_no_document_comes_straight_back_to_a_coder_who_reads_one_at_a_time(trained, truth):
    trained.draw_audit(20)
    shown = []
    while len(batch := trained.audit().next_batch(1, coder="ab")):
        shown.append(batch["doc_id"][0])
        answer(trained, batch, slipping(truth, 0.4, len(shown)))
    assert len(shown) > 30
    assert (pd.Series(shown) != pd.Series(shown).shift()).all()


def test_unsure_rereadings_end_the_check_too(project):
    unsure = pd.Series("unsure", project.documents()["doc_id"])
    check(project, unsure)
    assert project.audit().is_finished()
    assert figures(project).notna().all(axis=None)


# Nothing that a user picks


@pytest.mark.parametrize("is_checked", [False, True])
@pytest.mark.parametrize("which", ["misses", "training labels"])
def test_settling_moves_no_estimate(project, truth, which, is_checked):
    picked = misses(project, truth) if which == "misses" else truth[:100][truth].index
    if is_checked:
        check(project, truth)
    before, n_relevant = project.estimate(), project.counts()["n_relevant"]
    project.settle(dict.fromkeys(picked, False), "cd")
    same(project.estimate(), before)
    assert project.counts()["n_relevant"] == n_relevant - len(picked)
    assert notes(project)["changed_after_check"].fields["n_documents"] == len(picked)


def test_answers_that_are_changed_or_added_after_the_check_began_move_no_estimate(project, truth):
    picked = dict.fromkeys(misses(project, truth), False)
    check(project, truth)
    before = project.estimate()
    for coder in ("ab", "cd", ""):
        project.add_labels(picked, coder)
        same(project.estimate(), before)
    assert project.audit().standard()["kind"] == "coder"


def test_a_wrong_import_can_be_undone_before_the_check(project, truth):
    before, drawn = project.estimate(), project.undo("ab")
    project.add_labels(~truth[drawn], "ab")
    project.audit().reread_batch(coder="ab")
    project.undo("ab")
    project.add_labels(truth[drawn], "ab")
    same(project.estimate(), before)


@pytest.mark.parametrize("form", ["sheet", "answers"])
def test_importing_a_rereading_again_casts_no_second_vote(project, truth, tmp_path, form):
    audit, first_readings = project.audit(), project.labels().dropna(subset="audit")
    batch = audit.reread_batch(coder="ab")
    project.add_labels(first_readings)
    assert audit.slips()["n_reread"][0] == 0
    given = slipping(truth, 0.3, 0)[batch["doc_id"]]
    if form == "sheet":
        given = filled_sheet(project, batch, given, tmp_path / "again.csv", "ab")
    project.add_labels(given, "ab")
    before, due = project.estimate(), audit.reread_batch(coder="ab")
    assert len(due) > 5
    project.add_labels(given, "ab")
    same(project.estimate(), before)
    assert set(audit.reread_batch(coder="ab")["doc_id"]) == set(due["doc_id"])


def test_misses_stay_out_of_sight_until_they_are_checked(trained, truth):
    trained.retrieve(pd.Series(False, truth.index), "nothing")
    eager = slipping(truth, 0.3, 0)  # so that there are more misses than the check takes
    drawn = trained.draw_audit(200)
    for part in (drawn[:150], drawn[150:]):
        answer(trained, part, eager)
        assert trained.missed("nothing").empty
        assert trained.audit_summary()["found"] == []
    hidden = said(lambda: trained.missed("nothing"))["misses_hidden"]
    assert hidden.fields["n_documents"] == eager[drawn["doc_id"]].sum()
    batch = trained.audit().reread_batch(coder="ab")
    answer(trained, batch[:5], eager)
    assert not set(trained.missed("nothing")["doc_id"]) & set(batch["doc_id"][5:])
    check(trained, eager)
    assert set(trained.missed("nothing")["doc_id"]) == set(drawn["doc_id"]) & set(
        eager[eager].index
    )
    assert "misses_hidden" not in said(lambda: trained.missed("nothing"))


# No dead ends


def test_one_unsure_answer_blocks_no_chosen_recall(trained, truth):
    labels, drawn = truth.astype(object), trained.draw_audit(150)
    labels[drawn["doc_id"][0]] = "unsure"
    answer(trained, drawn, labels)
    check(trained, labels)
    assert trained.retrieve(recall=0.7)["relevant"].to_numpy()[truth].mean() >= 0.7


def test_undone_training_labels_are_unknown_and_no_audit_documents(project, truth):
    relevant = truth[100:][truth].index.difference(project.labels()["doc_id"])
    project.add_labels(truth[relevant], "cd")
    answer(project, project.draw_audit(200, new=True), truth)
    before = figures(project).loc["relevant"]
    assert len(project.undo("cd")) == len(relevant) > 5
    after = figures(project).loc["relevant"]
    assert after["low"] <= truth.sum() <= after["high"]
    assert after["estimate"] > before["estimate"] - 0.7 * len(relevant)
    assert project.audit().counts() == {"n_drawn": 200, "n_unanswered": 0}
    assert project.audit_summary()["n_open"] == 0
    assert "open_answers" not in notes(project)
    assert notes(project)["labels_withdrawn"].fields["n_documents"] == len(relevant)
    check(project, truth)
    assert project.audit().is_finished()


@pytest.mark.parametrize(("new", "kind"), [(False, "open_extension"), (True, "newer_audit")])
def test_unfinished_work_takes_no_finished_audit_away(project, truth, new, kind):
    check(project, truth)
    before, shares = figures(project), project.audit().prevalence("outlet")

    def assert_as_before():
        same(figures(project), before)
        same(project.audit().prevalence("outlet"), shares)
        assert kind in notes(project)
        assert project.audit_summary()["number"] == 1

    drawn = project.draw_audit(200, new=new)
    assert_as_before()
    assert project.draw_audit(200).equals(drawn)  # a script that is run again
    answer(project, drawn, truth)
    assert_as_before()
    answer(project, project.audit().reread_batch(coder="ab")[:-1], truth)
    assert_as_before()
    check(project, truth)
    assert kind not in notes(project)
    assert figures(project).eval("high - low")["relevant"] < before.eval("high - low")["relevant"]


def test_a_later_audits_check_leaves_an_earlier_audit_as_it_was(project, truth):
    check(project, truth)
    before = figures(project)
    answer(project, project.draw_audit(200, new=True), truth, "cd")
    check(project, slipping(truth, 0.2, 0), "cd")
    same(figures(project.audit(1)), before)
    assert project.audit(1).standard()["coders"] == ("ab",)
    assert project.audits()["finished"].all()


def test_an_extension_says_when_it_has_run_out(project, truth):
    assert "600 documents" in said(lambda: project.draw_audit(5000))["audit_exhausted"]
    answer(project, project.audit_batch(), truth)
    assert "0 documents" in said(lambda: project.draw_audit(10))["audit_exhausted"]


def test_added_documents_are_pooled_with_a_small_audit(project, truth, synthetic):
    check(project, truth)
    before, later = figures(project), synthetic.to_pandas().tail(600)
    truth = pd.concat([truth, later.set_index("doc_id")["label"].astype(bool)])
    project.add_documents(corpus_of(later))
    same(figures(project), before)
    assert notes(project)["documents_added"].fields["n_documents"] == 600
    drawn = project.draw_audit(60)
    assert len(drawn) == drawn["doc_id"].isin(later["doc_id"]).sum() == 60
    same(figures(project), before)
    answer(project, drawn, truth)
    check(project, truth)
    assert project.audits()["n_drawn"].tolist() == [260]
    assert not {"documents_added", "open_extension"} & set(notes(project))
    found, retrieved = figures(project), project.frozen()["relevant"].to_numpy()
    assert found["low"]["relevant"] <= truth.sum() <= found["high"]["relevant"]
    assert found["estimate"]["recall"] == pytest.approx(retrieved[truth].mean(), abs=0.15)
    assert project.audit().prevalence("outlet")["n_documents"].sum() == 1500
    table = project.to_pandas().dropna(subset="audit_label")
    assert (1 / table["inclusion_probability"]).sum() == pytest.approx(1500)
    assert len(project.retrieve(recall=0.5)) == 1500


def test_the_only_coder_is_no_less_alone_as_adjudicator(project, truth):
    project.draw_audit(0, adjudicator="AB")
    check(project, truth, "ab")
    assert "Nobody else checked" in notes(project)["standard"].fields["caveat"]
    assert "nobody has checked" in project.next_step()
    project.draw_audit(0, adjudicator="cd")
    check(project, truth, "cd")
    assert not project.audit().standard()["unchecked"]
    assert "Nobody" not in notes(project)["standard"]


def test_the_standard_is_that_of_the_results(project):
    project.draw_audit(40, new=True, adjudicator="ana")
    assert project.audit().summary()["number"] == 1
    assert project.audit().standard() == project.audit(1).standard()
    assert project.audit(2).standard()["adjudicator"] == "ana"


def test_a_repeated_draw_says_that_it_drew_nothing(trained):
    assert "already_drawn" not in said(lambda: trained.draw_audit(40))
    assert "already_drawn" in said(lambda: trained.draw_audit(40))
    assert len(trained.draw_audit(40, seed=1)) == 80


def test_bias_by_too_many_periods_says_that_it_goes_by_years(project, truth):
    days = pd.date_range("2020-01-01", periods=len(truth))
    project.set_metadata(pd.DataFrame({"doc_id": truth.index, "day": days}))
    bias = project.audit().selection_bias
    assert "too_many_periods" in said(lambda: bias("day", period="month"))
    assert "too_many_periods" not in said(lambda: bias("day", period="quarter"))


def test_a_rereading_for_another_subject_is_no_later_label_of_the_learner(small, tmp_path):
    corpus = ds.Corpus.from_pandas(small.to_pandas().drop(columns="label"))
    labels = small.labels.set_axis(corpus.ids).map({True: ["floods"], False: []})
    subjects = {"floods": "flood*", "farms": "farm*"}
    project = ds.Project.create(tmp_path, corpus, subjects=subjects, encoder="none")
    answer(project, project.next_batch(40), labels)
    project["floods"].revise(instructions="Rivers only", new_meaning=True)
    answer(project, project.next_batch(30), labels)
    answer(project, project.draw_audit(100), labels)
    check(project, labels)
    assert "used_later_labels" not in notes(project)
