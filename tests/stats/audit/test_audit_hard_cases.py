import numpy as np
import pytest
from scipy.special import expit

from docsieve.stats.audit.design import design, inclusion_probabilities
from docsieve.stats.audit.extension import extend
from docsieve.stats.audit.intervals import Audit, count_relevant, score_retrieval, why_undefined
from docsieve.stats.audit.recall_curve import cutoff_for_recall, recall_curve, why_no_cutoff
from docsieve.stats.audit.rereading import due, recall_sensitivity
from docsieve.stats.audit.sharpening import sharpened


def corpus(size, mean, seed=0, spread=3):
    random = np.random.default_rng(seed)
    odds = random.normal(mean, spread, size)
    return random.random(size) < expit(odds), expit(odds + random.normal(0, 1, size))


def audits(truth, chance, times, n=400):
    random = np.random.default_rng(1)
    for _ in range(times):
        plan = design(np.ones(len(truth), bool), chance, 2 * (chance > 0.3), n, random)
        yield plan, Audit(plan.strata, chance, plan.sample(n)[0], truth.astype(float))


def coverage_and_width(many, retrieved, truth):
    ends = np.array([score_retrieval(audit, retrieved, 500)["recall"][1:] for audit in many])
    recall = retrieved[truth].mean()
    return np.mean((ends[:, 0] <= recall) & (recall <= ends[:, 1])), np.diff(ends).mean()


def test_a_class_of_two_in_a_thousand_is_covered():
    truth, chance = corpus(15_000, -10.3)
    assert 0.0015 < truth.mean() < 0.0025
    many = [audit for _, audit in audits(truth, chance, 100)]
    assert coverage_and_width(many, chance > 0.3, truth)[0] >= 0.93


def test_many_exact_copies_are_covered():
    coverages = []
    for seed in range(20):
        copies = np.minimum(np.random.default_rng(seed).zipf(1.6, 600), 300)
        truth, chance = (values.repeat(copies) for values in corpus(600, -5, seed))
        many = [audit for _, audit in audits(truth, chance, 10)]
        coverages.append(coverage_and_width(many, chance > 0.3, truth)[0])
    assert np.mean(coverages) >= 0.93


def test_strata_with_no_relevant_answer_still_allow_for_misses():
    _, chance = corpus(5000, -6)
    ((_, audit),) = audits(chance > 0.3, chance, 1)
    recall = score_retrieval(audit, chance > 0.3)["recall"]
    assert recall.estimate == recall.high == 1
    assert recall.low < 0.97
    assert why_undefined(audit, chance > 0.3) == {}


@pytest.mark.parametrize("cutoff", [0.3, 2])
def test_with_no_relevant_answer_each_missing_figure_has_a_reason(cutoff):
    _, chance = corpus(3000, -6)
    retrieved = chance > cutoff
    ((plan, audit),) = audits(chance < 0, chance, 1)
    missing = {name for name, x in score_retrieval(audit, retrieved).items() if np.isnan(x).any()}
    reasons = why_undefined(audit, retrieved)
    assert set(reasons) == missing
    assert reasons["recall"] == "no_relevant"
    assert count_relevant(audit).low == 0 < count_relevant(audit).high
    assert cutoff_for_recall(audit, chance, 0.8) is None
    assert why_no_cutoff(audit, chance, 0.8).reason == "no_relevant"
    assert recall_curve(audit, chance)["recall"].isna().all()
    assert extend(plan, audit.drawn, 30, [audit], [retrieved]).sum() == 430


def test_a_subject_that_knows_every_label_has_exact_figures_and_asks_for_nothing():
    truth, chance = corpus(1000, -4)
    ((plan, audit),) = audits(truth, chance, 1, n=100)
    known, retrieved = audit.with_known(chance >= 0), chance > 0.3
    assert set(score_retrieval(known, retrieved)["recall"]) == {retrieved[truth].mean()}
    assert not due(known, retrieved, 1 * truth, 1 * ~truth, np.zeros(1000)).any()
    assert recall_sensitivity(known, retrieved, audit.drawn) == 0
    alone = extend(plan, audit.drawn, 40, [audit], [retrieved])
    assert (extend(plan, audit.drawn, 40, [audit, known], [retrieved] * 2) == alone).all()


def test_an_audit_extended_on_sight_of_its_answers_keeps_its_sample_and_covers():
    truth, chance = corpus(5000, -6)
    retrieved, extended = chance > 0.3, []
    for plan, audit in audits(truth, chance, 100, n=200):
        drawn = extend(plan, audit.drawn, 200, [audit], [retrieved])
        assert drawn.sum() == 400
        assert drawn[audit.drawn].all()
        assert (1 / inclusion_probabilities(plan.strata, drawn)[drawn]).sum() == pytest.approx(5000)
        extended.append(Audit(plan.strata, chance, drawn, audit.labels))
    assert coverage_and_width(extended, retrieved, truth)[0] >= 0.93
    assert extend(plan, drawn, 10**6, [extended[-1]], [retrieved]).all()


def test_an_extension_goes_to_the_stratum_in_which_misses_turned_up():
    _, chance = corpus(5000, -6)
    retrieved = chance > 0.3
    ((plan, clean),) = audits(retrieved, chance, 1)
    last = plan.strata == plan.strata[chance.argmin()]
    surprised = Audit(
        plan.strata, chance, clean.drawn, 1.0 * (retrieved | last & (plan.places < 5))
    )
    before, after = (extend(plan, a.drawn, 100, [a], [retrieved]) for a in (clean, surprised))
    assert after[last].sum() > before[last].sum()


def test_a_good_reader_narrows_the_interval_and_a_blind_one_keeps_it_covering():
    truth, chance = corpus(5000, -6)
    retrieved, random = chance > 0.3, np.random.default_rng(2)
    good = random.random(5000) < np.where(truth, 0.85, 0.02)
    results = []
    for predictions in ([], [good], [good & (retrieved | ~truth)]):
        steer, many = sharpened(chance, 2 * retrieved, predictions), []
        for _ in range(100):
            plan = design(np.ones(5000, bool), steer, 2 * retrieved, 300, random)
            many.append(Audit(plan.strata, steer, plan.sample(300)[0], truth.astype(float)))
        results.append(coverage_and_width(many, retrieved, truth))
    assert min(coverage for coverage, _ in results) >= 0.9
    assert results[1][1] < 0.85 * results[0][1]


def test_predictions_move_chance_only_among_the_documents_that_they_cover():
    truth, chance = corpus(2000, -5)
    groups, covered = 2 * (chance > 0.3), chance > 0.01
    partial = [bool(t) if c else None for t, c in zip(truth, covered, strict=True)]
    after = sharpened(chance, groups, [partial, np.full(2000, np.nan)])
    assert after[~covered] == pytest.approx(chance[~covered], abs=1e-8)
    assert (after >= 0.3 * chance).all()
    assert (after < chance)[~truth & covered & (groups == 0)].all()
    assert (after > chance)[truth & covered].all()


def test_an_echo_of_the_learner_takes_no_chance_from_the_least_likely_documents():
    _, chance = corpus(5000, -6)
    after = sharpened(chance, 2 * (chance > 0.3), [chance > 0.1])
    assert after[chance < 0.01] == pytest.approx(chance[chance < 0.01], rel=0.01, abs=1e-8)
