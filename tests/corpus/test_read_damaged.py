"""However an export is damaged, reading it ends in a corpus or in an error for the user."""

import random
from contextlib import suppress

import pytest
import test_read_news as news
import test_read_references as references
import test_read_social as social
from saving import FORMS, as_pdf, as_rtf
from test_read_documents import PAGE

import docsieve as ds
from docsieve.errors import InputError

UNI = ["Wet", "The Post", "(Blog)", "May 1, 2019", "Body", "It rose.", "End of Document"] * 2
SAMPLES = {
    **references.EXPORTS,
    **social.TELEGRAM,
    **{f"{name}.jsonl": social.as_lines(tweets) for name, tweets in social.TWEETS.items()},
    **{
        f"{name}.{ending}": FORMS[ending](lines)
        for name, lines in {"uni": UNI, "classic": news.CLASSIC, "proquest": news.PROQUEST}.items()
        for ending in ("txt", "html", "rtf")
    },
    "factiva.html": news.FACTIVA,
    "factiva.rtf": as_rtf(news.FACTIVA_LINES),
    "reddit.jsonl": social.as_lines(social.REDDIT),
    "quotes.csv": "id;text\n1;'It rose; it fell'\n2;'It''s dry'\n",
    "page.html": PAGE,
    "article.pdf": as_pdf(["It rose."], []),
}
PIECES = [
    *"\n\t\0\f {}[]\\\"'<>:@-0²ſİ",
    "\n\n",
    "null",
    "99",
    "\\u",
    "\\'",
    "<div>",
    "</p>",
    "ER  -",
]


def damaged(content, draw):
    """Cut short, or with stretches or lines dropped, moved or added."""
    data = content if isinstance(content, bytes) else content.encode()
    for _ in range(draw.randint(1, 4)):
        parts = data.splitlines(keepends=True) if draw.random() < 0.5 else list(zip(data))
        start, other = (draw.randint(0, len(parts)) for _ in range(2))
        end = start + draw.choice([0, 1, 1, 2, 5, len(parts)])
        piece = [draw.choice(PIECES).encode()]
        parts[start:end] = draw.choice([[], piece, parts[other : other + draw.randint(1, 9)]])
        data = b"".join(map(bytes, parts))
    return data


@pytest.mark.parametrize("name", SAMPLES)
def test_a_damaged_file_gives_a_corpus_or_a_clear_error(tmp_path, name):
    draw = random.Random(name)
    for _ in range(4):
        (tmp_path / name).write_bytes(damaged(SAMPLES[name], draw))
        with suppress(InputError):
            assert len(ds.read_corpus(tmp_path / name)) > 0
