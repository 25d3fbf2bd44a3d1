"""Finding user ids that cannot tell accounts apart."""

import re
from collections.abc import Sequence
from itertools import filterfalse

from carmen_seq2seq.tweets.tweet import Tweet

EXCEL_DIGITS = 15
"""Excel keeps this many digits of a number. It shows six of a long one, and saves what it shows as CSV."""
TELLING_ZEROS = 8
"""Ids that end in this many zeros between them do not do so by chance."""
IDS_PER_NAME = 1.1
"""A few usernames pass from one account to another. More ids than this for each are the ids of posts."""
_INEXACT = re.compile(r"\d([.,]\d+)?[eE]\+?\d\d?")


def id_fault(tweets: Sequence[Tweet]) -> str | None:
    """What is wrong, if the ids of these records were rounded or are not their authors'."""
    if rounded := _rounded({tweet.user_id for tweet in tweets if tweet.user_id}, tweets):
        return (
            f"the user id {rounded} was rounded, as Excel does to long numbers, so users cannot be "
            "told apart; use the original file, and keep its ids as text"
        )
    named = {(tweet.username, tweet.user_id) for tweet in tweets if tweet.username}
    if len(named) > IDS_PER_NAME * len(dict(named)):
        return "one username has several ids; give the name user_id to the column that tells users apart"
    return None


def _rounded(users: set[str], tweets: Sequence[Tweet]) -> str | None:
    # `as_user_id` has written out every number whose digits are all known.
    if inexact := list(filter(_INEXACT.fullmatch, filterfalse(str.isdigit, users))):
        return min(inexact)
    zeros = {user: count for user in users if user[-1] == "0" and (count := _lost_digits(user))}
    if not zeros or 2 * len(zeros) < sum(len(user) > EXCEL_DIGITS for user in users):
        return None
    # An id that has several profile texts may be several accounts. One alone merges nobody.
    accounts = {(tweet.user_id, tweet.profile) for tweet in tweets if tweet.user_id in zeros}
    is_telling = len(accounts) > 1 and sum(zeros[user] for user, _ in accounts) >= TELLING_ZEROS
    return min(zeros) if is_telling else None


def _lost_digits(user: str) -> int:
    """The zeros that an id ends in, if it has no more digits before them than Excel would leave."""
    kept = len(user.rstrip("0"))
    is_round = kept <= EXCEL_DIGITS < len(user) or (kept <= 6 and len(user) == EXCEL_DIGITS)
    return len(user) - kept if is_round and user.isdigit() else 0
