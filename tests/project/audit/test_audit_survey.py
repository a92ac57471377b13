"""An audit's estimates, against those that R's survey makes of the exported design."""

import subprocess

import pytest

import docsieve as ds

SURVEY = """
documents <- read.csv(commandArgs(TRUE), check.names = FALSE, fileEncoding = "UTF-8-BOM")
documents$stratum[is.na(documents$stratum)] <- 0 # the labels that were known beforehand
read <- !is.na(documents$audit_label)

design_by <- function(side) {
  documents$side <- as.numeric(side)
  documents$truth <- as.numeric(documents$audit_label)
  documents$cell <- paste(documents$stratum, side)
  design <- survey::svydesign(
    ~1, strata = ~stratum, probs = ~inclusion_probability, data = documents[read, ]
  )
  survey::postStratify(design, ~cell, as.data.frame(table(cell = documents$cell)))
}
for (retrieved in documents[c("prediction", "prediction_keywords-alone")]) {
  design <- design_by(retrieved)
  recall <- survey::svyratio(~ I(truth * side), ~truth, design)
  precision <- survey::svyratio(~ I(truth * side), ~side, design)
  f1 <- survey::svyratio(~ I(2 * truth * side), ~ I(truth + side), design)
  relevant <- survey::svytotal(~truth, design_by(documents$score > 0.5))
  cat(format(sapply(list(recall, precision, f1, relevant), coef), digits = 12), "")
}
"""


@pytest.mark.r
def test_the_estimates_of_an_extended_audit_are_surveys(synthetic, tmp_path):
    truth = synthetic.labels.set_axis(synthetic.ids)
    project = ds.Project.create(tmp_path / "project", synthetic, "flood", encoder=None)
    for _ in range(3):
        project.add_labels(truth[project.next_batch(20)["doc_id"]])
    for n in (300, 100):
        project.add_labels(truth[project.draw_audit(n)["doc_id"]], "ab")
    (tmp_path / "check.R").write_text(SURVEY)
    command = ["Rscript", tmp_path / "check.R", project.export(tmp_path / "design.csv")]
    theirs = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout.split()
    ours = project.estimate()["estimate"]
    assert ours.nunique() == 7  # only the number relevant is the same for both retrievals
    assert ours.tolist() == pytest.approx([float(value) for value in theirs])
