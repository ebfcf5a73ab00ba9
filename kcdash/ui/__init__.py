"""Figures and widgets for the Streamlit pages."""
