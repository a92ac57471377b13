"""Shares, contrasts, coefficients, plausible values and plans, which all rest on the same draws."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from auditing import answer, check, figures, said, same

import docsieve as ds
from docsieve.errors import InputError

pytestmark = pytest.mark.filterwarnings("error::sklearn.exceptions.ConvergenceWarning")


@pytest.fixture(scope="module")
def news(synthetic):
    """Floods are three times as common from 2020 on, weigh more, and get more likes. The party
    Tiny never speaks of them."""
    frame, random = synthetic.to_pandas().head(1500), np.random.default_rng(0)
    relevant, n = frame.pop("label").to_numpy(bool), len(frame)
    post = random.random(n) < np.where(relevant, 0.75, 0.5)
    party = random.choice(["Con", "Lab", "Lib"], n).astype(object)
    party[np.flatnonzero(~relevant)[-25:]] = "Tiny"
    return frame.assign(
        relevant=1 * relevant,
        post=post,
        year=random.integers(2016, 2020, n) + 4 * post,
        party=party,
        weight=random.choice([0.5, 1, 2], n) * (1 + relevant),
        likes=random.normal(2 * relevant + post).round(1),
        speaker=[f"Speaker {row % 1102}" for row in range(n)],
        speech=np.arange(n) // 15,
        draw=post,
    )


@pytest.fixture(scope="module")
def truth(news):
    return news.set_index("doc_id")["relevant"] == 1


def created(folder, news, *keywords, **options):
    corpus = ds.Corpus.from_pandas(news.drop(columns="relevant"))
    return ds.Project.create(folder, corpus, *keywords, encoder="none", **options)


@pytest.fixture(scope="module")
def project(news, truth, tmp_path_factory):
    project = created(tmp_path_factory.mktemp("model"), news, "flood*, levee")
    for _ in range(3):
        answer(project, project.next_batch(50), truth)
    answer(project, project.draw_audit(300), truth)
    check(project, truth)
    return project


@pytest.fixture(scope="module")
def audit(project):
    return project.audit()


@pytest.fixture(scope="module")
def whole(news, truth, tmp_path_factory):
    """The audit of a corpus whose every answer is the adjudicator's own."""
    project = created(tmp_path_factory.mktemp("whole"), news, "flood*")
    answer(project, project.draw_audit(1500, adjudicator="ab"), truth)
    check(project, truth)
    return project.audit()


def holds(table, values):
    return (table["low"].to_numpy() <= values) & (values <= table["high"].to_numpy())


# Shares and contrasts


def test_every_call_gives_one_total(project, audit):
    total = figures(project).loc["relevant"]
    same(
        figures(project, "keywords-alone").loc[["relevant"]],
        total.to_frame().T.rename_axis("measure"),
    )
    overall = audit.prevalence().iloc[0]
    assert overall[["n_relevant", "n_low", "n_high"]].tolist() == pytest.approx(total.tolist())
    assert audit.side_by_side()["estimate"].tolist() == pytest.approx([overall["estimate"]] * 2)
    for by in ("party", "year", ["party", "post"]):
        assert audit.prevalence(by)["n_relevant"].sum() == pytest.approx(total["estimate"])
    values = audit.plausible_values(400, "party")
    assert values["n_relevant"].sum() / 400 == pytest.approx(total["estimate"], rel=0.03)


def test_every_call_gives_one_share_for_a_group(project, audit):
    shares = audit.prevalence("party").set_index("group")
    for retrieval in ("learner", "keywords-alone"):
        assert audit.prevalence("party", retrieval=retrieval)["estimate"].tolist() == (
            shares["estimate"].tolist()
        )
        bias = audit.selection_bias("party", retrieval).query("measure == 'share'")
        assert bias.set_index("group")["estimate"].to_dict() == pytest.approx(
            (shares["n_relevant"] / shares["n_relevant"].sum()).to_dict()
        )
    difference = shares["estimate"]["Lab"] - shares["estimate"]["Con"]
    assert audit.contrast("party", "Lab", "Con")["estimate"][0] == pytest.approx(difference)
    assert audit.side_by_side("party", "Lab", "Con")["estimate"][0] == pytest.approx(difference)
    slopes = audit.regression("relevant ~ party", "linear").set_index("term")["estimate"]
    assert slopes["party[T.Lab]"] == pytest.approx(difference, abs=1e-3)
    reopened = ds.Project.open(project.folder).audit()
    same(reopened.prevalence("party").set_index("group"), shares)


def test_every_call_gives_one_recall(project, audit):
    recalls = project.estimate().query("measure == 'recall'")["estimate"].tolist()
    assert audit.side_by_side()["recall"].tolist() == pytest.approx(recalls)
    assert project.differences()["estimate"][0] == pytest.approx(recalls[0] - recalls[1])
    bias = project.selection_bias("party").pivot(index="group", columns="measure")["estimate"]
    assert bias["recall"] @ bias["share"] == pytest.approx(recalls[0])


def test_a_contrast_on_a_flag_names_its_column_and_weighs_a_blind_spot(audit, news):
    table = audit.contrast("post", True)
    found, true = table.iloc[0], news.groupby("post")["relevant"].mean()
    assert (found["first"], found["second"]) == ("post = true", "post = false")
    assert holds(table, true[True] - true[False]).all()
    assert found["p_value"] < 0.05
    assert found["blind_spot"] == pytest.approx(found["estimate"] * (~news["post"]).sum())
    assert "post = false" in next(n for n in table.attrs["notes"] if n.kind == "blind_spot")
    assert audit.contrast("year", at=2020)["estimate"][0] == pytest.approx(found["estimate"])
    by_design = audit.contrast("post", True, interval="design").iloc[0]
    assert by_design["estimate"] == found["estimate"]
    assert by_design["high"] - by_design["low"] > found["high"] - found["low"]


def test_several_columns_and_weights(audit, whole, news):
    true = news.assign(mass=news["weight"] * news["relevant"]).groupby(["party", "post"])
    true = true["mass"].sum() / true["weight"].sum()
    exact, found = (one.prevalence(["party", "post"], weights="weight") for one in (whole, audit))
    assert list(zip(exact["party"], exact["post"], strict=True)) == true.index.tolist()
    assert exact["estimate"].tolist() == pytest.approx(true.tolist())
    assert holds(found, true.to_numpy()).mean() >= 0.75
    assert found["n_relevant"].equals(audit.prevalence(["party", "post"])["n_relevant"])


def test_a_party_with_nothing_relevant_read_has_room_above_it(audit):
    model, design = (
        audit.prevalence("party", interval=interval).set_index("group").loc["Tiny"]
        for interval in ("model", "design")
    )
    assert model["low"] == design["low"] == 0 < model["high"] < design["high"]


def test_1102_groups(project, audit, news):
    table = audit.prevalence("speaker").set_index("group")
    assert len(table) == 1102
    assert table["n_relevant"].sum() == pytest.approx(figures(project)["estimate"]["relevant"])
    assert holds(table, news.groupby("speaker")["relevant"].mean()[table.index]).mean() > 0.95


def test_a_subject_without_a_relevant_label_blocks_no_other(news, truth, tmp_path):
    subjects = {"floods": "flood*", "comets": "comet", "unsought": None}
    project = created(tmp_path, news.head(500).assign(subject="x"), subjects=subjects)
    labels = truth.map(lambda relevant: ["floods"] * relevant)
    project.add_labels(labels[:200].to_dict(), "ab")
    project.add_labels(labels[project.draw_audit(100)["doc_id"]].to_dict(), "ab")
    table = project.audit().prevalence(["subject", "post"])
    assert set(table["subject_original"]) == {"x"}
    assert table["subject"].unique().tolist() == list(subjects)
    true = [*news.head(500).groupby("post")["relevant"].mean(), 0, 0, 0, 0]
    assert holds(table, np.array(true)).all()
    assert (table["estimate"][2:] < 0.02).all()
    assert project.audit().contrast("post", True)["estimate"].notna().all()
    assert project.audit().regression("relevant ~ post")["se"].notna().all()
    assert project.estimate()["subject"].nunique() >= 2


# Regression


@pytest.mark.filterwarnings("ignore:cov_type not fully supported")
@pytest.mark.parametrize(
    ("formula", "options"),
    [
        ("relevant ~ year * post + outlet", {}),
        ("relevant ~ post", {"weights": "weight", "cluster": "speech"}),
        ("relevant ~ post + outlet", {"model": "linear"}),
        ("likes ~ relevant * post", {"cluster": "speech"}),
    ],
)
def test_a_corpus_that_is_read_whole_gives_statsmodels_fit(whole, news, formula, options):
    ours = whole.regression(formula, **options)
    is_logit = formula.startswith("relevant") and "model" not in options
    assert ours.attrs["model"] == ("logit" if is_logit else "linear")
    family = sm.families.Binomial() if is_logit else sm.families.Gaussian()
    frame = news.astype({"post": int, "outlet": object, "year": int})
    weights = frame["weight"] if "weights" in options else None
    how = {"cov_type": "HC0"}
    if "cluster" in options:
        how = {"cov_type": "cluster", "cov_kwds": {"groups": frame["speech"]}}
    theirs = smf.glm(formula, frame, family=family, var_weights=weights).fit(**how)
    ours = ours.set_index("term").loc[theirs.params.index]
    assert (np.abs(ours["estimate"] - theirs.params) < 0.1 * theirs.bse).all()
    assert ours["se"].tolist() == pytest.approx(theirs.bse.tolist(), rel=0.08)


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("I(1 + speech^2)", "np.square(speech)"),
        ("I(party in ['Lab', 'Lib'])", "party.isin(['Lab', 'Lib'])"),
        ("I(party %in% c('Lab', 'Lib'))", "party.isin(['Lab', 'Lib'])"),
        ("I(party not in ('Con', 'Tiny'))", "party.isin(['Lab', 'Lib'])"),
        ("I(party == 'Lab' | party == 'Lib')", "party.isin(['Lab', 'Lib'])"),
        ("I(speech > 50 & post)", "np.logical_and(speech > 50, post)"),
        ("as.factor(year)", "C(year)"),
    ],
)
def test_rs_operators_mean_what_they_do_in_r(whole, written, meant):
    ours, theirs = (whole.regression(f"relevant ~ {term}", "linear") for term in (written, meant))
    assert ours["estimate"][1:].tolist() == pytest.approx(theirs["estimate"][1:].tolist())


def test_a_table_for_a_paper_says_that_its_errors_are_clustered(whole, tmp_path):
    fit = whole.regression("relevant ~ post", cluster="speech")
    assert 'clustered by "speech" (100 clusters)' in ds.sentence(fit)
    assert "(100 clusters)" in ds.write_result(fit, tmp_path / "fit.tex").read_text()


def test_coefficients_from_a_sample_are_not_flattened(audit, news):
    for formula, fit in [("relevant ~ post", smf.logit), ("likes ~ relevant + post", smf.ols)]:
        true = fit(formula, news.astype({"post": int})).fit(disp=0)
        ours = audit.regression(formula)
        assert ours["estimate"][1] == pytest.approx(true.params.iloc[1], rel=0.25)
        assert holds(ours, true.params.to_numpy()).all()
        assert np.diag(ours.attrs["covariance"]) == pytest.approx(ours["se"] ** 2)


@pytest.mark.parametrize("which", ["audit", "whole"])
def test_separation_gives_a_wide_interval(request, which):
    table = request.getfixturevalue(which).regression("relevant ~ party").set_index("term")
    tiny = table.loc["party[T.Tiny]"]
    assert 1 < tiny["se"] < 10
    assert tiny["low"] < -3 < 0 < tiny["high"]


def test_plausible_values_by_rubins_rules_give_the_regression(audit, news):
    values = audit.plausible_values(40, ["party", "post"]).astype({"post": int})
    assert values.groupby("draw")["n_documents"].sum().eq(1500).all()
    formula = "n_relevant + I(n_documents - n_relevant) ~ post"
    fits = [
        smf.glm(formula, own, family=sm.families.Binomial()).fit()
        for _, own in values.astype({"n_documents": int}).groupby("draw")
    ]
    slopes, variances = np.transpose([(fit.params["post"], fit.bse["post"] ** 2) for fit in fits])
    se = np.sqrt(variances.mean() + (1 + 1 / 40) * slopes.var(ddof=1))
    ours = audit.regression("relevant ~ post").iloc[1]
    assert slopes.mean() == pytest.approx(ours["estimate"], abs=se / 2)
    assert se == pytest.approx(ours["se"], rel=0.25)


def test_plausible_values_of_documents_add_up_to_their_groups(audit, news):
    groups = audit.plausible_values(3, "draw")  # a column of the corpus has that name too
    each = audit.plausible_values(3, "draw", documents=True).merge(news[["doc_id", "post"]])
    assert (
        each.groupby(["draw", "post"])["relevant"].sum().tolist() == groups["n_relevant"].tolist()
    )
    assert groups["draw_original"].tolist() == [False, True] * 3
    assert len(audit.plausible_values(2)) == 3000


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda audit: audit.prevalence("party", interval="exact"), "design"),
        (lambda audit: audit.prevalence("party", weights="likes"), "no weight of 0 or more"),
        (lambda audit: audit.prevalence(["party", "sex"]), "outlet"),
        (lambda audit: audit.regression("likes ~ party"), 'must use "relevant"'),
        (lambda audit: audit.regression("relevant ~ ("), "cannot be read"),
        (lambda audit: audit.regression("relevant + party"), "no outcome"),
        (lambda audit: audit.regression("relevant ~ sex"), "outlet"),
        (lambda audit: audit.regression("relevant ~ post + draw"), "follow from the others"),
        (lambda audit: audit.regression("likes ~ relevant", "logit"), "0 or 1"),
        (lambda audit: audit.regression("relevant ~ post", cluster="post"), "than the groups"),
        (lambda audit: audit.regression("party ~ relevant"), "one column"),
        (lambda audit: audit.regression("relevant ~ I(party in ['Lab', 'lib'])"), "for 'lib'"),
        (lambda audit: audit.regression("I(relevant == 2) ~ party"), "0 for every document"),
        (lambda audit: audit.plausible_values(0), "whole number"),
    ],
)
def test_refusals(audit, call, words):
    with pytest.raises(InputError, match=words):
        call(audit)


# Planning


def test_with_no_labels_the_widths_are_like_those_that_follow(news, truth, tmp_path):
    unlabelled, flag = created(tmp_path, news, "flood*, levee"), {"by": "post", "first": True}
    widths = unlabelled.audit_widths([100, 300])
    assert 0.05 < widths["recall_width"][1] < widths["recall_width"][0] < 1
    assert (widths["precision_width"] > 0).all()
    promised = unlabelled.contrast_widths(flag, 300)["usual_width"][0]
    answer(unlabelled, unlabelled.draw_audit(300, seed=1), truth)  # seed 0 made the column post
    check(unlabelled, truth)
    found = figures(unlabelled, "keywords-alone").eval("high - low")
    assert widths["recall_width"][1] == pytest.approx(found["recall"], rel=0.5)
    found = unlabelled.audit().contrast(**flag).eval("high - low")[0]
    assert 0.7 * found < promised < 1.8 * found


def test_with_neither_labels_nor_hits_no_width_is_promised(news, tmp_path):
    with pytest.raises(InputError, match="Nothing is known yet"):
        created(tmp_path, news.head(200), "comet").audit_widths(100)


def test_a_plan_stands_beside_the_textbook_size_for_random_coding():
    table = ds.plan(n_documents=20_000, share=0.04, difference=0.02).set_index("method")
    each = sm.stats.NormalIndPower().solve_power(0.02 / np.sqrt(0.04 * 0.96), None, 0.05, 0.8)
    at_random, ours = table["readings"]["random coding"], table.loc["docsieve"]
    assert at_random == pytest.approx(2 * each / (1 + 2 * each / 20_000), rel=0.01)
    assert ours["labels"] + ours["audit"] + ours["checks"] == ours["readings"] < at_random
    assert ours["hours"] == pytest.approx(ours["readings"] / 180)
    assert "random_will_do" in said(lambda: ds.plan(2000, share=0.3, difference=0.2))
    with pytest.raises(InputError, match=r"0\.08 at most"):
        ds.plan(2000, share=0.04, difference=0.2)


def test_a_projects_plan_asks_for_no_more_where_its_audit_will_do(project):
    flag = {"by": "post", "first": True}
    assert project.plan(0.1, flag)["readings"][0] == 0
    further = project.plan(0.008, flag).iloc[0]
    assert 0 < further["audit"] <= 1050
    assert not pd.isna(further["hours"])
