"""What the retrieval methods share: scikit-learn's protocol, on raw texts."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, logit
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from docsieve.corpus.corpus import Corpus, as_texts
from docsieve.errors import InputError, listing
from docsieve.features.text.tfidf import WordFeatures
from docsieve.methods.hybrid.screening import Screener
from docsieve.methods.runs import CHECK_LABELS, Pool, Run, require_both_classes

Documents = Corpus | Iterable[str]


class Between(NamedTuple):
    """The range in which a transfer study tunes a number."""

    low: float
    high: float
    log: bool = False
    first: float | None = None  # the first trial's, if not the method's own


Space = Mapping[str, Between | list[Any]]


class Retriever(ClassifierMixin, BaseEstimator, ABC):
    """A binary classifier of texts. Labels are True/False or 1/0, and True or 1 is relevant.

    A subclass needs only ``_decide``. Its settings are the arguments of its constructor.

    Attributes
    ----------
    name
        What users type and studies store; by default the class's own name in lower case.
    title, summary, colour
        How tables and figures show it. The built-in colours are safe for the colour-blind. With a
        plain string on a line for each, a figure need not import the class.
    learns
        Whether it uses labels.
    starts_from_hints
        In a comparison it starts from keywords and no labels, under its bare name. Other methods
        that learn start from random labels, as NAME-passive and NAME-active.
    variants
        Its names in comparisons and transfer studies, each made by `variant`.
    transfers
        Whether a transfer study offers it by name.
    compare_settings, transfer_settings
        Which setting of the study each argument takes. Both studies pass on ``language`` and
        ``encoder`` anyway, and a comparison also ``keywords``, ``description``, ``omega`` and
        ``dfm_engine``.
    ignored_defaults
        Arguments that do not take the project's setting of the same name.
    saved_as
        The ``kind`` of its `state`.

    Examples
    --------
    >>> class Long(Retriever):
    ...     def _decide(self, texts):
    ...         return np.array([len(text) - 10.0 for text in texts])
    >>> Long().fit(["Oil rose."]).predict(["Oil rose.", "Wheat fell again."]).tolist()
    [False, True]
    """

    name: ClassVar[str]
    title: ClassVar[str]
    summary: ClassVar[str] = "A classifier"
    colour: ClassVar[str] = "#8c8c8c"
    passive_colour: ClassVar[str] = ""
    learns: ClassVar[bool] = False
    starts_from_hints: ClassVar[bool] = False
    variants: ClassVar[tuple[str, ...]]
    transfers: ClassVar[bool] = True
    compare_settings: ClassVar[Mapping[str, str]] = {}
    transfer_settings: ClassVar[Mapping[str, str]] = {}
    ignored_defaults: ClassVar[tuple[str, ...]] = ()
    saved_as: ClassVar[str]

    def __init_subclass__(cls, **kwargs: Any) -> None:
        """Names are not inherited, since a subclass may score in a way of its own."""
        super().__init_subclass__(**kwargs)
        name = vars(cls).get("name", cls.__name__.lower())
        own = {"name": name, "title": cls.__name__, "variants": (name,), "saved_as": name}
        for attribute in own.keys() - vars(cls).keys():
            setattr(cls, attribute, own[attribute])

    @classmethod
    def parameters(cls) -> Mapping[str, inspect.Parameter]:
        """The settings that it takes.

        Returns
        -------
        Mapping
            Those of its constructor, by name.
        """
        return inspect.signature(cls).parameters

    @classmethod
    def variant(cls, name: str, options: Mapping[str, Any], language: str = "en") -> Self:
        """Make the method that a name stands for.

        Parameters
        ----------
        name
            Its ``name``, or one of its ``variants``.
        options
            The arguments of its constructor.
        language
            That of the texts.

        Returns
        -------
        Retriever
            Not yet fitted.
        """
        for key, parameter in cls.parameters().items():
            if parameter.default is parameter.empty and options.get(key) is None:
                cause = f"There are no {key} for the method {name}."
                raise InputError(cause, f"Give {{{key}=}}.", kind="missing_setting", setting=key)
        return cls(**options)

    @classmethod
    def look(cls, variant: str, way: str) -> tuple[str, str, str]:
        """How a variant is shown in tables and figures.

        Parameters
        ----------
        variant
            Its name.
        way
            How it gets its labels: ``active`` or ``passive``.

        Returns
        -------
        tuple
            Its title, summary and colour.
        """
        passive = way == "passive" and cls.passive_colour
        return cls.title, cls.summary, passive or cls.colour

    @classmethod
    def phrase(cls, about: Mapping[str, Any]) -> str:
        """Describe a fitted method for a methods paragraph.

        Parameters
        ----------
        about
            As from `about`.

        Returns
        -------
        str
            The words that follow "using".
        """
        return f"{cls.title}, {trained_on(about)}" if cls.learns else cls.title

    def _fit(self, texts: list[str], relevant: np.ndarray | None) -> None:
        """Learn what `_decide` needs."""

    @abstractmethod
    def _decide(self, texts: list[str]) -> np.ndarray: ...

    def fit(self, X: Documents, y: ArrayLike | None = None) -> Self:
        """Fit to texts and, where the method uses them, to their labels.

        Parameters
        ----------
        X
            Texts, or a `Corpus`.
        y
            For each, True or False, or 1 or 0.

        Returns
        -------
        Retriever
            Itself.
        """
        texts = as_texts(X)
        relevant, classes = None, np.array([False, True])
        if y is not None:
            labels = np.array(np.asarray(y).tolist())
            if labels.dtype.kind not in "biuf" or not np.isin(labels, (0, 1)).all():
                raise InputError(
                    f"Labels must be True/False or 1/0; got {listing(dict.fromkeys(labels.flat))}.",
                    'Leave out unlabelled texts, and convert names, as in y == "oil".',
                )
            if labels.shape != (len(texts),):
                raise InputError(f"Got {len(texts)} texts and {labels.size} labels. Give one each.")
            relevant, classes = labels.astype(bool), classes.astype(labels.dtype)
        self._fit(texts, relevant)
        self.classes_ = classes
        return self

    def fit_labelled(self, corpus: Corpus) -> Self:
        """Fit to a corpus by its own labels.

        Parameters
        ----------
        corpus
            Some of its labels may be missing.

        Returns
        -------
        Retriever
            Itself.
        """
        if not self.learns:
            return self.fit(corpus)
        labelled = corpus.labelled()
        relevant = labelled.labels.to_numpy(bool)
        require_both_classes(relevant, CHECK_LABELS)
        return self.fit(labelled, relevant)

    def decision_function(self, X: Documents) -> np.ndarray:
        """Score texts.

        Parameters
        ----------
        X
            Texts, or a `Corpus`.

        Returns
        -------
        numpy.ndarray
            A margin for each, above zero where it is retrieved.
        """
        check_is_fitted(self)
        texts = as_texts(X)
        return self._decide(texts) if texts else np.zeros(0)

    def predict(self, X: Documents) -> np.ndarray:
        """Decide which texts are retrieved.

        Parameters
        ----------
        X
            Texts, or a `Corpus`.

        Returns
        -------
        numpy.ndarray
            For each, True or False; or 1 or 0 if the labels were.
        """
        retrieved = self.decision_function(X) > 0
        return retrieved.astype(self.classes_.dtype) if hasattr(self, "classes_") else retrieved

    def scores(self, margins: np.ndarray) -> np.ndarray:
        """Turn margins into probabilities, where the method has those.

        Parameters
        ----------
        margins
            As from `decision_function`.

        Returns
        -------
        numpy.ndarray
            The probabilities, or else the margins.
        """
        return margins

    def judge(self, documents: Any) -> tuple[np.ndarray, np.ndarray]:
        """Score texts and decide on them at once.

        Parameters
        ----------
        documents
            Texts, or a `Corpus`.

        Returns
        -------
        tuple
            Each text's score, as a frozen retrieval has it, and whether it is retrieved.
        """
        margins = self.decision_function(documents)
        return self.scores(margins), margins > 0

    def run(self, pool: Pool, rows: np.ndarray, relevant: np.ndarray) -> Run:
        """Retrieve from a project's documents.

        Parameters
        ----------
        pool
            The documents.
        rows, relevant
            Those that have a label, and their labels.

        Returns
        -------
        Run
            The fitted method, its scores and decisions, and whether it learnt from the labels.
        """
        corpus, method = pool.corpus(), self
        if self.learns:  # always afresh, so that it is known which labels it saw
            require_both_classes(relevant)
            method = clone(self).fit(np.array(corpus.texts, object)[rows], relevant)
        elif not hasattr(self, "classes_"):
            method = clone(self).fit(corpus)
        return Run(method, *method.judge(corpus), self.learns)

    def about(self) -> dict[str, Any]:
        """What a project records of the fitted method.

        Returns
        -------
        dict
            Its ``settings``, and any ``query``, ``topics``, ``threshold``, ``cutoff`` or
            ``encoder``.
        """
        about: dict[str, Any] = {"settings": {k: str(v) for k, v in self.get_params().items()}}
        for name in ("query", "topics", "threshold", "cutoff", "encoder"):
            if hasattr(self, f"{name}_"):
                about[name] = getattr(self, f"{name}_")
        return about

    def state(self) -> dict[str, Any] | None:
        """What `restored` needs to score texts, as plain data; None if it cannot be saved.

        By default, its attributes, if they are text, numbers, arrays, or lists and dicts of those.
        A state is a stored format: one from any release must keep giving the same scores.
        """
        attributes, state = dict(vars(self)), dict[str, Any](kind=self.saved_as)
        if type(attributes.get("words_")) is WordFeatures:
            state["words"] = attributes.pop("words_").state()
        return state | {"attributes": attributes} if _is_plain(attributes) else None

    @classmethod
    def restored(cls, state: dict[str, Any]) -> Self:
        """A method that can score texts, though not always learn further."""
        method = cls.__new__(cls)
        method.__dict__.update(state["attributes"])
        if "words" in state:
            method.words_ = WordFeatures.restored(state["words"])
        return method

    def check(self) -> None:
        """Fail before any long work if a model or package that it needs cannot be had."""

    def engine(self) -> str:
        """What it runs on, for a study's record.

        Returns
        -------
        str
            ``words``, or a pretrained model's name.
        """
        return "words"

    def space(self) -> Space:
        """The settings that a transfer study tunes.

        Returns
        -------
        Space
            Each one's range or choices, by name.
        """
        return {}

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        tags.classifier_tags.multi_class = False
        return tags


class Learner(Retriever):
    """A retriever that learns from labels, in steps that let a loop compute features only once.

    A subclass needs only `learn` and `margins`. Features are the tf-idf of stems, or any other
    object that gives a subset of its documents when indexed by an array of rows.

    Examples
    --------
    >>> class Nearest(Learner):
    ...     def learn(self, features, rows, relevant):
    ...         self.weights_ = features[rows].T @ np.where(relevant, 1.0, -1.0)
    ...     def margins(self, features):
    ...         return features @ self.weights_
    >>> Nearest().fit(["oil rose", "wheat fell"], [1, 0]).predict(["more oil"]).tolist()
    [1]
    """

    learns = True

    def prepare(self, texts: list[str]) -> Any:
        """Learn whatever needs no labels, such as the vocabulary.

        Parameters
        ----------
        texts
            The whole pool.

        Returns
        -------
        object
            Their features, a row for each. By default they are the tf-idf of stems.
        """
        self.words_: Any = WordFeatures(stem=True, language=getattr(self, "language", "auto"))
        return self.words_.fit_transform(texts)

    def prepare_pool(self, texts: list[str]) -> Any:
        """`prepare` for texts of which few will be labelled, so that costly work may wait."""
        return self.prepare(texts)

    def features(self, texts: list[str]) -> Any:
        """The features of further texts.

        Parameters
        ----------
        texts
            Any that come after `prepare`.

        Returns
        -------
        object
            As from `prepare`.
        """
        return self.words_.transform(texts)

    @abstractmethod
    def learn(self, features: Any, rows: np.ndarray, relevant: np.ndarray) -> None:
        """Learn from labels, which may be none, or all of one class.

        Parameters
        ----------
        features
            As from `prepare`.
        rows, relevant
            The rows that have a label, and their labels.
        """

    @abstractmethod
    def margins(self, features: Any) -> np.ndarray:
        """Score documents by what was learnt.

        Parameters
        ----------
        features
            As from `prepare` or `features`.

        Returns
        -------
        numpy.ndarray
            A score for each, above zero where it is retrieved.
        """

    def develop(
        self, features: Any, relevant: np.ndarray, development: tuple[Any, np.ndarray]
    ) -> None:
        """Learn in a transfer study, where further documents may choose when to stop.

        Parameters
        ----------
        features, relevant
            The training documents' features and labels.
        development
            The same two of the development documents.
        """
        self.learn(features, np.arange(len(relevant)), relevant)

    def asker(self, features: Any) -> "tuple[Learner, Any]":
        """The learner that chooses its labels in a comparison, and that learner's features.

        If it is another, this one is a final step, which learns once, from all the labels.

        Parameters
        ----------
        features
            As from `prepare`.

        Returns
        -------
        tuple
            By default, itself and these features.
        """
        return self, features

    def screener(self, texts: Sequence[str], features: Any) -> Screener | None:
        """A ranking that serves better than its own margins for reading the likeliest first."""
        return None

    def word_features(self, features: Any) -> Any:
        """What a loop tells near copies by.

        Parameters
        ----------
        features
            As from `prepare`.

        Returns
        -------
        object
            Rows of unit length; or None, to ask about near copies too.
        """
        return None

    def n_bytes(self) -> float:
        """The size of the weights that it needs to score a text, once it has learnt.

        Returns
        -------
        float
            In bytes; NaN if unknown.
        """
        return np.nan

    def training_share(self, relevant: np.ndarray) -> float:
        """The relevant share of what the learner trains on.

        Parameters
        ----------
        relevant
            The labels that it is given.

        Returns
        -------
        float
            Their own share, unless it oversamples.
        """
        return float(relevant.mean())

    def run(self, pool: Pool, rows: np.ndarray, relevant: np.ndarray) -> Run:
        require_both_classes(relevant)
        learner = clone(self)  # always afresh, so that it is known which labels it saw
        features, in_order = learner.prepare(as_texts(pool.texts)), np.argsort(rows)
        learner.learn(features, rows[in_order], relevant[in_order])
        learner.classes_ = np.array([False, True])
        margins = learner.margins(features)
        return Run(learner, learner.scores(margins), margins > 0, True)

    def _fit(self, texts: list[str], relevant: np.ndarray | None) -> None:
        if relevant is None:
            raise InputError(f"{type(self).__name__} learns from labels.", "Give them to {fit()}.")
        self.learn(self.prepare(texts), np.arange(len(texts)), relevant)

    def _decide(self, texts: list[str]) -> np.ndarray:
        return self.margins(self.features(texts))


class ProbabilisticLearner(Learner):
    """A learner whose margins are log odds, less those of its cut-off."""

    def scores(self, margins: np.ndarray) -> np.ndarray:
        return expit(margins + logit(getattr(self, "cutoff_", 0.5)))

    def predict_proba(self, X: Documents) -> np.ndarray:
        """For each text, the probabilities that it is not relevant and that it is."""
        relevant = self.scores(self.decision_function(X))
        return np.column_stack([1 - relevant, relevant])


def trained_on(about: Mapping[str, Any]) -> str:
    """The end of a learner's `Retriever.phrase`."""
    return f"trained on {about['n_labels']:,} labelled documents"


def _is_plain(value: Any) -> bool:
    if type(value) is dict:
        return all(isinstance(key, str) and _is_plain(item) for key, item in value.items())
    if type(value) in (list, tuple):
        return all(map(_is_plain, value))
    if type(value) is np.ndarray:
        return not value.dtype.hasobject
    return isinstance(value, str | int | float | np.integer | np.floating | np.bool_ | None)


def one_class_margin(relevant: np.ndarray) -> float:
    """The log odds to give every text if the labels have one class or none; else 0."""
    if not relevant.any():
        return -10.0
    return 10.0 if relevant.all() else 0.0


def oversampled(relevant: np.ndarray, factor: int, seed: int | None) -> np.ndarray:
    """All rows, plus relevant ones drawn with replacement to make ``factor`` times as many."""
    positives = np.flatnonzero(relevant)
    copies = np.random.default_rng(seed).choice(positives, (factor - 1) * len(positives))
    return np.concatenate([np.arange(len(relevant)), copies])
