"""Whether JSON inputs had what was looked for, which shows only at their end."""

from carmen_seq2seq.errors import InputError
from carmen_seq2seq.tweets.batches.batch import Findings


class LayoutCheck:
    def __init__(self) -> None:
        self._missing: set[str] | None = None
        self._first_input = ""
        self._is_known: dict[str, bool] = {}

    def add(self, input_name: str, tweets: int, findings: Findings) -> None:
        """Note one batch, which has this many tweets."""
        if tweets or findings.unknown:
            self._is_known[input_name] = self._is_known.get(input_name) or tweets > 0
        if findings.missing_fields is not None:
            if self._missing is None:
                self._missing, self._first_input = set(findings.missing_fields), input_name
            self._missing &= findings.missing_fields

    def finish(self) -> list[str]:
        """Refuse a `--column` that no record has. Return a fault for each input of an unknown layout."""
        if self._missing:
            raise InputError(
                f"{self._first_input}: no record has a text field {min(self._missing)!r}; "
                "name a nested one with dots, as in user.location"
            )
        return [
            f"{name}: its JSON has no tweets or users; if it holds locations, name the field with --column"
            for name, is_known in self._is_known.items()
            if not is_known
        ]
