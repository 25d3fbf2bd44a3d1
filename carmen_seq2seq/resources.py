"""Where the package's data files are."""

from pathlib import Path

import importlib_resources


def data_path(name: str) -> Path:
    """The path of a file or folder in ``carmen_seq2seq/data``. Wheels are installed unpacked."""
    return Path(str(importlib_resources.files("carmen_seq2seq") / "data" / name))
