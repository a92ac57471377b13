"""Intervals over repeated audits. These catch a broken model; benchmarks/audit measures it."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit, logit
from simulated_audits import adjudicated, corpus, covers, first_readings, flawless, width

from docsieve.stats.audit import terms
from docsieve.stats.audit.checking import check_size, draw_check, importance, readings_due
from docsieve.stats.audit.design import design
from docsieve.stats.audit.draws import Draws
from docsieve.stats.audit.measures import number_relevant, scores, shares
from docsieve.stats.audit.recall_curve import cutoff_for_recall
from docsieve.stats.audit.sample import KNOWN, Sample
from docsieve.stats.audit.sharpening import sharpened


def covered(sample, truth):
    """Whether the intervals hold the true recall, precision and number relevant."""
    draws, retrieved = Draws.of(sample), sample.retrieved[0]
    found = scores(draws, retrieved)
    return [
        covers(found["recall"], retrieved[truth].mean()),
        covers(found["precision"], truth[retrieved].mean()),
        covers(number_relevant(draws), truth.sum()),
    ]


def rare(seed):
    return corpus(15_000, -10.3, seed=seed)


def poor_learner(seed):
    return corpus(4000, -5, 2.5, error=1.5, seed=seed)


def many_copies(seed):
    copies = np.minimum(np.random.default_rng(seed).zipf(1.6, 600), 300)
    return (values.repeat(copies) for values in corpus(600, -5, seed=seed))


@pytest.mark.parametrize("world", [rare, poor_learner, many_copies])
def test_hard_corpora_are_covered(world):
    random, hits = np.random.default_rng(1), []
    for seed in range(12):
        truth, probability = world(seed)
        hits.append(covered(flawless(truth, probability, 400, random), truth))
    assert np.mean(hits) >= 0.8


def test_an_adjudicator_corrects_one_sided_errors_on_hard_documents():
    random, hits, errors = np.random.default_rng(1), [], []
    for seed in range(15):
        truth, probability = corpus(4000, -5, seed=seed)
        answers = truth | (random.random(4000) < 0.6 * np.sqrt(probability))
        sample = adjudicated(first_readings(answers, probability, 400, random, 200), truth, random)
        hits.append(covered(sample, truth))
        found = number_relevant(Draws.of(sample)).estimate
        errors.append(np.array([found, answers.sum()]) / truth.sum() - 1)
    corrected, taken_as_true = np.mean(errors, axis=0)
    assert np.mean(hits) >= 0.8
    assert abs(corrected) < 0.15 < 1 < taken_as_true


def reread(truth, probability, slips, random):
    def answers():
        return truth ^ (random.random(len(truth)) < slips)

    sample = first_readings(answers(), probability, 400, random)
    worth, n = importance([sample], [sample.read]), check_size(400, 1, alone=True)
    rows = np.flatnonzero(~np.isnan(draw_check(worth, n, random.random(len(truth)))))
    for _ in range(2):
        due, given = np.zeros(len(truth), int), answers()
        due[rows] = readings_due(
            *(a[rows] for a in (sample.yes, sample.no, sample.unsure, probability)), 1
        )
        sample = replace(sample, yes=sample.yes + due * given, no=sample.no + due * ~given)
    return sample


@pytest.mark.parametrize("slips", [0, 0.05])
def test_a_single_coder_who_slips_is_covered_for_little_more_reading(slips):
    random, hits, n_readings = np.random.default_rng(1), [], []
    for seed in range(15):
        truth, probability = corpus(5000, -8, 4, seed=seed)
        sample = reread(truth, probability, slips, random)
        hits.append(covered(sample, truth))
        n_readings.append((sample.yes + sample.no).sum())
    assert np.mean(hits) >= 0.8
    assert np.mean(n_readings) <= 1.35 * 400


def test_subjects_that_share_an_audit_are_covered_though_one_has_no_learner():
    random, hits = np.random.default_rng(0), []
    truth, probability = map(np.array, zip(*(corpus(4000, seed=s) for s in range(6)), strict=True))
    retrieved, unknown = probability > 0.4, np.tile(random.random(4000) > 0.05, (6, 1))
    probability[0], unknown[1] = 0.5, True
    for _ in range(3):
        plan = design(unknown, probability, 2 * retrieved, 400, random)
        for own in range(6):
            strata = np.where(unknown[own], plan.strata, KNOWN)
            drawn = plan.draw(400) & unknown[own]
            sample = Sample.read_once(strata, drawn, probability[own], retrieved[own], truth[own])
            hits.append(covered(adjudicated(sample, truth[own], random), truth[own]))
    assert np.mean(hits) >= 0.8


def test_a_good_reader_narrows_the_interval_and_a_blind_one_keeps_it_covering():
    random, (truth, probability) = np.random.default_rng(2), corpus(5000)
    retrieved, results = probability > 0.4, []
    good = random.random(5000) < np.where(truth, 0.85, 0.02)
    for predictions in ([], [good], [good & (retrieved | ~truth)]):
        steering, recalls = sharpened(probability, 2 * retrieved, predictions), []
        for _ in range(8):
            sample = replace(flawless(truth, steering, 300, random), retrieved=retrieved[None])
            recalls.append(scores(Draws.of(sample), retrieved)["recall"])
        assert np.mean([covers(one, retrieved[truth].mean()) for one in recalls]) >= 0.7
        results.append(np.mean(list(map(width, recalls))))
    assert results[1] < results[0]


def test_an_audit_that_finds_no_miss_still_allows_for_some():
    _, probability = corpus(5000)
    retrieved = probability > 0.4
    draws = Draws.of(flawless(retrieved, probability, 400, np.random.default_rng(0)))
    recall = scores(draws, retrieved)["recall"].interval()
    assert recall["low"] < 0.97
    assert recall["estimate"] > 0.9


def test_with_no_relevant_answer_there_is_no_recall_and_yet_a_count():
    _, probability = corpus(3000)
    draws = Draws.of(flawless(probability < 0, probability, 400, np.random.default_rng(0)))
    assert np.isnan(scores(draws, probability > 0.4)["recall"].estimate)
    assert np.isnan(scores(draws, probability > 2)["precision"].estimate)
    count = number_relevant(draws).interval()
    assert count["low"] == 0 < count["high"]
    assert cutoff_for_recall(draws, np.full(3000, np.nan), 0.8).reason == "no_relevant"


def by_group(sample, groups, *more):
    return shares(Draws.of(sample).given([terms.groups(groups), *more]), groups, groups.max() + 1)


def test_known_unread_and_empty_groups():
    truth, probability = corpus(3000)
    sample = flawless(truth, probability, 300, np.random.default_rng(2), n_known=200)
    groups = 3 * sample.known
    groups[np.flatnonzero(~sample.read & (probability < 1e-4))[:100]] = 1
    _, unread, empty, known = (figure.interval() for figure in by_group(sample, groups))
    assert unread["low"] == 0 < unread["high"]
    assert np.isnan(list(empty.values())).all()
    assert list(known.values()) == pytest.approx([truth[:200].mean()] * 3)


def test_a_group_that_the_learner_half_overlooks_is_covered():
    random, hits, errors = np.random.default_rng(0), [], []
    for seed in range(15):
        truth, probability = corpus(3000, -7, 4, error=0, seed=seed)
        groups = random.integers(4, size=3000)
        hidden = truth & (groups == 0) & (random.random(3000) < 0.5)
        probability[hidden] = random.choice(probability[~truth], hidden.sum())
        found = by_group(flawless(truth, probability, 600, random), groups)
        true, raw = (np.bincount(groups, y) / np.bincount(groups) for y in (truth, probability))
        hits.append([*map(covers, found, true), covers(found[0] - found[1], true[0] - true[1])])
        errors.append([found[0].estimate - true[0], raw[0] - true[0]])
    assert np.mean(hits, axis=0).min() >= 0.7
    corrected, uncorrected = np.abs(np.mean(errors, axis=0))
    assert corrected < 0.8 * uncorrected


def test_a_jump_between_periods_is_not_smoothed_away():
    random, jumps, hits = np.random.default_rng(0), [], []
    periods = np.arange(6000) // 500
    for _ in range(6):
        evidence = random.normal(-6, 3, 6000) + 3 * (periods >= 6)
        truth = random.random(6000) < expit(evidence)
        probability = expit(0.8 * evidence + random.normal(-0.5, 0.7, 6000))
        found = by_group(
            flawless(truth, probability, 400, random), periods, terms.drift(periods, 12)
        )
        true = np.bincount(periods, truth) / 500
        jumps.append((found[6] - found[5]).estimate / (true[6] - true[5]))
        hits += map(covers, found, true)
    assert np.mean(jumps) == pytest.approx(1, abs=0.2)
    assert np.mean(hits) >= 0.85


def test_a_jump_that_the_learner_cannot_see_is_found_by_the_audit():
    random, periods = np.random.default_rng(0), np.arange(6000) // 750
    truth, probability = corpus(6000, -4, 2, error=0)
    truth = random.random(6000) < expit(logit(probability) + 2 * (periods >= 4))
    found = by_group(flawless(truth, probability, 1500, random), periods, terms.drift(periods, 8))
    jump, true = found[4] - found[3], truth[periods == 4].mean() - truth[periods == 3].mean()
    assert jump.estimate > 0.6 * true
    assert jump.p_value() < 0.05
