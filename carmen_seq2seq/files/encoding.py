"""Text in any encoding as UTF-8, which is what every reader takes and every output has."""

import codecs
import re
from collections.abc import Generator, Iterator
from itertools import islice

from carmen_seq2seq.errors import InputError

NOT_UTF8 = "not UTF-8 text; name the file's encoding with --encoding"
SAMPLE_BYTES = 1 << 20
SAMPLE_WORDS = 500
WESTERN_SCORES = (0.2, 0.3, 0.4, 0.5, 0.6, 0.7)
"""The share of the detector's best score that Windows-1252 needs, for one distinct word, two and so on.

It is by far the commonest code page, and a word or two say little against it.
"""
_UTF16 = re.compile(rb"\xff\xfe|\xfe\xff|.?\0", re.DOTALL)
_WORD = re.compile(rb"[A-Za-z]{0,20}[\x80-\xff][A-Za-z\x80-\xff]{0,200}")
_PUNCTUATION = b"\x85\x91\x92\x93\x94\x96\x97\xa0"
"""The quote marks, dashes and spaces that all of Windows' code pages share."""
_UNUSUAL = re.compile(r"[ÐðÞþÝýŠšŽžŸƒ‚†‡ˆ‰‹›˜¢¤¦¨¬¯±¸÷]|[€£¥©§¹³¼½¾][a-z]|\w“\w|‘[À-ÿ]|[à-ÿ][A-ZÀ-Ý]")
"""How other code pages tend to look as Windows-1252. For a few such words, it must have the best score."""


def decode(line: bytes) -> str:
    """Bytes that are not UTF-8 survive this, and are written back as they were."""
    return line.decode(errors="surrogateescape")


def encode(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def is_decoded(text: str) -> bool:
    """Whether UTF-8 can hold it: it has no undecoded byte, and no half of an emoji."""
    try:
        text.encode()
    except UnicodeEncodeError:
        return False
    return True


class Transcoder:
    """Converts an input's chunks from `encoding`. Without one, its words that are not ASCII tell it."""

    def __init__(self, name: str, encoding: str | None) -> None:
        self._name = name
        self.encoding = encoding and codecs.lookup(encoding).name
        self.is_cut = False
        """Whether the input ended in the middle of a character."""

    @property
    def changes_bytes(self) -> bool:
        return self.encoding not in (None, "utf-8", "utf-8-sig")

    def convert(self, chunks: Iterator[bytes]) -> Iterator[bytes]:
        """An empty chunk, which marks a pause in a pipe, passes through."""
        first = b"" if self.encoding else (yield from self._until_detected(chunks))
        if not self.changes_bytes:
            yield from filter(None, [first])
            yield from chunks
            return
        decoder = codecs.getincrementaldecoder(self.encoding or "")()
        try:
            yield from filter(None, [decoder.decode(first).encode()])
            for chunk in chunks:
                if (text := decoder.decode(chunk)) or not chunk:
                    yield text.encode()
        except UnicodeError:
            raise _unknown(self._name, f"the text is not all in {self.encoding}") from None
        self.is_cut = bool(decoder.getstate()[0])

    def _until_detected(self, chunks: Iterator[bytes]) -> Generator[bytes, None, bytes]:
        """Yield the chunks that are plain ASCII. Return the bytes that were read after them."""
        held = before = b""
        for chunk in chunks:
            held += chunk
            if held.isascii() and b"\0" not in held[:2]:
                yield held
                held, before = b"", (before + held[-20:])[-20:]  # A word may start in one chunk and go on.
            elif len(held) >= SAMPLE_BYTES or (not chunk and held.endswith((b"\n", b"\n\0"))):
                break
        if held:
            self.encoding = codecs.lookup(_detect(self._name, before + held)).name
        return held


def _detect(name: str, data: bytes) -> str:
    """Among ASCII text a detector gives every code page the same score, so it gets only the other words."""
    lines = (line for line in data.splitlines() if not line.isascii())
    words = [found[0] for found in islice((w for line in lines for w in _WORD.finditer(line)), SAMPLE_WORDS)]
    are_utf8 = [is_decoded(decode(word)) for word in words]
    is_utf16 = _UTF16.match(data)
    if not is_utf16 and all(are_utf8[:1]) and 2 * sum(are_utf8) >= len(words):
        return "utf-8"  # Its broken lines are reported one by one.

    import chardet

    if is_utf16:
        choices = ("utf-16", "utf-16-le", "utf-16-be", "utf-8")
        return (
            chardet.detect(data, include_encodings=choices, no_match_encoding="utf-8")["encoding"] or "utf-8"
        )
    if any(are_utf8):
        raise _unknown(name, "the text is not all in UTF-8")
    shown = {word.decode("cp1252", "replace") for word in words}
    is_doubtful = len(shown) < len(WESTERN_SCORES) and any(map(_UNUSUAL.search, shown))
    words = [word for word in words if is_doubtful or _has_accent(word)]
    if not words:
        return "cp1252"
    sample = b" ".join(words)
    guesses, western = chardet.detect_all(sample, ignore_threshold=True), sample.decode("cp1252", "ignore")
    least = (1 if is_doubtful else WESTERN_SCORES[: len(set(words))][-1]) * guesses[0]["confidence"]
    likely = (guess["encoding"] or "ascii" for guess in guesses if guess["confidence"] >= least)
    if any(sample.decode(encoding, "replace") == western for encoding in likely):
        return "cp1252"
    raise _unknown(name, f"the text is not UTF-8 or Windows-1252, and may be {guesses[0]['encoding']}")


def _has_accent(word: bytes) -> bool:
    """Whether it is more than plain letters and punctuation, or a sign by itself."""
    bare = word.translate(None, _PUNCTUATION)
    return len(bare) > 1 and not bare.isascii()


def _unknown(name: str, cause: str) -> InputError:
    return InputError(f"{name}: {cause}; name its encoding with --encoding, such as utf-8, cp1251 or cp932")
