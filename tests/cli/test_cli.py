import io
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import docsieve as ds
from docsieve.cli import main
from docsieve.corpus.writers import to_csv
from docsieve.errors import DownloadError


@pytest.fixture
def shell(monkeypatch, capsys, tmp_path, small):
    monkeypatch.chdir(tmp_path)
    small.to_pandas().rename(columns={"text": "body"}).to_csv("news.csv", index=False)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["docsieve", *arguments])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return run


def test_compare_then_results(shell):
    options = ["--text", "body", "--methods", "keywords", "--set", "n_lists=4"]
    status, out, _ = shell("compare", "news.csv", *options, "--keywords", '"[bold]" OR flood')
    assert status == 0
    assert "optimistic" in out
    assert shell("results", "news-study")[1] in out
    assert len(pd.read_csv(io.StringIO(shell("results", "news-study", "--csv")[1]))) == 5
    shell("results", "news-study", "--table", "predictive_terms", "--out", "terms.csv")
    assert len(pd.read_csv("terms.csv")) == 50


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["compare", "news.csv", "--text", "txt"], "Name one with --text."),
        (["compare", "news.csv", "--text", "body", "--label", "outlet"], "with --positive."),
        (["compare", "synthetic", "--set", "folds=500"], "Use --set folds=143"),
        (["compare", "synthetic", "--set", "out=3"], 'no setting "out"'),
        (["compare", "reuter"], "The data sets are: reuters"),
        (["results", "nowhere"], "There is no study in nowhere"),
        (["results", "long" * 100], "Name a folder made by docsieve compare"),
        (["compare", "synthetic", "--reader=m", "--url=http://127.0.0.1", "--max-tokens=1"], "16"),
        (["explore", "nowhere"], "There is no study in nowhere"),
    ],
)
def test_errors_speak_the_shells_language(shell, arguments, message):
    status, _, err = shell(*arguments)
    assert status == 1
    assert message in err


def test_shipped_results_open_by_name_unless_a_folder_has_it(shell):
    status, out, err = shell("results", "Reuters")
    assert status == 0
    assert "reuters:crude" in out
    assert "shipped with docsieve" in err
    assert "p_holm" in shell("results", "mr-cr", "--table", "significance")[1]
    assert "figures and terms only" in shell("results", "mr-cr", "--table", "errors")[2]
    shell("compare", "news.csv", "--text", "body", "--methods", "keywords", "--out", "reuters")
    assert "news.csv: 900 documents" in shell("results", "reuters")[1]


def test_files_and_keyword_files(shell):
    Path("words.yml").write_text("water: [flood*, levee]\nother: [bank]")
    Path("more.jsonl").write_text('{"body": "A levee broke.", "outlet": "x", "doc_id": "new"}')
    options = ["--text", "outlet,body", "--encoder", "none", "--keywords", "words.yml"]
    _, _, err = shell("init", "p", "news.csv", "more.jsonl", *options, "--category", "water")
    assert "Read news.csv and 1 more: 901 documents" in err
    project = ds.Project.open("p")
    assert project.settings()["keywords"] == ["flood*", "levee"]
    assert project.documents()["text"].iloc[-1] == "x\n\nA levee broke."
    assert "bank" in shell("status", "p", "--keywords", "words.yml")[1]
    assert "There is no file word.txt" in shell("retrieve", "p", "--keywords", "word.txt")[2]


def test_the_demo_falls_back_to_the_synthetic_sample(shell, monkeypatch):
    def offline(*_):
        raise DownloadError("Could not download Reuters.")

    monkeypatch.setattr(ds.datasets, "locate", offline)
    monkeypatch.setattr(ds.Encoder, "check", offline)
    monkeypatch.setattr("docsieve.corpus.synthetic._SIZE", 900)
    status, out, err = shell("demo")
    assert status == 0
    assert "Using the synthetic sample" in err
    assert "synthetic:floods" in out
    assert "runs on words alone" in err
    assert "hybrid" in out


def test_formulas_stay_text_in_csv():
    table = pd.DataFrame({"term": ["=1+1", "@user", "oil", None], "n": [-1, 2, 3, 4]})
    assert to_csv(table) == "term,n\n'=1+1,-1\n'@user,2\noil,3\n,4\n"


def test_starting_up_loads_no_heavy_library():
    code = "import sys, docsieve.cli; print({'numpy', 'pandas', 'streamlit'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_a_project_from_init_to_report(shell, small, monkeypatch):
    def ok(*arguments):
        status, out, err = shell(*arguments)
        assert status == 0, err
        return out

    def fill_in(*arguments):
        ok("label", "p", "--sheet", f"{len(arguments)}.csv", *arguments)
        sheet = pd.read_csv(f"{len(arguments)}.csv")
        sheet["label"] = small.labels[sheet["doc_id"] - 1].to_numpy()
        sheet.to_csv("filled.csv")
        ok("label", "p", "--import", "filled.csv")

    ok("init", "p", "news.csv", "--text", "body", "--keywords", "flood", "--encoder", "none")
    monkeypatch.setattr(sys, "stdin", io.StringIO("y\nb\nwhat\nu hard to say\nq\n"))
    ok("label", "p", "--coder", "ab")
    assert ds.Project.open("p").labels()[["label", "note"]].to_numpy().tolist() == [
        ["unsure", "hard to say"]
    ]
    assert "withdrawn: 1" in ok("label", "p", "--coder", "ab", "--undo")
    fill_in("--size", "100")
    assert "Keep labelling" in ok("status", "p", "--suggest")
    assert "topics" in ok("retrieve", "p", "--method", "topics", "--n-topics", "4", "--topic", "2")
    assert "Widths to expect" in ok("audit", "p")
    assert "To answer: 100" in ok("audit", "p", "--draw", "100")
    fill_in("--audit")
    assert "learner less keywords" in ok("audit", "p", "--by", "outlet")
    ok("export", "p", "all.parquet")
    assert pd.read_parquet("all.parquet")["label"].count() == 200
    assert "report.html" in ok("report", "p", "--by", "year")


def test_init_ends_with_the_projects_next_step(shell):
    _, out, _ = shell("init", "p", "news.csv", "--text", "body", "--encoder", "none")
    assert out.partition("Next:\n")[2].startswith("Give keywords")
