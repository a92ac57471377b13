"""An audit's figures, against those that R's survey makes of the exported design."""

import subprocess

import numpy as np
import pytest
from auditing import answer, check

import docsieve as ds

SURVEY = """
documents <- read.csv(commandArgs(TRUE), check.names = FALSE, fileEncoding = "UTF-8-BOM")
documents$stratum[is.na(documents$stratum)] <- 0 # the labels that were known beforehand
documents$truth <- as.numeric(documents$audit_label)
design <- survey::svydesign(
  ~1, strata = ~stratum, fpc = ~inclusion_probability, data = documents[!is.na(documents$truth), ]
)
shares <- survey::svyby(~truth, ~outlet, design, survey::svytotal)
sizes <- as.vector(table(documents$outlet))
cat(sum(weights(design)), coef(shares) / sizes, survey::SE(shares) / sizes)
"""


@pytest.mark.r
def test_the_shares_of_an_extended_audit_are_close_to_surveys(synthetic, tmp_path):
    """The subject is common, so that survey's normal approximation holds."""
    frame = synthetic.to_pandas().set_index("doc_id")
    truth = frame["label"].astype(bool) | (np.random.default_rng(0).random(3000) < 0.15)
    project = ds.Project.create(tmp_path / "project", synthetic, "flood", encoder=None)
    project.add_labels(truth[:200], "ab")
    for n in (500, 200):
        answer(project, project.draw_audit(n, adjudicator="ab"), truth)
    check(project, truth)
    (tmp_path / "check.R").write_text(SURVEY)
    command = ["Rscript", tmp_path / "check.R", project.export(tmp_path / "design.csv")]
    size, *theirs = map(float, subprocess.check_output(command, text=True).split())
    shares, errors = np.reshape(theirs, (2, 3))
    assert size == pytest.approx(3000)
    ours = project.audit().prevalence("outlet", interval="design")
    assert (np.abs(ours["estimate"] - shares) < 1.5 * errors).all()
    assert (np.abs((ours["low"] + ours["high"]) / 2 - shares) < errors).all()
    assert (ours["high"] - ours["low"]).tolist() == pytest.approx(2 * 1.96 * errors, rel=0.3)
