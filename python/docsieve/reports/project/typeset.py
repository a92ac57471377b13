"""A table for a paper, in Word or LaTeX. Whatever its cells hold stays text."""

import hashlib
import zipfile
from pathlib import Path
from typing import Any, NamedTuple

import docx
import pandas as pd
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.opc.exceptions import OpcError
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Pt

from docsieve.corpus.replacing import replacing
from docsieve.messages import harmless

_STAMP = "docsieve table "  # then a digest, by which a file that someone has edited is left alone
_LATEX = str.maketrans(
    {
        **{sign: f"\\{sign}" for sign in "&%$#_{}"},
        **{sign: f"{{{sign}}}" for sign in "[]*"},  # after \\, these would be its options
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\ensuremath{<}",
        ">": r"\ensuremath{>}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        '"': "''",
        "–": "--",
    }
)
_TO_FIT = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"
_MOST_ON_A_PAGE = 40  # rows


class PaperTable(NamedTuple):
    """The ``cells`` of a table, of which the first ``n_names`` columns say what a row is."""

    caption: str
    cells: pd.DataFrame
    n_names: int
    note: str

    def rows(self) -> list[list[str]]:
        """The header and the rows, as text."""
        cells = self.cells.astype("string").fillna("")
        return [list(map(_one_line, row)) for row in [cells.columns, *cells.to_numpy()]]


def _one_line(text: object) -> str:
    return harmless(" ".join(str(text).split()))


def _stamp(content: str) -> str:
    return _STAMP + hashlib.sha256(content.encode()).hexdigest()


def write_latex(table: PaperTable, path: Path) -> None:
    """For ``\\input``. It needs the package graphicx, or if it is long, longtable."""

    def escaped(text: str) -> str:
        return "".join(
            "-{}" if letter == following == "-" else letter.translate(_LATEX)
            for letter, following in zip(text, f"{text} "[1:], strict=True)
        )

    header, *rows = (" & ".join(map(escaped, row)) + r" \\" for row in table.rows())
    columns = "l" * table.n_names + "r" * (table.cells.shape[1] - table.n_names)
    caption = rf"\caption{{{escaped(_one_line(table.caption))}}}"
    note = rf"{{\footnotesize\raggedright {escaped(_one_line(table.note))}\par}}"
    head, body = [r"\hline", header, r"\hline"], [*rows, r"\hline"]
    if len(rows) > _MOST_ON_A_PAGE:
        start = [r"% Needs \usepackage{longtable}", rf"{{\small\begin{{longtable}}{{{columns}}}"]
        heads = [caption + r" \\", *head, r"\endfirsthead", *head, r"\endhead"]
        lines = [*start, *heads, *body, r"\end{longtable}}", note]
    else:
        start = [r"% Needs \usepackage{graphicx}", r"\begin{table}[htbp]", r"\centering\small"]
        tabular = [rf"\begin{{tabular}}{{{columns}}}", *head, *body, r"\end{tabular}%"]
        lines = [
            *start,
            caption,
            r"\smallskip",
            _TO_FIT,
            *tabular,
            r"}\par\smallskip",
            note,
            r"\end{table}",
        ]
    content = "\n".join(lines) + "\n"
    with replacing(path, _is_unedited_latex) as draft:
        draft.write_text(f"% {_stamp(content)}\n{content}", "utf-8")


def _is_unedited_latex(file: Path) -> bool:
    first, _, content = file.read_text("utf-8", errors="replace").partition("\n")
    return first == f"% {_stamp(content)}"


def write_word(table: PaperTable, path: Path) -> None:
    """A document with the one table, ruled as journals have it."""
    document, rows = docx.Document(), table.rows()
    style = document.styles["Normal"]
    style.font.size, style.paragraph_format.space_after = Pt(10), Pt(2)
    caption = document.add_paragraph()
    caption.add_run(_one_line(table.caption)).bold = True
    caption.paragraph_format.keep_with_next = True
    grid = document.add_table(0, len(rows[0]))
    lengths = [min(max(map(len, column)), 40) + 3 for column in zip(*rows, strict=True)]
    page = sum(column.width for column in grid.columns)
    for column, length in zip(grid.columns, lengths, strict=True):
        column.width = page * length // sum(lengths)
    for place, row in enumerate(rows):
        for column, (cell, text) in enumerate(zip(grid.add_row().cells, row, strict=True)):
            cell.text = text
            if column >= table.n_names:
                cell.paragraphs[0].alignment = WD_ALIGN_PARAGRAPH.RIGHT
            _rule(cell, ["top"] * (place == 0) + ["bottom"] * (place in (0, len(rows) - 1)))
    grid.rows[0]._tr.get_or_add_trPr().append(OxmlElement("w:tblHeader"))  # repeats on each page
    document.add_paragraph().add_run(_one_line(table.note)).font.size = Pt(9)
    about = document.core_properties
    about.author, about.comments, about.identifier = "", "", _stamp(document.element.xml)
    with replacing(path, _is_unedited_word) as draft:
        document.save(str(draft))


def _rule(cell: Any, sides: list[str]) -> None:
    borders = OxmlElement("w:tcBorders")
    for side in sides:
        borders.append(OxmlElement(f"w:{side}", {qn("w:val"): "single", qn("w:sz"): "6"}))
    cell._tc.get_or_add_tcPr().extend([borders] if sides else [])


def _is_unedited_word(file: Path) -> bool:
    try:
        document = docx.Document(str(file))
    except (OpcError, KeyError, SyntaxError, ValueError, zipfile.BadZipFile):
        return False
    return document.core_properties.identifier == _stamp(document.element.xml)
