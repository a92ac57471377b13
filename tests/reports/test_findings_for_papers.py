"""Sentences, figures, the report and the tables for Word and LaTeX, against the results."""

import html
import re

import docx
import numpy as np
import pandas as pd
import pytest
from pylatexenc.latex2text import LatexNodes2Text

import docsieve as ds
from docsieve.errors import InputError
from docsieve.project.export.reported import Asked, date_arguments
from docsieve.reports.project.methods_paragraph import methods_paragraph

ODD = r"[R&D] 5% $x_1$ #2 {a} \relax <b>"
RULED = "The standard for what is relevant is the judgement of the adjudicator, ana."


@pytest.fixture(scope="module")
def news(small):
    news = small.to_pandas().head(500).drop(columns="label")
    news["outlet"] = news["outlet"].replace("city", ODD)
    news["date"] = [f"2002-0{1 + row % 3}-15" for row in news.index]
    return news.assign(w=1 + news.index % 3, wet=news["topics"] == "floods")


def audited(folder, news, subjects, checker, adjudicator=None):
    truth = news.set_index("doc_id")["topics"].map(lambda one: [one] * (one in subjects))
    corpus = ds.Corpus.from_pandas(news)
    project = ds.Project.create(folder, corpus, subjects=subjects, encoder="none")
    project.add_labels(truth[:100].to_dict(), "ab", answered_by="people")
    drawn = project.draw_audit(80, adjudicator=adjudicator)
    project.add_labels(truth[drawn["doc_id"]].to_dict(), "ab")
    while checker and len(batch := project.audit().reread_batch(coder=checker)):
        project.add_labels(truth[batch["doc_id"]].to_dict(), checker)
    return project


@pytest.fixture(scope="module")
def project(news, tmp_path_factory):
    subjects = {"floods": "flood*", "sport": "match, goal"}
    return audited(tmp_path_factory.mktemp("two"), news, subjects, "ana", "ana")


@pytest.fixture(scope="module")
def shares(project):
    return project["floods"].audit().prevalence("outlet")


def paragraph(project, **asked):
    return methods_paragraph({own: project[own] for own in project.subjects()}, Asked.of(**asked))


def test_one_paragraph_names_every_subject_its_keywords_the_coders_and_the_standard(project):
    words = paragraph(project, by="outlet", interval="design")
    n_checked = project.labels().query("coder == 'ana'")["doc_id"].nunique()
    once = ["floods and sport", "flood*", "match OR goal", "(ab and ana)", RULED, "Fay and Feuer"]
    for part in [*once, "sample of 80 of the 400", f"had {n_checked} documents of it read again"]:
        assert words.count(part) == 1, part
    recall = project.estimate().query("retrieval == 'learner' and measure == 'recall'")
    for row in recall.itertuples():
        assert f"For {row.subject}, recall was {row.estimate:.2f} ({row.low:.2f} to" in words
    assert "majority" not in words


@pytest.mark.parametrize("checker", [None, "ab"])
def test_a_lone_coder_is_said_to_be_unchecked(news, tmp_path, checker):
    project = audited(tmp_path, news, {"floods": "flood*"}, checker)
    said = [paragraph(project), ds.sentence(project.audit().contrast("year", at=2020))]
    for words in said:
        assert "the only coder, ab. Nobody else checked this coder." in words
        assert "floods" in words
        assert "majority" not in words
        assert ("No random sample of the answers" in words) == (checker is None)
    assert ("As a check" in said[0]) == (checker is not None)


def test_an_unanswered_audit_is_not_said_to_have_findings(small, tmp_path):
    project = ds.Project.create(tmp_path, small, "flood*", encoder="none")
    project.draw_audit(40)
    words = paragraph(
        project, retrieval="keywords-alone", by="outlet", regression="relevant ~ year"
    )
    assert "40 of its 40 documents have no answer" in words
    assert not re.search("were estimated|was fitted|Recall was", words)


def test_a_sentence_has_the_subject_the_p_value_and_the_blind_spot(project):
    found = project["floods"].audit().contrast("wet", True)
    row, words = found.iloc[0], ds.sentence(found)
    assert words.startswith("The share of documents about floods was an estimated")
    assert f"p = {row['p_value']:.3f}" in words
    assert f"blind to {row['blind_spot']:.0f} further relevant documents for wet = false" in words
    assert words.endswith(f"room for {row['blind_spot_limit']:.0f}, which rules that out. {RULED}")
    assert "cannot rule that out" in ds.sentence(found.assign(blind_spot_limit=1e6))
    assert "blind" not in ds.sentence(found.assign(low=-0.1))


def test_a_regression_in_words_and_as_a_figure(project):
    fit = project.audit().regression("relevant ~ year")
    slopes, words = fit[fit["term"] == "year"], ds.sentence(fit)
    for row in slopes.itertuples():
        assert re.search(rf"logistic .*? about {row.subject},.*?p = {row.p_value:.3f}", words)
    (dots,) = ds.figures.coefficients(fit).data
    assert dots.y.tolist() == ["floods: year", "sport: year"]
    np.testing.assert_allclose(dots.x + dots.error_x.array, slopes["high"])


def test_several_columns_are_drawn_as_a_trend_in_each_group(project):
    table = project["floods"].audit().prevalence(["date", "wet"], "month")
    figure = ds.figures.prevalence_by_group(table)
    assert [title.text for title in figure.layout.annotations] == ["False", "True"]
    _, wet = figure.select_traces({"name": "estimate"})
    assert list(wet.x) == table.loc[table["wet"], "date"].tolist()
    assert list(wet.y) == table.loc[table["wet"], "estimate"].tolist()


def test_a_period_is_for_numbers_only_if_no_column_holds_dates(project):
    def periods(*by):
        dates = date_arguments(project.metadata(), Asked.of(by, period="year"))
        return [own.get("period") for own in dates.values()]

    assert periods("year", "date") == periods(["year", "date"]) == [None, "year"]
    assert periods("year") == ["year"]


def test_the_report_takes_every_setting_of_a_finding(project, tmp_path):
    settings, contrast = {"weights": "w", "interval": "design"}, {"by": "wet", "first": True}
    fitted = {"formula": "w ~ relevant", "cluster": "year"}
    floods, asked = project["floods"], {"contrast": contrast, "regression": fitted, **settings}
    path = ds.report(floods, tmp_path / "r.html", [["wet", "outlet"]], **asked)
    page, audit = path.read_text("utf-8").partition("<body>")[2], floods.audit()
    assert "<b>" not in page
    assert '"showSendToCloud": false' in page
    page = html.unescape(page)
    assert ds.sentence(audit.contrast(**contrast, **settings)) in page
    assert ds.sentence(audit.regression(**fitted, weights="w")) in page
    assert 'weighted by "w". The intervals rest on the sampling design alone.</p>' in page
    for row in audit.prevalence(["wet", "outlet"], **settings).itertuples():
        assert f">{row.low:.1%} to {row.high:.1%}<" in page
    assert all(words in page for words in ("weighted by w", "clustered by year", "wet × outlet"))
    with pytest.raises(InputError, match="regression= takes a formula"):
        ds.report(floods, path, regression={"fromula": "w ~ relevant"})


def expected_cells(shares):
    return [
        [row.group, f"{row.n_documents}", f"{row.estimate:.1%}", f"{row.low:.1%} to {row.high:.1%}"]
        for row in shares.itertuples()
    ]


def test_a_table_for_word(shares, tmp_path):
    ds.write_result(shares[:1], path := tmp_path / "t.docx")
    document = docx.Document(ds.write_result(shares, path))
    rows = [[row.cells[at].text for at in (0, 1, 4, 5)] for row in document.tables[0].rows]
    assert rows == [["Group", "Documents", "Estimate", "95% interval"], *expected_cells(shares)]
    caption, note = (own.text for own in document.paragraphs)
    assert caption == "Share of documents about floods"
    assert note.endswith(RULED)

    document.add_paragraph("As the table shows")
    document.save(path)
    with pytest.raises(InputError, match="left as it is"):
        ds.write_result(shares, path)


def test_a_table_for_latex(shares, tmp_path):
    ds.write_result(shares[:1], path := tmp_path / "t.tex")
    source = ds.write_result(shares, path, about="50% of rain").read_text("utf-8")
    lines = [line.removesuffix(r" \\") for line in source.splitlines() if line.endswith(r" \\")]
    read = LatexNodes2Text().latex_to_text
    rows = [[read(line.split(" & ")[at]) for at in (0, 1, 4, 5)] for line in lines[1:]]
    assert rows == expected_cells(shares)
    assert r"\caption{Share of documents about 50\% of rain}" in source
    assert r"\relax" not in source
    assert RULED in source

    path.write_text(source.replace("Group", "Outlet"), "utf-8")
    with pytest.raises(InputError, match="left as it is"):
        ds.write_result(shares, path)


def test_every_result_can_be_set_and_its_figures_name_their_subject(project, tmp_path):
    audit = project["sport"].audit()
    results = {
        "Recall": audit.estimate(),
        "Difference": audit.differences(),
        "Corrected": audit.selection_bias("wet"),
        "Cutoff": audit.recall_curve(),
        "Less second": audit.contrast("wet", True),
        "Term": audit.regression("relevant ~ year"),
        "n_reread": audit.slips(),
    }
    for heading, result in results.items():
        document = docx.Document(ds.write_result(result, tmp_path / f"{heading}.docx"))
        assert heading in [cell.text for cell in document.tables[0].rows[0].cells]
        assert document.paragraphs[0].text.endswith("about sport")
        assert RULED in document.paragraphs[1].text
        written = pd.read_csv(ds.write_result(result, tmp_path / f"{heading}.csv"))
        assert (list(written), set(written["subject"])) == (["subject", *result], {"sport"})
    with pytest.raises(InputError, match=r"End it in \.docx, \.tex, \.csv"):
        ds.write_result(results["Term"], tmp_path / "t.doc")
