"""JSON tweets written as a table, with a row for each."""

from collections.abc import Sequence
from typing import Any

from carmen_seq2seq.files.new_tables import NewTable
from carmen_seq2seq.tweets.batches.batch import Batch
from carmen_seq2seq.tweets.location import LOCATION_COLUMNS, Location, location_cells
from carmen_seq2seq.tweets.times import iso_time
from carmen_seq2seq.tweets.values import as_id, unwrapped

COLUMNS = (
    dict.fromkeys(("id", "user_id", "created_at", "lang", "text", "user_location"), str) | LOCATION_COLUMNS
)
"""Every command reads these names, so the table can be an input too."""


class TweetRows(Batch):
    """Reads as `batch` does. What is not a tweet has no row."""

    def __init__(self, batch: Batch, table: NewTable, date_order: str | None) -> None:
        super().__init__(batch.findings)
        self._batch, self._table, self._date_order = batch, table, date_order
        self.header, self.paused = table.header(), batch.paused

    def _parse(self) -> None:
        self._batch.parse()
        self.tweets = self._batch.tweets

    def render(self, locations: Sequence[Location | None]) -> Any:
        tweets, order = self.tweets, self._date_order
        # A time that is not clear stays as it was written.
        times = [iso_time(tweet.time, order) or as_id(unwrapped(tweet.time)) for tweet in tweets]
        rows = zip(tweets, times, map(location_cells, locations), strict=True)
        return self._table.render(
            [(t.id, t.user_id, time, t.language, t.text, t.profile, at) for t, time, at in rows]
        )
