import re

import pytest

import docsieve as ds
from docsieve.errors import InputError

NESTED = {
    "a.yml": "Energy:\n  Oil: [öl*, crude oil]\n  Gas: [no]\nFarming: [wheat]\nEnergy: [power]",
    "a.ykd": """<?xml version="1.0" encoding="UTF-8"?><dictionary>
        <cnode name="Farming"><pnode name="wheat"/></cnode>
        <cnode name="Energy"><pnode name="power"/>
            <cnode name="Oil"><pnode name="öl*" score="2"/><pnode name="crude oil"/></cnode>
            <cnode name="Gas"><pnode name="no"/></cnode>
        </cnode></dictionary>""",
    "a.cat": "ENERGY\n\tOIL\n\t\tÖL* (1)\n\t\tCRUDE_OIL (1)\n\tGAS\n\t\tNO (1)\n\tPOWER (1)\n"
    "FARMING\n\tWHEAT (1)\n",
    "a.dic": "\n%\n1\tEnergy\n\t2\tOil\n\t3\tGas\n4\tFarming\n%\n"
    "öl*\t2\ncrude oil\t2\nno\t3\nwheat\t4\npower\t1\n",
}


def read(tmp_path, name, content, category=None, encoding="utf-8"):
    (tmp_path / name).write_text(content, encoding, newline="\r\n")
    return ds.read_keywords(tmp_path / name, category)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252"])
@pytest.mark.parametrize(
    "name", ["a.yml", "a.ykd", *(pytest.param(n, marks=pytest.mark.r) for n in ("a.cat", "a.dic"))]
)
def test_a_category_comes_with_all_that_is_below_it(tmp_path, name, encoding):
    def words(category):
        return set(read(tmp_path, name, NESTED[name], category, encoding))

    assert words("oil") == words("energy.OIL") == {"öl*", "crude oil"}
    assert words("energy") == {"öl*", "crude oil", "no", "power"}
    assert words(["gas", "farming"]) == {"no", "wheat"}
    assert len(words(None)) == 5


@pytest.mark.r
def test_a_dictionarys_entries_are_never_operators(tmp_path):
    content = "+mood#FF0000\n :)\n rock and roll\n not\n+other\n oil\n"
    keywords = ds.Keywords(read(tmp_path, "a.lc3", content, "mood"))
    texts = ["Fine :)", "Rock and roll", "Not so", "Roll and rock", "Oil"]
    assert keywords.predict(texts).tolist() == [True, True, True, False, False]


@pytest.mark.parametrize(
    ("content", "found"),
    [
        ("# Energy\n\ncrude oil \n#opec\n", [True, False, True, False]),
        ("gas, #opec\noil AND NOT palm", [True, False, True, True]),
        ("(oil OR\n gas)\nAND NOT palm", [True, False, False, True]),
    ],
)
def test_a_text_file_is_a_list_or_one_query(tmp_path, content, found):
    keywords = ds.Keywords(read(tmp_path, "a.txt", content, encoding="utf-16"))
    assert keywords.predict(["Crude oil", "Palm oil", "#OPEC", "Gas"]).tolist() == found


@pytest.mark.parametrize(
    ("name", "content", "category", "message"),
    [
        ("a.yml", NESTED["a.yml"], "coal", 'no category "coal". There are: Energy, Energy.Oil'),
        ("a.yml", "a: {x: [b]}\nc: {x: [d]}", "x", "several categories .*: a.x, c.x"),
        ("a.yml", "a:\n  - *oil", None, "line 2: broken YAML .* quotation marks"),
        ("a.yml", "a:\n  - gas\n  - #oil", None, "takes #oil for a comment"),
        ("a.yml", "a: &a [*a]", None, "holds no keywords"),
        ("a.txt", 'oil\n"palm', None, "a.txt: The query is malformed"),
        ("a.txt", "oil\ngas\nNOT palm", None, "a.txt: The query is malformed"),
        ("a.ykd", "<dictionary>", None, "not readable XML"),
        ("a.pdf", "oil", None, "Cannot read keywords from a.pdf"),
        pytest.param("a.dic", "oil", None, "quanteda cannot read a.dic", marks=pytest.mark.r),
    ],
)
def test_bad_keyword_files_name_the_cause(tmp_path, name, content, category, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, name, content, category)


@pytest.mark.r
def test_real_dictionaries(data):
    folder = data / "exports" / "dictionaries"
    for suffix in ("cat", "dic", "lc3", "ykd", "yml"):
        assert len(ds.read_keywords(folder / f"mary.{suffix}")) == 5
        assert ds.read_keywords(folder / f"mary.{suffix}", "another category") == ["had", "mary"]
    for name in ("liwc_extracodes.dic", "liwc_hierarchical.dic"):
        words = {"kin", "kinda", "light", "like", "likeab*", "liked"}  # "kind" has a condition
        assert set(ds.read_keywords(folder / name)) == words
    entries = re.findall(r"\t(\S.*) \(1\)", (folder / "laver-garry.cat").read_text("utf-8"))
    words = {entry.lower().replace("_", " ") for entry in entries}
    assert set(ds.read_keywords(folder / "laver-garry.cat")) == words
