"""Queries against a naive reference, and words as a reader would match them."""

import random
import re
from itertools import product

import pytest

import docsieve as ds
from docsieve.features.text.index import Index
from docsieve.features.text.tokens import QUANTEDA, Tokens
from docsieve.methods.query import matches, parse
from docsieve.methods.query.highlights import highlight

VOCABULARY = ["dam", "dams", "weir", "burst", "old"]
GLOBS = {"dam*": "dam.*", "dam!": "dam.*", "d?m": "d.m", "*r*": ".*r.*", "dam$1": "dam.?"}
# What separates two words: the text, and whether it ends a sentence and a paragraph.
GAPS = [(" ", 0, 0)] * 6 + [(", ", 0, 0), ("\n", 0, 0), (". ", 1, 0), ("!\n", 1, 1), ("\n\n", 1, 1)]
# Each connector: what it counts, how far that may differ, and whether it keeps the order.
CONNECTORS = {
    "W/2": ("word", 2, False),
    "NEAR/0": ("word", 1, False),
    "N3": ("word", 4, False),
    "PRE/1": ("word", 1, True),
    "W2": ("word", 3, True),
    "/s": ("sentence", 0, False),
    "+s": ("sentence", 0, True),
    "w/p": ("paragraph", 0, False),
}


def random_document(draw):
    """A text, and what the reference knows of each word, by construction."""
    text, words, sentence, paragraph, gap = "", [], 0, 0, ""
    for number in range(draw.randint(0, 12)):
        word = draw.choice(VOCABULARY)
        places = {"word": number, "sentence": sentence, "paragraph": paragraph}
        words.append({"text": word, "joined": gap.isspace(), **places})
        gap, ends_sentence, ends_paragraph = draw.choice(GAPS)
        text += draw.choice([word, word.upper()]) + gap
        sentence, paragraph = sentence + ends_sentence, paragraph + ends_paragraph
    return text, words


def random_term(draw):
    """A term, and a function from a document's words to its (first, last) pairs."""
    globs = draw.choices(VOCABULARY + list(GLOBS), k=draw.choice([1, 1, 1, 2]))

    def places(words):
        return {
            (at, at + len(globs) - 1)
            for at in range(len(words) - len(globs) + 1)
            if all(
                re.fullmatch(GLOBS.get(glob, glob), word["text"]) and (word["joined"] or not n)
                for n, (glob, word) in enumerate(zip(globs, words[at:], strict=False))
            )
        }

    return f'"{" ".join(globs)}"' if globs[1:] else globs[0], places


def linked(words, left, right, connector):
    unit, reach, ordered = CONNECTORS[connector]
    orders = [(left, right)] if ordered else [(left, right), (right, left)]
    return any(a[1] < b[0] and words[b[0]][unit] - words[a[1]][unit] <= reach for a, b in orders)


def random_placed(draw, depth, inside_order=False):
    kind = draw.choice(["term", "or", "chain", "chain", "not near"]) if depth else "term"
    if kind == "term":
        return random_term(draw)
    (a, of_a), (b, of_b), (c, of_c) = (
        random_placed(draw, depth - 1, kind != "not near") for _ in range(3)
    )
    if kind == "or":
        return f"({a} OR {b})", lambda words: of_a(words) | of_b(words)
    if kind == "not near":
        connector = draw.choice(["W/2", "PRE/1", "w/p"])
        return f"({a} NOT {connector} {b})", lambda words: {
            x for x in of_a(words) if not any(linked(words, x, y, connector) for y in of_b(words))
        }
    # Chains that keep the order are joined into one, which test_query_syntax covers.
    allowed = [name for name, rule in CONNECTORS.items() if not (inside_order and rule[2])]
    first = draw.choice(allowed)
    second = draw.choice([name for name in allowed if CONNECTORS[name][0] == CONNECTORS[first][0]])
    links, parts = (
        ([first], [of_a, of_b]) if draw.random() < 0.6 else ([first, second], [of_a, of_b, of_c])
    )

    def places(words):
        return {
            place
            for chain in product(*(part(words) for part in parts))
            if all(linked(words, *step) for step in zip(chain, chain[1:], links, strict=False))
            for place in chain
        }

    return f"({a} {first} {b}" + (f" {second} {c})" if links[1:] else ")"), places


def random_query(draw, depth):
    """A query, and a function that says whether it matches a document's words."""
    kind = draw.choice(["placed", "placed", "atleast", *(["AND", "OR", "ANDNOT"] if depth else [])])
    if kind == "placed":
        text, places = random_placed(draw, 2)
        return text, lambda words: bool(places(words))
    if kind == "atleast":
        (a, of_a), (b, of_b), times = random_term(draw), random_term(draw), draw.randint(1, 4)
        return (
            f"atleast{times}({a} OR {b})",
            lambda words: len({first for first, _ in of_a(words) | of_b(words)}) >= times,
        )
    (a, of_a), (b, of_b) = random_query(draw, depth - 1), random_query(draw, depth - 1)
    rule = {"AND": min, "OR": max, "ANDNOT": lambda x, y: x and not y}[kind]
    return f"({a} {kind} {b})", lambda words: rule(of_a(words), of_b(words))


@pytest.mark.parametrize("seed", range(4))
def test_matches_are_those_of_a_naive_reference(seed):
    draw = random.Random(seed)
    texts, documents = zip(*(random_document(draw) for _ in range(30)), strict=True)
    index, n_hits = Index(Tokens.from_texts(texts)), 0
    for _ in range(80):
        query, reference = random_query(draw, 2)
        expected = [reference(words) for words in documents]
        assert matches(parse(query), index).tolist() == expected, query
        n_hits += sum(expected)
    assert 0.1 < n_hits / (30 * 80) < 0.9


@pytest.mark.parametrize(
    ("word", "text"),
    [
        ("eau", "De l’eau"),
        ("acqua", "dell'acqua"),
        ("l'eau", "L’EAU"),
        ("oil", "oil—and gas"),
        ("palestine", "Israel–Palestine"),
        ("covid-19", "COVID‑19"),
        ("covid-19", "COVID–19"),
        ("office", "Oﬃce"),
        ("ﬂood*", "Floods"),
        ("hochwasser", "Hoch\u00adwasser"),
        ("ai", "ＡＩの研究"),
        ("ガス", "ｶﾞｽ"),
        ("co2", "CO₂"),
        ("roundup", "Roundup™"),
        ("flood", "flood¹"),
        ("iklim", "İKLİM"),
        ("İklim*", "iklimi"),
        ("ırmak", "IRMAK"),
        ("straße", "STRASSE"),
        ("stra?e", "Straße"),
        ("σεισμός", "ΣΕΙΣΜΟΣ"),
        ("ΣΕΙΣ*", "σεισμός"),
        ("еще", "ещё"),
        ("فيضان", "فَيَضـان،"),
        ("שלום", "שָׁלוֹם"),
        ("HIV/AIDS*", "HIV/AIDS"),
        ("l'immigr*", "l'immigration"),
        ("1,0??", "1,000"),
    ],
)
def test_a_word_is_found_however_it_is_written(word, text):
    assert ds.Keywords(word).predict([f"So {text} too", "So too"]).tolist() == [True, False]
    assert len(highlight(f"So {text} too", parse(word))) == 3


@pytest.mark.parametrize(
    ("word", "text"),
    [("brien", "O'Brien"), ("s", "all's"), ("schon", "schön"), ("oil", "oil-rich")],
)
def test_words_that_differ_stay_apart(word, text):
    assert not ds.Keywords(word).predict([text])[0]


def test_quantedas_tokens_are_kept_whole():
    index = Index(Tokens.from_texts(["l'eau—ﬁne Straße"], QUANTEDA))
    assert index.tokens.vocabulary == ["l'eau—ﬁne", "straße"]
    found = [matches(parse(query), index)[0] for query in ("eau", "strasse", "l'eau* w/1 straße")]
    assert found == [False, False, True]


def test_only_the_keywords_that_are_near_enough_are_highlighted():
    pieces = highlight("A dam.\n\nThe dam has burst; no weir.", parse("dam w/s burst NOT weir"))
    assert pieces == ["A dam.\n\nThe ", "dam", " has ", "burst", "; no weir."]
