"""MkDocs hook: formulas become MathML, which browsers show without a script or a web font."""

import re
from html import unescape

from latex2mathml.converter import convert

# What the extension arithmatex makes of $...$ and of $$...$$.
FORMULA = re.compile(r'<(span|div) class="arithmatex">\\[(\[](.*?)\\[)\]]</\1>', re.S)


def on_page_content(html: str, **_: object) -> str:
    return FORMULA.sub(_mathml, html)


def _mathml(formula: re.Match[str]) -> str:
    tag, latex = formula.groups()
    return convert(unescape(latex), display="block" if tag == "div" else "inline")
