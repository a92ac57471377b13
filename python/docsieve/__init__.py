"""Find the documents about one subject in a corpus, and compare the ways of finding them.

Names are imported on first use, so that ``import docsieve`` loads no heavy library.
"""

import os
from importlib import import_module
from typing import Any

__version__ = "0.2.0"

# These libraries report their use unless told otherwise before they load. Every process that does
# our work, be it R, the app or a worker on a cluster, imports this file first.
os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")

_HOMES = {
    "Corpus": "corpus.corpus",
    "read_corpus": "corpus.loading",
    "read_keywords": "methods.query.dictionaries",
    "Dfm": "features.text.dfm",
    "build_dfm": "features.text.dfm",
    "Encoder": "features.vectors.encoder",
    "Keywords": "methods.keywords",
    "check_query": "methods.query.checking",
    "ExpandedKeywords": "methods.expansion",
    "Ctm": "methods.topics.ctm",
    "TopicRule": "methods.topics.rule",
    "Svm": "methods.svm",
    "Bert": "methods.neural.bert",
    "NaiveBayes": "methods.naive_bayes",
    "Neural": "methods.neural.neural",
    "Hybrid": "methods.hybrid.hybrid",
    "LanguageModel": "methods.llm.language_model",
    "FineTuned": "methods.neural.finetuned",
    "Estimator": "methods.estimator",
    "Retriever": "methods.base",
    "Learner": "methods.base",
    "register": "methods.registry",
    "LearningLoop": "methods.loop",
    "compare": "workflows.comparison.run",
    "Results": "workflows.comparison.results",
    "transfer": "workflows.transfer.run",
    "TransferResults": "workflows.transfer.results",
    "Project": "project.project",
    "Audit": "project.audit.audit",
    "plan": "project.audit.planning",
    "apply": "workflows.apply",
    "report": "reports.project.report",
    "replicate": "reports.project.replicate",
    "sentence": "reports.project.finding_text",
    "write_result": "reports.project.result_files",
    "DocsieveError": "errors",
}
_MODULES = {
    "datasets": "corpus.datasets",
    "errors": "errors",
    "figures": "reports.figures",
    "shipped": "shipped",
}

__all__ = [*_HOMES, *_MODULES]


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(f"docsieve.{_MODULES[name]}")
    if name in _HOMES:
        return getattr(import_module(f"docsieve.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'docsieve' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted(__all__)
