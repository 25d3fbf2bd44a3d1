"""An output folder's log of the files that were finished, and from what, so that a run can resume."""

import hashlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import orjson

from carmen_seq2seq.errors import OptionError

FILE = ".carmen-seq2seq-resolve.jsonl"
FORMAT_VERSION = 1


def stamp(path: Path) -> list[Any]:
    """What changes when a file does. Copying tools keep the time of modification, but not of change."""
    status = path.stat()
    return [ascii(path.resolve()), status.st_size, status.st_mtime_ns, status.st_ctime_ns]


def fingerprint(*parts: object) -> str:
    # A digest, so that a folder which is passed on does not tell where its inputs lay.
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]


class Receipts:
    def __init__(self, folder: Path) -> None:
        self._folder, self._path = folder, folder / FILE
        self._by_name: dict[str, dict[str, Any]] = {}
        for line in self._path.read_bytes().splitlines() if self._path.exists() else []:
            with suppress(ValueError, LookupError, TypeError):  # a line that a kill cut short
                receipt = orjson.loads(line)
                if receipt["format_version"] != FORMAT_VERSION:
                    receipt = {"output": receipt["output"]}
                self._by_name[receipt["output"]] = receipt

    def faults_if_finished(self, output: Path, made_from: str) -> int | None:
        """How many faults the input had, if `output` is still what was made from this input and options."""
        receipt = self._by_name.get(self._name(output), {})
        finished = receipt.get("made_from") == made_from and output.exists()
        return receipt["faults"] if finished and receipt["written"] == stamp(output)[1:3] else None

    def claim(self, outputs: Iterable[Path]) -> None:
        """Note that these files are ours to write. One that no run here wrote may be the user's only copy."""
        new = [output for output in outputs if self._name(output) not in self._by_name]
        if foreign := next((output for output in new if output.exists()), None):
            raise OptionError(
                f"{foreign} exists, and resolve did not write it; remove it or name another folder"
            )
        self._folder.mkdir(parents=True, exist_ok=True)
        self._append({"output": self._name(output)} for output in new)

    def finish(self, output: Path, made_from: str, faults: int) -> None:
        receipt = {"made_from": made_from, "written": stamp(output)[1:3], "faults": faults}
        self._append([{"output": self._name(output), **receipt}])

    def _name(self, output: Path) -> str:
        return output.relative_to(self._folder).as_posix().encode(errors="backslashreplace").decode()

    def _append(self, receipts: Iterable[dict[str, Any]]) -> None:
        # The line end comes first, to close any line that a kill cut short.
        with self._path.open("ab") as file:
            file.writelines(
                b"\n" + orjson.dumps({"format_version": FORMAT_VERSION} | one) for one in receipts
            )
