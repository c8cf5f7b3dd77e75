"""The Streamlit dashboard: a thin caller of the public API."""

lazy from advisor.dashboard.page import show


def main() -> None:
    show()
