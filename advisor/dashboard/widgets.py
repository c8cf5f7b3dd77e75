"""Small parts of the page that keep users' text as text and errors as sentences."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import streamlit as st

from advisor.core.errors import AdvisorError

CHART = {"displaylogo": False}


def literal(text: object) -> str:
    """Text that Streamlit's Markdown leaves alone. The word joiner breaks up links and :icons:."""
    joined = re.sub(r"(?<=:)(?=\S)|(?<=www)(?=\.)|(?<=@)", "\u2060", " ".join(str(text).split()))
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", joined)


def bullets(lines: list[str]) -> None:
    st.markdown("\n".join(f"- {literal(line)}" for line in lines))


def chart(figure: Any, key: str | None = None, **options: Any) -> Any:
    """The page's theme, light or dark, takes the place of the figure's own."""
    return st.plotly_chart(figure.update_layout(template="streamlit"), key=key, config=CHART, **options)


@contextmanager
def explained() -> Iterator[list[AdvisorError]]:
    """Show an error that the user can mend in place of the rest of the block. The list then holds it."""
    caught: list[AdvisorError] = []
    try:
        yield caught
    except AdvisorError as error:
        caught.append(error)
        st.error(literal(error))


def open_run(name: str | None) -> None:
    """The run's name is in the address, so a reload comes back to it."""
    st.query_params.from_dict({"run": name} if name else {})
