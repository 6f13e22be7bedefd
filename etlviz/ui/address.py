"""The address bar: `?preset=NAME` or `#` and a whole scenario, and `view=NAME`."""

from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qs, unquote, urlencode, urlsplit

from etlviz.scenario import InputError, Scenario, links, presets
from etlviz.ui import state
from etlviz.ui.views import VIEWS

_STARTED_INSTEAD = "What you see is an example, not the chain in the link."
_KEPT = "Your chain is unchanged."


@dataclass
class Address:
    """What the server knows of one tab's address bar."""

    preset: str | None = None  # the last one opened
    read: int = 0
    opened_by_visits: int = 0  # chains that came from the address bar, where they have a history entry already

    def visit(self, page: state.Page, url: str) -> None:
        """Open what the address names. If it is refused, the tab keeps what it has, or starts with the first preset."""
        parts = urlsplit(url)
        query = {key: values[-1] for key, values in parse_qs(parts.query).items()}
        is_first, opened = page.base_url is None, page.opened
        page.base_url = f"{parts.scheme}://{parts.netloc}{parts.path}"
        page.view = next((view.name for view in VIEWS if view.name == query.get("view")), None)
        self.read += 1
        try:
            if parts.fragment:
                page.open(links.decode(unquote(parts.fragment)))
            else:
                self.open_preset(page, query.get("preset", presets.names()[0]))
        except InputError as error:
            if is_first:
                self.open_preset(page, presets.names()[0])
            cause = str(error)
            page.message = f"{cause[0].upper()}{cause[1:]}\n{_STARTED_INSTEAD if is_first else _KEPT}"
        self.opened_by_visits += page.opened - opened
        if is_first:
            page.forget_history()

    def open_preset(self, page: state.Page, name: str) -> None:
        page.open(presets.load(name))
        self.preset = name

    def wanted(self, page: state.Page) -> dict[str, Any] | None:
        """What the address bar should show (`Address` in frontend/src/topbar/types.ts)."""
        if page.base_url is None:
            return None
        query = {"preset": self.preset if self._is_preset(page.scenario) else None, "view": page.view}
        search = urlencode({key: value for key, value in query.items() if value})
        fragment = ""
        with page.refusals():
            fragment = "" if query["preset"] else page.fragment
        suffix = (search and f"?{search}") + fragment
        return {"suffix": suffix, "entry": page.opened - self.opened_by_visits, "read": self.read}

    def _is_preset(self, scenario: Scenario) -> bool:
        return self.preset is not None and scenario == presets.load(self.preset)
