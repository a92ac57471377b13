"""The table of methods, which every job asks. A class is imported when it is first needed."""

import ast
import inspect
import re
from collections.abc import Mapping
from difflib import get_close_matches
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from docsieve.errors import InputError, check_choice, listing

if TYPE_CHECKING:
    from docsieve.methods.base import Retriever

# Studies store these names, and a comparison's methods in this order, so add at the end.
METHODS: dict[str, "str | type[Retriever]"] = {
    "keywords": "docsieve.methods.keywords:Keywords",
    "expansion": "docsieve.methods.expansion:ExpandedKeywords",
    "topics": "docsieve.methods.topics.rule:TopicRule",
    "svm": "docsieve.methods.svm:Svm",
    "bert": "docsieve.methods.neural.bert:Bert",
    "hybrid": "docsieve.methods.hybrid.hybrid:Hybrid",
    "naivebayes": "docsieve.methods.naive_bayes:NaiveBayes",
    "neural": "docsieve.methods.neural.neural:Neural",
    "finetuned": "docsieve.methods.neural.finetuned:FineTuned",
}


def names() -> list[str]:
    """Every method's name. This imports none of them."""
    return list(METHODS)


def get(name: str) -> "type[Retriever]":
    """The class of this name."""
    check_choice("method", name, METHODS)
    entry = METHODS[name]
    return resolve_name(entry) if isinstance(entry, str) else entry


def declared(name: str) -> dict[str, str]:
    """The plain strings in the body of a method's class, without importing it.

    Any method imports scikit-learn, which takes over a second that a figure should not wait for.
    """
    entry = METHODS.get(name)
    return _strings_in_class(*entry.split(":")) if isinstance(entry, str) else {}


@cache
def _strings_in_class(module: str, name: str) -> dict[str, str]:
    spec, strings = find_spec(module), {}
    source = Path(spec.origin).read_text("utf-8") if spec and spec.origin else ""
    classes = [node for node in ast.parse(source).body if isinstance(node, ast.ClassDef)]
    for line in (line for node in classes if node.name == name for line in node.body):
        match line:
            case ast.Assign([ast.Name(attribute)], ast.Constant(str(value))):
                strings[attribute] = value
    return strings


def variants() -> "dict[str, type[Retriever]]":
    """The names under which methods enter a comparison or a transfer study, with their classes."""
    return {variant: cls for cls in map(get, METHODS) for variant in cls.variants}


def register(cls: "type[Retriever]") -> "type[Retriever]":
    """Make your own `Learner` or `Retriever` known by its ``name``, until Python ends.

    Parameters
    ----------
    cls
        The subclass.

    Returns
    -------
    type
        That class, so that this can decorate it.

    Examples
    --------
    >>> import docsieve as ds
    >>> @ds.register  # doctest: +SKIP
    ... class Long(ds.Retriever):
    ...     def _decide(self, texts):
    ...         return np.array([len(text) - 500.0 for text in texts])
    """
    from docsieve.methods.base import Retriever

    if not (inspect.isclass(cls) and issubclass(cls, Retriever)):
        raise InputError(f"Only a subclass of Learner or Retriever can be registered; got {cls!r}.")
    built_in = [name for name, entry in METHODS.items() if isinstance(entry, str)]
    taken = {"learner", "external", "reader", "query", *built_in}
    taken.update(variant for name in built_in for variant in get(name).variants)
    if taken & {cls.name, *cls.variants} or not re.fullmatch(r"[\w-]+", cls.name):
        raise InputError(
            f'A method cannot be called "{cls.name}".',
            "Give the class a name of its own, in letters, digits and hyphens.",
        )
    METHODS[cls.name] = cls
    return cls


def build(name: str, defaults: Mapping[str, Any], options: Mapping[str, Any]) -> "Retriever":
    """An unfitted method, with those ``defaults`` that it takes, and all the user's ``options``."""
    cls = get(name)
    known = cls.parameters()
    for option in options:
        if option not in known:
            close = get_close_matches(option, known, 1)
            hint = f"Did you mean {{{close[0]}=}}?" if close else "They are: {known}."
            cause = f'The method {name} has no setting "{option}".'
            raise InputError(cause, hint, kind="unknown_setting", known=listing(known, 30))
    taken = {
        key: value
        for key, value in defaults.items()
        if key in known and key not in cls.ignored_defaults and value is not None
    }
    return cls.variant(name, taken | dict(options))


def as_method(thing: Any) -> "Retriever | None":
    """A method as it is, a scikit-learn estimator as a method, and anything else as None."""
    from sklearn.base import BaseEstimator

    from docsieve.methods.base import Retriever
    from docsieve.methods.estimator import Estimator

    if isinstance(thing, Retriever):
        return thing
    return Estimator(thing) if isinstance(thing, BaseEstimator) else None


def phrase(name: str, about: Mapping[str, Any]) -> str:
    """A retrieval for a methods paragraph, from its `Retriever.about` and its ``n_labels``."""
    if name in ("external", "reader"):
        model = about.get("model")
        whose = (
            f"the answers of the language model {model}" if model else "predictions made elsewhere"
        )
        rest = (
            f", with a learner for {about['n_unread']:,.0f} documents"
            if about.get("n_unread")
            else ""
        )
        return whose + rest
    name = "hybrid" if name == "learner" else name
    return get(name).phrase(about) if name in METHODS else name


def restored(state: dict[str, Any]) -> "Retriever":
    """A method that scores texts as the one did whose `Retriever.state` this is."""
    kind = state["kind"]
    for name in [kind] if kind in METHODS else METHODS:
        if get(name).saved_as == kind:
            return get(name).restored(state)
    raise InputError(
        f'That retrieval is by the method "{kind}", which is not known here.',
        "Register its class first, with docsieve.register in Python.",
        kind="unknown_method",
    )
