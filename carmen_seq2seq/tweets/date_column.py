"""A column of dates such as 10/11/2018, which is read in the one order that fits all of it."""

from collections.abc import Callable, Iterable, Sequence

from carmen_seq2seq.errors import InputError
from carmen_seq2seq.tweets.batches.batch import Findings
from carmen_seq2seq.tweets.times import ORDERS, orders_of, year_and_day
from carmen_seq2seq.tweets.tweet import Tweet
from carmen_seq2seq.tweets.values import is_missing

ANY_ORDER = frozenset(ORDERS)


def common_orders(batches: Iterable[Sequence[Tweet]]) -> frozenset[str]:
    """The orders that fit every date, as far as the first batch that leaves no choice."""
    orders = ANY_ORDER
    for tweets in batches:
        orders = orders.intersection(*filter(None, {orders_of(tweet.time) for tweet in tweets}))
        if len(orders) < 2:
            break
    return orders


class DateColumn:
    """The dates of one file. `read_ahead` gives the `common_orders` of all of it, unless it is a pipe."""

    def __init__(
        self, name: str, order: str | None, read_ahead: Callable[[], frozenset[str]] | None = None
    ) -> None:
        self._name, self._read_ahead = name, read_ahead
        self._orders = frozenset([order]) if order else ANY_ORDER
        self._is_told = order is not None

    def fill_days(self, tweets: list[Tweet], findings: Findings) -> None:
        """Give a day to the tweets whose date needs an order, and report the dates that still have none."""
        rows = [row for row, tweet in enumerate(tweets) if tweet.day is None and tweet.time]
        ordered = {row: orders for row in rows if (orders := orders_of(tweets[row].time))}
        if ordered:
            order = self._order([tweets[row].time for row in ordered], ordered.values())
            for row in ordered:
                year, day = year_and_day(tweets[row].time, order)
                tweets[row] = tweets[row]._replace(year=year, day=day)
        left = [tweets[row] for row in rows if tweets[row].day is None and not is_missing(tweets[row].time)]
        for messages, cause, found in (
            (findings.notes, "have no day", [tweet for tweet in left if tweet.year]),
            (findings.faults, "cannot be read", [tweet for tweet in left if not tweet.year]),
        ):
            if found:
                messages.append(
                    f"{self._name}: dates such as {str(found[0].time)[:40]!r} {cause}, so "
                    f"{len(found):,} records count towards no month; write them as 2018-03-25"
                )

    def _order(self, times: Sequence[str], choices: Iterable[frozenset[str]]) -> str:
        if len(self._orders) > 1 and self._read_ahead:
            self._orders, self._read_ahead = self._read_ahead() or ANY_ORDER, None
        for time, fitting in zip(times, choices, strict=True):
            if not (orders := self._orders & fitting):
                cause = "as --date-order says" if self._is_told else "as others are; use one spelling"
                wanted = " or ".join(sorted(self._orders))
                raise InputError(f"{self._name}: the date {time!r} is not in {wanted} order, {cause}")
            self._orders = orders
        if len(self._orders) > 1:
            for time in times:
                if len({year_and_day(time, order) for order in self._orders}) > 1:
                    options = " or ".join(f"--date-order {order}" for order in sorted(self._orders))
                    raise InputError(
                        f"{self._name}: the date {time!r} has more than one reading, and no other date "
                        f"tells which; give {options}"
                    )
        return min(self._orders)
