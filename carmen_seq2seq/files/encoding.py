"""Text in any encoding as UTF-8, which is what every reader takes and every output has."""

import codecs
import re
from collections.abc import Generator, Iterator

from carmen_seq2seq.errors import InputError

NOT_UTF8 = "not UTF-8 text; name the file's encoding with --encoding"
# Detectors confuse the older code pages with one another, so only the commonest is a candidate.
_CANDIDATES = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
_NOT_ASCII = re.compile(rb"\A.?\0|[\x80-\xff]")
"""A zero among the first two bytes is the mark of UTF-16 without a BOM."""
_NOT_WESTERN = re.compile(rb"[\xc0-\xff]{4}")
_UNDECODED = re.compile("[\udc80-\udcff]")
_LONGEST_SAMPLE = 4096


def decode(line: bytes) -> str:
    """Bytes that are not UTF-8 survive this, and are written back as they were."""
    return line.decode(errors="surrogateescape")


def is_decoded(text: str) -> bool:
    return text.isascii() or not _UNDECODED.search(text)


class Transcoder:
    """Converts an input's chunks from `encoding`. Without one, the first line that is not ASCII tells it."""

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
            raise self._unknown() from None
        self.is_cut = bool(decoder.getstate()[0])

    def _until_detected(self, chunks: Iterator[bytes]) -> Generator[bytes, None, bytes]:
        """Yield the chunks that are plain ASCII. Return the bytes that were read after them."""
        held = b""
        for chunk in chunks:
            held += chunk
            if held.isascii() and b"\0" not in held[:2]:
                yield held
                held = b""
            elif len(sample := _sample(held)) == _LONGEST_SAMPLE or sample.endswith(b"\n"):
                break
        if held:
            import chardet

            sample = _sample(held)
            found = chardet.detect(sample, include_encodings=_CANDIDATES)["encoding"]
            self.encoding = codecs.lookup(found or "utf-8").name
            if self.encoding == "cp1252" and (_NOT_WESTERN.search(sample) or _has_utf8_line(held)):
                raise self._unknown()
        return held

    def _unknown(self) -> InputError:
        return InputError(
            f"{self._name}: the text is not all in {self.encoding}; "
            "name its encoding with --encoding, such as utf-8, cp1251 or cp932"
        )


def _sample(data: bytes) -> bytes:
    """The first line that is not ASCII. Of a long line, the part around its first such byte."""
    at = _NOT_ASCII.search(data).start()  # type: ignore[union-attr]
    start = max(data.rfind(b"\n", 0, at) + 1, at - 64)
    return data[start : data.find(b"\n", at) + 1 or None][:_LONGEST_SAMPLE]


def _has_utf8_line(data: bytes) -> bool:
    return any(not line.isascii() and is_decoded(decode(line)) for line in data.splitlines())
