"""What an audit says of a follow-up question."""

import shutil

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from answering import STANCES, audited, read, speeches, started

import docsieve as ds
from docsieve.errors import InputError
from docsieve.methods import multiclass

TRUTH = speeches()
RELEVANT = TRUTH[TRUTH["label"]]
FIGURES = ["estimate", "se", "low", "high"]


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    project = started(tmp_path_factory.mktemp("finished"))
    audited(project)
    return project


@pytest.fixture(scope="module")
def by_party(finished):
    return finished.audit().answers("stance", "party")


@pytest.fixture
def project(finished, tmp_path):
    return ds.Project.open(shutil.copytree(finished.folder, tmp_path / "copy"))


def kinds(result):
    return {note.kind for note in result.attrs["notes"]}


def figure(answers, group, answer):
    return answers.set_index(["group", "answer"]).loc[group, answer]


def test_shares_add_to_one_and_cover_the_truth(by_party):
    known = by_party.dropna().set_index(["group", "answer"])
    true = RELEVANT.groupby("party")["stance"].value_counts(normalize=True)[known.index].to_numpy()
    assert known.groupby("group")["estimate"].sum().tolist() == pytest.approx([1] * 3)
    assert ((known["low"] <= true) & (true <= known["high"])).sum() >= 8
    assert by_party["answer"].cat.categories.tolist() == STANCES


def test_a_group_with_nothing_to_go_on_says_so(finished, by_party):
    audit = finished.audit()
    contrast = audit.contrast("party", "green", question="stance")
    fit = audit.regression("stance ~ party")
    assert by_party.loc[by_party["group"] == "green", FIGURES].isna().all(axis=None)
    assert contrast[[*FIGURES, "p_value"]].isna().all(axis=None)
    assert fit["term"].tolist() == ["Intercept", "party[T.left]", "party[T.right]"]
    for result in (by_party, contrast, fit, audit.plausible_values(2, "party", question="stance")):
        (note,) = (note for note in result.attrs["notes"] if note.kind == "nothing_to_go_on")
        assert "green" in note
    with pytest.raises(InputError, match="an answer that bears on these terms"):
        audit.regression("stance ~ I(party == 'green')")


def test_a_misspelt_answer_in_a_formula_is_refused(finished):
    with pytest.raises(InputError, match="It has: 'hostile', 'neutral', 'favourable'"):
        finished.audit().regression("I(stance == 'Hostile') ~ party")


def test_a_period_without_documents_is_a_gap_and_wants_no_answers(project):
    years = pd.DataFrame({"doc_id": TRUTH.index, "held": np.resize([2001, 2005], len(TRUTH))})
    project.set_metadata(years)
    audit = project.audit()
    answers = audit.answers("stance", "held", "year")
    values = audit.plausible_values(2, "held", "year", question="stance")
    assert "nothing_to_go_on" not in kinds(answers) | kinds(values)
    assert answers["group"].nunique() == 2
    assert not ds.figures.answers_by_group(answers).layout.annotations
    assert "too few" not in ds.sentence(answers)


def test_every_finding_tells_the_same_story(finished, by_party):
    audit = finished.audit()
    left, right = (figure(by_party, party, "hostile") for party in ("left", "right"))
    contrast = audit.contrast("party", "right", "left", question="Stance", answer=" HOSTILE").iloc[
        0
    ]
    assert contrast["estimate"] == pytest.approx(right["estimate"] - left["estimate"], abs=0.01)
    assert contrast["se"] == pytest.approx(np.hypot(left["se"], right["se"]), rel=0.2)

    fit = audit.regression("I(stance == 'hostile') ~ party", "linear").set_index("term")["estimate"]
    assert fit["party[T.right]"] - fit["party[T.left]"] == pytest.approx(
        contrast["estimate"], abs=0.02
    )

    values = audit.plausible_values(500, "party", question="stance")
    shares = values[(values["party"] == "right") & (values["answer"] == "hostile")]["share"]
    assert shares.mean() == pytest.approx(right["estimate"], abs=0.02)
    assert shares.std() == pytest.approx(right["se"], rel=0.25)
    documents = audit.plausible_values(3, "party", documents=True, question="stance")
    documents["party"] = TRUTH["party"][documents["doc_id"]].to_numpy()
    counted = documents.groupby(["draw", "party", "answer"], observed=False).size()
    assert counted.tolist() == values["n"][: len(counted)].tolist()

    mean = audit.answers("stance", "party", mean=True).set_index("group")["estimate"]
    shares = by_party[by_party["group"] == "left"]["estimate"]
    assert mean["left"] == pytest.approx(shares @ [1, 2, 3])
    difference = audit.contrast("party", "left", "right", question="stance")["estimate"][0]
    assert difference == pytest.approx(mean["left"] - mean["right"], abs=0.02)


def test_weights_move_the_shares_towards_the_heavy_documents(finished):
    plain, weighted = (finished.audit().answers("stance", weights=w).iloc[2] for w in (None, "w"))
    true = np.average(RELEVANT["stance"] == "favourable", weights=RELEVANT["w"])
    assert plain["high"] < true
    assert weighted["low"] < true < weighted["high"]


@pytest.fixture(scope="module")
def census(tmp_path_factory):
    """All is read, and coders cannot tell for every tenth."""
    truth = TRUTH.head(700).copy()
    truth.loc[truth["label"] & (np.arange(700) % 10 == 0), "stance"] = "cannot tell"
    project = started(tmp_path_factory.mktemp("census"), truth, n_labels=100)
    return audited(project, truth, 600, adjudicator="ana"), truth[truth["label"]]


def test_a_census_gives_the_exact_shares_and_mean(census):
    audit, relevant = census
    found = audit.answers("stance", "party").dropna().set_index(["group", "answer"])["estimate"]
    true = relevant.groupby("party")["stance"].value_counts(normalize=True)
    assert found.to_dict() == pytest.approx(true.to_dict())
    scale = relevant["stance"].map(dict(zip(STANCES, [1, 2, 3], strict=True)))
    mean = audit.answers("stance", mean=True)
    assert mean["estimate"][0] == pytest.approx(scale.mean())
    assert "“cannot tell” is left out" in ds.sentence(mean)


@pytest.mark.parametrize(
    ("ours", "theirs", "fit"),
    [
        ("stance ~ party + year", "scale ~ party + year", smf.ols),
        ("I(stance == 'hostile') ~ party", "hostile ~ party", smf.logit),
        ("year ~ stance", "year ~ C(scale)", smf.ols),
    ],
)
def test_a_regression_on_a_census_is_statsmodels(census, ours, theirs, fit):
    audit, relevant = census
    scale = relevant["stance"].map(dict(zip(STANCES, [1, 2, 3], strict=True)))
    data = relevant.assign(scale=scale, hostile=1 * (scale == 1)).dropna(subset="scale")
    expected, found = fit(theirs, data).fit(cov_type="HC0"), audit.regression(ours)
    assert found.attrs["n"] == len(data)
    assert (abs(found["estimate"] - expected.params.to_numpy()) < 0.1 * found["se"]).all()
    assert found["se"].tolist() == pytest.approx(expected.bse.tolist(), rel=0.15)


@pytest.mark.parametrize("n_answers", [2, 20])
def test_two_answers_and_twenty(tmp_path, n_answers):
    names, truth = ["mean", *map("frame {}".format, range(1, n_answers))], TRUTH.head(600).copy()
    truth["stance"] = pd.Series(np.resize(names, 600), truth.index).where(truth["label"])
    project = started(tmp_path / "p", truth, names, 60)
    project.add_labels(read(project.draw_audit(150), truth=truth), "ab")
    found = project.audit().answers("stance")
    true = truth["stance"].value_counts(normalize=True).reindex(names, fill_value=0).to_numpy()
    assert found["answer"].tolist() == names
    assert found["estimate"].sum() == pytest.approx(1)
    assert np.mean((found["low"] <= true) & (true <= found["high"])) >= 0.85
    assert project.audit().answers("stance", mean=True)["estimate"][0] > 1
    assert (
        len({trace.marker.color for trace in ds.figures.answers_by_group(found).data}) == n_answers
    )


def test_a_group_of_which_coders_cannot_tell_has_shares_and_no_mean(tmp_path):
    truth = TRUTH.head(500).copy()
    truth.loc[truth["label"] & (truth["party"] == "left"), "stance"] = "cannot tell"
    project = started(tmp_path / "p", truth, n_labels=60)
    project.add_labels(read(project.draw_audit(150), truth=truth), "ab")
    shares, mean = (project.audit().answers("stance", "party", mean=own) for own in (False, True))
    assert figure(shares, "left", "cannot tell")["estimate"] > 0.85
    assert mean.dropna()["group"].tolist() == ["centre", "right"]


def test_an_adjudicator_may_answer_after_the_check_but_not_pick(tmp_path):
    truth = TRUTH.head(500)
    project = started(tmp_path / "p", truth, n_labels=60)
    project.add_labels(read(project.draw_audit(100, adjudicator="ana")), "ab")
    check = project.audit().reread_batch(coder="ana")
    project.add_labels(read(check, ["label"]), "ana")
    before = project.audit().answers("stance")
    rulings = read(check, ["stance"]).dropna().assign(stance="neutral")
    project.add_labels(rulings[:-1], "ana")
    pd.testing.assert_frame_equal(project.audit().answers("stance"), before)
    project.add_labels(rulings[-1:], "ana")
    assert project.audit().answers("stance")["low"][1] > before["high"][1]


def test_an_adjudicator_overrules_the_coder_also_where_they_did_not_read(tmp_path):
    harsh = TRUTH.assign(stance=TRUTH["stance"].replace("neutral", "hostile"))
    project = started(tmp_path / "p", harsh)
    project.add_labels(read(project.draw_audit(400, adjudicator="ana"), truth=harsh), "ab")
    before = project.audit().answers("stance").iloc[1]
    project.add_labels(read(project.audit().reread_batch(coder="ana")), "ana")
    after = project.audit().answers("stance").iloc[1]
    assert before["high"] < 0.1
    assert after["low"] < np.mean(RELEVANT["stance"] == "neutral") < after["high"]
    assert after["low"] > 0.1


def test_nothing_that_a_user_picks_after_the_check_moves_an_estimate(project, by_party):
    labels = project.labels()
    once = labels[labels["label"].eq(True)].drop_duplicates("doc_id", keep=False)
    reread = labels[labels["label"].eq(True) & (labels["rereading"] > 0)]
    groups = [once[once["audit"].isna()], once[once["audit"].notna()], reread]
    denied = labels[labels["label"].eq(False)].sample(6, random_state=0)
    unread = RELEVANT[~RELEVANT["doc_id"].isin(labels["doc_id"])]

    def hostile(rows, **columns):
        return pd.DataFrame({"doc_id": rows["doc_id"].unique()[:6], "stance": "hostile", **columns})

    for rows in groups:
        assert len(rows)
        project.add_labels(hostile(rows), "ab")
        project.add_labels(hostile(rows[::-1]), "cd")
        project.settle(hostile(rows[2:], label=True), "ef")
    project.settle(hostile(denied, label=True), "ef")
    project.settle(dict.fromkeys(once["doc_id"][-3:], False), "ef")
    project.add_labels(hostile(unread, label=True), "ab")
    after = project.audit().answers("stance", "party")
    pd.testing.assert_frame_equal(after, by_party)
    assert "changed_after_check" in kinds(after)


def test_answers_from_before_the_check_cannot_be_withdrawn_after_it(tmp_path):
    project = started(tmp_path / "p", TRUTH.head(500), n_labels=60)
    drawn = project.draw_audit(80, adjudicator="ana")
    project.add_labels(read(drawn, ["label"]), "ab")
    project.add_labels(read(drawn, ["stance"]).dropna(), "cd")
    project.add_labels(read(project.audit().reread_batch(coder="ana")), "ana")
    before = project.audit().answers("stance")
    assert project.undo("cd")
    pd.testing.assert_frame_equal(project.audit().answers("stance"), before)


def test_a_question_added_after_the_audit_counts_in_its_random_order(tmp_path):
    project = started(tmp_path / "p", answers=None)
    audit = audited(project)
    project.add_question("stance", STANCES)
    with pytest.raises(InputError, match="No relevant document of this audit has an answer"):
        audit.answers("stance")
    project.add_labels(read(audit.batch(40, coder="ab"), ["stance"]), "ab")
    first = audit.answers("stance")
    assert first["n_answered"][0] == 40
    assert "open_questions" in kinds(first)

    rest = read(audit.batch(coder="ab"), ["stance"])
    project.add_labels(rest[10:].query("stance == 'hostile'"), "ab")
    picked = audit.answers("stance")
    pd.testing.assert_frame_equal(picked, first)
    assert "out_of_turn" in kinds(picked)
    project.retrieve()
    assert ds.replicate(project.archive(tmp_path / "a.zip", texts=False))["same"].all()

    project.add_labels(read(audit.batch(coder="ab"), ["stance"]), "ab")
    whole = audit.answers("stance")
    true = RELEVANT["stance"].value_counts(normalize=True)[STANCES].to_numpy()
    assert whole["n_answered"][0] == 40 + len(rest)
    assert ((whole["low"] < true) & (true < whole["high"])).all()
    assert not kinds(whole) & {"open_questions", "out_of_turn"}


def test_the_predictor_sees_only_the_training_labels_answers(finished, monkeypatch):
    seen, fit = [], multiclass.predicted_answers
    monkeypatch.setattr(multiclass, "predicted_answers", lambda *a: seen.append(a[2]) or fit(*a))
    finished.audit().answers("stance")
    finished.to_pandas()
    expected = pd.Index(STANCES).get_indexer(TRUTH["stance"].where(np.arange(len(TRUTH)) < 150))
    assert [own.tolist() for own in seen] == [expected.tolist()] * 2


@pytest.mark.parametrize("n_labels", [0, 150])
def test_a_readers_answers_narrow_the_intervals(tmp_path, n_labels):
    project = started(tmp_path / "p", n_labels=n_labels)
    audit = audited(project)
    before = audit.answers("stance")["se"].mean()
    project.add_predictions(read(TRUTH).rename(columns={"label": "relevant"}), "simulated")
    assert audit.answers("stance")["se"].mean() < 0.8 * before


def test_an_extension_for_a_question_draws_the_likely_relevant(project, tmp_path):
    other = ds.Project.open(shutil.copytree(project.folder, tmp_path / "other"))
    usual, drawn = other.draw_audit(100), project.draw_audit(100, question="stance")
    assert read(drawn)["label"].mean() > max(0.7, read(usual)["label"].mean() + 0.2)
    project.add_labels(read(drawn), "ab")
    while len(batch := project.audit().reread_batch(coder="ab")):
        project.add_labels(read(batch), "ab")
    design = project.to_pandas().dropna(subset="stratum")
    shares = design["audit_label"].notna().groupby(design["stratum"]).transform("mean")
    assert design["inclusion_probability"].tolist() == pytest.approx(shares.tolist())
    assert (
        project.audit().answers("stance")["se"].mean()
        < other.audit().answers("stance")["se"].mean()
    )


def test_of_several_subjects_a_question_is_about_its_own(tmp_path):
    truth = TRUTH.head(500).assign(
        migration=TRUTH["label"], other=TRUTH["text"].str.contains("word7 ")
    )
    corpus, columns = (
        ds.Corpus.from_pandas(truth[["doc_id", "text", "party"]]),
        ["other", "migration", "stance"],
    )
    subjects = {"other": "word7", "migration": "migrants, asylum"}
    project = ds.Project.create(tmp_path / "p", corpus, subjects=subjects, encoder="none")
    project["migration"].add_question("stance", STANCES)
    project.add_labels(read(project.draw_audit(150), columns, truth), "ab")
    found = project.audit().answers("stance", "party")
    pd.testing.assert_frame_equal(found, project["migration"].audit().answers("stance", "party"))
    assert found.attrs["subject"] == "migration"
    with pytest.raises(InputError, match='no question "stance"'):
        project["other"].audit().answers("stance")

    contrast = {"by": "party", "first": "left", "question": "stance", "answer": "hostile"}
    asked = {"contrast": contrast, "regression": "I(stance == 'hostile') ~ party"}
    page = ds.report(project, tmp_path / "r.html", retrieval="keywords-alone", **asked).read_text()
    assert [page.count(f"<h2>{one}") for one in ("Answers to", "Contrast", "Regression")] == [1] * 3


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"question": "stance", "answer": "angry"}, "are: hostile, neutral, favourable"),
        ({"question": "stance", "answer": "cannot tell"}, "are: hostile, neutral, favourable"),
        ({"question": "tone"}, "There are: stance"),
        ({"answer": "hostile"}, "needs a question"),
    ],
)
def test_a_contrast_of_an_unknown_answer_is_refused(finished, arguments, words):
    with pytest.raises(InputError, match=words):
        finished.audit().contrast("party", "left", **arguments)


# Handing the answers over


def test_sentences_and_tables_have_the_figures(finished, by_party, tmp_path):
    audit, left = finished.audit(), figure(by_party, "left", "hostile")
    cell = "{estimate:.1%} ({low:.1%} to {high:.1%})".format(**left)
    assert f"the answer to “stance” was “hostile” for {cell}" in ds.sentence(by_party)
    assert "for green, too few have an answer" in ds.sentence(by_party)
    share = audit.contrast("party", "left", "right", question="stance", answer="hostile")
    mean = audit.contrast("party", "left", "right", question="stance")
    fit = audit.regression("I(stance == 'hostile') ~ party")
    assert f"{-100 * share['estimate'][0]:.1f} percentage points lower for left" in ds.sentence(
        share
    )
    assert f"{mean['estimate'][0]:.2f} scale points higher for left" in ds.sentence(mean)
    assert "“hostile” is 1, “neutral” is 2" in ds.sentence(mean)
    assert "documents about floods (outcome: I(stance == 'hostile'))" in ds.sentence(fit, "floods")
    assert "(outcome: relevant)" in ds.sentence(audit.regression("relevant ~ party"))
    captions = ["Answers to", "Difference in the share of", "Difference in the mean", "outcome: I("]
    for result, caption in zip([by_party, share, mean, fit], captions, strict=True):
        assert caption in ds.write_result(result, tmp_path / "table.tex").read_text()
        assert len(pd.read_csv(ds.write_result(result, tmp_path / "table.csv"))) == len(result)


def test_the_export_marks_the_answers_that_nobody_gave(project, tmp_path):
    first = RELEVANT.iloc[0]
    settled = next(one for one in STANCES if one != first["stance"])
    project.settle(pd.DataFrame([{"doc_id": first["doc_id"], "label": True, "stance": settled}]))
    table = project.to_pandas().set_index("doc_id")
    is_read = table["label"].fillna(False)
    assert table["stance"].notna().equals(table["relevant"].astype(bool))
    assert table["stance_predicted"].dropna().equals(~is_read[table["relevant"]])
    assert table["stance"][is_read].tolist() == [settled, *TRUTH["stance"][is_read][1:]]
    telling = ~is_read & table["relevant"] & TRUTH["text"].str.contains("threat|figures|welcome")
    assert np.mean(table["stance"][telling] == TRUTH["stance"][telling]) > 0.6  # twice chance

    stata = pd.read_stata(project.export(tmp_path / "all.dta"), convert_categoricals=True)
    assert stata["stance"].dropna().tolist() == table["stance"].dropna().tolist()
    assert set(stata["stance_predicted"].dropna()) == {"no", "yes"}

    again = started(tmp_path / "again", n_labels=0)
    again.add_labels(project.export(tmp_path / "all.csv"), "ab", answered_by="people")
    assert again.labels()["stance"].count() == is_read.sum()


def test_the_export_predicts_nothing_from_nothing(tmp_path):
    project = started(tmp_path / "p", TRUTH.head(100), n_labels=0)
    project.add_question("prediction", ["up", "down"])
    project.retrieve("keywords")
    table = project.to_pandas("keywords")
    assert table[["stance", "stance_predicted", "prediction_answer"]].isna().all(axis=None)
    assert table["prediction"].any()


@pytest.mark.parametrize("texts", [True, False])
def test_an_archive_replicates_without_features(finished, by_party, tmp_path, monkeypatch, texts):
    contrast = {"by": "party", "first": "left", "question": "stance", "answer": "hostile"}
    asked = {"by": "party", "contrast": contrast, "regression": "stance ~ year"}
    path, exported = (
        finished.archive(tmp_path / "a.zip", texts=texts, **asked),
        finished.to_pandas(),
    )
    monkeypatch.setattr(multiclass, "predicted_answers", None)
    checks = ds.replicate(path, tmp_path / "out").set_index("table")["same"]
    assert checks.all()
    assert {"answers", "contrast", "regression"} <= set(checks.index)
    again = pd.read_csv(tmp_path / "out" / "answers.csv").query("by == 'party'")
    assert again["high"].tolist() == pytest.approx(by_party["high"].tolist(), nan_ok=True)
    assert ds.Project.open(path).to_pandas()["stance"].equals(exported["stance"])
    page = (tmp_path / "out" / "report.html").read_text()
    for words in (
        "Answers to “stance” by party",
        "with the ordered answers hostile",
        "multinomial",
    ):
        assert words in page


def test_a_formula_only_computes(finished, tmp_path):
    marker = (tmp_path / "ran").as_posix()
    for code in (f"open('{marker}', 'w')", f"np.save('{marker}', w)", f"w.to_csv('{marker}')"):
        with pytest.raises(InputError, match="cannot use"):
            finished.audit().regression(f"relevant ~ I({code})")
    with pytest.raises(InputError, match='no column "exec"'):
        finished.audit().regression("relevant ~ C(party, exec)")
    assert not list(tmp_path.iterdir())
    formula = "relevant ~ np.sqrt(w) + I(party.isin(['right'])) + C(year, contr.sum)"
    assert len(finished.audit().regression(formula)) == 8


def test_a_plan_counts_on_the_audits_own_adjudicator(project):
    project.draw_audit(0, adjudicator="ana")
    pd.testing.assert_frame_equal(project.plan(0.02), project.plan(0.02, adjudicator=True))
