"""The paragraphs of a text file, a web page, or a Word, RTF or PDF document."""

import re
import threading
from collections.abc import Iterator
from typing import Any

from docsieve.corpus.files import File, check_zip
from docsieve.errors import InputError
from docsieve.progress import say

SECTION_BREAK = "\f"  # stands among the paragraphs of a Word document
PAGES = (".html", ".htm")

_BLOCKS = {
    *("address", "article", "aside", "blockquote", "center", "dd", "div", "dt", "figcaption"),
    *("footer", "h1", "h2", "h3", "h4", "h5", "h6", "header", "hr", "li", "nav", "p", "pre"),
    *("section", "table", "tr"),
}
_UNSEEN = ("script", "style", "noscript", "template", "title")
_LINK_TARGET = re.compile(r'\("(?:https?|mailto):[^"\s]*"[^()]{0,80}\)')  # as striprtf adds it
_pdfium = threading.Lock()  # PDFium must not run on two threads at once


def paragraphs(file: File) -> list[str]:
    """Those that have text, without the space around them."""
    if file.paragraphs is None:
        file.paragraphs = list(filter(None, _EXTRACTORS.get(file.suffix, _of_text)(file)))
    return file.paragraphs


def unwrapped(text: str) -> str:
    """A paragraph on one line."""
    return " ".join(text.split())


def parse_page(file: File) -> Any:
    """A web page's elements, less those that a browser does not show."""
    from lxml import etree, html

    parser = html.HTMLParser(encoding="utf-8", remove_comments=True, huge_tree=True)
    page = etree.fromstring(file.text.encode(), parser)
    if fatal := parser.error_log.filter_from_fatals():
        raise InputError(
            f"{file.name}, line {fatal[0].line}: the page cannot be read beyond here "
            f"({fatal[0].message.strip()}). Save it again from a browser."
        )
    if page is None:
        return html.Element("html")
    etree.strip_elements(page, *_UNSEEN, with_tail=False)
    return page


def without_markup(fragment: str) -> str:
    """A piece of HTML as a browser shows it."""
    return "\n\n".join(_of_page(File("A text in HTML", fragment.encode(), "utf-8")))


def paragraphs_in(element: Any) -> list[str]:
    """An element's blocks of text, with its line breaks, and with tabs between cells."""
    from lxml import etree

    blocks: list[list[str]] = [[]]
    preformatted = 0
    for event, inner in etree.iterwalk(element, events=("start", "end", "pi")):
        starts = event == "start"
        if inner.tag in _BLOCKS:
            blocks.append([])
        if inner.tag == "pre":
            preformatted += 1 if starts else -1
        if starts:
            blocks[-1].append({"br": "\n", "td": "\t", "th": "\t"}.get(inner.tag, ""))
        if text := inner.text if starts else inner is not element and inner.tail:
            blocks[-1].append(text if preformatted else re.sub(r"\s+", " ", text))
    texts = (re.sub(" +", " ", "".join(block)).strip() for block in blocks)
    return [re.sub(r" ?([\n\t]) ?", r"\1", text) for text in texts if text]


def _of_page(file: File) -> list[str]:
    return paragraphs_in(parse_page(file))


def _of_text(file: File) -> list[str]:
    text = file.text.replace("\ufeff", "").replace("\xa0", " ")
    lines = (line.rstrip() for line in text.split("\n"))
    return [block.strip() for block in "\n".join(lines).split("\n\n")]


def _of_word(file: File) -> Iterator[str]:
    import docx
    from docx.table import Table

    check_zip(file)
    with file.read_as("DOCX", Exception) as data:  # the errors of zipfile, lxml and python-docx
        blocks: list[Any] = list(docx.Document(data).iter_inner_content())
        for block in blocks:
            if isinstance(block, Table):
                rows = ("\t".join(cell.text for cell in row.cells) for row in block.rows)
                yield "\n".join(rows).strip()
            else:
                yield block.text.strip()
            if block._element.find("{*}pPr/{*}sectPr") is not None:
                yield SECTION_BREAK


def _of_rtf(file: File) -> list[str]:
    from striprtf.striprtf import rtf_to_text

    with file.read_as("RTF", ValueError, LookupError, TypeError, OverflowError):
        if not file.data.lstrip().startswith(b"{\\rtf"):
            raise ValueError("it does not start as RTF does")
        # Binary pictures are skipped by their length, so each byte must then be one character.
        text = rtf_to_text(file.data.decode("latin-1") if b"\\bin" in file.data else file.text)
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # emoji are pairs
    lines = _LINK_TARGET.sub("", text).replace("\xa0", " ").split("\n")
    return [line.strip().strip("|").strip() for line in lines]  # striprtf ends a cell with a bar


def _of_pdf(file: File) -> list[str]:
    """Each page is a paragraph, since a PDF file marks none."""
    import pypdfium2 as pdfium

    with _pdfium, file.read_as("PDF", pdfium.PdfiumError), pdfium.PdfDocument(file.data) as pdf:
        pages = [page.get_textpage().get_text_bounded().strip() for page in pdf]
    if 0 < (filled := sum(map(bool, pages))) <= len(pages) / 2:
        say(f"{file.name} has text on only {filled} of {len(pages)} pages; the rest may be scans.")
    # PDFium joins a word that is hyphenated over two lines, and marks the place.
    return [re.sub("[\x02\ufffe\r]", "", page) for page in pages]


_EXTRACTORS: dict[str, Any] = {
    **dict.fromkeys(PAGES, _of_page),
    ".docx": _of_word,
    ".rtf": _of_rtf,
    ".pdf": _of_pdf,
}
