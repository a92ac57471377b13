"""What a follow-up question's answer is likely to be, for every document."""

import numpy as np
import pandas as pd

from docsieve.project.state.questions import Question
from docsieve.project.state.subject import Subject


def predicted(subject: Subject, question: Question) -> pd.DataFrame:
    """By id, each choice's probability if the document is relevant.

    It is learned from the training labels' first answers, and from readers. Like the learner, it
    sees nothing of an audit.
    """
    from docsieve.methods.multiclass import predicted_answers  # slow to import

    documents, choices = subject.documents, pd.Index(question.choices)

    def numbered(answers: pd.DataFrame) -> np.ndarray:
        first = answers.drop_duplicates("doc_id").set_index("doc_id")["answer"]
        return choices.get_indexer(first.reindex(documents.ids))

    given = subject.log.answers([subject.number], replaced=True)
    given = given[(given["question"] == question.name) & (given["rereading"] == 0)]
    training = given[~given["doc_id"].isin(subject.audits.items()["doc_id"])]
    said = subject.predictions.answers(question.name)
    readers = [numbered(said[said["reader"] == name]) for name in subject.reader_answers()]
    _, blocks = documents.features.views(subject.settings.encoder)
    probabilities = predicted_answers(blocks, readers, numbered(training), len(choices))
    return pd.DataFrame(probabilities, documents.ids, choices)
