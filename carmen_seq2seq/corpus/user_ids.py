"""Refusing user ids that a spreadsheet has rounded, which would merge many users into one."""

import re
from collections.abc import Iterable, Iterator

from carmen_seq2seq.errors import InputError
from carmen_seq2seq.tweets.tweet import Tweet

# Excel shows a number of 12 digits or more with a few digits and an exponent, and saves what it shows.
_WITH_EXPONENT = re.compile(r"\d([.,]\d{0,8})?[eE]\+(1[1-9]|2\d)")
# Another program may have read that number and written it out in full.
_WRITTEN_OUT = re.compile(r"(?=\d{15})\d{1,6}0+")
ROUND_IDS_ALLOWED = 1
"""One id that ends in many zeros may be where made-up ids start."""


def without_rounded_ids(tweets: Iterable[Tweet]) -> Iterator[Tweet]:
    """The same tweets, or `InputError` at the first sign of rounding."""
    round_ids: set[str] = set()
    for tweet in tweets:
        user = tweet.user_id or ""
        if user.endswith("000") and _WRITTEN_OUT.fullmatch(user):
            round_ids.add(user)
        if len(round_ids) > ROUND_IDS_ALLOWED or ("+" in user and _WITH_EXPONENT.fullmatch(user)):
            raise InputError(
                f"the user id {user} was rounded, as Excel does to long numbers, so users cannot be "
                "told apart; use the original file, or import the ids into the spreadsheet as text"
            )
        yield tweet
