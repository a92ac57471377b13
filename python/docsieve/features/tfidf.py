"""Words as tf-idf features."""

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer

from docsieve.errors import InputError
from docsieve.features.dfm import Dfm, build_dfm


class WordFeatures:
    """Sublinear tf-idf of a corpus's terms, with rows of unit length."""

    def __init__(self, *, stem: bool, language: str, engine: str = "native") -> None:
        self.stem, self.language, self.engine = stem, language, engine

    def fit_transform(self, texts: list[str]) -> sparse.csr_array:
        """Learn the terms and their weights."""
        dfm = self._count(texts)
        if not dfm.terms:
            raise InputError("The texts hold no words. Check that text= names the right column.")
        self.terms, self.language, self.engine = dfm.terms, dfm.language, dfm.engine
        self._weights = TfidfTransformer(sublinear_tf=True).fit(dfm.counts)
        return self._weigh(dfm)

    def transform(self, texts: list[str]) -> sparse.csr_array:
        """The features of further texts."""
        return self._weigh(self._count(texts).match(self.terms))

    def _weigh(self, dfm: Dfm) -> sparse.csr_array:
        return sparse.csr_array(self._weights.transform(dfm.counts.astype(np.float32)))

    def _count(self, texts: list[str]) -> Dfm:
        return build_dfm(
            texts,
            stem=self.stem,
            remove_stop_words=False,
            min_docs=1,
            language=self.language,
            engine=self.engine,
        )
