"""Plotly figures of stored results, for notebooks, the report and the app."""

from docsieve.reports.canvas import data
from docsieve.reports.comparison.learning_figures import (
    active_gain,
    fold_curves,
    instability,
    learning_curves,
    relevant_share,
)
from docsieve.reports.comparison.list_figures import (
    expansion_lines,
    keyword_lists,
    predictive_terms,
)
from docsieve.reports.comparison.overview_figures import (
    across_studies,
    f1_by_labels,
    f1_by_time,
    precision_recall,
    ranking,
)
from docsieve.reports.comparison.replication import beside_published
from docsieve.reports.comparison.side_by_side import side_by_side
from docsieve.reports.comparison.topic_figures import (
    rule_distribution,
    rule_thresholds,
    rules_by_size,
)
from docsieve.reports.project.answer_figures import answers_by_group
from docsieve.reports.project.audit_figures import (
    audit_intervals,
    bias_by_group,
    coefficients,
    readers_side_by_side,
    recall_curve,
)
from docsieve.reports.project.finding_figures import prevalence_by_group
from docsieve.reports.transfer.figures import pairwise, slopes

__all__ = [
    "across_studies",
    "active_gain",
    "answers_by_group",
    "audit_intervals",
    "beside_published",
    "bias_by_group",
    "coefficients",
    "data",
    "expansion_lines",
    "f1_by_labels",
    "f1_by_time",
    "fold_curves",
    "instability",
    "keyword_lists",
    "learning_curves",
    "pairwise",
    "precision_recall",
    "predictive_terms",
    "prevalence_by_group",
    "ranking",
    "readers_side_by_side",
    "recall_curve",
    "relevant_share",
    "rule_distribution",
    "rule_thresholds",
    "rules_by_size",
    "side_by_side",
    "slopes",
]
