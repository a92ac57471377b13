"""Keywords from a text file, from YAML, or from a content-analysis dictionary."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TypeAlias
from xml.etree import ElementTree

import yaml

from docsieve.corpus.columns import column_key
from docsieve.corpus.corpus import as_names
from docsieve.corpus.files import File, as_paths, encoding_note, load
from docsieve.errors import InputError, MissingDependencyError, QueryError, RError, counted, listing
from docsieve.methods.query import literal, parse, separate_lines
from docsieve.progress import say
from docsieve.rbridge import session
from docsieve.scratch import scratch_folder

# Each keyword, after the categories that it is in, outermost first.
_Entries: TypeAlias = Iterator[tuple[tuple[str, ...], str]]

_COMMENT = re.compile(r"#+(\s|$)")  # "#oil" is a hashtag
_BARE_HASHTAG = re.compile(r"^[ ]*- +(#\w+) *$", re.M)


def read_keywords(
    path: str | Path, category: str | Sequence[str] | None = None, *, encoding: str | None = None
) -> list[str]:
    """Read a list that fits any ``keywords=``.

    Parameters
    ----------
    path
        A text file with a keyword or query on each line; YAML; or a LIWC, WordStat, Yoshikoder or
        Lexicoder dictionary.
    category
        One or several to take, each with all that is below it; by default all. ``economy.state`` is
        the category ``state`` within ``economy``.
    encoding
        As in `read_corpus`.

    Returns
    -------
    list of str
        The keywords and queries, in docsieve's syntax.

    Examples
    --------
    >>> _ = Path("words.txt").write_text("flood*\\nlevee")
    >>> read_keywords("words.txt")
    ['flood*', 'levee']
    """
    found = as_paths([path])[0]
    if found.suffix.lower() not in _READERS:
        raise InputError(
            f"Cannot read keywords from {found.name}. Put one on each line of a .txt file, or use "
            f"one of: {' '.join(KEYWORD_SUFFIXES[1:])}"
        )
    file = load(found, found.name)
    file.encoding = encoding
    entries = [(within, word.strip()) for within, word in _READERS[file.suffix](file)]
    if not (entries := [(within, word) for within, word in entries if word]):
        raise InputError(f"{file.name} holds no keywords. Check that it is the right file.")
    if names := as_names(category):
        entries = [entry for name in names for entry in _in_category(entries, name, file.name)]
    keywords = list(dict.fromkeys(unicodedata.normalize("NFC", word) for _, word in entries))
    for keyword in keywords:
        try:
            parse([keyword])
        except QueryError as error:
            raise QueryError(f"{file.name}: {error}", error.position) from None
    categories = names or list(dict.fromkeys(within[0] for within, _ in entries if within))
    of = f", under {listing(categories)}" if categories else ""
    if note := encoding_note([file]):
        say(note)
    say(f"Read {file.name}: {counted(len(keywords), 'keyword')}{of}.")
    return keywords


def _in_category(entries: list[tuple[tuple[str, ...], str]], name: str, source: str) -> _Entries:
    """The entries below the category of this full name, or else of this last part of a name."""
    paths = dict.fromkeys(w[:depth] for w, _ in entries for depth in range(1, len(w) + 1))
    key = column_key(name)
    matches = [path for path in paths if column_key(".".join(path)) == key] or [
        path for path in paths if column_key(".".join(path)).endswith(f".{key}")
    ]
    if len(matches) != 1:
        names = listing(map(".".join, matches or paths), 40) or "none"
        problem = "several categories called" if matches else "no category"
        raise InputError(
            f'{source} has {problem} "{name}". There are: {names}.', "Name one with {category=}."
        )
    return ((within, word) for within, word in entries if within[: len(matches[0])] == matches[0])


def _lines(file: File) -> _Entries:
    lines = (line.strip().lstrip("\ufeff") for line in file.text.split("\n"))
    keywords = separate_lines(line for line in lines if not _COMMENT.match(line))
    return (((), keyword.replace("\t", ", ")) for keyword in keywords)


def _yaml(file: File) -> _Entries:
    """From the nodes, not the values, so that ``no`` stays a word and a repeated key counts."""
    seen: set[tuple[int, tuple[str, ...]]] = set()

    def below(node: yaml.Node | None, within: tuple[str, ...]) -> _Entries:
        if isinstance(node, yaml.ScalarNode):
            yield within, node.value
        elif node is not None and (id(node), within[:1]) not in seen:  # an alias may be circular
            seen.add((id(node), within[:1]))
            for item in node.value:
                if isinstance(node, yaml.MappingNode):
                    yield from below(item[1], (*within, str(item[0].value)))
                else:
                    yield from below(item, within)

    if hashtag := _BARE_HASHTAG.search(file.text):
        raise InputError(
            f"{file.name}: YAML takes {hashtag[1]} for a comment. Put it in quotation marks."
        )
    try:
        for document in yaml.compose_all(file.text, yaml.BaseLoader):
            yield from below(document, ())
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        raise InputError(
            f"{file.name}{f', line {mark.line + 1}' if mark else ''}: broken YAML "
            f"({getattr(error, 'problem', error)}). Indent with spaces, and put keywords that "
            "start with *, # or @ in quotation marks."
        ) from error


def _yoshikoder(file: File) -> _Entries:
    """quanteda drops the patterns that stand beside subcategories, and mixes up sibling ones."""

    def below(node: ElementTree.Element, within: tuple[str, ...]) -> _Entries:
        for child in node:
            if child.tag == "pnode":
                yield within, literal(child.get("name", ""))
            else:
                yield from below(child, (*within, child.get("name", "")))

    with file.read_as("XML", ElementTree.ParseError, RecursionError):
        yield from below(ElementTree.fromstring(file.text.lstrip()), ())


def _through_quanteda(file: File) -> _Entries:
    # An empty line would shift the levels of LIWC's categories.
    lines = [line for line in file.text.split("\n") if line.strip()]
    notes: list[str] = []
    with scratch_folder() as folder:
        copy = folder / f"dictionary{file.suffix}"
        copy.write_text("\n".join(lines) + "\n", "utf-8")
        try:
            session.require("quanteda")
            read = session.call("read_dictionary", notes.append, path=str(copy))
        except MissingDependencyError as error:
            raise MissingDependencyError(
                f"Reading {file.name} needs R, rpy2 and quanteda.",
                "{doctor()} says which is missing. Keywords in a text file or in YAML need none.",
            ) from error
        except RError as error:
            raise InputError(
                f"quanteda cannot read {file.name}. Check that it is a dictionary of the kind "
                f"that its ending says. {error}"
            ) from error
    for note in "".join(notes).splitlines():
        if "empty key" not in note:
            say(f"{file.name}: {note.removeprefix('note: ')}")
    for path, word in zip(read["categories"], read["words"], strict=True):
        within = tuple(filter(None, path.split("\n")))
        if file.suffix == ".lc3":
            within = tuple(name.removeprefix("+").partition("#")[0] for name in within)
        # WordStat writes a phrase with underscores.
        yield within, literal(word.replace("_", " ") if file.suffix == ".cat" else word)


_READERS: dict[str, Callable[[File], _Entries]] = {
    ".txt": _lines,
    **dict.fromkeys([".yml", ".yaml"], _yaml),
    **dict.fromkeys([".ykd", ".lcd"], _yoshikoder),
    **dict.fromkeys([".dic", ".cat", ".lc3"], _through_quanteda),
}
KEYWORD_SUFFIXES = tuple(_READERS)
