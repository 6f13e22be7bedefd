"""Background work as a view sees it: ask for a value on every run, and get it once it is there."""

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

import streamlit as st
from streamlit.runtime import get_instance
from streamlit.runtime.scriptrunner import get_script_run_ctx

from etlviz.ui import state, text
from etlviz.ui.page_pacer import PagePacer
from etlviz.ui.workers import Job, Workers, key_of

POLL_SECONDS = 0.5
_POLLS_PER_SECOND = 12  # from all tabs together
_PATIENCE = 0.3  # a view's job that is this quick appears without a progress bar
_WORKERS = Workers()


class TabJobs:
    """The jobs that one tab wants: those that its latest run asked for."""

    def __init__(self) -> None:
        context = get_script_run_ctx()
        assert context
        self._session = context.session_id
        self._jobs: dict[str, Job] = {}
        self._asked: set[str] = set()
        self._pacer = PagePacer(_WORKERS.scheduler)
        self.stopped: set[str] = set()
        self.last_values: dict[str, tuple[int, Any]] = {}
        # Not a bound method: a cached job must not keep a closed tab's jobs alive.
        self._watcher = lambda session=self._session: get_instance().is_active_session(session)

    @contextmanager
    def run(self) -> Iterator[None]:
        """Around a script run, which goes before background work. Work that it does not ask for is dropped."""
        self._asked, self._pacer = set(), PagePacer(_WORKERS.scheduler)
        with self._pacer.drawing():
            yield
        for key in self._jobs.keys() - self._asked:
            self.drop(key)

    def ask(self, key: str, work: Callable[..., Any], args: tuple[Any, ...], patience: float, **options: bool) -> Job:
        """The job for this key, after waiting up to `patience` seconds for a new one's first value."""
        self._asked.add(key)
        job = self._jobs.get(key)
        if job is None or (job.cancelled and key not in self.stopped):
            job = self._jobs[key] = _WORKERS.job(key, work, args, self._watcher, **options)
            self._wait(job, patience)
        return job

    def _wait(self, job: Job, patience: float) -> None:
        deadline = time.monotonic() + patience
        with self._pacer.waiting():
            while time.monotonic() < deadline and not job.wait_for_news(0, 0.05):
                state.current()  # touching the session lets Streamlit end this run for a newer change

    def stop(self, key: str) -> None:
        if job := self._jobs.get(key):
            self.stopped.add(key)
            job.watchers.discard(self._watcher)

    def drop(self, key: str) -> None:
        self.stop(key)
        self.stopped.discard(key)
        self._jobs.pop(key, None)


def handling() -> AbstractContextManager[None]:
    """Around an event's callback, which comes before the run and may have a large file to read."""
    return PagePacer(_WORKERS.scheduler).drawing()


def of_tab() -> TabJobs:
    return state.kept("jobs", TabJobs)


def result(label: str, work: Callable[..., Any], *args: Any, shared: bool = True, keep_last: bool = False) -> Any:
    """`work(*args)`, or None until there is a value. Progress, a Stop button or the refusal is shown in its place.

    Tabs that make the same call share one value, so never change it. `shared=False` keeps it to this tab.
    `keep_last` gives this chain's previous value under the same label in place of None, so that charts do not blank.
    """
    key = key_of(work, args)
    tab, opened = of_tab(), state.current().opened
    last_opened, last = tab.last_values.get(label, (None, None))
    last = last if last_opened == opened else None
    job = tab.ask(key, work, args, _PATIENCE if last is None else 0, shared=shared)
    revision, done, value = job.revision, job.done, job.value
    if keep_last:
        value = last if value is None else value
        tab.last_values[label] = opened, value
    with st.container():  # always one element, so that what follows keeps its place and is not mounted again
        if job.error:
            text.say(job.error, "error")
        elif not done or job.cancelled:
            show_progress(label, key, job, revision)
    return None if job.error else value


def show_progress(label: str, key: str, job: Job, revision: int, quiet_for: float = 0.0) -> None:
    """Watch a running job, and run the page again when it has more than `revision`."""
    tab = of_tab()
    if key in tab.stopped:
        with st.container(horizontal=True, vertical_alignment="center"):
            text.say(f"Stopped: {label[0].lower()}{label[1:]}.", "note")
            st.button("Start again", key=f"resume-{key}", on_click=tab.drop, args=(key,), type="tertiary")
        return

    # Browsers poll whether or not the server keeps up, so the more jobs there are, the less often each is asked about.
    @st.fragment(run_every=max(POLL_SECONDS, _WORKERS.running / _POLLS_PER_SECOND))
    def watch() -> None:
        if drawn and (job.revision != revision or key in tab.stopped):
            st.rerun()
        if job.age >= quiet_for:
            with st.container(horizontal=True, vertical_alignment="center"):
                text.progress(label, job.progress)
                st.button("Stop", key=f"stop-{key}", on_click=tab.stop, args=(key,), type="tertiary")

    drawn = False  # the first call is part of the page's own run, which must be allowed to finish
    watch()
    drawn = True
