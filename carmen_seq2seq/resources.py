"""The package's data files."""

from pathlib import Path
from typing import Any

import importlib_resources


def data_path(name: str) -> Path:
    """The path of a file or folder in ``carmen_seq2seq/data``. Wheels are installed unpacked."""
    return Path(str(importlib_resources.files("carmen_seq2seq") / "data" / name))


def read_arrays(name: str) -> dict[str, Any]:
    """The NumPy arrays of a data file, by name. Files that start-up does not need are compressed."""
    from safetensors.numpy import load, load_file

    if not name.endswith(".zst"):
        return load_file(data_path(name))
    from xopen import xopen

    with xopen(data_path(name), "rb", threads=0) as file:
        return load(file.read())


def write_arrays(path: Path, arrays: dict[str, Any]) -> None:
    from safetensors.numpy import save
    from xopen import xopen

    with xopen(path, "wb", compresslevel=19, threads=0) as file:
        file.write(save(arrays))
