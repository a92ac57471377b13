"""MkDocs hook: a block of Python with a block of R straight after it becomes a pair of tabs."""

import re
from textwrap import indent

PAIR = re.compile(r"^(```python\n(?:(?!```).)*```\n)\n(```r\n(?:(?!```).)*```\n)", re.M | re.S)


def on_page_markdown(markdown: str, **_: object) -> str:
    return PAIR.sub(_tabs, markdown)


def _tabs(pair: re.Match[str]) -> str:
    python, r = (indent(block, "    ") for block in pair.groups())
    return f'=== "Python"\n\n{python}\n=== "R"\n\n{r}'
