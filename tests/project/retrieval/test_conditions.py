"""Browse's conditions on the metadata."""

import sys
from datetime import date

import pandas as pd
import pytest

import docsieve as ds
from docsieve import cli
from docsieve.errors import InputError
from docsieve.project.retrieval.conditions import offer

COLUMNS = {
    "iso": ["2002-02-01", "2002-03-20", "2002-03-20 18:30", "2002-03-21", "2003-01-02", None],
    "british": ["01/02/2002", "20/03/2002", "20/03/2002", "21/03/2002", "02/01/2003", None],
    "american": ["02/01/2002", "03/20/2002", "03/20/2002", "03/21/2002", "01/02/2003", None],
    "words": [-1.5, 0, 2, 10, 918, 1000],
    "age": [">50", "<30", "30-50", ">50", "<30", "30-50"],
    "party": ["Lab", "Con", "lab", "SNP", "Con", "Lab"],
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    corpus = ds.Corpus.from_pandas(pd.DataFrame({"text": list("abcdef"), **COLUMNS}), text="text")
    return ds.Project.create(tmp_path_factory.mktemp("p"), corpus, encoder="none")


@pytest.mark.parametrize(
    ("column", "wanted", "texts"),
    [
        ("iso", "2002-03-20", "bc"),
        ("iso", ">2002-03-20", "de"),
        ("iso", ">= 2002-03-20", "bcde"),
        ("iso", "<2002-03-20", "a"),
        ("iso", ">2002", "e"),
        ("iso", "<=2002-03", "abcd"),
        ("iso", [">2002-02-01", "<2003"], "bcd"),
        ("iso", ["2002-02", "2003"], "ae"),
        ("british", "01/02/2002..01/04/2002", "abcd"),
        ("british", ">02/03/2002", "bcde"),
        ("british", "1/2/2002", "a"),
        ("american", "02/02/2002..04/01/2002", "bcd"),
        ("american", ">2002-03-20", "de"),
        ("words", ">2", "def"),
        ("words", [">-1.5", "<=10"], "bcd"),
        ("words", ["-2..0", 918, "<900"], "ab"),
        ("age", ">50", "ad"),
        ("party", ["LAB", "SNP"], "acdf"),
        ("party", [], ""),
    ],
)
def test_values_ranges_and_limits(project, column, wanted, texts):
    assert "".join(project.browse(where={column: wanted})["text"]) == texts


@pytest.mark.parametrize(
    ("column", "wanted"),
    [
        *(
            ("iso", one)
            for one in ["after 2002-03-20", "!=2002-03-20", "≥2002-03-20", "2002-03-20+"]
        ),
        ("iso", "01/02/2002.."),  # the column shows no order
        ("party", ">Con"),
        ("words", ">many"),
    ],
)
def test_what_is_not_understood_is_refused(project, column, wanted):
    with pytest.raises(InputError, match=r"no (clear )?(date|value)"):
        project.browse(where={column: wanted})


def test_each_column_offers_what_fits_its_type(project):
    metadata = project.metadata()
    assert offer(metadata["british"]) == ("dates", [date(2002, 2, 1), date(2003, 1, 2)])
    assert offer(metadata["words"]) == ("numbers", [-1.5, 1000])
    assert offer(metadata["party"]) == ("values", ["Lab", "Con", "SNP"])
    assert offer(pd.Series([0, 1, 1])) == ("values", ["1", "0"])
    assert offer(pd.Series(["01/02/2002", "03/04/2002"])).kind == "values"


def test_the_shell_takes_limits_and_several_values(project, monkeypatch, capsys):
    conditions = ["party=SNP", "party=Con", "iso>2002-03-20", "words<=918"]
    flags = [f"--where={condition}" for condition in conditions]
    monkeypatch.setattr(sys, "argv", ["docsieve", "browse", str(project.folder), *flags])
    with pytest.raises(SystemExit, match="0"):
        cli.main()
    assert "Documents: 2." in capsys.readouterr().out
