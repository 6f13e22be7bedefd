"""The dashboard, for `streamlit run app.py`. The `etlviz` command starts the same thing."""

import streamlit as st

from etlviz.ui import server

app = st.App(server.page, **server.OPTIONS)
