"""From what a user names or hands over to the methods of a comparison or transfer study."""

import re
from collections.abc import Collection, Mapping
from typing import Any

from docsieve.corpus.validation import as_items
from docsieve.errors import InputError, check_choice
from docsieve.methods import registry
from docsieve.methods.base import Learner, Retriever
from docsieve.methods.estimator import Estimator

Source = Any  # a method's class, which takes the study's settings, or an object with its own


def choose(
    argument: str, asked: Any, offered: Collection[str]
) -> tuple[list[str], dict[str, Retriever]]:
    """The names among those ``offered``, and the user's own classifiers by name."""
    if isinstance(asked, Mapping):
        pairs = list(asked.items())
    else:
        items = [asked] if registry.as_method(asked) else as_items(asked)
        pairs = [(None, item) for item in items]
    names, own = [], dict[str, Retriever]()
    for key, item in pairs or [(None, "")]:
        method = registry.as_method(item)
        if method is None:
            check_choice(argument, item, offered)
            names.append(item)
            continue
        name = str(key or method.name)
        if name in {*own, *offered, *registry.variants()}:
            cause = f'has a classifier whose name, "{name}", is taken.'
            raise InputError(cause, "Give each a name of its own, in a dict.", argument=argument)
        own[name] = method
    return names, own


def arguments(
    cls: type[Retriever], variant: str, shared: Collection[str], own: Mapping[str, str]
) -> dict[str, str]:
    """For each argument of the class that a study decides, the name of the setting."""
    family = variant.partition("-")[0]
    taken = {name: name for name in shared if name in cls.parameters()}
    return taken | {name: setting.format(family=family) for name, setting in own.items()}


def as_learner(method: Retriever) -> Learner:
    """The method in the steps that a study drives."""
    return method if isinstance(method, Learner) else Estimator(method)


def seeded(method: Retriever, seed: int) -> Retriever:
    """The method, with this seed wherever it or a part of it takes one."""
    keys = [key for key in method.get_params() if key.endswith("random_state")]
    return method.set_params(**dict.fromkeys(keys, seed))


def identity(method: Retriever) -> dict[str, str]:
    """A user's classifier as a stored setting, by which a study notices a change."""
    parameters = f"{type(method).__name__}: {method.about()['settings']}"
    return {"classifier": re.sub(r" at 0x\w+", "", parameters)}  # addresses differ between runs
