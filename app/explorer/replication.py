"""The shipped results beside the published ones."""

import pandas as pd
import streamlit as st

from docsieve import shipped
from docsieve.reports import figures
from docsieve.reports.comparison.replication import figures_table, findings_table
from docsieve.reports.transfer import tables as transfer_tables
from docsieve.shipped.replication import DIFFERENCES, PUBLISHED_TRANSFER
from docsieve.shipped.studies import TRANSFER
from docsieve.workflows.comparison.reductions import shared_fold_notes
from widgets.charts import chart, heading
from widgets.text import notice, section, table, title

# Shipped results never change while the app runs.
_figure, _figures, _findings = map(
    st.cache_resource(show_spinner=False), (figures.beside_published, figures_table, findings_table)
)


def show(_: None) -> None:
    title(
        "Our figures beside the published ones",
        "docsieve's runs of the protocols of Wankmüller (2022) and Büyüköz (2020).",
    )
    chart(
        "Retrieving relevant documents",
        _figure(),
        "● Ours, held out, at 1,000 labels. ○ Ours, optimistic: picked with all the labels. "
        "✕ Published, and scored in the same way. Our BERT has a reduced protocol, which is "
        "set out below. Our German tweets are other ones, about another subject.",
    )
    table(_figures())
    reuters = shipped.load("reuters")
    notice([f"Reuters: {note}" for note in shared_fold_notes(reuters.to_pandas())])
    section("Where the work differs")
    table(pd.DataFrame(DIFFERENCES.items(), columns=["Part", "Ours"]))
    heading(
        "Do the findings hold?",
        shipped.findings,
        "All ours: the mean change in the lists with nine terms added per keyword; and the SVM's "
        "F1 with active learning, less that with passive learning.",
    )
    table(_findings())
    transfer = shipped.load(TRANSFER)
    heading("From movie to customer reviews", transfer.summary, "Ours, in macro F1.")
    table(transfer_tables.overview(transfer).drop(columns="New context"))
    notice([f"Published: {PUBLISHED_TRANSFER}", *transfer.notes()[1:]])
