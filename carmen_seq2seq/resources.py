"""The package's data files."""

from pathlib import Path
from typing import Any

import importlib_resources


def data_path(name: str) -> Path:
    """The path of a file or folder in ``carmen_seq2seq/data``. Wheels are installed unpacked."""
    return Path(str(importlib_resources.files("carmen_seq2seq") / "data" / name))


def read_arrays(name: str) -> dict[str, Any]:
    """The NumPy arrays of a data file, by name."""
    from safetensors.numpy import load_file

    return load_file(data_path(name))


def write_arrays(path: Path, arrays: dict[str, Any]) -> None:
    from safetensors.numpy import save

    path.write_bytes(save(arrays))
