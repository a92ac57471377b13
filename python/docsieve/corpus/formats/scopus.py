"""Scopus's plain text. Its CSV, RIS and BibTeX need no parser of their own.

A reference has its authors, its title, a line such as ``(2021) Water, 68 (2)``, and then
``NAME: value`` lines, of which ``SOURCE: Scopus`` is the last.
"""

import re

import pandas as pd

from docsieve.corpus.files import File
from docsieve.corpus.formats.news import as_columns
from docsieve.corpus.formats.paragraphs import paragraphs
from docsieve.corpus.formats.references import reference_table

MARK = re.compile(r"^SOURCE: Scopus$", re.M)

_CITATION = re.compile(r"\((\d{4})\) ([^,]*)")
_FIELD = re.compile(r"([A-Z][A-Z /]{1,40}): ?(.*)")
_ABOVE = re.compile(r"Scopus$|(?:EXPORT DATE|EID|AUTHOR FULL NAMES):|[\d; ]+$")


def read_scopus(file: File) -> pd.DataFrame:
    """A row per reference."""
    records = MARK.split("\n".join(paragraphs(file)))
    references = (_reference(record.strip().split("\n")) for record in records)
    return reference_table(list(filter(None, references)), file)


def _reference(lines: list[str]) -> dict[str, str]:
    cited = ((n, found) for n, found in enumerate(map(_CITATION.match, lines)) if n and found)
    at, citation = next(cited, (0, None))
    if not citation:
        return {}
    fields = as_columns((f[1], f[2]) for f in map(_FIELD.match, lines[at + 1 :]) if f)
    authors = [line for line in lines[: at - 1] if not _ABOVE.match(line)]
    own = {"title": lines[at - 1], "authors": "".join(authors[-1:])}
    return fields | own | {"year": citation[1], "journal": citation[2]}
