"""The Streamlit dashboard: a thin caller of the public API."""


def main() -> None:
    from advisor.dashboard.page import show

    show()
