"""What an audit says of a follow-up question: the answers' shares, their mean, and contrasts."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pandas as pd

from docsieve.errors import InputError, counted, listing
from docsieve.messages import Message
from docsieve.project.audit.answer_readings import AnswerReadings
from docsieve.project.audit.findings import check_n_values, stacked_draws
from docsieve.project.audit.groups import FIRST, SECOND, Breakdown, Sides
from docsieve.project.audit.sample import AuditSample
from docsieve.project.retrieval.predicted_answers import Predictor
from docsieve.project.state.questions import CANNOT_TELL, MEAN
from docsieve.stats.audit import terms
from docsieve.stats.audit.answers import UNRULED, Answers, by_answer, means
from docsieve.stats.audit.checking import SMALLEST_MAJORITY
from docsieve.stats.audit.draws import Draws
from docsieve.stats.audit.measures import UNKNOWN, Figure


class Answered:
    """One question's readings in one audit.

    Attributes
    ----------
    names : the answers that have a share. "cannot tell" is the last, if anyone has said it.
    usable : the documents with an answer that are more likely relevant than not.
    """

    def __init__(self, sample: AuditSample, name: str) -> None:
        sample.require_answers()
        self.sample, self.question = sample, sample.subject.question(name)
        self._readings = AnswerReadings(sample, self.question)
        readings, question = self._readings.counted, self.question
        self.names = list(dict.fromkeys([*question.answers, *readings["answer"]]))
        rows = sample.ids.get_indexer(readings["doc_id"])
        codes = pd.Index(self.names).get_indexer(readings["answer"])
        given = np.zeros((len(sample.ids), len(self.names)), int)
        np.add.at(given, (rows, codes), 1)

        ruling = np.full(len(sample.ids), UNRULED)
        is_news = ~readings["doc_id"].duplicated().to_numpy()
        if adjudicator := sample.standard.adjudicator:
            is_ruling = (readings["coder"].str.casefold() == adjudicator.casefold()).to_numpy(bool)
            ruling[rows[is_ruling]] = codes[is_ruling]
            is_news &= ~is_ruling
        elif sample.standard.panel >= SMALLEST_MAJORITY:
            is_decided = given.max(axis=1) > sample.standard.panel // 2
            ruling[is_decided] = given[is_decided].argmax(axis=1)
        # A ruling was made from the further readings, so beside it only the first is news.
        is_spent = (ruling[rows] != UNRULED) & ~is_news
        np.subtract.at(given, (rows[is_spent], codes[is_spent]), 1)

        scale = np.full(len(self.names), np.nan)
        if question.ordered:
            scale[: len(question.answers)] = 1 + np.arange(len(question.answers))
        predictor = Predictor(sample.subject, question, self._readings.for_training)
        probabilities = predictor.probabilities().loc[sample.ids, self.names].to_numpy()
        self.arrays = Answers(given, ruling, probabilities, scale)
        self.usable = self.arrays.answered & (sample.draws.expected > 0.5)
        if not self.usable.any():
            cause = f'No relevant document of this audit has an answer to "{question.name}".'
            raise InputError(
                " ".join([cause, *(note.cause for note in self._out_of_turn())]),
                "Get those that are due from {audit_batch()}.",
                kind="no_answers",
            )

    @property
    def with_named_answer(self) -> np.ndarray:
        """Documents by the named answers: whether it is `usable`, and someone has said so."""
        return self.arrays.named[:, : len(self.question.answers)] & self.usable[:, None]

    def draws(
        self, own: Sequence[terms.Term], apart: Sequence[np.ndarray], *, centred: bool = False
    ) -> list[Draws]:
        """For each of the `names`."""
        return by_answer(self.sample.draws, self.arrays, own, apart, centred=centred)

    def spelled(self, answer: object) -> str:
        """One of the `names`, from any letter case."""
        with suppress(InputError):
            if (own := str(self.question.parse(pd.Series([answer]), "answer")[0])) in self.names:
                return own
        cause = f'is "{answer}". Those to "{self.question.name}" are: {listing(self.names, 60)}.'
        raise InputError(cause, kind="unknown_answers", argument="answer")

    def values(self, answer: str) -> np.ndarray:
        """What each of the `names` counts as in this answer's share, or in the `MEAN`."""
        if answer != MEAN:
            return 1.0 * (np.array(self.names) == answer)
        if not self.question.ordered:
            raise InputError(
                f'The answers to "{self.question.name}" have no order, and so no mean.',
                "Take the share of one {answer=}: {choices}.",
                kind="unordered_question",
                choices=listing(self.names, 30),
            )
        return self.arrays.scale

    def figures(
        self,
        wanted: Sequence[str],
        own: list[terms.Term],
        codes: np.ndarray,
        n_groups: int,
        weights: np.ndarray | None,
    ) -> list[list[Figure]]:
        """Groups by answers. A group without a usable answer has none."""
        codes, apart = codes[: len(self.usable)], []
        if weights is not None:
            weights = weights[: len(codes)]
            own, apart = [*own, terms.trend(weights)], [weights]
        values = np.array(list(map(self.values, wanted)))
        found = means(self.draws(own, [codes, *apart]), values, codes, n_groups, weights)
        n_answered = self.n_answered(codes, n_groups, wanted[0])
        return [
            one if n else [UNKNOWN] * len(one) for one, n in zip(found, n_answered, strict=True)
        ]

    def n_answered(self, codes: np.ndarray, n_groups: int, answer: str = "") -> np.ndarray:
        """For each group, the number of `usable` documents; for the `MEAN`, with a named answer."""
        rows = self.with_named_answer.any(axis=1) if answer == MEAN else self.usable
        return np.bincount(codes[: len(rows)][rows], minlength=n_groups)

    def notes(self, unanswered: Sequence[object] = (), given: str = "No estimate") -> list[Message]:
        """What a result rests on, which has nothing to go on for these groups."""
        name, arrays, found = self.question.name, self.arrays, self._out_of_turn()
        n_open = int(((self.sample.sample.answer == 1) & ~arrays.answered).sum())
        if (n_open := n_open - self._readings.n_waiting) > 0:
            cause = f'Read as relevant, and without an answer to "{name}": {n_open:,}.'
            found.append(Message(cause, "Get them from {audit_batch()}.", "open_questions"))
        if n_changed := self._readings.n_changed:
            cause = (
                f'Answers to "{name}" were changed or added to after the check began, for '
                f"{counted(n_changed, 'document')}. That changes the export and no estimate."
            )
            found.append(Message(cause, kind="changed_after_check", n_documents=n_changed))
        if not (arrays.given.sum(axis=1) + (arrays.ruling != UNRULED) > 1).any():
            cause = f'No answer to "{name}" has been checked by a second reading.'
            found.append(Message(cause, kind="unchecked_answers", caveat=cause))
        if len(unanswered):
            cause = (
                f"{given} for {counted(len(unanswered), 'group')}, in which no relevant "
                f"document has an answer: {listing(unanswered)}."
            )
            remedy = "Draw more likely ones with {draw_audit()} and {question=}."
            found.append(Message(cause, remedy, kind="nothing_to_go_on"))
        return found

    def _out_of_turn(self) -> list[Message]:
        cause = (
            f"Answered out of the random order, and not yet counted: "
            f"{counted(self._readings.n_waiting, 'document')}."
        )
        remedy = "They count once the open ones before them are answered. Use {audit_batch()}."
        return [Message(cause, remedy, kind="out_of_turn")] * bool(self._readings.n_waiting)

    def coding(self, what: str, values: np.ndarray) -> Message:
        """What the named answers count as, for a reader of a mean or a regression."""
        named = zip(self.question.answers, values, strict=False)
        cause = f"In {what}, " + ", ".join(f"“{name}” is {value:g}" for name, value in named)
        cause += f", and “{CANNOT_TELL}” is left out." if CANNOT_TELL in self.names else "."
        return Message(cause, kind="answers_as_numbers", caveat=cause)

    def on_mean(self, answer: str) -> list[Message]:
        """The `coding`, if the answer is the `MEAN`."""
        return [self.coding("the mean", self.arrays.scale)] if answer == MEAN else []


def answers_table(
    sample: AuditSample, question: str, groups: Breakdown, weights: np.ndarray | None, mean: bool
) -> pd.DataFrame:
    """A row per group and answer, as `Audit.answers` describes it."""
    answered, n_groups = Answered(sample, question), len(groups.names)
    wanted, own = [MEAN] if mean else answered.names, groups.terms(len(sample.ids))
    figures = answered.figures(wanted, own, groups.codes, n_groups, weights)
    n_answered = answered.n_answered(groups.codes, n_groups, wanted[0])
    tables = [
        groups.beside(
            pd.DataFrame(
                {"answer": answer, **figure.summary(), "n_answered": n}
                for figure, n in zip(each, n_answered, strict=True)
            )
        )
        for answer, *each in zip(wanted, *figures, strict=True)
    ]
    tables = [own[groups.has_documents] for own in tables]
    table = pd.concat(tables).sort_index(kind="stable").reset_index(drop=True)
    table["answer"] = pd.Categorical(table["answer"], wanted, answered.question.ordered)
    unanswered = tables[0]["group"][tables[0]["n_answered"] == 0].tolist()
    table.attrs["notes"] = answered.notes(unanswered) + answered.on_mean(wanted[0])
    return table


def contrast_table(
    sample: AuditSample, question: str, answer: str | None, sides: Sides, weights: np.ndarray | None
) -> pd.DataFrame:
    """One row, as `Audit.contrast` describes it for a question."""
    answered = Answered(sample, question)
    answer = MEAN if answer is None else answered.spelled(answer)
    figures = answered.figures([answer], sides.terms(len(sample.ids)), sides.codes, 3, weights)
    difference = figures[FIRST][0] - figures[SECOND][0]
    n_answered = answered.n_answered(sides.codes, 3, answer)
    row = {
        "first": sides.first,
        "second": sides.second,
        "n_first": n_answered[FIRST],
        "n_second": n_answered[SECOND],
        "question": answered.question.name,
        "answer": answer,
        **difference.summary(),
        "p_value": difference.p_value(),
    }
    table = pd.DataFrame([row])
    named = zip((sides.first, sides.second), n_answered, strict=False)
    table.attrs["notes"] = answered.notes([side for side, n in named if not n]) + answered.on_mean(
        answer
    )
    return table


def plausible_values(
    sample: AuditSample, groups: Breakdown, n_values: int, documents: bool, question: str
) -> pd.DataFrame:
    """As `Audit.plausible_values` describes them for a question."""
    answered, n_groups = Answered(sample, question), len(groups.names)
    codes = groups.codes[: len(sample.ids)]
    each = answered.draws(groups.terms(len(codes)), [codes], centred=True)
    check_n_values(n_values, each[0].counts.shape[1])
    as_answers = pd.CategoricalDtype(answered.names, answered.question.ordered)
    sums = np.array([own.sums(codes, n_groups) for own in each]).round().astype(int)

    def of_documents(draw: int) -> pd.DataFrame:
        totals = np.cumsum([own.counts[own.cells, draw] for own in each], axis=0)
        places = (each[0].ranks(draw) >= totals).sum(axis=0)
        relevant = places < len(each)
        given = pd.Categorical.from_codes(np.where(relevant, places, -1), dtype=as_answers)
        return pd.DataFrame({"doc_id": sample.ids, "relevant": relevant, "answer": given})

    def of_groups(draw: int) -> pd.DataFrame:
        n_relevant = pd.Series(sums[:, :, draw].sum(axis=0))
        tables = (
            pd.DataFrame(
                {"answer": name, "n_relevant": n_relevant, "n": own, "share": own / n_relevant}
            ).astype({"answer": as_answers})
            for name, own in zip(answered.names, sums[:, :, draw], strict=True)
        )
        return pd.concat(groups.beside(one, named=True) for one in tables).sort_index(kind="stable")

    table = stacked_draws(map(of_documents if documents else of_groups, range(int(n_values))))
    names = groups.beside(pd.DataFrame(index=groups.names.index))["group"]
    unanswered = names[(answered.n_answered(codes, n_groups) == 0) & groups.has_documents].tolist()
    table.attrs["notes"] = answered.notes(unanswered, "Only guesses")
    return table
