"""Numbers as people write them in tables: with a decimal point or comma, grouped or not."""

import re
from collections.abc import Iterable
from typing import Any

_SPACES = r"[ \u00a0\u202f'’]"
_FORMS = {
    mark: re.compile(
        rf"[-+]?(?:(?:[1-9]\d{{0,2}}(?:(?:[{group}]|{_SPACES})\d{{3}})+|\d+)(?:[{mark}]\d*)?|[{mark}]\d+)(?:e[-+]?\d+)?",
        re.IGNORECASE,
    )
    for mark, group in (".,", ",.")
}
_GROUPING = {".": re.compile(rf",|{_SPACES}"), ",": re.compile(rf"\.|{_SPACES}")}


def readings(cell: Any) -> dict[str, float]:
    """The cell's value under each decimal mark that can read it."""
    if not isinstance(cell, str):
        return dict.fromkeys(_FORMS, float(cell)) if isinstance(cell, int | float) else {}
    text = cell.strip().replace("−", "-")
    return {
        mark: float(_GROUPING[mark].sub("", text).replace(",", "."))
        for mark, form in _FORMS.items()
        if form.fullmatch(text)
    }


def certain_marks(cells: Iterable[dict[str, float]]) -> set[str]:
    """The decimal marks that some cell cannot do without."""
    return {mark for cell in cells if len(cell) == 1 for mark in cell}
