"""What a follow-up question's answer is likely to be, for every document."""

import hashlib

import numpy as np
import pandas as pd

from docsieve.project.state.questions import Question
from docsieve.project.state.subject import Subject


class Predictor:
    """It learns from the ``training`` answers, by id, and from readers. Like the learner, it must
    see nothing of an audit."""

    def __init__(self, subject: Subject, question: Question, training: pd.Series) -> None:
        self._subject, self._choices = subject, pd.Index(question.choices)
        said = subject.predictions.answers(question.name).set_index("doc_id")
        names = [name for name in subject.reader_answers() if name in set(said["reader"])]
        self._readers = [self._numbered(said["answer"][said["reader"] == name]) for name in names]
        self._training = self._numbered(training)
        inputs = np.concatenate([[len(self._choices)], self._training, *self._readers])
        self._inputs = hashlib.sha256(inputs.astype("<i4").tobytes()).hexdigest()

    def _numbered(self, answers: pd.Series) -> np.ndarray:
        return self._choices.get_indexer(answers.reindex(self._subject.documents.ids))

    @property
    def is_taught(self) -> bool:
        """Whether it has anything to go on. Without, every choice is as likely as another."""
        return bool(self._readers) or bool((self._training >= 0).any())

    def probabilities(self) -> pd.DataFrame:
        """By id, each choice's probability if the document is relevant."""
        carried = self._subject.predictions.carried(self._inputs)
        values = self._fitted(self._subject) if carried is None else carried.to_numpy()
        return pd.DataFrame(values, self._subject.documents.ids, self._choices)

    def carry(self, original: Subject) -> None:
        """In an archive's copy of the ``original``, keep the probabilities, since its reader may
        have neither the texts nor the encoder."""
        if self.is_taught and self._subject.predictions.carried(self._inputs) is None:
            table = pd.DataFrame(self._fitted(original)).rename(columns=str)
            self._subject.predictions.carry(self._inputs, table)

    def _fitted(self, with_features: Subject) -> np.ndarray:
        from docsieve.methods.multiclass import predicted_answers  # slow to import

        n_choices = len(self._choices)
        if not self.is_taught:
            return np.full((len(self._training), n_choices), 1 / n_choices)
        _, blocks = with_features.documents.features.views(with_features.settings.encoder)
        return predicted_answers(blocks, self._readers, self._training, n_choices)
