import zipfile

import pandas as pd
import pytest

import docsieve as ds


def test_the_report_and_the_archive_can_be_of_an_earlier_audit(small, tmp_path):
    truth = small.labels.set_axis(small.ids)
    project = ds.Project.create(tmp_path / "floods", small, "flood*", encoder="none")
    for size in (60, 40):
        project.draw_audit(size, new=True)
        while len(batch := project.audit().next_batch(1000, coder="ab")):
            project.add_labels(truth[batch["doc_id"]], "ab")
    asked = {"by": "outlet", "retrieval": "keywords-alone", "audit": 1}

    page = ds.report(project, tmp_path / "report.html", **asked).read_text("utf-8")
    assert "random sample of 60 of" in page
    assert "What audit 2 shows" in page
    with zipfile.ZipFile(archive := project.archive(tmp_path / "a.zip", **asked)) as packed:
        archived = pd.read_csv(packed.open("figures/prevalence.csv"))
    expected = project.audit(1).prevalence("outlet", retrieval="keywords-alone")
    assert archived["n_audited"].sum() == 60
    assert archived["high"].tolist() == pytest.approx(expected["high"].tolist())
    assert ds.replicate(archive)["same"].all()
    with pytest.raises(ds.DocsieveError, match="There is no audit 3"):
        ds.report(project, tmp_path / "report.html", **asked | {"audit": 3})
