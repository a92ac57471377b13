"""Stata files, which pandas writes, as the independent library ReadStat reads them."""

import re
from datetime import date, datetime

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import docsieve as ds
from docsieve.corpus.writers import columns_of, write_table
from docsieve.errors import InputError


def values(column):
    return [None if pd.isna(value) else value for value in column]


def test_every_kind_of_column_comes_back(tmp_path):
    long = "ö" * 1500 + "😀"  # few letters, and more bytes than a fixed string holds
    columns = {
        "text": ([long, "=1+1\nб", None], "string", [long, "=1+1\nб", ""]),
        "relevant": ([True, None, False], "boolean", [1, None, 0]),
        "online": ([True, False, True], bool, [1, 0, 1]),
        "party": (["Lab", None, "Grüne"], pd.CategoricalDtype(["Lab", "Grüne"]), [1, None, 2]),
        "year": ([2001, 1999, None], "category", [2001, 1999, None]),
        "tweet": ([2**60 + 1, None, 7], "Int64", [str(2**60 + 1), "", "7"]),
        "views": ([2**40, None, -3], "Int64", [2**40, None, -3]),
        "score": ([0.1, np.inf, None], float, [0.1, None, None]),
        "day": ([date(1959, 1, 2), None, None], object, [date(1959, 1, 2), None, None]),
        "empty": ([None] * 3, object, [""] * 3),
        "unknown": ([None] * 3, "boolean", [None] * 3),
        "tags": ([["a"], None, []], object, ["['a']", "", "[]"]),
    }
    table = pd.DataFrame({name: pd.Series(own[0], dtype=own[1]) for name, own in columns.items()})
    table["sent"] = pd.Timestamp("2002-03-01 23:30", tz="America/New_York")
    read, about = pyreadstat.read_dta(write_table(table, tmp_path / "a.dta"))
    assert {name: values(read[name]) for name in columns} == {n: c[2] for n, c in columns.items()}
    assert read["sent"][0] == datetime(2002, 3, 1, 23, 30)
    assert about.variable_value_labels == {
        "relevant": {0: "not relevant", 1: "relevant"},
        "online": {0: "no", 1: "yes"},
        "unknown": {0: "no", 1: "yes"},
        "party": {1: "Lab", 2: "Grüne"},
    }
    assert pyreadstat.read_dta(write_table(table[:0], tmp_path / "b.dta"))[0].shape == (0, 13)


PIECES = ["a", "A", "_", " ", "1", "é", "×", "国", "²", "if", "_n", "str8", "byte", "x" * 31]


@settings(max_examples=40)
@given(
    st.lists(st.lists(st.sampled_from(PIECES), min_size=1, max_size=2).map("".join), unique=True)
)
def test_any_names_become_legal_and_stay_apart(tmp_path_factory, names):
    names = ["doc_id", *(name for name in names if name == name.strip())]
    table = pd.DataFrame([range(len(names))], columns=names)
    path = write_table(table, tmp_path_factory.mktemp("names") / "a.dta")
    read, about = pyreadstat.read_dta(path)
    assert read.iloc[0].tolist() == list(range(len(names)))
    assert about.column_labels == names == columns_of(path)
    assert len(set(about.column_names)) == len(names)
    for name in about.column_names:
        assert re.fullmatch(r"[a-zA-Z_é国][a-zA-Z_é国0-9]{0,31}", name)
        assert name not in ("if", "_n", "str8", "byte")


def test_a_project_is_exported_over_its_earlier_export_only(small, tmp_path):
    project = ds.Project.create(tmp_path / "p", small, "flood*", encoder="none")
    truth = small.labels.set_axis(small.ids)
    project.add_labels(truth[project.draw_audit(40)["doc_id"]], "ab")
    project.export(path := tmp_path / "all.dta", "keywords-alone")
    project.add_labels(truth[project.audit().reread_batch(coder="cd")["doc_id"]], "cd")
    assert project.audit().n_due()
    assert project.to_pandas("keywords-alone")["check_probability"].isna().all()
    while len(batch := project.audit().reread_batch(coder="ab", alone=True)):
        project.add_labels(truth[batch["doc_id"]], "ab")
    read, about = pyreadstat.read_dta(project.export(path, "keywords-alone"))
    expected = project.to_pandas("keywords-alone")
    assert about.column_labels == list(expected)
    for name in ("doc_id", "text", "audit_label", "inclusion_probability", "check_probability"):
        assert values(read[name]) == values(expected[name]), name
    assert read["check_probability"].count() == project.audit().slips()["n_reread"].item() > 0
    assert len(pyreadstat.read_dta(project.export_labels(tmp_path / "l.dta"))[0]) > 40

    expected[["doc_id", "text"]].astype(object).to_stata(own := tmp_path / "own.dta", version=118)
    with pytest.raises(InputError, match="left as it is"):
        project.export(own, "keywords-alone")
