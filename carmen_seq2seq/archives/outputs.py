"""Where each input's records go, and which outputs would destroy an input."""

import os
import re
import stat
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import chain, count
from pathlib import Path

from carmen_seq2seq.errors import InputError, OptionError
from carmen_seq2seq.files.formats import compression_suffix, named_format
from carmen_seq2seq.files.source import STDIN, Source
from carmen_seq2seq.tweets.batches.batch import Origin
from carmen_seq2seq.tweets.detect import input_format
from carmen_seq2seq.tweets.inputs import Input
from carmen_seq2seq.tweets.options import Reading


def names_a_folder(output: str, paths: Sequence[str]) -> bool:
    """True for a folder that exists, a name with a final slash, and a bare name for many inputs."""
    path = Path(output)
    if path.is_dir() or output.endswith(("/", os.sep)):
        return True
    many = len(paths) > 1 or Path(paths[0]).is_dir()
    return many and not (path.exists() or named_format(path) or compression_suffix(path))


def outputs_in(folder: Path, inputs: Sequence[Input], reading: Reading) -> dict[Path, Input]:
    """An output under `folder` for each input, at the place that it has in its own folder."""
    several = len({one.folder for one in inputs}) > 1
    outputs: dict[Path, Input] = {}
    for one in inputs:
        if one.folder is None and not one.is_file:
            raise OptionError(f"a pipe has no name to give to a file in {folder}; name a file with -o")
        name = Path(one.path.name)
        if one.folder is not None:
            name = Path(one.folder.resolve().name if several else "", one.path.relative_to(one.folder))
        if _is_plain_text(one.path, reading):
            name = _as_json_lines(name)
        if (earlier := outputs.setdefault(folder / name, one)) is not one:
            raise OptionError(
                f"{earlier.path} and {one.path} would both be written to {folder / name}; "
                "name the folder that holds them both"
            )
    return outputs


def member_output(folder: Path, origin: Origin, taken: set[Path]) -> Path:
    """A new path under `folder` for an archive's member, whatever the member's own name points to."""
    steps = (step for name in origin.member for step in re.split(r"[/\\]", name))
    path = folder.joinpath(*(step.replace(":", "_") for step in steps if step.strip(".")))
    if origin.format == "text":
        path = _as_json_lines(path)
    # A tar archive may hold several members of one name.
    choices = chain([path], (path.with_name(f"{number}-{path.name}") for number in count(2)))
    taken.add(path := next(choice for choice in choices if choice not in taken))
    return path


def _as_json_lines(path: Path) -> Path:
    compression = compression_suffix(path)
    return path.with_name(f"{path.name.removesuffix(compression)}.jsonl{compression}")


def _is_plain_text(path: Path, reading: Reading) -> bool:
    if (reading.format or named_format(path)) in (None, "text"):
        # An input that cannot be read is reported when its turn comes.
        with suppress(InputError, OSError), Source(path, reading.encoding) as source:
            return input_format(source, reading) == "text"
    return False


def refuse_inputs_as_outputs(inputs: Iterable[Input], outputs: Iterable[Path | None]) -> None:
    """None is standard output. Links and other spellings of a path count as the same file."""
    read = {_identity(None if str(one.path) == STDIN else one.path, sys.stdin) for one in inputs} - {None}
    for output in outputs:
        if _identity(output, sys.stdout) in read:
            raise OptionError(f"{output or 'standard output'} is also an input; write to another place")


def _identity(path: Path | None, standard: object) -> tuple[int, int] | None:
    try:
        status = os.fstat(standard.fileno()) if path is None else path.stat()  # type: ignore[attr-defined]
    except (OSError, AttributeError, ValueError):
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None
