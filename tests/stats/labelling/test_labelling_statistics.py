import buscarpy
import krippendorff
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from docsieve.stats.labelling.agreement import krippendorff_alpha
from docsieve.stats.labelling.stopping import missed_target_p


@given(st.lists(st.lists(st.sampled_from([0, 1, np.nan]), min_size=3, max_size=3), min_size=2))
def test_alpha_agrees_with_the_krippendorff_package(units):
    units = np.array(units)
    ours = krippendorff_alpha((units == 1).sum(axis=1), (units == 0).sum(axis=1))
    assume(not np.isnan(ours))
    assert ours == pytest.approx(krippendorff.alpha(units.T, level_of_measurement="nominal"))


@given(st.integers(0, 1000), st.integers(50, 900), st.sampled_from([0.8, 0.95]))
def test_the_stopping_test_agrees_with_buscarpy(seed, n_read, target):
    labels = (np.random.default_rng(seed).random(n_read) < 0.9 ** (np.arange(n_read) / 5)).astype(
        int
    )
    theirs = buscarpy.calculate_h0(labels, 1000, target)
    assert missed_target_p(labels, 1000, target, n_read) == pytest.approx(theirs)
