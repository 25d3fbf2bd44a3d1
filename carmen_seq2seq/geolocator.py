"""The geolocator: it deduplicates and caches texts, and sends the rest to the parser or the model."""

import os
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from carmen_seq2seq.errors import OptionError
from carmen_seq2seq.match import Match
from carmen_seq2seq.places.coordinates import parse_coordinates
from carmen_seq2seq.text import MAX_CHARACTERS, normalise

if TYPE_CHECKING:
    from carmen_seq2seq.engine import Engine

CACHE_SIZE = 50_000
"""The cache holds between this many and twice this many of the texts last asked for."""
CHUNK = 16_384
_UNSEEN: Any = object()


class Geolocator:
    """Locates free-text profile locations. Safe across threads, and cheap to pickle.

    :param min_confidence: the answer is the deepest level that is this likely. 0 always answers.
    :param model: a checkpoint's folder or hub name. The default is the shipped model.
    :param device: a torch device such as ``"cuda"``. The default is the CPU.
    """

    def __init__(
        self,
        *,
        min_confidence: float = 0.5,
        model: str | os.PathLike[str] | None = None,
        device: str | None = None,
    ) -> None:
        is_number = isinstance(min_confidence, int | float) and not isinstance(min_confidence, bool)
        if not (is_number and 0 <= min_confidence <= 1):
            raise OptionError(f"min_confidence must be a number from 0 to 1, not {min_confidence!r}")
        if model is not None and not (isinstance(model, str | os.PathLike) and model):
            raise OptionError(f"model must be a checkpoint's folder or hub name, not {model!r}")
        if model is not None and Path(model).is_dir():
            model = str(Path(model).absolute())  # a worker may start in another folder
        self._min_confidence = float(min_confidence)
        self._model, self._device = model, None if device is None else str(device)
        self._engine: Engine | None = None
        self._recent: dict[str, Match | None] = {}
        self._older: dict[str, Match | None] = {}

    @property
    def min_confidence(self) -> float:
        return self._min_confidence

    @property
    def options(self) -> dict[str, Any]:
        """The keyword arguments that make an equal geolocator."""
        return {"min_confidence": self._min_confidence, "model": self._model, "device": self._device}

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(Geolocator, **self.options), ()

    def __repr__(self) -> str:
        return f"Geolocator({', '.join(f'{name}={value!r}' for name, value in self.options.items())})"

    def load(self) -> None:
        """Load the model now instead of at the first text, and raise if it cannot be."""
        self._loaded_engine()

    def _loaded_engine(self) -> "Engine":
        if self._engine is None:
            from carmen_seq2seq.engine import shared_engine

            self._engine = shared_engine(self._model, self._device)
        return self._engine

    def locate(self, text: object) -> Match | None:
        """The place that a text names. None if it names none, is blank, or is not text."""
        if not isinstance(text, str):
            return None
        match = self._recent.get(text[:MAX_CHARACTERS], _UNSEEN)
        return self.locate_many([text])[0] if match is _UNSEEN else match

    def locate_many(self, texts: Iterable[object]) -> list[Match | None]:
        """`locate` for each text, in order, and much faster."""
        if isinstance(texts, str | bytes):
            raise TypeError("locate_many takes a collection of texts: for one text, call locate")
        keys = [text[:MAX_CHARACTERS] if isinstance(text, str) else "" for text in texts]
        recent, older = self._recent, self._older
        matches = {key: recent.get(key, older.get(key, _UNSEEN)) for key in dict.fromkeys(keys)}
        unseen = [key for key, match in matches.items() if match is _UNSEEN]
        for start in range(0, len(unseen), CHUNK):
            chunk = unseen[start : start + CHUNK]
            matches.update(zip(chunk, self._locate_unseen(chunk), strict=True))
        self._remember(matches)
        return [matches[key] for key in keys]

    def _locate_unseen(self, texts: list[str]) -> list[Match | None]:
        normal = list(map(normalise, texts))
        points = {text: parse_coordinates(text) for text in dict.fromkeys(normal) if text}
        found: dict[str, Match | None] = {"": None}
        if typed := {text: point for text, point in points.items() if point}:
            from carmen_seq2seq.places.nearest import entries_at

            for text, entry in zip(typed, entries_at(list(typed.values())), strict=True):
                if entry or self._min_confidence:
                    found[text] = entry and entry.match([1.0, 1.0, 1.0])
        if words := [text for text in points if text not in found]:
            found.update(zip(words, self._loaded_engine().locate(words, self._min_confidence), strict=True))
        return [found[text] for text in normal]

    def _remember(self, matches: dict[str, Match | None]) -> None:
        # Two generations: a hit costs one look-up, and what was not asked for in a whole one is dropped.
        for text, match in matches.items():
            if len(self._recent) >= CACHE_SIZE:
                self._older, self._recent = self._recent, {}
            self._recent[text] = match
