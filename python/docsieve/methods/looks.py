"""How the methods of a comparison are shown, which a figure can read without loading them.

The colours are Okabe and Ito's, safe for the colour-blind.
"""

from typing import NamedTuple

GREY = "#8c8c8c"


class Looks(NamedTuple):
    """The attributes of a `Retriever` that say how it is shown."""

    title: str
    summary: str
    colour: str = GREY
    passive_colour: str = ""

    def learning(self, way: str) -> tuple[str, str, str]:
        """The title, summary and colour when it learns in this way."""
        passive = way == "passive" and self.passive_colour
        return self.title, self.summary, passive or self.colour


LOOKS = {
    "keywords": Looks("Keyword lists", "Lists drawn from the terms that best predict the labels"),
    "expansion": Looks("Expanded lists", "Keyword lists with similar words added", "#E69F00"),
    "topics": Looks(
        "Topic rules", "Documents with enough of a few topics of a topic model", "#CC79A7"
    ),
    "svm": Looks("SVM", "A word-based classifier", "#0072B2", "#56B4E9"),
    "bert": Looks("BERT", "A language model", "#D55E00", "#B8A600"),
    "hybrid": Looks(
        "Hybrid", "Words, meaning and your keywords; you label what it asks for", "#009E73"
    ),
}
