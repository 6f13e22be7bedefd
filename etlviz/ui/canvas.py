"""The chain as a graph, with live figures on it. It is the editor too."""

from etlviz.analysis.answer import Answer
from etlviz.ui import components, controls, live, state
from etlviz.ui.canvas_data import chain_data
from etlviz.ui.canvas_events import Inbox


def show_canvas(answer: Answer | None, height: int = 330) -> None:
    """`answer` may be for the scenario before the latest edit. `height` includes the bars above and below."""
    page, inbox, focus = state.current(), state.kept("canvas-inbox", Inbox), controls.focus(answer)
    result, bottlenecks = (answer.result, answer.diagnosis.bottlenecks) if answer else (None, ())
    data = chain_data(page.scenario, result, bottlenecks) | {
        "height": height,
        "opened": page.opened,
        "selected": focus and {"kind": focus.kind, "name": focus.name},
        "current": answer is live.answer(),
        "done": inbox.done,
    }
    components.mount("canvas", key="canvas", data=data, on_event=inbox.receive)
