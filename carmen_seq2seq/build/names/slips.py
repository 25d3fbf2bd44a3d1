"""What the index needs to find a name that is misspelt."""

from collections.abc import Iterable
from difflib import get_close_matches

from carmen_seq2seq.build.names.draft import Draft
from carmen_seq2seq.lookup.names import (
    CLIPPED,
    LEAST_LIKENESS,
    LONG_NAME,
    Role,
    clippings,
    is_well_known,
    lookup_key,
    sound_of,
)
from carmen_seq2seq.text import UNSPACED

LEAST_SOUNDED_USERS = 45
SLIP_SHARE = 0.0003
"""How often a name is misspelt as one particular hamlet's."""
_HAMLET_USERS = 50


def add_slips(draft: Draft, words: Iterable[str]) -> None:
    """Add the clipped keys and the sounds of names, and those real `words` that they would catch."""
    clipped: dict[str, tuple[float, str]] = {}
    sounds: dict[str, list[str]] = {}
    hamlets = []
    for key in draft.holders:
        if not (len(key) > 5 and key.isalpha() and key < UNSPACED[0] and (holder := draft.greatest(key))):
            continue
        if is_well_known(holder.users, len(key)):
            for each in (key, *clippings(key)):
                clipped[each] = max(clipped.get(each, (0, "")), (holder.users, key))
        elif holder.role == Role.PART and holder.users < _HAMLET_USERS:
            hamlets.append(key)
        if len(key) >= LONG_NAME and holder.users > LEAST_SOUNDED_USERS and holder.role <= Role.PART:
            draft.long_names.add(key)
            sounds.setdefault(sound_of(key), []).append(key)

    def one_slip_from(key: str) -> str | None:
        return max(filter(None, map(clipped.get, [key, *clippings(key)])), default=(0, None))[1]

    for key in hamlets:
        if (famous := one_slip_from(key)) and (holder := draft.greatest(famous)):
            draft.hold(key, holder.users * SLIP_SHARE, holder.row, Role.OTHER)
    for key in set(map(lookup_key, words)) - draft.holders.keys():
        alike = sounds.get(sound_of(key)) if len(key) >= LONG_NAME - 1 else None
        if len(key) > 5 and (
            one_slip_from(key) or (alike and get_close_matches(key, alike, 1, LEAST_LIKENESS))
        ):
            draft.count_word(key, 1)
    for each, (users, key) in clipped.items():
        if each != key:
            draft.holders[CLIPPED + each] = {
                r: h for r, h in draft.holders[key].items() if h.users > users / 100
            }
