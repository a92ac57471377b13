"""What was done in a project, as one paragraph for a paper on all of its subjects."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

import numpy as np
import pandas as pd

from docsieve.errors import InputError, counted
from docsieve.messages import Message
from docsieve.methods import registry
from docsieve.methods.query import show
from docsieve.methods.query.stored import usable_query
from docsieve.progress import Watcher, watched
from docsieve.project.audit.answers import Answered
from docsieve.project.audit.notes import caveats, latest_samples, notes
from docsieve.project.export.export import audit_design
from docsieve.project.export.reported import Asked, in_title
from docsieve.project.project import Project
from docsieve.project.retrieval.retrievals import FOR_RECALL
from docsieve.project.state.questions import CANNOT_TELL
from docsieve.project.state.settings import FIRST_SUBJECT
from docsieve.project.state.workspace import subjects_of
from docsieve.reports.project.finding_text import in_prose
from docsieve.reports.project.team_tables import alpha_sentences
from docsieve.reports.tables import with_interval

_MODEL = (
    "All estimates, with 95% intervals, come from the draws of one Bayesian model of the "
    "standard's answers, given the classifier's scores and every reading. It allows for coders' "
    "errors, and for relevant documents that the classifier cannot see."
)
_OF_ANSWERS = (
    "Each draw of the relevant documents was split among a question's answers by a multinomial "
    "logit, given the group and a classifier's predicted answer, which allows for how the training "
    "labels were chosen and for coders' errors."
)
_BY_DESIGN = (
    "Their intervals, however, rest on the sampling design alone (after Fay and Feuer 1997), and "
    "assume nothing of the classifier."
)


class _Account:
    """What there is to say of one subject. Each method gives some sentences."""

    def __init__(self, project: Project, retrieval: str, audit: int | None) -> None:
        self._project, self._retrieval, self._audit = project, retrieval, audit
        self.about = project.retrievals().set_index("name").loc[retrieval].dropna()
        alone = subjects_of(project.folder, project.subjects())
        self._samples = latest_samples(alone, audit)
        self._notes: list[Message] = notes(alone, self._samples)
        self._questions = alone.questions
        self.is_audited = bool(self._samples)
        self.has_figures = any(not sample.mostly_open for sample in self._samples)

    def definition(self) -> list[str]:
        settings = self._project.settings()
        query, described = usable_query(settings["keywords"]), settings["description"] or ""
        described = " ".join(described.split()).rstrip(".")
        return [
            *[f"The definition was “{described}”."] * bool(described),
            *([f"The keywords were: {show(query)}."] if query else []),
        ]

    def search(self) -> list[str]:
        about = self.about
        return [f"We used {_method(about)}, and retrieved {about['n_retrieved']:,.0f} documents."]

    def overruling(self) -> list[str]:
        about = self.about
        kept = f"The {about['n_labels']:,} documents labelled by then kept their labels."
        return [kept] * bool(about["use_labels"] and about["n_labels"])

    def coders(self) -> list[str]:
        given = set(self._project.labels()["coder"])
        if not (names := sorted(given - {""})):
            return ["The coders' names were not recorded."] * bool(given)
        others = ", and some without a name" * ("" in given)
        said = f"Labels were given by {counted(len(names), 'coder')} ({in_prose(names)}){others}."
        return [said, *alpha_sentences(self._project)]

    def sample(self) -> list[str]:
        if not self.is_audited:
            return ["Recall and precision have not been estimated."]
        arrays = self._samples[0].sample
        return [
            "To estimate what was missed, we drew a stratified random sample of "
            f"{arrays.drawn.sum():,} of the {(~arrays.known).sum():,} unlabelled documents, with "
            "known inclusion probabilities, to be labelled in random order and blind to the "
            "predictions."
        ]

    def check(self) -> list[str]:
        if not self.is_audited:
            return []
        drawn = audit_design(self._samples[0])["check_probability"].dropna()
        reread = self._samples[0].readings.again["doc_id"].drop_duplicates()
        if n_checked := int(reread.isin(drawn.index).sum()):
            return [
                "As a check, we drew a second random sample with known probabilities from all "
                "first readings, training labels included, and had "
                f"{counted(n_checked, 'document')} of it read again blind."
            ]
        unplanned = f"A further reading was given to {counted(len(reread), 'document')}."
        return [unplanned] * (not reread.empty)

    def standard(self) -> list[str]:
        return caveats(note for note in self._notes if note.kind == "standard")

    def results(self) -> list[str]:
        if not self.is_audited:
            return []
        with watched(Watcher()):
            audit = self._project.audit(self._audit)
            estimates, slips = audit.estimate(), audit.slips().iloc[0]
        rows = estimates[estimates["retrieval"] == self._retrieval].set_index("measure")
        if np.isnan(rows.loc["recall", "estimate"]):
            return ["The audit gives no estimate of recall for this retrieval."]
        figure = {name: with_interval(row, name == "relevant") for name, row in rows.iterrows()}
        found = (
            "Recall was {recall}, precision {precision} and F1 {f1}, and the corpus holds an "
            "estimated {relevant} relevant documents."
        )
        reversed_ = (
            "The standard would reverse an estimated {estimate:.1%} of first readings "
            "({low:.1%} to {high:.1%})."
        )
        is_known = not np.isnan(slips["estimate"])
        return [found.format(**figure), *[reversed_.format(**slips)] * is_known]

    def questions(self) -> list[str]:
        said = []
        for question in self._questions.values():
            described = " ".join(question.description.split())
            said.append(
                f"Of relevant documents, coders were asked for “{question.name}”"
                f"{described and f' (“{described}”)'}, with the "
                f"{'ordered ' * question.ordered}answers {in_prose(question.answers)}, or else "
                f"“{CANNOT_TELL}”."
            )
        return said

    def answers(self) -> list[str]:
        said = []
        for name in self._questions if self.has_figures else ():
            with suppress(InputError):  # nobody has answered it
                answered = Answered(self._samples[0], name)
                n_answered = counted(int(answered.usable.sum()), "relevant document")
                said += [_OF_ANSWERS, f"The figures for “{name}” rest on answers for {n_answered}."]
                said += caveats(answered.notes())
        return said

    def limits(self) -> list[str]:
        return caveats((note for note in self._notes if note.kind != "standard"), self._retrieval)


def methods_paragraph(subjects: Mapping[str, Project], asked: Asked) -> str:
    """Describe the search, the labelling, the audit and the findings' method for these subjects."""
    accounts = {name: _Account(own, asked.retrieval, asked.audit) for name, own in subjects.items()}

    def said(*parts: Callable[[_Account], list[str]]) -> list[str]:
        return _once({name: [s for part in parts for s in part(a)] for name, a in accounts.items()})

    names, has_figures = list(subjects), any(own.has_figures for own in accounts.values())
    sizes = sorted({len(own.frozen(asked.retrieval)) for own in subjects.values()})
    versions = sorted({own.about["versions"]["docsieve"] for own in accounts.values()})
    sought = f"{counted(len(names), 'subject')}, {in_prose(names)}," if len(names) > 1 else names[0]
    sentences = [
        f"We searched {'up to ' * (len(sizes) > 1)}{sizes[-1]:,} documents for "
        f"{'one subject' if names == [FIRST_SUBJECT] else sought} with docsieve "
        f"{in_prose(versions)}.",
        *said(_Account.definition, _Account.search),
        *said(_Account.overruling),
        *said(_Account.questions),
        *said(_Account.coders),
        *said(_Account.sample),
        *said(_Account.check),
        *said(_Account.standard),
        *[_MODEL] * has_figures,
        *said(_Account.results),
        *(_of_findings(asked) if has_figures else []),
        *said(_Account.answers),
        *said(_Account.limits),
    ]
    return " ".join(sentences)


def _once(each: Mapping[str, Sequence[str]]) -> list[str]:
    """Each sentence once, after the names of its subjects, unless it holds for all.

    >>> _once({"oil": ["We read.", "It rose."], "tax": ["We read."]})
    ['We read.', 'For oil, it rose.']
    """
    sentences = []
    for own in dict.fromkeys(own for listed in each.values() for own in listed):
        names = [name for name, listed in each.items() if own in listed]
        is_shared = len(names) == len(each)
        sentences.append(own if is_shared else f"For {in_prose(names)}, {own[0].lower()}{own[1:]}")
    return sentences


def _method(about: pd.Series) -> str:
    if about["method"] != FOR_RECALL:
        return registry.phrase(about["method"], about)
    return (
        f"a logistic regression, with the highest cutoff ({about['cutoff']:.2g}) at which the "
        f"audit showed a recall of at least {about['recall']:g} with "
        f"{about['confidence']:.0%} confidence"
    )


def _of_findings(asked: Asked) -> list[str]:
    contrasted = [] if asked.contrast is None else [[asked.contrast["by"]]]
    weighted = f", weighted by {asked.weights}" if asked.weights else ""
    sentences = []
    if titles := dict.fromkeys(map(in_title, [*asked.breakdowns, *contrasted])):
        sentences.append(
            f"Shares by {' and by '.join(titles)} were estimated with that model{weighted}, with "
            "a random effect and room for a blind spot in each group, and a random walk along "
            "any periods or numbers."
        )
        sentences += [_BY_DESIGN] * (asked.interval == "design")
    if fitted := asked.fitted:
        clustered = f", clustered by {fitted['cluster']}" if fitted.get("cluster") else ""
        sentences.append(
            f"The regression {fitted['formula']}{weighted and weighted + ','} was fitted to the "
            f"whole corpus as the draws fill it in, with robust standard errors{clustered}, and "
            "the fits were pooled by Rubin's (1987) rules."
        )
    return sentences
