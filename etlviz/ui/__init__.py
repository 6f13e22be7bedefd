"""The dashboard: everything that touches Streamlit."""
