"""A synthetic corpus of local news, for demonstrations and tests. No one wrote its texts.

It has the traits that make retrieval hard. Floods, the subject, are rare. Their obvious keywords
are ambiguous: shops have a flood of orders. And the wording differs by outlet: the coastal paper
seldom says "flood", so a keyword list under-represents it.
"""

import numpy as np
import pandas as pd

_SIZE = 3000
_SEED = 20
_OUTLETS = ("city", "valley", "coast")
_FLOOD_WORDS = {
    "city": "flood flooding flood sewers underpass basements pumps",
    "valley": "flood levee flooding river riverbank crest sandbags",
    "coast": "surge inundation seawall tide breach submerged dike",
}
# Per subject: its share of the documents, its nouns and its verbs.
_SUBJECTS = {
    "floods": (
        0.05,
        "water rain rescuers boats shelter damage homes storm evacuation",
        "swamped rose overflowed soaked evacuated stranded",
    ),
    "weather": (
        0.11,
        "rain storm forecast wind sunshine frost clouds heat drizzle temperature snow tide",
        "cleared drifted cooled warmed rose lingered",
    ),
    "business": (
        0.18,
        "orders shops prices profits customers factory bank wages exports shares surge",
        "sold hired invested rose traded expanded",
    ),
    "council": (
        0.18,
        "budget mayor vote committee taxes election petition planning homes sewers ward permits",
        "approved debated rejected proposed delayed funded",
    ),
    "sport": (
        0.16,
        "match goal coach league striker stadium fans season boats regatta trophy referee",
        "won scored trained defeated lost cheered",
    ),
    "health": (
        0.12,
        "hospital nurses patients clinic vaccine doctors beds surgery virus pharmacy care shelter",
        "treated admitted recovered tested diagnosed swamped",
    ),
    "farming": (
        0.10,
        "harvest wheat cattle orchard tractor soil water river barley dairy drought pumps",
        "planted grazed ripened ploughed irrigated yielded",
    ),
    "arts": (
        0.10,
        "gallery concert theatre festival novel choir painter museum film audience poetry band",
        "performed exhibited premiered sang painted staged",
    ),
}
_ANY_SUBJECT = "residents officials town week morning plan report street people district"
_FIGURATIVE = (
    "A flood of {noun} followed.",
    "Letters about the {noun} kept flooding in.",
    "They met on Levee Road about the {noun}.",
)
_SENTENCES = (
    "The {a} {verb} after the {b} and the {c}.",
    "On Monday the {a} {verb} near the {b}, with {c} to follow.",
    "Some {a} and {b} {verb} before the {c}.",
    "It was the {a} that {verb}, not the {b} or the {c}.",
)


def generate() -> pd.DataFrame:
    """The same documents on every call: ``text``, ``topics``, ``outlet`` and ``year``."""
    # The legacy generator's stream is frozen, so the corpus is the same under every NumPy.
    random = np.random.RandomState(_SEED)
    subjects = list(_SUBJECTS)
    shares = [share for share, _, _ in _SUBJECTS.values()]
    rows = []
    for _ in range(_SIZE):
        outlet = _OUTLETS[random.randint(len(_OUTLETS))]
        main, aside = (subjects[i] for i in random.choice(len(subjects), 2, p=shares))
        text = " ".join(
            _sentence(main if place == 0 or random.rand() < 0.7 else aside, outlet, random)
            for place in range(random.randint(2, 7))
        )
        year = random.randint(2015, 2025)
        rows.append({"text": text, "topics": [main], "outlet": outlet, "year": year})
    return pd.DataFrame(rows)


def _sentence(subject: str, outlet: str, random: np.random.RandomState) -> str:
    def pick(options: list[str] | tuple[str, ...]) -> str:
        return options[random.randint(len(options))]

    _, nouns, verbs = _SUBJECTS[subject]
    if subject == "floods":
        nouns += " " + _FLOOD_WORDS[outlet if random.rand() < 0.9 else pick(_OUTLETS)]
    elif random.rand() < 0.005:
        return pick(_FIGURATIVE).format(noun=pick(nouns.split()))
    a, b, c = (pick((nouns if random.rand() < 0.7 else _ANY_SUBJECT).split()) for _ in range(3))
    return pick(_SENTENCES).format(a=a, b=b, c=c, verb=pick(verbs.split()))
