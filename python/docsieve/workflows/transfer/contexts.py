"""From corpora, or from a column, to the documents that train, develop and test."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from docsieve.corpus.categories import places_of
from docsieve.corpus.corpus import Corpus, check_corpus
from docsieve.corpus.validation import as_items, labelled_part
from docsieve.errors import InputError, listing
from docsieve.features.text.copies import copy_groups
from docsieve.messages import Message
from docsieve.progress import say
from docsieve.stats.comparison.splits import grouped_parts, stratified_parts
from docsieve.workflows.grouping import group_values, kept_together, say_found
from docsieve.workflows.transfer.settings import TransferSettings

SAME = "same"
Tests = Corpus | Sequence[Corpus] | Mapping[str, Corpus]

_OWN = ["doc_id", "text", "label"]
_MOST_LEFT_OUT = 100
_FEWEST_IN_CLASS = 5


@dataclass(frozen=True)
class Design:
    """All the documents as one corpus, and their parts in each split.

    ``splits`` has ``train``, the split's name; ``role``, which is train, development or test;
    ``context``; the document's own ``doc_id``; its ``row`` in the corpus; and ``seen``, whether a
    test text is a copy or near copy of one that trains or develops.
    """

    corpus: Corpus
    splits: pd.DataFrame


def short_name(corpus: Corpus) -> str:
    """A corpus's name, without a data set's topic."""
    return corpus.name.partition(":")[0]


def from_corpora(
    train: Corpus, tests: Tests, development: Corpus | None, settings: TransferSettings
) -> Design:
    """One split. Without ``development``, or a test called ``same``, ``train`` gives them up."""
    named = _named(tests, short_name(train))
    if not (new := [name for name in named if name != SAME]):
        raise InputError("Give a corpus from another context to test on, too.")
    parts = [(train, "train", SAME), *((corpus, "test", name) for name, corpus in named.items())]
    if development is not None:
        parts.append((development, "development", SAME))
    frames = [
        labelled_part(corpus).to_pandas()[_OWN].assign(part=part, role=role, context=context)
        for part, (corpus, role, context) in enumerate(parts)
    ]
    frames[0] = frames[0].assign(group=_groups(train.labelled(), settings))
    documents = _with_copies(pd.concat(frames, ignore_index=True), settings)
    # Ids may repeat between the corpora.
    ids = documents["part"].astype("string") + "/" + documents["doc_id"]
    title = f"{short_name(train)} to {listing(new, 4)}"
    corpus = Corpus(documents[_OWN].assign(doc_id=ids), title)
    return Design(corpus, _split(short_name(train), documents, settings))


def from_column(
    corpus: Corpus, by: str, train_on: Any, test_on: Any, settings: TransferSettings
) -> Design:
    """One split from the values named, or with none named a split that leaves out each value."""
    frame = labelled_part(corpus).to_pandas()
    contexts = group_values(corpus.labelled(), by, "by")
    if missing := (contexts == "").sum():
        say(f"Left out for want of a value in {by}: {missing:,} of {len(frame):,} documents.")
    documents = frame[_OWN].assign(context=contexts, group=_groups(corpus.labelled(), settings))
    documents = _with_copies(documents[contexts != ""].reset_index(drop=True), settings)
    values = sorted(documents["context"].unique())
    splits = []
    for name, (old, new) in _choices(values, by, train_on, test_on).items():
        if SAME in new:
            raise InputError(f'"{SAME}" names the training context. Rename that value of {by}.')
        used = documents[documents["context"].isin(old + new)]
        is_new = used["context"].isin(new)
        roles = used.assign(
            role=np.where(is_new, "test", "train"), context=used["context"].where(is_new, SAME)
        )
        splits.append(_split(name, roles, settings))
    title = f"{short_name(corpus)} by {by}"
    return Design(
        Corpus(documents[[*_OWN, "context"]], title), pd.concat(splits, ignore_index=True)
    )


def _groups(corpus: Corpus, settings: TransferSettings) -> pd.Series | str:
    return "" if settings.group is None else group_values(corpus, settings.group)


def _with_copies(documents: pd.DataFrame, settings: TransferSettings) -> pd.DataFrame:
    """With ``copies``, a number that copies and near copies share across all the contexts."""
    copies, values = copy_groups(documents["text"].tolist()), documents["group"].fillna("")
    say_found(copies, None if settings.group is None else values, settings.group)
    return documents.assign(copies=copies)


def _named(tests: Tests, train_name: str) -> dict[str, Corpus]:
    if isinstance(tests, Mapping):
        pairs = [(str(name), corpus) for name, corpus in tests.items()]
    else:
        corpora: Sequence[Any] = tests if isinstance(tests, list | tuple) else [tests]
        for corpus in corpora:
            check_corpus(corpus)
        pairs = [("other" if short_name(c) == train_name else short_name(c), c) for c in corpora]
    named = {SAME if name.casefold() == SAME else name: corpus for name, corpus in pairs}
    if len(named) < len(pairs):
        raise InputError(
            f"Each test context needs its own name; got {listing(name for name, _ in pairs)}."
        )
    return named


def _choices(
    values: list[str], by: str, train_on: Any, test_on: Any
) -> dict[str, tuple[list[str], list[str]]]:
    """For each split by name, the values that train and those that test."""
    if len(values) < 2:
        raise InputError(f"{by} needs two values or more; it has {len(values)}.", "Check {by=}.")
    if train_on is None and test_on is None:
        if len(values) > _MOST_LEFT_OUT:
            raise InputError(
                f"{by} has {len(values):,} values, and at most {_MOST_LEFT_OUT} are left out in "
                "turn.",
                "Group them, or choose some with {train_on=} and {test_on=}.",
            )
        return {f"all but {out}": ([v for v in values if v != out], [out]) for out in values}
    old, new = _chosen(values, by, "train_on", train_on), _chosen(values, by, "test_on", test_on)
    if both := [value for value in old if value in new]:
        raise InputError(
            f"Training and testing both have {listing(both)}.",
            "Leave it in one of {train_on=} and {test_on=}.",
        )
    name = listing(old, 4) if old else f"all but {listing(new, 4)}"
    rest = [value for value in values if value not in old + new]
    if not (rest or (old and new)):
        raise InputError(f"No value of {by} is left to {'test' if old else 'train'} on.")
    return {name: (old or rest, new or rest)}


def _chosen(values: list[str], by: str, argument: str, asked: Any) -> list[str]:
    if asked is None:
        return []
    items = [asked] if isinstance(asked, str) and asked in values else as_items(asked)
    items = list(items) or [""]
    places = places_of(items, pd.Categorical(values, values), argument)
    for item, place in zip(items, places, strict=True):
        if place < 0:
            raise InputError(
                f'{by} never has the value "{item}". Its values are: {listing(values, 30)}.',
                f"Name some with {{{argument}=}}.",
            )
    return sorted({values[place] for place in places})


def _split(name: str, documents: pd.DataFrame, settings: TransferSettings) -> pd.DataFrame:
    """Hold out what the training context still lacks. Copies of a text stay together."""
    roles = documents["role"].copy()
    at_home = set(roles[documents["context"] == SAME])
    shares = {"development": settings.development_share, "test": settings.test_share}
    shares = {role: share for role, share in shares.items() if role not in at_home}
    pool = documents[roles == "train"]
    parts = _parts(name, pool, list(shares.values()), settings)
    roles[pool.index] = np.array(["train", *shares])[parts]
    seen = (roles == "test") & documents["copies"].isin(documents.loc[roles != "test", "copies"])
    for context, n in documents.loc[seen, "context"].value_counts(sort=False).items():
        cause = (
            f"Training on {name}: {n:,} of the test texts in the context {context} are copies or "
            "near copies of training or development texts, which flatters the scores there."
        )
        say(Message(cause, kind="shared_texts", context=context, n=n))
    split = documents.assign(
        train=name,
        role=roles,
        row=documents.index,
        seen=seen,
    )
    words = ["train", "role", "context", "doc_id"]
    split = split[[*words, "row", "seen"]].astype(dict.fromkeys(words, "string") | {"seen": bool})
    return split.reset_index(drop=True)


def _parts(
    name: str, pool: pd.DataFrame, shares: list[float], settings: TransferSettings
) -> np.ndarray:
    """Each document's part: 0 to train, and 1, 2, ... for the ``shares``."""
    relevant, texts = pool["label"].to_numpy(bool), pd.factorize(pool["text"])[0]
    copies = pd.factorize(pool["copies"])[0] if settings.group_copies else texts
    values = None if settings.group is None else pool["group"]
    groups = pd.factorize(kept_together(copies, values, group_copies=True))[0]
    for rows, kind in ((relevant, "relevant"), (~relevant, "irrelevant")):
        count = len(np.unique(groups[rows]))
        if count < _FEWEST_IN_CLASS:
            different = "different ones" if values is None else "groups with any"
            raise InputError(
                f"Too few {kind} documents to train on in {name}: there are {count} {different}, "
                f"and {_FEWEST_IN_CLASS} are needed.",
                "Check {label=} and {positive=}, or label more documents.",
            )
    if np.array_equal(groups, texts):  # stored studies rely on this draw
        firsts = np.unique(texts, return_index=True)[1]
        return stratified_parts(relevant[firsts], shares, settings.seed)[texts]
    return grouped_parts(relevant, groups, [1 - sum(shares), *shares], settings.seed)
