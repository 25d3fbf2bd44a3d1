"""The keys under which the index holds a name: its own, and those of its shortened and respelt forms."""

import re
from collections.abc import Iterator
from itertools import islice, product

from carmen_seq2seq.build.names.abbreviations import ABBREVIATIONS
from carmen_seq2seq.lookup.names import BREAK, lookup_key

MOST_VARIANTS = 12
LINK = re.compile("of|the|de|del|della|di|do|da|dos|das|am|an|im|in|der|den|on|upon|sur|en|y|e")
_DIGRAPHS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "å": "aa", "ø": "oe"})
_ARABIC_ENDINGS = {"ا": "ه", "ه": "ا"}
_ROMANISED_ARTICLE = re.compile("^(?:[ae][lnrstzd]|[ae][sdt]h)[ -](?=.{4})")


def keys_of(name: str) -> list[str]:
    """The key of a normalised name, then those of its variants."""
    key = lookup_key(name)
    if name.isascii() and name.isalnum():
        return [key]
    return list(dict.fromkeys([key, *filter(None, _variant_keys(name, key))]))


def with_other_articles(name: str) -> list[str]:
    """The keys of a romanised Arabic name, as it is written with Al, with El and with no article."""
    bare = lookup_key(_ROMANISED_ARTICLE.sub("", name))
    return [bare, f"al{bare}", f"el{bare}"] if bare.isascii() and len(bare) > 4 else []


def _variant_keys(name: str, key: str) -> Iterator[str]:
    if (respelt := name.translate(_DIGRAPHS)) != name:
        yield lookup_key(respelt)
    if len(key) > 4 and key[-1] in _ARABIC_ENDINGS:
        yield key[:-1] + _ARABIC_ENDINGS[key[-1]]
    words = re.split("[ -]", name)
    if len(words) == 1:
        return
    yield key.replace(BREAK, "")
    if words[0] == "the" and len(words) > 2:
        yield key.removeprefix("the")
    forms = [words] + [[word for word in words if not LINK.fullmatch(word)]] * (len(words) > 2)
    for form in forms:
        choices = [[word, *ABBREVIATIONS.get(word.rstrip(","), ())] for word in form]
        # The shortest forms come first, since a name that is clipped is mostly clipped throughout.
        for spelling in islice(product(*(choice[::-1] for choice in choices)), MOST_VARIANTS):
            if spelling[-1:] in [("co",), ("co.",)] or [*spelling] == words:
                continue  # After a town, "co" is Colorado.
            if len(short := lookup_key(" ".join(spelling))) > 4:
                yield short
