"""Named, labelled data sets. Their labels are the work of their publishers' coders."""

import csv
import html
import json
import re
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pandas as pd

from docsieve.corpus.corpus import Corpus
from docsieve.corpus.downloads import locate
from docsieve.corpus.files import File
from docsieve.corpus.synthetic import generate
from docsieve.errors import InputError, check_choice, listing

__all__ = ["description", "keywords", "load", "names", "readings"]

_GITHUB = "https://raw.githubusercontent.com"
_GERMEVAL = f"{_GITHUB}/uds-lsv/GermEval-2018-Data/9877472d39523effd54cd079b4c61157ed141508"
_QUANTEDA = f"{_GITHUB}/quanteda/quanteda.classifiers/3aabdb708468932c4bd5d1a3d3005ae3d653c07d"
_BENOIT = f"{_GITHUB}/kbenoit/CSTA-APSR/b42f265983c98ffcb94901b9b66b3ba8e1efdcb8"
_STANCES = {1: "hostile", 0: "neutral", -1: "favourable"}


def _reuters() -> pd.DataFrame:
    archive = {
        "https://kdd.ics.uci.edu/databases/reuters21578/reuters21578.tar.gz": (
            "3bae43c9b14e387f76a61b6d82bf98a4fb5d3ef99ef7e7075ff2ccbcf59f9d30"
        )
    }

    def field(tag: str, article: str) -> str:
        return article.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0]

    rows = []
    for path in locate("reuters21578", "reut2-*.sgm", archive):
        articles = re.findall(r'NEWID="(\d+)">(.*?)</REUTERS>', path.read_text("latin-1"), re.S)
        for doc_id, article in articles:
            topics = re.findall("<D>(.*?)</D>", field("TOPICS", article))
            if topics and "<BODY>" in article:
                rows.append(
                    {
                        "doc_id": doc_id,
                        "text": html.unescape(field("BODY", article)).strip(),
                        "topics": topics,
                        "title": html.unescape(field("TITLE", article)),
                        "date": field("DATE", article).split()[0],
                    }
                )
    frame = pd.DataFrame(rows)
    return frame.assign(date=pd.to_datetime(frame["date"], format="%d-%b-%Y"))


def _sbic() -> pd.DataFrame:
    archive = {"https://maartensap.com/social-bias-frames/SBIC.v2.tgz": None}
    parts = []
    for path in locate("sbic", "SBIC.v2.agg.*.csv", archive):
        posts = pd.read_csv(path, keep_default_na=False)
        split = path.suffixes[-2].lstrip(".")
        columns = {
            "doc_id": [f"{split}-{row}" for row in posts.index],
            "text": posts["post"],
            "topics": posts["targetCategory"].map(json.loads),
            "source": posts["dataSource"],
            "split": split,
        }
        parts.append(pd.DataFrame(columns))
    return pd.concat(parts)


def _manifestos() -> pd.DataFrame:
    package_data = {
        f"{_QUANTEDA}/data/data_corpus_manifestosentsUK.rda": (
            "fea2fc89ce8b4fc408a7c2d245db76a12c712307b90d798c89e1224fd9bc1f8b"
        )
    }
    path = locate("uk_manifestos", "*sent*", package_data)[0]
    table = _read_quanteda_corpus(path) if path.suffix == ".rda" else pd.read_csv(path, dtype=str)
    coded = table.dropna(subset="crowd_immigration_label")
    columns = {
        "doc_id": coded["doc_id"],
        "text": coded["texts"],
        "topics": [[label] for label in coded["crowd_immigration_label"]],
        "party": coded["party"].astype(str),
        "year": coded["year"].astype(str).astype(int),
    }
    return pd.DataFrame(columns)


def _read_quanteda_corpus(path: Path) -> pd.DataFrame:
    import rdata

    with warnings.catch_warnings(action="ignore"):  # rdata warns of each R class it lacks
        corpus = rdata.read_rda(path)["data_corpus_manifestosentsUK"]
    return corpus["documents"].rename_axis("doc_id").reset_index()


def _manifesto_readings() -> pd.DataFrame:
    jobs = {
        f"{_BENOIT}/Data%20-%20CF%20jobs/immigration/CFjobsresultsImmigration.zip": (
            "181f2fbb130f15ba73164ae46dac88ba1caceb576f411f50f8b7791285741c10"
        )
    }
    files = locate("coders", "*immigration*.csv*", jobs)
    read = _read_crowd_tables if files[0].suffix == ".gz" else _read_crowd_jobs
    answers = read(files)
    # The crowd's ids rise through each manifesto, whose sentences the corpus numbers from 1.
    place = answers.groupby("party")["sentence"].rank(method="dense").astype(int)
    columns = {
        "doc_id": answers["party"] + "_2010_" + place.astype(str),
        "coder": [f"w{number + 1}" for number in pd.factorize(answers["coder"])[0]],
        "label": answers["immigration"].astype(bool),
        "stance": answers["stance"].map(_STANCES),
    }
    return pd.DataFrame(columns)


def _read_crowd_tables(files: list[Path]) -> pd.DataFrame:
    """A copy as two tables, of readings and of sentences."""
    answers, sentences = (pd.read_csv(path) for path in files)
    joined = answers.merge(sentences[["doc_id", "party"]], on="doc_id", how="left")
    return joined.assign(sentence=joined["doc_id"].str.removeprefix("s").astype(int))


def _read_crowd_jobs(files: list[Path]) -> pd.DataFrame:
    """The publisher's file for each wave, less the made-up sentences that screened the workers."""
    wanted = ["manifestoid", "sentenceid", "_worker_id", "policy_area", "immigr_scale"]
    jobs = pd.concat(pd.read_csv(path, usecols=wanted, encoding="latin-1") for path in files)
    jobs = jobs[jobs["manifestoid"] != "screener"].reset_index()
    columns = {
        "party": jobs["manifestoid"].str.removesuffix(" 2010"),
        "sentence": jobs["sentenceid"],
        "coder": jobs["_worker_id"],
        "immigration": jobs["policy_area"] == 4,
        "stance": jobs["immigr_scale"],
    }
    return pd.DataFrame(columns)


def _germeval() -> pd.DataFrame:
    files = {
        f"{_GERMEVAL}/germeval2018.training.txt": (
            "0f88c63a344e1ab69c5407aa539d1612cd82a96b51ebd6bd613dc70ff9fef03e"
        ),
        f"{_GERMEVAL}/germeval2018.test.txt": (
            "45f31510b305d080a933d4087b8d34f7a5e4087141718955b90357ca730074f2"
        ),
    }
    parts = []
    for path in reversed(locate("germeval2018", "germeval2018.t*.txt", files)):
        tweets = pd.read_csv(path, sep="\t", header=None, quoting=csv.QUOTE_NONE, na_filter=False)
        split = path.suffixes[-2].lstrip(".")
        columns = {
            "doc_id": [f"{split}-{row + 1}" for row in tweets.index],
            "text": tweets[0].str.replace("|LBR|", "\n"),  # the publisher's mark for a line break
            "topics": [sorted({*labels}) for labels in zip(tweets[1], tweets[2], strict=True)],
            "split": split,
        }
        parts.append(pd.DataFrame(columns))
    return pd.concat(parts)


def _reviews(folder: str, stem: str) -> pd.DataFrame:
    archive = {"https://dl.fbaipublicfiles.com/senteval/senteval_data/datasmall_NB_ACL12.zip": None}
    parts = []
    for end, topic in {"pos": "positive", "neg": "negative"}.items():
        path = locate(folder, f"{stem}.{end}", archive)[0]
        lines = File(path.name, path.read_bytes()).text.split("\n")  # copies differ in encoding
        rows = [(f"{end}-{n}", line.strip(), [topic]) for n, line in enumerate(lines, 1)]
        parts.append(pd.DataFrame(rows, columns=["doc_id", "text", "topics"]))
    return pd.concat(parts).query("text != ''")


@dataclass(frozen=True)
class _Dataset:
    read: Callable[[], pd.DataFrame]
    topic: str
    keywords: tuple[str, ...]
    description: str


_DATASETS = {
    "reuters": _Dataset(_reuters, "crude", ("oil", "crude", "opec"), "News about crude oil."),
    "sbic": _Dataset(
        _sbic,
        "disabled",
        ("disabled", "retard", "wheelchair"),
        "Posts that are offensive towards mentally or physically disabled people.",
    ),
    "manifestos": _Dataset(
        _manifestos,
        "Immigration",
        ("immigration", "asylum", "immigrants"),
        "Statements about immigration policy.",
    ),
    "germeval": _Dataset(
        _germeval, "INSULT", ("idiot", "dumm", "dumme"), "Tweets, die jemanden beleidigen."
    ),
    "mr": _Dataset(
        partial(_reviews, "mr", "rt-polarity"),
        "positive",
        ("good", "best", "great"),
        "Sentences that praise a film.",
    ),
    "cr": _Dataset(
        partial(_reviews, "cr", "custrev"),
        "positive",
        ("good", "best", "great"),
        "Sentences that praise a product.",
    ),
    "synthetic": _Dataset(
        generate, "floods", ("flood", "flooding", "levee"), "Reports about rivers flooding."
    ),
}


def names() -> list[str]:
    """The data sets on offer.

    Returns
    -------
    list of str
        The names that `load` accepts.

    Examples
    --------
    >>> "reuters" in names()
    True
    """
    return list(_DATASETS)


def load(name: str, topic: str | None = None) -> Corpus:
    """Load a data set from the folder in ``DOCSIEVE_DATA``, else from its publisher.

    Parameters
    ----------
    name
        ``reuters``, ``sbic``, ``manifestos``, ``germeval``, the movie and customer reviews ``mr``
        and ``cr``, or the generated ``synthetic``.
    topic
        Which of the data set's categories is relevant, such as ``grain`` for Reuters.

    Returns
    -------
    Corpus
        Its documents, labelled for that topic.

    Examples
    --------
    >>> len(load("synthetic"))
    3000
    """
    dataset = _dataset(name)
    frame = dataset.read()
    known = frame["topics"].explode().value_counts().index
    wanted = topic or dataset.topic
    spelled = next((other for other in known if other.casefold() == wanted.casefold()), None)
    if spelled is None:
        raise InputError(
            f'{name} has no topic "{topic}". Its topics are: {listing(known, 25)}.',
            "Name one with {topic=}.",
        )
    frame["label"] = [spelled in topics for topics in frame["topics"]]
    frame["topics"] = frame["topics"].str.join(",")
    return Corpus.from_pandas(frame, label="label", name=f"{name}:{spelled}")


def readings(name: str) -> pd.DataFrame:
    """The single answers of a data set's coders, errors and all.

    Parameters
    ----------
    name : str
        ``manifestos``, of whose sentences each was read by several crowd workers for Benoit et
        al. (2016). It is found as in `load`.

    Returns
    -------
    pandas.DataFrame
        A row per reading, in the publisher's order: the ``doc_id`` as in `load`; the ``coder``;
        the ``label``, true for immigration; and with that a ``stance``, which is ``hostile``,
        ``neutral`` or ``favourable``.

    Examples
    --------
    >>> readings("manifestos").groupby("doc_id")["label"].mean().gt(0.5).sum()  # doctest: +SKIP
    254
    """
    check_choice("name", name, ["manifestos"])
    return _manifesto_readings()


def keywords(name: str) -> list[str]:
    """Keywords that a researcher might start with, for a data set's default topic.

    Parameters
    ----------
    name
        As in `load`.

    Returns
    -------
    list of str
        Three keywords.

    Examples
    --------
    >>> keywords("synthetic")
    ['flood', 'flooding', 'levee']
    """
    return list(_dataset(name).keywords)


def description(name: str) -> str:
    """What is relevant to a data set's default topic.

    Parameters
    ----------
    name
        As in `load`.

    Returns
    -------
    str
        One sentence.

    Examples
    --------
    >>> description("synthetic")
    'Reports about rivers flooding.'
    """
    return _dataset(name).description


def _dataset(name: str) -> _Dataset:
    check_choice("name", name, _DATASETS)
    return _DATASETS[name]
