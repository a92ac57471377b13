"""Which database a text file, web page or Word document comes from, told by its content."""

import re
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import pandas as pd

from docsieve.corpus.files import File, file_names
from docsieve.corpus.formats import (
    bibtex,
    factiva,
    nexis,
    nexis_classic,
    ovid,
    proquest,
    pubmed,
    ris,
    scopus,
    social,
    web_of_science,
)
from docsieve.corpus.formats.json_records import read_json
from docsieve.corpus.formats.paragraphs import PAGES, paragraphs
from docsieve.errors import InputError, listing
from docsieve.progress import say

Parser: TypeAlias = Callable[[File], pd.DataFrame]


class _Export(NamedTuple):
    mark: re.Pattern[str]  # occurs once in each record
    read: Parser | None
    holds: str
    instead: str  # the format to download, where this one cannot be read
    confirm: Callable[[File], bool] = bool  # where prose may have the mark too


_SUMMARY = re.compile(r"^\d+: .{1,600}?\sPMID:\s\d+[.;]", re.M | re.S)
_PROQUEST = re.compile(r"^(?:ProQuest.Dokument.ID|ID .{0,20}ProQuest) ?:", re.M)
_LAID_OUT = (
    _Export(nexis_classic.MARK, nexis_classic.read_nexis_classic, "Nexis articles", "DOCX"),
    _Export(nexis.MARK, nexis.read_nexis, "Nexis articles", "DOCX", nexis.is_nexis),
    _Export(factiva.MARK, factiva.read_factiva, "Factiva articles", "HTML"),
    _Export(proquest.MARK, proquest.read_proquest, "ProQuest documents", "text"),
    _Export(_PROQUEST, None, "ProQuest documents", "text, with ProQuest set to English"),
    _Export(scopus.MARK, scopus.read_scopus, "Scopus references", "CSV"),
    _Export(web_of_science.PAGE_MARK, web_of_science.read_printable, "references", "plain text"),
)
_ABSTRACTS = _Export(
    pubmed.ABSTRACTS_MARK, pubmed.read_pubmed_abstracts, "references", "RIS", pubmed.is_abstracts
)
# Only a text file is taken for these: a web page or an article may well quote a reference.
_PLAIN = (
    _Export(ovid.MARK, ovid.read_ovid, "references", "RIS"),
    _Export(ris.MARK, ris.read_ris, "references", "RIS"),
    _Export(pubmed.MARK, pubmed.read_pubmed, "references", "RIS"),
    _Export(web_of_science.TABS_MARK, web_of_science.read_tabs, "references", "RIS"),
    _Export(bibtex.MARK, bibtex.read_bibtex, "references", "RIS", bibtex.is_bibtex),
    _Export(re.compile(r'\A\[?\s{0,20}\{\s{0,20}"[^"]+" ?:'), read_json, "records", "JSON"),
    _ABSTRACTS,
    _Export(_SUMMARY, None, "PubMed's summaries, which have no abstracts", '"PubMed"'),
    _Export(re.compile(r"^(?:%0|RT) [A-Z].*\n(?:%.|[A-Z]\w) ", re.M), None, "references", "RIS"),
)
_EUROPRESSE = _Export(re.compile(r"news·\d{8}·\S+"), None, "Europresse articles", "a file each")
_OPENING = 2_000_000  # characters, within which a first record ends
# How a field may start: with a name and a colon, with a tag, or with a name on a line of its own.
_LABELS = (
    re.compile(r"^([^\W\d][\w /-]{1,30}:)\s", re.M),
    re.compile(r"^([A-Z][A-Z0-9]{1,3}|[%#][A-Z0-9]|<\w{1,30}>)(?:\s|(?<=>))", re.M),
    re.compile(r"^(\[?[^\W\d][\w /-]{1,30}\]?)$", re.M),
)


def export_parser(file: File) -> Parser | None:
    """The parser for a file of records, or None for a document. A PDF is never one of records."""
    if file.suffix == ".pdf":
        return None
    if file.suffix in PAGES and social.TELEGRAM_MARK.search(file.text):
        return social.read_telegram_page
    export = _export(file)
    if export and not export.read:
        raise _download_again(file, export)
    return export.read if export else None


def is_one_article(file: File) -> bool:
    """Whether a text file is an export of a single article, which may as well be a document."""
    export = _export(file) if file.suffix == ".txt" else None
    if not export or export not in (*_LAID_OUT, _ABSTRACTS):
        return False
    return len(export.mark.findall(_opening(file))) == 1


def _export(file: File) -> _Export | None:
    text = _opening(file)
    exports = (*_PLAIN, *_LAID_OUT) if file.suffix == ".txt" else _LAID_OUT
    return next((one for one in exports if one.mark.search(text) and one.confirm(file)), None)


def check_not_records(files: list[File]) -> None:
    """Before files are taken for plain prose: refuse a known export, and point out likely ones."""
    likely = {}
    for file in files:
        text = _opening(file)
        for export in _LAID_OUT:
            if len(export.mark.findall(text)) > 1:
                raise _download_again(file, export)
        if len(set(_EUROPRESSE.mark.findall(text))) > 1:
            raise _download_again(file, _EUROPRESSE)
        if labels := next(filter(None, (_recurring(form.findall(text)) for form in _LABELS)), None):
            likely[file.name] = labels
    if likely:
        labels = [f'"{label}"' for label in next(iter(likely.values()))]
        say(
            f"{file_names(likely)} may hold several records, since {listing(labels, 3)} come again "
            "and again. Their layout is unknown. For a document each, export them as CSV or RIS."
        )


def _recurring(labels: list[str]) -> list[str]:
    """Three or more labels, such as "Title:", that start lines equally often and in one order."""
    counts = Counter(labels)
    for count, n_labels in Counter(counts.values()).most_common(3):
        alike = [label for label in labels if counts[label] == count]
        if count > 1 and n_labels > 2 and alike == alike[:n_labels] * count:
            return alike[:n_labels]
    return []


def _opening(file: File) -> str:
    if file.suffix == ".txt":
        text = file.text[:_OPENING].replace("\ufeff", "")
    else:
        text = "\n".join(paragraphs(file))[:_OPENING]
    return "\n".join(line.rstrip(" ") for line in text.replace("\xa0", " ").split("\n"))


def _download_again(file: File, export: _Export) -> InputError:
    return InputError(
        f"{file.name} holds {export.holds}, in a form that cannot be taken apart. "
        f"Download them as {export.instead}."
    )
