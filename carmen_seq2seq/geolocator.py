"""The geolocator: it deduplicates and caches texts, and sends the rest to the parser or the model."""

import gc
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property, partial
from itertools import chain
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any

from carmen_seq2seq.cache import MISSING, RecentCache
from carmen_seq2seq.cores import usable_cores
from carmen_seq2seq.errors import OptionError
from carmen_seq2seq.match import Match
from carmen_seq2seq.text import MAX_CHARACTERS, as_texts

if TYPE_CHECKING:
    from carmen_seq2seq.locating import Request, Steps
    from carmen_seq2seq.lookup.overrides import Overrides

CACHE_SIZE = 160_000
"""The cache holds up to this many of the texts last asked for."""
CHUNK = 2048
"""Texts that one thread takes at a time."""
BLOCK = 32 * CHUNK
"""Texts that are sorted together, and for which Python's garbage collector is paused at a time."""
MOST_THREADS = 4
"""More would only queue for the interpreter's lock."""


class Geolocator:
    """Locates free-text profile locations. Safe across threads, and cheap to pickle.

    :param min_confidence: the answer is the deepest level that is this likely. 0 always answers.
    :param prefer: a country or a state, such as "GB" or "US-MI", or several, to favour among namesakes.
    :param within: the same, as a hard limit: no answer lies outside them.
    :param min_population: a place with fewer people is answered with a region around it that has as many.
    :param overrides: a table of corrections, or a dict of texts to places. These texts get these answers.
    :param model: a checkpoint's folder or hub name. The default is the shipped model.
    :param device: a torch device such as ``"cuda"``. The default is the CPU.
    :param threads: how many cores a large batch may use. The default is all, up to four.
    """

    def __init__(
        self,
        *,
        min_confidence: float = 0.5,
        prefer: str | Iterable[str] | None = None,
        within: str | Iterable[str] | None = None,
        min_population: int = 0,
        overrides: "str | os.PathLike[str] | Mapping[str, str | int | None] | Overrides | None" = None,
        model: str | os.PathLike[str] | None = None,
        device: str | None = None,
        threads: int | None = None,
    ) -> None:
        is_number = isinstance(min_confidence, int | float) and not isinstance(min_confidence, bool)
        if not (is_number and 0 <= min_confidence <= 1):
            raise OptionError(f"min_confidence must be a number from 0 to 1, not {min_confidence!r}")
        if model is not None and not (isinstance(model, str | os.PathLike) and model):
            raise OptionError(f"model must be a checkpoint's folder or hub name, not {model!r}")
        if model is not None and Path(model).is_dir():
            model = str(Path(model).absolute())  # a worker may start in another folder
        if overrides is not None:
            from carmen_seq2seq.lookup.overrides import Overrides

            overrides = Overrides.of(overrides)
        self._options: dict[str, Any] = {
            "min_confidence": float(min_confidence),
            "prefer": _regions("prefer", prefer),
            "within": _regions("within", within),
            "min_population": _whole_number("min_population", min_population, 0),
            "overrides": overrides,
            "model": model,
            "device": None if device is None else str(device),
            "threads": None if threads is None else _whole_number("threads", threads, 1),
        }
        self._cache: RecentCache[Request, Match | None] = RecentCache(CACHE_SIZE)

    @property
    def min_confidence(self) -> float:
        return float(self._options["min_confidence"])

    @property
    def options(self) -> dict[str, Any]:
        """The keyword arguments that make an equal geolocator."""
        return dict(self._options)

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(Geolocator, **self._options), ()

    def __repr__(self) -> str:
        return f"Geolocator({', '.join(f'{name}={value!r}' for name, value in self._options.items())})"

    def load(self) -> None:
        """Load the model now instead of at the first text, and raise if it cannot be."""
        _ = self._steps.model

    def allows(self, match: Match) -> bool:
        """Whether a place lies `within` the limit, if there is one."""
        return self._options["within"] is None or self._steps.allows(match)

    @cached_property
    def _steps(self) -> "Steps":
        from carmen_seq2seq.locating import Steps

        return Steps(**{name: value for name, value in self._options.items() if name != "threads"})

    def locate(self, text: object) -> Match | None:
        """The place that a text names. None if it names none, is blank, or is not text."""
        if not isinstance(text, str):
            return None
        text = text[:MAX_CHARACTERS]
        match = self._cache.recent.get(text, MISSING)
        return self._cache.get_many([text], self._steps.locate)[0] if match is MISSING else match

    def locate_many(
        self, texts: Iterable[object], *, countries: Iterable[object] | None = None
    ) -> list[Match | None]:
        """`locate` for each text, in order, and much faster.

        `countries` gives each text a country or a state of its own to prefer, as a code or a name. Where one
        is missing or unknown, `prefer` holds.
        """
        requests: list[Request] = list(as_texts(texts))
        if countries is not None:
            if len(own := as_texts(countries)) != len(requests):
                raise OptionError(
                    f"there are {len(requests):,} texts and {len(own):,} countries: give one for each"
                )
            requests = [
                (text, country) if text and country else text
                for text, country in zip(as_texts(requests), own, strict=True)
            ]
        return self._cache.get_many(requests, self._locate_in_blocks)

    def candidates(self, text: object, limit: int = 5) -> list[Match]:
        """The places that a text may mean, likeliest first. Their confidences add up to at most 1."""
        limit = _whole_number("limit", limit, 1)
        return self._steps.candidates(text)[:limit] if isinstance(text, str) else []

    def _locate_in_blocks(self, requests: "list[Request]") -> list[Match | None]:
        matches: list[Match | None] = []
        for start in range(0, len(requests), BLOCK):
            block = requests[start : start + BLOCK]
            # Texts that differ only in letter case then share a chunk, which reads them once.
            ordered = sorted(block, key=lambda request: str(request).lower())
            with _no_garbage_collection():
                found = dict(zip(ordered, self._locate_on_cores(ordered), strict=True))
            matches += map(found.__getitem__, block)
        return matches

    def _locate_on_cores(self, requests: "list[Request]") -> list[Match | None]:
        chunks = [requests[start : start + CHUNK] for start in range(0, len(requests), CHUNK)]
        threads = min(len(chunks), self._options["threads"] or usable_cores(), MOST_THREADS)
        if threads == 1:
            return list(chain.from_iterable(map(self._steps.locate, chunks)))
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(threads) as pool:
            return list(chain.from_iterable(pool.map(self._steps.locate, chunks)))


@contextmanager
def _no_garbage_collection() -> Iterator[None]:
    """Locating leaves no garbage in cycles, and the collector would spend a fifth of its time looking."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _regions(name: str, value: object) -> tuple[str, ...] | None:
    if value is None:
        return None
    from carmen_seq2seq.lookup.written import region_codes

    return region_codes(name, value) or None


def _whole_number(name: str, value: object, least: int) -> int:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise OptionError(f"{name} must be a whole number of {least} or more, not {value!r}")
    return int(value)
