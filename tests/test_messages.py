import json
import pickle
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import docsieve as ds
from docsieve.cli.syntax import ShellSyntax
from docsieve.errors import InputError, QueryError
from docsieve.messages import Message, Syntax, worded_in
from docsieve.progress import Watcher, say, watched
from docsieve.rhost.syntax import RSyntax
from docsieve.rhost.values import to_r

SHELL = ShellSyntax(["CORPUS", "--text", "--overwrite", "--seed", "--keep-texts", "--set"])
NO_AUDIT = Message("There is no audit.", "Use {draw_audit()}.", kind="no_audit")


@pytest.fixture
def app_syntax(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / "app")
    from widgets.syntax import AppSyntax

    return AppSyntax()


@pytest.mark.parametrize(
    ("remedy", "python", "shell", "r", "app"),
    [
        ("{text=}", "text=", "--text", "`text`", "“Text”"),
        ("{corpus=}", "corpus=", "CORPUS", "`x`", "“Corpus”"),
        ("{random_state=}", "random_state=", "--seed", "`seed`", "“Random state”"),
        ("{folds={n}}", "folds=3", "--set folds=3", "folds = 3", "“Folds” set to 3"),
        ("{k=[2, 3]}", "k=[2, 3]", "--set k=2,3", "k = c(2, 3)", "“K” set to [2, 3]"),
        ('{text="a b"}', 'text="a b"', "--text 'a b'", 'text = "a b"', '“Text” set to "a b"'),
        (
            "{overwrite=True}",
            *("overwrite=True", "--overwrite", "overwrite = TRUE", "“Overwrite” set to on"),
        ),
        (
            "{keep_texts=False}",
            *("keep_texts=False", "--no-keep-texts", "keep_texts = FALSE"),
            "“Keep texts” set to off",
        ),
        (
            "{draw_audit()}",
            *("draw_audit()", "docsieve audit --draw", "sieve_draw_audit()", "the Audit page"),
        ),
        ("{compare()}", "compare()", "docsieve compare", "sieve_compare()", "docsieve compare"),
        ("{{{n:.1f}}}", *["{3.0}"] * 4),
    ],
)
def test_each_front_end_has_its_own_words(app_syntax, remedy, python, shell, r, app):
    message = Message("", remedy, n=3)
    assert message == python
    assert [message.worded(syntax) for syntax in (SHELL, RSyntax(), app_syntax)] == [shell, r, app]


@pytest.mark.parametrize(
    ("argument", "words"),
    [("description", "the Codebook page “Definition”"), ("keywords", "the Query page “Keywords”")],
)
def test_the_app_revises_on_two_pages(app_syntax, argument, words):
    from widgets.syntax import syntax_for

    message = Message("", f"{{revise()}} {{{argument}=}}")
    assert message.worded(syntax_for(message)) == words


def test_python_names_a_subject_by_indexing():
    message = Message("Which?", "Use {subject=} or {subject={name!r}}.", name="oil")
    assert message == """Which? Use project["NAME"] or project['oil']."""
    assert message.worded(ShellSyntax()) == "Which? Use --subject or --subject oil."


@given(st.lists(st.sampled_from(["{", "}", "text=", "{text=}", "{x}", "True", "audit()", " a"])))
def test_the_users_text_is_never_rewritten(pieces):
    text = "".join(pieces)
    for syntax in (Syntax(), SHELL, RSyntax()):
        assert Message(f"<{text}>", "<{x}>", x=text).worded(syntax) == f"<{text}> <{text}>"


def test_an_error_has_a_kind_fields_and_a_remedy():
    with pytest.raises(InputError) as caught:
        ds.Corpus.from_pandas(pd.DataFrame({"body": ["a"]}), text="txt")
    error = caught.value
    assert (error.kind, error.remedy) == ("no_column", "Name one with text=.")
    assert error.fields == {"column": "txt", "columns": ["body"]}
    plain = InputError("any {text}")
    assert (str(plain), plain.kind, plain.fields) == ("any {text}", "InputError", {})


@pytest.mark.parametrize(
    "error",
    [
        InputError("is {odd}.", "Use {n={most}}.", kind="odd", argument="random_state", most=2),
        InputError(NO_AUDIT),
        QueryError("A bracket is open.", 4),
    ],
)
def test_errors_pickle_whole(error):
    copy = pickle.loads(pickle.dumps(error))
    assert (type(copy), vars(copy), str(copy)) == (type(error), vars(error), str(error))
    assert copy.message.worded(RSyntax()) == error.message.worded(RSyntax())


def test_a_message_is_plain_text_to_other_libraries(tmp_path):
    assert json.loads(json.dumps([NO_AUDIT])) == ["There is no audit. Use draw_audit()."]
    pd.DataFrame({"note": [NO_AUDIT]}).to_parquet(tmp_path / "notes.parquet")
    assert pd.read_parquet(tmp_path / "notes.parquet")["note"].tolist() == [NO_AUDIT]
    with worded_in(RSyntax()):
        [note] = to_r({"notes": [NO_AUDIT]})["notes"]
    assert (type(note), note) == (str, "There is no audit. Use sieve_draw_audit().")


def test_notes_and_errors_follow_the_syntax_in_force(capsys):
    error = InputError("It failed.", "{reason}", reason=NO_AUDIT)
    with worded_in(SHELL):
        say(NO_AUDIT)
        assert str(error) == "It failed. There is no audit. Use docsieve audit --draw."
    assert capsys.readouterr().err == "There is no audit. Use docsieve audit --draw.\n"
    assert str(error).endswith("Use draw_audit().")
    with watched(watcher := Watcher()):
        say(NO_AUDIT)
    assert watcher.notes[0].kind == "no_audit"
