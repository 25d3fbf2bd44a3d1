"""The options that `resolve`, `stats` and `users` share, and what they do before and after their pass."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from carmen_seq2seq.archives.outputs import refuse_inputs_as_outputs
from carmen_seq2seq.archives.progress import Summary, report
from carmen_seq2seq.archives.record_resolver import RecordResolver
from carmen_seq2seq.errors import InputError
from carmen_seq2seq.tweets.inputs import Input, find_inputs
from carmen_seq2seq.tweets.options import Reading


@dataclass(frozen=True)
class Run:
    """Without `jobs`, the machine and the inputs decide how many processes work.

    Without `force`, the only files that are replaced are earlier outputs.
    """

    resolver: RecordResolver
    reading: Reading
    paths: Sequence[str] = ()
    jobs: int | None = None
    force: bool = False

    def with_reading(self, **changes: Any) -> "Run":
        return replace(self, reading=self.reading._replace(**changes))

    def inputs(self, *, avoid: Path | None = None) -> list[Input]:
        return find_inputs(self.paths, self.reading, on_note=report, avoid=avoid)

    def protect_inputs(self, inputs: Sequence[Input], outputs: Iterable[Path | None]) -> None:
        """Refuse an output that is an input or the table of overrides. None is standard output."""
        overrides = self.resolver.geolocator.options["overrides"]
        table = [Input(overrides.path)] if overrides and overrides.path else []
        refuse_inputs_as_outputs([*inputs, *table], outputs)

    def require_records(self, summary: Summary) -> None:
        """Stop if the inputs held JSON of an unknown layout and nothing else, or none could be read."""
        if summary.records or summary.skipped_files:
            return
        if summary.unknown:
            raise InputError(f"no record has a known layout; {self._looked_for()}")
        if summary.failed_files:
            raise InputError("no input could be read")

    def report_summary(self, summary: Summary) -> None:
        nothing_located = summary.records and not summary.methods
        report(f"{summary}; {self._looked_for()}" if nothing_located else str(summary))

    def _looked_for(self) -> str:
        geotags = "GPS points, Places and " if self.resolver.use == "best" else ""
        if self.reading.columns:
            return f"looked for {geotags}text in {' and '.join(map(repr, self.reading.columns))}"
        return (
            f"looked for {geotags}profile text in user.location, author.location, location and the like "
            "(name another field with --column)"
        )
