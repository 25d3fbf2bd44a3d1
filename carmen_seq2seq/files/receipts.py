"""An output folder's log of the files that were finished, and from what, so that a run can resume."""

import hashlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import orjson

FILE = ".carmen-seq2seq-resolve.jsonl"
FORMAT_VERSION = 1


def stamp(path: Path) -> list[Any]:
    """What changes when a file does. Copying tools keep the time of modification, but not of change."""
    status = path.stat()
    return [ascii(path.resolve()), status.st_size, status.st_mtime_ns, status.st_ctime_ns]


def _written(output: Path) -> list[int]:
    """The size and time of a file, or of the files in the folder that an archive's members went to."""
    files = [path for path in output.rglob("*") if path.is_file()] if output.is_dir() else [output]
    statuses = [path.stat() for path in files]
    return [sum(one.st_size for one in statuses), max((one.st_mtime_ns for one in statuses), default=0)]


def fingerprint(*parts: object) -> str:
    # Only a digest is kept, so that a folder which is shared does not reveal the paths of its inputs.
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]


class Receipts:
    def __init__(self, folder: Path) -> None:
        self._folder, self._path = folder, folder / FILE
        self._by_name: dict[str, dict[str, Any]] = {}
        for line in self._path.read_bytes().splitlines() if self._path.exists() else []:
            with suppress(ValueError, LookupError, TypeError):  # A kill may have cut a line short.
                receipt = orjson.loads(line)
                if receipt["format_version"] != FORMAT_VERSION:
                    receipt = {"output": receipt["output"]}
                self._by_name[receipt["output"]] = receipt

    def faults_if_finished(self, output: Path, made_from: str) -> int | None:
        """How many faults the input had, if `output` is still what was made from this input and options."""
        receipt = self._by_name.get(self._name(output), {})
        return receipt["faults"] if receipt.get("made_from") == made_from and self.wrote(output) else None

    def wrote(self, output: Path) -> bool:
        """Whether `output` is still as a run here left it."""
        receipt = self._by_name.get(self._name(output), {})
        return output.exists() and receipt.get("written") == _written(output)

    def lists(self, path: Path) -> bool:
        """Whether a run here set out to write `path`, or a folder that holds it."""
        name = Path(self._name(path))
        return any(one.as_posix() in self._by_name for one in (name, *name.parents))

    def claim(self, outputs: Iterable[Path]) -> None:
        """Note the outputs that a run is about to write."""
        new = [output for output in outputs if self._name(output) not in self._by_name]
        self._folder.mkdir(parents=True, exist_ok=True)
        self._append({"output": self._name(output)} for output in new)

    def finish(self, output: Path, made_from: str, faults: int) -> None:
        receipt = {"made_from": made_from, "written": _written(output), "faults": faults}
        self._append([{"output": self._name(output), **receipt}])

    def _name(self, output: Path) -> str:
        return output.relative_to(self._folder).as_posix().encode(errors="backslashreplace").decode()

    def _append(self, receipts: Iterable[dict[str, Any]]) -> None:
        # The line end comes first, to close any line that a kill cut short.
        with self._path.open("ab") as file:
            file.writelines(
                b"\n" + orjson.dumps({"format_version": FORMAT_VERSION} | one) for one in receipts
            )
