"""An open project, which every browser tab shares."""

from collections.abc import Callable, Hashable
from functools import cache, partial
from pathlib import Path
from threading import Lock
from typing import Any

import streamlit as st

from docsieve.methods.query import Or, Query
from docsieve.methods.query.stored import usable_query
from docsieve.project.labelling.desk import Desk
from docsieve.project.project import Project
from docsieve.store.project import ProjectStore
from docsieve.store.study import FILE_NAME, Study
from widgets import jobs


class Bench:
    """A project, or one of its subjects, with its coders' desks and its long work."""

    def __init__(self, project: Project, learner: Any = None, subject: str | None = None) -> None:
        self.project, self.subject = project, subject
        self.desk: Callable[[str, str], Desk] = cache(project.desk)  # by task and coder
        self._learner = learner or Lock()  # it is fitted in place, so one job at a time may use it
        self._parts: dict[str, Bench] = {}

    def of(self, subject: str | None) -> "Bench":
        """The bench for one subject alone; without a name, this one."""
        if subject is None:
            return self
        if subject not in self._parts or self._parts[subject].project.subjects() != [subject]:
            self._parts[subject] = Bench(self.project[subject], self._learner, subject)
        return self._parts[subject]

    def query(self) -> Query | None:
        """The keywords of all its subjects."""
        given = [self.project[name].settings()["keywords"] for name in self.project.subjects()]
        queries = tuple(filter(None, map(usable_query, given)))
        return Or(queries) if len(queries) > 1 else next(iter(queries), None)

    def version(self) -> int:
        """A number that changes whenever the project does."""
        folder = self.project.folder
        return (folder / FILE_NAME if folder.is_dir() else folder).stat().st_mtime_ns

    def job(self, name: Hashable) -> jobs.Job | None:
        """The latest job of this name."""
        return jobs.find((self, name))

    def forget(self, name: Hashable) -> None:
        """Let a job be started again."""
        jobs.forget((self, name))

    def start(
        self,
        name: Hashable,
        description: str,
        work: Callable[[], Any],
        version: Hashable = 0,
        *,
        learns: bool = True,
    ) -> jobs.Job:
        """Start a job, unless that version of it has been started."""
        work = partial(self.in_turn, work) if learns else work
        return jobs.start((self, name), description, work, version)

    def in_turn(self, work: Callable[[], Any]) -> Any:
        """Do work that uses the learner, once no other work does."""
        with self._learner:
            return work()

    def embedding(self) -> jobs.Job:
        """The job that makes the sentence vectors, while coders label."""
        version = (self.project.settings()["encoder"], len(self.project))
        return self.start(
            "embed", "Making sentence vectors", self.project.embed, version, learns=False
        )

    def finish(self, name: Hashable) -> None:
        """Hold the page while a job that the user asked for runs, and raise its error once."""
        if job := self.job(name):
            if job.wait():
                self.forget(name)
            job.result()


def open_bench(folder: Path) -> Bench:
    """The folder's bench; another one if the project there has been replaced."""
    return _bench(folder, ProjectStore(Study(folder)).identity())


@st.cache_resource(show_spinner="Opening the project…", max_entries=4)
def _bench(folder: Path, identity: Hashable) -> Bench:
    return Bench(Project.open(folder))
