"""What happens between two runs of the page, at moments that a browser cannot be made to hit."""

from contextvars import Context

import pytest
from streamlit.proto.WidgetStates_pb2 import WidgetStates
from streamlit.runtime.scriptrunner import RerunData, RerunException
from streamlit.runtime.scriptrunner_utils.script_run_context import ThreadState
from streamlit.runtime.state import SafeSessionState, SessionState
from streamlit.runtime.state.common import WidgetMetadata

from etlviz.ui import interruptions, jobs, state, studies


def test_a_click_is_handled_whole_though_a_newer_request_is_waiting():
    def newer_request():
        raise RerunException(RerunData())

    interruptions.let_callbacks_finish()
    values, button = SessionState(), "$$ID-0-button"
    session = SafeSessionState(values, newer_request)
    values.register_widget(
        WidgetMetadata(button, bool, bool, "trigger_value", callback=lambda: session.__setitem__("clicked", True)), None
    )
    script_thread = Context()
    script_thread.run(ThreadState.initialize)
    script_thread.run(session.on_script_will_rerun, WidgetStates(widgets=[{"id": button, "trigger_value": True}]))
    assert values["clicked"]
    with pytest.raises(RerunException):
        session["clicked"]


def test_figures_are_dimmed_for_as_long_as_they_are_of_an_earlier_setting(monkeypatch):
    seen, old, rough, new = {}, object(), object(), object()
    monkeypatch.setattr(state, "kept", lambda *_: seen)

    def is_dimmed(setting, value):
        dimmed = []
        monkeypatch.setattr(studies, "dim", dimmed.append)
        monkeypatch.setattr(jobs, "result", lambda *_, **__: value)
        with studies.latest("name", "Label", abs, setting):
            return bool(dimmed)

    runs = [(1, old), (2, old), (3, old), (1, old), (2, rough), (2, new)]
    assert [is_dimmed(*run) for run in runs] == [False, True, True, False, False, False]
