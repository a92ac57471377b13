import pytest

import docsieve as ds
from docsieve.reports.transfer.verdict import reading


@pytest.mark.parametrize("measure", ["macro_f1", "positive_f1"])
def test_the_verdict_names_who_loses_least_and_who_is_not_clearly_behind(measure):
    results = ds.shipped.load("mr-cr")
    (context,) = results.contexts()
    scores = results.summary(measure).set_index("model")
    least = scores["drop"].idxmin()
    verdict, clarity, level = reading(results, context, measure)
    assert verdict.startswith(f"{least} loses least")
    assert f"{abs(scores['drop'].min()):.1f}%" in verdict
    tests = results.significance(measure, context, "drop")
    close = tests.query("p_holm >= 0.05 and (first == @least or second == @least)")
    named = {word.strip(",") for word in clarity.split()} & set(scores.index)
    assert named == {*close["first"], *close["second"]} - {least}
    best = scores["other"].idxmax()
    assert ("It also" if best == least else best) in level
