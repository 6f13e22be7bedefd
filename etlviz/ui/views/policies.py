"""The same arrivals under each scaling rule, with each rule's settings."""

import streamlit as st

from etlviz.analysis.autoscaling import POLICIES, Study, studies, wording
from etlviz.analysis.rates import has_peak
from etlviz.charts import policies as charts
from etlviz.scenario import Scenario, presets
from etlviz.ui import forms, jobs, live, state, text
from etlviz.ui.chart import show_chart
from etlviz.ui.forms.changes import DAILY, changed
from etlviz.ui.offers import show_rows

_CHARTS = ("Threads", "Backlog", "Cost against lateness")
_SHARED = "All policies"
_CHART_HEIGHT = 250


def show() -> None:
    scenario = live.current().essence
    if reason := wording.obstacle(scenario):
        text.say(f"An autoscaler follows arrivals that rise and fall. {reason}")
        _show_offers(scenario)
        if scenario.duration and scenario.duration <= scenario.autoscaling.startup:
            forms.show(("autoscaling",), key="policies-startup", only=("startup",))
        return
    area = st.container()
    study: Study | None = jobs.result("Trying the policies", studies, scenario, keep_last=True)
    if study:
        with area:
            _show_study(study, is_current=study.scenario == scenario)
    _show_settings(scenario)
    if study:
        text.say(" ".join(wording.notes(study)), "note")
    if not has_peak(scenario):
        _show_offers(scenario)


def _follow_a_day() -> None:
    page = state.current()
    scenario = page.scenario
    for name, pool in scenario.pools.items():
        if pool.rate:
            scenario = changed(scenario, ("pools", name, "rate"), DAILY)
    page.replace(scenario)


def _show_offers(scenario: Scenario) -> None:
    page = state.current()
    with st.container(horizontal=True):
        if any(pool.rate for pool in scenario.pools.values()):
            st.button("Give the arrivals a daily profile", type="primary", on_click=_follow_a_day)
        else:
            st.button("Plan its threads instead", type="primary", on_click=setattr, args=(page, "view", "plan"))
        st.button("Open the example", on_click=page.open, args=(presets.load("daily-peak"),))


def _show_study(study: Study, is_current: bool) -> None:
    is_kept = any(wording.keeps_target(study, name) for name in study.trials)
    text.say(wording.headline(study), "note" if not is_current else "good" if is_kept else "warning")
    show_rows(wording.rows(study), key="policies")
    threads, backlog, trade_off = st.tabs(_CHARTS, key="policies-chart", on_change="rerun")
    if threads.open:
        with threads:
            phases = [None, *study.scenario.phases]
            place = st.container()
            phase = st.selectbox(
                "Threads of",
                phases,
                format_func=lambda name: name or "all phases",
                key="policies-phase",
                label_visibility="collapsed",
                width=260,
            )
            with place:
                show_chart(charts.threads(study, phase), key="policies-threads", height=_CHART_HEIGHT)
    if backlog.open:
        with backlog:
            show_chart(charts.backlog(study), key="policies-backlog", height=_CHART_HEIGHT)
    if trade_off.open:
        with trade_off:
            show_chart(charts.trade_off(study), key="policies-trade-off", height=_CHART_HEIGHT)


def _keys(scenario: Scenario, name: str) -> list[str]:
    settings = getattr(scenario.autoscaling, name)
    unused = {"utilisation": ("backlog", "backlog_time"), "backlog": ("utilisation",)}.get(
        getattr(settings, "metric", ""), ()
    )
    return [key for key in type(settings).model_fields if key not in unused]


def _show_settings(scenario: Scenario) -> None:
    shared, *tabs = st.tabs([_SHARED, *POLICIES], key="policies-settings", on_change="rerun")
    if shared.open:
        left, right = shared.columns(2, gap="large")
        with left:
            forms.show(
                ("autoscaling",), key="policies-fleet", only=("startup", "min_threads", "max_threads", "slowdown")
            )
        with right:
            forms.show(("goal",), key="policies-goal", only=("freshness", "thread_budget", "price"))
    for name, tab in zip(POLICIES, tabs, strict=True):
        if tab.open:
            with tab:
                text.say(wording.MEANINGS[name], "note")
                keys = _keys(scenario, name)
                half = (len(keys) + 1) // 2
                for side, (column, own) in enumerate(
                    zip(st.columns(2, gap="large"), (keys[:half], keys[half:]), strict=True)
                ):
                    with column:
                        if own:
                            forms.show(("autoscaling", name), key=f"policies-{name}-{side}", only=tuple(own))
