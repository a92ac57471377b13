"""A fixed, colour-blind safe colour for each method (Okabe and Ito's palette)."""

GREY = "#8c8c8c"

_COLOURS = {
    "keywords": GREY,
    "expansion": "#E69F00",
    "topics": "#CC79A7",
    "svm-passive": "#56B4E9",
    "svm-active": "#0072B2",
    "bert-passive": "#B8A600",
    "bert-active": "#D55E00",
    "hybrid": "#009E73",
}


def colour(method: str) -> str:
    """The method's colour; grey for one that has none."""
    return _COLOURS.get(method, GREY)
