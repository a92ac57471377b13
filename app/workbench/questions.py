"""Adding a follow-up question to the codebook, and wording one anew."""

import streamlit as st

from docsieve.project.labelling.follow_ups import questions_table
from docsieve.project.state.questions import Question
from widgets.text import guarded, section, table
from workbench.bench import Bench

_NEW = Question("", [], False, "")


def show_questions(bench: Bench) -> None:
    """One subject's questions, with the means to add and change them."""
    section(
        "Follow-up questions",
        "A coder who says “relevant” is asked these at once. Documents that were read before a "
        "question come up under Audit, once the audit is finished.",
    )
    subjects = bench.project._subjects()
    if subjects.questions:
        table(questions_table(subjects))
    with st.container(horizontal=True):
        for question in [_NEW, *subjects.questions.values()]:
            label = f"Change `{question.name}`" if question.name else "Add a question"
            icon = ":material/edit:" if question.name else ":material/add:"
            with st.popover(label, type="tertiary", icon=icon):
                guarded(_editor)(bench, question, len(subjects.questions))


def _editor(bench: Bench, question: Question, n_questions: int) -> None:
    with st.form(f"question-{bench.subject}-{question.name or n_questions}", border=False):
        name = question.name or st.text_input("Its name", placeholder="stance", width=420)
        wording = st.text_area("The question, as coders see it", question.description, width=420)
        answers = st.text_area(
            "Its answers, one on each line",
            "\n".join(question.answers),
            placeholder="hostile\nneutral\nfavourable",
            help="“cannot tell” is always an answer too.",
        )
        ordered = st.checkbox("The answers run from low to high", question.ordered)
        saved = st.form_submit_button("Save the question")
    if saved:
        lines = answers.strip().splitlines()
        given = lines if len(lines) > 1 else answers
        bench.project.add_question(name, given, ordered=ordered, description=wording)
        st.rerun()
