"""Tasks that worker processes import by name."""

import os
import time

from carmen_seq2seq.tweets.tweet import Tweet


def seeks_oslo(resolver, _):
    resolver.locate([Tweet(profile="Oslo")])
    time.sleep(0.2)
    return os.getpid(), bool(resolver.answers.take_news())
