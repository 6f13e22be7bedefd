"""Results in, Plotly figures out. Nothing here knows about Streamlit."""
