"""A tokenizer as 0.2.0 trained and stored it. Making one needs tokenizers before 1.0."""

import random

from tokenizers import AddedToken, Regex, Tokenizer, models, normalizers, processors, trainers
from tokenizers import pre_tokenizers as splitters

_PIECES = [*"abc XY,.-'ñİßΣ東京١٢12²½😀\t\u00a0\u3000\u0301\u200d\x1c\x85", "paris", "US,", "<CITY>", "</s>"]
_random = random.Random(0)
MIXED_TEXTS = ["".join(_random.choices(_PIECES, k=_random.randrange(12))) for _ in range(3000)]


def write_tokenizer_of_0_2(path):
    """Returns the ids that it gives to `MIXED_TEXTS`."""
    tokenizer = Tokenizer(models.BPE())
    tokenizer.normalizer = normalizers.Lowercase()
    tokenizer.pre_tokenizer = splitters.Sequence(
        [
            splitters.Split(Regex(r"\s+"), "removed"),
            splitters.Split(Regex(r"\d|[^\p{L}\p{M}\d]"), "isolated"),
            splitters.ByteLevel(add_prefix_space=True, use_regex=False),
        ]
    )
    trainer = trainers.BpeTrainer(vocab_size=500, special_tokens=["<pad>", "</s>"], show_progress=False)
    tokenizer.train_from_iterator(MIXED_TEXTS, trainer)
    tokenizer.add_tokens([AddedToken(slot, normalized=False) for slot in ("US,", "<CITY>")])
    tokenizer.post_processor = processors.TemplateProcessing(single="$A </s>", special_tokens=[("</s>", 1)])
    tokenizer.save(str(path))
    return [encoding.ids for encoding in tokenizer.encode_batch(MIXED_TEXTS)]
