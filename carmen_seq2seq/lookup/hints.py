"""Writes what the look-up found into the text that the model reads, and reads the model's reply.

    ross-on-wye      <1><TOWN_3>GB,
    paris, tn        <1><TOWN_3><IN_REGION>US,
    love in texas    love in <1><ADMIN_5>US,

A *hint* has a number, the kind and fame of a name's likeliest place, what else speaks for or against that
place, and its country. A name's letters stay only where they may be something else, and names that merely
complete an address are dropped. The model replies ``<NAMED_1>`` to mean "what hint 1 names", so it need
not know the name.
"""

from bisect import bisect, bisect_left
from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass

from carmen_seq2seq.lookup.evidence import Evidence, evidence_of
from carmen_seq2seq.lookup.names import POSTCODE, NameIndex, Role
from carmen_seq2seq.lookup.ornament import without_ornament
from carmen_seq2seq.lookup.readings import weigh
from carmen_seq2seq.lookup.spans import Backing, Span, find_spans
from carmen_seq2seq.places.gazetteer import ADMIN, CITY, LEVELS, gazetteer
from carmen_seq2seq.places.labels import ADMIN_OF, MOST_HINTS, NAMED, POINTERS, Labels

FAME = (15, 150, 1500, 1.5e4, 2e5)
"""The digit in a hint is how many of these numbers the place's users reach."""
WORDINESS = (0.02, 0.25, 1, 4)
"""The digit in a word mark is how many of these numbers a name's wordiness exceeds."""
HINTED_WORDS = 20
"""A name that is a word this many times as often as a place gets no hint, even where it stands alone."""
SHORT_NAME = 4
SOLE_SHARE = 0.8
KEPT_CHARACTERS = 28
"""Of a long stretch without hints, the model reads this much at each end."""

# SEAT is a city whose admin has the same name. PART is something inside an entry.
_KINDS = ("COUNTRY", "ADMIN", "COUNTY", "TOWN", "SEAT", "PART", "POSTCODE", "CODE", "ORGANISATION")
_SEAT, _PART, _POSTCODE, _CODE, _ORGANISATION = range(len(LEVELS), len(_KINDS))
_KIND_OF_ROLE: dict[int, int] = {
    Role.AREA: _PART,
    Role.PART: _PART,
    Role.POSTCODE: _POSTCODE,
    Role.CODE: _CODE,
    Role.ORGANISATION: _ORGANISATION,
}
_NUMBERS = [f"<{number}>" for number in range(1, MOST_HINTS + 1)]
_HINT_OF_POINTER = {pointer: number % MOST_HINTS for number, pointer in enumerate(POINTERS)}
_FAME_TOKENS = [[f"<{kind}_{fame}>" for fame in range(len(FAME) + 1)] for kind in _KINDS]
_BACKINGS = ["", *(f"<{backing.name}>" for backing in list(Backing)[1:])]
_WORD_MARKS = ("", *(f"<WORD_{grade}>" for grade in range(1, len(WORDINESS) + 1)))
_SHARED, _INEXACT = "<SHARED>", "<INEXACT>"
HINT_TOKENS = [
    *_NUMBERS,
    *(t for tokens in _FAME_TOKENS for t in tokens),
    *_BACKINGS[1:],
    *_WORD_MARKS[1:],
    _SHARED,
    _INEXACT,
]


@dataclass(slots=True)
class Annotated:
    """What the model reads, the text that it stands for, the names in that, and those that have a hint."""

    text: str
    source: str
    spans: list[Span]
    hinted: list[Span]

    def readings(self, pointer: str) -> Sequence[tuple[float, int]]:
        """The scores and rows of the places that a pointer stands for. Empty if there is no such hint."""
        number = _HINT_OF_POINTER[pointer]
        if number >= len(self.hinted):
            return []
        readings = self.hinted[number].readings
        if len(readings) == 1 and pointer in NAMED:
            return readings
        admin = gazetteer().admin_row[readings[0][1]]
        if pointer in ADMIN_OF:
            return [(1, admin)]
        return [readings[0], *(reading for reading in readings[1:] if reading[1] != admin)]

    def label_for(self, place: int, labels: Labels) -> str:
        """What the model should reply to mean a place, or the smallest one around it that it can express."""
        places = gazetteer()
        row = places.current_row(places.row_of(place))
        while True:
            firsts = [span.readings[0] for span in self.hinted]
            # Where two hints name it, the later is the address.
            for pointer, (_, first) in reversed(list(zip(NAMED, firsts, strict=False))):
                if places.reported_row(first) == places.reported_row(row):
                    return pointer
            for number, (_, first) in enumerate(firsts):
                if places.admin_row[first] == row:
                    return ADMIN_OF[number]
                if any(other == row for _, other in self.hinted[number].readings):
                    return NAMED[number]
            if label := labels.by_place.get(places.ids[row]):
                return label
            row = places.parent[row]

    def evidence(self, country: int) -> Evidence:
        return evidence_of(self.source, self.spans, country)


@dataclass(frozen=True, slots=True)
class HintFormat:
    """How a text is annotated. A model must be given the format that it was trained on."""

    prepare: Callable[[str], str]
    choose: Callable[[list[Span]], list[Span]]
    """Which of a text's names get a hint."""
    shorten: Callable[[str], str]
    """What is kept of the text between two hints."""
    kind_of_role: dict[int, int]
    word_mark: Callable[[Span], str]
    keeps_letters: Callable[[Span], bool]
    kept_tokens: tuple[int, int]
    """How many of a long text's first tokens, and of its last, the model reads."""


def _deserves_hint(span: Span) -> bool:
    if not span.readings or span.qualifies:
        return False
    if span.role == POSTCODE and span.before_word and not span.name.is_phrase:
        return False  # Many countries write five digits before the town, and the US does not.
    if span.wordiness <= 1 or (span.is_qualified and span.length > 2):
        return True
    return span.wordiness < HINTED_WORDS and not (span.before_word or span.after_word)


def _is_word_only_here(span: Span) -> bool:
    """Whether a name is mainly a place, though the words after it make it look like a word."""
    return span.name.wordiness <= 1 < span.wordiness < HINTED_WORDS


def _most_telling(spans: list[Span]) -> list[Span]:
    """If there are too many, words go first, then what another name repeats or lies in, then the middle."""
    spans = [
        span
        for span in spans
        if _deserves_hint(span) or (span.readings and not span.qualifies and _is_word_only_here(span))
    ]
    if len(spans) <= MOST_HINTS:
        return spans
    places, rows = gazetteer(), [span.readings[0][1] for span in spans]
    around = {
        above for row in rows for above in (places.admin_row[row], places.country_row[row]) if above != row
    }

    def dispensable(at: int) -> tuple[bool, bool, float]:
        is_implied = rows[at] in around or rows[at] in rows[at + 1 :]
        return spans[at].wordiness > 1, is_implied, min(2 * at, len(spans) - 1 - at)

    return [spans[at] for at in sorted(sorted(range(len(spans)), key=dispensable)[:MOST_HINTS])]


def _earliest(spans: list[Span]) -> list[Span]:
    spans = [span for span in spans if _deserves_hint(span)]
    kept = sorted(spans, key=lambda span: span.wordiness > 1)[:MOST_HINTS]
    return [span for span in spans if span in kept]


def _is_short(span: Span) -> bool:
    return span.length < SHORT_NAME and not span.backing


def _graded_word_mark(span: Span) -> str:
    """The words after a name do not count, since the model reads them itself."""
    return _WORD_MARKS[bisect_left(WORDINESS, span.wordiness / span.sentence_gain)]


def _both_ends(gap: str) -> str:
    if len(gap) <= 2 * KEPT_CHARACTERS:
        return gap
    return f"{gap[:KEPT_CHARACTERS].rsplit(' ', 1)[0]} … {gap[-KEPT_CHARACTERS:].split(' ', 1)[-1]}"


HINT_FORMATS = {
    2: HintFormat(
        prepare=str,
        choose=_earliest,
        shorten=str,
        kind_of_role=_KIND_OF_ROLE | {Role.ORGANISATION: _PART},
        word_mark=lambda span: "<WORD>" * (span.wordiness > 1),
        keeps_letters=lambda span: span.wordiness > 0.1 or span.is_inexact or _is_short(span),
        kept_tokens=(31, 1),
    ),
    3: HintFormat(
        prepare=without_ornament,
        choose=_most_telling,
        shorten=_both_ends,
        kind_of_role=_KIND_OF_ROLE,
        word_mark=_graded_word_mark,
        keeps_letters=lambda span: span.name.is_word or _is_short(span),
        kept_tokens=(24, 40),
    ),
}
"""By the format of the checkpoint that each first came with."""
LATEST_HINTS = max(HINT_FORMATS)


def annotate(
    text: str,
    index: NameIndex,
    preferred: Set[int] = frozenset(),
    within: Set[int] = frozenset(),
    form: HintFormat = HINT_FORMATS[LATEST_HINTS],
) -> Annotated:
    """`text` is normalised. The sets hold the gazetteer's rows of countries and admins."""
    text = form.prepare(text)
    spans = find_spans(text, index)
    weigh(text, spans, preferred, within)
    hinted = form.choose(spans)
    written, at, was_leading = [], 0, False
    for span in spans:
        main = span.qualifies if span.qualifies in hinted else None
        if main is None and span not in hinted:
            continue
        # The comma between a name and its qualifier is dropped with the qualifier.
        gap, is_trailing = text[at : span.start], main is not None and main.start < span.start
        if gap and (not (is_trailing or was_leading) or any(map(str.isalnum, gap))):
            written.append(form.shorten(gap))
        written.append(
            " " if main else _NUMBERS[hinted.index(span)] + _hint(span, text[span.start : span.end], form)
        )
        at, was_leading = span.end, main is not None and not is_trailing
    return Annotated(("".join(written) + form.shorten(text[at:])).strip(), text, spans, hinted)


def _hint(span: Span, letters: str, form: HintFormat) -> str:
    places, (score, row) = gazetteer(), span.readings[0]
    kind, rivals = form.kind_of_role.get(span.role, places.level[row]), 0.0
    for rival_score, rival in span.readings[1:]:
        if kind == CITY and rival == places.admin_row[row] and places.level[rival] == ADMIN:
            kind = _SEAT
        elif rival != places.county_row[row]:
            rivals += rival_score
    fame, backing = _FAME_TOKENS[kind][bisect(FAME, span.users)], _BACKINGS[span.backing]
    shared = _SHARED if score < SOLE_SHARE * (score + rivals) else ""
    inexact = _INEXACT if span.is_inexact else ""
    kept = f"{letters} " if form.keeps_letters(span) else ""
    country = places.entry(places.country_row[row]).country_code
    return f"{fame}{backing}{form.word_mark(span)}{shared}{inexact}{kept}{country},"
