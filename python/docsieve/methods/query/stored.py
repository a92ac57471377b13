"""A study's keywords as a query. The study opens even if the parser refuses them."""

from collections.abc import Sequence

from docsieve.errors import QueryError
from docsieve.methods.query.keyword_lists import parse
from docsieve.methods.query.tree import Query


def project_query(keywords: str | Sequence[str]) -> Query:
    """A project's own keywords as a query, or an error that says how to revise them."""
    try:
        return parse(keywords)
    except QueryError as error:
        cause = f"The project's keywords cannot be used as they are stored. {error}\n"
        remedy = "Change them with {revise()}; labels and frozen retrievals stay."
        raise QueryError(cause, error.position, remedy) from None


def usable_query(keywords: str | Sequence[str] | None) -> Query | None:
    """Stored keywords as a query, for work that can do without those that are refused."""
    try:
        return parse(keywords) if keywords else None
    except QueryError:
        return None
