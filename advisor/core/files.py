"""Reading and writing users' files, with errors that they can act on."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from secrets import token_hex

lazy from ftfy import guess_bytes
lazy from platformdirs import user_data_path

from advisor.core import limits
from advisor.core.errors import AdvisorError


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        limits.check(path.stat().st_size, limit, path.name, "bytes")
        return path.read_bytes()
    except OSError as error:
        raise AdvisorError(f"{path} cannot be read: {error.strerror}.") from None


def read_text(path: Path, limit: int) -> str:
    text, _ = guess_bytes(read_bytes(path, limit))
    if "\0" in text:
        raise AdvisorError(f"{path.name} is not a text file in UTF-8, UTF-16 or Windows-1252.")
    return text.removeprefix("\ufeff")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a draft to write to, which takes the place of `path` only once it is whole."""
    draft = path.with_name(f".{os.getpid()}-{path.name}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield draft
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise AdvisorError(f"{path} cannot be written: {error.strerror or error}.") from None


def check_writable(path: Path) -> None:
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if path.is_dir() or not folder.is_dir() or not os.access(folder, os.W_OK):
        raise AdvisorError(f"{path} cannot be written: it is a folder, or its folder takes no new files.")


def new_run_name() -> str:
    return f"{time.strftime('%Y-%m-%d-%H%M%S')}-{token_hex(3)}"


def examples_folder() -> Path:
    """Inside the package when installed, and beside it in a checkout."""
    package = Path(__file__).parents[1]
    return package / "examples" if (package / "examples").is_dir() else package.parent / "examples"


def data_folder() -> Path:
    """Where journals and call folders go when the user names no place."""
    return Path(os.environ.get("ADVISOR_HOME") or user_data_path("cmop-advisor", appauthor=False)).absolute()
