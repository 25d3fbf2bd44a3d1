"""What a run tells the user on standard error: its faults, and a summary."""

import re
import sys
from collections import Counter
from dataclasses import dataclass, field

from tqdm import tqdm

_METHOD_NAMES = {"geocode": "GPS", "place": "Place", "profile": "profile"}
FAILED, FAULTY = 1, 3
"""Exit statuses of every command: a file was not read or written; all were, but some input is broken."""
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def report(message: str) -> None:
    tqdm.write(f"carmen-seq2seq: {_CONTROL.sub('?', message)}", file=sys.stderr)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


@dataclass
class Summary:
    records: int = 0
    methods: Counter[str] = field(default_factory=Counter)
    notices: int = 0
    unknown: int = 0
    """JSON values that are no tweet, user or notice."""
    id_faults: list[str] = field(default_factory=list)
    """Why the user ids cannot tell accounts apart."""
    faults: int = 0
    skipped_files: int = 0
    failed_files: int = 0

    def add(self, other: "Summary") -> None:
        for name, value in vars(other).items():
            setattr(self, name, getattr(self, name) + value)

    def add_fault(self, fault: str) -> None:
        self.faults += 1
        report(fault)

    def add_failed_file(self, error: str) -> None:
        self.failed_files += 1
        report(f"error: {error}")

    @property
    def exit_status(self) -> int:
        return FAILED if self.failed_files else FAULTY if self.faults else 0

    def __str__(self) -> str:
        located = self.methods.total()
        parts = [f"located {located:,} of {counted(self.records, 'record')}"]
        if located:
            by = ", ".join(f"{self.methods[method]:,} by {name}" for method, name in _METHOD_NAMES.items())
            parts[0] += f" ({located / self.records:.1%}: {by})"
        if others := self.notices + self.unknown:
            parts.append(f"{counted(others, 'other record')}, such as notices")
        if self.faults:
            parts.append(f"{counted(self.faults, 'fault')} in the input")
        if self.skipped_files:
            parts.append(f"skipped {counted(self.skipped_files, 'file')} already finished")
        if self.failed_files:
            parts.append(f"{counted(self.failed_files, 'file')} failed")
        return "; ".join(parts)
