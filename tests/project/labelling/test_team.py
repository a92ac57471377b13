"""Gold, packets, rounds and each coder's figures. All coders here are simulated."""

import json
import sqlite3
import zipfile

import krippendorff
import numpy as np
import pandas as pd
import pytest
from packing import content, saved, texts
from typer.testing import CliRunner

import docsieve as ds
from docsieve import cli
from docsieve.errors import InputError
from docsieve.progress import Watcher, watched
from docsieve.reports.project.team_tables import alpha_sentences


@pytest.fixture(scope="module")
def news(small):
    return small.to_pandas().drop_duplicates("text").set_index("doc_id", drop=False)


@pytest.fixture
def start(news, tmp_path):
    def started(name="floods", **settings):
        corpus = ds.Corpus.from_pandas(news[["doc_id", "text"]].reset_index(drop=True), id="doc_id")
        settings = settings if "subjects" in settings else {"keywords": "flood*", **settings}
        return ds.Project.create(tmp_path / name, corpus, encoder="none", **settings)

    return started


@pytest.fixture(scope="module")
def gold(news):
    rows = news.groupby("label").head(6)[["doc_id", "label"]].reset_index(drop=True)
    return rows.assign(reason="Because of rule " + rows["doc_id"])


@pytest.fixture(scope="module")
def right(news):
    return dict(zip(news["text"], news["label"], strict=True)).get


def refused(work):
    with pytest.raises(InputError) as caught:
        work()
    return caught.value.kind


def play_round(project, folder, says, **options):
    packets = project.hand_out(folder, list(says), **options)
    for packet in packets.itertuples():
        project.add_labels(saved(packet.file, says[packet.coder]))
    return packets


def test_practice_and_spot_checks_are_scored_and_are_no_labels(start, gold, right, tmp_path):
    project = start(overlap=1.0)
    assert project.set_gold(gold) == 12
    team = {"ana": right, "ben": lambda text: True}
    practice = play_round(project, tmp_path, team, practice=True)
    assert practice["n_documents"].tolist() == [6, 6]
    assert all(
        "Because" in one["gold"][0]["reason"] for one in content(practice["file"][0])["documents"]
    )
    assert project.labels().empty
    assert project.agreement()["n_documents"] == 0
    assert project.agreement("round")[["round", "n_documents"]].to_numpy().tolist() == [
        ["practice", 6]
    ]

    training = play_round(project, tmp_path, team, n=30)
    page = content(training["file"][0])
    assert len(page["documents"]) == 32
    assert {tuple(one) for one in page["documents"]} == {("text", "open", "questions")}
    assert "Because" not in json.dumps(page)
    assert not set(texts(training["file"][0])) & set(texts(practice["file"][1]))
    assert len(project.labels()) == 60
    assert not project.labels()["doc_id"].isin(gold["doc_id"]).any()
    coders = project.coders().set_index("coder")
    assert (
        coders[["n_readings", "n_gold", "seconds", "n_owed"]].to_numpy().tolist()
        == [[30, 8, 7, 0]] * 2
    )
    assert coders["gold_specificity"].tolist() == [1, 0]
    assert coders["sensitivity"].isna().all()

    play_round(project, tmp_path, team, n=30)
    assert project.agreement("round")["round"].tolist() == ["practice", "training 2", "spot checks"]
    assert not project.agreement()["at_random"]
    archive = project.archive(tmp_path / "a.zip", texts=False)
    stored = zipfile.ZipFile(archive).extract("study.sqlite", tmp_path / "unpacked")
    dump = "".join(sqlite3.connect(stored).iterdump())
    assert not any(secret in dump for secret in ("Because", page["token"], "'ana'"))
    assert sorted(ds.Project.open(archive).coders()["n_gold"]) == [10, 10]


def test_practice_without_a_packet_and_changes_to_the_gold(start, gold):
    project = start()
    assert refused(lambda: project.practice_batch(coder="ana")) == "no_gold"
    (desk := project.desk("train", "ben")).refill()
    project.set_gold({(on_desk := desk.view().doc_id): True})
    assert desk.view().doc_id not in (on_desk, None)
    project.set_gold({on_desk: "unsure"})
    project.set_gold(gold)
    batch = project.practice_batch(coder="ana")
    with watched(watcher := Watcher()):
        assert project.add_labels(batch.assign(label=True), "ana") == 0
    assert [note.kind for note in watcher.notes] == ["practice"]
    scores = project.coders()
    project.add_labels(batch.assign(label=False), "ana")  # knowing the answers
    pd.testing.assert_frame_equal(project.coders(), scores)
    assert not project.practice_batch(coder="Ana")["doc_id"].isin(batch["doc_id"]).any()
    project.undo("ana")
    project.undo("ana")
    assert project.coders().empty
    assert project.set_gold({gold["doc_id"][0]: "unsure"}) == 11
    project.revise(description="Only rivers.", new_meaning=True)
    assert refused(lambda: project.practice_batch(coder="ana")) == "no_gold"


def test_a_file_adds_only_what_is_new_in_it(start, right, tmp_path):
    project = start()
    batch = project.next_batch(10, coder="ana")
    packet = project.write_sheet(batch, tmp_path / "ana.html")
    assert content(project.write_sheet(batch, tmp_path / "again.html")) == content(packet)
    early, late = saved(packet, lambda text: not right(text), 4), saved(packet, right)
    assert project.add_labels(early) == 4
    assert project.coders()[["n_owed", "owed"]].to_numpy().tolist() == [[6, "training packet 1"]]
    assert texts(project.hand_out(tmp_path, "ana")["file"][0]) == batch["text"][4:].tolist()
    assert project.add_labels(late) == 10
    labels = project.labels()
    assert labels["label"].tolist() == batch["text"].map(right).tolist()
    assert project.coders()["n_owed"].tolist() == [0]
    assert [project.add_labels(file) for file in (late, early)] == [0, 0]
    pd.testing.assert_frame_equal(project.labels(), labels)
    project.undo("ana")
    assert project.add_labels(late) == 10


def test_an_open_packet_goes_out_again_and_outlives_a_draw(start, gold, right, tmp_path):
    project = start()
    project.set_gold(gold)
    practice = project.hand_out(tmp_path, "ana", practice=True)["file"][0]
    project.add_labels(saved(practice, right, 4))
    assert texts(project.hand_out(tmp_path, "ana")["file"][0]) == texts(practice)[4:]
    project.add_labels(saved(practice, right))
    training = project.hand_out(tmp_path, "ana", 40)["file"][0]
    project.draw_audit(400)
    assert project.hand_out(tmp_path, "ana")["task"].tolist() == ["training"]
    assert project.add_labels(saved(training, right)) == 40


def test_whoever_returns_a_packet_that_went_out_twice_owes_nothing(start, gold, right, tmp_path):
    project = start()
    project.set_gold(gold)
    first = project.hand_out(tmp_path / "first", "ana", 40)["file"][0]
    assert project.coders()["n_owed"].tolist() == [40]  # spot checks aside, as it was handed out
    assert project.hand_out(tmp_path / "first", "ana")["file"][0].endswith("training-1-copy-2.html")
    project.draw_audit(200)  # which takes some of them
    second = project.hand_out(tmp_path / "second", "ana")["file"][0]
    assert (content(second)["number"], second.endswith("ana-training-2.html")) == (2, True)
    assert project.coders()["owed"].tolist() == ["training packet 2"]
    project.add_labels(saved(first, right))
    assert project.coders()["n_owed"].tolist() == [0]
    assert "packets" not in project.next_step()


def test_an_adjudicator_in_the_team_gets_the_check_and_no_first_reading(start, right, tmp_path):
    project = start()
    project.draw_audit(30, adjudicator="zo")
    first = play_round(project, tmp_path, {"ana": right, "zo": right})
    assert first[["coder", "n_documents"]].to_numpy().tolist() == [["ana", 30]]
    with watched(watcher := Watcher()):
        assert project.hand_out(tmp_path, ["ana", "ben"]).empty
    assert sum("Add that name to coders=" in note for note in watcher.notes) == 1
    check = play_round(project, tmp_path, {"ana": right, "zo": right})
    assert check[["coder", "task"]].to_numpy().tolist() == [["zo", "check"]]


@pytest.mark.parametrize("change", ["meaning", "undo"])
def test_a_packet_of_questions_outlives_its_labels(start, news, right, tmp_path, change):
    project = start()
    relevant = news[news["label"]][:3]
    for doc_id in relevant["doc_id"]:
        project.add_labels({doc_id: True}, "zo")
    project.add_question("damage", ["slight", "severe"])
    batch = relevant[["doc_id"]].assign(questions="damage")
    packet = project.write_sheet(batch, tmp_path / "ana.html", coder="ana")
    if change == "undo":
        project.undo("zo")
    else:
        project.revise(description="Storms.", new_meaning=True)
    assert project.coders()["n_owed"].sum() == {"undo": 2, "meaning": 0}[change]
    with watched(watcher := Watcher()):
        assert project.add_labels(saved(packet, right)) == 3
    assert ("late_answers" in [note.kind for note in watcher.notes]) == (change == "meaning")
    assert project.coders()["n_owed"].sum() == 0
    assert project.labels()["damage"].count() == {"undo": 2, "meaning": 3}[change]


def test_the_wrong_file_is_refused(start, right, tmp_path):
    project, other = start(), start("other")
    packet = project.write_sheet(project.draw_audit(40), tmp_path / "ana.html", coder="ana")
    file = saved(packet, right)
    other.write_sheet(other.draw_audit(40), tmp_path / "other.html", coder="ana")
    assert refused(lambda: other.add_labels(file)) == "other_project"
    assert refused(lambda: project.add_labels(packet)) == "not_the_answers"
    (cut := tmp_path / "cut.json").write_bytes(file.read_bytes()[:-30])
    assert refused(lambda: project.add_labels(cut)) == "damaged_answers"
    with pytest.raises(InputError, match="needs a name"):
        project.write_sheet(project.audit_batch(), tmp_path / "nobody.html")

    project.add_labels(file)
    check = project.write_sheet(project.audit().reread_batch(coder="ana"), tmp_path / "check.html")
    assert project.add_labels(file) == 0
    assert refused(lambda: project.add_labels(saved(packet, right))) == "other_round"
    project.draw_audit(40, new=True)
    assert refused(lambda: project.add_labels(saved(check, right))) == "other_round"
    assert project.labels()["rereading"].tolist() == [0] * 40
    assert project.coders()["n_owed"].tolist() == [0]


def test_a_new_audit_of_the_same_documents_gets_a_new_packet(start, right, tmp_path):
    project = start()
    both = project.draw_audit(40)
    first = project.write_sheet(both, tmp_path / "first.html", coder="ana")
    project.draw_audit(40, new=True)
    second = project.write_sheet(both, tmp_path / "second.html", coder="ana")
    assert content(first)["token"] != content(second)["token"]
    assert project.add_labels(saved(second, right)) == len(both)


def test_a_packet_asks_open_subjects_and_questions_whatever_they_are_called_since(start, tmp_path):
    project = start(subjects={"floods": "flood*", "votes": "election"})
    project["floods"].add_question("damage", ["slight", "severe"])
    project["votes"].add_labels({"1": False}, "ben")
    packet = project.write_sheet(project.documents()[:2], tmp_path / "ana.html", coder="ana")
    assert [one["open"] for one in content(packet)["documents"]] == [
        ["floods"],
        ["floods", "votes"],
    ]
    project["floods"].revise(name="water")
    assert project["votes"].add_labels(saved(packet, lambda text: True)) == 3
    assert project["water"].labels()["damage"].tolist() == ["slight"] * 2

    project["water"].add_labels({"1": False}, "ben")
    final = project.write_sheet(project.disagreements(), tmp_path / "final.html", coder="cy")
    assert "ben" not in json.dumps({**content(final), "token": "", "documents": []})
    project.settle(saved(final, lambda text: False))
    assert project.disagreements().empty


def test_rounds_finish_an_audit_and_tell_the_careless_coder_from_the_careful(
    start, news, right, tmp_path
):
    project, random = start(overlap=0.3), np.random.default_rng(0)
    project.add_labels(news["label"][:60], "zo", answered_by="people")
    project.draw_audit(300, adjudicator="zo")
    rates = {"ana": 0.02, "ben": 0.2}
    team = {
        name: lambda text, rate=rate: right(text) ^ (random.random() < rate)
        for name, rate in rates.items()
    }
    first = play_round(project, tmp_path, team)
    assert first["n_documents"].tolist() == [150, 150]
    assert play_round(project, tmp_path, team)["task"].tolist() == ["audit"] * 2  # the overlap
    assert play_round(project, tmp_path, team).empty
    assert project.coders()["specificity"].isna().all()
    assert play_round(project, tmp_path, {"zo": right})["task"].tolist() == ["check"]
    assert project.audit().is_finished()

    coders = project.coders().set_index("coder")
    for name, rate in rates.items():
        assert coders["specificity_low"][name] < 1 - rate < coders["specificity_high"][name]
        assert coders["drift_low"][name] < 0 < coders["drift_high"][name]
    assert np.isnan(coders["specificity"]["zo"])  # who read none of the random sample first
    assert coders["specificity_high"]["ben"] < coders["specificity_low"]["ana"]
    pairs = project.agreement("pair").set_index(["first", "second"])
    assert pairs["high"]["ben", "zo"] < pairs["alpha"]["ana", "zo"]
    assert project.agreement("round")["round"].tolist() == ["audit 1", "check"]

    project.add_question("damage", ["slight", "severe"])
    assert set(play_round(project, tmp_path, team)["task"]) == {"questions"}
    assert project.audit_batch().empty
    assert set(project.hand_out(tmp_path, list(team))["task"]) == {"training"}


def test_a_coder_who_tires_shows_drift(start, news):
    project = start()
    drawn = news["label"][project.draw_audit(300, adjudicator="zo")["doc_id"]]
    is_wrong = (np.arange(300) >= 150) & (np.arange(300) % 3 == 0)
    project.add_labels(drawn ^ is_wrong, "ana")
    project.add_labels(news["label"][project.audit().reread_batch(coder="zo")["doc_id"]], "zo")
    assert project.coders()["drift_low"][0] > 0


def test_the_papers_alpha_is_of_documents_chosen_at_random(start, news):
    project, random = start(overlap=0.5), np.random.default_rng(1)
    project.add_question("damage", ["slight", "some", "severe"], ordered=True)
    for coder in ("ana", "ben"):  # a practice round of their own making
        project.add_labels(pd.Series(random.random(30) < 0.5, news.index[:30]), coder)
    assert "not chosen at random" in alpha_sentences(project)[0]
    drawn, given = project.draw_audit(200)["doc_id"], {}
    for coder in ("ana", "ben"):
        ids = project.audit_batch(coder=coder)["doc_id"]
        labels = news["label"][ids].astype(bool) ^ (random.random(len(ids)) < 0.05)
        damage = pd.Series(random.integers(3, size=len(ids)), labels.index).where(labels)
        given[coder] = pd.DataFrame({"label": labels, "damage": damage})
        words = damage.map(dict(enumerate(["slight", "some", "severe"])))
        project.add_labels(
            given[coder].assign(damage=words).rename_axis("doc_id").reset_index(), coder
        )
    figures = {"label": project.agreement(), "damage": project.agreement(question="damage")}
    for (column, figure), level in zip(figures.items(), ["nominal", "ordinal"], strict=True):
        both = [own[column].astype(float).reindex(drawn) for own in given.values()]
        assert figure["alpha"] == pytest.approx(
            krippendorff.alpha(both, level_of_measurement=level)
        )
    relevance, damage = alpha_sentences(project)
    assert f"{len(given['ben'])} documents, chosen at random from the audit's sample" in relevance
    assert "ordinal alpha for “damage”" in damage

    picked = drawn[~drawn.isin(given["ben"].index)][5:40]
    picked = picked[~picked.isin(news.index[:30])]
    project.add_labels(given["ana"]["label"][picked], "ben")
    project.set_gold(given["ben"]["label"][:20])
    assert project.agreement() == figures["label"]


def test_without_an_overlap_the_check_gives_the_papers_alpha(start, news, right, tmp_path):
    project = start()
    project.draw_audit(200)
    team = {"ana": right, "ben": lambda text: right(text) ^ (len(text) % 10 == 0)}
    while not project.audit().is_finished():
        assert len(play_round(project, tmp_path, team))
    figure, everything = project.agreement(), news["text"][project.labels()["doc_id"].unique()]
    assert "the check drew at random" in figure["documents"]
    truth = krippendorff.alpha([everything.map(says).astype(float) for says in team.values()])
    assert figure["low"] < truth < figure["high"]


def test_the_shell_trains_a_team(start, gold, right, tmp_path):
    project = start()

    def run(verb, *words, typed=None):
        result = CliRunner().invoke(
            cli.app, [verb, *map(str, [project.folder, *words])], input=typed
        )
        return result.exit_code, result.output

    gold.to_csv(tmp_path / "gold.csv", index=False)
    assert run("coders", "--gold", tmp_path / "gold.csv") == (0, "Gold documents: 12\n")
    assert "Because of rule" in run("label", "--practice", "--coder", "cy", typed="y\nq\n")[1]
    run("coders", "--hand-out", tmp_path / "out", "--coders", "ana, ben", "--practice")
    saved(tmp_path / "out" / "ana-practice-1.html", right)
    (tmp_path / "out" / "a.json").write_text('{"docsieve_packet": "0", "answers": []}')
    status, output = run("coders", "--take-back", tmp_path / "out")
    assert status == 1
    assert "ana matched the gold on 6 of 6" in output
    assert "6 in practice packet 1" in run("coders")[1]
    run("label", "--coder", "ana", "--sheet", tmp_path / "ana.html")
    assert "Labels stored: 25" in run("label", "--import", saved(tmp_path / "ana.html", right))[1]


def test_no_coder_answers_in_an_audit_what_they_met_as_gold(start, gold, news, right, tmp_path):
    project = start(overlap=1.0)
    project.add_question("damage", ["slight", "severe"])
    project.set_gold(gold.assign(damage=gold["label"].map({True: "severe"})))
    project.retrieve("keywords")
    practised = project.practice_batch(coder="ana")["doc_id"]
    packet = project.hand_out(tmp_path, "ana", practice=True)["file"][0]
    with watched(watcher := Watcher()):
        waiting = project.draw_audit(len(news))["doc_id"]
    assert "answered_from_gold" in [note.kind for note in watcher.notes]
    assert set(news.index) - set(waiting) == set(practised)
    assert not project.audit_batch(coder="ana")["doc_id"].isin(practised).any()

    project.add_labels(saved(packet, lambda text: not right(text)))  # it stays practice
    labels = project.labels().set_index("doc_id")
    assert labels["label"].to_dict() == news["label"][practised].to_dict()
    assert set(labels.loc[labels["label"].astype(bool), "damage"]) == {"severe"}

    project.add_labels(news["label"][waiting[::2]], "ana")
    project.add_labels(news["label"][waiting[1::2]], "ben")
    project.add_labels(news["label"][waiting[1:40:2]], "cy")
    check = {one: project.audit().reread_batch(coder=one)["doc_id"] for one in ("ana", "ben", "cy")}
    assert pd.concat(check).isin(practised).any()
    assert not check["ana"].isin(practised).any()


def test_the_next_step_names_the_packets_that_are_out(start, right, tmp_path):
    project = start()
    packets = project.hand_out(tmp_path, ["ana", "ben"], 10)["file"]
    assert "in packets: 20 documents, with ana, ben." in project.next_step().cause
    project.add_labels(saved(packets[0], right))
    assert project.next_step().fields["packets_with"] == ["ben"]
    project.add_labels(saved(packets[1], right))
    assert "packets" not in project.next_step()


@pytest.mark.parametrize(("strategy", "n_shared"), [("uncertainty", 0), ("most-likely", 25)])
def test_a_batch_without_a_name_is_kept_from_a_colleague(start, strategy, n_shared):
    project = start(strategy=strategy)
    own, colleagues = (set(project.next_batch(coder=name)["doc_id"]) for name in ("", "ben"))
    assert len(own & colleagues) == n_shared  # the recall test needs the likeliest to be read
