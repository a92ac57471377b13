"""What every method of a comparison is given."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

from docsieve.corpus.corpus import Corpus
from docsieve.errors import InputError
from docsieve.features.text.dfm import Dfm, build_dfm
from docsieve.features.text.index import Index
from docsieve.features.text.languages import resolve_language
from docsieve.features.text.tokens import QUANTEDA, UNICODE, Tokenizer, Tokens
from docsieve.features.vectors.encoder import choose_encoder
from docsieve.methods.query import parse
from docsieve.methods.topics.ctm import Ctm, check_own
from docsieve.rbridge.session import resolve_engine
from docsieve.workflows.comparison.folds import Folds
from docsieve.workflows.comparison.settings import Settings

OPTIMISTIC = "optimistic"
HELD_OUT = "held out"
AS_GIVEN = "as given"


@dataclass
class Task:
    """A labelled corpus with the user's choices, and the work that methods share."""

    corpus: Corpus
    settings: Settings
    keywords: str | Sequence[str] | None = None
    vectors: Any = None
    description: str | None = None
    dfm: Dfm | None = None
    topic_model: Ctm | None = None
    preset: str = "quick"
    r_packages: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        self.query = None if self.keywords is None else parse(self.keywords)
        check_own(self.dfm, self.topic_model)

    @cached_property
    def texts(self) -> list[str]:
        return self.corpus.texts

    @cached_property
    def ids(self) -> np.ndarray:
        return np.array(self.corpus.ids, dtype=object)

    @cached_property
    def relevant(self) -> np.ndarray:
        return self.corpus.labels.to_numpy(bool)

    @cached_property
    def folds(self) -> Folds:
        return Folds.draw(self.corpus, self.settings)

    @cached_property
    def tokenizer(self) -> Tokenizer:
        """The study used quanteda's tokens, and keywords must be split as the matrices are."""
        if self.preset == "paper":
            return QUANTEDA
        engine = resolve_engine(self.settings.dfm_engine, "quanteda")
        return QUANTEDA if engine == "quanteda" else UNICODE

    @cached_property
    def index(self) -> Index:
        return Index(Tokens.from_texts(self.texts, self.tokenizer))

    @cached_property
    def language(self) -> str:
        return resolve_language(self.settings.language, self.index.tokens)

    @cached_property
    def dfm_engine(self) -> str:
        return self._engine(self.settings.dfm_engine, "quanteda")

    @cached_property
    def ctm_engine(self) -> str:
        return self._engine(self.settings.ctm_engine, "stm")

    @cached_property
    def encoder(self) -> str | None:
        return choose_encoder(self.settings.encoder, self.language)

    def _engine(self, asked: str, package: str) -> str:
        engine = resolve_engine(asked, package)
        self.r_packages |= {engine} & {package}
        return engine

    @cached_property
    def topic_dfm(self) -> Dfm:
        options = self.used("min_docs", "language")
        options["tokens"] = self.tokenizer.name
        return self.dfm or build_dfm(self.corpus, engine=self.dfm_engine, **options)

    @cached_property
    def predictive_terms(self) -> pd.Series:
        dfm = build_dfm(
            self.corpus,
            stem=False,
            remove_stop_words=False,
            remove_numbers=False,
            min_docs=self.settings.min_docs,
            language=self.language,
            engine=self.dfm_engine,
            tokens=self.tokenizer.name,
        )
        terms = _coefficients(dfm, self.relevant) if dfm.terms else pd.Series()
        if terms.empty:
            raise InputError(
                f"No term that occurs in {self.settings.min_docs} or more documents predicts the "
                "labels.",
                "Check the text column, or lower {min_docs=}.",
            )
        return terms

    def used(self, *names: str) -> dict[str, Any]:
        """These settings, with ``auto`` replaced by what it stands for here."""
        resolved = ("language", "dfm_engine", "ctm_engine", "encoder", "keywords", "description")
        return {name: getattr(self if name in resolved else self.settings, name) for name in names}

    def retrieved(self, row: Mapping[str, Any], documents: np.ndarray) -> pd.DataFrame:
        """The ids of the documents that a row of scores retrieved."""
        ids = pd.array(self.ids[documents], dtype="string")
        return pd.DataFrame({"variant": row["variant"], "setting": row["setting"], "doc_id": ids})


def _coefficients(dfm: Dfm, relevant: np.ndarray) -> pd.Series:
    """The positive coefficients of a ridge logistic regression on term presence, largest first."""
    model = LogisticRegression(max_iter=1000).fit((dfm.counts > 0).astype(float), relevant)
    coefficients = pd.Series(model.coef_[0], index=pd.Index(dfm.terms, name="term"))
    return coefficients[coefficients > 0].sort_values(ascending=False, kind="stable")
