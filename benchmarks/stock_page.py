"""The yardstick for the slider: a stock Streamlit page that redraws four charts and simulates nothing."""

import numpy as np
import plotly.graph_objects as go
import streamlit as st

value = st.slider("Value", 0, 100, 0)
random = np.random.default_rng(value)
for number, column in enumerate([*st.columns(2), *st.columns(2)]):
    lines = [go.Scatter(x=np.arange(300), y=random.normal(size=300).cumsum(), mode="lines") for _ in range(10)]
    column.plotly_chart(go.Figure(lines, {"title": {"text": str(value)}, "height": 300}), key=f"chart-{number}")
