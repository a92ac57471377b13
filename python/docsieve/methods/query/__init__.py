"""The keyword query language, which takes the search strings of the usual databases.

`lexer` and `parser` turn text into a `tree`, by the rules in `vendors`; `keyword_lists` reads lists
and lines; `matching` runs a tree on an index; `checking` tells the user what was understood; and
`stored` reads the queries that studies hold, which `editing` keeps in their authors' words.
"""

from docsieve.methods.query.keyword_lists import literal, parse, separate_lines
from docsieve.methods.query.matching import matches, matches_in, wanted_spans
from docsieve.methods.query.tree import (
    Or,
    Query,
    Term,
    any_word,
    replace_wanted,
    searches,
    show,
    wanted_terms,
    with_keywords,
)

__all__ = [
    "Or",
    "Query",
    "Term",
    "any_word",
    "literal",
    "matches",
    "matches_in",
    "parse",
    "replace_wanted",
    "searches",
    "separate_lines",
    "show",
    "wanted_spans",
    "wanted_terms",
    "with_keywords",
]
