"""Telling what reading found besides tweets, and whether JSON inputs had what was looked for."""

from collections.abc import Callable

from carmen_seq2seq.errors import InputError
from carmen_seq2seq.tweets.batches.batch import Findings

Tell = Callable[[str], object]


class FindingsReporter:
    """Passes each message of each batch to the function for its kind."""

    def __init__(self, on_note: Tell, on_fault: Tell, on_unread: Tell) -> None:
        self._on_note, self._on_fault, self._on_unread = on_note, on_fault, on_unread
        self._missing: set[str] | None = None
        self._first_input = ""
        self._is_known: dict[str, bool] = {}

    def add(self, input_name: str, tweets: int, findings: Findings) -> None:
        """Report one batch, which has this many tweets."""
        for tell, messages in (
            (self._on_note, findings.notes),
            (self._on_fault, findings.faults),
            (self._on_unread, findings.unread),
        ):
            for message in messages:
                tell(message)
        if tweets or findings.unknown:
            self._is_known[input_name] = self._is_known.get(input_name) or tweets > 0
        if findings.missing_fields is not None:
            if self._missing is None:
                self._missing, self._first_input = set(findings.missing_fields), input_name
            self._missing &= findings.missing_fields

    def finish(self) -> None:
        """Refuse a `--column` that no record has. Each input of an unknown layout is a fault."""
        if self._missing:
            raise InputError(
                f"{self._first_input}: no record has a text field {min(self._missing)!r}; "
                "name a nested one with dots, as in user.location"
            )
        for name in (name for name, is_known in self._is_known.items() if not is_known):
            self._on_fault(
                f"{name}: its JSON has no tweets or users; "
                "if it holds locations, name the field with --column"
            )
