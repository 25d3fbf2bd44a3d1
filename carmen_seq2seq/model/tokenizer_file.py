"""Reads ``tokenizer.json``, with the same token ids before and after tokenizers 1.0.

Both are in use: locating takes the newest, and transformers still needs one before 1.0.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from msgspec import Raw, json
from tokenizers import Tokenizer

_SIGN = r"[^\s\p{L}\p{M}]"
_WORD_BREAK = rf"\s+|(?<=\S)(?={_SIGN})|(?<={_SIGN})(?=\S)"
_BYTES = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True, "use_regex": False}
_LOWERCASE = {"type": "Lowercase"}
_SPLITTING = {
    "normalizer": {
        "type": "Sequence",
        "normalizers": [
            _LOWERCASE,
            {"type": "Prepend", "prepend": " "},
            {"type": "Replace", "pattern": {"Regex": _WORD_BREAK}, "content": " "},
        ],
    },
    "pre_tokenizer": {
        "type": "Sequence",
        "pretokenizers": [
            {"type": "Split", "pattern": {"Regex": r" \S+"}, "behavior": "Removed", "invert": True},
            _BYTES,
        ],
    },
}
"""Each word, digit and sign is a piece of its own, in lower case and with a space before it."""
_SPLITTING_UNTIL_0_2 = {
    "normalizer": _LOWERCASE,
    "pre_tokenizer": {
        "type": "Sequence",
        "pretokenizers": [
            {"type": "Split", "pattern": {"Regex": r"\s+"}, "behavior": "Removed", "invert": False},
            {
                "type": "Split",
                "pattern": {"Regex": r"\d|[^\p{L}\p{M}\d]"},
                "behavior": "Isolated",
                "invert": False,
            },
            _BYTES | {"add_prefix_space": True},
        ],
    },
}
"""The same pieces. tokenizers 1.0 refuses `add_prefix_space` in a sequence."""


def untrained_tokenizer() -> Any:
    """A byte-level BPE tokenizer with our splitting and no vocabulary."""
    spec = {"model": {"type": "BPE", "vocab": {}, "merges": []}, "decoder": _BYTES} | _SPLITTING
    return Tokenizer.from_str(json.encode(spec).decode())


def read_tokenizer(path: Path) -> Any:
    """A tokenizer that neither pads nor cuts."""
    parts = json.decode(path.read_bytes(), type=dict[str, Raw])  # The vocabulary is passed on undecoded.
    is_old = all(json.decode(parts.get(part, b"null")) == old for part, old in _SPLITTING_UNTIL_0_2.items())
    spec = parts | {"padding": None, "truncation": None} | (_SPLITTING if is_old else {})
    tokenizer: Any = Tokenizer.from_str(json.encode(spec).decode())
    return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer


def token_ids(tokenizer: Any, texts: Sequence[str], kept: tuple[int, int] | None = None) -> list[list[int]]:
    """Each text's tokens, ending with EOS. `kept` is how many of its first and last a long one keeps."""
    if len(texts) == 1:  # Waking the tokenizer's threads would take longer.
        rows = [tokenizer.encode(texts[0]).ids]
    else:
        rows = [each.ids for each in getattr(tokenizer, "encode_batch_fast", tokenizer.encode_batch)(texts)]
    if kept is None:
        return rows
    first, last = kept
    return [row if len(row) <= first + last else row[:first] + row[-last:] for row in rows]
