"""The learners of a comparison, and the protocol under which each asks for labels."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from docsieve.features import hub
from docsieve.features.encoder import Encoder
from docsieve.methods.base import Learner
from docsieve.methods.bert import BERT_BASE, Bert
from docsieve.methods.hybrid import Hybrid
from docsieve.methods.query import show
from docsieve.methods.svm import Svm
from docsieve.progress import say
from docsieve.workflows.comparison.simulation import Simulation
from docsieve.workflows.comparison.task import Plan, Task

_BERT_FOR = {"en": BERT_BASE, "de": "dbmdz/bert-base-german-uncased"}  # the study's two models
_MULTILINGUAL_BERT = "google-bert/bert-base-multilingual-cased"
_BERT_OPTIONS = ("recipe", "epochs", "learning_rate", "head", "tail")


def plan_svm(task: Task, *, active: bool) -> Plan:
    """The study's SVM."""
    settings = task.settings
    svm = Svm(
        settings.svm_costs,
        oversample=1 if active else settings.oversample,
        language=task.language,
        dfm_engine=task.dfm_engine,
        random_state=settings.seed,
    )
    own = task.used("language", "dfm_engine", "svm_costs")
    return _as_in_study(task, svm, task.dfm_engine, own, active)[1]


def plan_bert(task: Task, *, active: bool) -> Plan:
    """The study's BERT, fine-tuned anew at every step."""
    hub.require_torch("BERT")
    settings = task.settings
    model = settings.bert_model
    if model == "auto":
        model = _BERT_FOR.get(task.language, _MULTILINGUAL_BERT)
    own = task.used(*(f"bert_{name}" for name in _BERT_OPTIONS))
    bert = Bert(
        model,
        oversample=1 if active else settings.oversample,
        random_state=settings.seed,
        **{name.removeprefix("bert_"): value for name, value in own.items()},
    )
    engine = f"{model} on {hub.best_device()}"
    simulation, plan = _as_in_study(task, bert, engine, own | {"bert_model": model}, active)

    def seconds_per_fold() -> float:
        steps = simulation.steps
        n_trained = sum(steps) * (1 + (bert.oversample - 1) * task.relevant.mean())
        n_scored = sum(steps) + len(steps) * len(task.corpus)
        return bert.estimate_seconds(simulation.features, n_trained, n_scored)

    return replace(plan, seconds_per_unit=seconds_per_fold)


def bert_is_fast() -> bool:
    """Whether torch is installed and has a GPU."""
    return hub.has_torch() and hub.best_device() != "cpu"


def plan_hybrid(task: Task) -> Plan:
    """`Hybrid`, from no labels: it has only the user's keywords and description to start from."""
    settings = task.settings
    if task.encoder:
        Encoder(task.encoder).check()
    hybrid = Hybrid(
        task.keywords,
        description=task.description,
        random_state=settings.seed,
        **task.used("encoder", "omega", "language"),
    )
    strategy, size = settings.hybrid_strategy, settings.hybrid_batch_size
    simulation = Simulation(task, hybrid, task.encoder or "words", strategy, strategy, size, size)
    own = task.used("language", "encoder", "omega", "hybrid_batch_size", "hybrid_strategy")
    hints = {"keywords": task.query and show(task.query), "description": task.description}
    return simulation.plan(own | hints)


def _as_in_study(
    task: Task, learner: Learner, engine: str, own: Mapping[str, Any], active: bool
) -> tuple[Simulation, Plan]:
    """Start from random labels, then add uncertain batches, or random ones with oversampling."""
    steps = task.used("first_labels", "batch_size")
    strategy = "uncertainty" if active else "random"
    simulation = Simulation(task, learner, engine, strategy, "random", **steps)
    if active and len(simulation.steps) == 1:
        say(
            f"Active learning gets no turn: all its {simulation.steps[0]} labels are the random "
            "start. Lower the setting first_labels to see it work."
        )
    oversampling = {} if active else task.used("oversample")
    return simulation, simulation.plan({**own, **steps, **oversampling})
