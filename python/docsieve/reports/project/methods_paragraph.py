"""What was done in a project, as a paragraph for a paper."""

import numpy as np
import pandas as pd

from docsieve.methods import registry
from docsieve.project.project import Project
from docsieve.project.retrieval.retrievals import FOR_RECALL
from docsieve.reports.tables import with_interval


def methods_paragraph(project: Project, retrieval: str, estimates: pd.DataFrame | None) -> str:
    """Describe one retrieval, the labelling and the audit."""
    about = project.retrievals().set_index("name").loc[retrieval].dropna()
    sentences = [
        f"We searched {len(project.frozen(retrieval)):,} documents with docsieve "
        f"{about['versions']['docsieve']}, using {_method(about)}, and retrieved "
        f"{about['n_retrieved']:,.0f}."
    ]
    if about["use_labels"] and about["n_labels"]:
        sentences.append(f"The {about['n_labels']:,} documents labelled by then kept their labels.")
    agreement = project.agreement()
    if not np.isnan(agreement["alpha"]):
        sentences.append(
            f"On the {agreement['n_documents']:,} documents that several coders labelled, "
            f"Krippendorff's alpha was {agreement['alpha']:.2f}."
        )
    audit = project.audit_summary()
    if audit is None or estimates is None:
        return " ".join([*sentences, "Its recall and precision have not been estimated."])

    sentences.append(
        f"To estimate what it missed, we drew a stratified random sample of "
        f"{audit['n_drawn']:,} of the {audit['n_unlabelled']:,} unlabelled documents, with known "
        "inclusion probabilities, to be labelled in random order and blind to the predictions."
    )
    sentences += _rereading(project.audit().slips().iloc[0])
    rows = estimates[estimates["retrieval"] == retrieval].set_index("measure")
    if np.isnan(rows.loc["recall", "estimate"]):
        return " ".join([*sentences, "This audit gives no estimate for this retrieval."])
    figure = {
        measure: with_interval(row, measure == "relevant") for measure, row in rows.iterrows()
    }
    sentences.append(
        f"With 95% intervals from beta-binomial draws within strata (after Webber 2013), recall "
        f"was {figure['recall']}, precision {figure['precision']} and F1 {figure['f1']}, and the "
        f"corpus holds an estimated {figure['relevant']} relevant documents."
    )
    return " ".join(sentences)


def _method(about: pd.Series) -> str:
    if about["method"] != FOR_RECALL:
        return registry.phrase(about["method"], about)
    return (
        f"a logistic regression, with the highest cutoff ({about['cutoff']:.2g}) at which the "
        f"audit showed a recall of at least {about['recall']:g} with "
        f"{about['confidence']:.0%} confidence"
    )


def _rereading(slips: pd.Series) -> list[str]:
    if not slips["n_reread"]:
        return []
    return [
        "Answers that carried much weight, mixed with a random share of the rest, were read "
        f"again ({slips['n_reread']:,.0f} documents) and decided by majority; an estimated "
        f"{slips['estimate']:.1%} of single readings were slips ({slips['low']:.1%} to "
        f"{slips['high']:.1%})."
    ]
