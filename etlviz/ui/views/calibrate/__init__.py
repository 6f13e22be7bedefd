"""The Calibrate view: fits from a table of measurements, or a check and a scenario from a tracer log."""

import streamlit as st

from etlviz.ui.views.calibrate.measurements import show_measurements
from etlviz.ui.views.calibrate.tracer_log import show_tracer_log


def show() -> None:
    measurements, log = st.tabs(["Measurements", "Tracer log"])
    with measurements:
        show_measurements()
    with log:
        show_tracer_log()
